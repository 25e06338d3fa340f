#!/bin/sh
# Plays every example, and fails unless the bots finish and all that should agree does.
# Usage: test.sh BUILD_FOLDER
set -eu

tool=${1:?usage: test.sh BUILD_FOLDER}/idem
programs=$1/examples
islands=$(dirname "$0")/artillery/islands.level
quarry=$(dirname "$0")/trial/quarry.level
scratch=$(mktemp -d)
running=''

clean_up() {
    # shellcheck disable=SC2086 # running is a list of words.
    [ -z "$running" ] || kill $running 2>/dev/null || true
    rm -rf "$scratch"
}
trap clean_up EXIT
trap 'exit 1' INT TERM

fail() {
    echo "examples: $1" >&2
    exit 1
}

# agree WHAT RESULT ARGUMENT...: `idem verify` must pass, and reach the hash in the line RESULT.
agree() {
    what=$1 hash=$(echo "$2" | sed -n 's/^tick [0-9]*, hash \([0-9a-f]\{16\}\).*/\1/p')
    [ -n "$hash" ] || fail "$what printed no result"
    shift 2
    "$tool" verify --json "$@" >"$scratch/verdict" || fail "$what does not verify: $(cat "$scratch/verdict")"
    grep -q "\"$hash\"" "$scratch/verdict" || fail "$what verifies with another hash than $hash"
}

# play GAME LEVEL OPTION...
play() {
    game=$1 level=$2
    shift 2
    result=$("$programs/$game" "$level" "$@" --run "$scratch/run" --log "$scratch/log")
    agree "the run of $game" "$result" --game "$programs/$game.so" --level "$level" "$scratch/run"
    agree "the log of $game" "$result" "$scratch/log"
    [ "$("$programs/$game" "$level" "$@" --sync-test 2)" = "$result" ] || fail "$game fails the sync test"
    echo "$game: $result"
}

refuse_level() {
    printf '%b' "$2" >"$scratch/level"
    if "$programs/$1" "$scratch/level" 2>"$scratch/message" || ! grep -q "$3" "$scratch/message"; then
        fail "$1 does not refuse a level with: $3"
    fi
}

# The level as Windows and old Macs save it gives the same game.
read_saved_levels() {
    result=$("$programs/trial" "$quarry")
    { printf '\357\273\277' && sed 's/$/\r/' "$quarry"; } >"$scratch/ma carrière.LEVEL"
    tr '\n' '\r' <"$quarry" >"$scratch/level"
    for level in "$scratch/ma carrière.LEVEL" "$scratch/level"; do
        [ "$("$programs/trial" "$level")" = "$result" ] || fail "$level gives another game"
    done
}

# refuse_output MESSAGE STANDARD_OUTPUT BLOCKS ARGUMENT...: the program must fail, with files of BLOCKS at most.
refuse_output() {
    words=$1 output=$2 blocks=$3
    shift 3
    if message=$(ulimit -f "$blocks" && "$@" 2>&1 >"$output") || ! echo "$message" | grep -q "$words"; then
        fail "$* does not fail with: $words"
    fi
}

refuse_outputs() {
    for option in --run --log; do
        echo precious >"$scratch/old"
        refuse_output 'old: File too large' /dev/null 1 "$programs/trial" "$quarry" "$option" "$scratch/old"
        [ "$(cat "$scratch/old")" = precious ] || fail "a failed $option spoils the old file"
    done
    cp "$quarry" "$scratch/level"
    refuse_output 'overwrite the level' /dev/null 100000 "$programs/trial" "$scratch/level" --run "$scratch/./level"
    if [ -c /dev/full ]; then
        refuse_output 'full: No space' /dev/null 100000 "$programs/trial" "$quarry" --log /dev/full
        refuse_output 'standard output: No space' /dev/full 100000 "$programs/trial" "$quarry"
    fi
}

play_over_enet() {
    set -- "$islands" --players 3 --rate 1000
    mkfifo "$scratch/pipe"
    "$programs/server" "$@" --run "$scratch/run" >"$scratch/pipe" &
    running=$!
    exec 3<"$scratch/pipe"
    read -r _ port <&3 || fail "the server did not start"
    clients=''
    for client in 1 2 3; do
        "$programs/client" "$@" --port "$port" >"$scratch/client$client" &
        clients="$clients $!"
    done
    # The server comes last: it would wait for good for a client that failed to start.
    running="$clients $running"
    for process in $running; do
        wait "$process" || fail "a client or the server failed"
        running=${running#*"$process"}
    done
    read -r result <&3
    for client in 1 2 3; do
        [ "$(cat "$scratch/client$client")" = "$result" ] || fail "a client and the server disagree"
    done
    agree "the server's run" "$result" --game "$programs/artillery.so" --level "$islands" "$scratch/run"
    echo "server and 3 clients: $result"
}

play artillery "$islands" --players 4
play trial "$quarry"
refuse_level artillery 'hill 1 2 3\nhill 1 2' 'line 2 of the level: the word takes another count'
refuse_level artillery 'hill 1 2 -3' 'line 1 of the level: .*radius'
refuse_level trial '# a comment\n\nmine 1' 'line 3 of the level: this game has no such word'
refuse_level trial 'earth 1 1 1e9' 'a number is outside'
refuse_level trial '#\r\n#\rearth 1 1 1,5' 'line 3 of the level: a number takes a decimal point'
refuse_level trial '\0377\0376#\0000' 'save it as UTF-8'
refuse_level trial '# caf\0351\nearth\03021 1 1' 'line 2 of the level: .*ASCII'
read_saved_levels
refuse_outputs
play_over_enet
"$programs/rollback" "$islands" --seed 1 >"$scratch/rollback"
[ "$(grep -c ': [1-9][0-9]* rollbacks' "$scratch/rollback")" = 2 ] || fail "the rollback loop never rolled back"
echo "rollback: $(head -n 1 "$scratch/rollback")"
