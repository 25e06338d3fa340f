// Sends each pair of solids to the code for its kinds.
#include "collision3d/contacts3.h"

#include "collision3d/patch.h"
#include "collision3d/triangle_contacts.h"

struct separation idm_separation3(const struct geometry *a, const struct geometry *b,
                                  const struct pose *b_in_a, idem_fx slop) {
    struct convex first;
    struct convex second;
    convex_init(&first, a, NULL);
    convex_init(&second, b, b_in_a);
    return idm_convex_separation(&(struct convex_pair){&first, &second, slop, IDEM_FX_MAX});
}

static void collide_convex(const struct geometry *a, const struct geometry *b, const struct pose *b_in_a,
                           struct manifold_set *set) {
    struct convex first;
    struct convex second;
    convex_init(&first, a, NULL);
    convex_init(&second, b, b_in_a);
    struct convex_pair pair = {&first, &second, set->slop, set->margin};
    if (a->kind == IDEM_BOX && b->kind == IDEM_BOX && idm_collide_boxes(&pair, set)) {
        return;
    }
    struct separation separation = idm_convex_separation(&pair);
    if (separation.distance > set->margin) {
        set->clearance = separation.distance;
    } else {
        manifold_around(&pair, &separation, set, &set->manifolds[0]);
        set->count = 1;
    }
}

struct surface_visit {
    const struct geometry *surface;
    struct triangle_contacts contacts;
};

static void visit_triangle(void *context, const struct triangle *triangle) {
    struct surface_visit *visit = context;
    if (idm_triangle_is_near(&visit->contacts, triangle)) {
        struct triangle_edge edges[3];
        idm_triangle_edges(visit->surface, triangle, edges);
        idm_collide_triangle(&visit->contacts, triangle, edges);
    }
}

static void collide_lone_facet(struct triangle_contacts *contacts, const idem_vec3 corners[3]) {
    struct triangle triangle = {{corners[0], corners[1], corners[2]}, idm_triangle_normal(corners), 0};
    if (!vec3_is_zero(triangle.normal) && idm_triangle_is_near(contacts, &triangle)) {
        struct triangle_edge open = {EDGE_OPEN, vec3_negate(triangle.normal)};
        idm_collide_triangle(contacts, &triangle, (const struct triangle_edge[]){open, open, open});
    }
}

static void collide_surface(const struct geometry *surface, const struct geometry *convex,
                            const struct pose *b_in_a, bool surface_is_b, struct manifold_set *set) {
    struct surface_visit visit;
    visit.surface = surface;
    idm_triangle_contacts_begin(&visit.contacts, convex, b_in_a, surface_is_b, set);
    if (surface->kind == GEOMETRY_FACET) {
        collide_lone_facet(&visit.contacts, surface->corners);
    } else {
        struct box_cast cast = {visit.contacts.bounds, VEC3_ZERO, FX_ONE};
        idm_visit_triangles(surface, &cast, visit_triangle, &visit);
    }
    idm_triangle_contacts_end(&visit.contacts);
}

static bool is_surface(const struct geometry *geometry) {
    return geometry->kind == GEOMETRY_FACET || geometry_is_compound(geometry);
}

void idm_collide3(const struct geometry *a, const struct geometry *b, const struct pose *b_in_a,
                  struct manifold_set *set) {
    CHECK(set->count == 0 && !(is_surface(a) && is_surface(b)));
    if (vec3_largest(b_in_a->position) > FAR_APART) {
        set->clearance = vec3_largest(b_in_a->position) - FAR_APART / 2;
    } else if (is_surface(a)) {
        collide_surface(a, b, b_in_a, false, set);
    } else if (is_surface(b)) {
        collide_surface(b, a, b_in_a, true, set);
    } else {
        collide_convex(a, b, b_in_a, set);
    }
}
