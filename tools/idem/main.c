// The idem command.
#define _XOPEN_SOURCE 700
#include "commands.h"

#include "output.h"

#include <signal.h>

int main(int count, char **arguments) {
    // A closed pipe or a limit on file size is then a failed write like any other.
    (void)signal(SIGPIPE, SIG_IGN);
    (void)signal(SIGXFSZ, SIG_IGN);
    int status = run_command_line(count > 0 ? (size_t)count - 1 : 0, arguments + 1);
    int error_number = flush_standard_output();
    if (error_number == 0)
        return status;
    failure problem = {0};
    fail_system(&problem, "standard output", "write it", error_number);
    return failure_report(&problem);
}
