"""featcol describe, held against what featcol run writes."""

import json
import re

import numpy as np
import pytest
from support import BAD_SPEC, NUMERIC, ROOT, make_spec

CASES = sorted(ROOT.glob("tests/conformance/[cf]*/*/spec.json"))


def described(featcol, spec):
    featcol.write("spec.json", spec)
    return json.loads(featcol("describe", "spec.json", "--json").ok().stdout)


def text_of(featcol, spec, *args):
    featcol.write("spec.json", spec)
    return featcol("describe", "spec.json", *args).ok().stdout.decode()


def lines_of(featcol, spec, *args):
    lines = text_of(featcol, spec, *args).splitlines()
    return [re.split(r"\s{2,}", line.strip()) for line in lines]


@pytest.mark.parametrize("spec", CASES, ids=lambda path: path.parent.name)
def test_the_description_agrees_with_a_run(featcol, spec):
    description = json.loads(featcol("describe", spec, "--json").ok().stdout)
    result = featcol.run(spec, spec.with_name("input.csv"))
    manifest = result.manifest
    assert description["outputs"].keys() == manifest["outputs"].keys()
    for name, output in description["outputs"].items():
        assert output["columns"] == manifest["outputs"][name]["columns"]
        size = 0
        for tensor, stated in output["tensors"].items():
            array = result[tensor]
            assert stated["dtype"] == array.dtype.name
            assert all(a in (None, b) for a, b in zip(stated["shape"], array.shape, strict=True))
            # Two kinds of element belong to no row: the first offset, and the shape.
            size += array.nbytes - 8 * tensor.endswith((".indptr", ".offsets"))
            size -= 16 * tensor.endswith((".shape", ".dense_shape"))
        entries = sum(result[t].size for t in output["tensors"] if t.endswith((".data", ".values")))
        assert size == (
            output["bytes_per_row"] * manifest["rows"] + output["bytes_per_entry"] * entries
        )
    used = {name: column for name, column in description["columns"].items() if column["used"]}
    assert {name: column.get("num_ids") for name, column in used.items()} == {
        name: column.get("num_ids") for name, column in manifest["columns"].items()
    }


def test_the_text_gives_slots_ids_and_bytes(featcol):
    columns = {
        "age": NUMERIC,
        "city": {
            "type": "vocabulary",
            "vocabulary_list": ["Rome", "\x1b[0m"],
            "num_oov_buckets": 1,
        },
        "hot": {"type": "indicator", "column": "city"},
        "idle": {"type": "hash_bucket", "hash_bucket_size": 5000},
    }
    lines = lines_of(featcol, make_spec(columns, of=["age", "hot"]))
    assert lines[:5] == [
        ["output x: dense, 4 slots, 16 bytes a row"],
        ["tensor x", "float32", "[N, 4]"],
        ["slots", "column", "holds"],
        ["0", "age", "numbers"],
        ["1:4", "hot", "a count for each id"],
    ]
    assert ["city", "vocabulary", "city", "3", "Rome, \\x1b[0m, (unknown)"] in lines
    assert ["idle", "hash_bucket", "idle", "5,000", "(in no output)"] in lines


RECORD_SPEC = {
    "version": 1,
    "fields": {"seen": {"separator": " "}},
    "columns": {"a": NUMERIC, "seen": {"type": "identity", "num_buckets": 9}},
    "outputs": {
        "z": {"type": "dense", "columns": ["a"], "shape": [], "dtype": "int8"},
        "seen": {"type": "sequence", "columns": ["seen"], "length": 3, "dtype": "int16"},
        "B": {"type": "dense", "columns": ["a"], "dtype": "float64"},
    },
}


def test_the_raw_dtype_is_sorted_and_packed(featcol):
    expected = np.dtype(
        [("B", "f8", (1,)), ("seen", "i2", (3,)), ("seen.length", "i8"), ("z", "i1")]
    )
    raw = described(featcol, RECORD_SPEC)["raw"]
    assert np.dtype([tuple(member) for member in raw["dtype"]]) == expected
    assert raw["bytes"] == expected.itemsize == 23
    assert eval(re.search(r"np\.dtype.*", text_of(featcol, RECORD_SPEC))[0]) == expected
    written = featcol.run(RECORD_SPEC, "a,seen\n5,1 2\n6,\n", out="out.bin").ok().out
    records = np.fromfile(written, expected)
    assert [records[name].tolist() for name in expected.names] == [
        [[5], [6]],
        [[1, 2, -1], [-1, -1, -1]],
        [2, 0],
        [5, 6],
    ]


