"""Fail allocation N, and write N, for every N of a small run.

The build in tests/faults does the failing. Under AddressSanitizer this also finds what an error
path leaks or frees twice.
"""

import gzip
import os
import shutil
import subprocess
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from support import FAULTY, SYSTEM_FAILED, TIMEOUT, Featcol, Result, make_spec, read_tree

pytestmark = pytest.mark.skipif(
    os.environ.get("FEATCOL_SANITIZER") == "thread", reason="the sweeps run on one thread"
)

SPEC = {
    "version": 1,
    "input": {"na_values": ["?"]},
    "fields": {
        "tags": {"separator": "|", "lower": True, "normalize": "nfc", "default": "a"},
        "w": {"separator": "|", "map": {"one": 1}},
    },
    "columns": {
        "x": {"type": "numeric", "expr": "where(missing(x), sum(w * x), x)", "fill": 0},
        "b": {"type": "bucketized", "column": "x", "boundaries": [1]},
        "tags": {"type": "vocabulary", "vocabulary_file": "words.txt", "num_oov_buckets": 2},
        "both": {"type": "weighted", "column": "tags", "weight_key": "w"},
        "cross": {"type": "crossed", "keys": ["tags", {"column": "b"}], "hash_bucket_size": 9},
        "e": {"type": "embedding", "column": "both", "dimension": 2, "weights": "table.npy"},
        "{h}": {"type": "hash_bucket", "column": "x", "hash_bucket_size": 3},
    },
    "outputs": {
        "dense": {"type": "dense", "columns": ["{x,b,e}"]},
        "ids": {"type": "ids", "columns": ["{h}"]},
        "wide": {"type": "sparse", "columns": ["cross"]},
        "bag": {"type": "ragged", "columns": ["both"], "layout": "coo"},
        "steps": {"type": "sequence", "columns": ["e"], "length": 2},
    },
}
ROWS = 'title\nx,tags,w\n1,"A|""ö",2|one\nbad,a,1\n?,,3\n'


def prepare(folder):
    featcol = Featcol(folder)
    featcol.write("spec.json", SPEC)
    featcol.write("words.txt", "a\nb\n")
    featcol.write("table.npy", np.arange(8.0).reshape(4, 2))
    featcol.write("earlier.csv", "x,tags,w\n7,b,1\n")
    featcol.write("input.csv", gzip.compress(ROWS.encode(), mtime=0))
    return featcol


def run_failing(folder, arguments, fault):
    environment = os.environ | {"FEATCOL_FAIL": fault}
    done = subprocess.run(
        [FAULTY, *arguments], cwd=folder, env=environment, capture_output=True, timeout=TIMEOUT
    )
    return Result(done.returncode, done.stdout, done.stderr.decode())


def sweep(tmp_path, kind, arguments, start=1):
    """Returns how many calls there were. The folder "start" holds an earlier result."""
    before = read_tree(tmp_path / "start")
    shutil.copytree(tmp_path / "start", tmp_path / "clean")
    run_failing(tmp_path / "clean", arguments, "").ok()
    after = read_tree(tmp_path / "clean")
    assert after != before

    def sweep_every_other(first):
        folder = tmp_path / f"from-{first}"
        shutil.copytree(tmp_path / "start", folder)
        names = set(os.listdir(folder))
        for n in range(first, 100_000, 2):
            result = run_failing(folder, arguments, f"{kind} {n}")
            if "(fault injected)" not in result.stderr:
                return n
            if result.status == 0:  # The call only served a message.
                assert read_tree(folder) == after, f"{kind} {n}"
                shutil.rmtree(folder)
                shutil.copytree(tmp_path / "start", folder)
                continue
            assert result.status == SYSTEM_FAILED, f"{kind} {n}: {result.stderr}"
            assert ("memory" if kind == "allocation" else "No space left") in result.stderr
            assert (read_tree(folder), set(os.listdir(folder))) == (before, names), f"{kind} {n}"
        raise AssertionError("the run makes too many calls for a sweep")

    with ThreadPoolExecutor(2) as pool:
        return min(pool.map(sweep_every_other, [start, start + 1])) - 1


