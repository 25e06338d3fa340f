// Ragdolls: building them, taking over from a character, and a heap of them.
#include "dynamics/rig.h"

#include <stdio.h>
#include <stdlib.h>

enum { BONES = IDEM_HUMANOID_BONES };

typedef struct doll {
    idem_ragdoll handle;
    idem_body bodies[BONES];
    idem_joint joints[BONES];
} doll;

static idem_bone bones[BONES];

static idem_ragdoll_def humanoid(const lab *t, vec at, vec turn) {
    OK(idem_humanoid_bones(t->world, NULL, bones, sizeof *bones, NULL));
    idem_ragdoll_def def = idem_ragdoll_def_of(t->world, bones, BONES);
    def.position = fixed3(V(at.x, at.y, t->d == 3 ? at.z : 0));
    def.angle = FIXED(turn.z);
    def.rotation = fixed_pose3(at, turn).rotation;
    return def;
}

static doll parts_of(const lab *t, idem_ragdoll handle) {
    doll made = {handle};
    size_t count;
    OK(idem_ragdoll_bodies(t->world, handle, made.bodies, BONES, &count, NULL));
    OK(idem_ragdoll_joints(t->world, handle, made.joints, BONES, &count, NULL));
    return made;
}

static doll make(const lab *t, const idem_ragdoll_def *def) {
    idem_ragdoll handle = idem_ragdoll_create(t->world, def);
    cr_assert_not(idem_ragdoll_is_null(handle), "%s", idem_world_error(t->world)->message);
    return parts_of(t, handle);
}

static vec bone_origin(const lab *t, idem_ragdoll ragdoll, int bone) {
    idem_pose2 flat[BONES] = {0};
    idem_pose3 solid[BONES] = {0};
    size_t count;
    OK(t->d == 2 ? idem_ragdoll2_poses(t->world, ragdoll, flat, BONES, &count, NULL)
                 : idem_ragdoll3_poses(t->world, ragdoll, solid, BONES, &count, NULL));
    return vec_of(t->d == 2 ? idem_vec3_from_xy(flat[bone].position) : solid[bone].position);
}

TestInBoth(ragdoll, a_humanoid_has_its_mass_and_height_and_moves_as_one_body) {
    RESET(t, WEIGHTLESS);
    vec at = {3, 4}, turn = t->d == 2 ? V(0, 0, 0.7) : V(0.3, -1, 0.7), spin = {0, 0, 2};
    idem_ragdoll_def def = humanoid(t, at, turn);
    def.velocity = fixed3(V(1, 2));
    def.angular_velocity = fixed3(spin);
    doll made = make(t, &def);
    double mass = 0;
    EACH (i, made.bodies) {
        mass += lab_mass(t, made.bodies[i]);
        vec arm = vec_sub(lab_centre(t, made.bodies[i]), at);
        NEAR_VEC(lab_velocity(t, made.bodies[i]), vec_add(V(1, 2), vec_cross(spin, arm)), 1e-6);
        NEAR_VEC(bone_origin(t, made.handle, i), vec_add(at, vec_turn(vec_of(bones[i].position), turn)),
                 1e-6);
        NEAR(i ? rig_gap(t, made.joints[i]) + fabs(REAL(rig_measure(t, made.joints[i]).angle)) : 0, 0, 1e-6);
    }
    NEAR(mass, 70, 1e-4);
    vec up = vec_turn(V(0, 1), turn);
    NEAR(REAL(lab_ray(t, vec_add(at, up), at, NULL).distance), 0.1, 1e-4);
}

TestInBoth(ragdoll, at_rest_no_bone_presses_on_another_or_on_a_limit) {
    for (int back = 0; back < 2; back++) {
        RESET(t, WEIGHTLESS, .units_per_metre = 50);
        idem_humanoid_def form;
        idem_humanoid_def_init(&form, sizeof form, t->world);
        form.faces_back = back;
        form.joint_friction = 0;
        idem_ragdoll_def def = humanoid(t, V(0), V(0));
        OK(idem_humanoid_bones(t->world, &form, bones, sizeof *bones, NULL));
        doll made = make(t, &def);
        lab_run(t, 20);
        EACH (i, made.bodies) {
            NEAR_VEC(bone_origin(t, made.handle, i), vec_of(bones[i].position), 0.01);
        }
        // A knee bends to the rear, and only so.
        idem_joint_drive knee = bones[IDEM_BONE_LEFT_SHIN].angular;
        cr_expect(back ? knee.lower == 0 && knee.upper > 0 : knee.upper == 0 && knee.lower < 0);
    }
}

