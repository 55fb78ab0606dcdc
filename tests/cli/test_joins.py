"""Joins, held against the same spec on rows that were joined beforehand."""

import gzip
import json
import os
import random
from pathlib import Path

import pytest
from support import (
    BAD_DATA,
    BAD_SPEC,
    BAD_USAGE,
    MIB,
    NUMERIC,
    SANITIZED,
    SYSTEM_FAILED,
    make_csv,
    make_spec,
)

MOVIES = "id,year,genres,studio\n10,1990,a|b,s1\n20,2001,c,s2\n30,1975,,\n"
MOVIE = {"file": "movies.csv", "key": "id", "on": "movie_id"}
YEAR = {"year": NUMERIC | {"key": "movie.year", "fill": -1}}
STUDIO = {"type": "vocabulary", "key": "movie.studio", "vocabulary_list": ["s1", "s2"]}
HISTORY = {"movie_id": {"separator": "|"}}


def joined(columns=YEAR, output="dense", *, join=None, **members):
    return make_spec(columns, output, **members) | {"joins": {"movie": MOVIE | (join or {})}}


TO_FIT = joined({"s": {"type": "vocabulary", "key": "movie.studio", "fit": {}}}, "ragged")


def ids(*values):
    return make_csv(movie_id=values)


@pytest.fixture
def featcol(featcol):
    featcol.write("movies.csv", MOVIES)
    return featcol


WIDE = {
    "version": 1,
    "fields": {
        "movie.genres": {"separator": "|", "lower": True},
        "movie.vector": {"separator": " ", "shape": [2], "default": 0},
        "pair": {"from": ["movie.year", "movie.votes"], "dtype": "int64"},
    },
    "columns": {
        "year": NUMERIC | {"key": "movie.year", "fit": {"method": "zscore", "fill": "mean"}},
        "votes": NUMERIC | {"key": "movie.votes", "expr": "log1p(x)", "fill": "nan"},
        "age": NUMERIC | {"expr": "now - movie.year", "fill": 0},
        "band": {"type": "bucketized", "column": "votes", "boundaries": [1, 3]},
        "vector": NUMERIC | {"key": "movie.vector"},
        "pair": NUMERIC | {"fill": 7},
        "genres": {"type": "vocabulary", "key": "movie.genres", "fit": {"max_size": 3}},
        "hashed": {"type": "hash_bucket", "key": "movie.genres", "hash_bucket_size": 11},
        "own": {"type": "crossed", "keys": ["movie.genres", {"column": "band"}]}
        | {"hash_bucket_size": 13},
        "mixed": {"type": "crossed", "keys": ["movie.genres", "city"], "hash_bucket_size": 17},
    },
    "outputs": {
        "dense": {"type": "dense", "columns": ["year", "votes", "age", "band", "vector", "pair"]},
        "wide": {"type": "sparse", "columns": ["hashed", "own", "mixed"]},
        "genres": {"type": "ragged", "columns": ["genres"]},
    },
}


def made_up_movie(rng):
    return {
        "year": rng.choice(["", *range(1950, 2020)]),
        "votes": rng.choice(["", 0, 5, 900, 2**24 + 1]),
        "genres": "|".join(rng.choices(["A", "b", "ç", "d", "e" * 300], k=rng.randrange(4))),
        "vector": rng.choice(["", "1 2", "0.5 -3"]),
    }


def tensors_and_counts(result):
    manifest = result.manifest
    return manifest["tensors"], manifest["columns"], manifest["rows"], manifest["skipped"]


