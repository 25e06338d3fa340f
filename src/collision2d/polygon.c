// Any convex geometry as a polygon with a radius, and the search for the face that best parts two of them.
#include "collision2d/polygon.h"

#include "collision2d/assets.h"

#define NO_GAP (-IDEM_FX_MAX) // below any gap

static struct polygon from_block(struct block block, const struct place *place, struct polygon_room *room) {
    idem_vec2 centre = place != NULL ? place->position : (idem_vec2){0, 0};
    struct polygon polygon = {1, block.radius, centre, room->corners, room->normals};
    idem_vec2 x_axis =
        place != NULL ? (idem_vec2){place->rotation.cos, place->rotation.sin} : (idem_vec2){FX_ONE, 0};
    room->corners[0] = centre;
    room->normals[0] = x_axis;
    if (block.half.y == 0) {
        return polygon;
    }
    idem_vec2 y_axis = vec2_left(x_axis);
    idem_vec2 across = vec2_scale(x_axis, block.half.x);
    idem_vec2 along = vec2_scale(y_axis, block.half.y);
    polygon.count = block.half.x > 0 ? 4 : 2;
    room->corners[0] = vec2_add(centre, vec2_sub(across, along));
    room->corners[1] = vec2_add(centre, vec2_add(across, along));
    room->corners[2] = vec2_sub(centre, vec2_sub(across, along));
    room->corners[3] = vec2_sub(centre, vec2_add(across, along));
    room->normals[1] = polygon.count == 4 ? y_axis : vec2_negate(x_axis);
    room->normals[2] = vec2_negate(x_axis);
    room->normals[3] = vec2_negate(y_axis);
    return polygon;
}

static struct polygon from_hull(const struct hull2 *hull) {
    return (struct polygon){hull->count, 0, vec3_xy(hull->mass.centroid), hull->corners, hull->normals};
}

static struct polygon from_facet(idem_vec2 from, idem_vec2 to, struct polygon_room *room) {
    room->corners[0] = to;
    room->corners[1] = from;
    room->normals[0] = left_normal(from, to);
    room->normals[1] = vec2_negate(room->normals[0]);
    idem_vec2 middle = {(from.x + to.x) / 2, (from.y + to.y) / 2};
    return (struct polygon){2, 0, middle, room->corners, room->normals};
}

struct polygon idm_polygon(const struct geometry *convex, const struct place *place,
                           struct polygon_room *room) {
    if (is_block(convex)) {
        return from_block(block_of(convex), place, room);
    }
    struct polygon own = convex->kind == IDEM_HULL
                             ? from_hull(hull2_of(convex))
                             : from_facet(vec3_xy(convex->corners[0]), vec3_xy(convex->corners[1]), room);
    if (place == NULL) {
        return own;
    }
    struct place to = *place;
    for (int i = 0; i < own.count; i++) {
        room->corners[i] = place_apply(&to, own.corners[i]);
        room->normals[i] = rot2_apply(to.rotation, own.normals[i]);
    }
    return (struct polygon){own.count, 0, place_apply(&to, own.centre), room->corners, room->normals};
}

static int after(const struct polygon *polygon, int index) {
    return index + 1 == polygon->count ? 0 : index + 1;
}

static int before(const struct polygon *polygon, int index) {
    return (index == 0 ? polygon->count : index) - 1;
}

ALWAYS_INLINE wide height_over(const struct polygon *polygon, int face, idem_vec2 point) {
    return vec2_dot_wide(vec2_sub(point, polygon->corners[face]), polygon->normals[face]);
}

// The face of `own` with the widest gap to `other`, if that is wider than `bar`; otherwise face -1.
//
// No face's gap is wider than the height of any one corner over it. So the face that looks at the other's
// centre goes first, and the corner that is nearest to it rules out most of the rest.
static struct axis widest_gap(const struct polygon *own, const struct polygon *other, idem_fx bar,
                              idem_fx enough) {
    struct axis best = {bar, -1, false};
    if (own->count == 1) {
        return best;
    }
    idem_vec2 backwards = vec2_sub(own->centre, other->centre);
    int face = lowest_along(own->normals, own->count, backwards);
    idem_vec2 nearest = {0, 0};
    for (int i = 0; i < own->count && best.gap <= enough; i++, face = after(own, face)) {
        if (i == 0 || wide_less(wide_mul(best.gap, FX_ONE), height_over(own, face, nearest))) {
            idem_vec2 corner = other->corners[lowest_along(other->corners, other->count, own->normals[face])];
            idem_fx gap = fx_from_wide(height_over(own, face, corner));
            nearest = i == 0 || gap > best.gap ? corner : nearest;
            best = gap > best.gap ? (struct axis){gap, face, false} : best;
        }
    }
    return best;
}

struct axis idm_polygons_axis(const struct polygon *a, const struct polygon *b, idem_fx bias,
                              idem_fx enough) {
    struct axis of_a = widest_gap(a, b, NO_GAP, enough);
    if (of_a.gap > enough) {
        return of_a;
    }
    struct axis of_b = widest_gap(b, a, of_a.gap, enough);
    of_b.of_b = true;
    if (of_b.face < 0 || (of_b.gap <= of_a.gap + bias &&
                          of_b.face == lowest_along(b->normals, b->count, a->normals[of_a.face]))) {
        return of_a;
    }
    return of_b;
}

// Whether a neighbouring face, with its far corner, carries a face on so straight that rounding could
// mistake one for the other.
ALWAYS_INLINE bool continues(const struct polygon *polygon, int face, int neighbour, int corner,
                             idem_fx slop) {
    idem_vec2 normal = polygon->normals[face];
    if (vec2_largest(vec2_sub(normal, polygon->normals[neighbour])) > FX_ONE / 64) {
        return false;
    }
    idem_vec2 way = vec2_sub(polygon->corners[corner], polygon->corners[face]);
    return -vec2_dot(way, normal) <= slop / 4096 + vec2_largest(way) / (1 << 28);
}

// A side of a hull may be in several pieces, whose corners are out of line only by their rounding.
ALWAYS_INLINE struct side whole_side(const struct polygon *polygon, int face, idem_fx slop) {
    struct side side = {face, face, after(polygon, face)};
    if (polygon->count < 3) {
        return side;
    }
    for (int i = 2;
         i < polygon->count && continues(polygon, face, side.last, after(polygon, side.last), slop); i++) {
        side.last = after(polygon, side.last);
    }
    for (int i = 2; i < polygon->count; i++) {
        int previous = before(polygon, side.first);
        if (previous == side.last || !continues(polygon, face, previous, previous, slop)) {
            break;
        }
        side.first = previous;
    }
    side.face = side.first;
    return side;
}

void idm_polygons_faces(const struct polygon *a, const struct polygon *b, struct axis axis, idem_fx slop,
                        struct faces *faces) {
    const struct polygon *reference = axis.of_b ? b : a;
    const struct polygon *incident = axis.of_b ? a : b;
    faces->of_b = axis.of_b;
    faces->normal = reference->normals[axis.face];
    faces->reference = whole_side(reference, axis.face, slop);
    faces->incident =
        whole_side(incident, lowest_along(incident->normals, incident->count, faces->normal), slop);
    faces->reference_radius = reference->radius;
    faces->incident_radius = incident->radius;
    faces->origin = reference->corners[faces->reference.first];
    faces->length = faces_measure(faces, reference->corners[faces->reference.last]).x;
    faces->ends[0] = faces_measure(faces, incident->corners[faces->incident.last]);
    faces->ends[1] = faces_measure(faces, incident->corners[faces->incident.first]);
}
