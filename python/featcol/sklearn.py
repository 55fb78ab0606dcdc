"""A spec as a transformer of scikit-learn."""

import math
import os
import tempfile
from collections.abc import Iterable, Mapping
from typing import Any

import numpy as np
import scipy.sparse
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from featcol._errors import Error
from featcol._features import Features, learn, names_in
from featcol._jobs import spell
from featcol._rows import offsets_of, sparse_of
from featcol._sources import is_one_shot
from featcol._spec import SpecLike, open_spec

__all__ = ["Transformer"]


class Transformer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Fits a spec to X, and gives its outputs side by side: in a CSR matrix if any is sparse.

    X is whatever `Features.transform` takes. `only` names the outputs, in order; by default they
    are all but "label". Once it is fitted, `features_` can serve those outputs.
    """

    def __init__(self, spec: SpecLike, only: str | Iterable[str] | None = None) -> None:
        self.spec = spec
        self.only = only

    def fit(self, X: Any, y: Any = None) -> "Transformer":
        if is_one_shot(X):
            raise Error("X is read to fit and again to transform, so it cannot be a stream")
        spec = open_spec(self.spec)
        ragged = {name: each["type"] == "ragged" for name, each in Features(spec)._outputs.items()}
        default = [name for name in ragged if name != "label"]
        outputs = list(names_in(default if self.only is None else self.only))
        for name in filter(ragged.get, outputs):
            raise Error(
                f"the output {name!r} is ragged, so no matrix holds it; name others in only"
            )
        with tempfile.TemporaryDirectory() as folder:
            fitted = os.path.join(folder, "fitted")
            only = spell("only", outputs)
            learn(spec, X, {"output": os.fsencode(fitted), "only": only, "quiet": b""})
            self.features_ = Features(fitted)
        self.outputs_ = outputs
        return self

    def transform(self, X: Any) -> Any:
        check_is_fitted(self)
        tensors = self.features_.transform(X, self.outputs_)
        parts = [matrix_of(tensors, name) for name in self.outputs_]
        if any(map(scipy.sparse.issparse, parts)):
            matrices = [scipy.sparse.csr_matrix(part, dtype=wide(part.dtype)) for part in parts]
            return scipy.sparse.hstack(matrices, format="csr")
        return np.hstack(parts)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[Any]:
        check_is_fitted(self)
        names = [name for output in self.outputs_ for name in self.features_.slot_names(output)]
        return np.array(names, object)


def wide(dtype: Any) -> Any:
    """SciPy's sparse matrices have no float16."""
    return np.float32 if dtype == np.float16 else dtype


def matrix_of(tensors: Mapping[str, NDArray[Any]], output: str) -> Any:
    if output in tensors:
        return tensors[output].reshape(len(tensors[output]), math.prod(tensors[output].shape[1:]))
    (values, slots, width), offsets = sparse_of(tensors, output), offsets_of(tensors, output)
    parts = values.astype(wide(values.dtype)), slots, offsets
    return scipy.sparse.csr_matrix(parts, (len(offsets) - 1, width))
