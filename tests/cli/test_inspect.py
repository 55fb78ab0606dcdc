"""featcol inspect, held against NumPy itself."""

import io
import json
import os
import random
import re
import struct
import sys
import zipfile

import numpy as np
import pytest
from support import BAD_DATA, BAD_USAGE, MIB, NUMERIC, SYSTEM_FAILED, make_csv

DTYPES = ["float16", "float32", "float64", "int8", "int16", "int32", "int64", "uint8", "bool"]
FORMATS = ["npy", "npz", "deflated", "zip64", "safetensors"]
SPEC = {
    "version": 1,
    "columns": {"a": NUMERIC, "b": {"type": "hash_bucket", "hash_bucket_size": 9}},
    "outputs": {
        "x": {"type": "dense", "columns": ["a"]},
        "wide": {"type": "sparse", "columns": ["a", "b"]},
    },
}
DATA = make_csv(a=[1.5, 2.5, 1234.5], b=["p", "q", "r"])


def npy_bytes(array):
    np.save(file := io.BytesIO(), array)
    return file.getvalue()


def safetensors_bytes(header, data):
    text = json.dumps(header).encode()
    return struct.pack("<Q", len(text)) + text + data


def save(featcol, array, form="npy"):
    """Store the array as the tensor "t", and return the path."""
    path = featcol.folder / f"t.{form}"
    with path.open("wb") as file:
        if form == "npy":
            np.save(file, array)
        elif form == "zip64":
            archive = zipfile.ZipFile(file, "w")
            with archive, archive.open("t.npy", "w", force_zip64=True) as member:
                np.save(member, array)
        elif form == "safetensors":
            kind = array.dtype.kind.upper()
            entry = {
                "dtype": "BOOL" if kind == "B" else f"{kind}{8 * array.itemsize}",
                "shape": array.shape,
                "data_offsets": [3, 3 + array.nbytes],
            }
            file.write(safetensors_bytes({"t": entry}, b"pad" + array.tobytes()))
        else:
            (np.savez if form == "npz" else np.savez_compressed)(file, s=np.arange(3), t=array)
    return path.name


def inspect(featcol, *args, **options):
    """The lines above the blank one as a dict, and the text below it."""
    text = featcol("inspect", *args, **options).ok().stdout.decode()
    head, _, body = text.partition("\n\n")
    return dict(line.split(None, 1) for line in head.splitlines()), body.removesuffix("\n")


def table(text):
    return [re.split(r"\s{2,}", line.strip()) for line in text.splitlines()]


def random_array(rng, dtype, shape):
    if dtype == "bool":
        return rng.random(shape) < 0.5
    if "int" in dtype:
        limits, shift = np.iinfo(dtype), int(rng.integers(np.iinfo(dtype).bits))
        return rng.integers(limits.min >> shift, limits.max >> shift, shape, dtype, endpoint=True)
    values = rng.uniform(0.5, 10, shape) * rng.choice([1, rng.choice([1, -1])], shape)
    values = values.round(rng.choice([0, 1, 3, 17])) * 10.0 ** rng.choice([0, 0, 2, 6, -3, -9, 99])
    values *= 10.0 ** rng.integers(0, rng.choice([1, 1, 5]), shape)
    odd = rng.choice([0, -0.0, np.nan, np.inf, -np.inf], shape)
    with np.errstate(over="ignore"):
        return np.where(rng.random(shape) < rng.choice([0, 0.1]), odd, values).astype(dtype)


@pytest.mark.parametrize("dtype", DTYPES)
def test_values_are_printed_as_numpy_prints_them(featcol, dtype):
    rng = np.random.default_rng(DTYPES.index(dtype))
    shapes = [(), (1,), (40,), (1000,), (1001,), (3, 30), (200, 7), (2, 3, 4), (11, 2, 50, 7)]
    for shape in [*shapes * (4 if "float" in dtype else 1), (0,), (2, 0, 3)]:
        array = np.asarray(random_array(rng, dtype, shape))
        head, values = inspect(featcol, save(featcol, array))
        assert values == str(array)
        assert (head["dtype"], head["rank"]) == (dtype, str(len(shape)))
        assert head["shape"] == str(list(shape))
        assert head["size"].startswith(f"{array.size:,} (")


def awkward_floats():
    halves = np.arange(0x7C00, dtype="uint16").view("float16")
    yield halves
    yield halves[(halves > 0.0001) & (halves < 0.1)]
    yield halves[halves > 100]
    yield np.ldexp(1.0, np.arange(-149, 128)).astype("float32")
    yield np.ldexp(1.0, np.arange(-1074, 1024))
    yield np.array([99999992, 16777216, 1234567.9], "float32")
    yield np.array([0.1 + 0.2, 0.999999999, 0.123456785])
    yield np.array([1e-4, 1e-3], "float32")
    yield np.array([1.0, 1000.0])
    yield np.array([np.nan, -np.inf])


