// Characters that walk and jump at random over rough ground, judged by the world's own queries.
#include "character/walker.h"
#include "dynamics/land.h"

#include <stdlib.h>

enum ground { RUBBLE, SHEET, GRID_CELLS, FIELD, GROUNDS };
enum { WALKERS = 4, TICKS = 500, SIDE = 17, SOAK_ROUNDS = 63 }; // in both dimensions, over a million moves

#define MIDDLE V(20, 3, 4) // of the plains' tops
#define ROOM 3.4

typedef struct wanderer {
    walker who;
    lab_shape shape;
    vec walk, came; // the last way that it really went
} wanderer;

static vec near_middle(lab *t, double height) {
    vec aside = lab_random_vec(t, ROOM - 0.6);
    return V(MIDDLE.x + aside.x, MIDDLE.y + height, t->d == 2 ? 0 : MIDDLE.z + aside.z);
}

static const idem_asset *rough_sheet(lab *t) {
    idem_vec2 line[SIDE];
    idem_vec3 vertices[SIDE * SIDE];
    uint32_t indices[6 * SIDE * SIDE];
    size_t used = 0;
    for (uint32_t i = 0; i < SIDE * SIDE; i++) {
        uint32_t row = i / SIDE;
        vertices[i] = fixed3(V(16 + 0.5 * (i % SIDE), 3 + lab_random(t, -0.35, 0.35), 0.5 * row));
        line[i % SIDE] = (idem_vec2){vertices[i].x, vertices[i].y};
        if (i % SIDE < SIDE - 1 && row < SIDE - 1) {
            const uint32_t corners[6] = {i, i + SIDE, i + 1, i + 1, i + SIDE, i + SIDE + 1};
            memcpy(indices + used, corners, sizeof corners);
            used += 6;
        }
    }
    idem_asset *sheet = NULL;
    OK(t->d == 2 ? idem_chain_create(line, SIDE, false, NULL, &sheet, NULL)
                 : idem_mesh_create(vertices, LENGTH_OF(vertices), indices, used / 3, NULL, &sheet, NULL));
    return sheet;
}

static void add_rubble(lab *t) {
    for (int i = 0; i < (t->d == 2 ? 9 : 40); i++) {
        double size = lab_random(t, 0.05, 0.5);
        const lab_shape shapes[] = {BALL(size), BOX(size, 0.2, 0.4), CAPSULE(size / 2, 0.4),
                                    HULL(0.5, size / 4, size), t->d == 2 ? CUBE(size) : CYLINDER(size, 0.3)};
        vec turn = lab_random_turn(t);
        STATIC(t, shapes[i % 5], .at = near_middle(t, i % 7 == 0 ? 1.8 : 0), .turn = turn);
    }
}

static idem_body build(lab *t, enum ground ground) {
    for (int side = -1; side <= 1; side += 2) {
        STATIC(t, BOX(0.05, 100, 10), .at = {MIDDLE.x + side * ROOM, 0, MIDDLE.z});
        if (t->d == 3) {
            STATIC(t, BOX(10, 100, 0.05), .at = {MIDDLE.x, 0, MIDDLE.z + side * ROOM});
        }
    }
    FLOOR(t);
    if (ground == RUBBLE) {
        add_rubble(t);
        return walker_block(t, 10, 2, 30, 3);
    }
    return STATIC(t, ASSET(ground == SHEET   ? rough_sheet(t)
                           : ground == FIELD ? land_plain_field(t)
                                             : PLAIN(t)));
}

static bool is_inside_something(const lab *t, const wanderer *one, const idem_query *others) {
    idem_hit hits[8];
    size_t count = lab_overlap(t, one->shape, lab_position(t, one->who.body), others, hits, LENGTH_OF(hits));
    for (size_t i = 0; i < count && i < LENGTH_OF(hits); i++) {
        if (REAL(hits[i].distance) < -1e-4) {
            return true;
        }
    }
    return false;
}

