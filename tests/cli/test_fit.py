"""featcol fit: what it learns, and the folder that it writes."""

import json
import random
from collections import Counter
from pathlib import Path

import numpy as np
import pytest
from fitting import VOCABULARY, ZSCORE, fit, fitted_columns, quantiles, words
from support import BAD_DATA, BAD_SPEC, BAD_USAGE, MIB, NUMERIC, ROOT, make_csv, make_spec

FITTED = Path("fitted/spec.json")


def vocabulary(**options):
    return VOCABULARY | {"fit": options}


def ranked(values, least=1):
    counts = Counter(values)
    return sorted((v for v in counts if counts[v] >= least), key=lambda v: (-counts[v], v))


def random_words(count, seed):
    rng = random.Random(seed)
    stems = ["", "é", "eight---", "http://example.org/a/", "x" * 90]
    return [
        rng.choice(stems) + format(int(2 ** rng.uniform(0, 22)), "x") + "\0" * rng.randrange(3)
        for _ in range(count)
    ]


@pytest.mark.parametrize("threads", [1, 5])
def test_words_are_ranked_as_counter_does(featcol, threads):
    values = random_words(120_000, 1)
    spec = make_spec({"a": VOCABULARY}, "ids")
    result = fit(featcol, spec, make_csv(a=values), "-j", threads)
    assert words(result, "a") == ranked(values)


def test_integers_tie_by_value_and_drop_minus_one(featcol):
    rng = random.Random(2)
    values = [rng.randint(-3000, 3000) for _ in range(9000)] + [-(2**63), 2**63 - 1, 10, 13, -1]
    columns = {"a": VOCABULARY, "b": VOCABULARY | {"key": "a", "missing": "reserve"}}
    spec = make_spec(columns, "ragged", of=["a"], fields={"a": {"dtype": "int64"}})
    result = fit(featcol, spec, make_csv(a=[*values, ""]))
    assert words(result, "a") == [str(v) for v in ranked(values) if v != -1]
    assert words(result, "b") == [str(v) for v in ranked(values)]


def test_min_count_and_max_size(featcol):
    columns = {"a": vocabulary(min_count=2), "b": vocabulary(max_size=2) | {"key": "a"}}
    result = fit(featcol, make_spec(columns, "ids"), make_csv(a="zzzyyxxw"))
    assert words(result, "a") == ["z", "x", "y"]
    assert words(result, "b") == ["z", "x"]


def test_shared_vocabulary_pools_lists_and_scalars(featcol):
    columns = {"a": VOCABULARY, "b": {"type": "vocabulary", "vocabulary_of": "a"}}
    spec = make_spec(columns, "sparse", fields={"b": {"separator": "|"}})
    result = fit(featcol, spec, make_csv(a=["p", "p", "q"], b=["q|q|r", "", "r"]))
    assert words(result, "a") == ["q", "p", "r"]


def test_words_that_a_file_cannot_hold_are_left_out(featcol):
    values = ["two\nlines", "cr\r", "", "\ufeffmarked", "\ufeffmarked", " spaced "]
    spec = make_spec({"a": VOCABULARY | {"missing": "keep"}}, "ids")
    result = fit(featcol, spec, make_csv(a=values), "-q").ok()
    assert "2 word(s) with a line end" in result.stderr and "empty word" in result.stderr
    assert featcol.run(FITTED, Path("input.csv")).lists("x") == [[2], [2], [2], [0], [0], [1]]


def mixed_job(rows=3000, seed=3):
    rng = np.random.default_rng(seed)
    columns = {
        "a": {"type": "numeric", "fit": {"method": "zscore", "fill": "median"}},
        "b": quantiles(7, key="a"),
        "w": vocabulary(min_count=2),
    }
    numbers = [v if rng.random() < 0.9 else "" for v in rng.lognormal(0, 3, rows).tolist()]
    data = make_csv(a=numbers, w=random_words(rows, seed))
    return make_spec(columns, "sparse", fields={"a": {"dtype": "float64"}}), data


