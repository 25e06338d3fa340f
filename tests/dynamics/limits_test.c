// Running out of memory or into a limit loses nothing, and a warm world needs no memory.
#include "core/ledger.h"
#include "dynamics/commands_kit.h"
#include "dynamics/world.h"
#include "property/match.h"

enum { TURNS = 120, SEEDS = 2 };

// A fork with no room to spare, so that whatever grows must allocate.
static idem_world *tight_fork(const idem_world *world) {
    idem_world *fork;
    ACCEPTS(idem_world_fork(world, &fork, NULL));
    for (uint32_t i = 0; i < fork->store.table_count; i++) {
        struct table *table = &fork->store.tables[fork->store.ids[i]];
        table->capacity = table->count;
    }
    return fork;
}

// Those tables no longer know the size of their memory.
static void release_any_size(void *context, void *memory, size_t size) {
    (void)size;
    ledger_release(context, memory, *(size_t *)((char *)memory - LEDGER_PREFIX));
}

struct attempt {
    const struct match *match;
    struct ledger *ledger;
    uint64_t purpose; // of its dice; 0 is a step
};

static idem_status attempt_on(const struct attempt *attempt, idem_world *world) {
    struct dice dice = dice_for(attempt->match, world, attempt->purpose);
    return attempt->purpose == 0 ? idem_world_step(world) : dice_move(&dice)->play(&dice, world);
}

static void recover(idem_world *world, uint64_t before, const idem_checkpoint *checkpoint, bool was_step) {
    cr_assert_eq(idem_world_error(world)->status, IDEM_OUT_OF_MEMORY);
    if (was_step && idem_world_hash(world) != before) {
        cr_assert_eq(idem_world_step(world), IDEM_WORLD_FAILED);
        cr_assert_eq(idem_world_set_sleep(world, true), IDEM_WORLD_FAILED);
        ACCEPTS(idem_world_restore(world, checkpoint));
    }
    cr_assert_eq(idem_world_hash(world), before);
}

// The step afterwards shows any harm to the caches. Returns how many allocations there were to fail.
static size_t fail_each_allocation(const struct attempt *attempt, idem_world *world,
                                   idem_checkpoint *checkpoint) {
    uint64_t before = idem_world_hash(world);
    ACCEPTS(idem_world_checkpoint(world, checkpoint));
    idem_world *fork = tight_fork(world);
    size_t start = attempt->ledger->requests;
    idem_status due = attempt_on(attempt, fork);
    size_t count = attempt->ledger->requests - start;
    ACCEPTS(idem_world_step(fork));
    uint64_t after = idem_world_hash(fork);
    idem_world_destroy(fork);
    for (size_t nth = 1; nth <= count; nth++) {
        fork = tight_fork(world);
        ledger_fail(attempt->ledger, nth);
        cr_assert_eq(attempt_on(attempt, fork), IDEM_OUT_OF_MEMORY);
        recover(fork, before, checkpoint, attempt->purpose == 0);
        cr_assert_eq(attempt_on(attempt, fork), due);
        ACCEPTS(idem_world_step(fork));
        cr_assert_eq(idem_world_hash(fork), after);
        idem_world_destroy(fork);
    }
    return count;
}

TestEachDimension(limits, each_allocation_of_a_command_or_step_may_fail) {
    struct ledger ledger = {0};
    size_t in_commands = 0, in_steps = 0;
    idem_checkpoint *checkpoint;
    ACCEPTS(idem_checkpoint_create(NULL, &checkpoint, NULL));
    for (uint64_t seed = 0; seed < number_from_environment("IDEM_SEEDS", SEEDS); seed++) {
        struct match match = match_of(d, seed);
        match.def.allocator = (idem_allocator){ledger_allocate, release_any_size, &ledger};
        match.def.lanes = IDEM_LANES_BEST;
        idem_world *world = match_world(&match);
        for (int turn = 0; turn < TURNS; turn++) {
            match_play(&match, world, turn, false);
            in_commands +=
                fail_each_allocation(&(struct attempt){&match, &ledger, TURNS + turn}, world, checkpoint);
            if (turn % 30 == 0) {
                in_steps += fail_each_allocation(&(struct attempt){&match, &ledger, 0}, world, checkpoint);
            }
        }
        idem_world_destroy(world);
        match_free(&match);
    }
    idem_checkpoint_destroy(checkpoint);
    cr_assert(in_commands > TURNS && in_steps > 50);
    cr_assert_eq(ledger.bytes, 0);
}

TestEachDimension(limits, each_allocation_of_a_new_world_may_fail) {
    struct ledger ledger = {0};
    idem_world_def def = world_def_for(d);
    def.allocator = ledger_allocator(&ledger);
    idem_world_destroy(world_from(def));
    cr_assert_gt(ledger.requests, 2);
    for (size_t nth = ledger.requests; nth > 0; nth--) {
        idem_world *world;
        idem_error error;
        ledger_fail(&ledger, nth);
        expect_error(&error, idem_world_create(&def, &world, &error), IDEM_OUT_OF_MEMORY, "memory",
                     "creation");
        cr_assert(world == NULL && ledger.bytes == 0);
    }
}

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
