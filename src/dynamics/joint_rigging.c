// Works out a joint's rigging from its settings and its bodies.
#include "dynamics/joints.h"
#include "dynamics/obstacles.h"
#include "dynamics/pairs.h"

#define MAX_LEVER_RATIO 32
#define MAX_ANCHOR FX_INT(1010000) // metres; beyond any moving body's, and the way between two fits a number

struct pose idm_joint_end(const idem_world *world, uint32_t joint, int side) {
    const struct joint *record = joint_at(world, joint);
    struct pose end = pose_of_placement(world->dimensions, &record->spec.frames[side]);
    if (record->bodies[side] != NO_INDEX) {
        end.position = vec3_sub(end.position, centre_of_mass(body_at(world, record->bodies[side])));
    }
    if (side == 0 && record->spec.steering != 0) {
        idem_rot2 half = idem_rot2_from_angle(record->spec.steering / 2);
        end.rotation.spatial = quat_mul(end.rotation.spatial, (idem_quat){half.sin, 0, 0, half.cos});
    }
    return end;
}

struct pose idm_joint_frame(const idem_world *world, uint32_t joint, int side) {
    struct pose end = idm_joint_end(world, joint, side);
    uint32_t body = joint_at(world, joint)->bodies[side];
    if (body == NO_INDEX) {
        return end;
    }
    struct pose pose = body_pose(world, body);
    idem_vec3 centre = pose.position;
    pose.position = VEC3_ZERO;
    end = pose_compose(world->dimensions, &pose, &end);
    // A static body may carry its anchor far out of the world's range.
    end.position = vec3_within(idem_vec3_add(centre, end.position), metres(&world->tuning, MAX_ANCHOR));
    return end;
}

void idm_rotor_words(int dimensions, const union rotation *rotation, int32_t words[4]) {
    idem_quat q =
        dimensions == 3 ? rotation->spatial : (idem_quat){rotation->planar.cos, rotation->planar.sin, 0, 0};
    words[0] = (int32_t)fx_round_shift(q.x, 32 - UNIT_BITS);
    words[1] = (int32_t)fx_round_shift(q.y, 32 - UNIT_BITS);
    words[2] = (int32_t)fx_round_shift(q.z, 32 - UNIT_BITS);
    words[3] = (int32_t)fx_round_shift(q.w, 32 - UNIT_BITS);
}

scaled idm_joint_force_unit(const idem_world *world, uint32_t joint) {
    const uint32_t *bodies = joint_at(world, joint)->bodies;
    idem_fx a = dynamic_mass(world, bodies[0]);
    idem_fx b = dynamic_mass(world, bodies[1]);
    scaled reduced = a == 0 || b == 0 ? idm_scaled_from_fx(a + b)
                                      : idm_scaled_div(scaled_product(a, b), idm_scaled_from_fx(a + b));
    const struct tuning *tuning = &world->tuning;
    return idm_scaled_mul(reduced,
                          (scaled){tuning->tick_rate, speed_shift(tuning) - 32 + tuning->solver.gap_shift});
}

// As long as the lighter body is wide, so that rows which only turn give about as much as the others, but
// short enough for the arms of both.
static idem_fx choose_lever(const idem_world *world, const uint32_t bodies[2]) {
    idem_fx masses[2] = {dynamic_mass(world, bodies[0]), dynamic_mass(world, bodies[1])};
    int lighter = masses[0] == 0 || (masses[1] != 0 && masses[1] < masses[0]);
    idem_fx lever = masses[lighter] == 0 ? FX_ONE : figure_at(world, bodies[lighter])->reach;
    for (int side = 0; side < 2; side++) {
        for (int axis = 0; axis < 3 && can_move(world, bodies[side]); axis++) {
            const struct figure *figure = figure_at(world, bodies[side]);
            idem_fx gyration = figure->axes[axis].gyration;
            lever = fx_min(lever, MAX_LEVER_RATIO * (gyration != 0 ? gyration : figure->reach));
        }
    }
    return lever;
}

static void rig_end(const idem_world *world, uint32_t joint, int side, idem_fx lever,
                    struct rigging *rigging) {
    struct end_words *words = &rigging->ends[side];
    uint32_t body = joint_at(world, joint)->bodies[side];
    if (!can_move(world, body)) {
        return;
    }
    const struct figure *figure = figure_at(world, body);
    struct pose end = idm_joint_end(world, joint, side);
    for (int axis = 0; axis < 3; axis++) {
        words->anchor[axis] = over_reach(figure, vec3_at(end.position, axis));
    }
    int64_t share = side == 0 ? rigging->share : (1 << UNIT_BITS) - rigging->share;
    words->sway = (int32_t)(share * over_reach(figure, vec3_length(end.position)) >> UNIT_BITS);
    words->reach_shift = figure->reach_shift;
    words->lever = (int32_t)times_power_of_two(lever, ARM_BITS - figure->reach_shift);
    idm_rotor_words(world->dimensions, &end.rotation, words->rotor);
}

