// Builds a course from a level: see quarry.level.
#include "trial.h"

enum { EARTH = 1, BEDROCK = 6, RUNNER_LAYER = 2 }; // `idem render` has fitting colours for these materials

static const idem_block_field trial_fields[] = {
    IDEM_BLOCK_FIELD(trial, runner, IDEM_TYPE_HANDLE),  IDEM_BLOCK_FIELD(trial, earth, IDEM_TYPE_HANDLE),
    IDEM_BLOCK_FIELD(trial, rock, IDEM_TYPE_HANDLE),    IDEM_BLOCK_FIELD(trial, respawn, IDEM_TYPE_VEC3),
    IDEM_BLOCK_FIELD(trial, gate_count, IDEM_TYPE_U32), IDEM_BLOCK_FIELD(trial, gates_passed, IDEM_TYPE_U32),
    IDEM_BLOCK_FIELD(trial, rest, IDEM_TYPE_U32),       IDEM_BLOCK_FIELD(trial, digs, IDEM_TYPE_U32),
};

static const idem_block_field gate_members[] = {
    IDEM_BLOCK_FIELD(gate, position, IDEM_TYPE_VEC3),
    IDEM_BLOCK_FIELD(gate, tick, IDEM_TYPE_U64),
};

static const idem_block_field gate_array = {"gate",       IDEM_TYPE_STRUCT,   0, MAX_GATES, sizeof(gate),
                                            gate_members, COUNT(gate_members)};

typedef struct building {
    trial state;
    const idem_allocator *allocator;
} building;

// Returns the null handle on failure.
static idem_shape add_body(idem_world *world, idem_body_type type, const idem_fx *at,
                           const idem_shape3_def *shape) {
    idem_body3_def def = idem_body3_def_of(type);
    def.position = (idem_vec3){at[0], at[1], at[2]};
    idem_body body = idem_body3_create(world, &def);
    return idem_body_is_null(body) ? (idem_shape){0} : idem_shape3_create(world, body, shape);
}

static idem_status add_terrain(idem_world *world, idem_asset *asset, const idem_fx *at, idem_shape *shape) {
    idem_shape3_def def = idem_shape3_def_of(idem_asset_geometry(asset));
    *shape = add_body(world, IDEM_STATIC, at, &def);
    idem_asset_release(asset);
    return CREATED(world, *shape);
}

static idem_status add_earth(idem_world *world, void *context, const idem_fx *n, idem_error *error) {
    building *site = context;
    if (!idem_shape_is_null(site->state.earth)) {
        return refuse_setup(error, "there is earth already");
    }
    idem_cell size = {idem_fx_to_int(4 * n[0]), idem_fx_to_int(4 * n[1]), idem_fx_to_int(4 * n[2])};
    idem_cell_material materials[BEDROCK];
    for (int i = 0; i < BEDROCK; i++) {
        materials[i] = idem_cell_material_default();
        materials[i].indestructible = i + 1 == BEDROCK;
    }
    const idem_cell_block layers[] = {{{0, 0, 0}, size, EARTH}, {{0, 0, 0}, {size.x, 2, size.z}, BEDROCK}};
    idem_grid_def def = idem_grid_def_of(IDEM_FX(0.25), size.x, size.y, size.z);
    def.materials = materials;
    def.material_count = COUNT(materials);
    def.blocks = layers;
    def.block_count = COUNT(layers);
    idem_asset *voxels;
    TRY(idem_voxels_create(&def, site->allocator, &voxels, error));
    return add_terrain(world, voxels, (const idem_fx[3]){0}, &site->state.earth);
}

static idem_status add_pit(idem_world *world, void *context, const idem_fx *n, idem_error *error) {
    (void)error;
    const building *site = context;
    idem_geometry brush = idem_box3((idem_vec3){n[3] / 2, n[4] / 2, n[5] / 2});
    idem_pose3 pose = {{n[0], n[1], n[2]}, IDEM_QUAT_IDENTITY};
    return idem_terrain3_carve(world, site->state.earth, &brush, pose, NULL);
}

