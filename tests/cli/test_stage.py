"""What a result may replace, where it may go, and what a kill leaves of the earlier one."""

import itertools
import json
import os
import re
import resource
import shlex
import shutil
import signal
import subprocess

import numpy as np
import pytest
from fitting import VOCABULARY, ZSCORE, quantiles
from support import (
    BAD_DATA,
    BAD_USAGE,
    BINARY,
    FAULTY,
    NUMERIC,
    RECORD,
    SYSTEM_FAILED,
    TIMEOUT,
    Result,
    make_spec,
    read_tree,
)

MANY_ROWS = b"a,w\n" + b"1234567,p\n" * 100_000  # Far more than a pipe holds.
SPLIT = "--split train=0.5,test=0.5"
CANNOT_MOUNT = 77

TABLE = {"type": "embedding", "column": "h", "dimension": 2, "initializer": "truncated_normal"}
HASHED = {"type": "hash_bucket", "key": "w", "hash_bucket_size": 50_000}
LISTED = {"type": "vocabulary", "key": "w", "vocabulary_file": "words.txt", "num_oov_buckets": 1}
FILES = {
    "a.json": make_spec({"a": NUMERIC}),
    "table.json": make_spec({"h": HASHED, "e": TABLE}, of=["e"]),
    "fit.json": make_spec({"a": ZSCORE, "w": VOCABULARY}, "sparse"),
    "group.json": make_spec({"v{1..2}": LISTED}, "ids"),
    "twice.json": make_spec({"a": ZSCORE, "q": quantiles(2, column="a")}, "sparse"),
    "words.txt": "p\nq\n",
    "old.csv": "a,w\n1,p\n2,q\n3,q\n",
    "new.csv": "a,w\n4,r\n5,s\n6,s\n7,t\n",
    "bad.csv": "a,w\nz,p\n",  # A refusal that comes after the first row has another status.
}
# Commands that take a data file and -o.
RUN, FIT = "run a.json", "fit fit.json"
FILE, STATE, SHARES = f"{RUN} -f csv", f"{FIT} --partial", f"{RUN} {SPLIT}"


@pytest.fixture(autouse=True)
def files(featcol):
    for name, content in FILES.items():
        featcol.write(name, content)


def make(featcol, command, data, out="out"):
    return featcol(*command.split(), data, "-o", out)


def content(path):
    """Of a result that is a file or a folder, without any stage in it. None if it is absent."""
    if not path.is_dir():
        return path.read_bytes() if path.exists() else None
    return {name: data for name, data in read_tree(path).items() if ".featcol-" not in name}


def fresh(featcol, command, data="new.csv"):
    """What the command writes where nothing is in its way."""
    return content(make(featcol, command, data, f"fresh-{data}.out").ok().out)


def stages(featcol):
    """Whatever is hidden and is no record."""
    return [path for path in featcol.folder.rglob(".*") if path.name != RECORD]


def assert_refused(featcol, command, *mentions):
    before = read_tree(featcol.folder)
    make(featcol, command, "bad.csv").fails(BAD_USAGE, *mentions)
    assert read_tree(featcol.folder) == before


def assert_replaced(featcol, command):
    assert content(make(featcol, command, "new.csv").ok().out) == fresh(featcol, command)


def call(featcol, *words, **env):
    done = subprocess.run(
        words, cwd=featcol.folder, env=os.environ | env, capture_output=True, timeout=TIMEOUT
    )
    return Result(done.returncode, done.stdout, done.stderr.decode())


def shell(featcol, script, *around):
    function = f'featcol() {{ {shlex.quote(str(BINARY))} "$@"; }}\n'
    return call(featcol, *around, "sh", "-ec", function + script)


def unshare(*options):
    """The words that start a command in namespaces of its own."""
    words = ["unshare", "--map-root-user", *options]
    if not shutil.which("unshare") or subprocess.run([*words, "true"], check=False).returncode:
        pytest.skip("namespaces are not allowed here")
    return words


def mounted(featcol, mount, script):
    result = shell(featcol, f"{mount} || exit {CANNOT_MOUNT}\n{script}", *unshare("--mount"))
    if result.status == CANNOT_MOUNT:
        pytest.skip(result.stderr)
    return result


