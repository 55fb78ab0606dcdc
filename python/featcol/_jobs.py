"""Driving the C module's jobs: options, feeding, progress and batches."""

import errno
import json
import operator
import os
import sys
import time
import weakref
from collections.abc import Callable, Collection, Generator, Iterable, Iterator, Mapping
from dataclasses import dataclass, field
from typing import Any

import numpy as np

from featcol import _core
from featcol._columns import Input
from featcol._errors import BadRow, Error, Rejected, warn
from featcol._files import Files, are_columnar
from featcol._rows import Layout, Tensors
from featcol._sources import Pieces, Wants, count_rows, is_one_shot, paths_of, pieces_of

FIT, RUN, BATCHES, CHECK = range(4)
IDLE, STARTS_PASS, IS_HUNGRY, HAS_ROWS, IS_DONE = range(5)
PASSTHROUGH = "passthrough"

INPUT_OPTIONS = {"delimiter", "encoding", "decimal", "thousands", "skip_lines"}
INPUT_OPTIONS |= {"quote", "escape", "pad_rows", "header", "names"}
MODEL_OPTIONS = INPUT_OPTIONS | {"where", "sample", "join"}
COMMON_OPTIONS = MODEL_OPTIONS | {"threads", "on_error", "max_errors", "rejects", "shard", "quiet"}
COMMON_OPTIONS |= {"split", "split_by", "seed"}
ROW_OPTIONS = COMMON_OPTIONS | {"only", "passthrough", "limit", "epochs", "shuffle", "shuffle_seed"}
GATES = {"max_missing", "max_oov", "max_drift"}
OPTIONS = {
    FIT: COMMON_OPTIONS | {"extend", "partial", "merge"},
    RUN: ROW_OPTIONS | {"format", "escape_formulas", "fields", "index_base", "summary"},
    BATCHES: ROW_OPTIONS | {"share"},
    CHECK: INPUT_OPTIONS | {"join", "threads", "only", "quiet", *GATES},
}
MAY_BE_EMPTY = {"passthrough", "join", *GATES}
FLAGS = {"quiet", "extend", "partial", "merge", "escape_formulas", "fields", "pad_rows", "shuffle"}


@dataclass
class Summary:
    """What a job read. `rejected` has the first 100,000 of the `skipped` bad rows.

    `left_out` counts the rows that `where` and `sample` did not choose, and `unmatched` has, for
    each join, the fraction of its keys that the table lacks.
    """

    rows: int = 0
    skipped: int = 0
    shares: dict[str, int] = field(default_factory=dict)
    rejected: list[Rejected] = field(default_factory=list, repr=False)
    left_out: int = 0
    unmatched: dict[str, float] = field(default_factory=dict)


def spell_gates(gates: Any) -> list[str]:
    if isinstance(gates, Mapping):
        return [f"{columns}={limit}" for columns, limit in gates.items()]
    if isinstance(gates, list | tuple):
        return [line for each in gates for line in spell_gates(each)]
    return [str(gates)]


def spell(name: str, value: Any) -> bytes:
    """An option's value as the command line would have it."""
    if name in {"where", "sample"} and (isinstance(value, bool) or np.ndim(value) > 0):
        raise TypeError(f"{name} takes an expression, such as 'age >= 18', and no bool or mask")
    if name in GATES:
        value = "\n".join(spell_gates(value))
    if name == "join" and isinstance(value, Mapping):
        value = [f"{join}={os.fsdecode(path)}" for join, path in value.items()]
    if name == "join" and isinstance(value, list | tuple):
        value = "\n".join(value)
    if isinstance(value, Mapping):
        value = [f"{share}={fraction}" for share, fraction in value.items()]
    if isinstance(value, Iterable) and not isinstance(value, str | bytes):
        items = list(map(str, value))
        if any("," in item for item in items):
            raise Error(f"{name} cannot take a name that has a comma")
        value = ("/" if name == "shard" else ",").join(items)
    return os.fsencode(value if isinstance(value, bytes | os.PathLike) else str(value))


