// Making fields from expressions, functions, samples and polygons, reading them, and loading their roots.
#include "field_build_model.h"

struct solid {
    int dimensions;
    idem_field_node nodes[8];
};

static double solid_distance(const void *context, real3 point) {
    const struct solid *solid = context;
    return node_distance(solid->dimensions, solid->nodes, point);
}

static idem_fx solid_function(void *solid, idem_vec3 point) {
    return fixed(solid_distance(solid, to_real(point)));
}

// One operation on a primitive, a half-space or another primitive, and a further operation on four.
static void make_solid(struct solid *solid, int dimensions, int seed) {
    idem_random random = idem_random_seeded(seed);
    idem_field_node *nodes = solid->nodes;
    solid->dimensions = dimensions;
    for (int i = 0; i < 8; i++) {
        nodes[i] = random_primitive(&random, dimensions, dimensions + 1, i < 3 ? 1 : 0.6);
    }
    nodes[0] =
        (idem_field_node){.kind = IDEM_FIELD_UNION + seed % 3, .children = nodes + 1, .child_count = 3};
    nodes[2] =
        (idem_field_node){.kind = IDEM_FIELD_UNION + seed / 3 % 3, .children = nodes + 4, .child_count = 4};
    if (seed % 2) {
        nodes[3] = (idem_field_node){.kind = IDEM_FIELD_HALF_SPACE,
                                     .normal = to_fixed(point_within(&random, dimensions, 9))};
        place_at_random(&nodes[3], &random, dimensions, 1);
    }
    place_at_random(&nodes[0], &random, dimensions, 0.5);
    place_at_random(&nodes[2], &random, dimensions, 0.5);
}

static const idem_field_node ball = {.kind = IDEM_FIELD_PRIMITIVE,
                                     .geometry = {.kind = IDEM_BALL, .radius = FX_ONE}};
static const idem_field_node ground = {.kind = IDEM_FIELD_HALF_SPACE, .normal = {0, 1, 0}};

Test(field_build, expressions_match_doubles) {
    for (int run = 0; run < 24; run++) {
        struct solid solid;
        make_solid(&solid, 2 + run / 12, run);
        idem_field_def def = cube_def(solid.dimensions, 3.3, run < 12 ? 0.03 : 0.17);
        def.band = run % 4 == 3 ? 4096 : 2 + run % 4 * 3;
        idem_asset *field = field_from(&def, solid.nodes);
        compare_samples(field, solid_distance, &solid, 7);
        idem_asset_release(field);
    }
}

Test(field_build, a_function_and_its_samples_make_one_field) {
    for (int dimensions = 2; dimensions <= 3; dimensions++) {
        struct solid solid;
        make_solid(&solid, dimensions, 9);
        idem_field_def def = cube_def(dimensions, 2.5, dimensions == 2 ? 1.0 / 32 : 1.0 / 8);
        idem_asset *called = NULL, *listed = NULL;
        SUCCEED(idem_field_from_function(&def, solid_function, &solid, NULL, &called, &error));
        compare_samples(called, solid_distance, &solid, 3);
        idem_field_info info;
        SUCCEED(idem_field_read(called, &info, &error));
        idem_fx *samples = calloc(sample_count(field_of(called)), sizeof *samples);
        for (size_t i = 0; i < sample_count(field_of(called)); i++) {
            real3 point;
            sample_at(field_of(called), i, &point);
            samples[i] = fixed(solid_distance(&solid, point));
        }
        SUCCEED(idem_field_from_samples(&def, samples, info.counts, NULL, &listed, &error));
        MUST(idm_asset_equal(called, listed) && field_of(called)->steepness == 1, "%dD differs", dimensions);
        MUST(info.counts[1] == (dimensions == 2 ? 161 : 41) &&
                 info.chunk_count == (dimensions == 2 ? 9 : 27) && info.max.x == def.max.x && info.band == 8,
             "wrong info in %dD", dimensions);
        free(samples);
        idem_asset_release(called);
        idem_asset_release(listed);
    }
}

