// A loose 3D field against another field, or against the triangles of a mesh, a height field or voxels.
#include "collision3d/convex.h"
#include "collision3d/triangles.h"
#include "core/scramble.h"
#include "terrain/field_patches.h"
#include "terrain/meeting.h"

#define LEAN (FX_ONE / 64) // how far a normal may lean out of a ridge's fan

struct compound_meeting {
    const struct sdf *field;
    const struct geometry *other;
    struct convex frame; // the other's pose
    struct field_patches patches;
};

// Pools keep one feature, so both go in it until the end.
static uint64_t both_features(uint64_t own, uint64_t other) {
    return own << TERRAIN_FEATURE_BITS | other;
}

static idem_vec3 half_of(const struct bounds *bounds) {
    return vec3_scale(vec3_sub(bounds->high, bounds->low), FX_ONE / 2);
}

static struct bounds reach_in_other(const struct compound_meeting *meeting, const struct pose *pose) {
    struct pose identity = pose_identity(3), inverse = pose_relative(3, pose, &identity);
    struct bounds reach =
        field_bounds_around(meeting->field, meeting->field->extent, meeting->patches.set->margin);
    return idm_bounds_at(3, &reach, &inverse);
}

// ---- Two fields: the vertices of each against the gradient of the other

struct field_pass {
    struct compound_meeting *meeting;
    const struct sdf *source, *target; // of the vertices
    bool is_reversed;                  // whether the source is the other
};

static idem_vec3 in_target(const struct field_pass *pass, idem_vec3 point) {
    const struct convex *frame = &pass->meeting->frame;
    return pass->is_reversed ? convex_place(frame, point) : convex_unplace(frame, point);
}

static bool is_near_target(void *context, const struct bounds *bounds) {
    const struct field_pass *pass = context;
    idem_vec3 half = half_of(bounds);
    return !idm_field_is_clear(pass->target, in_target(pass, vec3_add(bounds->low, half)),
                               vec3_length(half) + pass->meeting->patches.set->margin);
}

static void meet_vertex(const struct field_pass *pass, const struct field_vertex *vertex) {
    const struct convex *frame = &pass->meeting->frame;
    struct field_touch found;
    if (!idm_field_touch_point(pass->target, in_target(pass, vertex->point), pass->meeting->patches.set, 0,
                               &found)) {
        return;
    }
    idem_vec3 direction = vec3_negate(pass->is_reversed ? convex_unturn(frame, found.normal)
                                                        : convex_turn(frame, found.normal));
    struct field_touch touch = idm_vertex_touch(pass->source, vertex, direction, found.point.separation);
    if (pass->is_reversed) {
        found.point.id = ~touch.point.id;
        found.feature = both_features(found.feature, touch.feature);
        touch = found;
    } else {
        touch.feature = both_features(touch.feature, found.feature);
    }
    idm_patches_add_vertex(&pass->meeting->patches, &touch, idm_vertex_role(pass->source, vertex, direction),
                           true);
}

static void meet_vertices(void *context, const struct field_cell *cell) {
    const struct field_pass *pass = context;
    struct field_vertex vertices[3];
    for (int i = idm_cell_vertices(pass->source, cell, vertices); i-- > 0;) {
        meet_vertex(pass, &vertices[i]);
    }
}

static void meet_field(struct compound_meeting *meeting, const struct pose *pose) {
    const struct sdf *other = field_of(meeting->other->asset);
    struct field_pass passes[2] = {{meeting, meeting->field, other, false},
                                   {meeting, other, meeting->field, true}};
    struct cell_box cells[2] = {field_all_cells(meeting->field),
                                idm_field_cells_in(other, reach_in_other(meeting, pose))};
    for (int i = 0; i < 2; i++) {
        idm_field_search(passes[i].source, cells[i],
                         &(struct field_search){meet_vertices, is_near_target, &passes[i], VEC3_ZERO});
    }
}

// ---- Triangles: first the field's vertices against their faces, then their ridges against the gradient

struct facet {
    struct compound_meeting *meeting;
    idem_vec3 corners[3], normal; // in the field's frame, as are
    idem_vec3 outwards[3];        // the directions out of it across each edge
    uint64_t feature;
    idem_fx depth; // beyond which vertices behind it are not looked at

    // The ridge in hand.
    int edge;
    idem_vec3 into_neighbour;
};

