"""Under a cap on memory, each stated limit refuses by name, and work below the limits fits."""

import gzip
import json
import shutil
import unicodedata
from collections import Counter

import pytest
from hashes import fingerprint
from support import BAD_DATA, BAD_SPEC, MIB, NUMERIC, SANITIZED, make_csv, make_spec

LIST = {"separator": "|"}
HASHED = {"type": "hash_bucket", "hash_bucket_size": 10**6}
ONE_HOT = {"type": "indicator", "column": "v"}
PLAIN = make_spec({"v": NUMERIC})
FLAT = (
    64 * MIB + 24 * MIB
)  # The cap counts the threads' stacks too, 8 MiB each and mostly untouched.
needs_cap = pytest.mark.skipif(SANITIZED, reason="shows nothing without a cap on memory")


@pytest.fixture(autouse=True)
def remove_large_files(tmp_path):
    """pytest would keep hundreds of megabytes from each of its last runs."""
    yield
    shutil.rmtree(tmp_path)


def run(featcol, spec, data, *args, memory=256 * MIB):
    return featcol.run(spec, data, "-j", 2, *args, memory=memory)


def repeated(start, block, times):
    """A small gzip file that unpacks to a huge text."""
    return gzip.compress(start) + gzip.compress(block, 1) * times


SPECS = {
    "columns in a group": (make_spec({"v{1..100001}": NUMERIC}), "100,000"),
    "columns in a vast group": (make_spec({"v{1..9000000000000}": NUMERIC}), "100,000"),
    "columns in many groups": (
        make_spec({f"v{i}_{{1..90000}}": NUMERIC for i in range(999)}),
        "100,000",
    ),
    "names": (PLAIN | {"input": {"names": ["v{1..9000000000}"]}}, "limit"),
    "dense row": (
        make_spec({"v": HASHED | {"hash_bucket_size": 2**24 + 1}, "c": ONE_HOT}, of=["c"]),
        "64 MiB",
    ),
    "vast dense row": (
        make_spec({"v": HASHED | {"hash_bucket_size": str(2**62)}, "c": ONE_HOT}, of=["c"]),
        "64 MiB",
    ),
    "sequence row": (
        make_spec({"v": HASHED}, "sequence", fields={"v": LIST}, length=2**23 + 1),
        "64 MiB",
    ),
    "random table": (
        make_spec(
            {
                "v": HASHED,
                "e": {
                    "type": "embedding",
                    "column": "v",
                    "dimension": 1074,
                    "initializer": "truncated_normal",
                },
            },
            of=["e"],
        ),
        "4 GiB",
    ),
    "nested json": (
        json.dumps(PLAIN)[:-1] + ', "description": ' + "[" * 10**5 + "]" * 10**5 + "}",
        "100 ",
    ),
    **{
        f"nested {name}": (
            make_spec({"v": NUMERIC | {"expr": left * 10**5 + "x" + right * 10**5}}),
            "100 ",
        )
        for name, left, right in [
            ("brackets", "(", ")"),
            ("signs", "-", ""),
            ("powers", "", "^x"),
            ("nots", "not ", ""),
        ]
    },
    "nested columns": (
        make_spec(
            {"c0": {"type": "vocabulary", "key": "v", "vocabulary_list": ["a"]}}
            | {
                f"c{i + 1}": {"type": "vocabulary", "key": "v", "vocabulary_of": f"c{i}"}
                for i in range(20000, -1, -1)
            },
            "ids",
            of=["c20001"],
        ),
        "100 ",
    ),
}


@pytest.mark.parametrize(("spec", "limit"), SPECS.values(), ids=SPECS)
def test_spec_past_a_limit(featcol, spec, limit):
    run(featcol, spec, "v\n1\n").fails(BAD_SPEC, limit)


def test_spec_too_large(featcol):
    spec = featcol.write("spec.json", PLAIN)
    with spec.open("r+b") as file:
        file.truncate(1024 * MIB)
    run(featcol, spec, "v\n1\n").fails(BAD_SPEC, "64 MiB")


def test_crosses_that_double_at_each_level(featcol):
    columns = {"c0": {"type": "crossed", "keys": ["v", "v"], "hash_bucket_size": 9}}
    columns |= {f"c{i + 1}": columns["c0"] | {"keys": [{"column": f"c{i}"}] * 2} for i in range(60)}
    run(featcol, make_spec(columns, "ids", of=["c60"]), "v\n1\n").fails(BAD_SPEC, "keys")


@pytest.mark.parametrize(("start", "filler"), [(b"", b"x"), (b"v\n1\n", b","), (b'v\n1\n"', b"\n")])
def test_endless_record(featcol, start, filler):
    data = repeated(start, filler * MIB, 1024)
    run(featcol, PLAIN, data, "--on-error", "skip").fails(
        BAD_DATA, "input.csv:3:" if start else "input.csv:1:", "16 MiB"
    )