def faulty(featcol, moves, command, *args):
    """Run the build in tests/faults. Its moves.c lists the modes."""
    args = [*command.split(), "new.csv", "-o", "out", *args]
    return call(featcol, FAULTY, *args, FEATCOL_MOVES=moves)


# Files that featcol did not write


@pytest.mark.parametrize(
    ("command", "name"),
    [
        (RUN, "passthrough.csv"),
        (RUN, "x.npy"),
        (RUN, "manifest.json"),
        (f"{RUN} --passthrough w", "passthrough.csv"),
        (SHARES, "train/passthrough.csv"),
        (SHARES, "test/x.npy"),
        (f"{FILE} {SPLIT}", "train.csv"),
        (FIT, "w.txt"),
        (FIT, "spec.json"),
    ],
)
def test_a_file_that_was_added_or_edited_is_kept(featcol, command, name):
    path = make(featcol, command, "old.csv").ok().out / name
    path.write_bytes(path.read_bytes() + b"\n" if path.exists() else b"w\np\nq\nq\n")
    assert_refused(featcol, command, path.name)
    path.unlink()
    assert_replaced(featcol, command)


@pytest.mark.parametrize("has_record", [True, False])
def test_a_large_table_with_one_new_number_is_kept(featcol, has_record):
    out = make(featcol, "run table.json", "old.csv").ok().out
    table = np.load(out / "e.table.npy", mmap_mode="r+")
    table[600, 0] += 1  # Between the samples that are taken of other large files.
    table.flush()
    if not has_record:
        forget(out)
    assert_refused(featcol, "run table.json", "e.table.npy")


def test_a_large_tensor_of_the_same_size_is_told_apart(featcol):
    featcol.write("many.csv", MANY_ROWS)
    featcol.write("out/x.npy", make(featcol, RUN, "many.csv")["x"] * 2)
    assert_refused(featcol, RUN, "x.npy", "changed or swapped")


def test_a_link_in_the_place_of_a_file_is_kept(featcol):
    out = make(featcol, RUN, "old.csv").ok().out
    (out / "x.npy").rename(featcol.folder / "x.npy")
    (out / "x.npy").symlink_to("../x.npy")
    assert_refused(featcol, RUN, "x.npy")


@pytest.mark.parametrize(("first", "second"), [(RUN, FIT), (FIT, RUN)])
def test_run_and_fit_do_not_replace_each_other(featcol, first, second):
    make(featcol, first, "old.csv").ok()
    assert_refused(featcol, second, "out holds")


@pytest.mark.parametrize("name", ["spec.json", "unfinished.json"])
@pytest.mark.parametrize("words", ["words.txt", "w.txt"])
def test_a_hand_written_folder_is_no_fit(featcol, name, words):
    column = VOCABULARY | {"vocabulary_file": words}
    featcol.write(f"out/{name}", make_spec({"w": column}, "ids", fields={}, dtype="int64"))
    featcol.write(f"out/{words}", "mine\n")
    assert_refused(featcol, FIT, "out holds")


@pytest.mark.parametrize(
    ("command", "name"), [(RUN, "manifest.json"), (RUN, RECORD), (FIT, "spec.json"), (FIT, RECORD)]
)
def test_a_fifo_in_the_folder_is_not_read(featcol, command, name):
    (featcol.folder / "out").mkdir()
    os.mkfifo(featcol.folder / "out" / name)
    assert_refused(featcol, command, name)


@pytest.mark.parametrize("place", ["lost+found", "train/lost+found", "train/.featcol-1.tmp"])
def test_what_belongs_to_no_result_stays_where_it_is(featcol, place):
    make(featcol, SHARES, "old.csv").ok()
    kept = featcol.write(f"out/{place}/kept", "mine")
    make(featcol, SHARES, "new.csv").ok()
    assert kept.read_text() == "mine"


@pytest.mark.parametrize("is_after_kill", [False, True])
def test_a_folder_that_was_added_is_kept(featcol, is_after_kill):
    out = make(featcol, SHARES, "old.csv").ok().out
    if is_after_kill:
        (out / ".featcol-1.tmp").mkdir()
        shutil.copytree(out / "train", out / "mine")
    else:
        (out / "mine").mkdir()
    assert_refused(featcol, SHARES, '"mine"')


# Folders from before there were records


def forget(out):
    """Make a folder what it was then. Only a split had the hidden file, to list its shares."""
    for path in list(out.rglob(RECORD)):
        record = json.loads(path.read_bytes())
        path.unlink()
        if "files" in record:
            path.write_text(json.dumps({"format_version": 1, "files": record["files"]}))


