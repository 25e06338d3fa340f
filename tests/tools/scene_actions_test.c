// Keys and actions reach the library, and traces report what happened.
#include "scene_kit.h"

#include "idem/input.h"
#include "idem/stage.h"

#include <string.h>

KIT_SUITE(tool_actions);

#define EXPECT_NEAR(root, path, wanted, tolerance) \
    cr_expect_float_eq(kit_number(root, path), wanted, tolerance, "%s is %.10g", path, kit_number(root, path))
#define EXPECT_STRING(root, path, wanted) \
    cr_expect_str_eq(kit_string(root, path), wanted, "%s is %s", path, kit_string(root, path))

// Each member that is given must be the same in `actual`.
static void expect_members(json_t *actual, int dimensions, const char *members) {
    kit_scene("wanted.json", dimensions, members);
    json_t *wanted = kit_json(scratch_read("wanted.json", NULL)), *value = NULL;
    json_object_del(wanted, "dimensions");
    const char *key = NULL;
    json_object_foreach(wanted, key, value) {
        cr_expect(json_equal(kit_at(actual, key), value), "%s is not as in %s", key, members);
    }
}

#define BODY_KEYS \
    "'position':<1,2,3>,'linear_damping':0.5,'angular_damping':0.25,'gravity_scale':-2,'bullet':true,'can_" \
    "sleep':false,'owner':77,'mass':6,'locks':['y'],'velocity':<4,0,5>,'enabled':false"
#define SHAPE_KEYS \
    "'density':3,'friction':0.25,'restitution':0.5,'rolling_resistance':0.125,'material':9,'layers':[2,64]," \
    "'mask':[3],'surface_velocity':<1,0,2>,'one_way':<-1,0,0>,'owner':78"
#define READ_BOTH "{'tick':0,'do':'read_body','body':'b'},{'tick':0,'do':'read_shape','shape':'s'}"

Test(tool_actions, keys_read_back) {
    IN_BOTH_DIMENSIONS(d) {
        json_t *trace =
            kit_trace(d, "'ticks':1,'bodies':[{'name':'b'," BODY_KEYS
                         ",'shapes':[{'name':'s','type':'capsule','radius':0.5,"
                         "'half_length':2,'offset':<1,0,1>," SHAPE_KEYS "}]}],'actions':[" READ_BOTH "]");
        expect_members(kit_at(trace, "1.results.0"), d, "'type':'dynamic'," BODY_KEYS);
        expect_members(kit_at(trace, "1.results.1"), d,
                       "'type':'capsule','radius':0.5,'half_length':2,'offset':<1,0,1>," SHAPE_KEYS);
    }
}

#define ON_BODY(name, members) "{'tick':0,'body':'b','do':'" name "'," members "},"
#define ON_SHAPE(name, members) "{'tick':0,'shape':'s','do':'" name "'," members "},"

Test(tool_actions, setters_read_back_and_keep_what_they_leave_out) {
    IN_BOTH_DIMENSIONS(d) {
        // clang-format off
        json_t *trace = kit_trace(d,
            "'ticks':1,'bodies':[{'name':'b','type':'kinematic','shapes':[{'name':'s','type':'ball','radius':1}]}],"
            "'actions':["
            ON_BODY("set_type", "'type':'dynamic'") ON_BODY("set_pose", "'position':<1,2,3>")
            ON_BODY("set_damping", "'linear_damping':0.5") ON_BODY("set_damping", "'angular_damping':0.25")
            ON_BODY("set_gravity_scale", "'gravity_scale':-2") ON_BODY("set_bullet", "'bullet':true")
            ON_BODY("set_can_sleep", "'can_sleep':false") ON_BODY("set_owner", "'owner':'0x4d'")
            ON_BODY("set_mass", "'mass':{'mass':6}") ON_BODY("set_locks", "'locks':['y']")
            ON_BODY("set_velocity", "'velocity':<4,0,5>") ON_BODY("set_enabled", "'enabled':false")
            ON_SHAPE("set_density", "'density':3") ON_SHAPE("set_material", "'friction':0.25,'material':'9'")
            ON_SHAPE("set_material", "'restitution':0.5,'rolling_resistance':0.125")
            ON_SHAPE("set_filter", "'layers':[64,2]") ON_SHAPE("set_filter", "'mask':3")
            ON_SHAPE("set_surface_velocity", "'surface_velocity':<1,0,2>")
            ON_SHAPE("set_one_way", "'one_way':<-1,0,0>") ON_SHAPE("set_shape_owner", "'owner':78")
            READ_BOTH "," ON_SHAPE("set_one_way", "'one_way':true") READ_BOTH "]");
        // clang-format on
        expect_members(kit_at(trace, "1.results.0"), d, "'type':'dynamic'," BODY_KEYS);
        expect_members(kit_at(trace, "1.results.1"), d, SHAPE_KEYS);
        expect_members(kit_at(trace, "1.results.3"), d, "'one_way':<0,1,0>");
    }
}