TestInBoth(ragdoll, it_begins_in_a_given_pose_and_springs_back_to_rest) {
    RESET(t, WEIGHTLESS, .sleep = false);
    idem_ragdoll_def def = humanoid(t, V(5, 5), V(0));
    def.bone_count = 3;
    idem_pose2 flat[3];
    idem_pose3 solid[3];
    EACH (i, flat) {
        flat[i] = fixed_pose2(vec_of(bones[i].position), V(0, 0, i == 2 ? 0.5 : 0));
        solid[i] = fixed_pose3(vec_of(bones[i].position), V(0, 0, i == 2 ? 0.5 : 0));
        bones[i].angular = (idem_joint_drive){.spring_hertz = FIXED(4), .spring_damping_ratio = FIXED(1)};
    }
    def.poses2 = t->d == 2 ? flat : NULL;
    def.poses3 = t->d == 3 ? solid : NULL;
    doll made = make(t, &def);
    NEAR(lab_read(t, made.bodies[2]).turn.z, 0.5, 1e-6);
    lab_run(t, 120);
    NEAR_VEC(lab_read(t, made.bodies[2]).turn, lab_read(t, made.bodies[0]).turn, 0.002);
}

TestInBoth(ragdoll, it_takes_over_from_a_character_on_a_moving_floor) {
    KINEMATIC(t, BOX(50, 1, 50), .at = {0, -1}, .velocity = {2, 0});
    idem_character_def figure = idem_character_def_of(t->world, idem_capsule(FIXED(0.3), FIXED(0.6)));
    figure.position = fixed3(V(0, 0.92));
    figure.owner = 77;
    idem_body hero = idem_character_create(t->world, &figure);
    for (int tick = 0; tick < 10; tick++) {
        idem_move move = idem_move_at(fixed3(V(3, -0.2)));
        OK(idem_character_move(t->world, hero, &move, NULL));
        lab_run(t, 1);
    }
    idem_ragdoll_def def = humanoid(t, V(0), V(0));
    OK(idem_ragdoll_def_take_over(t->world, &def, hero, NULL));
    doll made = make(t, &def);
    cr_expect(lab_read(t, hero).disabled);
    cr_expect_eq(lab_read(t, made.bodies[IDEM_BONE_HEAD]).owner, 77);
    NEAR_VEC(bone_origin(t, made.handle, IDEM_BONE_HIPS), vec_add(lab_position(t, hero), V(0, 0.05)), 1e-6);
    NEAR_VEC(lab_velocity(t, made.bodies[IDEM_BONE_HEAD]), V(5, 0), 1e-4);
    lab_run(t, 180);
    NEAR_VEC(lab_velocity(t, made.bodies[IDEM_BONE_CHEST]), V(2, 0), 0.02);
    NEAR(lab_centre(t, made.bodies[IDEM_BONE_HIPS]).y, 0.3, 0.25);
}

TestInBoth(ragdoll, its_handle_rolls_back_and_outlives_all_but_its_last_bone) {
    idem_ragdoll_def def = humanoid(t, V(0), V(0));
    doll first = make(t, &def), second = make(t, &def);
    lab_run(t, 2);
    idem_bytes saved;
    OK(idem_world_save(t->world, &saved, NULL));
    EACH (i, first.bodies) {
        uint32_t bone = 99;
        cr_assert(idem_ragdoll_equal(idem_body_ragdoll(t->world, first.bodies[i], &bone), first.handle) &&
                  bone == i);
        cr_assert(i == 0 || idem_body_is_null(parts_of(t, first.handle).bodies[i - 1]));
        OK(idem_body_destroy(t->world, first.bodies[i]));
    }
    cr_expect_not(idem_ragdoll_exists(t->world, first.handle));
    OK(idem_ragdoll_destroy(t->world, second.handle));
    cr_expect_eq(idem_ragdoll_destroy(t->world, second.handle), IDEM_STALE_HANDLE);
    size_t count;
    OK(idem_world_bodies(t->world, NULL, 0, &count, NULL));
    cr_expect_eq(count, 0);
    OK(idem_world_load(t->world, saved.data, saved.size));
    idem_bytes_free(&saved);
    doll again = parts_of(t, second.handle);
    cr_expect_arr_eq(&again, &second, sizeof again);
    OK(idem_world_ragdolls(t->world, NULL, 0, &count, NULL));
    cr_expect_eq(count, 2);
}

static const char *spoil(int way, const lab *t, idem_ragdoll_def *def) {
    idem_bone *last = &bones[BONES - 1];
    switch (way) {
    case 0:
        return last->parent = BONES - 1, "bones[10]: parent";
    case 1:
        return last->geometry.radius = 0, "bones[10]: radius";
    case 2:
        return last->mass = 0, "bones[10]: mass";
    case 3:
        return last->angular.lower = FIXED(9), "bones[10]: angular.lower";
    case 4:
        return last->kind = IDEM_JOINT_SLIDER, "bones[10]: kind";
    case 5:
        return last->size = 4, "bones[10]: bone.size";
    case 6:
        return def->bone_count = 0, "bone_count";
    case 7:
        return def->bones = NULL, "bones is null";
    case 8:
        return def->position.x = IDEM_FX_MAX, "position.x";
    case 9:
        return def->character = (idem_body){0, 1}, "no character";
    default:
        return make(t, def), "max_bodies";
    }
}

