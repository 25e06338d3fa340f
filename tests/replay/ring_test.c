// The ring of checkpoints: rollback, resimulation and views of the past.
#include "idem/ring.h"
#include "replay/arena_game.h"
#include "replay/heap_world.h"

struct script {
    idem_body ball;
    idem_fx speeds[32]; // by tick
    uint64_t failing_tick;
};

static idem_status advance(void *context, idem_world *world, idem_error *error) {
    const struct script *script = context;
    uint64_t tick = idem_world_tick(world) + 1;
    if (tick == script->failing_tick) {
        strcpy(error->message, "no fuel");
        return IDEM_LIMIT;
    }
    idem_body2_set_velocity(world, script->ball, (idem_vec2){script->speeds[tick], 0});
    return idem_world_step(world);
}

static idem_status stand_still(void *context, idem_world *world, idem_error *error) {
    (void)context, (void)world, (void)error;
    return IDEM_OK;
}

// A ball that moves a unit a tick, to tick 20.
static idem_world *play(struct script *script, idem_ring *ring) {
    idem_world *world = bare_world(2, NULL);
    idem_world2_set_gravity(world, (idem_vec2){0, 0});
    script->ball = add_body(world, IDEM_DYNAMIC, idem_ball(ONE / 4), 0, 0);
    for (int tick = 1; tick <= 20; tick++) {
        script->speeds[tick] += 60 * ONE;
        cr_assert(advance(script, world, &(idem_error){0}) == IDEM_OK &&
                  (!ring || idem_ring_save(ring, world, NULL) == IDEM_OK));
    }
    return world;
}

static bool holds_just(const idem_ring *ring, uint64_t first, uint64_t last) {
    return idem_ring_first_tick(ring) == first && idem_ring_last_tick(ring) == last &&
           idem_ring_holds(ring, first) && idem_ring_checkpoint(ring, last) &&
           !idem_ring_holds(ring, first - 1) && idem_ring_hash(ring, last + 1) == 0;
}

Test(ring, resimulating_gives_the_run_with_the_right_inputs) {
    struct ledger ledger = {0};
    idem_allocator allocator = ledger_allocator(&ledger);
    idem_ring *ring;
    cr_assert_eq(idem_ring_create(9, &allocator, &ring, NULL), IDEM_OK);
    struct script script = {0};
    struct script right = {.speeds[13] = ONE};
    idem_world *world = play(&script, ring);
    idem_world *expected = play(&right, NULL);
    cr_assert(holds_just(ring, 12, 20) && idem_world_hash(world) != idem_world_hash(expected));

    size_t requests = ledger.requests;
    cr_assert_eq(idem_ring_resimulate(ring, world, 12, advance, &right, NULL), IDEM_OK);
    cr_assert(idem_world_hash(world) == idem_world_hash(expected) &&
              idem_ring_hash(ring, 20) == idem_world_hash(world));
    cr_assert(holds_just(ring, 12, 20) && ledger.requests == requests);

    idem_error error;
    cr_assert(idem_ring_rollback(ring, world, 11, &error) == IDEM_INVALID && holds_just(ring, 12, 20));
    assert_says(&error, "tick is 11, outside 12 to 20");
    right.failing_tick = 17;
    cr_assert(idem_ring_resimulate(ring, world, 14, advance, &right, &error) == IDEM_LIMIT &&
              holds_just(ring, 12, 16));
    assert_says(&error, "tick 17: no fuel");
    cr_assert_eq(idem_ring_resimulate(ring, world, 15, stand_still, NULL, &error), IDEM_INVALID);
    assert_says(&error, "must step the world once");
    idem_ring_forget(ring, 14);
    cr_assert(holds_just(ring, 14, 15));
    cr_assert(idem_ring_save(ring, expected, NULL) == IDEM_OK && holds_just(ring, 20, 20));
    idem_world_destroy(world);
    idem_world_destroy(expected);
    idem_ring_destroy(ring);
    cr_assert_eq(ledger.bytes, 0);
}