Test(tool_actions, pushes_follow_mechanics) {
    IN_BOTH_DIMENSIONS(d) {
        json_t *trace = kit_trace(
            d, "'ticks':10,'gravity':<0,0,0>,'bodies':[{'name':'a','mass':2,'shapes':[" KIT_CUBE "]},"
               "{'name':'b','position':<5,0,0>,'shapes':[" KIT_CUBE "]},"
               "{'name':'k','type':'kinematic','position':<0,9,0>}],'actions':["
               "{'tick':1,'every':2,'until':6,'do':'force','body':'a','force':<120,0,0>},"
               "{'tick':0,'do':'impulse','body':'b','impulse':<0,1,0>,'point':<5.5,0,0>},"
               "{'tick':3,'do':'set_target','body':'k','position':<1,9,0>}]");
        cr_expect_eq(json_array_size(trace), 11);
        EXPECT_NEAR(trace, "1.bodies.a.velocity.0", 0, 0);
        EXPECT_NEAR(trace, "2.bodies.a.velocity.0", 1, 1e-5);
        EXPECT_NEAR(trace, "10.bodies.a.velocity.0", 3, 1e-5); // at ticks 1, 3 and 5
        EXPECT_NEAR(trace, d == 2 ? "1.bodies.b.angular_velocity" : "1.bodies.b.angular_velocity.2", 3, 1e-4);
        EXPECT_NEAR(trace, "10.bodies.k.position.0", 1, 1e-5);
    }
}

Test(tool_actions, a_body_starts_asleep_whatever_is_made_after_it) {
#define SLEEPER \
    "'ticks':3,'bodies':[{'name':'b','awake':false,'mass':3,'position':<0,0.5,0>,'shapes':[" KIT_CUBE \
    "]}," KIT_FLOOR "]"
    IN_BOTH_DIMENSIONS(d) {
        cr_expect(json_is_false(kit_at(kit_trace(d, SLEEPER), "3.bodies.b.awake")));
        cr_expect(json_is_true(kit_at(kit_trace(d, SLEEPER ",'sleep':false"), "0.bodies.b.awake")));
    }
}

Test(tool_actions, default_gravity_follows_the_unit) {
    json_t *trace = kit_trace(
        2, "'ticks':6,'units_per_metre':64,'bodies':[{'name':'b','shapes':[{'type':'ball','radius':32}]}]");
    EXPECT_NEAR(trace, "6.bodies.b.velocity.1", -64, 1e-3);
}

Test(tool_actions, queries_agree_with_geometry) {
    IN_BOTH_DIMENSIONS(d) {
        json_t *trace = kit_trace(
            d, "'ticks':1,'bodies':[" KIT_FLOOR
               ",{'type':'static','position':<0,2,0>,'shapes':[{'type':'ball','radius':1,'layers':2}]},"
               "{'name':'b','type':'static','position':<0,5,0>,'shapes':[{'name':'s','type':'ball','radius':"
               "1,'owner':5}]}],'actions':["
               "{'tick':0,'do':'ray','from':<0,10,0>,'to':<0,-10,0>},"
               "{'tick':0,'do':'ray','from':<0,10,0>,'to':<0,-10,0>,'exclude':['b']},"
               "{'tick':0,'do':'ray','from':<0,10,0>,'to':<0,7,0>},"
               "{'tick':0,'do':'ray_any','from':<-5,2,0>,'to':<5,2,0>,'mask':{'except':2}},"
               "{'tick':0,'do':'ray_all','from':<0,10,0>,'to':<0,-10,0>},"
               "{'tick':0,'do':'sweep','shape':" KIT_CUBE ",'from':<9,10.5,0>,'to':<9,-9.5,0>},"
               "{'tick':0,'do':'overlap','shape':{'type':'ball','radius':0.75},'position':<0,3.5,0>},"
               "{'tick':0,'do':'point_shapes','point':<0,5.5,0>},"
               "{'tick':0,'do':'point_closest','point':<3,5,0>,'within':4},"
               "{'tick':0,'do':'ray_any','from':<-5,2,0>,'to':<5,2,0>}]");
        json_t *results = kit_at(trace, "1.results");
        expect_members(kit_at(results, "0"), d, "'do':'ray','body':'b','shape':'s','shape_owner':5");
        EXPECT_NEAR(results, "0.fraction", 0.2, 1e-6);
        EXPECT_STRING(results, "1.body", "");
        EXPECT_NEAR(results, "1.point.1", 3, 1e-6);
        cr_expect(json_is_null(kit_at(results, "2.body")));
        cr_expect(json_is_false(kit_at(results, "3.blocked")) && json_is_true(kit_at(results, "9.blocked")));
        EXPECT_STRING(results, "4.hits.2.body", "floor");
        EXPECT_NEAR(results, "5.fraction", 0.5, 1e-3);
        cr_expect_eq(json_array_size(kit_at(results, "6.hits")), 2);
        EXPECT_STRING(results, "7.hits.0.body", "b");
        EXPECT_NEAR(results, "8.distance", 2, 1e-6);
    }
}

