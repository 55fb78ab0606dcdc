"""The distributions in the JSON report, and the histograms in a terminal."""

import os
import pty
from collections import Counter

import numpy as np
import pytest
from checking import check, check_spec, entry
from support import MIB, NUMERIC, SANITIZED, make_csv, make_spec

RANDOM = np.random.default_rng(19)


def distribution(featcol, column, cells, **field):
    spec = make_spec({"a": column}, "ragged" if column["type"] != "numeric" else "sparse")
    spec["fields"] = {"a": field}
    featcol.write("a.csv", make_csv(a=cells))
    return entry(check_spec(featcol, spec, "--data", "a.csv"))["distributions"]["a"]


@pytest.mark.parametrize(
    ("dtype", "values"),
    [
        ("float32", RANDOM.normal(size=30_000)),
        ("float64", RANDOM.lognormal(0, 5, 30_000)),
        ("float64", 1e9 + RANDOM.random(30_000)),
        ("float64", np.append(RANDOM.random(30_000), [-1e30, 1e30])),
        ("int64", RANDOM.integers(1_700_000_000, 1_700_086_400, 30_000)),
    ],
    ids=["normal", "long tail", "narrow", "outliers", "times"],
)
def test_numbers_are_cut_at_quantiles_and_counted_exactly(featcol, dtype, values):
    values = values.astype(dtype)
    found = distribution(featcol, NUMERIC, values.tolist(), dtype=dtype)
    edges, counts = np.array(found["bins"]["edges"]).astype(dtype), found["bins"]["counts"]
    assert (edges[0], edges[-1]) == (values.min(), values.max())
    assert counts == np.histogram(values, edges)[0].tolist()
    assert len(counts) == 20 and 0.04 < min(counts) / len(values) < max(counts) / len(values) < 0.06
    assert abs(np.mean(values < found["median"]) - 0.5) < 0.005


def test_a_frequent_number_has_a_bin_to_itself(featcol):
    found = distribution(featcol, NUMERIC, [0] * 900 + list(range(11, 111)), dtype="int64")
    assert found["bins"] == {"edges": [0, 1, 11, 61, 110], "counts": [900, 0, 50, 50]}
    assert found["median"] == 0


def test_numbers_are_counted_before_they_are_filled_and_scaled(featcol):
    column = NUMERIC | {"expr": "2 * x", "fill": 9, "center": 5, "scale": 3}
    found = distribution(featcol, column, [1, 2, "", 2])
    assert found["bins"] == {"edges": [2, 4, 4], "counts": [1, 2]}
    assert (found["missing"], found["median"]) == (1, 4)


def test_a_column_of_missing_numbers_has_no_bins(featcol):
    found = distribution(featcol, NUMERIC | {"fill": 0}, ["", ""])
    assert (found["missing"], found["median"]) == (2, None)
    assert found["bins"] == {"edges": [], "counts": []}


@pytest.mark.parametrize(
    "unknowns",
    [{}, {"num_oov_buckets": 3}, {"oov": "first"}, {"default_value": 1}, {"missing": "reserve"}],
    ids=str,
)
def test_words_are_told_from_the_unknown_and_the_missing(featcol, unknowns):
    column = {"type": "vocabulary", "vocabulary_list": ["x", "y", "z"], **unknowns}
    found = distribution(featcol, column, ["y|y|x", "q|y", "", "r", ""], separator="|")
    assert [(each["name"], each["count"]) for each in found["commonest"]] == [("y", 3), ("x", 1)]
    assert (found["words"], found["unknown"], found["missing"]) == (3, 2, 2)
    assert found["rest"]["counts"] == [0]


def test_an_integer_out_of_range_is_unknown(featcol):
    column = {"type": "identity", "num_buckets": 3, "default_value": 0}
    found = distribution(featcol, column, [0, 7, 8, ""])
    assert found["commonest"] == [{"id": 0, "name": "0", "count": 1}]
    assert (found["unknown"], found["missing"]) == (2, 1)


