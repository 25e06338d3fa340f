// A convex shape at a pose, as the searches for contacts see it: a core, and a radius that rounds it.
//
// The core of a ball is a point and that of a capsule a segment. The other kinds are all core. A `toward` may
// have any length.
#ifndef IDEM_COLLISION3D_CONVEX_H
#define IDEM_COLLISION3D_CONVEX_H

#include "collision3d/direction.h"
#include "collision3d/hull.h"

struct convex {
    int kind;
    bool turned; // whether the axes may differ from those of the frame
    idem_fx radius;
    idem_vec3 half_extents; // of the core, unless it is a hull or a facet
    const struct hull *hull;
    const idem_vec3 *corners; // of a facet
    idem_vec3 facet_normal;   // needed only for manifolds
    idem_vec3 position;
    struct mat3 axes;
};

// A flat face, by its plane. Boxes number theirs as in hull.h, and a cylinder's caps are 0 and 1.
struct convex_face {
    int index;
    idem_vec3 normal, point;
};

// An edge, or the axis of something round.
struct segment {
    idem_vec3 from, to;
    idem_fx radius;
};

// A null pose leaves it in its own frame.
ALWAYS_INLINE void convex_init(struct convex *convex, const struct geometry *geometry,
                               const struct pose *pose) {
    bool cylinder = geometry->kind == IDEM_CYLINDER;
    idem_fx girth = cylinder ? geometry->radius : 0;
    convex->kind = geometry->kind;
    convex->turned = pose != NULL && geometry->kind != IDEM_BALL;
    convex->radius = cylinder ? 0 : geometry->radius;
    convex->half_extents = geometry->kind == IDEM_BOX ? geometry->half_extents
                                                      : (idem_vec3){girth, geometry->half_length, girth};
    convex->hull = geometry->kind == IDEM_HULL ? hull_of(geometry->asset) : NULL;
    convex->corners = geometry->corners;
    convex->facet_normal = VEC3_ZERO;
    convex->position = pose != NULL ? pose->position : VEC3_ZERO;
    convex->axes = convex->turned ? mat3_from_quat(pose->rotation.spatial)
                                  : (struct mat3){{FX_ONE, 0, 0}, {0, FX_ONE, 0}, {0, 0, FX_ONE}};
}

ALWAYS_INLINE idem_vec3 convex_axis(const struct convex *convex, int axis) {
    return axis == 0 ? convex->axes.x : axis == 1 ? convex->axes.y : convex->axes.z;
}

// From its own frame to the one that it is posed in, and back.

ALWAYS_INLINE idem_vec3 convex_turn(const struct convex *convex, idem_vec3 v) {
    return convex->turned ? mat3_apply(&convex->axes, v) : v;
}

ALWAYS_INLINE idem_vec3 convex_unturn(const struct convex *convex, idem_vec3 v) {
    return convex->turned ? mat3_unapply(&convex->axes, v) : v;
}

ALWAYS_INLINE idem_vec3 convex_place(const struct convex *convex, idem_vec3 point) {
    return vec3_add(convex->position, convex_turn(convex, point));
}

ALWAYS_INLINE idem_vec3 convex_unplace(const struct convex *convex, idem_vec3 point) {
    return convex_unturn(convex, vec3_sub(point, convex->position));
}

// A point well inside, in its own frame.
static inline idem_vec3 convex_own_centre(const struct convex *convex) {
    if (convex->kind == GEOMETRY_FACET) {
        idem_vec3 sum = vec3_add(vec3_add(convex->corners[0], convex->corners[1]), convex->corners[2]);
        return (idem_vec3){sum.x / 3, sum.y / 3, sum.z / 3};
    }
    return convex->kind == IDEM_HULL ? convex->hull->centroid : VEC3_ZERO;
}

static inline idem_vec3 convex_centre(const struct convex *convex) {
    bool centred = convex->kind != IDEM_HULL && convex->kind != GEOMETRY_FACET;
    return centred ? convex->position : convex_place(convex, convex_own_centre(convex));
}

// The axis of a capsule or a cylinder, or the centre of a ball.
static inline struct segment convex_spine(const struct convex *convex) {
    idem_vec3 half = vec3_scale(convex->axes.y, convex->half_extents.y);
    return (struct segment){vec3_sub(convex->position, half), vec3_add(convex->position, half),
                            convex->radius + convex->half_extents.x};
}

// The farthest point of the core, with both vectors in its own frame.
idem_vec3 idm_convex_own_support(const struct convex *convex, idem_vec3 toward);

ALWAYS_INLINE idem_vec3 convex_support(const struct convex *convex, idem_vec3 toward) {
    return convex_place(convex, idm_convex_own_support(convex, convex_unturn(convex, toward)));
}

// How far the shape is above a plane.
static inline idem_fx convex_height(const struct convex *convex, idem_vec3 normal, idem_vec3 on_plane) {
    return vec3_dot(normal, vec3_sub(convex_support(convex, vec3_negate(normal)), on_plane)) - convex->radius;
}

// The room between the two along a unit normal, which is at most their distance.
static inline idem_fx convex_gap(const struct convex *a, const struct convex *b, idem_vec3 normal) {
    return convex_height(b, normal, convex_support(a, normal)) - a->radius;
}

// The face that looks most nearly that way, of those at the farthest point; a facet has only its front.
// Returns false where the shape is round.
bool idm_convex_face(const struct convex *convex, idem_vec3 toward, struct convex_face *face);

// The most level edge at the farthest point, or the spine of something round.
struct segment idm_convex_edge(const struct convex *convex, idem_vec3 toward);

// The same, but moved from the spine to the surface, towards a unit vector.
struct segment idm_convex_surface_line(const struct convex *convex, idem_vec3 unit);

idem_vec3 idm_segment_nearest(const struct segment *segment, idem_vec3 point);
void idm_segments_nearest(const struct segment *a, const struct segment *b, idem_vec3 *on_a, idem_vec3 *on_b);

#endif
