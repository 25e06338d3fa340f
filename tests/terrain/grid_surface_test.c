// The contours and triangles of grids, their insides, their parts and their pieces.
#include "cell_model.h"

// Around four points a cell apart, on no line through a vertex. Clockwise loops count up.
static void wind(const struct model *m, idem_fx x, idem_fx y, int turns[4]) {
    memset(turns, 0, 4 * sizeof *turns);
    for (const struct listed *facet = m->facets; facet < m->facets + m->facet_count; facet++) {
        const idem_vec3 *a = facet->corners, *b = a + 1;
        if ((a->y > y) != (b->y > y)) {
            for (int i = 0; i < 4 && a->x + b->x > 2 * (x + i * FX_ONE); i++) {
                turns[i] += a->y > y ? 1 : -1;
            }
        }
    }
}

// Each segment is one diagonal or two straight steps of the lattice of quarter cells. So if no point of that
// lattice is passed twice, and no two diagonals share a square of it, nothing crosses.
static void check_loops(const struct model *m, int at, int pattern) {
    uint8_t leaving[17][17] = {{0}}, arriving[17][17] = {{0}}, diagonals[17][17] = {{0}};
    for (size_t i = 0; i < m->facet_count; i++) {
        const idem_vec3 *c = m->facets[i].corners;
        int x = (int)(c[0].x / (FX_ONE / 4)) - 4 * at, y = (int)(c[0].y / (FX_ONE / 4)) - 4 * at;
        int dx = (int)((c[1].x - c[0].x) / (FX_ONE / 4)), dy = (int)((c[1].y - c[0].y) / (FX_ONE / 4));
        MUST(abs(dx) + abs(dy) == 2, "pattern %d has a segment of %d, %d", pattern, dx, dy);
        int steps = dx != 0 && dy != 0 ? 1 : 2;
        MUST(steps == 2 || diagonals[x - (dx < 0)][y - (dy < 0)]++ == 0, "pattern %d crosses itself",
             pattern);
        for (int step = 0; step < steps; step++) {
            MUST(leaving[x][y]++ == 0, "pattern %d touches itself", pattern);
            x += dx / steps;
            y += dy / steps;
            arriving[x][y]++;
        }
    }
    MUST(memcmp(leaving, arriving, sizeof leaving) == 0, "pattern %d is not closed", pattern);
}

static void check_patterns(int at) {
    struct model m = model_empty(2, FX_ONE, at + 4, at + 4, 1);
    m.asset = fresh(&m);
    for (int count = 0; count < 65536; count++) {
        int pattern = count ^ count >> 1; // Gray's code: each is one cell from the last
        if (count > 0) {
            int i = (int)lowest_bit(count), x = at + i % 4, y = at + i / 4;
            m.cells[y * m.size[0] + x] = pattern >> i & 1;
            set_box(&m.asset, (struct cell_box){{x, y, 0}, {x + 1, y + 1, 1}}, pattern >> i & 1);
        }
        model_list(&m);
        check_loops(&m, at, pattern);
        int around_centres[4], around_corners[4];
        for (int i = 0; i < 16; i++) {
            idem_vec3 centre = {FX_INT(at + i % 4) + FX_ONE / 2, FX_INT(at + i / 4) + FX_ONE / 2, 0};
            idem_vec3 corner = {FX_INT(at + i % 4) + 1, FX_INT(at + i / 4) + 2, 0};
            if (i % 4 == 0) {
                wind(&m, centre.x, centre.y + 1, around_centres);
                wind(&m, corner.x, corner.y, around_corners);
            }
            int solid = pattern >> i & 1;
            MUST(around_centres[i % 4] == solid && m.terrain->contains(&m.geometry, centre) == solid,
                 "pattern %d has centre %d on the wrong side", pattern, i);
            MUST(around_corners[i % 4] == model_contains(&m, to_real(corner)),
                 "pattern %d has corner %d on the wrong side", pattern, i);
        }
    }
    assert_fresh(&m, m.asset);
    model_free(&m);
}