@pytest.mark.parametrize("array", awkward_floats())
def test_all_prints_every_digit_as_numpy_does(featcol, array):
    expected = np.array2string(array, threshold=sys.maxsize)
    assert inspect(featcol, save(featcol, array), "--all")[1].split("\n") == expected.split("\n")


@pytest.mark.parametrize("dtype", DTYPES[:3])
def test_one_element_is_printed_as_a_numpy_scalar(featcol, dtype):
    with np.errstate(over="ignore"):
        array = np.array([0, -0.0, 1 / 3, 1e-4, 1e-5, 65504, 123456789, 1e15, 1e16]).astype(dtype)
    path = save(featcol, array)
    for i, value in enumerate(array):
        assert inspect(featcol, path, "--slice", i)[1] == str(value)


SLICES = {
    "0:5,::2": np.s_[0:5, ::2],
    "-1": np.s_[-1],
    "::-1": np.s_[::-1],
    "[2, -3, 1]": np.s_[2, -3, 1],
    "..., 0": np.s_[..., 0],
    "1,None,...,None": np.s_[1, None, ..., None],
    "-2:3:-7, 5:, ::-2,": np.s_[-2:3:-7, 5:, ::-2],
    "5:2": np.s_[5:2],
    "-9999:9999:100": np.s_[-9999:9999:100],
    "9999:-9999:-1,:1": np.s_[9999:-9999:-1, :1],
    f"::{10**30},::-{10**30}": np.s_[:: 10**30, :: -(10**30)],
}


@pytest.mark.parametrize(
    ("form", "order"), [*((form, "C") for form in FORMATS), ("npy", "F"), ("deflated", "F")]
)
def test_slices_choose_what_numpy_chooses(featcol, form, order):
    array = np.arange(700 * 20 * 5, dtype="int32").reshape(700, 20, 5).copy(order)
    path = save(featcol, array, form)
    for text, index in SLICES.items():
        head, values = inspect(featcol, path, "t", "--slice", text)
        assert values == str(array[index])
        assert head["slice"] == f"{text} gives {list(array[index].shape)}"
        if array[index].size:
            stats, _ = inspect(featcol, path, "t", "--slice", text, "--stats")
            assert (stats["min"], stats["max"], stats["std"]) == (
                str(array[index].min()),
                str(array[index].max()),
                f"{array[index].std():.6g}",
            )


@pytest.mark.parametrize(
    ("text", "mention"),
    [
        ("2", "index 2 is out of bounds for axis 0"),
        (":,-4", "index -4 is out of bounds for axis 1"),
        ("0,0,0", "too many indices"),
        ("::0", "step cannot be 0"),
        ("...,...", "only one"),
        ("None," * 17, "limit of 18 axes"),
        *((text, "0:5,::2") for text in ["", ",", "a", "1.5", "1:2:3:4", "[0", "[0,1],2", "1 2"]),
    ],
)
def test_a_wrong_slice_is_explained(featcol, text, mention):
    featcol("inspect", save(featcol, np.zeros((2, 3))), "--slice", text).fails(BAD_USAGE, mention)


def test_a_tensor_is_never_loaded_whole(featcol):
    rows = 1 << 30  # A sparse file of 16 GiB.
    array = np.lib.format.open_memmap(featcol.folder / "big.npy", "w+", "int64", (rows, 2))
    array[-1] = 7, 8
    assert inspect(featcol, "big.npy", memory=32 * MIB)[1] == str(array)
    assert inspect(featcol, "big.npy", "--slice", "-1,::-1", memory=32 * MIB)[1] == "[8 7]"
    featcol("inspect", "big.npy", "--all").fails(BAD_USAGE, "limit of 1,000,000", "--slice")
    (featcol.folder / "big.npy").unlink()


def test_statistics_and_histogram_of_floats(featcol):
    finite = np.append(np.random.default_rng(0).normal(3, 2, 50_000), [0, 0]).astype("float32")
    array = np.append(finite, np.array([np.nan, np.inf, -np.inf], "float32"))
    stats, histogram = inspect(featcol, save(featcol, array, "deflated"), "t", "--stats")
    assert (stats["min"], stats["max"]) == (str(finite.min()), str(finite.max()))
    assert float(stats["mean"]) == pytest.approx(finite.mean(dtype=float), rel=1e-5)
    assert float(stats["std"]) == pytest.approx(finite.std(dtype=float), rel=1e-5)
    assert (stats["zeros"], stats["nan"], stats["inf"]) == ("2", "1", "2")
    counts, _ = np.histogram(finite.astype(float))
    assert [row[1] for row in table(histogram)] == [f"{count:,}" for count in counts]
    assert table(histogram)[counts.argmax()][3] == "#" * 40


