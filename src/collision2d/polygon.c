// Any convex geometry as a polygon with a radius, and the search for the face that best parts two of them.
#include "collision2d/polygon.h"

#include "collision2d/assets.h"

#define NO_GAP (-IDEM_FX_MAX)

static int block_corners(struct block block, struct polygon_room *room) {
    idem_vec2 half = block.half;
    int count = half.x > 0 ? 4 : half.y > 0 ? 2 : 1;
    room->corners[0] = (idem_vec2){half.x, -half.y};
    room->corners[1] = half;
    room->corners[2] = (idem_vec2){-half.x, half.y};
    room->corners[3] = vec2_negate(half);
    room->normals[0] = (idem_vec2){FX_ONE, 0};
    room->normals[1] = count == 4 ? (idem_vec2){0, FX_ONE} : (idem_vec2){-FX_ONE, 0};
    room->normals[2] = (idem_vec2){-FX_ONE, 0};
    room->normals[3] = (idem_vec2){0, -FX_ONE};
    return count;
}

static struct polygon in_own_frame(const struct geometry *convex, struct polygon_room *room) {
    if (convex->kind == IDEM_HULL) {
        const struct hull2 *hull = hull2_of(convex);
        return (struct polygon){hull->count, 0, vec3_xy(hull->mass.centroid), hull->corners, hull->normals};
    }
    if (convex->kind == GEOMETRY_FACET) {
        idem_vec2 from = vec3_xy(convex->corners[0]);
        idem_vec2 to = vec3_xy(convex->corners[1]);
        room->corners[0] = to;
        room->corners[1] = from;
        room->normals[0] = left_normal(from, to);
        room->normals[1] = vec2_negate(room->normals[0]);
        idem_vec2 middle = {(from.x + to.x) / 2, (from.y + to.y) / 2};
        return (struct polygon){2, 0, middle, room->corners, room->normals};
    }
    struct block block = block_of(convex);
    return (struct polygon){block_corners(block, room), block.radius, {0, 0}, room->corners, room->normals};
}

struct polygon idm_polygon(const struct geometry *convex, const struct place *place,
                           struct polygon_room *room) {
    struct polygon own = in_own_frame(convex, room);
    if (place == NULL) {
        return own;
    }
    for (int i = 0; i < own.count; i++) {
        room->corners[i] = place_apply(place, own.corners[i]);
        room->normals[i] = rot2_apply(place->rotation, own.normals[i]);
    }
    return (struct polygon){own.count, own.radius, place_apply(place, own.centre), room->corners,
                            room->normals};
}

// The face of `own` with the widest gap to `other`, if that is wider than `bar`; otherwise face -1.
static struct axis widest_gap(const struct polygon *own, const struct polygon *other, idem_fx bar,
                              idem_fx enough) {
    struct axis best = {bar, -1, false};
    int face_count = own->count > 1 ? own->count : 0;
    for (int i = 0; i < face_count; i++) {
        idem_fx gap = polygon_gap(other, own->corners[i], own->normals[i], best.gap);
        if (gap > best.gap) {
            best = (struct axis){gap, i, false};
            if (gap > enough) {
                break;
            }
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
    struct axis of_b = widest_gap(b, a, of_a.gap + bias, enough);
    of_b.of_b = true;
    return of_b.face >= 0 ? of_b : of_a;
}

static int after(const struct polygon *polygon, int index) {
    return index + 1 == polygon->count ? 0 : index + 1;
}

static int before(const struct polygon *polygon, int index) {
    return (index == 0 ? polygon->count : index) - 1;
}

// Whether a neighbouring face, with its far corner, carries a face on so straight that rounding could
// mistake one for the other.
static bool continues(const struct polygon *polygon, int face, int neighbour, int corner, idem_fx slop) {
    idem_vec2 normal = polygon->normals[face];
    if (vec2_largest(vec2_sub(normal, polygon->normals[neighbour])) > FX_ONE / 64) {
        return false;
    }
    idem_vec2 way = vec2_sub(polygon->corners[corner], polygon->corners[face]);
    return -vec2_dot(way, normal) <= slop / 4096 + vec2_largest(way) / (1 << 28);
}

// A side of a hull may be in several pieces, whose corners are out of line only by their rounding.
static struct side whole_side(const struct polygon *polygon, int face, idem_fx slop) {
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

static int facing(const struct polygon *polygon, idem_vec2 normal) {
    int best = 0;
    wide least = vec2_dot_wide(polygon->normals[0], normal);
    for (int i = 1; i < polygon->count; i++) {
        wide alike = vec2_dot_wide(polygon->normals[i], normal);
        if (wide_less(alike, least)) {
            least = alike;
            best = i;
        }
    }
    return best;
}

void idm_polygons_faces(const struct polygon *a, const struct polygon *b, struct axis axis, idem_fx slop,
                        struct faces *faces) {
    const struct polygon *reference = axis.of_b ? b : a;
    const struct polygon *incident = axis.of_b ? a : b;
    faces->of_b = axis.of_b;
    faces->normal = reference->normals[axis.face];
    faces->reference = whole_side(reference, axis.face, slop);
    faces->incident = whole_side(incident, facing(incident, faces->normal), slop);
    faces->reference_radius = reference->radius;
    faces->incident_radius = incident->radius;
    faces->origin = reference->corners[faces->reference.first];
    faces->length = faces_measure(faces, reference->corners[faces->reference.last]).x;
    faces->ends[0] = faces_measure(faces, incident->corners[faces->incident.last]);
    faces->ends[1] = faces_measure(faces, incident->corners[faces->incident.first]);
}
