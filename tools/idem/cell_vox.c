// Places the models of a MagicaVoxel file by its scene graph, in one upright grid that just holds them.
#include "guard.h"
#include "vox.h"

#include <stdlib.h>

// Nodes may be shared, so a small file could otherwise ask for endless work.
enum { DEEPEST_GRAPH = 256, MOST_VISITS = 1 << 18, MOST_VOXELS_PLACED = 1 << 28 };

typedef struct placement {
    const vox_model *model;
    vox_transform transform;
} placement;

typedef struct layout {
    vox_file file;
    buffer placements;
    uint64_t visits, voxels;
    int64_t low[3], high[3]; // the first and last cells, in the file's axes
} layout;

#define REFUSE(plan, offset, ...) fail_at_offset((plan)->file.problem, (plan)->file.path, offset, __VA_ARGS__)

// ---- Placing

static vox_transform combine(const vox_transform *outer, const vox_transform *inner) {
    vox_transform both;
    for (int i = 0; i < 3; i++) {
        int from = outer->axis[i];
        both.axis[i] = inner->axis[from];
        both.sign[i] = outer->sign[i] * inner->sign[from];
        both.shift[i] = outer->sign[i] * inner->shift[from] + outer->shift[i];
    }
    return both;
}

// A model turns about the low corner of its middle voxel.
static int64_t placed_coordinate(const placement *where, int axis, int64_t coordinate) {
    int64_t from_middle = coordinate - where->model->size[where->transform.axis[axis]] / 2;
    return where->transform.shift[axis] + (where->transform.sign[axis] > 0 ? from_middle : -1 - from_middle);
}

static bool place(layout *plan, placement where, size_t offset) {
    uint64_t cells = 1;
    for (int axis = 0; axis < 3; axis++) {
        int64_t side = where.model->size[where.transform.axis[axis]];
        int64_t low = placed_coordinate(&where, axis, where.transform.sign[axis] > 0 ? 0 : side - 1);
        if (plan->placements.size == 0 || low < plan->low[axis])
            plan->low[axis] = low;
        if (plan->placements.size == 0 || low + side - 1 > plan->high[axis])
            plan->high[axis] = low + side - 1;
        if (plan->high[axis] - plan->low[axis] >= IDEM_VOXELS_MAX_SIDE)
            return REFUSE(plan, offset, "the models spread over more than %d cells along %c",
                          IDEM_VOXELS_MAX_SIDE, "xyz"[axis]);
        cells *= (uint64_t)(plan->high[axis] - plan->low[axis] + 1);
    }
    if (cells > IDEM_GRID_MAX_CELLS)
        return REFUSE(plan, offset, "the models spread over more than %d cells", IDEM_GRID_MAX_CELLS);
    if (are_too_many_cells(cells))
        return fail(plan->file.problem, EXIT_OVER_LIMIT, "%s: the models spread over more than --max cells",
                    plan->file.path);
    plan->voxels += where.model->voxel_count;
    buffer_append(&plan->placements, &where, sizeof where);
    return plan->voxels <= MOST_VOXELS_PLACED ||
           REFUSE(plan, offset, "the scene graph places more than %d voxels", MOST_VOXELS_PLACED);
}

// ---- The scene graph

static int compare_ids(const void *a, const void *b) {
    uint32_t first = ((const vox_node *)a)->id, second = ((const vox_node *)b)->id;
    return (first > second) - (first < second);
}

static bool sort_by_id(layout *plan, buffer *list, const char *what) {
    vox_node *nodes = (void *)list->bytes;
    size_t count = list->size / sizeof *nodes;
    if (count > 0)
        qsort(nodes, count, sizeof *nodes, compare_ids);
    for (size_t i = 1; i < count; i++) {
        if (nodes[i].id == nodes[i - 1].id)
            return REFUSE(plan, nodes[i].offset, "there are two %ss with the id %u", what, nodes[i].id);
    }
    return true;
}

static const vox_node *find(const buffer *list, uint32_t id) {
    const vox_node wanted = {.id = id};
    return list->size ? bsearch(&wanted, list->bytes, list->size / sizeof wanted, sizeof wanted, compare_ids)
                      : NULL;
}

