// What the calls are made on: a recorded world with one of everything, and one of each other kind of object.
#ifndef IDEM_TESTS_MISUSE_STAGE_H
#define IDEM_TESTS_MISUSE_STAGE_H

#include <criterion/criterion.h>
#include <idem.h>
#include <stdlib.h>
#include <string.h>

#define ONE IDEM_FX_ONE
#define OK(call) cr_assert((call) == IDEM_OK)
#define BY_DIMENSION(d, flat, solid) ((d) == 2 ? (flat) : (solid))

struct cast {
    idem_body body, lift, ground, character, limb;
    idem_shape shape, sensor, terrain;
    idem_joint hinge, slider, drag;
    idem_rod rod;
    idem_swarm swarm;
    idem_ragdoll ragdoll;
    idem_block block;
};

struct sink {
    size_t size;
    unsigned char bytes[1 << 16];
};

static struct {
    int d;
    bool has_replay, is_out_of_time;

    // Made once.
    idem_asset *hull2, *hull3, *chain, *bitmask, *voxels, *field;
    idem_world *pristine, *failed, *other;
    struct cast live, replaced, destroyed; // the living have the slots of the replaced
    idem_bytes snapshot, delta;
    struct sink log, run_file;
    idem_run *run;
    idem_packet packet;

    // Made anew after each call that is accepted.
    idem_world *world, *played;
    idem_recorder *recorder;
    struct sink recorded, run_recorded, written;
    idem_checkpoint *checkpoint;
    idem_ring *ring;
    idem_sync_test *sync_test;
    idem_tracker *tracker;
    idem_replayer *replayer;
    idem_run_recorder *run_recorder, *new_run_recorder;
    idem_verifier *verifier;
    idem_ghost *ghost;
    idem_match *match;
} stage;

static const idem_vec2 triangle[] = {{0, 0}, {ONE, 0}, {0, ONE}};
static const idem_vec3 corners[] = {{0, 0, 0}, {ONE, 0, 0}, {0, ONE, 0}, {0, 0, ONE}};
static const uint32_t faces[] = {0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3};
static const idem_particle spark = {.position = {0, 20 * ONE, 0}, .radius = ONE / 8, .lifetime = ONE};
static const idem_block_field score = {.name = "score", .type = IDEM_TYPE_U32};
static const idem_field_node blob = {.kind = IDEM_FIELD_PRIMITIVE, .geometry = {IDEM_BALL, .radius = ONE}};

static bool write_to_sink(void *context, const void *bytes, size_t size) {
    struct sink *sink = context;
    cr_assert(size <= sizeof sink->bytes - sink->size);
    memcpy(sink->bytes + sink->size, bytes, size);
    sink->size += size;
    return true;
}

static idem_writer writer_to(struct sink *sink) {
    sink->size = 0;
    return (idem_writer){write_to_sink, sink};
}

static bool read_flag(void *flag) {
    return *(bool *)flag;
}

// ---- Sound defs

// A copy of a def, with changes to `def`.
#define WITH(sound, ...) \
    ({ \
        __auto_type def = sound; \
        __VA_ARGS__; \
        def; \
    })

static idem_grid_def sound_grid(void) {
    static const idem_cell_block solid = {{0, 0, 0}, {4, 4, 4}, 1};
    static const idem_cell_material rock = {.density = ONE};
    return WITH(idem_grid_def_of(ONE, 4, 4, 4), def.blocks = &solid, def.block_count = 1,
                def.materials = &rock, def.material_count = 1);
}

static idem_field_def sound_field(int d) {
    return WITH(idem_field_def_of(d, ONE), def.min = idem_vec3_of(-2 * ONE, -2 * ONE, (2 - d) * 2 * ONE),
                def.max = idem_vec3_negate(def.min));
}

static idem_ragdoll_def sound_ragdoll(const idem_world *world, uint32_t bone_count) {
    static idem_bone bones[2];
    for (int i = 0; i < 2; i++) {
        idem_bone_init(&bones[i], sizeof bones[i]);
        bones[i].parent = i - 1;
        bones[i].position.y = i * ONE;
        bones[i].geometry = idem_ball(ONE / 4);
    }
    return WITH(idem_ragdoll_def_of(world, bones, bone_count), def.position.x = 30 * ONE);
}

// ---- The world

