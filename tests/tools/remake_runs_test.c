// idem export, import, trim, branch and log.
#include "dig_kit.h"
#include "idem/failure.h"

#include <string.h>

DIG_SUITE(remake_runs);

Test(remake_runs, text_gives_back_the_same_run) {
    save_run("r", (struct dig_plan){.levels = 2, .ticks = 200});
    scratch_write_text("text", KIT_SUCCEED("export", "r")->out);
    KIT_SUCCEED("import", "text", ON_BOTH, "-o", "again");
    json_t *before = verdict_line(RUN_TOOL("verify", ON_BOTH, "r"), 0, "verified");
    json_t *after = verdict_line(RUN_TOOL("verify", ON_BOTH, "again"), 0, "verified");
    json_object_del(before, "file");
    json_object_del(after, "file");
    cr_expect(json_equal(before, after));
}

Test(remake_runs, text_is_read_as_people_save_it) {
    static const char *const forms[] = {
        "note by \"Zoë B\"\nlevel\nseed 7\nplayers 2\nsettings 0200\n30 0100 -\n9 ff01 0002 server 0a 03\n",
        "note by \"Zoë B\"\r\nlevel\r\nseed 7\r\nsettings 0200\r\n\r\n30 0100 -\r\n9 ff01 0002 server 0a "
        "03\r\n",
        "\xEF\xBB\xBFnote by \"Zoë B\"\rseed 7\rsettings 02 00\r30 0100 - # left\r9 ff01 0002 server 0a 03",
        "Note;by;\"Zoë "
        "B\"\nSEED;07;;\nsettings;0200;;\n;;;\n20;0100;-\n10;\"0100\";-\n9;FF01;0002;Server;0A;03\n",
        "  note,by,\"Zo\\u00eb B\"\nseed\t7 \nsettings\xC2\xA0"
        "0200\n0 0000 0000\n30,0100,-\n9\tff01\t0002\tserver\t0a\t03\n\x1A"};
    static const char *const encodings[] = {"UTF-8", "UTF-16LE", "UTF-16BE"};
    for (size_t i = 0; i < LENGTH_OF(forms) * LENGTH_OF(encodings); i++) {
        scratch_write_encoded("text", forms[i / LENGTH_OF(encodings)], encodings[i % LENGTH_OF(encodings)]);
        KIT_SUCCEED("import", "text", ON_ONE, "-o", i == 0 ? "plain" : "other");
        cr_expect(scratch_are_equal("plain", i == 0 ? "plain" : "other"));
    }
    cr_expect(
        strstr(KIT_SUCCEED("export", "plain")->out,
               "seed 7\nplayers 2\nsettings 0200\n30   0100 -  # 1\n9    ff01 0002 server 0a 03  # 31\n"));
}

Test(remake_runs, a_mistake_is_named_with_its_line_and_nothing_is_written) {
    static const char *const cases[][2] = {
        {"# nothing\n", "text: it has no inputs"},
        {"\r\n\r\n5 100\r\n", "text:3: the input of player 0 is \"100\", not 4 hex digits"},
        {"5 0100\n5 0100 0100", "text:2: there are inputs for 2 players, not 1"},
        {"5\n", "text:1: the number of ticks is not followed"},
        {"1.5 0100", "text:1: the number of ticks is \"1.5\""},
        {"5 0100\n2 0900", "text:2: the input of player 0 is illegal"},
        {"5 0100 server ff", "text:1: an input of the server is illegal"},
        {"5 0100\nseed 3", "text:2: \"seed\" may come once"},
        {"seed 18446744073709551616", "text:1: the seed is"},
        {"sede 3", "did you mean \"seed\""},
        {"note by Ann Lee", "text:1: \"Lee\" is one word too many"},
        {"note by \"Zo\xEB\"", "save the file as UTF-8"},
        {"note by Zo\xEB", "save the file as UTF-8"},
        {"note by \"Ann\\", "not closed"},
        {"game dig 2.0\n5 0100", "text:1: the inputs are for the version \"2.0\""},
        {"level 0123456789abcdef\n5 0100", "text:1: the inputs are for another level than one"},
        {"5 0100\nlevel\n5 0100", "text:2: another level begins here"}};
    scratch_write_text("out", "kept");
    for (size_t i = 0; i < LENGTH_OF(cases); i++) {
        scratch_write_text("text", cases[i][0]);
        kit_failed(RUN_TOOL("import", "text", ON_ONE, "-o", "out"), 2, cases[i][1]);
    }
    scratch_write_text("long", "99999999 0100");
    kit_failed(RUN_TOOL("import", "long", ON_ONE, "-o", "out"), 6, "--max-ticks is 16777216");
    kit_failed(RUN_TOOL("import", "text", ON_ONE, "-o", "out", "--max", "bodies=1"), 6, "limits.bodies is 1");
    cr_expect_str_eq(scratch_read("out", NULL), "kept");
    kit_failed(RUN_TOOL("import", "text", ON_ONE, "-o", "one"), 2, "may not be one of the inputs");
    kit_failed(RUN_TOOL("import", "text", ON_ONE), 2, "-o FILE is missing");
}

