// Failures and their exit statuses.
#include "failure.h"

#include "buffer.h"

#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

bool fail(failure *problem, int exit_status, const char *format, ...) {
    if (has_failed(problem))
        return false;
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(problem->message, sizeof problem->message, format, arguments);
    va_end(arguments);
    problem->exit_status = exit_status;
    return false;
}

int exit_status_for(idem_status status) {
    switch (status) {
    case IDEM_DIVERGED:
        return EXIT_DIVERGED;
    case IDEM_UNSUPPORTED:
        return EXIT_UNSUPPORTED;
    case IDEM_LIMIT:
        return EXIT_OVER_LIMIT;
    default:
        return EXIT_BAD_INPUT;
    }
}

bool fail_library(failure *problem, const char *path, const idem_error *error) {
    return fail(problem, exit_status_for(error->status), "%s: %s", path, error->message);
}

bool fail_system(failure *problem, const char *path, const char *doing, int error_number) {
    return fail(problem, EXIT_BAD_INPUT, "%s: cannot %s: %s", path, doing, strerror(error_number));
}

void print_failure(const char *message) {
    buffer line = {0};
    buffer_add_escaped(&line, message);
    (void)fprintf(stderr, "idem: %s\n", buffer_string(&line));
    buffer_free(&line);
}

int failure_report(const failure *problem) {
    if (has_failed(problem))
        print_failure(problem->message);
    return problem->exit_status;
}

void *must_have(void *memory) {
    if (!memory) {
        (void)fputs("idem: out of memory\n", stderr);
        exit(EXIT_BAD_INPUT);
    }
    return memory;
}

void *allocate_zeroed(size_t count, size_t size) {
    return must_have(calloc(count ? count : 1, size));
}

void *reallocate(void *memory, size_t count, size_t size) {
    return must_have(count > SIZE_MAX / size ? NULL : realloc(memory, count ? count * size : 1));
}

char *copy_string(const char *string) {
    size_t size = strlen(string) + 1;
    return memcpy(allocate_zeroed(size, 1), string, size);
}
