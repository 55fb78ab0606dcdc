#!/usr/bin/env bash
# Build the libFuzzer targets, and run each for SECONDS from a fixed seed. What they learn, and any
# input that breaks one, is kept under build-fuzz/.
#
# usage: tests/fuzz/run.sh SECONDS [TARGET...]
set -euo pipefail
cd "$(dirname "$0")/../.."

seconds=$1
targets=("${@:2}")
((${#targets[@]})) || targets=(csv spec expr npy state baseline archive import init time columns)
build="build-fuzz"

if [[ ! -e $build/build.ninja ]]; then
    sanitizers="-fsanitize=address,undefined -fno-sanitize-recover=all"
    CC=clang CXX=clang++ CFLAGS="$sanitizers -fsanitize=fuzzer-no-link" CXXFLAGS=$sanitizers \
        LDFLAGS=$sanitizers meson setup $build -Dfuzz=true -Dbuildtype=debugoptimized \
        -Doptimization=1 -Db_lundef=false
fi

featcol() {
    ninja -C $build featcol >&2
    $build/featcol "$@" --quiet
}

# Of a state that has one block, and then the empty one.
payload() {
    featcol fit tests/fuzz/state.spec.json "$@" --partial -o - | tail -c +19 | head -c -20
}

seed_states() {
    local corpus=$1 rows=$build/rows.csv
    printf '%s\n' f,i,d,w 1.5,-7,1e30,a '-3e38,9007199254740993,0,a longer word' ,2,-1,a >$rows
    payload $rows >"$corpus/seed-whole"
    { payload $rows --shard 0/2 && echo 'featcol state' && payload $rows --shard 1/2; } \
        >"$corpus/seed-shards"
    # So many distinct values that they are counted in sketches.
    { echo f,i,d,w && seq -f '%.0f,1,1,a' 8400000 8466000; } >$rows
    payload $rows >"$corpus/seed-sketch"
}

seed_archives() {
    local corpus=$1 case format
    for case in core/sparse_mixed full/casts; do
        for format in npz safetensors npy; do
            featcol run tests/conformance/$case/{spec.json,input.csv} -f $format -o $build/$format
        done
        cp $build/npz "$corpus/seed-${case#*/}.npz"
        cp $build/safetensors "$corpus/seed-${case#*/}.safetensors"
        cp $build/npy/*.npy "$corpus"
        python3 -m zipfile -c "$corpus/seed-${case#*/}-deflated.npz" $build/npy/*
    done
}

# Each file, and each column in it by itself.
seed_columns() {
    python3 - "$1" tests/cli/serialized/*.json <<'END'
import json, pathlib, sys
nodes = []
for path in sys.argv[2:]:
    json.loads(pathlib.Path(path).read_text(), object_hook=lambda node: nodes.append(node) or node)
for number, node in enumerate(nodes):
    pathlib.Path(sys.argv[1], f"seed-{number}").write_text(json.dumps(node, separators=",:"))
END
}

seed_corpus() {
    local target=$1 corpus=$2 count=0 file line
    mkdir -p "$corpus"
    case $target in
    csv)
        for file in tests/conformance/{input,refusals}/*/input.csv; do
            { cat "$file" && printf '\003\000'; } >"$corpus/seed-$count"
            count=$((count + 1))
        done
        ;;
    spec)
        for file in tests/conformance/*/*/spec.json tests/fuzz/*.seed.json; do
            tr -d ' \n' <"$file" >"$corpus/seed-$count"
            count=$((count + 1))
        done
        ;;
    expr | time)
        while read -r line; do
            printf %b "$line" >"$corpus/seed-$count"
            count=$((count + 1))
        done <"tests/fuzz/$target.seeds"
        ;;
    npy)
        for file in tests/conformance/*/*/*.npy; do
            cp "$file" "$corpus/seed-$((count++))"
        done
        ;;
    init)
        printf '\010' >"$corpus/seed-empty"
        for file in tests/conformance/*/*/input.csv data/*.?sv; do
            { head -c 2000 "$file" && printf '\010'; } >"$corpus/seed-$count"
            count=$((count + 1))
        done
        ;;
    state) seed_states "$corpus" ;;
    baseline) cp tests/stored/baseline-1/baseline.json "$corpus/seed" ;;
    archive) seed_archives "$corpus" ;;
    import) seed_columns "$corpus" ;;
    esac
}

declare -A longest=([state]=200000 [baseline]=16384 [archive]=8192 [import]=8192 [time]=128 [columns]=512)
for target in "${targets[@]}"; do
    ninja -C $build "tests/fuzz/fuzz_$target"
    seed_corpus "$target" "$build/corpus/$target"
    log=$build/$target.log
    if ! "$build/tests/fuzz/fuzz_$target" "$build/corpus/$target" -seed=1 -timeout=60 -print_funcs=0 \
        -max_len="${longest[$target]:-2048}" -max_total_time="$seconds" \
        -artifact_prefix="$build/$target-" >"$log" 2>&1; then
        tail -n 60 "$log"
        exit 1
    fi
    echo "fuzz $target: $(tail -n 1 "$log")"
done
