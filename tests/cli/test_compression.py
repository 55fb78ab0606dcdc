"""gzip and zstd input: found by content, checked, and never read in part without an error."""

import gzip
import struct
import subprocess
import zlib

import pytest
from support import BAD_DATA, NUMERIC, make_spec

SPEC = make_spec({"n": NUMERIC}, shape=[])
ROWS = 40000
DATA = ("n\n" + "".join(f"{n}\n" for n in range(ROWS))).encode()


def zstd(data):
    return subprocess.run(["zstd", "--check"], input=data, capture_output=True, check=True).stdout


def fast_gzip(data):
    return gzip.compress(data, 1, mtime=0)


@pytest.fixture(params=[fast_gzip, zstd])
def pack(request):
    return request.param


def test_members_join_anywhere(featcol, pack):
    packed = pack(DATA[:1]) + pack(b"") + pack(DATA[1:100001]) + pack(DATA[100001:])
    assert featcol.run(SPEC, packed).lists("x") == list(range(ROWS))
    assert featcol("run", "spec.json", "-o", "out", stdin=packed).lists("x") == list(range(ROWS))


def test_packed_and_plain_files_mix(featcol, pack):
    others = (
        featcol.write("plain.csv.gz", "n\n2\n".encode("utf-16")),
        featcol.write("empty.gz", pack(b"")),
    )
    assert featcol.run(SPEC, pack("n\n1".encode("utf-16")), *others, "--encoding", "utf-16").lists(
        "x"
    ) == [1, 2]


def test_zstd_may_begin_with_a_skippable_frame(featcol):
    assert featcol.run(SPEC, b"\x50\x2a\x4d\x18\x02\0\0\0hi" + zstd(b"n\n1\n")).lists("x") == [
        1
    ]  # As pzstd writes.


def member(data, name=b"rows.csv"):
    """With every optional part of a header: extra bytes, a name, a comment and a checksum."""
    header = b"\x1f\x8b\x08\x1e" + bytes(6) + b"\x03\0abc" + name + b"\0a comment\0"
    return header + struct.pack("<H", zlib.crc32(header) & 0xFFFF) + fast_gzip(data)[10:]


def test_a_read_may_end_anywhere_in_a_gzip_member(featcol):
    """Reads take 128 KiB, after four bytes that tell the format. A long name moves the rest."""
    last = member(b"2\n")
    size = 4 + (128 << 10) - len(member(b"n\n1\n", b""))
    names = [
        featcol.write(f"by{shift}.gz", member(b"n\n1\n", b"x" * (size + shift)) + last).name
        for shift in range(-len(last), 30)
    ]
    featcol.write("spec.json", SPEC)
    assert featcol("run", "spec.json", *names, "-o", "out").lists("x") == [1, 2] * len(names)


@pytest.mark.parametrize("level", [0, 9])
@pytest.mark.parametrize("strategy", [zlib.Z_HUFFMAN_ONLY, zlib.Z_RLE, zlib.Z_FIXED])
def test_every_kind_of_gzip_block(featcol, level, strategy):
    packer = zlib.compressobj(level, wbits=31, strategy=strategy)
    packed = packer.compress(DATA[:999]) + packer.flush(zlib.Z_SYNC_FLUSH)
    packed += packer.compress(DATA[999:]) + packer.flush()
    assert featcol.run(SPEC, packed).lists("x") == list(range(ROWS))


@pytest.mark.parametrize("rows", [3, 6600, 30000])
@pytest.mark.parametrize("chunk_bytes", [50, 40000, 1 << 18])
def test_the_rows_before_a_damaged_gzip_block_are_whole(featcol, rows, chunk_bytes):
    """The block has a length, then a distance with no meaning, and the file goes on after it."""
    text = b"".join(DATA.splitlines(keepends=True)[: rows + 1])
    packer = zlib.compressobj(wbits=31)
    packed = packer.compress(text) + packer.flush(zlib.Z_SYNC_FLUSH)
    bits = "010" + "11000101" + "11110"
    featcol.write("input.csv", packed + int(bits[::-1], 2).to_bytes(99, "little"))
    featcol.write("spec.json", SPEC)
    result = featcol(
        "run", "spec.json", "input.csv", "-f", "raw", env={"FEATCOL_CHUNK_BYTES": chunk_bytes}
    )
    result.fails(BAD_DATA, f"input.csv:{rows + 2}: the gzip data is damaged")
    assert result.stdout == struct.pack(f"{rows}f", *range(rows))


def flip(data, at):
    return data[:at] + bytes([data[at] ^ 0x55]) + data[at + 1 :]


DAMAGE = {
    "cut in the header": lambda packed: packed[:5],
    "cut in the middle": lambda packed: packed[: len(packed) // 2],
    "cut in the checksum": lambda packed: packed[:-1],
    "cut in a second member": lambda packed: packed + packed[:3],
    "changed in the middle": lambda packed: flip(packed, len(packed) // 2),
    "changed in the trailer": lambda packed: flip(packed, len(packed) - 2),
    "rows appended": lambda packed: packed + b"7\n8\n9\n",
}


@pytest.mark.parametrize("damage", DAMAGE.values(), ids=DAMAGE)
def test_damage_ends_the_run_even_when_rows_are_skipped(featcol, pack, damage):
    featcol.run(SPEC, damage(pack(DATA)), "--on-error", "skip").fails(BAD_DATA, "input.csv")
    assert "out" not in featcol.names()


def test_lines_are_those_of_the_unpacked_text(featcol, pack):
    featcol.run(SPEC, pack(DATA + b"z\n")).fails(BAD_DATA, f"input.csv:{ROWS + 2}:")
