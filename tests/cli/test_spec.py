"""The spec as a document: groups, ignored members, and errors."""

import json

import numpy as np
import pytest
from support import BAD_SPEC, NUMERIC, make_spec

AB = {"type": "vocabulary", "vocabulary_list": ["a", "b"]}
FILE = {"type": "vocabulary", "vocabulary_file": "words.txt"}
HASHED = {"type": "hash_bucket", "hash_bucket_size": 10}
IDENTITY = {"type": "identity", "num_buckets": 4}
CROSSED = {"type": "crossed", "hash_bucket_size": 10}
RANDOM = {"type": "embedding", "column": "v", "dimension": 2, "initializer": "truncated_normal"}
LIST = {"separator": "|"}
PLAIN = make_spec({"v": NUMERIC})
TEXT = json.dumps(PLAIN)


@pytest.mark.parametrize(
    ("group", "names"),
    [
        ("c{9..11}", ["c9", "c10", "c11"]),
        ("{user,item}_id", ["user_id", "item_id"]),
        ("c{08..10}", ["c08", "c09", "c10"]),
    ],
)
def test_groups(featcol, group, names):
    data = ",".join(reversed(names)) + "\n" + ",".join(map(str, range(len(names)))) + "\n"
    assert featcol.run(make_spec({group: NUMERIC}), data).lists("x") == [
        list(reversed(range(len(names))))
    ]


def test_braces_stand_for_the_member_in_any_string(featcol):
    columns = {"c{1..2}": {"type": "numeric", "expr": "f{} * {}"}}
    spec = make_spec(
        columns, fields={"f{1..2}": {"from": ["in{}"], "na_values": ["no{}"], "default": 7}}
    )
    assert featcol.run(spec, "in1,in2\n3,no2\n").lists("x") == [[3, 14]]


def test_member_order_and_notes_change_no_tensor(featcol):
    def rewritten(value):
        return (
            {name: rewritten(value[name]) for name in reversed(value)}
            if isinstance(value, dict)
            else value
        )

    note = {"description": "a note"}
    columns = {"v": AB | note, "e": RANDOM, "f": RANDOM, "n": NUMERIC}
    spec = make_spec(columns, fields={"n": note}, of=["f", "n", "e"], **note)
    want = featcol.run(spec, "n,v\n1,b\n").lists("x")
    text = "\ufeff" + json.dumps(
        rewritten(spec) | note | {"$schema": "featcol.schema.json"}, indent=1
    )
    assert featcol.run(text.replace("\n", "\r\n"), "n,v\n1,b\n").lists("x") == want


def one(column, output="ragged", field=None, **members):
    return make_spec({"v": column}, output, fields=field and {"v": field}, **members)


def over(source, column, output="dense", field=None):
    return make_spec({"v": source, "c": column}, output, fields=field and {"v": field}, of=["c"])


