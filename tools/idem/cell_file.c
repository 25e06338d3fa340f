// What the readers of cells share.
#include "cell_file.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>

void cell_file_free(cell_file *grid) {
    free(grid->bits);
    free(grid->cells);
    *grid = (cell_file){.bits = NULL};
}

bool fail_at_offset(failure *problem, const char *path, size_t offset, const char *format, ...) {
    char cause[256];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return fail(problem, EXIT_BAD_INPUT, "%s: offset %zu: %s", path, offset, cause);
}
