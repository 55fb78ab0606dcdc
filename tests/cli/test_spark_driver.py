"""The Spark driver with the real featcol, but threads in place of Spark. See also tests/interop."""

import errno
import io
import json
import os
import pickle
import shutil
import sys
import tracemalloc
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import suppress
from functools import partial
from pathlib import Path

import numpy as np
import pytest
from support import (
    BAD_DATA,
    BAD_SPEC,
    BAD_USAGE,
    BINARY,
    NUMERIC,
    ROOT,
    SYSTEM_FAILED,
    Result,
    make_spec,
    read_tree,
)

sys.path.append(str(ROOT / "share"))
import featcol_spark  # noqa: E402

PLAIN = make_spec({"n": NUMERIC}, shape=[])
FITTED = make_spec({"word": {"type": "vocabulary", "fit": {}}}, "ids")
TWICE_FITTED = make_spec(
    {
        "n": {"type": "numeric", "fit": {"method": "zscore"}},
        "band": {"type": "bucketized", "column": "n", "fit": {"num_buckets": 4}},
    },
    "ids",
    of=["band"],
    shape=[],
)
# Not every build has them.
ARROW_FORMATS = ("parquet", "arrow")
ROWS = "n,word\n" + "".join(f"{i},w{i * i % 17}\n" for i in range(100))


class Threads:
    """Runs `copies` attempts of each task at once, and retries one that raises, as Spark may."""

    def __init__(self, folder, copies=1, after_stage=lambda name: None):
        self.folder, self.copies, self.after_stage = folder, copies, after_stage
        self.stages = []

    def threads(self):
        return 1

    def send(self, archive, member):
        with zipfile.ZipFile(archive) as packed:
            packed.extractall(self.folder / archive.name)
        return partial(str, self.folder / archive.name / member)

    def map(self, name, function, items):
        def retried(item):
            try:
                return function(item)
            except RuntimeError:
                return function(item)

        self.stages.append((name, len(items)))
        with ThreadPoolExecutor(self.copies) as pool:
            results = list(pool.map(retried, [item for item in items for _ in range(self.copies)]))
        self.after_stage(name)
        return results[:: self.copies]

    def close(self):
        shutil.rmtree(self.folder, ignore_errors=True)


@pytest.fixture
def drive(featcol, monkeypatch, capsys):
    """Runs the driver on a.csv, in 4 shards. The result also has the `stages` that were run."""
    monkeypatch.chdir(featcol.folder)
    featcol.write("a.csv", ROWS)

    def run(spec, *args, path="spec.json", kind=Threads, **behaviour):
        featcol.write(path, spec)
        cluster = kind(featcol.folder / "executor", **behaviour)
        usual = [path, "a.csv", "-o", "out", "--shards=4", f"--featcol={BINARY}"]
        status = featcol_spark.main([*usual, *args], lambda: cluster)
        result = Result(status, b"", capsys.readouterr().err, featcol.folder / "out")
        result.stages = cluster.stages
        return result

    return run


def index_of(result):
    return json.loads((result.ok().out / "index.json").read_text())


def joined(result, name="x.npy"):
    shards = index_of(result)["shards"]
    return np.concatenate([np.load(result.out / shard["path"] / name) for shard in shards]).tolist()


def wrapper(featcol, script):
    """The option for a featcol that first runs some lines of bash."""
    path = featcol.write("wrapper", f'#!/bin/bash\n{script}\nexec "{BINARY}" "$@"\n')
    path.chmod(0o755)
    return f"--featcol={path}"


def test_the_index_lists_the_shards_in_order(drive):
    result = drive(PLAIN)
    index = index_of(result)
    assert joined(result) == list(range(100))
    assert (index["rows"], index["skipped"], index["fitted_spec"]) == (100, 0, None)
    for shard in index["shards"]:
        assert shard["rows"] == len(np.load(result.out / shard["path"] / "x.npy"))


@pytest.mark.parametrize("copies", [1, 3])
def test_a_tree_of_merges_gives_one_fit_even_with_speculative_tasks(drive, featcol, copies):
    result = drive(FITTED, "--shards=5", "--fan-in=2", copies=copies)
    assert [count for _, count in result.ok().stages] == [5, 3, 2, 1, 5]
    one = featcol("fit", "spec.json", "a.csv", "-o", "one")
    assert read_tree((result.out / index_of(result)["fitted_spec"]).parent) == one.files
    assert joined(result) == featcol("run", "one/spec.json", "a.csv", "-o", "whole").lists("x")
    assert list((result.out / ".featcol-spark").iterdir()) == []


