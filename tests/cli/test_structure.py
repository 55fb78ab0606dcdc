"""What each folder of src/ may know. docs/architecture.md gives the reasons."""

import json
import re
import shlex
import subprocess
from pathlib import Path

import pytest
from support import BINARY, ROOT

SOURCE = ROOT / "src"
LAYERS = re.findall(r"^  '([\w/]+)': \[", (SOURCE / "meson.build").read_text(), re.MULTILINE)
FILES = {
    path.relative_to(SOURCE): path.read_text()
    for path in sorted(SOURCE.rglob("*"))
    if path.suffix in (".c", ".cc", ".h", ".hh")
}
COMMANDS = json.loads((BINARY.parent / "compile_commands.json").read_bytes())


def matches(pattern, *, inside="", outside=()):
    return {
        (str(path), found)
        for path, text in FILES.items()
        if path.is_relative_to(inside) and not any(map(path.is_relative_to, outside))
        for found in re.findall(pattern, text)
    }


def may_include(layer, other):
    if layer.startswith("tool/") and other.startswith("tool/"):
        return other in (layer, "tool/common")
    return LAYERS.index(other) <= LAYERS.index(layer)


def test_a_folder_includes_only_from_those_before_it():
    assert {str(path.parent) for path in FILES} == set(LAYERS)
    includes = matches(r'#include "([\w/]+)/\w+\.h"')
    assert len(includes) > len(FILES)
    assert [pair for pair in includes if not may_include(str(Path(pair[0]).parent), pair[1])] == []


def test_the_manual_lists_the_folders_in_that_order():
    manual = (ROOT / "docs" / "architecture.md").read_text()
    rows = re.findall(r"^\| (.*?) \|", manual.partition("| `src/` |")[2].partition("\n\n")[0], re.M)
    assert re.findall(r"`([\w/]+)/`", "".join(rows)) == LAYERS


def test_all_headers_compile_together():
    entry = next(each for each in COMMANDS if each["file"].endswith("model/compile.c"))
    words = shlex.split(entry["command"])
    command = [*words[: words.index("-MD")], "-fsyntax-only", "-xc", "-"]
    text = "".join(f'#include "{path}"\n' for path in FILES if path.suffix == ".h")
    subprocess.run(command, input=text, text=True, cwd=entry["directory"], check=True)


def test_the_model_calls_nothing_of_files_threads_or_csv():
    objects = [each["output"] for each in COMMANDS if "/src/model/" in each["file"]]
    assert len(objects) == len(list((SOURCE / "model").rglob("*.c")))
    called = subprocess.check_output(["nm", "-uj", *objects], cwd=BINARY.parent, text=True).split()
    assert "fc_arena_zeroed" in called
    banned = re.compile(
        r"_*(f?open|p?read|p?write|f?stat|f?puts|f?printf|getenv|exit)(64|_chk|_2)?"
        r"|(pthread|csv|fc_(read_file|file|stage|scan|reader|stream))(_\w+)?"
    )
    assert list(filter(banned.fullmatch, called)) == []


@pytest.mark.parametrize(
    ("pattern", "home"),
    [
        (r"(?i)\bcjson", "json"),
        (r"#include <(?:arrow|parquet)/", "arrow"),
        (r'"[^"\n]*(?<!-dc )--[a-z%]', "cli"),  # One message has a command of zstd.
        (r"\bFC_(?:NUMERIC|BUCKETIZED|HASH_BUCKET|VOCABULARY|IDENTITY|CROSSED)\b", "model/column"),
        (r"\bFC_(?:WEIGHTED|INDICATOR|EMBEDDING)\b", "model/column"),
        (r'#include "model/column/(?!column\.h)', "model/column"),
        (r"\bFC_(?:DENSE|IDS|SPARSE|RAGGED|SEQUENCE)\b", "model/output"),
        (r"->type->(?:evaluate|stand_in)\)?\(", "model/evaluate.c"),
        (r"\bf(?:printf|puts)\(", "cli"),
    ],
)
def test_only_one_place_knows_of_it(pattern, home):
    assert matches(pattern, inside=home)
    assert matches(pattern, outside=[home]) == set()
