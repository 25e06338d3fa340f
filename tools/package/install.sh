#!/bin/sh
# Installs or removes the library's files and the tool's. package.mk sets the variables in capitals.
# Usage: install.sh install|uninstall library|tool...
set -eu

action=${1:?usage: install.sh install|uninstall library|tool...}
shift
umask 022

for folder in "$BINDIR" "$LIBDIR" "$INCLUDEDIR" "$MANDIR"; do
    case $folder in
    /*) ;;
    *) echo "error: PREFIX and the folders under it must be absolute paths, and $folder is not" >&2 && exit 1 ;;
    esac
done

# The way from one folder to another, so that CMake's files still work in an installation that was moved.
relative() (
    from=$(printf '%s/' "$1" | tr -s /) to=$(printf '%s/' "$2" | tr -s /) up=''
    while [ "${to#"$from"}" = "$to" ]; do
        from=${from%/*/}/ up=../$up
    done
    printf '%s\n' "$up${to#"$from"}"
)

escaped() {
    printf '%s\n' "$1" | sed 's/[ #"'\'']/\\&/g'
}

# A folder under the prefix is named from it, for `pkg-config --define-prefix`.
for_pkg_config() {
    case $1 in
    "$PREFIX"/*) printf '%s\n' "\${prefix}$(escaped "${1#"$PREFIX"}")" ;;
    *) escaped "$1" ;;
    esac
}

# Prints a template, with each @NAME@ replaced by that variable.
fill_in() {
    lib_to_include=$(relative "$LIBDIR" "$INCLUDEDIR")
    pc_prefix=$(escaped "$PREFIX") pc_lib=$(for_pkg_config "$LIBDIR") pc_include=$(for_pkg_config "$INCLUDEDIR")
    LIB_TO_INCLUDE=$lib_to_include PREFIX=$pc_prefix LIBDIR=$pc_lib INCLUDEDIR=$pc_include LIBRARY=idem \
        SHARED_FILE=${SHARED_LINKS%% *} STATIC_FILE=libidem.a NEEDS='threads;zstd' IMPORT_FILE='' PUBLIC_LIBS='' awk '{
            for (done = ""; match($0, /@[A-Z_]+@/); $0 = substr($0, RSTART + RLENGTH))
                done = done substr($0, 1, RSTART - 1) ENVIRON[substr($0, RSTART + 1, RLENGTH - 2)]
            print done $0
        }' "$1"
}

# Usage: put data|program|template|link SOURCE PATH. A file is replaced in one stroke, since it may be in use.
put() {
    path=$DESTDIR$3
    if [ "$action" = uninstall ]; then
        rm -f "$path"
        return
    fi
    mkdir -p "$(dirname "$path")"
    unfinished=$path.new
    rm -f "$unfinished"
    case $1 in
    data) install -m 644 "$2" "$unfinished" ;;
    program) install -m 755 "$2" "$unfinished" ;;
    template) fill_in "$2" >"$unfinished" ;;
    link) ln -s "$2" "$unfinished" ;;
    esac
    mv -f "$unfinished" "$path"
}

library() {
    for header in include/*.h include/idem/*.h; do
        put data "$header" "$INCLUDEDIR/${header#include/}"
    done
    put data "$BUILD/libidem.a" "$LIBDIR/libidem.a"
    [ -z "$SHARED_FILE" ] || put program "$BUILD/$SHARED_FILE" "$LIBDIR/$SHARED_FILE"
    for link in $SHARED_LINKS; do
        put link "$SHARED_FILE" "$LIBDIR/$link"
    done
    put template tools/package/idem.pc.in "$LIBDIR/pkgconfig/idem.pc"
    for name in idem-config.cmake idem-config-version.cmake; do
        put template "tools/package/$name.in" "$LIBDIR/cmake/idem/$name"
    done
    [ "$action" = install ] || rmdir "$DESTDIR$INCLUDEDIR/idem" "$DESTDIR$LIBDIR/cmake/idem" 2>/dev/null || true
}

tool() {
    put program "$BUILD/idem" "$BINDIR/idem"
    put template tools/package/idem.1.in "$MANDIR/man1/idem.1"
}

unfinished=''
trap 'rm -f "$unfinished"' EXIT
for part; do
    "$part"
done

if [ "$action" = uninstall ]; then
    echo "Removed Idem from $DESTDIR$LIBDIR and the folders beside it."
else
    echo "Installed Idem $VERSION in $DESTDIR$LIBDIR and the folders beside it."
    if [ -z "$DESTDIR" ] && [ "$(uname)" = Linux ]; then
        echo "Programs find the shared library once ldconfig has run, or through LD_LIBRARY_PATH."
    fi
fi
