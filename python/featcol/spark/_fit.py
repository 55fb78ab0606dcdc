"""The driver's side of a fit."""

import itertools
import operator
import tempfile
from dataclasses import replace
from pathlib import Path
from typing import Any

from pyspark import RDD
from pyspark.sql import DataFrame
from pyspark.sql.functions import xxhash64

from featcol import _core, _jobs
from featcol._errors import BadRow, Error, warn
from featcol._features import Features
from featcol._spec import PathLike, SpecLike, open_spec
from featcol.spark._executors import Task, alarm_of, task_of
from featcol.spark._frames import Cells, without_rows
from featcol.spark._round import LEARNT_SCHEMA, Learnt, Report, Round, lines_but_last, save_states

# Spark divides the work, and no task has a file in common with another.
OPTIONS_OF_ONE_MACHINE = {"shard", "partial", "merge", "threads", "rejects"}


def fit(
    spec: SpecLike | Features,
    frame: DataFrame,
    folder: PathLike,
    *,
    fan_in: int = 8,
    **options: Any,
) -> Features:
    """Writes the folder that `featcol.fit` would for the frame's rows, on the driver's machine.

    It takes that function's options, but for those that divide the work or list bad rows.
    `fan_in` is how many partial states one task merges.
    """
    if operator.index(fan_in) < 2:
        raise Error(f"fan_in must be 2 or more, not {fan_in}")
    for name in sorted(options.keys() & OPTIONS_OF_ONE_MACHINE):
        raise TypeError(f"there is no option {name!r} on Spark")
    settings = _jobs.settings_of(_jobs.FIT, options) | {"quiet": b""}
    swapped = open_spec(spec).swapped(settings.pop("join", b""))  # type: ignore[arg-type]
    with tempfile.TemporaryDirectory() as scratch:
        report = Fit(Round(swapped, settings), frame, Path(folder), fan_in).run(Path(scratch))
    if report.skipped:
        warn(f"see .rejected for the bad rows; the first: {report.first_bad_row()}")
    warn("\n".join(f"partition {number}: {line}" for number, line in report.warnings))
    features = Features(folder)
    features.rejected = [row._replace(file=f"partition {at}") for at, row in report.rejected]
    return features


class Fit:
    """Making one checks the options, the columns and the folder, and reads no row."""

    def __init__(self, first: Round, frame: DataFrame, folder: Path, fan_in: int) -> None:
        self.cells, self.folder, self.fan_in = Cells(frame), folder, fan_in
        self.read, job = self.cells.rehearse(lambda source: first.start(source, folder))
        warn(_core.warnings(job.model))
        self.round = replace(first, names=[cell.name for cell in self.read])
        self.is_last_round = not _core.needs_another_pass(job.handle)
        columns = [cell.column for cell in self.read]
        self.frame = self.cells.select(
            columns + ([] if self.is_last_round else [xxhash64(*columns)])
        )

    def run(self, scratch: Path) -> Report:
        """Returns the last round's report. Only that round writes the caller's folder."""
        first = None
        for number in itertools.count():
            report, states = save_states(self.learn(), scratch)
            first = first or report
            check_same_rows(first, report)
            check_skipped(report, self.round.settings)
            if self.is_last_round or not states:
                break
            self.advance(states, report, scratch / f"round-{number}")
        source, flags = (states, ["merge"]) if states else (without_rows(self.read), [])
        self.round.start(source, self.folder, *flags, heed=warn).finish()
        return report

    def learn(self) -> list[Learnt]:
        """The one state of all partitions, or none if they are empty."""
        context = self.frame.sparkSession.sparkContext
        work = context.broadcast(self.round)
        with alarm_of(context) as alarm:
            learnt = self.frame.mapInArrow(task_of(work, "learn", alarm), LEARNT_SCHEMA).rdd
            while learnt.getNumPartitions() > 1:
                learnt = merge_level(learnt, task_of(work, "merge"), self.fan_in)
            return learnt.collect()

    def advance(self, states: list[Path], report: Report, folder: Path) -> None:
        def heed(text: str) -> None:
            """The last lines count any skipped rows, and ask for the next round."""
            warn("\n".join(lines_but_last(text, bool(report.skipped) + 1)))

        self.round.start(states, folder, "merge", heed=heed).finish()
        self.round = replace(self.round, spec=open_spec(folder / "unfinished.json"))
        _, job = self.cells.rehearse(lambda source: self.round.start(source, self.folder))
        self.is_last_round = not _core.needs_another_pass(job.handle)


def merge_level(learnt: RDD, merge: Task, fan_in: int) -> RDD:
    keyed = learnt.mapPartitionsWithIndex(lambda at, rows: ((at // fan_in, row) for row in rows))
    groups = -(-learnt.getNumPartitions() // fan_in)
    return keyed.partitionBy(groups, int).values().mapPartitions(merge)


def check_same_rows(first: Report, later: Report) -> None:
    if (first.rows, first.checksum) != (later.rows, later.checksum):
        again = "other values" if first.rows == later.rows else f"{later.rows:,}"
        raise BadRow(
            f"the frame had {first.rows:,} rows, but {again} when it was read again for the fit's "
            "next round; checkpoint it, or write it out and read that"
        )


def check_skipped(report: Report, settings: dict[str, bytes]) -> None:
    """A task knows only of its own partition's."""
    if report.skipped > int(settings.get("max_errors", report.skipped)):
        raise BadRow(
            f"{report.skipped:,} bad rows are more than max_errors allows; the first: "
            + report.first_bad_row()
        )
