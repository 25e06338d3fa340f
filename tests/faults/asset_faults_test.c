// Making assets of every kind, and editing terrain, when memory runs out.
#include "dynamics/land.h"
#include "faults/faults.h"

#define ONE IDEM_FX_ONE

static const idem_vec2 kite[] = {{0, 0}, {2 * ONE, -ONE}, {3 * ONE, 0}, {2 * ONE, ONE}};
static const idem_vec3 corners[] = {{0, 0, 0}, {ONE, 0, 0}, {0, ONE, 0}, {0, 0, ONE}, {ONE, ONE, 0}};
static const uint32_t triangles[] = {0, 2, 1, 0, 1, 3, 0, 3, 2, 1, 2, 3};
static const idem_fx heights[] = {0, ONE, 0, ONE, 0, -ONE};

static idem_asset *made;

// A refusal must not leave an asset, which the second try would leak.
#define MAKE(function, ...) \
    do { \
        ENDURE(NULL, function(__VA_ARGS__, &faulty_memory, &made, &fault_error)); \
        fault_note_asset(made); \
        idem_asset_release(made); \
    } while (0)

static void make_solids_and_surfaces(const void *context) {
    (void)context;
    MAKE(idem_hull2_create, kite, 4);
    MAKE(idem_chain_create, kite, 4, true);
    MAKE(idem_hull3_create, corners, 5);
    MAKE(idem_mesh_create, corners, 4, triangles, 4);
    MAKE(idem_height_field_create, heights, 3, 2, IDEM_VEC2(1, 2));
}

Test(asset_faults, any_allocation_of_a_hull_or_a_surface_may_fail) {
    cr_assert_gt(fail_each_request(make_solids_and_surfaces, NULL), 15);
}

struct terrain_kind {
    int dimensions;
    bool loose;
};

static void make_grid(const void *context) {
    const struct terrain_kind *kind = context;
    static uint8_t cells[70 * 5 * 3];
    for (size_t i = 0; i < sizeof cells; i++) {
        cells[i] = i % 11 != 0;
    }
    idem_grid_def def = idem_grid_def_of(ONE / 4, 70, 5, 3);
    def.cells = cells;
    def.loose = kind->loose;
    MAKE((kind->dimensions == 2 ? idem_bitmask_create : idem_voxels_create), &def);
}

static idem_fx distance_to_ball(void *context, idem_vec3 point) {
    (void)context;
    return idem_vec3_length(point) - ONE / 2;
}

static void make_fields(const void *context) {
    const struct terrain_kind *kind = context;
    idem_field_def def = idem_field_def_of(kind->dimensions, ONE / 4);
    def.loose = kind->loose;
    if (kind->dimensions == 2) {
        MAKE(idem_field_from_polygon, &def, kite, 4);
    } else {
        MAKE(idem_field_from_mesh, &def, corners, 4, triangles, 4);
    }
    idem_fx samples[27];
    for (int i = 0; i < 27; i++) {
        samples[i] = i == (kind->dimensions == 2 ? 4 : 13) ? -ONE / 8 : ONE / 8;
    }
    MAKE(idem_field_from_samples, &def, samples, ((uint32_t[]){3, 3, kind->dimensions == 2 ? 1 : 3}));
    def.max = (idem_vec3){ONE, ONE, kind->dimensions == 2 ? 0 : ONE};
    def.min = (idem_vec3){-ONE, -ONE, -def.max.z};
    MAKE(idem_field_from_function, &def, distance_to_ball, NULL);
    const idem_field_node balls[] = {{IDEM_FIELD_PRIMITIVE, .geometry = idem_ball(ONE / 2)},
                                     {IDEM_FIELD_PRIMITIVE, idem_ball(ONE / 2), .position = {ONE / 4, 0, 0}}};
    MAKE(idem_field_create, &def,
         &((idem_field_node){IDEM_FIELD_UNION, .children = balls, .child_count = 2}));
}

Test(asset_faults, any_allocation_of_a_grid_or_a_field_may_fail) {
    for (int i = 0; i < 4; i++) {
        struct terrain_kind kind = {2 + i / 2, i % 2};
        cr_assert_gt(fail_each_request(make_grid, &kind), 3);
        cr_assert_gt(fail_each_request(make_fields, &kind), 10);
    }
}

struct land {
    int d;
    idem_bytes saved;
    idem_body grid, field;
};

// The cut leaves an island, which falls.
static void edit_land(const void *context) {
    static const uint8_t materials[] = {1, 0, 1, 1};
    const struct land *land = context;
    lab *t = &(lab){.d = land->d};
    OK(idem_world_open(land->saved.data, land->saved.size, &faulty_memory, &t->world, NULL));
    idem_shape grid = lab_shape_of(t, land->grid);
    ENDURE(t->world, land_try_brush(t, land->grid, BOX(30, 0.25, 30), V(20, 2, 4), 0, NULL));
    ENDURE(t->world, land_try_brush(t, land->field, BALL(1), V(36, 2, 8), 0, NULL));
    ENDURE(t->world, idem_terrain_set_cells(t->world, grid, (idem_cell_range){{62, 20, 0}, {4, 1, 1}},
                                            materials, NULL));
    size_t count;
    ENDURE(t->world, idem_terrain_detach(t->world, grid, NULL, NULL, 0, &count));
    cr_assert_gt(count, 0);
    endure_step(t->world);
    lab_close(t);
}

TestInBoth(terrain_faults, any_allocation_of_an_edit_may_fail) {
    struct land land = {.d = t->d};
    land.grid = STATIC(t, ASSET(PLAIN(t)));
    land.field = STATIC(t, ASSET(land_plain_field(t)), .at = {35, 0, 7});
    OK(idem_world_save(t->world, &land.saved, NULL));
    cr_assert_gt(fail_some_requests(edit_land, &land, 30), 20);
    idem_bytes_free(&land.saved);
}
