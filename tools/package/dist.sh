#!/bin/sh
# Packs the files that git tracks, as they are now. The same files give the same bytes. It needs GNU tar.
# Usage: dist.sh FOLDER/NAME.tar.gz
set -eu

tarball=${1:?usage: dist.sh FOLDER/NAME.tar.gz}
name=$(basename "$tarball" .tar.gz)
mkdir -p "$(dirname "$tarball")"
trap 'rm -f "$tarball.list" "$tarball.new"' EXIT

if [ -e .git ]; then
    git ls-files -z >"$tarball.list"
    time=$(git log -1 --format=%ct)
    git diff --quiet HEAD || echo "warning: $tarball holds changes that are not committed" >&2
else # in an unpacked tarball
    find . \( -path ./build -o -path "./$(dirname "$tarball")" -o -name node_modules \) -prune -o -type f -printf '%P\0' |
        LC_ALL=C sort -z >"$tarball.list"
    time=$(stat -c %Y Makefile)
fi

tar --create --file "$tarball.new" --use-compress-program 'gzip -n' --transform "s,^,$name/,S" --format gnu \
    --mtime "@$time" --owner 0 --group 0 --numeric-owner --mode u=rwX,go=rX --null --files-from "$tarball.list"
mv "$tarball.new" "$tarball"
echo "Packed $tarball."
