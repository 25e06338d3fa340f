// Makes a surface of triangles feel like one piece.
//
// Alone, a triangle would stop a shape at each of its edges. Two rules prevent that. A normal other than the
// face's is allowed only at a ridge or a border. And since a corner knows too few of its neighbours for that
// rule, such contacts are held back: one that is under the plane of a deeper contact takes that plane's
// normal.
#include "collision3d/triangle_contacts.h"

#include "collision3d/patch.h"

// How far a normal may lean past a neighbour's, since the searches find it no better on a curved shape.
#define LEAN_SINE (FX_ONE >> 8)

static idem_vec3 extremes_of(const struct convex *convex, idem_fx sign, idem_fx margin) {
    idem_fx more = sign * (convex->radius + margin);
    return (idem_vec3){convex_support(convex, vec3_on_axis(0, sign * FX_ONE)).x + more,
                       convex_support(convex, vec3_on_axis(1, sign * FX_ONE)).y + more,
                       convex_support(convex, vec3_on_axis(2, sign * FX_ONE)).z + more};
}

static struct bounds bounds_of(const struct convex *convex, idem_fx margin) {
    return (struct bounds){extremes_of(convex, -1, margin), extremes_of(convex, 1, margin)};
}

static struct bounds own_bounds_of(const struct geometry *geometry, idem_fx margin) {
    struct convex convex;
    convex_init(&convex, geometry, NULL);
    if (convex.kind == IDEM_HULL) {
        return bounds_of(&convex, margin);
    }
    idem_fx more = convex.radius + margin;
    idem_vec3 high = vec3_add(convex.half_extents, vec3_splat(more));
    return (struct bounds){vec3_negate(high), high};
}

void idm_triangle_contacts_begin(struct triangle_contacts *contacts, const struct geometry *convex,
                                 const struct pose *b_in_a, bool surface_is_b, struct manifold_set *set) {
    struct pose pose = *b_in_a;
    if (surface_is_b) {
        convex_init(&contacts->surface, &(struct geometry){.kind = GEOMETRY_FACET}, b_in_a);
        pose.position = convex_unplace(&contacts->surface, VEC3_ZERO);
        pose.rotation.spatial = quat_inverse(b_in_a->rotation.spatial);
    }
    convex_init(&contacts->convex, convex, &pose);
    contacts->set = set;
    contacts->surface_is_b = surface_is_b;
    contacts->centre = convex_centre(&contacts->convex);
    contacts->bounds = bounds_of(&contacts->convex, set->margin);
    contacts->own_bounds = own_bounds_of(convex, set->margin);
    contacts->pools.count = 0;
    contacts->held_count = 0;
    contacts->plane_count = 0;
}

bool idm_triangle_is_near(const struct triangle_contacts *contacts, const struct triangle *triangle) {
    const idem_vec3 *corners = triangle->corners;
    if (wide_sign(vec3_dot_wide(triangle->normal, vec3_sub(contacts->centre, corners[0]))) < 0) {
        return false;
    }
    const struct convex *convex = &contacts->convex;
    for (int axis = 0; axis < 3 && convex->turned; axis++) {
        idem_vec3 along = convex_axis(convex, axis);
        idem_fx first = vec3_dot(along, vec3_sub(corners[0], convex->position));
        idem_fx second = vec3_dot(along, vec3_sub(corners[1], convex->position));
        idem_fx third = vec3_dot(along, vec3_sub(corners[2], convex->position));
        if (fx_min(fx_min(first, second), third) > vec3_at(contacts->own_bounds.high, axis) ||
            fx_max(fx_max(first, second), third) < vec3_at(contacts->own_bounds.low, axis)) {
            return false;
        }
    }
    return convex_height(convex, triangle->normal, corners[0]) <= contacts->set->margin;
}

