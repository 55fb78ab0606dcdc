"""Other delimiters, quotes and escapes, short rows, and the options that override them."""

import csv
import io
import random

import pytest
from support import BAD_DATA, BAD_SPEC, BAD_USAGE, NUMERIC, make_spec

HARD_WAY = {"FEATCOL_SIMD": "scalar", "FEATCOL_CHUNK_BYTES": 1}
PIECES = ["a", "bc", " ", "\t", ",", ":", "::", '"', "'", "\\", "\n", "\r\n", "é", "N", "x" * 70]


def words_spec(words, **input):
    column = {"type": "vocabulary", "vocabulary_list": words, "missing": "reserve", "oov": "error"}
    return make_spec({"{a,b,c}": column}, "ids", input=input)


def assert_reads(featcol, data, rows, *options, **input):
    words = sorted({cell for row in rows for cell in row} - {""})
    wanted = [[words.index(cell) + 1 if cell else 0 for cell in row] for row in rows]
    spec = words_spec(words, **input)
    assert featcol.run(spec, data, *options).lists("x") == wanted
    assert featcol.run(spec, data, "-j3", *options, env=HARD_WAY).lists("x") == wanted


def random_rows(rng):
    def cell():
        return "".join(rng.choices(PIECES, k=rng.randint(0, 4)))

    return [[f"r{i}", cell(), cell()] for i in range(200)]


@pytest.mark.parametrize(
    ("writer", "input"),
    [
        ({"quotechar": "'"}, {"quote": "'"}),
        ({"escapechar": "\\"}, {"escape": "\\"}),
        ({"escapechar": "\\", "doublequote": False, "quoting": csv.QUOTE_ALL}, {"escape": "\\"}),
        ({"escapechar": "\\", "quoting": csv.QUOTE_NONE}, {"escape": "\\", "quote": False}),
        (
            {"escapechar": "\\", "quotechar": "'", "doublequote": False, "delimiter": "\t"},
            {"escape": "\\", "quote": "'"},
        ),
    ],
)
def test_what_python_writes_is_read_back(featcol, writer, input):
    rows = random_rows(random.Random(1))
    text = io.StringIO()
    csv.writer(text, **writer).writerows([["a", "b", "c"], *rows])
    assert_reads(featcol, text.getvalue(), rows, trim=False, **input)


@pytest.mark.parametrize("delimiter", ["::", "<SEP>", "§", "\t\t", "whitespace"])
def test_longer_delimiters(featcol, delimiter):
    rng = random.Random(2)
    rows = random_rows(rng)

    def line(cells):
        quoted = [c if c.isalnum() else '"' + c.replace('"', '""') + '"' for c in cells]
        if delimiter != "whitespace":
            return delimiter.join(quoted) + "\n"
        gaps = rng.choices([" ", "\t", "  \t "], k=3)
        return rng.choice(["", " "]) + "".join(map("".join, zip(quoted, gaps))) + "\r\n"

    assert_reads(featcol, "".join(map(line, ["abc", *rows])), rows, delimiter=delimiter)


@pytest.mark.parametrize(
    ("data", "rows", "input"),
    [
        ("a::b::c\nx:y:::z::\n", [["x:y", ":z", ""]], {"delimiter": "::"}),
        ("a b c\n \n x\ty  z \n", [list("xyz")], {"delimiter": "whitespace", "trim": False}),
        (
            "a b c\nx\\ y z\\  w\n",
            [["x y", "z ", "w"]],
            {"delimiter": "whitespace", "escape": "\\"},
        ),
        ("a,b,c\n\\N,\\\\N,C:\\temp\n", [["", "\\N", "C:\\temp"]], {"escape": "\\"}),
        ('a,b,c\nx,"y""",\\z\n', [["x", 'y"', "\\z"]], {"escape": '"'}),
        ("'a','b','c'\n'','',''\nx,y,z\n'a','b','c'\n", [list("xyz")], {"quote": "'"}),
        (
            'a,b,c\nx\n\ny,"z"\nu,v,w',
            [["x", "", ""], ["y", "z", ""], list("uvw")],
            {"pad_rows": True},
        ),
        (
            "a::b::c\nx\ny::z",
            [["x", "", ""], ["y", "z", ""]],
            {"pad_rows": True, "delimiter": "::"},
        ),
    ],
)
def test_members_and_their_options(featcol, data, rows, input):
    assert_reads(featcol, data, rows, **input)
    options = [
        "--pad-rows" if name == "pad_rows" else f"--{name}={value}"
        for name, value in input.items()
        if name != "trim"
    ]
    assert_reads(featcol, data, rows, *options)