# So many more rows make the table too large for its values to be computed ahead.
@pytest.mark.parametrize("unused_rows", [0, 80_000])
def test_it_equals_rows_that_were_joined_beforehand(featcol, unused_rows):
    rng = random.Random(17)
    movies = {f"m{number}": made_up_movie(rng) for number in range(200)}
    movies["m0"]["vector"] = "1 2 3"
    names = list(movies["m0"])
    table = make_csv(id=movies, **{name: [row[name] for row in movies.values()] for name in names})
    featcol.write("movies.csv", table + "".join(f"0,u{i},,,,\n" for i in range(unused_rows)))
    keys = rng.choices([*movies, "", "other"], k=3000)
    own = {"movie_id": keys, "now": rng.choices(range(2020, 2030), k=3000)}
    own["city"] = rng.choices("xyz", k=3000)
    more = {f"movie.{name}": [movies.get(key, {}).get(name, "") for key in keys] for name in names}

    def fit_and_run(name, spec, rows):
        files = featcol.write(f"{name}.json", spec), featcol.write(f"{name}.csv", rows)
        featcol("fit", *files, "-o", name, "--on-error", "skip").ok()
        return featcol.run(Path(name, "spec.json"), files[1], "--on-error", "skip", "-j3")

    want = tensors_and_counts(fit_and_run("flat", WIDE, make_csv(**own, **more)))
    got = fit_and_run("joined", WIDE | {"joins": {"movie": MOVIE}}, make_csv(**own))
    assert tensors_and_counts(got) == want
    assert want[3] == keys.count("m0") > 0
    assert "float32 rounded" in got.stderr


@pytest.mark.parametrize(
    ("table", "dialect"),
    [
        ("ID;Year\r\n10;1990\r\n\r\n;\r\n20;2001\r\n", {}),
        ("\ufeffMovies of 2024\n\nyear\tid\n1990\t 10 \n2001\t20", {}),
        (gzip.compress(b"id,year\n10,1990\n20,2001\n", mtime=0), {}),
        ("id,year\n10,1990\n20,2001\n".encode("utf-16"), {"encoding": "utf-16"}),
        ("id;year\n10;1.990,0\n20;2.001\n30;?\n", {"decimal": ",", "thousands": "."}),
        (
            b"10::Am\xe9lie::1990\n20::B::2001\n",
            {"header": False, "delimiter": "::", "names": ["id", "title", "year"]},
        ),
        ("id,year\n10,1990\n,1\n,2\n?,3\n?,4\n20,2001\n", {}),
    ],
)
def test_a_table_is_read_as_any_input(featcol, table, dialect):
    featcol.write("movies.csv", table)
    spec = joined(join={"input": dialect | {"na_values": ["?"]}})
    assert featcol.run(spec, ids(20, 30, "", 10)).lists("x") == [[2001], [-1], [-1], [1990]]


@pytest.mark.parametrize(
    ("field", "keys", "asked", "years"),
    [
        ({}, ["07", "7"], ["7", "007"], [2, -1]),
        ({"dtype": "int64"}, ["07", "-1"], ["7.0", "-1", "0"], [1, 2, -1]),
        ({"base": 16}, ["ff", "0"], ["0xFF", ""], [1, -1]),
        ({"lower": True}, ["Ab", "c"], ["aB", "C"], [1, 2]),
        ({"map": {"old": "new"}}, ["old", "b"], ["new", "old"], [1, 1]),
        ({"dtype": "time"}, ["9 Mar 2024", "2024-01-01"], ["2024-03-09"], [1]),
        ({"default": "b"}, ["", "b"], ["", "b"], [2, 2]),
        ({"default": "b"}, ["", "a"], ["", "b"], [-1, -1]),
    ],
)
def test_the_key_is_read_as_its_field(featcol, field, keys, asked, years):
    featcol.write("movies.csv", make_csv(id=keys, year=[1, 2]))
    result = featcol.run(joined(fields={"movie_id": field}, shape=[]), ids(*asked))
    assert result.lists("x") == years


def test_on_is_the_key_by_default(featcol):
    spec = joined() | {"joins": {"movie": {"file": "movies.csv", "key": "id"}}}
    assert featcol.run(spec, "id\n30\n").lists("x") == [[1975]]


def test_a_key_of_several_parts(featcol):
    featcol.write("movies.csv", "a,b,n,year\nab,c,1,1\na,bc,1,2\na,bc,2,3\na,,1,4\n")
    join = {"key": ["a", "b", "n"], "on": ["p", "q", "n"]}
    spec = joined(join=join, fields={"n": {"dtype": "int64"}}, shape=[])
    rows = "p,q,n\na,bc,01\nab,c,1\na,bc,2\na,,1\nab,c,2\n"
    assert featcol.run(spec, rows).lists("x") == [2, 1, 3, -1, -1]