static idem_status add_rock(idem_world *world, void *context, const idem_fx *n, idem_error *error) {
    building *site = context;
    if (!idem_shape_is_null(site->state.rock)) {
        return refuse_setup(error, "there is a rock already");
    }
    idem_fx reach = n[3] + IDEM_FX_HALF;
    idem_field_def def = idem_field_def_of(3, IDEM_FX(0.25));
    def.max = (idem_vec3){reach, reach, reach};
    def.min = idem_vec3_negate(def.max);
    def.band = 4;
    idem_field_node ball = {.kind = IDEM_FIELD_PRIMITIVE, .geometry = idem_ball(n[3])};
    idem_asset *field;
    TRY(idem_field_create(&def, &ball, site->allocator, &field, error));
    return add_terrain(world, field, n, &site->state.rock);
}

static idem_status add_crate(idem_world *world, void *context, const idem_fx *n, idem_error *error) {
    (void)context, (void)error;
    idem_shape3_def crate = idem_shape3_def_of(idem_box3(IDEM_VEC3(0.35, 0.35, 0.35)));
    crate.density = IDEM_FX(40);
    return CREATED(world, add_body(world, IDEM_DYNAMIC, n, &crate));
}

static idem_status add_gate(idem_world *world, void *context, const idem_fx *n, idem_error *error) {
    building *site = context;
    if (site->state.gate_count == MAX_GATES) {
        return refuse_setup(error, "there are too many gates");
    }
    TRY(trial_write_gate(world, site->state.gate_count, &(gate){.position = {n[0], n[1], n[2]}}));
    idem_shape3_def sensor = idem_shape3_def_of(idem_ball(IDEM_FX(0.5)));
    sensor.sensor = true;
    sensor.zone = ++site->state.gate_count;
    sensor.filter.mask = IDEM_LAYER(RUNNER_LAYER);
    return CREATED(world, add_body(world, IDEM_STATIC, n, &sensor));
}

static idem_status add_runner(idem_world *world, void *context, const idem_fx *n, idem_error *error) {
    building *site = context;
    if (!idem_body_is_null(site->state.runner)) {
        return refuse_setup(error, "there is a start already");
    }
    idem_character_def def = idem_character_def_of(world, idem_capsule(IDEM_FX(0.3), IDEM_FX(0.6)));
    def.position = site->state.respawn = (idem_vec3){n[0], n[1], n[2]};
    def.filter.layers = IDEM_LAYER(RUNNER_LAYER);
    site->state.runner = idem_character_create(world, &def);
    return CREATED(world, site->state.runner);
}

idem_status trial_start(void *context, idem_world *world, const idem_setup *setup, idem_error *error) {
    (void)context;
    static const level_word words[] = {{"earth", 3, add_earth}, {"pit", 6, add_pit},
                                       {"rock", 4, add_rock},   {"crate", 3, add_crate},
                                       {"gate", 3, add_gate},   {"start", 3, add_runner}};
    if (setup->player_count != 1) {
        return refuse_setup(error, "the trial is for 1 player");
    }
    TRY(CREATED(world, idem_block_create(world, "trial", sizeof(trial), trial_fields, COUNT(trial_fields))));
    TRY(CREATED(world, idem_block_create(world, "gates", MAX_GATES * sizeof(gate), &gate_array, 1)));
    building site = {.allocator = &setup->allocator};
    TRY(build_level(setup, words, COUNT(words), world, &site, error));
    const trial *state = &site.state;
    if (idem_shape_is_null(state->earth) || idem_shape_is_null(state->rock) ||
        idem_body_is_null(state->runner) || state->gate_count == 0) {
        return refuse_setup(error, "a level needs earth, a rock, a start and a gate");
    }
    return STORE(world, "trial", state);
}
