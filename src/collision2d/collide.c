// Manifolds for every pair of 2D geometries.
#include "collision2d/assets.h"
#include "collision2d/measure.h"
#include "collision2d/pairs.h"

static void collide_polygons(const struct geometry *a, const struct geometry *b, const struct place *b_in_a,
                             struct manifold_set *set) {
    struct polygon_room a_room;
    struct polygon_room b_room;
    struct polygon first = idm_polygon(a, NULL, &a_room);
    struct polygon second = idm_polygon(b, b_in_a, &b_room);
    idem_fx radii = first.radius + second.radius;
    struct axis axis = idm_polygons_axis(&first, &second, leeway(set), radii + set->margin);
    if (axis.gap > radii + set->margin) {
        set->clearance = axis.gap - radii;
        return;
    }
    struct faces faces;
    idm_polygons_faces(&first, &second, axis, set->slop, &faces);
    faces_collide(&faces, axis.gap, set);
    if (first.count == 1 || second.count == 1) {
        set->manifolds[0].points[0].id = 0; // a ball's one point lasts as it rolls around a corner
    }
}

struct chain_meeting {
    const struct chain *chain;
    struct polygon polygon;
    struct manifold_set *set;
};

static void meet_segment(void *context, uint32_t index) {
    struct chain_meeting *meeting = context;
    struct segment segment = idm_chain_segment(meeting->chain, index);
    idm_collide_segment(&segment, &meeting->polygon, meeting->set);
}

static void collide_chain(const struct chain *chain, const struct geometry *convex, const struct place *place,
                          struct manifold_set *set) {
    struct polygon_room room;
    struct chain_meeting meeting = {chain, idm_polygon(convex, place, &room), set};
    idem_fx reach = meeting.polygon.radius + set->margin;
    struct box_cast cast = {idm_points2_bounds(meeting.polygon.corners, meeting.polygon.count, reach),
                            VEC3_ZERO, 0};
    idm_bvh_visit(&chain->bvh, &cast, meet_segment, &meeting);
}

// Turns manifolds that were found from b to a, in b's frame, into those from a to b in a's.
static void reverse_manifolds(struct manifold_set *set, const struct place *a_in_b) {
    for (int i = 0; i < set->count; i++) {
        struct manifold *manifold = &set->manifolds[i];
        idem_vec2 normal = vec3_xy(manifold->normal);
        for (int j = 0; j < manifold->point_count; j++) {
            struct manifold_point *point = &manifold->points[j];
            idem_vec2 twin = vec2_add(vec3_xy(point->on_a), vec2_scale(normal, point->separation));
            point->on_a = vec3_from2(rot2_unapply(a_in_b->rotation, vec2_sub(twin, a_in_b->position)));
        }
        manifold->normal = vec3_from2(vec2_negate(rot2_unapply(a_in_b->rotation, normal)));
    }
}

static void collide_in_frame(const struct geometry *a, const struct geometry *b, const struct place *b_in_a,
                             struct manifold_set *set) {
    if (a->kind == IDEM_CHAIN) {
        collide_chain(chain_of(a), b, b_in_a, set);
    } else {
        collide_polygons(a, b, b_in_a, set);
    }
}

void idm_collide2(const struct geometry *a, const struct geometry *b, const struct pose *b_in_a,
                  struct manifold_set *set) {
    CHECK(set->count == 0 && (a->kind != IDEM_CHAIN || b->kind != IDEM_CHAIN));
    struct place place = place_of(b_in_a);
    set->clearance = 0;
    if (vec2_largest(place.position) > FAR_APART) {
        set->clearance = FAR_APART / 2;
    } else if (is_block(a) && is_block(b)) {
        struct block first = block_of(a);
        struct block second = block_of(b);
        idm_collide_blocks(&first, &second, &place, set);
    } else if (b->kind == IDEM_CHAIN || (b->kind == IDEM_HULL && is_block(a))) {
        // An asset stays in its own frame, where its corners are ready.
        struct place a_in_b = place_inverse(&place);
        collide_in_frame(b, a, &a_in_b, set);
        reverse_manifolds(set, &a_in_b);
    } else {
        collide_in_frame(a, b, &place, set);
    }
}
