"""featcol import, on the JSON that the real TensorFlow writes.

To write the fixtures of tests/cli again: PYTHONPATH=tests/interop python THIS_FILE
"""

import json
import re
import shutil
from pathlib import Path

import numpy as np
import pytest
import tensorflow as tf
import tf_keras
from random_specs import RandomSpec
from reference import Columns, Features
from tensorflow.python.feature_column.serialization import serialize_feature_columns
from tensors import assert_same_tensors, load_folder

fc = tf.feature_column
ROOT = Path(__file__).resolve().parents[3]
FIXTURES = ROOT / "tests/cli/serialized"
CENSUS = json.loads((ROOT / "specs/census.json").read_text())
CENSUS_NUMBERS = ["age", "education_num", "capital_gain", "capital_loss", "hours_per_week"]

# The exporter is the one that the manual gives.
MANUAL = {}
exec(re.search(r"```python\n(.*?)```", (ROOT / "docs/migrating.md").read_text(), re.S)[1], MANUAL)


def census_columns():
    words = [
        fc.categorical_column_with_vocabulary_list(key, CENSUS["columns"][key]["vocabulary_list"])
        for key in ["education", "marital_status", "relationship", "workclass"]
    ]
    occupation = fc.categorical_column_with_hash_bucket("occupation", 1000)
    numbers = [fc.numeric_column(key) for key in CENSUS_NUMBERS]
    ages = fc.bucketized_column(numbers[0], CENSUS["columns"]["age_buckets"]["boundaries"])
    crosses = [
        fc.crossed_column([*first, "education", "occupation"], 1000) for first in ([], [ages])
    ]
    deep = [*numbers, *map(fc.indicator_column, words), fc.embedding_column(occupation, 8)]
    return {"deep": deep, "wide": [*words, occupation, ages, *crosses]}


def halve(x):
    return x / 2


def shop_columns():
    """Every class that the census model lacks. Shared embeddings need a graph."""
    item, seen = (fc.categorical_column_with_identity(key, 3) for key in ("item", "seen"))
    tags = fc.categorical_column_with_vocabulary_file("tags", "tags.txt", 2, num_oov_buckets=1)
    shops = fc.categorical_column_with_vocabulary_list("shop", [7, 2**60 + 1], default_value=0)
    clicks = fc.sequence_categorical_column_with_identity("clicks", 2)
    return {
        "flat": [
            fc.numeric_column("price", default_value=8, normalizer_fn=halve),
            fc.numeric_column("box", shape=(2, 1), default_value=[[1], [2]]),
            fc.indicator_column(fc.weighted_categorical_column(tags, "scores")),
            fc.indicator_column(shops),
            fc.indicator_column(fc.crossed_column([item, "shop"], 4, hash_key=2**62 + 1)),
            *fc.shared_embeddings([item, seen], 2, combiner="sum"),
        ],
        "steps": [fc.sequence_numeric_column("waits"), fc.indicator_column(clicks)],
    }


def write_fixtures(folder):
    for name, make in {"census": census_columns, "shop": shop_columns}.items():
        with tf.Graph().as_default():
            MANUAL["export"](folder / f"{name}.json", **make())


def test_the_fixtures_are_what_tensorflow_writes(tmp_path):
    write_fixtures(tmp_path)
    for path in tmp_path.iterdir():
        assert path.read_text() == (FIXTURES / path.name).read_text()


def imported(featcol, serialized, *options):
    return json.loads(featcol("import", *options, stdin=json.dumps(serialized).encode()))


def run(featcol, folder, spec, data):
    (folder / "final.json").write_text(json.dumps(spec))
    shutil.rmtree(folder / "out", ignore_errors=True)
    featcol("run", folder / "final.json", data, "-o", folder / "out")
    tensors = load_folder(folder / "out")
    return {name: tensor for name, tensor in tensors.items() if not name.endswith(".table")}


@pytest.mark.parametrize(
    "words, cells",
    [
        ([b"cat", "chó".encode()], "chó cat"),
        (np.array([b"cat", "chó".encode()]), "chó cat"),
        (np.array([b"cat", "chó".encode()], object), "chó cat"),
        (np.array(["cat", "chó"]), "chó cat"),
        ((b"cat", "chó"), "chó cat"),
        (np.array([7, 9], np.int32), "9 7"),
        (np.array([7, 2**60 + 1]), f"{2**60 + 1} 7"),
    ],
)
def test_a_vocabulary_of_any_type_keeps_its_words(featcol, tmp_path, words, cells):
    column = fc.categorical_column_with_vocabulary_list("a", words, num_oov_buckets=np.int64(1))
    MANUAL["export"](tmp_path / "columns.json", x=[fc.indicator_column(column)])
    (tmp_path / "a.csv").write_text("\n".join(["a", *cells.split(), "5"]), "utf-8")
    spec = json.loads(featcol("import", tmp_path / "columns.json"))
    got = run(featcol, tmp_path, spec, tmp_path / "a.csv")
    assert got["x"].tolist() == [[0, 1, 0], [1, 0, 0], [0, 0, 1]]


@pytest.mark.parametrize(
    "word, error", [(b"caf\xe9", UnicodeDecodeError), (bytearray(b"cat"), TypeError)]
)
def test_a_word_that_json_cannot_hold_stops_the_export(tmp_path, word, error):
    column = fc.categorical_column_with_vocabulary_list("a", ["dog"])
    with pytest.raises(error):
        MANUAL["export"](tmp_path / "columns.json", x=[column._replace(vocabulary_list=(word,))])
    assert not (tmp_path / "columns.json").exists()


