// Poses of either dimension, so that code which only moves things about is written once. In 2D, z is 0.
#ifndef IDEM_CORE_POSE_H
#define IDEM_CORE_POSE_H

#include "core/vec2.h"
#include "core/vec3.h"

union rotation {
    idem_quat spatial;
    idem_rot2 planar;
};

struct pose {
    idem_vec3 position;
    union rotation rotation;
};

static inline struct pose pose_identity(int dimensions) {
    return dimensions == 2 ? (struct pose){.rotation.planar = {FX_ONE, 0}}
                           : (struct pose){.rotation.spatial = QUAT_IDENTITY};
}

ALWAYS_INLINE idem_vec3 rotate(int dimensions, const union rotation *r, idem_vec3 v) {
    return dimensions == 2 ? vec3_from2(rot2_apply(r->planar, vec3_xy(v))) : quat_apply(r->spatial, v);
}

ALWAYS_INLINE idem_vec3 unrotate(int dimensions, const union rotation *r, idem_vec3 v) {
    return dimensions == 2 ? vec3_from2(rot2_unapply(r->planar, vec3_xy(v))) : quat_unapply(r->spatial, v);
}

ALWAYS_INLINE idem_vec3 pose_apply(int dimensions, const struct pose *pose, idem_vec3 point) {
    return vec3_add(pose->position, rotate(dimensions, &pose->rotation, point));
}

ALWAYS_INLINE idem_vec3 pose_unapply(int dimensions, const struct pose *pose, idem_vec3 point) {
    return unrotate(dimensions, &pose->rotation, vec3_sub(point, pose->position));
}

// `inner`, which is given in the frame of `outer`, in the frame that `outer` is given in.
ALWAYS_INLINE struct pose pose_compose(int dimensions, const struct pose *outer, const struct pose *inner) {
    struct pose result = {.position = pose_apply(dimensions, outer, inner->position)};
    if (dimensions == 2) {
        result.rotation.planar = rot2_mul(outer->rotation.planar, inner->rotation.planar);
    } else {
        result.rotation.spatial = quat_mul(outer->rotation.spatial, inner->rotation.spatial);
    }
    return result;
}

// `pose` as seen from `frame`.
ALWAYS_INLINE struct pose pose_relative(int dimensions, const struct pose *frame, const struct pose *pose) {
    struct pose result = {.position = pose_unapply(dimensions, frame, pose->position)};
    if (dimensions == 2) {
        result.rotation.planar = rot2_mul(rot2_inverse(frame->rotation.planar), pose->rotation.planar);
    } else {
        result.rotation.spatial = quat_mul(quat_inverse(frame->rotation.spatial), pose->rotation.spatial);
    }
    return result;
}

#endif
