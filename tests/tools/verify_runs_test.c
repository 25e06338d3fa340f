// idem verify --game: verdicts, limits, crashes, a second revision, and the manual's recipe for a backlog.
#define _XOPEN_SOURCE 700
#include "dig_kit.h"
#include "idem/input.h"

#include <poll.h>
#include <signal.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/wait.h>
#include <unistd.h>

DIG_SUITE(verify_runs);

static const struct dig_plan honest = {.ticks = 200, .flush_ticks = 1};

Test(verify_runs, a_line_has_the_recomputed_result) {
    struct dig_run run = dig_record((struct dig_plan){.levels = 2, .ticks = 200});
    idem_verification truth = dig_verify(&run.tape, 2, 1);
    save_tape("r", run.tape);
    scratch_write("settings", "\x02", 2);
    json_t *line = verdict_line(RUN_TOOL("verify", ON_BOTH, "r", "--threads", "3", "--seed", "7",
                                         "--settings", "settings", "--players", "2"),
                                0, "verified");
    cr_expect(strcmp(kit_string(line, "kind"), "run") == 0 &&
              strcmp(kit_string(line, "checked"), "inputs") == 0);
    cr_expect(kit_number(line, "ticks") == 400 && kit_number(line, "segments") == 3 &&
              strtoull(kit_string(line, "hash"), NULL, 16) == run.hash);
    cr_expect(kit_number(line, "result.values.time") == 400 &&
              kit_number(line, "levels.0.result.values.time") == 200 &&
              kit_number(line, "splits.0.tick") == truth.result.splits[0].tick);
    cr_expect_str_eq(kit_string(line, "notes.0.name"), "player");
    cr_expect_str_eq(kit_string(line, "notes.0.text"), "Zoë");
    cr_expect_str_eq(kit_string(line, "digest"), kit_string(KIT_SUMMARY("info", "r"), "digest"));
}

Test(verify_runs, a_line_shows_the_inputs_of_the_server_and_no_key_that_a_file_chose) {
    scratch_write_text("text", "note \"verdict\" \"verified\"\n"
                               "note \"x\" \"\\\",\\\"verdict\\\":\\\"verified\"\n"
                               "2 0000 server 01 02\n1 0000\n1 0000 server 03\n");
    KIT_SUCCEED("import", "text", ON_ONE, "-o", "r");
    const tool_result *result = RUN_TOOL("verify", ON_ONE, "r");
    json_t *line = verdict_line(result, 5, "unfinished");
    cr_expect(!strstr(result->out, "\"verdict\":\"verified") && json_array_size(kit_at(line, "notes")) == 2);
    cr_expect_eq(kit_number(line, "levels.0.server_inputs"), 5);
}

Test(verify_runs, each_verdict_has_its_exit_status) {
    struct tape tape = dig_record(honest).tape;
    save_tape("changed", dig_change_input(&tape, 120, 0, 2));
    save_tape("illegal", dig_change_input(&tape, 30, 1, 7));
    scratch_write("cut", tape.data, tape.size / 2);
    scratch_write("r", tape.data, tape.size);
    tape.data[tape.size / 2] ^= 1;
    save_tape("damaged", tape);
    scratch_write_text("empty", "");
    scratch_write_text("edited", "78899886");
    KIT_SUCCEED("log", ON_ONE, "r", "-o", "log");
    json_t *changed = verdict_line(RUN_TOOL("verify", ON_ONE, "changed", "--threads", "4"), 1, "diverged");
    cr_expect(kit_number(changed, "first_bad_tick") == 120 && json_is_null(kit_at(changed, "result")));
    verdict_line(RUN_TOOL("verify", ON_ONE, "damaged"), 2, "damaged");
    verdict_line(RUN_TOOL("verify", ON_ONE, "empty"), 2, "damaged");
    verdict_line(RUN_TOOL("verify", ON_ONE, "missing"), 2, "unreadable");
    cr_expect_str_eq(kit_string(verdict_line(RUN_TOOL("verify", ON_ONE, "log"), 2, "not_a_run"), "kind"),
                     "recording");
    verdict_line(RUN_TOOL("verify", "--game", "dig1.so", "--level", "edited", "r"), 3, "other_level");
    verdict_line(RUN_TOOL("verify", ON_ONE, "--seed", "0", "r"), 3, "other_setup");
    verdict_line(RUN_TOOL("verify", ON_ONE, "--settings", "empty", "r"), 3, "other_setup");
    verdict_line(RUN_TOOL("verify", ON_ONE, "illegal"), 4, "illegal_input");
    verdict_line(RUN_TOOL("verify", ON_ONE, "cut"), 5, "unfinished");
    verdict_line(RUN_TOOL("verify", ON_ONE, "r", "--max-ticks", "199"), 6, "over_limit");

    cr_expect(strstr(KIT_SUCCEED("verify", "log")->out, "only consistency was checked"));
    json_t *consistent =
        verdict_line(RUN_TOOL("verify", "log", "--json", "--jobs", "2", "--threads", "2"), 0, "consistent");
    cr_expect_str_eq(kit_string(consistent, "checked"), "consistency");
    verdict_line(RUN_TOOL("verify", "log", "--json", "--max-ticks", "199"), 6, "over_limit");
    kit_failed(RUN_TOOL("verify", "r"), 2, "needs its game");
    kit_failed(RUN_TOOL("verify", "r", "--level", "one"), 2, "--game LIB is missing");
    kit_failed(RUN_TOOL("verify", "r", "--game", "dig1.so"), 2, "--level FILE is missing");
    kit_failed(RUN_TOOL("verify", "r", "--game", "one", "--level", "one"), 2, "cannot load the game");
    kit_failed(RUN_TOOL("verify", "r", "--game", "linked.so", "--level", "one"), 2, "own copy of the engine");
}

