"""count, target_mean, and a numeric column of another, against exact fractions in Python."""

import json
import os
import random
import shutil
from collections import Counter
from fractions import Fraction
from pathlib import Path

import numpy as np
import pytest
import test_fault_sweeps
from fitting import VOCABULARY, ZSCORE, fit, fitted_columns, quantiles, words
from hashes import cross, fingerprint, xxh3
from support import BAD_DATA, BAD_SPEC, MIB, NUMERIC, ROOT, Featcol, make_csv, make_spec

FITTED = Path("fitted/spec.json")
COUNT = {"type": "count", "column": "item", "fit": {}}
MEAN = {"type": "target_mean", "column": "item", "target": "y", "fold_by": "user", "fit": {}}
CROSS = {"type": "crossed", "keys": [{"column": "item"}, "shop"], "hash_bucket_size": 2**40}
CHAIN = {
    "item": VOCABULARY | {"num_oov_buckets": 3, "fit": {"min_count": 2}},
    "seen": COUNT,
    "rate": MEAN,
    "z": ZSCORE | {"column": "seen", "expr": "log(x)"},
}


def spec_of(columns, of=("seen", "rate"), **fields):
    fields = {"y": {"dtype": "float64"}} | fields
    return make_spec({"y": NUMERIC} | columns, fields=fields, of=list(of), dtype="float64")


def make_rows(count, seed, items=30):
    rng = random.Random(seed)
    return {
        "user": [rng.choice(["", *range(-1, 20)]) for _ in range(count)],
        "item": [f"i{int(rng.random() ** 3 * items)}" for _ in range(count)],
        "shop": [rng.choice("ab") for _ in range(count)],
        "y": [rng.choice(["", 0, 1, -2.5, rng.gauss(0, 1)]) for _ in range(count)],
    }


def without_target(rows):
    return make_csv(**{name: cells for name, cells in rows.items() if name != "y"})


def expected(ids, rows, asked_ids, asked, folds=5, smoothing=20):
    """The count and the target's mean of each asked row. Rows come with lists of their ids."""
    counts = Counter(each for row in ids for each in row)
    taught = [
        (row, xxh3(user) % folds, Fraction(y))
        for row, user, y in zip(ids, rows["user"], rows["y"], strict=True)
        if y != ""
    ]
    values = []
    for row, user in zip(asked_ids, asked["user"], strict=True):
        others = [(r, y) for r, fold, y in taught if folds == 1 or fold != xxh3(user) % folds]
        overall = sum(y for _, y in others) / len(others)
        means = []
        for each in row:
            own = [y for r, y in others for _ in range(r.count(each))]
            weight = len(own) + smoothing
            means.append((sum(own) + smoothing * overall) / weight if weight else overall)
        seen = sum(counts[each] for each in row) / max(len(row), 1)
        values.append([seen, float(sum(means) / len(means) if row else overall)])
    return values


def assert_close(result, values):
    np.testing.assert_allclose(result["x"][:, :2], values, rtol=1e-12, atol=1e-15)


def ids_in(known, buckets, cells):
    """OOV buckets get numbers that do not depend on the count of words."""

    def id_of(word):
        return [word] if word in known else [fingerprint(word) % buckets] if buckets else []

    return [[each for word in cell.split("|") if word for each in id_of(word)] for cell in cells]


def run_round(featcol, spec, data, *args, out):
    """Three shards, merged as a tree."""
    for i in range(3):
        featcol("fit", spec, data, "--shard", f"{i}/3", "--partial", "-o", f"{i}.s", *args).ok()
    featcol("fit", spec, "--merge", "2.s", "0.s", "--partial", "-o", "pair.s", *args).ok()
    return featcol("fit", spec, "--merge", "1.s", "pair.s", "-o", out, *args).ok()


