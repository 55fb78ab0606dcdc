"""Numeric and categorical columns, beyond what the conformance cases pin."""

import numpy as np
import pytest
from hashes import cross, fingerprint, xxh3
from support import BAD_DATA, NUMERIC, make_csv, make_spec

INT = {"dtype": "int64"}
LIST = {"separator": "|"}
AB = {"type": "vocabulary", "vocabulary_list": ["a", "b"]}
INTEGERS = {"type": "vocabulary", "vocabulary_list": [5, "9007199254740993"]}
HASHED = {"type": "hash_bucket", "hash_bucket_size": 1000}
IDENTITY = {"type": "identity", "num_buckets": 4}
KEEP, RESERVE = {"missing": "keep"}, {"missing": "reserve"}
TEXTS = ["x" * length for length in (1, 3, 4, 8, 9, 16, 17, 128, 129, 240, 241, 2000)]


def buckets(*boundaries):
    return {"type": "bucketized", "boundaries": boundaries}


def ids_of(featcol, column, field, cells):
    return featcol.run(make_spec({"v": column}, "ragged", fields={"v": field}), make_csv(v=cells))


@pytest.mark.parametrize(
    ("column", "field", "num_ids", "ids"),
    [
        (buckets(0, 0.1), {}, 3, {"-1": [0], "-0": [1], "0.1": [2], "": []}),
        (buckets(0.1), {"dtype": "float64"}, 2, {"0.1": [1], "0.09999999999": [0]}),
        (buckets(1700000001), INT, 2, {"1700000000": [0], "1700000001": [1]}),
        (buckets("9007199254740993"), INT, 2, {"9007199254740992": [0], "9007199254740993": [1]}),
        (buckets(2), LIST, 2, {"1|3|2": [0, 1, 1]}),
        (buckets(2), LIST | {"shape": [3]}, 6, {"1|3|2": [0, 3, 5]}),
        (HASHED | {"hash": "xxh3"}, {}, 1000, {text: [xxh3(text) % 1000] for text in TEXTS}),
        (HASHED | {"hash": "xxh3"}, INT, 1000, {"007": [xxh3("7") % 1000]}),
        (HASHED | KEEP, {}, 1000, {"": [fingerprint("") % 1000], "-1": [fingerprint("-1") % 1000]}),
        (HASHED | RESERVE, INT, 1000, {"": [0], "-1": [1 + fingerprint("-1") % 999]}),
        (HASHED | RESERVE, LIST, 1000, {"": []}),
        (HASHED | KEEP, LIST, 1000, {"": []}),
        (
            HASHED | {"hash_bucket_size": str(2**63 - 1)},
            {},
            2**63 - 1,
            {"a": [fingerprint("a") % (2**63 - 1)]},
        ),
        (AB, {}, 2, {"a": [0], "z": [-1], "": []}),
        (AB | RESERVE, {}, 3, {"": [0], "a": [1], "z": [-1]}),
        (AB | RESERVE | {"default_value": 1}, {}, 3, {"b": [2], "z": [2]}),
        (AB | RESERVE | {"num_oov_buckets": 3}, {}, 6, {"z": [3 + fingerprint("z") % 3]}),
        (AB | KEEP | {"num_oov_buckets": 3}, {}, 5, {"": [2 + fingerprint("") % 3]}),
        (AB | {"oov": "first"}, {}, 3, {"z": [0], "a": [1], "": []}),
        (AB | {"oov": "error"}, LIST, 2, {"b|a": [1, 0], "": []}),
        (
            INTEGERS,
            {},
            2,
            {"5.0": [0], "9007199254740993": [1], "9007199254740992": [-1], "-1": []},
        ),
        (INTEGERS | {"num_oov_buckets": 7}, {}, 9, {"008": [2 + fingerprint("8") % 7]}),
        (
            INTEGERS | {"oov": "first", "num_oov_buckets": 7},
            {},
            9,
            {"-3": [4], str(-(2**63)): [-(2**63) % 7]},
        ),
        (IDENTITY, LIST, 4, {"3|-1|0": [3, 0]}),
        (IDENTITY | {"modulo": True}, {}, 4, {"9": [1], "-3": [1], "-1": []}),
        (IDENTITY | RESERVE | {"modulo": True}, {}, 5, {"": [0], "0": [1], "-1": [4]}),
        (IDENTITY | RESERVE | {"default_value": 2}, {}, 5, {"3": [4], "4": [3], "-1": [3]}),
    ],
)
def test_ids(featcol, column, field, num_ids, ids):
    result = ids_of(featcol, column, field, ids)
    assert result.ragged("x") == list(ids.values())
    assert int(result.manifest["columns"]["v"]["num_ids"]) == num_ids


