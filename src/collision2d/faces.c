// The manifold between two faces: the incident face clipped to the reference face, or their nearest corners.
#include "collision2d/faces.h"

ALWAYS_INLINE idem_vec2 incident_at(const struct faces *faces, idem_fx x) {
    idem_vec2 way = vec2_sub(faces->ends[1], faces->ends[0]);
    idem_fx rise = way.y == 0 ? 0 : fx_mul_div(way.y, x - faces->ends[0].x, way.x);
    return (idem_vec2){x, faces->ends[0].y + rise};
}

ALWAYS_INLINE bool cut_incident(const struct faces *faces, idem_fx reach, idem_vec2 cut[2]) {
    idem_vec2 low = faces->ends[0];
    idem_vec2 high = faces->ends[1];
    if (high.x < -reach || low.x > faces->length + reach) {
        return false;
    }
    cut[0] = low.x < -reach ? incident_at(faces, fx_min(0, high.x)) : low;
    cut[1] = high.x > faces->length + reach ? incident_at(faces, fx_max(faces->length, low.x)) : high;
    return true;
}

bool idm_faces_cut(const struct faces *faces, idem_fx reach, idem_vec2 cut[2]) {
    return cut_incident(faces, reach, cut);
}

static wide squared_gap(const struct nearest *nearest) {
    idem_vec2 way = vec2_sub(nearest->on_incident, nearest->on_reference);
    return vec2_dot_wide(way, way);
}

static struct nearest nearer(struct nearest a, struct nearest b) {
    return wide_less(squared_gap(&b), squared_gap(&a)) ? b : a;
}

static struct nearest from_incident_end(const struct faces *faces, int end) {
    return (struct nearest){{fx_clamp(faces->ends[end].x, 0, faces->length), 0}, faces->ends[end], end};
}

static struct nearest from_reference_end(const struct faces *faces, idem_fx x) {
    idem_vec2 corner = {x, 0};
    idem_vec2 way = vec2_sub(faces->ends[1], faces->ends[0]);
    wide along = vec2_dot_wide(vec2_sub(corner, faces->ends[0]), way);
    idem_fx share = fx_clamp(idm_wide_ratio(along, vec2_dot_wide(way, way), SHARE_BITS), 0, WHOLE_SHARE);
    return (struct nearest){corner, vec2_add(faces->ends[0], vec2_share(way, share)),
                            share > WHOLE_SHARE / 2};
}

struct nearest idm_faces_nearest(const struct faces *faces) {
    struct nearest best = nearer(from_incident_end(faces, 0), from_incident_end(faces, 1));
    idem_vec2 inwards = vec2_sub(faces->ends[1 - best.end], best.on_incident);
    if (wide_sign(vec2_dot_wide(inwards, vec2_sub(best.on_incident, best.on_reference))) >= 0) {
        return best;
    }
    return nearer(best, nearer(from_reference_end(faces, 0), from_reference_end(faces, faces->length)));
}

ALWAYS_INLINE uint32_t point_id(const struct faces *faces, uint32_t of_reference, uint32_t of_incident) {
    return faces->of_b ? of_incident << 8 | of_reference : of_reference << 8 | of_incident;
}

ALWAYS_INLINE uint32_t reference_corner(const struct faces *faces, int end) {
    return corner_code(end == 0 ? faces->reference.first : faces->reference.last);
}

ALWAYS_INLINE uint32_t incident_corner(const struct faces *faces, int end) {
    return corner_code(end == 0 ? faces->incident.last : faces->incident.first);
}

// A point is a corner of one against the face of the other. Where the two corners are about level, as in a
// stack of equal boxes, it always counts as b's, so that rounding does not change its id.
ALWAYS_INLINE uint32_t face_point_id(const struct faces *faces, int end, idem_fx slop) {
    idem_fx overhang = end == 0 ? -faces->ends[0].x : faces->ends[1].x - faces->length;
    idem_fx level = slop / 2 - slop / 8;
    if (overhang > (faces->of_b ? -level : level)) {
        return point_id(faces, reference_corner(faces, end), face_code(faces->incident.face));
    }
    return point_id(faces, face_code(faces->reference.face), incident_corner(faces, end));
}

