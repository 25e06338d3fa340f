#!/bin/sh
# Makes a new frozen set: files of every kind, and the answers that this build gives. It never touches an old one.
# Usage: freeze.sh BUILD_FOLDER SET_FOLDER
set -eu

build=${1:?usage: freeze.sh BUILD_FOLDER SET_FOLDER} set=${2:?usage: freeze.sh BUILD_FOLDER SET_FOLDER}
export LC_ALL=C
if [ -e "$set" ]; then
    echo "error: $set is frozen already; raise IDEM_VERSION to make another set" >&2
    exit 1
fi
folder=$build/frozen
rm -rf "$folder"
mkdir -p "$folder"

cp tests/recordings/*.json tools/fuzz/*.json tools/freeze/scenes/* examples/*/*.level "$folder"
for scene in "$folder"/*.json; do
    "$build/idem" run "$scene" --record "${scene%.json}.idr" >/dev/null
done
"$build/examples/artillery" "$folder/islands.level" --players 2 --run "$folder/artillery.run" >/dev/null
"$build/examples/trial" "$folder/quarry.level" --run "$folder/trial.run" >/dev/null
"$build/freezer" record "$folder"
for recording in "$folder"/*.idr; do
    "$build/freezer" save "$folder" "${recording##*/}"
done

# shellcheck disable=SC2046 # The names have no spaces.
"$build/freezer" answer "$folder" $(ls "$folder")
mv "$folder" "$set"
echo "Froze $set. Add it to tests/frozen/sets.h, with the seal that \`make test\` then prints."
