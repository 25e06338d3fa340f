// The commands that carve, fill and stamp terrain.
#include "core/arguments.h"
#include "core/endian.h"
#include "dynamics/forms.h"
#include "dynamics/terrain_layer.h"
#include "terrain/field_assets.h"

#define MAX_BRUSH_POSITION FX_INT(1040000)              // metres: a static shape reaches this far
#define MAX_BRUSH_DISTANCE (BRUSH_MAX_POSITION / 4 * 7) // units: it fits a number however it is turned
#define MAX_CELL (1 << 29)
#define MAX_STAMP_CELLS (1 << 28)
#define CORNER_SIZE 16 // bytes of a polygon's payload

static idem_status edit_grid(idem_world *world, uint32_t shape, const struct grid_edit *edit,
                             idem_edit_result *result) {
    idem_asset *edited;
    struct grid_change cells;
    TRY(idm_grid_edit(idm_shape_asset(world, shape), edit, &world->store.allocator, &edited, &cells,
                      &world->error));
    struct terrain_change change = idm_change_of_cells(shape, edited, &cells.bounds);
    idem_status status = cells.cells > 0 ? idm_change_terrain(world, &change) : IDEM_OK;
    idem_asset_release(edited);
    if (status == IDEM_OK && result) {
        result->cells = cells.cells;
        for (int material = 0; material <= IDEM_GRID_MAX_MATERIALS; material++) {
            result->by_material[material] = (uint32_t)cells.by_material[material];
        }
    }
    return status;
}

static idem_status edit_field(idem_world *world, uint32_t shape, const struct brush *brush, uint32_t material,
                              idem_edit_result *result) {
    if (material > 1) {
        return FAIL(&world->error, IDEM_INVALID, "material is %lu, but a field has only material 1",
                    (unsigned long)material);
    }
    idem_asset *edited;
    struct field_change change;
    TRY(idm_field_edit(idm_shape_asset(world, shape), brush, material == 1, &world->store.allocator, &edited,
                       &change, &world->error));
    idem_status status =
        change.samples > 0
            ? idm_change_terrain(world, &(struct terrain_change){shape, edited, change.bounds, NULL})
            : IDEM_OK;
    idem_asset_release(edited);
    if (status == IDEM_OK && result) {
        result->cells = change.samples;
    }
    return status;
}

// The caller's result is written only if the edit succeeds.
static idem_status submit_edit(idem_world *world, struct command *command, idem_edit_result *result) {
    idem_edit_result made = {0};
    command->output = result ? &made : NULL;
    idem_status status = idm_submit(world, command);
    command->output = NULL;
    if (status == IDEM_OK && result) {
        *result = made;
    }
    return status;
}

// What every public function does first.
static idem_status begin_call(idem_world *world, int material, int least) {
    TRY(require(world, "world", NULL));
    if (material < least || material > IDEM_GRID_MAX_MATERIALS) {
        return FAIL(&world->error, IDEM_INVALID, "material is %d, outside %d to %d", material, least,
                    IDEM_GRID_MAX_MATERIALS);
    }
    return IDEM_OK;
}

// ---- Brushes. Material 0 carves.

static idem_status use_brush(idem_world *world, uint32_t shape, const struct brush *brush, uint32_t material,
                             idem_edit_result *result) {
    if (!asset_is_grid(idm_shape_asset(world, shape))) {
        return edit_field(world, shape, brush, material, result);
    }
    struct grid_edit edit = {
        .action = material == 0 ? GRID_CARVE : GRID_FILL, .material = material, .brush = brush};
    return edit_grid(world, shape, &edit, result);
}

static idem_status take_into_shape(idem_world *world, uint32_t shape, struct pose *pose) {
    struct pose frame = shape_pose(world, shape);
    if (idem_vec3_distance(frame.position, pose->position) > MAX_BRUSH_DISTANCE) {
        return FAIL(&world->error, IDEM_INVALID, "the brush's position is more than %s from the terrain",
                    idm_show(MAX_BRUSH_DISTANCE).text);
    }
    *pose = pose_relative(world->dimensions, &frame, pose);
    return IDEM_OK;
}

struct brush_order {
    idem_shape shape;
    uint32_t kind, material;
    idem_fx radius, half_length;
    idem_vec3 half_extents;
    struct placement pose;
};

