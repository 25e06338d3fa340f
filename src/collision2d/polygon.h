// Any convex geometry as a polygon with a radius, and the search for the face that best parts two of them.
#ifndef IDEM_COLLISION2D_POLYGON_H
#define IDEM_COLLISION2D_POLYGON_H

#include "collision2d/faces.h"
#include "idem/assets2.h"

// Counter-clockwise, and face i starts at corner i. A ball has one corner and no face; a capsule and a
// segment have two of each.
struct polygon {
    int count;
    idem_fx radius;
    idem_vec2 centre;
    const idem_vec2 *corners, *normals;
};

// Where a polygon's corners and normals are kept, unless they are an asset's own.
struct polygon_room {
    idem_vec2 corners[IDEM_HULL2_MAX_CORNERS], normals[IDEM_HULL2_MAX_CORNERS];
};

// A null place leaves it in its own frame.
struct polygon idm_polygon(const struct geometry *convex, const struct place *place,
                           struct polygon_room *room);

// The first of the points that are lowest in a direction.
ALWAYS_INLINE int lowest_along(const idem_vec2 *points, int count, idem_vec2 direction) {
    int best = 0;
    wide least = vec2_dot_wide(points[0], direction);
    for (int i = 1; i < count; i++) {
        wide height = vec2_dot_wide(points[i], direction);
        bool lower = wide_less(height, least);
        best = lower ? i : best;
        least = lower ? height : least;
    }
    return best;
}

// How far the corners are in front of a line.
static inline idem_fx polygon_gap(const struct polygon *polygon, idem_vec2 point, idem_vec2 normal) {
    idem_vec2 lowest = polygon->corners[lowest_along(polygon->corners, polygon->count, normal)];
    return vec2_dot(vec2_sub(lowest, point), normal);
}

// A face, and how far the other polygon's corners are in front of it.
struct axis {
    idem_fx gap;
    int face;
    bool of_b;
};

// The face with the widest gap, or the first with a gap beyond `enough`. Of two that look at each other, b's
// must be better by more than `bias`. At least one of the polygons has faces.
struct axis idm_polygons_axis(const struct polygon *a, const struct polygon *b, idem_fx bias, idem_fx enough);

// The axis's face, and the other polygon's face that looks most squarely at it.
void idm_polygons_faces(const struct polygon *a, const struct polygon *b, struct axis axis, idem_fx slop,
                        struct faces *faces);

#endif
