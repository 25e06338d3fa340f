// Every function refuses what is null, stale, of the other dimension or out of range, and says which.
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

static void change_twin_body(struct call c) {
    idem_shape3_def ball = idem_shape3_def_of(idem_ball(ONE));
    CHANGE(c, CREATE_SHAPE(c.d, c.world, c.body, &ball));
    CHANGE(c, twin_set_pose(c.d, c.world, c.body, home));
    CHANGE(c, twin_set_target(c.d, c.world, c.body, home));
    CHANGE(c, twin_set_velocity(c.d, c.world, c.body, diagonal));
    CHANGE(c, twin_set_angular_velocity(c.d, c.world, c.body, diagonal));
    CHANGE(c, twin_apply_impulse(c.d, c.world, c.body, diagonal, NULL));
    CHANGE(c, twin_apply_force(c.d, c.world, c.body, diagonal, &origin));
    CHANGE(c, twin_apply_angular_impulse(c.d, c.world, c.body, diagonal));
    CHANGE(c, twin_apply_torque(c.d, c.world, c.body, diagonal));
    CHANGE(c, twin_set_mass(c.d, c.world, c.body, &(idem_mass3){ONE, origin, diagonal, home.rotation}));
    CHANGE(c, twin_set_mass(c.d, c.world, c.body, NULL));
    if (c.d == 3) {
        CHANGE(c, idem_body3_set_gyroscopic(c.world, c.body, false));
    }
}

static void change_body(struct call c) {
    CHANGE(c, idem_body_destroy(c.world, c.body));
    CHANGE(c, idem_body_set_type(c.world, c.body, IDEM_STATIC));
    CHANGE(c, idem_body_set_damping(c.world, c.body, ONE, ONE));
    CHANGE(c, idem_body_set_gravity_scale(c.world, c.body, 0));
    CHANGE(c, idem_body_set_locks(c.world, c.body, IDEM_LOCK_X));
    CHANGE(c, idem_body_set_bullet(c.world, c.body, true));
    CHANGE(c, idem_body_set_can_sleep(c.world, c.body, false));
    CHANGE(c, idem_body_set_enabled(c.world, c.body, false));
    CHANGE(c, idem_body_set_owner(c.world, c.body, 1));
    CHANGE(c, idem_body_set_awake(c.world, c.body, false));
}

static idem_status read_poses(int d, const idem_world *world, const idem_body *bodies, bool has_room) {
    return d == 2 ? idem_body2_poses(world, bodies, 1, has_room ? &(idem_pose2){0} : NULL, &error)
                  : idem_body3_poses(world, bodies, 1, has_room ? &(idem_pose3){0} : NULL, &error);
}

static void read_twin_body(struct call c) {
    READ(c, twin_read_body(c.d, c.world, c.body, &(idem_body3_def){0}, &error));
    READ(c, twin_read_mass(c.d, c.world, c.body, &(idem_mass3){0}, &error));
}

static void list_of_body(struct call c) {
    READ(c, idem_body_shapes(c.world, c.body, NULL, 0, &(size_t){0}, &error));
    READ(c, idem_body_contacts(c.world, c.body, NULL, 0, &(size_t){0}, &error));
}

static void change_twin_shape(struct call c) {
    CHANGE(c, twin_set_surface_velocity(c.d, c.world, c.shape, diagonal));
    CHANGE(c, twin_set_one_way(c.d, c.world, c.shape, diagonal));
}

static void change_shape(struct call c) {
    CHANGE(c, idem_shape_destroy(c.world, c.shape));
    CHANGE(c, idem_shape_set_density(c.world, c.shape, 2 * ONE));
    CHANGE(c, idem_shape_set_material(c.world, c.shape, (idem_material){0}));
    CHANGE(c, idem_shape_set_filter(c.world, c.shape, (idem_filter){0}));
    CHANGE(c, idem_shape_set_owner(c.world, c.shape, 1));
}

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

static void change_or_query_twins(struct call c) {
    idem_body3_def def = idem_body3_def_of(IDEM_DYNAMIC);
    CHANGE(c, CREATE_BODY(c.d, c.world, &def));
    CHANGE(c, twin_set_gravity(c.d, c.world, diagonal));
    change_twin_body(c);
    change_twin_shape(c);
    query(c, diagonal, NULL);
}

