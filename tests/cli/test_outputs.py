"""Output layouts, casts and the manifest."""

import numpy as np
import pytest
from hashes import xxh3
from support import BAD_DATA, NUMERIC, make_csv, make_spec

LIST = {"separator": "|"}
AB = {"type": "vocabulary", "vocabulary_list": ["a", "b"]}
MAYBE = {"type": "numeric", "fill": "nan"}
INTEGER_DTYPES = ["int8", "int16", "int32", "int64", "uint8"]


def cast(featcol, source, dtype, cells):
    return featcol.run(
        make_spec({"v": MAYBE}, fields={"v": {"dtype": source}}, dtype=dtype), make_csv(v=cells)
    )


@pytest.mark.parametrize("dtype", INTEGER_DTYPES)
def test_integer_casts_hold_their_whole_range_and_no_more(featcol, dtype):
    low, high = np.iinfo(dtype).min, np.iinfo(dtype).max
    result = cast(featcol, "int64", dtype, [low, high])
    assert (result["x"].dtype, result.lists("x")) == (dtype, [[low], [high]])
    if dtype != "int64":
        assert cast(featcol, "float64", dtype, [low - 0.9, high + 0.9]).lists("x") == [
            [low],
            [high],
        ]
    too_low = low - (2048 if dtype == "int64" else 1)  # The next double.
    for source, cell in (
        ("float64", too_low),
        ("float64", high + 1),
        ("float32", high + 1),
        ("int64", high + 1),
    ):
        cast(featcol, source, dtype, [cell]).fails(BAD_DATA, "input.csv:2:", dtype)


@pytest.mark.parametrize("source", ["float32", "float64"])
def test_float16_rounds_as_numpy_does(featcol, source):
    halves = np.arange(0x7C00, dtype=np.uint16).view(np.float16).astype(source)
    ties = (halves[1:] + halves[:-1])[::7] / 2
    values = np.concatenate(
        [halves[::7], -ties, np.nextafter(ties, 1e9), np.array([65519], source)]
    )
    assert (
        cast(featcol, source, "float16", values.tolist())["x"].tobytes()
        == values.astype(np.float16).tobytes()
    )


def test_bool_is_true_unless_zero(featcol):
    assert cast(featcol, "float64", "bool", [0, "-0", 1e-300, -2, 256])["x"].tobytes() == bytes(
        [0, 0, 1, 1, 1]
    )


@pytest.mark.parametrize(
    ("dtype", "cell"), [("float16", 65520), ("float32", 1e39), ("int32", ""), ("bool", "")]
)
def test_a_value_that_does_not_fit(featcol, dtype, cell):
    cast(featcol, "float64", dtype, [cell]).fails(BAD_DATA, "input.csv:2:", dtype)


@pytest.mark.parametrize("output", ["dense", "sparse"])
def test_a_count_that_does_not_fit(featcol, output):
    columns = {"v": AB, "hot": {"type": "indicator", "column": "v"}}
    spec = make_spec(columns, output, fields={"v": LIST}, of=["hot"], dtype="int8")
    assert (
        featcol.run(spec, make_csv(v=["a|" * 127]))["x" if output == "dense" else "x.data"].sum()
        == 127
    )
    featcol.run(spec, make_csv(v=["a|" * 128])).fails(BAD_DATA, "input.csv:2:", "int8")


@pytest.mark.parametrize(
    ("shape", "want"), [([2, 3], (2, 3)), ([-1, 2], (3, 2)), ([1, -1, 1], (1, 6, 1))]
)
@pytest.mark.parametrize(
    ("output", "column"), [("dense", NUMERIC), ("ids", {"type": "identity", "num_buckets": 7})]
)
def test_shape(featcol, output, column, shape, want):
    result = featcol.run(
        make_spec({"v{1..6}": column}, output, shape=shape), "v1,v2,v3,v4,v5,v6\n1,2,3,4,5,6\n"
    )
    assert result.lists("x") == [np.arange(1, 7).reshape(want).tolist()]


def test_ids_need_a_pad_value_for_no_id(featcol):
    assert featcol.run(make_spec({"v": AB}, "ids", pad_value=9), make_csv(v=["b", "z", ""])).lists(
        "x"
    ) == [[1], [9], [9]]
    for cell in "z", "":
        result = featcol.run(make_spec({"v": AB}, "ids"), make_csv(v=[cell]))
        result.fails(BAD_DATA, "input.csv:2:", "pad_value", "missing", "num_oov_buckets")


def test_an_unknown_word_does_not_wrap_around(featcol):
    spec = make_spec({"v": AB}, "ragged", dtype="uint8")
    featcol.run(spec, "v\na\nz\n").fails(BAD_DATA, "input.csv:3:", "uint8")


def test_sparse_rows_are_sorted_keep_zeros_and_omit_missing(featcol):
    data = make_csv(n=[0, "", ""], v=["b|z|a|b", "", "b"])
    result = featcol.run(make_spec({"n": MAYBE, "v": AB}, "sparse", fields={"v": LIST}), data)
    assert result.sparse("x") == [[(0, 0), (1, 1), (2, 2)], [], [(2, 1)]]
    assert result.lists("x.shape") == [3, 3]


@pytest.mark.parametrize(("width", "dtype"), [(2**31 - 1, "int32"), (2**31 + 1, "int64")])
def test_sparse_indices_widen_with_the_output(featcol, width, dtype):
    result = featcol.run(
        make_spec({"v": {"type": "identity", "num_buckets": width}}, "sparse"), f"v\n{width - 1}\n"
    )
    assert (result["x.indices"].dtype, result.lists("x.indices")) == (dtype, [width - 1])


