"""featcol init, mostly followed by fit and run, since the tensors are what it is for."""

import gzip
import json
import random

import numpy as np
import pytest
from support import BAD_DATA, BAD_USAGE, ROOT, make_csv

SAMPLE_ROWS = 50_000


def init(featcol, data, *options):
    featcol.write("input.csv", data)
    return featcol("init", "input.csv", *options)


def draft(featcol, data, *options):
    return json.loads(init(featcol, data, *options).ok().stdout)


def tensors(featcol, data, *options):
    featcol.write("draft.json", draft(featcol, data, *options))
    featcol("fit", "draft.json", "input.csv", "-o", "fitted").ok()
    return featcol("run", "fitted/spec.json", "input.csv", "-o", "out").ok()


def assert_scaled(got, values):
    """`got` must be the z-scores of the values, with 0 for each None."""
    values = np.array(values, float)
    want = np.nan_to_num((values - np.nanmean(values)) / np.nanstd(values))
    np.testing.assert_allclose(got, want, atol=1e-4)


@pytest.mark.parametrize(
    ("name", "label", "shapes"),
    [
        ("census.csv", "column_15", {"dense": (500, 6), "ids": (500, 8)}),
        ("criteo.tsv", "column_1", {"dense": (300, 13), "ids": (300, 26)}),
        ("avazu.csv", "click", {"dense": (300, 15), "ids": (300, 8)}),
        ("movielens.csv", "rating", {"dense": (270, 6), "ids": (270, 5)}),
    ],
)
def test_the_samples(featcol, name, label, shapes):
    result = tensors(featcol, (ROOT / "data" / name).read_bytes(), "--label", label)
    assert {name: result[name].shape for name in shapes} == shapes
    assert np.abs(result["dense"].mean(axis=0)).max() < 1e-3
    assert (result["label"].dtype, result["label"].ndim) == (np.int64, 1)
    featcol("check", "--strict", "draft.json").ok()


def test_rows_beyond_the_sample_may_have_gaps_and_new_words(featcol):
    rows = [f"{i % 7},w{i % 3},t{i % 2}|u,2024-01-{i % 28 + 1:02},h{i // 2}" for i in range(50_100)]
    data = "\n".join(["n,word,tags,day,user", *rows, ",new,,NA,", "-2.5,,v,2030-05-05,x"])
    result = tensors(featcol, data)
    assert f"first {SAMPLE_ROWS} rows" in (featcol.folder / "draft.json").read_text()
    assert_scaled(result["dense"][:, 0], [i % 7 for i in range(50_100)] + [None, -2.5])
    assert result["ids"][-2:, 0].tolist() == [4, 0]
    assert result.ragged("tags")[-2:] == [[], [4]]
    featcol.write("later.csv", "n,word,tags,day,user\n1,unseen,unseen,2024-01-01,unseen\n")
    assert featcol("run", "fitted/spec.json", "later.csv", "-o", "later")["ids"][0, 0] == 5


CLEAN = "size,city,price\n1.5,Oslo,1200\n2.25,Rome,30\n4,Oslo,4500.5\n"
BODY = CLEAN.split("\n", 1)[1]
GERMAN = "size;city;price\n1,5;Oslo;1.200\n2,25;Rome;30\n4;Oslo;4.500,5\n"


@pytest.mark.parametrize(
    ("data", "options"),
    [
        (CLEAN, []),
        *[(CLEAN.replace(",", other), []) for other in ["\t", ";", "|", ", "]],
        (CLEAN.replace(",", ":"), ["--delimiter", ":"]),
        ("\ufeff" + CLEAN.replace("\n", "\r\n\r\n"), []),
        ("Sales, by city\nof 2024\n\n" + CLEAN, []),
        ("Sales,,\n,,\n" + CLEAN + ",,\n", []),
        ("a,b,c\nd,e,f\n" + CLEAN, ["--skip-lines", 2]),
        ("# made by hand\n" + CLEAN.replace("4,", "# late\n4,"), []),
        (CLEAN.replace("4,", "size,city,price\n4,"), []),
        (BODY, []),
        ("|a stray line\n" + BODY, []),
        ("two\ntitles\n" + BODY, []),
        ("1,2,3\n" + BODY, ["--header", "yes"]),
        ("2019,city,2020\n" + BODY, []),
        (GERMAN, []),
        (GERMAN.split("\n", 1)[1], []),
        (CLEAN.replace("1200", '"1,200"').replace("4500.5", '"4,500.5"'), []),
        (CLEAN.replace("o,", "o,$").replace("e,3", "e,$3"), []),
        (CLEAN.replace(",", "\t").replace("Rome", '"R" ome'), []),
        (CLEAN.replace("4,Oslo", "4,OSLO"), []),
        (CLEAN.replace("4,Oslo", "4,\uff2fslo"), []),
        (CLEAN.encode("utf-16"), ["--encoding", "utf-16"]),
        (gzip.compress(CLEAN.encode(), mtime=0), []),
        (",,price\n" + BODY, []),
        ("x,x,X\n" + BODY, []),
        ("title\nx,x,x\n" + BODY, []),
        ('"a{1,2}",{},a(1..2)\n' + BODY, []),
        ('"a\n""b",`c\\,\x1b[0m\n' + BODY, []),
        (b"\xe9,city,price\n" + BODY.encode(), ["--encoding", "bytes"]),
        ("size,city,price\n" + BODY.replace("\n", ",\n"), []),
        ("size,city,price,\n" + BODY, []),
        ("size,city,price\n" + "".join(f"{i},{r}\n" for i, r in enumerate(BODY.split())), []),
    ],
)
def test_an_untidy_file_gives_the_clean_one_s_tensors(featcol, data, options):
    result = tensors(featcol, data, *options)
    assert result.lists("ids") == [[1], [2], [1]]
    assert result["dense"].shape == (3, 2)
    assert_scaled(result["dense"][:, 0], [1.5, 2.25, 4])
    assert_scaled(result["dense"][:, 1], [1200, 30, 4500.5])