static void label(struct manifold *manifold, uint64_t feature) {
    uint32_t salt = (uint32_t)((feature + 1) * UINT64_C(0x9E3779B97F4A7C15) >> 32);
    manifold->feature = feature;
    for (int i = 0; i < manifold->point_count; i++) {
        manifold->points[i].id ^= salt;
    }
}

static bool is_under(const struct triangle_contacts *contacts, const struct support_plane *plane,
                     idem_vec3 point) {
    return vec3_dot(plane->normal, vec3_sub(point, plane->point)) <= face_preference(contacts->set->slop);
}

static void add_plane(struct triangle_contacts *contacts, idem_vec3 normal, idem_vec3 point) {
    for (int i = 0; i < contacts->plane_count; i++) {
        const struct support_plane *plane = &contacts->planes[i];
        if (vec3_largest(vec3_sub(plane->normal, normal)) <= EDGE_FLAT_SINE &&
            is_under(contacts, plane, point)) {
            return;
        }
    }
    if (contacts->plane_count < MAX_SUPPORT_PLANES) {
        contacts->planes[contacts->plane_count++] = (struct support_plane){normal, point};
    }
}

static const struct support_plane *plane_over(const struct triangle_contacts *contacts,
                                              const struct manifold *manifold) {
    for (int i = 0; i < contacts->plane_count; i++) {
        int under = 0;
        while (under < manifold->point_count &&
               is_under(contacts, &contacts->planes[i], manifold->points[under].on_a)) {
            under++;
        }
        if (under == manifold->point_count) {
            return &contacts->planes[i];
        }
    }
    return NULL;
}

// Slides a point of a round side around the spine, to where that side is lowest.
static idem_vec3 lowest_beside(const struct convex *convex, idem_vec3 point, idem_vec3 normal) {
    struct convex_face face;
    if (idm_convex_face(convex, vec3_negate(normal), &face)) {
        return point;
    }
    idem_vec3 own = idm_convex_own_support(convex, convex_unturn(convex, vec3_negate(normal)));
    own.y = fx_clamp(convex_unplace(convex, point).y, -convex->half_extents.y, convex->half_extents.y);
    return vec3_advance(convex_place(convex, own), normal, -convex->radius);
}

// The points still bear weight, as when a plank lies across two ridges, but no longer stand in the way. One
// that slides round to a side's lowest line comes no nearer for that, and far from the surface it must touch
// to count: or a log across one ridge would be propped up on either side of it.
static void bend(const struct triangle_contacts *contacts, struct manifold *manifold, idem_vec3 normal) {
    int kept = 0;
    for (int i = 0; i < manifold->point_count; i++) {
        struct manifold_point point = manifold->points[i];
        idem_vec3 on_b = vec3_advance(point.on_a, manifold->normal, point.separation);
        idem_vec3 lowest = lowest_beside(&contacts->convex, on_b, normal);
        idem_fx separation = vec3_dot(normal, vec3_sub(lowest, point.on_a));
        bool has_slid = !vec3_equal(lowest, on_b);
        separation = has_slid ? fx_max(separation, point.separation) : separation;
        idem_vec3 on_a = vec3_advance(lowest, normal, -separation);
        bool is_far = vec3_largest(vec3_sub(on_a, point.on_a)) > 2 * contacts->set->slop;
        if (separation <= (has_slid && is_far ? 0 : contacts->set->margin)) {
            manifold->points[kept++] = (struct manifold_point){on_a, separation, point.id};
        }
    }
    manifold->normal = normal;
    manifold->point_count = kept;
}

static idem_vec3 deepest_point(const struct manifold *manifold) {
    const struct manifold_point *best = &manifold->points[0];
    for (int i = 1; i < manifold->point_count; i++) {
        best = manifold->points[i].separation < best->separation ? &manifold->points[i] : best;
    }
    return best->on_a;
}

