// Where the ranges of worlds, bodies, shapes and queries end, and what does not suit a body. Null, stale and
// wild arguments are in tests/misuse.
#include "core/ledger.h"
#include "dynamics/commands_kit.h"

#define ONE IDEM_FX_ONE

static const idem_vec3 origin = {0, 0, 0}, diagonal = {ONE, ONE, ONE};
static const idem_pose3 home = {{0, 0, 0}, {0, 0, 0, ONE}};

// What a call is made with. Whichever part of it is wrong, `due` and `words` are what must come back.
struct call {
    int d;
    idem_world *world;
    idem_body body;
    idem_shape shape;
    idem_status due;
    const char *words;
};

static struct call sound_call(int d) {
    idem_world *world = world_from(world_def_for(d));
    idem_body body = add_body(world, IDEM_DYNAMIC, origin);
    return (struct call){d, world, body, add_shape(world, body, idem_ball(ONE)), IDEM_INVALID, NULL};
}

static idem_error error;

// An unrelated refusal comes first, so that an old message cannot pass for a new one.
#define CHANGE(c, expression) \
    idem_world_set_lanes((c).world, 99); \
    REFUSES((c).world, (c).due, (c).words, expression)
#define READ(c, expression) \
    error = (idem_error){0}; \
    REFUSES_INTO((c).world, &error, (c).due, (c).words, expression)

static void query(struct call c, idem_vec3 point, const idem_query *filter) {
    idem_geometry ball = idem_ball(ONE);
    idem_pose3 pose = {point, home.rotation};
    idem_hit hit;
    size_t count;
    READ(c, TWIN_RAY(c.d, closest, c.world, point, origin, filter, &hit, &error));
    READ(c, TWIN_RAY(c.d, any, c.world, origin, point, filter, &(bool){0}, &error));
    READ(c, TWIN_RAY(c.d, all, c.world, point, origin, filter, &hit, 1, &count, &error));
    READ(c, TWIN_SWEEP(c.d, c.world, &ball, pose, origin, filter, &hit, &error));
    READ(c, TWIN_SWEEP(c.d, c.world, &ball, home, point, filter, &hit, &error));
    READ(c, TWIN_OVERLAP(c.d, c.world, &ball, pose, filter, &hit, 1, &count, &error));
    READ(c, TWIN_POINT(c.d, shapes, c.world, point, filter, &hit, 1, &count, &error));
    READ(c, TWIN_POINT(c.d, closest, c.world, point, ONE, filter, &hit, &error));
}

#define BAD(text, expression) \
    c.words = text; \
    CHANGE(c, expression)
#define BAD_READ(text, expression) \
    c.words = text; \
    READ(c, expression)

// The value is tried in a copy of `sound`, which `expression` knows as `def`.
#define BAD_MEMBER(type, sound, member, value, text, check, expression) \
    do { \
        type def = sound; \
        def.member = value; \
        check(text, expression); \
    } while (0)

TestEachDimension(refusals, world_settings_out_of_range) {
    struct call c = sound_call(d);
    idem_world *made = c.world;
#define BAD_WORLD(member, value, text) \
    BAD_MEMBER(idem_world_def, world_def_for(d), member, value, text, BAD_READ, \
               idem_world_create(&def, &made, &error))
    BAD_WORLD(dimensions, 4, "dimensions is 4, outside 2 to 3");
    BAD_WORLD(tick_rate, 9, "tick_rate is 9, outside 10 to 1000");
    BAD_WORLD(tick_rate, 1001, "tick_rate");
    BAD_WORLD(substeps, 0, "substeps");
    BAD_WORLD(substeps, 65, "substeps");
    BAD_WORLD(units_per_metre, ONE / 64 - 1, "units_per_metre");
    BAD_WORLD(units_per_metre, 1024 * ONE + 1, "units_per_metre");
    BAD_WORLD(gravity.y, INT64_MIN, "gravity.y");
    BAD_WORLD(gravity.z, d == 2 ? 1 : 100000 * ONE + 1, "gravity.z");
    BAD_WORLD(bounce_metres_a_second, -1, "bounce_metres_a_second");
    BAD_WORLD(hit_metres_a_second, -1, "hit_metres_a_second");
    BAD_WORLD(max_bodies, 0, "max_bodies");
    BAD_WORLD(max_shapes, (1 << 24) + 1, "max_shapes");
    BAD_WORLD(max_pairs, 0, "max_pairs");
    BAD_WORLD(max_contacts, 0, "max_contacts");
    BAD_WORLD(max_joints, (1 << 24) + 1, "max_joints");
    BAD_WORLD(max_particles, IDEM_MAX_PARTICLES + 1, "max_particles");
    BAD_WORLD(max_rod_points, 0, "max_rod_points");
    BAD_WORLD(allocator.release, ledger_release, "allocator");
    BAD("gravity.x", twin_set_gravity(d, c.world, (idem_vec3){100000 * ONE + 1, 0, 0}));
    c.due = IDEM_UNSUPPORTED;
    BAD_WORLD(revision, IDEM_REVISION + 1, "revision");
    BAD_WORLD(lanes, 99, "lanes");
    cr_assert_null(made);
    idem_world_destroy(c.world);
}

