#!/usr/bin/env bash
# Run every formatter and linter on the FILEs, or on the whole tree, and fail if any of them does.
# clang-tidy reads the compile commands in $BUILD and $ARROW_BUILD. Paths are relative to the top
# of the tree.
#
# usage: scripts/lint.sh [FILE...]
set -euo pipefail
cd "$(dirname "$0")/.."

# For the whole tree, the analyser gets a third of its usual steps in each function, to save time.
analyser=()
if (($#)); then
    files=("$@")
else
    analyser=("--extra-arg="{-Xclang,-analyzer-config,-Xclang,max-nodes=75000})
    mapfile -t files < <(git ls-files --cached --others --exclude-standard)
fi

c_files=() c_sources=() arrow_sources=() python_files=() python_sources=() shell_files=()
for file in "${files[@]}"; do
    (($#)) || [[ -e $file ]] || continue # deleted, but still in git's index
    case $file in
    src/arrow/*.cc) c_files+=("$file") arrow_sources+=("$file") ;;
    *.c | *.cc | *.cpp) c_files+=("$file") c_sources+=("$file") ;;
    *.h | *.hh) c_files+=("$file") ;;
    tests/*.py) python_files+=("$file") ;;
    *.pyi) python_files+=("$file") ;;
    *.py) python_files+=("$file") python_sources+=("$file") ;;
    *.sh | *.bash | .ci/run) shell_files+=("$file") ;;
    esac
done

failed=()
check() {
    echo "== $1"
    "${@:2}" || failed+=("$1")
}

# shellcheck disable=SC2317 # called through check
clang_tidy() {
    # The compile commands are gcc's. The filter drops the count of warnings in system headers.
    printf '%s\0' "${@:2}" |
        xargs -0 -n 1 -P "$(nproc)" clang-tidy --quiet -p "$1" "${analyser[@]}" \
            --extra-arg=-Wno-unknown-warning-option 2>&1 |
        sed -E '/^[0-9]+ warnings? generated\.$/d'
}

if ((${#c_files[@]})); then
    check clang-format clang-format --dry-run --Werror "${c_files[@]}"
fi
if ((${#c_sources[@]})); then
    check clang-tidy clang_tidy "${BUILD:-build}" "${c_sources[@]}"
fi
if ((${#arrow_sources[@]})); then
    check "clang-tidy with Arrow" clang_tidy "${ARROW_BUILD:-build-arrow}" "${arrow_sources[@]}"
fi
if ((${#python_files[@]})); then
    ruff=$(scripts/environment.sh lint)/bin/ruff
    check "ruff check" "$ruff" check "${python_files[@]}"
    check "ruff format" "$ruff" format --diff "${python_files[@]}"
fi
if ((${#python_sources[@]})); then
    check mypy /usr/bin/python3 -m mypy "${python_sources[@]}"
fi
if ((${#shell_files[@]})); then
    check shellcheck shellcheck "${shell_files[@]}"
fi

if ((${#failed[@]})); then
    printf 'failed: %s\n' "${failed[@]}" >&2
    exit 1
fi
