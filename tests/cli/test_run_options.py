"""What chooses outputs and rows: --only, --limit, --epochs, --passthrough and --split."""

import json

import numpy as np
import pytest
from hashes import seeded_xxh3
from readers import read_csv, unpack
from support import BAD_DATA, BAD_USAGE, NUMERIC, make_csv, make_spec, read_tree

SPEC = make_spec({"n": NUMERIC}, dtype="int32", shape=[])
COUNT = 1000
USERS = [f"u{n % 90}" for n in range(COUNT)]
ROWS = make_csv(n=range(COUNT), user=USERS)
SMALL_CHUNKS = {"FEATCOL_CHUNK_BYTES": 200}
SPLIT = ["--split", "train=0.7,valid=0.2,test=0.1"]


def streamed(result):
    return [json.loads(line) for line in result.ok().stdout.splitlines()]


def test_only_reads_just_what_it_needs(featcol):
    spec = make_spec({"n": NUMERIC, "absent": NUMERIC})
    spec["outputs"]["y"] = {"type": "dense", "columns": ["n"]}
    assert sorted(featcol.run(spec, "n\n1\n", "--only", "y").visible) == ["manifest.json", "y.npy"]
    featcol.run(spec, "n\n1\n", "--only", "y, x").fails(BAD_DATA, "absent")


@pytest.mark.parametrize(
    ("args", "mention"),
    [
        ("--only xx", 'the nearest is "x"'),
        ("--only x,", "empty name"),
        ("--passthrough user,user", "twice"),
        ("--limit -1", "--limit"),
        ("--epochs 0", "--epochs"),
        ("--split a=0.5,b=0.4", "add up"),
        ("--split ../a=1", "NAME=SHARE"),
        ("--split a=0.5,a=0.5", "twice"),
        ("--seed 1", "needs --split"),
        ("--split-by user", "needs --split"),
    ],
)
def test_wrong_usage(featcol, args, mention):
    featcol.run(SPEC, ROWS, *args.split()).fails(BAD_USAGE, mention)
    assert "out" not in featcol.names()


@pytest.mark.parametrize("limit", [0, 1, 257, COUNT, COUNT + 1])
def test_limit(featcol, limit):
    args, want = ["--limit", limit, "-j3"], list(range(min(limit, COUNT)))
    assert featcol.run(SPEC, ROWS, *args, env=SMALL_CHUNKS).lists("x") == want
    packed = featcol.run(SPEC, ROWS, *args, out="out.bin.gz", env=SMALL_CHUNKS).ok().out
    assert np.frombuffer(unpack(packed.read_bytes(), ".gz"), np.int32).tolist() == want


def test_a_bad_row_past_the_limit_is_no_error(featcol):
    assert featcol.run(SPEC, "n\n1\n2\nbad\n", "--limit", 2).lists("x") == [1, 2]


def test_epochs(featcol):
    assert featcol.run(SPEC, "n\n1\n2\n", "--epochs", 3).lists("x") == [1, 2] * 3
    assert featcol.run(SPEC, "n\n1\n2\n", "--epochs", 3, "--limit", 3).lists("x") == [1, 2, 1]
    featcol("run", "spec.json", "--epochs", 2).fails(BAD_USAGE, "--epochs", "pipe")


CELLS = ["007", "", 'a "b", c', "two\nlines", " padded ", "=A1", "größe"]
AWKWARD = make_csv(n=[1, "bad", *range(2, 8)], key=[CELLS[0], "skipped", *CELLS[1:]])
COPY = ["--passthrough", "key", "--on-error", "skip"]


@pytest.mark.parametrize(
    ("out", "copy"),
    [
        ("out", "out/passthrough.csv"),
        ("out.npz", "out.npz.passthrough.csv"),
        ("out.tfrecord.gz", "out.tfrecord.gz.passthrough.csv"),
    ],
)
def test_passthrough_in_a_file_of_its_own(featcol, out, copy):
    for _ in range(2):  # The second run replaces the first.
        featcol.run(SPEC, AWKWARD, *COPY, out=out).ok()
        assert read_csv((featcol.folder / copy).read_bytes()) == [[c] for c in ["key", *CELLS]]