@pytest.mark.parametrize(("kind", "fewest"), [("allocation", 300), ("write", 30)])
def test_a_failed_call_ends_the_run_and_harms_nothing(tmp_path, kind, fewest):
    options = ["-o", "out", "-j1", "--on-error", "skip", "--rejects", "bad.jsonl"]
    prepare(tmp_path / "start")("run", "spec.json", "earlier.csv", *options).ok()
    assert sweep(tmp_path, kind, ["run", "spec.json", "input.csv", *options]) >= fewest


def test_nor_does_one_in_a_join_or_a_choice(tmp_path):
    featcol = Featcol(tmp_path / "start")
    spec = {
        "version": 1,
        "joins": {"m": {"file": "table.csv", "key": ["id", "n"]}},
        "fields": {"m.tags": {"separator": "|"}},
        "columns": {"tags": {"type": "hash_bucket", "key": "m.tags", "hash_bucket_size": 9}},
        "outputs": {"x": {"type": "ragged", "columns": ["tags"]}},
    }
    featcol.write("spec.json", spec)
    featcol.write("table.csv", "id,n,tags,land\na,1,x|y,fr\nb,1,,de\n")
    featcol.write("input.csv", "id,n\na,1\nb,1\n")
    options = ["--where", 'm.land == "fr"', "--sample", "1", "--passthrough", "m.land"]
    arguments = ["run", "spec.json", "input.csv", "-j1", "-o", "out.jsonl", *options]
    assert sweep(tmp_path, "allocation", arguments) >= 200


# The allocations before that start are the compiler's.
@pytest.mark.parametrize(("kind", "start"), [("allocation", 150), ("write", 1)])
def test_a_failed_call_ends_a_shuffle_and_harms_nothing(tmp_path, monkeypatch, kind, start):
    monkeypatch.setenv("FEATCOL_SHUFFLE_BYTES", "1")  # Each row goes to the disk.
    featcol = Featcol(tmp_path / "start")
    spec = make_spec({"a": {"type": "identity", "num_buckets": 99}}, "ragged")
    featcol.write("spec.json", spec)
    featcol.write("input.csv", "a\n" + "".join(f"{n}\n" for n in range(20)))
    arguments = ["run", "spec.json", "input.csv", "-o", "out.jsonl", "-j1", "--shuffle"]
    assert sweep(tmp_path, kind, arguments, start) >= start + 40


@pytest.mark.parametrize("report", ["json", "html"])
def test_a_failed_allocation_never_passes_a_check(tmp_path, report):
    featcol = Featcol(tmp_path)
    for name, words in [("old.json", "ab"), ("spec.json", "abc")]:
        columns = {
            "n": {"type": "numeric"},
            "h": {"type": "hash_bucket", "key": "w", "hash_bucket_size": 10**6},
            "w": {"type": "vocabulary", "vocabulary_list": list(words), "oov": "first"},
        }
        featcol.write(name, make_spec(columns, "sparse"))
    featcol.write("a.csv", "n,w\n" + "1,a\n2,b\n" * 20)
    featcol.write("b.csv", "n,w\n" + "9,c\n" * 40)
    featcol.write("a.json", featcol("check", "old.json", "--data=a.csv", "-fjson").ok().stdout)
    arguments = ["check", "spec.json", "--against=old.json", "--allow=append", "--data=b.csv"]
    arguments += ["--baseline=a.json", "--max-drift={n,w}=0.2", "-j1", "-f", report]
    clean = run_failing(tmp_path, arguments, "")
    for n in range(1, 100_000):
        result = run_failing(tmp_path, arguments, f"allocation {n}")
        if "(fault injected)" not in result.stderr:
            break
        is_whole = (result.status, result.stdout) == (clean.status, clean.stdout)
        assert is_whole or result.status == SYSTEM_FAILED, f"{n}: {result.stderr}"
    assert clean.status == 1 and n > 200