// Its centre must have a clear line from each collision to the next.
static bool has_passed_through(const lab *t, const wanderer *one, vec from, const idem_query *others) {
    const idem_move_result *result = &one->who.last;
    for (size_t i = 0; i <= result->collision_count; i++) {
        vec to =
            vec_of(i < result->collision_count ? result->collisions[i].position : result->state.position);
        if (lab_ray_any(t, from, to, others)) {
            return true;
        }
        from = to;
    }
    return false;
}

// If a sweep finds the way back free, so must a move, unless another character has closed it since.
static bool is_stuck(lab *t, wanderer *one, const idem_query *others) {
    if (vec_length(one->came) == 0) {
        return false;
    }
    vec at = lab_position(t, one->who.body);
    vec back = vec_scale(one->came, -0.05 / vec_length(one->came));
    lab_shape padded = one->shape;
    padded.radius += padded.kind == IDEM_BOX ? 0 : 0.9 * SKIN;
    padded.half = padded.kind == IDEM_BOX ? vec_add(padded.half, V(0.55 * SKIN, 0.55 * SKIN, 0.55 * SKIN))
                                          : padded.half;
    if (!idem_body_is_null(lab_sweep(t, padded, at, vec_add(at, back), others).body)) {
        return false;
    }
    walker_walk(t, &one->who, vec_scale(back, 60), 0);
    for (size_t i = 0; i < one->who.last.collision_count; i++) {
        if (idem_body_is_character(t->world, one->who.last.collisions[i].b.body)) {
            return false;
        }
    }
    return vec_distance(lab_position(t, one->who.body), at) < 0.002;
}

static void wander(lab *t, wanderer *one, int *embedded) {
    if (lab_random(t, 0, 1) < 0.04) {
        one->walk = vec_scale(lab_random_vec(t, 1), pow(10, lab_random(t, -0.5, 1.4)));
    }
    bool jumps = one->who.last.state.on_floor && lab_random(t, 0, 1) < 0.02;
    vec from = lab_position(t, one->who.body);
    idem_query others = idem_query_default();
    others.exclude = &one->who.body;
    others.exclude_count = 1;
    bool was_inside = one->who.last.state.embedded || is_inside_something(t, one, &others);
    idem_character_state state = walker_walk(t, &one->who, one->walk, jumps ? lab_random(t, 1, 7) : 0);
    vec travel = vec_sub(vec_of(state.position), from);
    travel.y = 0;
    one->came = vec_length(travel) > 1e-3 ? travel : one->came;
    *embedded += state.embedded;
    const char *fault = !state.embedded && is_inside_something(t, one, &others)    ? "ends inside a solid"
                        : !was_inside && has_passed_through(t, one, from, &others) ? "passed through a solid"
                        : state.blocked && !state.embedded && is_stuck(t, one, &others) ? "is stuck"
                                                                                        : NULL;
    if (fault) {
        cr_assert_fail("%s: kind %d %s at tick %d, from (%.6f, %.6f, %.6f)", lab_noted(), one->shape.kind,
                       fault, (int)idem_world_tick(t->world), from.x, from.y, from.z);
    }
}

static void play_round(lab *t, enum ground ground, int round) {
    RESET(t);
    t->random = 1 + (uint64_t)round * GROUNDS + ground;
    lab_note("ground %d, round %d", ground, round);
    idem_body land = build(t, ground);
    const lab_shape shapes[WALKERS] = {PERSON, ROBOT, BALL(0.4), CAPSULE(0.15, 0.3)};
    wanderer all[WALKERS];
    for (int i = 0; i < WALKERS; i++) {
        idem_character_def def = walker_def(t);
        def.rules.max_slides = round % 4 == 3 ? 1 + 3 * i : 6;
        all[i] = (wanderer){walker_add(t, shapes[i], V(18 + 1.3 * i, 6, 4), &def), shapes[i]};
    }
    int embedded = 0;
    int fills = 0;
    for (int tick = 0; tick < TICKS; tick++) {
        if (ground >= GRID_CELLS && tick % 20 == 0) {
            bool fill = round % 2 == 1 && tick % 60 == 0;
            double radius = lab_random(t, 0.3, 1);
            land_brush(t, land, BALL(radius), near_middle(t, lab_random(t, -1, 0.3)), fill);
            fills += fill;
        }
        for (int i = 0; i < WALKERS; i++) {
            wander(t, &all[i], &embedded);
        }
        OK(idem_world_step(t->world));
    }
    cr_assert(fills > 0 || embedded == 0, "%s: nothing moved into them, but %d were embedded", lab_noted(),
              embedded);
}

