// The cells that brushes take: in whole numbers where centres lie on their boundaries, and else in doubles.
#include "cell_model.h"

#define STEPS 4 // to a cell: the lattice that exact brushes lie on
#define STEP (FX_ONE / 16)

static struct model solid_model(int dimensions, idem_fx cell_size) {
    struct model m =
        dimensions == 2 ? model_empty(2, cell_size, 200, 140, 1) : model_empty(3, cell_size, 50, 36, 33);
    memset(m.cells, EARTH, model_count(&m));
    m.asset = fresh(&m);
    return m;
}

// Returns the cells that a carve leaves. A fill of the empty grid must make the others.
static uint8_t *carved(const struct model *m, const struct brush *brush) {
    static uint8_t left[60000], filled[60000];
    idem_asset *grid = m->asset;
    idem_asset_retain(grid);
    idem_cell size = idem_grid_extent(grid);
    uint64_t taken = apply(&grid, (struct grid_edit){.brush = brush}).cells;
    idem_grid_read(grid, (idem_cell_range){{0}, size}, left, sizeof left, NULL);
    MUST(apply(&grid, (struct grid_edit){.brush = brush}).cells == 0, "a second carve takes more");
    set_box(&grid, cell_box_of_size(m->size), 0);
    MUST(apply(&grid, (struct grid_edit){GRID_FILL, LEAD, .brush = brush}).by_material[LEAD] == taken,
         "a fill differs");
    idem_grid_read(grid, (idem_cell_range){{0}, size}, filled, sizeof filled, NULL);
    for (int i = 0, count = model_count(m); i < count; i++) {
        MUST(!left[i] != !filled[i], "a fill differs at %d", i);
        taken -= !left[i];
    }
    MUST(taken == 0, "the count is wrong");
    idem_asset_release(grid);
    return left;
}

static struct pose pose_at(int dimensions, idem_vec3 position, real3 axis, double angle) {
    struct pose pose = {.position = position};
    idem_vec3 v = to_fixed(times(unit(axis), sin(angle / 2)));
    if (dimensions == 2) {
        pose.rotation.planar = idem_rot2_from_angle(idem_fx_from_double(angle));
    } else {
        pose.rotation.spatial = idem_quat_normalize(
            (idem_quat){.x = v.x, .y = v.y, .z = v.z, .w = idem_fx_from_double(cos(angle / 2))});
    }
    return pose;
}

static idem_geometry solid_of(int kind, idem_vec3 size) {
    return kind == 0 ? idem_ball(size.x) : kind == 1 ? idem_capsule(size.x, size.y) : idem_box3(size);
}

// Not above 0 for a point in the brush. With whole numbers it is exact.
static double excess(int kind, real3 size, real3 p) {
    if (kind == 2) {
        return fmax(fmax(fabs(p.x) - size.x, fabs(p.y) - size.y), fabs(p.z) - size.z);
    }
    p.y = fmax(fabs(p.y) - (kind == 1 ? size.y : 0), 0);
    return dot(p, p) - size.x * size.x;
}

static real3 centre_of(const struct model *m, int index, double cell) {
    idem_cell c = model_cell(m, index);
    return times((real3){c.x + 0.5, c.y + 0.5, m->dimensions == 2 ? 0 : c.z + 0.5}, cell);
}

