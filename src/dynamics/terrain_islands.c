// The command that turns the islands of a grid into bodies.
#include "dynamics/bodies.h"
#include "dynamics/forms.h"
#include "dynamics/scratch.h"
#include "dynamics/slots.h"
#include "dynamics/swirl.h"
#include "dynamics/terrain_layer.h"

#define MAX_NEW_BODIES 4096

struct detach {
    idem_shape shape;
    uint32_t anchors, min_cells, max_bodies;
};

struct detached {
    idem_body *bodies;
    size_t capacity, count;
};

void idem_detach_def_init(idem_detach_def *def, size_t size) {
    idem_detach_def defaults = {.anchors = IDEM_ANCHOR_BOTTOM, .min_cells = 1, .max_bodies = 256};
    idm_def_write(def, size, &defaults, sizeof defaults);
}

static idem_status find_islands(idem_world *world, const struct detach *order, struct islands *found) {
    const idem_asset *asset = idm_shape_asset(world, order->shape.index);
    const struct grid *grid = grid_of(asset);
    struct island_cache *cache = grid->loose ? NULL : idm_island_cache_of(world, order->shape.index);
    if (!grid->loose && !cache) {
        return FAIL_MEMORY(&world->error);
    }
    idem_fx max_side = (metres(&world->tuning, MAX_MOVING_SIDE) - 64) / grid->cell_size;
    struct island_options options = {.sides = order->anchors,
                                     .min_cells = order->min_cells,
                                     .max_islands = order->max_bodies,
                                     .max_side = (int32_t)fx_min(max_side, IDEM_LOOSE_MAX_SIDE)};
    idem_fx density = shape_at(world, order->shape.index)->spec.density;
    if (density > 0) { // a gram short, so that rounding cannot take a piece over the limit
        options.max_volume =
            idm_scaled_div(idm_scaled_from_fx(MAX_MASS - FX_ONE / 1000), idm_scaled_from_fx(density));
    }
    return idm_grid_find_islands(asset, &options, cache, &world->store.allocator, found, &world->error);
}

// The terrain as it was when its islands left it.
struct parent {
    struct body body;
    struct shape_spec spec;
    struct motion motion;
    struct pose pose; // of the shape
};

static struct new_body body_for(const idem_world *world, const struct parent *parent,
                                const struct island *island) {
    const struct grid *grid = grid_of(island->grid);
    idem_vec3 corner = {island->origin[0] * grid->cell_size, island->origin[1] * grid->cell_size,
                        island->origin[2] * grid->cell_size};
    struct placement pose = {
        .position = pose_apply(world->dimensions, &parent->pose, vec3_add(corner, grid->mass.centroid))};
    if (world->dimensions == 2) {
        pose.angle = idem_fx_wrap_angle(parent->motion.angle + parent->spec.offset.angle);
    } else {
        pose.rotation = idem_quat_normalize(parent->pose.rotation.spatial);
    }
    idem_vec3 lever = vec3_sub(pose.position, parent->motion.pose.position);
    return (struct new_body){
        .type = IDEM_DYNAMIC,
        .bullet = parent->body.bullet,
        .can_sleep = parent->body.can_sleep,
        .awake = true,
        .enabled = parent->body.enabled,
        .gyroscopic = parent->body.gyroscopic,
        .pose = pose,
        .velocity = vec3_add(parent->motion.velocity, swirl_velocity(parent->motion.spin, lever)),
        .angular_velocity = parent->motion.spin,
        .linear_damping = parent->body.linear_damping,
        .angular_damping = parent->body.angular_damping,
        .gravity_scale = parent->body.gravity_scale,
        .owner = parent->body.owner};
}

static struct shape_spec shape_for(const idem_world *world, const struct parent *parent,
                                   const struct island *island) {
    struct shape_spec spec = parent->spec;
    spec.offset = (struct placement){.position = vec3_negate(grid_of(island->grid)->mass.centroid)};
    spec.offset.rotation.w = world->dimensions == 2 ? 0 : FX_ONE;
    spec.surface_velocity = spec.one_way = VEC3_ZERO;
    return spec;
}

