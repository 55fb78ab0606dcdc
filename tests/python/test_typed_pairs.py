"""Features that meet in the package: tables in parts and pickles, and typed lists as fields."""

import pickle
import shutil
import warnings
from pathlib import Path

import featcol
import pytest
from readers import read_tfrecord
from support import NUMERIC, make_spec, read_tree

pytestmark = pytest.mark.filterwarnings("ignore::featcol.FeatcolWarning")

HASHED = {"type": "hash_bucket", "hash_bucket_size": 9}
COLUMNS = {
    "land": {"type": "vocabulary", "key": "m.land", "fit": {}},
    "y": NUMERIC,
    "mean": {"type": "target_mean", "column": "land", "target": "y", "fold_by": "n", "fit": {}},
}
SPEC = make_spec(COLUMNS, of=["mean"]) | {"joins": {"m": {"file": "lands.csv", "key": "id"}}}
ROWS = {"id": [1, 2, 2, 3] * 15, "y": [0, 1, 5] * 20, "n": list(range(60))}


@pytest.fixture(autouse=True)
def tables(command):
    command.write("spec.json", SPEC)
    command.write("lands.csv", "id,land\n1,fr\n2,de\n")
    command.write("newer.csv", "id,land\n1,it\n2,es\n3,es\n")


def test_shards_of_typed_rows_are_fitted_with_another_table():
    join, where = {"m": "newer.csv"}, 'm.land == "es" or n < 30'
    for spec, folder in [("spec.json", "half"), ("half/unfinished.json", "parts")]:
        for i in range(2):
            featcol.fit(
                spec, ROWS, f"{i}.state", shard=(i, 2), partial=True, join=join, where=where
            )
        featcol.fit(spec, ["0.state", "1.state"], folder, merge=True, join=join)
    featcol.fit("spec.json", ROWS, "one", join=join, where=where)
    assert read_tree(Path("parts")) == read_tree(Path("one"))
    assert Path("one/land.txt").read_text().split() == ["es", "it"]


def test_a_pickle_reads_more_cells_of_a_table_that_is_gone():
    featcol.fit("spec.json", ROWS, "fitted")
    Path("wider.csv").write_text("id,land,size\n1,fr,10\n2,de,20\n3,de,30\n")
    pickled = pickle.dumps(featcol.load("fitted", join={"m": "wider.csv"}))
    shutil.rmtree("fitted")
    Path("wider.csv").unlink()
    options = {"where": "m.size > 10", "passthrough": ["m.size"], "shard": (1, 3)}
    (batch,) = pickle.loads(pickled).batches(ROWS, 99, **options)
    assert batch["passthrough.m.size"].tolist() == ["20", "20", "30"] * 5


def test_an_empty_share_is_told():
    features = featcol.fit("spec.json", ROWS, "fitted")
    with pytest.warns(featcol.FeatcolWarning, match="share . has no rows"):
        features.run({"id": [1], "n": [1]}, "out", split={"a": 0.5, "b": 0.5})


@pytest.mark.parametrize("share", ["a", "b"])
def test_batches_tell_only_of_the_share_that_they_take(share):
    features = featcol.fit("spec.json", ROWS, "fitted")
    with warnings.catch_warnings(record=True) as caught:
        warnings.simplefilter("always")
        split = {"a": 0.5, "b": 0.5}
        batches = list(features.batches({"id": [1], "n": [1]}, 9, split=split, share=share))
    said = [str(each.message) for each in caught]
    assert said == ([] if batches else [f"share {share} has no rows"])


@pytest.mark.parametrize(
    ("field", "column", "lists", "written", "bad"),
    [
        ({"list": True}, HASHED, [["a", None, "b,c"], [], None], [[b"a", b"b,c"], None, None], []),
        (
            {"list": True},
            HASHED | {"missing": "keep"},
            [["a", None], ["b"]],
            [[b"a", b""], [b"b"]],
            [],
        ),
        (
            {"separator": "|", "lower": True},
            HASHED,
            [[" A", "b|c"], [""]],
            [[b"a", b"b|c"], None],
            [],
        ),
        (
            {"list": True, "dtype": "int64"},
            HASHED,
            [[7, -1, None, 2**62], [-1]],
            [[7, 2**62], None],
            [],
        ),
        ({"shape": [2]}, NUMERIC | {"fill": 0}, [[1, 2.5], [1, None], None], [[1, 2.5], None], [1]),
    ],
)
def test_typed_lists_are_written_as_fields(field, column, lists, written, bad):
    features = featcol.load(make_spec({"v": column}, "sparse", fields={"v": field}))
    summary = features.run({"v": lists}, "out.tfrecord", fields=True, on_error="skip", quiet=True)
    records = read_tfrecord(Path("out.tfrecord").read_bytes())
    assert [record.get("v") for record in records] == written
    assert [each.row for each in summary.rejected] == bad