Test(grid_brush, centres_on_the_boundary_are_taken_at_every_quarter_turn) {
    for (int dimensions = 2; dimensions <= 3; dimensions++) {
        struct model m = solid_model(dimensions, STEPS * STEP);
        idem_random random = idem_random_seeded(dimensions);
        int on_boundary = 0;
        for (int run = 0; run < 36; run++) {
            int kind = run % 3, turns = run / 3 % 4, most = run < 12 ? 6 : m.size[1];
            real3 size = {2 * pick(&random, 0, most), 2 * pick(&random, 0, most), 2 * pick(&random, 1, most)};
            idem_vec3 at = model_point(&m, &random, 3, 2);
            struct pose pose = pose_at(dimensions, at, (real3){0, 0, 1}, turns * HALF_TURN / 2);
            idem_geometry solid = solid_of(kind, to_fixed(times(size, STEP * RAW)));
            struct brush brush;
            cr_assert_eq(idm_brush_from_geometry(&brush, dimensions, &solid, &pose, NULL), IDEM_OK);
            const uint8_t *left = carved(&m, &brush);
            real3 origin = times(to_real(at), 1 / (STEP * RAW));
            for (int i = 0, count = model_count(&m); i < count; i++) {
                real3 p = minus(centre_of(&m, i, STEPS), origin);
                double beyond = excess(kind, size, turns % 2 ? (real3){p.y, p.x, p.z} : p);
                on_boundary += beyond == 0;
                MUST(left[i] == (beyond > 0), "run %d is wrong at cell %d", run, i);
            }
        }
        cr_assert_gt(on_boundary, 500);
        model_free(&m);
    }
}

Test(grid_brush, turned_brushes_of_any_size_take_the_centres_inside) {
    for (int dimensions = 2; dimensions <= 3; dimensions++) {
        struct model m = solid_model(dimensions, FX_ONE / 10 | 1);
        uint64_t seed = dimensions;
        for (int run = 0; run < 24; run++) {
            int kind = run % 3;
            double angle = between(&seed, -3, 3), most = m.size[1] * m.cell / 2;
            real3 axis = dimensions == 2 ? (real3){0, 0, 1}
                                         : unit((real3){between(&seed, -1, 1), between(&seed, -1, 1), 0.5});
            real3 size = {between(&seed, 0, most), between(&seed, 0, most), between(&seed, 0, most)};
            real3 at = centre_of(&m, (int)between(&seed, 0, model_count(&m)), m.cell), rows[3];
            for (int i = 0; i < 3; i++) {
                real3 v = {i == 0, i == 1, i == 2};
                rows[i] = plus(plus(times(v, cos(angle)), cross(axis, v), sin(angle)), axis,
                               dot(axis, v) * (1 - cos(angle)));
            }
            if (run >= 18) { // vast, with its surface through the grid
                size = (real3){1000, 2000, 500};
                at = plus(at, rows[0], 1000.01);
            }
            struct pose pose = pose_at(dimensions, to_fixed(at), axis, angle);
            idem_geometry solid = solid_of(kind, to_fixed(size));
            struct brush brush;
            cr_assert_eq(idm_brush_from_geometry(&brush, dimensions, &solid, &pose, NULL), IDEM_OK);
            const uint8_t *left = carved(&m, &brush);
            double doubt = 1e-8 * (1 + size.x) * (kind == 2 ? 1 : 1 + size.x);
            for (int i = 0, count = model_count(&m); i < count; i++) {
                real3 p = minus(centre_of(&m, i, m.cell), at);
                double beyond =
                    excess(kind, size, (real3){dot(p, rows[0]), dot(p, rows[1]), dot(p, rows[2])});
                MUST(fabs(beyond) < doubt || left[i] == (beyond > 0), "run %d is wrong at cell %d", run, i);
            }
        }
        model_free(&m);
    }
}

static bool polygon_holds(const idem_vec2 *corners, int count, int64_t x, int64_t y) {
    int turns = 0;
    for (int i = 0; i < count; i++) {
        idem_vec2 from = corners[i], to = corners[i + 1 < count ? i + 1 : 0];
        int64_t ax = from.x / STEP - x, ay = from.y / STEP - y, bx = to.x / STEP - x, by = to.y / STEP - y;
        int64_t side = ax * by - ay * bx;
        if (side == 0 && ax * bx + ay * by <= 0) {
            return true;
        }
        turns += (ay <= 0 && by > 0 && side > 0) - (ay > 0 && by <= 0 && side < 0);
    }
    return turns != 0;
}

