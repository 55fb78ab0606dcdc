"""featcol import. TensorFlow wrote the files in serialized/; tests/interop keeps them current."""

import json
from pathlib import Path

import numpy as np
import pytest
from support import BAD_SPEC, BAD_USAGE, ROOT

SERIALIZED = Path(__file__).parent / "serialized"


def column(class_name, **config):
    return {"class_name": class_name + "Column", "config": config}


def numeric(key, **config):
    return column("Numeric", key=key, **config)


def identity(key, **config):
    return column("IdentityCategorical", key=key, number_buckets=3, **config)


def indicator(source):
    return column("Indicator", categorical_column=source)


def embedding(source, **config):
    return column("Embedding", categorical_column=source, dimension=2, **config)


def convert(featcol, serialized, *options):
    return featcol("import", *options, stdin=json.dumps(serialized))


def spec_of(result):
    return json.loads(result.ok().stdout)


def test_the_census_model_gives_the_tensors_of_its_handwritten_spec(featcol):
    by_hand, data = ROOT / "specs/census.json", ROOT / "data/census.csv"
    names = ",".join(json.loads(by_hand.read_text())["input"]["names"])
    result = featcol("import", SERIALIZED / "census.json", "--names", names)
    assert "numpy.save as occupation_embedding.npy" in result.stderr
    featcol.run(spec_of(result), data).fails(BAD_SPEC, "occupation_embedding.npy")

    featcol.write("occupation_embedding.npy", np.load(ROOT / "specs/occupation.npy"))
    got, want = featcol.run(spec_of(result), data), featcol.run(by_hand, data, out="want")
    assert got.lists("deep") == want.lists("deep")
    assert got.sparse("wide") == want.sparse("wide")


def test_what_cannot_travel_is_named_and_must_be_supplied(featcol):
    result = featcol("import", SERIALIZED / "shop.json", "--lists", "tags", "--length", 2)
    for mention in ['normalizer_fn "halve"', '"tags.txt"', "item_seen_shared_embedding.npy"]:
        assert mention in result.stderr
    spec = spec_of(result)
    rows = "price,box,tags,scores,shop,item,seen,waits,clicks\n"
    rows += f",,b a,2 3,{2**60 + 1},1,2,0.5,1\n6,3 4,z,1,{2**60},0,0,1 2,0 1\n"
    featcol.run(spec, rows).fails(BAD_SPEC, "TODO", "tags.txt", "item_seen_shared_embedding.npy")

    spec["columns"]["price"]["expr"] = "x / 2"
    featcol.write("tags.txt", "a\nb\n")
    featcol.write("item_seen_shared_embedding.npy", np.arange(6.0).reshape(3, 2))
    result = featcol.run(spec, rows)
    assert spec["columns"]["item_X_shop"]["hash_key"] == str(2**62 + 1)
    without_cross = np.delete(result["flat"], range(2, 6), axis=1).tolist()
    assert without_cross == [
        [1, 2, 2, 3, 4, 4, 5, 0, 1, 3, 2, 0],
        [3, 4, 0, 1, 3, 0, 1, 1, 0, 0, 0, 1],
    ]
    assert result.lists("steps") == [[[0, 1, 0.5], [0, 0, 0]], [[1, 0, 1], [0, 1, 2]]]


LAYER = {"name": "my layer", "feature_columns": [numeric("b"), numeric("a")]}


@pytest.mark.parametrize(
    ("serialized", "output"),
    [
        (LAYER["feature_columns"], "features"),
        ({"deep": LAYER["feature_columns"]}, "deep"),
        ({"feature_columns": LAYER["feature_columns"]}, "features"),
        (LAYER, "my_layer"),
        ({"class_name": "DenseFeatures", "config": LAYER}, "my_layer"),
        ({"class_name": "Functional", "config": {"layers": [{"config": LAYER}]}}, "my_layer"),
    ],
)
def test_each_form_of_json(featcol, serialized, output):
    spec = spec_of(convert(featcol, serialized))
    assert featcol.run(spec, "b,a\n1,2\n").lists(output) == [[2, 1]]


def test_words_are_not_trimmed(featcol):
    words = column("VocabularyListCategorical", key="w", vocabulary_list=["a", " a"])
    spec = spec_of(convert(featcol, indicator(words)))
    assert featcol.run(spec, "w\n a\n").lists("features") == [[0, 1]]