def test_histograms_of_whole_numbers_have_whole_edges(featcol):
    _, histogram = inspect(featcol, save(featcol, np.array([-1, 1, 1, 1])), "--stats")
    assert [row[:3] for row in table(histogram)] == [
        ["-1", "1", "25.0%"],
        ["0", "0", "0.0%"],
        ["1", "3", "75.0%"],
    ]
    stats, histogram = inspect(featcol, save(featcol, np.array([-(2**63), 2**63 - 1])), "--stats")
    assert (int(stats["min"]), int(stats["max"])) == (-(2**63), 2**63 - 1)
    assert table(histogram)[-1][0].endswith(f", {2**63 - 1}]")


@pytest.mark.parametrize(("values", "mean"), [([], "-"), ([np.nan], "-"), ([1e308] * 2, "1e+308")])
def test_statistics_without_a_spread(featcol, values, mean):
    assert inspect(featcol, save(featcol, np.array(values)), "--stats")[0]["mean"] == mean


@pytest.mark.parametrize("out", ["out", "out.npz", "out.safetensors"])
def test_every_result_of_a_run_is_listed_and_verified(featcol, out):
    expected = featcol.run(SPEC, DATA, out="reference")
    featcol.run(SPEC, DATA + "3,bad,s\n", "--on-error", "skip", out=out).ok()
    heading, _, *listed = table(featcol("inspect", out).ok().stdout.decode())
    assert heading[0].endswith(", 5 tensors, 3 rows, 1 bad row skipped")
    assert [row[0] for row in listed[1:]] == sorted(expected.manifest["tensors"])
    assert listed[-1] == ["x", "float32", "2", "[3, 1]", "3", "12 B"]
    for name in expected.manifest["tensors"]:
        assert inspect(featcol, out, name)[1] == str(expected[name])
    assert featcol("inspect", out, "--verify").ok().stdout.count(b" ok\n") == 5

    path = featcol.folder / ("out/x.npy" if out == "out" else out)
    content = bytearray(path.read_bytes())
    content[content.rindex(expected["x"].tobytes())] ^= 1
    path.write_bytes(content)
    featcol("inspect", out, "--verify").fails(BAD_DATA, "1 of 5 tensors failed")


def test_an_archive_for_scipy_is_verified(featcol):
    featcol.run(SPEC, DATA, "--only", "wide", out="wide.npz").ok()
    verdicts = dict(table(featcol("inspect", "wide.npz", "--verify").ok().stdout.decode()))
    assert verdicts.pop("format") == "not in the manifest"
    assert verdicts == dict.fromkeys(["data", "indices", "indptr", "shape"], "ok")


def test_an_output_names_its_tensors(featcol):
    featcol.run(SPEC, DATA).ok()
    listed = featcol("inspect", "out", "wide", "--stats").ok().stdout.decode().split("\n\n")[1]
    assert [row[0] for row in table(listed)[1:]] == [
        f"wide.{part}" for part in ("data", "indices", "indptr", "shape")
    ]
    assert table(listed)[1][6:8] == ["1.0", "1234.5"]
    featcol("inspect", "out", "wide.date").fails(BAD_USAGE, 'the nearest is "wide.data"')
    featcol("inspect", "out", "--slice", "0").fails(BAD_USAGE, "needs one tensor")


def test_verify_names_each_fault(featcol):
    result = featcol.run(SPEC, DATA)
    assert featcol("inspect", "out/x.npy", "--verify").ok().stdout == b"x  ok\n"
    featcol.write("out/x.npy", result["x"] + 1)
    featcol.write("out/wide.data.npy", result["wide.data"].view("int32"))
    featcol.write("out/extra.npy", np.zeros(1))
    (result.out / "wide.shape.npy").unlink()
    verdicts = featcol("inspect", "out", "--verify").fails(BAD_DATA, "3 of 5 tensors failed")
    verdicts = dict(table(verdicts.stdout.decode()))
    assert verdicts.pop("x").startswith("FAILED: its checksum is ")
    assert verdicts == {
        "wide.data": "FAILED: it is int32 [6], but the manifest has float32 [6]",
        "wide.shape": "FAILED: it is missing",
        "wide.indices": "ok",
        "wide.indptr": "ok",
        "extra": "not in the manifest",
    }
    featcol("inspect", "out", "wide.indptr", "--verify").ok()
    featcol("inspect", "out/extra.npy", "--verify").fails(BAD_DATA, "no checksum")


