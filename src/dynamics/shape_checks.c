// Checks geometry and shapes against their ranges.
#include "dynamics/forms.h"
#include "terrain/meeting.h"

struct geometry idm_geometry_of(const struct shape_spec *spec, const idem_asset *asset) {
    return (struct geometry){(int)spec->kind,    spec->radius, spec->half_length,
                             spec->half_extents, asset,        NULL};
}

const idem_asset *idm_shape_asset(const idem_world *world, uint32_t shape) {
    uint32_t slot = shape_at(world, shape)->asset;
    return slot == NO_INDEX ? NULL : idm_store_asset(&world->store, slot);
}

static const char *kind_name(int kind) {
    static const char *const names[] = {"",           "ball",          "capsule", "box",          "hull",
                                        "chain",      "cylinder",      "mesh",    "height field", "bitmask",
                                        "voxel grid", "distance field"};
    return names[kind];
}

static idem_status check_member(idem_fx value, bool is_used, idem_fx low, idem_fx high, const char *name,
                                int kind, idem_error *error) {
    if (!is_used && value != 0) {
        return FAIL(error, IDEM_INVALID, "%s is %s, but must be 0 for this %s", name, idm_show(value).text,
                    kind_name(kind));
    }
    return is_used ? idm_require_range(value, low, high, name, error) : IDEM_OK;
}

static idem_status check_members(const idem_world *world, const struct geometry *geometry, idem_fx low,
                                 idem_fx high, idem_error *error) {
    static const char *const extents[] = {"half_extents.x", "half_extents.y", "half_extents.z"};
    int kind = geometry->kind;
    TRY(check_member(geometry->radius, is_round(geometry), low, high, "radius", kind, error));
    bool is_capsule = kind == IDEM_CAPSULE;
    TRY(check_member(geometry->half_length, is_capsule || kind == IDEM_CYLINDER, is_capsule ? 0 : low,
                     is_capsule ? high - geometry->radius : high, "half_length", kind, error));
    for (int axis = 0; axis < 3; axis++) {
        TRY(check_member(vec3_at(geometry->half_extents, axis), kind == IDEM_BOX && axis < world->dimensions,
                         low, high, extents[axis], kind, error));
    }
    return IDEM_OK;
}

static idem_status check_asset(const idem_world *world, const struct geometry *geometry, idem_fx min_half,
                               idem_fx max_side, idem_error *error) {
    const struct asset_type *type = geometry->asset->type;
    if ((int)type->kind != geometry->kind || type->dimensions != world->dimensions) {
        return FAIL(error, IDEM_INVALID, "asset is a %dD %s, but the geometry is a %dD %s", type->dimensions,
                    kind_name((int)type->kind), world->dimensions, kind_name(geometry->kind));
    }
    struct pose identity = pose_identity(world->dimensions);
    struct bounds bounds = world->geometry->bounds(geometry, &identity);
    idem_vec3 sides = vec3_sub(bounds.high, bounds.low);
    for (int axis = 0; axis < world->dimensions; axis++) {
        idem_fx side = vec3_at(sides, axis);
        idem_fx least = geometry_is_compound(geometry) ? 0 : 2 * min_half;
        if (side < least || side > max_side) {
            return FAIL(error, IDEM_INVALID, "the %s's points span %s along %c, outside %s to %s",
                        kind_name(geometry->kind), idm_show(side).text, "xyz"[axis], idm_show(least).text,
                        idm_show(max_side).text);
        }
    }
    return IDEM_OK;
}

idem_status idm_check_geometry(const idem_world *world, const struct geometry *geometry, idem_fx min_half,
                               idem_fx max_side, idem_error *error) {
    int kind = geometry->kind;
    if (kind < IDEM_BALL || kind > IDEM_FIELD) {
        return FAIL(error, IDEM_INVALID, "kind is %d, which is no kind of geometry", kind);
    }
    if ((world->geometry->kinds >> kind & 1) == 0) {
        return FAIL(error, IDEM_INVALID, "kind is %s, which a %dD world does not have", kind_name(kind),
                    world->dimensions);
    }
    TRY(check_members(world, geometry, min_half, max_side / 2, error));
    bool needs_asset = kind == IDEM_HULL || geometry_is_compound(geometry);
    if (needs_asset != (geometry->asset != NULL)) {
        return FAIL(error, IDEM_INVALID, "asset is %s, but a %s has %s", needs_asset ? "null" : "set",
                    kind_name(kind), needs_asset ? "one" : "none");
    }
    return needs_asset ? check_asset(world, geometry, min_half, max_side, error) : IDEM_OK;
}

idem_status idm_check_placement(const idem_world *world, const struct placement *placement,
                                idem_error *error) {
    idem_quat q = placement->rotation;
    if (world->dimensions == 2 ? (q.x | q.y | q.z | q.w) != 0 : placement->angle != 0) {
        return FAIL(error, IDEM_INVALID, "rotation is of the other dimension");
    }
    if (world->dimensions == 3 && !is_unit_quat(q)) {
        return FAIL(error, IDEM_INVALID, "rotation is %s",
                    (q.x | q.y | q.z | q.w) == 0 ? "zero" : "not of unit length");
    }
    return IDEM_OK;
}

static idem_status check_terrain(const struct geometry *terrain, const struct shape_spec *spec,
                                 idem_body_type type, idem_error *error) {
    if (spec->sensor) {
        return FAIL(error, IDEM_INVALID, "a %s is not convex, so it cannot be a sensor",
                    kind_name(terrain->kind));
    }
    if (type == IDEM_DYNAMIC && !is_loose_terrain(terrain)) {
        return FAIL(error, IDEM_INVALID, "the %s was not made loose, so it cannot be on a dynamic body",
                    kind_name(terrain->kind));
    }
    return IDEM_OK;
}

idem_status idm_check_shape(const idem_world *world, const struct shape_spec *spec, const idem_asset *asset,
                            idem_body_type type, idem_error *error) {
    const struct tuning *tuning = &world->tuning;
    struct geometry geometry = idm_geometry_of(spec, asset);
    bool is_fixed = type == IDEM_STATIC;
    // A raw unit of grace lets the least size pass however it was rounded.
    TRY(idm_check_geometry(world, &geometry, metres(tuning, MIN_HALF_SIDE) - 1,
                           metres(tuning, is_fixed ? MAX_STATIC_SIDE : MAX_MOVING_SIDE), error));
    TRY(idm_check_placement(world, &spec->offset, error));
    if (geometry_is_terrain(&geometry)) {
        TRY(check_terrain(&geometry, spec, type, error));
    } else if (geometry_is_compound(&geometry) && (type == IDEM_DYNAMIC || spec->sensor)) {
        return FAIL(error, IDEM_INVALID, "a %s has no inside, so it cannot be %s", kind_name(geometry.kind),
                    spec->sensor ? "a sensor" : "on a dynamic body");
    }
    if (spec->zone != 0 && !spec->sensor) {
        return FAIL(error, IDEM_INVALID, "zone is set, but the shape is not a sensor");
    }
    struct pose pose = pose_of_placement(world->dimensions, &spec->offset);
    struct bounds bounds = world->geometry->bounds(&geometry, &pose);
    idem_fx reach = fx_max(vec3_largest(bounds.low), vec3_largest(bounds.high));
    idem_fx limit = metres(tuning, is_fixed ? MAX_STATIC_SIDE : MAX_MOVING_REACH);
    if (reach > limit) {
        return FAIL(error, IDEM_INVALID,
                    "offset and size take the shape %s from its body's origin, more than %s",
                    idm_show(reach).text, idm_show(limit).text);
    }
    return IDEM_OK;
}
