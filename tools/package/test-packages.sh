#!/bin/sh
# Takes Idem in each way that a user can, outside the checkout, and builds and runs a C and a C++ program against it.
# The library is compiled twice, without optimisation: by make from the tarball, and by CMake from a git URL.
# Usage: test-packages.sh TARBALL VERSION
set -eu

tarball=$(realpath "${1:?usage: test-packages.sh TARBALL VERSION}") version=${2:?usage: test-packages.sh TARBALL VERSION}
next_major=$((${version%%.*} + 1)).0.0
work=$(mktemp -d)
source="$work/sources: new/idem-$version"
consumer=$source/tools/package/consumer
unset MAKEFLAGS MAKELEVEL BUILD PREFIX DESTDIR BINDIR LIBDIR INCLUDEDIR MANDIR
export CFLAGS=-O0 CXXFLAGS=-O0 CMAKE_GENERATOR=Ninja CMAKE_BUILD_PARALLEL_LEVEL="${JOBS:-2}" LC_ALL=C

finish() {
    status=$?
    [ $status = 0 ] || { echo "FAILED  $doing" && tail -40 "$work/log"; } >&3
    rm -rf "$work"
}

# Usage: step DESCRIPTION COMMAND...
step() {
    doing=$1
    shift
    "$@" >"$work/log" 2>&1
    echo "ok      $doing"
}

fail() {
    echo "error: $*"
    exit 1
}

# Runs a folder's two programs. All must print the same. Usage: play FOLDER static|shared
play() {
    for program in "$1/game-c" "$1/game-cpp"; do
        linked=static
        if readelf -d "$program" | grep -qF '[libidem.so.0]'; then linked=shared; fi
        [ $linked = "$2" ] || fail "$program has the $linked library"
        printed=$("$program")
        case $printed in "$version 60 "*) ;; *) fail "$program printed $printed" ;; esac
        [ "$printed" = "${first_printed:=$printed}" ] || fail "$program printed $printed, not $first_printed"
    done
}

# Usage: with_pkg_config PREFIX static|shared [--static]
with_pkg_config() {
    export PKG_CONFIG_PATH="$1/lib/pkgconfig"
    pkg-config --exact-version "$version" idem
    flags="$(pkg-config --cflags --libs ${3:+"$3"} idem) -Wall -Wextra -pedantic -Werror ${3:+-static}"
    eval "${CC:-cc} \"\$consumer/game.c\" $flags -Wl,-rpath,\"\$1/lib\" -o game-c"
    eval "${CXX:-c++} -std=c++11 \"\$consumer/game.cpp\" $flags -Wl,-rpath,\"\$1/lib\" -o game-cpp"
    play . "$2"
}

find_in() {
    folder=$1/lib/cmake/idem
    shift
    cmake -S "$consumer" -B found -Didem_DIR="$folder" -DVERSION="$version" -DIDEM_STATIC=OFF "$@"
}

# Usage: with_find_package PREFIX static|shared [OPTION]
with_find_package() {
    find_in "$1" ${3:+"$3"}
    grep -qxE "idem_DIR:[A-Z]+=$1/lib/cmake/idem" found/CMakeCache.txt || fail "another installation was found"
    cmake --build found
    play found "$2"
}

refuses_later_versions() {
    for later in "$version.1" "$next_major"; do
        if find_in "$1" -DVERSION="$later" 2>refusal; then fail "version $later was found"; fi
        grep 'compatible' refusal
    done
}

