"""featcol explain, held against what featcol run writes and says."""

import gzip
import json
import re

import numpy as np
import pytest
from support import BAD_DATA, BAD_SPEC, BAD_USAGE, NUMERIC, ROOT, make_csv, make_spec

CASES = sorted(ROOT.glob("tests/conformance/[cfi]*/*/spec.json"))
REFUSALS = sorted(ROOT.glob("tests/conformance/refusals/*/spec.json"))
ONE_NUMBER = make_spec({"a": NUMERIC})


def explain(featcol, spec, data, *args):
    featcol.write("spec.json", spec)
    featcol.write("input.csv", data)
    return featcol("explain", "spec.json", "input.csv", *args)


def sections(result):
    """Each paragraph's lines as lists of cells, by its title up to any colon."""
    paragraphs = [text.splitlines() for text in result.stdout.decode().split("\n\n")]
    return {
        title.split(":")[0]: [re.split(r"\s{2,}", line.strip()) for line in lines]
        for title, *lines in paragraphs
    }


def heading(result):
    return result.stdout.decode().splitlines()[0]


def numbers(text):
    text = text.removeprefix("all ").strip("[]")
    return [int(t == "True") if t in ("True", "False") else t for t in text.split(", ") if t]


def rebuild(lines, shape, dtype):
    """The row that a table of slots stands for."""
    row = np.zeros(shape, dtype)
    for slots, _, value in (line for line in lines[1:] if len(line) == 3):
        ends = [[int(end) for end in part.split(":")] for part in slots.split(",")]
        values = [dtype.type(number) for number in numbers(value)]
        row[tuple(slice(end[0], end[-1] + (len(end) == 1)) for end in ends)] = values
    return row


def entries(lines, dtype):
    """The same for a sparse row, as (slot, value)."""
    return [
        (slot, dtype.type(number))
        for slots, _, value in lines[1:]
        if value != "no entry"
        for slot, number in enumerate(numbers(value), int(slots.split(":")[0]))
    ]


