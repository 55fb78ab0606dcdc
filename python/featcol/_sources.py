"""Whatever holds rows, as pieces for the C module."""

import io
import os
from collections.abc import Callable, Collection, Iterable, Iterator, Mapping
from typing import Any, NamedTuple

from featcol import _core
from featcol._columns import NOTHING, Buffer, Column, Input, column_of, is_pandas, rows_of
from featcol._errors import BadRow
from featcol._files import Files
from featcol._producers import batches_of, refuse_objects
from featcol._values import ABSENT

# Enough values to spread the cost of a piece, and few enough for flat memory.
VALUES_OF_A_PIECE = 200_000
ALL_ROWS = 2**64 - 1

Pieces = Iterator["_core.Piece"]


class Wants(NamedTuple):
    """What a pass over a source is for."""

    inputs: Mapping[str, Input]  # by their names, and by those in lower case
    names: Collection[str] | None  # those to read, in lower case; None for all
    first: int = 0
    end: int = ALL_ROWS

    def input(self, name: str) -> Input:
        return self.inputs.get(name) or self.inputs.get(name.lower()) or Input(name)

    def reads(self, name: str) -> bool:
        return self.names is None or name.lower() in self.names

    def columns(self) -> Callable[[str], bool]:
        """Whether it reads a column, or else perhaps a member of it."""
        names = self.names or ()
        structs = {name[:at] for name in names for at, mark in enumerate(name) if mark == "."}
        return lambda name: self.reads(name) or name.lower() in structs


def paths_of(source: Any) -> list[bytes] | None:
    """None unless the source is files."""
    listed = source if isinstance(source, list | tuple) else [source]
    are_paths = listed and all(isinstance(each, str | bytes | os.PathLike) for each in listed)
    return [os.fsencode(each) for each in listed] if are_paths else None


def is_records(source: Any) -> bool:
    return isinstance(source, list | tuple) and (not source or isinstance(source[0], Mapping))


def is_table(source: Any) -> bool:
    return isinstance(source, Mapping) or is_records(source) or is_pandas(source, "DataFrame")


def is_arrow(source: Any) -> bool:
    return hasattr(type(source), "__arrow_c_stream__") or hasattr(type(source), "__arrow_c_array__")


def is_one_shot(source: Any) -> bool:
    return isinstance(source, Iterator) or hasattr(type(source), "read_next_batch")


def count_rows(source: Any, wants: Wants) -> int:
    """0 if that is not known, or if the source cannot be cut."""
    if isinstance(source, Files):
        return source.rows
    if isinstance(source, Mapping):
        return common_length(arrange(source, wants))
    is_frame = (
        is_arrow(source) and hasattr(type(source), "slice") and hasattr(type(source), "__len__")
    )
    return len(source) if is_table(source) or is_frame else 0


def arrange(data: Mapping[Any, Any], wants: Wants) -> list[tuple[str, Any]]:
    """The names that count, with their rows. One that is not read still says how many there are."""
    return [
        (name, rows_of(value, wants.input(name)))
        for name, value in zip(map(str, data), data.values())
        if wants.reads(name) or name.lower() in wants.inputs
    ]


def common_length(named: list[tuple[str, Any]]) -> int:
    longer = {len(rows): name for name, rows in reversed(named) if len(rows) != 1}
    if len(longer) > 1:
        (count, name), (other_count, other) = list(longer.items())[:2]
        raise BadRow(
            f"{name!r} has {count} rows, but {other!r} has {other_count}; give each name the same "
            "number, or one value for all rows"
        )
    return next(iter(longer), 1)


