"""Lists as programs print them, numbers with units, and the warnings about words."""

import json
import random

import numpy as np
import pytest
from support import BAD_DATA, BAD_SPEC, NUMERIC, make_csv, make_spec

HASHED = {"type": "hash_bucket", "hash_bucket_size": 1000}


def assert_words(featcol, cells, lists, **field):
    words = sorted({word for items in lists for word in items if word is not None}) or ["none"]
    column = {"type": "vocabulary", "vocabulary_list": words, "missing": "reserve", "oov": "error"}
    spec = make_spec({"t": column}, "ragged", fields={"t": {"list": True, **field}})
    ids = [[0 if word is None else words.index(word) + 1 for word in items] for items in lists]
    assert featcol.run(spec, make_csv(t=cells)).ragged("x") == ids


@pytest.mark.parametrize(
    ("cell", "items"),
    [
        ("[New York, 10 Downing St]", ["New York", "10 Downing St"]),
        ("[1 2\n 3]", ["1", "2", "3"]),
        ("{1 2,3}", ["1 2", "3"]),
        ("['a' None\n 'b c']", ["a", None, "b c"]),
        ("[np.str_('a'), np.int64(7), u'b']", ["a", "7", "b"]),
        ("[None, null, NULL, 'None', none]", [None, None, None, "None", "none"]),
        ("[1, nan]", ["1", None]),
        ("[np.True_, np.False_]", ["True", "False"]),
        ("set()", []),
        ("[nan, bread]", ["nan", "bread"]),
        ("[it's, Up (2009), '...']", ["it's", "Up (2009)", "..."]),
        ("[' a ', '', b,]", ["a", "b"]),
        (r'{"a\nb","c\\d",NULL}', ["anb", "c\\d", None]),
        ("{'a, b', 'tis}", ["a, b", "'tis"]),
        (r"['a\nb', '\x41\d', '\U0001F600']", ["a\nb", "A\\d", "😀"]),
        ("[]", []),
        ("NULL", []),
    ],
)
def test_lists_of_words(featcol, cell, items):
    assert_words(featcol, [cell], [items])


@pytest.mark.parametrize("printer", [repr, json.dumps, lambda items: str(np.array(items))])
def test_what_python_prints_is_read_back(featcol, printer):
    rng = random.Random(3)
    pieces = ["a", " ", ",", "'", '"', "\\", "]", "[", "\n", "é", "😀", "\x07", "None"]
    lists = [
        [f"<{''.join(rng.choices(pieces, k=3))}>" for _ in range(rng.randint(0, 30))]
        for _ in range(100)
    ]
    assert_words(featcol, list(map(printer, lists)), lists)


def test_escaped_characters_are_normalized(featcol):
    assert_words(featcol, [r'["e\u0301"]'], [["é"]], normalize="nfc")


def test_defaults_of_a_list_and_of_its_items(featcol):
    cells = ["", "[]", "[a, b, None]"]
    assert_words(featcol, cells, [["p", "q"], [], ["a", "b", None]], default=["p", "q"])
    assert_words(featcol, cells, [["p"], [], ["a", "b", "p"]], default="p")


def vector_spec(shape, **input):
    fields = {"v": {"list": True, "shape": shape}}
    return make_spec({"v": NUMERIC | {"fill": -1}}, fields=fields, input=input)


def test_numpy_s_numbers(featcol):
    rng = np.random.default_rng(4)
    rows = [(rng.normal(size=(2, 9)) * 10.0**power).round(3) for power in range(-1, 6)]
    rows[0][1, 2] = np.nan
    cells = [printer(row) for row in rows for printer in (str, lambda row: repr(row.tolist()))]
    result = featcol.run(vector_spec([2, 9], decimal=",", thousands="."), make_csv(v=cells))
    wanted = np.nan_to_num(np.repeat(rows, 2, axis=0), nan=-1).reshape(-1, 18)
    np.testing.assert_allclose(result["x"], wanted, rtol=1e-6)


@pytest.mark.parametrize(
    ("cell", "mention"),
    [
        ("1 2 3 4", "not a list"),
        ("[1, 2, 3]", "has 3 item(s)"),
        ("[[1, 2, 3, 4]]", '"shape"'),
        ("[[1, 2, 3], [4]]", "unequal"),
        ("[[1, 2], 3, 4]", "unequal"),
        ("[1, 2, ..., 4]", "NumPy"),
        ("[1, 2, 3, 4] x", "after its closing bracket"),
        ("[1, 2, 3, '4]", "never closed"),
        ("[1, 2, 3, '4'4]", "closing quote"),
        (r'[1, 2, 3, "\ud800"]', "no character"),
        ("[{'a': 1}]", "records"),
        ('{"a": 1}', "records"),
        ("[(1, 2), (3, 4)]", "tuples"),
        ("[" * 1000, "too deeply"),
    ],
)
def test_bad_lists(featcol, cell, mention):
    featcol.run(vector_spec([2, 2]), make_csv(v=[cell])).fails(BAD_DATA, "input.csv:2", mention)


def unit_spec(unit, **field):
    return make_spec({"x": NUMERIC | {"fill": 9}}, fields={"x": {"unit": unit, **field}}, shape=[])


