"""Compute a spec's tensors with TensorFlow: decode_csv, tf.feature_column and its Keras layers.

It knows the part of the spec that random_specs.py writes. TensorFlow computes every id and value;
NumPy only lays them out.
"""

import csv
import json
from collections import Counter
from functools import partial

import numpy as np
import tensorflow as tf
import tf_keras
from tensorflow.python.feature_column.feature_column_v2 import FeatureTransformationCache

tf.get_logger().setLevel("ERROR")
fc = tf.feature_column

CATEGORICAL = {"bucketized", "hash_bucket", "vocabulary", "identity", "crossed", "weighted"}
EXPRESSIONS = {
    "x": lambda x: x,
    "log1p(abs(x))": lambda x: tf.math.log1p(tf.abs(x)),
    "max(x, 0)": lambda x: tf.maximum(x, 0.0),
    "clip(x, -1, 2)": lambda x: tf.clip_by_value(x, -1.0, 2.0),
    "x * x - 3": lambda x: x * x - 3,
}


def pick(members, *keys):
    return {key: members[key] for key in keys if key in members}


def parse(text, dtype):
    return text if dtype == tf.string else tf.strings.to_number(text, dtype)


def normalizer(members):
    def apply(x):
        if isinstance(x, tf.SparseTensor):
            return x.with_values(apply(x.values))
        value = EXPRESSIONS[members.get("expr", "x")](x)
        return (value - members.get("center", 0)) / members.get("scale", 1)

    return apply if pick(members, "expr", "center", "scale") else None


class Features:
    """The fields of a CSV file, as the tensors that feature columns read."""

    def __init__(self, spec, path):
        self.spec = spec
        options = spec["input"]
        lines = path.read_text(encoding="utf-8").splitlines()
        delimiter = options.get("delimiter", ",")
        names = options.get("names") or next(csv.reader([lines.pop(0)], delimiter=delimiter))
        self.rows = len(lines)
        self.cells = dict(zip(names, tf.io.decode_csv(lines, [[""]] * len(names), delimiter)))
        # With "raw_keys": "sparse", words and integers arrive as parse_example gives them.
        self.all_sparse = any(c.get("raw_keys") == "sparse" for c in spec["columns"].values())
        self.tensors = {}

    def options(self, key):
        return self.spec["fields"].get(key, {})

    def shape(self, key):
        options = self.options(key)
        return options.get("shape", [len(self.cells_of(key))])

    def cells_of(self, key):
        names = self.options(key).get("from", key)
        return [self.cells[name] for name in ([names] if isinstance(names, str) else names)]

    def read(self, key, usual_dtype, sparse=False):
        """Add the field to `tensors`, and return its dtype."""
        options = self.options(key)
        dtype = tf.as_dtype(options.get("dtype", usual_dtype))
        if key not in self.tensors:
            is_list = "separator" in options and "shape" not in options
            text = self.text(key)
            if sparse or is_list or (self.all_sparse and dtype != tf.float32):
                text = tf.ragged.boolean_mask(text, tf.not_equal(text, "")).to_sparse()
                self.tensors[key] = text.with_values(parse(text.values, dtype))
            else:
                # To a feature column, "" and -1 are missing values.
                absent = "-1" if dtype == tf.int64 else ""
                self.tensors[key] = parse(tf.where(tf.equal(text, ""), absent, text), dtype)
        return dtype

    def text(self, key):
        """A row of strings for each record, with "" where there is no value."""
        options = self.options(key)
        if "separator" in options:
            separator = None if options["separator"] == " " else options["separator"]
            shape = [self.rows, *options.get("shape", [None])]
            text = tf.strings.split(self.cells_of(key)[0], separator).to_tensor(shape=shape)
        else:
            text = tf.stack(self.cells_of(key), axis=1)
        return tf.where(tf.equal(text, ""), str(options.get("default", "")), text)


