"""What the tests of `featcol fit` share."""

import json
from pathlib import Path

import numpy as np
from support import make_spec

VOCABULARY = {"type": "vocabulary", "num_oov_buckets": 1, "fit": {}}
ZSCORE = {"type": "numeric", "fit": {"method": "zscore"}}


def quantiles(count, **members):
    return {"type": "bucketized", "fit": {"num_buckets": count}, **members}


def fit(featcol, spec, data, *args, out="fitted", **options):
    """`featcol fit`. Pass a Path, or else the content for spec.json or input.csv."""
    spec = spec if isinstance(spec, Path) else featcol.write("spec.json", spec).name
    data = data if isinstance(data, Path) else featcol.write("input.csv", data).name
    return featcol("fit", spec, data, "-o", out, *args, **options)


def fitted_columns(result):
    return json.loads(result.files["spec.json"])["columns"]


def words(result, column):
    text = result.files[fitted_columns(result)[column]["vocabulary_file"]].decode()
    return text.split("\n")[:-1]


def fit_numbers(featcol, column, values, dtype, *args):
    """The column once it is fitted to the values."""
    spec = make_spec({"a": column}, "sparse", fields={"a": {"dtype": dtype}})
    data = "a\n" + "\n".join(map(repr, np.asarray(values).tolist())) + "\n"
    return fitted_columns(fit(featcol, spec, data, *args))["a"]