Test(remake_runs, a_trim_or_a_branch_is_the_run_that_would_have_been_played) {
    scratch_write_text("whole", "note by A\n40 0101\n100 ff00\nlevel\n30 0001\n");
    scratch_write_text("short", "note by A\n40 0101\n25 ff00\n");
    scratch_write_text("turn", "note by B\n50 0201\nlevel\n9 0100\n");
    scratch_write_text("turned", "note by B\n40 0101\n25 ff00\n50 0201\nlevel\n9 0100\n");
    KIT_SUCCEED("import", "whole", ON_BOTH, "-o", "r");
    KIT_SUCCEED("import", "short", ON_BOTH, "-o", "short run");
    KIT_SUCCEED("import", "turned", ON_BOTH, "-o", "turned run");
    KIT_SUCCEED("trim", "r", ON_BOTH, "--level-number", "0", "--tick", "65", "-o", "trimmed");
    KIT_SUCCEED("branch", "r", "turn", ON_BOTH, "--level-number", "0", "--tick", "65", "-o", "branched");
    cr_expect(scratch_are_equal("trimmed", "short run"));
    cr_expect(scratch_are_equal("branched", "turned run"));
    kit_failed(RUN_TOOL("trim", "r", ON_BOTH, "--tick", "31", "-o", "x"), 2, "the level ends at 30");
    kit_failed(RUN_TOOL("trim", "r", ON_BOTH, "--level-number", "2", "-o", "x"), 2, "its last is 1");

    save_run("cheat", (struct dig_plan){.ticks = 60, .build.teleport_tick = 50});
    kit_failed(RUN_TOOL("trim", "cheat", ON_ONE, "-o", "x"), 1, "diverged at tick 50");
    kit_failed(RUN_TOOL("log", "cheat", ON_ONE, "--from", "50", "-o", "x"), 1, "diverged at tick 50");
    cr_expect(!scratch_has("x"));
}

Test(remake_runs, logs_are_drawn_and_compared_without_the_game) {
    scratch_write_text("turn", "20 0200 0000");
    save_run("r", (struct dig_plan){.ticks = 60});
    KIT_SUCCEED("branch", "r", "turn", ON_ONE, "--tick", "40", "-o", "other");
    KIT_SUCCEED("log", "r", ON_ONE, "-o", "a");
    KIT_SUCCEED("log", "other", ON_ONE, "--from", "10", "-o", "b");
    KIT_SUCCEED("render", "a", "--size", "32x32", "-o", "a.png");
    const tool_result *result = RUN_TOOL("diff", "a", "b", "--json");
    cr_expect(result->status == 1 && kit_number(kit_json(result->out), "tick") == 41);
    kit_failed(RUN_TOOL("render", "r", "-o", "r.png"), 2, "`idem log`");
}
