"""A data set with every kind of output, and each format read back as the tensors of `npy`."""

import csv
import gzip
import io
import json
import random
import struct
import subprocess

import numpy as np
from support import make_csv

DTYPES = ["float16", "float32", "float64", "int8", "int16", "int32", "int64", "uint8", "bool"]
WORDS = ["red", "a,b", 'say "hi"', "größe", "=1+1"]

SPEC = {
    "version": 1,
    "fields": {
        "big": {"dtype": "int64"},
        "tags": {"separator": "|"},
        "weights": {"separator": "|"},
        "grid": {"separator": "|", "shape": [2, 2]},
    },
    "columns": {
        "y": {"type": "numeric"},
        "real": {"type": "numeric", "fill": "nan"},
        "small": {"type": "numeric"},
        "big": {"type": "numeric"},
        "grid": {"type": "numeric"},
        "word": {"type": "vocabulary", "vocabulary_list": WORDS},
        "hot": {"type": "indicator", "column": "word"},
        "hashed": {"type": "hash_bucket", "key": "big", "hash_bucket_size": 1 << 40},
        "tags": {"type": "hash_bucket", "hash_bucket_size": 300},
        "weighted": {"type": "weighted", "column": "tags", "weight_key": "weights"},
        "vec": {
            "type": "embedding",
            "column": "tags",
            "dimension": 2,
            "initializer": "truncated_normal",
        },
    },
    "outputs": {
        "label": {"type": "dense", "columns": ["y"], "dtype": "int32", "shape": []},
        "dense": {"type": "dense", "columns": ["real", "hot", "vec"]},
        "exact": {"type": "dense", "columns": ["big"], "dtype": "int64"},
        "grid": {"type": "dense", "columns": ["grid"], "shape": [2, 1, 2]},
        "ids": {"type": "ids", "columns": ["word", "hashed"], "pad_value": -1},
        "steps": {"type": "sequence", "columns": ["vec"], "length": 2, "keep": "last"},
        "trail": {"type": "sequence", "columns": ["tags"], "length": 3},
        **{f"as_{name}": {"type": "dense", "columns": ["small"], "dtype": name} for name in DTYPES},
        "wide": {"type": "sparse", "columns": ["real", "word", "weighted"]},
        "pairs": {
            "type": "sparse",
            "columns": ["hashed", "tags"],
            "layout": "coo",
            "dtype": "int8",
        },
        "bag": {"type": "ragged", "columns": ["weighted"]},
        "places": {"type": "ragged", "columns": ["tags"], "layout": "coo", "dtype": "int16"},
    },
}
FIXED = sorted(k for k, v in SPEC["outputs"].items() if v["type"] not in ("sparse", "ragged"))

# For each streaming format, the outputs that it can hold.
HELD = {
    "jsonl": sorted(SPEC["outputs"]),
    "tfrecord": sorted(set(SPEC["outputs"]) - {"as_float64"}),
    "csv": FIXED,
    "raw": FIXED,
    "libsvm": ["label", "wide"],
}
ENDINGS = {"npy": "", "npz": ".npz", "safetensors": ".safetensors", "tfrecord": ".tfrecord"}
ENDINGS |= {"libsvm": ".svm", "jsonl": ".jsonl", "csv": ".csv", "raw": ".bin"}


def only(format):
    return ["--only", ",".join(HELD[format])] if format in HELD else []


def make_rows(count):
    """Seeded rows whose integers lie at each edge of a count of digits or of varint bytes."""
    rng = random.Random(5)
    powers = [10**n for n in range(19)] + [2**n for n in range(0, 63, 7)]
    edges = [sign * power - step for power in powers for step in (0, 1) for sign in (1, -1)]
    edges += [2**63 - 1, -(2**63) + 1]
    reals = ["", "0", "-0.0", "9", "10", "-3", "0.1", "1e-45", "16777215", "16777216", "3.4e38"]
    lengths = [rng.randrange(4) for _ in range(count)]
    return make_csv(
        y=[rng.randrange(2) for _ in lengths],
        real=[
            rng.choice(reals) if i % 2 else f"{rng.gauss(0, 1):.9}e{rng.randint(-9, 9)}"
            for i in range(count)
        ],
        small=[rng.choice([0, 0.3, 1, 99.99, 127]) for _ in lengths],
        big=[
            edges[i] if i < len(edges) else rng.getrandbits(rng.randrange(1, 40))
            for i in range(count)
        ],
        grid=["|".join(str(rng.randrange(-9, 999)) for _ in range(4)) for _ in lengths],
        word=[rng.choice([*WORDS, "", "other"]) for _ in lengths],
        tags=["|".join(f"t{rng.randrange(50)}" for _ in range(n)) for n in lengths],
        weights=["|".join(str(rng.randrange(8) / 4) for _ in range(n)) for n in lengths],
    )


