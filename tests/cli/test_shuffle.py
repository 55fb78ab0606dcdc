"""`run --shuffle`: the rows of a plain run, in the order that docs/stored.md defines."""

import gzip
import json
import os
import random
import subprocess
import sys
from collections import Counter
from pathlib import Path

import pytest
from support import BAD_DATA, BAD_USAGE, BINARY, MIB, NUMERIC, SANITIZED, SYSTEM_FAILED, make_spec

ROWS = 1500
SPEC = {
    "version": 1,
    "fields": {"tags": {"separator": "|"}, "weights": {"separator": "|"}},
    "columns": {
        "n": NUMERIC,
        "gap": NUMERIC | {"fill": -1},
        "city": {"type": "hash_bucket", "hash_bucket_size": 150},
        "hot": {"type": "indicator", "column": "city"},
        "tags": {"type": "hash_bucket", "hash_bucket_size": 20},
        "weighted": {"type": "weighted", "column": "tags", "weight_key": "weights"},
        "vector": {
            "type": "embedding",
            "column": "city",
            "dimension": 20,
            "initializer": "truncated_normal",
        },
    },
    "outputs": {
        "label": {"type": "dense", "columns": ["n"], "dtype": "int16", "shape": []},
        "deep": {"type": "dense", "columns": ["gap", "hot", "vector"]},
        "csr": {"type": "sparse", "columns": ["city", "tags"]},
        "bag": {"type": "ragged", "columns": ["weighted"], "layout": "coo"},
        "steps": {"type": "sequence", "columns": ["tags"], "length": 3, "keep": "last"},
    },
}
HEADER = "n,gap,city,tags,weights\n"
NUMBERS = make_spec({"n": NUMERIC}, dtype="int32", shape=[])
# So little memory that these rows go to the disk, and are dealt again more than once.
SPILLS = {"FEATCOL_SHUFFLE_BYTES": 40_000, "FEATCOL_CHUNK_BYTES": 3000}


def make_lines():
    rng = random.Random(0)
    for n in range(ROWS):
        tags = "|".join(rng.choices("12345", k=300 if n == 7 else rng.randrange(4)))
        city = f"c{rng.randrange(99)}" * (100 if n == 9 else 1)
        yield f"{n},{rng.choice(['', 0, 2.5])},{city},{tags},{tags}\n"


LINES = list(make_lines())


def splitmix(state, number):
    """The generator's output of that number, from 0."""
    bits = (state + (number + 1) * 0x9E3779B97F4A7C15) % 2**64
    bits = (bits ^ bits >> 30) * 0xBF58476D1CE4E5B9 % 2**64
    bits = (bits ^ bits >> 27) * 0x94D049BB133111EB % 2**64
    return bits ^ bits >> 31


def shuffled(rows, seed=0, stream=0):
    state = splitmix(seed, stream)
    return [rows[i] for i in sorted(range(len(rows)), key=lambda i: splitmix(state, i))]


def count_to(rows):
    return "n\n" + "".join(f"{n}\n" for n in range(rows))


def written(folder):
    """What lies in the folder, unpacked."""
    return {
        str(path.relative_to(folder)): (gzip.decompress if path.suffix == ".gz" else bytes)(
            path.read_bytes()
        )
        for path in folder.rglob("[!.]*")
        if path.is_file()
    }


@pytest.mark.parametrize(
    "options",
    [
        "out",
        "out.npz",
        "out.safetensors",
        "out.tfrecord.gz",
        "out.tfrecord --fields",
        "out.jsonl",
        "out.csv --only label,deep",
        "out.svm -f libsvm --only label,csr",
        "out.raw -f raw --only deep",
    ],
)
def test_each_format_writes_what_it_would_for_the_rows_in_that_order(featcol, options):
    name, *options = [*options.split(), "--passthrough", "city,gap"]
    for folder in ("plain", "mixed"):
        (featcol.folder / folder).mkdir()
    featcol.run(SPEC, HEADER + "".join(shuffled(LINES)), *options, out=f"plain/{name}").ok()
    options += ["--shuffle", "-j3"]
    featcol.run(SPEC, HEADER + "".join(LINES), *options, out=f"mixed/{name}", env=SPILLS).ok()
    assert written(featcol.folder / "mixed") == written(featcol.folder / "plain") != {}