@pytest.mark.parametrize(
    ("folds", "smoothing", "buckets", "dtype"),
    [(5, 20, 0, "string"), (3, 0, 2, "int64"), (1, Fraction(5, 2), 0, "string")],
)
def test_values_follow_the_formula(featcol, folds, smoothing, buckets, dtype):
    rows, asked = make_rows(150, 1), make_rows(40, 2, items=45)
    for table in rows, asked:
        items = table["item"]
        table["item"] = ["|".join(items[i : i + i % 4]) for i in range(len(items))]
    columns = {
        "item": {"type": "vocabulary", "num_oov_buckets": buckets, "fit": {"max_size": 20}},
        "seen": COUNT,
        "rate": MEAN | {"folds": folds, "fit": {"smoothing": float(smoothing)}},
    }
    spec = spec_of(columns, item={"separator": "|"}, user={"dtype": dtype})
    known = words(fit(featcol, spec, make_csv(**rows)), "item")
    ids, asked_ids = (ids_in(known, buckets, table["item"]) for table in (rows, asked))
    values = expected(ids, rows, asked_ids, asked, folds, smoothing)
    assert_close(featcol.run(FITTED, without_target(asked)), values)


def test_a_joined_column_may_be_folded_by_its_key(featcol):
    rows = make_rows(150, 13)
    featcol.write("users.csv", make_csv(user=range(15), job=[i % 4 for i in range(15)]))
    columns = {"item": VOCABULARY | {"key": "u.job"}, "seen": COUNT, "rate": MEAN}
    spec = spec_of(columns) | {"joins": {"u": {"file": "users.csv", "key": "user"}}}
    where = ["--where", "shop == 'a'"]
    whole = fit(featcol, spec, make_csv(**rows), *where)
    run_round(featcol, "spec.json", "input.csv", *where, out="1")
    last = run_round(featcol, "1/unfinished.json", "input.csv", *where, out="2")
    assert last.files == whole.files
    kept = {name: [c for c, shop in zip(rows[name], rows["shop"]) if shop == "a"] for name in rows}
    ids = [[user % 4] if user in range(15) else [] for user in kept["user"]]
    assert_close(featcol.run(FITTED, make_csv(user=kept["user"])), expected(ids, kept, ids, kept))


def test_but_fit_warns_if_it_is_that_key_by_another_name(featcol):
    featcol.write("users.csv", make_csv(user=range(15), name=range(100, 115), job=[0, 1, 2] * 5))
    for cell, warns in ("u.name", True), ("u.job", False):
        spec = spec_of({"item": VOCABULARY | {"key": cell}, "seen": COUNT, "rate": MEAN})
        spec["joins"] = {"u": {"file": "users.csv", "key": "user"}}
        result = fit(featcol, spec, make_csv(**make_rows(150, 13))).ok()
        assert ("all its rows in one fold" in result.stderr) == warns


def test_a_huge_cross_takes_memory_only_for_its_ids(featcol):
    rows, asked = make_rows(150, 3), make_rows(30, 4)
    both = {"type": "crossed", "keys": ["item", "shop"], "hash_bucket_size": 2**52}
    columns = {"both": both, "seen": COUNT | {"column": "both"}, "rate": MEAN | {"column": "both"}}
    fit(featcol, spec_of(columns), make_csv(**rows), "-j1", memory=64 * MIB).ok()
    ids, asked_ids = (
        [cross([[item], [shop]], 2**52) for item, shop in zip(table["item"], table["shop"])]
        for table in (rows, asked)
    )
    result = featcol.run(FITTED, without_target(asked), "-j1", memory=64 * MIB)
    assert_close(result, expected(ids, rows, asked_ids, asked))


def test_sums_are_exact_in_any_order(featcol):
    rng = random.Random(5)
    wild = [rng.gauss(0, 1) * 10.0 ** rng.randint(-320, 280) for _ in range(9000)]
    pairs = [(i % 7, sign * y) for i, y in enumerate(wild) for sign in (1, -1)]
    left = [0.1, -(2.0**64), 5e-324, 3.0, -1e-300, 1e280, 0.0]
    pairs += enumerate(left)
    columns = {
        "item": {"type": "identity", "num_buckets": 7},
        "rate": MEAN | {"folds": 1, "fit": {"smoothing": 0}},
    }
    results = []
    for order in sorted(pairs, key=lambda pair: abs(pair[1])), rng.sample(pairs, len(pairs)):
        data = make_csv(item=[item for item, _ in order], y=[y for _, y in order])
        threads = f"-j{1 + 2 * len(results)}"
        results.append(fit(featcol, spec_of(columns, ["rate"]), data, threads).files)
    assert results[0] == results[1] == run_round(featcol, "spec.json", "input.csv", out="o").files
    counts = Counter(item for item, _ in pairs)
    means = featcol.run(FITTED, make_csv(item=range(7))).lists("x")
    assert means == [[y / counts[item]] for item, y in enumerate(left)]


