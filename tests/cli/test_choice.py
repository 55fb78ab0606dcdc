"""--where and --sample."""

import json
import random
from pathlib import Path

import pytest
from support import BAD_DATA, BAD_USAGE, NUMERIC, make_csv, make_spec

ROW = make_spec({"row": NUMERIC}, shape=[])
ROWS = make_csv(
    x=[1, 0.1, 16777217, -2],
    city=["Paris", 'a "b"', "paris", "007"],
    day=["2024-02-29", "1 Mar 2024", "2024-03-01T00:00:01", "2025-01-01"],
    some=["", "5", "", "0"],
)
MANY = make_csv(label=[int(i % 4 == 0) for i in range(20_000)])


@pytest.mark.parametrize(
    ("where", "rows"),
    [
        ("x > 0", [0, 1, 2]),
        ("x", [0, 1, 2, 3]),
        ("x == 0.1 or x == 16777216", [1]),
        ('city == "Paris"', [0]),
        ("'007' != city and not city == 'a \"b\"'", [0, 2]),
        ('city == "a \\"b\\""', [1]),
        ('day < time("2024-03-01")', [0]),
        ('time("2024-03-01") <= day < time("2025-01-01")', [1, 2]),
        ('day + 1 > time("2024-03-01T01:00:01+01:00")', [2, 3]),
        ('time("2024-03-02") - day <= 86400', [1, 2, 3]),
        ('max(day, time("2024-06-01")) == day', [3]),
        ("year(day) == 2025", [3]),
        ("missing(some)", [0, 2]),
        ("not missing(some) and some > 0", [1]),
        ("0", []),
    ],
)
def test_where(featcol, where, rows):
    result = featcol.run(ROW, ROWS, "--where", where, "--summary", "summary.json")
    assert result.lists("x") == rows
    assert f"--where left out {4 - len(rows)} row" in result.stderr
    summary = json.loads((featcol.folder / "summary.json").read_text())
    assert (summary["left_out"], summary["skipped"]) == (4 - len(rows), 0)


@pytest.mark.parametrize(
    ("where", "mention"),
    [
        ("x >", "--where ends too early"),
        ("x = 1", "expected =="),
        ('city < "b"', "== or !="),
        ('x + 1 == "b"', "only be held against a field"),
        ('city == ""', "missing()"),
        ('city == "b', "a closing quote"),
        ('day < time("soon")', '"soon" is no time'),
        ("x < 2001-01-01", "written as time("),
        ("word > 1", 'string field "word"'),
        ('whole == "one"', "no string"),
        ("list > 1", "gives a list"),
        ("named > 1", 'as --where reads it, field "named"'),
    ],
)
def test_a_faulty_choice(featcol, where, mention):
    fields = {
        "word": {"dtype": "string"},
        "whole": {"dtype": "int64"},
        "list": {"separator": "|"},
        "named": {"default": "none"},
    }
    featcol.run(ROW | {"fields": fields}, ROWS, "--where", where).fails(BAD_USAGE, mention)


@pytest.mark.parametrize(
    ("option", "expr", "mentions"),
    [
        ("--where", "some > 0", ["input.csv:2", '"some"', "missing"]),
        ("--where", 'some != "5"', ["input.csv:2", "missing"]),
        ("--where", "city > 0", ["input.csv:2", '"Paris" is not a number']),
        ("--where", "sqrt(x) > 0", ["input.csv:5", "NaN"]),
        ("--where", "cty == 1", ["input.csv:1", 'the nearest is "city"']),
        ("--sample", "x", ["input.csv:4", "16777217", "probability"]),
        ("--sample", "-0.1", ["input.csv:2", "probability"]),
    ],
)
def test_a_bad_row(featcol, option, expr, mentions):
    featcol.run(ROW, ROWS, option, expr).fails(BAD_DATA, *mentions)


def test_ids_too_long_for_float64_are_never_confused(featcol):
    rows = make_csv(id=[2**53, 2**53 + 1])
    featcol.run(ROW, rows, "--where", f"id == {2**53}").fails(BAD_DATA, "quoted text")
    assert featcol.run(ROW, rows, "--where", f'id == "{2**53}"').lists("x") == [0]


def test_an_integer_field_is_held_against_quoted_digits_exactly(featcol):
    spec = ROW | {"fields": {"id": {"dtype": "int64"}}}
    rows = make_csv(id=[2**53, 2**53 + 1, "07"])
    assert featcol.run(spec, rows, "--where", f'id == "{2**53 + 1}"').lists("x") == [1]
    assert featcol.run(spec, rows, "--where", 'id != "7"').lists("x") == [0, 1]


@pytest.mark.parametrize("day", [20240229, 1709164800000, 20240229120000])
def test_a_number_that_is_no_unix_seconds_is_not_taken_for_them(featcol, day):
    spec = make_spec({"day": NUMERIC}, shape=[])
    where = ["--where", 'day < time("2024-03-01")']
    featcol.run(spec, make_csv(day=[day]), *where).fails(BAD_DATA, "Unix seconds")
    seconds = make_csv(day=[0, 1709164800, 1709251200])
    assert featcol.run(spec, seconds, *where).manifest["rows"] == 2