@pytest.mark.parametrize(
    ("threads", "chunk", "memory"), [(1, "", ""), (4, 500, 100_000), (40, 9000, 3_000_000)]
)
def test_the_order_follows_from_the_seed_alone(featcol, threads, chunk, memory):
    env = {"FEATCOL_CHUNK_BYTES": chunk, "FEATCOL_SHUFFLE_BYTES": memory}
    options = ["--shuffle", "--shuffle-seed", 5, "-j", threads]
    result = featcol.run(NUMBERS, count_to(30_000), *options, env=env)
    assert result.lists("x") == shuffled(range(30_000), 5)


def test_a_pipe_is_shuffled_into_a_pipe(featcol):
    featcol.write("spec.json", NUMBERS)
    env = SPILLS | {"TMPDIR": featcol.folder}
    lines = featcol("run", "spec.json", "--shuffle", stdin=count_to(5000), env=env).ok().stdout
    assert [json.loads(line)["x"] for line in lines.splitlines()] == shuffled(range(5000))
    assert featcol.names() == {"spec.json"}


def test_epochs_stay_apart_and_all_orders_are_alike(featcol):
    rows = featcol.run(NUMBERS, count_to(4), "--shuffle", "--epochs", 1200, "-j1")["x"]
    counts = Counter(map(tuple, rows.reshape(-1, 4).tolist()))
    assert {tuple(sorted(order)) for order in counts} == {(0, 1, 2, 3)} and len(counts) == 24
    assert sum((count - 50) ** 2 / 50 for count in counts.values()) < 49.7  # chi-square, p = 0.001


@pytest.mark.parametrize("limit", [0, 700, 2000, 4500])
def test_a_limit_chooses_the_rows_before_they_are_shuffled(featcol, limit):
    options = ["--shuffle", "--epochs", 3, "--limit", limit, "-j3"]
    sizes = [min(max(limit - 2000 * epoch, 0), 2000) for epoch in range(3)]
    assert featcol.run(NUMBERS, count_to(2000), *options, env=SPILLS).lists("x") == [
        row for epoch, size in enumerate(sizes) for row in shuffled(range(size), stream=epoch)
    ]


def test_shares_bad_rows_and_counts_are_those_of_a_plain_run(featcol):
    data = HEADER + "".join(line if n % 97 else f"x{line}" for n, line in enumerate(LINES))
    options = ["--split", "a=0.7,b=0.2,c=0.1", "--shard", "1/2", "--on-error", "skip", "-q"]
    plain = featcol.run(SPEC, data, *options, "--rejects", "plain.bad", out="plain")
    mixed = featcol.run(SPEC, data, *options, "--rejects", "mixed.bad", "--shuffle", env=SPILLS)
    rejects = (featcol.folder / "plain.bad").read_text()
    assert rejects and (featcol.folder / "mixed.bad").read_text() == rejects
    for number, share in enumerate("abc"):
        assert mixed.lists(f"{share}/label") == shuffled(plain.lists(f"{share}/label"), 0, number)
        manifests = [json.loads(each.files[f"{share}/manifest.json"]) for each in (plain, mixed)]
        for tensor in (tensor for each in manifests for tensor in each["tensors"].values()):
            del tensor["xxh3"]
        assert manifests[0] == manifests[1]


