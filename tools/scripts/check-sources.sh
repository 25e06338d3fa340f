#!/bin/sh
# Checks the rules that a compiler does not: no floating point under src/, the order of its layers, and public
# headers that each compile alone, as C and as C++. Works on the tree in the current folder.
set -eu

layers='core collision2d collision3d terrain dynamics character replay'
status=0

# Prints each line of the files as "file:line: code", without comments, strings and characters.
code_of() {
    awk '
        FNR == 1 { in_comment = 0 }
        {
            rest = $0; code = ""
            if (rest ~ /^[ \t]*#[ \t]*include/) { code = rest; rest = ""; sub(/\/\/.*/, "", code) }
            while (rest != "") {
                if (in_comment) {
                    end = index(rest, "*/")
                    if (!end) break
                    rest = substr(rest, end + 2); in_comment = 0
                } else if (match(rest, /\/\/|\/\*|"([^"\\]|\\.)*"|\047([^\047\\]|\\.)*\047/)) {
                    code = code substr(rest, 1, RSTART - 1) " "
                    found = substr(rest, RSTART, RLENGTH)
                    rest = found == "//" ? "" : substr(rest, RSTART + RLENGTH)
                    in_comment = found == "/*"
                } else {
                    code = code rest; rest = ""
                }
            }
            print FILENAME ":" FNR ": " code
        }' "$@"
}

# Reports the lines of $code that match a pattern.
forbid() {
    if printf '%s\n' "$code" | grep -E "$1" >&2; then
        echo "error: $2" >&2
        status=1
    fi
}

check_floating_point() {
    edge='[^[:alnum:]_]'
    forbid "$edge(float|double|_Float[0-9]+|__m(128|256|512)d?)($edge|\$)" "src/ may not use floating-point types"
    forbid '<(math|tgmath|float|fenv|complex)\.h>' "src/ may not include floating-point headers"
    forbid "$edge([0-9]+\\.|\\.[0-9]|[0-9]+[eE][-+]?[0-9]|0[xX][[:xdigit:].]+[pP])" \
        "src/ may not use floating-point constants"
    # Casts, masks, blends and shuffles only move bits, whatever type they are named for.
    arithmetic='add|sub|mul|div|sqrt|rcp|cvt|round|floor|ceil|min|max|cmp|dp'
    forbid "${edge}_mm[0-9]*_[a-z0-9_]*($arithmetic)[a-z0-9_]*(ps|pd|ss|sd)[_(]" \
        "src/ may not use floating-point instructions"
}

check_layers() {
    for layer in $layers; do
        later=$(echo " $layers " | sed "s/.* $layer //; s/ /|/g")
        forbid "^src/$layer/.*#[[:space:]]*include *[\"<]($later\\.\\.)/" \
            "src/$layer may not include from a later layer; their order is: $layers"
    done
    for folder in src/*/; do
        case " $layers " in
        *" $(basename "$folder") "*) ;;
        *) echo "error: $folder has no place in the order of layers in $0" >&2 && status=1 ;;
        esac
    done
}

# shellcheck disable=SC2086 # The compiler is a list of words.
check_headers() {
    for header in include/*.h include/*/*.h; do
        echo "#include <${header#include/}>" |
            $1 -Iinclude -Wall -Wextra -Wconversion -Werror -fsyntax-only - || status=1
    done
}

# shellcheck disable=SC2046 # No source has a space in its name.
code=$(code_of $(find src -type f | sort))
check_floating_point
check_layers
check_headers "${CC:-cc} -x c -std=c17 -pedantic"
cxx=${CXX:-c++}
if command -v "${cxx%% *}" >/dev/null; then
    check_headers "$cxx -x c++ -std=c++11"
else
    echo "No C++ compiler ($cxx): the public headers were compiled as C only."
fi
[ $status != 0 ] || echo "Sources: no floating point, layers in order, public headers compile alone."
exit $status