static int32_t to_words(scaled value, int32_t most) {
    return (int32_t)fx_clamp(idm_scaled_to_fx(idm_scaled_mul(value, (scaled){1, -32})), -most, most);
}

// What one of a drive's units is in the lanes.
struct drive_units {
    scaled distance; // raw units of length, for one of the lanes' travel or angle
    idem_fx lever;   // from a speed or force of the drive's to a linear one
    scaled force;    // see idm_joint_force_unit
};

// An implicit spring, after Erin Catto's soft constraints.
static void rig_spring(const struct tuning *tuning, const struct drive *drive, scaled closing,
                       struct drive_words *words) {
    scaled substep_rate = {(int64_t)tuning->tick_rate * tuning->solver.substeps, 0};
    scaled turn = idm_scaled_div(scaled_product(2 * IDEM_FX_PI, drive->spring_hertz), substep_rate);
    scaled stiffness =
        idm_scaled_mul(turn, idm_scaled_add(idm_scaled_from_fx(2 * drive->spring_damping_ratio), turn));
    scaled whole = idm_scaled_add(stiffness, (scaled){1, 0});
    words->firmness =
        to_words(idm_scaled_mul(idm_scaled_div(stiffness, whole), (scaled){1, UNIT_BITS}), 1 << UNIT_BITS);
    words->pull = idm_factor_of(idm_scaled_div(idm_scaled_mul(closing, idm_scaled_mul(turn, turn)), whole));
}

// Returns a bit for each part that is in use.
static uint32_t rig_drive(const struct tuning *tuning, const struct drive *drive,
                          const struct drive_units *units, struct drive_words *words) {
    int64_t substeps = tuning->solver.substeps;
    scaled closing =
        idm_scaled_mul(units->distance, (scaled){tuning->tick_rate * substeps, -speed_shift(tuning)});
    words->closing = idm_factor_of(closing);
    if (drive->spring_hertz != 0) {
        rig_spring(tuning, drive, closing, words);
    }
    if (drive->max_force != 0) {
        idem_fx speed =
            fx_clamp(fx_mul_sat(drive->motor_speed, units->lever), -tuning->max_speed, tuning->max_speed);
        words->motor_speed = speed_to_lanes(tuning, speed);
        scaled unit = idm_scaled_mul(scaled_times(units->force, units->lever),
                                     (scaled){substeps, -tuning->solver.gap_shift});
        words->max_impulse =
            to_words(idm_scaled_div(idm_scaled_from_fx(drive->max_force), unit), MAX_JOINT_IMPULSE);
    }
    return (uint32_t)drive->limited << PART_HOLD | (uint32_t)(drive->spring_hertz != 0) << PART_SPRING |
           (uint32_t)(drive->max_force != 0) << PART_MOTOR;
}

static bool is_special(const struct joint_spec *spec) {
    const struct drive *linear = &spec->drives[DRIVE_LINEAR];
    return spec->kind == IDEM_JOINT_DISTANCE ? linear->limited && linear->lower == linear->upper
                                             : spec->swing_limit < IDEM_FX_PI;
}

static int32_t breaking_impulse(idem_fx force, scaled unit) {
    return force == 0 ? INT32_MAX
                      : to_words(idm_scaled_div(idm_scaled_from_fx(force), unit), MAX_IMPULSE - 1);
}

void idm_update_rigging(idem_world *world, uint32_t joint) {
    const struct joint *record = joint_at(world, joint);
    const struct joint_spec *spec = &record->spec;
    struct joint_links *links = edit_joint_links(world, joint);
    struct rigging *rigging = edit_rigging(world, joint);
    links->lever = choose_lever(world, record->bodies);
    *rigging = (struct rigging){.share = idm_share_of_first(dynamic_mass(world, record->bodies[0]),
                                                            dynamic_mass(world, record->bodies[1])),
                                .swing_limit = (int32_t)fx_round_shift(spec->swing_limit, 32 - ARM_BITS),
                                .pattern = spec->kind << PATTERN_KIND | (uint32_t)is_special(spec)
                                                                            << PATTERN_SPECIAL};
    idm_rotor_words(3, &(union rotation){.spatial = spec->target_rotation}, rigging->target_rotor);
    scaled force = idm_joint_force_unit(world, joint);
    const struct drive_units units[2] = {{{1, -UNIT_BITS}, FX_ONE, force},
                                         {{links->lever, -ARM_BITS}, links->lever, force}};
    for (int i = 0; i < 2; i++) {
        rig_end(world, joint, i, links->lever, rigging);
        uint32_t parts = rig_drive(&world->tuning, &spec->drives[i], &units[i], &rigging->drives[i]);
        rigging->pattern |= parts << (i == DRIVE_LINEAR ? PATTERN_LINEAR : PATTERN_ANGULAR);
    }
    links->is_breakable = spec->break_force != 0 || spec->break_torque != 0;
    links->break_impulses[0] = breaking_impulse(spec->break_force, force);
    links->break_impulses[1] = breaking_impulse(spec->break_torque, scaled_times(force, links->lever));
}