@pytest.mark.parametrize(
    "command",
    [
        "run table.json --passthrough w",
        f"{SHARES} --passthrough w",
        f"{FILE} {SPLIT}",
        FIT,
        "fit group.json",
    ],
)
def test_a_folder_without_a_record_is_replaced(featcol, command):
    forget(make(featcol, command, "old.csv").ok().out)
    assert_replaced(featcol, command)


def test_an_unfinished_fit_without_a_record_is_replaced(featcol):
    make(featcol, "fit twice.json --partial", "old.csv", "state").ok()
    forget(make(featcol, "fit twice.json --merge", "state").ok().out)
    assert (featcol.folder / "out" / "unfinished.json").exists()
    assert_replaced(featcol, FIT)


@pytest.mark.parametrize(("text", "seconds_later"), [("mine\n", 0), ("w\np\nq\nq\n", 3600)])
def test_a_strange_passthrough_is_kept_without_a_record(featcol, text, seconds_later):
    out = make(featcol, RUN, "old.csv").ok().out
    forget(out)
    written = (out / "manifest.json").stat().st_mtime + seconds_later
    os.utime(featcol.write("out/passthrough.csv", text), (written, written))
    assert_refused(featcol, RUN, "passthrough.csv")


@pytest.mark.parametrize(
    ("command", "file", "renamed"),
    [(FIT, "w.txt", "mine.txt"), ("fit group.json", "v1.txt", "v3.txt")],
)
def test_without_a_record_the_files_must_be_named_as_by_fit(featcol, command, file, renamed):
    out = make(featcol, command, "old.csv").ok().out
    forget(out)
    (out / file).rename(out / renamed)
    featcol.write("out/spec.json", (out / "spec.json").read_text().replace(file, renamed))
    assert_refused(featcol, command, renamed)


# Streams, links and permissions


@pytest.mark.parametrize("path", ["/dev/fd/1", "/proc/self/fd/1", "link"])
@pytest.mark.parametrize("format", ["csv", "npz", "safetensors"])
def test_an_open_file_is_appended_to(featcol, path, format):
    log, command = featcol.write("log", "earlier\n"), f"{RUN} -f {format}"
    (featcol.folder / "link").symlink_to("/dev/stdout")
    shell(featcol, f"featcol {command} new.csv -o {path} >> log").ok()
    assert log.read_bytes() == b"earlier\n" + fresh(featcol, command)


def test_rejects_are_appended_to_an_open_file(featcol):
    log = featcol.write("log", "earlier\n")
    shell(featcol, f"featcol {RUN} bad.csv --on-error skip --rejects /dev/fd/3 3>> log").ok()
    earlier, reject = log.read_text().splitlines()
    assert (earlier, json.loads(reject)["record"]) == ("earlier", "z,p")


@pytest.mark.parametrize(
    ("redirection", "status"), [("3< old.csv", SYSTEM_FAILED), ("3>> new.csv", BAD_USAGE)]
)
def test_an_open_file_that_is_for_reading_is_not_written(featcol, redirection, status):
    before = read_tree(featcol.folder)
    shell(featcol, f"featcol {FILE} new.csv -o /dev/fd/3 {redirection}").fails(status)
    assert read_tree(featcol.folder) == before


@pytest.mark.parametrize(
    ("command", "part"),
    [(FILE, ""), (STATE, ""), (RUN, ""), (RUN, "x.npy"), (SHARES, "train"), (FIT, "w.txt")],
)
def test_a_write_protected_result_is_refused(featcol, command, part):
    path = make(featcol, command, "old.csv").ok().out / part
    path.chmod(0o555)
    assert_refused(featcol, command, f"{path.name} is write-protected")
    path.chmod(0o755)


@pytest.mark.parametrize("command", [FILE, RUN, FIT])
def test_a_dangling_link_is_followed(featcol, command):
    (featcol.folder / "sub").mkdir()
    (featcol.folder / "out").symlink_to("sub/next")
    (featcol.folder / "sub" / "next").symlink_to("real")
    make(featcol, command, "new.csv").ok()
    assert content(featcol.folder / "sub" / "real") == fresh(featcol, command)


