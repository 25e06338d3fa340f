// The kit's commands and queries: each picks the call for the world's dimension.
#include "dynamics/lab.h"

idem_status lab_set_pose(lab *t, idem_body body, vec at, vec turn) {
    return t->d == 2 ? idem_body2_set_pose(t->world, body, fixed_pose2(at, turn))
                     : idem_body3_set_pose(t->world, body, fixed_pose3(at, turn));
}

idem_status lab_set_target(lab *t, idem_body body, vec at, vec turn) {
    return t->d == 2 ? idem_body2_set_target(t->world, body, fixed_pose2(at, turn))
                     : idem_body3_set_target(t->world, body, fixed_pose3(at, turn));
}

idem_status lab_set_velocity(lab *t, idem_body body, vec velocity) {
    return t->d == 2 ? idem_body2_set_velocity(t->world, body, fixed2(velocity))
                     : idem_body3_set_velocity(t->world, body, fixed3(velocity));
}

idem_status lab_set_spin(lab *t, idem_body body, vec spin) {
    return t->d == 2 ? idem_body2_set_angular_velocity(t->world, body, FIXED(spin.z))
                     : idem_body3_set_angular_velocity(t->world, body, fixed3(spin));
}

#define POINT2(point) (point ? (idem_vec2[]){fixed2(*point)} : NULL)
#define POINT3(point) (point ? (idem_vec3[]){fixed3(*point)} : NULL)

idem_status lab_impulse(lab *t, idem_body body, vec impulse, const vec *point) {
    return t->d == 2 ? idem_body2_apply_impulse(t->world, body, fixed2(impulse), POINT2(point))
                     : idem_body3_apply_impulse(t->world, body, fixed3(impulse), POINT3(point));
}

idem_status lab_force(lab *t, idem_body body, vec force, const vec *point) {
    return t->d == 2 ? idem_body2_apply_force(t->world, body, fixed2(force), POINT2(point))
                     : idem_body3_apply_force(t->world, body, fixed3(force), POINT3(point));
}

idem_status lab_angular_impulse(lab *t, idem_body body, vec impulse) {
    return t->d == 2 ? idem_body2_apply_angular_impulse(t->world, body, FIXED(impulse.z))
                     : idem_body3_apply_angular_impulse(t->world, body, fixed3(impulse));
}

idem_status lab_torque(lab *t, idem_body body, vec torque) {
    return t->d == 2 ? idem_body2_apply_torque(t->world, body, FIXED(torque.z))
                     : idem_body3_apply_torque(t->world, body, fixed3(torque));
}

idem_status lab_set_gravity(lab *t, vec gravity) {
    return t->d == 2 ? idem_world2_set_gravity(t->world, fixed2(gravity))
                     : idem_world3_set_gravity(t->world, fixed3(gravity));
}

idem_status lab_set_surface_velocity(lab *t, idem_shape shape, vec velocity) {
    return t->d == 2 ? idem_shape2_set_surface_velocity(t->world, shape, fixed2(velocity))
                     : idem_shape3_set_surface_velocity(t->world, shape, fixed3(velocity));
}

idem_status lab_set_one_way(lab *t, idem_shape shape, vec side) {
    return t->d == 2 ? idem_shape2_set_one_way(t->world, shape, fixed2(side))
                     : idem_shape3_set_one_way(t->world, shape, fixed3(side));
}

idem_hit lab_ray(const lab *t, vec from, vec to, const idem_query *query) {
    idem_hit hit;
    OK(t->d == 2 ? idem_ray2_closest(t->world, fixed2(from), fixed2(to), query, &hit, NULL)
                 : idem_ray3_closest(t->world, fixed3(from), fixed3(to), query, &hit, NULL));
    return hit;
}

bool lab_ray_any(const lab *t, vec from, vec to, const idem_query *query) {
    bool blocked = false;
    OK(t->d == 2 ? idem_ray2_any(t->world, fixed2(from), fixed2(to), query, &blocked, NULL)
                 : idem_ray3_any(t->world, fixed3(from), fixed3(to), query, &blocked, NULL));
    return blocked;
}

size_t lab_ray_all(const lab *t, vec from, vec to, const idem_query *query, idem_hit *hits, size_t capacity) {
    size_t count = 0;
    OK(t->d == 2 ? idem_ray2_all(t->world, fixed2(from), fixed2(to), query, hits, capacity, &count, NULL)
                 : idem_ray3_all(t->world, fixed3(from), fixed3(to), query, hits, capacity, &count, NULL));
    return count;
}

idem_hit lab_sweep(const lab *t, lab_shape shape, vec from, vec to, const idem_query *query) {
    idem_geometry geometry = lab_geometry(t, shape);
    idem_hit hit;
    OK(t->d == 2
           ? idem_sweep2(t->world, &geometry, fixed_pose2(from, shape.turn), fixed2(to), query, &hit, NULL)
           : idem_sweep3(t->world, &geometry, fixed_pose3(from, shape.turn), fixed3(to), query, &hit, NULL));
    idem_asset_release(geometry.asset);
    return hit;
}

size_t lab_overlap(const lab *t, lab_shape shape, vec at, const idem_query *query, idem_hit *hits,
                   size_t capacity) {
    idem_geometry geometry = lab_geometry(t, shape);
    size_t count = 0;
    OK(t->d == 2 ? idem_overlap2(t->world, &geometry, fixed_pose2(at, shape.turn), query, hits, capacity,
                                 &count, NULL)
                 : idem_overlap3(t->world, &geometry, fixed_pose3(at, shape.turn), query, hits, capacity,
                                 &count, NULL));
    idem_asset_release(geometry.asset);
    return count;
}

size_t lab_shapes_at(const lab *t, vec point, const idem_query *query, idem_hit *hits, size_t capacity) {
    size_t count = 0;
    OK(t->d == 2 ? idem_point2_shapes(t->world, fixed2(point), query, hits, capacity, &count, NULL)
                 : idem_point3_shapes(t->world, fixed3(point), query, hits, capacity, &count, NULL));
    return count;
}

idem_hit lab_closest(const lab *t, vec point, double within, const idem_query *query) {
    idem_hit hit;
    OK(t->d == 2 ? idem_point2_closest(t->world, fixed2(point), FIXED(within), query, &hit, NULL)
                 : idem_point3_closest(t->world, fixed3(point), FIXED(within), query, &hit, NULL));
    return hit;
}