static bool is_hit_at(const idem_world *world, int x) {
    idem_hit hit;
    return idem_ray2_closest(world, (idem_vec2){x * ONE, ONE}, (idem_vec2){x * ONE, -ONE}, NULL, &hit,
                             NULL) == IDEM_OK &&
           !idem_body_is_null(hit.body);
}

Test(ring, a_shot_is_judged_at_the_tick_that_the_shooter_saw) {
    idem_ring *ring;
    const idem_world *past;
    cr_assert_eq(idem_ring_create(0, NULL, &ring, NULL), IDEM_INVALID);
    cr_assert_eq(idem_ring_create(16, NULL, &ring, NULL), IDEM_OK);
    cr_assert_eq(idem_ring_view(ring, 0, &past, NULL), IDEM_INVALID);
    struct script script = {0};
    idem_world *world = play(&script, ring);
    uint64_t hash = idem_world_hash(world);
    for (int i = 0; i < 16; i++) {
        int tick = 5 + i * 7 % 16;
        cr_assert(idem_ring_view(ring, tick, &past, NULL) == IDEM_OK && is_hit_at(past, tick) &&
                  !is_hit_at(past, tick + 1));
        cr_assert_eq(is_hit_at(world, tick), tick == 20);
    }
    cr_assert(idem_world_hash(world) == hash && holds_just(ring, 5, 20));
    idem_world_destroy(world);
    idem_ring_destroy(ring);
}

static idem_fx ground_at(const idem_world *world, idem_fx x) {
    idem_hit hit;
    cr_assert_eq(idem_ray2_closest(world, (idem_vec2){x, ONE}, (idem_vec2){x, -2 * ONE}, NULL, &hit, NULL),
                 IDEM_OK);
    return (hit.point.y + 2 * ONE + ONE / 2) / ONE - 2;
}

Test(ring, a_view_has_the_terrain_of_its_tick) {
    idem_game game = arena_game(2, NULL);
    idem_setup setup = arena_setup(1, true);
    idem_tick tick = {sizeof tick, 1, 1, &(struct arena_input){0, ARENA_FIRE}, &(bool){true}, NULL, 0, NULL};
    idem_world *world = NULL;
    idem_ring *ring = NULL;
    const idem_world *past;
    cr_assert(idem_game_start(&game, &setup, &world, NULL) == IDEM_OK &&
              idem_ring_create(2, NULL, &ring, NULL) == IDEM_OK);
    cr_assert(idem_ring_save(ring, world, NULL) == IDEM_OK &&
              idem_game_tick(&game, world, &tick, NULL) == IDEM_OK);
    cr_assert_eq(idem_ring_view(ring, 0, &past, NULL), IDEM_OK);
    cr_assert(ground_at(past, ONE * 3 / 2) == 0 && ground_at(world, ONE * 3 / 2) == -1);
    idem_world_destroy(world);
    idem_ring_destroy(ring);
}

Test(ring, a_fork_of_the_view_has_the_worlds_limits) {
    idem_world_def def = idem_world_def_2d();
    def.limits.bodies = 1;
    idem_world *world = NULL, *fork = NULL;
    idem_ring *ring = NULL;
    const idem_world *past;
    cr_assert(idem_world_create(&def, &world, NULL) == IDEM_OK &&
              idem_ring_create(1, NULL, &ring, NULL) == IDEM_OK);
    cr_assert(idem_ring_save(ring, world, NULL) == IDEM_OK &&
              idem_ring_view(ring, 0, &past, NULL) == IDEM_OK &&
              idem_world_fork(past, &fork, NULL) == IDEM_OK);
    idem_body2_def body = idem_body2_def_of(IDEM_STATIC);
    cr_assert_not(idem_body_is_null(idem_body2_create(fork, &body)));
    cr_assert(idem_body_is_null(idem_body2_create(fork, &body)));
    cr_assert_eq(idem_world_error(fork)->status, IDEM_LIMIT);
    idem_world_destroy(fork);
    idem_world_destroy(world);
    idem_ring_destroy(ring);
}