Test(grid_brush, polygons_of_either_winding_take_their_insides_and_edges) {
    struct model m = solid_model(2, STEPS * STEP);
    idem_random random = idem_random_seeded(1);
    struct pose pose = pose_identity(2);
    int simple = 0;
    for (int run = 0; simple < 40; run++) {
        idem_vec2 corners[8];
        int count = 3 + simple % 6, coarse = simple % 2 ? 2 : 10 * STEPS; // the coarse have level edges
        for (int i = 0; i < count; i++) {
            corners[i] = (idem_vec2){(pick(&random, -80 / coarse, 900 / coarse) * coarse + 2) * STEP,
                                     (pick(&random, -80 / coarse, 600 / coarse) * coarse + 2) * STEP};
        }
        struct brush brush;
        if (idm_brush_from_polygon(&brush, corners, count, &pose, NULL) != IDEM_OK) {
            continue;
        }
        simple++;
        const uint8_t *left = carved(&m, &brush);
        for (int i = 0; i < model_count(&m); i++) {
            MUST(left[i] !=
                     polygon_holds(corners, count, i % m.size[0] * STEPS + 2, i / m.size[0] * STEPS + 2),
                 "run %d is wrong at cell %d", run, i);
        }
    }
    model_free(&m);
}

Test(grid_brush, a_carve_spares_the_indestructible_and_a_fill_the_solid) {
    for (int dimensions = 2; dimensions <= 3; dimensions++) {
        struct model m = model_empty(dimensions, FX_ONE, 200, 64, 16);
        for (int material = 0; material <= BEDROCK; material++) {
            model_set(&m, (idem_cell){material * 42, 0, 0}, (idem_cell){200, 64, 16}, material);
        }
        m.asset = fresh(&m);
        for (int action = GRID_FILL; action >= GRID_CARVE; action--) {
            struct grid_change wanted = {0};
            for (int i = 0; i < model_count(&m); i++) {
                model_edit_cell(&m, i, action, ANCHOR, &wanted);
            }
            struct grid_edit edit = {action, ANCHOR,
                                     .brush = ball_brush(dimensions, BRUSH_MAX_EXTENT, VEC3_ZERO)};
            struct grid_change change = apply(&m.asset, edit);
            cr_assert(changes_agree(&change, &wanted) && change.by_material[BEDROCK] == 0);
            assert_fresh(&m, m.asset);
        }
        idem_vec3 far = {-BRUSH_MAX_POSITION, BRUSH_MAX_POSITION, 0};
        cr_assert_eq(
            apply(&m.asset,
                  (struct grid_edit){GRID_FILL, 1, .brush = ball_brush(dimensions, BRUSH_MAX_EXTENT, far)})
                .cells,
            0);
        model_free(&m);
    }
}

Test(grid_brush, bad_brushes_are_named) {
    struct brush brush;
    struct pose pose = pose_identity(2);
    idem_error error;
    const idem_geometry solids[] = {idem_cylinder(1, 1), idem_ball(-1), idem_capsule(1, INT64_MAX),
                                    idem_box2((idem_vec2){1, -1})};
    const char *faults[] = {"brush.kind", "brush.radius", "brush.half_length", "brush.half_extents"};
    for (size_t i = 0; i < COUNT_OF(solids); i++) {
        cr_assert_eq(idm_brush_from_geometry(&brush, 2, &solids[i], &pose, &error), IDEM_INVALID);
        SAYS(error, faults[i]);
    }
    static const struct {
        idem_vec2 corners[4];
        size_t count;
        const char *words;
    } polygons[] = {{{{0, 0}, {4, 4}, {4, 0}, {0, 4}}, 4, "edges 0 and 2 cross"},
                    {{{0, 0}, {4, 0}, {2, 0}}, 3, "corner 2 is on edge 0"},
                    {{{0, 0}, {4, 0}, {0, INT64_MIN}}, 3, "a corner's y"},
                    {{{0, 0}, {4, 0}}, 2, "count is 2"}};
    for (size_t i = 0; i < COUNT_OF(polygons); i++) {
        cr_assert_eq(idm_brush_from_polygon(&brush, polygons[i].corners, polygons[i].count, &pose, &error),
                     IDEM_INVALID);
        SAYS(error, polygons[i].words);
    }
}
