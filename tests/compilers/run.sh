#!/usr/bin/env bash
# Build with the oldest GCC that docs/install.md names, and with clang, with warnings as errors. Each
# build must pass the conformance cases.
#
# usage: tests/compilers/run.sh
set -euo pipefail
cd "$(dirname "$0")/../.."

check() {
    local c=$1 cpp=$2 build=$PWD/build-$1
    [[ -e $build/build.ninja ]] || CC=$c CXX=$cpp meson setup "$build" -Dwerror=true
    meson compile -C "$build" featcol:executable featcol:shared_library
    FEATCOL=$build/featcol "${PYTHON:-/usr/bin/python3}" -m pytest -q tests/cli/test_conformance.py
}

check gcc-11 g++-11
check clang clang++
