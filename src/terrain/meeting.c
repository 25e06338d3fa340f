// Chooses which of two geometries finds their manifolds, and collides loose terrain as its convex pieces.
#include "terrain/meeting.h"

#include "core/scramble.h"
#include "terrain/grid_geometry.h"

#define MANY_BOXES 8

struct facet_bounds {
    int corner_count;
    struct bounds bounds;
};

static void include_facet(void *context, const struct part *part) {
    struct facet_bounds *found = context;
    for (int i = 0; i < found->corner_count; i++) {
        found->bounds = bounds_with(found->bounds, part->geometry.corners[i]);
    }
}

bool idm_bound_facets(int dimensions, const struct geometry *compound, struct box_cast cast,
                      struct bounds *bounds) {
    const idem_vec3 most = {IDEM_FX_MAX, IDEM_FX_MAX, IDEM_FX_MAX};
    struct facet_bounds found = {dimensions, {most, vec3_negate(most)}};
    world_geometry(dimensions)->visit_parts(compound, &cast, include_facet, &found);
    *bounds = found.bounds;
    return !bounds_are_empty(found.bounds);
}

void idm_reverse_manifolds(struct manifold_set *set, const struct pose *b_in_a, bool has_two_features) {
    for (int i = 0; i < set->count; i++) {
        struct manifold *manifold = &set->manifolds[i];
        for (int j = 0; j < manifold->point_count; j++) {
            struct manifold_point *point = &manifold->points[j];
            idem_vec3 twin = vec3_add(point->on_a, vec3_scale(manifold->normal, point->separation));
            point->on_a = pose_apply(set->dimensions, b_in_a, twin);
        }
        manifold->normal = vec3_negate(rotate(set->dimensions, &b_in_a->rotation, manifold->normal));
        if (has_two_features) {
            uint64_t feature = manifold->feature;
            manifold->feature = manifold->other_feature;
            manifold->other_feature = feature;
        }
    }
}

struct piece_meeting {
    const struct geometry *terrain, *other;
    const struct pose *other_in_terrain;
    struct manifold_set *set;
    bool is_limited; // to the pieces that come near these bounds in the other's frame
    struct bounds limit;
    struct pose terrain_in_other;
};

struct cover_search {
    idem_vec3 point;
    bool is_covered;
};

static void look_for_cover(void *context, const struct piece *piece) {
    struct cover_search *search = context;
    idem_vec3 offset = vec3_sub(search->point, piece->offset);
    idem_vec3 beyond = vec3_sub(vec3_magnitudes(offset), piece->geometry.half_extents);
    search->is_covered |= beyond.x <= 0 && beyond.y <= 0 && beyond.z <= 0;
}

// Whether more of the grid lies just beyond a point on one of its boxes.
static bool is_box_covered(const struct piece_meeting *meeting, const struct piece *box, idem_vec3 point,
                           idem_vec3 normal) {
    idem_vec3 half = box->geometry.half_extents;
    bool is_flat = meeting->set->dimensions == 2;
    idem_fx inset = fx_min(meeting->set->slop, fx_min(fx_min(half.x, half.y), is_flat ? half.x : half.z) / 4);
    idem_vec3 inner = vec3_sub(half, (idem_vec3){inset, inset, is_flat ? 0 : inset});
    idem_vec3 inside = vec3_min(vec3_max(point, vec3_negate(inner)), inner);
    idem_vec3 outside = vec3_add(inside, vec3_scale(normal, 2 * inset));
    struct cover_search search = {vec3_add(box->offset, outside), false};
    idm_terrain_of(meeting->terrain)
        ->visit_pieces(meeting->terrain, &(struct bounds){search.point, search.point}, look_for_cover,
                       &search);
    return search.is_covered;
}

