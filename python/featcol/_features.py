"""A compiled spec, and what can be done with it."""

import json
import os
from collections.abc import Iterable, Mapping, Sequence
from functools import cached_property
from typing import Any, Literal, overload

from numpy.typing import NDArray

from featcol import _core, _jobs
from featcol._columns import Column, column_of, rows_of
from featcol._errors import BadRow, Error, Rejected, warn
from featcol._jobs import Batches, Job, Summary
from featcol._report import Baseline, Report, name_of
from featcol._rows import Layout
from featcol._sources import Wants, pieces_of
from featcol._spec import Files, PathLike, Spec, SpecLike, open_spec


class Result(dict[str, NDArray[Any]]):
    """Arrays by name. `rejected` has the bad rows that were left out of them."""

    rejected: Sequence[Rejected] = ()


class Features:
    """What `load` and `fit` give. It pickles whole, and is safe in threads and after a fork."""

    # Those of the `fit` that made it.
    rejected: Sequence[Rejected] = ()

    def __init__(self, spec: SpecLike | Spec) -> None:
        self._spec = open_spec(spec)
        self._model = self._spec.compile({})
        self._inputs = _jobs.inputs_of(self._model)
        # The idle sessions for each choice of outputs. Taking one from a list needs no lock.
        self._sessions: dict[tuple[str, ...], list[_core.Session]] = {}
        self._warned: set[str] = set()

    def __reduce__(self) -> tuple[Any, ...]:
        return unpickle, (self._spec.name, self._spec.text, self._spec.files, self._spec.swaps)

    def __repr__(self) -> str:
        return f"<featcol.Features of {os.fsdecode(self._spec.name)!r}>"

    @property
    def inputs(self) -> list[str]:
        """The names that the spec reads."""
        return [name for name, *_ in _core.inputs(self._model)]

    def describe(self) -> dict[str, Any]:
        """What `featcol describe --json` prints: each output's type, tensors and columns."""
        return json.loads(_core.describe(self._model))

    def slot_names(self, output: str) -> list[str]:
        """A name for each slot of the output's row, as the csv format has them."""
        if output not in self._outputs or output in self._ragged:
            raise Error(f"the spec has no output {output!r} whose rows have slots")
        return _core.slot_names(self._model, output)

    @cached_property
    def _description(self) -> dict[str, Any]:
        return self.describe()

    @property
    def _outputs(self) -> dict[str, Any]:
        return self._description["outputs"]

    @cached_property
    def _ragged(self) -> set[str]:
        return {name for name, output in self._outputs.items() if output["type"] == "ragged"}

    def transform(
        self,
        data: Any,
        only: str | Iterable[str] | None = None,
        *,
        on_error: Literal["fail", "skip"] = "fail",
    ) -> Result:
        """The tensors of some rows, on the calling thread.

        `data` is a dict of scalars, lists or arrays, in which one value serves all rows; a list of
        dicts; a pandas frame; or Arrow data. `only` names the outputs wanted.
        """
        if on_error not in ("fail", "skip"):
            raise Error(f"on_error must be fail or skip, not {on_error!r}")
        outputs = () if only is None else names_in(only)
        try:
            session = self._sessions[outputs].pop()
        except (KeyError, IndexError):
            session = _core.session(self._model, list(outputs))
        try:
            result = Result()
            notes: Any = NotImplemented
            if type(data) is dict:
                notes = _core.transform_dict(session, data, self._column, result)
            if notes is NotImplemented:
                return self._transform_pieces(session, data, on_error)
            if notes is not None:
                result.rejected = self._heed(notes, 0, on_error)
            return result
        finally:
            self._sessions.setdefault(outputs, []).append(session)

    def _column(self, name: str, value: Any) -> Column:
        return column_of(rows_of(value, self._inputs[name]))

    def _heed(self, notes: "_core.Notes", first: int, on_error: str) -> list[Rejected]:
        bad, warnings = notes
        fresh = [line for line in warnings.split("\n") if line not in self._warned]
        self._warned.update(fresh)
        warn("\n".join(fresh))
        rejected = [Rejected(first + row, reason, code) for row, reason, code in bad]
        if rejected and on_error == "fail":
            row, reason, code, *_ = rejected[0]
            raise BadRow(f"row {row}: {reason}", row, code)
        return rejected

    def _transform_pieces(self, session: "_core.Session", data: Any, on_error: str) -> Result:
        parts: list[dict[str, Any]] = []
        rejected: list[Rejected] = []
        rows = 0
        for piece in pieces_of(data, Wants(self._inputs, self._inputs)):
            parts.append({})
            count, notes = _core.transform_piece(session, piece, parts[-1])
            rejected += self._heed(notes, rows, on_error) if notes else []
            rows += count
        if not parts:
            return self._transform_pieces(session, [], on_error)
        result = Result(parts[0] if len(parts) == 1 else Layout(parts[0], self._ragged).join(parts))
        result.rejected = rejected
        return result

    def _start(
        self,
        kind: int,
        source: Any,
        settings: dict[str, bytes],
        checking: "_core.Checking | None" = None,
    ) -> Job:
        # A table keeps only the cells that its model was told of.
        names_cells = settings.keys() & {"passthrough", "split_by"} and "joins" in self._description
        is_new = names_cells or settings.keys() & _jobs.MODEL_OPTIONS
        model = self._spec.compile(settings) if is_new else self._model
        return Job(kind, model, source, settings, extras=checking)

    def batches(
        self, source: Any, batch_size: int, *, drop_last: bool = False, **options: Any
    ) -> Batches:
        """The source's rows in order, `batch_size` at a time, computed ahead on all cores.

        It takes the options of `run` that do not concern a file. With `split`, `share` names the
        one to give. A cell of `passthrough` is the array "passthrough.NAME".
        """
        size = _jobs.positive("batch_size", batch_size)
        settings = _jobs.settings_of(_jobs.BATCHES, options)
        copied = _jobs.names_of(settings, "passthrough")
        job = self._start(_jobs.BATCHES, source, settings)
        return Batches(job, size, drop_last, self._ragged, copied)

    def run(self, source: Any, output: PathLike, **options: Any) -> Summary:
        """Writes the source's tensors as `featcol run` does, whose options are keywords here."""
        settings = _jobs.settings_of(_jobs.RUN, options) | {"output": os.fsencode(output)}
        return self._start(_jobs.RUN, source, settings).finish()

    def check(
        self, source: Any, baseline: Baseline | None = None, *, strict: bool = False, **options: Any
    ) -> Report:
        """Holds the source against the spec and a baseline, as `featcol check --data` does.

        `baseline` is an earlier report, or its file. Each of `max_missing`, `max_oov` and
        `max_drift` is a number, a dict of columns' numbers, or a list of both. A gate that fails
        raises nothing: see the report's `ok`.
        """
        settings = _jobs.settings_of(_jobs.CHECK, options) | {"data": name_of(source)}
        text = None
        if isinstance(baseline, Mapping):
            settings["baseline"], text = b"<baseline>", json.dumps(dict(baseline)).encode()
        elif baseline is not None:
            settings["baseline"] = os.fsencode(baseline)
        elif "max_drift" in settings:
            raise Error("max_drift needs a baseline")
        job = self._start(_jobs.CHECK, source, settings, (self._model, text, strict))
        job.finish()
        return Report(*job.report)


