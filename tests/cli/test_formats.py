"""Each format, read back, equals the npy result; and what a format cannot hold is refused."""

import io
import json
import subprocess
import zipfile

import numpy as np
import pytest
import scipy.sparse
import xgboost
from readers import (
    ENDINGS,
    FIXED,
    HELD,
    SPEC,
    assert_identical,
    by_row,
    load_npy,
    make_rows,
    only,
    read_csv,
    read_safetensors,
    read_tfrecord,
    unpack,
)
from sklearn.datasets import load_svmlight_file
from support import BAD_DATA, BAD_USAGE, MIB, NUMERIC, Featcol, make_csv, make_spec, read_tree

COUNT = 600
ROWS = make_rows(COUNT)


@pytest.fixture(scope="module")
def reference(tmp_path_factory):
    return Featcol(tmp_path_factory.mktemp("npy")).run(SPEC, ROWS).ok()


@pytest.fixture(scope="module")
def npy(reference):
    return load_npy(reference.out)


def write(featcol, format, *args, rows=ROWS, ending="", **options):
    """The path of the result, in the format that its ending names."""
    out = "out" + ENDINGS[format] + ending
    return featcol.run(SPEC, rows, *only(format), *args, out=out, **options).ok().out


def csr_of(npy):
    parts = tuple(npy[f"wide.{part}"] for part in ("data", "indices", "indptr"))
    return scipy.sparse.csr_matrix(parts, tuple(npy["wide.shape"]))


def assert_same_entries(got, want):
    for part in ("indptr", "indices", "data"):
        np.testing.assert_array_equal(getattr(got, part), getattr(want, part))


def assert_same_rows(records, features, flatten=False):
    assert len(records) == COUNT
    assert all(sorted(record) == sorted(features) for record in records)
    for name, rows in features.items():
        for record, row in zip(records, rows, strict=True):
            got, want = np.array(record[name], row.dtype), row.ravel() if flatten else row
            assert (got.shape, got.tobytes()) == (want.shape, want.tobytes()), name


def test_npz(featcol, npy, reference):
    path = write(featcol, "npz")
    assert zipfile.ZipFile(path).testzip() is None
    tensors = dict(np.load(path))
    assert json.loads(tensors.pop("manifest.json")) == reference.manifest
    assert "vec.table" in tensors
    assert_identical(tensors, npy)


def test_npz_states_no_time(featcol):
    entries = zipfile.ZipFile(write(featcol, "npz", env={"TZ": "XYZ-9"})).infolist()
    assert {entry.date_time for entry in entries} == {(1980, 1, 1, 0, 0, 0)}


def test_scipy_loads_a_lone_csr_output(featcol, npy):
    path = write(featcol, "npz", "--only", "wide")
    matrix = scipy.sparse.load_npz(path)
    assert (matrix.format, matrix.shape) == ("csr", csr_of(npy).shape)
    assert_same_entries(matrix, csr_of(npy))
    manifest = json.loads(np.load(path)["manifest.json"])
    assert sorted(manifest["tensors"]) == ["data", "indices", "indptr", "shape"]


def test_a_lone_coo_output_keeps_its_names(featcol):
    assert "pairs.indices" in np.load(write(featcol, "npz", "--only", "pairs"))


def test_safetensors(featcol, npy, reference):
    tensors, manifest = read_safetensors(write(featcol, "safetensors").read_bytes())
    assert manifest == reference.manifest
    assert_identical(tensors, npy)


def test_tfrecord(featcol, npy):
    records = read_tfrecord(write(featcol, "tfrecord").read_bytes())
    assert_same_rows(records, by_row(npy, HELD["tfrecord"]), flatten=True)


def test_jsonl(featcol, npy):
    lines = write(featcol, "jsonl").read_text().splitlines()
    records = [json.loads(line, parse_constant=pytest.fail) for line in lines]
    assert list(records[0]) == sorted(records[0])
    assert {type(record["as_bool"][0]) for record in records} == {bool}
    for record in records:
        for name in ("wide", "pairs"):
            record |= {f"{name}.{part}": items for part, items in record.pop(name).items()}
    assert_same_rows(records, by_row(npy, HELD["jsonl"]))


def test_jq_reads_jsonl(featcol, npy):
    command = ["jq", "-c", '[.label, .["trail.length"], .wide.indices]', write(featcol, "jsonl")]
    lines = subprocess.run(command, capture_output=True, check=True).stdout.splitlines()
    indices = [row.tolist() for row in by_row(npy, ["wide"])["wide.indices"]]
    want = zip(npy["label"], npy["trail.length"], indices, strict=True)
    assert [json.loads(line) for line in lines] == [list(row) for row in want]


