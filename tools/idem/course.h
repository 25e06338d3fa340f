// The game and the levels that the command line names, loaded as the rules that runs are played by.
#ifndef IDEM_TOOL_COURSE_H
#define IDEM_TOOL_COURSE_H

#include "buffer.h"
#include "commands.h"
#include "idem/verify.h"

typedef struct course {
    idem_rules rules;
    idem_setup *setups; // the rules' levels
    buffer *levels;
    buffer settings;
} course;

// Close it whether or not this succeeds. The game stays loaded until the program ends.
bool course_open(course *chosen, const command_line *given, failure *problem);
void course_close(course *chosen);

#endif