struct cliff {
    int axis, calls;
    idem_fx height;
};

// It falls between two chunks.
static idem_fx cliff_function(void *context, idem_vec3 point) {
    struct cliff *cliff = context;
    cliff->calls++;
    return vec3_at(point, cliff->axis) < FX_INT(7) ? cliff->height : -cliff->height;
}

Test(field_build, steep_functions_are_measured_and_cut_off) {
    for (int axis = 0; axis < 3; axis++) {
        struct cliff cliff = {axis, 0, axis == 0 ? IDEM_FX_MAX : fixed(axis + 0.25)};
        idem_field_def def = cube_def(3, 9, 1);
        idem_asset *field = NULL;
        SUCCEED(idem_field_from_function(&def, cliff_function, &cliff, NULL, &field, &error));
        MUST(cliff.calls == 19 * 19 * 19 && field_of(field)->steepness == (axis == 0 ? 16u : 2u * axis + 1),
             "%d calls, steepness %u", cliff.calls, field_of(field)->steepness);
        idem_asset_release(field);
    }
}

static double star_distance(const void *corners, real3 point) {
    return polygon_distance(corners, 14, point);
}

Test(field_build, polygons_of_either_winding_are_fitted) {
    for (int way = -1; way <= 1; way += 2) {
        idem_vec2 corners[14];
        for (int i = 0; i < 14; i++) { // on the lattice, so that rows pass through corners
            double angle = way * i * 0.4488, radius = i % 2 ? 20 : 60;
            corners[i] =
                (idem_vec2){fixed(round(radius * cos(angle)) / 8), fixed(round(radius * sin(angle)) / 8)};
        }
        idem_field_def def = idem_field_def_of(2, FX_ONE / 8);
        idem_asset *field = NULL;
        SUCCEED(idem_field_from_polygon(&def, corners, 14, NULL, &field, &error));
        compare_samples(field, star_distance, corners, 1);
        MUST(field_of(field)->extent.high.x == fixed(7.75), "not two cells to spare");
        idem_asset_release(field);
        corners[0] = vec2_negate(corners[0]);
        REFUSE(idem_field_from_polygon(&def, corners, 14, NULL, &field, &error), "not a simple polygon");
    }
}

Test(field_build, boxes_that_abut_leave_no_gap) {
    idem_field_node boxes[6];
    for (int i = 0; i < 6; i++) {
        boxes[i] = (idem_field_node){.kind = IDEM_FIELD_PRIMITIVE,
                                     .geometry = idem_box2((idem_vec2){fixed(0.15), FX_ONE}),
                                     .position = {fixed(0.3 * i - 0.75), 0, 0}};
    }
    idem_field_def def = cube_def(2, 1.3, 0.1);
    idem_asset *field =
        field_from(&def, &(idem_field_node){.kind = IDEM_FIELD_UNION, .children = boxes, .child_count = 6});
    MUST(field_of(field)->tree.size[0] == 27, "rounding added a sample");
    for (int x = 5; x <= 21; x++) {
        MUST(field_sample(field_of(field), x, 13, 0) < 0, "a gap at sample %d", x);
    }
    idem_asset_release(field);
}

Test(field_build, the_largest_cost_only_their_surface) {
    for (int dimensions = 2; dimensions <= 3; dimensions++) {
        struct ledger ledger = {0};
        idem_allocator allocator = ledger_allocator(&ledger);
        idem_field_def def = idem_field_def_of(dimensions, FX_ONE / 8);
        def.max =
            to_fixed(dimensions == 2 ? (real3){8191.875, 127.875, 0} : (real3){511.875, 15.875, 15.875});
        idem_asset *field = NULL;
        SUCCEED(idem_field_create(&def, &ball, &allocator, &field, &error));
        MUST(sample_count(field_of(field)) == IDEM_FIELD_MAX_SAMPLES && ledger.bytes < 100000, "%zu bytes",
             ledger.bytes);
        idem_asset_release(field);
        def.max.y += def.cell_size;
        REFUSE(idem_field_create(&def, &ball, NULL, &field, &error), "samples, above 67108864");
    }
}