def test_a_chain_is_learnt_a_pass_at_a_time(featcol):
    rows = make_rows(200, 6)
    columns = CHAIN | {"group": quantiles(2, column="z"), "size": COUNT | {"column": "group"}}
    spec = spec_of(columns, ["seen", "z", "size"])
    fitted = fit(featcol, spec, make_csv(**rows))
    ids = [row[0] for row in ids_in(words(fitted, "item"), 3, rows["item"])]
    logs = np.log([ids.count(each) for each in ids])
    is_high = logs >= np.sort(logs)[100]
    sizes = np.where(is_high, is_high.sum(), 200 - is_high.sum())
    wanted = np.stack([np.exp(logs), (logs - logs.mean()) / logs.std(), sizes], axis=1)
    np.testing.assert_allclose(featcol.run(FITTED, make_csv(**rows))["x"], wanted, rtol=1e-12)
    assert fit(featcol, FITTED, Path("input.csv"), out="again").files == fitted.files


@pytest.mark.parametrize("flags", [[], ["--extend"]])
@pytest.mark.parametrize("extends", [False, True])
def test_rounds_give_the_files_of_one_fit(featcol, extends, flags):
    spec = spec_of(CHAIN, ["seen", "rate", "z"])
    first, start = [], Path("spec.json")
    fit(featcol, spec, make_csv(**make_rows(100, 7))).ok()
    if extends:  # with a column to fit afresh, so that there are three rounds again
        spec = json.loads((featcol.folder / FITTED).read_bytes())
        del spec["columns"]["z"]["center"]
        featcol.write(FITTED, spec)
        first, start = ["--extend"], FITTED
    whole = fit(featcol, start, make_csv(**make_rows(100, 8, items=60)), *first, out="whole")
    assert b"counted" not in whole.files["spec.json"]
    run_round(featcol, start, "input.csv", *first, out="1")
    featcol.run(Path("1/unfinished.json"), Path("input.csv")).fails(BAD_SPEC, "awaits")
    run_round(featcol, "1/unfinished.json", "input.csv", *flags, out="2")
    result = run_round(featcol, "2/unfinished.json", "input.csv", *flags, out="3")
    assert result.files == whole.files
    shutil.copy(featcol.folder / "2/unfinished.json", featcol.folder / "2/renamed.json")
    result = fit(featcol, Path("2/renamed.json"), Path("input.csv"), *flags, out="3")
    assert result.files == whole.files


def test_an_unfinished_spec_without_counts_goes_on_too(featcol):
    spec = make_spec({"a": ZSCORE, "b": ZSCORE | {"column": "a", "expr": "x * x"}})
    whole = fit(featcol, spec, make_csv(a=range(9)))
    run_round(featcol, "spec.json", "input.csv", out="1")
    assert run_round(featcol, "1/unfinished.json", "input.csv", out="2").files == whole.files


@pytest.mark.parametrize("members", [{}, {"oov": "first"}, {"missing": "reserve"}])
def test_extending_adds_rows_and_moves_the_sums_of_buckets(featcol, members):
    old, new, asked = make_rows(80, 9), make_rows(120, 10, items=60), make_rows(40, 11, items=90)
    columns = CHAIN | {"item": CHAIN["item"] | members}
    before = fit(featcol, spec_of(columns), make_csv(**old))
    after = fit(featcol, FITTED, make_csv(**new), "--extend", out="more")
    assert len(words(after, "item")) > len(words(before, "item"))
    assert fitted_columns(after)["z"] == fitted_columns(before)["z"]
    ids = ids_in(words(before, "item"), 3, old["item"])
    ids += ids_in(words(after, "item"), 3, new["item"])
    both = {name: old[name] + new[name] for name in old}
    values = expected(ids, both, ids_in(words(after, "item"), 3, asked["item"]), asked)
    assert_close(featcol.run(Path("more/spec.json"), without_target(asked)), values)


