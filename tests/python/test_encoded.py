"""Encodings through the package, whose requests go through the C library."""

import pickle

import featcol
import numpy as np
import pandas as pd
from featcol.sklearn import Transformer
from support import NUMERIC, make_spec, read_tree

COLUMNS = {
    "item": {"type": "vocabulary", "fit": {}},
    "y": NUMERIC,
    "seen": {"type": "count", "column": "item", "fit": {}},
    "rate": {"type": "target_mean", "column": "item", "target": "y", "fold_by": "user", "fit": {}},
}
SPEC = make_spec(COLUMNS, of=["seen", "rate"])
RNG = np.random.default_rng(1)
ROWS = pd.DataFrame({name: RNG.integers(0, 9, 200) for name in ("user", "item", "y")})


def test_a_request_needs_no_target_and_gets_what_a_file_does(tmp_path):
    ROWS.to_csv(path := tmp_path / "rows.csv", index=False)
    features = featcol.fit(SPEC, ROWS, tmp_path / "typed")
    featcol.fit(SPEC, path, tmp_path / "text")
    assert read_tree(tmp_path / "typed") == read_tree(tmp_path / "text")
    assert set(features.inputs) == {"user", "item"}
    served = pickle.loads(pickle.dumps(features)).transform(ROWS[["user", "item"]])["x"]
    features.run(path, tmp_path / "out")
    assert served.tobytes() == featcol.read(tmp_path / "out")["x"].tobytes()
    assert served[:, 0].tolist() == ROWS.groupby("item")["y"].transform("size").tolist()


def test_a_target_outside_the_chosen_outputs_is_fitted_too():
    spec = SPEC | {"columns": COLUMNS | {"y": NUMERIC | {"fit": {"method": "minmax"}}}}
    plain, scaled = (Transformer(each).fit_transform(ROWS)[:, 1] for each in (SPEC, spec))
    np.testing.assert_allclose(scaled, plain / 8, rtol=1e-6)
