"""A spec as a transformer of scikit-learn."""

import json
import math
import tempfile
from collections.abc import Iterable, Mapping
from pathlib import Path
from typing import Any

import numpy as np
import scipy.sparse
from numpy.typing import NDArray
from sklearn.base import BaseEstimator, TransformerMixin
from sklearn.utils.validation import check_is_fitted

from featcol._errors import Error
from featcol._features import Features, fit, names_in
from featcol._spec import Spec, SpecLike, open_spec

__all__ = ["Transformer"]


class Transformer(TransformerMixin, BaseEstimator):  # type: ignore[misc]
    """Fits a spec to X, and gives its outputs side by side: in a CSR matrix if any is sparse.

    X is whatever `Features.transform` takes. `only` names the outputs, in order; by default they
    are all but "label". Once it is fitted, `features_` is ready to serve.
    """

    def __init__(self, spec: SpecLike, only: str | Iterable[str] | None = None) -> None:
        self.spec = spec
        self.only = only

    def fit(self, X: Any, y: Any = None) -> "Transformer":
        spec = open_spec(self.spec)
        described = Features(spec).describe()
        default = [name for name in described["outputs"] if name != "label"]
        outputs = list(names_in(default if self.only is None else self.only))
        for name in outputs:
            if described["outputs"].get(name, {"type": "ragged"})["type"] == "ragged":
                raise Error(f"the spec has no output {name!r} whose rows have one width")
        with tempfile.TemporaryDirectory() as folder:
            self.features_ = fit(narrowed(spec, outputs), X, Path(folder) / "fitted", quiet=True)
        self.outputs_ = outputs
        return self

    def transform(self, X: Any) -> Any:
        check_is_fitted(self)
        tensors = self.features_.transform(X)
        parts = [matrix_of(tensors, name) for name in self.outputs_]
        if any(map(scipy.sparse.issparse, parts)):
            return scipy.sparse.hstack(list(map(scipy.sparse.csr_matrix, parts)), format="csr")
        return np.hstack(parts)

    def get_feature_names_out(self, input_features: Any = None) -> NDArray[Any]:
        check_is_fitted(self)
        names = [name for output in self.outputs_ for name in self.features_.slot_names(output)]
        return np.array(names, object)


def narrowed(spec: Spec, outputs: list[str]) -> Spec:
    """The spec without the other outputs and what only they need, since X has no label."""
    document = json.loads(spec.text)
    document["outputs"] = {name: document["outputs"][name] for name in outputs}
    columns = Features(Spec(spec.name, json.dumps(document).encode())).describe()["columns"]
    unused = {name for name, column in columns.items() if not column["used"]}
    kept = {name: each for name, each in document["columns"].items() if name not in unused}
    # A column may be named without being computed, as by "vocabulary_of".
    while named := {
        name: each
        for name, each in document["columns"].items()
        if name not in kept and any(name in other.values() for other in kept.values())
    }:
        kept |= named
    document["columns"] = {name: each for name, each in document["columns"].items() if name in kept}
    return Spec(spec.name, json.dumps(document, indent=1).encode())


def matrix_of(tensors: Mapping[str, NDArray[Any]], output: str) -> Any:
    if output in tensors:
        return tensors[output].reshape(len(tensors[output]), math.prod(tensors[output].shape[1:]))
    if f"{output}.indptr" in tensors:
        *parts, shape = (
            tensors[f"{output}.{part}"] for part in ("data", "indices", "indptr", "shape")
        )
        return scipy.sparse.csr_matrix(tuple(parts), tuple(shape))
    values, indices, shape = (
        tensors[f"{output}.{part}"] for part in ("values", "indices", "dense_shape")
    )
    return scipy.sparse.csr_matrix((values, tuple(indices.T)), tuple(shape))