@pytest.mark.parametrize("spec", CASES, ids=lambda path: path.parent.name)
def test_the_slots_shown_are_those_that_a_run_writes(featcol, spec):
    data = spec.with_name("input.csv")
    result = featcol.run(spec, data)
    rows, tensors = result.manifest["rows"], result.manifest["tensors"]
    for row in {0, rows // 2, rows - 1}:
        shown = sections(featcol("explain", spec, data, "--row", row + 1, "--all").ok())
        for name, output in result.manifest["outputs"].items():
            lines = shown[f"output {name}"]
            if name in tensors:
                expected = result[name][row]
                expected = expected if output["type"] == "sequence" else expected.reshape(-1)
                actual = rebuild(lines, expected.shape, expected.dtype)
                np.testing.assert_array_equal(actual, expected)
            elif f"{name}.indptr" in tensors:
                assert entries(lines, result[f"{name}.data"].dtype) == result.sparse(name)[row]
            elif f"{name}.offsets" in tensors:
                assert json.loads(lines[0][1]) == result.ragged(name)[row]
    featcol("explain", spec, data, "--row", rows + 1).fails(BAD_USAGE, f"has only {rows}")


@pytest.mark.parametrize("spec", REFUSALS, ids=lambda path: path.parent.name)
def test_a_refusal_is_worded_as_a_run_words_it(featcol, spec):
    data = spec.with_name("input.csv")
    refusal = featcol.run(spec, data)
    line = re.search(r"input\.csv:(\d+):", refusal.stderr)
    result = featcol("explain", spec, data, "--line", line[1] if line else 1)
    assert (result.status, result.stderr) == (refusal.status, refusal.stderr)


def test_values_ids_and_their_meanings(featcol):
    fields = {
        "n": {"default": 5},
        "when": {"dtype": "time"},
        "tags": {"separator": "|", "lower": True},
        "w": {"separator": "|"},
    }
    columns = {
        "n": {"type": "bucketized", "boundaries": [2, 10]},
        "when": {"type": "numeric", "expr": "year(x)"},
        "tags": {"type": "vocabulary", "vocabulary_list": ["x", "y"], "num_oov_buckets": 1},
        "weighted": {"type": "weighted", "column": "tags", "weight_key": "w"},
        "gone": {"type": "hash_bucket", "hash_bucket_size": 3},
    }
    spec = make_spec(columns, "sparse", fields=fields, of=["n", "when", "weighted", "gone"])
    data = make_csv(
        n=["NA"], when=["2001-09-09T01:46:40Z"], tags=["Y|\x1b"], w=["0.5|2"], gone=[""]
    )
    shown = sections(explain(featcol, spec, data).ok())
    assert shown["fields"][1:] == [
        ["n", "float32", '"NA"', "5.0 (the default)"],
        ["when", "time", '"2001-09-09T01:46:40Z"', "1000000000 (2001-09-09 01:46:40 UTC)"],
        ["tags", "string", '"Y|\\x1b"', '["y", "\\x1b"]'],
        ["w", "float32", '"0.5|2"', "[0.5, 2.0]"],
        ["gone", "string", '""', "missing"],
    ]
    assert [line[-1] for line in shown["columns"][1:]] == [
        "id 1 = 2..10",
        "2001.0",
        "[id 1 = y, id 2 = (unknown)]",
        "[id 1 = y (weight 0.5), id 2 = (unknown) (weight 2.0)]",
        "no id",
    ]
    assert shown["output x"][1:] == [
        ["1", "n=2..10", "1.0"],
        ["3", "when", "2001.0"],
        ["5", "weighted=y", "0.5"],
        ["6", "weighted=(unknown)", "2.0"],
        ["7:10", "gone", "no entry"],
    ]


def test_a_bad_row_shows_every_fault_and_what_still_works(featcol):
    spec = make_spec({"a": NUMERIC, "b": NUMERIC, "c": NUMERIC}, of=["a", "b"])
    spec["outputs"]["fine"] = {"type": "dense", "columns": ["c"]}
    spec["outputs"]["small"] = {"type": "dense", "columns": ["c"], "dtype": "int8"}
    result = explain(featcol, spec, "a,b,c\n4x,,300\n").fails(BAD_DATA, 'input.csv:2: field "a"')
    shown = sections(result)
    values = {line[0]: line[-1] for line in shown["columns"]}
    assert shown["fields"][2][-1].startswith('BAD: field "a": "4x" is not a number')
    assert values["a"] == 'none, since "a" is bad'
    assert values["b"].startswith('BAD: field "b": the value is missing')
    assert shown["output fine"][1:] == [["0", "c", "300.0"]]
    assert b"output small: BAD: " in result.stdout
    assert b'output x: none, since "a" is bad' in result.stdout


def test_a_malformed_row_shows_its_cells_beside_the_names(featcol):
    result = explain(featcol, ONE_NUMBER, "a,b\n1,5,x\n").fails(BAD_DATA, "has 3 cells")
    assert sections(result)["cells"][1:] == [
        ["1", '"a"', '"1"'],
        ["2", '"b"', '"5"'],
        ["3", "(none)", '"x"'],
    ]


UNTIDY = 'Title\na,b\n\n1,"two\nlines"\n,\nbad,x\na,b\n3,x\n'


@pytest.mark.parametrize(
    ("option", "number", "row", "line"),
    [("--row", 1, 1, 4), ("--row", 3, 3, 9), ("--line", 5, 1, 4), ("--line", 9, 3, 9)],
)
def test_bad_rows_count_and_passed_lines_do_not(featcol, option, number, row, line):
    result = explain(featcol, ONE_NUMBER, UNTIDY, option, number).ok()
    assert heading(result) == f"row {row}, at input.csv:{line}"


@pytest.mark.parametrize("line", [1, 2, 3, 6, 8, 10, 99])
def test_a_line_without_a_row_is_refused(featcol, line):
    explain(featcol, ONE_NUMBER, UNTIDY, "--line", line).fails(BAD_USAGE, f"no row at line {line}")


@pytest.mark.parametrize("place", [("--row", 77_777), ("--line", 155_555)])
def test_a_row_far_into_a_compressed_pipe(featcol, place):
    featcol.write("spec.json", ONE_NUMBER)
    data = "a,b\r\n" + "".join(f'{row},"x\r\ny"\r\n' for row in range(1, 90_000))
    result = featcol("explain", "spec.json", *place, stdin=gzip.compress(data.encode(), 1)).ok()
    assert re.fullmatch(r"row 77777, at .*:155554", heading(result))
    assert sections(result)["output x"][1] == ["0", "a", "77777.0"]


def test_the_input_can_be_overridden(featcol):
    data = "a\nb:a\nü:1.234,5\n".encode("latin-1")
    options = ["--delimiter=:", "--decimal=,", "--thousands=.", "--encoding=latin1"]
    result = explain(featcol, ONE_NUMBER, data, *options, "--skip-lines=1").ok()
    assert sections(result)["fields"][1] == ["a", "float32", '"1.234,5"', "1234.5"]


def test_long_lists_are_cut_unless_all_is_asked_for(featcol):
    columns = {"a": {"type": "identity", "num_buckets": 1000}}
    spec = make_spec(columns, "sparse", fields={"a": {"separator": " "}})
    data = "a\n" + " ".join(map(str, range(1000)))
    short = explain(featcol, spec, data).ok().stdout
    assert len(short) < 2000
    assert b"11, ... 988 more]" in short
    whole = sections(explain(featcol, spec, data, "--all").ok())
    assert json.loads(whole["fields"][1][-1]) == list(range(1000))
    assert len(whole["output x"]) == 1001


def test_wrong_usage(featcol):
    explain(featcol, ONE_NUMBER, "a\n1\n", "--row", 0).fails(BAD_USAGE, "1 or more")
    explain(featcol, ONE_NUMBER, "a\n1\n", "--row=1", "--line=2").fails(BAD_USAGE, "not both")
    explain(featcol, ONE_NUMBER, "").fails(BAD_USAGE, "no row 1")
    unfitted = make_spec({"a": {"type": "vocabulary", "fit": {}}}, "ids")
    explain(featcol, unfitted, "a\nx\n").fails(BAD_SPEC, "featcol fit")


@pytest.mark.parametrize(
    ("field", "cell", "shown"),
    [
        ({"map": {"?": None}}, "?", "7 (the default)"),
        ({"map": {"?": None}}, "NA", "7 (the default)"),
        ({"map": {"NA": 7}}, "NA", "7"),
        ({"map": {"na": 7}, "lower": True}, "NA", "7"),
        ({"separator": "|", "shape": [2]}, "", "[7, 7] (the default)"),
        ({"separator": "|", "shape": [2]}, "7|NA", "[7, 7] (the default for 1)"),
    ],
)
def test_the_default_is_named_where_it_was_used(featcol, field, cell, shown):
    spec = make_spec({"a": NUMERIC}, fields={"a": field | {"dtype": "int64", "default": 7}})
    assert sections(explain(featcol, spec, make_csv(a=[cell])).ok())["fields"][1][-1] == shown