static idem_body add_body(idem_world *world, idem_body_type type, int x) {
    idem_body2_def flat = WITH(idem_body2_def_of(type), def.position.x = x * ONE);
    idem_body3_def solid = WITH(idem_body3_def_of(type), def.position.x = x * ONE);
    return BY_DIMENSION(idem_world_dimensions(world), idem_body2_create(world, &flat),
                        idem_body3_create(world, &solid));
}

static idem_shape add_shape(idem_world *world, idem_body body, idem_geometry geometry, bool sensor) {
    idem_shape2_def flat = WITH(idem_shape2_def_of(geometry), def.sensor = sensor, def.zone = sensor);
    idem_shape3_def solid = WITH(idem_shape3_def_of(geometry), def.sensor = sensor, def.zone = sensor);
    return BY_DIMENSION(idem_world_dimensions(world), idem_shape2_create(world, body, &flat),
                        idem_shape3_create(world, body, &solid));
}

static idem_joint add_joint(idem_world *world, idem_joint_kind kind, idem_body body) {
    idem_joint2_def flat = idem_joint2_def_of(kind, IDEM_NULL(idem_body), body);
    idem_joint3_def solid = idem_joint3_def_of(kind, IDEM_NULL(idem_body), body);
    return BY_DIMENSION(idem_world_dimensions(world), idem_joint2_create(world, &flat),
                        idem_joint3_create(world, &solid));
}

static struct cast add_cast(idem_world *world, const char *block_name) {
    int d = idem_world_dimensions(world);
    idem_character_def walker = WITH(idem_character_def_of(world, idem_ball(ONE)), def.position.x = 20 * ONE);
    idem_ragdoll_def doll = sound_ragdoll(world, 2);
    idem_rod_def rope = idem_rod_def_default();
    idem_swarm_def sparks = idem_swarm_def_default();
    struct cast c;
    c.body = add_body(world, IDEM_DYNAMIC, 0);
    c.lift = add_body(world, IDEM_KINEMATIC, 0);
    c.ground = add_body(world, IDEM_STATIC, 10);
    c.character = idem_character_create(world, &walker);
    c.shape = add_shape(world, c.body, idem_ball(ONE / 2), false);
    c.sensor = add_shape(world, c.lift, idem_ball(ONE), true);
    c.terrain = add_shape(world, c.ground, idem_asset_geometry(d == 2 ? stage.bitmask : stage.voxels), false);
    c.hinge = add_joint(world, IDEM_JOINT_HINGE, c.body);
    c.slider = add_joint(world, IDEM_JOINT_SLIDER, c.body);
    c.drag = add_joint(world, IDEM_JOINT_TARGET, c.body);
    c.rod = BY_DIMENSION(d, idem_rod2_create(world, &rope, triangle + 1, 2),
                         idem_rod3_create(world, &rope, corners + 1, 2));
    c.swarm = idem_swarm_create(world, &sparks);
    c.ragdoll = idem_ragdoll_create(world, &doll);
    c.block = idem_block_create(world, block_name, 8, &score, 1);
    OK(idem_ragdoll_bodies(world, c.ragdoll, &c.limb, 1, &(size_t){0}, NULL));
    OK(idem_swarm_emit(world, c.swarm, &spark, 1));
    OK(idem_body_set_ignored(world, c.body, c.ground, true));
    OK(idem_world_error(world)->status);
    return c;
}

static void remove_cast(idem_world *world, const struct cast *c) {
    OK(idem_body_destroy(world, c->body) | idem_body_destroy(world, c->lift) |
       idem_body_destroy(world, c->ground) | idem_body_destroy(world, c->character) |
       idem_rod_destroy(world, c->rod) | idem_swarm_destroy(world, c->swarm) |
       idem_ragdoll_destroy(world, c->ragdoll) | idem_block_destroy(world, c->block));
}

// The handles are the same in every world that this makes.
static idem_world *make_world(int d) {
    idem_world_def def = BY_DIMENSION(d, idem_world_def_2d(), idem_world_def_3d());
    def.limits = (idem_limits){.is_out_of_time = read_flag, .context = &stage.is_out_of_time};
    idem_world *world;
    OK(idem_world_create(&def, &world, NULL));
    stage.replaced = add_cast(world, "replaced");
    stage.destroyed = add_cast(world, "destroyed");
    remove_cast(world, &stage.replaced);
    stage.live = add_cast(world, "live");
    remove_cast(world, &stage.destroyed);
    OK(idem_world_step(world));
    return world;
}

