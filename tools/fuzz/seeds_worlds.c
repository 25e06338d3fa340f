// Makes seeds of states, deltas and commands, from scenes and from the property test's matches as they play.
// Each is whittled down to one thing and its neighbours, so that it runs fast and a mutation meets that
// thing.
#include "fuzz.h"
#include "property/match.h"
#include "replay/entry.h"
#include "replay/image.h"
#include "replay/run_format.h"

enum { ROOM = 128, HASH_SIZE = 8, COMMAND_IDS = 256, LARGEST_SEED = 60000 };

// ---- Whittling

// A fork, and the bytes of the handles that are to stay in it.
struct whittling {
    idem_world *world;
    struct bytes kept;
    idem_fx metre;
};

#define IS_KEPT(work, handle) has_bytes((work)->kept, lend(&(handle), sizeof(handle)))
#define KEEP(work, handle) append(&(work)->kept, lend(&(handle), sizeof(handle)))

// Runs over what a public function lists.
#define FOR_LISTED(type, item, function, ...) \
    type item##_list[ROOM]; \
    size_t item##_count = 0; \
    function(__VA_ARGS__, item##_list, ROOM, &item##_count, NULL); \
    for (const type *item = item##_list; item < item##_list + item##_count && item < item##_list + ROOM; \
         item++)

static void keep_bodies_near(struct whittling *work, idem_vec3 point) {
    idem_geometry ball = idem_ball(work->metre);
    idem_query query = idem_query_default();
    query.sensors = true;
    idem_hit hits[4];
    size_t count = 0;
    (void)TWIN_OVERLAP(idem_world_dimensions(work->world), work->world, &ball,
                       ((idem_pose3){point, IDEM_QUAT_IDENTITY}), &query, hits, LENGTH_OF(hits), &count,
                       NULL);
    for (size_t i = 0; i < count && i < LENGTH_OF(hits); i++) {
        KEEP(work, hits[i].body);
    }
}

static bool is_wanted(const struct whittling *work, idem_body body) {
    idem_ragdoll ragdoll = idem_body_ragdoll(work->world, body, NULL);
    bool wanted = IS_KEPT(work, body) || (ragdoll.generation != 0 && IS_KEPT(work, ragdoll));
    FOR_LISTED(idem_shape, shape, idem_body_shapes, work->world, body) {
        wanted |= IS_KEPT(work, *shape);
    }
    FOR_LISTED(idem_joint, joint, idem_body_joints, work->world, body) {
        wanted |= IS_KEPT(work, *joint);
    }
    return wanted;
}

static void keep_neighbours(struct whittling *work) {
    struct whittling asked = {work->world, copy_of(work->kept), work->metre};
    FOR_LISTED(idem_body, body, idem_world_bodies, work->world) {
        idem_body3_def def;
        twin_read_body((int)idem_world_dimensions(work->world), work->world, *body, &def, NULL);
        if (is_wanted(&asked, *body)) {
            KEEP(work, *body);
            keep_bodies_near(work, def.position);
            FOR_LISTED(idem_joint, joint, idem_body_joints, work->world, *body) {
                KEEP(work, *joint);
            }
        }
    }
    free(asked.kept.data);
}

static void whittle_rods_and_swarms(struct whittling *work) {
    FOR_LISTED(idem_rod, rod, idem_world_rods, work->world) {
        if (!IS_KEPT(work, *rod)) {
            idem_rod_destroy(work->world, *rod);
        }
        FOR_LISTED(idem_rod_point, point, idem_rod_points, work->world, *rod) {
            keep_bodies_near(work, point->position);
        }
    }
    FOR_LISTED(idem_swarm, swarm, idem_world_swarms, work->world) {
        idem_particle first = {0};
        if (!IS_KEPT(work, *swarm)) {
            idem_swarm_destroy(work->world, *swarm);
        } else if (idem_swarm_particles(work->world, *swarm, &first, 1, &(size_t){0}, NULL) == IDEM_OK) {
            keep_bodies_near(work, first.position);
        }
    }
}

// A fork with little but the things whose handles are among these bytes.
static idem_world *whittled(const idem_world *world, struct bytes handles) {
    idem_world_def def = idem_world_def_2d();
    EXPECT_OK(idem_world_read(world, &def, NULL));
    struct whittling work = {NULL, copy_of(handles), def.units_per_metre};
    EXPECT_OK(idem_world_fork(world, &work.world, NULL));
    keep_neighbours(&work);
    whittle_rods_and_swarms(&work);
    FOR_LISTED(idem_body, body, idem_world_bodies, world) {
        if (!is_wanted(&(struct whittling){(idem_world *)world, work.kept, 0}, *body)) {
            idem_body_destroy(work.world, *body);
        }
    }
    idem_block blocks[ROOM];
    size_t block_count = 0;
    idem_world_blocks(world, blocks, ROOM, &block_count, NULL);
    for (size_t i = block_count; i-- > 0;) {
        if (!IS_KEPT(&work, blocks[i])) {
            idem_block_destroy(work.world, blocks[i]);
        }
    }
    free(work.kept.data);
    EXPECT_OK(idem_world_step(work.world)); // which reports what is gone,
    EXPECT_OK(idem_world_step(work.world)); // and this forgets it
    return work.world;
}

// ---- Seeds

static void add_if_small(const struct fuzz_target *target, struct bytes seed) {
    if (seed.size <= LARGEST_SEED) {
        add_seed(target, seed);
    }
    free(seed.data);
}

static struct bytes snapshot_entry(struct bytes image) {
    struct bytes body = {0}, entry = {0};
    append_number(&body, 0, HASH_SIZE);
    append(&body, image);
    append_piece(&entry, ENTRY_SNAPSHOT, body);
    free(body.data);
    return entry;
}

static void seed_delta(struct bytes base, const idem_world *world) {
    struct bytes image = image_of(world), seed = snapshot_entry(base);
    struct buffer delta = {0};
    EXPECT_OK(idm_image_delta((struct span){base.data, base.size}, (struct span){image.data, image.size},
                              &delta, NULL, NULL));
    append_piece(&seed, RUN_KEYFRAME, lend(delta.data, delta.size));
    add_if_small(&delta_target, seed);
    free(delta.data);
    free(image.data);
}

static void seed_command(const idem_world *world, struct bytes command) {
    idem_world *small = whittled(world, command);
    struct bytes image = image_of(small), seed = snapshot_entry(image);
    append_piece(&seed, ENTRY_COMMAND, command);
    add_if_small(&commands_target, seed);
    idm_entry_submit(small, (struct span){command.data, command.size}, NULL);
    uint32_t id = load_u32(command.data);
    if (id >= 128 || id % 4 == 0) { // those of terrain and the later layers, and a few others
        seed_delta(image, small);
    }
    if (id >= 128) {
        add_if_small(&snapshot_target, image_of(small));
    }
    free(image.data);
    idem_world_destroy(small);
}

#define SEED_STATE(world, handle) seed_state(world, lend(&(handle), sizeof(handle)))

// Some keep the tool's blocks of names and walks.
static void seed_state(const idem_world *world, struct bytes handle) {
    struct bytes kept = copy_of(handle);
    idem_block blocks[4] = {{0, 0}};
    size_t count = 0;
    idem_world_blocks(world, blocks, LENGTH_OF(blocks), &count, NULL);
    if (handle.data[0] % 6 == 1 && count <= LENGTH_OF(blocks)) {
        append(&kept, lend(blocks, count * sizeof *blocks));
    }
    idem_world *small = whittled(world, kept);
    free(kept.data);
    add_if_small(&snapshot_target, image_of(small));
    idem_world_destroy(small);
}

// Each thing has its turn once in `period` ticks.
static void seed_states(const idem_world *world, uint64_t period) {
    uint64_t turn = idem_world_tick(world) % period;
    FOR_LISTED(idem_body, body, idem_world_bodies, world) {
        if ((body->index * 37 + 20) % period == turn) {
            SEED_STATE(world, *body);
        }
    }
    FOR_LISTED(idem_rod, rod, idem_world_rods, world) {
        if ((rod->index * 7 + 50) % period == turn) {
            SEED_STATE(world, *rod);
        }
    }
    FOR_LISTED(idem_swarm, swarm, idem_world_swarms, world) {
        if ((swarm->index * 7 + 60) % period == turn) {
            SEED_STATE(world, *swarm);
        }
    }
}

// ---- Watching a world play

struct watch {
    idem_world *world, *before; // the second as it was before this tick's commands
    idem_recorder *recorder;
    struct bytes file;
};

static void begin_watch(struct watch *watch, idem_world *world) {
    *watch = (struct watch){.world = world};
    idem_world_set_lanes(world, IDEM_LANES_AVX2); // if there are any, for speed
    idem_recorder_def def = idem_recorder_def_of(writer_to(&watch->file));
    EXPECT_OK(idem_recorder_create(world, &def, &watch->recorder, NULL));
    EXPECT_OK(idem_recorder_flush(watch->recorder, NULL));
    EXPECT_OK(idem_world_fork(world, &watch->before, NULL));
    watch->file.size = 0;
}

// The first command of each kind that is not yet `seen` becomes a seed.
static void end_tick(struct watch *watch, bool seen[COMMAND_IDS]) {
    EXPECT_OK(idem_world_step(watch->world));
    EXPECT_OK(idem_recorder_flush(watch->recorder, NULL));
    struct bytes entries = unseal_packets(watch->file), rest = entries;
    for (struct piece piece; take_piece(&rest, &piece);) {
        if (piece.kind == ENTRY_COMMAND && !seen[piece.body.data[0]]) {
            seen[piece.body.data[0]] = true;
            seed_command(watch->before, piece.body);
        }
        if (piece.kind == ENTRY_COMMAND) {
            idm_entry_submit(watch->before, (struct span){piece.body.data, piece.body.size}, NULL);
        }
    }
    free(entries.data);
    watch->file.size = 0;
    idem_world_destroy(watch->before);
    EXPECT_OK(idem_world_fork(watch->world, &watch->before, NULL));
}

static void end_watch(struct watch *watch) {
    idem_recorder_destroy(watch->recorder);
    idem_world_destroy(watch->before);
    free(watch->file.data);
}

void seed_from_worlds(const char *scene_path) {
    enum { MOST_TICKS = 120 };
    struct scene_play play = scene_play_begin(scene_path);
    uint64_t ticks = play.ticks < MOST_TICKS ? play.ticks : MOST_TICKS;
    bool seen[COMMAND_IDS] = {false};
    struct watch watch;
    begin_watch(&watch, play.world);
    for (uint64_t tick = 0; tick < ticks; tick++) {
        scene_play_commands(&play);
        end_tick(&watch, seen);
        seed_states(play.world, ticks);
    }
    end_watch(&watch);
    scene_play_end(&play);
}

void seed_from_blocks(void) {
    static const idem_block_field inner[] = {{"at", IDEM_TYPE_VEC2, 0, 0, 0, NULL, 0},
                                             {"keys", IDEM_TYPE_I16, 16, 2, 0, NULL, 0}};
    static const idem_block_field outer[] = {{"turn", IDEM_TYPE_U32, 0, 0, 0, NULL, 0},
                                             {"seats", IDEM_TYPE_STRUCT, 8, IDEM_BLOCK_TO_END, 24, inner, 2}};
    idem_world_def def = idem_world_def_2d();
    idem_world *world;
    struct watch watch;
    EXPECT_OK(idem_world_create(&def, &world, NULL));
    begin_watch(&watch, world);
    idem_block block = idem_block_create(world, "game", 8 + 3 * 24, outer, LENGTH_OF(outer));
    EXPECT_OK(idem_block_write(world, block, 0, &(uint32_t){7}, 4));
    EXPECT_OK(idem_block_resize(world, block, 8 + 4 * 24));
    end_tick(&watch, (bool[COMMAND_IDS]){false});
    end_watch(&watch);
    idem_world_destroy(world);
}

// These bring the ends of the ranges: other units, far places, and tiny and huge bodies.
void seed_from_matches(int dimensions) {
    enum { MATCHES = 3, TICKS = 16 };
    bool seen[COMMAND_IDS] = {false};
    for (uint64_t number = 0; number < MATCHES; number++) {
        struct match match = match_of(dimensions, 2 * number + 1);
        idem_world *world = match_world(&match);
        struct watch watch;
        begin_watch(&watch, world);
        for (int tick = 0; tick < TICKS; tick++) {
            match_play(&match, world, 2 * tick, false);
            end_tick(&watch, seen);
            seed_states(world, 3 * TICKS + 1);
        }
        end_watch(&watch);
        idem_world_destroy(world);
        match_free(&match);
    }
}