// Returns false if it is far from the solid.
static bool place_facet(struct compound_meeting *meeting, const struct part *part, struct facet *facet) {
    *facet = (struct facet){.meeting = meeting,
                            .normal = convex_turn(&meeting->frame, part->normal),
                            .feature = part->feature,
                            .depth = 2 * meeting->field->mass.inner_radius + meeting->patches.set->margin};
    idem_vec3 *corners = facet->corners;
    for (int i = 0; i < 3; i++) {
        corners[i] = convex_place(&meeting->frame, part->geometry.corners[i]);
    }
    struct bounds bounds = bounds_of_triangle(corners);
    idem_vec3 half = half_of(&bounds);
    if (idm_field_is_clear(meeting->field, vec3_add(bounds.low, half),
                           vec3_length(half) + meeting->patches.set->margin)) {
        return false;
    }
    for (int i = 0; i < 3; i++) {
        facet->outwards[i] =
            idem_vec3_normalize(direction_across(vec3_sub(corners[(i + 1) % 3], corners[i]), facet->normal));
    }
    return true;
}

static bool is_over_facet(void *context, const struct bounds *bounds) {
    const struct facet *facet = context;
    const struct manifold_set *set = facet->meeting->patches.set;
    idem_vec3 half = half_of(bounds), centre = vec3_add(bounds->low, half);
    for (int i = 0; i < 3; i++) {
        if (vec3_dot(facet->outwards[i], vec3_sub(centre, facet->corners[i])) >
            vec3_dot(vec3_magnitudes(facet->outwards[i]), half) + set->slop / 64) {
            return false;
        }
    }
    idem_fx height = vec3_dot(facet->normal, vec3_sub(centre, facet->corners[0]));
    idem_fx spread = vec3_dot(vec3_magnitudes(facet->normal), half);
    return height - spread <= set->margin && height + spread >= -facet->depth;
}

// A vertex behind the facet has come through it only if the solid reaches up to it.
static bool has_come_through(const struct facet *facet, idem_vec3 point, idem_fx height) {
    const struct sdf *field = facet->meeting->field;
    return height > -facet->meeting->patches.set->slop ||
           idm_field_level(field, vec3_advance(point, facet->normal, -height)) <=
               fx_max(height, -field->cell_size) / 4;
}

static void press_vertices(void *context, const struct field_cell *cell) {
    const struct facet *facet = context;
    const struct sdf *field = facet->meeting->field;
    idem_vec3 direction = vec3_negate(facet->normal);
    struct field_vertex vertices[3];
    for (int i = idm_cell_vertices(field, cell, vertices); i-- > 0;) {
        idem_vec3 point = vertices[i].point;
        idem_fx height = vec3_dot(facet->normal, vec3_sub(point, facet->corners[0]));
        if (height <= facet->meeting->patches.set->margin &&
            is_over_facet(context, &(struct bounds){point, point}) &&
            has_come_through(facet, point, height)) {
            struct field_touch touch = idm_vertex_touch(field, &vertices[i], direction, height);
            touch.feature = both_features(touch.feature, facet->feature);
            idm_patches_add_vertex(&facet->meeting->patches, &touch,
                                   idm_vertex_role(field, &vertices[i], direction), true);
        }
    }
}

static void meet_face(void *context, const struct part *part) {
    struct facet facet;
    if (place_facet(context, part, &facet)) {
        const struct sdf *field = facet.meeting->field;
        struct bounds near =
            field_bounds_around(field, bounds_of_triangle(facet.corners), facet.meeting->patches.set->margin);
        idem_vec3 back = vec3_scale(facet.normal, -facet.depth);
        near = (struct bounds){vec3_add(near.low, vec3_min(back, VEC3_ZERO)),
                               vec3_add(near.high, vec3_max(back, VEC3_ZERO))};
        idm_field_search(field, idm_field_cells_in(field, near),
                         &(struct field_search){press_vertices, is_over_facet, &facet, VEC3_ZERO});
    }
}

// Whether a point of the other lies in a plane on which the field already bears.
static bool is_in_bearing_plane(const struct field_patches *patches, const struct field_touch *touch) {
    idem_vec3 point = vec3_advance(touch->point.on_a, touch->normal, touch->point.separation);
    for (int i = 0; i < patches->plane_count; i++) {
        const struct field_touch *plane = &patches->planes[i];
        idem_fx height =
            vec3_dot(plane->normal, vec3_sub(point, plane->point.on_a)) - plane->point.separation;
        if (fx_abs(height) <= patches->set->slop / 4) {
            return true;
        }
    }
    return false;
}