static void release(struct triangle_contacts *contacts, struct held_contact *held) {
    struct manifold *manifold = &held->manifold;
    const struct support_plane *plane = plane_over(contacts, manifold);
    if (plane == NULL) {
        if (!held->is_last_resort) {
            add_plane(contacts, manifold->normal, deepest_point(manifold));
        }
    } else if (held->is_last_resort) {
        if (vec3_largest(vec3_sub(plane->normal, manifold->normal)) > LEAN_SINE) {
            return;
        }
    } else if (contacts->convex.kind == IDEM_BALL) {
        return;
    } else {
        bend(contacts, manifold, plane->normal);
    }
    if (manifold->point_count > 0) {
        idm_pools_add(&contacts->pools, manifold, contacts->set);
    }
}

// The deepest first, and last resorts last.
static bool goes_before(const struct held_contact *a, const struct held_contact *b) {
    return a->is_last_resort != b->is_last_resort ? b->is_last_resort : a->distance < b->distance;
}

static void release_all(struct triangle_contacts *contacts) {
    while (contacts->held_count > 0) {
        struct held_contact *next = &contacts->held[0];
        for (int i = 1; i < contacts->held_count; i++) {
            next = goes_before(&contacts->held[i], next) ? &contacts->held[i] : next;
        }
        release(contacts, next);
        *next = contacts->held[--contacts->held_count];
    }
}

static void hold(struct triangle_contacts *contacts, const struct held_contact *held) {
    if (contacts->held_count == MAX_HELD_CONTACTS) {
        release_all(contacts);
    }
    contacts->held[contacts->held_count++] = *held;
}

static bool is_ridge(const struct triangle_edge *edge) {
    return edge->kind == EDGE_CONVEX || edge->kind == EDGE_OPEN;
}

// Whether the whole surface, and not just this triangle, could have that normal at that point.
static bool is_real(const struct triangle *triangle, const struct triangle_edge edges[3],
                    const struct separation *separation, idem_fx slop) {
    const idem_vec3 *corners = triangle->corners;
    if (vec3_dot(separation->normal, triangle->normal) < -FX_RATIO(7, 10)) {
        return false;
    }
    int lowest = 0;
    for (int i = 0; i < 3; i++) {
        if (vec3_largest(vec3_sub(separation->point, corners[i])) <= slop / 64) {
            return is_ridge(&edges[i]) || is_ridge(&edges[(i + 2) % 3]);
        }
        if (wide_sign(vec3_dot_wide(separation->normal, vec3_sub(corners[i], corners[lowest]))) < 0) {
            lowest = i;
        }
    }
    int edge = (lowest + 1) % 3;
    idem_vec3 into_neighbour =
        direction_across(vec3_sub(corners[(edge + 1) % 3], corners[edge]), edges[edge].neighbour_normal);
    return is_ridge(&edges[edge]) && rough_height(into_neighbour, separation->normal) <= 2 * LEAN_SINE;
}

// What the triangle's face alone makes of the shape.
struct face_contact {
    struct manifold manifold;
    idem_fx least;  // of its separations
    idem_fx height; // of the whole shape over the plane
};

static bool has_lowest_point(const struct face_contact *face, idem_fx slop) {
    return face->least <= face->height + face_preference(slop);
}

static void add_face_contact(struct triangle_contacts *contacts, const struct face_contact *face) {
    if (has_lowest_point(face, contacts->set->slop)) {
        add_plane(contacts, face->manifold.normal, face->manifold.points[0].on_a);
    }
    idm_pools_add(&contacts->pools, &face->manifold, contacts->set);
}

// Whether a point under the face is deeper than it is far from a ridge, or beyond that ridge.
static bool is_nearer_a_ridge(const struct triangle *triangle, const struct triangle_edge edges[3],
                              const struct manifold_point *point) {
    for (int i = 0; i < 3; i++) {
        idem_vec3 from = triangle->corners[i], span = vec3_sub(triangle->corners[(i + 1) % 3], from);
        if (is_ridge(&edges[i]) && vec3_dot(idem_vec3_normalize(direction_across(span, triangle->normal)),
                                            vec3_sub(point->on_a, from)) > point->separation) {
            return true;
        }
    }
    return false;
}