@pytest.mark.parametrize("target", ["out", "absent/real"])
def test_a_link_that_leads_nowhere_is_kept(featcol, target):
    (featcol.folder / "out").symlink_to(target)
    make(featcol, FILE, "bad.csv").fails(SYSTEM_FAILED, "out")
    assert (featcol.folder / "out").is_symlink()


# Folders that cannot be renamed


@pytest.mark.parametrize(
    ("command", "inside", "up"), [(RUN, "out", "."), (FIT, "out", "."), (SHARES, "out/test", "..")]
)
def test_the_working_folder_stays(featcol, command, inside, up):
    make(featcol, command, "old.csv").ok()
    verb, spec, *options = command.split()
    line = f'featcol {verb} "$top/{spec}" "$top/new.csv" {" ".join(options)} -o {up}'
    listing = shell(featcol, f"top=$PWD; cd {inside}; {line}; ls").ok().stdout
    assert b".json" in listing
    assert content(featcol.folder / "out") == fresh(featcol, command)
    assert stages(featcol) == []


# The upper layer is a tmpfs, since not every file system can be one.
OVERLAY = (
    "mount -t tmpfs none top && mkdir top/upper top/work && "
    "mount -t overlay none -o userxattr,lowerdir=disk,upperdir=top/upper,workdir=top/work view"
)
MOUNTS = {
    "tmpfs": ("mount -t tmpfs none view", "view"),
    "bind": ("mount --bind disk/out view", "view"),
    "lower layer": (OVERLAY, "view/out"),
}


@pytest.mark.parametrize(("mount", "out"), MOUNTS.values(), ids=MOUNTS)
@pytest.mark.parametrize(("earlier", "command"), [(SHARES, RUN), (RUN, SHARES), (FIT, FIT)])
def test_a_mount_point_or_a_lower_layer_is_refilled(featcol, mount, out, earlier, command):
    shell(featcol, f"mkdir disk top view; featcol {earlier} old.csv -o disk/out").ok()
    script = f"featcol {command} new.csv -o {out}; cp -R view seen"
    mounted(featcol, mount, script).ok()
    seen = featcol.folder / out.replace("view", "seen")
    assert content(seen) == fresh(featcol, command)
    assert set(os.listdir(seen)) == {name.split("/")[0] for name in content(seen)}
    assert stages(featcol) == []


@pytest.mark.parametrize("command", [FILE, STATE, f"{RUN} -f npz {SPLIT}"])
def test_files_in_a_lower_layer_are_replaced(featcol, command):
    shell(featcol, f"mkdir disk top view; featcol {command} old.csv -o disk/out").ok()
    mounted(featcol, OVERLAY, f"featcol {command} new.csv -o view/out; cp -R view seen").ok()
    assert content(featcol.folder / "seen" / "out") == fresh(featcol, command)


@pytest.mark.parametrize(
    ("command", "mount", "mention"),
    [
        (FILE, "mount --bind out out", "mount point"),
        (SHARES, "mount --bind out/test out/test", "mount point"),
        (RUN, "mount --bind -o ro out out", "write-protected"),
    ],
)
def test_a_mount_that_cannot_work_is_refused_at_once(featcol, command, mount, mention):
    make(featcol, command, "old.csv").ok()
    mounted(featcol, mount, f"featcol {command} bad.csv -o out").fails(BAD_USAGE, mention)


# Kills and signals


def kills(featcol, moves, command):
    """Kill the command at each step of its swap, over an earlier result. Yields what is left."""
    out, start = featcol.folder / "out", featcol.folder / "start"
    out.rename(start)
    for step in itertools.count(1):
        shell(featcol, "rm -rf out .featcol-*; cp -R start out").ok()
        result = faulty(featcol, f"{moves} kill={step}", command)
        if result.status != -signal.SIGKILL:
            break
        yield content(out)
    result.ok()
    assert step > 1
    assert content(out) == fresh(featcol, command)
    assert stages(featcol) == []


@pytest.mark.parametrize(
    ("command", "moves"), [(RUN, ""), (FILE, "no-exchange"), (STATE, "no-exchange no-links")]
)
def test_a_kill_leaves_the_earlier_result_in_place(featcol, command, moves):
    old = content(make(featcol, command, "old.csv").ok().out)
    for left in kills(featcol, moves, command):
        assert left == old


