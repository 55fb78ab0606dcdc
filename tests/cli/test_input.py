"""The spec's `input`: a file reads as its clean twin does, or the message names the cause."""

import pytest
from hashes import fingerprint
from support import BAD_DATA, BAD_SPEC, BAD_USAGE, NUMERIC, make_spec

SIZE = 2**40
CLEAN = "n,word\n1,Köln\n2,b\n"
ROWS = [(1, "Köln"), (2, "b")]
HEADERLESS = {"header": False, "names": ["n", "word"]}


def spec_for(input=None, fields=None):
    word = {"type": "hash_bucket", "hash_bucket_size": SIZE, "missing": "keep"}
    spec = make_spec(
        {"n": {"type": "numeric", "fill": -1}, "word": word}, input=input, fields=fields, of=["n"]
    )
    spec["outputs"]["id"] = {"type": "ids", "columns": ["word"]}
    return spec


def assert_rows(result, rows):
    assert result.lists("x") == [[n] for n, _ in rows]
    assert result.lists("id") == [[fingerprint(word) % SIZE] for _, word in rows]


TWINS = {
    "crlf": ({}, CLEAN.replace("\n", "\r\n")),
    "mixed line ends": ({}, "n,word\r1,Köln\r\n2,b\n"),
    "doubled cr": ({}, CLEAN.replace("\n", "\r\r\n")),
    "mark before a quote": ({}, '\ufeff"n","word"\n1,Köln\n2,"b"'),
    "tabs": ({}, CLEAN.replace(",", "\t")),
    "bars": ({}, CLEAN.replace(",", "|")),
    "semicolons around commas": ({}, "n;a,b;word\n1;,,;Köln\n2;,;b\n"),
    "stated delimiter": ({"delimiter": ":"}, CLEAN.replace(",", ":")),
    "space as delimiter": ({"delimiter": " "}, CLEAN.replace(",", " ")),
    "blanks around cells": ({}, ' n ,\tword\n 1\t,  "Köln" \n2 ,b \n'),
    "blank lines": ({}, "\n\nn,word\n\n1,Köln\n\r\n2,b\n\n\n"),
    "lines of blanks": ({}, "n,word\n1,Köln\n  \t\n2,b\n "),
    "empty rows": ({}, ",\nn,word\n,\n1,Köln\n , \n2,b\n,\n"),
    "empty rows of another width": ({}, "n,word\n1,Köln\n,,,\n2,b\n"),
    "titles": ({}, 'Report\n"Made, today",n\n12" wide\n' + CLEAN),
    "99 titles": ({}, "title\n" * 99 + CLEAN),
    "repeated header": ({}, "n,word\n1,Köln\nn,word\n2,b\n"),
    "repeated header with a mark": ({}, "\ufeffn,word\n1,Köln\n\ufeffn,word\n2,b\n"),
    "letter case": ({}, "N,Word\n1,Köln\n2,b\n"),
    "exact name wins": ({}, "N,n,word\n8,1,Köln\n9,2,b\n"),
    "unread cells are not parsed": ({}, b"z,n,z,word,\n\xff,1,x,K\xc3\xb6ln,\n,2,,b,\n"),
    "comments": ({"comment": "//"}, '// n,word\nn,word\n// "open\n1,Köln\n//\n2,b\n// end'),
    "skip_lines counts physical lines": ({"skip_lines": 3}, 'n,word\r\n"open\r\n\r\n' + CLEAN),
    "no header": (HEADERLESS, "1,Köln\n2,b\n"),
    "no header, delimiter found": (HEADERLESS, "\ufeff1;Köln\n2;b\n"),
    "no header, but the names": (HEADERLESS, CLEAN),
    "names replace the header": ({"names": ["n", "word"]}, "Count,Town\n1,Köln\n2,b\n"),
    "names replace a repeated header": (
        {"names": ["n", "word"]},
        "Count;Town\n1;Köln\nCount;Town\n2;b\n",
    ),
    **{
        name: ({"encoding": name}, CLEAN.encode(name))
        for name in ("latin1", "cp1252", "utf-16", "utf-16be", "utf-32", "gb18030", "UTF8")
    },
}


