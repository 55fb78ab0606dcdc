"""`featcol check`: faults, warnings and the three formats."""

import json
import re

import pytest
from checking import check, check_spec, codes, messages
from support import BAD_SPEC, BAD_USAGE, NUMERIC, ROOT, SYSTEM_FAILED, make_spec

HASHED = {"type": "hash_bucket", "hash_bucket_size": 10}
FAULTY = """{
  "version": 1,
  "outputs": {"x": {"type": "dense", "columns": ["nowhere"]}},
  "columns": {
    "a": {"type": "numeric", "fil": 0},
    "b": {"type": "hash_bucket", "hash_bucket_size": 0}
  }
}"""


def words(listed, **members):
    return {"type": "vocabulary", "vocabulary_list": listed, **members}


def test_the_shipped_specs_pass_strictly(featcol):
    result = featcol("check", "--strict", *ROOT.glob("specs/*.json")).ok()
    assert result.stdout == b""
    assert re.fullmatch(r"ok: \d specs, 0 errors, 0 warnings\n", result.stderr)


def test_every_fault_of_every_spec_in_the_order_of_their_places(featcol):
    featcol.write("a.json", FAULTY)
    featcol.write("good.json", make_spec({"a": NUMERIC}))
    featcol.write("b.json", "[1,\n2")
    report = check(featcol, "a.json", "good.json", "b.json")
    assert (report["status"], report["errors"], report["warnings"]) == (BAD_SPEC, 4, 0)
    keys = ["file", "line", "column", "path", "code"]
    assert [[each[key] for key in keys] for each in report["diagnostics"]] == [
        ["a.json", 3, 50, "$.outputs.x.columns[0]", "unknown-column"],
        ["a.json", 5, 30, "$.columns.a.fil", "unknown-member"],
        ["a.json", 6, 34, "$.columns.b.hash_bucket_size", "bad-value"],
        ["b.json", 2, 2, "$", "json-syntax"],
    ]


def test_text_goes_to_standard_error(featcol):
    result = featcol("check", featcol.write("a.json", FAULTY).name)
    assert (result.status, result.stdout) == (BAD_SPEC, b"")
    assert result.stderr.splitlines()[1] == (
        'a.json:5:30: error: column "a": unknown member "fil"; did you mean "fill"? '
        "(at $.columns.a.fil) [unknown-member]"
    )


def test_a_fault_in_a_vocabulary_names_its_spec(featcol):
    featcol.write("words.txt", "a\na\n")
    spec = make_spec({"a": {"type": "vocabulary", "vocabulary_file": "words.txt"}}, "ids")
    (fault,) = check_spec(featcol, spec)["diagnostics"]
    assert (fault["spec"], fault["file"], fault["line"]) == ("spec.json", "words.txt", 2)
    featcol("check", "spec.json").fails(BAD_SPEC, "(for spec.json at $.columns.a.vocabulary_file)")


def test_a_spec_that_cannot_be_read_does_not_hide_the_next(featcol):
    report = check(featcol, "absent.json", featcol.write("a.json", "{").name)
    assert (report["status"], codes(report)) == (SYSTEM_FAILED, ["unreadable", "json-syntax"])
    assert report["diagnostics"][0]["line"] is None


def test_users_text_stays_text_in_every_format(featcol):
    file = "50%,a:b\r\n::error::x\x1b.json"
    name = '%0A\n::error::"\x1b[2J\u202e'
    featcol.write(file, make_spec({name: NUMERIC | {"fil": 0}}))
    assert check(featcol, file)["diagnostics"][0]["file"] == file
    (line,) = featcol("check", file, "--format", "github").stdout.decode().splitlines()
    assert line.startswith("::error file=50%25%2Ca%3Ab%0D%0A%3A%3Aerror%3A%3Ax%1B.json,line=1,col=")
    assert ',title=unknown-member::column "%250A\\n::error::' in line
    text = featcol("check", file).stderr.splitlines()
    assert len(text) == 2
    assert all(each.isprintable() for each in [line, *text])


def test_findings_beyond_the_limit_are_counted(featcol):
    spec = make_spec({"a": NUMERIC, "b{1..1005}": NUMERIC}, of=["a"])
    report = check_spec(featcol, spec)
    assert report["ok"]
    assert messages(report)[1000:] == ["5 more findings are not listed"]


