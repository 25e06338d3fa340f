// Where terrain meets other geometry.
#ifndef IDEM_TERRAIN_MEETING_H
#define IDEM_TERRAIN_MEETING_H

#include "terrain/terrain.h"

static inline const struct geometry_functions *world_geometry(int dimensions) {
    return dimensions == 2 ? &idm_world_geometry2 : &idm_world_geometry3;
}

static inline bool is_loose_terrain(const struct geometry *geometry) {
    return geometry_is_terrain(geometry) && idm_terrain_of(geometry)->is_loose(geometry);
}

// Encloses the facets of a compound that a cast may touch. False if there are none.
bool idm_bound_facets(int dimensions, const struct geometry *compound, struct box_cast cast,
                      struct bounds *bounds);

// Encloses bounds of one frame in another.
struct bounds idm_bounds_at(int dimensions, const struct bounds *bounds, const struct pose *pose);

// As `collide`, when either is terrain. It leaves the clearance at 0, so that no fill can make it wrong.
void idm_collide_terrain(const struct geometry *a, const struct geometry *b, const struct pose *b_in_a,
                         struct manifold_set *set);

// From b's frame, with normals out of b, to a's.
void idm_reverse_manifolds(struct manifold_set *set, const struct pose *b_in_a, bool has_two_features);

// The feature on a's side (0) or b's (1) of a manifold's `feature`, which holds both if both are compounds.
uint64_t idm_feature_on_side(const struct geometry *a, const struct geometry *b, uint64_t feature, int side);

// Fills an empty set with manifolds that face every way and so hold still a ball that is buried.
void idm_hold_still(idem_vec3 centre, idem_fx radius, struct manifold_set *set);

#endif
