// Scene files as people save them, and mistakes as people make them.
#include "scene_kit.h"

#include "idem/reader.h"
#include "idem/stage.h"

#include <string.h>

KIT_SUITE(tool_text);

static scene *parse(const char *text, failure *problem) {
    return scene_parse("a.json", text, strlen(text), problem);
}

Test(tool_text, numbers_do_not_pass_through_double) {
    failure problem = {0};
    scene *loaded =
        parse("{\"dimensions\":2,\"seed\":18446744073709551615,\"bodies\":[{\"owner\":9007199254740993,"
              "\"position\":[900000.1234567891, 0.000000000116415321826934814453124999999]}]}",
              &problem);
    cr_assert_not_null(loaded, "%s", problem.message);
    idem_world *world = scene_create_world(loaded, IDEM_LANES_BEST, &problem);
    cr_assert_not_null(world, "%s", problem.message);
    idem_body body;
    size_t count = 0;
    idem_world_bodies(world, &body, 1, &count, NULL);
    idem_body3_def def = either_body_read(world, body).def;
    cr_expect_eq(def.position.x,
                 INT64_C(900000) * IDEM_FX_ONE + 530242872); // 0.1234567891 × 2^32 = 530242871.65
    cr_expect_eq(def.position.y, 0); // just under half a raw unit; the nearest double is exactly half
    cr_expect_eq(def.owner, UINT64_C(9007199254740993));
    idem_world_def settings = idem_world_def_2d();
    idem_world_read(world, &settings, NULL);
    cr_expect_eq(settings.seed, UINT64_MAX);
    idem_world_destroy(world);
    scene_free(loaded);
}

Test(tool_text, whole_numbers_are_exact) {
    static const struct {
        const char *text;
        uint64_t value;
    } good[] = {{"0", 0},
                {"60.0", 60},
                {"6e1", 60},
                {"600E-1", 60},
                {"0.06e+3", 60},
                {"0e99", 0},
                {"1.8446744073709551615e19", UINT64_MAX}};
    static const char *const bad[] = {
        "",   "-1",    "1.5", "1.00000000000000000001", "18446744073709551616", "2e19", "1e",
        "1x", "15e-1", "1e-9"};
    uint64_t value = 0;
    for (size_t i = 0; i < LENGTH_OF(good); i++)
        cr_expect(parse_whole(good[i].text, &value) && value == good[i].value, "%s", good[i].text);
    for (size_t i = 0; i < LENGTH_OF(bad); i++)
        cr_expect_not(parse_whole(bad[i], &value), "%s", bad[i]);
}

Test(tool_text, printed_numbers_have_ten_decimals_and_read_back) {
    idem_random random = idem_random_seeded(1);
    buffer out = {0};
    for (int i = 0; i < 20000; i++) {
        idem_fx value = idem_random_int(&random, IDEM_FX_MIN, IDEM_FX_MAX) / (INT64_C(1) << i % 63), back = 0;
        buffer_clear(&out);
        put_number(&out, NULL, value);
        if (idem_fx_from_text(out.bytes, out.size, &back, NULL) != IDEM_OK || back != value)
            cr_assert_fail("%s", out.bytes);
    }
    buffer_clear(&out);
    put_rotation(&out, NULL, (idem_quat){-1, 0, 100 * IDEM_FX_ONE, IDEM_FX(0.1)});
    cr_expect_str_eq(out.bytes, "[-0.0000000002,0,100,0.1000000001]");
    buffer_free(&out);
}

Test(tool_text, strings_come_out_as_valid_json) {
    buffer out = {0};
    put_string(&out, NULL, "\"\\\n\xC3\xA9\xFF\xED\xA0\x80\xC3");
    cr_expect_str_eq(out.bytes, "\"\\\"\\\\\\u000a\xC3\xA9\\ufffd\\ufffd\\ufffd\\ufffd\\ufffd\"");
    buffer_free(&out);
}

#define SPELT \
    "{\"dimensions\":2,\"ticks\":3,\"bodies\":[{\"name\":\"é 1 " \
    "😀\",\"position\":[0,2.5],\"shapes\":[{\"type\":\"ball\",\"radius\":1}]}]}"