# The shared library exports the headers' functions and nothing else. The static one has no name that could clash.
exports_the_api() {
    readelf -d "$1/lib/libidem.so" | grep -F "soname: [libidem.so.0]"
    cat "$1"/include/idem/*.h | tr '\n' ' ' | grep -oE 'IDEM_API [a-z][^(;#]*\(' | grep -oE 'idem_\w+\($' |
        tr -d '(' | sort -u >declared
    nm -D --defined-only --format=just-symbols "$1/lib/libidem.so" | sort | diff declared -
    [ -f "$1/lib/libidem.a" ] || return 0
    if nm -g --defined-only --format=just-symbols "$1/lib/libidem.a" | grep -vE '^(idem_|idm_|$)|:$'; then
        fail "the static library defines those names"
    fi
}

make_in_source() {
    "${MAKE:-make}" -C "$source" -j"${JOBS:-2}" "$@"
}

# Staged, and then moved to its prefix as a package manager would.
install_tarball() {
    mkdir "$(dirname "$source")"
    tar -xzf "$tarball" -C "$(dirname "$source")"
    git -c init.defaultBranch=main init -q --bare repository
    set -- git --git-dir repository --work-tree "$source" -c user.name=Test -c user.email=test@localhost
    "$@" add --all --force
    "$@" commit -q --no-gpg-sign -m Release
    "$@" tag --no-sign "v$version"
    make_in_source install PREFIX="$made" DESTDIR="$work/stage"
    [ ! -e "$made" ] || fail "DESTDIR was ignored"
    mv "stage$made" "$made"
    [ -z "$(find stage ! -type d)" ] || fail "files lie outside the prefix"
}

runs_the_tool() {
    "$made/bin/idem" --version | grep -F "idem $version "
    "$made/bin/idem" run "$source/tests/recordings/joints2d.json" --record joints.idr
    "$made/bin/idem" verify joints.idr
    "$source/tools/package/check-manual.sh" "$made/bin/idem" "$made/share/man/man1/idem.1"
    mandoc -T lint -W warning "$made/share/man/man1/idem.1" | grep -v 'date in the future' && fail "mandoc objects"
    if grep -r '@[A-Z_]*@' "$made/share" "$made/lib/cmake" "$made/lib/pkgconfig"; then fail "a template is not filled in"; fi
}

# What was built against this release runs with a later one, and still finds it.
serves_from_a_later_release() {
    with_pkg_config "$made" shared
    mv "$made" away
    make_in_source install-library PREFIX="$made" VERSION="$next_major"
    play . shared
    with_find_package "$made" shared
    rm -r "$made"
    mv away "$made"
}

moves() {
    cp -R "$made" moved
    PKG_CONFIG_PATH=$work/moved/lib/pkgconfig pkg-config --define-prefix --cflags --libs idem |
        grep -F -- "-I$work/moved/include -L$work/moved/lib -lidem"
    with_find_package "$work/moved" shared
}

uninstall() {
    : >"$made/include/other.h"
    make_in_source uninstall PREFIX="$made"
    left=$(find "$made" -mindepth 1 \( ! -type d -o -name idem \))
    [ "$left" = "$made/include/other.h" ] || fail "it left: $left"
}

# The second call only links, since both libraries have the same objects. Usage: fetch static|shared ON|OFF BUILD_TYPE
fetch() {
    cmake -S "$consumer" -B fetched -DREPOSITORY="file://$work/repository" -DVERSION="$version" \
        -DBUILD_SHARED_LIBS="$2" -DIDEM_INSTALL=ON -DCMAKE_INSTALL_LIBDIR=lib \
        -DCMAKE_BUILD_TYPE="$3" -DCMAKE_C_FLAGS_DEBUG= -DCMAKE_CXX_FLAGS_DEBUG=
    cmake --build fetched
    play fetched "$1"
    cmake --install fetched --prefix "$work/before-moving"
    mv before-moving "$1"
}

replays() {
    for recording in features2d terrain2d joints3d; do
        fetched/replay <"$source/tests/recordings/$recording.idr"
    done
}

exec 3>&1
doing=starting
trap finish EXIT
cd "$work"
made="$work/my prefix"

step "make install, from the tarball" install_tarball
step "  the tool and its man page" runs_the_tool
step "  exports" exports_the_api "$made"
step "  pkg-config, shared" with_pkg_config "$made" shared
step "  pkg-config, static" with_pkg_config "$made" static --static
step "  find_package, shared" with_find_package "$made" shared
step "  find_package, static" with_find_package "$made" static -DIDEM_STATIC=ON
step "  find_package, later versions" refuses_later_versions "$made"
step "  moved to another prefix" moves
step "  replaced by a later release" serves_from_a_later_release
step "make uninstall" uninstall
step "FetchContent from a git URL and cmake --install, static" fetch static OFF Debug
step "  the recordings, under the parent's flags" replays
step "  pkg-config" with_pkg_config "$work/static" static
step "  find_package" with_find_package "$work/static" static
step "FetchContent from a git URL and cmake --install, shared" fetch shared ON None
step "  exports" exports_the_api "$work/shared"
step "  pkg-config" with_pkg_config "$work/shared" shared
step "  find_package" with_find_package "$work/shared" shared
step "the ABI check passes and fails what it should" "$source/tools/package/test-abi.sh"