def settings_of(kind: int, options: Mapping[str, Any]) -> dict[str, bytes]:
    if unknown := sorted(options.keys() - OPTIONS[kind]):
        known = ", ".join(sorted(OPTIONS[kind]))
        raise TypeError(f"there is no option {unknown[0]!r} here; there are {known}")
    settings = {
        name: spell(name, value)
        for name, value in options.items()
        if (value if name in FLAGS else value is not None)
    }
    return {name: text for name, text in settings.items() if text or name not in MAY_BE_EMPTY}


def names_of(settings: dict[str, bytes], option: str) -> list[str]:
    listed = os.fsdecode(settings.get(option, b""))
    return [name.strip(" \t") for name in listed.split(",") if listed]


def positive(name: str, number: int) -> int:
    if operator.index(number) < 1:
        raise Error(f"{name} must be 1 or more, not {number}")
    return operator.index(number)


def inputs_of(model: "_core.Model") -> dict[str, Input]:
    inputs = [Input(*each) for each in _core.inputs(model)]
    return {each.name.lower(): each for each in inputs} | {each.name: each for each in inputs}


class Progress:
    """A line on standard error, if that is a terminal or a notebook's."""

    SECONDS_BETWEEN_DRAWINGS = 0.2

    def __init__(self, quiet: bool, rows: int) -> None:
        is_terminal = sys.stderr is not None and sys.stderr.isatty() and os.getenv("TERM") != "dumb"
        self.is_shown = not quiet and (is_terminal or "ipykernel" in sys.modules)
        self.total_rows = rows
        self.due = time.monotonic() + self.SECONDS_BETWEEN_DRAWINGS
        self.width = 0

    def draw(self, job: "_core.Job") -> None:
        if not self.is_shown or time.monotonic() < self.due:
            return
        self.due = time.monotonic() + self.SECONDS_BETWEEN_DRAWINGS
        rows, read, total = _core.progress(job)
        done, whole = (read, total) if total else (rows, self.total_rows)
        percent = f"{min(done / whole, 1):.0%}, " if whole else ""
        line = f"featcol: {percent}{rows:,} rows".ljust(self.width)
        self.width = len(line)
        print(f"\r{line}", end="", file=sys.stderr, flush=True)

    def wipe(self) -> None:
        if self.width:
            print(f"\r{' ' * self.width}\r", end="", file=sys.stderr, flush=True)
        self.width = 0


