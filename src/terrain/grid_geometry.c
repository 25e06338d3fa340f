// What bitmasks and voxels answer in the same way.
#include "terrain/grid_geometry.h"

struct bounds idm_grid_extent(const struct geometry *terrain) {
    const struct grid *grid = grid_of(terrain->asset);
    idem_fx high[3] = {0, 0, 0};
    for (int axis = 0; axis < grid->tree.dimensions; axis++) {
        high[axis] = grid->tree.size[axis] * grid->cell_size;
    }
    return (struct bounds){VEC3_ZERO, vec3_of(high)};
}

bool idm_grid_is_loose(const struct geometry *terrain) {
    return grid_of(terrain->asset)->loose;
}

struct part_visit {
    const struct box_cast *cast;
    part_visitor *visit;
    void *context;
};

static void visit_halves(void *context, const struct window *window, const struct cell_side *side) {
    const struct part_visit *parts = context;
    const struct grid *grid = window->grid;
    for (int half = 0; half < 2 && parts->cast->limit >= 0; half++) {
        struct side_facet facet = grid->tree.dimensions == 2 ? idm_contour_facet(window, side, half)
                                                             : idm_voxel_facet(grid, side, half);
        struct part part = {
            {.kind = GEOMETRY_FACET, .corners = facet.corners}, side_feature(grid, side, half), facet.normal};
        parts->visit(parts->context, &part);
    }
}

void idm_grid_visit_parts(const struct geometry *terrain, struct box_cast *cast, part_visitor *visit,
                          void *context) {
    idm_visit_sides_near(grid_of(terrain->asset), cast, visit_halves,
                         &(struct part_visit){cast, visit, context});
}

struct line_visit {
    line_visitor *visit;
    void *context;
};

static void draw_contour(void *context, const struct window *window, const struct cell_side *side) {
    const struct line_visit *lines = context;
    for (int half = 0; half < 2; half++) {
        struct side_facet facet = idm_contour_facet(window, side, half);
        lines->visit(lines->context, facet.corners[0], facet.corners[1]);
    }
}

// Of the two faces that meet at a crease, the one on the lower axis draws it.
static void draw_creases(void *context, const struct window *window, const struct cell_side *side) {
    const struct line_visit *lines = context;
    int axis = side->face / 2;
    idem_fx size = window->grid->cell_size;
    for (int towards = 2 * axis + 2; towards < 6; towards++) {
        struct cell_side beside = side_moved(*side, towards);
        if (window_has(window, beside) && !window_has(window, side_moved(beside, side->face))) {
            continue;
        }
        idem_fx at[3] = {side->cell[0] * size, side->cell[1] * size, side->cell[2] * size};
        at[axis] += (side->face & 1) * size;
        at[towards / 2] += (towards & 1) * size;
        idem_vec3 from = vec3_of(at);
        at[3 - axis - towards / 2] += size;
        lines->visit(lines->context, from, vec3_of(at));
    }
}

void idm_grid_outline(const struct geometry *terrain, line_visitor *visit, void *context) {
    const struct grid *grid = grid_of(terrain->asset);
    idm_visit_sides_in(grid, &grid->solid_bounds, grid->tree.dimensions == 2 ? draw_contour : draw_creases,
                       &(struct line_visit){visit, context});
}

void idm_grid_mass(const struct geometry *terrain, struct mass_properties *properties) {
    *properties = grid_of(terrain->asset)->mass;
}

static struct piece piece_of(const struct grid *grid, const struct merged_box *box) {
    idem_fx half[3] = {0, 0, 0};
    idem_fx middle[3] = {0, 0, 0};
    for (int axis = 0; axis < grid->tree.dimensions; axis++) {
        half[axis] = (box->high[axis] - box->low[axis]) * grid->cell_size / 2;
        middle[axis] = box->low[axis] * grid->cell_size + half[axis];
    }
    struct cell_side first = {{box->low[0], box->low[1], box->low[2]}, 0};
    return (struct piece){
        {.kind = IDEM_BOX, .half_extents = vec3_of(half)}, vec3_of(middle), side_feature(grid, &first, 0)};
}

void idm_grid_visit_pieces(const struct geometry *terrain, const struct bounds *near, piece_visitor *visit,
                           void *context) {
    const struct grid *grid = grid_of(terrain->asset);
    int last_axis = grid->tree.dimensions - 1;
    int32_t low[3] = {0, 0, 0};
    int32_t high[3] = {0, 0, 0};
    for (int axis = 0; axis <= last_axis; axis++) {
        low[axis] = cell_at(fx_max(vec3_at(near->low, axis), 0) - 1, grid->cell_size, grid->tree.size[axis]);
        high[axis] = cell_at(vec3_at(near->high, axis), grid->cell_size, grid->tree.size[axis]);
    }
    for (uint32_t i = 0; i < grid->box_count && grid->boxes[i].low[last_axis] <= high[last_axis]; i++) {
        const struct merged_box *box = &grid->boxes[i];
        bool touches = true;
        for (int axis = 0; axis <= last_axis; axis++) {
            touches = touches && box->low[axis] <= high[axis] && box->high[axis] > low[axis];
        }
        if (touches) {
            struct piece piece = piece_of(grid, box);
            visit(context, &piece);
        }
    }
}

uint64_t idm_grid_feature_cell(const struct geometry *terrain, uint64_t feature) {
    return feature / features_a_cell(grid_of(terrain->asset));
}

void idm_grid_feature_material(const struct geometry *terrain, uint64_t feature, idem_material *material) {
    const struct grid *grid = grid_of(terrain->asset);
    struct cell_box all = cell_box_of_size(grid->tree.size);
    if (grid->material_count == 0 || idm_grid_feature_cell(terrain, feature) >= cell_box_volume(&all)) {
        return;
    }
    int32_t index = (int32_t)idm_grid_feature_cell(terrain, feature);
    int32_t row = index / all.high[0];
    const idem_cell_material *own = grid_material(
        grid, chunks_value(&grid->tree, index % all.high[0], row % all.high[1], row / all.high[1]));
    if (own) {
        *material = own->surface;
    }
}