// Whether the face is surely the way out of a triangle that has a ridge. A shape that only grazes the ridge
// from beside it would otherwise be pushed out through the face, by far more than it overlaps.
static bool is_plainly_on(const struct triangle *triangle, const struct triangle_edge edges[3],
                          const struct face_contact *face, idem_fx slop) {
    if (face->least >= -face_preference(slop)) {
        return has_lowest_point(face, slop);
    }
    for (int i = 0; i < face->manifold.point_count; i++) {
        const struct manifold_point *point = &face->manifold.points[i];
        if (point->separation <= face->height + face_preference(slop) &&
            !is_nearer_a_ridge(triangle, edges, point)) {
            return true;
        }
    }
    return false;
}

// For a shape that may be beside the triangle or under it, rather than on it.
static void collide_with_care(struct triangle_contacts *contacts, const struct convex_pair *pair,
                              const struct triangle *triangle, const struct triangle_edge edges[3],
                              const struct face_contact *face) {
    struct separation separation = idm_convex_separation(pair);
    idem_fx distance = separation.distance;
    if (distance > pair->limit) {
        return;
    }
    bool has_points = face->manifold.point_count > 0;
    if (has_points && gap_will_do(face->height, distance, pair->slop) &&
        face->least <= distance + face_preference(pair->slop)) {
        add_face_contact(contacts, face);
    } else if (is_real(triangle, edges, &separation, pair->slop)) {
        struct held_contact held = {.distance = distance};
        manifold_around(pair, &separation, contacts->set, &held.manifold);
        label(&held.manifold, triangle->feature);
        hold(contacts, &held);
    } else if (has_points && face->least >= 4 * fx_min(distance, 0) - 2 * pair->slop) {
        hold(contacts, &(struct held_contact){face->manifold, face->least, true});
    }
}

void idm_collide_triangle(struct triangle_contacts *contacts, const struct triangle *triangle,
                          const struct triangle_edge edges[3]) {
    const struct manifold_set *set = contacts->set;
    struct convex facet;
    convex_init(&facet, &(struct geometry){.kind = GEOMETRY_FACET, .corners = triangle->corners}, NULL);
    facet.facet_normal = triangle->normal;
    struct convex_pair pair = {&facet, &contacts->convex, set->slop, set->margin};

    struct face_contact face;
    struct convex_face plane = {0, triangle->normal, triangle->corners[0]};
    face.least = idm_face_manifold(&pair, &plane, false, set, &face.manifold);
    face.height = convex_height(&contacts->convex, plane.normal, plane.point);
    label(&face.manifold, triangle->feature);

    bool is_inner = !is_ridge(&edges[0]) && !is_ridge(&edges[1]) && !is_ridge(&edges[2]);
    if (face.manifold.point_count == 0) {
        if (!is_inner) {
            collide_with_care(contacts, &pair, triangle, edges, &face);
        }
    } else if (face.least >= -2 * set->slop &&
               (is_inner || is_plainly_on(triangle, edges, &face, set->slop))) {
        add_face_contact(contacts, &face);
    } else {
        collide_with_care(contacts, &pair, triangle, edges, &face);
    }
}

static void turn_round(const struct convex *surface, struct manifold *manifold) {
    for (int i = 0; i < manifold->point_count; i++) {
        struct manifold_point *point = &manifold->points[i];
        point->on_a = convex_place(surface, vec3_advance(point->on_a, manifold->normal, point->separation));
    }
    manifold->normal = vec3_negate(convex_turn(surface, manifold->normal));
}

void idm_triangle_contacts_end(struct triangle_contacts *contacts) {
    release_all(contacts);
    idm_pools_empty(&contacts->pools, contacts->set);
    for (int i = 0; i < contacts->set->count && contacts->surface_is_b; i++) {
        turn_round(&contacts->surface, &contacts->set->manifolds[i]);
    }
}