Test(tool_text, every_spelling_has_the_same_hash) {
    scratch_write_text("my scene.json", SPELT);
    const char *plain = KIT_HASH("run", "my scene.json");
    scratch_write_text("a", "\xEF\xBB\xBF" SPELT "\r\n");
    scratch_write_text(
        "b", "{\"bodies\":[{\"shapes\":[{\"radius\":1.0,\"type\":\"ball\"}],\r\n\t\"position\":[-0,25E-1],"
             "\"name\":\"\\u00e9 1 \\ud83d\\ude00\"}],\"ticks\":3.0,\"dimensions\":2}");
    scratch_write_encoded("c", "\xEF\xBB\xBF" SPELT, "UTF-16LE");
    scratch_write_encoded("d", "\xEF\xBB\xBF" SPELT, "UTF-16BE");
    scratch_write_encoded("e", SPELT, "UTF-16LE");
    for (char name[] = "a"; name[0] <= 'e'; name[0]++)
        cr_expect_str_eq(KIT_HASH("run", name), plain, "%s", name);
}

Test(tool_text, syntax_errors_have_a_line_and_a_cause) {
    static const char *const cases[][2] = {
        {"{\"dimensions\": 2,\n\"bodies\": [\n{\"name\": }]}", "a.json:3: unexpected token near '}'"},
        {"{\"dimensions\": 2,\r\n\"ticks\": 1 2}", "a.json:2: '}' expected near '2'"},
        {"{\"dimensions\": 2,\n\n\"dimensions\": 3}", "a.json:3: duplicate object key"},
        {"{\"dimensions\": 2,\n}", "no comma after the last item"},
        {"{ // flat\n\"dimensions\": 2}", "no comments"},
        {"{'dimensions': 2}", "double quotes"},
        {"{\"dimensions\": 02}", "a.json:1: invalid token"},
        {"{\"dimensions\": 2, 3: 4}", "a.json:1: "},
        {"{\"dimensions\": 2, \"ticks\": NaN}", "NaN"},
        {"{\"dimensions\":\n\"\\u00002\"}", "a.json:2: a string must not hold \\u0000"},
        {"{\"caf\xE9\": 2}", "save the file as UTF-8"},
        {"{\"dimensions\": \"2\\", "a.json:1: "},
        {" \n", "a.json: the file is empty"},
        {"[1]", "a.json: expected an object"},
        {"{}", "a.json: the key \"dimensions\" is missing"},
    };
    for (size_t i = 0; i < LENGTH_OF(cases); i++) {
        failure problem = {0};
        cr_expect_null(parse(cases[i][0], &problem));
        cr_expect(problem.exit_status == 2 && strstr(problem.message, cases[i][1]), "<%s> lacks <%s>",
                  problem.message, cases[i][1]);
    }
}

#define WITH_BODY(members) "'bodies':[" KIT_FLOOR ",{" members "}]"
#define WITH_SHAPE(members) WITH_BODY("'shapes':[{" members "}]")
#define WITH_ACTIONS(actions) WITH_BODY("'name':'crate','shapes':[" KIT_CUBE "]") ",'actions':[" actions "]"