def test_the_files_that_a_spec_names_are_listed(featcol):
    featcol.write("lists/words.txt", "a\n")
    spec = make_spec({"a": {"type": "vocabulary", "vocabulary_file": "lists/words.txt"}}, "ids")
    description = described(featcol, spec)
    assert (description["files"], description["awaits_fit"]) == (["lists/words.txt"], False)


def test_the_parse_spec_follows_how_each_field_is_read(featcol):
    fields = {
        "point": {"from": ["p", "q"], "default": 0.1},
        "tags": {"separator": "|"},
        "w": {"separator": "|"},
        "n": {"dtype": "int64"},
    }
    columns = {
        "point": NUMERIC,
        "n": {"type": "numeric", "fill": 7},
        "gap": {"type": "numeric", "fill": "nan"},
        "logged": {"type": "numeric", "expr": "log1p(x)", "fill": 1},
        "age": {"type": "bucketized", "boundaries": [18]},
        "id": {"type": "identity", "num_buckets": 3},
        "tags": {"type": "hash_bucket", "hash_bucket_size": 4},
        "weighted": {"type": "weighted", "column": "tags", "weight_key": "w"},
        "unused": NUMERIC,
    }
    spec = make_spec(columns, "sparse", fields=fields, of=list(columns)[:-1])
    one = {"type": "FixedLenFeature", "dtype": "float32", "shape": [1]}
    assert described(featcol, spec)["parse_spec"] == {
        "age": one,
        "gap": one | {"default_value": "nan"},
        "id": {"type": "VarLenFeature", "dtype": "int64"},
        "logged": one,
        "n": one | {"dtype": "int64", "default_value": 7},
        "point": one | {"shape": [2], "default_value": 0.1},
        "tags": {"type": "VarLenFeature", "dtype": "string"},
        "w": {"type": "VarLenFeature", "dtype": "float32"},
    }
    line = '"point": tf.io.FixedLenFeature((2,), tf.float32, default_value=[0.1] * 2),'
    assert [line] in lines_of(featcol, spec)


def test_only_what_a_fit_decides_is_unknown(featcol):
    columns = {
        "a": {"type": "numeric", "fit": {"method": "zscore"}},
        "word": {"type": "vocabulary", "fit": {}},
        "same": {"type": "vocabulary", "vocabulary_of": "word"},
        "cross": {"type": "crossed", "keys": [{"column": "word"}, "k"], "hash_bucket_size": 7},
        "hot": {"type": "indicator", "column": "same"},
        "b": NUMERIC,
    }
    spec = make_spec(columns, "sparse", of=["a", "cross", "hot", "b"])
    spec["outputs"]["ids"] = {"type": "ids", "columns": ["word", "same"]}
    spec["outputs"]["y"] = {"type": "dense", "columns": ["hot"], "shape": [1, -1]}
    description = described(featcol, spec)
    outputs = description["outputs"]
    assert [(column["offset"], column["width"]) for column in outputs["x"]["columns"]] == [
        (0, 1),
        (1, 7),
        (8, None),
        (None, 1),
    ]
    assert [outputs[name]["bytes_per_row"] for name in ("ids", "y")] == [16, None]
    assert outputs["y"]["tensors"]["y"]["shape"] == [None, 1, None]
    ids = {name: description["columns"][name]["num_ids"] for name in ("word", "same", "cross")}
    assert ids == {"word": None, "same": None, "cross": 7}
    assert description["raw"] is None
    assert description["awaits_fit"] is True
    lines = lines_of(featcol, spec)
    assert ["8:?", "hot", "a count for each id"] in lines
    assert ["word", "vocabulary", "word", "?", "(awaits fit)"] in lines


def test_a_very_wide_output_stays_short(featcol):
    columns = {"c{1..5000}": {"type": "hash_bucket", "hash_bucket_size": 10**12}}
    spec = make_spec(columns, "sparse")
    lines = lines_of(featcol, spec)
    assert len(lines) < 100
    assert ["... 4,975 more; see --all"] in lines
    assert [f"{4999 * 10**12}:{5000 * 10**12}", "c5000", "a count for each id"] in lines
    assert len(lines_of(featcol, spec, "--all")) > 3 * 5000
    assert len(described(featcol, spec)["outputs"]["x"]["columns"]) == 5000


def test_names_stay_text(featcol):
    name = 'a "b"\\\t\n\x1b'
    spec = make_spec({name: NUMERIC})
    assert list(described(featcol, spec)["parse_spec"]) == [name]
    assert not re.search(r"[\t\x1b]", text_of(featcol, spec))


def test_a_faulty_spec_prints_no_description(featcol):
    featcol.write("spec.json", make_spec({"a": {"type": "numerc"}}))
    assert featcol("describe", "spec.json").fails(BAD_SPEC, "spec.json:1:").stdout == b""
