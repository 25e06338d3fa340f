// Scenes at the ends of the stated ranges, kept in motion for a long time.
#include "dynamics/rig.h"
#include "long/endure.h"

#include <stdio.h>

enum { MAX_MOVERS = 8 };

// A closed room. Its lengths are in metres, and it keeps them in the world's units.
typedef struct room {
    lab t;
    struct ledger ledger;
    double unit, half, kick_speed;
    vec centre;
    uint64_t ticks_a_kick, hits;
    idem_body movers[MAX_MOVERS];
    size_t mover_count;
} room;

static void open_room(room *r, idem_world_def def, vec centre, double half, double thickness) {
    def.allocator = ledger_allocator(&r->ledger);
    OK(idem_world_create(&def, &r->t.world, NULL));
    r->t.d = (int)def.dimensions;
    r->unit = REAL(def.units_per_metre);
    r->centre = vec_scale(V(centre.x, centre.y, r->t.d == 3 ? centre.z : 0), r->unit);
    r->half = half * r->unit;
    double thin = thickness * r->unit, wide = r->half + 2 * thin;
    for (int side = 0; side < 2 * r->t.d; side++) {
        double out = side % 2 ? r->half + thin : -r->half - thin;
        int axis = side / 2;
        STATIC(&r->t, BOX(axis == 0 ? thin : wide, axis == 1 ? thin : wide, axis == 2 ? thin : wide),
               .at = vec_add(r->centre, V(axis == 0 ? out : 0, axis == 1 ? out : 0, axis == 2 ? out : 0)));
    }
}

static vec place(const room *r, double x, double y) {
    return vec_add(r->centre, V(x * r->unit, y * r->unit, 0));
}

static idem_body add_mover(room *r, lab_shape shape, double mass, double x, double y) {
    shape.density = 1e-9; // any more would make the largest too heavy to create
    idem_body body = DYNAMIC(&r->t, shape, .at = place(r, x, y));
    if (r->t.d == 2) {
        idem_mass2 own;
        OK(idem_body2_read_mass(r->t.world, body, &own, NULL));
        own.mass = FIXED(mass);
        OK(idem_body2_set_mass(r->t.world, body, &own));
    } else {
        idem_mass3 own;
        OK(idem_body3_read_mass(r->t.world, body, &own, NULL));
        own.mass = FIXED(mass);
        OK(idem_body3_set_mass(r->t.world, body, &own));
    }
    return r->movers[r->mover_count++] = body;
}

// A light body that a far heavier one presses into a wall is squeezed through it, so strays are put back.
static void kick(room *r) {
    for (size_t i = 0; i < r->mover_count; i++) {
        idem_body body = r->movers[i];
        lab_body now = lab_read(&r->t, body);
        cr_assert_not(now.disabled, "body %zu left the world's range", i);
        cr_assert_leq(vec_length(now.velocity), 500.5 * r->unit);
        if (vec_distance(now.at, r->centre) > 2 * r->half) {
            OK(lab_set_pose(&r->t, body, r->centre, V(0)));
        }
        OK(lab_set_velocity(&r->t, body, lab_random_vec(&r->t, r->kick_speed * r->unit)));
        OK(lab_set_spin(&r->t, body, vec_scale(lab_random_turn(&r->t), lab_random(&r->t, 0, r->kick_speed))));
    }
}

static void tick_room(idem_world *world, void *context) {
    room *r = context;
    if (idem_world_tick(world) % r->ticks_a_kick == 0) {
        kick(r);
    }
    if (idem_world_step(world) != IDEM_OK) {
        cr_assert_fail("%s", idem_world_error(world)->message);
    }
    size_t count = 0;
    const idem_event *events = idem_world_events(world, &count);
    for (size_t i = 0; i < count; i++) {
        r->hits += events[i].type == IDEM_EVENT_HIT;
    }
}

static void endure_room(room *r, const char *name, uint64_t quick_ticks) {
    char full_name[64];
    snprintf(full_name, sizeof full_name, "%s in %dD", name, r->t.d);
    uint64_t ticks = endure((endurance){full_name, r->t.world, &r->ledger, tick_room, r, quick_ticks});
    cr_expect_geq(r->hits, ticks / r->ticks_a_kick, "only %llu hits", (unsigned long long)r->hits);
}

static idem_world_def def_of(const lab *t, uint32_t tick_rate, uint32_t substeps, double units_per_metre) {
    idem_world_def def = t->d == 2 ? idem_world_def_2d() : idem_world_def_3d();
    def.tick_rate = tick_rate;
    def.substeps = substeps;
    def.units_per_metre = FIXED(units_per_metre);
    def.gravity.y = FIXED(-10 * units_per_metre);
    return def;
}

// Its motor never stops, so the joint's angle counts ever more turns.
TestInBoth(long_ranges, the_smallest_bodies_in_the_farthest_corner) {
    room r = {.kick_speed = 5, .ticks_a_kick = 200};
    open_room(&r, def_of(t, 60, 4, 1), V(-999000, 999000, -999000), 0.1, 5);
    add_mover(&r, CUBE(0.005), 1e-6, 0.05, 0);
    add_mover(&r, BALL(0.005, .restitution = 0.8), 1e-6, -0.05, 0);
    idem_body paddle = DYNAMIC(&r.t, CAPSULE(0.005, 0.03), .at = place(&r, 0, 0.05));
    JOINT(&r.t, HINGE, WORLD, paddle, .at = place(&r, 0, 0.05), .angular = {.speed = 100, .force = 1});
    endure_room(&r, "the smallest bodies", 1000);
}

// In the largest unit, with the longest substep.
TestInBoth(long_ranges, the_largest_and_the_lightest_at_top_speed) {
    room r = {.kick_speed = 500, .ticks_a_kick = 50};
    open_room(&r, def_of(t, 10, 1, 1024), V(980000, -980000, 980000), 600, 2000);
    double u = r.unit;
    idem_body block = add_mover(&r, CUBE(125 * u, .restitution = 1, .friction = 100), 1e9, -300, 0);
    add_mover(&r, BALL(125 * u, .restitution = 1), 1e-6, 300, 0);
    idem_body needle = add_mover(&r, BOX(0.005 * u, 125 * u, 0.005 * u), 1e-6, -300, 260);
    add_mover(&r, BALL(0.005 * u), 1e9, 0, -300);
    JOINT(&r.t, BALL, block, needle, .at = place(&r, -300, 130));
    endure_room(&r, "the largest bodies", 1000);
}

// In the smallest unit, with the shortest substep, under the strongest gravity.
TestInBoth(long_ranges, the_finest_time_under_the_strongest_gravity) {
    room r = {.kick_speed = 500, .ticks_a_kick = 100};
    idem_world_def def = def_of(t, 1000, 64, 1.0 / 64);
    def.gravity.y = FIXED(-100000.0 / 64);
    open_room(&r, def, V(999000, 999000, 999000), 2, 100);
    add_mover(&r, BALL(0.5 * r.unit, .restitution = 0.9), 1e9, 0, 0);
    endure_room(&r, "the finest time", 500);
}