TestEachDimension(refusals, body_values_out_of_range) {
    struct call c = sound_call(d);
    idem_world *world = c.world;
    const idem_vec3 too_far = {0, 1000000 * ONE + 1, 0}, too_fast = {-500 * ONE - 1, 0, 0};
#define BAD_BODY(member, value, text) \
    BAD_MEMBER(idem_body3_def, idem_body3_def_of(IDEM_DYNAMIC), member, value, text, BAD, \
               CREATE_BODY(d, world, &def))
    BAD_BODY(type, 258, "type is 258");
    BAD_BODY(locks, 256, "locks is 256");
    BAD_BODY(position, too_far, "position.y");
    BAD_BODY(velocity, too_fast, "velocity.x");
    BAD_BODY(angular_velocity.z, INT64_MIN, "angular_velocity");
    BAD_BODY(linear_damping, -1, "linear_damping");
    BAD_BODY(angular_damping, 10000 * ONE + 1, "angular_damping");
    BAD_BODY(gravity_scale, -1000 * ONE - 1, "gravity_scale");
    BAD("type is 3", idem_body_set_type(world, c.body, 3));
    BAD("locks is 64", idem_body_set_locks(world, c.body, 64));
    BAD("linear", idem_body_set_damping(world, c.body, -1, 0));
    BAD("angular", idem_body_set_damping(world, c.body, 0, IDEM_FX_MAX));
    BAD("scale", idem_body_set_gravity_scale(world, c.body, 1000 * ONE + 1));
    BAD("position.y", twin_set_pose(d, world, c.body, (idem_pose3){too_far, home.rotation}));
    BAD("velocity.x", twin_set_velocity(d, world, c.body, too_fast));
    BAD("angular_velocity", twin_set_angular_velocity(d, world, c.body, (idem_vec3){0, 0, IDEM_FX_MAX}));
    BAD("impulse.x", twin_apply_impulse(d, world, c.body, (idem_vec3){INT64_MIN, 0, 0}, NULL));
    BAD("point.x", twin_apply_force(d, world, c.body, diagonal, &(idem_vec3){IDEM_FX_MAX, 0, 0}));
    BAD("torque", twin_apply_torque(d, world, c.body, (idem_vec3){0, 0, INT64_MIN}));
    BAD("same body", idem_body_set_ignored(world, c.body, c.body, true));
#define BAD_MASS(member, value, text) \
    BAD_MEMBER(idem_mass3, ((idem_mass3){ONE, origin, diagonal, home.rotation}), member, value, text, BAD, \
               twin_set_mass(d, world, c.body, &def))
    BAD_MASS(mass, 0, "mass is 0");
    BAD_MASS(mass, 1000000000 * ONE + 1, "mass is");
    BAD_MASS(centre, too_far, "centre.y");
    BAD_MASS(gyration.z, 0, "gyration is 0");
    BAD_MASS(gyration.z, -1, "gyration");
    if (d == 3) {
        BAD_MASS(axes.w, 0, "axes");
        BAD_BODY(rotation.w, 0, "rotation is zero");
    }
    idem_world_destroy(world);
}

TestEachDimension(refusals, what_does_not_suit_the_body) {
    struct call c = sound_call(d);
    idem_world *world = c.world;
    idem_body ground = add_body(world, IDEM_STATIC, origin);
    idem_body lift = add_body(world, IDEM_KINEMATIC, origin);
    cr_assert_not(idem_shape_is_null(add_shape(world, ground, idem_ball(126 * ONE))));
    BAD("type does not suit shape 1: radius", idem_body_set_type(world, ground, IDEM_DYNAMIC));
    BAD("body is static", twin_set_velocity(d, world, ground, diagonal));
    BAD_MEMBER(idem_body3_def, idem_body3_def_of(IDEM_STATIC), velocity.x, 1, "velocity is not zero", BAD,
               CREATE_BODY(d, world, &def));
    BAD("not kinematic", twin_set_target(d, world, c.body, home));
    BAD("target is too far", twin_set_target(d, world, lift, (idem_pose3){{9 * ONE, 0, 0}, home.rotation}));
    ACCEPTS(idem_body_set_can_sleep(world, c.body, false));
    BAD("sleep is off for this body", idem_body_set_awake(world, c.body, false));
    ACCEPTS(twin_set_pose(d, world, c.body, (idem_pose3){{0, -1000000 * ONE, 0}, home.rotation}));
    ACCEPTS(idem_world_step(world));
    BAD("body is out of range", idem_body_set_enabled(world, c.body, true));
    idem_world_destroy(world);
}