static idem_status apply_brush(idem_world *world, struct command *command) {
    const struct brush_order *order = command->record;
    TRY(idm_check_terrain(world, order->shape, false));
    TRY(idm_check_placement(world, &order->pose, &world->error));
    struct pose pose = pose_of_placement(world->dimensions, &order->pose);
    TRY(take_into_shape(world, order->shape.index, &pose));
    idem_geometry geometry = {(idem_geometry_kind)order->kind, order->radius, order->half_length,
                              order->half_extents, NULL};
    struct brush brush;
    TRY(idm_brush_from_geometry(&brush, world->dimensions, &geometry, &pose, &world->error));
    return use_brush(world, order->shape.index, &brush, order->material, command->output);
}

const struct command_type idm_brush_command = COMMAND_TYPE(
    COMMAND_BRUSH, "brush", apply_brush, struct brush_order, HANDLE_FIELD(struct brush_order, shape),
    RANGE_FIELD(struct brush_order, kind, FIELD_U32, IDEM_BALL, IDEM_BOX),
    RANGE_FIELD(struct brush_order, material, FIELD_U32, 0, IDEM_GRID_MAX_MATERIALS),
    LENGTH_FIELD(struct brush_order, radius, 0, MAX_STATIC_SIDE),
    LENGTH_FIELD(struct brush_order, half_length, 0, MAX_STATIC_SIDE),
    VECTOR_FIELD(struct brush_order, half_extents, FIELD_METRES | FIELD_SPATIAL, MAX_STATIC_SIDE),
    PLACEMENT_FIELDS("position", struct brush_order, pose, MAX_BRUSH_POSITION));

static idem_status submit_brush(idem_world *world, int dimensions, idem_shape shape,
                                const idem_geometry *brush, struct placement pose, int material,
                                idem_edit_result *result) {
    TRY(idm_check_dimensions(world, dimensions, &world->error));
    TRY(require(brush, "brush", &world->error));
    if (brush->kind < IDEM_BALL || brush->kind > IDEM_BOX) {
        return FAIL(&world->error, IDEM_INVALID, "brush is not a ball, a capsule or a box");
    }
    TRY(require_plain_primitive(dimensions, brush, "brush", &world->error));
    struct brush_order order = {shape,         (uint32_t)brush->kind, (uint32_t)material,
                                brush->radius, brush->half_length,    brush->half_extents,
                                pose};
    return submit_edit(world, &(struct command){.type = &idm_brush_command, .record = &order}, result);
}

static struct placement placement2(idem_pose2 pose) {
    return (struct placement){.position = vec3_from2(pose.position), .angle = idem_fx_wrap_angle(pose.angle)};
}

static struct placement placement3(idem_pose3 pose) {
    return (struct placement){.position = pose.position, .rotation = as_rotation(pose.rotation)};
}

idem_status idem_terrain2_carve(idem_world *world, idem_shape shape, const idem_geometry *brush,
                                idem_pose2 pose, idem_edit_result *result) {
    TRY(begin_call(world, 0, 0));
    return submit_brush(world, 2, shape, brush, placement2(pose), 0, result);
}

idem_status idem_terrain3_carve(idem_world *world, idem_shape shape, const idem_geometry *brush,
                                idem_pose3 pose, idem_edit_result *result) {
    TRY(begin_call(world, 0, 0));
    return submit_brush(world, 3, shape, brush, placement3(pose), 0, result);
}

idem_status idem_terrain2_fill(idem_world *world, idem_shape shape, const idem_geometry *brush,
                               idem_pose2 pose, int material, idem_edit_result *result) {
    TRY(begin_call(world, material, 1));
    return submit_brush(world, 2, shape, brush, placement2(pose), material, result);
}

idem_status idem_terrain3_fill(idem_world *world, idem_shape shape, const idem_geometry *brush,
                               idem_pose3 pose, int material, idem_edit_result *result) {
    TRY(begin_call(world, material, 1));
    return submit_brush(world, 3, shape, brush, placement3(pose), material, result);
}

// Its payload is its corners, x and y, little-endian.
struct polygon_order {
    idem_shape shape;
    uint32_t material;
};