class Columns:
    """The spec's columns as TensorFlow's. A sequence output needs other classes than the rest."""

    def __init__(self, spec, folder, features):
        self.members = spec["columns"]
        self.folder = folder
        self.shared = {}  # the embedding columns of each shared table
        self.features = features

    def make(self, name, sequence=False):
        return getattr(self, self.members[name]["type"])(self.members[name], sequence)

    def numeric(self, members, sequence):
        key = members["key"]
        self.features.read(key, "float32", sparse=sequence)
        make = fc.sequence_numeric_column if sequence else fc.numeric_column
        return make(key, self.features.shape(key), normalizer_fn=normalizer(members))

    def bucketized(self, members, sequence):
        source = self.members[members["column"]] if "column" in members else members
        return fc.bucketized_column(self.numeric(source, sequence), members["boundaries"])

    def constructor(self, suffix, members, sequence):
        """TensorFlow's function for this column with its key filled in, and the key's dtype."""
        dtype = self.features.read(members["key"], "string")
        name = ("sequence_" if sequence else "") + "categorical_column_with_" + suffix
        return partial(getattr(fc, name), members["key"]), dtype

    def hash_bucket(self, members, sequence):
        make, dtype = self.constructor("hash_bucket", members, sequence)
        return make(members["hash_bucket_size"], dtype=dtype)

    def identity(self, members, sequence):
        make, _ = self.constructor("identity", members, sequence)
        return make(**pick(members, "num_buckets", "default_value"))

    def vocabulary(self, members, sequence):
        if "vocabulary_of" in members:
            members = self.members[members["vocabulary_of"]] | pick(members, "key")
        options = pick(members, "vocabulary_size", "num_oov_buckets", "default_value")
        if "vocabulary_file" in members:
            make, dtype = self.constructor("vocabulary_file", members, sequence)
            return make(str(self.folder / members["vocabulary_file"]), dtype=dtype, **options)
        make, dtype = self.constructor("vocabulary_list", members, sequence)
        words = members["vocabulary_list"]
        return make(words if dtype == tf.string else [int(word) for word in words], **options)

    def crossed(self, members, _sequence):
        keys = []
        for key in members["keys"]:
            if isinstance(key, str):
                self.features.read(key, "string")
            keys.append(key if isinstance(key, str) else self.make(key["column"]))
        hash_key = int(members["hash_key"]) if "hash_key" in members else None
        return fc.crossed_column(keys, members["hash_bucket_size"], hash_key)

    def weighted(self, members, _sequence):
        self.features.read(members["weight_key"], "float32", sparse=True)
        return fc.weighted_categorical_column(self.make(members["column"]), members["weight_key"])

    def indicator(self, members, sequence):
        return fc.indicator_column(self.make(members["column"], sequence))

    def embedding(self, members, sequence):
        options = pick(members, "dimension", "combiner", "max_norm")
        options["initializer"] = tf.constant_initializer(np.load(self.folder / members["weights"]))
        if "table" not in members:
            return fc.embedding_column(self.make(members["column"], sequence), **options)
        table = members["table"]
        sharers = [other for other in self.members.values() if other.get("table") == table]
        if table not in self.shared:
            sources = [self.make(other["column"], sequence) for other in sharers]
            options["shared_embedding_collection_name"] = table
            self.shared[table] = fc.shared_embeddings(sources, **options)
        return self.shared[table][sharers.index(members)]


def ids_by_row(ids, rows):
    """The values of an evaluated SparseTensor, as an array for each row."""
    return np.split(ids.values, np.cumsum(np.bincount(ids.indices[:, 0], minlength=rows))[:-1])


def offsets(rows):
    return np.cumsum([0] + [len(row) for row in rows], dtype=np.int64)


