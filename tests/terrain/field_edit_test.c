// Digging and filling fields.
#include "field_build_model.h"

static idem_asset *flat_ground(int dimensions, double half, double cell, uint32_t band) {
    idem_field_def def = cube_def(dimensions, half, cell);
    def.band = band;
    return field_from(&def, &(idem_field_node){.kind = IDEM_FIELD_HALF_SPACE, .normal = {0, 1, 0}});
}

static struct brush brush_of(int dimensions, const idem_field_node *node) {
    struct pose pose = pose_identity(dimensions);
    pose.position = node->position;
    if (dimensions == 2) {
        pose.rotation.planar = idem_rot2_from_angle(node->angle);
    } else if (node->rotation.w != 0) {
        pose.rotation.spatial = node->rotation;
    }
    struct brush brush;
    SUCCEED(idm_brush_from_geometry(&brush, dimensions, &node->geometry, &pose, &error));
    return brush;
}

static struct brush brush_at(int dimensions, idem_geometry geometry, real3 position) {
    return brush_of(dimensions, &(idem_field_node){.geometry = geometry, .position = to_fixed(position)});
}

static struct field_change edit(idem_asset **field, struct brush brush, bool fill) {
    idem_asset *edited = NULL;
    struct field_change change = {0};
    SUCCEED(idm_field_edit(*field, &brush, fill, NULL, &edited, &change, &error));
    MUST((change.samples == 0) == (edited == *field), "a new asset for no change, or the reverse");
    idem_asset_release(*field);
    *field = edited;
    return change;
}

struct stroke {
    const idem_asset *before;
    idem_field_node solid;
    const struct brush *brush;
    bool fill;
};

static double stroke_distance(const void *context, real3 point) {
    const struct stroke *stroke = context;
    const struct brush *brush = stroke->brush;
    double own = brush->kind == BRUSH_POLYGON ? polygon_distance(brush->corners, brush->corner_count,
                                                                 minus(point, to_real(brush->position)))
                                              : node_distance(brush->dimensions, &stroke->solid, point);
    double old = value_at(stroke->before, point);
    return stroke->fill ? fmin(old, own) : fmax(old, -own);
}

// The count is that of the samples that differ, and the bounds hold those at the surface but little more.
static void check_change(const struct stroke *stroke, const idem_asset *after,
                         const struct field_change *change) {
    uint64_t count = 0;
    const struct bounds *bounds = &change->bounds;
    for (size_t i = 0; i < sample_count(field_of(after)); i++) {
        real3 point;
        int32_t old = sample_at(field_of(stroke->before), i, &point),
                now = sample_at(field_of(after), i, &point);
        count += old != now;
        if (old != now && ((old < 0) != (now < 0) || abs(now) < SAMPLE_CELL || abs(old) < SAMPLE_CELL)) {
            idem_vec3 at = to_fixed(point);
            MUST(vec3_is_zero(vec3_sub(at, vec3_min(vec3_max(at, bounds->low), bounds->high))), "sample %zu",
                 i);
        }
    }
    MUST(count == change->samples, "%lu changed, not %lu", (unsigned long)count,
         (unsigned long)change->samples);
    idem_vec3 excess = vec3_max(vec3_sub(stroke->brush->bounds.low, bounds->low),
                                vec3_sub(bounds->high, stroke->brush->bounds.high));
    MUST(count == 0 || vec3_largest(vec3_max(excess, VEC3_ZERO)) < 4 * field_of(after)->cell_size ||
             vec3_is_zero(vec3_sub(bounds->low, bounds->high)),
         "the bounds are wide");
}