static idem_status apply_polygon(idem_world *world, struct command *command) {
    const struct polygon_order *order = command->record;
    TRY(idm_check_dimensions(world, 2, &world->error));
    TRY(idm_check_terrain(world, order->shape, false));
    size_t count = command->payload_size / CORNER_SIZE;
    if (command->payload_size % CORNER_SIZE != 0 || count < 3 || count > BRUSH_MAX_CORNERS) {
        return FAIL(&world->error, IDEM_INVALID, "corners are not 3 to %d points", BRUSH_MAX_CORNERS);
    }
    idem_vec2 corners[BRUSH_MAX_CORNERS];
    idem_fx bound = metres(&world->tuning, MAX_BRUSH_POSITION);
    for (size_t i = 0; i < count; i++) {
        const unsigned char *at = (const unsigned char *)command->payload + i * CORNER_SIZE;
        corners[i] = (idem_vec2){i64_from_bits(load_u64(at)), i64_from_bits(load_u64(at + 8))};
        TRY(idm_require_range(corners[i].x, -bound, bound, "the x of one of the corners", &world->error));
        TRY(idm_require_range(corners[i].y, -bound, bound, "the y of one of the corners", &world->error));
    }
    // From the first corner, they stay small wherever in the world they are.
    struct pose pose = pose_identity(2);
    pose.position = vec3_from2(corners[0]);
    for (size_t i = 0; i < count; i++) {
        corners[i] = vec2_sub(corners[i], vec3_xy(pose.position));
    }
    TRY(take_into_shape(world, order->shape.index, &pose));
    struct brush brush;
    TRY(idm_brush_from_polygon(&brush, corners, count, &pose, &world->error));
    return use_brush(world, order->shape.index, &brush, order->material, command->output);
}

static const struct field polygon_fields[] = {
    HANDLE_FIELD(struct polygon_order, shape),
    RANGE_FIELD(struct polygon_order, material, FIELD_U32, 0, IDEM_GRID_MAX_MATERIALS)};

const struct command_type idm_brush_polygon_command = {
    COMMAND_BRUSH_POLYGON, RECORD_TYPE("brush_polygon", struct polygon_order, polygon_fields), apply_polygon,
    false, true};

static idem_status submit_polygon(idem_world *world, idem_shape shape, const idem_vec2 *corners, size_t count,
                                  int material, idem_edit_result *result) {
    TRY(require(corners, "corners", &world->error));
    if (count < 3 || count > BRUSH_MAX_CORNERS) {
        return FAIL(&world->error, IDEM_INVALID, "count is %llu, outside 3 to %d", (unsigned long long)count,
                    BRUSH_MAX_CORNERS);
    }
    unsigned char payload[BRUSH_MAX_CORNERS * CORNER_SIZE];
    for (size_t i = 0; i < count; i++) {
        store_u64(payload + i * CORNER_SIZE, (uint64_t)corners[i].x);
        store_u64(payload + i * CORNER_SIZE + 8, (uint64_t)corners[i].y);
    }
    struct polygon_order order = {shape, (uint32_t)material};
    return submit_edit(world,
                       &(struct command){.type = &idm_brush_polygon_command,
                                         .record = &order,
                                         .payload = payload,
                                         .payload_size = count * CORNER_SIZE},
                       result);
}

idem_status idem_terrain2_carve_polygon(idem_world *world, idem_shape shape, const idem_vec2 *corners,
                                        size_t count, idem_edit_result *result) {
    TRY(begin_call(world, 0, 0));
    return submit_polygon(world, shape, corners, count, 0, result);
}

idem_status idem_terrain2_fill_polygon(idem_world *world, idem_shape shape, const idem_vec2 *corners,
                                       size_t count, int material, idem_edit_result *result) {
    TRY(begin_call(world, material, 1));
    return submit_polygon(world, shape, corners, count, material, result);
}

// ---- Ranges of cells

// A mask and materials are the payload, a byte a cell.
enum stamp_kind { STAMP_BLOCK, STAMP_MASK, STAMP_MATERIALS };

struct stamp_order {
    idem_shape shape;
    uint32_t kind, material;
    int32_t min[3], size[3];
};

// Saturating, just above the most that a payload may have.
static size_t count_cells(const int32_t size[3]) {
    int64_t count = 1;
    for (int axis = 0; axis < 3; axis++) {
        count = fx_clamp(count * size[axis], 0, MAX_STAMP_CELLS + 1);
    }
    return (size_t)count;
}