def fixed_tensors(npy):
    return {name: npy[name] for name in sorted(by_row(npy, FIXED))}


def test_csv(featcol, npy):
    header, *rows = read_csv(write(featcol, "csv").read_bytes())
    cells, got, want = np.array(rows), {}, fixed_tensors(npy)
    assert len(set(header)) == len(header) == cells.shape[1]
    for name, tensor in want.items():
        part, cells = np.hsplit(cells, [tensor[0].size])
        numbers = part.astype(np.float64 if tensor.dtype.kind == "f" else np.int64)
        got[name] = numbers.astype(tensor.dtype).reshape(tensor.shape)
    assert cells.size == 0
    assert_identical(got, want)


def test_the_csv_header_names_each_slot(featcol):
    result = featcol.run(SPEC, ROWS, "--only", "dense,ids,label,steps,trail", out="out.csv").ok()
    assert read_csv(result.out.read_bytes())[0] == [
        "dense.real",
        *("dense.word=red", "dense.word=a,b", 'dense.word=say "hi"', "dense.word=größe"),
        *("dense.word==1+1", "dense.vec[0]", "dense.vec[1]", "ids.word", "ids.hashed", "label.y"),
        *("steps[0].vec[0]", "steps[0].vec[1]", "steps[1].vec[0]", "steps[1].vec[1]"),
        *("steps.length", "trail[0].tags", "trail[1].tags", "trail[2].tags", "trail.length"),
    ]


@pytest.mark.parametrize("ending", ["", ".gz"])
def test_a_very_wide_csv(featcol, ending):
    columns = {"n": {"type": "identity", "num_buckets": 40_000}}
    columns["hot"] = {"type": "indicator", "column": "n"}
    result = featcol.run(make_spec(columns, of=["hot"]), "n\n39999\n", out="out.csv" + ending).ok()
    data = result.out.read_bytes()
    header, row = read_csv(unpack(data, ending) if ending else data)
    assert header == [f"x.n={n}" for n in range(40_000)]
    assert row == ["0"] * 39_999 + ["1"]


def test_raw(featcol, npy):
    want = fixed_tensors(npy)
    dtype = [(name, tensor.dtype, tensor.shape[1:]) for name, tensor in want.items()]
    records = np.frombuffer(write(featcol, "raw").read_bytes(), dtype)
    assert_identical({name: records[name] for name in want}, want)


@pytest.mark.parametrize("base", [0, 1])
def test_scikit_learn_reads_libsvm(featcol, npy, base):
    path, want = write(featcol, "libsvm", "--index-base", base), csr_of(npy)
    matrix, labels = load_svmlight_file(
        str(path), n_features=want.shape[1], dtype=np.float32, zero_based=base == 0
    )
    assert_same_entries(matrix, want)
    np.testing.assert_array_equal(labels, npy["label"])


def test_xgboost_reads_libsvm(featcol, npy):
    matrix = xgboost.DMatrix(f"{write(featcol, 'libsvm')}?format=libsvm")
    got, want = matrix.get_data(), csr_of(npy)
    np.testing.assert_array_equal(matrix.get_label(), npy["label"])
    np.testing.assert_array_equal(got.indptr, want.indptr)
    np.testing.assert_array_equal(got.indices, want.indices)
    # Its own parser of floats does not round correctly, and knows no subnormals.
    np.testing.assert_allclose(got.data, want.data, rtol=1e-6, atol=1e-37)


def test_libsvm_leaves_out_a_dense_outputs_zeros_but_not_its_nans(featcol, npy):
    result = featcol.run(SPEC, ROWS, "--only", "label,dense", out="out.libsvm").ok()
    matrix, _ = load_svmlight_file(str(result.out), dtype=np.float32, zero_based=True)
    np.testing.assert_array_equal(matrix.toarray(), npy["dense"])
    assert np.isnan(matrix.data).any()
    assert (matrix.data != 0).all()


def test_numbers_have_their_shortest_digits(featcol):
    cells = ["0.1", "1", "100000", "-2", "1e-7", "0.333333343", "1e20", "-0.0", ""]
    spec = make_spec({"n": {"type": "numeric", "fill": "nan"}}, shape=[])
    lines = featcol.run(spec, make_csv(n=cells), out="-").ok().stdout.decode().splitlines()
    want = ["0.1", "1", "100000", "-2", "1e-07", "0.33333334", "1e+20", "-0.0", "null"]
    assert lines == [f'{{"x":{number}}}' for number in want]


