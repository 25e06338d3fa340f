// What there is to draw in a world: solid parts, and marks such as joints. protocol.ts has their layouts.
#include "output.h"

#include <math.h>
#include <stdlib.h>

// A role beside those of idem_draw_role.
enum { ROLE_CHARACTER = 100 };

_Static_assert(IDEM_DRAW_STATIC == 0 && IDEM_DRAW_KINEMATIC == 1 && IDEM_DRAW_AWAKE == 2 &&
                   IDEM_DRAW_ASLEEP == 3 && IDEM_DRAW_SENSOR == 4 && IDEM_DRAW_CONTACT == 6 &&
                   IDEM_DRAW_JOINT == 8 && IDEM_DRAW_ROD == 9 && IDEM_DRAW_PARTICLE == 10,
               "Role in protocol.ts has these numbers");
_Static_assert(IDEM_BALL == 1 && IDEM_CAPSULE == 2 && IDEM_BOX == 3 && IDEM_CYLINDER == 6,
               "Kind in protocol.ts has these numbers");

typedef struct body_view {
    idem_body handle;
    bool is_enabled;
    int role;
    idem_pose2 pose2;
    idem_pose3 pose3;
} body_view;

typedef struct shape_view {
    bool is_sensor;
    idem_geometry geometry;
    point position;
    double rotation[4];
} shape_view;

static int role_of(const idem_world *world, idem_body body, idem_body_type type, bool is_awake) {
    if (idem_body_is_character(world, body)) {
        return ROLE_CHARACTER;
    }
    if (type == IDEM_DYNAMIC) {
        return is_awake ? IDEM_DRAW_AWAKE : IDEM_DRAW_ASLEEP;
    }
    return type == IDEM_STATIC ? IDEM_DRAW_STATIC : IDEM_DRAW_KINEMATIC;
}

static body_view view_body(const idem_world *world, idem_body body) {
    if (idem_world_dimensions(world) == 2) {
        idem_body2_def def = idem_body2_def_of(IDEM_STATIC);
        idem_body2_read(world, body, &def, NULL);
        return (body_view){body, def.enabled, role_of(world, body, def.type, def.awake),
                           .pose2 = {def.position, def.angle}};
    }
    idem_body3_def def = idem_body3_def_of(IDEM_STATIC);
    idem_body3_read(world, body, &def, NULL);
    return (body_view){body, def.enabled, role_of(world, body, def.type, def.awake),
                       .pose3 = {def.position, def.rotation}};
}

static shape_view view_shape(const idem_world *world, const body_view *body, idem_shape shape) {
    if (idem_world_dimensions(world) == 2) {
        idem_shape2_def def = idem_shape2_def_of((idem_geometry){0});
        idem_shape2_read(world, shape, &def, NULL);
        idem_pose2 pose = idem_pose2_mul(body->pose2, (idem_pose2){def.offset, def.angle});
        double half = idem_fx_to_double(pose.angle) / 2;
        return (shape_view){
            def.sensor, def.geometry, point_of_vec2(pose.position), {0, 0, sin(half), cos(half)}};
    }
    idem_shape3_def def = idem_shape3_def_of((idem_geometry){0});
    idem_shape3_read(world, shape, &def, NULL);
    idem_pose3 pose = idem_pose3_mul(body->pose3, (idem_pose3){def.offset, def.rotation});
    point axis = point_of((idem_vec3){pose.rotation.x, pose.rotation.y, pose.rotation.z});
    return (shape_view){def.sensor,
                        def.geometry,
                        point_of(pose.position),
                        {axis.x, axis.y, axis.z, idem_fx_to_double(pose.rotation.w)}};
}

static point size_of(const idem_geometry *geometry) {
    if (geometry->asset) {
        return (point){1, 1, 1};
    }
    idem_fx radius = geometry->radius, height = geometry->kind == IDEM_BALL ? radius : geometry->half_length;
    return point_of(geometry->kind == IDEM_BOX ? geometry->half_extents
                                               : (idem_vec3){radius, height, radius});
}

