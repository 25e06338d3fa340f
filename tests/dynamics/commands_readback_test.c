// What can be set reads back exactly.
#include "dynamics/commands_kit.h"

#define SAME(a, b) cr_assert_eq(memcmp(&(a), &(b), sizeof(a)), 0, "%s is not %s", #a, #b)
#define ROUNDS 50

static idem_random dice;

static idem_fx below(double most) {
    return idem_random_fx(&dice, 1, IDEM_FX(most));
}

static bool flip(void) {
    return idem_random_below(&dice, 2);
}

static idem_vec3 vector(int d, double most) {
    return idem_vec3_scale(d == 2 ? idem_vec3_from_xy(idem_random_direction2(&dice))
                                  : idem_random_direction3(&dice),
                           below(most));
}

static idem_vec3 spin(int d) {
    return d == 2 ? (idem_vec3){0, 0, below(20)} : vector(3, 20);
}

static idem_quat rotation(int d) {
    return d == 2 ? rotation_for(below(6) - IDEM_FX(3)) : idem_quat_from_rotation_vector(vector(3, 3));
}

static idem_body3_def any_body(int d) {
    idem_body3_def def = idem_body3_def_of(flip() ? IDEM_DYNAMIC : IDEM_KINEMATIC);
    def.position = vector(d, 1e6);
    def.rotation = rotation(d);
    def.velocity = vector(d, 499);
    def.angular_velocity = spin(d);
    def.linear_damping = below(1e4);
    def.angular_damping = below(1e4);
    def.gravity_scale = -below(1e3);
    def.locks =
        def.type == IDEM_KINEMATIC ? idem_random_below(&dice, 64) : 0; // or they would take speed away
    def.bullet = flip();
    def.can_sleep = flip();
    def.awake = def.enabled = flip();
    def.gyroscopic = d == 3 && flip();
    def.owner = idem_random_next(&dice);
    return def;
}

static void expect_body(int d, const idem_world *world, idem_body body, const idem_body3_def *due) {
    idem_body3_def def;
    ACCEPTS(twin_read_body(d, world, body, &def, NULL));
    cr_assert_arr_eq(&def, due, offsetof(idem_body3_def, gyroscopic) + sizeof(bool));
    SAME(def.owner, due->owner);
    idem_pose3 pose = {due->position, due->rotation}, solid;
    idem_pose2 flat_due = flat_pose(pose), flat;
    if (d == 2) {
        ACCEPTS(idem_body2_poses(world, &body, 1, &flat, NULL));
        SAME(flat, flat_due);
    } else {
        ACCEPTS(idem_body3_poses(world, &body, 1, &solid, NULL));
        SAME(solid, pose);
    }
}

static void set_body(int d, idem_world *world, idem_body body, const idem_body3_def *def) {
    ACCEPTS(idem_body_set_type(world, body, def->type));
    ACCEPTS(idem_body_set_locks(world, body, def->locks));
    ACCEPTS(twin_set_pose(d, world, body, (idem_pose3){def->position, def->rotation}));
    ACCEPTS(twin_set_velocity(d, world, body, def->velocity));
    ACCEPTS(twin_set_angular_velocity(d, world, body, def->angular_velocity));
    ACCEPTS(idem_body_set_damping(world, body, def->linear_damping, def->angular_damping));
    ACCEPTS(idem_body_set_gravity_scale(world, body, def->gravity_scale));
    ACCEPTS(idem_body_set_bullet(world, body, def->bullet));
    ACCEPTS(idem_body_set_can_sleep(world, body, def->can_sleep));
    ACCEPTS(idem_body_set_enabled(world, body, def->enabled));
    ACCEPTS(idem_body_set_owner(world, body, def->owner));
    ACCEPTS(d == 3 ? idem_body3_set_gyroscopic(world, body, def->gyroscopic) : IDEM_OK);
}

static void choose_surface(int d, idem_shape3_def *def) {
    def->density = below(1000);
    def->material = (idem_material){below(100), below(1), below(1), idem_random_next(&dice)};
    def->filter = (idem_filter){idem_random_next(&dice), idem_random_next(&dice)};
    def->surface_velocity = vector(d, 500);
    def->one_way = vector(d, 10);
    def->owner = idem_random_next(&dice);
}

static idem_shape3_def any_shape(int d) {
    idem_fx a = IDEM_FX_ONE + below(2), b = IDEM_FX_ONE + below(2);
    idem_shape3_def def = idem_shape3_def_of(flip() ? idem_capsule(a, b) : twin_box(d, (idem_vec3){a, b, a}));
    def.offset = vector(d, 3);
    def.rotation = rotation(d);
    choose_surface(d, &def);
    return def;
}