def test_record_at_the_limit(featcol):
    spec, cell = make_spec({"v": HASHED}, "ids"), "x" * (16 * MIB - 1)
    assert run(featcol, spec, f"v\n{cell}\n").lists("x") == [[fingerprint(cell) % 10**6]]
    run(featcol, spec, f"v\n{cell}xx\n").fails(BAD_DATA, "input.csv:2:", "16 MiB")


@pytest.mark.parametrize(("keys", "items"), [(1, 2**20), (2, 2**10), (16, 2)])
def test_ids_in_a_row(featcol, keys, items):
    column = (
        HASHED if keys == 1 else {"type": "crossed", "keys": ["v"] * keys, "hash_bucket_size": 9}
    )
    spec = make_spec({"v": column}, "ragged", fields={"v": LIST})
    assert run(featcol, spec, make_csv(v=["a|" * items])).lists("x.offsets") == [0, items**keys]
    too_many = 16 if keys == 16 else items + 1  # 16^16 wraps around to 0.
    run(featcol, spec, make_csv(v=["a|" * too_many])).fails(BAD_DATA, "input.csv:2:", "limit")


def test_a_wide_spec_below_the_limit(featcol):
    numbers = range(1, 20001)
    data = ",".join(f"V{n}" for n in numbers) + "\n" + ",".join(map(str, numbers)) + "\n"
    assert run(featcol, make_spec({"v{1..20000}": NUMERIC}), data).lists("x") == [list(numbers)]


@needs_cap
def test_dense_output_100000_wide(featcol):
    spec = make_spec({"v": {"type": "identity", "num_buckets": 100000}, "c": ONE_HOT}, of=["c"])
    result = run(featcol, spec, make_csv(v=range(400)), memory=FLAT)
    assert [part.tolist() for part in result["x"].nonzero()] == [list(range(400))] * 2


@needs_cap
@pytest.mark.parametrize(("output", "rows"), [("sparse", 3000), ("dense", 30)])
def test_200_tags_over_a_million_buckets(featcol, output, rows):
    tags = [f"t{n}" for n in range(200)]
    spec = make_spec({"v": HASHED, "c": ONE_HOT}, output, fields={"v": LIST}, of=["c"])
    result = run(featcol, spec, make_csv(v=["|".join(tags)] * rows), memory=FLAT)
    last = (
        result.sparse("x")[-1]
        if output == "sparse"
        else [(i, n) for i, n in enumerate(result["x"][-1].tolist()) if n]
    )
    assert last == sorted(Counter(fingerprint(tag) % 10**6 for tag in tags).items())


@needs_cap
def test_short_rows_that_cross_into_many_ids(featcol):
    column = {"type": "crossed", "keys": ["v"] * 3, "hash_bucket_size": 9}
    spec = make_spec({"v": column}, "ragged", fields={"v": {"separator": ""}}, dtype="int8")
    assert (
        run(featcol, spec, make_csv(v=["a" * 30] * 600), memory=FLAT).lists("x.offsets")[-1]
        == 600 * 30**3
    )


@needs_cap
@pytest.mark.parametrize(
    ("row", "count"),
    [(b"1,\n", "rows"), (b"z," + b"x" * 500 + b"\n", "skipped")],
    ids=["good", "bad"],
)
def test_memory_does_not_grow_with_the_rows(featcol, row, count):
    block = 250000 if count == "rows" else 3000
    data = repeated(b"v,w\n", row * block, 64)
    spec = make_spec({"v": NUMERIC}, dtype="float64")
    result = run(featcol, spec, data, "--on-error", "skip", "--rejects", "/dev/null", memory=FLAT)
    assert result.manifest[count] == block * 64


MARKS = "\u0301\u0323"  # Out of their canonical order, so that they have to be sorted.


@pytest.mark.parametrize(
    ("form", "marks"),
    [
        ("nfc", MARKS * 128),
        ("nfc", "\u0344" * 128),  # Each stands for two.
        ("nfkc", "\uff9e" * 256),  # A letter that only this form makes a mark.
    ],
    ids=["plain", "double", "compatible"],
)
def test_combining_marks_in_a_row(featcol, form, marks):
    spec = make_spec({"v": HASHED}, "ids", fields={"v": {"normalize": form}})
    cell = f"a{marks}" * 3
    normal = unicodedata.normalize(form.upper(), cell).encode()
    assert run(featcol, spec, make_csv(v=[cell])).lists("x") == [[fingerprint(normal) % 10**6]]
    result = run(featcol, spec, make_csv(v=["a", cell + MARKS[0]]))
    result.fails(BAD_DATA, "input.csv:3:", "limit of 256 combining marks")


@pytest.mark.parametrize(("pairs", "form"), [(128, "nfkc"), (129, None), (10**6, None)])
def test_init_normalizes_only_what_run_can(featcol, pairs, form):
    data = make_csv(v=["\u00e9", "e\u0301"] * 10 + ["a" + MARKS * pairs])
    draft = json.loads(featcol("init", featcol.write("input.csv", data)).ok().stdout)
    assert draft.get("fields", {}).get("v", {}).get("normalize") == form
