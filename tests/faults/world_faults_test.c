// Commands, steps and queries when memory runs out, in the random matches of the property test.
#include "dynamics/commands_kit.h"
#include "dynamics/rig.h"
#include "faults/faults.h"

#undef LENGTH_OF // the lab has its own
#include "property/match.h"

enum { TURNS = 120, MOST_MOVES = 128 };

struct moment {
    const struct match *match;
    const idem_world *world;
    const struct move *move;
    int turn;
    const idem_tasks_def *tasks;
};

// A fork has no room to spare, so whatever grows in it must allocate.
static idem_world *fork_at(const struct moment *moment) {
    idem_world *fork;
    ACCEPTS(idem_world_fork(moment->world, &fork, NULL));
    return fork;
}

// One more step shows any harm to the caches.
static void conclude(const struct moment *moment, idem_world *world) {
    fault_note_number(observe_events(world));
    ACCEPTS(idem_world_step(world));
    fault_note_number(idem_world_hash(world));
    fault_note_number(moment->match ? observe_answers(moment->match, world, moment->turn) : 0);
    idem_world_destroy(world);
}

static idem_status play(const struct moment *moment, idem_world *world, struct dice *dice) {
    *dice = dice_for(moment->match, world, TURNS + moment->turn);
    return moment->move->play(dice, world);
}

static void command(const void *moment) {
    idem_world *world = fork_at(moment);
    struct dice dice;
    ATTEMPT(world, play(moment, world, &dice));
    fault_note_number(dice.digest);
    conclude(moment, world);
}

static void step(const void *context) {
    const struct moment *moment = context;
    idem_world *world = fork_at(moment);
    ENDURE(world, idem_world_set_tasks(world, moment->tasks));
    endure_step(world);
    conclude(moment, world);
}

static void probe_floors(const void *moment) {
    idem_world *world = fork_at(moment);
    idem_body characters[MATCH_MAX_BODIES];
    size_t count;
    ACCEPTS(idem_world_characters(world, characters, MATCH_MAX_BODIES, &count, NULL));
    for (size_t i = 0; i < count; i++) {
        idem_hit hit = {0};
        ATTEMPT(world, idem_character_probe_floor(world, characters[i], IDEM_FX(3), &hit, &fault_error));
        fault_note(&hit, sizeof hit);
    }
    idem_world_destroy(world);
}

static void drop_caches(const void *moment) {
    idem_world *world = fork_at(moment);
    ENDURE(world, idem_world_drop_caches(world));
    conclude(moment, world);
}

static size_t list_moves(const struct move *moves[MOST_MOVES]) {
    const struct move *const lists[] = {body_moves,  shape_moves, terrain_moves, character_moves,
                                        joint_moves, world_moves, rod_moves,     particle_moves};
    size_t count = 0;
    for (size_t i = 0; i < LENGTH_OF(lists); i++) {
        for (const struct move *move = lists[i]; move->play; move++) {
            cr_assert_lt(count, MOST_MOVES);
            moves[count++] = move;
        }
    }
    return count;
}

static uint64_t seed_count(void) {
    return number_from_environment("IDEM_SEEDS", number_from_environment("IDEM_SOAK", 0) ? 2 : 1);
}

// Plays the matches, and shows `visit` the world after every turn. Returns the sum of what that returns.
static size_t visit_turns(int d, size_t (*visit)(struct moment *moment)) {
    size_t sum = 0;
    uint64_t first = number_from_environment("IDEM_FIRST_SEED", 0);
    for (uint64_t seed = first; seed < first + seed_count(); seed++) {
        struct match match = match_of(d, seed);
        match.def.allocator = faulty_memory;
        match.def.lanes = IDEM_LANES_BEST;
        idem_world *world = match_world(&match);
        for (int turn = 0; turn < TURNS; turn++) {
            match_play(&match, world, turn, false);
            sum += visit(&(struct moment){&match, world, .turn = turn});
        }
        idem_world_destroy(world);
        match_free(&match);
    }
    cr_assert_eq(faulty_bytes_held(), 0);
    return sum;
}

// Each move comes round in turn.
static size_t try_commands(struct moment *moment) {
    const struct move *moves[MOST_MOVES];
    size_t count = list_moves(moves), requests = 0;
    size_t share = number_from_environment("IDEM_SOAK", 0) ? 8 : 1;
    for (size_t i = 0; i < share; i++) {
        moment->move = moves[(moment->turn * share + i) % count];
        requests += fail_some_requests(command, moment, 4);
    }
    return requests;
}

TestEachDimension(world_faults, any_allocation_of_a_command_may_fail) {
    cr_assert_gt(visit_turns(d, try_commands), TURNS);
}

static size_t try_steps(struct moment *moment) {
    int period = number_from_environment("IDEM_SOAK", 0) ? 10 : 60;
    return moment->turn % period == period - 2 ? fail_some_requests(step, moment, 20) : 0;
}

TestEachDimension(world_faults, any_allocation_of_a_step_may_fail) {
    cr_assert_gt(visit_turns(d, try_steps), 50);
}

