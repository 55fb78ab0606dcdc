"""Record batches through Arrow's capsule protocol, since Debian has no library that makes them."""

import ctypes as c
import datetime

import numpy as np
from typed_cases import EPOCH

RELEASE = c.CFUNCTYPE(None, c.c_void_p)


class Schema(c.Structure):
    _fields_ = [(name, c.c_char_p) for name in ("format", "name", "metadata")]
    _fields_ += [(name, c.c_int64) for name in ("flags", "n_children")]
    _fields_ += [(name, c.c_void_p) for name in ("children", "dictionary")]
    _fields_ += [("release", RELEASE), ("private_data", c.c_void_p)]


class Array(c.Structure):
    _fields_ = [
        (name, c.c_int64) for name in ("length", "null_count", "offset", "n_buffers", "n_children")
    ]
    _fields_ += [(name, c.c_void_p) for name in ("buffers", "children", "dictionary")]
    _fields_ += [("release", RELEASE), ("private_data", c.c_void_p)]


def bits(flags):
    return np.packbits(np.array(flags, bool), bitorder="little").tobytes()


def offsets(items):
    return np.cumsum([0, *map(len, items)], dtype=np.int32).tobytes()


def encode(kind, values):
    """The format, and the buffers after the validity's."""

    def packed(dtype, convert=lambda value: value):
        return [np.array([0 if v is None else convert(v) for v in values], dtype).tobytes()]

    if kind in ("str", "numeral"):
        texts = [(value or "").encode() for value in values]
        return "u", [offsets(texts), b"".join(texts)]
    if kind == "decimal":
        cents = (int((value or 0) * 100) for value in values)
        return "d:30,2", [b"".join(each.to_bytes(16, "little", signed=True) for each in cents)]
    if kind == "date":
        return "tdD", packed("i4", lambda date: (date - EPOCH.date()).days)
    if kind == "time":
        tick = datetime.timedelta(microseconds=1)
        return "tsu:Asia/Tokyo", packed("i8", lambda time: (time - EPOCH) // tick)
    if kind == "bool":
        return "b", [bits([bool(value) for value in values])]
    formats = {"int": "l", "day": "i", "whole": "g", "float": "g", "float32": "f", "ttu": "ttu"}
    return formats[kind], packed({"i": "i4", "g": "f8", "f": "f4"}.get(formats[kind], "i8"))


class Batch:
    """`kinds` are those of typed_cases. Each column begins with a value that its offset skips."""

    def __init__(self, kinds, columns, dictionaries=()):
        self.kinds, self.columns, self.dictionaries = kinds, columns, dictionaries
        self.kept = []
        self.released = 0
        self.release = RELEASE(self.note_release)

    def note_release(self, _):
        self.released += 1

    def keep(self, thing):
        self.kept.append(thing)
        return c.addressof(thing)

    def pointers(self, things):
        return self.keep((c.c_void_p * len(things))(*map(self.keep, things)))

    def node(self, name, format, values, buffers, children=(), offset=0):
        valid = bits([value is not None for value in values])
        held = [c.create_string_buffer(data, len(data)) for data in (valid, *buffers)]
        types, arrays = [each[0] for each in children], [each[1] for each in children]
        schema = Schema(format.encode(), name.encode(), None, 0, len(types), self.pointers(types))
        array = Array(len(values) - offset, -1, offset, len(held), len(arrays))
        array.buffers, array.children = self.pointers(held), self.pointers(arrays)
        schema.release = array.release = self.release
        return schema, array

    def column(self, name, kind, values):
        values = [None, *values]
        if name in self.dictionaries:
            schema, array = self.column("", "day", list(reversed(range(len(values) - 1))))
            words = self.column("", kind, values[:0:-1])
            schema.name, (schema.dictionary, array.dictionary) = (
                name.encode(),
                map(self.keep, words),
            )
            return schema, array
        if isinstance(kind, list):
            lists = [value or [] for value in values]
            items = self.column("item", kind[0], [item for each in lists for item in each])
            return self.node(name, "+l", values, [offsets(lists)], [items], 1)
        format, buffers = encode(kind, values)
        return self.node(name, format, values, buffers, offset=1)

    def __arrow_c_array__(self, requested_schema=None):
        children = [
            self.column(name, self.kinds[name], each) for name, each in self.columns.items()
        ]
        schema, array = self.node("", "+s", [0] * children[0][1].length, [], children)
        new = c.PYFUNCTYPE(c.py_object, c.c_void_p, c.c_char_p, c.c_void_p)
        new = new(("PyCapsule_New", c.pythonapi))
        return new(self.keep(schema), b"arrow_schema", None), new(
            self.keep(array), b"arrow_array", None
        )
