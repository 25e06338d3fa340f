// Does to a world what a game would: reads it, queries it, edits it, steps it and saves it.
#include "fuzz.h"
#include "property/twins.h"

enum { ROOM = 64, FEW = 4 };

struct trial {
    idem_world *world;
    int dimensions;
    idem_fx metre;
    idem_random random;
};

// One of each thing that the world has; null where it has none.
struct sample {
    idem_body body, character;
    idem_shape shape, terrain;
    idem_joint joint;
    idem_ragdoll ragdoll;
    idem_rod rod;
    idem_swarm swarm;
    idem_block block;
};

// Sets `chosen` to one of what the call lists in `all` and `count`.
#define CHOOSE(chosen, call) \
    do { \
        __typeof__(chosen) all[ROOM] = {{0}}; \
        size_t count = 0; \
        call; \
        (chosen) = all[below(&trial->random, count < ROOM ? count : ROOM)]; \
    } while (0)

static struct sample take_sample(struct trial *trial) {
    const idem_world *world = trial->world;
    struct sample sample = {0};
    for (int tries = 0; tries < FEW; tries++) {
        CHOOSE(sample.body, idem_world_bodies(world, all, ROOM, &count, NULL));
        CHOOSE(sample.shape, idem_body_shapes(world, sample.body, all, ROOM, &count, NULL));
        sample.terrain = idem_shape_terrain(world, sample.shape) ? sample.shape : sample.terrain;
    }
    CHOOSE(sample.character, idem_world_characters(world, all, ROOM, &count, NULL));
    CHOOSE(sample.joint, idem_world_joints(world, all, ROOM, &count, NULL));
    CHOOSE(sample.ragdoll, idem_world_ragdolls(world, all, ROOM, &count, NULL));
    CHOOSE(sample.rod, idem_world_rods(world, all, ROOM, &count, NULL));
    CHOOSE(sample.swarm, idem_world_swarms(world, all, ROOM, &count, NULL));
    CHOOSE(sample.block, idem_world_blocks(world, all, ROOM, &count, NULL));
    return sample;
}

static idem_vec3 any_offset(struct trial *trial) {
    idem_fx parts[3] = {0, 0, 0};
    for (int axis = 0; axis < trial->dimensions; axis++) {
        parts[axis] = idem_random_fx(&trial->random, -trial->metre, trial->metre);
    }
    return (idem_vec3){parts[0], parts[1], parts[2]};
}

static idem_pose3 pose_near(struct trial *trial, idem_body body) {
    idem_body3_def def;
    twin_read_body(trial->dimensions, trial->world, body, &def, NULL);
    return (idem_pose3){idem_vec3_add(def.position, any_offset(trial)), IDEM_QUAT_IDENTITY};
}

static idem_geometry any_probe(struct trial *trial) {
    idem_fx half = trial->metre / 4;
    return one_in(&trial->random, 2)   ? idem_ball(half)
           : one_in(&trial->random, 2) ? idem_capsule(half, half)
                                       : twin_box(trial->dimensions, (idem_vec3){half, half, half});
}

// ---- Reading

static void query(struct trial *trial, idem_body body) {
    const idem_world *world = trial->world;
    int d = trial->dimensions;
    idem_pose3 from = pose_near(trial, body);
    idem_vec3 to = pose_near(trial, body).position;
    idem_geometry probe = any_probe(trial);
    idem_hit hits[FEW];
    size_t count;
    (void)TWIN_RAY(d, all, world, from.position, to, NULL, hits, FEW, &count, NULL);
    (void)TWIN_POINT(d, shapes, world, to, NULL, hits, FEW, &count, NULL);
    if (one_in(&trial->random, 3)) {
        (void)TWIN_SWEEP(d, world, &probe, from, to, NULL, hits, NULL);
    } else if (one_in(&trial->random, 2)) {
        (void)TWIN_OVERLAP(d, world, &probe, from, NULL, hits, FEW, &count, NULL);
    } else {
        (void)TWIN_POINT(d, closest, world, to, trial->metre / 2, NULL, hits, NULL);
    }
}