def test_passthrough_inline(featcol):
    want = [{"key": cell, "x": n} for n, cell in enumerate(CELLS, 1)]
    assert streamed(featcol.run(SPEC, AWKWARD, *COPY, out="-")) == want
    table = read_csv(featcol.run(SPEC, AWKWARD, *COPY, "-f", "csv", out="-").ok().stdout)
    assert table == [["key", "x.n"], *([row["key"], str(row["x"])] for row in want)]
    assert featcol.names() == {"spec.json", "input.csv"}


def test_passthrough_refusals(featcol):
    rows = "n,x\n1,2\n"
    featcol.run(SPEC, rows, "--passthrough", "x", out="-").fails(BAD_USAGE, "one name", "csv")
    featcol.run(SPEC, rows, "--passthrough", "n", "-f", "raw", out="-").fails(BAD_USAGE, "-o PATH")
    featcol.run(SPEC, rows, "--passthrough", "absent").fails(BAD_DATA, "absent")


def test_an_earlier_runs_copied_cells_are_pointed_out(featcol):
    assert (
        "earlier" not in featcol.run(SPEC, ROWS, "--passthrough", "user", out="a.npz").ok().stderr
    )
    assert "a.npz.passthrough.csv" in featcol.run(SPEC, ROWS, "-q", out="a.npz").ok().stderr


def share_of(cells, seed=0):
    for cell in cells:
        seed = seeded_xxh3(cell, seed)
    fraction = seed / 2**64
    return "train" if fraction < 0.7 else "valid" if fraction < 0.9 else "test"


@pytest.mark.parametrize(
    ("args", "shares"),
    [
        ([], [share_of([n, n, user]) for n, user in enumerate(USERS)]),
        (["--split-by", "user"], [share_of([user]) for user in USERS]),
        (["--split-by", "user", "--seed", 7], [share_of([user], 7) for user in USERS]),
    ],
    ids=["all cells", "one cell", "seeded"],
)
def test_split(featcol, args, shares):
    result = featcol.run(
        SPEC, ROWS, *SPLIT, *args, "--passthrough", "user", "-j3", env=SMALL_CHUNKS
    )
    for name in ("train", "valid", "test"):
        want = [n for n, share in enumerate(shares) if share == name]
        assert result.lists(f"{name}/x") == want
        assert json.loads(result.files[f"{name}/manifest.json"])["rows"] == len(want)
        assert read_csv(result.files[f"{name}/passthrough.csv"])[1:] == [[USERS[n]] for n in want]
        assert f"share {name}: {len(want)} rows" in result.stderr


def test_each_share_has_its_formats_ending(featcol):
    def names(*args, out="out"):
        return sorted(featcol.run(SPEC, ROWS, "--split", "a=0.5,b=0.5", *args, out=out).files)

    assert names("-f", "npz") == [".featcol.json", "a.npz", "b.npz"]
    assert names("-f", "csv") == [".featcol.json", "a.csv", "b.csv"]
    assert names(out="x.jsonl.gz") == [".featcol.json", "a.jsonl.gz", "b.jsonl.gz"]
    assert names("-f", "raw", "--passthrough", "n")[1:3] == ["a.bin", "a.bin.passthrough.csv"]
    assert names()[1:4] == ["a/.featcol.json", "a/manifest.json", "a/x.npy"]
    assert sorted(featcol.run(SPEC, ROWS).visible) == ["manifest.json", "x.npy"]


def test_the_limit_counts_all_shares_and_an_empty_one_is_written(featcol):
    result = featcol.run(SPEC, ROWS, *SPLIT, "--limit", 1)
    assert sorted(result.lists(f"{name}/x") for name in ("train", "valid", "test")) == [[], [], [0]]
    assert result.stderr.count("has no rows") == 2


