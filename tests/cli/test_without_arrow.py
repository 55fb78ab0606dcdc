"""What a build without Arrow says. tests/interop has the tests of one with it."""

import subprocess

import pytest
from support import BAD_DATA, BAD_USAGE, BINARY, NUMERIC, SYSTEM_FAILED, make_spec

VERSION = subprocess.check_output([BINARY, "--version"], text=True)
pytestmark = pytest.mark.skipif(", Arrow " in VERSION, reason="this build has Arrow")

SPEC = make_spec({"a": NUMERIC})
STARTS = {
    "Parquet": b"PAR1\x15\x04\x15\x10\x15",
    "an Arrow file": b"ARROW1\0\0\xff\xff\xff\xff",
    "an Arrow stream": b"\xff\xff\xff\xff\x08\n\0\0\x10",
}


def test_the_version_says_so():
    assert "without Arrow" in VERSION


@pytest.mark.parametrize("kind", STARTS)
def test_each_command_says_how_to_get_a_build_that_reads_it(featcol, kind):
    featcol.write("spec.json", SPEC)
    featcol.write("days/day=1/rows", STARTS[kind])
    featcol.write("days/_SUCCESS", "")
    for command in ("run spec.json", "explain spec.json", "check spec.json --data", "init"):
        for path in ("days", "days/day=1/rows"):
            featcol(*command.split(), path).fails(BAD_DATA, "days/day=1/rows", kind, "make arrow")
    featcol("run", "spec.json", stdin=STARTS[kind]).fails(BAD_DATA, kind, "make arrow")


@pytest.mark.parametrize("options", ["-f parquet", "-f arrow", "-o x.parquet", "-o X.ARROW"])
def test_the_formats_are_refused_and_no_folder_takes_their_place(featcol, options):
    featcol.write("spec.json", SPEC)
    featcol("run", "spec.json", *options.split(), stdin=b"a\n1\n").fails(BAD_USAGE, "make arrow")
    assert [path.name for path in featcol.folder.iterdir()] == ["spec.json"]


def test_a_folder_of_csv_is_not_read(featcol):
    featcol.write("spec.json", SPEC)
    featcol.write("days/rows.csv", "a\n1\n")
    featcol("run", "spec.json", "days").fails(SYSTEM_FAILED, "rows.csv", "name the files")
