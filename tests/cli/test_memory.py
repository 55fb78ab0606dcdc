"""Small inputs that could take gigabytes, under a cap on memory."""

import json
import string

import pytest
from support import MIB, ROOT, SANITIZED, make_spec

pytestmark = pytest.mark.skipif(SANITIZED, reason="shows nothing without a cap on memory")

CELL_BYTES = 15_000_000


@pytest.mark.parametrize(
    ("titles", "line"),
    [(0, "x\n"), (0, "x, y\r\n"), (0, 'x""\n'), (45, 'x""\n')],
    ids=["plain", "marks", "quotes", "titles"],
)
def test_init_keeps_few_copies_of_a_long_cell(featcol, titles, line):
    above = "".join(f"title {number},,\n" for number in range(titles))
    cell = line * (CELL_BYTES // len(line))
    path = featcol.write("input.csv", f'{above}text,a,b\n"{cell}",1,2\ny,3,4\n')
    result = featcol("init", path, memory=128 * MIB)
    path.unlink()
    assert list(json.loads(result.ok().stdout)["columns"]) == ["text", "a", "b"]


@pytest.mark.parametrize(
    ("command", "file"), [("init", "data/census.csv"), ("import", "tests/cli/serialized/shop.json")]
)
def test_a_small_file_takes_no_room_for_the_largest(featcol, command, file):
    featcol(command, ROOT / file, memory=16 * MIB).ok()


def test_tiny_vocabularies_take_little_memory(featcol):
    words = list(string.ascii_lowercase[:20])
    spec = make_spec(
        {"c{1..100000}": {"type": "vocabulary", "key": "a", "vocabulary_list": words}}, "ids"
    )
    result = featcol.run(spec, "a\nt\n", "-j1", memory=600 * MIB)
    assert result.lists("x") == [[19] * 100_000]
