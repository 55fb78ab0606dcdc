"""Record what a build of featcol does in the cases of tests/released, whose README says more.

usage: released.py FEATCOL FOLDER

Writes FOLDER/record.json, and FOLDER/stored with the results that later builds must still open.
"""

import functools
import gzip
import hashlib
import io
import json
import os
import re
import subprocess
import sys
import tempfile
import zipfile
from pathlib import Path

from support import ROOT, SANITIZER_REPORT, TIMEOUT, read_tree

RELEASED = ROOT / "tests" / "released"
CASES = re.findall(r"^[^#\n].*", (RELEASED / "cases.txt").read_text(), re.MULTILINE)
LONGEST_DATA, LONGEST_REPORT = 1000, 4000  # Bytes of text. Of more, only the digest is kept.
SPEED = re.compile(r" in [\d.]+ s\b.*")

STORE = """set -e
mkdir stored
featcol fit fit.json rows.csv -o stored/fitted
featcol fit fit.json rows.csv -j 1 --partial --shard 0/2 -o stored/0.state
featcol fit fit.json rows.csv -j 1 --partial --shard 1/2 -o stored/1.state
featcol fit stored/fitted/spec.json later.csv -j 1 --partial --extend -o stored/extend.state
featcol fit twice.json rows.csv -j 1 --partial -o stored/twice.state
featcol fit twice.json --merge stored/twice.state -o stored/half
featcol run all.json later.csv --only gaps,flags,wide,steps --passthrough id -o stored/tensors
featcol run small.json later.csv -o stored/tensors.npz
featcol run small.json later.csv -o stored/tensors.safetensors
featcol run ids.json rows.csv --split a=0.5,b=0.5 -o stored/shares
featcol run ids.json rows.csv --split a=0.5,b=0.5 -f npz --passthrough id -o stored/archives
"""

read_once = functools.cache(read_tree)


def run_script(binary, script, files):
    """Run it in a folder of these files. Returns the process, and the files that it left."""
    environment = os.environ | {"FEATCOL": str(binary), "LC_ALL": "C"}
    script = f'featcol() {{ "$FEATCOL" "$@"; }}\n{script}'
    # Unlike subprocess, `timeout` ends the whole pipeline.
    command = ["timeout", str(TIMEOUT), "bash", "-o", "pipefail", "-c", script]
    with tempfile.TemporaryDirectory() as name:
        folder = Path(name).resolve()
        write_tree(folder, files)
        done = subprocess.run(command, cwd=folder, env=environment, input=b"", capture_output=True)
        done.stderr = done.stderr.decode(errors="backslashreplace").replace(f"{folder}/", "")
        assert not SANITIZER_REPORT.search(done.stderr), done.stderr
        return done, read_tree(folder)


def write_tree(folder, files):
    for name, data in files.items():
        (folder / name).parent.mkdir(parents=True, exist_ok=True)
        (folder / name).write_bytes(data)


def files_before(case, home):
    """Only the files and folders that the case names, and those that specs name, to save time."""
    wanted = f"{case} cities.txt city.npy"
    return {
        prefix + name: data
        for prefix, folder in (("", RELEASED / "inputs"), ("stored/", home / "stored"))
        for name, data in read_once(folder).items()
        if prefix + name.partition("/")[0] in wanted
    }


def observe(binary, case, home=RELEASED):
    """Run a case. `files` has those that it changed, with None for one that it deleted."""
    before = files_before(case, home)
    done, after = run_script(binary, case, before)
    changed = sorted(name for name in before | after if before.get(name) != after.get(name))
    return {
        "status": done.returncode,
        "stdout": summarize(done.stdout, LONGEST_DATA if "featcol run" in case else LONGEST_REPORT),
        "stderr": SPEED.sub("", done.stderr),
        "files": {name: summarize_file(name, after.get(name)) for name in changed},
    }


