// The terrain layer: its commands and caches, and what follows when a shape's terrain is replaced.
#include "dynamics/terrain_layer.h"

#include "dynamics/bodies.h"
#include "dynamics/broad_phase.h"
#include "dynamics/forms.h"
#include "dynamics/host_limits.h"
#include "dynamics/obstacles.h"
#include "dynamics/pairs.h"
#include "dynamics/scratch.h"
#include "dynamics/sleep.h"
#include "dynamics/surfaces.h"
#include "dynamics/swirl.h"
#include "terrain/field_assets.h"
#include "terrain/meeting.h"

const idem_asset *idem_shape_terrain(const idem_world *world, idem_shape shape) {
    bool is_terrain =
        idem_shape_exists(world, shape) && geometry_is_terrain(&form_at(world, shape.index)->geometry);
    return is_terrain ? idm_shape_asset(world, shape.index) : NULL;
}

idem_status idm_check_terrain(idem_world *world, idem_shape shape, bool needs_grid) {
    TRY(idm_check_shape_handle(world, shape, "shape", &world->error));
    const idem_asset *asset = idem_shape_terrain(world, shape);
    if (!asset || (needs_grid && !asset_is_grid(asset))) {
        return FAIL(&world->error, IDEM_INVALID, "shape is not %s",
                    needs_grid ? "a bitmask or voxels" : "a bitmask, voxels or a distance field");
    }
    return IDEM_OK;
}

// A cell shapes the surface as far as its neighbours' centres, and what they meet depends on it too.
struct terrain_change idm_change_of_cells(uint32_t shape, const idem_asset *asset,
                                          const struct cell_box *box) {
    const struct grid *grid = grid_of(asset);
    idem_fx side = grid->cell_size;
    idem_fx depth = grid->tree.dimensions == 2 ? 0 : side;
    struct bounds bounds = {
        {(box->low[0] - 1) * side, (box->low[1] - 1) * side, (box->low[2] - 1) * depth},
        {(box->high[0] + 1) * side, (box->high[1] + 1) * side, (box->high[2] + 1) * depth}};
    return (struct terrain_change){shape, asset, bounds, box};
}

// ---- What is near a change

struct cell_search {
    const struct chunk_tree *before;
    struct cell_box box;
};

static bool is_unchanged_there(void *context, const struct placed_block *placed) {
    const struct cell_search *search = context;
    struct cell_box box = cell_box_overlap(&search->box, &placed->box);
    int dimensions = search->before->dimensions;
    for (int32_t z = box.low[2]; z < box.high[2]; z++) {
        for (int32_t y = box.low[1]; y < box.high[1]; y++) {
            for (int32_t x = box.low[0]; x < box.high[0]; x++) {
                if (chunk_value(placed->block, chunk_index(dimensions, x, y, z)) !=
                    chunks_value(search->before, x, y, z)) {
                    return false;
                }
            }
        }
    }
    return true;
}

// The bounds of a long cut, or of two islands, hold much that did not change.
static bool have_cells_changed_near(const struct grid *now, const struct grid *before,
                                    const struct bounds *bounds) {
    struct cell_search search = {.before = &before->tree};
    for (int axis = 0; axis < 3; axis++) {
        int32_t size = now->tree.size[axis];
        search.box.low[axis] = (int32_t)fx_clamp(vec3_at(bounds->low, axis) / now->cell_size - 1, 0, size);
        search.box.high[axis] = (int32_t)fx_clamp(vec3_at(bounds->high, axis) / now->cell_size + 2, 0, size);
    }
    return !idm_chunks_visit_changes(&now->tree, &before->tree, is_unchanged_there, &search);
}

struct waking {
    idem_world *world;
    const struct terrain_change *change;
    struct pose frame;
};

// Contacts were found within the margin, and the shape may have drifted by less than that since.
static bool is_near_change(const struct waking *waking, uint32_t other) {
    const idem_world *world = waking->world;
    const struct terrain_change *change = waking->change;
    struct pose pose = shape_pose(world, other);
    pose = pose_relative(world->dimensions, &waking->frame, &pose);
    struct bounds bounds = world->geometry->bounds(&form_at(world, other)->geometry, &pose);
    bounds =
        bounds_shared(bounds_padded(world->dimensions, bounds, 2 * world->tuning.margin), change->bounds);
    if (bounds_are_empty(bounds)) {
        return false;
    }
    return !change->cells || have_cells_changed_near(grid_of(change->asset),
                                                     grid_of(idm_shape_asset(world, change->shape)), &bounds);
}

// A shape that has no pair with the terrain yet may be about to get one.
static bool wake_if_near(void *context, uint32_t other) {
    const struct waking *waking = context;
    idem_world *world = waking->world;
    uint32_t pair = idm_pair_find(world, other, waking->change->shape);
    if ((pair == NO_INDEX && !idm_may_pair(world, other, waking->change->shape)) ||
        !is_near_change(waking, other)) {
        return true;
    }
    if (pair != NO_INDEX) {
        make_pair_stale(world, pair);
    }
    if (!form_at(world, other)->sensor && is_dynamic(world, form_at(world, other)->body)) {
        idm_rouse(world, form_at(world, other)->body);
    }
    return true;
}