@pytest.mark.parametrize("size", [1000, 10**6, 2**62])
def test_the_commonest_of_many_ids_are_found(featcol, size):
    column = {"type": "hash_bucket", "hash_bucket_size": str(size)}
    found = distribution(featcol, column, np.random.default_rng(1).zipf(1.3, 50_000).tolist())
    truth = Counter(featcol.run(featcol.folder / "spec.json", featcol.folder / "a.csv")["x.values"])
    commonest = {int(each["id"]): each["count"] for each in found["commonest"]}
    assert list(commonest)[:10] == [number for number, _ in truth.most_common(10)]
    assert all(0 <= count - truth[number] <= 10 for number, count in commonest.items())
    assert sum(commonest.values()) + sum(found["rest"]["counts"]) == 50_000
    assert all(
        isinstance(each["id"], str) == (int(each["id"]) >= 2**53) for each in found["commonest"]
    )


MIXED = make_spec(
    {
        "n": NUMERIC,
        "h": {"type": "hash_bucket", "hash_bucket_size": 10**7},
        "i": {"type": "identity", "key": "h", "num_buckets": 5000, "modulo": True},
        "j": {"type": "identity", "key": "h", "num_buckets": 10**6, "default_value": 0},
    },
    "sparse",
)


def mixed_rows(count):
    random = np.random.default_rng(count)
    return [f"{n},{h}\n" for n, h in zip(random.lognormal(size=count), random.zipf(1.2, count))]


def test_the_report_depends_on_neither_threads_nor_order(featcol):
    featcol.write("spec.json", MIXED)
    rows, reports = mixed_rows(40_000), set()
    for threads, order in [(1, rows), (4, rows), (3, sorted(rows))]:
        featcol.write("a.csv", "n,h\n" + "".join(order))
        arguments = ["check", "spec.json", "--data", "a.csv", "-f", "json", "-j", threads]
        reports.add(featcol(*arguments, env={"FEATCOL_CHUNK_BYTES": 5000 * threads}).ok().stdout)
    assert len(reports) == 1 and len(reports.pop()) < 4 * 2000


@pytest.mark.skipif(SANITIZED, reason="shows nothing without a cap on memory")
def test_distinct_values_take_no_memory(featcol):
    ids = {"type": "identity", "num_buckets": 10**9}
    featcol.write("spec.json", make_spec({"n": NUMERIC, "h": ids}, "sparse"))
    featcol.write("a.csv", "n,h\n" + "".join(f"{n}.5,{n}\n" for n in range(2_000_000)))
    assert entry(check(featcol, "spec.json", "--data", "a.csv", "-j1", memory=16 * MIB))["rows"]


def in_terminal(featcol, *args, term="xterm"):
    reader, writer = pty.openpty()
    featcol.finish(featcol.start(*args, stdout=writer, env={"TERM": term})).ok()
    os.close(writer)
    with os.fdopen(reader, "rb", buffering=0) as terminal:
        return terminal.read(4096).decode().splitlines()


def test_only_a_terminal_gets_histograms(featcol):
    words = {"type": "vocabulary", "vocabulary_list": ["x", "y"]}
    featcol.write("spec.json", make_spec({"n": NUMERIC, "w": words}, "sparse"))
    featcol.write("a.csv", make_csv(n=[1] * 2 + [2] * 8 + [3] * 4, w=["y"] * 12 + ["x"] * 2))
    arguments = ["check", "spec.json", "--data", "a.csv"]
    heading, numbers, ids = in_terminal(featcol, *arguments)[1:]
    assert heading.endswith("collisions  histogram")
    assert numbers.endswith(f'  {"▂█▄":16}  column "n"') and ids.endswith(
        f'  {"█▂":16}  column "w"'
    )
    piped = featcol(*arguments).stdout.decode().splitlines()
    assert in_terminal(featcol, *arguments, term="dumb") == piped
    assert "".join(piped).isascii()
