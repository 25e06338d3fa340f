// Running the tool with the digging game.
#define _XOPEN_SOURCE 700
#include "dig_kit.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <unistd.h>

void dig_kit_open(void) {
    static const char *const links[][2] = {{"idem", "idem"},
                                           {"test-games/idem", "idem2"},
                                           {"test-games/dig1.so", "dig1.so"},
                                           {"test-games/dig2.so", "dig2.so"},
                                           {"test-games/linked.so", "linked.so"}};
    scratch_open();
    const char *given = getenv("IDEM_TOOL"), *tool = project_path(given ? given : "build/idem");
    for (size_t i = 0; i < sizeof links / sizeof links[0]; i++) {
        char path[4096];
        (void)snprintf(path, sizeof path, "%.*s/%s", (int)(strrchr(tool, '/') - tool), tool, links[i][0]);
        cr_assert_eq(symlink(project_path(path), scratch_path(links[i][1])), 0);
    }
    scratch_write_text("one", DIG_LEVEL);
    scratch_write_text("two", DIG_NEXT_LEVEL);
}

void save_tape(const char *name, struct tape tape) {
    scratch_write(name, tape.data, tape.size);
    tape_free(&tape);
}

void save_run(const char *name, struct dig_plan plan) {
    save_tape(name, dig_record(plan).tape);
}

json_t *verdict_line(const tool_result *result, int status, const char *verdict) {
    cr_assert_eq(result->status, status, "%d, not %s: %s%s", result->status, verdict, result->out,
                 result->err);
    json_t *line = kit_json(result->out);
    cr_assert_str_eq(kit_string(line, "verdict"), verdict, "%s", result->out);
    cr_assert(json_is_true(kit_at(line, "ok")) == (status == 0) && (status == 0) == (*result->err == '\0'),
              "%s", result->err);
    return line;
}
