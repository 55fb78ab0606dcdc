#!/usr/bin/env bash
# Run tests/python on the package that was built beside $FEATCOL.
#
# usage: scripts/test-python.sh [PYTEST_ARGUMENT...]
set -euo pipefail
cd "$(dirname "$0")/.."

# Python itself is not built with a sanitizer, so that runtime must be loaded first. C++'s is needed
# with it, for the libraries that throw. Python frees little at exit, so leaks are left to the C tests.
case ${FEATCOL_SANITIZER:-} in
address) export ASAN_OPTIONS=${ASAN_OPTIONS:-}:detect_leaks=0 && runtime=libasan.so ;;
thread) runtime=libtsan.so ;;
esac
preload=${runtime:+$(cc -print-file-name="$runtime") $(cc -print-file-name=libstdc++.so)}
LD_PRELOAD=$preload exec /usr/bin/python3 -m pytest tests/python "$@"
