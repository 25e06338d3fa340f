// The contacts of one convex shape with a surface that is given a triangle at a time, in the surface's frame.
//
// Begin; then for each triangle that touches `bounds`, collide it if it is near; then end.
#ifndef IDEM_COLLISION3D_TRIANGLE_CONTACTS_H
#define IDEM_COLLISION3D_TRIANGLE_CONTACTS_H

#include "collision3d/convex.h"
#include "collision3d/point_pool.h"
#include "collision3d/triangles.h"

#define MAX_HELD_CONTACTS 32
#define MAX_SUPPORT_PLANES 16

// A contact that waits to be compared with those of the other triangles.
struct held_contact {
    struct manifold manifold;
    idem_fx distance;
    bool is_last_resort; // it has the face's normal only because the true one belongs to a neighbour
};

// The plane of a contact, which the whole shape is above, or no further below than that contact is deep.
struct support_plane {
    idem_vec3 normal, point;
};

struct triangle_contacts {
    struct bounds bounds; // of the shape and the margin

    struct manifold_set *set;
    struct convex convex;
    idem_vec3 centre;
    struct bounds own_bounds; // as `bounds`, in the shape's frame
    bool surface_is_b;
    struct convex surface; // its pose in the shape's frame, if it is b

    struct point_pools pools;
    int held_count, plane_count;
    struct held_contact held[MAX_HELD_CONTACTS];
    struct support_plane planes[MAX_SUPPORT_PLANES];
};

// The pose is that of b in a's frame, as for `collide`. The set is empty.
void idm_triangle_contacts_begin(struct triangle_contacts *contacts, const struct geometry *convex,
                                 const struct pose *b_in_a, bool surface_is_b, struct manifold_set *set);

// A quick test that needs no neighbours. It also turns away triangles that have the shape's centre behind
// them.
bool idm_triangle_is_near(const struct triangle_contacts *contacts, const struct triangle *triangle);

void idm_collide_triangle(struct triangle_contacts *contacts, const struct triangle *triangle,
                          const struct triangle_edge edges[3]);

// Completes the set, and turns it to run from a to b in a's frame.
void idm_triangle_contacts_end(struct triangle_contacts *contacts);

#endif
