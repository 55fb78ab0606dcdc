"""Messages for a file that lacks a name, or is no CSV."""

import bz2
import gzip
import io
import lzma
import tarfile
import zipfile

import pytest
from support import BAD_DATA, BAD_USAGE, NUMERIC, make_spec

TABLE = b"a,b\n1,2\n"


def zipped(name):
    data = io.BytesIO()
    with zipfile.ZipFile(data, "w") as archive:
        archive.writestr(zipfile.ZipInfo(name), TABLE)
    return data.getvalue()


def tarred():
    data, member = io.BytesIO(), tarfile.TarInfo("a.csv")
    member.size = len(TABLE)
    with tarfile.open(fileobj=data, mode="w") as archive:
        archive.addfile(member, io.BytesIO(TABLE))
    return gzip.compress(data.getvalue(), mtime=0)


FOREIGN = {
    "xlsx": (zipped("[Content_Types].xml"), "as CSV"),
    "zip": (zipped("a.csv"), "unzip -p"),
    "bzip2": (bz2.compress(TABLE), "bzcat"),
    "xz": (lzma.compress(TABLE), "xzcat"),
    "tar": (tarred(), "tar -xOf"),
    "Parquet": (b"PAR1\x15\x04\x15\x10\x15\x14L\x15\x02\x15\x00\x12\x00\x00", "read_parquet"),
    "JSON lines": (b'{"a": 1, "b": 2}\n{"a": 3, "b": 4}\n', "read_json"),
    "JSON": (b'[\n  {\n    "a": 1,\n    "b": 2\n  }\n]\n', "read_json"),
}


@pytest.mark.parametrize("kind", FOREIGN)
def test_another_kind_of_file_is_named(featcol, kind):
    data, remedy = FOREIGN[kind]
    hashed = {"{a,b}": {"type": "hash_bucket", "hash_bucket_size": 9}}
    for input in [{}, {"header": False, "names": ["a", "b"]}, {"encoding": "latin1"}]:
        if kind != "xz" or "encoding" not in input:  # Its signature is not ASCII.
            featcol.run(make_spec(hashed, "ids", input=input), data).fails(BAD_DATA, kind, remedy)
    assert "encoding" not in featcol("init", "input.csv").fails(BAD_DATA, kind, remedy).stderr


@pytest.mark.parametrize("top", ["PAR1,a\n0,", '{"seed": 1}\na,b\n'])
def test_a_table_that_only_begins_alike_is_read(featcol, top):
    data = top + ("1\n" if top.endswith(",") else "1,0\n")
    assert featcol.run(make_spec({"a": NUMERIC}), data).lists("x") == [[1]]
    featcol("init", "input.csv").ok()


def test_a_line_of_json_may_be_one_cell(featcol):
    column = {"type": "vocabulary", "vocabulary_list": ['{"a": 1}']}
    spec = make_spec({"line": column}, "ids", input={"header": False, "names": ["line"]})
    assert featcol.run(spec, '{"a": 1}\n').lists("x") == [[0]]


@pytest.fixture
def unlabelled(featcol):
    spec = make_spec({"Age": NUMERIC, "Survived": NUMERIC}, of=["Age"])
    spec["outputs"]["also"] = spec["outputs"]["x"]
    spec["outputs"]["label"] = {"type": "dense", "columns": ["Survived"]}
    featcol.write("spec.json", spec)
    featcol.write("test.csv", "Age,Sex\n3,f\n")


@pytest.mark.parametrize(
    "command",
    [
        ["run", "spec.json", "test.csv", "-o", "out"],
        ["check", "spec.json", "--data", "test.csv"],
        ["explain", "spec.json", "test.csv"],
    ],
)
def test_a_file_without_the_label_is_told_what_works(featcol, unlabelled, command):
    said = featcol(*command).fails(BAD_DATA, '"Survived"', "--only also,x").stderr
    assert "Sex" not in said
    featcol(*command, "--only", "also,x").ok()
    featcol(*command, "--only", "x,label").fails(BAD_DATA, "--only x")
    featcol(*command, "--only", "absent").fails(BAD_USAGE, 'choose from "also", "label", "x"')


def test_only_a_near_name_is_suggested(featcol, unlabelled):
    featcol.write("slip.csv", "Age,Survive\n3,1\n")
    featcol("explain", "spec.json", "slip.csv").fails(BAD_DATA, 'the nearest is "Survive"')
    for command in [
        ["init", "test.csv", "--label", "Survived"],
        ["frobnicate"],
        ["run", "--xyzzy"],
    ]:
        assert "nearest" not in featcol(*command).fails(BAD_USAGE).stderr


def test_fit_has_no_only_to_offer(featcol, unlabelled):
    assert "--only" not in featcol("fit", "spec.json", "test.csv", "-o", "f").fails(BAD_DATA).stderr
