"""Holding tensors against each other, byte for byte."""

from pathlib import Path

import numpy as np


def assert_same(ours, theirs):
    assert list(ours) and sorted(ours) == sorted(theirs)
    for name, array in ours.items():
        other = theirs[name]
        assert (name, array.dtype, array.shape) == (name, other.dtype, other.shape)
        assert array.tobytes() == other.tobytes(), f"{name}: {array.tolist()} != {other.tolist()}"


def load_folder(folder):
    """By NumPy alone, and without the random tables."""
    paths = Path(folder).glob("*.npy")
    return {path.stem: np.load(path) for path in paths if not path.stem.endswith(".table")}