def test_a_pipe_gives_the_same_spec(featcol):
    assert featcol("init", stdin=CLEAN).ok().stdout == init(featcol, CLEAN).stdout


def test_a_skipped_title_costs_no_row_of_another_file(featcol):
    tensors(featcol, "|a stray line\n" + BODY)
    featcol.write("other.csv", BODY)
    assert featcol("run", "fitted/spec.json", "other.csv", "-o", "other").manifest["rows"] == 3


@pytest.mark.parametrize(
    ("cells", "values"),
    [
        (["1", "?", "3", "NA", ""], [1, None, 3, None, None]),
        (["true", "FALSE", "true"], [1, 0, 1]),
        (["5%", "7.5 %", "-"], [5, 7.5, None]),
        (["1000000001", "1000000002", "1000000004"], [1, 2, 4]),
        (["40.712771", "40.712772", "40.712774"], [1, 2, 4]),
        ([*range(40), 3, "oops"], [*range(40), 3, None]),
        (["2024-01-01", "", "2024-01-04T00:00Z"], [1, None, 4]),
        (["01/02/2024", "03/02/2024", "13/02/2024"], [1, 3, 13]),
        (["2/1/24 1:00 PM", "2/3/24 1:00 PM", "2/13/24 1:00 PM"], [1, 3, 13]),
        (["01.02.2024", "03.02.2024", "04.02.2024"], [1, 3, 4]),
        (["Feb 1, 2024", "Feb 3, 2024", "Feb 4, 2024"], [1, 3, 4]),
        (["10:30", "11:30", "14:30"], [10, 11, 14]),
        (["0.5 1.5", "2.5", "", "1 2 9"], [1, 2.5, None, 4]),
        (["0.5 1", "? 3", "4 ?", "2 2"], [0.5, None, 4, 2]),
        (["0.5 1.5", "? 3", "4", "2 2"], [1, None, 4, 2]),
        (["0.5;1", "2.5;3", "", "4;9"], [0.5, 2.5, None, 4]),
    ],
)
def test_numbers_and_times(featcol, cells, values):
    result = tensors(featcol, make_csv(x=cells))
    assert_scaled(result["dense"][:, 0], values)


def test_a_long_tail_is_tamed(featcol):
    values = [i % 5 for i in range(98)] + [-2, 100_000]
    result = tensors(featcol, make_csv(x=values))
    assert_scaled(result["dense"][:, 0], np.sign(values) * np.log1p(np.abs(values)))


def test_one_column_with_decimal_commas(featcol):
    assert_scaled(tensors(featcol, "x\n1,5\n2,25\n7,0\n")["dense"][:, 0], [1.5, 2.25, 7])


@pytest.mark.parametrize(
    ("name", "cells"),
    [
        ("x", [2**60, 2**60 + 1]),
        ("x", [2**70, 2**70 + 1]),
        ("x", ["007", "7"]),
        ("userId", [1, 2]),
        ("zip", [10001, 10002]),
        ("x", ["1.2.3", "1.2.4"]),
        ("x", ["New York", "San Jose"]),
        ("x", ["Smith, Ann", "Smith, Bo"]),
    ],
)
def test_ids_and_words_stay_apart(featcol, name, cells):
    assert tensors(featcol, make_csv(**{name: cells * 2})).lists("ids") == [[1], [2]] * 2


def test_lists_text_and_many_words(featcol):
    rng = random.Random(0)
    pool = [f"w{i}" for i in range(8)]

    def lists(separator, fewest, words=pool):
        return [separator.join(rng.sample(words, rng.randint(fewest, 7))) for _ in range(200)]

    data = make_csv(
        bars=lists("|", 1),
        commas=lists(", ", 1),
        seen=lists(" ", 1, list("123456789")),
        text=lists(" ", 5),
        many=[f"u{i % 150}" for i in range(200)],
    )
    spec = draft(featcol, data)
    separators = {name: field["separator"] for name, field in spec["fields"].items()}
    assert separators == {"bars": "|", "commas": ",", "seen": " ", "text": " "}
    assert spec["columns"]["many"]["type"] == "hash_bucket"
    assert {spec["outputs"][name]["type"] for name in separators} == {"ragged"}