@pytest.mark.parametrize(
    ("column", "cell", "mentions"),
    [
        (IDENTITY, "4", ["4", "default_value", "modulo"]),
        (IDENTITY, "-2", ["-2"]),
        (IDENTITY | RESERVE, "-1", ["-1"]),
        (AB | {"oov": "error"}, "a|zebra", ["zebra"]),
        (buckets(0), "inf", []),
    ],
)
def test_bad_values(featcol, column, cell, mentions):
    ids_of(featcol, column, LIST, [cell]).fails(BAD_DATA, "input.csv:2:", '"v"', *mentions)


@pytest.mark.parametrize(
    ("text", "members", "ids"),
    [
        ("a\n b\nc", {}, [0, 1, 2]),
        ("\ufeffa\r\n b\r\nc\r\n", {}, [0, 1, 2]),
        ("a\n b\nc\n", {"vocabulary_size": 2}, [0, 1, -1]),
    ],
)
def test_vocabulary_file_lies_beside_the_spec(featcol, text, members, ids):
    featcol.write("model/words.txt", text)
    column = {"type": "vocabulary", "vocabulary_file": "words.txt"} | members
    spec = featcol.write("model/spec.json", make_spec({"v": column}, "ragged"))
    assert featcol.run(spec, make_csv(v=["a", " b", "c"])).lists("x.values") == ids


def test_vocabulary_of_takes_the_options_but_not_the_source(featcol):
    columns = {"first": AB | RESERVE | {"key": "absent", "oov": "first"}}
    columns["v"] = {"type": "vocabulary", "vocabulary_of": "first"}
    assert featcol.run(make_spec(columns, "ids", of=["v"]), make_csv(v=["", "z", "b"])).lists(
        "x"
    ) == [[0], [1], [3]]


@pytest.mark.parametrize(
    ("column", "ids"),
    [
        (IDENTITY, [1, 3]),
        (HASHED, [fingerprint(1) % 1000, fingerprint(3) % 1000]),
        ({"type": "vocabulary", "vocabulary_list": [3, 1]}, [1, 0]),
        (buckets(2), [0, 1]),
    ],
)
def test_categorical_over_a_numeric_column(featcol, column, ids):
    columns = {
        "half": {"type": "numeric", "key": "v", "scale": 2, "fill": "nan"},
        "c": column | {"column": "half"},
    }
    spec = make_spec(columns, "ragged", of=["c"])
    assert featcol.run(spec, make_csv(v=[2, "", 6])).ragged("x") == [[ids[0]], [], [ids[1]]]
    if column["type"] != "bucketized":
        featcol.run(spec, make_csv(v=[3])).fails(BAD_DATA, "input.csv:2:", "whole")


FLOAT = np.float32


@pytest.mark.parametrize(
    ("members", "want"),
    [
        ({"fill": 5}, [3, 5]),
        ({"fill": 5, "center": 0.1, "scale": 3}, (FLOAT([3, 5]) - FLOAT(0.1)) / FLOAT(3)),
        ({"fill": 5, "expr": "x * 2"}, [6, 5]),
        ({"fill": "nan", "center": 1}, [2, np.nan]),
    ],
)
def test_fill(featcol, members, want):
    result = featcol.run(make_spec({"v": NUMERIC | members}), make_csv(v=[3, ""]))
    np.testing.assert_array_equal(result["x"].ravel(), want)