Test(tool_text, mistakes_are_named_before_anything_is_written) {
    static const char *const cases[][2] = {
        {WITH_SHAPE("'type':'ball','radius':-1"), "bad.json: bodies[1].shapes[0].radius: "},
        {WITH_SHAPE("'type':'ball','radius':1,'frictoin':1"),
         "bodies[1].shapes[0].frictoin: unknown key \"frictoin\"; did you mean \"friction\"?"},
        {WITH_SHAPE("'type':'ball','raduis':1"), "\"radius\" is missing; is \"raduis\""},
        {WITH_SHAPE("'type':'ball','radius':'1'"), "radius: expected a number, not the string \"1\""},
        {WITH_SHAPE("'type':'ball','radius':1,'restitution':2"), "shapes[0].restitution: "},
        {WITH_SHAPE("'type':'ball','radius':1,'layers':[1,0]"),
         "layers[1]: expected a whole number from 1 to 64"},
        {WITH_SHAPE("'type':'ball','radius':1,'zone':'z'"), "zone: only a sensor"},
        {WITH_SHAPE("'type':'sphere'"), "the choices are ball, capsule"},
        {WITH_SHAPE("'type':'sdf','cell_size':1"), "give one of"},
        {WITH_SHAPE("'type':'hull','points':[<0,0,0>,<1,1,1>,<2,2,2>,<3,3,3>]"), "shapes[0].points: "},
        {WITH_BODY("'position':<1e12,0,0>"), "bodies[1].position[0]: 1e12 is out of range"},
        {WITH_BODY("'position':<1e400,0,0>"), "1e400 is out of range"},
        {WITH_BODY("'position':<2000000,0,0>"), "bodies[1].position: "},
        {WITH_BODY("'position':[1,2,3,4]"), "numbers, not a list of 4"},
        {WITH_BODY("'name':'floor'"), "bodies[1].name: there is a body named \"floor\" already"},
        {WITH_BODY("'name':7"), "expected a string, not 7"},
        {WITH_BODY("'owner':18446744073709551616"), "bodies[1].owner: expected a whole number"},
        {WITH_ACTIONS("{'tick':900,'do':'destroy','body':'crates'}"),
         "actions[0].body: unknown body \"crates\"; did you mean \"crate\"?"},
        {WITH_ACTIONS("{'tick':1,'do':'impluse'}"), "did you mean \"impulse\"?"},
        {WITH_ACTIONS("{'tick':1,'do':'carve'}"), "is missing"},
        {WITH_ACTIONS("{'tick':1,'every':0,'do':'random'}"), "actions[0].every: "},
        {WITH_ACTIONS("{'tick':500,'do':'set_damping','body':'crate','linear_damping':-1}"), "(at tick 500)"},
        {WITH_ACTIONS("{'tick':9,'every':100,'do':'read_body','body':'crate'},{'tick':300,'do':'destroy','"
                      "body':'crate'}"),
         "actions[0].body: the body \"crate\" does not exist (at tick 309)"},
        {"'blocks':[{'name':'a','type':'i8','count':2}],'actions':[{'tick':0,'do':'write_block','block':'a','"
         "values':[-129]}]",
         "values[0]: "},
        {"'blocks':[{'name':'a','type':'i8','count':2}],'actions':[{'tick':0,'do':'write_block','block':'a','"
         "index':2,'values':[1]}]",
         "do not fit"},
        {"'ignored':[['a','b']]", "ignored[0][0]: "},
        {"'tick_rate':1", "bad.json: tick_rate: "},
        {"'joints':[{}]", "joints[0]: the key \"type\" is missing"},
    };
    scratch_write_text("kept", "precious");
    IN_BOTH_DIMENSIONS(d) {
        for (size_t i = 0; i < LENGTH_OF(cases); i++) {
            kit_scene("bad.json", d, cases[i][0]);
            kit_failed(RUN_TOOL("run", "bad.json", "--trace", "kept"), 2, cases[i][1]);
        }
    }
    cr_expect_str_eq(scratch_read("kept", NULL), "precious");
    kit_scene("bad.json", 2, WITH_SHAPE("'type':'cylinder'"));
    kit_failed(RUN_TOOL("run", "bad.json"), 2, "only for 3D");
}

Test(tool_text, equal_assets_are_built_once) {
    kit_scene("a.json", 2,
              "'bodies':[{'shapes':[{'type':'hull','points':[[0,0],[1,0],[0,1]]},{'type':'hull','points':[[0,"
              "0],[2,0],[0,1]]}]}],"
              "'actions':[{'tick':0,'do':'spawn','body':{'shapes':[{'type':'hull','points':[[0,0],[1.0,0],[0,"
              "1]]}]}}]");
    failure problem = {0};
    scene *loaded = scene_load(scratch_path("a.json"), &problem);
    cr_assert_not_null(loaded, "%s", problem.message);
    cr_expect_eq(loaded->asset_count, 2);
    scene_free(loaded);
}

Test(tool_text, a_mesh_file_is_found_beside_the_scene) {
    scratch_write_text("roof.obj", "v -1 2 -1\r\nv -1 2 1\r\nv 1 2 1\r\nv 1 2 -1\r\nf 1 2 3 4\r\n");
    const char *members =
        "'ticks':1,'bodies':[{'name':'b','type':'static','shapes':[{'type':'mesh','file':'roof.obj'}]}],"
        "'actions':[{'tick':0,'do':'ray','from':[0,9,0],'to':[0,-9,0]}]";
    cr_expect_float_eq(kit_number(kit_trace(3, members), "1.results.0.point.1"), 2, 1e-6);
    failure problem = {0};
    scene_free(scene_load(scratch_path("scene.json"), &problem)); // from another folder
    cr_expect_str_empty(problem.message);
    kit_failed(RUN_TOOL("run", "scene.json", "--save", "roof.obj"), 2, "would overwrite an input");
    scratch_write_text("roof.obj", "v 0 0 0\nf 1 2 3\n");
    kit_failed(RUN_TOOL("run", "scene.json"), 2, "roof.obj:2");
}