def test_split_needs_a_path(featcol):
    featcol.run(SPEC, ROWS, *SPLIT, out="-").fails(BAD_USAGE, "-o PATH")


@pytest.mark.parametrize("stranger", ["notes.txt", "train/notes.txt", "more/x.npy"])
def test_a_split_folder_with_a_stranger_is_kept(featcol, stranger):
    featcol.run(SPEC, ROWS, *SPLIT).ok()
    featcol.write(f"out/{stranger}", "mine")
    before = read_tree(featcol.folder)
    featcol.run(SPEC, ROWS, *SPLIT).fails(BAD_USAGE, "no part of an earlier result")
    assert read_tree(featcol.folder) == before


def test_folders_that_only_look_like_a_split_are_kept(featcol):
    featcol.write("data/train.csv", "mine")
    featcol.run(SPEC, ROWS, *SPLIT, "-f", "csv", out="data").fails(BAD_USAGE, "train.csv")
    (featcol.folder / "runs").mkdir()
    featcol.run(SPEC, ROWS, out="runs/train").ok()
    featcol.run(SPEC, ROWS, *SPLIT, out="runs").fails(BAD_USAGE, "train")


def test_the_summary_file_has_the_counts(featcol):
    spec, rows = make_spec({"n": NUMERIC}), "n\nz\n" + "".join(f"{i}\n" for i in range(20))
    options = ["--on-error", "skip", "--summary", "counts.json"]
    counts = {"format_version": 1, "rows": 20, "skipped": 1}
    featcol.run(spec, rows, *options, out="a.csv").ok()
    assert json.loads((featcol.folder / "counts.json").read_text()) == counts

    shares = featcol.run(spec, rows, *options, "--split", "a=0.5,b=0.5")
    counts["shares"] = {name: len(shares[f"{name}/x"]) for name in "ab"}
    assert json.loads((featcol.folder / "counts.json").read_text()) == counts


def test_equal_rows_share_a_share_whatever_the_order_of_their_cells(featcol):
    def shares(*files, shards=1):
        found = {"train": [], "valid": [], "test": []}
        for shard in range(shards):
            command = ["run", "spec.json", *files, *SPLIT, "--shard", f"{shard}/{shards}"]
            out = featcol(*command, "-o", "out").ok().out
            for name, rows in found.items():
                rows += np.load(out / name / "x.npy").tolist()
        return found

    featcol.write("spec.json", SPEC)
    featcol.write("other.csv", "n,z\n")
    featcol.write("a.csv", ROWS)
    featcol.write("b.csv", "USER;n;row\n" + "".join(f"{u};{n};{n}\n" for n, u in enumerate(USERS)))
    twice = {name: rows * 2 for name, rows in shares("a.csv").items()}
    assert shares("a.csv", "b.csv") == twice
    assert shares("other.csv", "a.csv", "b.csv", shards=5) == twice


@pytest.mark.parametrize("names", [None, ["f", "a"]])
def test_passthrough_copies_the_files_own_cell_before_a_fields(featcol, names):
    spec = make_spec({"f": NUMERIC}, fields={"f": {"from": "a"}}, input=names and {"names": names})
    featcol.write("spec.json", spec)
    result = featcol("run", "spec.json", "--passthrough", "f", stdin="f,a\nkey,1\n")
    assert streamed(result) == [{"f": "key", "x": [1]}]


def test_passthrough_falls_back_on_the_fields_cell_in_all_files_or_none(featcol):
    featcol.write("spec.json", make_spec({"f": NUMERIC}, fields={"f": {"from": "a"}}))
    featcol.write("without.csv", "a\n01\n")
    featcol.write("with.csv", "f,a\nkey,1\n")
    command = ["run", "spec.json", "--passthrough", "f", "without.csv"]
    assert streamed(featcol(*command)) == [{"f": "01", "x": [1]}]
    featcol(*command, "with.csv").fails(BAD_DATA, "with.csv", '"f"', '"a"')
