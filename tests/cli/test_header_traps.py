"""Tops of files that could pass for something else."""

import pytest
from support import BAD_DATA, NUMERIC, make_spec

CITY = {"city": {"type": "vocabulary", "vocabulary_list": ["Oslo", "Rome"], "num_oov_buckets": 1}}


@pytest.mark.parametrize(
    "top",
    ["City\nid;city\n1;", "City,\nid,city\n1,", "CITY\r\n\r\n,,\r\n# x\r\nid,City\r\n1,", "City\n"],
)
def test_a_title_that_spells_the_only_name_is_passed_over(featcol, top):
    spec = make_spec(CITY, "ids", input={"comment": "#"})
    assert featcol.run(spec, top + "Rome\n").lists("x") == [[1]]


def test_a_lone_name_in_another_case_stays_the_header_of_plain_rows(featcol):
    spec = make_spec(CITY, "ids")
    assert featcol.run(spec, "City\nOslo;Rome\ncity\nOslo\n").lists("x") == [[2], [2], [0]]
    assert featcol.run(spec, "City").lists("x") == []
    featcol.run(spec, 'City\n"Oslo\n').fails(BAD_DATA, "input.csv:2", "never closed")


@pytest.mark.parametrize("encoding", ["utf-16le", "utf-16be", "utf-32le"])
def test_wide_text_without_a_mark_or_a_header_is_refused(featcol, encoding):
    spec = make_spec(CITY, "ids", input={"header": False, "names": ["city"]})
    data = "Rome\nOslo\n".encode(encoding)
    featcol.run(spec, data).fails(BAD_DATA, "input.csv:1", "zero byte", '"encoding"')
    assert featcol.run(spec, data, "--encoding", encoding).lists("x") == [[1], [0]]


def test_a_zero_byte_is_text_in_the_encoding_bytes(featcol):
    spec = make_spec(CITY, "ids", input={"header": False, "names": ["city"], "encoding": "bytes"})
    assert featcol.run(spec, b"Rome\0\n").lists("x") == [[2]]


@pytest.mark.parametrize("start", [b"PK\3\4\x14\0\0\0", b"BZh91AY&SY\x94\xe2", b"\xfd7zXZ\0\0"])
def test_other_kinds_of_file_are_named_as_a_cause(featcol, start):
    featcol.run(make_spec(CITY, "ids"), start).fails(BAD_DATA, "only CSV, gzip and zstd")


def test_a_header_of_one_cell_points_to_the_delimiter(featcol):
    featcol.run(make_spec({"number": NUMERIC}), "number:a\n1:2\n").fails(BAD_DATA, '"delimiter"')
