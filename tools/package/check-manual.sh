#!/bin/sh
# Checks that the man page has a section for each command of the tool, which names the options of that command's help
# and no others. Those under LIMITS need no mention there.
# Usage: check-manual.sh TOOL MAN_PAGE
set -eu

tool=${1:?usage: check-manual.sh TOOL MAN_PAGE} page=${2:?usage: check-manual.sh TOOL MAN_PAGE}
status=0

options_in() {
    sed 's/\\-/-/g' | grep -oE '(^|[ `])(--[a-z][a-z-]*|-[a-z]\>)' | tr -d ' `' | sort -u
}

section() {
    awk -v kind="$1" -v name="$2" '/^\.S[HS] / { inside = $1 == kind && $2 == name } inside' "$page"
}

# Usage: require WORDS AMONG_WORDS COMPLAINT
require() {
    for word in $1; do
        if ! echo "$2" | grep -qxF -e "$word"; then
            echo "error: $page: $3 $word" >&2
            status=1
        fi
    done
}

commands=$("$tool" --help | sed -n 's/^  \([a-z][a-z-]*\) .*/\1/p')
[ -n "$commands" ] || { echo "error: the help of $tool lists no commands" >&2 && exit 1; }
sections=$(awk '$1 == ".SS" { print $2 }' "$page")
require "$commands" "$sections" "there is no section for the command"
require "$sections" "$commands" "the tool has no command"
require "$("$tool" --help | options_in)" "$(options_in <"$page")" "it lacks"

limits=$(section .SH LIMITS | options_in)
for command in $commands; do
    in_help=$("$tool" "$command" --help | sed -n 's/^  \(-[^ ]*\).*also \(--[a-z-]*\).*/\1 \2/p; s/^  \(-[^ ]*\).*/\1/p' |
        options_in)
    in_page=$(section .SS "$command" | options_in)
    require "$in_help" "$(printf '%s\n' "$in_page" "$limits")" "the section on $command lacks"
    require "$in_page" "$in_help" "$command does not take"
done
exit $status