TestInBoth(ragdoll, one_that_is_refused_leaves_nothing_behind) {
    idem_world_def settings = t->d == 2 ? idem_world_def_2d() : idem_world_def_3d();
    settings.max_bodies = 2 * BONES;
    idem_world_destroy(t->world);
    OK(idem_world_create(&settings, &t->world, NULL));
    FLOOR(t);
    for (int way = 0; way <= 10; way++) {
        idem_ragdoll_def def = humanoid(t, V(0), V(0));
        const char *words = spoil(way, t, &def);
        uint64_t before = idem_world_hash(t->world);
        cr_expect(idem_ragdoll_is_null(idem_ragdoll_create(t->world, &def)));
        const char *message = idem_world_error(t->world)->message;
        cr_expect(strstr(message, words) && idem_world_hash(t->world) == before, "%s", message);
    }
    cr_expect(idem_ragdoll_is_null(idem_ragdoll_create(NULL, NULL)));
    cr_expect(idem_ragdoll_is_null(idem_ragdoll_create(t->world, NULL)));
}

// ---- The heap

typedef struct survey {
    double energy;        // a kilogram
    double gap, overstep; // the worst of any joint
    bool is_awake;
} survey;

static survey look_over(const lab *t, const doll *dolls, int count) {
    survey found = {0};
    for (int i = 0; i < count * BONES; i++) {
        const idem_bone *bone = &bones[i % BONES];
        idem_body body = dolls[i / BONES].bodies[i % BONES];
        found.energy +=
            (lab_kinetic_energy(t, body) + 10 * REAL(bone->mass) * lab_centre(t, body).y) / (70 * count);
        found.is_awake |= lab_awake(t, body);
        if (bone->parent >= 0) {
            idem_joint_reading now = rig_measure(t, dolls[i / BONES].joints[i % BONES]);
            idem_fx twist = idem_fx_max(now.angle - bone->angular.upper, bone->angular.lower - now.angle);
            idem_fx swing = now.swing - (bone->kind == IDEM_JOINT_BALL ? bone->swing_limit : 0);
            found.overstep = fmax(found.overstep, REAL(idem_fx_max(twist, swing)));
            found.gap = fmax(found.gap, vec_distance(vec_of(now.anchor_a), vec_of(now.anchor_b)));
        }
    }
    return found;
}

static void drop_heap(lab *t, doll *dolls, int count) {
    int columns = t->d == 2 ? (count > 20 ? 10 : 3) : (count > 20 ? 3 : 2);
    double wall = columns + 1.2;
    FLOOR(t);
    for (int side = -1; side <= 1; side += 2) {
        STATIC(t, BOX(1, 30, 30), .at = {side * wall, 30});
        if (t->d == 3) {
            STATIC(t, BOX(30, 30, 1), .at = {0, 30, side * wall});
        }
    }
    for (int i = 0; i < count; i++) {
        int layer = i / (t->d == 2 ? columns : columns * columns);
        vec at = {2 * (i % columns) - (columns - 1), 1.2 + 1.9 * layer,
                  2 * (i / columns % columns) - (columns - 1)};
        idem_ragdoll_def def = humanoid(t, at, lab_random_turn(t));
        dolls[i] = make(t, &def);
    }
}

// IDEM_SOAK=1 drops 100, and IDEM_SEEDS sets how many heaps.
TestInBoth(ragdoll, a_heap_keeps_its_limits_gains_no_energy_and_falls_asleep) {
    const char *soak = getenv("IDEM_SOAK"), *seeds = getenv("IDEM_SEEDS");
    int count = soak && *soak == '1' ? 100 : 12;
    for (long seed = 1; seed <= (seeds ? strtol(seeds, NULL, 10) : 1); seed++) {
        static doll dolls[100];
        RESET(t);
        t->random = seed;
        drop_heap(t, dolls, count);
        survey now = look_over(t, dolls, count), worst = now;
        double start = now.energy, least = start, gain = 0;
        int tick = 0;
        for (; tick < 1800 && now.is_awake; tick++) {
            OK(idem_world_step(t->world));
            now = look_over(t, dolls, count);
            least = fmin(least, now.energy);
            gain = fmax(gain, now.energy - least);
            worst.energy = fmax(worst.energy, now.energy);
            worst.gap = fmax(worst.gap, now.gap);
            worst.overstep = fmax(worst.overstep, now.overstep);
        }
        lab_note("seed %ld", seed);
        if (seeds) {
            printf("%dD seed %ld: %d ticks; gain %.3f of %.1f J/kg; gap %.4f, at rest %.4f; past limits "
                   "%.3f, at rest %.3f\n",
                   t->d, seed, tick, gain, worst.energy, worst.gap, now.gap, worst.overstep, now.overstep);
        }
        cr_expect_not(now.is_awake);
        // Joints and contacts are springs. They give under blows of up to 20 m/s and return a little of that,
        // and at the foot of a large heap they bear tonnes.
        bool is_large = count > 20;
        NEAR(worst.energy / start, 1, 1e-4);
        NEAR(gain / start, 0, 0.01);
        NEAR(worst.gap, 0, is_large ? 0.2 : 0.15);
        NEAR(worst.overstep, 0, is_large ? 0.9 : 0.5);
        NEAR(now.gap, 0, is_large ? 0.08 : 0.005);
        NEAR(now.overstep, 0, is_large ? 0.07 : 0.015);
    }
}
