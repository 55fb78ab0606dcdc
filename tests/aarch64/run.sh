#!/usr/bin/env bash
# Cross-compile for aarch64 and run the unit tests, the conformance cases and the release's cases
# under qemu-user, with the NEON scanner. Then check that both architectures write the same bytes
# for the samples.
#
# Debian's arm64 libraries are unpacked into a cache, not installed: some of their packages cannot
# stand beside the native ones.
#
# usage: tests/aarch64/run.sh NATIVE_FEATCOL
set -euo pipefail
native=$(realpath "$1")
cd "$(dirname "$0")/../.."

build=$PWD/build-aarch64
converters=usr/lib/aarch64-linux-gnu/gconv
mapfile -t libraries < <(grep -E '^[^#]+-dev$' scripts/packages/build.txt)
libraries+=(check libstdc++6)
root=${XDG_CACHE_HOME:-$HOME/.cache}/featcol/aarch64-$(sha256sum <<<"${libraries[*]}" | cut -c1-8)

unpack_libraries() {
    local state=$root/apt package
    echo "Unpacking Debian's arm64 builds into $root: ${libraries[*]}" >&2
    mkdir -p "$state/lists/partial" "$state/archives/partial"
    : >"$state/status"
    local apt=(apt-get -qq -o APT::Architecture=arm64 -o APT::Architectures=arm64
        -o "APT::Sandbox::User=$(id -un)" -o "Dir::State=$state" -o "Dir::State::status=$state/status"
        -o "Dir::Cache=$state")
    "${apt[@]}" update
    "${apt[@]}" install --yes --download-only --no-install-recommends "${libraries[@]}"
    for package in "$state"/archives/{lib,zlib,check}*.deb; do
        # The C and C++ runtimes come with the cross compiler, but for iconv's modules.
        [[ $package =~ /lib(c6|c-dev|stdc\+\+|gcc) ]] || dpkg-deb --extract "$package" "$root"
    done
    dpkg-deb --fsys-tarfile "$state"/archives/libc6_*.deb | tar -x -C "$root" "./$converters"
    # A development link such as libz.so is absolute, and so points outside this folder.
    find "$root/usr/lib" -maxdepth 2 -lname '/*' | while read -r link; do
        ln -sf "$root$(readlink "$link")" "$link"
    done
    rm -r "$state"
    : >"$root/.complete"
}

write_cross_file() {
    cat <<EOT
[constants]
includes = ['-isystem', '$root/usr/include', '-isystem', '$root/usr/include/aarch64-linux-gnu']
links = ['-L$root/usr/lib/aarch64-linux-gnu', '-Wl,-rpath-link,$paths']

[binaries]
c = 'aarch64-linux-gnu-gcc'
cpp = 'aarch64-linux-gnu-g++'
ar = 'aarch64-linux-gnu-ar'
strip = 'aarch64-linux-gnu-strip'
pkgconfig = 'pkg-config'
exe_wrapper = '$build/emulate'

[properties]
sys_root = '$root'
pkg_config_libdir = '$root/usr/lib/aarch64-linux-gnu/pkgconfig'

[built-in options]
c_args = includes
cpp_args = includes
c_link_args = links
cpp_link_args = links

[host_machine]
system = 'linux'
cpu_family = 'aarch64'
cpu = 'aarch64'
endian = 'little'
EOT
}

write_script() {
    printf '#!/bin/sh\nexec %s "$@"\n' "$2" >"$1"
    chmod +x "$1"
}

[[ -e $root/.complete ]] || unpack_libraries
paths=$root/usr/lib/aarch64-linux-gnu:$root/lib/aarch64-linux-gnu
mkdir -p "$build/bin"
write_script "$build/emulate" \
    "qemu-aarch64 -L /usr/aarch64-linux-gnu -E 'LD_LIBRARY_PATH=$paths' -E 'GCONV_PATH=$root/$converters'"
write_script "$build/bin/featcol" "'$build/emulate' '$build/featcol'"
if [[ ! -e $build/build.ninja ]]; then
    write_cross_file >"$build/cross.ini"
    meson setup "$build" --cross-file "$build/cross.ini"
fi
ninja -C "$build" featcol tests/unit/unit_tests

"$build/bin/featcol" --version | grep neon
"$build/emulate" "$build/tests/unit/unit_tests"
FEATCOL=$build/bin/featcol /usr/bin/python3 -m pytest -q -n auto tests/cli/test_{conformance,released}.py

for job in census:census.csv criteo_hash:criteo.tsv movielens:movielens.csv avazu:avazu.csv; do
    "$native" run "specs/${job%:*}.json" "data/${job#*:}" -q -o "$build/native"
    "$build/bin/featcol" run "specs/${job%:*}.json" "data/${job#*:}" -q -o "$build/emulated"
    diff -r "$build/native" "$build/emulated"
    echo "${job%:*}: the same bytes on $(uname -m) and aarch64"
done