@pytest.mark.parametrize(
    ("manifest", "mention"),
    [
        ("{", "not valid JSON"),
        ("[]", "no manifest"),
        ({"format_version": 2, "tensors": {}}, "later release"),
        ({"format_version": 1, "tensors": {"t": 5}}, "1 of 1 tensor failed"),
    ],
)
def test_verify_never_passes_without_a_manifest(featcol, manifest, mention):
    featcol.write("manifest.json", manifest)
    featcol("inspect", save(featcol, np.zeros(2)), "--verify").fails(BAD_DATA, mention)


def test_other_dtypes_are_listed_but_not_read(featcol):
    np.savez(featcol.folder / "a.npz", **{"big": np.zeros(2, ">f4"), "\x1b[2J": np.array(b"csr")})
    listed = featcol("inspect", "a.npz").ok().stdout.decode()
    assert table(listed)[3:] == [["\\x1b[2J", "|S3"], ["big", ">f4"]]
    featcol("inspect", "a.npz", "big").fails(BAD_DATA, "its dtype is >f4")


def test_a_damaged_tensor_does_not_hide_the_others(featcol):
    featcol.write("out/a.npy", npy_bytes(np.zeros(4))[:-1])
    featcol.write("out/b.npy", np.zeros(4))
    result = featcol("inspect", "out").fails(BAD_DATA, 'out: tensor "a"', "31 of its 32 bytes")
    assert [row[:2] for row in table(result.stdout.decode())[3:]] == [
        ["a", "unreadable"],
        ["b", "float64"],
    ]


def entry(shape, offsets):
    return {"t": {"dtype": "F32", "shape": shape, "data_offsets": offsets}}


@pytest.mark.parametrize(
    ("content", "mention"),
    [
        (b"", "empty"),
        (b"a,b\n1,2\n", "another format"),
        (npy_bytes(np.zeros(4))[:40], "header is cut short"),
        (b"PK\3\4" + bytes(50), "archive is damaged"),
        (struct.pack("<Q", 1 << 40) + b"{}", "cut short"),
        (struct.pack("<Q", 2) + b"{]", "not valid JSON"),
        (safetensors_bytes({}, b""), "no tensor"),
        (safetensors_bytes(entry([2], [0, 8]), b"1234"), "4 of its 8 bytes"),
        (safetensors_bytes(entry([3], [0, 8]), bytes(12)), "offsets do not fit"),
        (safetensors_bytes(entry([-1], [0, 8]), bytes(8)), "entry in the header is damaged"),
        (safetensors_bytes(entry([2**40] * 2, [0, 0]), b""), "entry in the header is damaged"),
    ],
)
def test_damage_is_named(featcol, content, mention):
    featcol("inspect", featcol.write("file", content).name).fails(BAD_DATA, "file: ", mention)


def test_a_wrong_crc_is_noticed(featcol):
    path = featcol.folder / save(featcol, np.full(40_000, 77, "int64"), "zip64")
    content = bytearray(path.read_bytes())
    content[200_000] ^= 1
    path.write_bytes(content)
    featcol("inspect", path, "t", "--stats").fails(BAD_DATA, "CRC")


@pytest.mark.parametrize(
    "make", [os.mkfifo, lambda path: path.symlink_to("/dev/zero")], ids=["fifo", "device"]
)
def test_what_is_no_regular_file_is_never_read(featcol, make):
    out = featcol.run(SPEC, DATA).ok().out
    (out / "wide.data.npy").unlink()
    make(out / "wide.data.npy")
    assert b"missing" in featcol("inspect", "out", "--verify").fails(BAD_DATA).stdout
    featcol("inspect", "out/wide.data.npy").fails(BAD_USAGE, "name a file or a folder")
    (out / "manifest.json").unlink()
    make(out / "manifest.json")
    for path in "out", "out/x.npy":
        featcol("inspect", path).ok()
        featcol("inspect", path, "--verify").fails(BAD_DATA, "no manifest")


def test_what_is_no_result_is_refused(featcol):
    featcol("inspect", "absent").fails(SYSTEM_FAILED, "absent")
    featcol("inspect", ".").fails(BAD_DATA, "no .npy file")
    featcol("inspect", "-").fails(BAD_USAGE, "standard input")


@pytest.mark.parametrize("form", FORMATS)
def test_random_damage_never_crashes(featcol, form):
    rng = random.Random(form)
    path = featcol.folder / save(featcol, np.arange(6, dtype="float32").reshape(2, 3), form)
    sound = path.read_bytes()
    for _ in range(30):
        content = bytearray(sound[: rng.choice([None, None, None, rng.randrange(len(sound))])])
        for _ in range(rng.randint(1, 3) if content else 0):
            content[rng.randrange(len(content))] = rng.choice(b"\0\xff9-,1")
        path.write_bytes(content)
        result = featcol("inspect", path, *rng.choice([["t"], ["--stats"]]))
        assert result.status in (0, BAD_USAGE, BAD_DATA)
        assert bool(result.stderr) == (result.status != 0)