static void read_twins(struct call c) {
    read_twin_body(c);
    READ(c, read_poses(c.d, c.world, &c.body, true));
    READ(c, twin_read_shape(c.d, c.world, c.shape, &(idem_shape3_def){0}, &error));
}

static void change_or_list_the_rest(struct call c) {
    idem_blast_def blast = idem_blast_def_default();
    idem_draw_def draw = idem_draw_def_default();
    size_t count;
    change_body(c);
    change_shape(c);
    list_of_body(c);
    CHANGE(c, idem_body_set_ignored(c.world, c.body, c.body, true));
    CHANGE(c, idem_world_step(c.world));
    CHANGE(c, idem_world_set_sleep(c.world, false));
    CHANGE(c, idem_world_random(c.world, &(uint64_t){0}));
    CHANGE(c, idem_world_blast(c.world, &blast));
    CHANGE(c, idem_world_drop_caches(c.world));
    READ(c, idem_world_bodies(c.world, NULL, 0, &count, &error));
    READ(c, idem_zone_occupants(c.world, 1, NULL, 0, &count, &error));
    READ(c, idem_sensor_occupants(c.world, c.shape, NULL, 0, &count, &error));
    READ(c, idem_world_draw(c.world, &draw, &error));
}

TestEachDimension(refusals, a_null_world) {
    struct call c = {d, NULL, {0, 1}, {0, 1}, IDEM_INVALID, "world is null"};
    change_or_query_twins(c);
    read_twins(c);
    change_or_list_the_rest(c);
    idem_world_def def = world_def_for(d);
    READ(c, idem_world_read(NULL, &def, &error));
    READ(c, idem_world_create(&def, NULL, &error));
    CHANGE(c, idem_world_set_lanes(NULL, IDEM_LANES_SCALAR));
    cr_assert_not(idem_body_exists(NULL, c.body) || idem_shape_exists(NULL, c.shape) ||
                  idem_body_is_ignored(NULL, c.body, c.body));
    cr_assert(idem_body_is_null(idem_shape_body(NULL, c.shape)));
    size_t events = 1, moved = 1;
    idem_world_events(NULL, &events);
    idem_world_moved_bodies(NULL, &moved);
    cr_assert_eq(events + moved + idem_world_tick(NULL) + idem_world_dimensions(NULL), 0);
    idem_world_destroy(NULL);
}

TestEachDimension(refusals, a_world_of_the_other_dimension) {
    struct call c = sound_call(5 - d);
    c.d = d;
    c.words = d == 2 ? "world is 3D" : "world is 2D";
    change_or_query_twins(c);
    read_twins(c);
    idem_world_destroy(c.world);
}

TestEachDimension(refusals, a_failed_world) {
    idem_world_def def = world_def_for(d);
    def.max_pairs = 1;
    struct call c = {d, world_from(def), .due = IDEM_WORLD_FAILED, .words = "world has failed"};
    for (int i = 0; i < 3; i++) {
        c.body = add_body(c.world, IDEM_DYNAMIC, origin);
        c.shape = add_shape(c.world, c.body, idem_ball(ONE));
    }
    cr_assert_eq(idem_world_step(c.world), IDEM_LIMIT);
    change_or_query_twins(c);
    change_or_list_the_rest(c);
    idem_world_destroy(c.world);
}

static void use_handles(struct call c, idem_body sound) {
    c.due = IDEM_STALE_HANDLE;
    c.words = c.body.generation == 0 ? "body is the null handle" : "body is stale";
    change_twin_body(c);
    change_body(c);
    read_twin_body(c);
    list_of_body(c);
    c.words = c.shape.generation == 0 ? "shape is the null handle" : "shape is stale";
    change_twin_shape(c);
    change_shape(c);
    READ(c, twin_read_shape(c.d, c.world, c.shape, &(idem_shape3_def){0}, &error));
    c.words = "sensor is";
    READ(c, idem_sensor_occupants(c.world, c.shape, NULL, 0, &(size_t){0}, &error));
    c.words = "bodies[0]";
    READ(c, read_poses(c.d, c.world, &c.body, true));
    REFUSES(c.world, c.due, "a is", idem_body_set_ignored(c.world, c.body, sound, true));
    REFUSES(c.world, c.due, "b is", idem_body_set_ignored(c.world, sound, c.body, true));
    cr_assert_not(idem_body_exists(c.world, c.body) || idem_shape_exists(c.world, c.shape));
    cr_assert(idem_body_is_null(idem_shape_body(c.world, c.shape)));
}

