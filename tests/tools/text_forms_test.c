// Text files as people save them, and names wherever they are written out.
#define _XOPEN_SOURCE 700
#include "dig_kit.h"
#include "idem/buffer.h"

#include <locale.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

DIG_SUITE(text_forms);

// ---- Encodings and line ends

static const struct form {
    const char *encoding, *mark, *line_end;
} forms[] = {
    {"UTF-8", "", "\n"},
    {"UTF-8", "\xEF\xBB\xBF", "\r\n"},
    {"UTF-8", "", "\r"},
    {"UTF-16LE", "", "\n"},
    {"UTF-16LE", "\xEF\xBB\xBF", "\r\n"},
    {"UTF-16BE", "", "\r\n"},
    {"UTF-16BE", "\xEF\xBB\xBF", "\r"},
};

static void save_as(const char *name, const char *text, struct form form) {
    buffer lines = {0};
    buffer_add(&lines, form.mark);
    for (; *text; text++)
        buffer_append(&lines, *text == '\n' ? form.line_end : text,
                      *text == '\n' ? strlen(form.line_end) : 1);
    scratch_write_encoded(name, lines.bytes, form.encoding);
    buffer_free(&lines);
}

#define SCENE(more) \
    "{\"dimensions\": 3, \"ticks\": 1, \"bodies\": [\n{\"name\": \"café\", \"type\": \"static\", " \
    "\"shapes\": [\n{\"type\": \"mesh\", \"file\": \".\\\\mon modèle.OBJ\"}," more \
    "\n{\"type\": \"mesh\", \"file\": \"pièce 2.Stl\"}]}]}\n"
#define OBJ(x) "# modèle\nv 0 0 0\nv " x " 0 0\nv 0 1.25 0\nf 1 2 3\n"
#define STL(x) \
    "solid pièce\nfacet normal 0 0 1 outer loop\nvertex " x " 0 1\nvertex 0 1.5 1\nvertex 0 0 1\n" \
    "endloop endfacet\nendsolid\n"
#define INPUTS(count) "# début\nsettings 0200\n" count " 0100 -\n"

// Each is given sound, and with a mistake on its third line.
static const struct sample {
    const char *name, *sound, *mistaken, *complaint;
} samples[] = {
    {"ma scène.JSON", SCENE(""), SCENE(","), "ma scène.JSON:3: "},
    {"mon modèle.OBJ", OBJ("1.5"), OBJ("1,5"),
     "mon modèle.OBJ:3: expected a coordinate with a decimal point"},
    {"pièce 2.Stl", STL("1.5"), STL("1,5"), "pièce 2.Stl:3: expected a coordinate with a decimal point"},
    {"entrées.TXT", INPUTS("5"), INPUTS("5.0"), "entrées.TXT:3: "},
};

static const tool_result *use(size_t sample) {
    return sample < 3 ? RUN_TOOL("run", samples[0].name)
                      : RUN_TOOL("import", samples[3].name, ON_ONE, "-o", "-");
}

static void save_samples(void) {
    for (size_t i = 0; i < LENGTH_OF(samples); i++)
        scratch_write_text(samples[i].name, samples[i].sound);
}

static void expect_same_result(size_t sample, struct form form, const tool_result *plain) {
    save_as(samples[sample].name, samples[sample].sound, form);
    const tool_result *result = kit_succeeded(use(sample));
    cr_expect(result->out_size == plain->out_size && memcmp(result->out, plain->out, plain->out_size) == 0,
              "%s in %s", samples[sample].name, form.encoding);
}

Test(text_forms, every_kind_of_file_reads_the_same_and_counts_its_lines) {
    for (size_t i = 0; i < LENGTH_OF(samples); i++) {
        save_samples();
        const tool_result *plain = kit_succeeded(use(i));
        for (size_t k = 0; k < LENGTH_OF(forms); k++) {
            expect_same_result(i, forms[k], plain);
            save_as(samples[i].name, samples[i].mistaken, forms[k]);
            kit_failed(use(i), 2, samples[i].complaint);
        }
        save_as(samples[i].name, samples[i].sound, (struct form){"UTF-32LE", "\xEF\xBB\xBF", "\n"});
        cr_expect_eq(use(i)->status, 2);
        if (i > 0) // their accents are in comments
            expect_same_result(i, (struct form){"ISO-8859-1", "", "\r\n"}, plain);
    }
    save_as(samples[0].name, samples[0].sound, (struct form){"ISO-8859-1", "", "\n"});
    kit_failed(use(0), 2, "save the file as UTF-8");
}