def fit_and_edit_target(featcol, section, name, members):
    """A mean of `twice`, which reads the column `y`, which reads the field `y`."""
    columns = {
        "item": {"type": "identity", "num_buckets": 2},
        "twice": {"type": "numeric", "column": "y", "expr": "x * 2"},
        "other": {"type": "numeric", "key": "z"},
        "rate": MEAN | {"target": "twice", "folds": 1, "fit": {"smoothing": 0}},
    }
    fitted = fit(featcol, spec_of(columns, ["rate"]), make_csv(item=[0, 1], y=[1, 2], z=[0, 0]))
    spec = json.loads(fitted.ok().files["spec.json"])
    spec[section][name] |= members
    featcol.write(FITTED, spec)
    return spec


NEXT_DAY = make_csv(item=[0], y=[3], z=[5])


def means_after(featcol, *args, data=NEXT_DAY):
    fit(featcol, FITTED, data, *args, out="more").ok()
    return featcol.run(Path("more/spec.json"), make_csv(item=[0, 1])).lists("x")


@pytest.mark.parametrize(
    ("section", "name", "members"),
    [
        ("columns", "rate", {"target": "other"}),
        ("columns", "twice", {"expr": "x * 3"}),
        ("columns", "twice", {"scale": 2}),
        ("columns", "y", {"key": "z"}),
        ("columns", "y", {"fill": 0}),
        ("fields", "y", {"from": "z"}),
        ("fields", "y", {"default": 0}),
        ("fields", "y", {"map": {"3": 1}}),
    ],
)
def test_sums_do_not_gain_the_rows_of_another_target(featcol, section, name, members):
    fit_and_edit_target(featcol, section, name, members)
    assert featcol.run(FITTED, make_csv(item=[0, 1])).lists("x") == [[2], [4]]
    said = ['"rate"', "has changed", '"sums_file"', '"target_checksum"']
    fit(featcol, FITTED, NEXT_DAY, "--extend", out="more").fails(BAD_SPEC, *said)
    fit(featcol, FITTED, NEXT_DAY, out="afresh").ok()
    fit(featcol, FITTED, NEXT_DAY, "--extend", "--partial", out="s").ok()
    featcol("fit", FITTED, "--merge", "s", "--extend", "-o", "more").fails(BAD_SPEC, *said)
    assert "more" not in featcol.names()


@pytest.mark.parametrize(
    ("member", "means"), [("target_checksum", [[6], [4]]), ("sums_file", [[10], [10]])]
)
def test_the_ways_past_a_changed_target(featcol, member, means):
    spec = fit_and_edit_target(featcol, "fields", "y", {"from": "z"})
    del spec["columns"]["rate"][member]
    featcol.write(FITTED, spec)
    assert means_after(featcol, "--extend") == means
    assert b"target_checksum" in (featcol.folder / "more/spec.json").read_bytes()


@pytest.mark.parametrize(
    ("members", "data", "flags"),
    [
        ({"description": "doubled", "expr": "(x*2)"}, NEXT_DAY, []),
        ({}, "z;y;item\n5;3,0;0\n", ["--decimal", ","]),
        ({}, "3,5,0\n", ["--header", "no", "--names", "y,z,item"]),
    ],
)
def test_a_target_is_the_same_however_it_is_spelt_or_read(featcol, members, data, flags):
    spec = fit_and_edit_target(featcol, "columns", "twice", members)
    featcol.write(FITTED, spec | {"input": {"na_values": ["?"]}})
    assert means_after(featcol, "--extend", *flags, data=data) == [[4], [4]]