def test_a_single_part_serves_each_item_of_a_list(featcol):
    featcol.write("movies.csv", "user,id,year\nu,1,5\nu,2,6\nv,1,7\n")
    join = {"key": ["user", "id"], "on": ["user", "movie_id"]}
    spec = joined(YEAR, "sequence", join=join, fields=HISTORY, length=2)
    result = featcol.run(spec, "user,movie_id\nu,2|1\nv,1|2\nv,\n")
    assert result["x"][:, :, 0].tolist() == [[6, 5], [7, -1], [0, 0]]
    spec["fields"] = HISTORY | {"user": {"separator": "|"}}
    featcol.run(spec, "user,movie_id\nu|v,1\n").fails(BAD_DATA, "input.csv:2", "2 and 1 items")


def test_an_unmatched_item_keeps_its_step(featcol):
    spec = joined({"s": STUDIO}, "sequence", fields=HISTORY, length=4)
    result = featcol.run(spec, ids("20|99|10", "99", "30|10", ""))
    assert result.lists("x") == [[1, -1, 0, -1], [-1] * 4, [-1, 0, -1, -1], [-1] * 4]
    assert result.lists("x.length") == [3, 1, 2, 0]


def test_that_step_is_padding_in_each_column_of_the_join(featcol):
    columns = {
        "s": STUDIO,
        "hot": {"type": "indicator", "column": "s"},
        "year": NUMERIC | {"key": "movie.year"},
        "id": NUMERIC | {"key": "movie_id"},
    }
    fields = {"movie_id": {"separator": "|", "dtype": "int64"}}
    options = {"fields": fields, "length": 2, "pad_value": -5, "of": ["hot", "year", "id"]}
    result = featcol.run(joined(columns, "sequence", **options), ids("99|20"))
    assert result.lists("x") == [[[-5, -5, -5, 99], [0, 1, 2001, 20]]]


@pytest.mark.parametrize(
    "column",
    [
        STUDIO,
        STUDIO | {"missing": "reserve"},
        NUMERIC | {"key": "movie.year"},
        YEAR["year"],
        {"type": "crossed", "keys": ["movie.studio", "user"], "hash_bucket_size": 1000},
    ],
)
def test_each_column_of_a_join_has_the_steps_of_its_keys(featcol, column):
    fields = {"movie_id": {"separator": "|", "dtype": "int64"}}
    spec = joined({"c": column}, "sequence", fields=fields, length=4)
    rows = make_csv(movie_id=["99|-1|20|30", "20", "99", "-1"], user=["u"] * 4)
    result = featcol.run(spec, rows)
    assert result.lists("x.length") == [3, 1, 1, 0]
    steps = result.lists("x")
    assert steps[0][:2] == [steps[2][0], steps[1][0]]
    assert steps[1][0] != steps[2][0]


@pytest.mark.parametrize("keys", [["movie.studio", "user"], ["user", "movie.studio", "user"]])
@pytest.mark.parametrize("history", [{"separator": "|"}, {"separator": "|", "shape": [3]}])
def test_a_cross_in_step_has_the_ids_of_any_other(featcol, keys, history):
    cross = {"type": "crossed", "keys": keys, "hash_bucket_size": 1000, "raw_keys": "sparse"}
    spec = joined({"c": cross}, "ragged", fields={"movie_id": history})
    rows = make_csv(movie_id=["10|99|20", "20|20|30", "10|10|10"], user=["u", "v", ""])
    got = featcol.run(spec, rows)
    plain = make_spec({"c": cross}, "ragged", fields={"movie.studio": {"separator": "|"}})
    rows = make_csv(**{"movie.studio": ["s1|s2", "s2|s2", "s1|s1|s1"], "user": ["u", "v", ""]})
    wanted = featcol.run(plain, rows)
    assert got.lists("x.values") == wanted.lists("x.values")
    assert got.lists("x.offsets") == [0, 2, 4, 4]


def test_an_example_never_loses_a_step(featcol):
    options = ["-f", "tfrecord", "--fields"]
    spec = joined({"s": STUDIO}, "sequence", fields=HISTORY, length=4)
    featcol.run(spec, ids("10|20"), *options).ok()
    featcol.run(spec, ids("10|20", "99"), *options).fails(BAD_DATA, "input.csv:3", '"default"')
    featcol.run(joined({"s": STUDIO}, "ragged", fields=HISTORY), ids("99"), *options).ok()