def test_result_ignores_threads_chunks_order_and_pipes(featcol):
    spec, data = mixed_job()
    expected = fit(featcol, spec, data, "-j", 1).files
    header, *rows = data.splitlines(keepends=True)
    random.Random(4).shuffle(rows)
    shuffled = header + "".join(rows)
    small = {"FEATCOL_CHUNK_BYTES": 300}
    assert fit(featcol, spec, shuffled, "-j", 4, env=small).files == expected
    assert featcol("fit", "spec.json", "-o", "piped", stdin=shuffled).files == expected


def test_fitting_a_fitted_spec_starts_afresh(featcol):
    spec, data = mixed_job()
    fit(featcol, spec, mixed_job(seed=5)[1]).ok()
    again = fit(featcol, FITTED, data, out="again").files
    assert again == fit(featcol, spec, data).files


@pytest.mark.parametrize(
    ("columns", "output", "members", "bad"),
    [
        ({"n": NUMERIC}, "sparse", {}, {"n": "oops"}),
        ({"n": ZSCORE}, "sparse", {}, {"n": ""}),
        ({"n": ZSCORE | {"expr": "log(x)"}}, "sparse", {}, {"n": "-1"}),
        ({"n": VOCABULARY}, "ids", {}, {"n": ""}),
        ({"n": NUMERIC}, "sparse", {"dtype": "int8"}, {"n": "300"}),
        ({"t": VOCABULARY}, "sequence", {"length": 2, "of": ["t"]}, {"t": "x|y|z"}),
    ],
)
def test_rows_that_run_would_skip_stay_out(featcol, columns, output, members, bad):
    fields = {"t": {"separator": "|"}} if "t" in columns else None
    spec = make_spec({"w": VOCABULARY} | columns, output, fields=fields, **members)
    rows = [{"w": "p", "n": 1, "t": "x"}, {"w": "q", "n": 2, "t": "y"}]
    rows.append({"w": "bad", "n": 3, "t": "x"} | bad)
    data = make_csv(**{name: [row[name] for row in rows] for name in rows[0]})
    fit(featcol, spec, data).fails(BAD_DATA, "input.csv:4")
    result = fit(featcol, spec, data, "--on-error", "skip")
    assert words(result, "w") == ["p", "q"] and "skipped 1 bad row" in result.stderr
    assert featcol.run(FITTED, data, "--on-error", "skip").manifest["skipped"] == 1


def test_rows_that_are_good_once_fitted_count(featcol):
    columns = {
        "n": ZSCORE,
        "t": {"type": "vocabulary", "oov": "error", "fit": {}},
        "hot": {"type": "indicator", "column": "t"},
    }
    spec = make_spec(columns, of=["n", "hot"], dtype="int8", fields={"t": {"separator": " "}})
    data = make_csv(n=[1000, 3000], t=[" ".join(map(str, range(200))), "0"])
    fit(featcol, spec, data).ok()
    assert featcol.run(FITTED, data)["x"][:, 0].tolist() == [-1, 1]


@pytest.mark.parametrize(
    "column", [VOCABULARY, quantiles(4), {"type": "numeric", "fit": {"fill": "median"}}]
)
def test_no_values_fail_and_a_constant_warns(featcol, column):
    spec = make_spec({"a": column}, "sparse")
    fit(featcol, spec, make_csv(a=["", ""])).fails(BAD_DATA, 'column "a" has no values')
    assert "fitted" not in featcol.names()
    assert 'column "a": it is constant' in fit(featcol, spec, make_csv(a=[5, 5])).ok().stderr
    featcol.run(FITTED, Path("input.csv")).ok()


def test_dependent_fit_takes_a_second_pass(featcol):
    columns = {"b": quantiles(2, column="a"), "a": ZSCORE}
    spec, data = make_spec(columns), make_csv(a=[0, 0, 4, 4, "bad"])
    result = fit(featcol, spec, data, "--on-error", "skip", "--rejects", "bad.jsonl")
    assert fitted_columns(result)["b"]["boundaries"] == [1]
    assert len((featcol.folder / "bad.jsonl").read_text().splitlines()) == 1