Test(tool_actions, a_long_list_of_hits_is_whole) {
    json_t *trace = kit_trace(
        2,
        "'ticks':41,'actions':[{'tick':0,'every':1,'do':'spawn','body':{'type':'static','shapes':[" KIT_CUBE
        "]}},{'tick':39,'do':'point_shapes','point':[0,0]}]");
    cr_expect_eq(json_array_size(kit_at(trace, "40.results.0.hits")), 40);
}

Test(tool_actions, blocks_hold_values_of_their_type) {
    json_t *trace =
        kit_trace(2, "'ticks':4,'blocks':[{'name':'n','type':'i16','count':2},{'name':'x','type':'fx','count'"
                     ":1}],'actions':["
                     "{'tick':0,'every':1,'do':'write_block','block':'n','values':[-3,10000],'add':true},"
                     "{'tick':0,'do':'resize_block','block':'x','count':3},"
                     "{'tick':1,'do':'write_block','block':'x','index':1,'values':[-1.25]},"
                     "{'tick':3,'do':'read_block','block':'n'},{'tick':3,'do':'read_block','block':'x'}]");
    expect_members(kit_at(trace, "4.results.0"), 2, "'values':[-12,-25536]");
    expect_members(kit_at(trace, "4.results.1"), 2, "'values':[0,-1.25,0]");
}

// How many events of the type have these two, in this order; null is any.
static int count_events(json_t *trace, const char *type, const char *a, const char *b) {
    int count = 0;
    for (size_t tick = 0; tick < json_array_size(trace); tick++) {
        json_t *events = kit_at(json_array_get(trace, tick), "events");
        for (size_t i = 0; i < json_array_size(events); i++) {
            json_t *event = json_array_get(events, i);
            count += strcmp(kit_string(event, "type"), type) == 0 &&
                     (!a || strcmp(kit_string(event, "a"), a) == 0) &&
                     (!b || strcmp(kit_string(event, "b"), b) == 0);
        }
    }
    return count;
}

Test(tool_actions, events_name_zones_and_what_was_just_destroyed) {
    IN_BOTH_DIMENSIONS(d) {
        json_t *trace = kit_trace(
            d, "'ticks':8,'bodies':[" KIT_FLOOR
               ",{'type':'static','shapes':[{'type':'ball','radius':1,'sensor':true,'zone':'pond'},"
               "{'type':'ball','radius':2,'sensor':true,'zone':'pond'}]},{'name':'a "
               "\\'b\\'\\n','position':<0,0.5,0>,'shapes':[" KIT_CUBE "]}],"
               "'actions':[{'tick':4,'do':'occupants','zone':'pond'},{'tick':5,'do':'destroy','body':'a "
               "\\'b\\'\\n'},"
               "{'tick':5,'do':'spawn','body':{'name':'heir','position':<0,9,0>,'shapes':[" KIT_CUBE "]}}]");
        const char *name = "a \"b\"\n";
        EXPECT_STRING(trace, "5.results.0.bodies.0", name);
        cr_expect_eq(count_events(trace, "enter", "pond", name), 1);
        cr_expect_eq(count_events(trace, "leave", "pond", name), 1);
        cr_expect_eq(count_events(trace, "part", "floor", name) + count_events(trace, "part", name, "floor"),
                     1);
        cr_expect_null(json_object_get(kit_at(trace, "6.bodies"), name));
    }
}