def test_a_fit_that_depends_on_another_takes_two_rounds(drive, featcol):
    assert joined(drive(TWICE_FITTED)) == [i // 25 for i in range(100)]
    assert drive(TWICE_FITTED).ok().stages == []


def test_the_scale_of_a_count_of_words_takes_three_rounds(drive):
    columns = FITTED["columns"] | {
        "seen": {"type": "count", "column": "word", "fit": {}},
        "z": {"type": "numeric", "column": "seen", "fit": {"method": "zscore"}},
    }
    spec = make_spec(columns, of=["z"], shape=[])
    squares = [i * i % 17 for i in range(100)]
    counts = np.array([squares.count(square) for square in squares])
    assert joined(drive(spec)) == pytest.approx((counts - counts.mean()) / counts.std())
    assert drive(spec).ok().stages == []


def test_the_files_of_a_spec_travel_with_it(drive, featcol):
    featcol.write("words/word.txt", "w1\nw0\n")
    featcol.write("specs/deep/unrelated.txt", "")
    column = {"type": "vocabulary", "vocabulary_file": "deep/../../words/{}.txt"}
    spec = make_spec({"{word,other}": column | {"key": "word"}}, "ids", of=["word"], pad_value=9)
    featcol.write("words/other.txt", "a\n")
    assert joined(drive(spec, path="specs/a b.json"))[:3] == [[1], [0], [9]]
    featcol.write("words/word.txt", "w0\nw1\n")
    assert joined(drive(spec, path="specs/a b.json"))[:3] == [[0], [1], [9]]


def test_a_rerun_does_only_what_is_missing_or_damaged(drive):
    first = drive(FITTED)
    rows = joined(first)
    assert drive(FITTED).ok().stages == []
    shutil.rmtree(first.out / "part-00001")
    (first.out / "part-00003/tensors/x.npy").write_bytes(b"")
    again = drive(FITTED)
    assert (again.stages, joined(again)) == ([("transform", 2)], rows)


def test_a_stopped_job_keeps_its_states_and_has_no_index(drive):
    def stop(name):
        raise KeyboardInterrupt

    out = drive(PLAIN).ok().out
    with pytest.raises(KeyboardInterrupt):
        drive(FITTED, after_stage=stop)
    assert not (out / "index.json").exists()
    assert drive(FITTED).ok().stages == [("last merge", 1), ("transform", 4)]


def test_another_spec_input_or_option_redoes_the_shards(drive, featcol):
    drive(FITTED).ok()
    assert joined(drive(PLAIN)) == list(range(100))
    featcol.write("a.csv", ROWS.replace("99,", "77,"))
    assert joined(drive(PLAIN))[-1] == 77
    fewer = drive(PLAIN, "--shards=2")
    assert len(joined(fewer)) == 100
    names = {path.name for path in fewer.out.iterdir()}
    assert names == {".featcol-spark", "index.json", "part-00000", "part-00001"}


def test_input_that_changes_during_the_job_is_refused(drive, featcol):
    result = drive(PLAIN, after_stage=lambda name: featcol.write("a.csv", ROWS + "1,a\n"))
    result.fails(BAD_DATA, "the input changed")
    assert not (result.out / "index.json").exists()


def test_the_first_bad_row_is_reported_and_later_shards_give_up(drive, featcol):
    data = ROWS.replace("\n40,", "\n4o,").replace("\n90,", "\n9o,")
    featcol.write("a.csv", data)
    result = drive(PLAIN).fails(BAD_DATA, f'a.csv: byte {data.index("4o")}: field "n": "4o"')
    assert {path.name for path in result.out.iterdir()} == {".featcol-spark", "part-00000"}


def test_skipped_rows_are_counted_and_listed(drive, featcol):
    featcol.write("a.csv", ROWS.replace("\n40,", "\n4o,"))
    result = drive(PLAIN, "--on-error=skip")
    assert [shard["skipped"] for shard in index_of(result)["shards"]] == [0, 1, 0, 0]
    assert json.loads((result.out / "part-00001/rejects.jsonl").read_text())["record"] == "4o,w2"
    assert "skipped 1 bad row" in result.stderr


def test_options_reach_both_the_fit_and_the_transform(drive, featcol):
    featcol.write("a.csv", ROWS.replace(",", ":"))
    options = ["--delimiter=:", "--split=train=0.5,test=0.5", "--split-by=n", "--seed=3"]
    spec = make_spec({"n": {"type": "numeric", "fit": {"method": "zscore"}}})
    result = drive(spec, *options)
    featcol("fit", "spec.json", "a.csv", "-o", "one", *options).ok()
    whole = featcol("run", "one/spec.json", "a.csv", "-o", "whole", *options)
    assert joined(result, "test/x.npy") == whole.lists("test/x")
    assert index_of(result)["rows"] == 100


def test_a_dialect_reaches_every_step(drive, featcol):
    featcol.write("a.csv", "".join(f"'{i}'::it\\'s\n" if i % 2 else f"{i}\n" for i in range(100)))
    options = ["--delimiter=::", "--quote='", "--escape=\\", "--pad-rows", "--header=no"]
    spec = make_spec({"n": {"type": "numeric", "fit": {"method": "minmax"}}})
    result = drive(spec, *options, "--names=n,w")
    assert [round(row[0] * 99) for row in joined(result, "x.npy")] == list(range(100))


def test_every_format_has_the_ending_that_featcol_knows_it_by(drive, featcol):
    spec = make_spec({"n": NUMERIC})
    spec["outputs"]["label"] = {"type": "dense", "columns": ["n"], "shape": []}
    formats = [name for name in featcol_spark.ENDINGS if name not in ARROW_FORMATS]
    for name, more in [*((name, []) for name in formats), ("csv", ["--compress=gz"])]:
        result = drive(spec, "--shards=1", "-f", name, *more)
        part = result.out / index_of(result)["shards"][0]["path"]
        whole = featcol("run", "spec.json", "a.csv", "-o", part.name).ok().out
        read = read_tree if name == "npy" else type(part).read_bytes
        assert read(part) == read(whole)


@pytest.mark.parametrize("name", ARROW_FORMATS)
def test_arrows_formats_are_asked_for_and_never_compressed(drive, featcol, capsys, name):
    as_csv = wrapper(featcol, f'set -- "${{@/#--format={name}/--format=csv}}"')
    result = drive(PLAIN, "--shards=1", "-f", name, as_csv)
    assert index_of(result)["shards"][0]["path"] == f"part-00000/tensors.{name}"
    assert len((result.out / f"part-00000/tensors.{name}").read_text().splitlines()) == 101
    with pytest.raises(SystemExit):
        drive(PLAIN, "-f", name, "--compress=zst")
    assert f"--compress does not apply to {name}" in capsys.readouterr().err


def test_a_folder_is_measured_by_the_files_beneath_it(drive, featcol):
    featcol.write("days/day=1/b.csv", ROWS)
    featcol.write("days/day=2/c.csv", ROWS)
    # Not every build reads Parquet, so the folder holds CSV, and featcol is given its files.
    listing = wrapper(featcol, "set -- ${@/%days/days/*/*}")
    index = index_of(drive(PLAIN, "days", listing))
    assert (index["rows"], index["inputs"][1]["bytes"]) == (300, 2 * len(ROWS))
    assert drive(PLAIN, "days", listing).ok().stages == []
    (featcol.folder / "days/day=2").rename(featcol.folder / "days/day=3")
    assert drive(PLAIN, "days", listing).ok().stages == [("transform", 4)]
    drive(PLAIN, "days", "-odays/out").fails(BAD_USAGE, "the output lies in")


def test_a_choice_of_rows_reaches_every_round_and_the_transform(drive, featcol):
    options = ["--where=n >= 20", "--sample=0.5", "--seed=3"]
    result = drive(TWICE_FITTED, "--fan-in=2", *options)
    one = featcol("fit", "spec.json", "a.csv", "-o", "one", *options)
    assert read_tree((result.out / index_of(result)["fitted_spec"]).parent) == one.files
    whole = featcol("run", "one/spec.json", "a.csv", "-o", "whole", *options)
    assert joined(result) == whole.lists("x")
    assert 20 < index_of(result)["rows"] < 60


def test_a_killed_task_is_retried(drive, featcol):
    once = f'[[ $* == *shard=2/* ]] && mkdir "{featcol.folder}/died" 2>/dev/null && kill -KILL $$'
    assert joined(drive(PLAIN, wrapper(featcol, once))) == list(range(100))
    assert "died" in featcol.names()


def test_a_lasting_failure_of_the_system_keeps_its_message(drive, featcol):
    full = wrapper(featcol, """[[ $1 == run ]] && echo 'the "disk" is full' >&2 && exit 4""")
    assert drive(PLAIN, full).fails(SYSTEM_FAILED).stderr.endswith('\nthe "disk" is full\n')


def test_an_executor_with_another_version_is_refused(drive, featcol):
    other = f'[[ $1 == --version && -e "{featcol.folder}/executor" ]] && exec echo featcol 0.0.0'
    drive(PLAIN, wrapper(featcol, other)).fails(BAD_USAGE, "an executor has featcol 0.0.0")


def test_mistakes_are_refused_before_anything_is_written(drive, featcol):
    drive(make_spec({"n": {"type": "numerik"}})).fails(BAD_SPEC, "numerik")
    drive(PLAIN, "absent.csv").fails(BAD_USAGE, "absent.csv is not a file")
    drive(PLAIN, "--featcol=./absent").fails(SYSTEM_FAILED, "--featcol")
    assert "out" not in featcol.names()
    featcol.write("out/mine.txt", "")
    drive(PLAIN).fails(BAD_USAGE, "neither empty nor an earlier result")


def test_an_input_inside_an_earlier_result_is_safe(drive):
    drive(PLAIN).ok()
    drive(PLAIN, path="out/part-00000/spec.json").fails(BAD_USAGE, "lies in the output folder")


def test_counts_do_not_depend_on_what_featcol_says(drive, featcol):
    featcol.write("a.csv", ROWS.replace("\n40,", "\n4o,"))
    index = index_of(drive(PLAIN, "--on-error=skip", wrapper(featcol, "exec 2>/dev/null")))
    assert (index["rows"], index["skipped"]) == (99, 1)


def test_formulas_are_escaped_on_request(drive, featcol):
    featcol.write("a.csv", "n,word\n1,=3+3\n")
    result = drive(PLAIN, "--shards=1", "-fcsv", "--passthrough=word", "--escape-formulas")
    assert "'=3+3" in (result.ok().out / "part-00000/tensors.csv").read_text()


@pytest.mark.parametrize("spec", [PLAIN, FITTED])
def test_neither_memory_nor_a_task_grows_with_files_times_shards(drive, featcol, spec):
    def measure(files, shards):
        sizes = []

        class Measuring(Threads):
            def map(self, name, function, items):
                sizes.append(len(pickle.dumps((function, items[0]))))
                sizes.append(tracemalloc.get_traced_memory()[1])
                raise KeyboardInterrupt

        names = [featcol.write(f"{i}.csv", ROWS).name for i in range(files)]
        tracemalloc.start()
        with pytest.raises(KeyboardInterrupt):
            drive(spec, *names, f"--shards={shards}", kind=Measuring)
        tracemalloc.stop()
        return sizes

    small_task, _ = measure(1, 1000)
    task, memory = measure(1000, 1000)
    assert task < 2 * small_task
    assert memory < 8 * 1000 * 1000  # A pointer for each pair would take that much.


def test_more_paths_than_a_command_holds_are_refused(drive, featcol):
    path = str(featcol.write("/".join(["d" * 200] * 15), ROWS))
    paths = [path] * (os.sysconf("SC_ARG_MAX") // len(path) + 1)
    drive(PLAIN, *paths).fails(BAD_USAGE, "do not fit in one command")


class Nfs(Threads):
    """Two machines that remember "no such file" for a path until they make it themselves.

    Tasks take turns on them, and the first is the driver's.
    """

    def __init__(self, folder, monkeypatch):
        super().__init__(folder)
        self.machines = [set(), set()]
        self.absent = self.machines[0]
        self.real = {name: getattr(os, name) for name in ("stat", "mkdir", "rename")}
        self.real["call"] = featcol_spark.call
        for module, name in [(os, "stat"), (os, "lstat"), (io, "open")]:
            monkeypatch.setattr(module, name, partial(self.look, getattr(module, name)))
        monkeypatch.setattr(os, "mkdir", self.mkdir)
        monkeypatch.setattr(os, "rename", self.rename)
        monkeypatch.setattr(featcol_spark, "call", self.call)

    def look(self, function, path, *args, **options):
        if isinstance(path, (str, Path)) and "/out/" in str(path):
            for each in [*reversed(Path(path).parents), Path(path)]:
                if each in self.absent:
                    raise FileNotFoundError(errno.ENOENT, "No such file, as remembered", str(path))
                if not os.access(each, os.F_OK):
                    self.absent |= {each} if args[:1] != ("w",) else set()
                    break
        return function(path, *args, **options)

    def mkdir(self, path, *args, **options):
        self.real["mkdir"](path, *args, **options)
        self.absent.discard(Path(path))

    def rename(self, source, target):
        self.real["rename"](source, target)
        self.absent -= {path for path in self.absent if path.is_relative_to(target)}
        self.absent.add(Path(source))

    def call(self, *command, **options):
        for word in command:
            if word.startswith("/"):
                os.stat(word)
        return self.real["call"](*command, **options)

    def map(self, name, function, items):
        """Each task also runs a second time, on the other machine, as a speculative one would."""
        results = []
        for number, item in enumerate(items):
            self.absent = self.machines[(number + 1) % 2]
            results.append(function(item))
            self.absent = self.machines[number % 2]
            with suppress(RuntimeError):
                function(item)
        self.absent = self.machines[0]
        return results


@pytest.mark.parametrize("earlier", [None, FITTED])
@pytest.mark.parametrize(
    "spec, rows", [(PLAIN, list(range(100))), (TWICE_FITTED, [i // 25 for i in range(100)])]
)
def test_a_remembered_absence_hides_no_result(drive, earlier, spec, rows):
    if earlier:
        drive(earlier).ok()
    with pytest.MonkeyPatch.context() as patches:
        result = drive(spec, "--fan-in=2", kind=Nfs, monkeypatch=patches)
    assert joined(result) == rows


def contents(folder):
    return set(read_tree(folder).values())


@pytest.mark.parametrize(
    "name",
    [
        "part-00000/notes.txt",
        "part-00000/tensors/labels.npy",
        "part-00000/receipt.json",
        "part-00003/notes.txt",
        "part-00009/receipt.json",
        "fit-1/fitted/notes.txt",
        "fit-1/fitted/word.txt",
        "index.json",
        ".featcol-spark/mine/notes.txt",
    ],
)
@pytest.mark.parametrize("spec", [PLAIN, TWICE_FITTED])
def test_a_file_of_the_user_is_never_deleted(drive, featcol, name, spec):
    drive(FITTED).ok()
    featcol.write(f"out/{name}", "mine")
    result = drive(spec, "--shards=2")
    assert len(joined(result)) == 100
    assert b"mine" in contents(result.out)
    was_moved = read_tree(result.out).get(name) != b"mine"
    assert was_moved == ("kept as" in result.stderr)


def test_a_table_swapped_for_one_of_its_size_is_kept(drive):
    words = drive(FITTED).ok().out / "fit-1/fitted/word.txt"
    mine = words.read_bytes().upper()
    words.write_bytes(mine)
    (kept,) = drive(PLAIN).ok().out.glob("kept-*/fit-1/fitted/word.txt")
    assert kept.read_bytes() == mine


def test_an_added_file_does_not_undo_a_part(drive, featcol):
    drive(PLAIN).ok()
    notes = featcol.write("out/part-00000/notes.txt", "mine")
    assert (drive(PLAIN).ok().stages, notes.read_text()) == ([], "mine")


def test_a_folder_with_receipts_that_have_no_counts_is_redone(drive, featcol):
    def write_step(folder, name):
        featcol.write(f"out/{folder}/{name}", "old")
        receipt = {"key": "0" * 32, "files": {name: 3}, "said": "25 rows in 0.0 s\n"}
        featcol.write(f"out/{folder}/receipt.json", receipt)

    write_step(f".featcol-spark/states-{'0' * 32}/0-0", "state")
    write_step(f".featcol-spark/scratch-{'0' * 32}/attempt-{'0' * 32}", "state")
    write_step("fit-1", "fitted/spec.json")
    write_step("part-00000", "tensors/x.npy")
    write_step("part-00007", "tensors/x.npy")
    result = drive(FITTED)
    assert index_of(result)["rows"] == 100
    assert b"old" not in contents(result.out)


def test_the_loader_in_the_manual_reads_every_row_once(drive):
    manual = (ROOT / "docs/scale.md").read_text()
    defined = {}
    exec(manual.split("```python")[-1].split("```")[0], defined)
    outputs = dict.fromkeys(["dense", "ids", "label"], PLAIN["outputs"]["x"])
    out = drive(PLAIN | {"outputs": outputs}).ok().out
    batches = [batch for rank in range(2) for batch in defined["batches"](out, 7, rank, 2)]
    assert sorted(np.concatenate([batch["label"] for batch in batches])) == list(range(100))
