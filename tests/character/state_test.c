// Characters as state: the filter in recordings, refusals, and scenes.
#include "character/walker.h"
#include "replay/tape.h"
#include "tools/scene_kit.h"

static bool break_bricks(void *context, const idem_world *world, const idem_hit *hit) {
    (void)world;
    *(int *)context += hit->body_owner == 7;
    return hit->body_owner != 7;
}

TestInBoth(character_state, a_recording_replays_without_the_filter) {
    struct tape tape = {0};
    idem_recorder *recorder = start_recording(t->world, tape_def(&tape, 0, 60));
    FLOOR(t);
    STATIC(t, CUBE(0.5), .at = {2, 0.5}, .owner = 7);
    walker_block(t, 4, 0, 5, 3);
    STATIC(t, CUBE(0.5), .at = {6, 0.5}, .owner = 7);
    walker who = walker_add(t, PERSON, V(0, 0, 0), NULL);
    int asked = 0;
    idem_move move = idem_move_by(IDEM_VEC3(9, -0.01, 0));
    move.filter = break_bricks;
    move.context = &asked;
    OK(idem_character_move(t->world, who.body, &move, &who.last));
    cr_assert_eq(asked, 1); // once about the first brick, and never about the one behind the wall
    NEAR(walker_feet(t, &who).x, 3.69, 1e-6);
    lab_run(t, 1);
    end_recording(recorder);
    struct verdict verdict = verify_tape(&tape);
    cr_assert_eq(verdict.status, IDEM_OK, "%s", verdict.error.message);
    cr_assert_eq(verdict.playback.hash, idem_world_hash(t->world));
    tape_free(&tape);
}

// A replay asks nothing if every answer was to stop, so such a filter must change nothing.
TestInBoth(character_state, drops_through_a_shelf_that_the_filter_would_stop_at) {
    struct tape tape = {0};
    idem_recorder *recorder = start_recording(t->world, tape_def(&tape, 0, 60));
    STATIC(t, BOX(2, 0.05, 2, .one_way = {0, 1, 0}), .at = {0, -0.05});
    walker who = walker_add(t, PERSON, V(0, 0, 0), NULL);
    cr_assert(walker_walk(t, &who, V(0), 0).on_floor);
    OK(idem_character_drop_through(t->world, who.body));
    int asked = 0;
    idem_move move = idem_move_by(IDEM_VEC3(0, -0.5, 0));
    move.filter = break_bricks;
    move.context = &asked;
    OK(idem_character_move(t->world, who.body, &move, &who.last));
    lab_run(t, 1);
    end_recording(recorder);
    struct verdict verdict = verify_tape(&tape);
    cr_expect_eq(verdict.status, IDEM_OK, "%s", verdict.error.message);
    NEAR(walker_feet(t, &who).y, -0.5, 1e-6);
    tape_free(&tape);
}

static void expect_refusal(lab *t, idem_status status, const char *words) {
    const idem_error *error = idem_world_error(t->world);
    cr_assert(status != IDEM_OK && strstr(error->message, words), "%s: %s", words, error->message);
}