TestInBoth(wander, none_ends_inside_passes_through_or_sticks) {
    int rounds = getenv("IDEM_SOAK") ? SOAK_ROUNDS : 2;
    for (int round = 0; round < rounds; round++) {
        for (enum ground ground = RUBBLE; ground < GROUNDS; ground++) {
            play_round(t, ground, round);
        }
    }
}

// ---- The mirror

static void build_level(lab *t, double way, uint64_t seed) {
    RESET(t);
    t->random = seed;
    FLOOR(t);
    enum { POINTS = 24 };
    idem_vec2 line[POINTS];
    for (int i = 0; i < POINTS; i++) {
        line[way > 0 ? i : POINTS - 1 - i] = fixed2(V(way * (4 + 0.5 * i), lab_random(t, -0.1, 0.45)));
    }
    idem_asset *chain = NULL;
    OK(idem_chain_create(line, POINTS, false, NULL, &chain, NULL));
    STATIC(t, ASSET(chain));
    idem_body grid = STATIC(
        t, ASSET(GRID(t, .cell = 0.125, .extent = {64, 16, 1}, .blocks = {CELLS(0, 0, 0, 64, 10, 1, 1)})),
        .at = {way * -10 - 4, -1});
    for (int i = 0; i < 14; i++) {
        double size = lab_random(t, 0.1, 0.4);
        double x = way * lab_random(t, -6, 4);
        double angle = way * lab_random(t, -1, 1);
        STATIC(t, i % 2 ? BALL(size) : BOX(size, 0.15, 1), .at = {x, 0}, .turn = {0, 0, angle});
        land_brush(t, grid, BALL(size), V(x * 0.7 - way * 9, 0.3), i % 3 == 0);
    }
}

Test(wander, a_mirrored_level_gives_the_mirrored_path) {
    const lab_shape shapes[] = {PERSON, ROBOT, BALL(0.4)};
    lab sides[2] = {{.d = 2}, {.d = 2}};
    for (uint64_t seed = 1; seed <= (getenv("IDEM_SOAK") ? 90U : 9U); seed++) {
        walker both[2];
        for (int i = 0; i < 2; i++) {
            build_level(&sides[i], i ? -1 : 1, seed);
            both[i] = walker_add(&sides[i], shapes[seed % 3], V((i ? -1 : 1) * (7.0 * (seed / 3 % 3) - 8), 2),
                                 NULL);
        }
        double speed = 0;
        double travel = 0;
        for (int tick = 0; tick < 1000; tick++) {
            speed = tick % 50 == 0 ? lab_random(sides, -6, 6) : speed;
            double jump = both[0].last.state.on_floor && lab_random(sides, 0, 1) < 0.02 ? 4 : 0;
            vec before = walker_feet(sides, both);
            vec a = vec_of(walker_walk(&sides[0], &both[0], V(speed), jump).position);
            vec b = vec_of(walker_walk(&sides[1], &both[1], V(-speed), jump).position);
            travel += fabs(a.x - before.x);
            lab_note("seed %d, tick %d", (int)seed, tick);
            NEAR_VEC(V(-b.x, b.y), a, 1e-3);
        }
        cr_assert_gt(travel, 5);
    }
    lab_close(&sides[0]);
    lab_close(&sides[1]);
}
