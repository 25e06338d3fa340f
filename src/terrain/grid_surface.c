// A chunk's contour or triangles, for drawing.
#include "idem/grid_surface.h"

#include "core/error.h"
#include "terrain/grid_geometry.h"

struct listing {
    void *items;
    size_t capacity, count;
};

static void list_segments(void *context, const struct window *window, const struct cell_side *side) {
    struct listing *listing = context;
    idem_contour_segment *segments = listing->items;
    for (int half = 0; half < 2; half++, listing->count++) {
        if (listing->count < listing->capacity) {
            struct side_facet facet = idm_contour_facet(window, side, half);
            segments[listing->count] = (idem_contour_segment){
                vec3_xy(facet.corners[0]), vec3_xy(facet.corners[1]), side_feature(window->grid, side, half),
                side_material(window->grid, side)};
        }
    }
}

static void list_triangles(void *context, const struct window *window, const struct cell_side *side) {
    struct listing *listing = context;
    idem_voxel_triangle *triangles = listing->items;
    for (int half = 0; half < 2; half++, listing->count++) {
        if (listing->count < listing->capacity) {
            struct side_facet facet = idm_voxel_facet(window->grid, side, half);
            triangles[listing->count] =
                (idem_voxel_triangle){{facet.corners[0], facet.corners[1], facet.corners[2]},
                                      side_feature(window->grid, side, half),
                                      side_material(window->grid, side)};
        }
    }
}

static idem_status find_chunk(const struct grid *grid, idem_cell chunk, struct cell_box *box,
                              idem_error *error) {
    int32_t side = chunk_side(grid->tree.dimensions);
    const int32_t at[3] = {chunk.x, chunk.y, chunk.z};
    for (int axis = 0; axis < 3; axis++) {
        int32_t last = (grid->tree.size[axis] - 1) / side;
        if (at[axis] < 0 || at[axis] > last) {
            return FAIL(error, IDEM_INVALID, "chunk.%c is %ld, outside 0 to %ld", "xyz"[axis], (long)at[axis],
                        (long)last);
        }
        box->low[axis] = at[axis] * side;
        box->high[axis] = box->low[axis] + side;
    }
    return IDEM_OK;
}

static idem_status list_chunk(int dimensions, const idem_asset *grid, idem_cell chunk, struct listing listing,
                              size_t *count, idem_error *error) {
    TRY(require(grid, "grid", error));
    TRY(require(count, "count", error));
    if (listing.capacity > 0) {
        TRY(require(listing.items, dimensions == 2 ? "segments" : "triangles", error));
    }
    if (!asset_is_grid(grid) || grid_of(grid)->tree.dimensions != dimensions) {
        return FAIL(error, IDEM_INVALID, "grid is not %s",
                    dimensions == 2 ? "a bitmask" : "a grid of voxels");
    }
    struct cell_box box;
    TRY(find_chunk(grid_of(grid), chunk, &box, error));
    idm_visit_sides_in(grid_of(grid), &box, dimensions == 2 ? list_segments : list_triangles, &listing);
    *count = listing.count;
    return IDEM_OK;
}

idem_status idem_bitmask_chunk_contour(const idem_asset *grid, idem_cell chunk,
                                       idem_contour_segment *segments, size_t capacity, size_t *count,
                                       idem_error *error) {
    return list_chunk(2, grid, chunk, (struct listing){segments, capacity, 0}, count, error);
}

idem_status idem_voxels_chunk_triangles(const idem_asset *grid, idem_cell chunk,
                                        idem_voxel_triangle *triangles, size_t capacity, size_t *count,
                                        idem_error *error) {
    return list_chunk(3, grid, chunk, (struct listing){triangles, capacity, 0}, count, error);
}
