"""What libfeatcol.so shows to the program around it. tests/unit/test_library.c calls it."""

import re
import subprocess

from support import BINARY, ROOT

LIBRARY = BINARY.parent / "src/libfeatcol.so"


def symbols(which):
    listed = subprocess.check_output(["nm", "-Dj", which, LIBRARY], text=True)
    return {line.partition("@")[0] for line in listed.split()}


def test_it_exports_just_what_the_header_declares():
    header = re.sub(r"/\*.*?\*/", "", (ROOT / "src/public/featcol.h").read_text(), flags=re.DOTALL)
    assert symbols("--defined-only") == set(re.findall(r"(featcol_\w+)\(", header))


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
