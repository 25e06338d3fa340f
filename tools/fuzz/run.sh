#!/bin/sh
# Makes the seeds, runs each fuzz target, and prints a line of figures for it. The corpus stays in the folder.
# Usage: run.sh FOLDER SECONDS|quick [WORD]
set -eu

folder=$1 seconds=$2 only=${3:-}
fuzzer=$folder/fuzzer
export ASAN_OPTIONS="quarantine_size_mb=16:malloc_context_size=4:${ASAN_OPTIONS:-}"
export UBSAN_OPTIONS="print_stacktrace=1:${UBSAN_OPTIONS:-}"
export TMPDIR="$folder/scratch"

figure() {
    sed -n "s/^stat::$1: *//p" "$log"
}

fuzz() {
    log=$folder/logs/$1.log
    corpus=$folder/corpus/$1
    limit=--seconds=$seconds
    if [ "$seconds" = quick ]; then
        rm -rf "$corpus"
        limit="-seed=1 -reload=0 -runs=$(($(find "$folder/seeds/$1" -type f | wc -l) + 100))"
    fi
    mkdir -p "$corpus"
    # With this many edges, the entropic schedule spends more time on its books than on inputs.
    # shellcheck disable=SC2086 # limit is a list of words.
    if "$fuzzer" --target="$1" $limit -entropic=0 -max_len=65536 -malloc_limit_mb=512 -print_final_stats=1 \
        -artifact_prefix="$folder/findings/$1-" "$corpus" "$folder/seeds/$1" >"$log" 2>&1; then
        spent=$(figure processor_seconds)
        echo "$1: no finding in $(figure number_of_executed_units) runs${spent:+ and $spent s of processor time}"
    else
        grep -v '^#[0-9]' "$log" | tail -n 60 | cut -c 1-200
        echo "$1: FAILED. To see it again: $fuzzer --target=$1 $(sed -n 's/.*unit written to //p' "$log" | tail -n 1)"
        return 1
    fi
}

if [ -n "${FUZZ_TARGET:-}" ]; then
    fuzz "$FUZZ_TARGET"
    exit
fi

targets=$("$fuzzer" --list | grep -e "$only") || { echo "No fuzz target has \"$only\" in its name." >&2; exit 2; }
rm -rf "$folder/seeds" "$TMPDIR"
mkdir -p "$folder/seeds" "$folder/logs" "$folder/findings" "$TMPDIR"
printf '%s\n' 3d 2d tests/recordings/*.json tools/fuzz/*.json rest |
    xargs -P "${JOBS:-1}" -n 1 "$fuzzer" --seeds="$folder/seeds"
echo "$targets" | xargs -P "${JOBS:-1}" -I NAME env FUZZ_TARGET=NAME "$0" "$@"
