// The moves that create, change and push bodies.
#include "property/match.h"

#define D (dice->match->dimensions)

static idem_vec3 draw_velocity(struct dice *dice) {
    return dice_offset(dice, dice_one_in(dice, 6) ? 400 : 6, 500);
}

static idem_fx draw_damping(struct dice *dice) {
    return dice_one_in(dice, 2) ? 0 : dice_number(dice, 0, 8, 0, 1e4);
}

static uint32_t draw_locks(struct dice *dice) {
    return dice_one_in(dice, 4) ? dice_below(dice, 66) : 0;
}

static idem_body_type draw_type(struct dice *dice) {
    return dice_one_in(dice, 3) ? dice_below(dice, 4) : IDEM_DYNAMIC;
}

idem_body spawn_body(struct dice *dice, idem_world *world) {
    idem_body3_def def = idem_body3_def_of(draw_type(dice));
    def.position = dice_point(dice);
    def.rotation = dice_rotation(dice);
    if (dice_one_in(dice, def.type == IDEM_DYNAMIC ? 2 : 6)) {
        def.velocity = draw_velocity(dice);
        def.angular_velocity = dice_spin(dice, 10, 1e5);
    }
    def.linear_damping = draw_damping(dice);
    def.angular_damping = draw_damping(dice);
    def.locks = draw_locks(dice);
    def.bullet = dice_one_in(dice, 5);
    def.can_sleep = !dice_one_in(dice, 20);
    def.awake = !dice_one_in(dice, 5);
    def.enabled = !dice_one_in(dice, 20);
    def.gyroscopic = !dice_one_in(dice, 4);
    def.owner = idem_random_next(&dice->random);
    idem_body body = twin_create_body(D, world, &def);
    NOTE(dice, body);
    return body;
}

static idem_status create_body(struct dice *dice, idem_world *world) {
    return status_of_creation(world, spawn_body(dice, world).generation);
}

static idem_status destroy_body(struct dice *dice, idem_world *world) {
    return idem_body_destroy(world, dice_body(dice));
}

// The body is drawn before the rest, so that a seed means the same to every compiler.
#define BODY_MOVE(name, call) \
    static idem_status name(struct dice *dice, idem_world *world) { \
        idem_body body = dice_body(dice); \
        return call; \
    }

BODY_MOVE(set_type, idem_body_set_type(world, body, draw_type(dice)))
BODY_MOVE(set_gravity_scale, idem_body_set_gravity_scale(world, body, dice_number(dice, -1, 2, -1e3, 1e3)))
BODY_MOVE(set_locks, idem_body_set_locks(world, body, draw_locks(dice)))
BODY_MOVE(set_bullet, idem_body_set_bullet(world, body, dice_one_in(dice, 2)))
BODY_MOVE(set_can_sleep, idem_body_set_can_sleep(world, body, !dice_one_in(dice, 4)))
BODY_MOVE(set_enabled, idem_body_set_enabled(world, body, !dice_one_in(dice, 5)))
BODY_MOVE(set_owner, idem_body_set_owner(world, body, idem_random_next(&dice->random)))
BODY_MOVE(set_gyroscopic, idem_body3_set_gyroscopic(world, body, dice_one_in(dice, 2)))
BODY_MOVE(set_awake, idem_body_set_awake(world, body, dice_one_in(dice, 3)))
BODY_MOVE(reset_mass, twin_set_mass(D, world, body, NULL))
BODY_MOVE(set_pose, twin_set_pose(D, world, body, dice_pose(dice)))
BODY_MOVE(set_velocity, twin_set_velocity(D, world, body, draw_velocity(dice)))
BODY_MOVE(set_spin, twin_set_angular_velocity(D, world, body, dice_spin(dice, 30, 1e5)))
BODY_MOVE(apply_angular_impulse, twin_apply_angular_impulse(D, world, body, dice_spin(dice, 1, 3e9)))
BODY_MOVE(apply_torque, twin_apply_torque(D, world, body, dice_spin(dice, 20, 3e9)))

static idem_status set_damping(struct dice *dice, idem_world *world) {
    idem_body body = dice_body(dice);
    idem_fx linear = draw_damping(dice);
    return idem_body_set_damping(world, body, linear, draw_damping(dice));
}

static idem_status set_mass(struct dice *dice, idem_world *world) {
    double unit = dice->match->unit;
    double size = dice->match->size * unit;
    idem_mass3 mass = {.mass = dice_number(dice, 0.1, 5, 1e-6, 1e9)};
    mass.centre = dice_offset(dice, 0.3, 500);
    idem_fx *radii[] = {&mass.gyration.x, &mass.gyration.y, &mass.gyration.z};
    for (int axis = 0; axis < 3; axis++) {
        *radii[axis] = dice_number(dice, size / 4, size, 3e-10, 1000 * unit);
    }
    mass.axes = dice_rotation(dice);
    return twin_set_mass(D, world, dice_body(dice), &mass);
}

static idem_status set_ignored(struct dice *dice, idem_world *world) {
    idem_body a = dice_body(dice);
    idem_body b = dice_body(dice);
    return idem_body_set_ignored(world, a, b, !idem_body_is_ignored(world, a, b));
}

static idem_status set_target(struct dice *dice, idem_world *world) {
    idem_body body;
    idem_body3_def def;
    int tries = 0;
    do {
        body = dice_body(dice);
        twin_read_body(D, world, body, &def, NULL);
    } while (def.type != IDEM_KINEMATIC && ++tries < 8);
    idem_vec3 position = idem_vec3_add(def.position, dice_offset(dice, 0.2, 50));
    idem_quat rotation = dice_one_in(dice, 2) ? def.rotation : dice_rotation(dice);
    return twin_set_target(D, world, body, (idem_pose3){position, rotation});
}

static idem_status push(struct dice *dice, idem_world *world) {
    idem_body body = dice_body(dice);
    idem_vec3 point = dice_point(dice);
    const idem_vec3 *at = dice_one_in(dice, 2) ? &point : NULL;
    bool is_force = dice_one_in(dice, 2);
    idem_vec3 vector = dice_vector(dice, (is_force ? 50 : 2) * dice->match->unit, 3e9);
    return (is_force ? twin_apply_force : twin_apply_impulse)(D, world, body, vector, at);
}

// Puts a body on the edge of the world's range, where the slightest push takes it out.
static idem_status banish(struct dice *dice, idem_world *world) {
    idem_fx edge = idem_fx_mul(IDEM_FX(1e6), dice->match->def.units_per_metre);
    return twin_set_pose(D, world, dice_body(dice), (idem_pose3){{edge, -edge, 0}, IDEM_QUAT_IDENTITY});
}

const struct move body_moves[] = {
    MOVE(2, create_body),  MOVE(6, destroy_body),   MOVE(4, set_type),      MOVE(2, set_gravity_scale),
    MOVE(2, set_locks),    MOVE(2, set_bullet),     MOVE(2, set_can_sleep), MOVE(6, set_enabled),
    MOVE(1, set_owner),    MOVE(1, set_gyroscopic), MOVE(5, set_awake),     MOVE(2, reset_mass),
    MOVE(8, set_pose),     MOVE(5, set_velocity),   MOVE(3, set_spin),      MOVE(2, apply_angular_impulse),
    MOVE(2, apply_torque), MOVE(2, set_damping),    MOVE(3, set_mass),      MOVE(4, set_ignored),
    MOVE(4, set_target),   MOVE(6, push),           MOVE(1, banish),        {0}};
