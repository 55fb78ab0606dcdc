#!/usr/bin/env bash
# Build featcol in FOLDER, and pack it as FOLDER/featcol_VERSION_ARCHITECTURE.deb.
# DEBFULLNAME and DEBEMAIL name the package's maintainer.
#
# usage: scripts/deb.sh FOLDER
set -euo pipefail
cd "$(dirname "$0")/.."
umask 022

folder=${1:?usage: scripts/deb.sh FOLDER}
[[ -e $folder/build.ninja ]] || meson setup "$folder" --prefix=/usr
meson compile -C "$folder"
cd "$folder"

# Debian's tools expect the layout of a source package.
root=debian/featcol
rm -rf debian
meson install --quiet --strip --destdir "$PWD/$root"
gzip -9n "$root/usr/share/man/man1/featcol.1"
mv "$root/usr/share/zsh/"{site-functions,vendor-completions}
mkdir "$root/DEBIAN"
(cd "$root" && find usr -type f -exec md5sum {} + | sort -k2 >DEBIAN/md5sums)

touch debian/control
library=$(find "$root/usr/lib" -type f -name 'libfeatcol.so.*')
chmod 644 "$library"
depends=$(dpkg-shlibdeps -O "$root/usr/bin/featcol" "$library")
read -r _ version _ < <("$root/usr/bin/featcol" --version)
echo "libfeatcol 0 featcol (>= $version)" >"$root/DEBIAN/shlibs"
echo "activate-noawait ldconfig" >"$root/DEBIAN/triggers"

cat >"$root/DEBIAN/control" <<END
Package: featcol
Version: $version
Architecture: $(dpkg --print-architecture)
Maintainer: ${DEBFULLNAME:-Local build} <${DEBEMAIL:-root@localhost}>
Installed-Size: $(du -sk --apparent-size "$root/usr" | cut -f1)
Depends: ${depends#shlibs:Depends=}
Suggests: bash-completion, python3
Section: science
Priority: optional
Description: turn CSV into tensors, with the ids of TensorFlow's feature columns
 featcol applies a JSON spec of hashed, bucketized, crossed and embedded
 features to CSV files, and writes tensors for NumPy, PyTorch, TensorFlow and
 other readers. A C library that serves the same features, and a driver for
 Spark, are included.
END
dpkg-deb --root-owner-group --build "$root" "$PWD"
