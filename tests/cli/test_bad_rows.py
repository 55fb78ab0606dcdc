"""Skipping, rejects, warnings, and users' text in messages."""

import json
import re

import pytest
from support import BAD_DATA, BAD_SPEC, BAD_USAGE, NUMERIC, make_csv, make_spec

AB = {"type": "vocabulary", "vocabulary_list": ["a", "b"]}
SPEC = make_spec(
    {"n": NUMERIC, "tags": AB}, fields={"tags": {"separator": "|"}}, of=["n"], dtype="int8"
)
SPEC["outputs"] |= {
    "csr": {"type": "sparse", "columns": ["tags", "n"]},
    "bag": {"type": "ragged", "columns": ["tags"], "layout": "coo"},
    "steps": {"type": "sequence", "columns": ["tags"], "length": 3},
}
GOOD = ["1,a", "2,b|z", "3,", "4,a|b"]
BAD = [
    "z,z|z|z",
    "5,z|z|z|z",
    "300,a|a|a",
    "6",
    '7,"a"b',
    ',"a\r\nb"',
]  # Each fails at another stage.
MIXED = "\n".join(["n,tags", BAD[0], GOOD[0], *BAD[1:4], *GOOD[1:3], BAD[4], GOOD[3], BAD[5]])
SKIP = ["--on-error", "skip"]
CONTROLS = re.compile("[\0-\x09\x0b-\x1f\x7f-\x9f]")
HOSTILE = 'a"\\b\x1b[2J\x07\x9b%s%n\r\nnext'


def read_rejects(featcol):
    return [
        json.loads(line) for line in (featcol.folder / "rejects.jsonl").read_bytes().splitlines()
    ]


def test_a_skipped_row_leaves_no_trace_but_its_count(featcol):
    clean = featcol.run(SPEC, "\n".join(["n,tags", *GOOD]), out="clean")
    result = featcol.run(SPEC, MIXED, *SKIP)
    assert result.manifest == clean.manifest | {"skipped": len(BAD)}
    assert result.visible | {"manifest.json": b""} == clean.visible | {"manifest.json": b""}
    assert re.search(r"6 .*skipped|skipped.* 6", result.stderr)


@pytest.mark.parametrize("chunk_bytes", [1, 65536])
def test_rejects_hold_each_record_in_order(featcol, chunk_bytes):
    featcol.run(
        SPEC, MIXED, *SKIP, "--rejects", "rejects.jsonl", env={"FEATCOL_CHUNK_BYTES": chunk_bytes}
    ).ok()
    rejects = read_rejects(featcol)
    want = [
        ("input.csv", line, record) for line, record in zip([2, 4, 5, 6, 9, 11], BAD, strict=True)
    ]
    assert [(reject["file"], reject["line"], reject["record"]) for reject in rejects] == want
    for reject, word in zip(
        rejects, ["number", "keep", "int8", "cell", "quote", "missing"], strict=True
    ):
        assert word in reject["reason"]


def test_a_clean_run_empties_the_rejects(featcol):
    featcol.write("rejects.jsonl", "{}\n")
    featcol.run(SPEC, "n,tags\n1,a\n", *SKIP, "--rejects", "rejects.jsonl").ok()
    assert read_rejects(featcol) == []


def test_quiet_still_counts_bad_rows(featcol):
    assert "6 bad rows" in featcol.run(SPEC, MIXED, *SKIP, "--quiet").ok().stderr


def test_max_errors(featcol):
    featcol.run(SPEC, MIXED, *SKIP, "--max-errors", 5).fails(
        BAD_DATA, "input.csv:11:", "--max-errors"
    )
    featcol.run(SPEC, MIXED, *SKIP, "--max-errors", 0).fails(BAD_DATA, "input.csv:2:")
    featcol.run(SPEC, MIXED, "--max-errors", 1, "--rejects", "rejects.jsonl").fails(BAD_DATA)
    assert featcol.names() == {"spec.json", "input.csv"}
    assert featcol.run(SPEC, MIXED, "--max-errors", 6).manifest["rows"] == len(GOOD)


def test_the_summary_counts_lines_that_are_no_rows(featcol):
    data = "title\n" * 11 + "n,tags\n1,a\n" + ",\n" * 13 + "n,tags\n" * 17
    result = featcol.run(SPEC, data)
    assert {"11", "13", "17"} <= set(re.findall(r"\d+", result.stderr))
    assert result.stdout == b""
    assert featcol.run(SPEC, data, "--quiet").ok().stderr == ""


