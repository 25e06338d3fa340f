// The moves that make terrain, edit it and let its islands fall.
#include "property/match.h"

#include <criterion/criterion.h>
#include <inttypes.h>
#include <math.h>

#define D (dice->match->dimensions)

enum { SIDE = 6, MATERIALS = 3, MOST_CORNERS = 5 };

static idem_fx cell_size(const struct match *match) {
    return IDEM_FX(match->size * match->unit * 0.6);
}

// Some of the cells of a small grid, so that it has islands from the start. A fixed one spans two chunks.
static idem_asset *make_grid(struct dice *dice, bool loose) {
    uint8_t cells[3 * SIDE * SIDE * SIDE];
    for (size_t i = 0; i < sizeof cells; i++) {
        cells[i] = dice_below(dice, 100) < (D == 2 ? 55 : 35) ? 1 + dice_below(dice, MATERIALS) : 0;
    }
    const idem_cell_material materials[MATERIALS] = {
        {{IDEM_FX(0.6), 0, 0, 7}, IDEM_FX_ONE, false, false},
        {{IDEM_FX(0.1), IDEM_FX(0.5), IDEM_FX(0.1), 8}, IDEM_FX(3), false, false},
        {{IDEM_FX(2), 0, 0, 9}, IDEM_FX(0.5), dice->match->seed % 4 < 2, dice->match->seed % 3 == 2}};
    idem_grid_def def = idem_grid_def_of(cell_size(dice->match), loose ? 4 : 3 * SIDE, loose ? 3 : SIDE, 3);
    def.loose = loose;
    def.cells = cells;
    def.materials = materials;
    def.material_count = MATERIALS;
    idem_asset *grid;
    idem_error error;
    cr_assert_eq((D == 2 ? idem_bitmask_create : idem_voxels_create)(&def, NULL, &grid, &error), IDEM_OK,
                 "%s", error.message);
    return grid;
}

static idem_asset *make_field(struct dice *dice, bool loose) {
    idem_fx cell = cell_size(dice->match);
    idem_fx half = (loose ? 2 : 4) * cell;
    idem_field_def def = idem_field_def_of(D, cell);
    def.max = (idem_vec3){half, half, D == 2 ? 0 : half};
    def.min = (idem_vec3){-half, -half, -def.max.z};
    def.loose = loose;
    idem_field_node ball = {.kind = IDEM_FIELD_PRIMITIVE, .geometry = idem_ball(half / 4 * 3)};
    idem_asset *field;
    idem_error error;
    cr_assert_eq(idem_field_create(&def, &ball, NULL, &field, &error), IDEM_OK, "%s", error.message);
    return field;
}

void make_terrains(struct match *match, struct dice *dice) {
    for (int i = 0; i < MATCH_TERRAINS; i++) {
        match->terrains[i] = (i % 2 == 0 ? make_grid : make_field)(dice, i >= 2);
    }
}

// Only the later ones are loose.
static idem_status create_terrain(struct dice *dice, idem_world *world) {
    idem_body body = dice_body(dice);
    idem_body3_def owner;
    twin_read_body(D, world, body, &owner, NULL);
    uint64_t first = owner.type == IDEM_DYNAMIC && !dice_one_in(dice, 20) ? 2 : 0;
    idem_shape3_def def = idem_shape3_def_of(
        idem_asset_geometry(dice->match->terrains[first + dice_below(dice, MATCH_TERRAINS - first)]));
    def.density = IDEM_FX(fmin(fmax(pow(dice->match->size * dice->match->unit, -D), 1e-9), 1e9));
    def.offset = dice_offset(dice, 1, 100);
    def.rotation = dice_rotation(dice);
    def.filter.layers = dice_layers(dice);
    idem_shape shape = twin_create_shape(D, world, body, &def);
    NOTE(dice, shape);
    return status_of_creation(world, shape.generation);
}

// Mostly one that is terrain.
static idem_shape draw_terrain(struct dice *dice) {
    idem_body bodies[MATCH_MAX_BODIES];
    size_t body_count = 0, seen = 0;
    idem_shape chosen = dice_shape(dice);
    idem_world_bodies(dice->world, bodies, MATCH_MAX_BODIES, &body_count, NULL);
    for (size_t i = 0; i < body_count && !dice_one_in(dice, 100); i++) {
        idem_shape shapes[MATCH_MAX_SHAPES];
        size_t count = 0;
        idem_body_shapes(dice->world, bodies[i], shapes, MATCH_MAX_SHAPES, &count, NULL);
        for (size_t j = 0; j < count; j++) {
            chosen =
                idem_shape_terrain(dice->world, shapes[j]) && dice_one_in(dice, ++seen) ? shapes[j] : chosen;
        }
    }
    return chosen;
}

// Mostly a point in the terrain's extent.
static idem_vec3 aim_at(struct dice *dice, idem_shape shape) {
    const idem_asset *terrain = idem_shape_terrain(dice->world, shape);
    idem_body3_def body;
    idem_shape3_def def;
    if (!terrain || dice_one_in(dice, 8) || twin_read_shape(D, dice->world, shape, &def, NULL) != IDEM_OK ||
        twin_read_body(D, dice->world, idem_shape_body(dice->world, shape), &body, NULL) != IDEM_OK) {
        return dice_point(dice);
    }
    idem_cell extent = idem_grid_extent(terrain);
    const int32_t cells[3] = {extent.x, extent.y, extent.z};
    double cell = idem_fx_to_double(cell_size(dice->match));
    idem_fx at[3] = {0, 0, 0};
    for (int axis = 0; axis < (D == 2 ? 2 : 3); axis++) {
        at[axis] = extent.x > 0 ? dice_between(dice, 0, cells[axis] * cell)
                                : dice_between(dice, -3 * cell, 3 * cell);
    }
    idem_vec3 in_body =
        idem_pose3_apply((idem_pose3){def.offset, def.rotation}, (idem_vec3){at[0], at[1], at[2]});
    return idem_pose3_apply((idem_pose3){body.position, body.rotation}, in_body);
}