@pytest.mark.parametrize("format", sorted(set(ENDINGS) - {"npy"}))
def test_the_bytes_do_not_depend_on_threads_or_chunks(featcol, format):
    alone = write(featcol, format, "-j1").read_bytes()
    assert write(featcol, format, "-j3", env={"FEATCOL_CHUNK_BYTES": 300}).read_bytes() == alone


@pytest.mark.parametrize("format", HELD)
def test_standard_output_gets_the_files_bytes(featcol, format):
    written = write(featcol, format).read_bytes()
    piped = featcol("run", "spec.json", "-f", format, *only(format), stdin=ROWS).ok()
    assert piped.stdout == written


@pytest.mark.parametrize("ending", [".gz", ".zst"])
@pytest.mark.parametrize("format", HELD)
def test_compression(featcol, format, ending):
    plain = write(featcol, format, "--epochs", 3).read_bytes()
    packed = write(featcol, format, "--epochs", 3, "-j2", ending=ending).read_bytes()
    assert unpack(packed, ending) == plain
    assert len(packed) < len(plain)


@pytest.mark.parametrize("ending", [".gz", ".zst"])
def test_compression_of_what_does_not_shrink(featcol, ending):
    numbers = np.random.default_rng(0).integers(-(2**63) + 1, 2**63, 40_000)
    spec = make_spec({"n": NUMERIC}, fields={"n": {"dtype": "int64"}}, dtype="int64")
    result = featcol.run(spec, make_csv(n=numbers), out="out.bin" + ending).ok()
    assert unpack(result.out.read_bytes(), ending) == numbers.tobytes()


def test_no_rows(featcol):
    header = ROWS.splitlines()[0]
    want = load_npy(write(featcol, "npy", rows=header))
    archive = np.load(write(featcol, "npz", rows=header))
    assert_identical({name: archive[name] for name in want}, want)
    assert_identical(
        read_safetensors(write(featcol, "safetensors", rows=header).read_bytes())[0], want
    )
    assert len(read_csv(write(featcol, "csv", rows=header).read_bytes())) == 1
    for ending in (".gz", ".zst"):
        packed = write(featcol, "jsonl", rows=header, ending=ending).read_bytes()
        assert packed != b""
        assert unpack(packed, ending) == b""


@pytest.mark.parametrize(
    ("out", "args", "start"),
    [
        ("out.JSONL", [], b'{"x"'),
        ("out.Csv.GZ", [], b"\x1f\x8b"),
        ("out.csv", ["-f", "jsonl"], b'{"x"'),
        ("out.txt", ["--format", "csv"], b"x.n\n"),
        ("out.zst", ["-f", "raw"], b"\x28\xb5\x2f\xfd"),
        ("out", ["-f", "npz"], b"PK"),
    ],
)
def test_the_option_chooses_the_format_before_the_ending(featcol, out, args, start):
    result = featcol.run(make_spec({"n": NUMERIC}), "n\n1\n", *args, out=out).ok()
    assert result.out.read_bytes().startswith(start)


def test_any_other_path_is_an_npy_folder(featcol):
    assert featcol.run(make_spec({"n": NUMERIC}), "n\n1\n", out="v1.2").lists("x") == [[1]]


@pytest.mark.parametrize(
    ("args", "mentions"),
    [
        ("-f csv", ['"bag"', "--only", "jsonl"]),
        ("-f raw --only label,wide", ['"wide"', "libsvm"]),
        ("-f tfrecord", ['"as_float64"', "npz"]),
        ("-f libsvm", ["--only label,wide", "npy"]),
        ("-f libsvm --only wide", ['named "label"']),
        ("-f libsvm --only label,ids", ["dense or sparse", "csv"]),
        ("-f libsvm --only label", ["dense or sparse"]),
        ("-f npz", ["-o PATH", "jsonl"]),
        ("-f npy -o -", ["-o PATH"]),
        ("-o out.npz.gz", [".gz", "jsonl"]),
        ("-o out.zst", [".zst", "jsonl"]),
        ("-f feather", ["feather", "safetensors"]),
        ("--fields", ["tfrecord"]),
        ("--index-base 1", ["libsvm"]),
        ("-f libsvm --index-base 2", ["--index-base"]),
    ],
)
def test_a_refusal_comes_before_any_row_is_read(featcol, args, mentions):
    with featcol.start("run", featcol.write("spec.json", SPEC).name, *args.split()) as process:
        assert process.wait(30) == BAD_USAGE  # Standard input is open, and silent.
        message = process.stderr.read().decode()
    assert [text for text in mentions if text not in message] == [], message
    assert featcol.names() == {"spec.json"}


