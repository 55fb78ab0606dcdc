#!/usr/bin/env bash
# Install the Debian packages of each GROUP that are missing. A group is scripts/packages/GROUP.txt.
#
# usage: scripts/setup.sh GROUP...
set -euo pipefail

if (($# == 0)); then
    echo "usage: $0 GROUP..." >&2
    exit 2
fi

wanted=()
for group in "$@"; do
    list=$(sed 's/#.*//' "$(dirname "$0")/packages/$group.txt")
    read -r -d '' -a packages <<<"$list" || true
    wanted+=("${packages[@]}")
done

# They may well be there under other names, so the build goes on and says what it cannot find.
if ! command -v apt-get >/dev/null || ! command -v dpkg-query >/dev/null; then
    echo "This is not Debian, so nothing is installed. You need your system's packages for:" >&2
    printf '  %s\n' "${wanted[@]}" >&2
    exit 0
fi

installed=$(dpkg-query --show --showformat='${Package} ${db:Status-Status}\n')
missing=()
for package in "${wanted[@]}"; do
    grep -qxF "$package installed" <<<"$installed" || missing+=("$package")
done
((${#missing[@]})) || exit 0

apt=(env DEBIAN_FRONTEND=noninteractive apt-get -qq -o DPkg::Lock::Timeout=300)
if (($(id -u) != 0)); then
    if ! command -v sudo >/dev/null; then
        echo "Packages are missing, and there is no sudo. Run this as root, then try again:" >&2
        echo "  apt-get install ${missing[*]}" >&2
        exit 1
    fi
    apt=(sudo "${apt[@]}")
fi

echo "Installing with apt-get: ${missing[*]}" >&2
"${apt[@]}" update >&2
"${apt[@]}" install --yes --no-install-recommends "${missing[@]}" >&2
