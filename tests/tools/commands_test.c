// The command line, output files, and the commands that look into files.
#define _XOPEN_SOURCE 700
#include "scene_kit.h"

#include "idem/failure.h"
#include "replay/container.h"

#include <fcntl.h>
#include <stdio.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

KIT_SUITE(tool_commands);

Test(tool_commands, help_and_version) {
    static const char *const commands[][2] = {{"run", "--sync-test"}, {"verify", "--json"},
                                              {"bench", "--lanes"},   {"info", "--json"},
                                              {"dump", "--tick"},     {"diff", "--limit"}};
    const char *overview = KIT_SUCCEED("--help")->out;
    for (size_t i = 0; i < LENGTH_OF(commands); i++) {
        cr_expect_not_null(strstr(overview, commands[i][0]));
        cr_expect_not_null(strstr(KIT_SUCCEED(commands[i][0], "--help")->out, commands[i][1]));
    }
    cr_expect_not_null(strstr(KIT_SUCCEED("--version")->out, "idem " IDEM_VERSION));
}

Test(tool_commands, wrong_usage_is_explained) {
    kit_scene("a.json", 2, "'ticks':1");
    KIT_SUCCEED("run", "a.json", "--record", "r", "--save", "s");
    kit_failed(run_tool((const char *const[]){NULL}), 2, "usage:");
    kit_failed(RUN_TOOL("verfy", "r"), 2, "did you mean \"verify\"?");
    kit_failed(RUN_TOOL("run"), 2, "too few files");
    kit_failed(RUN_TOOL("run", "a.json", "s"), 2, "too many files");
    kit_failed(RUN_TOOL("run", "a.json", "--tick", "1"), 2, "did you mean \"--ticks\"?");
    kit_failed(RUN_TOOL("run", "a.json", "--ticks", "-1"), 2, "--ticks takes a whole number");
    kit_failed(RUN_TOOL("run", "a.json", "--ticks=1", "--ticks=2"), 2, "given twice");
    kit_failed(RUN_TOOL("run", "a.json", "--save", "--json"), 2, "--save needs a value");
    kit_failed(RUN_TOOL("run", "a.json", "--lanes", "sse"), 2, "--lanes takes");
    kit_failed(RUN_TOOL("run", "a.json", "--threads", "0"), 2, "--threads");
    kit_failed(RUN_TOOL("run", "missing.json"), 2, "missing.json: cannot open it");
    kit_failed(RUN_TOOL("run", "."), 2, "cannot read it");
    kit_failed(RUN_TOOL("run", "r"), 2, "r: this is a recording");
    kit_failed(RUN_TOOL("verify", "s"), 2, "s: this is a snapshot");
    kit_failed(RUN_TOOL("verify", "a.json"), 2, "a.json: this is a scene");
    kit_failed(RUN_TOOL("bench", "s"), 2, "no ticks");
}

Test(tool_commands, a_later_revision_has_its_own_status) {
    kit_scene("a.json", 2, "'ticks':1");
    KIT_SUCCEED("run", "a.json", "--record", "r", "--save", "s");
    for (int is_recording = 0; is_recording < 2; is_recording++) {
        size_t size = 0;
        char *bytes = scratch_read(is_recording ? "r" : "s", &size);
        idm_header_write((unsigned char *)bytes, is_recording ? IDEM_FILE_RECORDING : IDEM_FILE_SNAPSHOT,
                         IDEM_REVISION + 1);
        scratch_write("later", bytes, size);
        kit_failed(RUN_TOOL(is_recording ? "verify" : "run", "later"), 3, "revision");
        cr_expect_eq(kit_number(kit_json(RUN_TOOL("info", "later", "--json")->out), "revision"),
                     IDEM_REVISION + 1);
    }
    kit_scene("a.json", 2, "'revision':1000");
    kit_failed(RUN_TOOL("run", "a.json"), 3, "revision");
}

// Or a later release would give an old scene other results.
Test(tool_commands, a_scene_without_a_revision_is_of_the_first) {
    kit_scene("a.json", 2, "");
    kit_scene("b.json", 2, "'revision':1");
    cr_expect_eq(kit_number(KIT_SUMMARY("info", "a.json"), "revision"), 1);
    KIT_SUCCEED("diff", "a.json", "b.json");
}

