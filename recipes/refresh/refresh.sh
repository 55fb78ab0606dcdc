#!/usr/bin/env bash
# Take in one day's rows. STORE/current then has the fitted spec to train and serve with. A day that
# fails a check leaves that as it was, and writes STORE/report.html.
#
# usage: refresh.sh STORE FILE
set -euo pipefail

store=$1 rows=$2
current=$store/current
next=$store/next
day=days/$(basename -- "$rows")

# Encodings change with every refresh, so they cannot be compared. The ids that they read are.
drift_gates=(--max-drift 0.2 --max-drift item_views=inf)
gates=(--max-missing 0.01 --max-missing price=0.1 --max-oov 0.1 --max-oov query=0.6)

check_day() {
    featcol check "$current/fitted/spec.json" --data "$rows" "$@"
}

if [[ -e $store/$day ]]; then
    echo "$rows has been taken in already, and must not be counted twice" >&2
    exit 2
fi
mkdir -p -- "$next" "$store/days"
if [[ -e $current ]]; then
    if [[ -e $current/baseline.json ]]; then
        gates+=(--baseline "$current/baseline.json" "${drift_gates[@]}")
    fi
    if ! check_day "${gates[@]}"; then
        check_day "${gates[@]}" --format html >"$store/report.html" 2>/dev/null || true
        echo "see $store/report.html" >&2
        exit 1
    fi
    # The baseline is made before the fit sees these rows. Afterwards none would be unknown.
    check_day --format json >"$next/baseline.json"
    featcol fit "$current/fitted/spec.json" "$rows" --extend -o "$next/fitted"
    featcol check "$next/fitted/spec.json" --against "$current/fitted/spec.json" --allow append
else
    featcol fit "$(dirname "$0")/spec.json" "$rows" -o "$next/fitted"
fi
mv -- "$next" "$store/$day"
ln -sfn -- "$day" "$current"