def test_padding_does_not_excuse_a_long_row(featcol):
    spec = words_spec(["x"], pad_rows=True)
    featcol.run(spec, "a,b,c\nx\nx,x,x,x\n").fails(BAD_DATA, "input.csv:3", "has 4 cells")


def test_a_padded_row_has_the_share_of_its_full_twin(featcol):
    spec = make_spec({"a": NUMERIC}, input={"pad_rows": True})
    short, full = ("a,b\n" + "".join(f"{i}{end}\n" for i in range(50)) for end in ("", ","))
    options = ("--split", "p=0.5,q=0.5")
    assert featcol.run(spec, short, *options).lists("p/x") == (
        featcol.run(spec, full, *options, out="full").lists("p/x")
    )


def test_lines_are_counted_past_an_escaped_line_end(featcol):
    spec = make_spec({"b": NUMERIC}, input={"escape": "\\"})
    featcol.run(spec, "a,b\nx\\\ny,1\nz,oops\n").fails(BAD_DATA, "input.csv:4")


@pytest.mark.parametrize("end", ["\n", "\r"])
def test_a_shard_does_not_end_at_an_escaped_line_end(featcol, end):
    spec = make_spec({"a": NUMERIC}, input={"escape": "\\", "pad_rows": True})
    data = f"a,b\n1,{'x' * 30}\\{end}2,y\n"
    featcol.run(spec, data, "--shard", "0/2").fails(BAD_DATA, "escaped cell")


@pytest.mark.parametrize(
    "input",
    [
        {"delimiter": "x" * 17},
        {"delimiter": ':"'},
        {"quote": "''"},
        {"quote": ","},
        {"escape": "a"},
        {"escape": ":", "delimiter": "::"},
    ],
)
def test_wrong_members(featcol, input):
    featcol.run(words_spec(["x"], **input), "a,b,c\n").fails(BAD_SPEC, next(iter(input)))
    options = [f"--{name}={value}" for name, value in input.items()]
    featcol.run(words_spec(["x"]), "a,b,c\n", *options).fails(BAD_USAGE, next(iter(input)))


def test_the_messages_name_the_new_members(featcol):
    featcol.run(words_spec(["x"]), 'a,b,c\n"x\\"y",x,x\n').fails(BAD_DATA, '"escape"')
    featcol.run(words_spec(["x"]), "a,b,c\nx\n").fails(BAD_DATA, '"pad_rows"')


def labelled_spec(**input):
    spec = make_spec({"c{1..2}": NUMERIC}, input=input)
    spec["columns"]["y"] = NUMERIC
    spec["outputs"]["label"] = {"type": "dense", "columns": ["y"]}
    return spec


def test_names_for_a_file_without_the_label(featcol):
    spec = labelled_spec(header=False, names=["y", "c{1..2}"])
    featcol.run(spec, "1,2\n", "--names", "c{2,1}").fails(BAD_DATA, '"y"', "--only x")
    assert featcol.run(spec, "1,2\n", "--names", "c{2,1}", "--only", "x").lists("x") == [[2, 1]]
    featcol.run(spec, "1,2\n", "--names", "c1,,c2").fails(BAD_USAGE, "--names", "empty")


def test_names_cost_no_row_in_silence(featcol):
    spec, options = labelled_spec(), ("--names", "c1,c2", "--only", "x", "-q")
    featcol.run(spec, "1,2\n3,4\n", *options).fails(BAD_DATA, "input.csv:1", "--header no")
    assert featcol.run(spec, "1,2\n3,4\n", *options, "--header=no").lists("x") == [[1, 2], [3, 4]]
    assert featcol.run(spec, "1,2\n3,4\n", *options, "--header=yes").lists("x") == [[3, 4]]
    assert "may be data" in featcol.run(spec, "p,q\n3,4\n", *options).ok().stderr
    assert featcol.run(spec, "c1,q\n3,4\n", *options).ok().stderr == ""
    featcol.run(spec, "1,2\n", "--header=no").fails(BAD_USAGE, "--names")
