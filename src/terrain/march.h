// A ray's way through a lattice, from cell to cell across their faces, after Amanatides and Woo.
//
// Crossings are ordered exactly, and by their axes where they coincide, so no ray slips through an edge or a
// corner. A ray that runs along a plane of the lattice is in the cells above it.
#ifndef IDEM_TERRAIN_MARCH_H
#define IDEM_TERRAIN_MARCH_H

#include "terrain/sides.h"

// At the fraction distance / speed of the ray.
struct plane_crossing {
    idem_fx distance, speed;
    int axis;
};

struct march {
    int dimensions;
    idem_fx cell_size;
    int32_t size[3];
    idem_fx origin[3], way[3]; // from the lattice's low corner
    int32_t cell[3];
    struct plane_crossing last; // its speed is 0 in the cell that the ray starts in
};

// Goes to the ray's first cell in a lattice that has `extra` more cells than the grid along each axis, and
// starts `offset` before it. This and the next return false where the ray or the lattice ends.
bool idm_march_begin(struct march *march, const struct grid *grid, int32_t extra, idem_fx offset,
                     idem_vec3 origin, idem_vec3 translation);

// Goes to the first cell beyond a box that holds the present one; or, for null, to the next cell.
bool idm_march_leave(struct march *march, const struct cell_box *box);

// A coordinate of the last crossing.
idem_fx idm_march_position(const struct march *march, int axis);

#endif
