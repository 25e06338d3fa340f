// A body's pose and velocity, whichever its dimension. In 2D, spin is about z.
#ifndef IDEM_DYNAMICS_MOTION_H
#define IDEM_DYNAMICS_MOTION_H

#include "dynamics/tables.h"
#include "idem/fx.h"
#include "idem/vec.h"

struct motion {
    uint32_t turned, still_ticks;
    struct pose pose; // of the centre of mass
    idem_fx angle;    // 2D only: the pose's rotation follows from it
    idem_vec3 velocity, spin;
};

ALWAYS_INLINE struct pose body_pose(const idem_world *world, uint32_t body) {
    if (world->dimensions == 2) {
        const struct motion2 *motion = motion2_at(world, body);
        return (struct pose){vec3_from2(motion->position), {.planar = motion->rotation}};
    }
    const struct motion3 *motion = motion3_at(world, body);
    return (struct pose){motion->position, {.spatial = motion->rotation}};
}

ALWAYS_INLINE struct motion read_motion(const idem_world *world, uint32_t body) {
    if (world->dimensions == 2) {
        const struct motion2 *m = motion2_at(world, body);
        return (struct motion){m->turned, m->still_ticks,          body_pose(world, body),
                               m->angle,  vec3_from2(m->velocity), {0, 0, m->angular_velocity}};
    }
    const struct motion3 *m = motion3_at(world, body);
    return (struct motion){m->turned, m->still_ticks, body_pose(world, body),
                           0,         m->velocity,    m->angular_velocity};
}

// Of a point of the body, in the world's frame. It saturates.
static inline idem_vec3 point_velocity(const struct motion *motion, idem_vec3 point) {
    return idem_vec3_add(motion->velocity,
                         idem_vec3_cross(motion->spin, vec3_sub(point, motion->pose.position)));
}

ALWAYS_INLINE void write_motion(idem_world *world, uint32_t body, const struct motion *m) {
    if (world->dimensions == 2) {
        *edit_motion2(world, body) =
            (struct motion2){m->turned, m->still_ticks, vec3_xy(m->pose.position), vec3_xy(m->velocity),
                             m->spin.z, m->angle,       m->pose.rotation.planar};
    } else {
        *edit_motion3(world, body) = (struct motion3){m->turned,   m->still_ticks, m->pose.position,
                                                      m->velocity, m->spin,        m->pose.rotation.spatial};
    }
}

// In the body's frame.
static inline idem_vec3 centre_of_mass(const struct body *body) {
    return body->type == IDEM_DYNAMIC ? body->mass.centre : VEC3_ZERO;
}

static inline struct pose pose_of_placement(int dimensions, const struct placement *placement) {
    return dimensions == 2
               ? (struct pose){placement->position, {.planar = idem_rot2_from_angle(placement->angle)}}
               : (struct pose){placement->position, {.spatial = placement->rotation}};
}

static inline struct pose pose_of_point(int dimensions, idem_vec3 point) {
    struct pose pose = pose_identity(dimensions);
    pose.position = point;
    return pose;
}

// The same rounded offset is added here and taken away on reading, so a placement reads back exactly.
static inline void place(int dimensions, struct motion *motion, const struct placement *origin,
                         idem_vec3 centre) {
    motion->pose = pose_of_placement(dimensions, origin);
    motion->pose.position = pose_apply(dimensions, &motion->pose, centre);
    motion->angle = origin->angle;
}

struct placement idm_body_placement(const idem_world *world, uint32_t body); // of its origin

ALWAYS_INLINE struct pose form_pose(int dimensions, const struct form *form, const struct pose *body) {
    return form->centred ? *body : pose_compose(dimensions, body, &form->pose);
}

ALWAYS_INLINE struct pose shape_pose(const idem_world *world, uint32_t shape) {
    const struct form *form = form_at(world, shape);
    struct pose body = body_pose(world, form->body);
    return form_pose(world->dimensions, form, &body);
}

// Turns by a rotation vector, at a steady rate about its axis.
static inline union rotation turned_by(int dimensions, const union rotation *rotation, idem_vec3 turn) {
    if (vec3_is_zero(turn)) {
        return *rotation;
    }
    if (dimensions == 2) {
        return (union rotation){.planar = rot2_mul(idem_rot2_from_angle(turn.z), rotation->planar)};
    }
    idem_quat turned = quat_mul(idem_quat_from_rotation_vector(turn), rotation->spatial);
    return (union rotation){.spatial = idem_quat_normalize(turned)};
}

ALWAYS_INLINE void turn_motion(int dimensions, struct motion *motion, idem_vec3 turn) {
    if (dimensions == 3) {
        motion->pose.rotation = turned_by(3, &motion->pose.rotation, turn);
    } else if (turn.z != 0) {
        motion->angle = idem_fx_wrap_angle(motion->angle + turn.z);
        motion->pose.rotation.planar = idem_rot2_from_angle(motion->angle);
    }
}

static inline idem_vec3 without_locked(idem_vec3 v, unsigned locks) {
    return (idem_vec3){locks & 1 ? 0 : v.x, locks & 2 ? 0 : v.y, locks & 4 ? 0 : v.z};
}

static inline bool is_unit_quat(idem_quat q) {
    idem_fx largest =
        fx_max(idem_fx_abs(q.w), fx_max(idem_fx_abs(q.x), fx_max(idem_fx_abs(q.y), idem_fx_abs(q.z))));
    return largest <= FX_ONE + 16 && fx_abs(quat_dot(q, q) - FX_ONE) <= 32;
}

// One that is of unit length already reads back as it was given. Zero is left for the command to refuse.
static inline idem_quat as_rotation(idem_quat q) {
    return is_unit_quat(q) || (q.x | q.y | q.z | q.w) == 0 ? q : idem_quat_normalize(q);
}

#endif