// The same for a piece of a 2D field.
static bool is_hull_covered(const struct piece_meeting *meeting, const struct piece *hull, idem_vec3 point,
                            idem_vec3 normal) {
    struct mass_properties own;
    idm_world_geometry2.mass(&hull->geometry, &own);
    idem_fx inset = fx_min(meeting->set->slop, own.inner_radius / 4);
    idem_vec3 inside = vec3_add(point, vec3_scale(idem_vec3_normalize(vec3_sub(own.centroid, point)), inset));
    idem_vec3 outside = vec3_add(inside, vec3_scale(normal, 2 * inset));
    return idm_terrain_of(meeting->terrain)->contains(meeting->terrain, vec3_add(hull->offset, outside));
}

// Whether a shallow manifold lies on a face that other pieces cover: a seam, which nothing may catch on.
static bool is_on_seam(const struct piece_meeting *meeting, const struct piece *piece,
                       const struct manifold *manifold) {
    for (int i = 0; i < manifold->point_count; i++) {
        const struct manifold_point *point = &manifold->points[i];
        if (point->separation < -meeting->set->margin ||
            !(piece->geometry.kind == IDEM_BOX ? is_box_covered : is_hull_covered)(
                meeting, piece, point->on_a, manifold->normal)) {
            return false;
        }
    }
    return true;
}

static bool is_beyond_limit(const struct piece_meeting *meeting, const struct piece *piece) {
    int dimensions = meeting->set->dimensions;
    struct pose pose = meeting->terrain_in_other;
    pose.position = pose_apply(dimensions, &pose, piece->offset);
    return bounds_are_empty(
        bounds_shared(world_geometry(dimensions)->bounds(&piece->geometry, &pose), meeting->limit));
}

static void meet_piece(void *context, const struct piece *piece) {
    const struct piece_meeting *meeting = context;
    if (meeting->is_limited && is_beyond_limit(meeting, piece)) {
        return;
    }
    struct pose other = *meeting->other_in_terrain;
    other.position = vec3_sub(other.position, piece->offset);
    struct manifold_set found; // too large to zero for every piece
    found.dimensions = meeting->set->dimensions;
    found.margin = meeting->set->margin;
    found.slop = meeting->set->slop;
    found.lead = VEC3_ZERO;
    found.count = 0;
    found.clearance = 0;
    world_geometry(found.dimensions)->collide(&piece->geometry, meeting->other, &other, &found);
    for (int i = 0; i < found.count; i++) {
        struct manifold *manifold = &found.manifolds[i];
        if (is_on_seam(meeting, piece, manifold)) {
            continue;
        }
        manifold->other_feature = manifold->feature;
        manifold->feature = piece->feature;
        for (int j = 0; j < manifold->point_count; j++) {
            manifold->points[j].on_a = vec3_add(manifold->points[j].on_a, piece->offset);
            manifold->points[j].id ^= (uint32_t)scramble(0, piece->feature);
        }
        idm_manifold_set_add(meeting->set, manifold);
    }
}

// The bounds of a landscape hold all of a boulder, but its surface is near only a few of the boulder's boxes.
// False if it is near none.
static bool limit_to_surface(struct piece_meeting *meeting) {
    int dimensions = meeting->set->dimensions;
    idem_fx margin = meeting->set->margin;
    struct pose identity = pose_identity(dimensions);
    meeting->is_limited = true;
    meeting->terrain_in_other = pose_relative(dimensions, meeting->other_in_terrain, &identity);
    struct bounds whole = world_geometry(dimensions)->bounds(meeting->terrain, &meeting->terrain_in_other);
    struct box_cast cast = {bounds_padded(dimensions, whole, margin), VEC3_ZERO, FX_ONE};
    if (!idm_bound_facets(dimensions, meeting->other, cast, &meeting->limit)) {
        return false;
    }
    meeting->limit = bounds_padded(dimensions, meeting->limit, margin);
    return true;
}

static void collide_pieces(const struct geometry *terrain, const struct geometry *other,
                           const struct pose *pose, struct manifold_set *set) {
    struct piece_meeting meeting = {.terrain = terrain, .other = other, .other_in_terrain = pose, .set = set};
    const struct grid *grid = terrain->kind == IDEM_FIELD ? NULL : grid_of(terrain->asset);
    bool is_on_fixed_grid = other->kind == terrain->kind && !is_loose_terrain(other);
    if (grid && grid->box_count >= MANY_BOXES && is_on_fixed_grid && !limit_to_surface(&meeting)) {
        return;
    }
    struct bounds near =
        bounds_padded(set->dimensions, world_geometry(set->dimensions)->bounds(other, pose), set->margin);
    idm_terrain_of(terrain)->visit_pieces(terrain, &near, meet_piece, &meeting);
    if (grid) {
        idm_grid_label_contacts(grid, set);
    }
}

