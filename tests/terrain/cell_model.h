// Edits of a grid, made alike to its cells in a plain array.
#ifndef TESTS_TERRAIN_CELL_MODEL_H
#define TESTS_TERRAIN_CELL_MODEL_H

#include "core/ledger.h"
#include "faults/faults.h"
#include "surface_model.h"
#include "terrain/grid.h"

#include <string.h>

enum { EARTH = 1, LEAD, BEDROCK, ANCHOR };

static const idem_cell_material soils[] = {{.density = FX_ONE},
                                           {.density = 11 * FX_ONE},
                                           {.density = FX_ONE / 2, .indestructible = true},
                                           {.density = FX_ONE, .anchoring = true}};

static inline idem_status grid_from(int dimensions, const idem_grid_def *def, const idem_allocator *allocator,
                                    idem_asset **grid, idem_error *error) {
    return (dimensions == 2 ? idem_bitmask_create : idem_voxels_create)(def, allocator, grid, error);
}

static inline idem_grid_def model_def(const struct model *m) {
    idem_grid_def def = idem_grid_def_of(m->cell_size, m->size[0], m->size[1], m->size[2]);
    def.cells = m->cells;
    def.materials = soils;
    def.material_count = COUNT_OF(soils);
    return def;
}

static inline idem_asset *built(int dimensions, idem_grid_def def) {
    idem_asset *grid = NULL;
    idem_error error;
    MUST(grid_from(dimensions, &def, NULL, &grid, &error) == IDEM_OK, "%s", error.message);
    return grid;
}

static inline idem_asset *fresh(const struct model *m) {
    return built(m->dimensions, model_def(m));
}

static inline void assert_fresh(const struct model *m, const idem_asset *grid) {
    idem_asset *wanted = fresh(m);
    MUST(idem_asset_hash(grid) == idem_asset_hash(wanted) && idm_asset_equal(grid, wanted),
         "a grid differs from a fresh one");
    idem_asset_release(wanted);
}

// Replaces the grid.
static inline struct grid_change apply(idem_asset **grid, struct grid_edit edit) {
    idem_asset *edited = NULL;
    struct grid_change change;
    idem_error error;
    MUST(idm_grid_edit(*grid, &edit, NULL, &edited, &change, &error) == IDEM_OK, "%s", error.message);
    MUST((edited == *grid) == (change.cells == 0), "only a change makes a new grid");
    idem_asset_release(*grid);
    *grid = edited;
    return change;
}

static inline struct grid_change set_box(idem_asset **grid, struct cell_box box, uint32_t material) {
    return apply(grid, (struct grid_edit){.action = GRID_SET, .material = material, .box = box});
}

static inline struct brush *ball_brush(int dimensions, idem_fx radius, idem_vec3 at) {
    static struct brush brush;
    struct pose pose = pose_identity(dimensions);
    pose.position = at;
    idem_geometry ball = idem_ball(radius);
    MUST(idm_brush_from_geometry(&brush, dimensions, &ball, &pose, NULL) == IDEM_OK, "no brush");
    return &brush;
}

static inline void model_edit_cell(struct model *m, int index, enum grid_action action, int material,
                                   struct grid_change *change) {
    int had = m->cells[index], got = action == GRID_CARVE ? 0 : material;
    if (had == got || (action == GRID_CARVE && had == BEDROCK) || (action == GRID_FILL && had != 0)) {
        return;
    }
    idem_cell c = model_cell(m, index);
    m->cells[index] = (uint8_t)got;
    change->cells++;
    change->by_material[had] += had != 0;
    change->by_material[got] += got != 0;
    cell_box_include(&change->bounds, &(struct cell_box){{c.x, c.y, c.z}, {c.x + 1, c.y + 1, c.z + 1}});
}

static inline bool changes_agree(const struct grid_change *a, const struct grid_change *b) {
    return a->cells == b->cells && memcmp(a->by_material, b->by_material, sizeof a->by_material) == 0 &&
           memcmp(&a->bounds, &b->bounds, sizeof a->bounds) == 0;
}

// It may reach beyond the grid.
static inline struct cell_box random_box(const struct model *m, idem_random *random, int longest) {
    struct cell_box box = {{0, 0, 0}, {1, 1, 1}};
    for (int axis = 0; axis < m->dimensions; axis++) {
        int side = pick(random, 1, longest);
        box.low[axis] = pick(random, -side / 2 - 1, m->size[axis] - side / 2);
        box.high[axis] = box.low[axis] + side;
    }
    return box;
}

static inline void model_set_box(struct model *m, struct cell_box box, int material) {
    box = cell_box_overlap(&box, &(struct cell_box){{0, 0, 0}, {m->size[0], m->size[1], m->size[2]}});
    model_set(m, (idem_cell){box.low[0], box.low[1], box.low[2]},
              (idem_cell){box.high[0], box.high[1], box.high[2]}, (uint8_t)material);
}

#define SAYS(error, words) MUST(strstr((error).message, words), "\"%s\" lacks \"%s\"", (error).message, words)

#endif
