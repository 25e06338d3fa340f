#!/bin/sh
# Puts another architecture's libzstd.a and headers in a folder, or for "source" zstd's lib/. It uses an apt state
# of its own, so it needs no root and leaves the system's packages and architectures as they are.
# Usage: unpack-zstd.sh DEBIAN_ARCHITECTURE|source FOLDER
set -eu

architecture=${1:?usage: unpack-zstd.sh DEBIAN_ARCHITECTURE|source FOLDER}
mkdir -p "${2:?usage: unpack-zstd.sh DEBIAN_ARCHITECTURE|source FOLDER}"
folder=$(cd "$2" && pwd)
if [ -f "$folder/libzstd.a" ] || [ -d "$folder/lib" ]; then
    exit 0
fi

echo "Downloading zstd ($architecture) into $2"
state=$folder/apt
rm -rf "$state"
mkdir -p "$state/lists/partial" "$state/cache/archives/partial"
: >"$state/status"
cat >"$state/apt.conf" <<END
#clear APT::Update;
APT::Sandbox::User "$(id -un)";
Acquire::Languages "none";
Dir::Cache "$state/cache";
Dir::State::Lists "$state/lists";
Dir::State::status "$state/status";
END

use_sources() {
    echo "Dir::Etc::SourceList \"$1\"; Dir::Etc::SourceParts \"$2\";" >>"$state/apt.conf"
}

# An archive that lacks something fails the update, though another may have zstd.
update() {
    cd "$state"
    apt-get -c apt.conf -qq update || true
}

unpack_library() {
    echo "#clear APT::Architectures; APT::Architecture \"$architecture\"; APT::Architectures { \"$architecture\"; };" \
        >>"$state/apt.conf"
    [ -z "${CROSS_APT_SOURCES:-}" ] || use_sources "$(realpath "$CROSS_APT_SOURCES")" -
    update
    if ! apt-get -c apt.conf -qq download libzstd-dev; then
        echo "error: apt has no libzstd-dev for $architecture. Ubuntu keeps other architectures in its ports" \
            "archive: set CROSS_APT_SOURCES to a sources.list that names it." >&2
        exit 1
    fi
    dpkg-deb --extract libzstd-dev_*.deb .
    cp usr/include/*.h "$folder"
    mv usr/lib/*/libzstd.a "$folder"
}

# From the system's own list of archives, with their sources in place of their binaries.
unpack_source() {
    mkdir "$state/sources"
    for list in /etc/apt/sources.list /etc/apt/sources.list.d/*; do
        [ ! -f "$list" ] ||
            sed 's/^deb[[:space:]]/deb-src /; s/^Types:.*/Types: deb-src/' "$list" >"$state/sources/${list##*/}"
    done
    use_sources /dev/null "$state/sources"
    update
    # Only upstream's tarball is used. Security updates share it, but their mirrors do not always hold sources.
    oldest=$(apt-cache -c apt.conf showsrc libzstd | sed -n 's/^Version: //p' | sort -V | head -1)
    if ! apt-get -c apt.conf -qq source --download-only "libzstd=$oldest"; then
        echo "error: apt has no source package of libzstd" >&2
        exit 1
    fi
    tar -xf libzstd_*.orig.tar.?z --strip-components=1
    mv lib "$folder"
}

if [ "$architecture" = source ]; then unpack_source; else unpack_library; fi
cd "$folder"
rm -rf "$state"
