"""fit --partial and fit --merge."""

import json
import os
import random
import shutil
from pathlib import Path

import numpy as np
import pytest
import test_fault_sweeps
from fitting import VOCABULARY, ZSCORE, fit, fitted_columns, quantiles, words
from support import BAD_DATA, BAD_USAGE, ROOT, SYSTEM_FAILED, Featcol, make_csv, make_spec

STORED = ROOT / "tests/stored/fit-state-1"
SPEC = make_spec(
    {
        "a": {"type": "numeric", "fit": {"method": "zscore", "fill": "median"}},
        "b": quantiles(50, key="a"),
        "w": VOCABULARY | {"fit": {"min_count": 2}},
        "i": VOCABULARY,
    },
    "sparse",
    fields={"a": {"dtype": "float64"}, "i": {"dtype": "int64"}},
)


def make_rows(count, seed=1):
    rng = np.random.default_rng(seed)
    ranks = rng.zipf(1.2, count).tolist()
    numbers = (1e9 + rng.normal(size=count)).tolist()
    return make_csv(a=numbers, w=[f"word{r}" for r in ranks], i=[r % 999 - 500 for r in ranks])


def shard(featcol, count, *args, spec="spec.json"):
    names = [f"{i}.state" for i in range(count)]
    for i, name in enumerate(names):
        share = ["--shard", f"{i}/{count}", "--partial", "-o", name]
        featcol("fit", spec, "input.csv", *share, *args).ok()
    return names


def merge(featcol, *args, out="merged", spec="spec.json"):
    return featcol("fit", spec, "--merge", *args, "-o", out)


# From empty shards, through exact shards with an estimated whole, to estimated shards.
@pytest.mark.parametrize(("rows", "count"), [(3, 7), (2000, 1), (90_000, 5), (140_000, 2)])
def test_merged_states_give_the_files_of_one_fit(featcol, rows, count):
    expected = fit(featcol, SPEC, make_rows(rows)).files
    names = shard(featcol, count)
    random.Random(rows).shuffle(names)
    assert merge(featcol, *names).files == expected
    while len(names) > 1:
        names.append(f"pair{len(names)}.state")
        merge(featcol, names.pop(0), names.pop(0), "--partial", out=names[-1]).ok()
    assert merge(featcol, *names, out="tree").files == expected


def test_states_of_separate_files_and_pipes_merge(featcol):
    featcol.write("spec.json", SPEC)
    parts = [make_rows(count, seed) for seed, count in enumerate([70_000, 300, 300])]
    paths = [featcol.write(f"{i}/part.csv", part) for i, part in enumerate(parts)]
    expected = featcol("fit", "spec.json", *paths, "-o", "fitted").files
    for i in (0, 1):
        featcol("fit", "spec.json", paths[i], "--partial", "-o", f"{i}.state").ok()
    piped = featcol("fit", "spec.json", "--partial", "-o", "-", stdin=parts[2]).ok()
    featcol.write("2.state", piped.stdout)
    assert merge(featcol, "1.state", "0.state", "2.state").files == expected
    assert merge(featcol, "0.state", "2.state", "1.state").files == expected
    merge(featcol, "2.state", "2.state").fails(BAD_DATA, "twice")


def test_a_dependent_fit_takes_a_second_round(featcol):
    spec = make_spec({"a": ZSCORE, "b": quantiles(5, column="a"), "w": VOCABULARY}, "sparse")
    expected = fit(featcol, spec, make_csv(a=range(26), w="thequickbrownfoxjumpsovera")).files
    first = merge(featcol, *shard(featcol, 3), out="first")
    assert set(first.visible) == {"unfinished.json"} and "second round" in first.stderr
    names = shard(featcol, 3, "--extend", spec="first/unfinished.json")
    assert merge(featcol, *names, "--extend", spec="first/unfinished.json").files == expected


HALVES = ["--split", "a=0.5,b=0.5"]


@pytest.mark.parametrize(
    ("first", "second"),
    [
        (HALVES, []),
        ([], HALVES),
        (HALVES, [*HALVES, "--seed", "1"]),
        (HALVES, [*HALVES, "--split-by", "a"]),
        (["--where", "a > 3"], ["--where", "a > 4"]),
        (["--sample", "0.5"], []),
    ],
)
def test_every_round_chooses_the_same_rows(featcol, first, second):
    spec = make_spec({"a": ZSCORE, "b": quantiles(5, column="a")}, "sparse")
    expected = fit(featcol, spec, make_csv(a=range(60), other=range(60)), *first).files
    merge(featcol, *shard(featcol, 2, *first), out="first").ok()
    half, data = Path("first/unfinished.json"), Path("input.csv")
    said = ["unfinished.json", "earlier rounds", '"rows_checksum"']
    fit(featcol, half, data, *second, "--partial", out="s").fails(BAD_USAGE, *said)
    fit(featcol, half, data, *second, out="second").fails(BAD_USAGE, *said)
    assert not {"s", "second"} & set(featcol.names())
    assert merge(featcol, *shard(featcol, 2, *first, spec=half), spec=half).files == expected

    unchecked = json.loads((featcol.folder / half).read_bytes())
    del unchecked["rows_checksum"]
    featcol.write(half, unchecked)
    fit(featcol, half, data, *second, out="second").ok()


