"""A DataFrame's rows as rows of tensors."""

import itertools
import math
from collections.abc import Iterable, Iterator
from concurrent.futures import ThreadPoolExecutor
from dataclasses import dataclass
from typing import Any, Literal

import numpy as np
import pyarrow as pa
from numpy.typing import NDArray
from pyspark.sql import DataFrame
from pyspark.sql.pandas.types import from_arrow_type
from pyspark.sql.types import StructField, StructType

from featcol import _jobs
from featcol._errors import BadRow, Error, Rejected, warn
from featcol._features import Features, names_in
from featcol._rows import Layout, Tensors, offsets_of, sparse_of
from featcol.spark._executors import cpus, in_partition, partition, task_of
from featcol.spark._frames import Cells, named, without_rows

# Spark counts a batch in rows, however wide they will grow.
MOST_BATCH_BYTES = 8 << 20
# For the dtypes that Spark lacks.
WIDER = {"float16": "float32", "uint8": "int16"}


def transform(
    features: Features,
    frame: DataFrame,
    only: str | Iterable[str] | None = None,
    *,
    passthrough: str | Iterable[str] = (),
    on_error: Literal["fail", "skip"] = "fail",
) -> DataFrame:
    """A row for each row: the columns of `passthrough`, and then those of each output."""
    if not isinstance(features, Features):
        raise TypeError("features must be what featcol.load or featcol.spark.fit gives")
    outputs = None if only is None else names_in(only)
    settings = _jobs.settings_of(_jobs.BATCHES, {"only": outputs, "quiet": True})
    cells = Cells(frame)
    read, _ = cells.rehearse(lambda source: features._start(_jobs.BATCHES, source, settings))
    kept = list(map(cells.find, names_in(passthrough) if passthrough else ()))
    made = columns_of(features.transform(without_rows(read), outputs, on_error=on_error), features)
    fields = [StructField(cell.name, cell.type) for cell in kept]
    fields += [StructField(name, from_arrow_type(array.type)) for name, array in made.items()]
    for cell in kept:
        if sum(field.name.lower() == cell.name.lower() for field in fields) > 1:
            raise Error(f"two columns would be named {cell.name!r}; rename the one to be kept")
    names = [cell.name for cell in read], [field.name for field in fields]
    work = Transform(features, outputs, on_error == "skip", *names)
    task = task_of(frame.sparkSession.sparkContext.broadcast(work), "run")
    selected = cells.select([cell.column for cell in read + kept])
    return selected.mapInArrow(task, StructType(fields))


@dataclass(frozen=True)
class Transform:
    """A worker unpickles it once, and so compiles the spec once."""

    features: Features
    only: tuple[str, ...] | None
    skips: bool
    names_read: list[str]  # of a batch's first columns; the others are kept
    names_written: list[str]

    def run(self, batches: Iterator[pa.RecordBatch]) -> Iterator[pa.RecordBatch]:
        """A task."""
        rows = skipped = 0
        for batch, rejected in self.convert_all(batches):
            if rejected and not skipped:
                self.heed(rows + rejected[0].row, rejected[0])
            rows += batch.num_rows + len(rejected)
            skipped += len(rejected)
            yield batch
        if skipped:
            warn(f"partition {partition()}: skipped {skipped:,} bad row(s)")

    def heed(self, row: int, first: Rejected) -> None:
        bad = in_partition(BadRow(f"row {row}: {first.reason}", row, first.code))
        if not self.skips:
            raise bad
        warn(str(bad))

    def convert_all(self, batches: Iterator[pa.RecordBatch]) -> Iterator[tuple[Any, Any]]:
        outputs = self.features._outputs
        row_bytes = sum(outputs[name]["bytes_per_row"] or 0 for name in self.only or outputs)
        step = MOST_BATCH_BYTES // (row_bytes + 1) + 1
        slices = (each.slice(at, step) for each in batches for at in range(0, len(each), step))
        with ThreadPoolExecutor(cpus()) as pool:
            while group := list(itertools.islice(slices, cpus())):
                yield from pool.map(self.convert, group)

    def convert(self, batch: pa.RecordBatch) -> tuple[pa.RecordBatch, Iterable[Rejected]]:
        result = self.features.transform(named(batch, self.names_read), self.only, on_error="skip")
        kept = batch.columns[len(self.names_read) :]
        if result.rejected:
            good = np.delete(np.arange(len(batch)), [each.row for each in result.rejected])
            kept = [column.take(good) for column in kept]
        made = columns_of(result, self.features)
        arrays = [*kept, *made.values()]
        return pa.RecordBatch.from_arrays(arrays, self.names_written), result.rejected


def columns_of(tensors: Tensors, features: Features) -> dict[str, pa.Array]:
    columns = {}
    for name, output, guide in Layout(tensors, features._ragged).parts(tensors):
        if guide is None:
            columns[name] = nested(tensors[name])
        elif name == guide:
            offsets = offsets_of(tensors, output)
            for column, items in entries(tensors, output, output in features._ragged).items():
                columns[column] = lists(offsets, flat(items))
    return columns


def entries(tensors: Tensors, output: str, is_ragged: bool) -> Tensors:
    """The items of each column of an output whose rows differ in length."""
    if is_ragged:
        names = {output: f"{output}.values", f"{output}.weights": f"{output}.weights"}
        return {column: tensors[name] for column, name in names.items() if name in tensors}
    values, slots, _ = sparse_of(tensors, output)
    return {f"{output}.indices": slots.astype(np.int64), f"{output}.values": values}


def flat(tensor: NDArray[Any]) -> pa.Array:
    return pa.array(np.asarray(tensor, WIDER.get(tensor.dtype.name)).ravel())


def lists(offsets: NDArray[Any], items: pa.Array) -> pa.Array:
    return pa.ListArray.from_arrays(pa.array(offsets, pa.int32()), items)


def nested(tensor: NDArray[Any]) -> pa.Array:
    array = flat(tensor)
    for axis in range(tensor.ndim - 1, 0, -1):
        array = lists(np.arange(math.prod(tensor.shape[:axis]) + 1) * tensor.shape[axis], array)
    return array
