#!/usr/bin/env bash
# Take in one day's rows. STORE/current then has the fitted spec to train and serve with. A day that
# fails a check leaves that as it was, and writes STORE/report.html. To take it in all the same, add
# a gate that lets it pass, such as --max-drift price=inf.
#
# usage: refresh.sh STORE FILE [GATE...]
set -euo pipefail

store=$1 rows=$2
current=$store/current next=$store/next
checksum=$(sha256sum <"$rows" | cut -c 1-16)
day=days/$(date +%F)-$checksum

# Encodings change with every refresh, so they cannot be compared. The ids that they read are.
gates=(--max-drift 0.2 --max-drift item_views=inf)
gates+=(--max-missing 0.01 --max-missing price=0.1 --max-oov 0.1 --max-oov query=0.6)
if [[ -e $current/first ]]; then # Its baseline is of the fit's own rows, with too few unknown words.
    gates+=(--max-drift "item,query=inf")
fi

check_day() {
    featcol check "$current/fitted/spec.json" --data "$rows" --baseline "$current/baseline.json" \
        "${gates[@]}" "$@"
}

for taken in "$store"/days/*-"$checksum"; do
    if [[ -e $taken ]]; then
        echo "$rows has been taken in already, and must not be counted twice" >&2
        exit 2
    fi
done
rm -rf -- "$next" "$store/report.html"
mkdir -p -- "$next" "$store/days"

if [[ ! -e $current ]]; then
    featcol fit "$(dirname "$0")/spec.json" "$rows" -o "$next/fitted"
    featcol check "$next/fitted/spec.json" --data "$rows" --format json >"$next/baseline.json"
    touch "$next/first"
elif check_day "${@:3}"; then
    # The next baseline is made before the fit sees these rows.
    check_day "${@:3}" --format json >"$next/baseline.json"
    featcol fit "$current/fitted/spec.json" "$rows" --extend -o "$next/fitted"
    featcol check "$next/fitted/spec.json" --against "$current/fitted/spec.json" --allow append
else
    check_day "${@:3}" --format html >"$store/report.html" 2>/dev/null || true
    echo "see $store/report.html" >&2
    exit 1
fi
mv -- "$next" "$store/$day"
ln -sfn -- "$day" "$current"