@pytest.mark.parametrize(
    ("column", "members", "want"),
    [
        (AB, {"keep": "first"}, [[0, -1], [1, -1], [-1, -1]]),
        (AB, {"keep": "last", "pad": "left", "pad_value": 7}, [[-1, 1], [7, 1], [7, 7]]),
        (
            AB | {"missing": "reserve", "num_oov_buckets": 1},
            {"keep": "last"},
            [[3, 2], [2, 0], [0, 0]],
        ),
    ],
)
def test_sequence_of_ids(featcol, column, members, want):
    spec = make_spec({"v": column}, "sequence", fields={"v": LIST}, length=2, **members)
    result = featcol.run(spec, make_csv(v=["a|z|b", "b", ""]))
    assert (result.lists("x"), result.lists("x.length")) == (want, [2, 1, 0])


def test_sequence_of_vectors(featcol):
    columns = {
        "v": AB,
        "hot": {"type": "indicator", "column": "v"},
        "n": {"type": "numeric", "expr": "x * k"},
    }
    spec = make_spec(
        columns, "sequence", fields={"{v,n}": LIST}, of=["hot", "n"], length=3, pad_value=-5
    )
    assert featcol.run(spec, "v,n,k\nz|b,1|2,10\n").lists("x") == [
        [[0, 0, 10], [0, 1, 20], [-5, -5, -5]]
    ]
    featcol.run(spec, "v,n,k\na|b,1,1\n").fails(BAD_DATA, "input.csv:2:")
    featcol.run(spec, "v,n,k\na|a|a|a,1|1|1|1,1\n").fails(BAD_DATA, "input.csv:2:", "keep")


def test_tensorflow_order(featcol):
    columns = {
        "p": {"type": "numeric", "key": "b"},
        "tie": {"type": "numeric", "key": "b", "scale": 2},
        "q": {"type": "numeric", "key": "Z"},
        "c_own_name": {"type": "numeric", "expr": "b + Z"},
        "cut": {"type": "bucketized", "column": "p", "boundaries": [0]},
        "v": AB,
        "hot": {"type": "indicator", "column": "v"},
        "heavy": {"type": "weighted", "column": "v", "weight_key": "b"},
        "both": {"type": "crossed", "keys": ["v", {"column": "cut"}], "hash_bucket_size": 3},
        "alone": {
            "type": "embedding",
            "column": "v",
            "dimension": 1,
            "initializer": "truncated_normal",
        },
        "shared{1,2}": {
            "type": "embedding",
            "column": "v",
            "dimension": 1,
            "initializer": "truncated_normal",
            "table": "t",
        },
    }
    layout = featcol.run(
        make_spec(columns, "sparse", order="tensorflow"), "b,Z,v\n1,2,a\n"
    ).manifest["outputs"]["x"]
    want = "q p tie cut both c_own_name v alone hot shared1 shared2 heavy"
    assert [column["name"] for column in layout["columns"]] == want.split()


def every_layout():
    spec = make_spec(
        {"n": MAYBE, "v": AB, "hot": {"type": "indicator", "column": "v"}}, of=["n", "hot"]
    )
    spec["fields"] = {"v": LIST}
    for name in "sparse", "ragged":
        spec["outputs"][name] = {"type": name, "columns": ["v"]}
        spec["outputs"][f"{name}_coo"] = {"type": name, "columns": ["v"], "layout": "coo"}
    spec["outputs"]["steps"] = {"type": "sequence", "columns": ["v"], "length": 4}
    return spec


def test_every_layout_without_rows(featcol):
    result = featcol.run(every_layout(), "n,v\n")
    assert (result["x"].shape, result["steps"].shape, result["sparse_coo.indices"].shape) == (
        (0, 3),
        (0, 4),
        (0, 2),
    )
    assert (result.lists("sparse.indptr"), result.lists("ragged.offsets")) == ([0], [0])
    assert (result.lists("sparse.shape"), result.lists("ragged_coo.dense_shape")) == (
        [0, 2],
        [0, 0],
    )


def test_manifest(featcol):
    data = make_csv(n=[1, "", "bad", 2], v=["a|z|y", "b", "q", ""])
    result = featcol.run(every_layout(), data, "--on-error", "skip")
    manifest = result.manifest
    assert (manifest["format_version"], manifest["rows"], manifest["skipped"]) == (1, 3, 1)
    tensors = {f"{name}.npy" for name in manifest["tensors"]}
    assert set(result.visible) == {"manifest.json", *tensors}
    for name, entry in manifest["tensors"].items():
        tensor = result[name]
        assert tensor.flags.c_contiguous
        assert entry == {
            "dtype": str(tensor.dtype),
            "shape": [*tensor.shape],
            "xxh3": f"{xxh3(tensor.tobytes()):016x}",
        }
    slots = [
        (column["name"], column["offset"], column["width"])
        for column in manifest["outputs"]["x"]["columns"]
    ]
    assert slots == [("n", 0, 1), ("hot", 1, 2)]
    assert manifest["columns"]["v"] == {"num_ids": 2, "missing": 1, "oov": 2}
    assert manifest["columns"]["n"]["missing"] == 1


def test_manifest_hashes_the_spec_and_its_files_but_no_path(featcol):
    def manifest(folder, words, **members):
        featcol.write(f"{folder}/words.txt", words)
        spec = make_spec(
            {"v": {"type": "vocabulary", "vocabulary_file": "words.txt"} | members}, "ids"
        )
        paths = (
            featcol.write(f"{folder}/spec.json", spec),
            featcol.write(f"{folder}/{folder}.csv", "v\na\n"),
        )
        return featcol.run(*paths, out=f"{folder}/out").manifest

    first = manifest("first", "a\nb\n")
    assert manifest("moved", "a\nb\n") == first
    assert manifest("words", "a\nc\n") != first
    assert manifest("member", "a\nb\n", default_value=1) != first
