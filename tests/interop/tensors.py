"""Loading and comparing sets of tensors."""

import numpy as np


def load_folder(folder):
    """The tensors of an `npy` result, by name."""
    return {path.stem: np.load(path) for path in folder.glob("*.npy")}


def assert_same_tensors(got, want, inexact=()):
    """Names, dtypes, shapes and values must be equal; floats of the outputs in `inexact`, close."""
    assert sorted(got) == sorted(want)
    for name, expected in want.items():
        actual = got[name]
        assert (actual.dtype, actual.shape) == (expected.dtype, expected.shape), name
        if expected.dtype.kind == "f" and name.split(".")[0] in inexact:
            np.testing.assert_allclose(actual, expected, rtol=1e-5, atol=1e-5, err_msg=name)
        else:
            np.testing.assert_array_equal(actual, expected, err_msg=name)
