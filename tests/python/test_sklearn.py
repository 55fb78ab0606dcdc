"""The transformer, in the real scikit-learn. tests/interop/python runs this in a newer one."""

import pickle

import featcol
import numpy as np
import pandas as pd
import pytest
import scipy.sparse
from featcol.sklearn import Transformer
from sklearn.base import clone
from sklearn.exceptions import NotFittedError
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score
from sklearn.pipeline import make_pipeline

SPEC = {
    "version": 1,
    "columns": {
        "bought": {"type": "vocabulary", "fit": {}},
        "age": {"type": "numeric", "fit": {"method": "zscore"}},
        "city": {"type": "vocabulary", "num_oov_buckets": 1, "fit": {}},
        "city_hot": {"type": "indicator", "column": "city"},
    },
    "outputs": {
        "label": {"type": "ids", "columns": ["bought"]},
        "deep": {"type": "dense", "columns": ["age", "city_hot"]},
        "wide": {"type": "sparse", "columns": ["city"]},
        "pairs": {"type": "sparse", "columns": ["city"], "layout": "coo"},
    },
}


@pytest.fixture
def rows():
    rng = np.random.default_rng(0)
    cities = rng.choice(["Oslo", "Rome", "Bonn"], 600, p=[0.5, 0.3, 0.2])
    frame = pd.DataFrame({"age": rng.normal(40, 10, 600), "city": cities})
    return frame, frame.age + 20 * (frame.city == "Rome") > 45


@pytest.mark.parametrize("as_records", [False, True])
def test_a_pipeline_learns(rows, as_records):
    frame, bought = rows
    data = frame.to_dict("records") if as_records else frame
    pipeline = make_pipeline(Transformer(SPEC), LogisticRegression())
    assert cross_val_score(pipeline, data, bought, error_score="raise").min() > 0.93
    served = pickle.loads(pickle.dumps(clone(pipeline).fit(data, bought)))
    assert served.predict({"age": 35, "city": ["Rome", "Oslo"]}).tolist() == [True, False]


def test_the_outputs_stand_side_by_side_under_their_names(rows):
    frame, _ = rows
    transformer = Transformer(SPEC, only=["wide", "deep", "pairs"])
    matrix = transformer.fit_transform(frame)
    assert scipy.sparse.issparse(matrix) and matrix.format == "csr"
    table = pd.DataFrame(matrix.toarray(), columns=transformer.get_feature_names_out())
    assert np.allclose(
        table["deep.age"], (frame.age - frame.age.mean()) / frame.age.std(ddof=0), atol=1e-5
    )
    for name in ("wide.city=Rome", "deep.city=Rome", "pairs.city=Rome"):
        assert (table[name] == (frame.city == "Rome")).all()


def test_dense_outputs_give_an_array_or_a_frame(rows):
    transformer = Transformer(SPEC, only="deep")
    assert transformer.fit_transform(rows[0]).shape == (600, 5)
    assert transformer.set_output(transform="pandas").transform(rows[0]).columns[0] == "deep.age"


def test_failures(rows):
    with pytest.raises(NotFittedError):
        Transformer(SPEC).transform(rows[0])
    with pytest.raises(featcol.Error, match='no output "depe"'):
        Transformer(SPEC, only="depe").fit(rows[0])
    with pytest.raises(featcol.Error, match="cannot be a stream"):
        Transformer(SPEC).fit_transform(iter([rows[0]]))
    ragged = SPEC | {"outputs": {"x": {"type": "ragged", "columns": ["city"]}}}
    with pytest.raises(featcol.Error, match="'x' is ragged"):
        Transformer(ragged).fit(rows[0])


def test_the_label_may_share_a_group_with_a_feature(rows):
    spec = {"version": 1, "columns": {"{age,price}": SPEC["columns"]["age"]}}
    spec["outputs"] = {
        "label": {"type": "dense", "columns": ["price"]},
        "x": {"type": "sparse", "columns": ["age"], "dtype": "float16"},
    }
    assert abs(Transformer(spec).fit_transform(rows[0]).toarray().std() - 1) < 0.01
