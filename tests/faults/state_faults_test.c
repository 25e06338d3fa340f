// Checkpoints, forks, snapshots, blocks, rings, trackers and inspection when memory runs out.
#include "dynamics/commands_kit.h"
#include "faults/faults.h"
#include "property/match.h"
#include "replay/arena_game.h"

// Two moments of a match, each with something of every kind.
static struct match match;
static idem_world *early, *late;
static idem_bytes base, delta;

static void prepare(int d) {
    match = match_of(d, 0);
    match.def.allocator = faulty_memory;
    match.def.lanes = IDEM_LANES_BEST;
    late = match_world(&match);
    for (int turn = 0; turn < 60; turn++) {
        match_play(&match, late, turn, false);
        if (turn == 20) {
            ACCEPTS(idem_world_fork(late, &early, NULL));
        }
    }
    ACCEPTS(idem_world_save(early, &base, NULL));
    ACCEPTS(idem_world_save_delta(late, base.data, base.size, &delta, NULL));
}

static void clean_up(void) {
    idem_bytes_free(&base);
    idem_bytes_free(&delta);
    idem_world_destroy(early);
    idem_world_destroy(late);
    match_free(&match);
    cr_assert_eq(faulty_bytes_held(), 0);
}

static idem_world *fork_of(const idem_world *world) {
    idem_world *fork;
    ACCEPTS(idem_world_fork(world, &fork, NULL));
    return fork;
}

// One more step shows any harm to the caches.
static void conclude(idem_world *world) {
    ACCEPTS(idem_world_step(world));
    fault_note_number(idem_world_hash(world));
    idem_world_destroy(world);
}

static void fork_world(const void *context) {
    (void)context;
    idem_world *fork = NULL;
    ENDURE(late, idem_world_fork(late, &fork, &fault_error));
    conclude(fork);
}

// A refused checkpoint still holds the state before.
static idem_status replace(idem_checkpoint *checkpoint, idem_world *world, idem_world *witness) {
    idem_status status = idem_world_checkpoint(world, checkpoint);
    if (status != IDEM_OK) {
        fault_end_drought();
        ACCEPTS(idem_world_restore(witness, checkpoint));
        cr_assert_eq(idem_world_hash(witness), idem_world_hash(early));
    }
    return status;
}

static void roll_back(const void *context) {
    (void)context;
    idem_world *small = fork_of(early), *large = fork_of(late);
    idem_checkpoint *checkpoint = NULL;
    ENDURE(NULL, idem_checkpoint_create(&faulty_memory, &checkpoint, &fault_error));
    ENDURE(small, idem_world_checkpoint(small, checkpoint));
    ENDURE(large, replace(checkpoint, large, small));
    ENDURE(small, idem_world_restore(small, checkpoint));
    cr_assert_eq(idem_world_hash(small), idem_world_hash(large));
    idem_checkpoint_destroy(checkpoint);
    idem_world_destroy(large);
    conclude(small);
}

TestEachDimension(state_faults, any_allocation_of_a_fork_checkpoint_or_restore_may_fail) {
    prepare(d);
    cr_assert_gt(fail_each_request(fork_world, NULL), 3);
    cr_assert_gt(fail_each_request(roll_back, NULL), 20);
    clean_up();
}

// ---- Snapshots

static void save(const void *context) {
    (void)context;
    idem_bytes saved[2] = {{0}, {0}};
    ENDURE(late, idem_world_save(late, &saved[0], &fault_error));
    ENDURE(late, idem_world_save_delta(late, base.data, base.size, &saved[1], &fault_error));
    for (int i = 0; i < 2; i++) {
        fault_note(saved[i].data, saved[i].size);
        idem_bytes_free(&saved[i]);
    }
}

static void open_snapshot(const void *context) {
    (void)context;
    idem_world *world = NULL;
    ENDURE(NULL, idem_world_open(base.data, base.size, &faulty_memory, &world, &fault_error));
    conclude(world);
}

static void load(const void *is_delta) {
    idem_world *world = fork_of(is_delta ? early : late);
    ENDURE(world, is_delta ? idem_world_load_delta(world, base.data, base.size, delta.data, delta.size)
                           : idem_world_load(world, base.data, base.size));
    conclude(world);
}

