// Joints and ragdolls in scenes: their keys, their actions and the trace.
#include "scene_kit.h"

#include <math.h>

KIT_SUITE(scene_joint);

#define BOB "'bodies':[{'name':'bob','position':<2,0,0>,'mass':3,'shapes':[" KIT_CUBE "]}]"
#define JOINT(keys) BOB ",'joints':[{'name':'j','b':'bob'," keys "}]"
#define ACTIONS(list) ",'actions':[" list "]"
#define STILL "'gravity':<0,0,0>,"

#define TWO_BONES \
    "'bones':[{'name':'a','shape':" KIT_CUBE "},{'name':'b','parent':'a','position':<1,0,0>,'mass':4," \
    "'shape':{'type':'ball','radius':0.2,'offset':<0.5,0,0>},'joint':{'limits':[0.3,0.3]}}]"
#define HERO "'characters':[{'name':'hero','position':<4,9,0>,'walk':<3,0,0>,'shape':" KIT_CUBE "}]"

Test(scene_joint, each_kind_and_action_does_what_mechanics_says) {
    static const struct {
        const char *members, *path;
        double due, tolerance;
    } cases[] = {
        {JOINT("'type':'hinge','anchor':<0,0,0>,'limits':[-0.5,1]"), "90.joints.j.angle", -0.5, 0.005},
        {JOINT("'type':'hinge','anchor':<0,0,0>,'motor_speed':2,'motor_torque':1e5"), "90.joints.j.angle", 3,
         0.01},
        {JOINT("'type':'slider','axis':<3,-4,0>"), "60.joints.j.speed", 8, 0.001},
        {JOINT("'type':'slider','axis':<0,1,0>,'motor_force':15"), "60.joints.j.speed", -5, 0.001},
        {JOINT("'type':'distance','anchor_a':<2,1,0>"), "90.joints.j.force.1", 30, 0.01},
        {JOINT("'type':'distance','anchor_a':<2,1,0>,'length':2"), "90.bodies.bob.position.1", -1, 0.002},
        {JOINT("'type':'distance','anchor_a':<2,1,0>,'limits':[0,3]"), "90.joints.j.travel", 3, 0.002},
        {JOINT("'type':'distance','anchor_a':<2,1,0>,'spring_hertz':1,'spring_damping_ratio':1"),
         "90.joints.j.travel", 1.2533, 0.002},
        {JOINT("'type':'distance','frame_a':{'position':<2,3,0>},'frame_b':{'position':<0,0.5,0>}"),
         "90.joints.j.travel", 2.5, 0.002},
        {JOINT("'type':'weld','anchor':<0,0,0>"), "90.bodies.bob.position.1", 0, 0.002},
        {JOINT("'type':'wheel','linear':{'limits':[-0.2,0]}"), "90.bodies.bob.position.1", -0.2, 0.002},
        {JOINT("'type':'wheel','angular':{'motor_speed':-4,'motor_torque':99}"), "30.joints.j.angular_speed",
         -4, 0.001},
        {JOINT("'type':'hinge','frame_a':{'position':<7,1,0>},'frame_b':{}"), "90.bodies.bob.position.0", 7,
         0.002},
        {STILL JOINT("'type':'target'") ACTIONS("{'tick':5,'do':'drag','joint':'j','to':<-3,1,0>}"),
         "90.bodies.bob.position.0", -3, 0.002},
        {JOINT("'type':'slider','axis':<0,1,0>,'limits':[0,0]")
             ACTIONS("{'tick':30,'do':'set_joint','joint':'j','limits':null}"),
         "90.joints.j.speed", -10, 0.001},
        {JOINT("'type':'weld'") ACTIONS("{'tick':30,'do':'destroy_joint','joint':'j'}"),
         "90.bodies.bob.velocity.1", -10, 0.001},
        {BOB ACTIONS("{'tick':30,'do':'create_joint','joint':{'name':'j','type':'weld','b':'bob'}}"),
         "90.bodies.bob.position.1", -1.26, 0.01},
        {JOINT("'type':'hinge','limits':[-1,2]") ACTIONS("{'tick':0,'do':'read_joint','joint':'j'}"),
         "1.results.0.limits.1", 2, 0},
        {JOINT("'type':'weld','owner':7") ACTIONS("{'tick':0,'do':'joints','body':'bob'}"),
         "1.results.0.joints.0.owner", 7, 0},
        {"'ragdolls':[{'name':'r','humanoid':{'mass':100}}]", "0.bodies.r.head.mass", 8, 1e-4},
        {STILL "'ragdolls':[{'name':'r'," TWO_BONES "}]", "90.joints.r.b.angle", 0.3, 0.002},
        {HERO ACTIONS("{'tick':20,'do':'spawn_ragdoll','ragdoll':{'name':'r','character':'hero'}},"
                      "{'tick':80,'do':'read_ragdoll','ragdoll':'r'},{'tick':81,'do':'destroy_ragdoll','"
                      "ragdoll':'r'}"),
         "81.results.0.bones.0.position.0", 8, 0.002},
    };
    IN_BOTH_DIMENSIONS(d) {
        for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
            char members[1024];
            char path[64];
            (void)snprintf(members, sizeof members, "'ticks':90,%s", cases[i].members);
            (void)snprintf(path, sizeof path, "%s", cases[i].path);
            json_t *trace = kit_trace(d, members);
            char *bone = strstr(path, ".r."); // a name with a dot in it
            if (bone) {
                char *rest = strrchr(path, '.');
                *bone = *rest = '\0';
                trace = json_object_get(kit_at(trace, path), bone + 1);
                memmove(path, rest + 1, strlen(rest + 1) + 1);
            }
            double got = kit_number(trace, path);
            cr_expect(fabs(got - cases[i].due) <= cases[i].tolerance, "%dD case %zu: %g", d, i, got);
        }
    }
}

