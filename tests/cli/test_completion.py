"""The man page and the completions that the build writes, held against --help in real shells."""

import re
import subprocess

import pytest
from support import BINARY, TIMEOUT

SHARE = BINARY.parent / "share"

# zsh completes only in its line editor, which needs a terminal. The stand-in for compadd prints
# each match.
ZSH_AT_A_TERMINAL = r"""
zmodload zsh/zpty
zpty shell zsh -f -i
zpty -w shell "fpath=(${(q)1} \$fpath); autoload compinit; compinit -C -d ${(q)3}"
zpty -w shell 'compadd() { local -a found; [[ $* == *-[OAD]\ * ]] ||
    builtin compadd -A found "$@"; print -rl "" MATCH=$^found; builtin compadd "$@" }'
zpty -w shell 'finish() { _main_complete; print FINI""SHED }'
zpty -w shell 'zle -C finish complete-word finish; bindkey "^I" finish'
zpty -n -w shell "$2"$'\t'
zpty -r shell seen '*FINISHED*'
print -r -- $seen
zpty -d shell
"""

# With no words and the default left on, readline offers files.
BASH_AS_READLINE_CALLS_IT = """
source "$1"
shift
COMP_WORDS=("$@") COMP_CWORD=$(($# - 1)) offers_files=1
compopt() { offers_files=; }
$(complete -p featcol | sed 's/.*-F \\([^ ]*\\).*/\\1/') featcol "${@: -1}" "${@: -2:1}"
[[ -z $offers_files ]] || COMPREPLY=("${@: -1}"*)
printf 'MATCH=%s\\n' "${COMPREPLY[@]}"
"""


def output_of(*command, cwd=None):
    done = subprocess.run(command, cwd=cwd, capture_output=True, text=True, timeout=TIMEOUT)
    assert (done.returncode, done.stderr) == (0, "")
    return done.stdout


@pytest.fixture(params=["bash", "zsh"])
def complete(request, tmp_path):
    dump = tmp_path.parent / "zcompdump"  # saves reading all of zsh's completions each time

    def offered(line):
        if request.param == "zsh":
            command = ["zsh", "-fc", ZSH_AT_A_TERMINAL, "zsh", SHARE, line, dump]
        else:
            words = line.replace("=", " = ").split(" ")
            command = ["bash", "-c", BASH_AS_READLINE_CALLS_IT, "bash", SHARE / "featcol", *words]
        return set(re.findall(r"^MATCH=(\S+)", output_of(*command, cwd=tmp_path), re.M))

    return offered


@pytest.fixture(scope="module")
def helps():
    commands = re.findall(r"^  ([a-z]+)  ", output_of(BINARY, "--help"), re.M)
    assert "run" in commands
    return {command: output_of(BINARY, command, "--help") for command in commands}


def options_in(help_text):
    return set(re.findall(r"^  (?:-\w,|   ) (--[\w-]+)", help_text, re.M))


def test_commands_are_completed(complete, helps):
    assert complete("featcol ") - {"--help", "--version"} == set(helps)
    assert complete("featcol ru") == {"run"}
    assert complete("featcol --v") == {"--version"}


def test_every_option_is_completed(complete, helps):
    for command, text in helps.items():
        assert complete(f"featcol {command} --") == options_in(text)


def test_values_and_files_are_completed(complete, tmp_path):
    (tmp_path / "spec.json").touch()
    assert complete("featcol run --on-error ") == {"fail", "skip"}
    assert complete("featcol run --on-error=s") == {"skip"}
    assert complete("featcol run sp") == {"spec.json"}
    assert complete("featcol run -o sp") == {"spec.json"}
    assert complete("featcol run --threads sp") == set()


def test_the_man_page_says_all_that_help_does(helps):
    page = output_of("groff", "-man", "-ww", "-Tutf8", "-P-cbou", SHARE / "featcol.1")
    page = "".join(page.split())
    for text in helps.values():
        for line in text.splitlines():
            assert "".join(line.split()).removeprefix("usage:").removeprefix("Options:") in page