Test(grid_surface, every_pattern_has_closed_loops_around_its_centres) {
    check_patterns(0);
}

Test(grid_surface, so_has_every_pattern_across_a_chunk_corner) {
    check_patterns(62);
}

Test(grid_surface, each_open_side_has_two_facets_with_its_id) {
    for (int run = 0; run < 8; run++) {
        struct model m = model_random(2 + run / 4, run);
        int per_cell = 4 * m.dimensions;
        uint8_t *seen = calloc((size_t)model_count(&m), per_cell);
        for (size_t i = 0; i < m.facet_count; i++) {
            const struct listed *facet = &m.facets[i];
            seen[facet->id]++;
            idem_cell c = model_cell(&m, m.terrain->cell(&m.geometry, facet->id));
            int side = (int)(facet->id % per_cell / 2);
            real3 out = times((real3){side / 2 == 0, side / 2 == 1, side / 2 == 2}, side % 2 ? 1 : -1);
            real3 middle = plus((real3){c.x + 0.5, c.y + 0.5, m.dimensions == 2 ? 0 : c.z + 0.5}, out, 0.5);
            MUST(facet_distance(&m, facet, times(middle, m.cell)) < 1e-8, "a facet is not at its side");
            MUST(dot(facet_normal(&m, facet), out) > 0, "a facet looks inwards");
            idem_material material = {0};
            m.terrain->material(&m.geometry, facet->id, &material);
            MUST(facet->material == model_at(&m, c.x, c.y, c.z) && material.id == facet->material,
                 "wrong material");
        }
        for (int id = 0; id < model_count(&m) * per_cell; id++) {
            idem_cell c = model_cell(&m, id / per_cell);
            int next[3] = {c.x, c.y, c.z};
            next[id % per_cell / 4] += id & 2 ? 1 : -1;
            bool is_open = model_at(&m, c.x, c.y, c.z) && !model_at(&m, next[0], next[1], next[2]);
            MUST(seen[id] == is_open, "run %d lists %d %d times", run, id, seen[id]);
        }
        idem_material material = {.id = 77};
        m.terrain->material(&m.geometry, UINT64_MAX, &material);
        cr_assert_eq(material.id, 77);
        free(seen);
        model_free(&m);
    }
}

Test(grid_surface, facets_away_from_an_edit_keep_their_ids_and_corners) {
    for (int dimensions = 2; dimensions <= 3; dimensions++) {
        struct model before = model_random(dimensions, 2), after = model_random(dimensions, 2);
        int side = chunk_side(dimensions);
        idem_vec3 at = {side * after.cell_size, side * after.cell_size,
                        (dimensions - 2) * side * after.cell_size};
        cr_assert_gt(
            apply(&after.asset, (struct grid_edit){.brush = ball_brush(dimensions, 4 * after.cell_size, at)})
                .cells,
            0);
        model_list(&after);
        const struct listed **by_id =
            (const struct listed **)calloc((size_t)model_count(&after) * 12, sizeof(void *));
        for (size_t i = 0; i < after.facet_count; i++) {
            by_id[after.facets[i].id] = &after.facets[i];
        }
        for (const struct listed *old = before.facets; old < before.facets + before.facet_count; old++) {
            MUST(facet_distance(&before, old, to_real(at)) < 5.5 * before.cell ||
                     (by_id[old->id] &&
                      memcmp(by_id[old->id]->corners, old->corners, sizeof old->corners) == 0),
                 "a facet changed");
        }
        free((void *)by_id);
        model_free(&before);
        model_free(&after);
    }
}