// ---- Output files

Test(tool_commands, an_output_may_not_be_an_input_or_another_output) {
    kit_scene("a.json", 2, "'ticks':1");
    const char *before = scratch_read("a.json", NULL);
    cr_assert(link(scratch_path("a.json"), scratch_path("hard")) == 0 &&
              symlink("new", scratch_path("soft")) == 0);
    kit_failed(RUN_TOOL("run", "a.json", "--save", "./a.json"), 2, "--save would overwrite an input");
    kit_failed(RUN_TOOL("run", "a.json", "--trace", "hard"), 2, "--trace would overwrite an input");
    kit_failed(RUN_TOOL("run", "a.json", "--trace", "new", "--record", "./new"), 2, "name the same file");
    kit_failed(RUN_TOOL("run", "a.json", "--record", "new", "--save", "soft"), 2, "name the same file");
    kit_failed(RUN_TOOL("run", "a.json", "--trace", "new", "--save", "nowhere/s"), 2,
               "nowhere/s: cannot create it");
    cr_expect_str_eq(scratch_read("a.json", NULL), before);
    cr_expect_not(scratch_has("new"));
}

Test(tool_commands, a_failed_save_leaves_the_old_file) {
    kit_eventful(2);
    scratch_write_text("s", "precious");
    kit_failed(run_tool_limited((const char *const[]){"run", "scene.json", "--save", "s", NULL}, 200), 2,
               "s: cannot write it");
    cr_expect_str_eq(scratch_read("s", NULL), "precious");
    cr_expect_eq(scratch_count(), 2);
}

Test(tool_commands, a_save_keeps_links_and_permissions) {
    kit_scene("a.json", 2, "'ticks':1");
    scratch_write_text("s", "old");
    cr_assert(chmod(scratch_path("s"), 0640) == 0 && symlink("s", scratch_path("soft")) == 0);
    const char *hash = KIT_HASH("run", "a.json", "--save", "soft");
    cr_expect_str_eq(KIT_HASH("run", "s"), hash);
    struct stat status;
    cr_expect(stat(scratch_path("s"), &status) == 0 && (status.st_mode & 0777) == 0640);
}

Test(tool_commands, a_save_by_root_keeps_the_owner) {
    kit_scene("a.json", 2, "'ticks':1");
    scratch_write_text("s", "old");
    if (chown(scratch_path("s"), 1234, 5678) != 0)
        cr_skip_test("this user cannot give a file away");
    KIT_SUCCEED("run", "a.json", "--save", "s");
    struct stat status;
    cr_expect(stat(scratch_path("s"), &status) == 0 && status.st_uid == 1234 && status.st_gid == 5678);
}

Test(tool_commands, an_open_stream_is_written_to_and_its_file_is_not_replaced) {
    kit_scene("a.json", 2, "'ticks':1");
    scratch_write_text("log", "earlier\n");
    int log = open(scratch_path("log"), O_WRONLY | O_APPEND);
    char path[32];
    (void)snprintf(path, sizeof path, "/dev/fd/%d", log);
    KIT_SUCCEED("run", "a.json", "--trace", path);
    close(log);
    const char *start = "earlier\n{\"tick\":0,";
    cr_expect_eq(strncmp(scratch_read("log", NULL), start, strlen(start)), 0);

    const tool_result *result = RUN_TOOL("run", "a.json", "--trace", "/dev/stderr", "--save", "-");
    kit_failed(result, 0, "{\"tick\":0,");
    kit_failed(result, 0, "a.json: tick 1"); // the summary comes after the trace is closed
}

Test(tool_commands, failed_streams_are_reported) {
    kit_eventful(2);
    KIT_SUCCEED("run", "scene.json", "--ticks", "200", "--record", "whole");
    size_t size = 0;
    scratch_read("whole", &size);
    kit_failed(
        run_tool_limited((const char *const[]){"run", "scene.json", "--ticks", "200", "--record", "r", NULL},
                         size - 100),
        2, "r: cannot write it");
    kit_failed(RUN_TOOL("verify", "r"), 2, "unfinished");
    kit_failed(RUN_TOOL("info", "r"), 2, "unfinished");
    kit_failed(RUN_TOOL("diff", "r", "whole"), 2, "unfinished");
    kit_failed(run_tool_limited(
                   (const char *const[]){"run", "scene.json", "--trace", "t", "--save", "s", NULL}, 5000),
               2, "t: cannot write it");
    cr_expect_not(scratch_has("s"));
    kit_failed(run_tool_limited((const char *const[]){"dump", "scene.json", NULL}, 200), 2,
               "standard output: cannot write it");
}