TestInBoth(character_state, refusals_name_the_cause_and_change_nothing) {
    idem_body floor = FLOOR(t);
    walker who = walker_add(t, PERSON, V(0, 0, 0), NULL);
    uint64_t hash = idem_world_hash(t->world);
    idem_move move = idem_move_at(IDEM_VEC3(1, 0, 0));
    expect_refusal(t, idem_character_move(t->world, floor, &move, NULL), "no character");
    expect_refusal(t, idem_character_move(t->world, (idem_body){0}, &move, NULL), "null handle");
    expect_refusal(t, idem_character_move(t->world, who.body, NULL, NULL), "move is null");
    cr_assert_eq(idem_character_move(NULL, who.body, &move, NULL), IDEM_INVALID);
    move.displacement.x = 1;
    expect_refusal(t, idem_character_move(t->world, who.body, &move, NULL), "as well as");
    move.displacement.x = IDEM_FX(501);
    expect_refusal(t, idem_character_move(t->world, who.body, &move, NULL), "displacement.x");
    expect_refusal(t, lab_set_velocity(t, who.body, V(1)), "character");
    expect_refusal(t, idem_body_set_type(t->world, who.body, IDEM_DYNAMIC), "character");
    expect_refusal(t, idem_shape_destroy(t->world, lab_shape_of(t, who.body)), "character");
    idem_geometry cylinder = idem_cylinder(IDEM_FX_ONE, IDEM_FX_ONE);
    expect_refusal(t, idem_character_set_geometry(t->world, who.body, &cylinder), "geometry");
    idem_character_def def = walker_def(t);
    def.rules.up = IDEM_VEC3(0, 0, 0);
    expect_refusal(t, idem_character_configure(t->world, who.body, &def), "up is zero");
    def.rules.skin = 0;
    expect_refusal(t, idem_character_configure(t->world, who.body, &def), "skin");
    cr_assert(idem_body_is_null(idem_character_create(t->world, &def)));
    cr_assert_eq(idem_world_hash(t->world), hash);
}

TestInBoth(character_state, is_disabled_at_the_end_of_the_range) {
    walker who = walker_add(t, BALL(0.5), V(0, -999999, 0), NULL);
    walker_move(t, &who, V(0, -900, 0));
    lab_run(t, 1);
    cr_assert(lab_count(t, IDEM_EVENT_OUT_OF_RANGE) == 1 && lab_read(t, who.body).disabled);
    idem_move move = idem_move_at(IDEM_VEC3(0, 1, 0));
    expect_refusal(t, idem_character_move(t->world, who.body, &move, NULL), "disabled");
}

KIT_SUITE(character_scenes);

#define HERO \
    "'characters':[{'name':'hero','position':<0,0.51,0>,'shape':{'type':'ball','radius':0.5},'walk':<3,0,0>" \
    "}]"
#define JUMP "'actions':[{'tick':10,'do':'jump','character':'hero','speed':3}]"

Test(character_scenes, walk_and_jump_and_go_on_from_a_snapshot) {
    IN_BOTH_DIMENSIONS(d) {
        json_t *trace = kit_trace(d, "'ticks':60,'bodies':[" KIT_FLOOR "]," HERO "," JUMP);
        NEAR(kit_number(trace, "60.characters.hero.position.0"), 3, 1e-6);
        NEAR(kit_number(trace, "28.characters.hero.position.1"), 0.51 + 0.475, 1e-6);
        cr_assert(json_is_true(kit_at(trace, "60.characters.hero.on_floor")));
        kit_scene("walk.json", d, "'ticks':60,'bodies':[" KIT_FLOOR "]," HERO "," JUMP);
        KIT_SUCCEED("run", "walk.json", "--ticks", "20", "--save", "half.ids", "--sync-test", "3");
        cr_assert_str_eq(KIT_HASH("run", "half.ids", "--ticks", "40"), kit_string(trace, "60.hash"));
    }
}

Test(character_scenes, mistakes_are_placed) {
    const char *const cases[][2] = {
        {"'characters':[{'shape':{'type':'ball','radius':-1}}]", "characters[0].shape.radius"},
        {"'characters':[{'shape':{'type':'ball','radius':1},'skin':0}]", "characters[0].skin"},
        {"'characters':[{'shape':{'type':'ball','radius':1},'walk':<600,0,0>}]", "characters[0].walk"},
        {"'characters':[{'shape':{'type':'ball','radius':1},'slope_limit_degrees':95}]",
         "slope_limit_degrees"},
        {"'bodies':[{'name':'hero'}]," JUMP, "not a character"}};
    EACH (i, cases) {
        kit_scene("bad.json", 2, cases[i][0]);
        kit_failed(RUN_TOOL("run", "bad.json"), 2, cases[i][1]);
    }
}
