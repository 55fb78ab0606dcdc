#!/usr/bin/env bash
# Build the Python package with the featcol command, and pack them with the libraries that they link
# as FOLDER/featcol-VERSION-cp311-abi3-manylinux_*.whl.
#
# usage: scripts/wheel.sh FOLDER
set -euo pipefail
cd "$(dirname "$0")/.."

folder=${1:?usage: scripts/wheel.sh FOLDER}
tools=$(scripts/environment.sh wheel)/bin
bare=$(mktemp -d)
trap 'rm -r "$bare"' EXIT

# Under Debian's own Meson, which is older than 1.3, the wheel would be tagged for one Python.
export PATH=$tools:$PATH
python -m pip wheel --quiet --no-build-isolation --no-deps --no-index --wheel-dir "$bare" .
rm -f "$folder"/featcol-*.whl
auditwheel repair --wheel-dir "$folder" "$bare"/*.whl