# Each spec, with what its message must mention.
ERRORS = [
    ('{\n  "version": 1,\n  "columns": ]\n}', "spec.json:3:14"),
    ("", "spec.json:1:1"),
    (TEXT + " {}", "spec.json:1:"),
    ("[]", "object"),
    (TEXT.replace('"numeric"', '"numeric", "type": "numeric"'), "type"),
    (TEXT.replace('"numeric"', '"numeric", "scale": 1e999'), "scale"),
    (TEXT.replace('"numeric"', r'"numeric", "key": "v\u0000w"'), "u0000"),
    (TEXT.replace('"type": "numeric"', '"Type": "numeric"'), "type"),
    *(
        ({name: value for name, value in PLAIN.items() if name != absent}, absent)
        for absent in PLAIN
    ),
    (PLAIN | {"version": 2}, "version"),
    (PLAIN | {"feilds": {}}, "feilds", "fields"),
    (PLAIN | {"outputs": {}}, "outputs"),
    *((PLAIN | {"outputs": {name: PLAIN["outputs"]["x"]}}, name) for name in ("../x", "1x", "x.y")),
    (PLAIN | {"input": {"delimeter": ";"}}, "delimiter"),
    (PLAIN | {"input": {"header": False}}, "names"),
    (PLAIN | {"input": {"header": "no"}}, "header"),
    (PLAIN | {"input": {"names": ["v", "v"]}}, "names"),
    (PLAIN | {"input": {"header": False, "names": ["vv"]}}, '"v"', "vv"),
    (PLAIN | {"input": {"delimiter": "\n"}}, "delimiter"),
    (PLAIN | {"input": {"decimal": ",", "thousands": ","}}, "thousands"),
    (make_spec({"v{1..2}": NUMERIC, "v2": NUMERIC}), "v2"),
    (make_spec({"v{1..2}{1..2}": NUMERIC}), "group"),
    (make_spec({"price": NUMERIC}, of=["prize"]), "prize", "price"),
    (one(NUMERIC, "dense", {"dtype": "float"}), "dtype", "float32"),
    (one(NUMERIC, "dense", {"dtype": "string"}), "string"),
    (one(NUMERIC, "dense", {"default": "zero"}), "default"),
    (one(NUMERIC, "dense", {"dtype": "int64", "default": 1.5}), "default"),
    (one(NUMERIC, "dense", {"dtype": "int64", "default": 2**53}), "default", "string"),
    (one(NUMERIC, "dense", {"from": ["a", "b"], "default": [1, 2, 3]}), "default"),
    (one(NUMERIC, "dense", {"from": ["a", "b"], "shape": [3]}), "shape"),
    *((one(NUMERIC, "dense", {"format": f"%H {part}"}), part) for part in ("%Z", "%V", "%p")),
    (one(HASHED | LIST), "separator", "fields"),
    (one(NUMERIC, "dense", {"base": 8}), "base"),
    (one(NUMERIC, "dense", {"base": 16, "dtype": "float32"}), "base"),
    (one(NUMERIC, "dense", {"normalize": "nfd"}), "normalize"),
    (one(NUMERIC, "dense", LIST), '"v"'),
    (one(HASHED, field={"dtype": "float32"}), '"v"', "float"),
    (
        over(NUMERIC, HASHED | {"key": "v"}, "ids")
        | {"outputs": {"x": {"type": "sparse", "columns": ["v", "c"]}}},
        "dtype",
    ),
    (one({"type": "numerc"}), "numerc", "numeric"),
    (one(NUMERIC | {"scale": 0}, "dense"), "scale"),
    (one(NUMERIC | {"center": [1, 2]}, "dense"), "center"),
    (one(NUMERIC | {"fill": "zero"}, "dense"), "fill"),
    (one({"type": "bucketized", "boundaries": [1, 1]}), "boundaries"),
    (one({"type": "hash_bucket"}), "hash_bucket_size"),
    *(
        (one(HASHED | {"hash_bucket_size": size}), "hash_bucket_size")
        for size in (0, -1, 1.5, 2**53, "ten")
    ),
    (one(HASHED | {"hash_bucket_size": 1, "missing": "reserve"}), "hash_bucket_size"),
    (one(HASHED | {"hash": "md5"}), "md5", "hash"),
    (one(IDENTITY | {"missing": "keep"}), "keep"),
    (one(IDENTITY | {"default_value": 4}), "default_value"),
    (one(IDENTITY | {"default_value": 0, "modulo": True}), "modulo"),
    (one({"type": "vocabulary"}), "vocabulary_list"),
    (one(AB | FILE), "vocabulary_file"),
    (one(AB | {"vocabulary_list": ["twice", "twice"]}), "twice"),
    (one(AB | {"vocabulary_list": [1.5]}), "vocabulary_list"),
    (one(AB | {"default_value": 0, "num_oov_buckets": 1}), "default_value", "num_oov_buckets"),
    (one(AB | {"default_value": 2}), "default_value"),
    (one(FILE | {"vocabulary_size": 3}), "vocabulary_size", "words.txt"),
    (one(FILE | {"vocabulary_file": "absent.txt"}), '"v"', "absent.txt"),
    (one(FILE | {"vocabulary_file": "gap.txt"}), "gap.txt:2"),
    (one(FILE, field={"dtype": "int64"}), "words.txt:1", "alpha"),
    (one({"type": "vocabulary", "vocabulary_of": "v"}), '"v"'),
    (over(HASHED, {"type": "vocabulary", "vocabulary_of": "v"}, "ids"), "vocabulary_of"),
    (over(NUMERIC, HASHED | {"column": "v", "key": "v"}, "ids"), "key", "column"),
    (over(AB, HASHED | {"column": "v"}, "ids"), "numeric"),
    (over(NUMERIC, {"type": "indicator", "column": "v"}), "categorical"),
    (over(AB, CROSSED | {"keys": ["v"]}, "ids"), "keys"),
    (over(HASHED, CROSSED | {"keys": ["w", {"column": "v"}]}, "ids"), "hash"),
    (over(NUMERIC, CROSSED | {"keys": ["w", "v"]}, "ids", {"dtype": "float32"}), "float"),
    (over(AB, {"type": "embedding", "column": "v", "dimension": 2}), "weights", "initializer"),
    (over(AB, RANDOM | {"weights": "table.npy"}), "weights", "initializer"),
    (over(AB, RANDOM | {"dimension": 0}), "dimension"),
    (over(AB, RANDOM | {"combiner": "max"}), "combiner"),
    (over(AB, RANDOM | {"initializer": {"uniform": [1, 0]}}), "uniform"),
    (
        make_spec({"v": AB, "e": RANDOM, "f": RANDOM | {"table": "e", "seed": 1}}, of=["e", "f"]),
        '"e"',
        "seed",
    ),
    (
        make_spec(
            {"v": AB, "w": HASHED, "e": RANDOM, "f": RANDOM | {"table": "e", "column": "w"}},
            of=["e", "f"],
        ),
        "ids",
    ),
    (one(AB, "dense"), "indicator"),
    (one(NUMERIC, "ids"), "dense"),
    (one(AB, "ids", LIST), "ragged"),
    (make_spec({"{v,w}": AB}, "ragged"), "one"),
    (one(AB, "sequence", LIST), "length"),
    (one(AB, "sequence", LIST, length=0), "length"),
    (one(AB, "ids", dtype="uint8", pad_value=-1), "pad_value"),
    (one(IDENTITY | {"num_buckets": 129}, "ids", dtype="int8"), "int8"),
    (one(IDENTITY | {"num_buckets": 2**24 + 2}, "ids", dtype="float32"), "float32"),
    (one(NUMERIC, "dense", shape=[-1, -1]), "shape"),
    (make_spec({"{v,w}": NUMERIC}, shape=[]), "shape"),
    (one(NUMERIC, "dense", layout="coo"), "layout"),
]


