// Running into a limit loses nothing, and a warm world needs no memory.
#include "core/ledger.h"
#include "dynamics/commands_kit.h"
#include "dynamics/world.h"
#include "property/match.h"

enum { TURNS = 120 };

TestEachDimension(limits, a_warm_step_checkpoint_and_restore_allocate_nothing) {
    struct ledger ledger = {0};
    struct match match = match_of(d, 0);
    match.def.allocator = ledger_allocator(&ledger);
    idem_world *world = match_world(&match);
    match_play(&match, world, 0, false);
    idem_body character; // a probe for its floor, which is one of the answers, has buffers of its own
    for (size_t count; idem_world_characters(world, &character, 1, &count, NULL) == IDEM_OK && count > 0;) {
        ACCEPTS(idem_body_destroy(world, character));
    }
    idem_checkpoint *start, *latest;
    ACCEPTS(idem_checkpoint_create(&match.def.allocator, &start, NULL));
    ACCEPTS(idem_checkpoint_create(&match.def.allocator, &latest, NULL));
    ACCEPTS(idem_world_checkpoint(world, start));
    size_t requests[2];
    for (int pass = 0; pass < 2; pass++) {
        for (int tick = 0; tick < TURNS; tick++) {
            ACCEPTS(idem_world_step(world));
            ACCEPTS(idem_world_checkpoint(world, latest));
            cr_assert_neq(idem_world_hash(world), 0);
            observe_answers(&match, world, tick);
        }
        ACCEPTS(idem_world_restore(world, start));
        requests[pass] = ledger.requests;
    }
    cr_assert_eq(requests[1], requests[0]);
    idem_checkpoint_destroy(start);
    idem_checkpoint_destroy(latest);
    idem_world_destroy(world);
    match_free(&match);
    cr_assert_eq(ledger.bytes, 0);
}

TestEachDimension(limits, bodies_and_shapes_stop_at_their_limits_until_one_is_freed) {
    idem_world_def def = world_def_for(d);
    def.max_bodies = 64;
    def.max_shapes = 65;
    idem_world *world = world_from(def);
    idem_body3_def body = idem_body3_def_of(IDEM_STATIC);
    idem_shape3_def ball = idem_shape3_def_of(idem_ball(IDEM_FX_ONE));
    idem_body bodies[64];
    for (size_t i = 0; i < LENGTH_OF(bodies); i++) {
        bodies[i] = twin_create_body(d, world, &body);
        ACCEPTS(CREATE_SHAPE(d, world, bodies[i], &ball));
    }
    ACCEPTS(CREATE_SHAPE(d, world, bodies[0], &ball));
    for (size_t victim = 10; victim < 12; victim++) {
        REFUSES(world, IDEM_LIMIT, "max_bodies is 64", CREATE_BODY(d, world, &body));
        REFUSES(world, IDEM_LIMIT, "max_shapes is 65", CREATE_SHAPE(d, world, bodies[0], &ball));
        ACCEPTS(idem_body_destroy(world, bodies[victim]));
        ACCEPTS(CREATE_SHAPE(d, world, twin_create_body(d, world, &body), &ball));
    }
    idem_world_destroy(world);
}

TestEachDimension(limits, too_many_pairs_fail_the_world_until_it_is_loaded) {
    idem_world_def def = world_def_for(d);
    def.max_pairs = 3;
    idem_world *world = world_from(def);
    for (int i = 0; i < 3; i++) {
        add_shape(world, add_body(world, IDEM_DYNAMIC, IDEM_VEC3(0, 0, 0)), idem_ball(IDEM_FX_ONE));
    }
    ACCEPTS(idem_world_step(world));
    uint64_t hash = idem_world_hash(world);
    idem_bytes saved;
    ACCEPTS(idem_world_save(world, &saved, NULL));
    add_shape(world, add_body(world, IDEM_STATIC, IDEM_VEC3(0, 0, 0)), idem_ball(IDEM_FX_ONE));
    expect_error(idem_world_error(world), idem_world_step(world), IDEM_LIMIT, "max_pairs is 3", "the step");
    cr_assert_eq(idem_world_step(world), IDEM_WORLD_FAILED);
    ACCEPTS(idem_world_load(world, saved.data, saved.size));
    cr_assert_eq(idem_world_hash(world), hash);
    ACCEPTS(idem_world_step(world));
    idem_bytes_free(&saved);
    idem_world_destroy(world);
}
