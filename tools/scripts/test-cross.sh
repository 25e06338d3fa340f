#!/bin/sh
# Builds the library in every configuration below and verifies the committed recordings in each.
# Usage: test-cross.sh BUILD_FOLDER [WORD]    (only the configurations with the word in their name)
set -eu

root=${1:?usage: test-cross.sh BUILD_FOLDER [WORD]}
only=${2:-}
recordings=${RECORDINGS:-tests/recordings}
passed=0 failed=0

# name | compiler | lanes | emulator | Debian architecture | flags
configurations='
gcc-O0 gcc all - - -O0
gcc-O2 gcc all - - -O2
gcc-O0-no-int128 gcc all - - -O0 -DIDEM_NO_INT128
gcc-O2-no-int128 gcc all - - -O2 -DIDEM_NO_INT128
clang-O0 clang all - - -O0
clang-O2 clang all - - -O2
clang-O0-no-int128 clang all - - -O0 -DIDEM_NO_INT128
clang-O2-no-int128 clang all - - -O2 -DIDEM_NO_INT128
emulated-avx512 gcc avx512 - - -O1 -DIDEM_EMULATE_AVX512 -Wno-psabi
qemu-aarch64 aarch64-linux-gnu-gcc all qemu-aarch64 arm64 -O2
qemu-arm arm-linux-gnueabihf-gcc all qemu-arm armhf -O2
qemu-s390x s390x-linux-gnu-gcc all qemu-s390x s390x -O2
node-wasm clang all node - -O2 -msimd128 --target=wasm32-wasi -DIDEM_HOST_ZSTD
'

# The functions below work on the configuration that the loop at the end has read.
build() {
    includes='' libraries='' system='-lzstd -pthread' archiver=ar
    if [ "$architecture" != - ]; then
        zstd=$root/zstd-$architecture
        "$(dirname "$0")/unpack-zstd.sh" "$architecture" "$zstd" || return 1
        includes="-isystem $zstd" libraries="-static -L$zstd"
    elif [ "$emulator" = node ]; then
        # The host's other headers must stay out of the way.
        mkdir -p "$folder/include"
        cp "$(echo '#include <xxhash.h>' | cc -M -x c - | grep -o '[^ ]*/xxhash\.h' | head -1)" "$folder/include"
        includes="-isystem $folder/include" libraries=-Wl,-z,stack-size=1048576 system=-lc archiver=llvm-ar
    fi
    MAKEFLAGS='' "${MAKE:-make}" -j"${JOBS:-2}" BUILD="$folder" CC="$compiler" WARNINGS="${WARNINGS:-}" CFLAGS="$flags" \
        CPPFLAGS="$includes" LDFLAGS="$libraries" SYSTEM_LIBS="$system" AR="$archiver" "$folder/verify"
}

verify() {
    if [ "$emulator" = - ]; then
        "$folder/verify" "$lanes" "$@"
    elif [ "$emulator" = node ]; then
        node --no-warnings tools/cross/wasm-host.mjs "$folder/verify" "$lanes" "$@"
    else
        "$emulator" "$folder/verify" "$lanes" "$@"
    fi
}

# Shows that this verifier can fail, on a recording with one bit flipped in its middle.
refuses_damage() {
    damaged=$folder/damaged.idr
    middle=$(($(wc -c <"$1") / 2))
    byte=$(od -An -tu1 -j "$middle" -N1 "$1")
    {
        head -c "$middle" "$1"
        printf '%b' "\\0$(printf %o $((byte ^ 1)))"
        tail -c +$((middle + 2)) "$1"
    } >"$damaged"
    status=0
    verify "$damaged" || status=$?
    [ $status = 1 ] || echo "error: a damaged recording gave exit status $status, not 1"
    [ $status = 1 ]
}

set -- "$recordings"/*.idr
if [ ! -f "$1" ]; then
    echo "error: $recordings has no recordings; \`make recordings\` writes them" >&2
    exit 1
fi

while read -r name compiler lanes emulator architecture flags; do
    case $name in '') continue ;; *"$only"*) ;; *) continue ;; esac
    folder=$root/$name
    mkdir -p "$folder"
    if { build && verify "$@" >"$folder/results" && refuses_damage "$1"; } >"$folder/log" 2>&1 </dev/null; then
        printf 'ok      %-20s %s recordings on %s\n' "$name" $# "$(cut -d' ' -f1 "$folder/results" | uniq | xargs)"
        passed=$((passed + 1))
    else
        echo "FAILED  $name"
        grep -hsvE '^(CC|AR|LINK) ' "$folder/log" "$folder/results" || true
        failed=$((failed + 1))
    fi
    rm -f "$folder/results"
done <<END
$configurations
END

[ $((passed + failed)) -gt 0 ] || echo "error: no configuration has '$only' in its name" >&2
echo "cross: $passed passed, $failed failed"
[ $passed -gt 0 ] && [ $failed = 0 ]