@pytest.mark.parametrize("case", ERRORS, ids=lambda case: " ".join(case[1:]))
def test_errors(featcol, case):
    featcol.write("words.txt", "alpha\nbeta\n")
    featcol.write("gap.txt", "a\n\nb\n")
    featcol.write("table.npy", np.ones((2, 2), np.float32))
    featcol.run(case[0], "v\n1\n").fails(BAD_SPEC, *case[1:])
    assert "out" not in featcol.names()


def test_one_fault_does_not_hide_another(featcol):
    featcol.write("words.txt", "a\na\n\nb\n")
    columns = {
        "v": {"type": "vocabulary", "vocabulary_file": "words.txt", "colour": 1},
        "n": {"type": "numeric", "key": "m", "scale": 0, "centre": 1},
    }
    fields = {"f": {"dtype": "int64", "map": {"a": "x", "b": "y"}, "lowr": True}}
    spec = make_spec(columns, "sequence", of=["nowhere"], keep="middle", fields=fields)
    faults = ["colour", "words.txt:2", "words.txt:3", "centre", '"scale" cannot be 0', "lowr"]
    faults += ['"x" is not', '"y" is not', "nowhere", "middle", 'add "length"']
    featcol.run(spec, "v\n").fails(BAD_SPEC, *faults)


def test_a_default_counts_for_a_field_that_only_missing_reads(featcol):
    spec = make_spec({"m": {"type": "numeric", "expr": "missing(f)"}}, fields={"f": {"default": 0}})
    assert featcol.run(spec, "n,f\n1,\n").lists("x") == [[0]]