static idem_status apply_stamp(idem_world *world, struct command *command) {
    const struct stamp_order *order = command->record;
    TRY(idm_check_terrain(world, order->shape, true));
    if (command->payload_size != (order->kind == STAMP_BLOCK ? 0 : count_cells(order->size)) ||
        command->payload_size > MAX_STAMP_CELLS) {
        return FAIL(&world->error, IDEM_INVALID, "range has more than %d cells, or not a byte for each",
                    MAX_STAMP_CELLS);
    }
    struct grid_edit edit = {.action = GRID_SET,
                             .material = order->material,
                             .box = cell_box_moved(cell_box_of_size(order->size), order->min),
                             .cells = command->payload_size > 0 ? command->payload : NULL};
    if (order->kind == STAMP_MASK) {
        edit.action = order->material == 0 ? GRID_CARVE : GRID_FILL;
    }
    return edit_grid(world, order->shape.index, &edit, command->output);
}

static const struct field stamp_fields[] = {
    HANDLE_FIELD(struct stamp_order, shape),
    RANGE_FIELD(struct stamp_order, kind, FIELD_U32, STAMP_BLOCK, STAMP_MATERIALS),
    RANGE_FIELD(struct stamp_order, material, FIELD_U32, 0, IDEM_GRID_MAX_MATERIALS),
    RANGE_FIELD(struct stamp_order, min, FIELD_I32, -MAX_CELL, MAX_CELL),
    RANGE_FIELD(struct stamp_order, size, FIELD_I32, 0, MAX_CELL)};

const struct command_type idm_stamp_command = {
    COMMAND_STAMP, RECORD_TYPE("stamp", struct stamp_order, stamp_fields), apply_stamp, false, true};

static idem_status submit_stamp(idem_world *world, idem_shape shape, enum stamp_kind kind,
                                idem_cell_range range, const uint8_t *bytes, int material,
                                idem_edit_result *result) {
    TRY(begin_call(world, material, 0));
    TRY(kind == STAMP_BLOCK ? IDEM_OK
                            : require(bytes, kind == STAMP_MASK ? "mask" : "materials", &world->error));
    TRY(require_flat(world->dimensions, range.min.z, "range.min", &world->error));
    struct stamp_order order = {
        shape,
        kind,
        (uint32_t)material,
        {range.min.x, range.min.y, range.min.z},
        {range.size.x, range.size.y, idem_world_dimensions(world) == 2 ? 1 : range.size.z}};
    size_t size = bytes ? count_cells(order.size) : 0;
    return submit_edit(world,
                       &(struct command){.type = &idm_stamp_command,
                                         .record = &order,
                                         .payload = size > 0 ? bytes : NULL,
                                         .payload_size = size},
                       result);
}

idem_status idem_terrain_stamp(idem_world *world, idem_shape shape, idem_cell_range range,
                               const uint8_t *mask, int material, idem_edit_result *result) {
    return submit_stamp(world, shape, STAMP_MASK, range, mask, material, result);
}

idem_status idem_terrain_set_cell(idem_world *world, idem_shape shape, idem_cell cell, int material,
                                  idem_edit_result *result) {
    TRY(begin_call(world, material, 0));
    TRY(require_flat(world->dimensions, cell.z, "cell", &world->error));
    if (fx_max(fx_abs(cell.x), fx_max(fx_abs(cell.y), fx_abs(cell.z))) > MAX_CELL) {
        return FAIL(&world->error, IDEM_INVALID, "cell is outside -%d to %d", MAX_CELL, MAX_CELL);
    }
    return idem_terrain_set_block(world, shape, (idem_cell_range){cell, {1, 1, 1}}, material, result);
}

idem_status idem_terrain_set_block(idem_world *world, idem_shape shape, idem_cell_range range, int material,
                                   idem_edit_result *result) {
    return submit_stamp(world, shape, STAMP_BLOCK, range, NULL, material, result);
}

idem_status idem_terrain_set_cells(idem_world *world, idem_shape shape, idem_cell_range range,
                                   const uint8_t *materials, idem_edit_result *result) {
    return submit_stamp(world, shape, STAMP_MATERIALS, range, materials, 0, result);
}
