#!/bin/sh
# Puts another architecture's libzstd.a and headers in a folder. It uses an apt state of its own, so it needs
# no root and leaves the system's packages and architectures as they are.
# Usage: unpack-zstd.sh DEBIAN_ARCHITECTURE FOLDER
set -eu

architecture=${1:?usage: unpack-zstd.sh DEBIAN_ARCHITECTURE FOLDER}
mkdir -p "${2:?usage: unpack-zstd.sh DEBIAN_ARCHITECTURE FOLDER}"
folder=$(cd "$2" && pwd)
[ ! -f "$folder/libzstd.a" ] || exit 0

echo "Downloading libzstd-dev for $architecture into $2"
state=$folder/apt
rm -rf "$state"
mkdir -p "$state/lists/partial" "$state/cache/archives/partial"
: >"$state/status"
cat >"$state/apt.conf" <<END
#clear APT::Architectures;
#clear APT::Update;
APT::Architecture "$architecture";
APT::Architectures { "$architecture"; };
APT::Sandbox::User "$(id -un)";
Acquire::Languages "none";
Dir::Cache "$state/cache";
Dir::State::Lists "$state/lists";
Dir::State::status "$state/status";
END
if [ -n "${CROSS_APT_SOURCES:-}" ]; then
    echo "Dir::Etc::SourceList \"$(realpath "$CROSS_APT_SOURCES")\"; Dir::Etc::SourceParts \"-\";" >>"$state/apt.conf"
fi

cd "$state"
# A source that lacks the architecture fails the update, though another may have the package.
apt-get -c apt.conf -qq update || true
if ! apt-get -c apt.conf -qq download libzstd-dev; then
    echo "error: apt has no libzstd-dev for $architecture. Ubuntu keeps other architectures in its ports" \
        "archive: set CROSS_APT_SOURCES to a sources.list that names it." >&2
    exit 1
fi
dpkg-deb --extract libzstd-dev_*.deb .
cp usr/include/*.h "$folder"
mv usr/lib/*/libzstd.a "$folder"
cd "$folder"
rm -rf "$state"