static void read_things(struct trial *trial, const struct sample *sample) {
    const idem_world *world = trial->world;
    size_t count;
    idem_body_contacts(world, sample->body, (idem_contact[FEW]){0}, FEW, &count, NULL);
    idem_body_is_embedded(world, sample->body);
    idem_body_ragdoll(world, sample->body, &(uint32_t){0});
    twin_read_mass(trial->dimensions, world, sample->body, &(idem_mass3){0}, NULL);
    idem_shape3_def shape;
    twin_read_shape(trial->dimensions, world, sample->shape, &shape, NULL);
    idem_sensor_occupants(world, sample->shape, (idem_body[FEW]){0}, FEW, &count, NULL);
    idem_zone_occupants(world, shape.zone, (idem_body[FEW]){0}, FEW, &count, NULL);
    idem_character_read_state(world, sample->character, &(idem_character_state){0}, NULL);
    idem_character_probe_floor(world, sample->character, trial->metre, &(idem_hit){0}, NULL);
    idem_joint_measure(world, sample->joint, &(idem_joint_reading){0}, NULL);
    idem_ragdoll_joints(world, sample->ragdoll, (idem_joint[FEW]){0}, FEW, &count, NULL);
    idem_ragdoll2_poses(world, sample->ragdoll, (idem_pose2[FEW]){0}, FEW, &count, NULL);
    idem_ragdoll3_poses(world, sample->ragdoll, (idem_pose3[FEW]){0}, FEW, &count, NULL);
    idem_rod_points(world, sample->rod, (idem_rod_point[ROOM]){0}, ROOM, &count, NULL);
    idem_swarm_particles(world, sample->swarm, (idem_particle[ROOM]){0}, ROOM, &count, NULL);
}

// As a renderer would. Each refuses terrain of another kind.
static void read_terrain(struct trial *trial, const idem_asset *terrain) {
    idem_cell first = {0, 0, 0};
    size_t count;
    idem_bitmask_chunk_contour(terrain, first, (idem_contour_segment[FEW]){0}, FEW, &count, NULL);
    idem_voxels_chunk_triangles(terrain, first, (idem_voxel_triangle[FEW]){0}, FEW, &count, NULL);
    idem_field_sample(terrain, any_offset(trial), &(idem_fx){0}, &(idem_vec3){0}, NULL);
}

static void ignore_line(void *context, idem_vec3 from, idem_vec3 to, idem_draw_role role, idem_body body) {
    (void)context, (void)from, (void)to, (void)role, (void)body;
}

static void ignore_point(void *context, idem_vec3 point, idem_draw_role role, idem_body body) {
    ignore_line(context, point, point, role, body);
}

static void draw(const idem_world *world, bool shapes) {
    idem_draw_def def = idem_draw_def_default();
    def.shapes = shapes;
    def.bounds = def.contacts = def.centres = true;
    def.line = ignore_line;
    def.point = ignore_point;
    idem_world_draw(world, &def, NULL);
}

static bool pass_begin(void *context, const char *name, bool is_list) {
    (void)context, (void)name, (void)is_list;
    return true;
}

static bool pass_end(void *context, bool is_list) {
    return pass_begin(context, NULL, is_list);
}

static bool check_value(void *context, const char *name, const idem_value *value) {
    EXPECT(memchr(value->text, 0, sizeof value->text), "");
    return pass_begin(context, name, false);
}

// ---- Editing

static void edit_terrain(struct trial *trial, const struct sample *sample) {
    idem_world *world = trial->world;
    idem_geometry brush = any_probe(trial);
    idem_pose3 pose = pose_near(trial, sample->body);
    if (one_in(&trial->random, 3)) {
        idem_terrain_detach(world, sample->terrain, NULL, (idem_body[FEW]){0}, FEW, &(size_t){0});
    } else if (one_in(&trial->random, 2)) {
        idem_terrain2_carve(world, sample->terrain, &brush, flat_pose(pose), NULL);
        idem_terrain3_carve(world, sample->terrain, &brush, pose, NULL);
    } else {
        idem_terrain2_fill(world, sample->terrain, &brush, flat_pose(pose), 1, NULL);
        idem_terrain3_fill(world, sample->terrain, &brush, pose, 1, NULL);
    }
}

static void edit_block(struct trial *trial, idem_block block) {
    idem_block_info info;
    unsigned char *bytes = idem_block_open(trial->world, block);
    if (bytes) {
        EXPECT_OK(idem_block_read_info(trial->world, block, &info, NULL));
        memset(bytes, 1, info.size / 2);
        if (idem_block_close(trial->world, block) != IDEM_OK) {
            EXPECT_OK(idem_block_discard(trial->world, block));
        }
        idem_block_resize(trial->world, block, below(&trial->random, 2 * info.size) / 8 * 8);
    }
}

