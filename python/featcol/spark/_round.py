"""One pass of a fit: a state for each partition, and merges of those states."""

import itertools
import os
import pickle
import tempfile
from collections.abc import Callable, Iterable, Iterator
from contextlib import contextmanager
from dataclasses import dataclass, field, replace
from pathlib import Path
from typing import Any

import pyarrow as pa
from pyspark import Accumulator

from featcol._errors import BadRow, Error, Rejected
from featcol._jobs import FIT, Job
from featcol._spec import PathLike, Spec
from featcol.spark._executors import cpus, in_partition, partition
from featcol.spark._frames import named

MOST_WARNINGS = 10
MOST_REJECTED = 1000

# A pickled Report, and a state's bytes.
Learnt = tuple[bytes, bytes]
LEARNT_SCHEMA = "report binary, state binary"


@dataclass
class Report:
    """What some partitions held. Each warning and rejected row comes after its partition."""

    rows: int = 0
    checksum: int = 0  # of the rows, in any order
    skipped: int = 0
    warnings: list[tuple[int, str]] = field(default_factory=list)
    rejected: list[tuple[int, Rejected]] = field(default_factory=list)

    def add(self, other: "Report") -> None:
        self.rows += other.rows
        self.checksum = (self.checksum + other.checksum) % 2**64
        self.skipped += other.skipped
        self.warnings = sorted(self.warnings + other.warnings)[:MOST_WARNINGS]
        self.rejected = sorted(self.rejected + other.rejected)[:MOST_REJECTED]

    def first_bad_row(self) -> str:
        number, first = self.rejected[0]
        return f"partition {number}: row {first.row}: {first.reason}"


@dataclass(frozen=True)
class Round:
    spec: Spec
    settings: dict[str, bytes]
    # Of a batch's columns. One more may follow them, with a hash of each row.
    names: list[str] = field(default_factory=list)

    def start(
        self,
        source: Any,
        output: PathLike,
        *flags: str,
        part: int = 0,
        heed: Callable[[str], object] = lambda warnings: None,
    ) -> Job:
        settings = self.settings | dict.fromkeys(flags, b"") | {"output": os.fsencode(output)}
        model = self.spec.compile(settings)
        settings = self.spec.with_swaps(settings)
        return Job(FIT, model, source, settings, part, heed, self.spec.held())

    @contextmanager
    def on_executor(self) -> Iterator[tuple["Round", Path]]:
        """Gives a scratch folder too, which Spark clears if the task is killed."""
        parent = os.getenv("SPARK_LOCAL_DIRS", "").split(",")[0] or None
        with tempfile.TemporaryDirectory(prefix="featcol-", dir=parent) as folder:
            settings = self.settings | {"threads": b"%d" % cpus()}
            yield replace(self, settings=settings), Path(folder)

    def tallied(self, batches: Iterable[pa.RecordBatch], report: Report) -> Iterator[Any]:
        for batch in batches:
            hashes = batch.columns[len(self.names) :]
            checksum = int(hashes[0].to_numpy().sum()) if hashes else 0
            report.add(Report(batch.num_rows, checksum))
            yield named(batch, self.names)

    def read(self, batches: Iterable[pa.RecordBatch], state: Path) -> Report:
        report, number = Report(), partition()
        said: list[str] = []
        source = self.tallied(batches, report)
        summary = self.start(source, state, "partial", part=number + 1, heed=said.append).finish()
        # The last line counts any skipped rows, which the driver does for all partitions.
        warnings = [(number, line) for line in lines_but_last(said[0], bool(summary.skipped))]
        rejected = [(number, each) for each in summary.rejected]
        report.add(Report(skipped=summary.skipped, warnings=warnings, rejected=rejected))
        return report

    def learn(self, batches: Iterator[pa.RecordBatch], alarm: Accumulator) -> Iterator[Any]:
        """A task: gives one row of LEARNT_SCHEMA, or none for an empty partition."""
        if (first := next(batches, None)) is None:
            return
        with self.on_executor() as (here, folder):
            try:
                report = here.read(itertools.chain([first], batches), folder / "state")
            except Error as error:
                alarm.add(in_partition(error) if isinstance(error, BadRow) else error)
                return
            state = (folder / "state").read_bytes()
        yield pa.RecordBatch.from_pydict({"report": [pickle.dumps(report)], "state": [state]})

    def merge(self, learnt: Iterator[Learnt]) -> Iterator[Learnt]:
        """A task: gives one for many."""
        with self.on_executor() as (here, folder):
            report, states = save_states(learnt, folder)
            if states:
                here.start(states, folder / "state", "merge", "partial").finish()
                yield pickle.dumps(report), (folder / "state").read_bytes()


def lines_but_last(text: str, count: int) -> list[str]:
    return text.split("\n")[: -1 - count]


def save_states(learnt: Iterable[Learnt], folder: Path) -> tuple[Report, list[Path]]:
    total = Report()
    paths: list[Path] = []
    for report, state in learnt:
        total.add(pickle.loads(report))
        paths.append(folder / f"{len(paths)}.state")
        paths[-1].write_bytes(state)
    return total, paths
