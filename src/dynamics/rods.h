// Rods: their records, and their life in a world.
#ifndef IDEM_DYNAMICS_RODS_H
#define IDEM_DYNAMICS_RODS_H

#include "dynamics/obstacles.h"
#include "idem/rod.h"

// Permanent.
enum { TABLE_RODS = 28, TABLE_ROD_POINTS = 29, TABLE_ROD_LINKS = 30 };
enum {
    COMMAND_CREATE_ROD = 88,
    COMMAND_DESTROY_ROD,
    COMMAND_SET_ROD,
    COMMAND_HOLD_ROD,
    COMMAND_SET_ROD_VELOCITY
};

// In metres.
#define MAX_ROD_RADIUS FX_INT(10)
#define MIN_SEGMENT MIN_THIN_RADIUS
#define MAX_SEGMENT MAX_MOVING_SIDE
#define MAX_ROD_LENGTH (IDEM_ROD_MAX_POINTS * MAX_SEGMENT)

#define MAX_ROD_POINTS (1 << 20) // in a world
#define ROD_POINT_SIZE 24        // bytes of a payload: x, y and z, little-endian

struct rod_spec {
    idem_fx radius, length, mass, stretch_stiffness, bend_stiffness, damping, gravity_scale, friction;
    idem_filter filter;
    uint64_t owner;
};

// Its points are a run of their tables, which have no gaps.
struct rod {
    uint32_t generation;
    uint32_t first, count;
    uint32_t awake;
    uint32_t still_ticks, reserved;
    struct grid_box box;
    idem_fx point_mass; // that of the last step, in which loads are measured
    struct rod_spec spec;
};

// What changes in every step that its rod is awake, of a point and the segment after it. A load is a force
// over a length, as a stiffness for a point's mass and a substep.
struct rod_point {
    idem_vec3 position, velocity;
    idem_fx tension;      // a load, over the segment's length
    idem_fx mean_tension; // the same, over the last step
    idem_fx press;        // a load, over the slop: that of the segment's contacts
    idem_vec3 pull;       // how far the tie moved its body in the last substep
    idem_fx support;      // the share of that body's weight that its contacts bore in the last step
};

struct rod_link {
    idem_fx share; // the next segment's, of the rod's length
    uint32_t hold, body;
    idem_vec3 anchor;
};

TABLE_ACCESS(rod, struct rod, TABLE_RODS)
TABLE_ACCESS(rod_point, struct rod_point, TABLE_ROD_POINTS)
TABLE_ACCESS(rod_link, struct rod_link, TABLE_ROD_LINKS)

#define FOR_EACH_ROD(index, world) \
    for (uint32_t index = 0; (index) < table_of(world, TABLE_RODS)->count; (index)++) \
        if (rod_at(world, index)->generation != 0)

#define FOR_EACH_ROD_POINT(index, rod) \
    for (uint32_t index = (rod)->first; (index) < (rod)->first + (rod)->count; (index)++)

// NOLINTBEGIN(bugprone-macro-parentheses): `record` is a type
#define ROD_SPEC_FIELDS(record, least_radius) \
    NAMED_FIELD("radius", record, spec.radius, FIELD_FX, FIELD_METRES, least_radius, MAX_ROD_RADIUS), \
        NAMED_FIELD("length", record, spec.length, FIELD_FX, FIELD_METRES, 0, MAX_ROD_LENGTH), \
        NAMED_FIELD("mass", record, spec.mass, FIELD_FX, 0, MIN_MASS, MAX_MASS), \
        NAMED_FIELD("stretch_stiffness", record, spec.stretch_stiffness, FIELD_FX, 0, 1, IDEM_FX_MAX), \
        NAMED_FIELD("bend_stiffness", record, spec.bend_stiffness, FIELD_FX, 0, 0, IDEM_FX_MAX), \
        NAMED_FIELD("damping", record, spec.damping, FIELD_FX, 0, 0, MAX_DAMPING), \
        NAMED_FIELD("gravity_scale", record, spec.gravity_scale, FIELD_FX, 0, -MAX_GRAVITY_SCALE, \
                    MAX_GRAVITY_SCALE), \
        NAMED_FIELD("friction", record, spec.friction, FIELD_FX, 0, 0, MAX_FRICTION), \
        FILTER_FIELDS(record, spec.filter), \
        NAMED_FIELD("owner", record, spec.owner, FIELD_U64, FIELD_ANY, 0, 0)
// NOLINTEND(bugprone-macro-parentheses)

static inline idem_fx rest_length(const idem_world *world, const struct rod *rod, uint32_t point) {
    return fx_clamp(fx_mul(rod->spec.length, rod_link_at(world, point)->share),
                    metres(&world->tuning, MIN_SEGMENT), metres(&world->tuning, MAX_SEGMENT));
}

// NO_INDEX if the point is not tied, or its tie is idle.
static inline uint32_t tied_body(const idem_world *world, uint32_t point) {
    uint32_t body = rod_link_at(world, point)->body;
    return body != NO_INDEX && body_at(world, body)->enabled ? body : NO_INDEX;
}

// As the world's, but past a thousand a second gravity would be lost in the rounding of positions.
static inline int rod_substeps(const idem_world *world) {
    return (int)fx_min(world->tuning.solver.substeps, 1000 / world->tuning.tick_rate);
}

// ---- rod_records.c

extern const struct layer idm_rod_layer;

void idm_rouse_rod(idem_world *world, uint32_t rod);
void idm_disturb_rods(idem_world *world, const struct grid_box *box);
void idm_fit_rod_box(idem_world *world, uint32_t rod);

// ---- rod_commands.c

extern const struct command_type idm_create_rod_command, idm_destroy_rod_command, idm_set_rod_command,
    idm_hold_rod_command, idm_set_rod_velocity_command;

// Refuses a null world, and a handle that is null or stale.
idem_status idm_check_rod_handle(const idem_world *world, idem_rod rod, idem_error *error);

// What the ranges of its fields leave open.
idem_status idm_check_rod_link(const idem_world *world, const struct rod_link *link, idem_error *error);

struct new_rod {
    struct rod_spec spec;
};

struct rod_order {
    idem_rod rod;
    struct rod_spec spec;
};

struct rod_hold_order {
    idem_rod rod;
    uint32_t point, hold;
    idem_body body;
    idem_vec3 anchor;
};

struct rod_velocity_order {
    idem_rod rod;
    uint32_t point, reserved;
    idem_vec3 velocity;
};

// ---- rod_api.c

void idm_draw_rods(const idem_world *world, const idem_draw_def *def);

// ---- rod_step.c

idem_status idm_step_rods(idem_world *world, enum step_moment moment);

#endif
