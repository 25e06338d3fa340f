// What a world may hold: its own max_ settings, its host's limits, and crowds on one spot.
#include "dynamics/lab.h"
#include "limits/cap.h"
#include "replay/tape.h"

#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum { CROWD = 10000, FEW = 6 };

static idem_world_def def_of(const lab *t) {
    idem_world_def def = t->d == 2 ? idem_world_def_2d() : idem_world_def_3d();
    def.gravity.y = 0;
    return def;
}

static void renew(lab *t, idem_world_def def) {
    idem_world_destroy(t->world);
    t->world = world_of(def);
}

static idem_status status_of(const lab *t, bool is_null) {
    return is_null ? idem_world_error(t->world)->status : IDEM_OK;
}

// ---- Each kind. These make one more of it, or fail.

static idem_status add_body(lab *t, int number) {
    (void)number;
    idem_body2_def flat = idem_body2_def_of(IDEM_DYNAMIC);
    idem_body3_def solid = idem_body3_def_of(IDEM_DYNAMIC);
    return status_of(t, idem_body_is_null(t->d == 2 ? idem_body2_create(t->world, &flat)
                                                    : idem_body3_create(t->world, &solid)));
}

static idem_status add_geometry(lab *t, idem_geometry geometry) {
    idem_body body = STATIC(t, (lab_shape){0});
    idem_shape2_def flat = idem_shape2_def_of(geometry);
    idem_shape3_def solid = idem_shape3_def_of(geometry);
    idem_shape shape =
        t->d == 2 ? idem_shape2_create(t->world, body, &flat) : idem_shape3_create(t->world, body, &solid);
    idem_asset_release(geometry.asset);
    return status_of(t, idem_shape_is_null(shape));
}

static idem_status add_shape(lab *t, int number) {
    (void)number;
    return add_geometry(t, idem_ball(IDEM_FX_ONE));
}

static idem_status add_contact(lab *t, int number) {
    DYNAMIC(t, BALL(0.5), .at = {10 * number, 0.999});
    STATIC(t, BALL(0.5), .at = {10 * number});
    return idem_world_step(t->world);
}

static idem_status add_joint(lab *t, int number) {
    idem_body a = DYNAMIC(t, BALL(0.5), .at = {10 * number}),
              b = STATIC(t, (lab_shape){0}, .at = {10 * number});
    idem_joint2_def flat = idem_joint2_def_of(IDEM_JOINT_WELD, a, b);
    idem_joint3_def solid = idem_joint3_def_of(IDEM_JOINT_WELD, a, b);
    idem_joint joint = t->d == 2 ? idem_joint2_create(t->world, &flat) : idem_joint3_create(t->world, &solid);
    return status_of(t, joint.generation == 0);
}

static idem_status emit(lab *t, size_t count) {
    idem_swarm_def def = idem_swarm_def_default();
    idem_particle *particles = calloc(count, sizeof *particles);
    for (size_t i = 0; i < count; i++) {
        particles[i] = (idem_particle){.radius = FIXED(0.1), .lifetime = FIXED(100)};
    }
    idem_status status = idem_swarm_emit(t->world, idem_swarm_create(t->world, &def), particles, count);
    free(particles);
    return status;
}

static idem_status add_particle(lab *t, int number) {
    (void)number;
    return emit(t, 1);
}

static idem_status add_rod(lab *t, int number) {
    idem_rod_def def = idem_rod_def_default();
    const idem_vec2 flat[] = {fixed2(V(0, number)), fixed2(V(1, number))};
    const idem_vec3 solid[] = {fixed3(V(0, number)), fixed3(V(1, number))};
    return status_of(t, idem_rod_is_null(t->d == 2 ? idem_rod2_create(t->world, &def, flat, 2)
                                                   : idem_rod3_create(t->world, &def, solid, 2)));
}

static idem_status add_grid(lab *t, int number) {
    idem_grid_def def = idem_grid_def_of(FIXED(1 + number), 10, 10, 1);
    idem_asset *grid;
    OK((t->d == 2 ? idem_bitmask_create : idem_voxels_create)(&def, NULL, &grid, NULL));
    return add_geometry(t, idem_asset_geometry(grid));
}