ALWAYS_INLINE enum meeting on_face(const struct faces *faces, const idem_vec2 cut[2],
                                   const struct manifold_set *set, struct manifold *manifold) {
    idem_fx radii = faces->reference_radius + faces->incident_radius;
    // Of two points in one place along the face, the higher adds nothing.
    int spare = cut[1].x - cut[0].x > 2 * leeway(set) ? -1 : cut[1].y >= cut[0].y;
    int count = 0;
    for (int end = 0; end < 2; end++) {
        idem_fx separation = cut[end].y - radii;
        if (separation <= set->margin && end != spare) {
            idem_fx height = faces->of_b ? cut[end].y - faces->incident_radius : faces->reference_radius;
            idem_vec2 on_a = faces_locate(faces, (idem_vec2){cut[end].x, height});
            manifold->points[count++] =
                (struct manifold_point){vec3_from2(on_a), separation, face_point_id(faces, end, set->slop)};
        }
    }
    manifold->normal = vec3_from2(faces->of_b ? vec2_negate(faces->normal) : faces->normal);
    manifold->feature = 0;
    manifold->point_count = count;
    return count > 0 ? MEET_ON_FACE : MEET_NOWHERE;
}

static enum meeting at_corner(const struct faces *faces, const struct manifold_set *set,
                              struct manifold *manifold) {
    int deeper = faces_deeper_end(faces);
    bool buried = faces->ends[deeper].y < -4 * leeway(set);
    struct nearest nearest = buried ? from_incident_end(faces, deeper) : idm_faces_nearest(faces);
    idem_vec2 way = vec2_sub(nearest.on_incident, nearest.on_reference);
    idem_fx radii = faces->reference_radius + faces->incident_radius;
    if (!buried && wide_less(wide_mul(radii + set->margin, radii + set->margin), vec2_dot_wide(way, way))) {
        return MEET_NOWHERE;
    }
    bool has_direction = !buried && vec2_largest(way) > leeway(set);
    idem_vec2 direction = has_direction ? idem_vec2_normalize(way) : (idem_vec2){0, FX_ONE};
    idem_vec2 outwards = faces->of_b ? vec2_negate(direction) : direction;
    idem_vec2 on_a = faces->of_b
                         ? vec2_add(nearest.on_incident, vec2_scale(outwards, faces->incident_radius))
                         : vec2_add(nearest.on_reference, vec2_scale(outwards, faces->reference_radius));
    uint32_t id = point_id(faces, reference_corner(faces, nearest.on_reference.x > faces->length / 2),
                           incident_corner(faces, nearest.end));
    manifold_of_point(manifold, faces_turn(faces, outwards), faces_locate(faces, on_a),
                      fx_min(vec2_dot(way, direction) - radii, set->margin), id);
    return buried ? MEET_BURIED : MEET_AT_CORNER;
}

enum meeting idm_faces_meet(const struct faces *faces, const struct manifold_set *set,
                            struct manifold *manifold) {
    idem_vec2 cut[2];
    if (cut_incident(faces, leeway(set), cut)) {
        // If the cut took off a corner that was clearly the lowest, that corner is nearer than the face says.
        idem_fx gap = fx_min(faces->ends[0].y, faces->ends[1].y);
        if (gap <= 0 || fx_min(cut[0].y, cut[1].y) <= gap + set->slop / 16) {
            return on_face(faces, cut, set, manifold);
        }
    }
    return at_corner(faces, set, manifold);
}

enum meeting idm_faces_press(const struct faces *faces, const struct manifold_set *set,
                             struct manifold *manifold) {
    idem_vec2 cut[2];
    return idm_faces_cut(faces, leeway(set), cut) ? on_face(faces, cut, set, manifold) : MEET_NOWHERE;
}
