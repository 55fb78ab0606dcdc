"""A DataFrame's columns under the names that a spec knows them by."""

import contextlib
from collections.abc import Callable, Iterator, Sequence
from typing import Any, NamedTuple

import pyarrow as pa
from pyspark.sql import Column, DataFrame
from pyspark.sql.pandas.types import to_arrow_type
from pyspark.sql.types import DataType, StructType

from featcol._errors import BadRow
from featcol._jobs import Job


class Cell(NamedTuple):
    """A column, or a member of a struct."""

    name: str
    column: Column
    type: DataType


class Cells:
    """Spark has rules of its own for dots and letter case, so it is given positions, not names."""

    def __init__(self, frame: DataFrame) -> None:
        self.frame = frame.toDF(*(f"_{place}" for place in range(len(frame.columns))))
        self.all = [
            cell
            for place, field in enumerate(frame.schema)
            for cell in with_members(Cell(field.name, self.frame[place], field.dataType))
        ]
        self.leaves = [cell for cell in self.all if not isinstance(cell.type, StructType)]

    def find(self, name: str) -> Cell:
        """Exactly, or else in any letter case."""
        found = [cell for cell in self.all if cell.name == name]
        found = found or [cell for cell in self.all if cell.name.lower() == name.lower()]
        if len(found) != 1:
            raise BadRow(f"the frame has {len(found) or 'no'} columns named {name!r}")
        return found[0]._replace(name=name)

    def select(self, columns: Sequence[Column]) -> DataFrame:
        return self.frame.select([each.alias(f"_{place}") for place, each in enumerate(columns)])

    def rehearse(self, start: Callable[[Any], Job]) -> tuple[list[Cell], Job]:
        """Starts a job on these columns without rows, and stops it before it has a result.

        So a wrong option, name or type fails on the driver. Returns the cells that it reads.
        """

        def source() -> Iterator[pa.StructArray]:
            yield without_rows(self.leaves)
            raise Rehearsed

        job = start(source)
        with contextlib.suppress(Rehearsed):
            job.finish()
        return [cell for cell in self.leaves if job.wants.reads(cell.name)], job


class Rehearsed(Exception):
    """Stops a job that has seen the columns."""


def with_members(cell: Cell) -> Iterator[Cell]:
    yield cell
    for field in cell.type.fields if isinstance(cell.type, StructType) else ():
        name = f"{cell.name}.{field.name}"
        yield from with_members(Cell(name, cell.column.getField(field.name), field.dataType))


def arrow_type(cell: Cell) -> pa.DataType:
    """A type that Arrow lacks does no harm unless it is read, and then Spark says so."""
    try:
        return to_arrow_type(cell.type)
    except (TypeError, NotImplementedError):
        return pa.null()


def without_rows(cells: Sequence[Cell]) -> pa.StructArray:
    """An empty record batch would be read as a stream without any, whose types nobody checks."""
    arrays = [pa.nulls(0, arrow_type(cell)) for cell in cells]
    return pa.StructArray.from_arrays(arrays, [cell.name for cell in cells])


def named(batch: pa.RecordBatch, names: list[str]) -> pa.RecordBatch:
    """The first columns of a batch of `Cells.select`."""
    return pa.RecordBatch.from_arrays(batch.columns[: len(names)], names)