static idem_status add_field(lab *t, int number) {
    static const idem_fx samples[100];
    const uint32_t counts[2][3] = {{10, 10, 1}, {5, 5, 4}};
    idem_field_def def = idem_field_def_of(t->d, FIXED(1 + number));
    idem_asset *field;
    OK(idem_field_from_samples(&def, samples, counts[t->d - 2], NULL, &field, NULL));
    return add_geometry(t, idem_asset_geometry(field));
}

static const struct kind {
    const char *name;
    idem_status (*add)(lab *t, int number);
    uint32_t each;               // of what is counted
    size_t limit_at, setting_at; // the latter is 0 for none
    bool is_made_by_step;
} kinds[] = {
#define COUNTED(name, add, each) \
#name, add, each, offsetof(idem_limits, name), offsetof(idem_world_def, max_##name)
    {COUNTED(bodies, add_body, 1)},
    {COUNTED(shapes, add_shape, 1)},
    {COUNTED(pairs, add_contact, 1), true},
    {COUNTED(contacts, add_contact, 1), true},
    {COUNTED(joints, add_joint, 1)},
    {COUNTED(particles, add_particle, 1)},
    {COUNTED(rod_points, add_rod, 2)},
    {"cells", add_grid, 100, offsetof(idem_limits, cells)},
    {"samples", add_field, 100, offsetof(idem_limits, samples)},
};

static idem_limits room_for(const struct kind *kind, uint32_t count) {
    idem_limits limits = {0};
    uint32_t narrow = count * kind->each;
    uint64_t wide = narrow;
    memcpy((char *)&limits + kind->limit_at, kind->setting_at ? (void *)&narrow : (void *)&wide,
           kind->setting_at ? sizeof narrow : sizeof wide);
    return limits;
}

static void fill(lab *t, const struct kind *kind) {
    for (int i = 0; i < FEW; i++) {
        cr_assert_eq(kind->add(t, i), IDEM_OK, "%s: %s", kind->name, idem_world_error(t->world)->message);
    }
}

static const char *words_for(const char *prefix, const struct kind *kind, uint32_t count) {
    static char words[64];
    snprintf(words, sizeof words, "%s%s is %u", prefix, kind->name, count * kind->each);
    return words;
}

TestInBoth(world_limits, a_setting_refuses_a_command_and_the_world_goes_on) {
    EACH (i, kinds) {
        if (kinds[i].setting_at == 0) {
            continue;
        }
        idem_world_def def = def_of(t);
        memcpy((char *)&def + kinds[i].setting_at, &(uint32_t){FEW * kinds[i].each}, sizeof(uint32_t));
        renew(t, def);
        fill(t, &kinds[i]);
        EXPECT_LIMIT(kinds[i].add(t, FEW), idem_world_error(t->world), words_for("max_", &kinds[i], FEW));
        cr_expect_eq(idem_world_step(t->world), kinds[i].is_made_by_step ? IDEM_WORLD_FAILED : IDEM_OK);
    }
}

// Otherwise a game that overlooks the refusal would play on, and differ from a host with higher limits.
TestInBoth(world_limits, a_hosts_limit_changes_no_hash_and_past_it_the_world_fails_until_restored) {
    idem_checkpoint *full;
    OK(idem_checkpoint_create(NULL, &full, NULL));
    EACH (i, kinds) {
        renew(t, def_of(t));
        fill(t, &kinds[i]);
        uint64_t hash = idem_world_hash(t->world);
        idem_world_def def = def_of(t);
        def.limits = room_for(&kinds[i], FEW);
        renew(t, def);
        fill(t, &kinds[i]);
        cr_expect_eq(idem_world_hash(t->world), hash);
        OK(idem_world_checkpoint(t->world, full));

        idem_world *parent = t->world;
        OK(idem_world_fork(parent, &t->world, NULL));
        idem_world_destroy(parent);
        EXPECT_LIMIT(kinds[i].add(t, FEW), idem_world_error(t->world), words_for("limits.", &kinds[i], FEW));
        cr_expect_eq(idem_world_step(t->world), IDEM_WORLD_FAILED);
        OK(idem_world_restore(t->world, full));
        cr_expect_eq(idem_world_hash(t->world), hash);
        OK(idem_world_step(t->world));
    }
    idem_checkpoint_destroy(full);
}

