#!/bin/sh
# Checks pages of the manual: their code compiles, their programs and scenes run, and their links and names exist.
# extract.awk says how a block of code is understood. Works on the tree in the current folder.
# Usage: check.sh BUILD_FOLDER PAGE...
set -eu
export LC_ALL=C

build=${1:?usage: check.sh BUILD_FOLDER PAGE...}
shift
here=$(dirname "$0") work=$build/manual
rm -rf "$work"
mkdir -p "$work"
: >"$work/errors"

complain() {
    echo "error: $*" | tee -a "$work/errors" >&2
}

# Usage: compile SOURCE ARGUMENT...
# shellcheck disable=SC2086 # A compiler is a list of words.
compile() {
    case $1 in
    *.cpp) compiler="${CXX:-c++} -std=c++11" ;;
    *) compiler="${CC:-cc} -std=c17" ;;
    esac
    $compiler -Iinclude ${CPPFLAGS:-} -pedantic -Wall -Wextra -Wconversion -Werror -Wno-unused-parameter "$@"
}

# shellcheck disable=SC2086 # So are the libraries.
run_program() {
    compile "$1" "$build/libidem.a" ${LIBS:--lzstd -pthread} -o "$1.program" &&
        (cd "$(dirname "$1")" && "./${1##*/}.program") >"$1.output" &&
        { [ ! -f "$1.expected" ] || diff -u "$1.expected" "$1.output" >&2; }
}

# Usage: check_block KIND FILE
check_block() {
    case $1 in
    program) run_program "$2" ;;
    header) echo "#include \"${2##*/}\"" >"$2.c" && compile "$2.c" -fsyntax-only -Wno-unused ;;
    fragment) compile "$2" -fsyntax-only -I"$here" -Wno-unused ;;
    scene) "$build/idem" run "$2" >/dev/null ;;
    *) false ;;
    esac
}

check_blocks() {
    folder=$work/$(echo "$1" | tr / -)
    mkdir "$folder"
    awk -v folder="$folder" -f "$here/extract.awk" "$1" >"$folder/blocks"
    while read -r kind line file; do
        check_block "$kind" "$file" </dev/null || complain "$1:$line: this $kind block fails"
    done <"$folder/blocks"
}

prose_of() {
    awk '/^ *```/ { in_code = !in_code; next } !in_code' "$1"
}

# As GitHub makes them from headings.
anchors_of() {
    prose_of "$1" | sed -n 's/^##* //p' | tr '[:upper:]' '[:lower:]' | sed 's/[^a-z0-9 _-]//g; s/ /-/g'
}

check_links() {
    prose_of "$1" | grep -oE '\]\([^) ]+\)' | sed 's/^](//; s/)$//; /^[a-z]*:/d' | while read -r link; do
        target=$(dirname "$1")/${link%%#*}
        case $link in \#*) target=$1 ;; esac
        if [ ! -e "$target" ]; then
            complain "$1: the link to $link leads nowhere"
        elif [ "$link" != "${link#*#}" ] && ! anchors_of "$target" | grep -qxF -e "${link#*#}"; then
            complain "$1: the link to $link names no heading"
        fi
    done
}

names_in() {
    grep -owE '(idem|IDEM)_[A-Za-z0-9_]*' | sort -u
}

# What the headers declare, and the switches that the build and the tests ask for.
known_names() {
    sed 's,//.*,,' include/*.h include/*/*.h
    grep -rhE '^# *(if|elif)|getenv\(|^ *(option|if) ?\(' src tests CMakeLists.txt tools/package
}

# A name that ends in an underscore stands for those that begin so.
check_names() {
    names_in <"$1" | comm -23 - "$work/names" | while read -r name; do
        case $name in *_) grep -q "^$name" "$work/names" && continue ;; esac
        complain "$1: there is no $name"
    done
}

known_names | names_in >"$work/names"
for page in "$@"; do
    check_blocks "$page"
    check_links "$page"
    check_names "$page"
done
[ ! -s "$work/errors" ] || exit 1
echo "Manual: $# pages with sound links and names;$(cut -d' ' -f1 "$work"/*/blocks | sort | uniq -c |
    awk '{ printf "%s %ss %d", (NR > 1 ? "," : ""), $2, $1 }')."