@pytest.mark.parametrize(("input", "data"), TWINS.values(), ids=TWINS)
def test_reads_as_the_clean_file(featcol, input, data):
    for chunk_bytes in (1, 65536):
        assert_rows(
            featcol.run(spec_for(input), data, env={"FEATCOL_CHUNK_BYTES": chunk_bytes}), ROWS
        )


@pytest.mark.parametrize(
    ("input", "cell", "word"),
    [
        ({}, '"a,b"', "a,b"),
        ({}, '"say ""hi"""', 'say "hi"'),
        ({}, '""""', '"'),
        ({}, '"a\r\nb\rc\n\nd"', "a\r\nb\rc\n\nd"),
        ({}, '"x\nn,word\ny"', "x\nn,word\ny"),
        ({}, '12" pipe', '12" pipe'),
        ({}, 'a""b', 'a""b'),
        ({}, '" a "', " a "),
        ({}, '""', ""),
        ({}, "a\0b", "a\0b"),
        ({}, "NA", "NA"),
        ({"trim": False}, " a\t", " a\t"),
        ({"trim": False}, ' "a"', ' "a"'),
        ({"quote": False}, '"a', '"a'),
        ({"comment": "#"}, "#a", "#a"),
        ({"comment": "#"}, '"a\n#b"', "a\n#b"),
        ({"na_values": ["?", "-"]}, " ? ", ""),
        ({"encoding": "bytes"}, "\udcff", b"\xff"),
    ],
)
def test_cell_text(featcol, input, cell, word):
    data = f"n,word\n1,{cell}\n2,b\n".encode(errors="surrogateescape")
    assert_rows(featcol.run(spec_for(input), data), [(1, word), (2, "b")])


@pytest.mark.parametrize(
    ("input", "data", "rows"),
    [
        ({"skip_empty_rows": False}, "n,word\n,\n\n2,b\n", [(-1, ""), (2, "b")]),
        ({}, "n\tword\n\ta\n2\t\n", [(-1, "a"), (2, "")]),
        ({"decimal": ","}, "n;word\n1,5;a\n-,25e1;b\n", [(1.5, "a"), (-2.5, "b")]),
        ({"thousands": ","}, 'n,word\n"1,234.5",a\n"1,000,000",b\n', [(1234.5, "a"), (1e6, "b")]),
        ({"decimal": ",", "thousands": "."}, "n;word\n1.234,5;1.234,5\n", [(1234.5, "1.234,5")]),
    ],
)
def test_rows(featcol, input, data, rows):
    assert_rows(featcol.run(spec_for(input), data), rows)


REFUSED = {
    "too few cells": ({}, "n,word\n1,a\n2\n", ["input.csv:3"]),
    "too many cells": ({}, "n,word\n1,a,b\n", ["input.csv:2"]),
    "text after a quote": ({}, 'n,word\n1,"a" b\n', ["input.csv:2", "quote"]),
    "100 titles": ({}, "title\n" * 100 + CLEAN, ["input.csv", "header"]),
    "header again, reordered": ({}, CLEAN + "word,n\n3,4\n", ["input.csv:4", "header"]),
    "near name": ({}, "n,wrod\n1,a\n", ['"word"', "wrod"]),
    "name twice": ({}, "n,word,word\n1,a,b\n", ["word"]),
    "name twice, in other case": ({}, "n,Word,WORD\n1,a,b\n", ["word"]),
    "wrong stated delimiter": ({"delimiter": ";"}, CLEAN, ["delimiter"]),
    "no header, too few names": (HEADERLESS, "1,a,b\n", ["input.csv:1"]),
    "decimal comma": ({}, "n;word\n1,5;a\n", ['"1,5"', "decimal", "thousands"]),
    "point under a decimal comma": (
        {"decimal": ","},
        "n;word\n1.500;a\n",
        ["input.csv:2", "1.500"],
    ),
    "misplaced thousands mark": ({"thousands": ","}, "n;word\n1,5;a\n", ["input.csv:2", "1,5"]),
    "utf-16 not stated": ({}, CLEAN.encode("utf-16"), ["encoding"]),
    "latin-1 in a title": ({}, b"Gr\xf6\xdfe\n" + CLEAN.encode(), ["encoding"]),
    "overlong utf-8": ({}, b"n,word\n1,\xc0\xaf\n", ["input.csv:2", "encoding"]),
    "surrogate in utf-8": ({}, b"n,word\n1,\xed\xa0\x80\n", ["input.csv:2", "encoding"]),
    "cut utf-8": ({}, b"n,word\n1,\xe2\x82", ["input.csv:2", "encoding"]),
    "cut utf-16": ({"encoding": "utf-16"}, CLEAN.encode("utf-16")[:-1], ["input.csv", "encoding"]),
    "not the stated encoding": ({"encoding": "ascii"}, CLEAN, ["input.csv", "encoding"]),
    "line after skipped ones": (
        {"skip_lines": 1, "comment": "#"},
        "x\nT\nn,word\n#\n\n,\nz,a\n",
        ["input.csv:7:"],
    ),
    "line under crlf": ({}, 'n,word\r\n1,"a\r\nb"\r\nz,"c\r\nd"\r\n', ["input.csv:4:"]),
    "line under cr": ({}, 'n,word\r1,"a\rb"\rz,c\r', ["input.csv:4:"]),
}