Test(grid_surface, the_inside_is_that_of_the_cells_and_includes_the_surface) {
    for (int run = 0; run < 4; run++) {
        struct model m = model_random(2 + run / 2, run);
        idem_random random = idem_random_seeded(run);
        for (int i = 0; i < 50000; i++) {
            idem_vec3 point = model_point(&m, &random, 2, 0);
            MUST(m.terrain->contains(&m.geometry, point) == model_contains(&m, to_real(point)), "point %d",
                 i);
        }
        for (size_t i = 0; i < m.facet_count; i++) {
            idem_vec3 vertex = m.facets[i].corners[m.facets[i].id % 2 ? 0 : 1];
            MUST(m.terrain->contains(&m.geometry, vertex), "facet %zu is outside", i);
        }
        cr_assert_not(m.terrain->contains(&m.geometry, (idem_vec3){IDEM_FX_MAX, -IDEM_FX_MAX, 0}));
        model_free(&m);
    }
}

struct gathering {
    const struct model *model;
    struct box_cast *cast;
    uint8_t *seen;
    int count, stop_at;
};

static void gather_part(void *context, const struct part *part) {
    struct gathering *gathering = context;
    gathering->seen[part->feature]++;
    if (++gathering->count % 50 == 0) {
        const struct listed *facet = model_facet(gathering->model, part->feature);
        real3 normal = facet_normal(gathering->model, facet);
        MUST(memcmp(facet->corners, part->geometry.corners,
                    gathering->model->dimensions * sizeof(idem_vec3)) == 0,
             "a part is not the facet with its id");
        MUST(fabs(dot(normal, to_real(part->normal)) / sqrt(dot(normal, normal)) - 1) < 1e-8,
             "a wrong normal");
    }
    if (gathering->count == gathering->stop_at) {
        gathering->cast->limit = -1;
    }
}

static bool cast_touches(const struct box_cast *cast, struct bounds box, double spare) {
    double enter = 0, leave = (double)cast->limit * RAW;
    for (int axis = 0; axis < 3; axis++) {
        double way = (double)vec3_at(cast->translation, axis) * RAW;
        double low = (double)(vec3_at(box.low, axis) - vec3_at(cast->bounds.high, axis)) * RAW - spare;
        double high = (double)(vec3_at(box.high, axis) - vec3_at(cast->bounds.low, axis)) * RAW + spare;
        if (way != 0) {
            enter = fmax(enter, fmin(low / way, high / way));
            leave = fmin(leave, fmax(low / way, high / way));
        } else if (low > 0 || high < 0) {
            return false;
        }
    }
    return enter <= leave;
}

Test(grid_surface, a_cast_visits_what_it_touches_once_and_nothing_far_from_its_way) {
    for (int run = 0; run < 4; run++) {
        struct model m = model_random(2 + run / 2, run);
        idem_random random = idem_random_seeded(run);
        int visits = 0;
        for (int i = 0; i < 120; i++) {
            idem_vec3 from = model_point(&m, &random, 5, i % 2);
            idem_fx side = pick(&random, 0, i % 10 ? 4 : 70) * m.cell_size;
            idem_vec3 way = i % 3 ? vec3_sub(model_point(&m, &random, 5, i % 2), from) : VEC3_ZERO;
            struct box_cast cast = {
                {from, vec3_add(from, (idem_vec3){side, side, m.dimensions == 2 ? 0 : side})},
                way,
                i % 4 ? FX_ONE : FX_ONE / 3};
            struct gathering found = {&m, &cast, calloc((size_t)model_count(&m), 12), 0, 0};
            m.terrain->visit_parts(&m.geometry, &cast, gather_part, &found);
            for (size_t j = 0; j < m.facet_count; j++) {
                struct bounds box = facet_bounds(&m, &m.facets[j]);
                int seen = found.seen[m.facets[j].id];
                MUST(seen ? seen == 1 && cast_touches(&cast, box, 1.01 * m.cell)
                          : !cast_touches(&cast, box, 0),
                     "run %d, cast %d: facet %zu was visited %d times", run, i, j, seen);
            }
            visits += found.count;
            found.stop_at = found.count > 0 ? 1 : 0;
            found.count = 0;
            m.terrain->visit_parts(&m.geometry, &cast, gather_part, &found);
            cr_assert_eq(found.count, found.stop_at);
            free(found.seen);
        }
        cr_assert_gt(visits, 1000);
        model_free(&m);
    }
}

