// How the tool fails: an exit status and a message for standard error.
#ifndef IDEM_TOOL_FAILURE_H
#define IDEM_TOOL_FAILURE_H

#include "idem/base.h"

#ifdef __GNUC__
#define FORMATTED(format_at, first_at) __attribute__((format(printf, format_at, first_at)))
#else
#define FORMATTED(format_at, first_at)
#endif

#define LENGTH_OF(array) (sizeof(array) / sizeof((array)[0]))

enum {
    EXIT_DIVERGED = 1,
    EXIT_BAD_INPUT = 2,
    EXIT_UNSUPPORTED = 3,
    EXIT_ILLEGAL_INPUT = 4,
    EXIT_UNFINISHED = 5,
    EXIT_OVER_LIMIT = 6,
    EXIT_GAME_FAILED = 7
};

// For a refusal of the library.
int exit_status_for(idem_status status);

// All zero means that nothing has failed. The first failure stays; later ones are dropped.
typedef struct failure {
    int exit_status;
    char message[2048];
} failure;

// These return false, so that a caller can return them.
bool fail(failure *problem, int exit_status, const char *format, ...) FORMATTED(3, 4);
bool fail_library(failure *problem, const char *path, const idem_error *error);
bool fail_system(failure *problem, const char *path, const char *doing, int error_number);

static inline bool has_failed(const failure *problem) {
    return problem->exit_status != 0;
}

// On one line of standard error, whatever names are in it.
void print_failure(const char *message);

// Prints the message, if there is one, and returns the exit status.
int failure_report(const failure *problem);

// The tool's own memory. Running out of it ends the program with a message.
void *must_have(void *memory);
void *allocate_zeroed(size_t count, size_t size);
void *reallocate(void *memory, size_t count, size_t size);
char *copy_string(const char *string);

#endif
