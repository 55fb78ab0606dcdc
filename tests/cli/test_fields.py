"""The spec's `fields`: cell text to typed values."""

import random
import unicodedata
from datetime import UTC, datetime, timedelta

import numpy as np
import pytest
from hashes import fingerprint
from support import BAD_DATA, NUMERIC, make_csv, make_spec

SIZE = 2**40
HASHED = {"type": "hash_bucket", "hash_bucket_size": SIZE}
INT = {"dtype": "int64"}
TIME = {"dtype": "time"}
LIST = {"separator": "|"}


def read_numbers(featcol, field, cells, **options):
    dtype = (
        "int64"
        if field.get("dtype") in ("int64", "time") or {"base", "format"} & set(field)
        else "float64"
    )
    spec = make_spec({"v": NUMERIC}, fields={"v": field}, dtype=dtype)
    return featcol.run(spec, make_csv(v=cells), **options)


@pytest.mark.parametrize(
    ("field", "values"),
    [
        (INT, {"+5": 5, "007": 7, "5.0": 5, "-5.00": -5, "-0": 0, "TRUE": 1, "false": 0}),
        (
            INT,
            {str(n): n for n in (2**53 + 1, 2**63 - 1, -(2**63))}
            | {"9007199254740993.0": 2**53 + 1},
        ),
        (INT | {"default": "9007199254740993"}, {"": 2**53 + 1}),
        (
            {"base": 16},
            {"ff": 255, "0A": 10, "0x10": 16, "1e5": 485, "7fffffffffffffff": 2**63 - 1},
        ),
        ({"base": 16, "default": 10}, {"": 10, "10": 16}),
        ({}, {"True": 1, "FALSE": 0, "0.1": float(np.float32(0.1)), "1e-60": 0}),
        (
            {},
            {"1.00000005960464477539062500001": 1 + 2**-23},
        ),  # Rounding through a double would give 1.
        (
            {"dtype": "float64"},
            {"0.1": 0.1, "16777217": 16777217, "1e308": 1e308, "5e-324": 5e-324},
        ),
        (
            {"default": 9},
            dict.fromkeys(["", "NA", "n/a", "NaN", "nan", "NULL", "None", "#N/A", "#n/a"], 9),
        ),
        ({"default": 9, "na_values": ["-1"]}, {"-1": 9, "-1.0": -1, "NA": 9}),
        ({"map": {"yes": 1, "no": 0, "half": "0.5"}}, {"yes": 1, "no": 0, "half": 0.5, "7": 7}),
        ({"map": {"yes": 1}, "lower": True}, {"YES": 1}),
        ({"map": {"1": 2, "2": 3}, "default": 1}, {"1": 2, "2": 3, "": 1}),
        ({"map": {"?": None}, "default": 9}, {"?": 9}),
        ({"map": {"third": 1 / 3}, "dtype": "float64"}, {"third": 1 / 3}),
        ({"normalize": "nfkc"}, {"\uff11\uff12": 12}),
        ({"format": "unix"}, {"1700000001": 1700000001, "-1": -1}),
        (TIME | {"default": 5}, {"": 5, "NA": 5}),
        (TIME, {"1970-01-02": 86400, "1970-01-01T00:01": 60, "1970-01-01 00:00:01.9": 1}),
        (
            TIME,
            {
                "1970-01-01T01:00:00+01:00": 0,
                "1970-01-01T00:00:00-0130": 5400,
                "1969-12-31T23:59:59Z": -1,
            },
        ),
        ({"format": "%Y-%m-%d %H:%M %z"}, {"1970-01-01 02:00 +0200": 0}),
        (TIME, {"19700102T000001Z": 86401, "1970/1/2": 86400}),
        ({"format": "%Y-%m-%d %H:%M:%S.%f"}, {"1970-01-01 00:00:01.75": 1}),
        ({"format": "%Y-%m"}, {"1970-02": 31 * 86400}),
        ({"format": "%Y %j"}, {"1970 032": 31 * 86400}),
    ],
)
def test_numbers(featcol, field, values):
    assert read_numbers(featcol, field, values).lists("x") == [[value] for value in values.values()]