// `body` is null for a part of a rod or a swarm.
static void put_part(idem_body body, int role, const shape_view *shape) {
    point size = size_of(&shape->geometry);
    PUT(SOLIDS, body.index, body.generation, role, shape->geometry.kind,
        (double)(uintptr_t)shape->geometry.asset, shape->position.x, shape->position.y, shape->position.z);
    put_numbers(SOLIDS, shape->rotation, 4);
    PUT(SOLIDS, size.x, size.y, size.z);
}

static void put_body(const idem_world *world, idem_body handle) {
    body_view body = view_body(world, handle);
    LIST(idem_shape, shapes, idem_body_shapes, world, handle);
    for (size_t i = 0; i < shapes_count && body.is_enabled; i++) {
        shape_view shape = view_shape(world, &body, shapes[i]);
        put_part(handle, shape.is_sensor ? IDEM_DRAW_SENSOR : body.role, &shape);
    }
    free(shapes);
}

static void put_ball(int role, idem_vec3 centre, idem_fx radius) {
    put_part((idem_body){0}, role, &(shape_view){false, idem_ball(radius), point_of(centre), {0, 0, 0, 1}});
}

// A cylinder, turned from y to whichever way along the segment is nearer.
static void put_segment(point from, point to, idem_fx radius) {
    point run = to.y < from.y ? minus(from, to) : minus(to, from);
    double length = length_of(run);
    double norm = sqrt(2 * length * (length + run.y));
    if (norm > 0) {
        put_part((idem_body){0}, IDEM_DRAW_ROD,
                 &(shape_view){false,
                               idem_cylinder(radius, idem_fx_from_double(length / 2)),
                               along(from, minus(to, from), 0.5),
                               {run.z / norm, 0, -run.x / norm, (length + run.y) / norm}});
    }
}

static void put_rod(const idem_world *world, idem_rod rod) {
    idem_rod_def def = idem_rod_def_default();
    idem_rod_read(world, rod, &def, NULL);
    LIST(idem_rod_point, points, idem_rod_points, world, rod);
    for (size_t i = 0; i < points_count; i++) {
        point here = point_of(points[i].position);
        put_ball(IDEM_DRAW_ROD, points[i].position, def.radius);
        if (i > 0) {
            put_segment(point_of(points[i - 1].position), here, def.radius);
        }
        if (points[i].hold != IDEM_ROD_FREE) {
            PUT(LINES, IDEM_DRAW_ROD, here.x, here.y, here.z, here.x, here.y, here.z);
        }
    }
    free(points);
}

static void put_swarm(const idem_world *world, idem_swarm swarm) {
    LIST(idem_particle, particles, idem_swarm_particles, world, swarm);
    for (size_t i = 0; i < particles_count; i++) {
        put_ball(IDEM_DRAW_PARTICLE, particles[i].position, particles[i].radius);
    }
    free(particles);
}

static void put_line(void *context, idem_vec3 from, idem_vec3 to, idem_draw_role role, idem_body body) {
    (void)context, (void)body;
    point a = point_of(from), b = point_of(to);
    PUT(LINES, role, a.x, a.y, a.z, b.x, b.y, b.z);
}

static void put_point(void *context, idem_vec3 at, idem_draw_role role, idem_body body) {
    put_line(context, at, at, role, body);
}

static void put_marks(const idem_world *world, bool contacts) {
    idem_draw_def def = idem_draw_def_default();
    def.shapes = false;
    def.contacts = contacts;
    def.line = put_line;
    def.point = put_point;
    idem_world_draw(world, &def, NULL);
}

void EXPORT(list_parts)(const idem_world *world, bool contacts) {
    begin_output();
    LIST(idem_body, bodies, idem_world_bodies, world);
    for (size_t i = 0; i < bodies_count; i++) {
        put_body(world, bodies[i]);
    }
    free(bodies);
    LIST(idem_rod, rods, idem_world_rods, world);
    for (size_t i = 0; i < rods_count; i++) {
        put_rod(world, rods[i]);
    }
    free(rods);
    LIST(idem_swarm, swarms, idem_world_swarms, world);
    for (size_t i = 0; i < swarms_count; i++) {
        put_swarm(world, swarms[i]);
    }
    free(swarms);
    put_marks(world, contacts);
}