def test_a_chain_stays_in_step_with_the_history(featcol):
    featcol.write("studios.csv", "name,land\ns1,fr\ns2,de\n")
    columns = {
        "own": {"type": "identity", "key": "movie_id", "num_buckets": 100},
        "land": {"type": "vocabulary", "key": "studio.land", "vocabulary_list": ["de", "fr"]},
    }
    spec = joined(columns, fields=HISTORY)
    spec["joins"]["studio"] = {"file": "studios.csv", "key": "name", "on": "movie.studio"}
    spec["outputs"] = {
        name: {"type": "sequence", "columns": [name], "length": 5} for name in columns
    }
    result = featcol.run(spec, ids("10|99|-1|30|20"))
    assert result.lists("own") == [[10, 99, 30, 20, -1]]
    assert result.lists("land") == [[1, -1, -1, 0, -1]]


@pytest.mark.parametrize(
    ("spec", "mention"),
    [
        (joined(fields={"movie_id": {"dtype": "float32"}}), "a string or an integer"),
        (joined(YEAR | {"movie_id": NUMERIC}), '"int64" serves both'),
        (joined(join={"on": ["a", "b"]}), '"on" has 2 name(s)'),
        (joined(join={"on": "movie.studio"}), "cycle"),
        (joined(join={"file": "absent.csv"}), "absent.csv"),
        (joined(join={"how": "left"}), '"how"'),
        (joined(join={"key": []}), "key"),
        (joined(join={"input": {"delimiter": ""}}), '"delimiter" must be'),
        (joined(join={"input": {"names": ["id", "yaer"]}}), 'have no "year"'),
        (joined(fields=HISTORY | {"movie.year": {"separator": "|"}}), "a list for each item"),
        (joined(fields={"movie.year": {"from": ["movie.year", "a"]}}), "different files"),
        (joined() | {"joins": {"a.b": MOVIE}}, "rename it"),
        (joined() | {"joins": {"movie": "movies.csv"}}, "must be an object"),
    ],
)
def test_faults_of_the_spec(featcol, spec, mention):
    featcol.run(spec, ids(10)).fails(BAD_SPEC, "spec.json:", mention)


@pytest.mark.parametrize(
    ("table", "mentions"),
    [
        ('id,year,t\n\n7,1,"a\nb"\n8,2,\n07,3,\n', ["movies.csv:6", "movies.csv:3", "key 7"]),
        ("id,year\n1,2\nx,3\n", ["movies.csv:3", '"x" is not an integer']),
        ("id,year\n1,2\n2,3,4\n", ["movies.csv:3", "has 3 cells"]),
        ("id,yaer\n1,2\n", ["movies.csv:1", 'the nearest is "yaer"']),
    ],
)
def test_a_faulty_table_is_never_skipped(featcol, table, mentions):
    featcol.write("movies.csv", table)
    spec = joined(fields={"movie_id": {"dtype": "int64"}})
    featcol.run(spec, ids(1), "--on-error", "skip").fails(BAD_DATA, 'join "movie"', *mentions)
    featcol("check", "spec.json").fails(BAD_DATA, mentions[0], "[bad-data]")


def test_a_bad_cell_spoils_the_rows_that_match_it(featcol):
    featcol.write("movies.csv", "id,year\n1,1990\n2,soon\n")
    assert featcol.run(joined(), ids(1, 3)).lists("x") == [[1990], [-1]]
    featcol.run(joined(), ids(1, 2)).fails(BAD_DATA, "input.csv:3", "movies.csv:3", '"soon"')


def test_a_want_of_matches_is_named_as_the_cause(featcol):
    featcol.write("movies.csv", "id,year\n10.0,1990\n")
    result = featcol.run(joined({"year": NUMERIC | {"key": "movie.year"}}), ids(10))
    result.fails(BAD_DATA, 'join "movie" has no row with the key "10"', "looks like 10.0")


def test_an_unknown_word_of_the_table_is_shown(featcol):
    spec = joined({"s": STUDIO | {"vocabulary_list": ["s1"]}}, "ids")
    featcol.run(spec, ids(10, 20)).fails(BAD_DATA, "input.csv:3", '"s2" is not in the vocabulary')