static void expect_loads(lab *t, const struct kind *kind, uint32_t room, const idem_bytes *files) {
    idem_world_def def = def_of(t);
    def.limits = room_for(kind, room);
    idem_world *world = world_of(def);
    for (int is_delta = 0; is_delta < 2; is_delta++) {
        uint64_t before = idem_world_hash(world);
        idem_status status = is_delta ? idem_world_load_delta(world, files[0].data, files[0].size,
                                                              files[2].data, files[2].size)
                                      : idem_world_load(world, files[1].data, files[1].size);
        if (room < FEW) {
            EXPECT_LIMIT(status, idem_world_error(world), words_for("limits.", kind, room));
        }
        cr_expect_eq(idem_world_hash(world), room < FEW ? before : idem_world_hash(t->world));
    }
    idem_world_destroy(world);
}

static void expect_plays(const struct tape *tape, const struct kind *kind, uint32_t room) {
    idem_replayer_def def = idem_replayer_def_of_bytes(tape->data, tape->size);
    def.limits = room_for(kind, room);
    idem_replayer *player;
    idem_error error;
    OK(idem_replayer_create(&def, &player, NULL));
    idem_status status = idem_replayer_verify(player, &error);
    if (room < FEW) {
        EXPECT_LIMIT(status, &error, words_for("limits.", kind, room));
    } else {
        OK(status);
    }
    idem_replayer_destroy(player);
}

TestInBoth(world_limits, snapshots_deltas_and_recordings_are_held_to_each_limit) {
    EACH (i, kinds) {
        renew(t, def_of(t));
        idem_bytes files[3];
        struct tape tape = {0};
        OK(idem_world_save(t->world, &files[0], NULL));
        idem_recorder *recorder = start_recording(t->world, tape_def(&tape, 0, 60));
        fill(t, &kinds[i]);
        end_recording(recorder);
        OK(idem_world_save(t->world, &files[1], NULL));
        OK(idem_world_save_delta(t->world, files[0].data, files[0].size, &files[2], NULL));
        for (uint32_t room = FEW - 1; room <= FEW; room++) {
            expect_loads(t, &kinds[i], room, files);
            expect_plays(&tape, &kinds[i], room);
        }
        EACH (file, files) {
            idem_bytes_free(&files[file]);
        }
        tape_free(&tape);
    }
}

TestInBoth(world_limits, a_def_raises_the_default_limits_and_a_file_does_not) {
    idem_world_def def = def_of(t), read = def;
    uint32_t usual = def.max_pairs;
    def.max_pairs = 2 * usual;
    idem_world *roomy = world_of(def);
    OK(idem_world_read(roomy, &read, NULL));
    cr_expect_eq(read.limits.pairs, 2 * usual);
    idem_bytes file;
    OK(idem_world_save(roomy, &file, NULL));
    OK(idem_world_load(t->world, file.data, file.size));
    OK(idem_world_read(t->world, &read, NULL));
    cr_expect(read.max_pairs == 2 * usual && read.limits.pairs == usual);
    idem_bytes_free(&file);
    idem_world_destroy(roomy);
}

// ---- On one spot

enum crowd { BODIES, BODIES_IN_SENSORS, BODIES_IN_PARTICLES, SENSORS, PARTICLES };

// Bodies of the second and third crowds do not meet each other.
static void gather(lab *t, enum crowd crowd, int count) {
    for (int i = 0; i < count && crowd != PARTICLES; i++) {
        bool is_sensor = crowd == SENSORS || (crowd == BODIES_IN_SENSORS && i % 2 == 0);
        bool is_aloof = crowd != BODIES && !is_sensor;
        DYNAMIC(t, BALL(0.5, .sensor = is_sensor, .layers = is_aloof ? 2 : 1, .mask = is_aloof ? 1 : 3));
    }
    OK(crowd == PARTICLES || crowd == BODIES_IN_PARTICLES ? emit(t, count) : IDEM_OK);
}