Test(tool_commands, outputs_can_be_devices) {
    kit_eventful(2);
    const char *hash = KIT_HASH("run", "scene.json", "--trace", "/dev/null", "--record", "/dev/null");
    const tool_result *saved = RUN_TOOL("run", "scene.json", "--save", "/dev/stdout");
    kit_failed(saved, 0, hash); // the summary keeps out of the snapshot's way
    scratch_write("s", saved->out, saved->out_size);
    cr_expect_str_eq(KIT_HASH("run", "s"), hash);
    cr_expect_str_eq(kit_string(kit_lines(RUN_TOOL("run", "scene.json", "--trace", "-")->out), "60.hash"),
                     hash);
}

// ---- Looking into files

Test(tool_commands, verify_goes_through_every_file) {
    kit_scene("a.json", 2, "'ticks':5");
    KIT_SUCCEED("run", "a.json", "--record", "r");
    const tool_result *result = RUN_TOOL("verify", "missing", "r", "--json");
    kit_failed(result, 2, "missing");
    json_t *lines = kit_lines(result->out);
    cr_expect(json_is_false(kit_at(lines, "0.ok")) && json_is_true(kit_at(lines, "1.ok")));
}

// Opening this pipe would wait for good.
Test(tool_commands, verify_reads_no_file_that_a_scene_names) {
    cr_assert_eq(mkfifo(scratch_path("pipe"), 0600), 0);
    kit_scene("a.json", 2, "'bodies':[{'shapes':[{'type':'bitmask','cell_size':1,'file':'pipe'}]}]");
    kit_failed(RUN_TOOL("verify", "a.json", "--max-seconds", "20"), 2, "this is a scene");
}

Test(tool_commands, bench_reports_every_figure) {
    static const char *const keys[] = {"step_us", "checkpoint_us", "restore_us", "hash_us",
                                       "fork_us", "save_us",       "load_us"};
    IN_BOTH_DIMENSIONS(d) {
        kit_eventful(d);
        json_t *figures = KIT_SUMMARY("bench", "scene.json");
        for (size_t i = 0; i < LENGTH_OF(keys); i++)
            cr_expect(json_is_number(kit_at(figures, keys[i])));
        cr_expect_str_eq(kit_string(figures, "hash"), KIT_HASH("run", "scene.json", "--save", "s"));
        size_t size = 0;
        scratch_read("s", &size);
        cr_expect_eq(kit_number(figures, "snapshot_bytes"), size);
    }
}

Test(tool_commands, info_and_dump_agree_on_every_kind_of_file) {
    IN_BOTH_DIMENSIONS(d) {
        kit_eventful(d);
        const char *middle = KIT_HASH("run", "scene.json", "--ticks", "20", "--save", "s");
        const char *end = KIT_HASH("run", "scene.json", "--record", "r");
        json_t *files = kit_lines(KIT_SUCCEED("info", "scene.json", "s", "r", "--json")->out);
        cr_expect_str_eq(kit_string(files, "0.kind"), "scene");
        cr_expect(kit_number(files, "0.bodies") == 11 && kit_number(files, "1.shapes") == 12);
        cr_expect_str_eq(kit_string(files, "1.hash"), middle);
        cr_expect_str_eq(kit_string(files, "2.final_hash"), end);
        cr_expect(kit_number(files, "2.ticks") == 60 && kit_number(files, "2.dimensions") == d);

        json_t *state = kit_json(KIT_SUCCEED("dump", "s")->out);
        cr_expect_str_eq(kit_string(state, "hash"), middle);
        cr_expect_eq(json_array_size(kit_at(state, "state.bodies")), 12);
        cr_expect_eq(kit_number(state, "names.bodies.late"), kit_number(state, "state.bodies.11.index"));
        cr_expect(json_equal(kit_json(KIT_SUCCEED("dump", "r", "--tick", "20")->out), state));
        cr_expect(json_equal(kit_json(KIT_SUCCEED("dump", "scene.json", "--tick", "20")->out), state));
        cr_expect_str_eq(kit_string(kit_json(KIT_SUCCEED("dump", "r")->out), "hash"), end);
        kit_failed(RUN_TOOL("dump", "r", "--tick", "61"), 2, "61");
        kit_failed(RUN_TOOL("dump", "s", "--tick", "19"), 2, "starts at tick 20");
    }
}

