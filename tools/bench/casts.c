// Rays and sweeps, among scattered bodies and at the ground, beside a peer that must find the same hits.
#include "bench/trials.h"

#include <math.h>
#include <stdlib.h>

enum { RAYS = 10000, SWEEPS = 1000, LAPS = 50 };

#define SPACING 2.0 // of the lattice that bodies are scattered about
#define REACH 16.0  // of a cast, along each axis

typedef struct range {
    bench_scene scene;
    bench_ground ground; // if it has no bodies
    bench_cast *casts;   // the first of them serve as sweeps too
} range;

static int lattice_side(int dimensions) {
    return dimensions == 2 ? 100 : 22;
}

static bench_vec random_vec(int dimensions, double scale, uint32_t *seed) {
    double x = scale * bench_random(seed), y = scale * bench_random(seed);
    return (bench_vec){x, y, dimensions == 2 ? 0 : scale * bench_random(seed)};
}

// Near the middle of a cell of the lattice, or at its corner, which is always free.
static bench_vec lattice_place(int dimensions, int cell, bool at_corner, uint32_t *seed) {
    int side = lattice_side(dimensions), steps[3] = {cell % side, cell / side % side, cell / side / side};
    bench_vec off = random_vec(dimensions, at_corner ? 0 : 0.375, seed);
    double middle = at_corner ? 0 : 0.5;
    return (bench_vec){(steps[0] + middle) * SPACING + off.x, (steps[1] + middle) * SPACING + off.y,
                       dimensions == 2 ? 0 : (steps[2] + middle) * SPACING + off.z};
}

static range make_scatter(int dimensions) {
    uint32_t seed = 1;
    int cells = (int)pow(lattice_side(dimensions), dimensions);
    range made = {bench_scene_empty(dimensions, (size_t)cells),
                  .casts = bench_allocate(RAYS * sizeof(bench_cast))};
    for (int i = 0; i < cells; i++) {
        bench_vec at = lattice_place(dimensions, i * 7919 % cells, false, &seed);
        made.scene.bodies[made.scene.body_count] = bench_random_body(dimensions, at, &seed);
        made.scene.bodies[made.scene.body_count++].is_static = i % 5 != 0;
    }
    for (int i = 0; i < RAYS; i++) {
        bench_vec from = lattice_place(dimensions, i * 6007 % cells, true, &seed);
        made.casts[i].shape = bench_random_body(dimensions, from, &seed);
        made.casts[i].shift = random_vec(dimensions, REACH, &seed);
    }
    return made;
}

static range make_hills(int dimensions) {
    uint32_t seed = 2;
    range made = {bench_scene_empty(dimensions, 1), bench_ground_create(dimensions),
                  bench_allocate(RAYS * sizeof(bench_cast))};
    for (int i = 0; i < RAYS; i++) {
        bench_vec from = random_vec(dimensions, made.ground.half_width - REACH - 1, &seed);
        from.y = 3 + bench_random(&seed);
        made.casts[i].shape = bench_random_body(dimensions, from, &seed);
        made.casts[i].shift = random_vec(dimensions, REACH, &seed);
        made.casts[i].shift.y = -4 + 3 * bench_random(&seed);
    }
    return made;
}

typedef struct volley {
    bench_watch watch;
    double fractions[RAYS];
} volley;

static void fire(const bench_trials *entrant, const void *world, const range *at, size_t count, volley *out) {
    double (*cast)(const void *, const bench_cast *) = count == RAYS ? entrant->ray : entrant->sweep;
    for (size_t lap = 0; lap < LAPS; lap++) {
        double start = bench_now_us();
        for (size_t i = lap * count / LAPS; i < (lap + 1) * count / LAPS; i++) {
            out->fractions[i] = cast(world, &at->casts[i]);
        }
        bench_end_lap(&out->watch, lap, start);
    }
}

// The peers end a sweep within 5 mm of touching, to either side, and so decide some grazes the other way.
static void compare_hits(const range *at, size_t count, const volley volleys[2]) {
    double tolerance = count == RAYS ? 0.001 : 0.05;
    size_t hits = 0, differences = 0;
    for (size_t i = 0; i < count; i++) {
        bench_vec shift = at->casts[i].shift;
        double ours = volleys[0].fractions[i], theirs = volleys[1].fractions[i];
        hits += ours < BENCH_MISS;
        differences += fabs(ours - theirs) * hypot(hypot(shift.x, shift.y), shift.z) > tolerance;
    }
    printf("  %zu hit; the engines differ by over %g mm on %zu\n", hits, tolerance * 1e3, differences);
    bench_require(hits >= count / 4, "too few casts hit anything");
    bench_require(differences <= count / (count == RAYS ? 1000 : 20),
                  "the engines do not find the same hits");
}

static void measure(const bench_settings *settings, const char *title, range at) {
    const bench_trials *entrants[2];
    size_t engines = bench_entrants(settings, at.scene.dimensions, entrants);
    void *worlds[2];
    for (size_t i = 0; i < engines; i++) {
        worlds[i] = entrants[i]->engine->create(&at.scene, settings->lanes);
        if (at.ground.points) {
            entrants[i]->add_ground(worlds[i], &at.ground);
        }
        if (entrants[i]->prepare_casts) {
            entrants[i]->prepare_casts(worlds[i]);
        }
    }
    for (int is_sweep = 0; is_sweep < 2; is_sweep++) {
        size_t count = is_sweep ? SWEEPS : RAYS;
        volley *volleys = bench_allocate(2 * sizeof *volleys);
        for (size_t i = 0; i < (size_t)settings->runs * engines; i++) {
            fire(entrants[i % engines], worlds[i % engines], &at, count, &volleys[i % engines]);
        }
        char what[64];
        snprintf(what, sizeof what, "%s %s", is_sweep ? "1,000 sweeps" : "10,000 rays", title);
        bench_print_ratio(what, bench_total_us(&volleys[0].watch), bench_total_us(&volleys[1].watch), "us",
                          1.25);
        if (engines == 2) {
            compare_hits(&at, count, volleys);
        }
        free(volleys);
    }
    for (size_t i = 0; i < engines; i++) {
        entrants[i]->engine->destroy(worlds[i]);
        entrants[i]->release();
    }
    bench_scene_destroy(&at.scene);
    bench_ground_destroy(&at.ground);
    free(at.casts);
}

static void run(const bench_settings *settings) {
    printf("Casts: the first hit of each; best of %d.\n", settings->runs);
    bench_print_columns("Box2D, Box3D");
    measure(settings, "among 10,000 bodies, 2D", make_scatter(2));
    measure(settings, "at a chain", make_hills(2));
    measure(settings, "among 10,648 bodies, 3D", make_scatter(3));
    measure(settings, "at a mesh", make_hills(3));
}

const bench_section bench_casts = {"casts", "rays and sweeps, beside Box2D and Box3D", run};
