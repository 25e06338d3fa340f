#!/bin/sh
# Finds the packages that a target needs. `check` names the missing ones; `install` installs them with apt.
# Usage: packages.sh check|install GROUP...
set -eu

# group | how to find it | what to find | apt | dnf | brew ("-" where there is no such package)
packages='
library header xxhash.h libxxhash-dev xxhash-devel xxhash
library header zstd.h libzstd-dev libzstd-devel zstd
tool header jansson.h libjansson-dev jansson-devel jansson
tool header png.h libpng-dev libpng-devel libpng
tests header criterion/criterion.h libcriterion-dev - criterion
tests header gmp.h libgmp-dev gmp-devel gmp
tests header mpfr.h libmpfr-dev mpfr-devel mpfr
tests program parallel parallel parallel parallel
examples header enet/enet.h libenet-dev enet-devel enet
lint program clang-format clang-format clang-tools-extra clang-format
lint program clang-tidy clang-tidy clang-tools-extra llvm
lint program shellcheck shellcheck ShellCheck shellcheck
lint program npm npm npm node
viewer program clang clang clang llvm
viewer program wasm-ld lld lld lld
viewer path /usr/lib/wasm32-wasi/libc.a wasi-libc wasi-libc-static wasi-libc
viewer wasm-runtime libclang_rt-wasm32 libclang-rt-dev-wasm32 - wasi-runtimes
viewer program npm npm npm node
browser program chromium chromium chromium -
ci program g++ g++ gcc-c++ gcc
fuzz program clang clang clang llvm
fuzz fuzzer libclang_rt.fuzzer libclang-rt-dev compiler-rt llvm
cross program gcc gcc gcc gcc
cross program clang clang clang llvm
cross header simde/simde-common.h libsimde-dev simde-devel simde
cross program wasm-ld lld lld lld
cross program llvm-ar llvm llvm llvm
cross program node nodejs nodejs node
cross program zstd zstd zstd zstd
cross path /usr/lib/wasm32-wasi/libc.a wasi-libc wasi-libc-static wasi-libc
cross wasm-runtime libclang_rt-wasm32 libclang-rt-dev-wasm32 - wasi-runtimes
cross program qemu-aarch64 qemu-user qemu-user -
cross program aarch64-linux-gnu-gcc gcc-aarch64-linux-gnu - -
cross program arm-linux-gnueabihf-gcc gcc-arm-linux-gnueabihf - -
cross program s390x-linux-gnu-gcc gcc-s390x-linux-gnu - -
cross program x86_64-w64-mingw32-gcc gcc-mingw-w64-x86-64-win32 mingw64-gcc mingw-w64
cross program wine wine wine -
cross path /usr/lib/wine/wine64 wine64 - -
cross clang-tool clang-cl clang-tools clang llvm
cross program cmake cmake cmake cmake
cross program ninja ninja-build ninja-build ninja
cross program xz xz-utils xz xz
cross libc aarch64-linux-gnu libc6-dev-arm64-cross - -
cross libc arm-linux-gnueabihf libc6-dev-armhf-cross - -
cross libc s390x-linux-gnu libc6-dev-s390x-cross - -
packages program c++ g++ gcc-c++ gcc
packages program cmake cmake cmake cmake
packages program ninja ninja-build ninja-build ninja
packages program git git git git
packages program pkg-config pkg-config pkgconf pkgconf
packages program mandoc mandoc mandoc mandoc
packages program abidiff abigail-tools libabigail -
'

is_present() {
    # shellcheck disable=SC2086 # CC and CPPFLAGS are lists of words.
    case $1 in
    header) echo "#include <$2>" | ${CC:-cc} ${CPPFLAGS:-} -E -x c - ;;
    program) command -v "$2" ;;
    clang-tool) [ -x "$(clang -print-prog-name="$2")" ] ;;
    path) [ -e "$2" ] ;;
    wasm-runtime) [ -e "$(clang --target=wasm32-wasi -print-libgcc-file-name)" ] ;;
    fuzzer) echo 'int LLVMFuzzerTestOneInput(void) { return 0; }' | clang -fsanitize=fuzzer,address -x c - -o /dev/null ;;
    libc) echo '#include <stdio.h>' | "$2-gcc" -E -x c - && [ "$("$2-gcc" -print-file-name=libc.a)" != libc.a ] ;;
    esac >/dev/null 2>&1
}

# Sets missing, and for_apt, for_dnf and for_brew, for the groups given.
find_missing() {
    missing='' for_apt='' for_dnf='' for_brew=''
    while read -r group kind name apt dnf brew; do
        case " $* " in *" $group "*) ;; *) continue ;; esac
        if ! is_present "$kind" "$name"; then
            missing="$missing $name"
            for_apt="$for_apt $apt"
            [ "$dnf" = - ] || for_dnf="$for_dnf $dnf"
            [ "$brew" = - ] || for_brew="$for_brew $brew"
        fi
    done <<END
$packages
END
}

explain_and_fail() {
    echo "Missing:$missing. Install with one of:"
    echo "    sudo apt-get install$for_apt"
    [ -z "$for_dnf" ] || echo "    sudo dnf install$for_dnf"
    [ -z "$for_brew" ] || echo "    brew install$for_brew"
    exit 1
} >&2

install_missing() {
    command -v apt-get >/dev/null || explain_and_fail
    as_root=''
    if [ "$(id -u)" != 0 ]; then
        command -v sudo >/dev/null || explain_and_fail
        as_root=sudo
    fi
    echo "Installing missing packages with ${as_root:+sudo }apt-get:$for_apt"
    # One unreachable source fails the update, though the others may hold all that is needed.
    $as_root apt-get update -qq || true
    # shellcheck disable=SC2086 # for_apt is a list of words.
    $as_root env DEBIAN_FRONTEND=noninteractive apt-get install -qq -y --no-install-recommends $for_apt ||
        explain_and_fail
}

action=${1:?usage: packages.sh check|install GROUP...}
shift
compiler=${CC:-cc}
if ! command -v "${compiler%% *}" >/dev/null; then
    missing=" a C compiler ($compiler)" for_apt=' gcc libc6-dev' for_dnf=' gcc' for_brew=' gcc'
    explain_and_fail
fi
find_missing "$@"
if [ -n "$missing" ] && [ "$action" = install ]; then
    install_missing
    find_missing "$@"
fi
[ -z "$missing" ] || explain_and_fail