static void expect_crowds_refused(lab *t, uint32_t pairs, uint64_t bytes, enum crowd last) {
    for (enum crowd crowd = BODIES; crowd <= last; crowd++) {
        idem_world_def def = def_of(t);
        def.limits.pairs = pairs;
        def.allocator = capped_allocator(bytes);
        renew(t, def);
        gather(t, crowd, CROWD);
        EXPECT_LIMIT(idem_world_step(t->world), idem_world_error(t->world),
                     pairs ? "limits.pairs is 50000" : "max_pairs is 2097152");
    }
}

TestInBoth(crowds, ten_thousand_on_one_spot_meet_the_default_limit) {
    cap_seconds(20);
    expect_crowds_refused(t, 0, 512 * MIB, getenv("IDEM_SOAK") ? BODIES_IN_SENSORS : BODIES);
}

TestInBoth(crowds, ten_thousand_on_one_spot_meet_a_lowered_limit) {
    cap_seconds(5);
    expect_crowds_refused(t, 50000, 48 * MIB, BODIES_IN_SENSORS);
}

// Just too few for the limit on pairs, and every pair is a contact.
TestInBoth(crowds, two_thousand_on_one_spot_meet_the_limit_on_contacts) {
    cap_seconds(30);
    bool is_full = getenv("IDEM_SOAK") != NULL;
    idem_world_def def = def_of(t);
    def.limits = (idem_limits){.pairs = is_full ? 0 : 20000, .contacts = is_full ? 0 : 10000};
    def.allocator = capped_allocator((is_full ? 1280 : 32) * MIB);
    renew(t, def);
    gather(t, BODIES, is_full ? 2000 : 200);
    EXPECT_LIMIT(idem_world_step(t->world), idem_world_error(t->world), "contacts is 10");
}

TestInBoth(crowds, particles_on_one_spot_do_not_meet_each_other) {
    cap_seconds(5);
    idem_world_def def = def_of(t);
    def.allocator = capped_allocator(16 * MIB);
    renew(t, def);
    gather(t, PARTICLES, CROWD);
    OK(idem_world_step(t->world));
}

// These make no pairs, yet each looks at all the others: only time limits them.
TestInBoth(crowds, what_makes_no_pairs_is_stopped_by_time) {
    cap_seconds(5);
    for (enum crowd crowd = BODIES_IN_PARTICLES; crowd <= SENSORS; crowd++) {
        long left = LONG_MAX;
        idem_world_def def = def_of(t);
        def.limits = out_of_time_after(&left);
        def.allocator = capped_allocator(48 * MIB);
        renew(t, def);
        gather(t, crowd, CROWD);
        left = 100;
        EXPECT_LIMIT(idem_world_step(t->world), idem_world_error(t->world), "time is up");
        cr_expect_eq(left, 0);
    }
}

// ---- Time

static void build_busy_world(lab *t) {
    STATIC(t, ASSET(lab_sheet(t, 8, 1)));
    DYNAMIC(t, CUBE(0.2), .at = {1, 0.2});
    DYNAMIC(t, CUBE(0.2), .at = {-2, 1}, .velocity = {0, -200}, .spin = {0, 0, 30});
    STATIC(t, BALL(1, .sensor = true), .at = {1, 0.5});
    OK(add_rod(t, 0));
    OK(emit(t, 3));
}

TestInBoth(out_of_time, whenever_it_comes_a_step_fails_and_does_no_less) {
    build_busy_world(t);
    OK(idem_world_step(t->world));
    uint64_t hash = idem_world_hash(t->world);
    long left, stops = 0;
    idem_world_def def = def_of(t);
    def.gravity.y = FIXED(-10);
    def.limits = out_of_time_after(&left);
    for (;; stops++) {
        left = LONG_MAX;
        renew(t, def);
        build_busy_world(t);
        left = stops + 1;
        idem_status status = idem_world_step(t->world);
        if (left > 0) {
            OK(status);
            break;
        }
        EXPECT_LIMIT(status, idem_world_error(t->world), "time is up");
        cr_assert_eq(idem_world_hash(t->world), 0);
    }
    cr_expect(stops > 10 && idem_world_hash(t->world) == hash, "%ld", stops);
    left = 1;
    EXPECT_LIMIT(add_body(t, 0), idem_world_error(t->world), "time is up");
    cr_expect_eq(idem_world_hash(t->world), 0);
}