static void make_assets(void) {
    idem_grid_def grid = sound_grid();
    idem_field_def field = sound_field(stage.d);
    OK(idem_hull2_create(triangle, 3, NULL, &stage.hull2, NULL));
    OK(idem_chain_create(triangle, 3, true, NULL, &stage.chain, NULL));
    OK(idem_hull3_create(corners, 4, NULL, &stage.hull3, NULL));
    OK(idem_bitmask_create(&grid, NULL, &stage.bitmask, NULL));
    OK(idem_voxels_create(&grid, NULL, &stage.voxels, NULL));
    OK(idem_field_create(&field, &blob, NULL, &stage.field, NULL));
}

// ---- A game of one player, in which nothing happens

enum { ILLEGAL_INPUT = 255 };

static idem_status start_game(void *context, idem_world *world, const idem_setup *setup, idem_error *error) {
    (void)context, (void)world, (void)setup, (void)error;
    return IDEM_OK;
}

static idem_status advance(void *context, idem_world *world, idem_error *error) {
    (void)context, (void)error;
    return idem_world_step(world);
}

static idem_status tick_game(void *context, idem_world *world, const idem_tick *tick, idem_error *error) {
    (void)tick;
    return advance(context, world, error);
}

static bool is_legal(void *context, uint32_t player, const void *input) {
    (void)context, (void)player;
    return *(const uint8_t *)input != ILLEGAL_INPUT;
}

static const idem_game game = {
    sizeof game, "idle", "1", 1, 2, 1, 1, .start = start_game, .tick = tick_game, .is_legal = is_legal};
static const idem_setup level = {sizeof level, 1, "level", 5, "easy", 4, .seed = 0};

static idem_tick next_tick(const idem_world *world) {
    static const uint8_t input = 1;
    static const bool present = true;
    return WITH(idem_tick_after(world, 1, &input, &present), def.server_inputs = &input,
                def.server_input_count = 1);
}

static idem_run_recorder *record_run(struct sink *sink, int ticks, idem_world **world) {
    idem_run_recorder_def def = idem_run_recorder_def_of(writer_to(sink));
    idem_run_recorder *recorder;
    OK(idem_run_recorder_create(&game, &def, &recorder, NULL));
    OK(world ? idem_run_recorder_begin_level(recorder, &level, world, NULL) : IDEM_OK);
    for (int i = 0; i < ticks; i++) {
        idem_tick tick = next_tick(*world);
        OK(idem_run_recorder_tick(recorder, *world, &tick, NULL));
    }
    return recorder;
}

static idem_match *make_match(idem_role role) {
    idem_match_def def = idem_match_def_of(role);
    idem_match *match;
    OK(idem_match_create(&game, &level, &def, &match, NULL));
    OK(idem_match_wait(match, NULL));
    return match;
}

static void make_files(void) {
    OK(idem_world_save(stage.pristine, &stage.snapshot, NULL));
    OK(idem_world_save_delta(stage.other, stage.snapshot.data, stage.snapshot.size, &stage.delta, NULL));
    idem_world *world;
    idem_run_recorder *recorder = record_run(&stage.run_file, 3, &world);
    OK(idem_run_recorder_finish(recorder, world, NULL));
    idem_run_recorder_destroy(recorder);
    idem_world_destroy(world);
    idem_run_def run = idem_run_def_of(stage.run_file.bytes, stage.run_file.size);
    OK(idem_run_open(&run, &stage.run, NULL));
    idem_rules rules = idem_rules_of(&game, &level, 1);
    idem_recorder_def log = idem_recorder_def_of(writer_to(&stage.log));
    OK(idem_run_write_log(stage.run, &rules, 0, 0, 3, &log, NULL));
    idem_match *client = make_match(IDEM_ROLE_CLIENT);
    stage.packet = *idem_match_packets(client, NULL);
    idem_match_destroy(client);
}

// ---- Setting and striking