// ---- Sampling ----

// The documented value, from the stored samples.
static double interpolate(const struct sdf *field, real3 point) {
    real3 low = to_real(field->extent.low), high = to_real(field->extent.high);
    real3 nearest = {clamp(point.x, low.x, high.x), clamp(point.y, low.y, high.y),
                     clamp(point.z, low.z, high.z)};
    real3 p = plus((real3){0}, minus(nearest, low), 1 / real(field->cell_size));
    double sum = 0, beyond = length(minus(point, nearest));
    for (int i = 0; i < 8; i++) {
        int x = (int)p.x + (i & 1), y = (int)p.y + (i >> 1 & 1), z = (int)p.z + (i >> 2);
        sum += (1 - fabs(x - p.x)) * (1 - fabs(y - p.y)) * (1 - fabs(z - p.z)) * field_sample(field, x, y, z);
    }
    sum *= real(field->cell_size) / SAMPLE_CELL;
    return beyond > 0 ? fmax(sum, 0) + beyond : sum;
}

Test(field_build, values_and_gradients_inside_and_outside) {
    for (int run = 0; run < 4; run++) {
        struct solid solid;
        make_solid(&solid, 2 + run / 2, 3 * run);
        idem_field_def def = cube_def(solid.dimensions, 2, run < 2 ? 0.03 : 0.11);
        def.band = 100;
        idem_asset *field = field_from(&def, solid.nodes);
        idem_random random = idem_random_seeded(run);
        for (int i = 0; i < 3000; i++) {
            real3 point = point_within(&random, solid.dimensions, 2.6),
                  way = point_within(&random, solid.dimensions, 1);
            idem_fx value;
            idem_vec3 gradient;
            SUCCEED(idem_field_sample(field, to_fixed(point), &value, &gradient, &error));
            double wanted = interpolate(field_of(field), point);
            double slope = (interpolate(field_of(field), plus(point, way, 1e-8)) - wanted) / 1e-8;
            MUST(fabs(real(value) - wanted) < 1e-8 && fabs(dot(to_real(gradient), way) - slope) < 1e-4,
                 "run %d, point %d: %g and %g, not %g and %g", run, i, real(value),
                 dot(to_real(gradient), way), wanted, slope);
        }
        idem_fx value;
        idem_vec3 gradient;
        SUCCEED(idem_field_sample(field, (idem_vec3){INT64_MIN, INT64_MAX, 0}, &value, &gradient, &error));
        MUST(value == IDEM_FX_MAX && gradient.x < 0 && gradient.y > 0, "no saturation");
        idem_asset_release(field);
    }
}

Test(field_build, the_sides_close_the_solid) {
    for (int dimensions = 2; dimensions <= 3; dimensions++) {
        idem_field_def def = cube_def(dimensions, 1, 0.125);
        def.band = 16;
        idem_asset *field = field_from(&def, &ground);
        idem_geometry slab = idem_box3((idem_vec3){FX_ONE, FX_ONE / 2, dimensions == 2 ? 0 : FX_ONE});
        idem_random random = idem_random_seeded(1);
        for (int i = 0; i < 1000; i++) {
            real3 point = point_within(&random, dimensions, 1.5);
            point.y -= 0.5;
            double wanted = geometry_distance(dimensions, &slab, plus(point, (real3){0, 0.5, 0}, 1));
            double distance = real(idm_field_distance(field_of(field), to_fixed(point)));
            MUST(fabs(distance - wanted) < 1e-5, "%g, not %g", distance, wanted);
        }
        idem_asset_release(field);
    }
}