TestEachDimension(refusals, shape_values_out_of_range) {
    struct call c = sound_call(d);
    idem_world *world = c.world;
    idem_asset *chain;
    ACCEPTS(idem_chain_create((idem_vec2[]){{0, 0}, {ONE, 0}}, 2, false, NULL, &chain, NULL));
#define BAD_SHAPE(member, value, text) \
    BAD_MEMBER(idem_shape3_def, idem_shape3_def_of(idem_ball(ONE)), member, value, text, BAD, \
               CREATE_SHAPE(d, world, c.body, &def))
    BAD_SHAPE(geometry.kind, 0, "kind is 0");
    BAD_SHAPE(geometry.kind, d == 2 ? IDEM_CYLINDER : IDEM_CHAIN, "does not have");
    BAD_SHAPE(geometry.radius, IDEM_FX(0.00499), "radius");
    BAD_SHAPE(geometry.radius, 125 * ONE + 1, "radius");
    BAD_SHAPE(geometry.half_length, 1, "half_length");
    BAD_SHAPE(geometry.asset, chain, "asset is set");
    BAD_SHAPE(geometry, idem_capsule(ONE, 125 * ONE), "half_length");
    BAD_SHAPE(geometry, twin_box(d, (idem_vec3){ONE, INT64_MIN, ONE}), "half_extents.y");
    BAD_SHAPE(geometry, (idem_geometry){.kind = IDEM_HULL}, "asset is null");
    BAD_SHAPE(geometry, ((idem_geometry){.kind = IDEM_HULL, .asset = chain}), "asset is a 2D chain");
    BAD_SHAPE(geometry, idem_asset_geometry(chain), d == 2 ? "dynamic body" : "kind is chain");
    BAD_SHAPE(offset.x, 499 * ONE + 1, "offset");
    BAD_SHAPE(density, -1, "density");
    BAD_SHAPE(density, IDEM_FX_MAX, "density");
    BAD_SHAPE(material.friction, 100 * ONE + 1, "friction");
    BAD_SHAPE(surface_velocity.y, 500 * ONE + 1, "surface_velocity.y");
    BAD_SHAPE(zone, 1, "zone");
    BAD("density", idem_shape_set_density(world, c.shape, IDEM_FX_MAX));
    BAD("restitution", idem_shape_set_material(world, c.shape, (idem_material){.restitution = ONE + 1}));
    BAD("rolling_resistance",
        idem_shape_set_material(world, c.shape, (idem_material){.rolling_resistance = -1}));
    BAD("velocity.x", twin_set_surface_velocity(d, world, c.shape, (idem_vec3){IDEM_FX_MAX, 0, 0}));
    BAD("one_way.x", twin_set_one_way(d, world, c.shape, (idem_vec3){INT64_MIN, 0, 0}));
    idem_asset_release(chain);
    idem_world_destroy(world);
}

TestEachDimension(refusals, query_and_blast_values_out_of_range) {
    struct call c = sound_call(d);
    idem_geometry inside_out = idem_ball(-1);
    idem_blast_def blast = idem_blast_def_default();
    blast.radius = ONE;
    idem_hit hit;
    size_t count;
    c.words = ".x is";
    query(c, (idem_vec3){INT64_MIN, 0, 0}, NULL);
    BAD_READ("radius", TWIN_SWEEP(d, c.world, &inside_out, home, origin, NULL, &hit, &error));
    BAD_READ("within", TWIN_POINT(d, closest, c.world, origin, -1, NULL, &hit, &error));
    BAD_READ("zone is 0", idem_zone_occupants(c.world, 0, NULL, 0, &count, &error));
    BAD_READ("sensor is a solid", idem_sensor_occupants(c.world, c.shape, NULL, 0, &count, &error));
    BAD_MEMBER(idem_blast_def, blast, radius, 0, "radius", BAD, idem_world_blast(c.world, &def));
    BAD_MEMBER(idem_blast_def, blast, max_speed, -1, "max_speed", BAD, idem_world_blast(c.world, &def));
    BAD_MEMBER(idem_blast_def, blast, centre.y, IDEM_FX_MAX, "centre.y", BAD,
               idem_world_blast(c.world, &def));
    idem_world_destroy(c.world);
}