def cut_into_pieces(
    names: list[str], count: int, wants: Wants, columns: Callable[[slice], list[Column]]
) -> Pieces:
    """There is always one, so that an absent name is found even without rows."""
    end = min(count, wants.end)
    step = VALUES_OF_A_PIECE // (len(names) + 1) + 1
    for first in range(wants.first, max(end, wants.first + 1), step):
        rows = slice(first, min(first + step, end))
        # Columns of length 1 would not say how many rows they serve.
        length = Buffer(NOTHING, rows.stop - rows.start)
        if wants.names is None:  # every column is hashed, so none may be added
            yield _core.piece_of_columns(names, columns(rows))
        else:
            yield _core.piece_of_columns([*names, "(the number of rows)"], [*columns(rows), length])


def pieces_of_columns(named: list[tuple[str, Any]], others: Iterable[str], wants: Wants) -> Pieces:
    count = common_length(named)
    read = [(name, rows) for name, rows in named if wants.reads(name)]
    # The others are named, so that a misspelt one can be suggested.
    unread = [name for name in others if not wants.reads(name)]

    def columns(part: slice) -> list[Column]:
        made = [column_of(rows[part] if len(rows) == count else rows) for _, rows in read]
        return made + [Buffer(NOTHING, 1)] * len(unread)

    return cut_into_pieces([name for name, _ in read] + unread, count, wants, columns)


def pieces_of_records(records: Any, wants: Wants) -> Pieces:
    keys: dict[Any, None] = {}
    for number, record in enumerate(records):
        if not isinstance(record, dict | Mapping):
            raise BadRow(f"row {number}: it is a {type(record).__name__}, and no dict", number)
        if not keys.keys() >= record.keys():
            keys |= dict.fromkeys(record)
    if not records:
        keys = dict.fromkeys(wants.names or wants.inputs)

    def columns(part: slice) -> list[Column]:
        rows = records[part]
        return [
            [row.get(key, ABSENT) for row in rows] if wants.reads(str(key)) else Buffer(NOTHING, 1)
            for key in keys
        ]

    return cut_into_pieces(list(map(str, keys)), len(records), wants, columns)


def pieces_of_arrow(source: Any) -> Pieces:
    if not hasattr(type(source), "__arrow_c_stream__"):
        yield _core.piece_of_arrow(*source.__arrow_c_array__())
        return
    stream = source.__arrow_c_stream__()
    is_empty = True
    while not isinstance(piece := _core.next_piece(stream), list):
        is_empty = False
        yield piece
    if is_empty:  # so that an absent name is found all the same
        yield _core.piece_of_columns(piece, [Buffer(NOTHING, 0)] * len(piece))


def pieces_of(source: Any, wants: Wants) -> Pieces:
    """One pass over any source but CSV files."""
    if isinstance(source, Files):
        return source.pieces(wants.columns(), wants.first, wants.end)
    if isinstance(source, Mapping):
        return pieces_of_columns(arrange(source, wants), map(str, source), wants)
    if is_records(source):
        return pieces_of_records(source, wants)
    if is_pandas(source, "DataFrame"):
        named = [(str(name), series.values) for name, series in source.items()]
        return pieces_of_columns(named, map(str, source), wants)
    if is_pandas(source, "Series"):  # one row of a frame
        return pieces_of_records([source.to_dict()], wants)
    if (batches := batches_of(source, wants.columns())) is not None:
        return (piece for batch in batches for piece in pieces_of(batch, wants))
    if is_arrow(source):
        refuse_objects(source, wants.reads)
        is_cut = wants.end != ALL_ROWS
        return pieces_of_arrow(
            source.slice(wants.first, wants.end - wants.first) if is_cut else source
        )
    return (piece for table in tables_in(source) for piece in pieces_of(table, wants))


def tables_in(source: Any) -> Iterator[Any]:
    if callable(source):
        yield source()
        return
    is_text = isinstance(source, str | bytes | io.IOBase)
    for table in source if isinstance(source, Iterable) and not is_text else [source]:
        if not is_table(table) and not is_arrow(table):
            raise TypeError(
                f"rows cannot be read from a {type(table).__name__}; give a dict of columns, a "
                "list of dicts, a data frame or Arrow data; fit, run and batches also take a "
                "path, or a list of paths"
            )
        yield table