Test(text_forms, habits_of_windows_and_of_other_languages_are_named) {
    static const char *const cases[][2] = {
        {"'type':'ball','radius':0,5", "decimal point, not a comma"},
        {"'type':'ball','radius':1,'offset':[1,05,2,3]", "decimal point, not a comma"},
        {"'type':'ball','radius':1,'offset':[1,5,2,3]", "3 numbers"},
        {"'type':'ball','radius':\xC2\xA0 1", "outside ASCII"},
        {"'type':'mesh','file':'models\\ship.obj'", "write a backslash as \\\\"},
        {"'type':'mesh','file':'models\\rock.obj'", "\"models\\x0dock.obj\" has a control character; write"},
        {"'type':'mesh','file':'C:\\\\models\\\\rock.obj'", "drive of Windows"},
        {"'type':'mesh','file':'spaced.obj'", "outside ASCII"},
        {"'type':'mesh','file':'cut.obj'", "not text in UTF-8 or UTF-16"},
    };
    scratch_write_text("spaced.obj", "v 0\xC2\xA0"
                                     "0 0\n");
    scratch_write("cut.obj", "\xFF\xFEv\0 \0001", 7);
    for (size_t i = 0; i < LENGTH_OF(cases); i++) {
        char members[256];
        (void)snprintf(members, sizeof members, "'bodies':[{'type':'static','shapes':[{%s}]}]", cases[i][0]);
        kit_scene("a.json", 3, members);
        kit_failed(RUN_TOOL("run", "a.json"), 2, cases[i][1]);
    }
}

// ---- A comma locale

// A fresh machine has none, so glibc's localedef makes one here. Only its numbers are kept.
static void use_comma_locale(void) {
    scratch_write_text("charmap", "<code_set_name> ANSI_X3.4-1968\n<escape_char> /\n"
                                  "CHARMAP\n<U0000>..<U007F> /x00\nEND CHARMAP\n");
    scratch_write_text("numbers",
                       "LC_NUMERIC\ndecimal_point \",\"\nthousands_sep \".\"\ngrouping 3\nEND LC_NUMERIC\n");
    cr_assert(setenv("LOCPATH", scratch_path(""), 1) == 0 && setenv("LC_NUMERIC", "comma", 1) == 0 &&
              setenv("LANG", "C", 1) == 0 && unsetenv("LC_ALL") == 0);
    if (system("command -v localedef >/dev/null") != 0)
        cr_skip_test("this system has no localedef");
    cr_assert_eq(system("cd \"$LOCPATH\" && localedef -c -f ./charmap -i ./numbers ./comma 2>/dev/null;"
                        "test -f comma/LC_NUMERIC"),
                 0);
    bool is_set = setlocale(LC_NUMERIC, "") != NULL;
    cr_assert(is_set && strcmp(localeconv()->decimal_point, ",") == 0);
}

Test(text_forms, a_comma_locale_changes_nothing) {
    static const char *const commands[][12] = {
        {"run", "ma scène.JSON", "--save", "-"},
        {"run", "scene.json", "--ticks", "3", "--trace", "-"},
        {"dump", "scene.json"},
        {"render", "scene.json", "--size", "16x16", "--span", "7.5", "--centre", "0.5,1.5", "-o", "-"},
        {"import", "entrées.TXT", ON_ONE, "-o", "-"},
    };
    save_samples();
    kit_eventful(2);
    const tool_result *plain[LENGTH_OF(commands)];
    for (size_t i = 0; i < LENGTH_OF(commands); i++)
        plain[i] = run_tool(commands[i]);
    use_comma_locale();
    for (size_t i = 0; i < LENGTH_OF(commands); i++) {
        const tool_result *result = run_tool(commands[i]);
        cr_expect(result->status == 0 && result->out_size == plain[i]->out_size &&
                      memcmp(result->out, plain[i]->out, result->out_size) == 0,
                  "%s: %s", commands[i][0], result->err);
    }
    const char *bench = KIT_SUCCEED("bench", "scene.json", "--ticks", "1", "--json")->out;
    cr_expect_eq(system("rm -r \"$LOCPATH/comma\""), 0);
    cr_expect(json_is_real(kit_at(kit_json(bench), "step_us")));

    // Unlike the tool, a game may have set its locale, as this process has.
    char text[IDEM_FX_TEXT_SIZE];
    idem_fx value = 0;
    idem_fx_to_text(IDEM_FX(1234.5), text);
    cr_expect_str_eq(text, "1234.5");
    cr_expect(idem_fx_from_text("1234.5", 6, &value, NULL) == IDEM_OK && value == IDEM_FX(1234.5));
    cr_expect_neq(idem_fx_from_text("1234,5", 6, &value, NULL), IDEM_OK);
}