TestEachDimension(refusals, null_and_stale_handles) {
    struct call c = sound_call(d);
    idem_body sound = add_body(c.world, IDEM_DYNAMIC, origin);
    add_shape(c.world, sound, idem_ball(ONE));
    ACCEPTS(idem_body_destroy(c.world, c.body));
    use_handles(c, sound);
    use_handles((struct call){.d = d, .world = c.world}, sound);
    idem_body successor = add_body(c.world, IDEM_DYNAMIC, origin);
    cr_assert_eq(successor.index, c.body.index);
    cr_assert_eq(add_shape(c.world, successor, idem_ball(ONE)).index, c.shape.index);
    use_handles(c, sound);
    c.body.index = c.shape.index = UINT32_MAX;
    use_handles(c, sound);
    idem_world_destroy(c.world);
}

#define BAD(text, expression) \
    c.words = text; \
    CHANGE(c, expression)
#define BAD_READ(text, expression) \
    c.words = text; \
    READ(c, expression)

TestEachDimension(refusals, null_pointers_and_defs_without_a_size) {
    struct call c = sound_call(d);
    idem_world *world = c.world, *made;
    idem_geometry ball = idem_ball(ONE);
    idem_hit hit;
    size_t count;
    BAD("def is null", CREATE_BODY(d, world, NULL));
    BAD("def.size", CREATE_BODY(d, world, &(idem_body3_def){0}));
    BAD("def is null", CREATE_SHAPE(d, world, c.body, NULL));
    BAD("def.size", CREATE_SHAPE(d, world, c.body, &(idem_shape3_def){0}));
    BAD("def is null", idem_world_blast(world, NULL));
    BAD("bits is null", idem_world_random(world, NULL));
    BAD_READ("def is null", idem_world_create(NULL, &made, &error));
    BAD_READ("def.size", idem_world_create(&(idem_world_def){0}, &made, &error));
    BAD_READ("def is null", idem_world_read(world, NULL, &error));
    BAD_READ("def is null", idem_world_draw(world, NULL, &error));
    BAD_READ("def is null", twin_read_body(d, world, c.body, NULL, &error));
    BAD_READ("def is null", twin_read_shape(d, world, c.shape, NULL, &error));
    BAD_READ("mass is null", twin_read_mass(d, world, c.body, NULL, &error));
    BAD_READ("mass is null", idem_mass3_set_inertia(NULL, (idem_vec3[3]){0}, &error));
    BAD_READ("rows is null", idem_mass3_set_inertia(&(idem_mass3){0}, NULL, &error));
    BAD_READ("bodies is null", read_poses(d, world, NULL, true));
    BAD_READ("poses is null", read_poses(d, world, &c.body, false));
    BAD_READ("bodies is null", idem_world_bodies(world, NULL, 1, &count, &error));
    BAD_READ("count is null", idem_world_bodies(world, NULL, 0, NULL, &error));
    BAD_READ("shapes is null", idem_body_shapes(world, c.body, NULL, 1, &count, &error));
    BAD_READ("contacts is null", idem_body_contacts(world, c.body, NULL, 1, &count, &error));
    BAD_READ("hit is null", TWIN_RAY(d, closest, world, origin, diagonal, NULL, NULL, &error));
    BAD_READ("blocked is null", TWIN_RAY(d, any, world, origin, diagonal, NULL, NULL, &error));
    BAD_READ("hits is null", TWIN_RAY(d, all, world, origin, diagonal, NULL, NULL, 2, &count, &error));
    BAD_READ("count is null", TWIN_OVERLAP(d, world, &ball, home, NULL, &hit, 1, NULL, &error));
    BAD_READ("geometry is null", TWIN_SWEEP(d, world, NULL, home, origin, NULL, &hit, &error));
    c.words = "query.size";
    query(c, origin, &(idem_query){0});
    c.words = "query.exclude is null";
    query(c, origin, &(idem_query){.size = sizeof(idem_query), .exclude_count = 1});
    idem_world_destroy(world);
}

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
