# Writes a page's blocks of code to files in `folder`, and prints "KIND LINE FILE" for each that is to be checked.
#
#   block                                   kind
#   c or cpp, with a main function          program; a text block that comes next is its output
#   c, beginning with a comment "// NAME.h" header, which the page's programs may include
#   other c or cpp                          fragment: statements, after any functions that they need
#   json                                    scene

function copy(from, to, file,    i) {
    printf "#line %d \"%s\"\n", start + from, FILENAME >file
    for (i = from; i <= to; i++) print lines[i] >file
}

# How many of the first lines belong outside a function.
function outer_lines(    i, last, in_function) {
    for (i = 1; i <= count; i++) {
        if (lines[i] ~ /^static [^=]*\(.*\{$/) in_function = 1
        if (in_function && lines[i] == "}" || lines[i] ~ /^IDEM_EXPORT_GAME/) { last = i; in_function = 0 }
    }
    return last + 0
}

function write_fragment(file,    outer) {
    outer = outer_lines()
    print "#include \"prelude.h\"" >file
    copy(1, outer, file)
    print "void fragment(void) {" >file
    copy(outer + 1, count, file)
    print "}" >file
}

function write_plainly(file,    i) {
    printf "" >file
    for (i = 1; i <= count; i++) print lines[i] >file
}

function end_block(    file, kind) {
    file = folder "/" start "." language
    if (language == "text" && program) {
        write_plainly(file = program ".expected")
    } else if (language == "json") {
        kind = "scene"; write_plainly(file)
    } else if (language == "c" && match(lines[1], /^\/\/ [a-z_]+\.h/)) {
        kind = "header"; copy(1, count, file = folder "/" substr(lines[1], 4, RLENGTH - 3))
    } else if (language == "c" || language == "cpp") {
        kind = has_main ? "program" : "fragment"
        if (has_main) copy(1, count, file); else write_fragment(file)
    }
    close(file)
    if (kind) print kind, start, file
    program = kind == "program" ? file : ""
}

/^ *```/ {
    if (start) { end_block(); start = 0 } else { start = FNR; language = substr($1, 4); count = has_main = 0 }
    next
}
start { lines[++count] = $0; if (/^int main\(/) has_main = 1 }
END { if (start) print "unclosed", start, "-" }