// ---- Refusals ----

Test(field_build, bad_defs_are_refused) {
    static const struct {
        idem_field_def def;
        const char *words;
    } cases[] = {
        {{0, 4, FX_ONE, {0}, {9, 9, 9}, 8, false}, "dimensions is 4"},
        {{0, 3, 0, {0}, {9, 9, 9}, 8, false}, "cell_size is 0"},
        {{0, 3, FX_ONE, {0}, {9, 0, 9}, 8, false}, "max.y is 0"},
        {{0, 3, FX_ONE, {0, 0, INT64_MIN}, {9, 9, 9}, 8, false}, "min.z is"},
        {{0, 3, FX_ONE, {0}, {9, 9, 9}, 1, false}, "band is 1"},
        {{0, 3, FX_ONE, {0}, {9, 9, FX_INT(4096)}, 8, false}, "4097 samples along z"},
        {{0, 2, FX_ONE >> 13, {0}, {FX_INT(1 << 25), 9, 0}, 8, false}, "samples along x"},
        {{0, 2, FX_ONE, {0}, {FX_INT(512), 9, 0}, 8, true}, "for a loose field"},
        {{0, 2, FX_ONE, {FX_INT(1 << 25) - 9, 0, 0}, {FX_INT(1 << 25), 9, 0}, 8, false},
         "last sample along x"},
    };
    idem_asset *field = NULL;
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        idem_field_def def = cases[i].def;
        REFUSE(idem_field_create(&def, &ball, NULL, &field, &error), "def.size is 0");
        def.size = sizeof def;
        REFUSE(idem_field_create(&def, &ball, NULL, &field, &error), cases[i].words);
    }
    idem_field_def def = cube_def(3, 1, 1);
    REFUSE(idem_field_create(NULL, &ball, NULL, &field, &error), "def is null");
    REFUSE(idem_field_create(&def, NULL, NULL, &field, &error), "solid is null");
    REFUSE(idem_field_create(&def, &ball, NULL, NULL, &error), "field is null");
    REFUSE(idem_field_from_function(&def, NULL, NULL, NULL, &field, &error), "function is null");
    REFUSE(idem_field_from_samples(&def, &def.cell_size, (uint32_t[]){2, 1, 2}, NULL, &field, &error),
           "along y");
    REFUSE(idem_field_from_polygon(&def, NULL, 3, NULL, &field, &error), "dimensions is 3, not 2");
    REFUSE(idem_field_sample(NULL, VEC3_ZERO, NULL, NULL, &error), "field is null");
    MUST(!field, "a refusal made a field");
}

Test(field_build, bad_nodes_are_refused_with_their_path) {
    static const struct {
        idem_field_node node;
        const char *words;
    } cases[] = {
        {{.kind = 0}, "solid.children[1].kind is 0"},
        {{.kind = IDEM_FIELD_HALF_SPACE}, "normal is zero"},
        {{.kind = IDEM_FIELD_UNION}, "child_count is 0"},
        {{.kind = IDEM_FIELD_UNION, .child_count = 1}, "children is null"},
        {{.kind = IDEM_FIELD_PRIMITIVE, .geometry = {.kind = IDEM_HULL}}, "geometry.kind is 4"},
        {{.kind = IDEM_FIELD_PRIMITIVE, .geometry = {IDEM_BALL, -FX_ONE}}, "radius is -1"},
        {{.kind = IDEM_FIELD_PRIMITIVE, .position = {0, INT64_MAX, 0}}, "position.y is"},
        {{.kind = IDEM_FIELD_PRIMITIVE, .rotation = {INT64_MIN, INT64_MAX, 0, 0}}, "not of unit length"},
        {{.kind = IDEM_FIELD_PRIMITIVE, .angle = 1}, "angle is of the other dimension"},
    };
    static idem_field_node children[IDEM_FIELD_MAX_NODES];
    for (size_t i = 0; i < COUNT_OF(children); i++) {
        children[i] = ball;
    }
    idem_field_def def = cube_def(3, 1, 1);
    idem_field_node all = {.kind = IDEM_FIELD_UNION, .children = children, .child_count = COUNT_OF(children)};
    idem_asset *field = NULL;
    REFUSE(idem_field_create(&def, &all, NULL, &field, &error), "more than 4096 nodes");
    for (size_t i = 0; i < COUNT_OF(cases); i++) {
        children[1] = cases[i].node;
        REFUSE(idem_field_create(&def, &all, NULL, &field, &error), cases[i].words);
    }
    children[1] = all;
    REFUSE(idem_field_create(&def, &all, NULL, &field, &error), "nested more than 32 deep");
}

