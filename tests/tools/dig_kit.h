// Running the tool with the digging game. The scratch folder has its levels as "one" and "two".
#ifndef IDEM_TESTS_DIG_KIT_H
#define IDEM_TESTS_DIG_KIT_H

#include "replay/dig_runs.h"
#include "scene_kit.h"

#define DIG_SUITE(name) TestSuite(name, .init = dig_kit_open, .fini = kit_close, .timeout = 120)
#define ON_ONE "--game", "dig1.so", "--level", "one"
#define ON_BOTH ON_ONE, "--level", "two"

// Links the tool, its build with a second revision ("idem2") and the games into the scratch folder.
void dig_kit_open(void);

void save_tape(const char *name, struct tape tape); // and frees it
void save_run(const char *name, struct dig_plan plan);

// The tool must end with this status, and its one line have this verdict.
json_t *verdict_line(const tool_result *result, int status, const char *verdict);

#endif