// Shapes and masses move a body's centre, but must leave its origin to the last bit.
TestEachDimension(reading_back, bodies_and_masses) {
    idem_world *world = world_from(world_def_for(d));
    for (int round = 0; round < ROUNDS; round++) {
        idem_body3_def def = any_body(d);
        idem_body body = twin_create_body(d, world, &def);
        expect_body(d, world, body, &def);
        idem_shape3_def shape = any_shape(d);
        ACCEPTS(CREATE_SHAPE(d, world, body, &shape));
        expect_body(d, world, body, &def);
        def = any_body(d);
        set_body(d, world, body, &def);
        expect_body(d, world, body, &def);

        idem_mass3 mass = {below(1e9), vector(d, 3), {0, 0, below(3)}, IDEM_QUAT_IDENTITY}, read;
        if (d == 3) {
            mass.gyration = (idem_vec3){below(3), below(3), below(3)};
            mass.axes = rotation(3);
        }
        ACCEPTS(twin_set_mass(d, world, body, &mass));
        ACCEPTS(CREATE_SHAPE(d, world, body, &shape));
        expect_body(d, world, body, &def);
        ACCEPTS(twin_read_mass(d, world, body, &read, NULL));
        cr_assert_eq(read.mass, def.type == IDEM_DYNAMIC ? mass.mass : 0);
        ACCEPTS(idem_body_set_type(world, body, IDEM_DYNAMIC));
        ACCEPTS(twin_read_mass(d, world, body, &read, NULL));
        SAME(read, mass);
    }
    idem_world_destroy(world);
}

static void expect_shape(int d, const idem_world *world, idem_shape shape, const idem_shape3_def *due) {
    idem_shape3_def def;
    ACCEPTS(twin_read_shape(d, world, shape, &def, NULL));
    cr_assert(def.sensor == due->sensor && def.geometry.kind == due->geometry.kind);
    size_t rest = offsetof(idem_shape3_def, geometry.radius);
    cr_assert_arr_eq((char *)&def + rest, (const char *)due + rest, sizeof def - rest);
}

TestEachDimension(reading_back, shapes) {
    idem_world *world = world_from(world_def_for(d));
    idem_body body = add_body(world, IDEM_DYNAMIC, vector(d, 100));
    for (int round = 0; round < ROUNDS; round++) {
        idem_shape3_def def = any_shape(d);
        def.sensor = flip();
        def.zone = def.sensor ? idem_random_next(&dice) : 0;
        idem_shape shape = twin_create_shape(d, world, body, &def);
        expect_shape(d, world, shape, &def);
        cr_assert(idem_body_equal(idem_shape_body(world, shape), body));
        choose_surface(d, &def);
        ACCEPTS(idem_shape_set_density(world, shape, def.density));
        ACCEPTS(idem_shape_set_material(world, shape, def.material));
        ACCEPTS(idem_shape_set_filter(world, shape, def.filter));
        ACCEPTS(idem_shape_set_owner(world, shape, def.owner));
        ACCEPTS(twin_set_surface_velocity(d, world, shape, def.surface_velocity));
        ACCEPTS(twin_set_one_way(d, world, shape, def.one_way));
        expect_shape(d, world, shape, &def);
    }
    idem_world_destroy(world);
}

TestEachDimension(reading_back, the_world) {
    idem_world_def def = {
        sizeof def, d,  1,  144, 7,  false, vector(d, 100),    below(1000), below(9), below(9), 77, 11,
        12,         13, 14, 15,  16, 17,    IDEM_LANES_SCALAR, {0},         {0}};
    idem_world *world = world_from(def);
    for (int round = 0; round < 2; round++) {
        idem_world_def read = world_def_for(5 - d);
        ACCEPTS(idem_world_read(world, &read, NULL));
        cr_assert_arr_eq(&read, &def, offsetof(idem_world_def, sleep) + sizeof(bool));
        cr_assert_arr_eq(&read.gravity, &def.gravity,
                         offsetof(idem_world_def, allocator) - offsetof(idem_world_def, gravity));
        def.gravity = vector(d, 100);
        def.sleep = true;
        ACCEPTS(twin_set_gravity(d, world, def.gravity));
        ACCEPTS(idem_world_set_sleep(world, def.sleep));
    }
    idem_random same = idem_random_seeded(def.seed);
    uint64_t bits;
    ACCEPTS(idem_world_random(world, &bits));
    cr_assert_eq(bits, idem_random_next(&same));
    idem_world_destroy(world);
}

TestEachDimension(reading_back, ignored_pairs_until_a_body_is_destroyed) {
    enum { COUNT = 6 };
    idem_world *world = world_from(world_def_for(d));
    idem_body bodies[COUNT] = {{0}};
    bool model[COUNT][COUNT] = {{false}};
    for (int round = 0; round < 10 * ROUNDS; round++) {
        size_t a = idem_random_below(&dice, COUNT), b = idem_random_below(&dice, COUNT);
        if (a == b) {
            idem_body_destroy(world, bodies[a]);
            bodies[a] = add_body(world, IDEM_DYNAMIC, vector(d, 1));
            for (int i = 0; i < COUNT; i++) {
                model[a][i] = model[i][a] = false;
            }
        } else if (!idem_body_is_null(bodies[a]) && !idem_body_is_null(bodies[b])) {
            model[a][b] = model[b][a] = flip();
            ACCEPTS(idem_body_set_ignored(world, bodies[a], bodies[b], model[a][b]));
        }
        for (int i = 0; i < COUNT * COUNT; i++) {
            cr_assert_eq(idem_body_is_ignored(world, bodies[i / COUNT], bodies[i % COUNT]),
                         model[i / COUNT][i % COUNT]);
        }
    }
    idem_world_destroy(world);
}