def test_namesakes_stay_apart_and_each_layer_has_its_own_table(featcol):
    table = embedding(identity("i"))
    columns = spec_of(convert(featcol, {"one": [table, numeric("i")], "two": [table]}))["columns"]
    assert list(columns) == ["i", "i_embedding", "i_2", "i_embedding_2"]
    assert columns["i_2"] == {"type": "numeric", "key": "i"}
    assert columns["i_embedding"]["weights"] != columns["i_embedding_2"]["weights"]


def test_a_shared_table_with_one_column_sorts_as_shared(featcol):
    shared = embedding(identity("i"), shared_embedding_collection_name="../t")
    shared["class_name"] = "SharedEmbeddingColumn"
    spec = spec_of(convert(featcol, [shared, indicator(identity("i"))]))
    featcol.write("%2E%2E%2Ft.npy", np.full((3, 2), 7.0))
    assert featcol.run(spec, "i\n0\n").lists("features") == [[1, 0, 0, 7, 7]]


def test_sequences_are_padded_as_their_column_says(featcol):
    steps = column("SequenceNumeric", key="s", shape=[1], default_value=-2.0)
    ids = column("SequenceCategorical", categorical_column=identity("i"))
    options = ["--length", 2, "--separator", "|"]
    spec = spec_of(convert(featcol, [steps, ids, numeric("n")], *options))
    result = featcol.run(spec, "s,i,n\n5,2|1,9\n")
    assert result.lists("features") == [[9]]
    assert result.lists("features_sequence") == [[[5], [-2]]]
    assert result.lists("features_i") == [[2, 1]]


@pytest.mark.parametrize(
    ("serialized", "mention"),
    [
        (column("Crossed", keys=["a", "b"], hash_bucket_size=5), 'set "dtype" to "int64"'),
        (column("Crossed", keys=["a", "b"], hash_bucket_size=5), '"raw_keys": "sparse"'),
        (embedding(identity("i"), ckpt_to_load_from="c", tensor_name_in_ckpt="t"), '"t" of "c"'),
        (embedding(identity("i"), use_safe_embedding_lookup=False), "use_safe_embedding_lookup"),
        (
            column("VocabularyFileCategorical", key="w", vocabulary_file="v", file_format="tfrec"),
            'Write them to "v.txt"',
        ),
        (column("SequenceNumeric", key="s"), "--length"),
        (
            [column("SequenceNumeric", key=k, default_value=v) for k, v in [("a", 0), ("b", 1)]],
            'pads "b" with 1',
        ),
        ({"config": {"layers": [LAYER]}}, "what other layers compute is not"),
    ],
)
def test_notes(featcol, serialized, mention):
    assert mention in convert(featcol, serialized).ok().stderr


@pytest.mark.parametrize(
    ("serialized", "mention"),
    [
        ([], "no feature columns"),
        (3, "no feature columns"),
        ({"version": 1, "columns": {}}, "no feature columns"),
        (["age"], "not a serialized feature column"),
        ([column("Mine")], ':1:3: "MineColumn" is not one'),
        ([numeric("a", scale=2)], 'unknown member "scale"'),
        ([column("Numeric")], '"key"'),
        ([numeric("a"), numeric("a", default_value=[1])], "another shape or default_value"),
        ([numeric("a"), column("HashedCategorical", key="a", hash_bucket_size=2)], "both as"),
        ([numeric("a{1,2}")], "would be a group"),
        ([column("SequenceNumeric", key="s", shape=[2])], "one number a step"),
        ([identity("i", default_value=7)], "default_value"),
        ([numeric("a", default_value=[float("nan")])], "not valid JSON"),
    ],
)
def test_refusals(featcol, serialized, mention):
    assert convert(featcol, serialized).fails(BAD_SPEC, mention).stdout == b""


@pytest.mark.parametrize("key", ["{a},b", "a{1..}", "{a}..{b}"])
def test_braces_that_are_no_group_stay_in_a_name(featcol, key):
    spec = spec_of(convert(featcol, [numeric(key)]))
    assert featcol.run(spec, f'"{key}",c\n7,8\n').lists("features") == [[7]]


def test_a_misspelt_list_is_refused(featcol):
    convert(featcol, [identity("tags")], "--lists", "tag").fails(BAD_USAGE, 'nearest is "tags"')