// These are the commands that lean most on how the tables agree with one another.
static void edit(struct trial *trial, const struct sample *sample) {
    idem_world *world = trial->world;
    idem_random *random = &trial->random;
    int d = trial->dimensions;
    idem_move move = idem_move_by(any_offset(trial));
    idem_geometry probe = any_probe(trial);
    idem_blast_def blast = idem_blast_def_default();
    blast.centre = pose_near(trial, sample->body).position;
    blast.radius = blast.impulse = trial->metre;
    idem_character_move(world, sample->character, &move, &(idem_move_result){0});

#define SOMETIMES(call) (one_in(random, 16) ? (void)(call) : (void)0)
    SOMETIMES(idem_body_set_type(world, sample->body, (idem_body_type)below(random, 3)));
    SOMETIMES(idem_body_set_enabled(world, sample->body, one_in(random, 2)));
    SOMETIMES(idem_body_set_awake(world, sample->body, one_in(random, 2)));
    SOMETIMES(twin_set_pose(d, world, sample->body, pose_near(trial, sample->body)));
    SOMETIMES(twin_set_mass(d, world, sample->body, NULL));
    SOMETIMES(idem_world_blast(world, &blast));
    SOMETIMES(idem_shape_set_filter(world, sample->shape, (idem_filter){below(random, 4), below(random, 4)}));
    SOMETIMES(idem_character_set_geometry(world, sample->character, &probe));
    SOMETIMES(idem_character_drop_through(world, sample->character));
    SOMETIMES(idem_rod_release(world, sample->rod, 0));
    SOMETIMES(edit_terrain(trial, sample));
    SOMETIMES(edit_terrain(trial, sample));
    SOMETIMES(edit_block(trial, sample->block));
    SOMETIMES(idem_shape_destroy(world, sample->shape));
    SOMETIMES(idem_body_destroy(world, sample->body));
    SOMETIMES(idem_joint_destroy(world, sample->joint));
    SOMETIMES(idem_ragdoll_destroy(world, sample->ragdoll));
    SOMETIMES(idem_rod_destroy(world, sample->rod));
    SOMETIMES(idem_swarm_destroy(world, sample->swarm));
    SOMETIMES(idem_block_destroy(world, sample->block));
}

// ---- Stepping and saving

idem_world *reload(idem_world *world) {
    struct bytes image = image_of(world), file = seal_state(IDEM_FILE_SNAPSHOT, image);
    idem_world *loaded = NULL;
    idem_error error = {0};
    EXPECT(idem_world_open(file.data, file.size, NULL, &loaded, &error) == IDEM_OK, error.message);
    EXPECT(idem_world_hash(loaded) == idem_world_hash(world), "A saved world loads with another hash.");
    free(file.data);
    free(image.data);
    return loaded;
}

static void expect_same(idem_world *world, idem_world *twin) {
    if (idem_world_hash(world) != idem_world_hash(twin)) {
        idem_difference first = {0};
        idem_world_diff(world, twin, &first, 1, &(size_t){0}, NULL);
        finding("a loaded world to step as the saved one does", first.path);
    }
}

// The twin has fresh caches, and other lanes if the processor has them.
static void step_beside_twin(struct trial *trial) {
    idem_world *twin = reload(trial->world);
    idem_world_set_lanes(twin, IDEM_LANES_AVX2);
    if (idem_world_step(trial->world) == IDEM_OK && idem_world_step(twin) == IDEM_OK) {
        expect_same(trial->world, twin);
    }
    idem_world_destroy(twin);
}

void exercise(idem_world *world) {
    idem_world_def def = idem_world_def_2d();
    EXPECT_OK(idem_world_read(world, &def, NULL));
    struct trial trial = {world, (int)def.dimensions, def.units_per_metre,
                          idem_random_seeded(idem_world_hash(world))};
    idem_world *start = NULL;
    if (one_in(&trial.random, 16)) {
        idem_world_fork(world, &start, NULL);
    }
    struct sample sample = take_sample(&trial);
    query(&trial, sample.body);
    read_things(&trial, &sample);
    draw(world, one_in(&trial.random, 32));
    if (one_in(&trial.random, 8)) {
        read_terrain(&trial, idem_shape_terrain(world, sample.terrain));
    }
    bool has_blocks = !idem_block_is_null(sample.block);
    if (one_in(&trial.random, has_blocks ? 8 : 32)) {
        idem_world_visit(world, &(idem_visitor){pass_begin, pass_end, check_value, NULL}, NULL);
    }
    if (one_in(&trial.random, has_blocks ? 2 : 32)) {
        treat_as_the_tool_does(world);
    }
    bool edits_first = one_in(&trial.random, 2);
    if (edits_first) {
        edit(&trial, &sample);
    }
    if (accepted(idem_world_step(world), idem_world_error(world))) {
        read_things(&trial, &sample);
        if (!edits_first) {
            edit(&trial, &sample);
        }
        step_beside_twin(&trial);
    }
    idem_world_diff(start, world, (idem_difference[FEW]){0}, FEW, &(size_t){0}, NULL);
    idem_world_destroy(start);
}