Test(tool_commands, diff_names_the_first_tick_and_the_field) {
#define OWNED_BY(owner) \
    "'ticks':30,'bodies':[" KIT_FLOOR ",{'name':'crate','position':<0,1,0>,'shapes':[" KIT_CUBE \
    "]}],'actions':[{'tick':12,'do':'set_owner','body':'crate','owner':" owner "}]"
    IN_BOTH_DIMENSIONS(d) {
        kit_scene("a.json", d, OWNED_BY("1"));
        kit_scene("b.json", d, OWNED_BY("2"));
        KIT_SUCCEED("run", "a.json", "--record", "a", "--save", "a.end");
        KIT_SUCCEED("run", "b.json", "--record", "b", "--save", "b.end");
        KIT_SUCCEED("run", "a.json", "--ticks", "10", "--record", "short", "--save", "early");
        const tool_result *result = RUN_TOOL("diff", "a", "b", "--json");
        json_t *answer = kit_json(result->out);
        cr_expect(result->status == 1 && kit_number(answer, "tick") == 13 && kit_number(answer, "count") == 1,
                  "%s", result->out);
        cr_expect_not_null(strstr(kit_string(answer, "differences.0.field"), "owner"));
        cr_expect_str_eq(kit_string(answer, "differences.0.name"), "crate");

        result = RUN_TOOL("diff", "a.end", "b.end");
        cr_expect(result->status == 1 && strstr(result->out, "owner (crate): 1 against 2"), "%s",
                  result->out);
        result = RUN_TOOL("diff", "a", "short");
        cr_expect(result->status == 1 && strstr(result->out, "up to tick 10, where only short ends"), "%s",
                  result->out);
        KIT_SUCCEED("diff", "a", "a.json");
        KIT_SUCCEED("diff", "early", "b");
        KIT_SUCCEED("diff", "a", "a.end");
        kit_failed(RUN_TOOL("diff", "short", "a.end"), 2, "ends at tick 10");
    }
}

Test(tool_commands, diff_and_dump_give_each_kind_of_thing_its_own_names) {
    static const char *const format =
        "'bodies':[{'name':'b','shapes':[{'type':'ball','radius':1,'owner':%d}]}],"
        "'joints':[{'name':'joint','type':'weld','b':'b','owner':%d}],"
        "'ragdolls':[{'name':'ragdoll'}],'swarms':[{'name':'swarm','owner':%d}],"
        "'rods':[{'name':'rod','points':[<0,0,0>,<1,0,0>],'owner':%d}]";
    static const char *const names[] = {NULL, "joint", "swarm", "rod"}; // the shape has none
    char members[512];
    (void)snprintf(members, sizeof members, format, 0, 0, 0, 0);
    kit_scene("a.json", 2, members);
    for (int i = 0; i < 4; i++) {
        (void)snprintf(members, sizeof members, format, i == 0, i == 1, i == 2, i == 3);
        kit_scene("b.json", 2, members);
        json_t *name =
            kit_at(kit_json(RUN_TOOL("diff", "a.json", "b.json", "--json")->out), "differences.0.name");
        cr_expect(names[i] ? json_is_string(name) && strcmp(json_string_value(name), names[i]) == 0
                           : json_is_null(name),
                  "case %d", i);
    }
    json_t *state = kit_json(KIT_SUCCEED("dump", "a.json")->out);
    cr_expect_eq(kit_number(state, "names.joints.joint"), kit_number(state, "state.joints.10.index"));
    cr_expect(kit_number(state, "names.ragdolls.ragdoll") == kit_number(state, "state.bones.0.ragdoll.0") &&
              kit_number(state, "names.rods.rod") == 0 && kit_number(state, "names.swarms.swarm") == 0);
}