def test_strict_makes_warnings_fail(featcol):
    featcol.write("a.json", make_spec({"a": NUMERIC, "b": NUMERIC}, of=["a"]))
    assert "warning" in featcol("check", "a.json").ok().stderr
    featcol("check", "a.json", "--strict").fails(BAD_SPEC, "[unused-column]", "--strict")
    assert featcol("check", "a.json", "-f", "github").ok().stdout.startswith(b"::warning file=")


@pytest.mark.parametrize(
    "arguments",
    [
        ["--format", "xml"],
        ["--max-oov", "0.1"],
        ["--delimiter", ";"],
        ["--data", "-", "--max-missing", "5"],
        ["--data", "-", "--max-missing", "nan"],
        ["--data", "-", "--decimal", "x"],
        ["--data", "-", "a.json"],
    ],
)
def test_wrong_usage(featcol, arguments):
    featcol.write("a.json", make_spec({"a": NUMERIC}))
    assert featcol("check", "a.json", *arguments).fails(BAD_USAGE).stdout == b""


def cross(*keys, **members):
    return {"type": "crossed", "keys": list(keys), "hash_bucket_size": 10, **members}


def crossing(*keys, **members):
    return make_spec({"v": words(["a"]), "c": cross(*keys, **members)}, "sparse")


def reading(field, listed, **members):
    return make_spec({"a": words(listed, **members)}, "ragged", fields={"a": field})


def mapping(**field):
    return make_spec({"a": NUMERIC}, fields={"a": field})


def padded(column, pad, kind="ids"):
    members = {"length": 2, "fields": {"a": {"separator": "|"}}} if kind == "sequence" else {}
    return make_spec({"a": column}, kind, pad_value=pad, **members)


def one_hot(size, kind):
    columns = {"a": HASHED | {"hash_bucket_size": size}, "i": {"type": "indicator", "column": "a"}}
    return make_spec(columns, kind, of=["i"])


V = {"column": "v"}
SHARER = {"type": "vocabulary", "vocabulary_of": "a"}
WARNED = [
    ("unused-column", make_spec({"a{1..2}": NUMERIC}, of=["a1"])),
    ("unused-field", make_spec({"a": NUMERIC}, fields={"other": {}})),
    ("unused-field", make_spec({"height": NUMERIC}, fields={"heigt": {}})),
    ("cross-order", crossing("f", V)),
    ("unreachable-word", reading({}, ["a", "b "])),
    ("unreachable-word", reading({}, ["a", ""])),
    ("unreachable-word", reading({}, [1, -1])),
    ("unreachable-word", reading({"lower": True}, ["a", "B"])),
    ("unreachable-word", reading({"separator": "|"}, ["a|b"])),
    ("unreachable-word", reading({"normalize": "nfc"}, ["e\u0301"])),
    ("unreachable-word", reading({"na_values": ["?"]}, ["?"])),
    ("unreachable-word", reading({"map": {"a": "b"}}, ["a", "b"])),
    ("unreachable-word", mapping(lower=True, map={"Yes": 1})),
    ("unreachable-word", mapping(map={" yes": 1})),
    (
        "unreachable-word",
        make_spec({"a": words(["A"]), "b": SHARER}, "ids", fields={"b": {"lower": True}}),
    ),
    ("pad-is-id", padded(HASHED, 0)),
    ("pad-is-id", padded(HASHED, 9)),
    ("pad-is-id", padded(words(["a"], missing="reserve"), 1)),
    ("pad-is-id", padded(HASHED | {"missing": "keep"}, 0, "sequence")),
    ("wide-output", one_hot(10001, "dense")),
]
SOUND = [
    make_spec({"a": {"type": "vocabulary", "fit": {}}}, "ids"),
    make_spec({"a": words(["a"]), "b": SHARER}, "ids", of=["b"]),
    make_spec({"c": cross("a", "b"), "d": cross({"column": "c"}, "e")}, "ids", of=["d"]),
    crossing(V, "f"),
    crossing("f", V, raw_keys="dense"),
    reading({}, ["A b"]),
    reading({}, [""], missing="keep"),
    reading({}, [-1], missing="reserve"),
    reading({"lower": True, "default": "NONE", "map": {"a": "A"}}, ["NONE", "A"]),
    reading({}, [" a"]) | {"input": {"trim": False}},
    padded(HASHED, 10),
    padded(HASHED, -1),
    padded(HASHED | {"missing": "keep"}, 0),
    padded(HASHED | {"missing": "reserve"}, 0, "sequence"),
    one_hot(10000, "dense"),
    one_hot(10**6, "sparse"),
]


