"""What libfeatcol.so shows to the program around it. tests/unit/test_library.c calls it."""

import re
import subprocess
import sys

import pytest
from support import BINARY, ROOT, SANITIZED

LIBRARY = BINARY.parent / "src/libfeatcol.so"
HEADER = (ROOT / "src/public/featcol.h").read_text()

PRINT_VERSIONS = f"""
import ctypes, featcol
print(featcol.__version__)
version = ctypes.CDLL({str(LIBRARY)!r}).featcol_version
version.restype = ctypes.c_char_p
print(version().decode())
"""


def symbols(which):
    listed = subprocess.check_output(["nm", "-Dj", which, LIBRARY], text=True)
    return {line.partition("@")[0] for line in listed.split()}


def test_it_exports_just_what_the_header_declares():
    header = re.sub(r"/\*.*?\*/", "", HEADER, flags=re.DOTALL)
    assert symbols("--defined-only") == set(re.findall(r"(featcol_\w+)\(", header))


@pytest.mark.skipif(SANITIZED, reason="Python would have to load the sanitizer first")
def test_the_command_the_library_and_the_package_have_the_version_of_the_header(featcol):
    (version,) = re.findall(r'#define FEATCOL_VERSION "(\d+\.\d+\.\d+)"', HEADER)
    assert featcol("--version").ok().stdout.decode().split()[1] == version
    assert LIBRARY.resolve().name == f"libfeatcol.so.{version}"
    python = [sys.executable, "-c", PRINT_VERSIONS]
    printed = subprocess.check_output(python, cwd=BINARY.parent / "python", text=True)
    assert printed.split() == [version, version]


def test_it_has_a_soname_and_needs_no_library_of_the_output_formats():
    assert "[libfeatcol.so.0]" in subprocess.check_output(["readelf", "-d", LIBRARY], text=True)
    loaded = subprocess.check_output(["ldd", LIBRARY], text=True)
    assert "libcjson" in loaded and not re.findall(r"lib(?:crypto|zip|csv)\b", loaded)


def test_it_cannot_print_exit_or_touch_signals_or_the_locale():
    banned = re.compile(
        r"_*(v?f?printf|f?puts|putchar|perror|std(out|err)|exit|abort|raise|setlocale"
        r"|signal|sigaction|\w*sig(proc)?mask|pthread_create)(_chk)?"
    )
    called = symbols("--undefined-only")
    assert "malloc" in called and list(filter(banned.fullmatch, called)) == []
