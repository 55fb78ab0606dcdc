#!/usr/bin/env bash
# Build the libFuzzer targets, and run each for SECONDS from a fixed seed. What they learn, and any
# input that breaks one, is kept under build-fuzz/.
#
# usage: tests/fuzz/run.sh SECONDS [TARGET...]
set -euo pipefail
cd "$(dirname "$0")/../.."

seconds=$1
targets=("${@:2}")
((${#targets[@]})) || targets=(csv spec expr npy)
build="build-fuzz"

if [[ ! -e $build/build.ninja ]]; then
    sanitizers="-fsanitize=address,undefined -fno-sanitize-recover=all"
    CC=clang CXX=clang++ CFLAGS="$sanitizers -fsanitize=fuzzer-no-link" CXXFLAGS=$sanitizers \
        LDFLAGS=$sanitizers meson setup $build -Dfuzz=true -Dbuildtype=debugoptimized \
        -Doptimization=1 -Db_lundef=false
fi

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
        for file in tests/conformance/*/*/spec.json tests/fuzz/spec.seed.json; do
            tr -d ' \n' <"$file" >"$corpus/seed-$count"
            count=$((count + 1))
        done
        ;;
    expr)
        while read -r line; do
            printf %s "$line" >"$corpus/seed-$count"
            count=$((count + 1))
        done <tests/fuzz/expr.seeds
        ;;
    npy)
        for file in tests/conformance/*/*/*.npy; do
            cp "$file" "$corpus/seed-$((count++))"
        done
        ;;
    esac
}

for target in "${targets[@]}"; do
    ninja -C $build "tests/fuzz/fuzz_$target"
    seed_corpus "$target" "$build/corpus/$target"
    log=$build/$target.log
    if ! "$build/tests/fuzz/fuzz_$target" "$build/corpus/$target" -seed=1 -max_len=2048 -timeout=60 \
        -max_total_time="$seconds" -artifact_prefix="$build/$target-" >"$log" 2>&1; then
        tail -n 60 "$log"
        exit 1
    fi
    echo "fuzz $target: $(tail -n 1 "$log")"
done
