"""The formats whose real readers Debian lacks: tfrecord and safetensors."""

import json

import numpy as np
import pytest
import safetensors.numpy
import tensorflow as tf
from random_specs import RandomSpec
from reference import Columns, Features, Outputs
from tensors import assert_same_tensors, load_folder
from test_feature_columns import rounds_freely

SAMPLES = {"census": "census.csv", "criteo_hash": "criteo.tsv", "movielens": "movielens.csv"}


def test_safetensors(featcol, seed, tmp_path):
    RandomSpec(seed, tmp_path)
    for out in ("out", "out.safetensors"):
        featcol("run", tmp_path / "spec.json", tmp_path / "input.csv", "-o", tmp_path / out)
    path = tmp_path / "out.safetensors"
    assert_same_tensors(safetensors.numpy.load_file(path), load_folder(tmp_path / "out"))
    with safetensors.safe_open(path, "numpy") as file:
        assert file.metadata() == {"featcol": (tmp_path / "out/manifest.json").read_text()}


def flat_features(outputs, npy):
    """For each feature of the records: the values of all rows, and where each row's begin."""
    features = {}
    for name, output in outputs.items():
        if name in npy:
            for key in {name, f"{name}.length"} & set(npy):
                features[key] = npy[key].ravel(), np.arange(len(npy[key]) + 1) * npy[key][0].size
            continue
        parts = {k.partition(".")[2]: v for k, v in npy.items() if k.startswith(f"{name}.")}
        starts = parts.get("indptr", parts.get("offsets"))
        if output.get("layout") == "coo":
            rows, parts["indices"] = parts["indices"].T
            starts = np.searchsorted(rows, np.arange(parts["dense_shape"][0] + 1))
        if output["type"] == "sparse":
            features[f"{name}.indices"] = parts["indices"], starts
            features[f"{name}.values"] = parts.get("data", parts.get("values")), starts
        else:
            features[name] = parts["values"], starts
            if "weights" in parts:
                features[f"{name}.weights"] = parts["weights"], starts
    return features


def check_tfrecord(featcol, spec, data, folder, ending="", *options):
    outputs = json.loads(spec.read_text(encoding="utf-8"))["outputs"]
    outputs = {name: out for name, out in outputs.items() if out.get("dtype") != "float64"}
    path = folder / f"out.tfrecord{ending}"
    for out in (folder / "out", path):
        featcol("run", spec, data, "-o", out, "--only", ",".join(outputs), *options)
    want = flat_features(outputs, load_folder(folder / "out"))
    records = tf.data.TFRecordDataset(str(path), compression_type="GZIP" if ending else "")
    records = next(iter(records.batch(100_000)))
    assert set(tf.train.Example.FromString(records[0].numpy()).features.feature) == set(want)
    kinds = {k: tf.float32 if v.dtype.kind == "f" else tf.int64 for k, (v, _) in want.items()}
    parsed = tf.io.parse_example(records, {k: tf.io.RaggedFeature(v) for k, v in kinds.items()})
    for name, (values, starts) in want.items():
        np.testing.assert_array_equal(parsed[name].values, values, err_msg=name)
        np.testing.assert_array_equal(parsed[name].row_splits, starts, err_msg=name)


def test_tfrecord(featcol, seed, tmp_path):
    RandomSpec(seed, tmp_path)
    check_tfrecord(featcol, tmp_path / "spec.json", tmp_path / "input.csv", tmp_path)


@pytest.mark.parametrize("name", SAMPLES)
def test_tfrecord_in_many_gzip_members(featcol, root, tmp_path, name):
    files = root / f"specs/{name}.json", root / "data" / SAMPLES[name]
    check_tfrecord(featcol, *files, tmp_path, ".gz", "--epochs", 10)


def parse_spec(column, integer_fields):
    """make_parse_example_spec, corrected where it takes a cross's raw int64 key for a string."""
    if isinstance(column, str):
        return {column: tf.io.VarLenFeature(tf.int64 if column in integer_fields else tf.string)}
    if not has_integer_key(column, integer_fields):
        return tf.feature_column.make_parse_example_spec([column])
    parts = [parse_spec(parent, integer_fields) for parent in column.parents]
    return {key: feature for part in parts for key, feature in part.items()}


def has_integer_key(column, integer_fields):
    return any(
        type(column).__name__ == "CrossedColumn" and parent in integer_fields
        if isinstance(parent, str)
        else has_integer_key(parent, integer_fields)
        for parent in column.parents
    )


def tensors_from_records(spec, folder, output, records):
    """One output, from TensorFlow's columns over nothing but the parsed records."""
    config = tf.compat.v1.ConfigProto()
    config.graph_options.rewrite_options.disable_meta_optimizer = True
    with tf.Graph().as_default(), tf.compat.v1.Session(config=config) as session:
        features = Features(spec, folder / "input.csv")
        columns = Columns(spec, folder, features)
        made = [columns.make(name, output["type"] == "sequence") for name in output["columns"]]
        integers = {key for key, value in features.tensors.items() if value.dtype == tf.int64}
        wanted = {k: v for column in made for k, v in parse_spec(column, integers).items()}
        features.tensors = dict.fromkeys(features.tensors) | tf.io.parse_example(records, wanted)
        return getattr(Outputs(columns, features, session), output["type"])(output)


def give_crosses_their_own_integers(spec):
    """A cross keeps the -1 that other columns drop, and one feature cannot serve both."""
    fields = spec.get("fields", {})
    for column in spec["columns"].values():
        for at, key in enumerate(column.get("keys", [])):
            if isinstance(key, str) and fields.get(key, {}).get("dtype") == "int64":
                column["keys"][at] = f"{key}_crossed"
                fields[f"{key}_crossed"] = {"from": key} | fields[key]


def test_fields_through_tensorflows_columns(featcol, seed, tmp_path):
    spec = RandomSpec(seed, tmp_path).spec
    for column in spec["columns"].values():
        if column["type"] == "crossed":
            column["raw_keys"] = "sparse"
    give_crosses_their_own_integers(spec)
    (tmp_path / "spec.json").write_text(json.dumps(spec))
    run = "run", tmp_path / "spec.json", tmp_path / "input.csv", "-o"
    featcol(*run, tmp_path / "out")
    featcol(*run, tmp_path / "out.tfrecord", "--fields")
    records = list(tf.data.TFRecordDataset(str(tmp_path / "out.tfrecord")).as_numpy_iterator())
    want, inexact = {}, []
    for name, output in spec["outputs"].items():
        parts = tensors_from_records(spec, tmp_path, output, records)
        want |= {name + ending: tensor for ending, tensor in parts.items()}
        if any(rounds_freely(spec["columns"][column]) for column in output["columns"]):
            inexact.append(name)
    assert_same_tensors(load_folder(tmp_path / "out"), want, inexact)