Test(field_edit, strokes_combine_distances_and_repeat_to_no_effect) {
    static const idem_vec2 arrow[] = {{0, 0}, {FX_INT(2), -FX_ONE}, {0, FX_INT(2)}, {-FX_INT(2), -FX_ONE}};
    for (int run = 0; run < 4; run++) {
        int dimensions = 2 + run / 2;
        idem_asset *field = flat_ground(dimensions, 3, run < 2 ? 0.03 : 0.16, run % 2 ? 2 : 8);
        idem_random random = idem_random_seeded(run);
        int changes = 0;
        for (int i = 0; i < 12; i++) {
            struct stroke stroke = {field, random_primitive(&random, dimensions, 3, i % 5 == 4 ? 3 : 1), NULL,
                                    i % 2};
            struct brush brush = brush_of(dimensions, &stroke.solid);
            if (dimensions == 2 && i % 3 == 0) {
                struct pose pose = {brush.position, {.planar = idem_rot2_from_angle(stroke.solid.angle)}};
                SUCCEED(idm_brush_from_polygon(&brush, arrow, 4, &pose, &error));
            }
            stroke.brush = &brush;
            idem_asset_retain(stroke.before);
            struct field_change change = edit(&field, brush, stroke.fill);
            compare_samples(field, stroke_distance, &stroke, 7);
            check_change(&stroke, field, &change);
            MUST(edit(&field, brush, stroke.fill).samples == 0, "run %d: stroke %d changed more", run, i);
            idem_asset_release(stroke.before);
            changes += change.samples > 0;
        }
        MUST(changes >= 8, "only %d strokes changed anything", changes);
        idem_asset_release(field);
    }
}

Test(field_edit, an_edited_field_equals_a_built_one) {
    for (int dimensions = 2; dimensions <= 3; dimensions++) {
        idem_field_node parts[4] = {{.kind = IDEM_FIELD_HALF_SPACE, .normal = {0, 1, 0}}};
        idem_field_def def = cube_def(dimensions, 4, dimensions == 2 ? 0.02 : 0.125);
        def.band = 3;
        idem_asset *dug = field_from(&def, parts), *filled = field_from(&def, parts);
        for (int i = 1; i < 4; i++) {
            parts[i] = (idem_field_node){.kind = IDEM_FIELD_PRIMITIVE,
                                         .geometry = idem_ball(fixed(1.3 * i)),
                                         .position = {fixed(i - 1.7), fixed(0.1), 0}};
            edit(&dug, brush_of(dimensions, &parts[i]), false);
            edit(&filled, brush_of(dimensions, &parts[i]), true);
        }
        for (int fill = 0; fill < 2; fill++) {
            idem_field_node all = {
                .kind = fill ? IDEM_FIELD_UNION : IDEM_FIELD_DIFFERENCE, .children = parts, .child_count = 4};
            idem_asset *built = field_from(&def, &all);
            MUST(idm_asset_equal(built, fill ? filled : dug), "%dD, fill %d", dimensions, fill);
            idem_asset_release(built);
        }
        idem_asset_release(dug);
        idem_asset_release(filled);
    }
}

static real3 tunnel_point(int dimensions, double along) {
    return (real3){6 * along - 3, -2 + 0.5 * sin(9 * along), dimensions == 2 ? 0 : cos(5 * along)};
}

Test(field_edit, a_thousand_digs_leave_a_clear_tunnel) {
    for (int dimensions = 2; dimensions <= 3; dimensions++) {
        idem_asset *field = flat_ground(dimensions, 4, 0.125, 4);
        for (int i = 0; i < 1000; i++) {
            edit(&field, brush_at(dimensions, idem_ball(FX_ONE / 2), tunnel_point(dimensions, i / 999.0)),
                 false);
        }
        idem_random random = idem_random_seeded(1);
        for (int i = 0; i < 5000; i++) {
            real3 offset = point_within(&random, dimensions, 0.25);
            real3 centre = tunnel_point(dimensions, between(&random, 0, 1));
            MUST(value_at(field, plus(centre, offset, 1)) > 0.45 - length(offset) - 0.04,
                 "rock in the tunnel");
            MUST(value_at(field, plus(centre, (real3){0, -1.1, 0}, 1)) < 0, "a hole under the tunnel");
        }
        idem_asset_release(field);
    }
}