// While the shape still has its old terrain. Of static shapes, only sensors mind, and only if it can move.
static void wake_near_change(idem_world *world, const struct terrain_change *change) {
    struct waking waking = {world, change, shape_pose(world, change->shape)};
    struct bounds bounds = idm_bounds_at(world->dimensions, &change->bounds, &waking.frame);
    struct grid_box box = grid_box_round(world, &bounds, 4 * world->tuning.margin);
    idm_disturb(world, &box);
    idm_tree_query(table_of(world, CACHE_MOVING_TREE), &box, wake_if_near, &waking);
    if (!is_static(world, shape_at(world, change->shape)->body)) {
        idm_tree_query(table_of(world, CACHE_STATIC_TREE), &box, wake_if_near, &waking);
    }
}

// A coupling is a cache of its cell's material, and of the thickness of a loose grid. A contact can outlive
// its body's stay near that cell, as when a fast body is put to sleep, so waking what is near does not find
// them all.
static void refresh_couplings(idem_world *world, const struct terrain_change *change) {
    const struct grid *grid = grid_of(change->asset);
    struct cell_box all = cell_box_of_size(grid->tree.size);
    const int32_t *low = change->cells->low;
    const int32_t *high = change->cells->high;
    uint64_t first = cell_box_index(&all, low[0], low[1], low[2]);
    uint64_t last = cell_box_index(&all, high[0] - 1, high[1] - 1, high[2] - 1);
    FOR_EACH_PAIR (end, world, change->shape) {
        FOR_EACH_CONTACT (contact, world, end / 2) {
            uint64_t feature = world->dimensions == 2 ? patch2_at(world, contact)->feature
                                                      : patch3_at(world, contact)->feature;
            feature = idm_feature_of(world, pair_at(world, end / 2)->shapes, end % 2, feature);
            uint64_t cell = idm_cell_at(world, change->shape, feature);
            if (grid->loose || (cell >= first && cell <= last)) {
                idm_update_coupling(world, contact);
            }
        }
    }
}

// What is left of a spinning body goes on as it was moving, wherever its centre now is.
static void follow_mass(idem_world *world, uint32_t body, const struct mass *mass) {
    idem_vec3 old_centre = body_pose(world, body).position;
    idm_reshape_body(world, body, IDEM_DYNAMIC, mass);
    idm_rouse(world, body);
    struct motion motion = read_motion(world, body);
    motion.velocity =
        vec3_add(motion.velocity, swirl_velocity(motion.spin, vec3_sub(motion.pose.position, old_centre)));
    idm_set_motion(world, body, &motion);
}

idem_status idm_change_terrain(idem_world *world, const struct terrain_change *change) {
    const struct shape *record = shape_at(world, change->shape);
    uint32_t body = record->body;
    struct mass mass = body_at(world, body)->mass;
    if (is_dynamic(world, body) && !body_at(world, body)->mass_by_hand) {
        TRY(idm_weigh(world, body, (struct shape_change){change->shape, &record->spec, change->asset}, &mass,
                      &world->error));
    }
    if (!idm_store_reserve_asset(&world->store)) {
        return FAIL_MEMORY(&world->error);
    }
    if (body_at(world, body)->enabled) {
        wake_near_change(world, change);
    }
    idm_store_drop_asset(&world->store, record->asset);
    edit_shape(world, change->shape)->asset = idm_store_use_asset(&world->store, change->asset);
    idm_update_form(world, change->shape);
    if (is_dynamic(world, body)) {
        follow_mass(world, body, &mass);
    } else {
        idm_update_figure(world, body);
    }
    if (change->cells && (grid_of(change->asset)->palette || grid_of(change->asset)->loose)) {
        refresh_couplings(world, change);
    }
    return IDEM_OK;
}

// ---- The caches of searches for islands, which are right whatever the world has done since

struct kept_search {
    uint32_t shape;
    struct island_cache cache;
};

struct island_cache *idm_island_cache_of(idem_world *world, uint32_t shape) {
    struct buffer *kept = &world->island_caches;
    for (size_t i = 0; i < ITEM_COUNT(*kept, struct kept_search); i++) {
        if (ITEMS(*kept, struct kept_search)[i].shape == shape) {
            return &ITEMS(*kept, struct kept_search)[i].cache;
        }
    }
    struct kept_search *added = buffer_extend(kept, &world->store.allocator, sizeof *added);
    if (!added) {
        return NULL;
    }
    *added = (struct kept_search){.shape = shape};
    return &added->cache;
}

static void release(idem_world *world) {
    for (size_t i = 0; i < ITEM_COUNT(world->island_caches, struct kept_search); i++) {
        idm_island_cache_clear(&ITEMS(world->island_caches, struct kept_search)[i].cache);
    }
    idm_buffer_free(&world->island_caches, &world->store.allocator);
}

static idem_status rebuild(idem_world *world, idem_error *error) {
    (void)error;
    release(world);
    return IDEM_OK;
}

static idem_status validate(const idem_world *world, idem_error *error) {
    for (uint32_t slot = 0; slot < table_of(world, TABLE_ASSET_SLOTS)->count; slot++) {
        TRY(limit_time(&world->limits, error));
        TRY(idm_field_check_steepness(idm_store_asset(&world->store, slot), error));
    }
    return IDEM_OK;
}

static const struct command_type *const commands[] = {&idm_brush_command, &idm_brush_polygon_command,
                                                      &idm_stamp_command, &idm_detach_command, NULL};

const struct layer idm_terrain_layer = {
    .commands = commands, .validate = validate, .rebuild = rebuild, .release = release};