static void add_length(void *context, idem_vec3 from, idem_vec3 to) {
    *(double *)context += (double)vec3_length(vec3_sub(to, from)) * RAW;
}

Test(grid_surface, an_outline_is_the_contour_or_the_creases) {
    for (int dimensions = 2; dimensions <= 3; dimensions++) {
        struct model m = model_empty(dimensions, FX_ONE, 70, 20, 20);
        model_set(&m, (idem_cell){0, 1, 2}, (idem_cell){70, 4, 19}, 1);
        model_build(&m, 0, false);
        double length = 0;
        m.terrain->outline(&m.geometry, add_length, &length);
        cr_assert_float_eq(length, dimensions == 2 ? 2 * (69 + 2) + 4 * sqrt(0.5) : 4 * (70 + 3 + 17), 1e-6);
        model_free(&m);
    }
}

struct covering {
    const struct model *model;
    idem_vec3 point;
    int count;
};

static void count_cover(void *context, const struct piece *piece) {
    struct covering *covering = context;
    const struct model *m = covering->model;
    idem_vec3 offset = vec3_sub(covering->point, piece->offset), half = piece->geometry.half_extents;
    if (fx_abs(offset.x) <= half.x && fx_abs(offset.y) <= half.y && fx_abs(offset.z) <= half.z) {
        covering->count += m->cells[m->terrain->cell(&m->geometry, piece->feature)];
    }
}

Test(grid_surface, one_piece_of_its_material_covers_each_solid_point) {
    for (int dimensions = 2; dimensions <= 3; dimensions++) {
        struct model m = model_random(dimensions, 1);
        model_build(&m, 3, true);
        idem_random random = idem_random_seeded(1);
        for (int i = 0; i < 5000; i++) {
            struct covering covering = {&m, model_point(&m, &random, 1, 0), 0};
            m.terrain->visit_pieces(&m.geometry, &(struct bounds){covering.point, covering.point},
                                    count_cover, &covering);
            real3 p = times(to_real(covering.point), 1 / m.cell);
            MUST(covering.count == model_at(&m, (int)floor(p.x), (int)floor(p.y), (int)floor(p.z)),
                 "point %d", i);
        }
        model_free(&m);
    }
}

Test(grid_surface, listing_keeps_to_its_capacity_and_names_bad_arguments) {
    struct model m = model_empty(2, FX_ONE, 65, 3, 1);
    m.cells[0] = 1;
    model_build(&m, 0, false);
    idem_contour_segment segments[4] = {[3].id = 99};
    idem_cell first = {0, 0, 0};
    size_t count = 0;
    idem_error error;
    cr_assert_eq(idem_bitmask_chunk_contour(m.asset, first, segments, 3, &count, &error), IDEM_OK);
    cr_assert(count == 8 && segments[2].id == 2 && segments[3].id == 99);
    cr_assert_eq(idem_bitmask_chunk_contour(m.asset, (idem_cell){2, 0, 0}, NULL, 0, &count, &error),
                 IDEM_INVALID);
    cr_assert_str_eq(error.message, "chunk.x is 2, outside 0 to 1");
    cr_assert_eq(idem_bitmask_chunk_contour(m.asset, first, NULL, 1, &count, &error), IDEM_INVALID);
    cr_assert_str_eq(error.message, "segments is null");
    cr_assert_eq(idem_voxels_chunk_triangles(m.asset, first, NULL, 0, &count, &error), IDEM_INVALID);
    cr_assert_str_eq(error.message, "grid is not a grid of voxels");
    cr_assert_eq(count, 8);
    model_free(&m);
}