Test(tool_actions, names_of_the_destroyed_do_not_pile_up) {
    kit_scene("a.json", 2,
              "'actions':[{'tick':0,'every':2,'do':'spawn','body':{'name':'b'}},{'tick':1,'every':2,'do':'"
              "destroy','body':'b'}]");
    failure problem = {0};
    scene *loaded = scene_load(scratch_path("a.json"), &problem);
    cr_assert_not_null(loaded, "%s", problem.message);
    idem_world *world = scene_create_world(loaded, IDEM_LANES_BEST, &problem);
    for (int tick = 0; tick < 21; tick++)
        cr_assert(scene_run_actions(loaded, world, NULL, &problem) && idem_world_step(world) == IDEM_OK, "%s",
                  problem.message);
    cr_expect_eq(loaded->names.count, 1);
    idem_world_destroy(world);
    scene_free(loaded);
}

static void append_file(buffer *text, const char *path) {
    buffer bytes = {0};
    failure problem = {0};
    cr_assert(read_whole_file(path, &bytes, &problem), "%s", problem.message);
    buffer_append(text, bytes.bytes, bytes.size);
    buffer_free(&bytes);
}

static void expect_actions_in(const buffer *text, const action_type *table, const char *before,
                              const char *after) {
    for (const action_type *type = table; type->name; type++) {
        char word[64];
        (void)snprintf(word, sizeof word, "%s%s%s", before, type->name, after);
        cr_expect_not_null(strstr(buffer_string(text), word), "%s", word);
    }
}

Test(tool_actions, the_feature_scenes_and_the_manual_have_every_action) {
    static const action_type *const featured[] = {body_actions, shape_actions, query_actions, world_actions,
                                                  block_actions};
    buffer features = {0}, manual = {0};
    append_file(&features, "tests/recordings/features3d.json");
    for (size_t i = 0; i < LENGTH_OF(featured); i++)
        expect_actions_in(&features, featured[i], "\"do\": \"", "\"");
    append_file(&manual, "docs/scenes.md");
    append_file(&manual, "docs/characters.md");
    append_file(&manual, "docs/ropes.md");
    for (size_t i = 0; action_tables[i]; i++)
        expect_actions_in(&manual, action_tables[i], "`", "`");
    buffer_free(&features);
    buffer_free(&manual);
}

Test(tool_actions, the_tool_keeps_its_blocks_and_a_turn_must_be_given) {
    kit_scene("a.json", 2, "'blocks':[{'name':'idem-walks','type':'u8','count':48}]");
    kit_failed(RUN_TOOL("run", "a.json"), 2, "blocks[0].name: a block whose name begins with \"idem-\"");
    IN_BOTH_DIMENSIONS(d) {
        kit_scene("a.json", d,
                  "'characters':[{'name':'c','shape':" KIT_CUBE "}],"
                  "'actions':[{'tick':0,'do':'turn_character','character':'c'}]");
        kit_failed(RUN_TOOL("run", "a.json"), 2, d == 2 ? "\"angle\" is missing" : "\"rotation\" is missing");
    }
}

Test(tool_actions, the_feature_scenes_make_every_event_and_roll_back) {
    static const char *const types[] = {"touch", "part", "hit", "enter", "leave", "sleep", "out_of_range"};
    IN_BOTH_DIMENSIONS(d) {
        const char *path =
            project_path(d == 2 ? "tests/recordings/features2d.json" : "tests/recordings/features3d.json");
        const char *hash = KIT_HASH("run", path, "--trace", "t", "--record", "r", "--sync-test", "2");
        cr_expect_str_eq(KIT_HASH("verify", "r", "--lanes", "scalar"), hash);
        json_t *trace = kit_lines(scratch_read("t", NULL));
        for (size_t i = 0; i < LENGTH_OF(types); i++)
            cr_expect_gt(count_events(trace, types[i], NULL, NULL), 0, "%s in %dD", types[i], d);
    }
}

Test(tool_actions, the_demo_runs) {
    cr_expect_eq(
        kit_number(KIT_SUMMARY("run", project_path("examples/scenes/demo.json"), "--ticks", "30"), "ticks"),
        30);
}
