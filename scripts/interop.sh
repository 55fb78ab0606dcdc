#!/usr/bin/env bash
# Run the tests in each folder tests/interop/NAME with pytest in the conda-forge environment NAME,
# after installing the Debian packages of the group NAME if there is one.
# ENVIRONMENTS="spark tensorflow" picks folders.
#
# usage: scripts/interop.sh [PYTEST_ARGUMENT...]
set -euo pipefail
cd "$(dirname "$0")/.."

all=$(find tests/interop -mindepth 2 -name 'test_*.py' | cut -d/ -f3 | sort -u)
status=0
for name in ${ENVIRONMENTS:-$all}; do
    if [[ -e scripts/packages/$name.txt ]]; then
        scripts/setup.sh "$name"
    fi
    prefix=$(scripts/environment.sh "$name")
    workers=()
    if grep -qx pytest-xdist "scripts/environments/$name.txt"; then
        workers=(--numprocesses auto --maxprocesses 8)
    fi
    PATH=$prefix/bin:$PATH python -m pytest "${workers[@]}" "tests/interop/$name" "$@" || status=1
done
exit "$status"