@pytest.fixture
def states(featcol):
    featcol.write("spec.json", SPEC)
    featcol.write("input.csv", make_rows(30))
    return shard(featcol, 3)


def test_absent_states_are_refused(featcol, states):
    merge(featcol, "0.state", "2.state").fails(BAD_DATA, "shard 1/3 is absent", "input.csv")
    merge(featcol, *states, "nowhere.state").fails(SYSTEM_FAILED, "nowhere.state")
    assert "merged" not in featcol.names()


def test_repeated_rows_are_refused(featcol, states):
    merge(featcol, "0.state", "1.state", "--partial", out="pair.state").ok()
    merge(featcol, "pair.state", "2.state", "1.state").fails(
        BAD_DATA, "1.state: shard 1/3", "twice", "pair.state"
    )
    fit(featcol, SPEC, Path("input.csv"), "--partial", out="whole.state").ok()
    merge(featcol, *states, "whole.state").fails(BAD_DATA, "whole.state", "count twice")


@pytest.mark.parametrize(
    ("spec", "args", "mention"),
    [
        (SPEC | {"description": "other"}, [], "another spec"),
        (SPEC, ["--extend"], "with --extend"),
        (SPEC, ["--split", "a=0.5,b=0.5"], "another --split"),
    ],
)
def test_foreign_states_are_refused(featcol, states, spec, args, mention):
    other = featcol.write("other.json", spec)
    share = ["--shard", "2/3", "--partial", *args]
    fit(featcol, other, Path("input.csv"), *share, out="2.state").ok()
    merge(featcol, *states).fails(BAD_DATA, "2.state", mention)


def test_damaged_states_are_refused(featcol, states):
    whole = (featcol.folder / "1.state").read_bytes()
    places = [0, 14, 17, 18, 20, len(whole) // 2, len(whole) - 13, len(whole) - 12, len(whole) - 1]
    flipped = [whole[:i] + bytes([whole[i] ^ 16]) + whole[i + 1 :] for i in places]
    for damaged in [*flipped, *(whole[:i] for i in places), whole + b"\0", b"a,b\n1,2\n"]:
        featcol.write("1.state", damaged)
        merge(featcol, *states).fails(BAD_DATA, "1.state", "damaged")


def test_wrong_usage(featcol, states):
    fit(featcol, SPEC, Path("input.csv"), "--shard", "0/2").fails(BAD_USAGE, "--partial")
    merge(featcol).fails(BAD_USAGE, "STATE")
    merge(featcol, *states, "--shard", "0/2", "--partial").fails(BAD_USAGE, "--shard")
    merge(featcol, *states, "--partial", out="0.state").fails(BAD_USAGE, "overwrite the input")
    featcol("fit", "spec.json", "input.csv").fails(BAD_USAGE, "-o DIR")


def test_a_stored_state_still_merges(featcol):
    """The README beside the state says what it was made from."""
    result = merge(featcol, STORED / "made.state", spec=STORED / "spec.json")
    columns = fitted_columns(result)
    assert words(result, "word") == ["a rather long word", "b", "a"]
    assert words(result, "id") == ["-5", "7"]
    assert [columns["small"][name] for name in ("fill", "center", "scale")] == [1, 1, 4]
    assert columns["time"]["boundaries"] == pytest.approx([17500, 35000, 52500], abs=70)


@pytest.mark.skipif(os.environ.get("FEATCOL_SANITIZER") == "thread", reason="one thread")
@pytest.mark.parametrize("kind", ["allocation", "write"])
@pytest.mark.parametrize("command", ["fit", "partial", "merge"])
def test_any_call_may_fail(tmp_path, kind, command):
    featcol = Featcol(tmp_path / "start")
    featcol.write("words.txt", "p\n")
    columns = {
        "a": {"type": "numeric", "fit": {"method": "zscore", "fill": "median"}},
        "b": quantiles(3, **({"column": "a"} if command == "fit" else {"key": "a"})),
        "w": VOCABULARY,
        "v": {"type": "vocabulary", "key": "w", "vocabulary_file": "words.txt"},
    }
    fit(featcol, make_spec(columns, "sparse"), make_csv(a=[1, 2], w="pq"), out="out").ok()
    featcol.write("input.csv", make_csv(a=[3, 5], w=["a longer word", "two\nlines"]))
    arguments = {
        "fit": ["input.csv", "-o", "out"],
        "partial": ["input.csv", "--partial", "-o", "new.state"],
        "merge": ["--merge", *shard(featcol, 2), "-o", "out"],
    }[command]
    if command == "partial":
        shutil.copy(featcol.folder / "0.state", featcol.folder / "new.state")
    assert test_fault_sweeps.sweep(tmp_path, kind, ["fit", "spec.json", "-j1", *arguments]) > 2