@pytest.mark.parametrize(("input", "data", "mentions"), REFUSED.values(), ids=REFUSED)
def test_refused(featcol, input, data, mentions):
    featcol.run(spec_for(input), data).fails(BAD_DATA, *mentions)


@pytest.mark.parametrize(
    ("input", "data"), [({}, "n,word\n"), ({}, "n,word"), ({}, ""), (HEADERLESS, "\n")]
)
def test_no_rows_gives_empty_tensors_and_a_warning(featcol, input, data):
    result = featcol.run(spec_for(input), data)
    assert result["x"].shape == result["id"].shape == (0, 1)
    assert "warning" in result.stderr


def test_a_lone_column_keeps_its_quoted_empty_cell(featcol):
    spec = make_spec({"n": NUMERIC}, fields={"n": {"default": 7}}, input={"skip_empty_rows": False})
    assert featcol.run(spec, 'n\n1\n""\n3\n').lists("x") == [[1], [7], [3]]


def test_options_override_the_spec(featcol):
    stated = {"delimiter": ",", "encoding": "utf-16", "skip_lines": 9}
    options = [
        "--delimiter",
        ":",
        "--encoding",
        "latin1",
        "--decimal",
        ",",
        "--thousands",
        ".",
        "--skip-lines",
        1,
    ]
    data = "n:word\nword:n\nKöln:1.234,5\n".encode("latin1")
    assert_rows(featcol.run(spec_for(stated), data, *options), [(1234.5, "Köln")])


@pytest.mark.parametrize(
    ("member", "value"), [("delimiter", "comma"), ("encoding", "klingon"), ("skip_lines", -1)]
)
def test_a_bad_value_is_the_fault_of_whoever_gave_it(featcol, member, value):
    featcol.run(spec_for({member: value}), CLEAN).fails(BAD_SPEC, member)
    featcol.run(spec_for(), CLEAN, f"--{member.replace('_', '-')}={value}").fails(BAD_USAGE)


def test_each_file_is_bound_by_its_own_header(featcol):
    files = {
        "a.csv": "n,word\n1,a",
        "b.csv": "\ufeffTitle\r\nWORD;z;N\r\nb;;2\r\n",
        "c.csv": "n,word\n",
    }
    for name, data in files.items():
        featcol.write(name, data)
    command = ["run", featcol.write("spec.json", spec_for()), *files, "-", "a.csv", "-o", "out"]
    assert_rows(
        featcol(*command, stdin="word\tn\nc\t3\n"), [(1, "a"), (2, "b"), (3, "c"), (1, "a")]
    )
    featcol.write("c.csv", "n,word\n1,a\nz,b\n")
    featcol(*command).fails(BAD_DATA, "c.csv:3:")


def test_a_quote_does_not_span_files(featcol):
    rest = featcol.write("rest.csv", 'b"\n')
    featcol.run(spec_for(HEADERLESS), '1,"a\n', rest, "--on-error", "skip").fails(
        BAD_DATA, "input.csv:1", "quote"
    )


def test_many_files_each_skip_their_lines(featcol):
    files = [
        featcol.write(f"{n}.csv", f"junk\n{n},a\n").name for n in range(1100)
    ]  # Past the usual 1024 open files.
    result = featcol(
        "run",
        featcol.write("spec.json", spec_for(HEADERLESS | {"skip_lines": 1})),
        *files,
        "-o",
        "out",
    )
    assert_rows(result, [(n, "a") for n in range(1100)])