def test_extend_keeps_ids_and_scales(featcol):
    columns = {
        "last": vocabulary(max_size=4) | {"key": "w"},
        "first": {"type": "vocabulary", "key": "w", "oov": "first", "fit": {}},
        "n": ZSCORE,
    }
    before = fit(featcol, make_spec(columns, "sparse"), make_csv(w="bba", n=[1, 2, 3])).ok()
    result = fit(featcol, FITTED, make_csv(w="aaaaddce", n=range(8)), "--extend", out="more")
    assert words(result, "last") == ["b", "a", "d", "c"]
    assert words(result, "first") == ["b", "a", "d", "c", "e"]
    assert fitted_columns(result)["n"] == fitted_columns(before)["n"]
    assert 'column "last": 2 new word(s) move its OOV buckets from id 2 to id 4' in result.stderr
    assert 'column "first"' not in result.stderr


@pytest.mark.parametrize(("known", "shown"), [(["1", "2"], '"7"'), ([1, 2], "7")])
def test_extend_warns_of_the_words_that_max_size_leaves_out(featcol, known, shown):
    data = make_csv(a="1" + "3" * 6 + "7" * 5 + "8" * 2 + "9")

    def extend(size):
        column = vocabulary(max_size=size, min_count=2) | {"vocabulary_list": known}
        return fit(featcol, make_spec({"a": column}, "ids"), data, "--extend", "-q").ok().stderr

    assert "so 3 new word(s) stay unknown" in extend(2)
    assert f"so 2 new word(s) stay unknown, such as {shown}, which came 5 time(s)" in extend(3)
    assert "max_size" not in extend(5)
    afresh = fit(featcol, make_spec({"a": vocabulary(max_size=2)}, "ids"), data, "--extend")
    assert "max_size" not in afresh.ok().stderr


@pytest.mark.parametrize("key", ["a", "a{b}"])
def test_extend_moves_a_list_to_a_file_and_keeps_its_dtype(featcol, key):
    spec = make_spec({"a": VOCABULARY | {"key": key, "vocabulary_list": [7, 3]}}, "ids")
    data = make_csv(**{key: ["007", 5]})
    assert words(fit(featcol, spec, data, "--extend"), "a") == ["7", "3", "5"]
    assert featcol.run(FITTED, Path("input.csv")).lists("x") == [[0], [2]]


def test_split_learns_from_the_first_share(featcol):
    values = [f"w{i}" for i in range(200)]
    split = ["--split", "train=0.7,test=0.3", "--split-by", "a", "--seed", 5]
    known = words(
        fit(featcol, make_spec({"a": VOCABULARY}, "ids"), make_csv(a=values), *split), "a"
    )
    result = featcol.run(FITTED, Path("input.csv"), *split)
    assert sorted(result["train/x"].ravel()) == list(range(len(known)))
    assert result["test/x"].ravel().tolist() == [len(known)] * (200 - len(known))
    assert 100 < len(known) < 180


def test_folder_is_self_contained_and_names_are_safe(featcol):
    featcol.write("in/lists/words.txt", "p\nq\n")
    featcol.write("in/table.npy", np.array([[1.0], [2.0]], np.float32))
    listed = {"type": "vocabulary", "key": "w", "vocabulary_file": "lists/words.txt"}
    columns = {
        "../up": VOCABULARY | {"key": "w"},
        "v{1,2}": listed,
        "e{1,2}": {"type": "embedding", "column": "v{}", "dimension": 1, "weights": "table.npy"},
    }
    spec = featcol.write("in/spec.json", make_spec(columns, "sparse", of=["e{1,2}"]))
    result = fit(featcol, spec, make_csv(w="q"))
    assert set(result.visible) == {"spec.json", "%2E%2E%2Fup.txt", "v1.txt", "e1.npy"}
    (featcol.folder / "in").rename(featcol.folder / "gone")
    assert featcol.run(FITTED, Path("input.csv")).sparse("x") == [[(0, 2), (1, 2)]]