TestEachDimension(state_faults, any_allocation_of_a_save_or_load_may_fail) {
    prepare(d);
    cr_assert_gt(fail_each_request(save, NULL), 10);
    cr_assert_gt(fail_some_requests(open_snapshot, NULL, 20), 20);
    cr_assert_gt(fail_some_requests(load, NULL, 20), 20);
    cr_assert_gt(fail_some_requests(load, &delta, 20), 20);
    clean_up();
}

// ---- Inspection

static bool note_value(void *context, const char *name, const idem_value *value) {
    (void)name;
    *(uint64_t *)context = *(uint64_t *)context * 31 + (uint64_t)value->integer + value->natural;
    return true;
}

static bool begin_part(void *context, const char *name, bool is_list) {
    (void)context, (void)name, (void)is_list;
    return true;
}

static bool end_part(void *context, bool is_list) {
    return begin_part(context, NULL, is_list);
}

static void inspect(const void *context) {
    (void)context;
    idem_difference first;
    size_t count;
    ENDURE(NULL, idem_world_diff(early, late, &first, 1, &count, &fault_error));
    fault_note_number(count);
    fault_note(first.path, strlen(first.path));
    uint64_t digest;
    idem_visitor visitor = {begin_part, end_part, note_value, &digest};
    ENDURE(NULL, (digest = 0, idem_world_visit(late, &visitor, &fault_error)));
    fault_note_number(digest);
}

static void draw_line(void *context, idem_vec3 from, idem_vec3 to, idem_draw_role role, idem_body body) {
    (void)context, (void)from, (void)to, (void)role, (void)body;
}

// With no character, there is no floor to probe for.
static void read_world(const void *world) {
    idem_draw_def def = idem_draw_def_default();
    def.line = draw_line;
    ENDURE(NULL, idem_world_draw(world, &def, &fault_error));
    fault_begin(NULL);
    for (int turn = 0; turn < 50; turn++) {
        observe_answers(&match, world, turn);
    }
    fault_conclude(IDEM_OK);
}

TestEachDimension(state_faults, inspection_may_fail_and_queries_need_no_memory) {
    prepare(d);
    fail_some_requests(inspect, NULL, 20);
    idem_body character;
    for (size_t count; idem_world_characters(late, &character, 1, &count, NULL) == IDEM_OK && count > 0;) {
        ACCEPTS(idem_body_destroy(late, character));
    }
    cr_assert_eq(fail_each_request(read_world, late), 0);
    clean_up();
}

// ---- Blocks

static idem_status create_block(idem_world *world, idem_block *block) {
    static const idem_block_field field = {"v", IDEM_TYPE_U32, 0, IDEM_BLOCK_TO_END, 0, NULL, 0};
    *block = idem_block_create(world, "large", 50000, &field, 1);
    return status_of_creation(world, block->generation);
}

static void fill_block(const void *context) {
    (void)context;
    idem_world *world = fork_of(early);
    idem_block block;
    void *bytes;
    ENDURE(world, create_block(world, &block));
    ENDURE(world, idem_block_resize(world, block, 300000));
    ENDURE(world, status_of_creation(world, (bytes = idem_block_open(world, block)) != NULL));
    memset(bytes, 1, 300000);
    ENDURE(world, idem_block_close(world, block));
    conclude(world);
}

Test(state_faults, any_allocation_of_a_block_may_fail) {
    prepare(2);
    cr_assert_gt(fail_each_request(fill_block, NULL), 4);
    clean_up();
}

// ---- Rings, trackers and the sync test

static idem_status advance(void *context, idem_world *world, idem_error *error) {
    (void)context, (void)error;
    return idem_world_step(world);
}

// After a refusal the ring ends early, so the ticks that it lost are run again.
static void resimulate(idem_ring *ring, idem_world *world, uint64_t from) {
    uint64_t last = idem_ring_last_tick(ring);
    fault_begin(NULL);
    idem_status status = idem_ring_resimulate(ring, world, from, advance, NULL, &fault_error);
    if (fault_is_refusal(status, "idem_ring_resimulate")) {
        status = idem_ring_rollback(ring, world, idem_ring_last_tick(ring), NULL);
        while (status == IDEM_OK && idem_world_tick(world) < last) {
            ACCEPTS(idem_world_step(world));
            status = idem_ring_save(ring, world, NULL);
        }
    }
    ACCEPTS(fault_conclude(status));
}