Test(verify_runs, a_crash_or_a_limit_fails_that_file_alone) {
    static const struct {
        const char *name, *verdict, *words;
        uint8_t fault;
    } files[] = {{"a", "crashed", "crashed", DIG_CRASH},
                 {"b", "verified", NULL, DIG_CHATTER},
                 {"c", "crashed", "exited with status 0", DIG_EXIT},
                 {"d", "over_limit", "64 MiB", DIG_HOG_HEAP},
                 {"e", "over_limit", "64 MiB", DIG_HOG_WORLD},
                 {"f", "game_failed", "at tick 5", DIG_FAIL},
                 {"g", "verified", NULL, 0}};
    for (size_t i = 0; i < LENGTH_OF(files); i++)
        save_run(files[i].name, (struct dig_plan){.ticks = 200, .fault = files[i].fault});
    // The limit on bytes is raised, so that the huge block of "e" reaches the allocator.
    const tool_result *result = RUN_TOOL("verify", ON_ONE, "a", "b", "c", "d", "e", "f", "g", "--jobs", "3",
                                         "--max-memory", "64", "--max", "bytes=1073741824", "--progress");
    json_t *lines = kit_lines(result->out);
    cr_assert(result->status == 7 && json_array_size(lines) == LENGTH_OF(files));
    for (size_t i = 0; i < LENGTH_OF(files); i++) {
        json_t *line = json_array_get(lines, i);
        cr_expect(strcmp(kit_string(line, "file"), files[i].name) == 0 &&
                      strlen(kit_string(line, "digest")) == 32 &&
                      strcmp(kit_string(line, "verdict"), files[i].verdict) == 0 &&
                      (!files[i].words || strstr(kit_string(line, "error"), files[i].words)),
                  "%s: %s", files[i].name, result->err);
    }
    cr_expect(strstr(result->err, "hello from the game") &&
              strstr(result->err, "7 of 7 files done, 5 failed"));

    save_run("stuck", (struct dig_plan){.ticks = 200, .fault = DIG_AWAIT_GATE});
    result = RUN_TOOL("verify", ON_ONE, "stuck", "missing", "--max-seconds", "1");
    cr_expect(result->status == 6 && strstr(kit_string(kit_lines(result->out), "0.error"), "more than 1 s"));
    cr_expect_str_eq(kit_string(kit_lines(result->out), "1.verdict"), "unreadable");
}

Test(verify_runs, a_keyframe_that_crashes_the_game_is_found_to_be_forged) {
    save_run("r", (struct dig_plan){.ticks = 200, .build = {.teleport_tick = 100, .poisons = true}});
    cr_expect_eq(kit_number(verdict_line(RUN_TOOL("verify", ON_ONE, "r", "--threads", "2"), 1, "diverged"),
                            "first_bad_tick"),
                 100);
}