def test_functions_paths_and_dtypes_are_exported_by_name(featcol, tmp_path):
    class Typed(tf.zeros_initializer):
        def get_config(self):
            return {"dtype": tf.float32}

    checkpoint = {"ckpt_to_load_from": Path("model"), "tensor_name_in_ckpt": "table"}
    ids = fc.sequence_categorical_column_with_identity("a", 2)
    columns = [
        fc.embedding_column(ids, 2, initializer=Typed(), **checkpoint),
        fc.sequence_numeric_column("b", normalizer_fn=halve),
    ]
    MANUAL["export"](tmp_path / "columns.json", x=columns)
    config = json.loads((tmp_path / "columns.json").read_text())["x"][0]["config"]
    assert config["initializer"]["config"] == {"dtype": "float32"}
    assert config["ckpt_to_load_from"] == "model"
    assert b"halve" in featcol("import", tmp_path / "columns.json")


def census_features():
    names = CENSUS["input"]["names"]
    lines = (ROOT / "data/census.csv").read_text().splitlines()
    defaults = [[0.0] if name in CENSUS_NUMBERS else [""] for name in names]
    return dict(zip(names, tf.io.decode_csv(lines, defaults)))


def run_census(featcol, folder, serialized):
    spec = imported(featcol, serialized, "--names", ",".join(CENSUS["input"]["names"]))
    return run(featcol, folder, spec, ROOT / "data/census.csv")


@pytest.mark.parametrize("form", ["columns", "config", "layer", "model"])
def test_census_deep(featcol, tmp_path, form):
    columns, features = census_columns()["deep"], census_features()
    layer = tf_keras.layers.DenseFeatures(columns, name="features")
    want = layer(features).numpy()
    np.save(tmp_path / "occupation_embedding.npy", layer.weights[0])
    inputs = {key: tf_keras.Input((1,), name=key, dtype=v.dtype) for key, v in features.items()}
    serialized = {
        "columns": serialize_feature_columns(columns),
        "config": layer.get_config(),
        "layer": tf_keras.layers.serialize(layer),
        "model": json.loads(tf_keras.Model(inputs, layer(inputs)).to_json()),
    }
    assert_same_tensors(run_census(featcol, tmp_path, serialized[form]), {"features": want})


def test_census_wide(featcol, tmp_path):
    columns = census_columns()["wide"]
    got = run_census(featcol, tmp_path, {"wide": serialize_feature_columns(columns)})
    rows = np.repeat(np.arange(got["wide.shape"][0]), np.diff(got["wide.indptr"]))
    dense = np.zeros(got["wide.shape"], np.float32)
    dense[rows, got["wide.indices"]] = got["wide.data"]
    hot = [
        tf_keras.layers.DenseFeatures([fc.indicator_column(column)])(census_features())
        for column in sorted(columns, key=lambda column: column.name)
    ]
    np.testing.assert_array_equal(dense, np.concatenate(hot, axis=1))


def simplify(spec):
    """Leave out what no JSON of TensorFlow's could bring: normalizers, and layouts of our own."""
    for column in spec["columns"].values():
        for member in ("expr", "center", "scale"):
            column.pop(member, None)
    outputs = {}
    for name, output in spec["outputs"].items():
        kind = output["type"] if output["type"] in ("dense", "sequence") else "sparse"
        outputs[name] = {"type": kind, "columns": output["columns"], "order": "tensorflow"}
        outputs[name] |= {"length": 100} if kind == "sequence" else {}
    spec["outputs"] = outputs


def with_equal_tables(spec):
    for column in spec["columns"].values():
        if column.pop("weights", None):
            column["initializer"] = {"uniform": [0.5, 0.5]}
    return spec


def supply_the_pipeline(spec, original):
    """What the notes ask the user for."""
    spec["input"] |= original["input"]
    fields = spec.setdefault("fields", {})
    for key, field in original["fields"].items():
        ours = fields.setdefault(key, {})
        if "from" in field:
            ours.pop("separator", None)
        asked = ["from", "separator", "default", "shape"] + ["dtype"] * ("description" in ours)
        ours |= {member: field[member] for member in asked if member in field}
    sparse = any(column.get("raw_keys") == "sparse" for column in original["columns"].values())
    for column in spec["columns"].values():
        if column["type"] == "crossed" and sparse:
            column["raw_keys"] = "sparse"
    return spec


@pytest.mark.parametrize("number", range(60))
def test_random_columns_come_back(featcol, number, tmp_path):
    """test_feature_columns.py holds such specs against TensorFlow; here they go there and back."""
    spec = RandomSpec(number, tmp_path).spec
    simplify(spec)
    lists = {}
    with tf.Graph().as_default():
        columns = Columns(spec, tmp_path, Features(spec, tmp_path / "input.csv"))
        for name, output in spec["outputs"].items():
            made = [(c, columns.make(c, output["type"] == "sequence")) for c in output["columns"]]
            # TensorFlow refuses namesakes in one layer.
            output["columns"], lists[name] = zip(*{pair[1].name: pair for pair in made}.values())
        MANUAL["export"](tmp_path / "columns.json", **lists)
    back = supply_the_pipeline(json.loads(featcol("import", tmp_path / "columns.json")), spec)
    for name, output in spec["outputs"].items():
        if back["outputs"][name]["type"] == "dense":  # as any list is that DenseFeatures takes
            output["type"] = "dense"
    got, want = (
        run(featcol, tmp_path, with_equal_tables(each), tmp_path / "input.csv")
        for each in (back, spec)
    )
    assert_same_tensors(got, want)


if __name__ == "__main__":
    write_fixtures(FIXTURES)
