// Queries, for either dimension. Each checks its arguments but for the world, which must not be null.
#ifndef IDEM_DYNAMICS_QUERY_H
#define IDEM_DYNAMICS_QUERY_H

#include "dynamics/motion.h"
#include "idem/query.h"

enum hit_order { HITS_BY_FRACTION, HITS_BY_DISTANCE, HITS_BY_SHAPE };

// What a query may see, and the best hits that it has found.
struct search {
    const idem_world *world;
    idem_query query;
    bool skips_dynamic;
    enum hit_order order;
    idem_hit *hits;
    size_t capacity;
    size_t count;   // of all that were found, kept or not
    bool wants_all; // otherwise it may leave out what is no better than the hits that it has
};

// Most of a level is not turned, and a cast is short enough for turning by nothing to show in its time.
ALWAYS_INLINE bool is_unturned(int dimensions, const union rotation *rotation) {
    return dimensions == 2 ? rotation->planar.cos == FX_ONE && rotation->planar.sin == 0
                           : (rotation->spatial.x | rotation->spatial.y | rotation->spatial.z) == 0;
}

// ---- search.c

idem_status idm_begin_search(struct search *search, const idem_world *world, const idem_query *query,
                             idem_hit *hits, size_t capacity, idem_error *error);

bool idm_search_sees(const struct search *search, uint32_t shape);

// A hit from a point and a normal in the shape's frame.
idem_hit idm_hit_on(const idem_world *world, uint32_t shape, const struct pose *pose, idem_vec3 point,
                    idem_vec3 normal, uint64_t feature);

void idm_search_add(struct search *search, const idem_hit *hit);

idem_status idm_check_query_point(const idem_world *world, idem_vec3 point, const char *name,
                                  idem_error *error);

// Checks convex geometry and its placement, and makes a form of it that is centred there.
idem_status idm_query_form(const idem_world *world, const idem_geometry *geometry,
                           const struct placement *placement, struct form *form, idem_error *error);

// ---- casts.c. With no room for hits, and not wanting all, they stop at the first.

idem_status idm_cast_ray(struct search *search, idem_vec3 from, idem_vec3 to, idem_error *error);
idem_status idm_cast_shape(struct search *search, const idem_geometry *geometry, const struct placement *from,
                           idem_vec3 to, idem_error *error);

// ---- proximity.c

idem_status idm_find_overlaps(struct search *search, const idem_geometry *geometry,
                              const struct placement *placement, idem_error *error);
idem_status idm_find_near_point(struct search *search, idem_vec3 point, idem_fx within, idem_error *error);

// The shape's nearest point to convex geometry, if it is within a distance.
bool idm_hit_nearest(const idem_world *world, uint32_t shape, const struct geometry *convex,
                     const struct pose *pose, idem_fx within, idem_hit *hit);

#endif
