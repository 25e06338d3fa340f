// The benchmark scenes, in a form that any engine can be built from.
#ifndef IDEM_BENCH_SCENES_H
#define IDEM_BENCH_SCENES_H

#include <stdbool.h>
#include <stddef.h>
#include <stdio.h>

// What every scene shares, and what a scene file has by default. Nothing sleeps, bounces or is damped.
#define BENCH_TICK_RATE 60
#define BENCH_SUBSTEPS 4
#define BENCH_GRAVITY 10.0
#define BENCH_FRICTION 0.6
#define BENCH_DENSITY 1.0

typedef struct bench_vec {
    double x, y, z;
} bench_vec;

typedef enum bench_form { BENCH_BALL, BENCH_CAPSULE, BENCH_BOX } bench_form;

// A body with one shape, upright and at rest. Every length is a multiple of 1/1024, so that fixed-point and
// floating-point engines start from the same numbers. In 2D every z is zero.
typedef struct bench_body {
    bool is_static;
    bench_form form;
    double radius, half_length; // a capsule lies along y
    bench_vec half_extents;
    bench_vec position;
    double density; // 0 is BENCH_DENSITY
    int group;      // unless 0, bodies of one group do not meet; they follow each other in the scene
} bench_body;

typedef struct bench_frame {
    bench_vec anchor;
    double rotation[4]; // x, y, z, w; in 2D the identity
} bench_frame;

// A hinge about its frames' z, or a ball joint whose limits are those of its twist.
typedef struct bench_joint {
    size_t bodies[2];
    bench_frame frames[2]; // in the bodies' own
    bool is_ball, is_limited;
    double lower, upper, swing_limit;
    double friction; // a torque
} bench_joint;

typedef struct bench_scene {
    const char *name;
    int dimensions, ticks;
    bool is_pyramid;   // then the last body is its top
    double half_width; // of the bin or the floor, whose top is at y = 0
    bench_body *bodies;
    size_t body_count;
    bench_joint *joints;
    size_t joint_count;
} bench_scene;

#define BENCH_SCENE_COUNT 10

static inline double bench_density(const bench_body *body) {
    return body->density > 0 ? body->density : BENCH_DENSITY;
}

static inline bool bench_are_grouped(const bench_body *a, const bench_body *b) {
    return a->group != 0 && a->group == b->group;
}

// scenes_jointed.c. The scene has room for the bodies, and for two joints each.
void bench_add_net(bench_scene *scene, int side);
void bench_add_ragdolls(bench_scene *scene, int count, int columns);

const char *bench_scene_name(size_t index);
void bench_scene_create(size_t index, bench_scene *scene);
void bench_scene_destroy(bench_scene *scene);

// Changes densities by up to 0.4% and moves bodies up to 4 mm along x, those that are joined alike. The scene
// is then as hard as before, and takes another course.
void bench_scene_nudge(bench_scene *scene, unsigned start);

// Writes a scene file for the idem command. The caller checks the stream for errors.
void bench_scene_write(const bench_scene *scene, FILE *file);

#endif
