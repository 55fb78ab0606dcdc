"""init on files as people have them. Those in tests/drafts are made up, after public data sets."""

import json
import random

import numpy as np
import pytest
from support import BAD_DATA, BAD_USAGE, ROOT, make_csv
from test_init import assert_scaled, draft, init, tensors


def sample(name):
    return (ROOT / "tests" / "drafts" / name).read_text()


def vocabulary(featcol, name):
    return set((featcol.folder / "fitted" / f"{name}.txt").read_text().splitlines())


@pytest.mark.parametrize(
    ("name", "rows", "numbers", "words"),
    [
        ("backslashes.csv", 2, 1, 1),
        ("movies.dat", 3, 1, 1),
        ("negative_money.csv", 60, 2, 0),
        ("quotes_among_pipes.csv", 30, 0, 0),
        ("r_table.txt", 2, 2, 1),
        ("runs_of_spaces.txt", 3, 2, 0),
        ("single_quotes.csv", 61, 2, 0),
        ("spaces.txt", 12, 2, 1),
        ("users.dat", 5, 2, 1),
        ("vectors.csv", 60, 11, 0),
        ("year_in_header.csv", 25, 0, 2),
    ],
)
def test_rows_and_kinds(featcol, name, rows, numbers, words):
    result = tensors(featcol, sample(name))
    assert result.manifest["rows"] == rows
    for output, width in [("dense", numbers), ("ids", words)]:
        assert (result[output].shape[1] if f"{output}.npy" in result.files else 0) == width


def test_money(featcol):
    data = sample("negative_money.csv")
    amounts = [float(line.split(",")[0].replace("$", "")) for line in data.splitlines()[1:]]
    assert_scaled(tensors(featcol, data)["dense"][:, 0], amounts)


@pytest.mark.parametrize(
    ("name", "column", "words"),
    [
        ("lists.csv", "tags", {"red", "blue", "green"}),
        ("baskets.csv", "column_1", {"milk", "bread", "eggs", "tea", "jam", "rice"}),
        ("movies.dat", "column_3", {"Drama", "War"}),
    ],
)
def test_lists(featcol, name, column, words):
    rows = len(tensors(featcol, sample(name)).ragged(column))
    assert rows == len(sample(name).splitlines()) - (name == "lists.csv")
    assert vocabulary(featcol, column) == words


def test_prose_is_cut_into_words(featcol):
    assert draft(featcol, sample("prose.csv"))["fields"]["text"]["separator"] == " "


def test_a_bare_na_is_a_missing_label(featcol):
    labels = tensors(featcol, sample("na_label.csv"), "--label", "y")["label"]
    np.testing.assert_array_equal(labels, [1, 0, np.nan] * 2)


@pytest.mark.parametrize(
    ("cells", "words"),
    [
        (['"EU"', "NA", '"AS"'], {"EU", "AS"}),
        (["EU", "\\N", "AS"], {"EU", "AS"}),
        (["EU", "NA", '"AS"'], {"EU", "NA", "AS"}),
        (['"EU"', '"NA"', '"AS"'], {"EU", "NA", "AS"}),
    ],
)
def test_na_among_words(featcol, cells, words):
    tensors(featcol, "n,w\n" + "".join(f"1.5,{cell}\n" for cell in cells))
    assert vocabulary(featcol, "w") == words


def test_ids_written_as_floats_keep_their_ids(featcol):
    ids = tensors(featcol, sample("ids.csv"), "--label", "y").lists("ids")
    featcol.write("later.csv", sample("ids_as_floats.csv"))
    assert featcol("run", "fitted/spec.json", "later.csv", "-o", "later").lists("ids") == ids[:2]


def test_stray_words_are_told_of_and_can_be_overruled(featcol):
    data = sample("stray_words.csv")
    assert '"age" is not read as numbers' in init(featcol, data).ok().stderr
    cells = [line.split(",")[0] for line in data.splitlines()[1:]]
    ages = [int(cell) if cell.isdigit() else None for cell in cells]
    assert_scaled(tensors(featcol, data, "--numbers", "age")["dense"][:, 0], ages)


