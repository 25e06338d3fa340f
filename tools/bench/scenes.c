// Generates the benchmark scenes, and writes them as scene files.
#include "bench/engine.h"

#include "idem/ragdoll.h"

#include <stdint.h>
#include <stdlib.h>

#define MAX_STATIC_BODIES 5

typedef struct recipe {
    const char *name;
    int dimensions;
    int base;           // a pyramid's bottom row
    int count, columns; // a pile's bodies, and how many are dropped side by side
    int side;           // a net's
    int ragdolls;
} recipe;

static const recipe recipes[BENCH_SCENE_COUNT] = {
    {"pyramid2d", 2, .base = 100},
    {"pile2d", 2, .count = 2000, .columns = 50},
    {"arena2d", 2, .count = 200, .columns = 20},
    {"net2d", 2, .side = 60},
    {"ragdolls2d", 2, .ragdolls = 100, .columns = 20},
    {"pyramid3d", 3, .base = 40},
    {"pile3d", 3, .count = 2000, .columns = 14},
    {"arena3d", 3, .count = 200, .columns = 5},
    {"net3d", 3, .side = 40},
    {"ragdolls3d", 3, .ragdolls = 100, .columns = 4},
};

static void add(bench_scene *scene, bench_body body, bench_vec position) {
    body.position = position;
    if (scene->dimensions == 2) {
        body.half_extents.z = 0;
    }
    scene->bodies[scene->body_count++] = body;
}

static bench_body slab(double x, double y, double z) {
    return (bench_body){.is_static = true, .form = BENCH_BOX, .half_extents = {x, y, z}};
}

static void add_pyramid(bench_scene *scene, int base) {
    const bench_body box = {.form = BENCH_BOX, .half_extents = {0.5, 0.5, 0.5}};
    scene->ticks = 300;
    scene->half_width = 100;
    scene->is_pyramid = true;
    add(scene, slab(scene->half_width, 1, scene->half_width), (bench_vec){0, -1, 0});
    for (int row = 0; row < base; row++) {
        for (int place = 0; place < base - row; place++) {
            add(scene, box, (bench_vec){place - (base - row - 1) / 2.0, row + 0.5, 0});
        }
    }
}

static void add_bin(bench_scene *scene) {
    double wall = scene->half_width + 1, outside = scene->half_width + 2;
    add(scene, slab(outside, 1, outside), (bench_vec){0, -1, 0});
    add(scene, slab(1, 20, outside), (bench_vec){-wall, 20, 0});
    add(scene, slab(1, 20, outside), (bench_vec){wall, 20, 0});
    if (scene->dimensions == 3) {
        add(scene, slab(outside, 20, 1), (bench_vec){0, 20, -wall});
        add(scene, slab(outside, 20, 1), (bench_vec){0, 20, wall});
    }
}

static int next_random(uint32_t *seed) {
    *seed = *seed * 1664525u + 1013904223u;
    return (int)(*seed >> 16);
}

// A column's place, a little off so that bodies do not land in stacks.
static double across(int column, int columns, uint32_t *seed) {
    return (column % columns - (columns - 1) / 2.0) * 0.75 + (next_random(seed) % 129 - 64) / 1024.0;
}

static void add_pile(bench_scene *scene, int count, int columns) {
    static const bench_body kinds[3] = {
        {.form = BENCH_BALL, .radius = 0.25},
        {.form = BENCH_CAPSULE, .radius = 0.15625, .half_length = 0.15625},
        {.form = BENCH_BOX, .half_extents = {0.25, 0.25, 0.25}},
    };
    bool solid = scene->dimensions == 3;
    scene->ticks = 600;
    scene->half_width = solid ? 6 : 20;
    add_bin(scene);
    uint32_t seed = 12345;
    for (int i = 0; i < count; i++) {
        int kind = next_random(&seed) % 3;
        int layer = i / (solid ? columns * columns : columns);
        double x = across(i, columns, &seed);
        double z = solid ? across(i / columns, columns, &seed) : 0;
        add(scene, kinds[kind], (bench_vec){x, 1 + layer * 0.75, z});
    }
}

const char *bench_scene_name(size_t index) {
    return recipes[index].name;
}

void bench_scene_create(size_t index, bench_scene *scene) {
    const recipe *from = &recipes[index];
    int capacity = MAX_STATIC_BODIES + from->count + from->base * (from->base + 1) / 2 +
                   from->side * from->side + from->ragdolls * IDEM_HUMANOID_BONES;
    *scene = (bench_scene){.name = from->name, .dimensions = from->dimensions};
    scene->bodies = bench_allocate((size_t)capacity * sizeof *scene->bodies);
    scene->joints = bench_allocate(2 * (size_t)capacity * sizeof *scene->joints);
    if (from->base > 0) {
        add_pyramid(scene, from->base);
    } else if (from->side > 0) {
        bench_add_net(scene, from->side);
    } else if (from->ragdolls > 0) {
        scene->half_width = scene->dimensions == 3 ? 2 : 10;
        add_bin(scene);
        bench_add_ragdolls(scene, from->ragdolls, from->columns);
    } else {
        add_pile(scene, from->count, from->columns);
    }
}