static void add_ridge_touch(void *context, const struct field_touch *found) {
    const struct facet *facet = context;
    if (vec3_dot(found->normal, facet->outwards[facet->edge]) <= LEAN &&
        vec3_dot(found->normal, facet->into_neighbour) >= -LEAN &&
        !is_in_bearing_plane(&facet->meeting->patches, found)) {
        struct field_touch touch = *found;
        touch.feature = both_features(found->feature, facet->feature);
        idm_patches_add(&facet->meeting->patches, &touch);
    }
}

// Voxels have a ridge where the cell beyond an edge is empty.
static void find_edges(const struct compound_meeting *meeting, const struct part *part,
                       struct triangle_edge edges[3]) {
    const idem_vec3 *corners = part->geometry.corners;
    if (!geometry_is_terrain(meeting->other)) {
        struct triangle triangle = {{corners[0], corners[1], corners[2]}, part->normal, part->feature};
        idm_triangle_edges(meeting->other, &triangle, edges);
        return;
    }
    for (int i = 0; i < 3; i++) {
        idem_vec3 span = vec3_sub(corners[(i + 1) % 3], corners[i]);
        idem_vec3 outwards = idem_vec3_normalize(direction_across(span, part->normal));
        idem_vec3 beyond = vec3_advance(vec3_advance(corners[i], span, FX_ONE / 2),
                                        vec3_sub(outwards, part->normal), vec3_largest(span) / 4);
        bool goes_on = idm_terrain_of(meeting->other)->contains(meeting->other, beyond);
        edges[i] = (struct triangle_edge){goes_on ? EDGE_FLAT : EDGE_CONVEX, outwards};
    }
}

static void meet_ridges(void *context, const struct part *part) {
    struct compound_meeting *meeting = context;
    struct facet facet;
    struct triangle_edge edges[3];
    if (!place_facet(meeting, part, &facet)) {
        return;
    }
    find_edges(meeting, part, edges);
    for (int i = 0; i < 3; i++) {
        if (edges[i].kind != EDGE_CONVEX && edges[i].kind != EDGE_OPEN) {
            continue;
        }
        uint32_t id = (uint32_t)scramble(part->feature, (uint64_t)i + 3);
        struct field_line line = {facet.corners[i], facet.corners[(i + 1) % 3], 0, id, NULL};
        idem_vec3 way = idem_vec3_normalize(vec3_sub(line.to, line.from));
        facet.edge = i;
        facet.into_neighbour = vec3_cross(way, convex_turn(&meeting->frame, edges[i].neighbour_normal));

        idm_field_touch_line(meeting->field, &line, meeting->patches.set, add_ridge_touch, &facet);
        struct field_touch touch;
        if (idm_field_touch_point(meeting->field, line.from, meeting->patches.set, ~id, &touch) &&
            vec3_dot(touch.normal, way) >= -LEAN) {
            add_ridge_touch(&facet, &touch);
        }
    }
}

void idm_field3_collide_compound(const struct geometry *terrain, const struct geometry *compound,
                                 const struct pose *pose, struct manifold_set *set) {
    if (vec3_largest(pose->position) > FAR_APART) {
        return;
    }
    struct compound_meeting meeting;
    meeting.field = field_of(terrain->asset);
    meeting.other = compound;
    convex_init(&meeting.frame, &(struct geometry){.kind = GEOMETRY_FACET}, pose);
    idm_patches_begin(&meeting.patches, set);
    if (compound->kind == IDEM_FIELD) {
        meet_field(&meeting, pose);
    } else {
        struct box_cast cast = {reach_in_other(&meeting, pose), VEC3_ZERO, FX_ONE};
        idm_world_geometry3.visit_parts(compound, &cast, meet_face, &meeting);
        idm_world_geometry3.visit_parts(compound, &cast, meet_ridges, &meeting);
    }
    idm_patches_end(&meeting.patches);
    for (int i = 0; i < set->count; i++) {
        set->manifolds[i].other_feature = set->manifolds[i].feature & low_bits(TERRAIN_FEATURE_BITS);
        set->manifolds[i].feature >>= TERRAIN_FEATURE_BITS;
    }
}