static idem_status make_room(idem_world *world, const struct parent *parent, const struct islands *found) {
    for (uint32_t i = 0; i < found->count; i++) {
        if (vec3_largest(body_for(world, parent, &found->islands[i]).pose.position) >
            world->tuning.max_position) {
            return FAIL(&world->error, IDEM_INVALID, "shape has an island beyond the world's range");
        }
    }
    TRY(idm_slots_reserve(world, BODY_SLOTS, found->count));
    TRY(idm_slots_reserve(world, SHAPE_SLOTS, found->count));
    TRY(idm_reserve_leaves(world, IDEM_DYNAMIC, found->count));
    uint32_t assets = table_of(world, TABLE_ASSET_SLOTS)->count + found->count + 1;
    bool has_room = idm_table_reserve(edit_table(world, TABLE_ASSET_SLOTS), assets) &&
                    idm_table_reserve(edit_table(world, CACHE_ASSET_POINTERS), assets);
    return has_room ? IDEM_OK : FAIL_MEMORY(&world->error);
}

// There is room, and the island is within every limit, so neither command refuses.
static idem_status make_body(idem_world *world, const struct parent *parent, const struct island *island,
                             idem_body *made) {
    struct new_body body = body_for(world, parent, island);
    struct command command = {.type = &idm_create_body_command, .record = &body};
    TRY(command.type->apply(world, &command));
    *made = command.result.body;
    struct new_shape shape = {*made, shape_for(world, parent, island)};
    command = (struct command){.type = &idm_create_shape_command, .record = &shape, .asset = island->grid};
    TRY(command.type->apply(world, &command));
    struct motion motion = read_motion(world, made->index);
    idm_set_motion(world, made->index, &motion);
    return IDEM_OK;
}

static idem_status let_go(idem_world *world, uint32_t shape, const struct islands *found,
                          struct detached *output) {
    uint32_t body = shape_at(world, shape)->body;
    struct parent parent = {*body_at(world, body), shape_at(world, shape)->spec, read_motion(world, body),
                            shape_pose(world, shape)};
    TRY(make_room(world, &parent, found));
    struct terrain_change change = idm_change_of_cells(shape, found->rest, &found->change.bounds);
    TRY(idm_change_terrain(world, &change));
    for (uint32_t i = 0; i < found->count; i++) {
        idem_body made;
        TRY(make_body(world, &parent, &found->islands[i], &made));
        if (output && output->count++ < output->capacity) {
            output->bodies[i] = made;
        }
    }
    return IDEM_OK;
}

static idem_status detach(idem_world *world, struct command *command) {
    const struct detach *order = command->record;
    TRY(idm_check_terrain(world, order->shape, true));
    if (world->dimensions == 2 && order->anchors >= IDEM_ANCHOR_BACK) {
        return FAIL(&world->error, IDEM_INVALID, "anchors has the back or the front, which a bitmask lacks");
    }
    struct islands found;
    TRY(find_islands(world, order, &found));
    idem_status status =
        found.change.cells == 0 ? IDEM_OK : let_go(world, order->shape.index, &found, command->output);
    idm_islands_release(&found, &world->store.allocator);
    return status;
}

const struct command_type idm_detach_command = COMMAND_TYPE(
    COMMAND_DETACH, "detach_islands", detach, struct detach, HANDLE_FIELD(struct detach, shape),
    RANGE_FIELD(struct detach, anchors, FIELD_U32, 0, 63), ANY_FIELD(struct detach, min_cells, FIELD_U32),
    RANGE_FIELD(struct detach, max_bodies, FIELD_U32, 0, MAX_NEW_BODIES));

idem_status idem_terrain_detach(idem_world *world, idem_shape shape, const idem_detach_def *given,
                                idem_body *bodies, size_t capacity, size_t *count) {
    TRY(require(world, "world", NULL));
    TRY(capacity > 0 ? require(bodies, "bodies", &world->error) : IDEM_OK);
    idem_detach_def def = idem_detach_def_default();
    TRY(given ? idm_def_read(&def, sizeof def, sizeof def, given, "def", &world->error) : IDEM_OK);
    struct detached output = {bodies, capacity, 0};
    struct detach order = {shape, def.anchors, def.min_cells, def.max_bodies};
    TRY(idm_submit(world,
                   &(struct command){.type = &idm_detach_command, .record = &order, .output = &output}));
    if (count) {
        *count = output.count;
    }
    return IDEM_OK;
}