static bool place_shape(layout *plan, const vox_node *shape, const vox_transform *transform) {
    if (shape->child_count == 0)
        return true;
    uint32_t index = load_u32(shape->children);
    if (index >= plan->file.models.size / sizeof(vox_model))
        return REFUSE(plan, shape->offset, "there is no model %u", index);
    const vox_model *models = (const void *)plan->file.models.bytes;
    return place(plan, (placement){&models[index], *transform}, shape->offset);
}

// `offset` is that of whatever refers to the node.
static bool visit(layout *plan, uint32_t id, size_t offset, const vox_transform *outer, int depth) {
    const vox_node *node = find(&plan->file.nodes, id);
    if (!node)
        return REFUSE(plan, offset, "the scene graph has no node %u", id);
    if (depth > DEEPEST_GRAPH || ++plan->visits > MOST_VISITS)
        return REFUSE(plan, offset, "the scene graph has a loop, or is too deep or too large");
    const vox_node *layer = find(&plan->file.layers, node->layer);
    if (node->hidden || (layer && layer->hidden))
        return true;
    vox_transform transform = combine(outer, &node->transform);
    if (node->is_shape)
        return place_shape(plan, node, &transform);
    for (size_t i = 0; i < node->child_count; i++) {
        if (!visit(plan, load_u32(node->children + 4 * i), node->offset, &transform, depth + 1))
            return false;
    }
    return true;
}

// Without a scene graph, several models are the frames of an animation.
static bool lay_out(layout *plan) {
    const vox_model *first = (const void *)plan->file.models.bytes;
    if (plan->file.nodes.size == 0)
        return place(plan, (placement){first, VOX_IDENTITY}, first->offset);
    size_t offset = ((const vox_node *)(const void *)plan->file.nodes.bytes)->offset;
    return sort_by_id(plan, &plan->file.nodes, "node") && sort_by_id(plan, &plan->file.layers, "layer") &&
           visit(plan, 0, offset, &VOX_IDENTITY, 0) &&
           (plan->placements.size > 0 || REFUSE(plan, offset, "the scene graph shows no model"));
}

// ---- The grid

static void paint(const layout *plan, const placement *where, const uint8_t *materials, cell_file *grid) {
    for (size_t i = 0; i < where->model->voxel_count; i++) {
        const uint8_t *voxel = where->model->voxels + 4 * i;
        int64_t at[3];
        for (int axis = 0; axis < 3; axis++)
            at[axis] = placed_coordinate(where, axis, voxel[where->transform.axis[axis]]);
        int64_t x = at[0] - plan->low[0], y = at[2] - plan->low[2], z = plan->high[1] - at[1];
        size_t cell = (size_t)(x + grid->extent.x * (y + grid->extent.y * z));
        if (materials)
            grid->cells[cell] = materials[voxel[3]];
        else
            set_bit(grid->bits, cell);
    }
}

static void fill_grid(const layout *plan, const uint8_t *materials, cell_file *grid) {
    int32_t sides[3];
    for (int axis = 0; axis < 3; axis++)
        sides[axis] = (int32_t)(plan->high[axis] - plan->low[axis] + 1);
    grid->extent = (idem_cell){sides[0], sides[2], sides[1]};
    if (materials)
        grid->cells = allocate_zeroed(cell_count(grid->extent), 1);
    else
        grid->bits = allocate_zeroed(cell_count(grid->extent) / 8 + 1, 1);
    const placement *placements = (const void *)plan->placements.bytes;
    for (size_t i = 0; i < plan->placements.size / sizeof *placements; i++)
        paint(plan, &placements[i], materials, grid);
}

bool cells_from_vox(const char *path, const buffer *bytes, const uint8_t *materials, cell_file *grid,
                    failure *problem) {
    *grid = (cell_file){.bits = NULL};
    layout plan = {.file = {.path = path, .problem = problem}};
    bool is_sound = vox_read_chunks(&plan.file, bytes) && lay_out(&plan);
    if (is_sound)
        fill_grid(&plan, materials, grid);
    buffer_free(&plan.placements);
    buffer_free(&plan.file.models);
    buffer_free(&plan.file.nodes);
    buffer_free(&plan.file.layers);
    return is_sound;
}