@pytest.mark.parametrize(
    ("field", "cells"),
    [
        (INT, ["2.2", "1E+11", str(2**63), str(-(2**63) - 1), "-", "0x10", "1 2", "--1"]),
        ({"base": 16}, ["fg", "1.0", "10000000000000000"]),
        ({}, ["4x", "1e", ".", "+", "1.2.3", "0x10", "1_000", "5%", "$5", "1e39", "inf", "yes"]),
        ({"map": {"yes": 1}}, ["Yes"]),
        (
            TIME,
            [
                "2023-02-29",
                "2024-13-01",
                "2024-04-31",
                "2024-01-01T25:00:00",
                "01/02/2024",
                "2024-01-01x",
            ],
        ),
        ({"format": "%d/%m/%Y"}, ["30/02/2024", "01/02/2024 10:00", "01/02/24", "2024-02-01"]),
        ({"format": "unix"}, ["2024-01-01"]),
        (LIST | {"shape": [2]}, ["1", "1|2|3", "1|x"]),
    ],
)
def test_bad_cells(featcol, field, cells):
    for cell in cells:
        read_numbers(featcol, field, [cell]).fails(BAD_DATA, "input.csv:2:", '"v"')


@pytest.mark.parametrize("format", [None, "%y%m%d%H", "%d/%m/%Y %H:%M:%S", "%b %d %Y %I:%M %p"])
def test_times_equal_pythons_in_any_zone(featcol, format):
    rng = random.Random(1)
    times = [
        datetime(1969, 1, 1) + timedelta(seconds=rng.randrange(99 * 365 * 86400))
        for _ in range(500)
    ]
    written = format or "%Y-%m-%dT%H:%M:%S"
    cells = [time.strftime(written) for time in times]
    want = [[datetime.strptime(cell, written).replace(tzinfo=UTC).timestamp()] for cell in cells]
    result = read_numbers(
        featcol, {"format": format} if format else TIME, cells, env={"TZ": "EST5EDT"}
    )
    assert result.lists("x") == want


WORDS = [
    "e\u0301",
    "\u00e9",
    "\ufb01n",
    "\u212b",
    "\u1100\u1161",
    "\u00bd",
    "\ufdfa",
    "q\u0307\u0323",
    "plain",
]


@pytest.mark.parametrize(
    ("field", "words"),
    [
        ({}, {word: [word] for word in WORDS} | {"007": ["007"], "null": ["null"], "": []}),
        ({"normalize": "nfc"}, {word: [unicodedata.normalize("NFC", word)] for word in WORDS}),
        ({"normalize": "nfkc"}, {word: [unicodedata.normalize("NFKC", word)] for word in WORDS}),
        ({"lower": True}, {"ÄBZ@[": ["Äbz@["]}),
        (
            {"normalize": "nfkc", "lower": True, "map": {"a": "mapped"}},
            {"\uff21": ["mapped"], "AA": ["aa"]},
        ),
        ({"default": "NONE", "lower": True, "na_values": ["?"]}, {"": ["NONE"], "?": ["NONE"]}),
        (INT, {"007": ["7"], "-12": ["-12"], "-1": [], "NA": []}),
        (LIST, {"a|b|a": ["a", "b", "a"], "|a|| b c |": ["a", "b c"], "|": [], "": []}),
        (LIST | {"default": ["p", "q"]}, {"": ["p", "q"], "a": ["a"]}),
        (LIST | {"default": "p"}, {"": ["p"]}),
        (LIST | {"map": {"a": "b", "a|c": "z"}}, {"a|c": ["b", "c"]}),
        (LIST | INT, {"01|2.0": ["1", "2"]}),
        ({"separator": "::"}, {"a::b:c::": ["a", "b:c"]}),
        ({"separator": ","}, {"a,b": ["a", "b"]}),
        ({"separator": " "}, {" a \t b\r\nc ": ["a", "b", "c"]}),
        ({"separator": ""}, {"aé": [b"a", b"\xc3", b"\xa9"]}),
    ],
)
def test_words(featcol, field, words):
    result = featcol.run(make_spec({"v": HASHED}, "ragged", fields={"v": field}), make_csv(v=words))
    assert result.ragged("x") == [
        [fingerprint(word) % SIZE for word in row] for row in words.values()
    ]


