"""What kind of typed value an object is. The C module asks about all but the most usual ones."""

import datetime
import decimal
import enum
import uuid
from typing import Any

import numpy as np

# The values of featcol_kind.
NULL, TEXT, BOOL, INTEGER, FLOAT32, FLOAT64, DECIMAL, DATE, TIME, LIST, UNREADABLE = range(11)

DAY = 86400
EPOCH = datetime.datetime(1970, 1, 1)
MOST_DIGITS = 1000

# A kind and its payload; then a time's nanoseconds, or whether a list's floats have 32 bits.
Described = tuple[int, Any] | tuple[int, Any, int]

# Stands for the value of a name that one of several rows lacks.
ABSENT = object()


def describe(value: Any) -> Described:
    if isinstance(value, enum.Enum) and not isinstance(value, str | int):
        return UNREADABLE, "is an Enum; pass its name or its value"
    if isinstance(value, str):
        return describe_text(value)
    if isinstance(value, bytes | bytearray):
        return TEXT, bytes(value)
    if isinstance(value, bool | np.bool_):
        return BOOL, int(value)
    if isinstance(value, float | np.floating):
        return FLOAT32 if isinstance(value, np.float32 | np.float16) else FLOAT64, float(value)
    if isinstance(value, int | np.integer) and not isinstance(value, np.timedelta64):
        number = int(value)
        is_small = -(2**63) <= number < 2**63
        return (INTEGER, number) if is_small else describe_decimal(decimal.Decimal(number))
    if isinstance(value, decimal.Decimal):
        return describe_decimal(value)
    if isinstance(value, datetime.date | np.datetime64):
        return describe_time(value)
    return describe_other(value)


def describe_text(value: str) -> Described:
    try:
        return TEXT, str.encode(value, errors="surrogateescape")
    except UnicodeEncodeError:
        return UNREADABLE, "has half of a surrogate pair, and so is no text"


def describe_decimal(value: decimal.Decimal) -> Described:
    if not value.is_finite():
        return (NULL, None) if value.is_nan() else (FLOAT64, float(value))
    if abs(value.adjusted()) > MOST_DIGITS:
        return UNREADABLE, f"is a number over the limit of {MOST_DIGITS} digits"
    return DECIMAL, format(value, "f") if value else "0"


def describe_time(value: Any) -> Described:
    if value != value:  # NaT
        return NULL, None
    if isinstance(value, np.datetime64):
        seconds = value.astype("datetime64[s]")
        nanoseconds = (value - seconds) // np.timedelta64(1, "ns")
        return DATE if is_date(value.dtype) else TIME, int(seconds.astype("i8")), int(nanoseconds)
    if not isinstance(value, datetime.datetime):
        return DATE, (value.toordinal() - EPOCH.toordinal()) * DAY
    since = value.replace(tzinfo=None) - EPOCH - (value.utcoffset() or datetime.timedelta())
    nanoseconds = since.microseconds * 1000 + getattr(value, "nanosecond", 0)
    return TIME, since.days * DAY + since.seconds, nanoseconds


def is_date(dtype: "np.dtype[Any]") -> bool:
    return np.datetime_data(dtype)[0] in ("Y", "M", "W", "D")


def describe_other(value: Any) -> Described:
    if value is None or value is np.ma.masked or type(value).__name__ == "NAType":
        return NULL, None
    if isinstance(value, np.ndarray) and value.ndim == 0:
        return describe(value[()]) if value.dtype != object else (UNREADABLE, "is a boxed object")
    if isinstance(value, np.ndarray) and value.ndim == 1 and value.dtype.kind in "biufUS":
        return LIST, value.tolist(), value.dtype in (np.float16, np.float32)
    if isinstance(value, list | tuple | range | np.ndarray):
        return LIST, list(value)
    if hasattr(value, "__array__") and not isinstance(value, np.generic):  # a tensor or a series
        return describe_other(np.asarray(value))
    if isinstance(value, uuid.UUID):
        return TEXT, str(value)
    if value is ABSENT:
        return UNREADABLE, "is absent from this row; give None if it is missing"
    return UNREADABLE, f"is a {type(value).__name__}; pass text, a number, a time or a list"