// Of two geometries, the one with the higher rank finds the manifolds.
enum rank { RANK_OTHER, RANK_FIXED_TERRAIN, RANK_LOOSE_FIELD, RANK_PIECES };

static enum rank rank_of(const struct geometry *geometry) {
    if (!is_loose_terrain(geometry)) {
        return geometry_is_terrain(geometry) ? RANK_FIXED_TERRAIN : RANK_OTHER;
    }
    return idm_terrain_of(geometry)->visit_pieces ? RANK_PIECES : RANK_LOOSE_FIELD;
}

static void collide_in_order(const struct geometry *terrain, const struct geometry *other,
                             const struct pose *pose, struct manifold_set *set) {
    const struct terrain_functions *kind = idm_terrain_of(terrain);
    enum rank rank = rank_of(terrain);
    if (rank == RANK_PIECES) {
        collide_pieces(terrain, other, pose, set);
    } else if (!geometry_is_compound(other)) {
        kind->collide(terrain, other, pose, set);
    } else if (rank == RANK_LOOSE_FIELD) {
        kind->collide_compound(terrain, other, pose, set);
    }
}

// Of two compounds, the feature of a loose one goes above the other's.
static int upper_side(const struct geometry *a) {
    return is_loose_terrain(a) ? 0 : 1;
}

void idm_collide_terrain(const struct geometry *a, const struct geometry *b, const struct pose *b_in_a,
                         struct manifold_set *set) {
    bool has_two_features = geometry_is_compound(a) && geometry_is_compound(b);
    if (rank_of(a) >= rank_of(b)) {
        collide_in_order(a, b, b_in_a, set);
    } else {
        struct pose identity = pose_identity(set->dimensions);
        struct pose a_in_b = pose_relative(set->dimensions, b_in_a, &identity);
        collide_in_order(b, a, &a_in_b, set);
        idm_reverse_manifolds(set, b_in_a, has_two_features);
    }
    set->clearance = 0;
    for (int i = 0; i < set->count && has_two_features; i++) {
        struct manifold *manifold = &set->manifolds[i];
        const uint64_t features[2] = {manifold->feature, manifold->other_feature};
        manifold->feature = features[upper_side(a)] << TERRAIN_FEATURE_BITS | features[1 - upper_side(a)];
    }
}

uint64_t idm_feature_on_side(const struct geometry *a, const struct geometry *b, uint64_t feature, int side) {
    if (feature == IDEM_NO_FEATURE || !geometry_is_compound(a) || !geometry_is_compound(b)) {
        return feature;
    }
    return side == upper_side(a) ? feature >> TERRAIN_FEATURE_BITS
                                 : feature & ((UINT64_C(1) << TERRAIN_FEATURE_BITS) - 1);
}

void idm_hold_still(idem_vec3 centre, idem_fx radius, struct manifold_set *set) {
    int dimensions = set->dimensions;
    for (set->count = 0; set->count < 2 * dimensions; set->count++) {
        int axis = set->count / 2;
        struct manifold *manifold = &set->manifolds[set->count];
        *manifold = (struct manifold){.normal = vec3_on_axis(axis, set->count % 2 == 0 ? FX_ONE : -FX_ONE),
                                      .feature = IDEM_NO_FEATURE,
                                      .point_count = 2 * (dimensions - 1)};
        for (int i = 0; i < manifold->point_count; i++) {
            idem_vec3 lever = vec3_on_axis((axis + 1 + i / 2) % dimensions, i % 2 == 0 ? radius : -radius);
            manifold->points[i] = (struct manifold_point){vec3_add(centre, lever), 0, (uint32_t)i};
        }
    }
}