Test(field_edit, digging_out_a_fill_leaves_no_skin) {
    for (int dimensions = 2; dimensions <= 3; dimensions++) {
        idem_asset *field = flat_ground(dimensions, 2, 0.125, 8);
        struct brush block =
            brush_at(dimensions, idem_box3(to_fixed((real3){0.5, 0.5, 0.5})), (real3){0, 1, 0});
        MUST(edit(&field, block, false).samples == 0, "digging air changed it");
        edit(&field, block, true);
        MUST(value_at(field, (real3){0.5, 1, 0}) < 0, "a solid lacks its boundary");
        edit(&field, block, false);
        for (size_t i = 0; i < sample_count(field_of(field)); i++) {
            real3 point;
            bool is_solid = sample_at(field_of(field), i, &point) < 0;
            MUST(is_solid == (point.y <= 0), "a skin at (%g, %g, %g)", point.x, point.y, point.z);
        }
        idem_asset_release(field);
    }
}

Test(field_edit, brushes_are_clipped_to_the_lattice) {
    for (int dimensions = 2; dimensions <= 3; dimensions++) {
        idem_asset *field = flat_ground(dimensions, 0x1p-8, 0x1p-13, 2);
        struct brush all = brush_at(dimensions, idem_ball(BRUSH_MAX_EXTENT), (real3){9, 9, 0});
        struct brush far = brush_at(dimensions, idem_ball(FX_ONE), (real3){0x1p30, -0x1p30, 0});
        MUST(edit(&field, far, true).samples == 0, "a far brush changed it");
        edit(&field, all, false);
        MUST(field->child_count == 0 && field_of(field)->tree.top.value == 0, "something is left");
        MUST(edit(&field, all, true).samples == sample_count(field_of(field)), "the count of a fill");
        MUST(edit(&field, all, false).samples == sample_count(field_of(field)), "the count of a dig");
        idem_asset_release(field);
    }
}

// As a game might cut off all that is above a slope. A field that grew steeper would not load again.
Test(field_edit, the_longest_polygon_cuts_as_truly_as_a_short_one) {
    const idem_fx sizes[] = {FX_INT(10), FX_INT(300000), FX_INT(10000000)};
    idem_asset *fields[COUNT_OF(sizes)];
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        idem_fx size = sizes[i];
        const idem_vec2 corners[] = {{-3 * size, -size}, {3 * size, size}, {0, 3 * size}};
        struct pose unmoved = pose_identity(2);
        struct brush brush;
        SUCCEED(idm_brush_from_polygon(&brush, corners, 3, &unmoved, &error));
        fields[i] = flat_ground(2, 0.5, 0.01, 8);
        edit(&fields[i], brush, false);
        SUCCEED(idm_field_check_steepness(fields[i], &error));
        for (int32_t at = 0; at < 101 * 101; at++) {
            int32_t gap = field_sample(field_of(fields[i]), at % 101, at / 101, 0) -
                          field_sample(field_of(fields[0]), at % 101, at / 101, 0);
            MUST(abs(gap) <= 2, "size %zu, sample %d differs by %d", i, at, gap);
        }
    }
    for (size_t i = 0; i < COUNT_OF(sizes); i++) {
        idem_asset_release(fields[i]);
    }
}

static idem_status make_crater(const void *ground, const idem_allocator *allocator, idem_asset **field) {
    const struct sdf *root = field_of(ground);
    struct brush brush = brush_at(root->tree.dimensions, idem_ball(3 * root->cell_size), (real3){0});
    struct field_change change;
    return idm_field_edit(ground, &brush, false, allocator, field, &change, &error);
}

Test(field_edit, a_crater_allocates_only_its_own_chunks) {
    for (int dimensions = 2; dimensions <= 3; dimensions++) {
        idem_asset *ground = flat_ground(dimensions, dimensions == 2 ? 4032 : 112, 1, 2), *dug = NULL;
        struct ledger ledger = {0};
        idem_allocator allocator = ledger_allocator(&ledger);
        SUCCEED(make_crater(ground, &allocator, &dug));
        size_t chunks = 1 << dimensions; // at whose corner it is
        MUST(ledger.requests <= 2 * (chunks + field_of(dug)->tree.level + 1) &&
                 ledger.bytes < (chunks + 1) * 18000,
             "%zu requests, %zu bytes", ledger.requests, ledger.bytes);
        MUST(value_at(dug, (real3){0, -1, 0}) > 0 && value_at(ground, (real3){0, -1, 0}) < 0,
             "not copied on write");
        idem_asset_release(dug);
        starve(make_crater, ground);
        idem_asset_release(ground);
    }
}