def test_a_target_that_is_itself_extended_stays_the_same(featcol):
    columns = {
        "item": {"type": "identity", "num_buckets": 2},
        "seen": COUNT,
        "rate": MEAN | {"target": "seen", "folds": 1, "fit": {"smoothing": 0}},
    }
    fit(featcol, make_spec(columns, of=["rate"]), make_csv(item=[0, 1])).ok()
    assert means_after(featcol, "--extend") == [[1.5], [1]]


def test_a_target_may_end_a_long_chain_of_columns_that_repeat_x(featcol):
    columns = {"item": {"type": "identity", "num_buckets": 2}, "c0": NUMERIC | {"key": "y"}}
    for n in range(1, 40):
        columns[f"c{n}"] = NUMERIC | {"column": f"c{n - 1}", "expr": "(x + y + x) / 3"}
    columns["rate"] = MEAN | {"target": "c39", "folds": 1, "fit": {"smoothing": 0}}
    fit(featcol, make_spec(columns, of=["rate"]), make_csv(item=[0, 1], y=[1, 2])).ok()
    assert means_after(featcol, "--extend") == [[2], [2]]


def test_a_stored_mean_is_still_extended(featcol):
    """The README beside it gives its rows."""
    shutil.copytree(ROOT / "tests/stored/fitted-mean-1", featcol.folder / FITTED.parent)
    data = make_csv(item=[0, 1], answer=["no", "yes"], weight=[1, 12])
    assert means_after(featcol, "--extend", data=data) == [[1], [3]]


def test_extending_spares_a_trained_table(featcol):
    featcol.write("table.npy", np.zeros((2, 1)))
    table = {"type": "embedding", "column": "item", "dimension": 1, "weights": "table.npy"}
    spec = make_spec({"item": VOCABULARY, "seen": COUNT, "e": table}, of=["seen", "e"])
    fit(featcol, spec, make_csv(item="aa")).ok()
    result = fit(featcol, FITTED, make_csv(item="abc"), "--extend", out="more")
    assert "replace a table" in result.ok().stderr
    featcol.write("more/e.npy", np.zeros((4, 1)))
    result = featcol.run(Path("more/spec.json"), make_csv(item="abz"))
    assert result.lists("x") == [[3, 0], [1, 0], [0, 0]]


def test_a_cross_is_extended_only_if_its_ids_stay(featcol):
    def start(**members):
        columns = {"item": VOCABULARY | members, "both": CROSS, "n": COUNT | {"column": "both"}}
        fit(featcol, make_spec(columns, of=["n"]), make_csv(item="aab", shop="ppq")).ok()

    new, more = make_csv(item="ac", shop="pp"), Path("more/spec.json")
    start()
    fit(featcol, FITTED, new, "--extend", out="more").fails(BAD_SPEC, 'cross "both"', '"first"')
    fit(featcol, FITTED, new, "--extend", "--partial", out="s").ok()
    featcol("fit", FITTED, "--merge", "s", "--extend", "-o", "more").fails(BAD_SPEC, "cross")
    assert "more" not in featcol.names()
    fit(featcol, FITTED, make_csv(item="a", shop="p"), "--extend", out="more").ok()
    assert featcol.run(more, new).lists("x") == [[3], [0]]
    start(oov="first")
    fit(featcol, FITTED, new, "--extend", out="more").ok()
    assert featcol.run(more, new).lists("x") == [[3], [1]]


def test_sums_go_when_their_ids_are_fitted_afresh(featcol):
    spec = make_spec({"item": VOCABULARY, "seen": COUNT}, of=["seen"])
    spec = json.loads(fit(featcol, spec, make_csv(item="aaab")).files["spec.json"])
    del spec["columns"]["item"]["vocabulary_file"]
    featcol.write(FITTED, spec)
    fit(featcol, FITTED, make_csv(item="bba"), "--extend", out="more").ok()
    assert featcol.run(Path("more/spec.json"), make_csv(item="ab")).lists("x") == [[1], [2]]


