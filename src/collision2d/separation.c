// The signed distance between two convex things in the plane.
#include "collision2d/pairs.h"
#include "collision2d/polygon.h"

#define FAR_SHIFT 3 // what is far apart is measured at an eighth of its size

// As struct separation, between the polygons without their radii.
struct gap {
    idem_fx distance;
    idem_vec2 normal, point;
};

static struct gap between_points(idem_vec2 a, idem_vec2 b) {
    idem_vec2 way = vec2_sub(b, a);
    return (struct gap){vec2_length(way),
                        vec2_equal(a, b) ? (idem_vec2){0, FX_ONE} : idem_vec2_normalize(way), a};
}

// A length that was measured with a rounded normal, less the share by which that is longer than 1. Across a
// thousand kilometres it would show.
static idem_fx true_length(idem_fx length, idem_vec2 normal) {
    int64_t excess = wide_saturate(wide_sub(vec2_dot_wide(normal, normal), wide_mul(FX_ONE, FX_ONE)));
    return length - wide_narrow(wide_mul(length, excess), 65);
}

// From the reference face's frame to a's.
static struct gap in_frame_of_a(const struct faces *faces, const struct polygon *a, struct nearest nearest,
                                struct gap gap) {
    gap.distance = true_length(gap.distance, faces->normal);
    gap.normal = faces_turn(faces, faces->of_b ? vec2_negate(gap.normal) : gap.normal);
    if (faces->of_b) {
        // From a's own corner, which is exact however far away the reference face is.
        idem_vec2 corner = a->corners[nearest.end == 0 ? faces->incident.last : faces->incident.first];
        idem_vec2 rest = vec2_sub(nearest.on_incident, faces->ends[nearest.end]);
        gap.point = vec2_add(corner, faces_turn(faces, rest));
    } else {
        gap.point = faces_locate(faces, nearest.on_reference);
    }
    return gap;
}

static struct gap over_face(const struct faces *faces, const struct polygon *a) {
    int deeper = faces_deeper_end(faces);
    idem_vec2 lowest = {fx_clamp(faces->ends[deeper].x, 0, faces->length), faces->ends[deeper].y};
    struct nearest nearest = {{lowest.x, 0}, lowest, deeper};
    return in_frame_of_a(faces, a, nearest, (struct gap){.distance = lowest.y, .normal = {0, FX_ONE}});
}

static bool is_nearest_over_face(const struct faces *faces, idem_fx rounding) {
    idem_fx lowest = faces->ends[faces_deeper_end(faces)].y;
    idem_vec2 cut[2];
    return idm_faces_cut(faces, rounding, cut) &&
           (lowest <= 0 || fx_min(cut[0].y, cut[1].y) <= lowest + rounding);
}

static struct gap between_polygons(const struct polygon *a, const struct polygon *b, idem_fx slop) {
    if (a->count == 1 && b->count == 1) {
        return between_points(a->corners[0], b->corners[0]);
    }
    struct faces faces;
    idm_polygons_faces(a, b, idm_polygons_axis(a, b, 0, IDEM_FX_MAX), slop, &faces);
    struct gap by_face = over_face(&faces, a);
    idem_fx rounding = slop / 4096;
    if (is_nearest_over_face(&faces, rounding)) {
        return by_face;
    }
    struct nearest nearest = idm_faces_nearest(&faces);
    struct gap by_corner =
        in_frame_of_a(&faces, a, nearest, between_points(nearest.on_reference, nearest.on_incident));
    // Between corners that all but touch, rounding can point the normal into a face, where it parts nothing.
    idem_fx parting = polygon_gap(b, by_corner.point, by_corner.normal) +
                      polygon_gap(a, by_corner.point, vec2_negate(by_corner.normal));
    return true_length(parting, by_corner.normal) >= by_face.distance - rounding ? by_corner : by_face;
}

static idem_vec2 shrunk(idem_vec2 point) {
    return (idem_vec2){fx_round_shift(point.x, FAR_SHIFT), fx_round_shift(point.y, FAR_SHIFT)};
}

static void shrink(struct polygon *polygon, idem_vec2 offset, struct polygon_room *room) {
    for (int i = 0; i < polygon->count; i++) {
        room->corners[i] = vec2_add(shrunk(polygon->corners[i]), offset);
    }
    polygon->corners = room->corners;
}

struct separation idm_separation2(const struct geometry *a, const struct geometry *b,
                                  const struct pose *b_in_a, idem_fx slop) {
    struct place place = place_of(b_in_a);
    idem_vec2 position = place.position;
    bool is_far = vec2_largest(position) > FAR_APART;
    int64_t scale = is_far ? 1 << FAR_SHIFT : 1;
    if (is_far) {
        place.position = (idem_vec2){0, 0};
    }
    struct polygon_room a_room;
    struct polygon_room b_room;
    struct polygon first = idm_polygon(a, NULL, &a_room);
    struct polygon second = idm_polygon(b, &place, &b_room);
    if (is_far) {
        shrink(&first, (idem_vec2){0, 0}, &a_room);
        shrink(&second, (idem_vec2){position.x / scale, position.y / scale}, &b_room);
    }
    struct gap gap = between_polygons(&first, &second, slop);
    idem_vec2 point = {gap.point.x * scale, gap.point.y * scale};
    wide distance = wide_sub(wide_mul(gap.distance, scale), wide_from(first.radius + second.radius));
    return (struct separation){wide_saturate(distance), vec3_from2(gap.normal),
                               vec3_from2(vec2_add(point, vec2_scale(gap.normal, first.radius)))};
}