def test_words_and_numbers_overrule(featcol):
    data = make_csv(C14=[7, 8, 7], C15=[0.5, 1, 0.5], user_id=[1, 2, 4], label=[5, 3, 3])
    result = tensors(featcol, data, "--words", "C{14..15},label", "--numbers", "user_id")
    assert (result.lists("ids"), result.lists("label")) == ([[1, 1], [2, 2], [1, 1]], [1, 0, 0])
    assert_scaled(result["dense"][:, 0], [1, 2, 4])
    init(featcol, data, "--words", "C16").fails(BAD_USAGE, "--words", '"C16"')
    init(featcol, data, "--words", "C14", "--numbers", "c14").fails(BAD_USAGE, "both")
    init(featcol, "w\nx\ny\n", "--numbers", "w").fails(BAD_DATA, "only words")


def test_a_sorted_log_gets_its_hours(featcol):
    data = "hour,y\n" + "".join(f"141021{i // 50_000:02},{i % 2}\n" for i in range(60_000))
    assert draft(featcol, data, "--label", "y")["columns"]["hour_hour"]["expr"] == "hour(x)"


@pytest.mark.parametrize(
    ("data", "line"),
    [
        (sample("rows_grow_wider.csv"), 6),
        (sample("two_tables.csv"), 1),
        ("a,b,c\n1,2,3\n4,5,6\nSource: a survey\n", 4),
        ("a,b,c\n1,x,3\n2,some\ntext,4\n5,y,6\n7,z,8\n", 3),
        ("1,2,3,4\n5,6,7\n8,9,1\n2,3,4\n", 1),
        ("n  v\n0.5  1|2\n1.5  0.5 1\n2.5  0.5 1\n", 2),
        ('a,b\n1,"x"y\n2,"z"\n3,"u"\n', 2),
    ],
)
def test_rows_that_do_not_fit_are_refused(featcol, data, line):
    assert init(featcol, data).fails(BAD_DATA, f"input.csv:{line}:").stdout == b""


def test_rows_that_do_not_fit_can_be_skipped(featcol):
    spec = draft(featcol, "a,b\n1,2\n3\n4,5,6\n7,8\n", "--on-error", "skip")
    assert "input" not in spec and "from 2 rows" in spec["description"]


@pytest.mark.parametrize(
    ("data", "first"),
    [
        ("a,b,c\n1,2,3\n2,5\n4\n", [1, 2, 4]),
        ("a,b,c,d\n1,2\n2,5\n4,6,7\n", [1, 2, 4]),
        ("1,2\n2,5,6\n4,6,7\n", [1, 2, 4]),
        ('"a" "b"\n"r" 1 "u"\n"s" 2 "v"\n"t" 4 "u"\n', [1, 2, 4]),
        ('1.0   8\t"old car"\n2.0   4\t"van"\n4.0   6\t"van"\n', [1, 2, 4]),
        ("1\t\t5\n2\t6\n4\t7\n", [1, 2, 4]),
        ("y\te\n1\t[0.5, 2, 3]\n2\t[0.5, 1, 3]\n4\t[1.5, 2, 4]\n", [1, 2, 4]),
        ("1;[0.5, 2, 3]\n2;[0.5, 1, 3]\n4;[1.5, 2, 4]\n", [1, 2, 4]),
        ("1::Heat::War|Drama\n2::Up::Drama|War\n4::Up::War|Noir\n", [1, 2, 4]),
        ('1::3::"blue, x"\n2::4::"red, y"\n4::4::"red, x"\n', [1, 2, 4]),
        ("1,5 37,60 red\n2,5 1,25 blue\n4,5 3,5 red\n", [1, 2, 4]),
        ("1,\tx\n2,\ty\n4,\tx\n", [1, 2, 4]),
        ("1 Mar 2024\n2 Mar 2024\n4 Mar 2024\n1 Mar 2024\n", [1, 2, 4, 1]),
        ("a,b\n(1.50),x\n2.25,y\n4,x\n", [-1.5, 2.25, 4]),
        ('1\t"Weird" Al\n2\ta\\\tb\n4\t\\N\n', [1, 2, 4]),
        ("n tags\n1 a|b\n2 b|c\n4 a|c\n", [1, 2, 4]),
        ("Sales report\nname, n\na, 1\nb, 2\na, 4\n", [1, 2, 4]),
        ("a,b\n1,'it\\'s, so'\n2,plain\n4,'x'\n", [1, 2, 4]),
        ("a,b\n1 kg,x\n2 kg,x\n4 kg,y\n", [1, 2, 4]),
        ("a\n1 Mar 2024\n2 Mar 2024\n4 Mar 2024\n", [1, 2, 4]),
        ("start time\n2024-01-01 01:00\n2024-01-01 02:00\n2024-01-01 04:00\n", [1, 2, 4]),
        ('a\n"[[1, 5], [0, 0]]"\n"[[2, 5], [1, 1]]"\n"[[4, 6], [2, 2]]"\n', [1, 2, 4]),
    ],
)
def test_other_layouts(featcol, data, first):
    assert_scaled(tensors(featcol, data)["dense"][:, 0], first)