class Job:
    """It is under way once it is made, so a wrong option fails at once.

    `part` numbers a source that is one of several, from 1. `heed` takes the warnings, a line each.
    """

    def __init__(
        self,
        kind: int,
        model: "_core.Model",
        source: Any,
        settings: dict[str, bytes],
        part: int = 0,
        heed: Callable[[str], object] = warn,
        extras: "_core.Checking | _core.HeldFiles | None" = None,
    ) -> None:
        self.model, self.source, self.heed = model, source, heed
        self.wants = Wants(inputs_of(model), None)  # of the latest pass
        self.kind = kind
        self.summary = Summary()
        self.report = ("", "")  # of a check: its JSON and its page
        self.pieces: Pieces = iter(())
        self.failure: Exception | None = None
        paths = paths_of(source)
        if paths and kind == BATCHES:  # the caller may change its folder between two of them
            paths = [path if path == b"-" else os.path.join(os.getcwdb(), path) for path in paths]
        if paths and "merge" not in settings and are_columnar(paths):
            source = self.source = Files(paths)
            paths = None
            for option in settings.keys() & {"output", "rejects", "summary"}:
                source.protect(settings[option])
        named = {*names_of(settings, "passthrough"), *names_of(settings, "split_by")}
        reads_all = "sample" in settings or ("split" in settings and "split_by" not in settings)
        wants = self.wants._replace(names=None if reads_all else {name.lower() for name in named})
        rows = 0 if paths else count_rows(source, wants)
        is_one_pass = not settings.keys() & {"shard", "epochs"}
        self.progress = Progress("quiet" in settings, rows if is_one_pass else 0)
        origin = paths or (rows, is_one_shot(source), part)
        self.handle = _core.start(kind, model, settings, origin, extras)
        # Also at exit, while a producer can still take the GIL to free its arrays.
        self.close = weakref.finalize(self, _core.close, self.handle)

    def read_source(self, first: int, end: int, names: list[str] | None) -> Pieces:
        lowered = None if names is None else {name.lower() for name in names}
        self.wants = Wants(self.wants.inputs, lowered, first, end)
        yield from pieces_of(self.source, self.wants)

    def feed(self) -> None:
        """The source is read ahead, so its failure counts only if the job gets that far."""
        try:
            _core.give(self.handle, next(self.pieces, None))
        except Exception as failure:
            self.failure = failure
            _core.give(self.handle, False)

    def loads(self) -> Generator[tuple[int, Tensors, list[str]], None, None]:
        """Feeds the job until it is done, and gives the rows that it has for the caller."""
        try:
            while (told := _core.wait(self.handle))[0] != IS_DONE:
                event, payload = told
                self.progress.draw(self.handle)
                if event == STARTS_PASS:
                    self.pieces = self.read_source(*payload)
                elif event == IS_HUNGRY:
                    self.feed()
                elif event == HAS_ROWS:
                    yield payload
        except BadRow:
            self.heed(_core.job_warnings(self.handle))
            raise
        except OSError as error:
            if self.failure is None or error.errno != errno.ECANCELED:
                raise
            raise self.failure from self.failure.__cause__
        finally:
            self.close()
            self.progress.wipe()
            self.pieces, self.failure = iter(()), None
        self.take_outcome(told[1])

    def take_outcome(self, outcome: Any) -> None:
        if self.kind == CHECK:
            self.report = outcome
            return
        summary, counts, rejects = self.summary, json.loads(outcome[0]), outcome[1]
        summary.rows, summary.skipped = counts["rows"], counts["skipped"]
        summary.left_out, summary.shares = counts.get("left_out", 0), counts.get("shares", {})
        for name, join in counts.get("joins", {}).items():
            summary.unmatched[name] = join["unmatched"] / max(join["values"], 1)
        summary.rejected = [Rejected._make([*each, line or None]) for *each, line in rejects]
        self.heed(_core.job_warnings(self.handle))

    def finish(self) -> Summary:
        for _ in self.loads():
            pass
        return self.summary


class Batches(Iterator[Tensors]):
    """An iterator of dicts of arrays. `summary` and `rejected` are filled in once it has ended."""

    def __init__(
        self, job: Job, size: int, drop_last: bool, ragged: Collection[str], copied: list[str]
    ) -> None:
        self.summary = job.summary
        self._close_job = job.close
        self._batches = cut_into_batches(job, size, drop_last, ragged, copied)

    @property
    def rejected(self) -> list[Rejected]:
        return self.summary.rejected

    def __next__(self) -> Tensors:
        return next(self._batches)

    def close(self) -> None:
        """Stops the workers. Dropping the iterator does too."""
        self._batches.close()
        self._close_job()


def cut_into_batches(
    job: Job, size: int, drop_last: bool, ragged: Collection[str], copied: list[str]
) -> Generator[Tensors, None, None]:
    parts: list[Tensors] = []
    room = size
    layout = None
    for count, tensors, cells in job.loads():
        layout = layout or Layout(tensors, ragged)
        for place, name in enumerate(copied):
            if PASSTHROUGH in layout.guides or f"{PASSTHROUGH}.{name}" in tensors:
                raise Error(f"the copied cells take the name {PASSTHROUGH!r}; rename that output")
            tensors[f"{PASSTHROUGH}.{name}"] = np.array(cells[place :: len(copied)], object)
        if count < room:
            parts.append(tensors)
            room -= count
            continue
        offsets = layout.offsets(tensors)
        ends = range(room, count + 1, size)
        for end in ends:
            yield layout.join([*parts, layout.take(tensors, offsets, slice(end - room, end))])
            parts, room = [], size
        if rest := count - ends[-1]:
            parts, room = [layout.take(tensors, offsets, slice(ends[-1], count))], size - rest
    if layout and parts and not drop_last:
        yield layout.join(parts)
