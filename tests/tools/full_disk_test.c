// Every command that writes, on a disk that is full.
#define _XOPEN_SOURCE 700
#include "dig_kit.h"
#include "idem/failure.h"

#include <glob.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>

DIG_SUITE(full_disk);

enum { MOST_WORDS = 16, ROOM_FOR_A_MESSAGE = 130 };

// The name of the output follows.
static const char *const writers[][MOST_WORDS] = {
    {"run", "scene.json", "--save"},
    {"run", "scene.json", "--record"},
    {"run", "scene.json", "--trace"},
    {"render", "scene.json", "--size", "64x64", "-o"},
    {"export", "run", "-o"},
    {"import", "text", ON_ONE, "-o"},
    {"trim", "run", ON_ONE, "--tick", "30", "-o"},
    {"branch", "run", "more", ON_ONE, "--tick", "30", "-o"},
    {"log", "run", ON_ONE, "-o"},
};

static void write_inputs(void) {
    kit_eventful(2);
    save_run("run", (struct dig_plan){.ticks = 200});
    scratch_write_text("text", KIT_SUCCEED("export", "run")->out);
    scratch_write_text("more", "5 0100 0100\n");
    KIT_SUCCEED("run", "scene.json", "--record", "log");
}

static const char *const *with_output(const char *const *words, const char *output) {
    static const char *all[MOST_WORDS + 1];
    size_t count = 0;
    for (; words[count]; count++)
        all[count] = words[count];
    all[count] = output;
    all[count + 1] = NULL;
    return all;
}

// Returns how many there were.
static size_t remove_drafts(void) {
    glob_t found = {0};
    size_t count = glob(scratch_path("out.partial-*"), 0, NULL, &found) == 0 ? found.gl_pathc : 0;
    for (size_t i = 0; i < count; i++)
        cr_assert_eq(remove(found.gl_pathv[i]), 0);
    globfree(&found);
    return count;
}

Test(full_disk, no_command_leaves_a_file_half_replaced) {
    write_inputs();
    size_t files = scratch_count() + 1;
    for (size_t i = 0; i < LENGTH_OF(writers); i++) {
        const char *const *command = with_output(writers[i], "out");
        bool is_stream = i == 1 || i == 2;
        size_t size;
        scratch_write_text("out", "old");
        kit_succeeded(run_tool(command));
        scratch_read("out", &size);
        cr_assert_gt(size, ROOM_FOR_A_MESSAGE, "%s", command[0]);
        const size_t limits[] = {ROOM_FOR_A_MESSAGE, size - 1};
        for (size_t k = 0; k < LENGTH_OF(limits); k++) {
            scratch_write_text("out", "precious");
            const tool_result *result = run_tool_limited(command, limits[k]);
            kit_failed(result, 2, "out: cannot write it: File too large");
            cr_expect_str_eq(scratch_read("out", NULL), "precious", "writer %zu", i);
            cr_expect_eq(strstr(result->err, "is in out.partial-") != NULL, is_stream);
            cr_expect(remove_drafts() == is_stream && scratch_count() == files, "writer %zu", i);
        }
    }
}

Test(full_disk, the_draft_of_a_failed_recording_plays) {
    kit_eventful(2);
    KIT_SUCCEED("run", "scene.json", "--ticks", "200", "--record", "out");
    size_t size;
    scratch_read("out", &size);
    const tool_result *result = run_tool_limited(
        (const char *const[]){"run", "scene.json", "--ticks", "200", "--record", "out", NULL}, size - 1);
    char draft[32] = "";
    const char *named = strstr(result->err, "out.partial-");
    cr_assert(named && sscanf(named, "%31s", draft) == 1, "%s", result->err);
    json_t *line = verdict_line(RUN_TOOL("verify", draft, "--json"), 2, "unfinished");
    cr_expect_geq(kit_number(line, "ticks"), 120);
    KIT_SUCCEED("verify", "out");
}

Test(full_disk, a_full_device_or_standard_output_is_reported) {
    struct stat status;
    if (stat("/dev/full", &status) != 0 || !S_ISCHR(status.st_mode))
        cr_skip_test("this system has no /dev/full");
    write_inputs();
    for (size_t i = 0; i < LENGTH_OF(writers); i++) {
        kit_failed(run_tool(with_output(writers[i], "/dev/full")), 2, "cannot write it: No space left");
        kit_failed(run_tool_into(with_output(writers[i], "-"), "/dev/full"), 2,
                   "cannot write it: No space left");
    }
    static const char *const printers[][MOST_WORDS] = {
        {"run", "scene.json"},
        {"verify", "log"},
        {"verify", "log", "log", "--jobs", "1"},
        {"verify", "log", "missing"},
        {"verify", "log", "missing", "--jobs", "1"},
        {"verify", "run", ON_ONE},
        {"info", "log"},
        {"dump", "log"},
        {"diff", "log", "log"},
        {"bench", "scene.json", "--ticks", "1"},
        {"export", "run"},
        {"--help"},
        {"--version"},
    };
    for (size_t i = 0; i < LENGTH_OF(printers); i++)
        kit_failed(run_tool_into(printers[i], "/dev/full"), 2, "cannot write it: No space left");
}
