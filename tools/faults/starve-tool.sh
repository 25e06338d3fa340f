#!/bin/sh
# Fails each allocation of the idem command in turn, its libraries' included. It must print what it usually does, or
# end with status 2 and blame memory.
# Usage: starve-tool.sh BUILD_FOLDER
set -eu

build=$(cd "${1:?usage: starve-tool.sh BUILD_FOLDER}" && pwd)
level=$PWD/examples/trial/quarry.level
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"

run_failing() {
    request=$1
    shift
    LD_PRELOAD=$build/failing_malloc.so FAILING_REQUEST=$request "$build/idem" "$@"
}

starve() {
    run_failing 0 "$@" >usual 2>message
    count=$(tail -n 1 message)
    for nth in $(seq "$count"); do
        status=0
        run_failing "$nth" "$@" >output 2>message || status=$?
        # The system's loader has words of its own.
        if { [ $status = 0 ] && cmp -s usual output; } ||
            { [ $status = 2 ] && grep -qiE 'memory|cannot load the game' message; }; then
            continue
        fi
        echo "idem $*: allocation $nth gives status $status and other output: $(cat message)" >&2
        exit 1
    done
    echo "idem $1: $count allocations"
}

printf 'v 0 0 0\nv 1.5 0 0\nv 0 0 1.25\nf 1 3 2\n' >ground.obj
cat >scene.json <<'END'
{ "dimensions": 3, "ticks": 2, "actions": [{ "tick": 1, "do": "destroy", "body": "ball" }], "bodies": [
  { "name": "a name that outgrows a buffer", "type": "static", "shapes": [{ "type": "mesh", "file": "ground.obj" }] },
  { "name": "ball", "position": [0, 4.25, 0], "shapes": [{ "type": "ball", "radius": 0.51234567890123456 }] } ] }
END
printf 'note player "a name that outgrows a buffer"\n2 150001\n' >inputs
"$build/idem" run scene.json --record log --save snapshot >/dev/null
"$build/idem" import inputs --game "$build/examples/trial.so" --level "$level" -o run
"$build/idem" render snapshot --size 16x16 -o picture.png
echo '{ "dimensions": 2, "bodies": [{ "type": "static", "shapes": [
  { "type": "bitmask", "cell_size": 0.5, "file": "picture.png" }] }] }' >flat.json

starve run scene.json --trace -
starve run scene.json --record -
starve run flat.json --save -
starve verify log
starve info log
starve dump snapshot
starve diff log scene.json
starve render snapshot --size 16x16 -o -
starve export run
starve import inputs --game "$build/examples/trial.so" --level "$level" -o -
starve log run --game "$build/examples/trial.so" --level "$level" -o -
