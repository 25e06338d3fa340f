#!/bin/sh
# Finds what clang-cl accepts and MSVC does not: GNU's attributes, builtins, types and pragmas outside a guard,
# and `[static N]`. It reads the library as MSVC's preprocessor would, with the system's headers left empty.
# Usage: check-words.sh SCRATCH_FOLDER
set -eu

empty=${1:?usage: check-words.sh SCRATCH_FOLDER}/empty-headers
mkdir -p "$empty"
grep -rhoE '^#include <[^>]+>' src include | sed 's/.*<//; s/>//' | sort -u | while read -r header; do
    mkdir -p "$empty/$(dirname "$header")"
    : >"$empty/$header"
done

find src include -name '*.c' -o -path 'include/*.h' | sort |
    xargs gcc -x c -E -w -undef -nostdinc -D_MSC_VER=1935 -D_WIN32 -D_WIN64 -D_M_X64 -DIDEM_WINDOWS_LANES \
        -DIDEM_BUILDING_DLL -Iinclude -Isrc -I"$empty" >"$empty/all.i"
awk '
    /^# [0-9]/ { line = $2; file = $3; next }
    /__|_Complex|typeof|asm|\[ *static|#pragma/ {
        code = " " $0
        gsub(/"([^"\\]|\\.)*"|__declspec|__m(128|256|512)i/, "", code)
        if (code ~ /[^A-Za-z0-9_](__[a-z]|_Complex|typeof[ (]|asm[ (])|\[ *static |#pragma (GCC|clang|unroll)/) {
            if (!seen[file, line]++) print file ":" line ": MSVC lacks this:" substr(code, 1, 120)
            found = 1
        }
    }
    { line++ }
    END { exit found }' "$empty/all.i"
rm -r "$empty"