def test_every_dtype_is_stated(featcol):
    fields = {"{n,w}": {"na_values": ["?"]}, "t": {"format": "unix"}}
    columns = {"n": ZSCORE, "w": VOCABULARY, "t": NUMERIC, "m": NUMERIC}
    data = make_csv(n=[1, 2], w="ab", t=[1, 2], m=[1, 2])
    result = fit(featcol, make_spec(columns, "sparse", fields=fields), data)
    spec = json.loads(result.files["spec.json"])
    dtypes = {name: field["dtype"] for name, field in spec["fields"].items()}
    assert dtypes == {"n": "float32", "w": "string", "t": "time", "m": "float32"}
    assert spec["outputs"]["x"]["dtype"] == "float32"


def test_a_spec_that_the_fit_breaks_is_refused(featcol):
    spec = make_spec({"a": VOCABULARY}, "ids", dtype="int8")
    fit(featcol, spec, make_csv(a=range(128))).fails(BAD_SPEC, "once fitted", "128", "int8")
    assert "fitted" not in featcol.names()
    fit(featcol, spec, make_csv(a=range(127))).ok()
    spec = make_spec({"a": {"type": "vocabulary", "default_value": 2, "fit": {}}}, "ids")
    fit(featcol, spec, make_csv(a="pq")).fails(BAD_SPEC, "once fitted", "default_value")
    fit(featcol, spec, make_csv(a="pqr")).ok()


def test_extending_past_a_table_warns(featcol):
    featcol.write("table.npy", np.zeros((2, 1), np.float32))
    table = {"type": "embedding", "column": "a", "dimension": 1, "weights": "table.npy"}
    spec = make_spec({"a": VOCABULARY, "e": table}, of=["e"])
    fit(featcol, spec, make_csv(a="pq")).fails(BAD_SPEC, "once fitted", "[3, 1]")
    fit(featcol, spec, make_csv(a="p")).ok()
    result = fit(featcol, FITTED, make_csv(a="q"), "--extend", out="more").ok()
    assert "replace a table" in result.stderr and "more/e.npy" in result.stderr


@pytest.mark.parametrize("column", [VOCABULARY, {"type": "hash_bucket", "hash_bucket_size": 3}])
def test_only_an_earlier_fit_is_replaced(featcol, column):
    spec, data = make_spec({"a": column}, "ids"), make_csv(a="pq")
    fit(featcol, spec, data).ok()
    fit(featcol, spec, data).ok()
    fit(featcol, FITTED, data).fails(BAD_USAGE, "overwrite the input")
    featcol.write("fitted/notes.txt", "mine")
    fit(featcol, spec, data).fails(BAD_USAGE, "notes.txt")
    featcol.write("mine/spec.json", spec)
    fit(featcol, spec, data, out="mine").fails(BAD_USAGE, "spec.json")


def test_memory_for_each_word_is_bounded(featcol):
    count = 800_000  # Just past a doubling of the tables, where a word costs the most.
    data = "a\n" + "".join(f"{i:x}\n" for i in range(count))
    spec = make_spec({"a": VOCABULARY}, "ids")
    result = fit(featcol, spec, data, "-j", 2, memory=64 * MIB + 53 * count)
    assert words(result, "a")[:3] == ["0", "1", "10"]


def test_the_criteo_recipe_fits_and_runs(featcol):
    data = ROOT / "data/criteo.tsv"
    result = fit(featcol, ROOT / "specs/criteo_vocab.json", data)
    cells = [line.split("\t")[14] for line in data.read_text().splitlines()]
    known = ranked(filter(None, cells), 2)
    assert words(result, "C1") == known
    ids = [
        1 + (known.index(cell) if cell in known else len(known)) if cell else 0 for cell in cells
    ]
    assert featcol.run(FITTED, data)["ids"][:, 0].tolist() == ids
