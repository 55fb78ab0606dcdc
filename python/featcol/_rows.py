"""Cutting and joining tensors by row, ragged and sparse ones too."""

from collections.abc import Collection, Iterator, Mapping
from typing import Any

import numpy as np
from numpy.typing import NDArray

Tensors = dict[str, NDArray[Any]]
Rows = slice | NDArray[Any]

OFFSETS = (".offsets", ".indptr")
SHAPES = (".shape", ".dense_shape")


class Layout:
    """How some tensors belong together. `ragged` names the outputs of that type."""

    def __init__(self, names: Collection[str], ragged: Collection[str]) -> None:
        self.ragged = ragged
        # For each output whose rows differ in length, the tensor that says where they lie.
        self.guides: dict[str, str] = {}
        for name in names:
            output, dot, part = name.partition(".")
            if dot + part in OFFSETS:
                self.guides[output] = name
            elif part == "dense_shape":
                self.guides[output] = f"{output}.indices"

    def parts(self, tensors: Mapping[str, Any]) -> Iterator[tuple[str, str, str | None]]:
        """Each tensor's name and output, and that output's guide."""
        for name in tensors:
            output = name.partition(".")[0]
            yield name, output, self.guides.get(output)

    def offsets(self, tensors: Mapping[str, NDArray[Any]]) -> Tensors:
        """For `take`."""
        return {output: offsets_of(tensors, output) for output in self.guides}

    def take(self, tensors: Mapping[str, NDArray[Any]], offsets: Tensors, rows: Rows) -> Tensors:
        """Views where `rows` is a slice and nothing changes, and else copies."""
        places = {output: entries_of(starts, rows) for output, starts in offsets.items()}
        taken = {}
        for name, output, guide in self.parts(tensors):
            if guide is None:
                taken[name] = tensors[name][rows]
                continue
            entries, starts = places[output]
            lengths = np.diff(starts)
            if name.endswith(OFFSETS):
                taken[name] = starts
            elif name.endswith(SHAPES):
                width = lengths.max(initial=0) if output in self.ragged else tensors[name][1]
                taken[name] = np.array([len(lengths), width], np.int64)
            elif name == guide:
                owners = np.repeat(np.arange(len(lengths)), lengths)
                taken[name] = np.stack([owners, tensors[name][entries, 1]], axis=1)
            else:
                taken[name] = tensors[name][entries]
        return taken

    def join(self, parts: list[Tensors]) -> Tensors:
        """New arrays, with the parts' rows one after another."""
        joined = {}
        for name, output, guide in self.parts(parts[0]):
            arrays = [part[name] for part in parts]
            if guide is not None and name.endswith(SHAPES):
                rows, widths = np.stack(arrays, axis=1)
                arrays = [np.array([rows.sum(), widths.max()])]
            elif name == guide and name.endswith(OFFSETS):
                arrays = [
                    np.zeros(1, np.int64),
                    np.concatenate(list(map(np.diff, arrays))).cumsum(),
                ]
            elif name == guide:
                firsts = np.cumsum([0] + [part[f"{output}.dense_shape"][0] for part in parts])
                arrays = [array + [first, 0] for array, first in zip(arrays, firsts)]
            joined[name] = np.concatenate(arrays)
        return joined


def offsets_of(tensors: Mapping[str, Any], output: str) -> NDArray[Any]:
    """Where each row's entries begin, in a ragged or sparse output of either layout."""
    for suffix in OFFSETS:
        if output + suffix in tensors:
            return np.asarray(tensors[output + suffix])
    owners, rows = np.asarray(tensors[f"{output}.indices"]), tensors[f"{output}.dense_shape"][0]
    return np.concatenate([[0], np.bincount(owners[:, 0], minlength=int(rows)).cumsum()])


def sparse_of(tensors: Mapping[str, Any], output: str) -> tuple[NDArray[Any], NDArray[Any], int]:
    """A sparse output's values, their slots and its width, in either layout."""
    indices = tensors[f"{output}.indices"]
    if indices.ndim == 1:
        return tensors[f"{output}.data"], indices, tensors[f"{output}.shape"][1]
    return tensors[f"{output}.values"], indices[:, 1], tensors[f"{output}.dense_shape"][1]


def entries_of(offsets: NDArray[Any], rows: Rows) -> tuple[Rows, NDArray[Any]]:
    """Where the rows' entries lie, and their offsets once they are taken."""
    if isinstance(rows, slice):
        starts = offsets[rows.start : rows.stop + 1]
        return slice(starts[0], starts[-1]), starts - starts[0]
    lengths = offsets[rows + 1] - offsets[rows]
    starts = np.concatenate([[0], lengths.cumsum()])
    return np.repeat(offsets[rows] - starts[:-1], lengths) + np.arange(starts[-1]), starts