@pytest.mark.parametrize("step", [1, 10**17])
def test_integer_keys_that_are_dense_or_not(featcol, step):
    keys = [step * number for number in (-3, 0, 1, 90)]
    featcol.write("movies.csv", make_csv(id=keys, year=range(4)))
    asked = [*keys, keys[0] - 1, keys[-1] + 1, 2 * step, "", -(2**63), 2**63 - 1]
    result = featcol.run(joined(fields={"movie_id": {"dtype": "int64"}}, shape=[]), ids(*asked))
    assert result.lists("x") == [0, 1, 2, 3] + [-1] * 6


def test_a_fit_counts_a_word_for_each_match(featcol):
    column = {"type": "vocabulary", "key": "movie.studio", "fit": {"min_count": 3}}
    fields = HISTORY | {"movie.studio": {"default": "none"}}
    featcol.write("spec.json", joined({"s": column}, "ragged", fields=fields))
    rows = ids("10|10", "20|99", "30|20|98", "20|20")
    assert featcol("fit", "spec.json", "-o", "out", stdin=rows).files["s.txt"] == b"s2\nnone\n"


def test_a_joined_name_cannot_be_the_inputs_too(featcol):
    rows = "movie_id,Movie.Year\n10,5\n"
    featcol.run(joined(), rows).fails(BAD_DATA, "input.csv:1", '"Movie.Year"', "of a join too")


def test_the_rate_is_told(featcol):
    result = featcol.run(joined(), ids(10, 99, "", 20, 30), "--summary", "summary.json").ok()
    assert 'join "movie": 2 of 5 keys unmatched (40%)' in result.stderr
    summary = json.loads((featcol.folder / "summary.json").read_text())
    assert summary["joins"] == {"movie": {"values": 5, "unmatched": 2}}
    check = ["check", "spec.json", "--data", "input.csv"]
    (data,) = json.loads(featcol(*check, "-f", "json").ok().stdout)["data"]
    assert data["joins"] == {"movie": {"values": 5, "unmatched": 2, "unmatched_rate": 0.4}}
    featcol(*check, "--max-oov", 0.3).fails(BAD_SPEC, 'join "movie"', "2 of 5")
    assert "67% of its keys have no match" in featcol.run(joined(), ids(1, 2, 10)).ok().stderr


def test_unmatched_may_be_a_bad_row(featcol):
    spec = joined(join={"unmatched": "error"})
    result = featcol.run(spec, ids(10, 99, ""), "--on-error", "skip")
    assert (result.lists("x"), result.manifest["skipped"]) == ([[1990]], 2)


def test_a_fitted_folder_needs_only_the_ids(featcol):
    featcol.write("spec.json", TO_FIT)
    featcol("fit", "spec.json", "-o", "fitted", stdin=ids(20, 20, 10)).ok()
    (featcol.folder / "movies.csv").unlink()
    assert (featcol.folder / "fitted/movie.table").read_text() == MOVIES
    fitted = Path("fitted/spec.json")
    assert featcol.run(fitted, ids(10, 20)).ragged("x") == [[1], [0]]
    featcol.write("new, 2.csv", "studio,id\ns2,10\n")
    swap = ["--join", "movie=new, 2.csv"]
    assert featcol.run(fitted, ids(10, 20), *swap).ragged("x") == [[0], []]
    featcol("fit", fitted, *swap, "-o", "again", stdin=ids(10)).ok()
    assert (featcol.folder / "again/movie.table").read_text() == "studio,id\ns2,10\n"


def test_swaps(featcol):
    spec = joined(YEAR | {"other": NUMERIC | {"key": "b.year"}})
    spec["joins"]["b"] = MOVIE
    featcol.write("1.csv", "id,year\n10,1\n")
    featcol.write("2.csv", "id,year\n10,2\n")
    both = ["--join", "b=2.csv", "--join", "movie=1.csv"]
    assert featcol.run(spec, ids(10), *both).lists("x") == [[1, 2]]
    featcol.run(spec, ids(10), "--join", "film=1.csv").fails(BAD_USAGE, "no such join")
    featcol.run(spec, ids(10), "--join", "1.csv").fails(BAD_USAGE, "NAME=FILE")
    featcol.run(spec, ids(10), *both, "--join", "b=1.csv").fails(BAD_USAGE, "twice")
    featcol.run(spec, ids(10), "--join", "b=3.csv").fails(SYSTEM_FAILED, "3.csv")
    featcol.run(spec, ids(10), *both, "-f", "csv", out="1.csv").fails(BAD_USAGE, "1.csv")


