// The geometry of voxels: their triangles, their inside and their rays.
#include "terrain/grid_geometry.h"
#include "terrain/march.h"

struct side_facet idm_voxel_facet(const struct grid *grid, const struct cell_side *side, int half) {
    idem_fx size = grid->cell_size;
    int axis = side->face / 2;
    idem_fx at[3] = {side->cell[0] * size, side->cell[1] * size, side->cell[2] * size};
    at[axis] += (side->face & 1) * size;
    struct side_facet facet = {.corners = {vec3_of(at)}, .normal = face_normal(side->face)};
    bool diagonal_is_last = (side->face & 1) != half;
    at[(axis + 1 + half) % 3] += size;
    facet.corners[diagonal_is_last ? 1 : 2] = vec3_of(at);
    at[(axis + 2 - half) % 3] += size;
    facet.corners[diagonal_is_last ? 2 : 1] = vec3_of(at);
    return facet;
}

int idm_voxel_half(const struct grid *grid, const struct cell_side *side, idem_vec3 point) {
    int u = (side->face / 2 + 1) % 3;
    int v = (side->face / 2 + 2) % 3;
    return vec3_at(point, u) - side->cell[u] * grid->cell_size <
           vec3_at(point, v) - side->cell[v] * grid->cell_size;
}

// A point on a face, an edge or a corner is in each of the cells that share it.
static bool contains(const struct geometry *terrain, idem_vec3 point) {
    const struct grid *grid = grid_of(terrain->asset);
    int32_t first[3], last[3];
    for (int axis = 0; axis < 3; axis++) {
        last[axis] = cell_at(vec3_at(point, axis), grid->cell_size, grid->tree.size[axis]);
        first[axis] = last[axis] - (last[axis] * grid->cell_size == vec3_at(point, axis));
    }
    for (int32_t z = first[2]; z <= last[2]; z++) {
        for (int32_t y = first[1]; y <= last[1]; y++) {
            for (int32_t x = first[0]; x <= last[0]; x++) {
                if (chunks_value(&grid->tree, x, y, z) != 0) {
                    return true;
                }
            }
        }
    }
    return false;
}

static struct ray_hit hit_at(const struct grid *grid, const struct march *march) {
    const struct plane_crossing *last = &march->last;
    struct cell_side side = {{march->cell[0], march->cell[1], march->cell[2]},
                             2 * last->axis + (march->way[last->axis] < 0)};
    idem_vec3 point = {idm_march_position(march, 0), idm_march_position(march, 1),
                       idm_march_position(march, 2)};
    return (struct ray_hit){fx_div(last->distance, last->speed), point, face_normal(side.face),
                            side_feature(grid, &side, idm_voxel_half(grid, &side, point))};
}

static bool ray(const struct geometry *terrain, idem_vec3 origin, idem_vec3 translation,
                struct ray_hit *hit) {
    const struct grid *grid = grid_of(terrain->asset);
    struct march march;
    const int32_t *cell = march.cell;
    for (bool goes_on = idm_march_begin(&march, grid, 0, 0, origin, translation); goes_on;) {
        int level;
        struct chunk_block block = chunks_find(&grid->tree, cell[0], cell[1], cell[2], &level);
        uint32_t index = chunk_index(3, cell[0], cell[1], cell[2]);
        if (chunk_word(block, index >> 6) >> (index & 63) & 1) {
            if (march.last.speed != 0) {
                *hit = hit_at(grid, &march);
            }
            return march.last.speed != 0;
        }
        if (block.asset) {
            goes_on = idm_march_leave(&march, NULL);
        } else {
            struct cell_box empty = block_around(3, level, cell);
            goes_on = idm_march_leave(&march, &empty);
        }
    }
    return false;
}

const struct terrain_functions idm_voxel_terrain = {SHARED_GRID_FUNCTIONS, .contains = contains, .ray = ray,
                                                    .collide = idm_voxels_collide};
