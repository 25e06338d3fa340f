#!/bin/sh
# Builds the library in each configuration below. Each verifies the committed recordings and frozen sets, runs the
# pool's threads and saves snapshots; then each loads the snapshots of all.
# Usage: test-cross.sh BUILD_FOLDER [WORD...]    (only the configurations with one of the words in their name)
set -eu

root=${1:?usage: test-cross.sh BUILD_FOLDER [WORD...]}
shift
export RECORDINGS="${RECORDINGS:-tests/recordings}"

# Nearly all the time goes to compiling, so these cover every pair of compiler, optimisation and kind of 128-bit
# arithmetic, not every triple: 32-bit ARM and MSVC have no __int128. `default` is the ordinary build, and uses its
# objects. Only a pedantic gcc refuses, as MSVC does, a compound literal in a static initialiser. The slowest come first.
# name | compiler | runner | Debian architecture | flags
usual='
clang-O2 clang - - -O2
qemu-aarch64 aarch64-linux-gnu-gcc qemu-aarch64 arm64 -O2
wine-mingw mingw wine - -O1
node-wasm clang node - -O2 -msimd128 --target=wasm32-wasi -DIDEM_HOST_ZSTD
qemu-arm arm-linux-gnueabihf-gcc qemu-arm armhf -O1
qemu-s390x s390x-linux-gnu-gcc qemu-s390x s390x -O1
gcc-O0-avx512 gcc - - -O0 -DIDEM_EMULATE_AVX512 -Wno-psabi -std=c2x -pedantic-errors
wine-clang-cl clang-cl wine - /Od
default - - -
'
with_all='
gcc-O2 gcc - - -O2
gcc-O2-no-int128 gcc - - -O2 -DIDEM_NO_INT128
clang-O2-no-int128 clang - - -O2 -DIDEM_NO_INT128
qemu-arm-O2 arm-linux-gnueabihf-gcc qemu-arm armhf -O2
qemu-s390x-O2 s390x-linux-gnu-gcc qemu-s390x s390x -O2
wine-mingw-O2 mingw wine - -O2
wine-clang-cl-O2 clang-cl wine - /O2
gcc-O1-avx512 gcc - - -O1 -DIDEM_EMULATE_AVX512 -Wno-psabi
gcc-O0-no-int128 gcc - - -O0 -DIDEM_NO_INT128
clang-O0 clang - - -O0
clang-O0-no-int128 clang - - -O0 -DIDEM_NO_INT128
'

if ! ls "$RECORDINGS"/*.idr >/dev/null 2>&1; then
    echo "error: $RECORDINGS has no recordings; \`make recordings\` writes them" >&2
    exit 1
fi
words=$(echo "$*" | tr ' ' '|')
if ! chosen=$(echo "$usual${ALL:+$with_all}" | grep -E "^[^ ]*($words)[^ ]* "); then
    echo "error: no configuration has '$*' in its name" >&2
    exit 1
fi

# Wine gets a folder of its own and no display, and is not to offer downloads or write menus.
mkdir -p "$root"
WINEPREFIX=$(realpath "$root")/wine
export WINEPREFIX WINEDEBUG=-all WINEDLLOVERRIDES='mscoree,mshtml,winemenubuilder.exe='
unset DISPLAY WAYLAND_DISPLAY
trap '[ ! -d "$WINEPREFIX" ] || wineserver --kill || true' EXIT

# Two at a time, so that one compiles while the other downloads, links or runs.
in_each() {
    echo "$chosen" | xargs -L 1 -P $((${JOBS:-2} > 1 ? 2 : 1)) tools/cross/configuration.sh "$root" "$1"
}

# Most targets write the same bytes, and those need loading only once.
distinct_snapshots() {
    for name in $(echo "$chosen" | cut -d' ' -f1); do
        echo "$( (cd "$root/$name/snapshots" && sha256sum -- *) | sha256sum) $root/$name/snapshots"
    done | awk '!seen[$1]++ { print $3 }'
}

count=$(echo "$chosen" | wc -l)
in_each check || { echo "cross: FAILED" && exit 1; }
SNAPSHOTS=$(distinct_snapshots)
export SNAPSHOTS
echo "The $count configurations saved $(echo "$SNAPSHOTS" | wc -l) different sets of bytes."
in_each load || { echo "cross: FAILED" && exit 1; }
echo "cross: $count passed"