def load_npy(folder):
    return {path.stem: np.load(path) for path in folder.glob("*.npy")}


def assert_identical(got, want):
    """Bit for bit, but for the payload of a NaN."""
    assert sorted(got) == sorted(want)
    for name, expected in want.items():
        assert (got[name].dtype, got[name].shape) == (expected.dtype, expected.shape), name
        np.testing.assert_array_equal(got[name], expected, err_msg=name)
        numbers = expected == expected
        assert got[name][numbers].tobytes() == expected[numbers].tobytes(), name


def by_row(tensors, outputs):
    """The tensors as the formats with rows name them: for each name, an array for each row."""
    rows = len(tensors["label"])
    features = {}
    for name in outputs:
        parts = {k.partition(".")[2]: v for k, v in tensors.items() if k.split(".")[0] == name}
        if name in FIXED:
            features |= {f"{name}.{k}".rstrip("."): list(v) for k, v in parts.items()}
            continue
        if "dense_shape" in parts:
            cuts = np.searchsorted(parts["indices"][:, 0], np.arange(1, rows))
            parts["indices"] = parts["indices"][:, 1]
        else:
            cuts = parts.get("indptr", parts.get("offsets"))[1:-1]
        values = parts.get("data", parts.get("values"))
        if SPEC["outputs"][name]["type"] == "sparse":
            flat = {f"{name}.indices": parts["indices"], f"{name}.values": values}
        else:
            flat = {name: values} | (
                {f"{name}.weights": parts["weights"]} if "weights" in parts else {}
            )
        features |= {key: np.split(array, cuts) for key, array in flat.items()}
    return features


def unpack(data, ending):
    if ending == ".gz":
        return gzip.decompress(data)
    return subprocess.run(["zstd", "-dc"], input=data, capture_output=True, check=True).stdout


def read_csv(data):
    return list(csv.reader(io.StringIO(data.decode(), newline="")))


def read_safetensors(data):
    """The tensors and the manifest. The safetensors package reads the format in tests/interop."""
    codes = dict(
        zip(["F16", "F32", "F64", "I8", "I16", "I32", "I64", "U8", "BOOL"], DTYPES, strict=True)
    )
    start = 8 + struct.unpack_from("<Q", data)[0]
    header = json.loads(data[8:start])
    manifest = json.loads(header.pop("__metadata__")["featcol"])
    tensors = {}
    for name, entry in header.items():
        dtype, (first, end) = np.dtype(codes[entry["dtype"]]), entry["data_offsets"]
        assert (start + first) % dtype.itemsize == 0
        tensors[name] = np.frombuffer(data[start + first : start + end], dtype).reshape(
            entry["shape"]
        )
    assert start + sum(tensor.nbytes for tensor in tensors.values()) == len(data)
    return tensors, manifest


def crc_step(crc):
    for _ in range(8):
        crc = crc >> 1 ^ (0x82F63B78 if crc & 1 else 0)
    return crc


CRC_TABLE = [crc_step(byte) for byte in range(256)]


def masked_crc(data):
    crc = 0xFFFFFFFF
    for byte in data:
        crc = crc >> 8 ^ CRC_TABLE[crc & 255 ^ byte]
    crc ^= 0xFFFFFFFF
    return struct.pack("<I", (crc >> 15 | crc << 17) + 0xA282EAD8 & 0xFFFFFFFF)


def read_varint(stream):
    byte = stream.read(1)[0]
    return byte if byte < 128 else byte & 127 | read_varint(stream) << 7


def members(message):
    stream = io.BytesIO(message)
    while stream.tell() < len(message):
        yield read_varint(stream) >> 3, stream.read(read_varint(stream))


def read_feature(message):
    ((kind, listed),) = members(message)
    parts = [part for _, part in members(listed)]
    packed = io.BytesIO(b"".join(parts))
    if kind == 3:
        count = sum(byte < 128 for byte in packed.getvalue())
        return (
            np.array([read_varint(packed) for _ in range(count)], np.uint64).view(np.int64).tolist()
        )
    return parts if kind == 1 else np.frombuffer(packed.read(), "<f4").tolist()


def read_tfrecord(data):
    """A dict of lists for each record. TensorFlow itself reads the format in tests/interop."""
    stream = io.BytesIO(data)
    examples = []
    while length := stream.read(8):
        assert stream.read(4) == masked_crc(length)
        record = stream.read(struct.unpack("<Q", length)[0])
        assert stream.read(4) == masked_crc(record)
        entries = [dict(members(entry)) for _, entry in members(dict(members(record))[1])]
        examples.append({entry[1].decode(): read_feature(entry[2]) for entry in entries})
    return examples
