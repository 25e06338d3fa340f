// The geometry that worlds use: sends terrain to the code for its kind, and the rest to that of its
// dimension.
#include "terrain/meeting.h"

const struct terrain_functions *idm_terrain_of(const struct geometry *geometry) {
    switch (geometry->kind) {
    case IDEM_BITMASK:
        return &idm_bitmask_terrain;
    case IDEM_VOXELS:
        return &idm_voxel_terrain;
    case IDEM_FIELD:
        return geometry->asset->type->dimensions == 2 ? &idm_field2_terrain : &idm_field3_terrain;
    default:
        return NULL;
    }
}

struct bounds idm_bounds_at(int dimensions, const struct bounds *bounds, const struct pose *pose) {
    idem_vec3 sides = vec3_sub(bounds->high, bounds->low);
    struct geometry box = {.kind = IDEM_BOX,
                           .half_extents = {(sides.x + 1) / 2, (sides.y + 1) / 2, (sides.z + 1) / 2}};
    struct pose centre = {pose_apply(dimensions, pose, vec3_add(bounds->low, box.half_extents)),
                          pose->rotation};
    return plain_geometry(dimensions)->bounds(&box, &centre);
}

static struct bounds terrain_bounds(const struct geometry *terrain, const struct pose *pose) {
    struct bounds extent = idm_terrain_of(terrain)->extent(terrain);
    return idm_bounds_at(terrain->asset->type->dimensions, &extent, pose);
}

static idem_fx terrain_reach(const struct geometry *terrain, idem_vec3 from) {
    struct bounds extent = idm_terrain_of(terrain)->extent(terrain);
    return vec3_length(vec3_max(vec3_sub(from, extent.low), vec3_sub(extent.high, from)));
}

static bool terrain_ray(const struct geometry *terrain, idem_vec3 origin, idem_vec3 translation,
                        struct ray_hit *hit) {
    const struct terrain_functions *kind = idm_terrain_of(terrain);
    return !kind->contains(terrain, origin) && kind->ray(terrain, origin, translation, hit);
}

// Defines idm_world_geometry2 or idm_world_geometry3.
#define WORLD_GEOMETRY(d, kind_bits) \
    static struct bounds bounds##d(const struct geometry *g, const struct pose *pose) { \
        return geometry_is_terrain(g) ? terrain_bounds(g, pose) : idm_geometry##d.bounds(g, pose); \
    } \
    static idem_fx reach##d(const struct geometry *g, idem_vec3 from) { \
        return geometry_is_terrain(g) ? terrain_reach(g, from) : idm_geometry##d.reach(g, from); \
    } \
    static void mass##d(const struct geometry *g, struct mass_properties *properties) { \
        (geometry_is_terrain(g) ? idm_terrain_of(g)->mass : idm_geometry##d.mass)(g, properties); \
    } \
    static struct separation separation##d(const struct geometry *a, const struct geometry *b, \
                                           const struct pose *b_in_a, idem_fx slop) { \
        return idm_geometry##d.separation(a, b, b_in_a, slop); \
    } \
    static bool ray##d(const struct geometry *g, idem_vec3 origin, idem_vec3 way, struct ray_hit *hit) { \
        return (geometry_is_terrain(g) ? terrain_ray : idm_geometry##d.ray)(g, origin, way, hit); \
    } \
    static void parts##d(const struct geometry *g, struct box_cast *cast, part_visitor *visit, \
                         void *context) { \
        (geometry_is_terrain(g) ? idm_terrain_of(g)->visit_parts \
                                : idm_geometry##d.visit_parts)(g, cast, visit, context); \
    } \
    static void collide##d(const struct geometry *a, const struct geometry *b, const struct pose *b_in_a, \
                           struct manifold_set *set) { \
        bool has_terrain = geometry_is_terrain(a) || geometry_is_terrain(b); \
        (has_terrain ? idm_collide_terrain : idm_geometry##d.collide)(a, b, b_in_a, set); \
    } \
    static void outline##d(const struct geometry *g, line_visitor *visit, void *context) { \
        (geometry_is_terrain(g) ? idm_terrain_of(g)->outline : idm_geometry##d.outline)(g, visit, context); \
    } \
    const struct geometry_functions idm_world_geometry##d = { \
        kind_bits, bounds##d, reach##d, mass##d, separation##d, ray##d, parts##d, collide##d, outline##d}

#define SHARED_KINDS \
    (1U << IDEM_BALL | 1U << IDEM_CAPSULE | 1U << IDEM_BOX | 1U << IDEM_HULL | 1U << IDEM_FIELD)

WORLD_GEOMETRY(2, SHARED_KINDS | 1U << IDEM_CHAIN | 1U << IDEM_BITMASK);
WORLD_GEOMETRY(3, SHARED_KINDS | 1U << IDEM_CYLINDER | 1U << IDEM_MESH | 1U << IDEM_HEIGHT_FIELD |
                      1U << IDEM_VOXELS);