def test_untrimmed_items_keep_their_blanks(featcol):
    spec = make_spec({"v": HASHED}, "ragged", fields={"v": LIST}, input={"trim": False})
    assert featcol.run(spec, "v\na | b\n").ragged("x") == [
        [fingerprint(word) % SIZE for word in ("a ", " b")]
    ]


@pytest.mark.parametrize(
    ("field", "rows", "want"),
    [
        ({"from": "b"}, "1,2,3\n", [[2]]),
        ({"from": ["b", "a"]}, "1,2,3\n", [[2, 1]]),
        ({"from": ["{a,b}", "c"], "default": 9}, "1,,3\n", [[1, 9, 3]]),
        ({"from": ["a", "b"], "default": [8, 9]}, "1,,3\n,2,3\n", [[1, 9], [8, 2]]),
        ({"from": ["a", "b"], "shape": [2, 1]}, "1,2,3\n", [[1, 2]]),
        (
            LIST | {"from": "a", "shape": [2, 2], "default": [5, 6, 7, 8]},
            "1|2|3|4,,\n,,0\n",
            [[1, 2, 3, 4], [5, 6, 7, 8]],
        ),
        ({"from": "a", "na_values": ["0"], "default": 9}, "0,0,0\n-1,0,0\n", [[9], [-1]]),
    ],
)
def test_sources_and_shapes(featcol, field, rows, want):
    spec = make_spec({"v": NUMERIC}, fields={"v": field}, input={"na_values": ["-1"]})
    assert featcol.run(spec, "a,b,c\n" + rows).lists("x") == want


@pytest.mark.parametrize(
    "column",
    [{"type": "identity", "num_buckets": 9}, {"type": "vocabulary", "vocabulary_list": [7]}],
)
def test_dtype_follows_from_the_whole_spec(featcol, column):
    spec = make_spec({"v": HASHED, "other": column | {"key": "v"}}, "ids", of=["v"])
    spec["outputs"]["y"] = {"type": "ids", "columns": ["other"]}
    assert featcol.run(spec, "v\n007\n").lists("x") == [[fingerprint("7") % SIZE]]


def test_a_misspelt_declaration_gives_a_warning(featcol):
    spec = make_spec({"tags": HASHED}, "ragged", fields={"tag": LIST})
    warning = featcol.run(spec, "tags\na|b\n").ok().stderr.partition("warning")[2]
    assert '"tag"' in warning
    assert '"tags"' in warning


def test_one_cell_as_number_and_word(featcol):
    spec = make_spec({"v": NUMERIC, "text": HASHED}, fields={"text": {"from": "v"}}, of=["v"])
    spec["outputs"]["id"] = {"type": "ids", "columns": ["text"]}
    result = featcol.run(spec, "v\n1.50\n")
    assert (result.lists("x"), result.lists("id")) == ([[1.5]], [[fingerprint("1.50") % SIZE]])


def test_float32_warns_once_of_rounding_a_whole_number(featcol):
    result = read_numbers(featcol, {}, [1700000001] * 50, env={"FEATCOL_CHUNK_BYTES": 1})
    assert result.ok().stderr.count("warning") == 1
    assert "dtype" in result.stderr
    for field, cells in (
        ({}, [16777216, 2**31, 0.1]),
        (INT, [1700000001]),
        ({"dtype": "float64"}, [1700000001]),
    ):
        assert "warning" not in read_numbers(featcol, field, cells).ok().stderr
