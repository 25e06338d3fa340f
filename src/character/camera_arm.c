// The spring arm: one query, from the pivot outwards.
#include "idem/camera.h"

#include "core/error.h"
#include "core/fx.h"
#include "dynamics/query.h"
#include "idem/vec.h"

#define MAX_LENGTH FX_INT(1 << 24)

void idem_spring_arm_init(idem_spring_arm *arm, size_t size) {
    idem_spring_arm defaults = {.length = FX_INT(4), .margin = FX_RATIO(1, 10), .mask = IDEM_ALL_LAYERS};
    idm_def_write(arm, size, &defaults, sizeof defaults);
}

static idem_status check_reach(const idem_world *world, const idem_spring_arm *arm, idem_vec3 pivot,
                               idem_vec3 direction, idem_error *error) {
    TRY(idm_require_range(arm->length, 0, MAX_LENGTH, "arm.length", error));
    TRY(idm_require_range(arm->margin, 0, MAX_LENGTH, "arm.margin", error));
    TRY(idm_require_range(arm->radius, 0, MAX_LENGTH, "arm.radius", error));
    if (idem_world_dimensions(world) == 2 && (pivot.z != 0 || direction.z != 0)) {
        return FAIL(error, IDEM_INVALID, "%s.z is not 0 in a 2D world", pivot.z != 0 ? "pivot" : "direction");
    }
    if (direction.x == 0 && direction.y == 0 && direction.z == 0) {
        return FAIL(error, IDEM_INVALID, "direction is zero");
    }
    return idm_check_query_point(world, pivot, "pivot", error);
}

static idem_status cast(const idem_world *world, const idem_spring_arm *arm, idem_vec3 from, idem_vec3 to,
                        idem_hit *hit, idem_error *error) {
    idem_query query = idem_query_default();
    query.mask = arm->mask;
    query.exclude = &arm->ignored;
    query.exclude_count = 1;
    idem_geometry ball = idem_ball(arm->radius);
    if (idem_world_dimensions(world) == 3) {
        return arm->radius == 0 ? idem_ray3_closest(world, from, to, &query, hit, error)
                                : idem_sweep3(world, &ball, (idem_pose3){from, IDEM_QUAT_IDENTITY}, to,
                                              &query, hit, error);
    }
    idem_pose2 start = {idem_vec3_xy(from), 0};
    return arm->radius == 0 ? idem_ray2_closest(world, start.position, idem_vec3_xy(to), &query, hit, error)
                            : idem_sweep2(world, &ball, start, idem_vec3_xy(to), &query, hit, error);
}

idem_status idem_spring_arm_reach(const idem_world *world, const idem_spring_arm *given, idem_vec3 pivot,
                                  idem_vec3 direction, idem_arm_end *end, idem_error *error) {
    TRY(require(world, "world", error));
    TRY(require(end, "end", error));
    idem_spring_arm arm = idem_spring_arm_default();
    TRY(idm_def_read(&arm, sizeof arm, sizeof arm, given, "arm", error));
    TRY(check_reach(world, &arm, pivot, direction, error));

    idem_vec3 along = idem_vec3_normalize(direction);
    idem_vec3 farthest = idem_vec3_add(pivot, idem_vec3_scale(along, arm.length + arm.margin));
    idem_hit hit;
    TRY(cast(world, &arm, pivot, farthest, &hit, error));
    idem_fx length =
        idem_body_is_null(hit.body) ? arm.length : idem_fx_clamp(hit.distance - arm.margin, 0, arm.length);
    *end = (idem_arm_end){idem_vec3_add(pivot, idem_vec3_scale(along, length)), length, hit};
    return IDEM_OK;
}