@pytest.mark.parametrize(
    ("column", "usual", "odd", "word"),
    [
        (AB, "a", "z", "unknown"),
        (AB | {"num_oov_buckets": 2}, "a", "z", "unknown"),
        (AB, "a", "", "missing"),
        (NUMERIC | {"fill": 0}, 1, "NA", "missing"),
    ],
)
def test_warns_of_a_column_that_is_mostly_unknown_or_missing(featcol, column, usual, odd, word):
    spec = make_spec({"town": column}, "sparse")
    assert "warning" not in featcol.run(spec, make_csv(town=[usual] * 90 + [odd] * 10)).ok().stderr
    warning = (
        featcol.run(spec, make_csv(town=[usual] * 2 + [odd] * 98))
        .ok()
        .stderr.partition("warning")[2]
    )
    assert "town" in warning
    assert word in warning


def test_the_message_of_a_bad_row(featcol):
    message = 'input.csv:2: field "age": "4x" is not a number'
    featcol.run(make_spec({"age": NUMERIC}), "age\n4x\n").fails(BAD_DATA, message)


def test_a_long_cell_is_cut_between_characters(featcol):
    for lead in "", "x", "xx":
        message = (
            featcol.run(SPEC, make_csv(n=[lead + "€" * 9999], tags=["a"]))
            .fails(BAD_DATA, "€€")
            .stderr
        )
        assert len(message) < 500
        assert "\\x" not in message


def test_control_characters_never_reach_the_terminal(featcol):
    named = make_spec({HOSTILE: AB | {"key": "tags"}}, "sparse")
    results = [
        featcol.run(SPEC, make_csv(n=[HOSTILE], tags=["a"])).fails(BAD_DATA),
        featcol.run(SPEC, featcol.write(HOSTILE, MIXED)).fails(BAD_DATA),
        featcol.run(SPEC, make_csv(**{"n": [1], "tags" + HOSTILE: [1]})).fails(BAD_DATA),
        featcol.run(SPEC | {HOSTILE: 1}, MIXED).fails(BAD_SPEC),
        featcol.run(make_spec({"n": NUMERIC | {"expr": HOSTILE}}), MIXED).fails(BAD_SPEC),
        featcol.run(SPEC, MIXED, "--on-error", HOSTILE).fails(BAD_USAGE),
        featcol.run(named, make_csv(tags=["z"] * 100), out=HOSTILE + ".out").ok(),
    ]
    for result in results:
        assert not CONTROLS.search(result.stderr)
        assert "\nnext" not in result.stderr
    assert HOSTILE in results[-1].manifest["columns"]


def test_rejects_stay_json_whatever_the_text(featcol):
    record = make_csv(n=[HOSTILE + "\0é"], tags=["a"]).split("\n", 1)[1][:-1]
    data = featcol.write(HOSTILE, f"row,n,tags\n{record}\n".encode() + b"1,1,\xff\n")
    featcol.run(SPEC, data, *SKIP, "--rejects", "rejects.jsonl").ok()
    first, second = read_rejects(featcol)
    assert (first["file"], first["record"]) == (str(data), record)
    assert "encoding" in second["reason"]


def test_a_table_name_cannot_leave_the_folder(featcol):
    table = {
        "type": "embedding",
        "column": "tags",
        "dimension": 1,
        "initializer": "truncated_normal",
        "table": "../t",
    }
    result = featcol.run(make_spec({"tags": AB, "e": table}, of=["e"]), "tags\na\n")
    assert result["%2E%2E%2Ft.table"].shape == (2, 1)
    assert featcol.names() == {"spec.json", "input.csv", "out"}


@pytest.mark.parametrize(
    "args",
    [
        ["--frobnicate"],
        ["--on-error", "ignore"],
        ["--threads", "0"],
        ["--threads", "2x"],
        ["--max-errors", "-1"],
        ["--rejects"],
    ],
    ids=" ".join,
)
def test_wrong_usage(featcol, args):
    featcol.run(SPEC, MIXED, *args).fails(BAD_USAGE, args[0])


@pytest.mark.parametrize("args", [[], ["run"], ["rnu"]])
def test_no_command_or_no_spec(featcol, args):
    assert featcol(*args).fails(BAD_USAGE).stderr
