"""`fit`, `run`, `batches` and `read`, held against the command line."""

import json
import os
import pickle
import pty
import signal
import subprocess
import sys
import threading
from pathlib import Path

import featcol
import numpy as np
import pandas as pd
import pytest
from comparing import assert_same, load_folder
from support import NUMERIC, TIMEOUT, make_spec, read_tree

ROWS = 5000
SPEC = {
    "version": 1,
    "fields": {"tags": {"separator": "|"}, "weights": {"separator": "|"}},
    "columns": {
        "n": {"type": "numeric"},
        "city": {"type": "hash_bucket", "hash_bucket_size": 50},
        "tags": {"type": "hash_bucket", "hash_bucket_size": 20},
        "weighted": {"type": "weighted", "column": "tags", "weight_key": "weights"},
        "vector": {
            "type": "embedding",
            "column": "city",
            "dimension": 2,
            "initializer": "truncated_normal",
        },
    },
    "outputs": {
        "n": {"type": "dense", "columns": ["n"], "dtype": "int64", "shape": []},
        "deep": {"type": "dense", "columns": ["vector"]},
        "csr": {"type": "sparse", "columns": ["city", "tags"]},
        "coo": {"type": "sparse", "columns": ["tags"], "layout": "coo"},
        "ragged": {"type": "ragged", "columns": ["weighted"]},
        "ragged_coo": {"type": "ragged", "columns": ["weighted"], "layout": "coo"},
        "steps": {"type": "sequence", "columns": ["tags"], "length": 4},
    },
}
TO_FIT = make_spec(
    {
        "n": NUMERIC | {"fit": {"method": "zscore"}},
        "band": {"type": "bucketized", "column": "n", "fit": {"num_buckets": 4}},
        "city": {"type": "vocabulary", "fit": {}},
    },
    "sparse",
)


@pytest.fixture(scope="module")
def frame():
    rng = np.random.default_rng(0)
    lists = [rng.integers(1, 9, size).astype(str) for size in rng.choice([0, 1, 2, 2, 4], ROWS)]
    texts = ["|".join(each) for each in lists]
    cities = [f"c{number}" for number in rng.integers(0, 99, ROWS)]
    return pd.DataFrame({"n": range(ROWS), "city": cities, "tags": texts, "weights": texts})


@pytest.fixture
def features(frame, monkeypatch):
    monkeypatch.setenv("FEATCOL_CHUNK_BYTES", "9000")
    monkeypatch.setattr(featcol._sources, "VALUES_OF_A_PIECE", 3000)
    frame.to_csv("rows.csv", index=False)
    return featcol.load(SPEC)


def pieces(frame):
    return (frame[start : start + 700] for start in range(0, len(frame), 700))


SOURCES = {
    "path": lambda frame: Path("rows.csv"),
    "frame": lambda frame: frame,
    "dict": lambda frame: dict(frame),
    "records": lambda frame: frame.to_dict("records"),
    "iterator": pieces,
    "function": lambda frame: lambda: pieces(frame),
}
each_source = pytest.mark.parametrize("make", SOURCES.values(), ids=SOURCES)


def numbers(batches):
    return [number for batch in batches for number in batch["n"].tolist()]


@each_source
@pytest.mark.parametrize(
    ("options", "flags"),
    [
        ({}, ""),
        (
            {"limit": 1234, "only": ["n", "csr"], "format": "npz"},
            "--limit 1234 --only n,csr -f npz",
        ),
        ({"passthrough": ["city", "n"], "threads": 3}, "--passthrough city,n"),
        ({"split": {"a": 0.7, "b": 0.3}, "seed": 4}, "--split a=0.7,b=0.3 --seed 4"),
        ({"split": "a=0.5,b=0.5", "split_by": "n"}, "--split a=0.5,b=0.5 --split-by n"),
    ],
)
def test_run_writes_what_the_command_writes(features, frame, command, make, options, flags):
    Path("spec.json").write_bytes(features._spec.text)
    for folder in ("theirs", "ours"):
        os.mkdir(folder)
    command("run", "spec.json", "rows.csv", "-o", "theirs/out", *flags.split()).ok()
    summary = features.run(make(frame), "ours/out", **options)
    assert read_tree(Path("ours")) == read_tree(Path("theirs"))
    assert summary.rows == options.get("limit", ROWS)
    assert sum(summary.shares.values()) == (ROWS if "split" in options else 0)


