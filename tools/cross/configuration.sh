#!/bin/sh
# Builds and checks one configuration of test-cross.sh, and prints a line of its result.
# Usage: configuration.sh BUILD_FOLDER check|load NAME COMPILER RUNNER ARCHITECTURE FLAG...
# `check` leaves snapshots in its folder. `load` takes those in the folders that $SNAPSHOTS lists.
set -eu

root=$1 action=$2 name=$3 compiler=$4 runner=$5 architecture=$6
shift 6
flags=$*
folder=$root/$name
program=$folder/verify
[ "$name" != default ] || program=$(dirname "$root")/verify

# One at a time, since two configurations may want the same.
unpack_zstd() {
    flock "$root/zstd-$1.lock" tools/scripts/unpack-zstd.sh "$1" "$root/zstd-$1"
}

# Alone in a folder, since this machine's other headers must stay out of the way.
copy_xxhash() {
    mkdir -p "$folder/include"
    cp -u "$(echo '#include <xxhash.h>' | cc -M -x c - | grep -o '[^ ]*/xxhash\.h' | head -1)" "$folder/include"
}

build_with_make() {
    includes='' libraries='' system='-lzstd -pthread' archiver=ar
    if [ "$architecture" != - ]; then
        unpack_zstd "$architecture" || return 1
        includes="-isystem $root/zstd-$architecture" libraries="-static -L$root/zstd-$architecture"
    elif [ "$runner" = node ]; then
        copy_xxhash || return 1
        includes="-isystem $folder/include" libraries=-Wl,-z,stack-size=1048576 system=-lc archiver=llvm-ar
    fi
    MAKEFLAGS='' "${MAKE:-make}" -j"${JOBS:-2}" BUILD="$folder" CC="$compiler" WARNINGS="${WARNINGS:-}" \
        CFLAGS="$flags" CPPFLAGS="$includes" LDFLAGS="$libraries" SYSTEM_LIBS="$system" AR="$archiver" "$program"
}

# MinGW builds a DLL. clang-cl builds a static library, and takes what MSVC would refuse as an error.
build_for_windows() {
    unpack_zstd source && copy_xxhash || return 1
    if [ "$compiler" = clang-cl ]; then
        tools/cross/msvc/check-words.sh "$folder" || return 1
        set -- --toolchain "$PWD/tools/cross/msvc/toolchain.cmake" -DWARNINGS="/clang:-pedantic-errors -Werror=vla \
            -Wno-empty-translation-unit -Wno-language-extension-token -Werror=implicit-function-declaration"
    else
        set -- --toolchain "$PWD/tools/cross/mingw.cmake" -DBUILD_SHARED_LIBS=ON -DWARNINGS="${WARNINGS:-}"
    fi
    # With ZSTD_NO_INLINE zstd compiles in a fraction of the time.
    cmake -S tools/cross -B "$folder" -G Ninja "$@" -DCMAKE_BUILD_TYPE=None -DCMAKE_C_FLAGS="$flags -DZSTD_NO_INLINE" \
        -DCMAKE_RUNTIME_OUTPUT_DIRECTORY="$(realpath "$folder")" \
        -DFETCHCONTENT_SOURCE_DIR_ZSTD="$(realpath "$root/zstd-source")" \
        -DFETCHCONTENT_SOURCE_DIR_XXHASH="$(realpath "$folder/include")" &&
        cmake --build "$folder" -j "${JOBS:-2}" &&
        flock -o "$root/wine.lock" wineboot
}

build() {
    if [ "$name" = default ]; then
        "${MAKE:-make}" --no-print-directory -j"${JOBS:-2}" "$program"
    elif [ "$runner" = wine ]; then
        build_for_windows
    else
        build_with_make
    fi
}

run() {
    case $runner in
    -) set -- "$program" "$@" ;;
    node) set -- node --no-warnings tools/cross/wasm-host.mjs "$program" "$@" ;;
    wine) set -- wine "$program.exe" "$@" ;;
    *) set -- "$runner" "$program" "$@" ;;
    esac
    timeout --foreground --verbose 300 "$@"
}

# The checks below show that the program can fail.
must_fail() {
    status=0
    run "$@" >"$folder/refusal" || status=$?
    [ $status = 1 ] || echo "error: \`verify $*\` gave exit status $status, not 1"
    [ $status = 1 ]
}

refuses_a_flipped_bit() {
    middle=$(($(wc -c <"$1") / 2))
    byte=$(od -An -tu1 -j "$middle" -N1 "$1")
    {
        head -c "$middle" "$1"
        printf '%b' "\\0$(printf %o $((byte ^ 1)))"
        tail -c +$((middle + 2)) "$1"
    } >"$folder/damaged.idr"
    must_fail play all "$folder/damaged.idr"
}

refuses_a_wrong_last_hash() {
    rm -rf "$folder/altered"
    cp -R "$folder/snapshots" "$folder/altered"
    sed -i "\$y/0123456789abcdef/123456789abcdef0/" "$folder/altered/${1##*/}.delta.hashes"
    must_fail load "$folder/altered" "$1"
}

check() {
    rm -rf "$folder/snapshots"
    mkdir "$folder/snapshots"
    build && run play all "$@" >"$folder/results" && refuses_a_flipped_bit "$1" || return 1
    summary="$# recordings on $(cut -d' ' -f1 "$folder/results" | uniq | xargs)"
    case $flags in
    *IDEM_EMULATE_AVX512*) grep -q '^avx512' "$folder/results" || return 1 ;;
    esac
    for answers in tests/frozen/*/answers.txt; do
        run frozen "${answers%/*}" || return 1
    done
    summary="$summary; frozen sets"
    if [ "$runner" != node ]; then
        run threads || return 1
        summary="$summary; threads"
    fi
    run save "$folder/snapshots" "$@" && refuses_a_wrong_last_hash "$1"
}

load() {
    for saved in $SNAPSHOTS; do
        run load "$saved" "$@" || return 1
    done
    summary="goes on from the snapshots and deltas of all"
}

mkdir -p "$folder"
: >"$folder/results"
start=$(date +%s)
if "$action" "$RECORDINGS"/*.idr >"$folder/log" 2>&1 </dev/null; then
    printf 'ok      %-20s %4s s  %s\n' "$name" $(($(date +%s) - start)) "$summary"
else
    echo "FAILED  $name"
    grep -hvE '^(CC|AR|LINK|--|\[[0-9/]+\]) ' "$folder/log" "$folder/results" || true
    exit 1
fi