def test_a_folder_without_a_fit_member_chooses_as_its_spec(featcol):
    featcol.write("movies.csv", "id,year\n1,1990\n2,2001\n")
    spec = make_spec({"t": NUMERIC, "year": NUMERIC | {"key": "movie.year"}})
    featcol.write("spec.json", spec | {"joins": {"movie": {"file": "movies.csv", "key": "id"}}})
    rows = "id,t\n1,16777216\n1,16777217\n2,16777217\n"
    featcol("fit", "spec.json", "-o", "fitted", stdin=rows).ok()
    for path in "spec.json", "fitted/spec.json":
        result = featcol.run(Path(path), rows, "--where", "id < 2 and t > 16777216")
        assert result.manifest["rows"] == 1


def test_a_row_left_out_is_held_to_nothing_else(featcol):
    spec = make_spec({"a": NUMERIC}, shape=[])
    rows = "keep,a,p\n0,bad,bad\n1,1,1\n1,bad,0\n1,2,1\n"
    assert featcol.run(spec, rows, "--where", "keep", "--sample", "p").lists("x") == [1, 2]


def test_it_changes_no_dtype_and_no_id(featcol):
    columns = {"id": {"type": "hash_bucket", "hash_bucket_size": 1000}, "a": NUMERIC}
    spec = make_spec(columns, "sparse", fields={"a": {"map": {"one": 1}}})
    rows = "id,a\n007,one\n8,0.1\n"
    plain = featcol.run(spec, rows).files
    assert featcol.run(spec, rows, "--where", "id < 9 and a > 0").files == plain


def test_a_fit_and_its_run_choose_alike(featcol):
    columns = {"id": {"type": "vocabulary", "fit": {}}, "t": NUMERIC}
    featcol.write("spec.json", make_spec(columns, of=["t"]))
    rows = "id,t\n1,16777216\n2,16777217\n3,16777217\n"
    where = ["--where", "id < 3 and t > 16777216"]
    assert featcol("fit", "spec.json", *where, "-o", "fitted", stdin=rows).files["id.txt"] == b"2\n"
    assert featcol.run(Path("fitted/spec.json"), rows, *where).manifest["rows"] == 1


def test_it_reads_a_table_and_lists(featcol):
    featcol.write("movies.csv", "id,year,land\n1,1990,fr\n2,2001,fr\n3,2005,de\n")
    spec = ROW | {"joins": {"movie": {"file": "movies.csv", "key": "id"}}}
    where = 'movie.year > 2000 and movie.land == "fr"'
    assert featcol.run(spec, make_csv(id=[1, 2, 3]), "--where", where).lists("x") == [1]
    spec["fields"] = {"id": {"separator": "|"}}
    where = "last(movie.year) < max(movie.year)"
    assert featcol.run(spec, make_csv(id=["1|2", "3|1"]), "--where", where).lists("x") == [1]


def test_the_limit_counts_chosen_rows(featcol):
    options = ["--where", "label", "--limit", 700, "-j3", "--summary", "summary.json"]
    result = featcol.run(ROW, MANY, *options, env={"FEATCOL_CHUNK_BYTES": 999})
    assert result.lists("x") == list(range(0, 2800, 4))
    assert json.loads((featcol.folder / "summary.json").read_text())["left_out"] == 3 * 699


def test_a_sample_has_each_rows_probability(featcol):
    kept = featcol.run(ROW, MANY, "--sample", "where(label == 0, 0.125, 1)")["x"]
    assert (kept % 4 == 0).sum() == 5000
    assert abs((kept % 4 != 0).sum() - 15_000 / 8) < 4 * (15_000 * 7 / 64) ** 0.5


def test_a_sample_follows_from_content_and_seed(featcol):
    def sample(rows, *options, **more):
        return set(featcol.run(ROW, rows, "--sample", *options, **more).lists("x"))

    header, *lines = MANY.splitlines(keepends=True)
    random.Random(1).shuffle(lines)
    half = sample(MANY, 0.5)
    assert sample("".join([header, *lines]), 0.5, "-j3", env={"FEATCOL_CHUNK_BYTES": 777}) == half
    assert sample(MANY, 0.25) < half
    assert abs(len(sample(MANY, 0.5, "--seed", 1) & half) - 5000) < 250


@pytest.mark.parametrize("seed", [0, 7])
def test_a_sample_is_independent_of_the_split(featcol, seed):
    split = ["--split", "a=0.5,b=0.5", "--seed", seed, "-f", "csv"]
    whole = featcol.run(ROW, MANY, *split).visible
    for name, rows in featcol.run(ROW, MANY, *split, "--sample", 0.5).visible.items():
        assert set(rows.split()) < set(whole[name].split())
        assert abs(len(rows.split()) - 5000) < 250


def test_a_merge_refuses_another_choice(featcol):
    featcol.write("spec.json", make_spec({"city": {"type": "vocabulary", "fit": {}}}, "ids"))

    def state(name, *choice):
        rows = f"city,x,y\n{name},1,1\nother,0,0\n"
        featcol("fit", "spec.json", *choice, "--partial", "-o", name, stdin=rows).ok()
        return name

    merge = ["fit", "spec.json", "-o", "fitted", "--merge", state("a", "--where", "x > 0")]
    assert featcol(*merge, state("b", "--where", "x>0")).files["city.txt"] == b"a\nb\n"
    for choice in ([], ["--where", "y > 0"], ["--where", "x > 1"], ["--sample", "x > 0"]):
        featcol(*merge, state("c", *choice)).fails(BAD_DATA, "--where")
    featcol(*merge, "--where", "y > 0").fails(BAD_DATA, "this command")
    merge[-1] = state("d", "--sample", "x")
    featcol(*merge, state("e", "--sample", "x", "--seed", 1)).fails(BAD_DATA, "--seed")