@pytest.mark.parametrize("options", ["-f jsonl --passthrough m.word", "-f tfrecord --fields"])
def test_rows_are_joined_and_chosen_before_they_are_shuffled(featcol, options):
    featcol.write("table.csv", "n,word\n" + "".join(f"{n},w{n % 7}\n" for n in range(0, 2000, 2)))
    word = {"type": "hash_bucket", "key": "m.word", "hash_bucket_size": 9}
    fields = {"n": {"dtype": "int64"}, "m.word": {"default": "none"}}
    spec = make_spec({"n": NUMERIC, "word": word}, "sparse", fields=fields)
    spec["joins"] = {"m": {"file": "table.csv", "key": "n"}}
    choice = ["--where", 'n > 99 and m.word != "w3"', "--sample", 0.5]
    chosen = featcol.run(spec, count_to(2000), *choice, "--passthrough", "n", out="chosen")
    header, *lines = chosen.files["passthrough.csv"].decode().splitlines(keepends=True)
    wanted = featcol.run(spec, header + "".join(shuffled(lines)), *options.split(), out="plain")
    mixed = featcol.run(spec, count_to(2000), *choice, *options.split(), "--shuffle", env=SPILLS)
    assert len(lines) > 500 and mixed.ok().out.read_bytes() == wanted.ok().out.read_bytes()


def test_a_row_that_the_format_cannot_hold_is_bad_at_its_line(featcol):
    spec = make_spec({"v": NUMERIC | {"fill": 0}}, fields={"v": {"from": ["a", "b"]}})
    result = featcol.run(spec, "a,b\n1,2\n1,\n", "--fields", "--shuffle", out="out.tfrecord")
    result.fails(BAD_DATA, "input.csv:3", "cannot say")


def test_a_seed_needs_a_shuffle(featcol):
    featcol.run(NUMBERS, "n\n1\n", "--shuffle-seed", 1).fails(BAD_USAGE, "needs --shuffle")


def test_only_a_large_input_needs_the_disk(featcol):
    featcol.write("spec.json", NUMBERS)
    arguments, nowhere = ["run", "spec.json", "--shuffle"], {"TMPDIR": "nowhere"}
    featcol(*arguments, stdin=count_to(20_000), env=nowhere).ok()
    featcol(*arguments, stdin=count_to(20_000), env=nowhere | SPILLS).fails(
        SYSTEM_FAILED, "cannot write a scratch file in nowhere: No such file", "; set TMPDIR"
    )


def test_a_full_disk_is_named_and_nothing_is_left(featcol):
    result = featcol.run(NUMBERS, count_to(20_000), "--shuffle", env=SPILLS, file_size=100_000)
    result.fails(SYSTEM_FAILED, "cannot write a scratch file beside out: ", "more room")
    assert featcol.names() == {"spec.json", "input.csv"}


def test_a_killed_shuffle_leaves_no_scratch_file(featcol):
    featcol.write("spec.json", NUMBERS)
    process = featcol.start("run", "spec.json", "--shuffle", env=SPILLS | {"TMPDIR": "."})
    process.stdin.write(count_to(50_000).encode())
    process.stdin.close()
    assert process.stdout.read(1)  # It now waits for the rest to be read.
    held = [os.readlink(path) for path in Path(f"/proc/{process.pid}/fd").iterdir()]
    with process:
        process.kill()
    assert any(name.startswith(f"{featcol.folder}/.featcol-") for name in held)
    assert featcol.names() == {"spec.json"}


# From a small process, since a child's peak begins at its parent's size.
PEAK = """import resource, subprocess, sys
subprocess.run(sys.argv[1:], check=True, stdout=subprocess.DEVNULL)
print(resource.getrusage(resource.RUSAGE_CHILDREN).ru_maxrss * 1024)"""


@pytest.mark.skipif(SANITIZED, reason="a sanitizer takes memory of its own")
@pytest.mark.parametrize(("rows", "cell", "width"), [(40, 8 * MIB, 1), (40, 1, 4 * MIB)])
def test_wide_rows_on_many_threads_take_little_memory(featcol, rows, cell, width):
    columns = {"a": {"type": "hash_bucket", "hash_bucket_size": width}}
    featcol.write(
        "spec.json", make_spec(columns | {"b": {"type": "indicator", "column": "a"}}, of=["b"])
    )
    featcol.write("row.gz", gzip.compress(b"a\n" + b"x" * cell + b"\n", 1))
    command = [BINARY, "run", "spec.json", *["row.gz"] * rows, "-fraw", "-j64", "--shuffle"]
    peak = subprocess.check_output([sys.executable, "-c", PEAK, *command], cwd=featcol.folder)
    assert int(peak) < 128 * MIB
