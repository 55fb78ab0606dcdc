#!/usr/bin/env bash
# Run the census spec on the made-up sample and show what featcol wrote.
#
# usage: scripts/demo.sh OUTPUT_FOLDER
set -euo pipefail
cd "$(dirname "$0")/.."

out=${1:?usage: scripts/demo.sh OUTPUT_FOLDER}

featcol() {
    "${FEATCOL:-build/featcol}" "$@"
}

show() {
    printf '\n$ %s\n' "$*"
    "$@"
}

show head -n 3 data/census.csv
show featcol run specs/census.json data/census.csv -o "$out"
show ls "$out"
show featcol inspect "$out"
show featcol inspect "$out" deep --slice 0:3,0:8
