"""Parquet and Arrow files, read through pyarrow."""

import os
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import Any, NamedTuple

from featcol import _core
from featcol._errors import BadRow, Error

# The values of fc_columnar.
NOT_COLUMNAR, PARQUET_FILE, ARROW_FILE, ARROW_STREAM = range(4)
BATCH_ROWS, READ_BYTES = 8192, 1 << 16


def are_columnar(paths: list[bytes]) -> bool:
    """The first tells. A pipe is not looked into, since that would take its bytes."""
    is_file = paths[0] != b"-" and os.path.isfile(paths[0])
    return os.path.isdir(paths[0]) or (is_file and _core.kind_of_file(paths[0]) != NOT_COLUMNAR)


@contextmanager
def reading(path: bytes) -> Iterator[Any]:
    """Gives the open file. What pyarrow cannot read in it is bad data."""
    import pyarrow

    try:
        with pyarrow.OSFile(path) as file:
            yield file
    except (pyarrow.ArrowException, OSError, UnicodeError) as error:
        if isinstance(error, MemoryError) or getattr(error, "errno", None):
            raise
        name = os.fsdecode(path)
        said = f"{name}: the file is damaged, or pyarrow cannot read it ({str(error).strip()})"
        raise BadRow(f"{said}; copy or write it again", file=name) from None


def open_parquet(file: Any) -> Any:
    import pyarrow.parquet

    return pyarrow.parquet.ParquetFile(
        file,
        pre_buffer=False,
        buffer_size=READ_BYTES,
        coerce_int96_timestamp_unit="us",
        page_checksum_verification=True,
    )


def batches_of_stream(file: Any) -> Iterator[Any]:
    """pyarrow takes an end between two batches for the stream's, even without its closing mark."""
    import pyarrow

    end = 0
    for batch in pyarrow.ipc.open_stream(file):
        end = file.tell()
        yield batch
    if file.tell() == end or file.tell() < file.size():
        raise pyarrow.ArrowInvalid("the stream does not end where its writer closed it")


class File(NamedTuple):
    path: bytes
    kind: int
    partitions: dict[str, str | None]
    schema: Any
    rows: int | None  # known only of Parquet

    def batches(self, names: list[str], first: int, end: int) -> Iterator[tuple[int, Any]]:
        """Those that may have the rows from `first` up to `end`, each after its first row."""
        import pyarrow

        with reading(self.path) as file:
            row = 0
            if self.kind == PARQUET_FILE:
                row, batches = parquet_batches(open_parquet(file), names, first, end)
            elif self.kind == ARROW_FILE:
                reader = pyarrow.ipc.open_file(file)
                batches = map(reader.get_batch, range(reader.num_record_batches))
            else:
                batches = batches_of_stream(file)
            for batch in batches:
                batch.validate()
                yield row, batch
                row += batch.num_rows


def parquet_batches(file: Any, names: list[str], first: int, end: int) -> tuple[int, Iterator[Any]]:
    groups, before, row = [], 0, 0
    for group in range(file.num_row_groups):
        start, row = row, row + file.metadata.row_group(group).num_rows
        if row <= first:
            before = row
        elif start < end:
            groups.append(group)
    # With several groups at once, pyarrow keeps what it has read of each.
    batches = (file.iter_batches(BATCH_ROWS, [group], names, use_threads=False) for group in groups)
    return before, (batch for group in batches for batch in group)


def open_file(path: bytes, partitions: list[tuple[str, str | None]]) -> File:
    import pyarrow

    if not os.path.isfile(path) and os.path.exists(path):
        raise Error(f"{os.fsdecode(path)} is a pipe; open it with pyarrow.ipc.open_stream")
    if (kind := _core.kind_of_file(path)) == NOT_COLUMNAR:
        name = os.fsdecode(path)
        raise BadRow(f"{name}: the file is neither Parquet nor Arrow, as the others are", file=name)
    with reading(path) as file:
        if kind == PARQUET_FILE:
            parquet = open_parquet(file)
            schema, rows = parquet.schema_arrow, parquet.metadata.num_rows
        else:
            opener = pyarrow.ipc.open_file if kind == ARROW_FILE else pyarrow.ipc.open_stream
            schema, rows = opener(file).schema, None
        taken = {name.lower() for name in schema.names}
    added = {}
    for name, value in partitions:
        if name.lower() not in taken:
            added[name] = value
            taken.add(name.lower())
    return File(path, kind, added, schema, rows)


class Files:
    """A source. Making one reads each file's schema."""

    def __init__(self, paths: list[bytes]) -> None:
        listed = _core.list_files(paths)
        try:
            import pyarrow  # noqa: F401
        except ImportError:
            name = os.fsdecode(paths[0])
            raise Error(f"{name} is read through pyarrow; install featcol[parquet]") from None
        self.files = [open_file(*each) for each in listed]
        counts = [file.rows for file in self.files]
        self.rows = 0 if None in counts else sum(filter(None, counts))

    def protect(self, path: bytes) -> None:
        """A result that is a folder replaces all that lies in it."""
        for file in self.files if os.path.exists(path) else ():
            real = Path(os.fsdecode(file.path)).resolve()
            if any(os.path.samefile(path, each) for each in (real, *real.parents)):
                raise Error(f"{os.fsdecode(file.path)} is an input, and would be overwritten")

    def pieces(self, reads: Callable[[str], bool], first: int, end: int) -> Iterator["_core.Piece"]:
        """Each file begins with all its columns and no rows, so that their names are checked."""
        import pyarrow

        orders: dict[tuple[str, ...], list[str]] = {}
        for file in self.files:
            names = [*file.schema.names, *file.partitions]
            order = orders.setdefault(tuple(sorted(map(str.lower, names))), names)
            empty = [pyarrow.nulls(0, kind) for kind in file.schema.types]
            yield piece_of(file, 0, pyarrow.record_batch(empty, schema=file.schema), order)
            read = list(filter(reads, file.schema.names)) or file.schema.names[:1]
            is_wanted = end > 0 and (file.rows is None or first < file.rows)
            for row, batch in file.batches(read, first, end) if is_wanted else ():
                start = max(first - row, 0)
                if start < (stop := min(end - row, batch.num_rows)):
                    yield piece_of(file, row + start, batch.slice(start, stop - start), order)
            first, end = first - (file.rows or 0), end - (file.rows or 0)


def piece_of(file: File, row: int, batch: Any, order: list[str]) -> "_core.Piece":
    """The columns go in the order of the first file that has them, as a whole row is hashed."""
    import pyarrow

    columns = list(zip(batch.schema, batch.columns))
    for name, value in file.partitions.items():
        text = None if value is None else os.fsencode(value)
        array = pyarrow.repeat(pyarrow.scalar(text, pyarrow.binary()), batch.num_rows)
        columns.append((pyarrow.field(name, array.type), array))
    places = {name.lower(): place for place, name in enumerate(order)}
    columns.sort(key=lambda column: places[column[0].name.lower()])
    fields = [field for field, _ in columns]
    rows = pyarrow.StructArray.from_arrays([values for _, values in columns], fields=fields)
    schema, array = rows.__arrow_c_array__()
    return _core.piece_of_arrow(schema, array, file.path, row)