static void use_ring(const void *context) {
    (void)context;
    idem_world *world = fork_of(late), *other = fork_of(early);
    uint64_t first = idem_world_tick(world);
    idem_ring *ring = NULL;
    ENDURE(NULL, idem_ring_create(2, &faulty_memory, &ring, &fault_error));
    for (int tick = 0; tick < 3; tick++) {
        ACCEPTS(idem_world_step(world));
        ENDURE(world, idem_ring_save(ring, world, &fault_error));
    }
    const idem_world *view;
    ENDURE(world, idem_ring_view(ring, first + 2, &view, &fault_error));
    fault_note_number(observe_answers(&match, view, 0));
    resimulate(ring, other, first + 2);
    fault_note_number(idem_ring_hash(ring, first + 3));
    idem_ring_destroy(ring);
    idem_world_destroy(world);
    conclude(other);
}

static idem_status commit(idem_tracker *tracker, const idem_world *world, uint64_t key) {
    for (uint32_t kind = 1; kind < 6; kind++) {
        idem_tracker_add(tracker, kind, key, "bang", 4);
    }
    return idem_tracker_commit(tracker, world, &fault_error);
}

static void deliver(idem_tracker *tracker) {
    const idem_tracked_event *events;
    size_t count;
    ENDURE(NULL, idem_tracker_deliver(tracker, &events, &count, &fault_error));
    for (size_t i = 0; i < count; i++) {
        fault_note((uint64_t[]){events[i].id, events[i].tick, events[i].fate, events[i].key}, 32);
    }
}

// The second timeline cancels some of the first's events.
static void track(const void *context) {
    (void)context;
    idem_tracker_def def = idem_tracker_def_default();
    def.allocator = faulty_memory;
    idem_tracker *tracker = NULL;
    ENDURE(NULL, idem_tracker_create(&def, &tracker, &fault_error));
    idem_tracker_restart(tracker, idem_world_tick(early));
    for (uint64_t timeline = 0; timeline < 2; timeline++) {
        idem_world *world = fork_of(early);
        for (uint64_t tick = 0; tick < 4; tick++) {
            ACCEPTS(idem_world_step(world));
            ENDURE(NULL, commit(tracker, world, tick << timeline));
        }
        deliver(tracker);
        idem_world_destroy(world);
    }
    idem_tracker_confirm(tracker, idem_world_tick(early) + 4);
    deliver(tracker);
    idem_tracker_destroy(tracker);
}

Test(state_faults, any_allocation_of_a_ring_or_a_tracker_may_fail) {
    prepare(2);
    cr_assert_gt(fail_some_requests(use_ring, NULL, 30), 60);
    cr_assert_gt(fail_each_request(track, NULL), 8);
    clean_up();
}

// A game that keeps state outside its world is found out, whatever fails on the way.
static void test_sync(const void *context) {
    (void)context;
    struct arena_faults faults = {.leaking_tick = 2};
    idem_game game = arena_game(2, &faults);
    idem_setup setup = arena_setup(2, false);
    idem_world *world;
    idem_sync_test *test = NULL;
    ACCEPTS(idem_game_start(&game, &setup, &world, NULL));
    ENDURE(NULL, idem_sync_test_create(1, &faulty_memory, &test, &fault_error));
    ENDURE(NULL, idem_sync_test_watch(test, "faults", &faults, sizeof faults, &fault_error));
    idem_status status = IDEM_OK;
    fault_begin(NULL);
    while (status != IDEM_DIVERGED && idem_world_tick(world) < 4) {
        idem_tick tick = {sizeof tick,
                          2,
                          idem_world_tick(world) + 1,
                          .inputs = (struct arena_input[2]){{1, 0}},
                          .present = (bool[]){true, true},
                          .server_inputs = "\1",
                          .server_input_count = 1};
        status = idem_sync_test_tick(test, &game, world, &tick, &fault_error);
        cr_assert(fault_is_refusal(status, "a tick") || status == IDEM_OK || status == IDEM_DIVERGED);
    }
    cr_assert_eq(fault_conclude(status), IDEM_DIVERGED);
    idem_sync_test_destroy(test);
    idem_world_destroy(world);
}

Test(state_faults, any_allocation_of_the_sync_test_may_fail) {
    cr_assert_gt(fail_each_request(test_sync, NULL), 20);
}