@pytest.mark.parametrize("command", [RUN, FIT])
def test_a_folder_that_a_kill_left_aside_is_put_back(featcol, command):
    out = make(featcol, command, "old.csv").ok().out
    old, new = content(out), fresh(featcol, command)
    for left in kills(featcol, "no-exchange", command):
        assert left in (old, None, new)
        make(featcol, command, "bad.csv").fails(BAD_DATA)
        assert content(out) == (left or old)


@pytest.mark.parametrize(("earlier", "command"), [(RUN, SHARES), (SHARES, RUN), (FIT, FIT)])
def test_a_kill_during_a_refill_mixes_nothing_and_bars_no_later_run(featcol, earlier, command):
    out = make(featcol, earlier, "old.csv").ok().out
    (out / "lost+found").mkdir()  # As at the top of a volume.
    old, new = content(out), fresh(featcol, command)
    for left in kills(featcol, "", command):
        whole = old if left.items() <= old.items() else new
        assert left.items() <= whole.items()
        for name in left:
            folder, _, last = name.rpartition("/")
            if last in ("manifest.json", "spec.json"):
                assert {each for each in whole if each.startswith(folder)} <= set(left)
        assert content(make(featcol, command, "new.csv").ok().out) == new


@pytest.mark.parametrize("moves", ["", "no-exchange"])
@pytest.mark.parametrize(("command", "refills"), [(FILE, False), (RUN, False), (SHARES, True)])
def test_a_failure_at_any_step_takes_every_swap_back(featcol, moves, command, refills):
    options = ["--on-error", "skip", "--rejects", "rejects", "-j1"]
    featcol(*command.split(), "old.csv", "bad.csv", "-o", "out", *options).ok()
    if refills:
        (featcol.folder / "out" / "lost+found").mkdir()
    before = read_tree(featcol.folder)
    words = [FAULTY, *command.split(), "new.csv", "-o", "out", *options]
    for step in itertools.count(1):
        result = call(featcol, *words, FEATCOL_MOVES=moves, FEATCOL_FAIL=f"write {step}")
        if result.status == 0:
            break
        result.fails(SYSTEM_FAILED, "No space")
        assert (read_tree(featcol.folder), stages(featcol)) == (before, []), step
    assert step > 3


def feed(process):
    """The write returns only once most was read, and so the stage is there."""
    process.stdin.write(MANY_ROWS)
    process.stdin.flush()
    return process


@pytest.mark.parametrize("name", ["SIGQUIT", "SIGXCPU", "SIGUSR1", "SIGALRM"])
def test_a_signal_removes_the_stage(featcol, name):
    process = feed(featcol.start(*RUN.split(), "-o", "out"))
    assert stages(featcol)
    resource.prlimit(process.pid, resource.RLIMIT_CORE, (0, 0))
    process.send_signal(signal.Signals[name])
    try:
        process.wait(TIMEOUT)  # With its input still open, so that only the signal can end it.
    finally:
        featcol.finish(process).fails(-signal.Signals[name])
    assert featcol.names() == set(FILES)


def test_two_processes_with_one_id_keep_their_stages_apart(featcol):
    words = [*unshare("--pid", "--kill-child", "--mount-proc"), BINARY, *RUN.split(), "-o", "out"]
    pipes = {"stdin": subprocess.PIPE, "stdout": subprocess.PIPE, "stderr": subprocess.PIPE}
    first = feed(subprocess.Popen(words, cwd=featcol.folder, **pipes))
    try:
        call(featcol, *words, "new.csv").ok()
    finally:
        result = featcol.finish(first)
    assert len(result["x"]) == 100_000
    assert stages(featcol) == []


@pytest.mark.parametrize(
    ("command", "parts"), [(FIT, ["", "/spec.json", "/w.txt", f"/{RECORD}"]), (STATE, [""])]
)
def test_a_fit_is_on_the_disk_before_it_is_swapped_in(featcol, command, parts):
    old = content(make(featcol, command, "old.csv").ok().out)
    faulty(featcol, "no-sync", command).fails(SYSTEM_FAILED, "Input/output error")
    assert (content(featcol.folder / "out"), stages(featcol)) == (old, [])
    before, after = faulty(featcol, "trace", command).ok().stderr.split("(rename ", 1)
    stage = after.partition(")\n")[0]
    assert set(re.findall(r"\(sync (.*)\)", before)) == {stage + part for part in parts}