def test_what_is_left_out_is_explained(featcol):
    rows = range(30)
    data = make_csv(
        token=[f"t{i}" for i in rows], same=[1] * 30, blank=[""] * 30, x=[i * 1.5 for i in rows]
    )
    spec = draft(featcol, data)
    assert list(spec["columns"]) == ["x"]
    for why in ['"row" looks like a row id', '"token" looks', '"same" is the', '"blank" has no']:
        assert why in spec["description"]


@pytest.mark.parametrize(
    ("cells", "labels"),
    [
        ([3, 0, 3], np.array([3, 0, 3])),
        ([2.5, 1, 300], np.float32([2.5, 1, 300])),
        (["Yes", "yes", "no"], np.array([1, 1, 0])),
        (["True", "False", "True"], np.array([1, 0, 1])),
        (["dog", "cat|x", "dog"], np.array([0, 1, 0])),
        (["+", "-", "+"], np.array([0, 1, 0])),
        (["dog", "", "cat"], np.array([1, -1, 0])),
        ([1, "", 0], np.float32([1, np.nan, 0])),
    ],
)
def test_labels(featcol, cells, labels):
    result = tensors(featcol, make_csv(x=[1, 2, 4], Y=cells), "--label", "y")
    np.testing.assert_array_equal(result["label"], labels, strict=True)
    assert result["dense"].shape == (3, 1)


def test_a_column_named_label_is_no_feature(featcol):
    assert tensors(featcol, "x,label\n1,5\n2,6\n").lists("label") == [5, 6]


@pytest.mark.parametrize(
    ("cells", "option", "values"),
    [
        (["1,250", "3,500", "7"], ["--decimal", ","], [1.25, 3.5, 7]),
        (["1,250", "3,500", "7"], ["--decimal", "."], [1250, 3500, 7]),
        (["01/02/2024", "01/03/2024", "02/02/2024"], ["--dates", "day-first"], [0, 29, 1]),
        (["01/02/2024", "01/03/2024", "02/02/2024"], ["--dates", "month-first"], [0, 1, 31]),
    ],
)
def test_what_reads_in_two_ways_is_not_guessed(featcol, cells, option, values):
    init(featcol, make_csv(x=cells)).fails(BAD_DATA, "input.csv:2", cells[0], " ".join(option))
    assert_scaled(tensors(featcol, make_csv(x=cells), *option)["dense"][:, 0], values)


@pytest.mark.parametrize(
    ("data", "mention"),
    [
        (CLEAN + "7,Rome\n", 'input.csv:5: "7,Rome" is not a row of 3 cells'),
        ("a;b\n1.5;2,5\n2.5;3,5\n", '"b" is not read as numbers'),
        (make_csv(x=[*range(40), "4x"]), 'input.csv:42: "4x" in "x"'),
        (make_csv(x=["(1.5)", "\u22122", "(3)", "4"]), '"x" is not read as numbers'),
        (CLEAN + "Total,,5730.5\n", "input.csv:5: this looks like a row of totals"),
        (BODY, "--header yes"),
        ("a b\n1 2\n", "--delimiter"),
        ("a:b\nx:y\n", "has one column"),
    ],
)
def test_notes(featcol, data, mention):
    assert mention in init(featcol, data).ok().stderr


@pytest.mark.parametrize(
    ("data", "options", "status", "mention"),
    [
        ("", [], BAD_DATA, "no data rows"),
        ("a,b\n", [], BAD_DATA, "no data rows"),
        (CLEAN, ["--skip-lines", 9], BAD_DATA, "no data rows"),
        ("a,b\nNA,NA\n", [], BAD_DATA, "no column has a value"),
        ('a,b\n1,"x\n2,y\n', [], BAD_DATA, "input.csv:2: a quote is never closed"),
        (b"a,b\n1,caf\xe9\n", [], BAD_DATA, "--encoding"),
        (CLEAN.encode("utf-16-le"), [], BAD_DATA, "--encoding"),
        (gzip.compress(CLEAN.encode(), mtime=0)[:-9], [], BAD_DATA, "input.csv"),
        ("a;b\nx;7\ny;1.250\n", [], BAD_DATA, ":3: nothing in the sample tells the decimal"),
        (CLEAN, ["--label", "prize"], BAD_USAGE, 'the nearest is "price"'),
        (BODY, ["--label", "price"], BAD_USAGE, "column_1 to column_3"),
        ("a,y\n1,\n", ["--label", "y"], BAD_DATA, "has no values"),
    ],
)
def test_refusals(featcol, data, options, status, mention):
    assert init(featcol, data, *options).fails(status, mention).stdout == b""


@pytest.mark.parametrize(("mark", "value"), [(".", 1.25), (",", 1250)])
def test_a_point_among_semicolons(featcol, mark, value):
    result = tensors(featcol, "label;x\n1.250;1\n7;2\n", "--decimal", mark)
    assert result.lists("label") == [value, 7]


def test_limits(featcol):
    init(featcol, "1," * 100_000 + "1\n").fails(BAD_DATA, "100,000 columns")
    featcol("init", stdin=gzip.compress(b"x" * (17 << 20), 1)).fails(BAD_DATA, "16 MiB")
