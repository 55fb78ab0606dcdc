"""The parse spec of featcol describe against make_parse_example_spec, and on real records."""

import json
import textwrap

import tensorflow as tf
from random_specs import RandomSpec

fc = tf.feature_column

SPEC = {
    "version": 1,
    "fields": {
        "point": {"from": ["p", "q"], "default": 0.5},
        "grid": {"separator": " ", "shape": [2, 2]},
        "count": {"dtype": "int64", "default": 7},
        "{tags,weights,steps}": {"separator": " "},
    },
    "columns": {
        "{plain,point,grid,count,steps}": {"type": "numeric"},
        "age": {"type": "bucketized", "boundaries": [18]},
        "user": {"type": "identity", "num_buckets": 9},
        "code": {"type": "vocabulary", "vocabulary_list": [3, 4]},
        "tags": {"type": "hash_bucket", "hash_bucket_size": 5},
        "weighted": {"type": "weighted", "column": "tags", "weight_key": "weights"},
        "cross": {"type": "crossed", "keys": [{"column": "age"}, "city"], "hash_bucket_size": 5},
    },
    "outputs": {
        "x": {"type": "sparse", "columns": ["{plain,point,grid,count,user,code,weighted,cross}"]},
        "steps": {"type": "sequence", "columns": ["steps"], "length": 2},
    },
}


def printed_parse_spec(featcol, path):
    text = featcol("describe", path, "--all").decode()
    return eval(textwrap.dedent(text.partition("--fields\n")[2]))


def test_the_parse_spec_is_tensorflows(featcol, tmp_path):
    age = fc.bucketized_column(fc.numeric_column("age"), [18])
    tags = fc.categorical_column_with_hash_bucket("tags", 5)
    columns = [
        fc.numeric_column("plain"),
        fc.numeric_column("point", (2,), default_value=0.5),
        fc.numeric_column("grid", (2, 2)),
        fc.numeric_column("count", default_value=7, dtype=tf.int64),
        fc.categorical_column_with_identity("user", 9),
        fc.categorical_column_with_vocabulary_list("code", [3, 4]),
        fc.weighted_categorical_column(tags, "weights"),
        fc.crossed_column([age, "city"], 5),
        fc.sequence_numeric_column("steps"),
    ]
    (tmp_path / "spec.json").write_text(json.dumps(SPEC))
    ours = printed_parse_spec(featcol, tmp_path / "spec.json")
    for name, feature in ours.items():
        if getattr(feature, "default_value", None):
            ours[name] = feature._replace(default_value=tuple(feature.default_value))
    assert ours == fc.make_parse_example_spec(columns)


def test_the_parse_spec_reads_the_records_of_fields(featcol, seed, tmp_path):
    RandomSpec(seed, tmp_path)
    spec, records = tmp_path / "spec.json", tmp_path / "fields.tfrecord"
    featcol("run", spec, tmp_path / "input.csv", "-o", records, "--fields", "--on-error", "skip")
    features = printed_parse_spec(featcol, spec)
    examples = list(tf.data.TFRecordDataset(str(records)).as_numpy_iterator())
    parsed = tf.io.parse_example(tf.constant(examples, tf.string), features)
    for row, example in enumerate(examples[:5]):
        for name, feature in tf.train.Example.FromString(example).features.feature.items():
            value = parsed[name]
            if isinstance(value, tf.SparseTensor):
                value = tf.RaggedTensor.from_sparse(value)
            written = getattr(feature, feature.WhichOneof("kind")).value
            assert value[row].numpy().ravel().tolist() == list(written)