def summarize_file(name, data):
    if data is None:
        return None
    if name.endswith(".json"):
        return {"digest": digest(data), "json": json.loads(data)}
    if name.endswith("rejects.jsonl"):
        return {"digest": digest(data), "json": [json.loads(line) for line in data.splitlines()]}
    # Compressed bytes depend on the library's version and on the threads.
    if name.endswith(".gz"):
        data = gzip.decompress(data)
    elif name.endswith(".zst"):
        assert data.startswith(b"\x28\xb5\x2f\xfd"), f"{name} is not zstd"
        data = subprocess.run(["zstd", "-dc"], input=data, capture_output=True, check=True).stdout
    return summarize(data)


def summarize(data, longest_text=LONGEST_DATA):
    """The digest, and the content where it may gain members or would show what a change is."""
    summary = {"digest": digest(data)}
    if data.startswith(b"PK\3\4"):
        summary["parts"] = parts_of_npz(data)
    elif data[8:10] == b'{"' and data[4:8] == bytes(4):
        summary["parts"] = parts_of_safetensors(data)
    elif (document := parse_document(data)) is not None:
        summary["json"] = document
    elif 0 < len(data) <= longest_text and b"\0" not in data:
        summary["text"] = data.decode(errors="backslashreplace")
    return summary


def digest(data):
    return hashlib.sha256(data).hexdigest()[:16]


def parse_document(data):
    """A JSON object that is no row of jsonl, which may not gain members. Else None."""
    try:
        return json.loads(data) if data.startswith(b"{\n") else None
    except ValueError:
        return None


def parts_of_npz(data):
    with zipfile.ZipFile(io.BytesIO(data)) as archive:
        assert all(member.compress_type == zipfile.ZIP_STORED for member in archive.infolist())
        return {name: summarize(archive.read(name)) for name in archive.namelist()}


def parts_of_safetensors(data):
    start = 8 + int.from_bytes(data[:8], "little")
    header = json.loads(data[8:start])
    parts = {"__metadata__": summarize(header.pop("__metadata__")["featcol"].encode())}
    for name, tensor in header.items():
        low, high = tensor["data_offsets"]
        kind = f"{tensor['dtype']} {tensor['shape']}".encode()
        parts[name] = {"digest": digest(kind + data[start + low : start + high])}
    return parts


def options_by_command(binary):
    """For each command, the options in its --help: the letter, and whether a value follows."""
    option = re.compile(r"^  (?:-(\w),|   ) --([\w-]+)( \S)?", re.MULTILINE)

    def help_of(*words):
        return subprocess.check_output([binary, *words, "--help"], text=True)

    return {
        command: {
            name: {"letter": letter, "takes_value": bool(value)}
            for letter, name, value in option.findall(help_of(command))
        }
        for command in re.findall(r"^  (\w+)  ", help_of(), re.MULTILINE)
    }


def store(binary, home):
    done, files = run_script(binary, STORE, read_once(RELEASED / "inputs"))
    assert done.returncode == 0, done.stderr
    write_tree(home, {name: data for name, data in files.items() if name.startswith("stored/")})


def record(binary, home):
    store(binary, home)
    cases = {case: observe(binary, case, home) for case in CASES}
    whole = {"options": options_by_command(binary), "cases": cases}
    (home / "record.json").write_text(layout(whole, levels=3) + "\n")


def layout(value, levels):
    """JSON with a line for each member of the top levels: small, and still fit for diff."""
    if levels == 0 or not isinstance(value, dict) or not value:
        return json.dumps(value, separators=(",", ":"))
    members = (f"{json.dumps(name)}:{layout(item, levels - 1)}" for name, item in value.items())
    return "{\n" + ",\n".join(members) + "\n}"


if __name__ == "__main__":
    if len(sys.argv) != 3:
        sys.exit(__doc__)
    record(Path(sys.argv[1]).resolve(), Path(sys.argv[2]))