@pytest.mark.parametrize(("code", "spec"), WARNED)
def test_warnings(featcol, code, spec):
    report = check_spec(featcol, spec)
    assert (report["ok"], codes(report)) == (True, [code])


@pytest.mark.parametrize("spec", SOUND)
def test_no_warning_of_what_is_sound(featcol, spec):
    assert codes(check_spec(featcol, spec, "--strict")) == []


def test_unreachable_words_of_a_file_are_listed_by_line_then_counted(featcol):
    featcol.write("words.txt", "ok\n" + "\n".join("ABCDEFGHIJKL"))
    column = {"type": "vocabulary", "vocabulary_file": "words.txt"}
    spec = make_spec({"a": column}, "ids", fields={"a": {"lower": True}})
    found = messages(check_spec(featcol, spec))
    assert 'the word "A" on line 2 of its file' in found[0]
    assert found[10:] == ['column "a": 2 more words will not match']


def test_a_fault_does_not_hide_the_warnings_of_other_columns(featcol):
    spec = make_spec({"a": words([" a"]), "b": {"type": "hash_bucket"}}, "ids")
    assert codes(check_spec(featcol, spec)) == ["unreachable-word", "missing-member"]


def test_the_manual_lists_every_code():
    folders = ["json", "model", "tool/check"]
    sources = [path for folder in folders for path in (ROOT / "src" / folder).rglob("*.c")]
    # Whatever the code of a row's fault is, check reports it as bad-row.
    text = re.sub(r'fc_batch_reject[^"]*"', "", "".join(path.read_text() for path in sources))
    used = set(re.findall(r'"([a-z]+(?:-[a-z]+)+)",', text)) | {"conflict", "cycle", "limit"}
    listed = re.findall(r"^\| `([a-z-]+)` \|", (ROOT / "docs/checking.md").read_text(), re.M)
    assert used - set(listed) == set()


def with_stray_escape(spec):
    r"""The text of a spec, with the invalid "CORP\user1" in place of each "?"."""
    return json.dumps(spec).replace('"?"', r'"CORP\user1"')


@pytest.mark.parametrize(
    "spec",
    [
        make_spec({"a": words(["?"])}, "sparse"),
        make_spec({"?": NUMERIC | {"key": "a"}}, of=["CORP"]),
        make_spec({"a": HASHED}, "sparse", fields={"a": {"map": {"description": "?"}}}),
        make_spec({"description": NUMERIC | {"key": "?"}}),
    ],
)
def test_a_backslash_that_would_cut_a_string_is_refused(featcol, spec):
    text = with_stray_escape(spec)
    report = check_spec(featcol, text)
    assert (report["status"], codes(report)) == (BAD_SPEC, ["json-syntax"])
    assert report["diagnostics"][0]["column"] == text.index('"CORP') + 1
    featcol.run(text, "a\nCORP\n").fails(BAD_SPEC, r"write a backslash as \\")


@pytest.mark.parametrize(
    "spec",
    [
        make_spec({"a": NUMERIC}) | {"description": "?"},
        make_spec({"a": NUMERIC}, fields={"a": {"description": "?"}}),
        make_spec({"a": NUMERIC | {"description": "?"}}),
        make_spec({"a": NUMERIC}, description="?"),
    ],
)
def test_in_a_description_that_backslash_is_a_warning(featcol, spec):
    report = check_spec(featcol, with_stray_escape(spec))
    assert (report["ok"], codes(report)) == (True, ["json-syntax"])
    assert check(featcol, "spec.json", "--strict")["status"] == BAD_SPEC
    # Not through featcol(), which would hold the text against the schema.
    result = featcol.finish(featcol.start("run", "spec.json", "-q"), "a\n1\n").ok()
    assert json.loads(result.stdout) == {"x": [1]}
    assert "warning: the string has a \\u" in result.stderr


def test_escapes_that_are_json_pass(featcol):
    listed = ["CORP\\user1", "CORP\\é", "\N{GRINNING FACE}"]
    spec = make_spec({"a": words(listed)}, "ids")
    assert check_spec(featcol, spec, "--strict")["ok"]
    assert featcol.run(spec, "\n".join(["a", *listed])).lists("x") == [[0], [1], [2]]
