"""The Actions step and the pre-commit hook of docs/checking.md, in a scratch git repository."""

import os
import re
import subprocess

import pytest
import yaml
from support import BAD_SPEC, BINARY, ROOT, TIMEOUT, Result, make_spec

STEP, HOOK = re.findall(r"```yaml\n(.*?)```", (ROOT / "docs/checking.md").read_text(), re.DOTALL)
SPEC = make_spec({"word": {"type": "vocabulary", "vocabulary_file": "words.txt"}}, "sparse")


@pytest.fixture
def shell(featcol):
    """Runs bash in the repository, which has one commit and, not yet added, a spec."""
    environment = {
        "PATH": f"{BINARY.parent}:/usr/bin:{os.environ['PATH']}",
        "HOME": str(featcol.folder),
        "RUNNER_TEMP": str(featcol.folder),
        "TMPDIR": str(featcol.folder / "temporary files"),
    }
    featcol.write(".gitconfig", "[user]\nname = A\nemail = a@example.com\n")
    featcol.write("repo/features/spec.json", SPEC)
    featcol.write("repo/features/words.txt", "cat\ndog\n")

    def run(script, **variables):
        done = subprocess.run(
            ["bash", "-c", script],
            cwd=featcol.folder / "repo",
            env=environment | variables,
            capture_output=True,
            text=True,
            timeout=TIMEOUT,
        )
        return Result(done.returncode, b"", done.stdout + done.stderr)

    run('mkdir "$TMPDIR" && git init && git commit --allow-empty -m start').ok()
    return run


def commit(shell, change="true"):
    return shell(f"{change} && git add --all && git commit -m change")


def run_step(shell, base="HEAD~"):
    return shell(yaml.safe_load(STEP)[0]["run"], BASE=base)


def test_the_step_passes_the_request_that_adds_the_spec(shell):
    commit(shell).ok()
    assert "::notice::features/spec.json is new" in run_step(shell).ok().stderr


def test_the_step_still_checks_a_new_spec(shell):
    commit(shell, "echo cat >> features/words.txt").ok()
    run_step(shell).fails(BAD_SPEC, "repeated-word")


def test_the_step_passes_a_harmless_change(shell):
    commit(shell).ok()
    commit(shell, "echo >> features/spec.json").ok()
    assert "::notice" not in run_step(shell).ok().stderr


def test_the_step_compares_with_the_old_vocabulary(shell):
    commit(shell).ok()
    commit(shell, "sed -i s/cat/cow/ features/words.txt").ok()
    run_step(shell).fails(BAD_SPEC, "column-changed")


@pytest.mark.parametrize("base", ["", "1" * 40])
def test_the_step_fails_without_its_base(shell, base):
    commit(shell).ok()
    run_step(shell, base).fails(128, "fatal: ")


def test_the_step_fails_if_the_base_cannot_be_checked_out(shell):
    commit(shell).ok()
    shell("mkdir ../base && cp -r features ../base").ok()
    run_step(shell, "HEAD").fails(128, "already exists")


@pytest.fixture
def hooked(shell, featcol):
    featcol.write("repo/.pre-commit-config.yaml", HOOK)
    assert "Passed" in commit(shell, "pre-commit install").ok().stderr
    return shell


@pytest.mark.parametrize(
    "change, code",
    [
        ("git rm features/words.txt", "missing-file"),
        ("git rm --cached features/words.txt", "missing-file"),
        ("git mv features/words.txt words.txt", "missing-file"),
        ("echo cat >> features/words.txt && git add features", "repeated-word"),
    ],
)
def test_the_hook_stops_a_commit_that_breaks_the_spec(hooked, change, code):
    hooked(f"{change} && git commit -m change").fails(1, code)


def test_the_hook_sees_what_commit_all_stages(hooked):
    hooked("rm features/words.txt && git commit --all -m change").fails(1, "missing-file")


def test_the_hook_passes_other_commits_and_leaves_nothing_behind(hooked, featcol):
    commit(hooked, "touch README").ok()
    assert list((featcol.folder / "temporary files").iterdir()) == []
