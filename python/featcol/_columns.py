"""One name's values, however the caller holds them, as a column for the C module."""

import json
import math
import re
import string
import sys
from collections.abc import Sequence
from typing import Any, NamedTuple

import numpy as np
from numpy.typing import NDArray

from featcol._errors import BadRow
from featcol._values import is_date

# The values of featcol_type, by NumPy's kind and size.
TYPES = {
    name: number
    for number, name in enumerate(
        ["f2", "f4", "f8", "i1", "i2", "i4", "i8", "u1", "b1", "u2", "u4", "u8", "M8"]
    )
}
NANOSECONDS, NOTHING = 13, 17
LISTS = (list, tuple, range, np.ndarray)
# How pandas, Polars and pyarrow name the floats of less than 64 bits, also within other types.
NARROW_FLOATS = re.compile(r"(?i)float(16|32)|\b(half)?float\b")


class Input(NamedTuple):
    """A name that a spec reads."""

    name: str
    is_list: bool = False
    separator: str | None = None
    shape: Sequence[int] = ()


class Buffer(NamedTuple):
    """The members of a featcol_column."""

    type: int
    length: int
    values: NDArray[Any] | None = None
    nulls: NDArray[Any] | None = None
    offsets: NDArray[Any] | None = None


Column = list[Any] | Buffer


def is_pandas(value: Any, kind: str) -> bool:
    return "pandas" in sys.modules and isinstance(value, getattr(sys.modules["pandas"], kind))


def rows_of(value: Any, wanted: Input) -> Any:
    """What a dict holds for a name, as a sequence that has an item for each row and can be cut."""
    if isinstance(value, list | tuple | range):
        return [value] if wanted.is_list and is_one_row(value, wanted) else value
    if is_pandas(value, "Series") or is_pandas(value, "Index"):
        return value.values
    if hasattr(value, "to_list") or hasattr(value, "to_pylist"):  # of pandas, Polars or pyarrow
        return value
    if not hasattr(value, "__array__") or isinstance(value, np.generic):
        return [value]
    array = np.asanyarray(value)
    if array.ndim == 0:
        return [array[()]]
    if wanted.is_list and is_one_row(array, wanted):
        return [array]
    has_shape = array.ndim > 2 and list(array.shape[1:]) == list(wanted.shape)
    return array.reshape(len(array), math.prod(wanted.shape)) if has_shape else array


def holds_items(kind: type) -> bool:
    is_like_array = hasattr(kind, "__array__") and hasattr(kind, "__len__")
    return issubclass(kind, LISTS) or (is_like_array and not issubclass(kind, np.generic))


def is_one_row(items: Any, wanted: Input) -> bool:
    """Whether a list field's value is one row's list, rather than a list of rows."""
    kinds: set[type]
    if isinstance(items, np.ndarray) and items.dtype.kind not in "OUST":
        kinds = {np.ndarray} if items.ndim > 1 else set()
    else:
        kinds = set(map(type, items))
    if not any(map(holds_items, kinds)):
        if any(issubclass(kind, str | bytes) for kind in kinds):
            if wanted.separator is None:
                refuse_printed_lists(items, wanted.name)
            else:
                refuse_ambiguity(items, wanted.name, wanted.separator)
        return True
    first, depth = items, 0
    while isinstance(first, LISTS) and len(first) > 0 and depth <= len(wanted.shape):
        first, depth = first[0], depth + 1
    return depth == len(wanted.shape) > 1 and len(items[0]) != math.prod(wanted.shape)


def cut(text: str, separator: str) -> list[str]:
    """Only for showing: the items that the field would make of a text."""
    if separator == " ":
        return text.translate(dict.fromkeys(map(ord, string.whitespace), " ")).strip(" ").split(" ")
    return text.split(separator) if separator else list(text)


def refuse_ambiguity(items: Any, name: str, separator: str) -> None:
    for item in items:
        text = item.decode(errors="replace") if isinstance(item, bytes) else item
        is_suspect = isinstance(text, str) and (separator in text or separator == " ")
        if is_suspect and len(parts := cut(text, separator)) > 1:
            shown = [json.dumps(each)[:80] for each in (name, text, separator, parts)]
            raise BadRow(
                f"{shown[0]}: the item {shown[1]} holds the separator {shown[2]}, so this list "
                f"could be one row or several; nest it: [{shown[3]}, ...] has a list for each "
                f"row, and [[{shown[1]}, ...]] is one row"
            )


def refuse_printed_lists(items: Any, name: str) -> None:
    texts = [item.decode(errors="replace") if isinstance(item, bytes) else item for item in items]
    texts = [text.strip() for text in texts if isinstance(text, str) and text.strip()]
    if texts and all(text[0] + text[-1] in ("[]", "{}") for text in texts):
        shown = [json.dumps(each)[:80] for each in (name, texts[0])]
        raise BadRow(
            f"{shown[0]}: the item {shown[1]} is written as a list, so this list could be one row "
            f"or several; pass a list for each row, or [[{shown[1]}, ...]] for one row"
        )


def column_of(rows: Any) -> Column:
    """`rows` is what `rows_of` gave, or a slice of that."""
    if isinstance(rows, np.ndarray):
        return column_of_array(rows)
    if isinstance(rows, list | tuple | range):
        return rows if type(rows) is list else list(rows)
    # Another library's column gives Python's objects, whose floats all have 64 bits.
    listers = [name for name in ("to_pylist", "tolist", "to_list") if hasattr(rows, name)]
    values = getattr(rows, listers[0])() if listers else list(rows)
    kind = getattr(getattr(rows, "categories", rows), "dtype", None) or getattr(rows, "type", "")
    return narrowed(values) if NARROW_FLOATS.search(str(kind)) else values


def narrowed(value: Any) -> Any:
    if isinstance(value, list):
        return list(map(narrowed, value))
    return np.float32(value) if isinstance(value, float) else value


def column_of_array(array: NDArray[Any]) -> Column:
    kind = array.dtype.kind
    is_masked = isinstance(array, np.ma.MaskedArray)
    if kind in "OUST":
        return array.tolist()
    code = f"{kind}{array.itemsize}"
    has_gaps_in_lists = array.ndim == 2 and (is_masked or kind == "M")
    if code not in TYPES or array.ndim > 2 or has_gaps_in_lists:
        return list(array)
    nulls = np.broadcast_to(getattr(array, "mask", False), len(array)).copy() if is_masked else None
    if kind == "M":
        return column_of_times(array, nulls)
    values = np.ascontiguousarray(array, array.dtype.newbyteorder("="))
    offsets = np.arange(len(array) + 1) * array.shape[1] if array.ndim == 2 else None
    return Buffer(TYPES[code], len(array), values, nulls, offsets)


def column_of_times(array: NDArray[Any], masked: NDArray[Any] | None) -> Column:
    is_fine = np.datetime_data(array.dtype)[0] == "ns"
    ticks = np.ascontiguousarray(array, "M8[ns]" if is_fine else "M8[us]")
    nulls = np.isnat(ticks) if masked is None else np.isnat(ticks) | masked
    if is_date(array.dtype) or not (nulls | (ticks.astype(array.dtype) == array)).all():
        return list(array)
    return Buffer(NANOSECONDS if is_fine else TYPES["M8"], len(array), ticks.view("i8"), nulls)
