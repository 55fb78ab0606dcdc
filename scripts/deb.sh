#!/usr/bin/env bash
# Build featcol in FOLDER, and pack it as FOLDER/featcol_VERSION_ARCHITECTURE.deb. Whoever
# builds the package is its maintainer: DEBFULLNAME and DEBEMAIL, or else git's user.
#
# usage: scripts/deb.sh FOLDER
set -euo pipefail
cd "$(dirname "$0")/.."
umask 022

folder=${1:?usage: scripts/deb.sh FOLDER}
name=${DEBFULLNAME:-$(git config user.name 2>/dev/null || echo Local build)}
address=${DEBEMAIL:-$(git config user.email 2>/dev/null || echo root@localhost)}

# Debian's CFLAGS are left out, since their -O2 would replace the release's -O3.
export DEB_BUILD_MAINT_OPTIONS=hardening=+bindnow
if [[ ! -e $folder/build.ninja ]]; then
    CPPFLAGS=$(dpkg-buildflags --get CPPFLAGS) LDFLAGS=$(dpkg-buildflags --get LDFLAGS) \
        meson setup "$folder" -Dtests=false
fi
meson configure "$folder" --prefix=/usr
meson compile -C "$folder"
read -r _ version _ < <("$folder/featcol" --version)

rm -rf "$folder/package" "$folder"/*.{buildinfo,changes,deb}
cp -r packaging "$folder/package"
cd "$folder/package"
control=$(<debian/control)
echo "${control/@MAINTAINER@/"$name <$address>"}" >debian/control
cat >debian/changelog <<END
featcol ($version) unstable; urgency=medium

  * Built from the sources of featcol $version.

 -- $name <$address>  $(date --rfc-email ${SOURCE_DATE_EPOCH:+"--date=@$SOURCE_DATE_EPOCH"})
END
DEB_BUILD_OPTIONS=noautodbgsym dpkg-buildpackage --build=binary --no-sign --no-pre-clean
