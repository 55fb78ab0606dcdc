"""What is written as asked, but a usual reader gets wrong, earns a warning even under -q."""

import csv
import json

import pytest
from support import BAD_USAGE, NUMERIC, make_csv, make_spec

SPEC = make_spec({"n": NUMERIC})
FORMULAS = ["=3+3", "@SUM(A1)", "+A1", "-1+2", " =1", "\t=1", '=f("a,b")', "-inf"]
PLAIN = ["-5", "+1.5e3", "-1,5", "-", "a=b", "'x", ""]


def svm_spec(output):
    spec = make_spec({"n": NUMERIC | {"fill": "nan"}, "y": NUMERIC | {"fill": "nan"}}, of=["n"])
    spec["outputs"]["x"]["type"] = output
    spec["outputs"]["label"] = {"type": "dense", "columns": ["y"]}
    return spec


@pytest.mark.parametrize("out", ["a.svm", "a.svm.gz"])
def test_nan_in_libsvm(featcol, out):
    result = featcol.run(svm_spec("dense"), "y,n\n1,\n0,2\n1,\n", "-q", out=out).ok()
    assert "warning: 2 value(s) are written as nan" in result.stderr
    assert '"sparse"' in result.stderr


def test_a_sparse_output_mends_all_but_a_missing_label(featcol):
    assert featcol.run(svm_spec("sparse"), "y,n\n1,\n", "-q", out="a.svm").ok().stderr == ""
    assert "1 value(s)" in featcol.run(svm_spec("sparse"), "y,n\n,1\n", "-q", out="a.svm").stderr


def test_a_nan_past_the_limit_is_not_counted(featcol):
    rows = "y,n\n" + "1,1\n" * 50 + "1,\n" * 50
    options = {"out": "a.svm", "env": {"FEATCOL_CHUNK_BYTES": 64}}
    result = featcol.run(svm_spec("dense"), rows, "-q", "-j2", "--limit", 50, **options)
    assert result.ok().stderr == ""


@pytest.mark.parametrize("options", [[], ["--fields"]])
def test_tensorflow_reads_no_zstd(featcol, options):
    result = featcol.run(SPEC, "n\n1\n", "-q", *options, out="a.tfrecord.zst").ok()
    assert "warning: TensorFlow cannot read" in result.stderr
    assert featcol.run(SPEC, "n\n1\n", "-q", *options, out="a.tfrecord.gz").ok().stderr == ""


def copied(featcol, name):
    with (featcol.folder / name).open(newline="") as file:
        return [row[0] for row in csv.reader(file)]


@pytest.mark.parametrize(
    ("out", "file"),
    [("a.csv", "a.csv"), ("out", "out/passthrough.csv"), ("a.npz", "a.npz.passthrough.csv")],
)
def test_formulas_among_copied_cells(featcol, out, file):
    cells = FORMULAS + PLAIN
    rows = make_csv(n=[1] * len(cells), id=cells)
    result = featcol.run(SPEC, rows, "-q", "--passthrough", "id", out=out).ok()
    assert f"warning: {len(FORMULAS)} copied cell(s)" in result.stderr
    assert "--escape-formulas" in result.stderr
    assert copied(featcol, file) == ["id", *cells]

    result = featcol.run(SPEC, rows, "-q", "--passthrough", "id", "--escape-formulas", out=out)
    assert result.ok().stderr == ""
    assert copied(featcol, file) == ["id", *("'" + cell for cell in FORMULAS), *PLAIN]


def test_a_formula_as_a_copied_name(featcol):
    arguments = (SPEC, "n,=3+3\n1,a\n", "-q", "--passthrough", "=3+3")
    assert '"=3+3"' in featcol.run(*arguments, out="a.csv").ok().stderr
    assert featcol.run(*arguments, "--escape-formulas", out="a.csv").ok().stderr == ""
    assert copied(featcol, "a.csv") == ["'=3+3", "a"]


def test_json_has_no_formulas(featcol):
    arguments = (SPEC, "n,=id\n1,=1\n", "-q", "--passthrough", "=id")
    assert featcol.run(*arguments, out="a.jsonl").ok().stderr == ""
    assert json.loads((featcol.folder / "a.jsonl").read_text())["=id"] == "=1"
    featcol.run(*arguments, "--escape-formulas", out="a.jsonl").fails(BAD_USAGE, "jsonl")