def test_learnt_files_are_not_taken_for_those_beside_the_spec(featcol):
    featcol.write("item.txt", "b\n")
    listed = {"type": "vocabulary", "key": "item", "vocabulary_file": "item.txt"}
    columns = {"item": VOCABULARY, "v": listed, "seen": COUNT, "n": COUNT | {"column": "v"}}
    fit(featcol, make_spec(columns, of=["seen", "n"]), make_csv(item="aab")).ok()
    assert featcol.run(FITTED, make_csv(item="ab")).lists("x") == [[2, 0], [1, 1]]


def test_every_pass_leaves_out_the_same_rows(featcol):
    columns = {"item": VOCABULARY, "seen": COUNT, "rate": MEAN | {"folds": 1}}
    columns["z"] = ZSCORE | {"column": "seen", "expr": "x * w"}
    spec = spec_of(columns, ["seen", "rate", "z"])
    good = {"item": list("aab"), "y": [1, "", 0], "w": [1, 2, 3]}
    bad = {"item": list("cb"), "y": ["bad", 1], "w": [1, ""]}
    clean = fit(featcol, spec, make_csv(**good)).files
    data = make_csv(**{name: good[name] + bad[name] for name in good})
    result = fit(featcol, spec, data, "--on-error", "skip")
    assert result.files == clean and "skipped 2 bad rows" in result.stderr


def test_a_missing_target_is_a_bad_row_if_an_output_needs_it(featcol):
    spec = spec_of({"item": VOCABULARY, "rate": MEAN | {"folds": 1}}, ["rate", "y"])
    fit(featcol, spec, make_csv(item="ab", y=[1, ""])).fails(BAD_DATA, "input.csv:3", "missing")


def test_a_fitted_target_comes_first(featcol):
    rate = MEAN | {"folds": 1, "fit": {"smoothing": 0}}
    spec = spec_of({"y": ZSCORE, "item": VOCABULARY, "rate": rate}, ["rate"])
    fit(featcol, spec, make_csv(item="aabb", y=[0, 0, 4, 4])).ok()
    assert featcol.run(FITTED, make_csv(item="abc")).lists("x") == [[-1], [1], [0]]


def test_a_numeric_column_reads_another(featcol):
    columns = {
        "a": {"type": "numeric", "expr": "x * 2", "fill": "nan"},
        "b": {"type": "numeric", "column": "a", "expr": "x + a", "fill": -1},
        "c": {"type": "numeric", "column": "b", "center": 1, "scale": 2},
    }
    data = make_csv(a=[3, ""])
    assert featcol.run(make_spec(columns, of=["b", "c"]), data).lists("x") == [[9, 4], [-1, -1]]
    del columns["b"]["fill"]
    featcol.run(make_spec(columns), data).fails(BAD_DATA, 'column "a": the value is missing')


def test_a_stand_in_selects_no_branch(featcol):
    chosen = {"type": "numeric", "column": "seen", "expr": "where(x > 0, 1 / x, other)"}
    spec = make_spec({"item": VOCABULARY, "seen": COUNT, "c": chosen}, of=["c"])
    fit(featcol, spec, make_csv(item="aa", other=["", ""])).ok()
    assert featcol.run(FITTED, make_csv(item="az", other=["", 7])).lists("x") == [[0.5], [7]]


def test_fits_that_cannot_succeed(featcol):
    spec = spec_of({"item": VOCABULARY, "rate": MEAN}, ["rate"])
    fit(featcol, spec, make_csv(item="ab", user="uu", y=[0, 1])).fails(BAD_DATA, "one fold")
    fit(featcol, spec, make_csv(item="ab", user="uv", y=["", ""])).fails(BAD_DATA, "no values")
    huge = make_csv(item="a" * 9, user=range(9), y=[1e308] * 9)
    fit(featcol, spec, huge).fails(BAD_SPEC, "too large")
    shared = {"type": "vocabulary", "column": "seen", "vocabulary_of": "item"}
    columns = {"item": VOCABULARY, "seen": COUNT, "again": shared}
    spec = make_spec(columns, "sparse", fields={"item": {"dtype": "int64"}})
    fit(featcol, spec, make_csv(item=[1])).fails(BAD_SPEC, '"seen" can never be fitted')
    assert "fitted" not in featcol.names()


