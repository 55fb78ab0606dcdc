"""`load` and `transform`: the forms of a request, failures, pickles, threads and forks."""

import gc
import json
import multiprocessing
import pickle
import shutil
import sys
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import featcol
import numpy as np
import pandas as pd
import pytest
from comparing import assert_same, load_folder
from support import NUMERIC, ROOT, make_spec

SPEC = {
    "version": 1,
    "fields": {"tags": {"separator": "|"}},
    "columns": {
        "{user,item}": {"type": "identity", "num_buckets": 100},
        "tags": {"type": "vocabulary", "vocabulary_list": ["a", "b", "c"]},
    },
    "outputs": {
        "ids": {"type": "ids", "columns": ["user", "item"]},
        "user": {"type": "ids", "columns": ["user"], "shape": []},
        "tags": {"type": "ragged", "columns": ["tags"]},
    },
}
IDS = [[7, 10], [7, 20], [7, 30]]


@pytest.fixture
def features():
    return featcol.load(SPEC)


def tags_of(result):
    return [each.tolist() for each in np.split(result["tags.values"], result["tags.offsets"][1:-1])]


@pytest.mark.parametrize(
    "data",
    [
        {"user": 7, "item": [10, 20, 30]},
        {"user": [7], "item": ("10", 20.0, np.int8(30)), "other": [1, 2]},
        {"User": np.int64(7), "ITEM": range(10, 31, 10)},
        {"user": np.array(7), "item": np.array([10, 0, 20, 0, 30], ">u2")[::2]},
        {"user": np.array(["7"]), "item": pd.Series([10, 20, 30], dtype="Int64", index=[3, 2, 1])},
        {"user": np.array([b"7"]), "item": np.array([10, 20, 30], np.float16)},
        [{"user": 7, "item": item} for item in (10, 20, 30)],
        pd.DataFrame({"item": pd.Categorical(["10", "20", "30"]), "user": 7, 5: dict}),
        iter([{"user": 7, "item": [10, 20]}, [{"user": 7, "item": 30}]]),
    ],
)
def test_each_form_of_a_request(features, data):
    result = features.transform(data, only=["ids"])
    assert (list(result), result["ids"].tolist(), result.rejected or []) == (["ids"], IDS, [])


def test_the_arrays_are_those_of_the_command_line(command):
    spec, data = ROOT / "specs/movielens.json", ROOT / "data/movielens.csv"
    command.run(spec, data).ok()
    assert_same(
        featcol.load(spec).transform(pd.read_csv(data, dtype={"zip": str})), load_folder("out")
    )


def test_the_arrays_belong_to_the_caller(features):
    first = features.transform({"user": 7, "item": [10, 20, 30]}, "ids")["ids"]
    features.transform({"user": 1, "item": [1, 1, 1]}, "ids")
    del features
    gc.collect()
    assert first.tolist() == IDS and first.flags.owndata and first.flags.writeable


@pytest.mark.parametrize("user", ["user", "USER"])
def test_a_name_that_is_not_read_still_counts_the_rows(features, user):
    assert features.transform({user: 7, "item": [1, 2, 3]}, "user")["user"].tolist() == [7, 7, 7]


@pytest.mark.parametrize("data", [[], {"user": 7, "item": [], "tags": "a"}, iter([])])
def test_no_rows(features, data):
    result = features.transform(data)
    assert (result["ids"].shape, result["tags.offsets"].tolist()) == ((0, 2), [0])


@pytest.mark.parametrize(
    ("tags", "rows"),
    [
        (["a", "c"], [[0, 2], [0, 2]]),
        (np.array(["a", "c"]), [[0, 2], [0, 2]]),
        ("a|c", [[0, 2], [0, 2]]),
        ([], [[], []]),
        ([["a", "c"]], [[0, 2], [0, 2]]),
        ([["a"], "b|c"], [[0], [1, 2]]),
        ([None, ("a|c",)], [[], [-1]]),
        (np.array([["a"], ["c"]]), [[0], [2]]),
        (pd.Series(["a|b", "c"]), [[0, 1], [2]]),
    ],
)
def test_a_flat_list_is_one_rows(features, tags, rows):
    assert tags_of(features.transform({"user": 1, "item": [1, 2], "tags": tags})) == rows


def test_a_flat_list_whose_item_holds_the_separator_is_ambiguous(features):
    with pytest.raises(featcol.BadRow) as caught:
        features.transform({"tags": ["a|b", "c"]}, "tags")
    assert '[["a", "b"], ...]' in str(caught.value) and caught.value.row is None


def test_arrays_of_vectors():
    features = featcol.load(make_spec({"a": NUMERIC}, fields={"a": {"shape": [2, 2]}}))
    rows = np.arange(8, dtype=np.float32).reshape(2, 4)
    for value in (rows, rows.reshape(2, 2, 2), rows.tolist(), list(rows), rows.T.copy().T):
        assert features.transform({"a": value})["x"].tolist() == rows.tolist()
    for value in (rows[1], rows[1].reshape(2, 2), [[4, 5], [6, 7]]):
        assert features.transform({"a": value})["x"].tolist() == [[4, 5, 6, 7]]


def test_masked_values_are_missing():
    features = featcol.load(make_spec({"a": NUMERIC | {"fill": 9}}))
    assert features.transform({"a": np.ma.array([1, 2], mask=[0, 1])})["x"].tolist() == [[1], [9]]