void bench_scene_destroy(bench_scene *scene) {
    free(scene->bodies);
    free(scene->joints);
    *scene = (bench_scene){0};
}

void bench_scene_nudge(bench_scene *scene, unsigned start) {
    uint32_t seed = start * 7919u;
    double *shifts = bench_allocate(scene->body_count * sizeof *shifts);
    for (size_t i = 0; i < scene->body_count; i++) {
        bench_body *body = &scene->bodies[i];
        shifts[i] = body->is_static ? 0 : (next_random(&seed) % 9 - 4) / 1024.0;
        body->density = bench_density(body) * (1 + (next_random(&seed) % 9 - 4) / 1024.0);
    }
    for (size_t i = 0; i < scene->joint_count; i++) {
        shifts[scene->joints[i].bodies[1]] = shifts[scene->joints[i].bodies[0]];
    }
    for (size_t i = 0; i < scene->body_count; i++) {
        scene->bodies[i].position.x += shifts[i];
    }
    free(shifts);
}

static void write_vector(const char *key, bench_vec vector, int dimensions, FILE *file) {
    fprintf(file, "\"%s\": [%.17g, %.17g", key, vector.x, vector.y);
    if (dimensions == 3) {
        fprintf(file, ", %.17g", vector.z);
    }
    fputs("]", file);
}

static void write_body(const bench_scene *scene, size_t index, FILE *file) {
    const bench_body *body = &scene->bodies[index];
    int dimensions = scene->dimensions;
    fputs(body->is_static ? "  {\"type\": \"static\", " : "  {", file);
    if (scene->joint_count > 0) {
        fprintf(file, "\"name\": \"%zu\", ", index);
    }
    write_vector("position", body->position, dimensions, file);
    fputs(", \"shapes\": [{\"type\": ", file);
    switch (body->form) {
    case BENCH_BALL:
        fprintf(file, "\"ball\", \"radius\": %.17g", body->radius);
        break;
    case BENCH_CAPSULE:
        fprintf(file, "\"capsule\", \"radius\": %.17g, \"half_length\": %.17g", body->radius,
                body->half_length);
        break;
    case BENCH_BOX:
        fputs("\"box\", ", file);
        write_vector("half_extents", body->half_extents, dimensions, file);
        break;
    }
    if (body->density > 0) {
        fprintf(file, ", \"density\": %.17g", body->density);
    }
    fputs("}]}", file);
}

static void write_joint(const bench_joint *joint, int dimensions, FILE *file) {
    fprintf(file, "  {\"type\": \"%s\"", joint->is_ball ? "ball" : "hinge");
    for (int side = 0; side < 2; side++) {
        const double *q = joint->frames[side].rotation;
        char letter = side == 0 ? 'a' : 'b';
        fprintf(file, ", \"%c\": \"%zu\", \"frame_%c\": {", letter, joint->bodies[side], letter);
        write_vector("position", joint->frames[side].anchor, dimensions, file);
        if (dimensions == 3) {
            fprintf(file, ", \"rotation\": [%.17g, %.17g, %.17g, %.17g]", q[0], q[1], q[2], q[3]);
        }
        fputs("}", file);
    }
    if (joint->is_limited) {
        fprintf(file, ", \"limits\": [%.17g, %.17g]", joint->lower, joint->upper);
    }
    if (joint->is_limited && joint->is_ball) {
        fprintf(file, ", \"swing_limit\": %.17g", joint->swing_limit);
    }
    fprintf(file, ", \"motor_torque\": %.17g}", joint->friction);
}

static void write_groups(const bench_scene *scene, FILE *file) {
    const char *comma = "";
    for (size_t a = 0; a < scene->body_count; a++) {
        for (size_t b = a + 1;
             b < scene->body_count && bench_are_grouped(&scene->bodies[a], &scene->bodies[b]); b++) {
            fprintf(file, "%s[\"%zu\", \"%zu\"]", comma, a, b);
            comma = ", ";
        }
    }
}

void bench_scene_write(const bench_scene *scene, FILE *file) {
    fprintf(file, "{\"dimensions\": %d, \"ticks\": %d, \"sleep\": false, \"bodies\": [\n", scene->dimensions,
            scene->ticks);
    for (size_t i = 0; i < scene->body_count; i++) {
        write_body(scene, i, file);
        fputs(i + 1 < scene->body_count ? ",\n" : "\n", file);
    }
    fputs("], \"joints\": [\n", file);
    for (size_t i = 0; i < scene->joint_count; i++) {
        write_joint(&scene->joints[i], scene->dimensions, file);
        fputs(i + 1 < scene->joint_count ? ",\n" : "\n", file);
    }
    fputs("], \"ignored\": [", file);
    write_groups(scene, file);
    fputs("]}\n", file);
}