@pytest.mark.parametrize(
    ("column", "mention"),
    [
        (COUNT | {"column": "y"}, "must be categorical"),
        ({"type": "count", "column": "item"}, '"fit"'),
        (MEAN | {"target": "item"}, '"target" must be numeric'),
        (MEAN | {"target": "many"}, "one number a row"),
        (MEAN | {"target": "rate"}, "cycle"),
        ({name: MEAN[name] for name in MEAN if name != "fold_by"}, 'needs "fold_by"'),
        (MEAN | {"fold_by": "item"}, "depends on"),
        (MEAN | {"column": "both", "fold_by": "alias"}, "depends on"),
        (MEAN | {"fold_by": "y"}, "float"),
        (MEAN | {"fold_by": "many"}, "single value"),
        (MEAN | {"folds": 0}, '"folds"'),
        (MEAN | {"fit": {"smoothing": -1}}, '"smoothing"'),
        (NUMERIC | {"column": "item"}, "must be numeric"),
        (NUMERIC | {"column": "y", "key": "y"}, '"key"'),
        (NUMERIC | {"column": "y", "expr": 'x == "1"'}, 'the column "y" against a text'),
        (NUMERIC | {"column": "many", "expr": 'x == "1"'}, 'the column "many" against a text'),
    ],
)
def test_spec_errors(featcol, column, mention):
    columns = {"item": VOCABULARY, "both": CROSS, "many": NUMERIC, "rate": column}
    fields = {"many": {"separator": "|", "dtype": "int64"}, "alias": {"from": "shop"}}
    featcol.write("spec.json", spec_of(columns, ["rate"], **fields))
    featcol("describe", "spec.json").fails(BAD_SPEC, 'column "rate"', mention)


@pytest.fixture
def fitted(featcol):
    columns = {"item": VOCABULARY, "seen": COUNT, "rate": MEAN}
    return fit(featcol, spec_of(columns), make_csv(**make_rows(40, 12))).ok()


def edit(featcol, result, column, **members):
    spec = json.loads(result.files["spec.json"])
    spec["columns"][column] |= members
    featcol.write(FITTED, spec)


def test_damaged_and_swapped_sums_are_refused(featcol, fitted):
    files = fitted.files
    whole = files["rate.sums"]
    other = fit(featcol, FITTED, Path("input.csv"), "--extend", out="more").files["rate.sums"]
    for wrong in [b"", whole[:-8], whole[:-1] + b"\1", files["seen.sums"], other]:
        featcol.write("fitted/rate.sums", wrong)
        featcol.run(FITTED, Path("input.csv")).fails(BAD_SPEC, "fitted/rate.sums", "damaged")
    forged = {
        b"featcol sums 2" + whole[14:]: "newer",
        files["seen.sums"]: '"type"',
        whole[:30]: "other ids",
        whole[:-8]: "damaged",
        whole[:48] + b"\xff" + whole[49:]: "damaged",  # the count of limbs
        whole[:64] + b"\5" + whole[65:]: "damaged",  # a fold
    }
    for wrong, mention in forged.items():
        featcol.write("fitted/rate.sums", wrong)
        edit(featcol, fitted, "rate", checksum=f"{xxh3(wrong):016x}")
        featcol.run(FITTED, Path("input.csv")).fails(BAD_SPEC, "fitted/rate.sums", mention)


HASHED = {"type": "hash_bucket", "key": "item", "hash_bucket_size": 100}
PAIR = {"type": "crossed", "keys": ["item", "shop"], "hash_bucket_size": 100}