def test_a_table_from_a_pipe_serves_a_run_but_no_fit(featcol):
    files = featcol.write("spec.json", joined()), featcol.write("input.csv", ids(20))
    piped = ["--join", "movie=/dev/stdin", "-o", "out"]
    featcol("fit", *files, *piped, stdin=MOVIES).fails(BAD_USAGE, "save it to a file")
    assert featcol("run", *files, *piped, stdin=MOVIES).lists("x") == [[2001]]


def test_a_merge_refuses_another_table(featcol):
    featcol.write("spec.json", TO_FIT)
    featcol.write("new.csv", MOVIES.replace("s1", "s7"))
    swap = ["--join", "movie=new.csv"]
    featcol("fit", "spec.json", *swap, "--partial", "-o", "a.state", stdin=ids(10)).ok()
    merge = ["fit", "spec.json", "--merge", "a.state", "-o", "fitted"]
    featcol(*merge).fails(BAD_DATA, "a.state", "--join")
    assert featcol(*merge, *swap).files["s.txt"] == b"s7\n"


def test_against_takes_rows_for_data(featcol):
    featcol.write("old.json", joined())
    featcol.write("new.csv", "id,year\n10,1\n")
    check = ["check", "new.json", "--against", "old.json"]
    renamed = make_spec({"year": YEAR["year"] | {"key": "film.year"}})
    featcol.write("new.json", renamed | {"joins": {"film": MOVIE | {"file": "new.csv"}}})
    featcol(*check).ok()
    for change in ({"key": "year"}, {"unmatched": "error"}, {"input": {"trim": False}}):
        featcol.write("new.json", joined(join=change))
        featcol(*check).fails(BAD_SPEC, "[join-changed]")


def test_a_joined_cell_can_be_copied_and_split_by(featcol):
    rng = random.Random(3)
    studios = {f"m{i}": f"s{rng.randrange(30)}" for i in range(100)}
    featcol.write("movies.csv", make_csv(id=studios, year=range(100), studio=studios.values()))
    keys = rng.choices([*studios, "other"], k=600)
    options = ["-f", "csv", "--passthrough", "row,movie.studio", "--split", "a=0.5,b=0.5"]
    options += ["--split-by", "movie.studio", "--seed", 4]
    got = featcol.run(joined(), ids(*keys), *options).visible
    cells = {"movie.studio": [studios.get(key, "") for key in keys]}
    cells["movie.year"] = [key[1:] if key in studios else "" for key in keys]
    assert got == featcol.run(make_spec(YEAR), make_csv(**cells), *options).visible
    assert all(len(rows) > 1000 for rows in got.values())


def test_explain_and_describe_show_the_join(featcol):
    featcol.write("spec.json", joined({"s": STUDIO}, "ragged", fields=HISTORY))
    shown = featcol("explain", "spec.json", stdin=ids("20|99")).ok().stdout.decode()
    assert "[movies.csv:3, no match]" in shown and '["s2", ""]' in shown
    described = json.loads(featcol("describe", "spec.json", "--json").ok().stdout)
    assert described["joins"] == {"movie": {"file": "movies.csv", "rows": 3, "on": ["movie_id"]}}


def test_check_warns_of_an_empty_or_unused_table(featcol):
    featcol.write("movies.csv", "id,year\n")
    featcol.write("spec.json", joined({"a": NUMERIC}))
    featcol("check", "--strict", "spec.json").fails(BAD_SPEC, "[no-rows]", "[unused-join]")


@pytest.mark.skipif(SANITIZED, reason="shows nothing without a cap on memory")
def test_cells_that_are_not_read_take_no_memory(featcol):
    rows = 400_000
    table = featcol.write(
        "movies.csv", "id,plot,year\n" + "".join(f"{i},{'p' * 150},{i}\n" for i in range(rows))
    )
    cap = 8 * MIB + rows * (2 * 12 + 32)
    assert os.path.getsize(table) > 2 * cap
    assert featcol.run(joined(), ids(399_999), "-j1", memory=cap).lists("x") == [[399_999]]
    table.unlink()
