"""featcol against the real tf.feature_column, on random specs and rows."""

from random_specs import RandomSpec
from reference import tensorflow_tensors
from tensors import assert_same_tensors, load_folder

# What the random specs must hold between them: for each type, members or member=value.
COVERED = {
    "numeric": "expr center scale",
    "bucketized": "key column",
    "hash_bucket": "hash_bucket_size=2 hash_bucket_size=1099511627776",
    "vocabulary": "vocabulary_list vocabulary_file vocabulary_size vocabulary_of "
    "num_oov_buckets default_value",
    "identity": "default_value",
    "crossed": "raw_keys=dense raw_keys=sparse hash_key=0 hash_key=5 over=crossed "
    "over=bucketized over=vocabulary over=identity",
    "weighted": "over=hash_bucket over=vocabulary over=identity",
    "indicator": "over=weighted over=crossed over=bucketized",
    "embedding": "combiner=mean combiner=sum combiner=sqrtn max_norm table over=weighted "
    "over=crossed",
    "dense": "order=tensorflow dtype=float16 dtype=int32 dtype=bool over=numeric over=bucketized",
    "ids": "over=crossed",
    "sparse": "order=tensorflow layout=coo over=weighted over=embedding",
    "ragged": "layout=coo over=weighted over=crossed",
    "sequence": "order=tensorflow keep=first keep=last pad=left over=numeric over=indicator "
    "over=embedding over=vocabulary",
    "field": "from shape separator default dtype=int64",
}


def rounds_freely(column):
    """Sums may be taken in another order, and log1p may differ in its last bit."""
    return column["type"] == "embedding" or "log1p" in column.get("expr", "")


def test_feature_columns(featcol, seed, tmp_path):
    spec = RandomSpec(seed, tmp_path).spec
    featcol("run", tmp_path / "spec.json", tmp_path / "input.csv", "-o", tmp_path / "out")
    inexact = [
        name
        for name, output in spec["outputs"].items()
        if any(rounds_freely(spec["columns"][column]) for column in output["columns"])
    ]
    assert_same_tensors(load_folder(tmp_path / "out"), tensorflow_tensors(tmp_path), inexact)


def traits(spec):
    fields = [{"type": "field", **field} for field in spec["fields"].values()]
    for part in [*fields, *spec["columns"].values(), *spec["outputs"].values()]:
        for member, value in part.items():
            yield from [(part["type"], member), (part["type"], f"{member}={value}")]
        keys = [key for key in part.get("keys", []) if isinstance(key, dict)]
        sources = [holder["column"] for holder in [part, *keys] if "column" in holder]
        for source in sources + part.get("columns", []):
            yield part["type"], "over=" + spec["columns"][source]["type"]


def test_a_full_round_covers_every_type_and_option(tmp_path):
    seen = {trait for seed in range(200) for trait in traits(RandomSpec(seed, tmp_path).spec)}
    wanted = {(kind, trait) for kind, text in COVERED.items() for trait in text.split()}
    assert wanted - seen == set()