@each_source
@pytest.mark.parametrize("size", [7, 1000, 9999])
def test_each_batch_is_the_transform_of_its_rows(features, frame, make, size):
    batches = list(features.batches(make(frame), size, limit=200 * size, threads=3))
    assert len(batches) == min(-(-ROWS // size), 200)
    for number, batch in enumerate(batches):
        assert_same(batch, features.transform(frame[number * size :][:size]))
        assert all(array.flags.owndata for array in batch.values())
    assert sorted(os.listdir()) == ["rows.csv"]


@each_source
def test_shards_have_each_row_once(features, frame, make):
    shards = [numbers(features.batches(make(frame), 500, shard=(i, 3))) for i in range(3)]
    assert all(abs(len(shard) - ROWS / 3) < 150 for shard in shards)
    is_stream = make in (SOURCES["iterator"], SOURCES["function"])
    assert (sorted if is_stream else list)(sum(shards, [])) == list(range(ROWS))


def test_more_options_of_batches(features, frame):
    assert numbers(features.batches(frame[:10], 4, drop_last=True, epochs=3)) == [
        *range(10)
    ] * 2 + [*range(8)]
    (batch,) = features.batches(frame[:3], 4, passthrough="n, city", only="n")
    assert batch["passthrough.n"].tolist() == ["0", "1", "2"]
    assert batch["passthrough.city"].tolist() == list(frame.city[:3])
    features.run(frame, "out", split="a=0.5,b=0.5")
    share = numbers(features.batches("rows.csv", 99, split="a=0.5,b=0.5", share="b"))
    assert share == np.load("out/b/n.npy").tolist()
    frame.to_csv("other.csv", sep="~", index=False)
    assert len(numbers(features.batches(["other.csv"] * 2, 99, delimiter="~"))) == 2 * ROWS


def test_options_of_the_dialect(features):
    Path("rows.txt").write_text("'1'  'it\\'s so'  a  1\n2  Oslo\n")
    options = {"delimiter": "whitespace", "quote": "'", "escape": "\\", "header": False}
    options["names"] = ["n", "city", "tags", "weights"]
    assert numbers(features.batches("rows.txt", 9, pad_rows=True, **options)) == [1, 2]
    with pytest.raises(featcol.BadRow, match="has 2 cells, but names has 4"):
        list(features.batches("rows.txt", 9, pad_rows=False, **options))


@pytest.mark.parametrize("source", ["path", "frame", "iterator"])
def test_bad_rows(features, frame, source):
    frame = frame.astype({"n": object})
    frame.loc[[1500, 4000], "n"] = "x"
    frame.to_csv("rows.csv", index=False)
    line = {1500: 1502, 4000: 4002} if source == "path" else {}
    with pytest.raises(featcol.BadRow, match='field "n": "x"') as caught:
        features.run(SOURCES[source](frame), "out")
    assert (caught.value.row, caught.value.line) == (1500, line.get(1500))
    assert os.listdir() == ["rows.csv"]
    with pytest.raises(featcol.BadRow, match="more than max_errors allows"):
        list(features.batches(SOURCES[source](frame), 10, max_errors=1))
    batches = features.batches(SOURCES[source](frame), 10, on_error="skip", rejects="bad.jsonl")
    with pytest.warns(featcol.FeatcolWarning, match="skipped 2 bad rows"):
        assert len(numbers(batches)) == batches.summary.rows == ROWS - 2
    assert [(each.row, each.line) for each in batches.rejected] == [
        (n, line.get(n)) for n in (1500, 4000)
    ]
    first = json.loads(Path("bad.jsonl").read_text().splitlines()[0])
    assert first.get("line", first.get("row")) == line.get(1500, 1500) and "x" in first["record"]


def test_a_bad_row_of_a_shard_has_its_place_in_the_source(features, frame):
    frame = frame.astype({"n": object})
    frame.loc[4001, "n"] = "x"
    for make in (SOURCES["frame"], pieces):
        with pytest.raises(featcol.BadRow, match="^row 4001: "):
            [list(features.batches(make(frame), 10, shard=(index, 2))) for index in range(2)]


def test_failures(features, frame):
    with pytest.raises(FileNotFoundError, match="absent.csv"):
        features.batches("absent.csv", 1)
    with pytest.raises(TypeError, match="no option 'treads'"):
        features.run(frame, "out", treads=1)
    with pytest.raises(featcol.Error, match="^shard must be I/N"):
        features.batches(frame, 1, shard=(2, 2))
    with pytest.raises(featcol.Error, match="batch_size"):
        features.batches(frame, 0)
    with pytest.raises(featcol.Error, match="split and share go together"):
        list(features.batches(frame, 1, split="a=0.5,b=0.5"))
    with pytest.raises(featcol.Error, match="would overwrite the input"):
        features.run("rows.csv", "rows.csv", only="n")
    with pytest.raises(featcol.BadRow, match='no name "city"'):
        features.run(frame.drop(columns="city")[:0], "out")
    assert os.listdir() == ["rows.csv"]


def test_a_sources_exception_comes_through_and_nothing_is_left(features, frame):
    def broken():
        assert threading.current_thread() is threading.main_thread()
        yield frame
        raise KeyError("the database is gone")

    with pytest.raises(KeyError, match="the database is gone"):
        features.run(broken(), "out")
    assert os.listdir() == ["rows.csv"]


def test_batches_that_are_left_stop_their_threads(features):
    def threads():
        return set(os.listdir("/proc/self/task"))

    before = threads()
    for leave in (featcol.Batches.close, id):
        batches = features.batches("rows.csv", 10, epochs=10**9, threads=2)
        next(batches)
        started = threads() - before
        leave(batches)
        del batches
        # A thread that was joined may stay listed for a moment.
        subprocess.run(["sleep", "0.1"])
        assert len(started) == 2 and not started & threads()


@pytest.mark.parametrize("source", SOURCES)
def test_fit_writes_what_the_command_writes(features, frame, command, source):
    command("fit", command.write("spec.json", TO_FIT), "rows.csv", "-o", "theirs").ok()
    fitted = featcol.fit(TO_FIT, SOURCES[source](frame), "ours")
    assert read_tree(Path("ours")) == read_tree(Path("theirs"))
    assert_same(fitted.transform(frame), featcol.load("theirs").transform(frame))


def test_a_fit_of_two_passes_refuses_a_function_that_gives_one(features, frame):
    once = pieces(frame)
    with pytest.raises(featcol.BadRow, match="had 5000 rows, but 0 when it was read again"):
        featcol.fit(TO_FIT, lambda: once, "fitted")
    assert os.listdir() == ["rows.csv"]


def test_a_fit_in_parts(features, frame):
    spec = make_spec({"city": {"type": "vocabulary", "fit": {}}}, "ids")
    for index in range(2):
        assert featcol.fit(spec, frame, f"{index}.state", partial=True, shard=(index, 2)) is None
    featcol.fit(spec, ["0.state", "1.state"], "merged", merge=True)
    featcol.fit(spec, frame, "whole")
    assert read_tree(Path("merged")) == read_tree(Path("whole"))
    extended = featcol.fit("whole", {"city": "new"}, "extended", extend=True)
    assert extended.transform({"city": "new"})["x"] == [[99]]


def test_a_fit_lists_its_bad_rows():
    spec = make_spec({"a": NUMERIC | {"fit": {"method": "zscore"}}})
    with pytest.warns(featcol.FeatcolWarning, match="skipped 1 bad row"):
        features = featcol.fit(spec, {"a": [1, "x", 3]}, "fitted", on_error="skip")
    assert [each.row for each in features.rejected] == [1]
    assert features.transform({"a": 2})["x"] == [[0]]


ENDLESS = """
import itertools, sys, featcol
features = featcol.load({spec})
try:
    print("ready", flush=True)
    {call}
except KeyboardInterrupt:
    sys.exit(42)
"""


@pytest.mark.parametrize(
    "call",
    [
        "features.run('rows.csv', 'out.bin', epochs=10**9)",
        "featcol.fit({spec}, itertools.repeat({{'n': [1] * 999}}), 'fitted')",
        "[0 for _ in features.batches(['rows.csv', '-'], 10)]",
    ],
)
def test_progress_is_shown_and_ctrl_c_stops_the_job(features, call):
    spec = make_spec({"n": NUMERIC | {"center": 0, "scale": 1, "fit": {"method": "zscore"}}})
    screen, terminal = pty.openpty()
    script = ENDLESS.format(spec=spec, call=call.format(spec=spec))
    with subprocess.Popen(
        ["env", "--default-signal", "TERM=xterm", sys.executable, "-c", script],
        stdin=subprocess.PIPE,
        stdout=subprocess.DEVNULL,
        stderr=terminal,
    ) as process:
        os.close(terminal)
        try:
            shown = b""
            while b" rows" not in shown:
                shown += os.read(screen, 999)
            process.send_signal(signal.SIGINT)
            assert process.wait(TIMEOUT) == 42
        finally:
            process.kill()
            os.close(screen)
    assert b"\rfeatcol: " in shown and os.listdir() == ["rows.csv"]


@pytest.mark.parametrize("path", ["out", "out.npz", "out.safetensors"])
def test_read_slices_every_kind_of_output(features, frame, path):
    features.run(frame, path)
    features.run(frame, "folder")
    stored = pickle.loads(pickle.dumps(featcol.read(path)))
    assert stored.rows == ROWS and stored["vector.table"].shape == (50, 2)
    assert_same(
        {name: stored[name] for name in stored if name != "vector.table"}, load_folder("folder")
    )
    for options in ({}, {"shuffle": True, "seed": 3}):
        batches = list(stored.batches(999, **options))
        assert (numbers(batches) == list(range(ROWS))) == (not options)
        assert sorted(numbers(batches)) == list(range(ROWS))
        for batch in batches:
            assert_same(batch, features.transform(frame.iloc[batch["n"]]))
            assert all(array.flags.writeable for array in batch.values())


def test_reads_order_follows_from_the_seed(features, frame):
    features.run(frame, "out", only="n")

    def order(**options):
        return numbers(featcol.read("out").batches(999, shuffle=True, **options))

    assert order(seed=1) == order(seed=1) != order(seed=2)
    assert order(shard=(0, 2)) + order(shard=(1, 2)) == order()
    assert order(drop_last=True) == order()[:4995]


def test_read_knows_the_npz_that_is_laid_out_for_scipy(features, frame):
    features.run(frame, "out.npz", only="csr")
    assert_same(next(featcol.read("out.npz").batches(9)), features.transform(frame[:9], "csr"))


@pytest.mark.filterwarnings("ignore:no data rows")
@pytest.mark.parametrize("path", ["out", "out.npz", "out.safetensors"])
def test_read_of_no_rows_and_of_damage(features, frame, path):
    features.run(frame[:0], path)
    assert list(featcol.read(path).batches(5, shuffle=True)) == []
    features.run(frame, path)
    damaged = Path(path) / "n.npy" if path == "out" else Path(path)
    damaged.write_bytes(damaged.read_bytes()[:-30])
    for wrong in (path, "rows.csv", "."):
        with pytest.raises(featcol.BadRow, match="is not a whole"):
            featcol.read(wrong)
    with pytest.raises(FileNotFoundError):
        featcol.read("absent")


def test_a_sources_failure_comes_in_its_turn(features, frame):
    def broken():
        yield frame[:100]
        raise KeyError("too far")

    for _ in range(20):
        assert numbers(features.batches(broken(), 1, limit=2)) == [0, 1]
    batches = features.batches(broken(), 100)
    assert len(next(batches)["n"]) == 100
    with pytest.raises(KeyError, match="too far"):
        next(batches)


def test_a_copied_name_counts_the_rows_of_a_dicts_shards(features):
    data = {"n": 1, "key": list(range(10))}
    shards = [features.batches(data, 99, only="n", passthrough="key", shard=(i, 2)) for i in (0, 1)]
    assert [len(numbers(shard)) for shard in shards] == [5, 5]


def test_batches_go_on_in_another_working_folder(features, monkeypatch):
    batches = features.batches("rows.csv", 1000, epochs=3)
    next(batches)
    os.mkdir("elsewhere")
    monkeypatch.chdir("elsewhere")
    assert len(list(batches)) == 14


def test_python_may_exit_while_a_daemon_thread_reads_batches(features):
    script = f"""
import featcol, threading
features, begun = featcol.load({SPEC}), threading.Barrier(4)
def read():
    batches = features.batches("rows.csv", 10, epochs=10**9, passthrough="city")
    begun.wait()
    try:
        for _ in batches:
            pass
    except OSError:
        pass
for _ in range(3):
    threading.Thread(target=read, daemon=True).start()
begun.wait()
"""
    for _ in range(6):
        subprocess.run([sys.executable, "-c", script], check=True, timeout=TIMEOUT)


@pytest.mark.parametrize("source", ["frame", "function"])
def test_a_merge_misses_no_shard_of_rows_in_memory(source):
    spec = make_spec({"a": {"type": "vocabulary", "fit": {}}}, "ids")
    frame = pd.DataFrame({"a": list("abcdefgh") * 2})
    for index in range(2):
        featcol.fit(spec, SOURCES[source](frame), f"{index}.state", partial=True, shard=(index, 2))
    with pytest.raises(featcol.BadRow, match="1/2"):
        featcol.fit(spec, ["0.state"], "merged", merge=True)
    merged = featcol.fit(spec, ["0.state", "1.state"], "merged", merge=True)
    assert sorted(merged.transform(frame[:8])["x"].ravel()) == list(range(8))


def test_the_shards_of_a_stream_do_not_depend_on_its_order(features, frame):
    orders = [frame.sample(frac=1, random_state=seed) for seed in range(3)]
    shards = [features.batches(pieces(each), 99, shard=(i, 3)) for i, each in enumerate(orders)]
    assert sorted(sum(map(numbers, shards), [])) == list(range(ROWS))


def test_options_may_be_any_collection(features, frame):
    (batch,) = features.batches(frame[:2], 9, only={"n": 0}.keys(), passthrough=frame.columns[:1])
    assert list(batch) == ["n", "passthrough.n"]
    assert list(next(features.batches(frame, 9, only=np.array(["n"]), passthrough=[]))) == ["n"]


def test_parquet_needs_its_extra(tmp_path, monkeypatch):
    monkeypatch.setitem(sys.modules, "pyarrow", None)
    (tmp_path / "rows").write_bytes(b"PAR1\x15\x04\x15\x10\x15")
    with pytest.raises(featcol.Error, match=r"install featcol\[parquet\]"):
        featcol.load(make_spec({"a": NUMERIC})).batches(tmp_path / "rows", 1)


@pytest.mark.parametrize("kind", ["texts", "lists"])
def test_a_sample_does_not_depend_on_how_many_large_values_a_window_has(kind, monkeypatch):
    rows = np.arange(600)
    wide = np.random.default_rng(0).random((600, 400))
    wide = [f"{row}{'x' * 20000}" for row in rows] if kind == "texts" else wide
    features = featcol.load(make_spec({"a": NUMERIC}, shape=[]))

    def sample():
        return next(features.batches({"a": rows, "wide": wide}, 600, sample=0.5))["x"].tolist()

    together = sample()
    monkeypatch.setenv("FEATCOL_CHUNK_BYTES", "1")
    assert sample() == together and 250 < len(together) < 350


@pytest.mark.parametrize("output", ["csr", "coo", "ragged", "ragged_coo"])
def test_an_output_may_be_named_passthrough(frame, output):
    features = featcol.load(SPEC | {"outputs": {"passthrough": SPEC["outputs"][output]}})
    features.run(frame[:30], "out")
    for batches in (features.batches(frame[:30], 7), featcol.read("out").batches(7)):
        assert_same(list(batches)[1], features.transform(frame[7:14]))
    with pytest.raises(featcol.Error, match="rename that output"):
        next(features.batches(frame, 7, passthrough="city"))


def test_a_fit_without_values_tells_of_the_rows_that_it_skipped():
    with (
        pytest.warns(featcol.FeatcolWarning, match="skipped 2 bad rows"),
        pytest.raises(featcol.BadRow, match="no values to learn from"),
    ):
        featcol.fit(TO_FIT, {"n": ["x", "y"], "city": ["a", "b"]}, "fitted", on_error="skip")