class Outputs:
    """A method for each output type, which returns its tensors by the endings of their names."""

    def __init__(self, columns, features, session):
        self.columns = columns
        self.features = features
        self.session = session

    def evaluate(self, tensors):
        """Run the graph so far. Its tables and variables are new, or take the same values again."""
        self.session.run(tf.compat.v1.global_variables_initializer())
        self.session.run(tf.compat.v1.tables_initializer())
        return self.session.run(tensors)

    def ordered(self, output, sequence=False):
        """Pairs of a column's type in the spec and TensorFlow's column."""
        pairs = [
            (self.columns.members[name]["type"], self.columns.make(name, sequence))
            for name in output["columns"]
        ]
        if output.get("order") == "tensorflow":
            pairs.sort(key=lambda pair: pair[1].name)
        return pairs

    def layer_inputs(self, output, sequence=False):
        """A list of columns for each layer. A layer sorts its own, and refuses equal names."""
        columns = [column for _, column in self.ordered(output, sequence)]
        if output.get("order") == "tensorflow" and len({c.name for c in columns}) == len(columns):
            return [columns[::-1]]
        return [[column] for column in columns]

    def dense_features(self, columns):
        return tf_keras.layers.DenseFeatures(columns)(self.features.tensors)

    def ids_and_weights(self, column):
        pair = column.get_sparse_tensors(FeatureTransformationCache(self.features.tensors), None)
        parts = self.evaluate([part for part in pair if part is not None])
        ids, *weights = (ids_by_row(part, self.features.rows) for part in parts)
        return [row.astype(np.int64) for row in ids], weights[0] if weights else None

    def dense(self, output):
        whole = tf.concat([self.dense_features(part) for part in self.layer_inputs(output)], 1)
        return {"": self.evaluate(tf.cast(whole, output.get("dtype", "float32")))}

    def ids(self, output):
        table = [
            [row.item() if len(row) and row[0] >= 0 else output["pad_value"] for row in ids]
            for ids, _ in (self.ids_and_weights(column) for _, column in self.ordered(output))
        ]
        return {"": np.array(table, np.int64).T}

    def sparse(self, output):
        rows = [Counter() for _ in range(self.features.rows)]
        width = 0
        for kind, column in self.ordered(output):
            source = column.categorical_column if kind == "indicator" else column
            if kind == "indicator" or kind in CATEGORICAL:
                (slots, values), size = self.ids_and_weights(source), source.num_buckets
                values = values or [np.ones(len(row)) for row in slots]
            else:
                values = self.evaluate(self.dense_features([column]))
                size = values.shape[1]
                slots = [range(size)] * len(rows)
            for row, row_slots, row_values in zip(rows, slots, values):
                for slot, value in zip(row_slots, row_values):
                    if slot >= 0:
                        row[width + int(slot)] += value
            width += size

        places = [(at, slot) for at, row in enumerate(rows) for slot in sorted(row)]
        data = np.array([rows[at][slot] for at, slot in places], np.float32)
        places = np.array(places, np.int64).reshape(-1, 2)
        shape = np.array([len(rows), width], np.int64)
        if output.get("layout") == "coo":
            return {".indices": places, ".values": data, ".dense_shape": shape}
        indices = places[:, 1].astype(np.int32 if width < 2**31 else np.int64)
        return {".indptr": offsets(rows), ".indices": indices, ".data": data, ".shape": shape}

    def ragged(self, output):
        ids, weights = self.ids_and_weights(self.columns.make(output["columns"][0]))
        values = np.concatenate(ids)
        if output.get("layout") == "coo":
            coo = self.evaluate(tf.RaggedTensor.from_row_splits(values, offsets(ids)).to_sparse())
            return {".indices": coo.indices, ".values": coo.values, ".dense_shape": coo.dense_shape}
        tensors = {".offsets": offsets(ids), ".values": values}
        return tensors | ({".weights": np.concatenate(weights)} if weights else {})

    def sequence(self, output):
        first = output["columns"][0]
        if self.columns.members[first]["type"] in CATEGORICAL:
            steps, _ = self.ids_and_weights(self.columns.make(first))
            return window(steps, output, output.get("pad_value", -1))
        layers = [
            tf_keras.experimental.SequenceFeatures(c) for c in self.layer_inputs(output, True)
        ]
        parts, lengths = zip(*self.evaluate([layer(self.features.tensors) for layer in layers]))
        steps = [row[:length] for row, length in zip(np.concatenate(parts, 2), lengths[0])]
        return window(steps, output, 0)


def window(rows, output, pad_value):
    """Cut or pad each row's steps to the output's length."""
    length = output["length"]
    kept = [row[-length:] if output.get("keep") == "last" else row[:length] for row in rows]
    whole = np.full((len(rows), length, *rows[0].shape[1:]), pad_value, rows[0].dtype)
    for target, row in zip(whole, kept):
        start = length - len(row) if output.get("pad") == "left" else 0
        target[start : start + len(row)] = row
    return {"": whole, ".length": np.array([len(row) for row in kept], np.int64)}


def tensorflow_tensors(folder):
    """What TensorFlow makes of spec.json and input.csv in the folder, by featcol's tensor names."""
    spec = json.loads((folder / "spec.json").read_text(encoding="utf-8"))
    # The optimizer would turn a division into a product, which changes the last bit.
    config = tf.compat.v1.ConfigProto()
    config.graph_options.rewrite_options.disable_meta_optimizer = True
    tensors = {}
    for name, output in spec["outputs"].items():
        # Shared embeddings exist only in graph mode.
        with tf.Graph().as_default(), tf.compat.v1.Session(config=config) as session:
            features = Features(spec, folder / "input.csv")
            outputs = Outputs(Columns(spec, folder, features), features, session)
            parts = getattr(outputs, output["type"])(output)
        tensors |= {name + ending: tensor for ending, tensor in parts.items()}
    return tensors