Test(scene_joint, axes_cones_and_steering_are_read_in_3d) {
    json_t *trace = kit_trace(3, "'ticks':60," JOINT("'type':'hinge','anchor':[0,0,0],'axis':[0,5,0]"));
    cr_expect(fabs(kit_number(trace, "60.bodies.bob.position.1")) < 0.002);
    trace =
        kit_trace(3, "'ticks':60," JOINT("'type':'ball','anchor':[0,0,0],'axis':[1,0,0],'swing_limit':0.4"));
    cr_expect(fabs(kit_number(trace, "60.bodies.bob.position.1") + 2 * sin(0.4)) < 0.005);
    trace = kit_trace(3, "'ticks':60," JOINT("'type':'wheel','axle':[1,0,0],'steering':0.6"));
    cr_expect(fabs(kit_number(trace, "60.bodies.bob.rotation.1") - sin(0.3)) < 0.002);
}

Test(scene_joint, a_break_is_traced_and_frees_the_name) {
    IN_BOTH_DIMENSIONS(d) {
        json_t *trace =
            kit_trace(d, "'ticks':9," JOINT("'type':'weld','break_force':20") ACTIONS(
                             "{'tick':5,'do':'create_joint','joint':{'name':'j','type':'hinge','b':'bob'}}"));
        cr_expect_str_eq(kit_string(trace, "1.events.0.type"), "break");
        cr_expect_str_eq(kit_string(trace, "1.events.0.joint"), "j");
        cr_expect(json_is_null(kit_at(trace, "1.events.0.a")));
        cr_expect(json_object_size(kit_at(trace, "1.joints")) == 0 &&
                  json_object_size(kit_at(trace, "6.joints")) == 1);
    }
}

