#!/bin/sh
# Shows on a miniature library which changes abi.sh lets through and which it stops.
set -eu

abi=$(realpath "$(dirname "$0")/abi.sh")
scratch=$(mktemp -d)
trap 'rm -rf "$scratch"' EXIT
cd "$scratch"
mkdir include src
status=0

cat >header <<'END'
#define IDEM_VERSION "0.1.0"
#define IDEM_MOST 12
#define IDEM_BIT(n) (1 << (n))
enum { IDEM_FLAG = 1 };
typedef struct idem_world idem_world;
typedef struct idem_vec { int x; int y; } idem_vec;
typedef struct idem_hit { int shape; } idem_hit;
typedef struct idem_def { unsigned size; int first; int second; idem_vec at; long wide; char last; } idem_def;
int idem_make(idem_world *world, const idem_def *def, idem_hit *hit);
int idem_spare(void);
END
cat >source <<'END'
#include "include/idem.h"
#include "src/idem.h"
int idem_make(idem_world *world, const idem_def *def, idem_hit *hit) { return world && def && hit; }
int idem_spare(void) { return 0; }
END

build() {
    sed "$1" header >include/idem.h
    echo 'struct idem_world { int secret; };' | sed "$1" >src/idem.h
    sed "$1" source >library.c
    ${CC:-cc} -g -shared -fPIC library.c -o library.so
}

# Usage: expect STATUS CHANGE SED_SCRIPT
expect() {
    build "$3"
    found=0
    "$abi" check library.so include baseline >report 2>&1 || found=$?
    if [ $found != "$1" ]; then
        cat report
        echo "error: for $2 abi.sh gave status $found, not $1" >&2
        status=1
    fi
}

build ''
"$abi" record library.so include baseline >/dev/null
grow='s/char last;/& long more;/'
swap='s/int first; int second;/int second; int first;/'

expect 0 'no change' ''
expect 0 'a def that grows at its end' "$grow"
expect 0 'a new function' 's/.*idem_spare.*/& int idem_new(void);/; s/\(return 0; }\).*/\1 int idem_new(void) { return 1; }/'
expect 0 'a new constant' 's/IDEM_FLAG = 1/&, IDEM_OTHER = 2/'
expect 0 'a new version' 's/0\.1\.0/0.2.0/'
expect 0 'a change to a private struct' 's/int secret;/long other; &/'
expect 1 'a removed function' '/idem_spare/d'
expect 1 'a new parameter' 's/idem_spare(void)/idem_spare(int how)/'
expect 1 'a moved field' "$swap"
expect 1 'a moved field in a def that grows' "$swap; $grow"
expect 1 'a moved field in a struct within a def that grows' "s/int x; int y;/int y; int x;/; $grow"
expect 1 'a field in the middle of a def' 's/int second;/long middle; &/'
expect 1 'a field in the padding at the end of a def' 's/char last;/& char more;/'
expect 1 'growth of a struct that does not carry its size' 's/int shape;/& int more;/'
expect 1 'a changed macro' 's/IDEM_MOST 12/IDEM_MOST 16/'
expect 1 'a changed macro with a parameter' 's/(1 <</(2 <</'
expect 1 'a changed constant' 's/IDEM_FLAG = 1/IDEM_FLAG = 2/'
if "$abi" record library.so include baseline >report 2>&1; then
    echo "error: abi.sh recorded a break over its baseline" >&2
    status=1
fi
exit $status
