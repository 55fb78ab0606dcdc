#!/usr/bin/env bash
# Print the folder of a conda-forge environment, making it first if need be.
# Its packages are listed in scripts/environments/NAME.txt.
#
# usage: "$(scripts/environment.sh NAME)/bin/python" ...
set -euo pipefail

if (($# != 1)); then
    echo "usage: $0 NAME" >&2
    exit 2
fi

list=$(sed 's/#.*//' "$(dirname "$0")/environments/$1.txt")
read -r -d '' -a packages <<<"$list" || true

# The list is part of the name, so a changed list gets a new environment and checkouts can share.
cache=${XDG_CACHE_HOME:-$HOME/.cache}/featcol
prefix=$cache/$1-$(sha256sum <<<"${packages[*]}" | cut -c1-8)

mkdir -p "$cache"
exec 9>"$prefix.lock"
flock 9

if [[ ! -e $prefix/.complete ]]; then
    if ! command -v micromamba >/dev/null; then
        echo "This needs micromamba, to install from conda-forge: ${packages[*]}" >&2
        echo "Put micromamba on PATH (see the Mamba project's documentation), then try again." >&2
        exit 1
    fi
    echo "Installing from conda-forge into $prefix: ${packages[*]}" >&2
    rm -rf "$prefix"
    micromamba create --quiet --yes --prefix "$prefix" --override-channels --channel conda-forge \
        "${packages[@]}" >&2
    touch "$prefix/.complete"
fi
echo "$prefix"
