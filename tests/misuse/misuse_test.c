// Every public function refuses what is null, stale, of the other dimension or out of range, names it, and
// changes nothing. A new function needs a line in one of the *_calls.h files.
#define _POSIX_C_SOURCE 200809L

#include "misuse/asset_calls.h"
#include "misuse/replay_calls.h"
#include "misuse/total_calls.h"
#include "misuse/world_calls.h"

#include <glob.h>

static void try_calls(void (*calls)(void), int d) {
    open_stage(d, calls == all_replay_calls);
    signal(SIGSEGV, on_crash);
    signal(SIGABRT, on_crash);
    calls();
    signal(SIGSEGV, SIG_DFL);
    signal(SIGABRT, SIG_DFL);
    close_stage();
    cr_assert_eq(trial.faults, 0, "%d faults in %d refusals: see above", trial.faults, trial.refusals);
}

Test(misuse, of_a_2d_world) {
    try_calls(all_world_calls, 2);
}

Test(misuse, of_a_3d_world) {
    try_calls(all_world_calls, 3);
}

Test(misuse, of_assets) {
    try_calls(all_asset_calls, 2);
    try_calls(all_asset_calls, 3);
}

Test(misuse, of_state_files_games_and_matches) {
    try_calls(all_replay_calls, 2);
}

Test(misuse, of_total_functions) {
    try_calls(all_total_calls, 3);
}

// ---- Nothing is left out

static char listed[1 << 15] = " ";

static void list(const char *name) {
    cr_assert(strlen(listed) + strlen(name) + 2 < sizeof listed);
    strcat(strcat(listed, name), " ");
}

// The name is the word that ends at `end`.
static void expect_listed(const char *header, const char *end) {
    const char *start = end;
    while (is_in_word(start[-1])) {
        start--;
    }
    char name[96];
    snprintf(name, sizeof name, " %.*s ", (int)(end - start), start);
    cr_expect(strstr(listed, name), "%s has%sbut tests/misuse does not", header, name);
}

static int check_header(const char *path) {
    static char text[1 << 16];
    FILE *file = fopen(path, "r");
    cr_assert(file, "%s", path);
    text[fread(text, 1, sizeof text - 1, file)] = '\0';
    cr_assert(feof(file) && fclose(file) == 0);
    int found = 0;
    for (const char *at = text; (at = strstr(at + 1, "\nIDEM_API")); found++) {
        expect_listed(path, strchr(at, '('));
    }
    for (const char *at = text; (at = strstr(at + 1, " {\n    uint32_t size;")); found++) {
        expect_listed(path, at);
    }
    return found;
}

Test(misuse, covers_every_function_and_every_struct_with_a_size) {
    trial.only_list = list;
    for (stage.d = 2; stage.d <= 3; stage.d++) {
        all_world_calls();
        all_asset_calls();
    }
    all_replay_calls();
    all_total_calls();
#define LIST_TYPE(type, size) list(#type);
    FIRST_SIZES(LIST_TYPE)
    glob_t headers;
    cr_assert_eq(glob("include/idem/*.h", 0, NULL, &headers), 0);
    int found = 0;
    for (size_t i = 0; i < headers.gl_pathc; i++) {
        found += check_header(headers.gl_pathv[i]);
    }
    globfree(&headers);
    cr_assert_gt(found, 500);
}