Test(scene_joint, joined_bodies_begin_asleep_only_if_all_are_told_to) {
    json_t *trace = kit_trace(
        2, "'ticks':1,'bodies':[{'name':'a','awake':false},{'name':'b','awake':false},{'name':'c'}],"
           "'joints':[{'type':'hinge','b':'a'},{'type':'weld','a':'b','b':'c'}]");
    cr_expect(json_is_false(kit_at(trace, "1.bodies.a.awake")) &&
              json_is_true(kit_at(trace, "0.bodies.b.awake")));
}

Test(scene_joint, bodies_that_are_joined_to_a_sleeper_keep_their_motion) {
    IN_BOTH_DIMENSIONS(d) {
        char members[512];
        snprintf(members, sizeof members,
                 "'ticks':1,'bodies':[{'name':'a','awake':false},{'name':'b','velocity':<3,0,0>},"
                 "{'name':'c','velocity':<0,4,0>,'angular_velocity':%s}],"
                 "'joints':[{'type':'hinge','a':'a','b':'b'},{'type':'hinge','a':'b','b':'c'}]",
                 d == 2 ? "5" : "[0,0,5]");
        json_t *bodies = kit_at(kit_trace(d, members), "0.bodies");
        cr_expect_eq(kit_number(bodies, "b.velocity.0"), 3);
        cr_expect_eq(kit_number(bodies, "c.velocity.1"), 4);
        cr_expect_eq(kit_number(bodies, d == 2 ? "c.angular_velocity" : "c.angular_velocity.2"), 5);
    }
}

Test(scene_joint, mistakes_are_refused_at_their_place) {
    static const char *const cases[][2] = {
        {JOINT("'type':'hing'"), "joints[0].type: unknown joint type \"hing\"; did you mean \"hinge\"?"},
        {JOINT("'type':'hinge','a':'nobody'"), "joints[0].a: "},
        {JOINT("'type':'hinge','a':'bob'"), "the same body"},
        {JOINT("'type':'hinge','limits':[1,-1]"), "joints[0].limits: "},
        {JOINT("'type':'hinge','motor_torque':-1"), "joints[0].motor_torque: "},
        {JOINT("'type':'hinge','motor_force':1"), "motor_force"},
        {JOINT("'type':'hinge','anchor':<900,0,0>"), "joints[0].anchor: "},
        {JOINT("'type':'slider','axis':<0,0,0>"), "joints[0].axis: "},
        {JOINT("'type':'target','limits':[0,1]"), "joints[0].limits: "},
        {JOINT("'type':'weld'") ACTIONS("{'tick':1,'do':'set_joint','joint':'j','length':1}"), "length"},
        {JOINT("'type':'weld'") ACTIONS("{'tick':1,'do':'read_joint','joint':'k'}"), "actions[0].joint: "},
        {"'ragdolls':[{'humanoid':{'height':0}}]", "ragdolls[0].humanoid.height: "},
        {"'ragdolls':[{'bones':[]}]", "ragdolls[0].bones: "},
        {"'ragdolls':[{'poses':[]}]", "ragdolls[0].poses: "},
        {"'bodies':[{'name':'r.head'}],'ragdolls':[{'name':'r'}]", "\"r.head\""},
        {BOB ",'ragdolls':[{'character':'bob'}]", "ragdolls[0].character: "},
    };
    IN_BOTH_DIMENSIONS(d) {
        for (size_t i = 0; i < sizeof cases / sizeof *cases; i++) {
            kit_scene("bad.json", d, cases[i][0]);
            kit_failed(RUN_TOOL("run", "bad.json"), 2, cases[i][1]);
        }
    }
}

Test(scene_joint, the_recorded_scenes_roll_back_and_replay) {
    IN_BOTH_DIMENSIONS(d) {
        const char *scene =
            project_path(d == 2 ? "tests/recordings/joints2d.json" : "tests/recordings/joints3d.json");
        const char *hash = KIT_HASH("run", scene, "--record", "run.idr");
        cr_expect_str_eq(KIT_HASH("run", scene, "--sync-test", "2"), hash);
        cr_expect_str_eq(KIT_HASH("verify", "run.idr"), hash);
    }
}