// ---- Names

// A line end, two kinds of escape to a terminal, a turn to right-to-left, a quotation mark and an accent.
#define NAME "a\n\x1B[2J\xC2\x9B\xE2\x80\xAE\"é"
#define NAME_IN_JSON "a\\u000a\\u001b[2J\\u009b\\u202e\\\"é"
#define NAME_IN_TEXT "a\\x0a\\x1b[2J\\u009b\\u202e\"é"
#define STRAY "\xE9"

static void expect_escaped(const tool_result *result, const char *shown) {
    static const char *const raw[] = {"a\n", "\x1B", "\xC2\x9B", "\xE2\x80\xAE", STRAY};
    cr_expect(strstr(result->out, shown) || strstr(result->err, shown), "<%s%s> lacks <%s>", result->out,
              result->err, shown);
    for (size_t i = 0; i < LENGTH_OF(raw); i++)
        cr_expect(!strstr(result->out, raw[i]) && !strstr(result->err, raw[i]), "<%s%s> has control %zu",
                  result->out, result->err, i);
}

Test(text_forms, names_in_scenes_are_escaped) {
    kit_scene("one.json", 2, "'ticks':1,'bodies':[{'name':'" NAME_IN_JSON "','shapes':[" KIT_CUBE "]}]");
    kit_scene("two.json", 2,
              "'ticks':1,'bodies':[{'name':'" NAME_IN_JSON "','position':[1,0],'shapes':[" KIT_CUBE "]}]");
    const tool_result *trace = KIT_SUCCEED("run", "one.json", "--trace", "-", "--json");
    expect_escaped(trace, NAME_IN_JSON);
    cr_expect(json_object_get(kit_at(kit_lines(trace->out), "0.bodies"), NAME));
    kit_json(KIT_SUCCEED("dump", "one.json")->out);
    expect_escaped(RUN_TOOL("dump", "one.json"), "bodies");
    expect_escaped(RUN_TOOL("diff", "one.json", "two.json"), NAME_IN_TEXT);
    expect_escaped(RUN_TOOL("diff", "one.json", "two.json", "--json"), NAME_IN_JSON);
    kit_scene("one.json", 2, "'" NAME_IN_JSON "':1");
    expect_escaped(RUN_TOOL("run", "one.json"), NAME_IN_TEXT);
}

// Or a file's name could add a line that says "verified".
Test(text_forms, paths_are_escaped) {
    static const char *const commands[][4] = {
        {"info", NAME STRAY},
        {"verify", NAME STRAY},
        {"verify", NAME STRAY, "--jobs", "1"},
        {"run", NAME STRAY "s"},
        {"bench", NAME STRAY "s"},
        {"diff", NAME STRAY, "longer"},
        {"info", NAME STRAY "?"},
        {"verify", NAME STRAY "?", "--jobs", "1"},
    };
    kit_scene(NAME STRAY "s", 2, "'ticks':2");
    KIT_SUCCEED("run", NAME STRAY "s", "--record", NAME STRAY);
    KIT_SUCCEED("run", (NAME STRAY "s"), "--ticks", "3", "--record", "longer");
    for (size_t i = 0; i < LENGTH_OF(commands); i++)
        expect_escaped(RUN_TOOL(commands[i][0], commands[i][1], commands[i][2], commands[i][3]),
                       NAME_IN_TEXT "\\xe9");
    expect_escaped(RUN_TOOL("verify", NAME STRAY, "--json"), NAME_IN_JSON "\\ufffd");
}

// The library allows only printable ASCII in the names of games, results and blocks.
Test(text_forms, notes_in_runs_are_escaped) {
    struct tape tape = {0};
    idem_game game = dig_game(1, NULL);
    idem_run_recorder_def def = dig_recorder_def(&tape);
    def.notes = &(idem_note){NAME, NAME};
    def.note_count = 1;
    idem_setup setup = dig_setup(0);
    record_no_ticks(&game, &setup, &def);
    save_tape("run", tape);
    expect_escaped(RUN_TOOL("info", "run"), NAME_IN_JSON);
    expect_escaped(RUN_TOOL("export", "run"), NAME_IN_JSON);
    expect_escaped(RUN_TOOL("verify", "run", ON_ONE), NAME_IN_JSON);
    expect_escaped(RUN_TOOL("log", "run", ON_ONE, "-o", (NAME "/log")), NAME_IN_TEXT);
}