static void set_replay(void) {
    idem_tracker_def tracker = idem_tracker_def_default();
    idem_replayer_def log = idem_replayer_def_of_bytes(stage.log.bytes, stage.log.size);
    idem_rules rules = idem_rules_of(&game, &level, 1);
    OK(idem_checkpoint_create(NULL, &stage.checkpoint, NULL));
    OK(idem_world_checkpoint(stage.world, stage.checkpoint));
    OK(idem_ring_create(4, NULL, &stage.ring, NULL));
    OK(idem_ring_save(stage.ring, stage.world, NULL) | idem_world_step(stage.world));
    OK(idem_ring_save(stage.ring, stage.world, NULL));
    OK(idem_sync_test_create(1, NULL, &stage.sync_test, NULL));
    OK(idem_tracker_create(&tracker, &stage.tracker, NULL));
    OK(idem_replayer_create(&log, &stage.replayer, NULL));
    OK(idem_verifier_create(stage.run_file.bytes, stage.run_file.size, &rules, 1, &stage.verifier, NULL));
    idem_verifier_check(stage.verifier, 0);
    OK(idem_ghost_create(stage.run, &rules, &stage.ghost, NULL));
    stage.new_run_recorder = record_run(&stage.written, 0, NULL);
    stage.run_recorder = record_run(&stage.run_recorded, 1, &stage.played);
    stage.match = make_match(IDEM_ROLE_SERVER);
}

static void strike_replay(void) {
    idem_checkpoint_destroy(stage.checkpoint);
    idem_ring_destroy(stage.ring);
    idem_sync_test_destroy(stage.sync_test);
    idem_tracker_destroy(stage.tracker);
    idem_replayer_destroy(stage.replayer);
    idem_verifier_destroy(stage.verifier);
    idem_ghost_destroy(stage.ghost);
    idem_run_recorder_destroy(stage.new_run_recorder);
    idem_run_recorder_destroy(stage.run_recorder);
    idem_world_destroy(stage.played);
    idem_match_destroy(stage.match);
}

static void set_stage(void) {
    idem_recorder_def def = idem_recorder_def_of(writer_to(&stage.recorded));
    OK(idem_world_fork(stage.pristine, &stage.world, NULL));
    OK(idem_recorder_create(stage.world, &def, &stage.recorder, NULL));
    if (stage.has_replay) {
        set_replay();
    }
}

static void strike_stage(void) {
    if (stage.has_replay) {
        strike_replay();
    }
    idem_recorder_destroy(stage.recorder);
    idem_world_destroy(stage.world);
}

static void open_stage(int d, bool has_replay) {
    stage.d = d;
    stage.has_replay = has_replay;
    make_assets();
    stage.other = make_world(5 - d);
    stage.pristine = make_world(d);
    stage.failed = make_world(d);
    stage.is_out_of_time = true;
    cr_assert(idem_world_step(stage.failed) == IDEM_LIMIT);
    stage.is_out_of_time = false;
    make_files();
    set_stage();
}

static void close_stage(void) {
    strike_stage();
    idem_run_destroy(stage.run);
    idem_bytes_free(&stage.snapshot);
    idem_bytes_free(&stage.delta);
    idem_world_destroy(stage.pristine);
    idem_world_destroy(stage.failed);
    idem_world_destroy(stage.other);
    idem_asset *assets[] = {stage.hull2,  stage.hull3, stage.chain, stage.bitmask,
                            stage.voxels, stage.field, NULL};
    for (size_t i = 0; assets[i]; i++) {
        idem_asset_release(assets[i]);
    }
}

// Of all that can be seen of the stage. The recorders are flushed, so it shows whatever they were given.
static uint64_t stage_digest(void) {
    uint64_t seen[16] = {idem_recorder_flush(stage.recorder, NULL), idem_world_hash(stage.world),
                         idem_world_hash(stage.other), idem_world_hash(stage.failed)};
    seen[4] = stage.recorded.size;
    if (stage.has_replay) {
        seen[5] = idem_run_recorder_flush(stage.run_recorder, NULL);
        seen[6] = stage.run_recorded.size;
        seen[7] = idem_run_recorder_status(stage.new_run_recorder, NULL);
        seen[8] = idem_world_hash(stage.played);
        seen[9] = idem_checkpoint_tick(stage.checkpoint);
        seen[10] = idem_ring_first_tick(stage.ring);
        seen[11] = idem_ring_hash(stage.ring, idem_ring_last_tick(stage.ring));
        seen[12] = idem_replayer_get_state(stage.replayer)->hash;
        seen[13] = idem_ghost_get_state(stage.ghost)->hash;
        seen[14] = idem_level_hash(idem_match_get_state(stage.match), sizeof(idem_match_state));
        seen[15] = idem_match_get_link(stage.match, 0)->phase;
    }
    return idem_level_hash(seen, sizeof seen);
}

#endif