@pytest.mark.parametrize(
    ("source", "column", "change"),
    [
        (HASHED, "item", {"hash": "xxh3"}),
        (HASHED, "item", {"missing": "reserve"}),
        (PAIR, "item", {"hash_key": 5}),
        (PAIR, "item", {"keys": ["shop", "item"]}),
        (PAIR, "item", {"raw_keys": "sparse"}),
        (HASHED, "rate", {"fold_by": "shop"}),
    ],
)
def test_sums_are_of_one_hash_and_one_way_to_fold(featcol, source, column, change):
    spec = spec_of({"item": source, "rate": MEAN}, ["rate"])
    result = fit(featcol, spec, make_csv(**make_rows(40, 12))).ok()
    edit(featcol, result, "item", hash_bucket_size="100")
    featcol.run(FITTED, Path("input.csv")).ok()
    edit(featcol, result, column, **change)
    featcol.run(FITTED, Path("input.csv")).fails(BAD_SPEC, "rate.sums", "fit afresh")


def test_a_tables_key_is_the_field_that_is_looked_up(featcol):
    featcol.write("users.csv", "id,age\n1,20\n")
    spec = spec_of({"item": HASHED | {"key": "who.id"}, "rate": MEAN}, ["rate"])
    spec["joins"] = {"who": {"file": "users.csv", "key": "id", "on": "user"}}
    featcol.write("spec.json", spec)
    featcol("describe", "spec.json").fails(BAD_SPEC, "depends on")


def test_sums_of_other_ids_or_folds_are_refused(featcol, fitted):
    known = words(fitted, "item")
    edit(featcol, fitted, "rate", folds=4)
    featcol.run(FITTED, Path("input.csv")).fails(BAD_SPEC, '"folds"')
    edit(featcol, fitted, "rate", folds=5)
    for changed in known[::-1], known[:-1]:
        featcol.write("fitted/item.txt", "\n".join(changed))
        featcol.run(FITTED, Path("input.csv")).fails(BAD_SPEC, 'other ids than column "item"')


def test_the_tools_need_no_target(featcol, fitted):
    featcol.write("asked.csv", "user,item\n3,i0\n")
    count = make_rows(40, 12)["item"].count("i0")
    for spec in "spec.json", FITTED:
        featcol("check", spec, "--strict", "--data", "asked.csv").ok()
    explained = featcol("explain", FITTED, "asked.csv").ok().stdout.decode()
    assert any({"seen", f"{count}.0"} <= set(line.split()) for line in explained.splitlines())
    assert b"read only by fit" in featcol("describe", FITTED).ok().stdout
    described = json.loads(featcol("describe", FITTED, "--json").ok().stdout)
    assert described["columns"]["rate"]["target"] == "y"
    assert set(described["parse_spec"]) == {"item", "user"}
    assert "fitted/rate.sums" in described["files"]


def test_what_is_a_change(featcol, fitted):
    def changes(new, old):
        found = featcol("check", new, "--against", old)
        assert found.status in (0, BAD_SPEC)
        return found.stdout.decode() + found.stderr if found.status else None

    fit(featcol, Path("spec.json"), Path("input.csv"), out="same").ok()
    fit(featcol, FITTED, Path("input.csv"), "--extend", out="more").ok()
    assert changes("same/spec.json", FITTED) is None
    assert changes("more/spec.json", FITTED).count("the table of sums changed") == 2
    edit(featcol, fitted, "rate", fit={"smoothing": 1})
    assert '"smoothing" changed from 20 to 1' in changes(FITTED, "same/spec.json")
    columns = {"item": VOCABULARY, "seen": COUNT, "rate": MEAN, "y": NUMERIC | {"expr": "x > 0"}}
    featcol.write("other.json", spec_of(columns))
    assert '"expr" changed' in changes("other.json", "spec.json")


@pytest.mark.skipif(os.environ.get("FEATCOL_SANITIZER") == "thread", reason="one thread")
def test_any_allocation_may_fail(tmp_path):
    featcol = Featcol(tmp_path / "start")
    spec = make_spec({"item": VOCABULARY, "y": NUMERIC, "rate": MEAN}, of=["rate"])
    fit(featcol, spec, make_csv(item="aab", user="uvw", y=[1, 0, 1])).ok()
    featcol.write("input.csv", make_csv(item="ac", user="uv", y=[0.5, 3]))
    arguments = ["fit", str(FITTED), "input.csv", "-j1", "--extend", "-o", "out"]
    assert test_fault_sweeps.sweep(tmp_path, "allocation", arguments) > 100
