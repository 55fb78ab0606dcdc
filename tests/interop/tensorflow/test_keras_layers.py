"""featcol against Keras's preprocessing layers, whose ids differ from tf.feature_column's."""

import csv
import json
import random

import keras
import numpy as np
import tensorflow as tf
from random_rows import distinct, json_value, random_float, random_integer, random_word
from tensors import assert_same_tensors, load_folder

ROWS = 50
# Keras has no missing integer, so it gets a mask value that no row holds otherwise.
MASK = -77
OOV_TOKEN = -78
layers = keras.layers


def lookup(rng, key, pool, missing):
    words = rng.sample(pool, rng.randint(1, len(pool) - 1))
    buckets = rng.choice([1, 1, 2, 3, 10])
    column = {
        "type": "vocabulary",
        "key": key,
        "vocabulary_list": [json_value(word) for word in words],
        "oov": "first",
        "missing": missing,
    }
    if buckets > 1 or rng.random() < 0.5:
        column["num_oov_buckets"] = buckets
    options = {"vocabulary": words, "num_oov_indices": buckets}
    if key == "word":
        return column, layers.StringLookup(mask_token=mask_for(key, missing), **options)
    mask = mask_for(key, missing)
    return column, layers.IntegerLookup(mask_token=mask, oov_token=OOV_TOKEN, **options)


def hashing(rng, key, _pool, missing):
    size = rng.choice([2, 3, 100, 1_000_000, 2**40])
    column = {"type": "hash_bucket", "key": key, "hash_bucket_size": size, "missing": missing}
    return column, layers.Hashing(size, mask_value=mask_for(key, missing))


def mask_for(key, missing):
    if missing != "reserve":
        return None
    return "" if key == "word" else MASK


def other_columns(rng, features):
    """The legacy hash, Discretization and HashedCrossing, each with its ids."""
    size = rng.choice([2, 1000, 2**33])
    boundaries = sorted(value / 2 for value in rng.sample(range(-8, 9), rng.randint(1, 9)))
    hashed = {"hash_bucket_size": size}
    legacy = {"type": "hash_bucket", "key": "word", "hash": "legacy", "missing": "keep", **hashed}
    cross = {"type": "crossed", "keys": ["word", "integer"], **hashed}
    return [
        (legacy, tf.strings.to_hash_bucket(features["word"], size)),
        (cross, layers.HashedCrossing(size)((features["word"], features["integer"]))),
        (
            {"type": "bucketized", "key": "float", "boundaries": boundaries},
            layers.Discretization(boundaries)(features["float"]),
        ),
    ]


def test_keras_layers(featcol, seed, tmp_path):
    rng = random.Random(seed)
    pools = {
        "word": distinct(random_word, rng, 12),
        "integer": distinct(random_integer, rng, 12),
        "optional_integer": [-1, *distinct(random_integer, rng, 12)],
    }
    cells = {
        "word": rng.choices([*pools["word"], ""], k=ROWS),
        "integer": rng.choices(pools["integer"], k=ROWS),
        "optional_integer": rng.choices([*pools["optional_integer"], ""], k=ROWS),
        "float": [random_float(rng) for _ in range(ROWS)],
    }
    features = {
        "word": tf.constant(cells["word"]),
        "integer": tf.constant(cells["integer"], tf.int64),
        "optional_integer": tf.constant(
            [MASK if cell == "" else cell for cell in cells["optional_integer"]], tf.int64
        ),
        "float": tf.strings.to_number(cells["float"]),
    }

    cases = other_columns(rng, features)
    uses = [("word", "keep"), ("word", "reserve"), ("integer", "drop")]
    for key, missing in [*uses, ("optional_integer", "reserve")]:
        for make in (lookup, hashing):
            column, layer = make(rng, key, pools[key], missing)
            cases.append((column, layer(features[key])))

    columns = {f"c{i}": column for i, (column, _) in enumerate(cases)}
    spec = {
        "version": 1,
        "fields": {"{integer,optional_integer}": {"dtype": "int64"}},
        "columns": columns,
        "outputs": {name: {"type": "ids", "columns": [name], "shape": []} for name in columns},
    }
    (tmp_path / "spec.json").write_text(json.dumps(spec, indent=1))
    with open(tmp_path / "input.csv", "w", newline="", encoding="utf-8") as file:
        csv.writer(file).writerows([list(cells), *zip(*cells.values())])

    featcol("run", tmp_path / "spec.json", tmp_path / "input.csv", "-o", tmp_path / "out")
    want = {name: np.asarray(ids, np.int64) for name, (_, ids) in zip(columns, cases)}
    assert_same_tensors(load_folder(tmp_path / "out"), want)