@pytest.mark.parametrize(
    ("members", "cell"),
    [
        ({"expr": "sqrt(x)", "fill": "nan"}, -1),
        ({"expr": "1 / x", "fill": 0}, 0),
        ({"scale": 1e-30}, 1e30),
    ],
)
def test_fill_does_not_hide_a_result_that_is_not_finite(featcol, members, cell):
    featcol.run(make_spec({"v": NUMERIC | members}), make_csv(v=[cell])).fails(
        BAD_DATA, "input.csv:2:", '"v"'
    )


def test_boundaries_that_float32_merges_give_a_warning(featcol):
    result = ids_of(featcol, buckets(16777216, 16777217), {}, [16777216])
    assert result.ragged("x") == [[2]]
    assert "boundaries" in result.stderr


def test_a_missing_number_names_its_remedies(featcol):
    featcol.run(make_spec({"v": NUMERIC}), make_csv(v=[""])).fails(
        BAD_DATA, "input.csv:2:", "default", "fill"
    )


@pytest.mark.parametrize(
    ("keys", "members", "values"),
    [
        (["s", "i"], {}, [["p"], [-7]]),
        (["s", "i"], {"hash_key": 0}, [["p"], [-7]]),
        (["s", "i"], {"hash_key": str(2**64 - 1)}, [["p"], [-7]]),
        (["s", "tags", {"column": "tags"}], {}, [["a", "z"], [0, -1], ["p"]]),
        (["s", "tags"], {"raw_keys": "sparse"}, [["p"], ["a", "z"]]),
        (["pair", "tags"], {}, [["a", "z"], ["p", ""]]),
        (["s", "empty"], {}, [["p"], [""]]),
        (["s", "empty"], {"raw_keys": "sparse"}, [[]]),
        (["s", "no_integer"], {}, [[]]),
        (["s", "no_tags"], {}, [[]]),
        (["i", {"column": "inner"}], {}, [["a", "z"], [-7], ["p"]]),
    ],
)
def test_crosses(featcol, keys, members, values):
    fields = {"i": INT, "tags": LIST, "pair": {"from": ["s", "empty"]}}
    fields |= {"no_integer": INT | {"from": "empty"}, "no_tags": LIST | {"from": "empty"}}
    columns = {
        "tags": AB,
        "inner": {"type": "crossed", "keys": ["s", "tags"], "hash_bucket_size": 5, "hash_key": 9},
    }
    columns["c"] = {"type": "crossed", "keys": keys, "hash_bucket_size": 2**40} | members
    result = featcol.run(
        make_spec(columns, "ragged", fields=fields, of=["c"]), "s,i,tags,empty\np,-7,a|z,\n"
    )
    assert result.ragged("x") == [
        cross(values, 2**40, int(members.get("hash_key", 0)) or 0xDECAFCAFFE)
    ]


def test_weights_follow_their_values(featcol):
    columns = {"v": IDENTITY, "c": {"type": "weighted", "column": "v", "weight_key": "w"}}
    spec = make_spec(columns, "ragged", fields={"{v,w}": LIST}, of=["c"])
    result = featcol.run(spec, make_csv(v=["1|-1|2", "", "3"], w=["0.5|9|2", "", "4"]))
    assert (result.ragged("x"), result.ragged("x", "weights")) == (
        [[1, 2], [], [3]],
        [[0.5, 2], [], [4]],
    )
    assert result["x.weights"].dtype == np.float32
    for values, weights in ("1|2", "1"), ("1", "1|2"), ("1", ""), ("1|-1", "1"), ("1", "inf"):
        featcol.run(spec, make_csv(v=[values], w=[weights])).fails(BAD_DATA, "input.csv:2:")


def test_only_what_an_output_needs_is_read(featcol):
    columns = {"v": NUMERIC, "absent": NUMERIC, "broken": {"type": "numeric", "expr": "log(v)"}}
    assert featcol.run(make_spec(columns, of=["v"]), "v\n0\n").lists("x") == [[0]]