def test_units(featcol):
    cells = ["$1.5", "-$1.5", "$-1.5", "($1.5)", "$(1.5)", "(1.5)", "- 1.5\u00a0$", "+2", "NA", ""]
    wanted = [1.5, -1.5, -1.5, -1.5, -1.5, -1.5, -1.5, 2, 9, 9]
    assert featcol.run(unit_spec("$"), make_csv(x=cells)).lists("x") == wanted
    spec = unit_spec("EUR", dtype="int64")
    assert featcol.run(spec, make_csv(x=["EUR 4", "-5EUR"])).lists("x") == [4, -5]
    assert "float32 rounded 1" in featcol.run(unit_spec("EUR"), "x\n16777217 EUR\n").ok().stderr


@pytest.mark.parametrize("cell", ["$", "$1$", "-$-1", "(-1)", "-($1)", "€1", "1$5", "($1"])
def test_bad_units(featcol, cell):
    featcol.run(unit_spec("$"), make_csv(x=[cell])).fails(BAD_DATA, "input.csv:2")


@pytest.mark.parametrize(
    "field",
    [
        {"unit": ""},
        {"unit": "m2"},
        {"unit": "-"},
        {"unit": "$", "dtype": "time"},
        {"list": True, "separator": ","},
        {"list": True, "from": ["x", "y"]},
    ],
)
def test_wrong_members(featcol, field):
    spec = make_spec({"x": NUMERIC}, fields={"x": field})
    featcol.run(spec, "x,y\n").fails(BAD_SPEC, f'"{next(iter(field))}"')


@pytest.mark.parametrize(
    ("cell", "field", "member"),
    [
        ("$5", {}, '"unit"'),
        ("[1, 2]", {}, '"list"'),
        ("\\N", {}, '"escape"'),
        ("$1,200", {"unit": "$"}, '"thousands"'),
    ],
)
def test_a_bad_number_names_the_member(featcol, cell, field, member):
    spec = make_spec({"x": NUMERIC}, fields={"x": field})
    featcol.run(spec, make_csv(x=[cell])).fails(BAD_DATA, member)


def test_a_bucket_for_missing_numbers(featcol):
    band = {"type": "bucketized", "column": "n", "boundaries": [5], "missing": "reserve"}
    columns = {"n": NUMERIC | {"fill": "nan"}, "band": band}
    spec = make_spec(columns, of=["band"], fields={"n": {"from": ["a", "b"]}})
    assert featcol.run(spec, "a,b\n1,9\n,1\n").lists("x") == [[0, 1, 0, 0, 1], [1, 0, 0, 1, 0]]
    explained = featcol("explain", "spec.json", "input.csv", "--row", 2).ok().stdout
    assert b"(missing)" in explained and b"1:..5" in explained


def test_names_of_months_need_no_format(featcol):
    spec = make_spec({"t": NUMERIC}, fields={"t": {"dtype": "time"}}, dtype="int64", shape=[])
    cells = ["2 Jan 1970", "JANUARY 2, 1970", "Jan 2 1970 00:01", "02-Jan-1970 01:00:00 +01:00"]
    assert featcol.run(spec, make_csv(t=cells)).lists("x") == [86400, 86400, 86460, 86400]
    for cell in ["Mar 2024", "9 Mar 24", "30 Feb 2024", "9 Mar 20245", "Mar 9, 2024 2:05 PM"]:
        featcol.run(spec, make_csv(t=[cell])).fails(BAD_DATA, "input.csv:2")


@pytest.mark.parametrize(
    ("cell", "field", "mention"),
    [
        ("10.0", {}, '"dtype": "int64"'),
        ("a|-7.0", {"separator": "|"}, '"dtype": "int64"'),
        ("1.050", {"separator": "5"}, '"dtype": "int64"'),
        ("ten", {"map": {"ten": "10.0"}}, '"dtype": "int64"'),
        ("10\uff0e0", {"normalize": "nfkc"}, '"dtype": "int64"'),
        ("Ko\u0308ln", {}, '"normalize": "nfc"'),
        ("New\u00a0York", {"normalize": "nfc"}, '"normalize": "nfkc"'),
        ("['red']", {}, '"list": true'),
        ("[red, blue]", {"separator": ","}, '"list": true'),
        ("{1,2}", {}, '"list": true'),
        ("'blue']", {}, '"list": true'),
    ],
)
def test_a_doubtful_word_is_told_of_once(featcol, cell, field, mention):
    data = make_csv(w=["a"] * 700 + [cell] + ["b"] * 700 + [cell])
    result = featcol.run(make_spec({"w": HASHED}, "ragged", fields={"w": field}), data).ok()
    assert result.stderr.count("warning") == result.stderr.count(mention) == 1


@pytest.mark.parametrize("ending", ["", "\n", "\nb\n"])
def test_a_doubtful_word_is_seen_wherever_it_lies(featcol, ending):
    """A chunk is searched 4,096 bytes at a time."""
    for before in range(4086, 4098):
        data = "w\n" + "a" * before + "\n1.0" + ending
        assert '"dtype": "int64"' in featcol.run(make_spec({"w": HASHED}, "ids"), data).ok().stderr


@pytest.mark.parametrize(
    ("cell", "field"),
    [
        ("10.0", {"dtype": "int64"}),
        ("10.0", {"map": {"10.0": "10"}}),
        ("v1.0", {}),
        ("Köln, Москва, 東京", {}),
        ("Ko\u0308ln\u00a0West", {"normalize": "nfkc"}),
        ("[deleted]", {}),
        ("see [1] and [2]", {"separator": " "}),
        ("['red']", {"list": True}),
    ],
)
def test_other_words_pass_in_silence(featcol, cell, field):
    spec = make_spec({"w": HASHED}, "ragged", fields={"w": field})
    assert "warning" not in featcol.run(spec, make_csv(w=[cell])).ok().stderr