static size_t try_reading(struct moment *moment) {
    if (moment->turn % 40 != 39) {
        return 0;
    }
    fail_each_request(drop_caches, moment);
    return fail_each_request(probe_floors, moment);
}

TestEachDimension(world_faults, any_allocation_of_a_probe_or_of_the_caches_may_fail) {
    cr_assert_gt(visit_turns(d, try_reading), 0);
}

static void create_world(const void *dimensions) {
    idem_world_def def = world_def_for(*(const int *)dimensions);
    def.allocator = faulty_memory;
    idem_world *world = NULL;
    ENDURE(NULL, idem_world_create(&def, &world, &fault_error));
    endure_step(world);
    idem_world_destroy(world);
}

TestEachDimension(world_faults, any_allocation_of_a_new_world_may_fail) {
    cr_assert_gt(fail_each_request(create_world, &d), 2);
}

// ---- What random matches seldom reach

static idem_world *with_faulty_memory(const idem_world *original) {
    idem_bytes saved;
    idem_world *world;
    OK(idem_world_save(original, &saved, NULL));
    OK(idem_world_open(saved.data, saved.size, &faulty_memory, &world, NULL));
    idem_bytes_free(&saved);
    return world;
}

// A plank with more contacts than there are colours, and a ball that bounces.
TestInBoth(rare_faults, any_allocation_of_an_overflow_or_a_bounce_may_fail) {
    FLOOR(t);
    DYNAMIC(t, BALL(0.5, .restitution = 0.5), .at = {-20, 0.5}, .velocity = {0, -5});
    idem_world *world = with_faulty_memory(t->world);
    cr_assert_gt(fail_each_request(step, &(struct moment){.world = world}), 10);
    idem_world_destroy(world);
    DYNAMIC(t, BOX(12, 0.2, 1), .at = {0, 0.2});
    for (int i = 0; i < 40; i++) {
        DYNAMIC(t, BALL(0.2), .at = {0.6 * i - 11.7, 0.6});
    }
    world = with_faulty_memory(t->world);
    cr_assert_gt(fail_each_request(step, &(struct moment){.world = world}), 10);
    idem_world_destroy(world);
}

static void dash(const void *context) {
    const struct moment *moment = context;
    idem_world *world = fork_at(moment);
    idem_character_def def = idem_character_def_of(world, idem_capsule(IDEM_FX(0.3), IDEM_FX(0.5)));
    def.position = IDEM_VEC3(0, 1, 0);
    idem_move move = idem_move_by(IDEM_VEC3(5, -1, 0));
    idem_body hero;
    ENDURE(world, status_of_creation(world, (hero = idem_character_create(world, &def)).generation));
    ENDURE(world, idem_character_move(world, hero, &move, NULL));
    endure_step(world);
    conclude(moment, world);
}

TestInBoth(rare_faults, any_allocation_of_a_dash_through_a_sensor_may_fail) {
    FLOOR(t);
    STATIC(t, CUBE(0.1, .sensor = true), .at = {2, 1});
    DYNAMIC(t, CUBE(0.5), .at = {4, 0.5});
    idem_world *world = with_faulty_memory(t->world);
    cr_assert_gt(fail_each_request(dash, &(struct moment){.world = world}), 10);
    idem_world_destroy(world);
}

// ---- Threads

static void create_pool(const void *context) {
    (void)context;
    idem_pool *pool = NULL;
    ENDURE(NULL, idem_pool_create(3, &faulty_memory, &pool, &fault_error));
    idem_pool_destroy(pool);
}

// Enough of everything for the step to share its loops, about to land.
static idem_world *crowd(lab *t) {
    STATIC(t, ASSET(lab_sheet(t, 40, 2)));
    idem_body last = WORLD;
    for (int i = 0; i < 150; i++) {
        const lab_shape shapes[] = {BALL(0.3, .restitution = 0.4), CUBE(0.3), CAPSULE(0.2, 0.15)};
        vec at = {i % 50 * 0.6 - 15, 0.35 + (i - i % 50) * 0.0124};
        idem_body body = DYNAMIC(t, shapes[i % 3], .at = at, .velocity = {0, i % 7 == 0 ? -40 : -2});
        if (i % 5 > 2) {
            rig_add(t, IDEM_JOINT_WELD, last, body, (rig_joint){.at = at, .break_force = 40});
        }
        last = body;
    }
    return with_faulty_memory(t->world);
}

TestInBoth(thread_faults, any_allocation_of_a_shared_step_may_fail) {
    cr_assert_gt(fail_each_request(create_pool, NULL), 0);
    idem_pool *pool;
    OK(idem_pool_create(2, NULL, &pool, NULL));
    idem_tasks_def tasks = idem_tasks_def_of_pool(pool, 2);
    tasks.min_bodies = 0;
    idem_world *world = crowd(t);
    for (int tick = 0; tick < 2; tick++) {
        cr_assert_gt(fail_some_requests(step, &(struct moment){.world = world, .tasks = &tasks}, 15), 30);
        OK(idem_world_step(world));
    }
    idem_world_destroy(world);
    idem_pool_destroy(pool);
}