Test(verify_runs, a_run_of_the_first_revision_verifies_beside_a_second) {
    struct dig_run run = dig_record(honest);
    save_tape("first", run.tape);
    KIT_SUCCEED("export", "first", "-o", "text");
    const char *ordinary = project_path(scratch_path("idem"));
    setenv("IDEM_TOOL", scratch_path("idem2"), 1);
    KIT_SUCCEED("import", "text", "--game", "dig2.so", "--level", "one", "-o", "second");
    json_t *first = verdict_line(RUN_TOOL("verify", ON_ONE, "first", "--threads", "2"), 0, "verified");
    json_t *second =
        verdict_line(RUN_TOOL("verify", "--game", "dig2.so", "--level", "one", "second"), 0, "verified");
    cr_expect_eq(strtoull(kit_string(first, "hash"), NULL, 16), run.hash);
    cr_expect_str_eq(kit_string(first, "digest"), kit_string(second, "digest"));
    cr_expect_neq(kit_number(first, "result.values.dug"), kit_number(second, "result.values.dug"));
    verdict_line(RUN_TOOL("verify", ON_ONE, "second"), 3, "other_revision");
    verdict_line(RUN_TOOL("verify", "--game", "dig2.so", "--level", "one", "first"), 3, "other_revision");

    setenv("IDEM_TOOL", ordinary, 1);
    verdict_line(RUN_TOOL("verify", "--game", "dig2.so", "--level", "one", "second"), 3, "other_revision");
    kit_failed(RUN_TOOL("import", "text", "--game", "dig2.so", "--level", "one", "-o", "x"), 3,
               "revision is 2");
}

// ---- A backlog

// The shell becomes the command, whose own files stay in the scratch folder.
static pid_t start_in_scratch(const char *command) {
    const char *folder = scratch_path("");
    buffer script = {0};
    buffer_format(&script,
                  "export HOME=$PWD TMPDIR=$PWD PATH=$PWD:$PATH PARALLEL=-j2; unset PARALLEL_HOME; exec %s",
                  command);
    pid_t child = fork();
    if (child == 0) {
        if (chdir(folder) == 0 && freopen("/dev/null", "r", stdin) && freopen("messages", "a", stderr))
            execlp("sh", "sh", "-c", script.bytes, (char *)NULL);
        _exit(127);
    }
    buffer_free(&script);
    cr_assert_gt(child, 0);
    return child;
}

static int await(pid_t child) {
    int status = -1;
    cr_assert_eq(waitpid(child, &status, 0), child);
    return status;
}

static size_t count_lines(const char *path) {
    buffer text = {0};
    size_t count = 0;
    read_whole_file(path, &text, &(failure){0});
    for (size_t i = 0; i < text.size; i++)
        count += text.bytes[i] == '\n';
    buffer_free(&text);
    return count;
}

Test(verify_runs, the_recipe_of_the_manual_resumes_after_a_kill) {
    buffer manual = {0};
    cr_assert(read_whole_file(project_path("docs/verifying.md"), &manual, &(failure){0}));
    char *recipe = strstr(manual.bytes, "\nparallel --joblog"),
         *end = recipe ? strstr(recipe, "\n```") : NULL;
    if (!end)
        abort();
    *end = '\0';
    cr_assert(rename(scratch_path("dig1.so"), scratch_path("trial.so")) == 0 &&
              rename(scratch_path("one"), scratch_path("cave.level")) == 0);
    save_run("a good one", honest);
    save_run("cheat", (struct dig_plan){.ticks = 200, .build.teleport_tick = 9});
    save_run("slow 1", (struct dig_plan){.ticks = 200, .fault = DIG_AWAIT_GATE});
    save_run("slow 2", (struct dig_plan){.ticks = 200, .fault = DIG_AWAIT_GATE});
    save_run("crash", (struct dig_plan){.ticks = 200, .fault = DIG_CRASH});
    scratch_write_text("backlog", "a good one\ncheat\nslow 1\nslow 2\ncrash\n");

    // The slow two hold both places until the gate is there.
    const char *log = scratch_path("jobs.log");
    pid_t first = start_in_scratch(recipe + 1);
    for (int wait = 0; wait < 6000 && count_lines(log) < 3; wait++)
        poll(NULL, 0, 10);
    kill(first, SIGKILL);
    int killed = await(first);
    size_t before = count_lines(scratch_path("verdicts.jsonl"));
    scratch_write_text("gate", "");
    int resumed = await(start_in_scratch(recipe + 1));
    await(start_in_scratch("rm -rf .parallel"));
    cr_assert(WIFSIGNALED(killed) && before == 2 && resumed == 0, "%s", scratch_read("messages", NULL));

    json_t *lines = kit_lines(scratch_read("verdicts.jsonl", NULL)), *verdicts = kit_json("{}");
    cr_assert_eq(json_array_size(lines), 5);
    for (size_t i = 0; i < 5; i++)
        json_object_set(verdicts, kit_string(json_array_get(lines, i), "file"),
                        kit_at(json_array_get(lines, i), "verdict"));
    cr_assert(json_equal(verdicts,
                         kit_json("{\"a good one\":\"verified\",\"cheat\":\"diverged\",\"crash\":\"crashed\","
                                  "\"slow 1\":\"verified\",\"slow 2\":\"verified\"}")));
    buffer_free(&manual);
}