struct tally {
    idem_shape shape;
    uint64_t hash, solid_cells;
};

static struct tally tally_of(const idem_world *world, idem_shape shape) {
    const idem_asset *terrain = idem_shape_terrain(world, shape);
    return (struct tally){shape, terrain ? idem_asset_hash(terrain) : 0, idem_grid_solid_cells(terrain)};
}

// What an edit reports must be what it did. Only one that sets cells can change some and leave them solid.
static void audit(struct dice *dice, struct tally before, const idem_edit_result *result, bool sets) {
    struct tally now = tally_of(dice->world, before.shape);
    uint64_t difference = llabs((long long)now.solid_cells - (long long)before.solid_cells);
    bool is_grid = idem_grid_cell_size(idem_shape_terrain(dice->world, before.shape)) > 0;
    if ((now.hash != before.hash) != (result->cells > 0) || difference > result->cells ||
        (is_grid && !sets && difference != result->cells)) {
        cr_assert_fail("seed %" PRIu64 ": an edit miscounted its cells", dice->match->seed);
    }
    bool is_embedded = idem_body_is_embedded(dice->world, dice_body(dice));
    NOTE(dice, is_embedded);
    NOTE(dice, *result);
}

static idem_status use_brush(struct dice *dice, idem_world *world) {
    idem_shape shape = draw_terrain(dice);
    idem_geometry brush = dice_convex(dice);
    idem_pose3 pose = dice_pose(dice);
    pose.position = aim_at(dice, shape);
    if (brush.kind > IDEM_BOX && !dice_one_in(dice, 8)) {
        brush = idem_ball(cell_size(dice->match) / 2 * 3);
    }
    int material = dice_one_in(dice, 3) ? 1 : 0;
    material += material && dice_one_in(dice, 3) ? dice_below(dice, MATERIALS + 1) : 0;
    struct tally before = tally_of(world, shape);
    idem_edit_result result = {0};
    idem_status status;
    if (D == 2) {
        status = material ? idem_terrain2_fill(world, shape, &brush, flat_pose(pose), material, &result)
                          : idem_terrain2_carve(world, shape, &brush, flat_pose(pose), &result);
    } else {
        status = material ? idem_terrain3_fill(world, shape, &brush, pose, material, &result)
                          : idem_terrain3_carve(world, shape, &brush, pose, &result);
    }
    audit(dice, before, &result, false);
    return status;
}

static idem_status use_polygon(struct dice *dice, idem_world *world) {
    idem_shape shape = draw_terrain(dice);
    idem_vec2 corners[MOST_CORNERS];
    size_t count = 3 + dice_below(dice, MOST_CORNERS - 2);
    for (size_t i = 0; i < count; i++) {
        corners[i] = flat_vector(aim_at(dice, shape));
    }
    struct tally before = tally_of(world, shape);
    idem_edit_result result = {0};
    idem_status status = dice_one_in(dice, 3)
                             ? idem_terrain2_fill_polygon(world, shape, corners, count, 1, &result)
                             : idem_terrain2_carve_polygon(world, shape, corners, count, &result);
    audit(dice, before, &result, false);
    return status;
}

static idem_status set_cells(struct dice *dice, idem_world *world) {
    idem_shape shape = draw_terrain(dice);
    int32_t min[3] = {0, 0, 0}, size[3] = {1, 1, 1};
    for (int axis = 0; axis < D; axis++) {
        min[axis] = (int32_t)dice_below(dice, SIDE) - 2;
        size[axis] = (int32_t)dice_below(dice, SIDE + 1);
    }
    idem_cell_range range = {{min[0], min[1], min[2]}, {size[0], size[1], size[2]}};
    uint8_t bytes[SIDE * SIDE * SIDE];
    for (size_t i = 0; i < sizeof bytes; i++) {
        bytes[i] = dice_one_in(dice, 2) ? dice_below(dice, MATERIALS + 1) : 0;
    }
    int material = (int)dice_below(dice, MATERIALS + 2);
    uint64_t way = dice_below(dice, 3);
    struct tally before = tally_of(world, shape);
    idem_edit_result result = {0};
    idem_status status = way == 0   ? idem_terrain_stamp(world, shape, range, bytes, material, &result)
                         : way == 1 ? idem_terrain_set_block(world, shape, range, material, &result)
                                    : idem_terrain_set_cells(world, shape, range, bytes, &result);
    audit(dice, before, &result, true);
    return status;
}

static idem_status detach(struct dice *dice, idem_world *world) {
    idem_shape shape = draw_terrain(dice);
    idem_detach_def def = idem_detach_def_default();
    def.anchors = dice_one_in(dice, 4) ? dice_below(dice, D == 2 ? 17 : 65) : def.anchors;
    def.min_cells = dice_below(dice, 3);
    def.max_bodies = dice_below(dice, 4);
    idem_body bodies[2] = {{0, 0}, {0, 0}};
    size_t count = 0;
    idem_status status = idem_terrain_detach(world, shape, &def, bodies, LENGTH_OF(bodies), &count);
    NOTE(dice, bodies);
    NOTE(dice, count);
    return status;
}

const struct move terrain_moves[] = {MOVE(4, create_terrain), MOVE(10, use_brush), MOVE(3, use_polygon),
                                     MOVE(4, set_cells),      MOVE(4, detach),     {0}};
