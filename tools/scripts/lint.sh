#!/bin/sh
# Checks or formats the sources: all of them, or the files given.
# Usage: lint.sh check|format [FILE...]
set -eu

action=${1:?usage: lint.sh check|format [FILE...]}
shift
if [ $# -gt 0 ]; then
    files=$(find "$@" -type f | sort)
else
    files=$(find .ci examples include src tests tools -name node_modules -prune -o -type f -print | sort)
fi

matching() {
    echo "$files" | grep -E "$1" || true
}

# These take all of the scripts if any is among the files.
run_npm() {
    [ -n "$(matching '\.(mjs|ts|css)$')" ] || return 0
    npm --prefix tools ls --silent >/dev/null || npm --prefix tools ci --silent
    npm --prefix tools run --silent "$1"
}

if [ "$action" = format ]; then
    matching '\.(c|h|cpp|inc)$' | xargs -r clang-format -i
    run_npm format
    exit
fi

status=0
echo "clang-format"
matching '\.(c|h|cpp|inc)$' | xargs -r clang-format --dry-run --Werror || status=1
echo "shellcheck"
matching '\.sh$|^\.ci/run$' | xargs -r shellcheck || status=1
echo "prettier, eslint and tsc"
run_npm lint || status=1
echo "clang-tidy"
# The adapters in tools/bench/peers need other engines' headers, so they are formatted but not analysed.
# IDEM_CHECKED tells the analyser the invariants; without carets clang does not count hidden warnings aloud.
matching '\.c$' | grep -v '^tools/bench/peers/' |
    xargs -r -P "${JOBS:-2}" -I {} clang-tidy --quiet {} -- \
        -std=c17 -Iinclude -Isrc -Itests -Itools -DIDEM_CHECKED -fno-caret-diagnostics \
        -Xclang -analyzer-config -Xclang max-nodes=20000 || status=1
exit $status