@pytest.mark.parametrize(
    "cells",
    [
        ["New York", "San Jose"],
        ["[deleted]", "[removed]"],
        ["'tis", "rock 'n' roll"],
        ["C:\\\\x\\y", "z"],
    ],
)
def test_plain_words_stay_whole(featcol, cells):
    tensors(featcol, "w\n" + "\n".join(cells * 2), "--header", "yes")
    assert vocabulary(featcol, "w") == set(cells)


def test_the_numbers_that_pandas_gives_columns_are_a_header(featcol):
    result = tensors(featcol, "0,1,2\nA,C,-\nG,C,-\nA,T,G\n")
    assert result.manifest["rows"] == 3 and vocabulary(featcol, "0") == {"A", "G"}


@pytest.mark.parametrize(
    ("top", "rows"), [("state,2022", 12), ("r,0-1", 12), ("x,22", 13), ("x,1e-3", 13)]
)
def test_figures_that_name_other_figures(featcol, top, rows):
    data = top + "\n" + "".join(f"w{i % 2},{i}.25\n" for i in range(12))
    assert tensors(featcol, data).manifest["rows"] == rows


def test_a_lone_word_that_comes_again_is_no_header(featcol):
    assert tensors(featcol, "red\nblue\nred\ngreen\nblue\n").manifest["rows"] == 5


def test_arff(featcol):
    data = (
        "% Made up.\n@RELATION x\n\n@attribute 'the size' numeric\n@attribute b real\n"
        "@attribute class {red,green,blue}\n\n@data\n1,5,red\n2,?,'dark, blue'\n4,6,red\n%\n"
    )
    assert list(draft(featcol, data)["columns"]) == ["the size", "b", "class"]
    assert_scaled(tensors(featcol, data)["dense"][:, 0], [1, 2, 4])
    assert vocabulary(featcol, "class") == {"red", "dark, blue"}


@pytest.mark.parametrize(
    "lists",
    [
        [["a\\b", "pop"], ["a\\n"]],
        [["rock 'n' roll \"live\"", "pop"], ["AC\\DC"]],
        [["1.0", "1"], ["0", "NA"], ["true"]],
        [{"red"}, set(), {"dark, blue"}],
    ],
)
def test_items_are_what_python_printed(featcol, lists):
    tensors(featcol, make_csv(n=[1.5] * len(lists) * 2, t=[str(each) for each in lists * 2]))
    assert vocabulary(featcol, "t") == {item for each in lists for item in each}


def test_lists_that_cannot_be_read_are_not_cut_into_words(featcol):
    data = make_csv(n=range(3), v=[f"[0.{i} 0.2 0.3 ... 0.4 0.5]" for i in range(3)])
    assert "NumPy left items out" in init(featcol, data).ok().stderr
    assert "v" not in draft(featcol, data).get("fields", {})