@pytest.mark.parametrize(
    ("data", "row", "mention"),
    [
        ({"user": 7, "item": [1, 200, 300]}, 1, 'row 1: column "item": 200'),
        ({"user": 7}, None, 'no name "item"'),
        ({"user": 7, "itme": 1}, None, 'the nearest is "itme"'),
        ({"user": [1, 2], "item": [1, 2, 3]}, None, "has 2 rows"),
        ({"User": 1, "USER": 2, "item": 1}, None, "more than one column"),
        ([{"user": 1, "item": 1}, {"user": 1}], 1, "is absent from this row"),
        ([{"user": 1, "item": 1}, 5], 1, "no dict"),
    ],
)
def test_bad_data(features, data, row, mention):
    with pytest.raises(featcol.BadRow, match=mention) as caught:
        features.transform(data, "ids")
    assert caught.value.row == pickle.loads(pickle.dumps(caught.value)).row == row


def test_skipped_rows_are_listed_across_pieces(features):
    items = np.arange(150_000) % 100
    items[[3, 149_999]] = 100
    for data in ({"user": 7, "item": items}, pd.DataFrame({"user": 7, "item": items})):
        result = features.transform(data, "ids", on_error="skip")
        assert [(each.row, each.code) for each in result.rejected] == [
            (3, "out-of-range"),
            (149_999, "out-of-range"),
        ]
        assert np.array_equal(result["ids"][:, 1], items[items < 100])


def test_wrong_arguments(features):
    with pytest.raises(featcol.Error, match='the nearest is "ids"'):
        features.transform({}, ["idz"])
    with pytest.raises(featcol.Error, match="fail or skip"):
        features.transform({}, on_error="ignore")
    with pytest.raises(featcol.Error, match="names no output"):
        features.transform({}, [])
    for data in ("rows.csv", 5, np.zeros((2, 2))):
        with pytest.raises(TypeError, match="rows cannot be read from"):
            features.transform(data)


def test_specs_that_cannot_be_used():
    with pytest.raises(FileNotFoundError):
        featcol.load("absent.json")
    Path("bad.json").write_text('{"version": 1,\n "columns": {"a": {"type": "nmeric"}}}')
    with pytest.raises(featcol.SpecError, match=r'bad.json:2:\d+: .*"nmeric"'):
        featcol.load("bad.json")
    with pytest.raises(featcol.SpecError, match="words.txt: No such file"):
        featcol.load(
            make_spec({"a": {"type": "vocabulary", "vocabulary_file": "words.txt"}}, "ids")
        )
    with pytest.raises(featcol.SpecError, match="JSON cannot hold a set"):
        featcol.load({"version": {1}})
    with pytest.raises(featcol.SpecError, match='awaits its "fit"'):
        featcol.load(make_spec({"a": {"type": "vocabulary", "fit": {}}}, "ids")).transform({"a": 1})


def test_a_specs_warnings_go_through_warnings():
    with pytest.warns(featcol.FeatcolWarning, match='did you mean "price"'):
        featcol.load(make_spec({"price": NUMERIC}, fields={"prize": {"default": 0}}))


def test_a_spec_may_hold_numpys_values():
    column = {"type": "bucketized", "boundaries": np.array([1.5, 2.5])}
    assert featcol.load(make_spec({"a": column}, "ids")).transform({"a": 2})["x"] == [[1]]


def test_what_a_spec_has(features, command):
    assert sorted(features.inputs) == ["item", "tags", "user"]
    assert features.slot_names("ids") == ["ids.user", "ids.item"]
    printed = command("describe", command.write("spec.json", SPEC), "--json").ok().stdout
    assert features.describe() == json.loads(printed)


def test_a_pickle_holds_the_vocabularies():
    spec = make_spec({"a": {"type": "vocabulary", "fit": {}}}, "ids")
    features = featcol.fit(spec, {"a": ["x", "y", "y"]}, "fitted")
    shutil.rmtree("fitted")
    copy = pickle.loads(pickle.dumps(features))
    assert copy.transform({"a": ["x", "y"]})["x"].tolist() == [[1], [0]]


def serve(features, user):
    return features.transform({"user": user, "item": list(range(user + 1))}, "ids")["ids"].tolist()


def test_threads_share_one_object(features):
    users = list(range(100)) * 10
    with ThreadPoolExecutor(8) as pool:
        answers = list(pool.map(serve, [features] * len(users), users))
    assert answers == [[[user, item] for item in range(user + 1)] for user in users]


def test_it_works_after_a_fork(features):
    assert serve(features, 0) == [[0, 0]]
    begun = features.batches({"user": 1, "item": [1] * 10}, 1, only="ids")

    def child():
        with pytest.raises(RuntimeError, match="before a fork"):
            next(begun)
        sys.exit(0 if serve(features, 1) == [[1, 0], [1, 1]] else 1)

    process = multiprocessing.get_context("fork").Process(target=child)
    process.start()
    process.join(60)
    assert (process.exitcode, len(list(begun))) == (0, 10)


def test_no_reference_is_kept_or_lost(features):
    word, item = "a" * 50, np.int64(3)
    requests = [{"user": 1, "item": [item, 500], "tags": [[word], [word]]}, [{"item": item}]]
    watched = [word, item, *requests, *requests[0].values(), None]

    def counts():
        for _ in range(200):
            features.transform(requests[0], on_error="skip")
            with pytest.raises(featcol.BadRow):
                features.transform(requests[1])
        gc.collect()
        return np.array([*map(sys.getrefcount, watched), sys.getallocatedblocks()])

    counts()
    assert np.abs(counts() - counts()).max() < 50


def test_a_frames_row_is_a_request(features):
    frame = pd.DataFrame({"user": [7], "item": [10], "tags": [pd.Series(["c", "a"])]})
    result = features.transform(frame.iloc[0])
    assert (result["ids"].tolist(), tags_of(result)) == (IDS[:1], [[2, 0]])
    assert tags_of(features.transform({"tags": [pd.Series(["c"])] * 2}, "tags")) == [[2], [2]]
