"""Shuffles, and fits of several passes over a stream, held against the command line."""

import datetime
import decimal
import json
import os
from pathlib import Path

import featcol
import numpy as np
import pytest
from arrow_data import Batch
from support import NUMERIC, make_spec, read_tree

ROWS = 3000
SPEC = {
    "version": 1,
    "fields": {"tags": {"separator": "|"}},
    "columns": {"n": NUMERIC, "tags": {"type": "hash_bucket", "hash_bucket_size": 20}},
    "outputs": {
        "n": {"type": "dense", "columns": ["n"], "dtype": "int64", "shape": []},
        "tags": {"type": "ragged", "columns": ["tags"]},
    },
}
RECORDS = [{"n": n, "tags": "|".join(str(n * n)[: n % 4])} for n in range(ROWS)]


def stream(records):
    return (records[start : start + 700] for start in range(0, len(records), 700))


@pytest.fixture
def features(monkeypatch, tmp_path):
    monkeypatch.setenv("FEATCOL_CHUNK_BYTES", "9000")
    monkeypatch.setenv("FEATCOL_SHUFFLE_BYTES", "40000")
    monkeypatch.setenv("TMPDIR", str(tmp_path))
    Path("spec.json").write_text(json.dumps(SPEC))
    Path("rows.csv").write_text("n,tags\n" + "".join(f"{r['n']},{r['tags']}\n" for r in RECORDS))
    return featcol.load("spec.json")


def test_run_shuffles_a_stream_as_the_command_shuffles_a_file(features, command):
    options = ["--shuffle", "--shuffle-seed", 3, "--passthrough", "tags"]
    theirs = command("run", "spec.json", "rows.csv", "-o", "theirs", *options)
    features.run(stream(RECORDS), "ours", shuffle=True, shuffle_seed=3, passthrough=["tags"])
    assert read_tree(Path("ours")) == theirs.files
    assert theirs.lists("n") != sorted(theirs.lists("n"))


def test_batches_of_a_share_come_in_the_order_of_run(features):
    options = {"shuffle": True, "epochs": 3, "limit": 7000, "split": {"a": 0.3, "b": 0.7}}
    features.run("rows.csv", "out", **options)
    wanted = featcol.read("out/b")
    batches = list(features.batches(RECORDS, 64, share="b", passthrough=["n"], **options))
    for name in ("n", "tags.values"):
        assert np.array_equal(np.concatenate([batch[name] for batch in batches]), wanted[name])
    assert [int(n) for batch in batches for n in batch["passthrough.n"]] == wanted["n"].tolist()


def test_endless_shuffled_batches_begin_after_one_epoch_and_can_be_closed(features):
    batches = features.batches("rows.csv", ROWS, shuffle=True, epochs=2**30)
    first, second = next(batches)["n"].tolist(), next(batches)["n"].tolist()
    batches.close()
    assert first != second and sorted(first) == sorted(second) == list(range(ROWS))
    assert sorted(os.listdir()) == ["rows.csv", "spec.json"]


def two_passes(*words, **fields):
    columns = {
        "n": NUMERIC | {"fit": {"method": "zscore"}},
        "band": {"type": "bucketized", "column": "n", "fit": {"num_buckets": 4}},
    }
    columns |= {name: {"type": "vocabulary", "num_oov_buckets": 1, "fit": {}} for name in words}
    return make_spec(columns, "sparse", fields=fields)


@pytest.mark.parametrize("split", [None, "a=0.5,b=0.5"])
def test_a_spooled_stream_keeps_every_kind_of_value(split):
    moment = datetime.datetime(2024, 3, 1, 12, 0, 0, 250)
    kinds = [None, "ö" * 300, True, -7, 2**63, decimal.Decimal("1.50"), moment, moment.date(), b"b"]
    records = [
        {
            "unread": n,
            "n": [n / 7, np.float32(n / 3), "bad", object()][n % 4 if n % 50 < 4 else 0],
            "any": kinds[n % len(kinds)],
            "list": [f"w{n % 11}", n % 5][: n % 3],
        }
        for n in range(12_000)
    ]
    records = [each for each in records if split is None or type(each["n"]) is not object]
    spec = two_passes("any", "list", list={"separator": "|"})
    options = {"on_error": "skip", "split": split}
    with pytest.warns(featcol.FeatcolWarning):
        wanted = featcol.fit(spec, records, "table", rejects="table.bad", **options)
        tables = iter([records[:1], records[1:11_000], records[11_000:]])
        fitted = featcol.fit(spec, tables, "stream", rejects="stream.bad", **options)
    assert read_tree(Path("stream")) == read_tree(Path("table"))
    assert fitted.rejected == wanted.rejected != []
    assert Path("stream.bad").read_text() == Path("table.bad").read_text()
    assert sorted(os.listdir()) == ["stream", "stream.bad", "table", "table.bad"]


def test_a_spooled_stream_gives_its_arrow_batches_back():
    kinds, spec = {"n": "int", "day": "day"}, two_passes("day")
    columns = {"n": list(range(900)), "day": [n % 9 or None for n in range(900)]}
    batches = [
        Batch(kinds, {name: each[start : start + 300] for name, each in columns.items()})
        for start in range(0, 900, 300)
    ]
    featcol.fit(spec, iter(batches), "stream")
    assert [batch.released for batch in batches] == [2, 2, 2]  # The schema and the array.
    featcol.fit(spec, columns, "table")
    assert read_tree(Path("stream")) == read_tree(Path("table"))