def test_a_dump_of_postgres(featcol):
    tensors(featcol, '1.5\tC:\\\\x\t{"q\\\\"x",y}\n2.5\ta\\nb\t\\N\n3.5\tC:\\\\x\t{y}\n')
    assert vocabulary(featcol, "column_2") == {"C:\\x", "a\\nb"}
    assert vocabulary(featcol, "column_3") == {'q"x', "y"}


def test_names_are_taken(featcol):
    assert list(draft(featcol, "1,2\n3,4\n", "--names", "x{1..2}")["columns"]) == ["x1", "x2"]
    init(featcol, "1,2\n3,4\n", "--names", "x").fails(BAD_USAGE, "--names", "2 cells")


KINDS = [
    ["1", "2.5", "-3", "", "NA", "?", "1e300"],
    ["a", "b c", "", "NA", "\\N", '"d,e"', "'f'"],
    ['"[1.5, nan]"', '"[2, None]"', "[3 nan]", "", "[]"],
    ["['a']", "{b}", "[]", "?"],
    ["$1", "(2)", "3%", "-"],
    ["2024-01-01", "9 Mar 2024", "NaT"],
    ["0.5 1", "? 2", "? ?", "1|2"],
    ['"x"y', '"a\\"b"', '"', "\\"],
]


@pytest.mark.parametrize("seed", range(120))
def test_fit_and_run_take_whatever_is_drafted(featcol, seed):
    rng = random.Random(seed)
    kinds = [
        rng.sample(kind, rng.randint(1, 3)) for kind in rng.choices(KINDS, k=rng.randint(1, 4))
    ]
    delimiter = rng.choice([",", ",", "\t", "::", "  "])
    rows = [[f"{i % 5}.5", *map(rng.choice, kinds)] for i in range(rng.choice([3, 30]))]
    rows = [row[: rng.choice([len(row)] * 20 + [1, 2])] for row in rows]
    header = ["n", *(rng.choice(["c{}", "c{}_id"]).format(i) for i in range(len(kinds)))]
    result = init(featcol, "".join(delimiter.join(row) + "\n" for row in [header, *rows]))
    if result.status != 0:
        result.fails(BAD_DATA, "input.csv")
        return
    featcol.write("draft.json", json.loads(result.stdout))
    featcol("fit", "draft.json", "input.csv", "-o", "fitted").ok()
    read = featcol("run", "fitted/spec.json", "input.csv", "-o", "out").manifest["rows"]
    has_quotes = any('"' in cell for row in rows for cell in row)  # They may join lines.
    assert read >= len(rows) or has_quotes


ROWS = "".join(f"{i % 11},{'uv'[i % 2]}\n" for i in range(30))


@pytest.mark.parametrize(
    ("data", "options"),
    [
        (f"a,b\n{ROWS}A,B\n{ROWS}", []),
        (f'a,b\n{ROWS}"a","b"\n{ROWS}', []),
        (f"a,b\n{ROWS}a, b\n{ROWS}", []),
        (f"{ROWS}a,b\n{ROWS}", ["--names", "a,b", "--header", "no"]),
        ("Title\n\n\n" * 40 + f"a,b\n{ROWS}{ROWS}", []),
        ("Title" + "\n" * 99 + f"a,b\n{ROWS}{ROWS}", []),
        ("Title" + "\n" * 100 + f"a,b\n{ROWS}{ROWS}", []),
        (f"x\n\n\n1,2,3\n\nSales\n\n{ROWS}{ROWS}", ["--skip-lines", "4"]),
        (f"\n\n@attribute a real\n@attribute b string\n@data\n{ROWS}{ROWS}", []),
    ],
    ids=range(9),
)
def test_what_run_passes_over_is_not_drafted_from(featcol, data, options):
    result = tensors(featcol, data, *options)
    assert_scaled(result["dense"][:, 0], [i % 11 for i in range(30)] * 2)
    assert result["ids"].shape == (60, 1)


def test_a_web_page_is_known_after_blank_lines(featcol):
    init(featcol, "\n\n<!DOCTYPE html>\n<html>\n<body>\n").fails(BAD_DATA, "a web page")
