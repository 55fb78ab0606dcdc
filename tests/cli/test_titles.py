"""What stands above the header: titles pass, tables are refused, and doubts are told."""

import json

import pytest
from checking import check, codes
from support import BAD_DATA, NUMERIC, make_spec

SPEC = make_spec({"a": NUMERIC, "b": NUMERIC})
TABLE = "a,b\n5,6\n"

TITLES = [
    "Sales report\n",
    "Sales report\n\nThird quarter\n",
    "Sales, by region\n",
    "Sales export,\n,\n",
    "Exported:,2024-01-01\n",
    "Exported:,2024-01-01\nRows:,1\nBy:,finance\n",
    "Exported:;2024-01-01\nRows:;1\n",
    "Report\n2024\n",
]
TABLES = [
    ("a,old\n1,2\n3,4\n", 1),
    ("a,old\n1,2\n", 1),
    ("Title\n\nA;old\n1;2\n\n", 3),
    ("id,a,old\nx,y,z\n", 1),
    ("a,old\nx,y\nz,w\n", 1),
    ("a\n1\n2\n", 1),
]
DOUBTS = [("1,2\n3,4\n", 1), ("Title\nx,y\n", 2), ("1,2,3\n4,5,6\n", 2), ("a,old\n", 1)]


@pytest.mark.parametrize("top", TITLES)
def test_titles_and_preambles_pass_without_a_warning(featcol, top):
    result = featcol.run(SPEC, top + TABLE, "-q")
    assert (result.lists("x"), result.stderr) == ([[5, 6]], "")


@pytest.mark.parametrize(("top", "line"), TABLES)
def test_a_table_above_the_header_is_refused_and_the_mend_works(featcol, top, line):
    count = top.count("\n")
    featcol.run(SPEC, top + TABLE).fails(BAD_DATA, f"input.csv:{line}:", f'"skip_lines": {count}')
    mended = featcol.run(SPEC, top + TABLE, "--skip-lines", count, "-q")
    assert (mended.lists("x"), mended.stderr) == ([[5, 6]], "")


@pytest.mark.parametrize(("top", "line"), DOUBTS)
def test_lines_that_may_be_data_get_a_warning(featcol, top, line):
    result = featcol.run(SPEC, top + TABLE, "-q", "--epochs", 2)
    assert result.lists("x") == [[5, 6]] * 2
    assert f"warning: input.csv:{line}:" in result.stderr
    assert '"skip_lines"' in result.stderr and "later files" not in result.stderr


def test_fit_and_check_warn_too(featcol):
    featcol.write("spec.json", make_spec({"a": NUMERIC | {"fit": {"method": "zscore"}}}))
    featcol.write("input.csv", "1,2\n" + TABLE + "7,8\n")
    assert "input.csv:1:" in featcol("fit", "spec.json", "input.csv", "-qo", "fitted").ok().stderr
    assert codes(check(featcol, "spec.json", "--data", "input.csv")) == ["doubtful-title"]


def words_spec():
    words = {"type": "vocabulary", "vocabulary_list": ["p", "q"], "num_oov_buckets": 1}
    spec = make_spec({"a": words, "b": words}, "ids", of=["a"])
    spec["outputs"]["y"] = {"type": "ids", "columns": ["b"]}
    return spec


@pytest.mark.parametrize("top", ["a,\n", "a\n\n", "A,by month\n", "a,\na,x\n"])
@pytest.mark.parametrize("table", ["a,b\nq,p\n", "id;a;b\n1;q;p\n"])
def test_only_finds_the_header_that_the_whole_spec_finds(featcol, top, table):
    whole = featcol.run(words_spec(), top + table)
    part = featcol.run(words_spec(), top + table, "--only", "x", out="part")
    assert whole.lists("x") == [[1]]
    if top.count("a") == 2:
        part.fails(BAD_DATA, "input.csv:3:", "skip_lines")
    else:
        assert part.lists("x") == [[1]]


@pytest.mark.parametrize("chunk", [1, 9, 1000])
def test_only_refuses_a_fuller_header_further_down(featcol, chunk):
    data = "id,a,old\n1,p,z\n2,q,z\nkey,a,b\n3,p,q\n"
    options = {"env": {"FEATCOL_CHUNK_BYTES": chunk}}
    result = featcol.run(words_spec(), data, "--only", "x", "--on-error", "skip", **options)
    result.fails(BAD_DATA, "input.csv:4:", "skip_lines")


def test_only_reads_a_file_that_lacks_the_other_cells(featcol):
    featcol.write("spec.json", words_spec())
    result = featcol("run", "spec.json", "--only", "x", "-q", stdin="a,note\nq,b\nb,b\n").ok()
    assert [json.loads(line)["x"] for line in result.stdout.splitlines()] == [[1], [2]]
