// Builds every kind of asset from its ingredients. A recording holds assets that are already built, so it
// would not notice a change in how they are.
#include "answers.h"

#define ONE IDEM_FX_ONE

enum { CLOUD = 400, SIDE = 6 };

static void note_asset(uint64_t *digest, idem_asset *asset) {
    note(digest, idem_asset_hash(asset));
    for (size_t i = 0; i < idem_asset_triangle_count(asset); i++) {
        idem_vec3 corners[3];
        INSIST(idem_asset_triangle(asset, i, corners, &error));
        NOTE_NUMBERS(digest, corners);
    }
    idem_asset_release(asset);
}

// Needs `answers`. The function's last three arguments are added.
#define BUILD(aspect, function, ...) \
    do { \
        idem_asset *asset = NULL; \
        INSIST(function(__VA_ARGS__, NULL, &asset, &error)); \
        note_asset(add_answer(answers, #function, aspect), asset); \
    } while (0)

// The last cloud has more corners than a hull may, and the one before it faces that are nearly flat.
static void build_hulls(struct answers *answers) {
    idem_random random = idem_random_seeded(2);
    idem_vec2 flat[CLOUD];
    idem_vec3 round[CLOUD], cube[CLOUD];
    for (int i = 0; i < CLOUD; i++) {
        flat[i] = idem_random_direction2(&random);
        round[i] = idem_random_direction3(&random);
        idem_vec3 corner = {i & 1 ? ONE : -ONE, i & 2 ? ONE : -ONE, i & 4 ? ONE : -ONE};
        cube[i] = idem_vec3_add(corner, idem_vec3_scale(round[i], ONE / 20000));
    }
    BUILD("", idem_hull2_create, flat, 60);
    BUILD("", idem_hull3_create, round, 20);
    BUILD(":cube", idem_hull3_create, cube, 40);
    BUILD(":many", idem_hull3_create, round, CLOUD);
    BUILD("", idem_chain_create, flat, 9, true);
}

static const idem_vec3 spike[] = {
    {0, 0, 0}, {2 * ONE, 0, ONE / 3}, {ONE / 5, 3 * ONE, 0}, {0, ONE / 7, 2 * ONE}};
static const uint32_t spike_faces[] = {0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3};

static void build_surfaces_and_grids(struct answers *answers) {
    idem_random random = idem_random_seeded(3);
    idem_fx heights[SIDE * SIDE];
    uint8_t cells[SIDE * SIDE * SIDE];
    for (size_t i = 0; i < LENGTH_OF(cells); i++) {
        heights[i % LENGTH_OF(heights)] = idem_random_fraction(&random);
        cells[i] = (uint8_t)idem_random_below(&random, 3);
    }
    BUILD("", idem_mesh_create, spike, LENGTH_OF(spike), spike_faces, LENGTH_OF(spike_faces) / 3);
    BUILD("", idem_height_field_create, heights, SIDE, SIDE, idem_vec2_of(ONE, ONE / 2));

    idem_cell_material materials[2] = {idem_cell_material_default(), idem_cell_material_default()};
    materials[1].indestructible = true;
    idem_grid_def def = idem_grid_def_of(ONE / 4, SIDE, SIDE, SIDE);
    def.materials = materials;
    def.material_count = LENGTH_OF(materials);
    def.cells = cells;
    BUILD("", idem_voxels_create, &def);
    def.loose = true;
    BUILD(":loose", idem_voxels_create, &def);
    def = idem_grid_def_of(ONE / 4, 100, 17, 1);
    def.bits = cells;
    BUILD("", idem_bitmask_create, &def);
}

static idem_fx hills(void *context, idem_vec3 point) {
    (void)context;
    return point.y - idem_noise3(4, point);
}

static idem_field_def field_def(uint32_t dimensions) {
    idem_field_def def = idem_field_def_of(dimensions, ONE / 3);
    def.max = idem_vec3_of(2 * ONE, 2 * ONE, dimensions == 3 ? 2 * ONE : 0);
    def.min = idem_vec3_negate(def.max);
    return def;
}

// A turned box and a capsule, cut by a plane, without a ball or a cylinder.
static void build_solid(struct answers *answers, uint32_t dimensions) {
    bool is_3d = dimensions == 3;
    idem_field_node parts[2] = {
        {.kind = IDEM_FIELD_PRIMITIVE,
         .geometry = is_3d ? idem_box3(IDEM_VEC3(1, 0.5, 0.75)) : idem_box2(IDEM_VEC2(1, 0.5)),
         .angle = is_3d ? 0 : ONE / 3},
        {.kind = IDEM_FIELD_PRIMITIVE, .geometry = idem_capsule(ONE / 2, ONE), .position = {ONE / 2, 0, 0}}};
    if (is_3d) {
        parts[0].rotation = idem_quat_from_rotation_vector(IDEM_VEC3(0.2, 0.3, 0.4));
    }
    idem_field_node cut[2] = {
        {.kind = IDEM_FIELD_UNION, .children = parts, .child_count = 2},
        {.kind = IDEM_FIELD_HALF_SPACE, .position = {0, ONE, 0}, .normal = {ONE, 3 * ONE, 0}}};
    idem_field_node bored[2] = {
        {.kind = IDEM_FIELD_INTERSECTION, .children = cut, .child_count = 2},
        {.kind = IDEM_FIELD_PRIMITIVE, .geometry = is_3d ? idem_cylinder(ONE / 3, ONE) : idem_ball(ONE / 3)}};
    idem_field_node solid = {.kind = IDEM_FIELD_DIFFERENCE, .children = bored, .child_count = 2};
    idem_field_def def = field_def(dimensions);
    BUILD(is_3d ? ":3d" : ":2d", idem_field_create, &def, &solid);
    BUILD(is_3d ? ":3d" : ":2d", idem_field_from_function, &def, hills, NULL);
}

static void build_fields(struct answers *answers) {
    static const idem_vec2 arrow[] = {{0, 0}, {3 * ONE, ONE}, {ONE / 3, 2 * ONE}, {ONE, ONE}};
    build_solid(answers, 2);
    build_solid(answers, 3);
    idem_field_def flat = idem_field_def_of(2, ONE / 5), deep = idem_field_def_of(3, ONE / 3);
    BUILD("", idem_field_from_polygon, &flat, arrow, LENGTH_OF(arrow));
    BUILD("", idem_field_from_mesh, &deep, spike, LENGTH_OF(spike), spike_faces, LENGTH_OF(spike_faces) / 3);
    idem_fx samples[SIDE * SIDE];
    for (int i = 0; i < SIDE * SIDE; i++) {
        samples[i] = hills(NULL, idem_vec3_of(i % SIDE * ONE / 5, (i / SIDE - 2) * ONE / 5, 0));
    }
    const uint32_t counts[3] = {SIDE, SIDE, 1};
    BUILD("", idem_field_from_samples, &flat, samples, counts);
}

void answer_assets(struct answers *answers) {
    build_hulls(answers);
    build_surfaces_and_grids(answers);
    build_fields(answers);
}