def names_in(only: str | Iterable[str]) -> tuple[str, ...]:
    names = tuple(map(str.strip, only.split(",")) if isinstance(only, str) else only)
    if not names:
        raise Error("only names no output; give None for all of them")
    return names


def unpickle(name: bytes, text: bytes, files: Files, swaps: bytes = b"") -> Features:
    """Stored pickles call this, so it must go on taking what they give."""
    return Features(Spec(name, text, files, swaps))


def load(spec: SpecLike, *, join: Mapping[str, PathLike] | None = None) -> Features:
    """Compiles a fitted folder, a spec's file, or a spec as a dict.

    `join` gives some joins other files as their tables.
    """
    features = Features(open_spec(spec).swapped(_jobs.spell("join", join or {})))
    warn(_core.warnings(features._model))
    return features


def learn(spec: Spec, source: Any, settings: dict[str, bytes]) -> Summary:
    # The fit compiles the spec again, with the job's settings.
    settings = dict(settings)
    spec = spec.swapped(settings.pop("join", b""))
    model = spec.compile(settings)
    warn(_core.warnings(model))
    settings = spec.with_swaps(settings)
    return Job(_jobs.FIT, model, source, settings, extras=spec.held()).finish()


@overload
def fit(
    spec: SpecLike | Spec,
    source: Any,
    output: PathLike,
    *,
    partial: Literal[False] = False,
    merge: Literal[False] = False,
    **options: Any,
) -> Features: ...


@overload
def fit(
    spec: SpecLike | Spec,
    source: Any,
    output: PathLike,
    *,
    partial: bool = False,
    merge: bool = False,
    **options: Any,
) -> Features | None: ...


def fit(spec: SpecLike | Spec, source: Any, output: PathLike, **options: Any) -> Features | None:
    """Learns what the spec asks for as `featcol fit` does, and loads the folder that it writes.

    It gives None with `partial`, and for a `merge` that needs another round.
    """
    settings = _jobs.settings_of(_jobs.FIT, options) | {"output": os.fsencode(output)}
    summary = learn(open_spec(spec), source, settings)
    if "partial" in settings or not os.path.exists(os.path.join(output, "spec.json")):
        return None
    features = Features(output)
    features.rejected = summary.rejected
    return features