def test_libsvm_refuses_a_label_of_several_values(featcol):
    spec = SPEC | {"outputs": {"label": SPEC["outputs"]["grid"], "x": SPEC["outputs"]["wide"]}}
    featcol.run(spec, ROWS, out="out.svm").fails(BAD_USAGE, "one value a row")


def test_safetensors_refuses_its_own_name(featcol):
    spec = SPEC | {"outputs": {"__metadata__": SPEC["outputs"]["label"]}}
    featcol.run(spec, ROWS, out="out.safetensors").fails(BAD_USAGE, "__metadata__", "npz")


@pytest.mark.parametrize("format", sorted(set(ENDINGS) - {"npy"}))
def test_a_bad_row_leaves_the_earlier_result(featcol, format):
    path = write(featcol, format)
    featcol.write("bad.csv", ROWS + "1,2\n")
    before = read_tree(featcol.folder)
    featcol("run", "spec.json", "bad.csv", *only(format), "-o", path).fails(BAD_DATA)
    assert read_tree(featcol.folder) == before


@pytest.mark.parametrize("out", ["a.npz", "a.safetensors", "a.tfrecord.zst", "a.bin.gz"])
def test_memory_is_less_than_the_result(featcol, out):
    columns = {"n": {"type": "identity", "num_buckets": 25_000}}
    columns["hot"] = {"type": "indicator", "column": "n"}
    spec, rows = make_spec(columns, of=["hot"]), make_csv(n=range(800))  # 80 MB
    featcol.run(spec, rows, "-j2", out=out, memory=48 * MIB).ok().out.unlink()


def test_an_archive_goes_to_a_fifo(featcol, npy):
    featcol.write("spec.json", SPEC)
    featcol.write("input.csv", ROWS)
    subprocess.run(["mkfifo", featcol.folder / "out.npz"], check=True)
    process = featcol.start(
        "run", "spec.json", "input.csv", "-o", "out.npz", env={"TMPDIR": featcol.folder}
    )
    archive = np.load(io.BytesIO((featcol.folder / "out.npz").read_bytes()))
    featcol.finish(process).ok()
    assert_identical({name: archive[name] for name in npy}, npy)
    assert featcol.names() == {"spec.json", "input.csv", "out.npz"}


def fields_of(featcol, columns, fields, rows, *args):
    spec = make_spec(columns, "sparse", fields=fields)
    return featcol.run(spec, rows, "-f", "tfrecord", "--fields", *args, out="-")


HASHED = {"type": "hash_bucket", "hash_bucket_size": 9}
MAYBE = {"type": "numeric", "fill": 0}


def test_fields_are_parsed_and_missing_ones_left_out(featcol):
    columns = {"n": MAYBE, "word": HASHED, "kept": HASHED | {"missing": "keep"}, "ids": HASHED}
    fields = {"word": {"lower": True}, "ids": {"dtype": "int64", "separator": "|"}}
    rows = make_csv(n=["1.5", ""], word=[" Ab", ""], kept=["k", ""], ids=["007|-1|-2", ""])
    assert read_tfrecord(fields_of(featcol, columns, fields, rows).ok().stdout) == [
        {"ids": [7, -2], "kept": [b"k"], "n": [1.5], "word": [b" ab"]},
        {"kept": [b""]},
    ]


def test_fields_refuse_a_gap_in_a_vector(featcol):
    case = {"v": MAYBE}, {"v": {"from": ["a", "b"]}}, make_csv(a=[1, "", ""], b=[2, "", 4])
    fields_of(featcol, *case).fails(BAD_DATA, "input.csv:4", '"v"', "default")
    skipped = fields_of(featcol, *case, "--on-error", "skip").ok()
    assert read_tfrecord(skipped.stdout) == [{"v": [1, 2]}, {}]


def test_fields_refuse_a_weight_without_its_value(featcol):
    columns = {"k": HASHED, "both": {"type": "weighted", "column": "k", "weight_key": "w"}}
    rows = make_csv(k=["a", "", ""], w=[1, "", 2])
    fields_of(featcol, columns, None, rows).fails(BAD_DATA, "input.csv:4", '"k"', '"w"')


def test_fields_refuse_float64(featcol):
    result = fields_of(featcol, {"n": NUMERIC}, {"n": {"dtype": "float64"}}, "n\n1\n")
    result.fails(BAD_USAGE, 'field "n" is float64')
