#!/bin/sh
# Records a shared library's ABI, or checks it against a record: BASELINE.abi, which is libabigail's, and
# BASELINE.constants, since macros, and flags and kinds that are passed as integers, are in no function's type.
# Usage: abi.sh record|check LIBRARY HEADER_FOLDER BASELINE
set -eu

[ $# = 4 ] || { echo 'usage: abi.sh record|check LIBRARY HEADER_FOLDER BASELINE' >&2 && exit 2; }
action=$1 library=$2 headers=$3 baseline=$4
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
export LC_ALL=C

give_up() {
    echo "error: $1" >&2
    exit 2
}

compile_headers() {
    find "$headers" -name '*.h' | sed 's/.*/#include "&"/' | ${CC:-cc} -I. -I"$headers" "$@" -x c -
}

list_enumerators() {
    compile_headers -g -fno-eliminate-unused-debug-types -c -o "$scratch/headers.o"
    readelf --debug-dump=info "$scratch/headers.o" | awk '
        /DW_AT_name/ { name = $NF }
        /DW_AT_const_value/ && name ~ /^IDEM_/ { print name, $NF }'
}

# Their text without its spaces. Empty ones, and the versions that a release raises, are left out.
list_macros() {
    compile_headers -E -dM | awk '
        $2 ~ /^IDEM_/ && $2 !~ /^IDEM_((FORMAT_|PROTOCOL_)?VERSION|REVISION)$/ && NF > 2 {
            text = ""
            for (i = 3; i <= NF; i++) text = text $i
            print $2, text
        }'
}

# abidw tells public headers by their base names, so it takes src/dynamics/world.h for include/idem/world.h. This
# empties every struct that the public headers do not define.
hide_private_structs() {
    grep -rhoE 'struct \w+ \{' "$headers" | cut -d' ' -f2 >"$scratch/public"
    awk -F"'" '
        NR == FNR { is_public[$0]; next }
        hiding { hiding = !/<\/class-decl>/; next }
        /<class-decl / && !/\/>$/ && !/is-anonymous/ && !($2 in is_public) {
            printf "    <class-decl name=\047%s\047 is-struct=\047yes\047 visibility=\047default\047", $2
            printf " is-declaration-only=\047yes\047 id=\047%s\047/>\n", $(NF - 1)
            hiding = 1
            next
        }
        { print }' "$scratch/public" "$1"
}

describe() {
    abidw --headers-dir "$headers" --drop-private-types --exported-interfaces-only --drop-undefined-syms \
        --no-corpus-path --no-comp-dir-path --no-show-locs --no-elf-needed --type-id-style hash \
        --out-file "$scratch/whole.abi" "$library"
    hide_private_structs "$scratch/whole.abi" >"$1.abi"
    grep -q '<function-decl' "$1.abi" || give_up "$library has no debugging information: build it with -g"
    list_enumerators >"$scratch/constants"
    list_macros >>"$scratch/constants"
    sort "$scratch/constants" >"$1.constants"
}

# A struct that begins with its size may gain members past its old end. They are cut off here, and abidiff must
# then find no change. Its own rule for such growth would also hide any other change to that struct.
cut_growth() {
    awk -F"'" '
        function attribute(key,    i) {
            for (i = 1; i < NF; i += 2) if ($i ~ " " key "=$") return $(i + 1)
            return ""
        }
        /<class-decl / { name = attribute("name"); size = attribute("size-in-bits"); members = 0 }
        NR == FNR {
            if (/<var-decl / && members++ == 0 && attribute("name") == "size") old_size[name] = size
            next
        }
        /<class-decl / && name in old_size && size + 0 > old_size[name] + 0 {
            sub("size-in-bits=." size ".", "size-in-bits=\"" old_size[name] "\"")
            end = old_size[name] + 0
            if (!told[name]++)
                print name " has grown: its reader must go on accepting a size of " end / 8 >"/dev/stderr"
        }
        end && /<data-member / && attribute("layout-offset-in-bits") + 0 >= end { cutting = 1 }
        /<\/class-decl>/ { end = cutting = 0 }
        !cutting' "$baseline.abi" "$1"
}

check() {
    [ -f "$baseline.abi" ] || give_up "there is no $baseline.abi; \`make abi-baseline\` records it"
    describe "$scratch/now"
    cut_growth "$scratch/now.abi" >"$scratch/cut.abi"
    broken=0
    abidiff --no-added-syms --no-default-suppression "$baseline.abi" "$scratch/cut.abi" >"$scratch/report" || broken=1
    comm -23 "$baseline.constants" "$scratch/now.constants" | sed 's/^/Changed or removed: /' | grep . && broken=1
    if [ $broken = 1 ]; then
        cat "$scratch/report"
        echo "error: $library breaks programs that were built against $baseline.abi" >&2
        exit 1
    fi
    echo "ABI: compatible with $baseline.abi"
}

if [ "$action" = record ]; then
    if [ -f "$baseline.abi" ]; then check; else describe "$scratch/now"; fi
    mkdir -p "$(dirname "$baseline")"
    cp "$scratch/now.abi" "$baseline.abi"
    cp "$scratch/now.constants" "$baseline.constants"
    echo "Recorded $baseline.abi and $baseline.constants."
else
    check
fi