static idem_status make_ball(const void *def, const idem_allocator *allocator, idem_asset **field) {
    return idem_field_create(def, &ball, allocator, field, &error);
}

Test(field_build, running_out_of_memory_leaks_nothing) {
    for (int run = 0; run < 4; run++) {
        idem_field_def def = cube_def(2 + run / 2, 1.2, run < 2 ? 0.03 : 0.14);
        def.loose = run % 2;
        starve(make_ball, &def);
    }
}

// What loads can be read and dug, which the checked build watches.
static bool loads(const idem_asset *root, const unsigned char *bytes, size_t size, uint32_t child_count) {
    idem_asset *loaded = NULL, *dug = NULL;
    const idem_asset *children[2] = {root->children[0], root->children[0]};
    if (idm_asset_create_parent(root->type, bytes, size, children, child_count, NULL, &loaded, &error) !=
        IDEM_OK) {
        MUST(error.status == IDEM_INVALID || error.status == IDEM_LIMIT, "%s", error.message);
        return false;
    }
    const struct sdf *field = field_of(loaded);
    MUST(fabs(value_at(loaded, to_real(field->origin))) <= field->band * real(field->cell_size),
         "beyond the band");
    struct brush brush;
    struct pose pose = pose_identity(root->type->dimensions);
    struct field_change change;
    SUCCEED(idm_brush_from_geometry(&brush, root->type->dimensions, &ball.geometry, &pose, &error));
    MUST((idm_field_edit(loaded, &brush, false, NULL, &dug, &change, &error) == IDEM_OK) != field->loose,
         "the dig");
    idem_asset_release(dug);
    idem_asset_release(loaded);
    return true;
}

Test(field_build, altered_roots_are_refused_or_sound) {
    for (int run = 0; run < 4; run++) {
        idem_field_def def = cube_def(2 + run / 2, 1.5, 0.5);
        def.loose = run % 2;
        idem_asset *root = field_from(&def, &ball);
        unsigned char bytes[64] = {0};
        memcpy(bytes, root->bytes, root->size);
        MUST(loads(root, bytes, root->size, 1) && !loads(root, bytes, root->size, 2) &&
                 !loads(root, bytes, root->size - 1, 1) && !loads(root, bytes, root->size + 1, 1),
             "the root's frame");
        for (size_t bit = 0; bit < 8 * root->size; bit++) {
            bytes[bit / 8] ^= 1 << bit % 8;
            // Fewer samples than it has, no band, no steepness, and a value beside the top block.
            bool is_wrong = bit == 0 || bit == 8 * 12 + 3 || bit == 8 * 16 || bit / 32 == 5;
            MUST(!loads(root, bytes, root->size, 1) || !is_wrong, "run %d: bit %zu loads", run, bit);
            bytes[bit / 8] ^= 1 << bit % 8;
        }
        bytes[12] = 2;
        MUST(!loads(root, bytes, root->size, 1) && strstr(error.message, "beyond its band"), "%s",
             error.message);
        REFUSE(idem_field_read(root->children[0], &(idem_field_info){0}, &error), "not a distance field");
        idem_asset_release(root);
    }
}
