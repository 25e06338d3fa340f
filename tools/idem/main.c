// The idem command.
#define _XOPEN_SOURCE 700
#include "commands.h"

#include "output.h"

#include <jansson.h>
#include <signal.h>
#include <stdlib.h>

// Short of memory, Jansson drops a character from a string and carries on, or blames the text.
static void *allocate_for_json(size_t size) {
    return reallocate(NULL, size, 1);
}

int main(int count, char **arguments) {
    // A closed pipe or a limit on file size is then a failed write like any other.
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);
    json_set_alloc_funcs(allocate_for_json, free);
    int status = run_command_line(count > 0 ? (size_t)count - 1 : 0, arguments + 1);
    int error_number = flush_standard_output();
    if (error_number == 0)
        return status;
    failure problem = {0};
    fail_system(&problem, "standard output", "write it", error_number);
    return failure_report(&problem);
}
