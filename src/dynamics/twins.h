// The public functions that have a twin in the other dimension, written once. They only translate.
//
// api2.c and api3.c define what differs, and then include this. TWIN(idem_body, _create) is idem_body2_create
// or idem_body3_create.
#include "core/arguments.h"
#include "dynamics/forms.h"
#include "dynamics/query.h"

#define PASTE_THREE(a, b, c) a##b##c
#define EXPAND_THREE(a, b, c) PASTE_THREE(a, b, c)
#define TWIN(before, after) EXPAND_THREE(before, DIM, after)

// For the functions that change a world.
static idem_status check_world(idem_world *world) {
    return idm_check_dimensions(world, DIM, world ? &world->error : NULL);
}

static idem_status submit_here(idem_world *world, const struct command_type *type, const void *record) {
    TRY(check_world(world));
    return submit(world, type, record);
}

idem_status TWIN(idem_world, _set_gravity)(idem_world *world, vector gravity) {
    return submit_here(world, &idm_set_gravity_command, &(struct world_vector){widen(gravity)});
}

// ---- Bodies

void TWIN(idem_body, _def_init)(body_def *def, size_t size, idem_body_type type) {
    body_def defaults = {
        .type = type, .gravity_scale = FX_ONE, .can_sleep = true, .awake = true, .enabled = true};
    defaults.TURN = NO_TURN;
    set_gyroscopic(&defaults, true);
    idm_def_write(def, size, &defaults, sizeof defaults);
}

// The command has only a byte for each of these two, so it could not tell the value that is out of range.
static idem_status read_body_def(body_def *def, const body_def *given, idem_error *error) {
    TRY(idm_def_read(def, sizeof *def, sizeof *def, given, "def", error));
    uint32_t type = (uint32_t)def->type;
    if (type > IDEM_DYNAMIC) {
        return FAIL(error, IDEM_INVALID, "type is %lu, outside 0 to %d", (unsigned long)type, IDEM_DYNAMIC);
    }
    if (def->locks > ALL_LOCKS) {
        return FAIL(error, IDEM_INVALID, "locks is %lu, outside 0 to %d", (unsigned long)def->locks,
                    ALL_LOCKS);
    }
    return IDEM_OK;
}

idem_body TWIN(idem_body, _create)(idem_world *world, const body_def *given) {
    body_def def = TWIN(idem_body, _def_of)(IDEM_STATIC);
    if (check_world(world) != IDEM_OK || read_body_def(&def, given, &world->error) != IDEM_OK) {
        return (idem_body){0, 0};
    }
    struct new_body order = {.type = (uint8_t)def.type,
                             .locks = (uint8_t)def.locks,
                             .bullet = def.bullet,
                             .can_sleep = def.can_sleep,
                             .awake = def.awake,
                             .enabled = def.enabled,
                             .gyroscopic = is_gyroscopic(&def),
                             .pose = placement_of((public_pose){def.position, def.TURN}),
                             .velocity = widen(def.velocity),
                             .angular_velocity = widen_axial(def.angular_velocity),
                             .linear_damping = def.linear_damping,
                             .angular_damping = def.angular_damping,
                             .gravity_scale = def.gravity_scale,
                             .owner = def.owner};
    struct command command = {.type = &idm_create_body_command, .record = &order};
    return idm_submit(world, &command) == IDEM_OK ? command.result.body : (idem_body){0, 0};
}

static idem_status check_reading(const idem_world *world, idem_body body, idem_error *error) {
    TRY(idm_check_dimensions(world, DIM, error));
    return idm_check_body(world, body, "body", error);
}

idem_status TWIN(idem_body, _read)(const idem_world *world, idem_body body, body_def *def,
                                   idem_error *error) {
    TRY(check_reading(world, body, error));
    body_def now;
    TRY(idm_def_read(&now, sizeof now, sizeof now, def, "def", error));
    const struct body *record = body_at(world, body.index);
    struct motion motion = read_motion(world, body.index);
    struct placement origin = idm_body_placement(world, body.index);
    now = (body_def){.type = record->type,
                     .position = narrow(origin.position),
                     .TURN = origin.TURN,
                     .velocity = narrow(motion.velocity),
                     .angular_velocity = narrow_axial(motion.spin),
                     .linear_damping = record->linear_damping,
                     .angular_damping = record->angular_damping,
                     .gravity_scale = record->gravity_scale,
                     .locks = record->locks,
                     .bullet = record->bullet,
                     .can_sleep = record->can_sleep,
                     .awake = record->awake,
                     .enabled = record->enabled,
                     .owner = record->owner};
    set_gyroscopic(&now, record->gyroscopic);
    idm_def_write(def, def->size, &now, sizeof now);
    return IDEM_OK;
}

idem_status TWIN(idem_body, _read_pose)(const idem_world *world, idem_body body, public_pose *pose,
                                        idem_error *error) {
    TRY(check_reading(world, body, error));
    TRY(require(pose, "pose", error));
    return TWIN(idem_body, _poses)(world, &body, 1, pose, error);
}

idem_status TWIN(idem_body, _read_velocity)(const idem_world *world, idem_body body, vector *velocity,
                                            axial *spin, idem_error *error) {
    TRY(check_reading(world, body, error));
    struct motion motion = read_motion(world, body.index);
    if (velocity) {
        *velocity = narrow(motion.velocity);
    }
    if (spin) {
        *spin = narrow_axial(motion.spin);
    }
    return IDEM_OK;
}

idem_status TWIN(idem_body, _poses)(const idem_world *world, const idem_body *bodies, size_t count,
                                    public_pose *poses, idem_error *error) {
    TRY(idm_check_dimensions(world, DIM, error));
    TRY(require_array(bodies, "bodies", count, "count", sizeof *bodies, error));
    TRY(require_array(poses, "poses", count, "count", sizeof *poses, error));
    for (size_t i = 0; i < count; i++) {
        if (!idem_body_exists(world, bodies[i])) {
            return FAIL(error, IDEM_STALE_HANDLE, "bodies[%lu] is null or stale", (unsigned long)i);
        }
    }
    for (size_t i = 0; i < count; i++) {
        struct placement origin = idm_body_placement(world, bodies[i].index);
        poses[i] = (public_pose){narrow(origin.position), origin.TURN};
    }
    return IDEM_OK;
}

idem_status TWIN(idem_body, _read_mass)(const idem_world *world, idem_body body, public_mass *mass,
                                        idem_error *error) {
    TRY(check_reading(world, body, error));
    TRY(require(mass, "mass", error));
    struct mass none = {.axes = QUAT_IDENTITY};
    *mass = narrow_mass(is_dynamic(world, body.index) ? &body_at(world, body.index)->mass : &none);
    return IDEM_OK;
}

idem_status TWIN(idem_body, _set_mass)(idem_world *world, idem_body body, const public_mass *mass) {
    return mass ? submit_here(world, &idm_set_mass_command, &(struct body_mass){body, widen_mass(mass)})
                : submit_here(world, &idm_reset_mass_command, &(struct body_only){body});
}

idem_status TWIN(idem_body, _set_pose)(idem_world *world, idem_body body, public_pose pose) {
    return submit_here(world, &idm_set_pose_command, &(struct body_pose_order){body, placement_of(pose)});
}

idem_status TWIN(idem_body, _set_target)(idem_world *world, idem_body body, public_pose target) {
    return submit_here(world, &idm_set_target_command, &(struct body_pose_order){body, placement_of(target)});
}

idem_status TWIN(idem_body, _set_velocity)(idem_world *world, idem_body body, vector velocity) {
    return submit_here(world, &idm_set_velocity_command, &(struct body_vector){body, widen(velocity)});
}

idem_status TWIN(idem_body, _set_angular_velocity)(idem_world *world, idem_body body, axial spin) {
    return submit_here(world, &idm_set_spin_command, &(struct body_vector){body, widen_axial(spin)});
}

static struct body_push push_at(idem_body body, vector push, const vector *point) {
    return (struct body_push){body, point != NULL, widen(push), point ? widen(*point) : VEC3_ZERO, VEC3_ZERO};
}

idem_status TWIN(idem_body, _apply_impulse)(idem_world *world, idem_body body, vector impulse,
                                            const vector *point) {
    struct body_push push = push_at(body, impulse, point);
    return submit_here(world, &idm_apply_impulse_command, &push);
}

idem_status TWIN(idem_body, _apply_force)(idem_world *world, idem_body body, vector force,
                                          const vector *point) {
    struct body_push push = push_at(body, force, point);
    return submit_here(world, &idm_apply_force_command, &push);
}

idem_status TWIN(idem_body, _apply_angular_impulse)(idem_world *world, idem_body body, axial impulse) {
    return submit_here(world, &idm_apply_impulse_command,
                       &(struct body_push){.body = body, .angular = widen_axial(impulse)});
}

idem_status TWIN(idem_body, _apply_torque)(idem_world *world, idem_body body, axial torque) {
    return submit_here(world, &idm_apply_force_command,
                       &(struct body_push){.body = body, .angular = widen_axial(torque)});
}

// ---- Shapes

void TWIN(idem_shape, _def_init)(shape_def *def, size_t size) {
    shape_def defaults = {
        .density = FX_ONE, .material = idem_material_default(), .filter = {1, IDEM_ALL_LAYERS}};
    defaults.TURN = NO_TURN;
    idm_def_write(def, size, &defaults, sizeof defaults);
}

idem_shape TWIN(idem_shape, _create)(idem_world *world, idem_body body, const shape_def *given) {
    shape_def def = TWIN(idem_shape, _def_of)(idem_ball(0));
    if (check_world(world) != IDEM_OK ||
        idm_def_read(&def, sizeof def, sizeof def, given, "def", &world->error) != IDEM_OK) {
        return (idem_shape){0, 0};
    }
    struct shape_spec spec = {.kind = (uint32_t)def.geometry.kind,
                              .sensor = def.sensor,
                              .radius = def.geometry.radius,
                              .half_length = def.geometry.half_length,
                              .half_extents = def.geometry.half_extents,
                              .offset = placement_of((public_pose){def.offset, def.TURN}),
                              .density = def.density,
                              .material = def.material,
                              .filter = def.filter,
                              .surface_velocity = widen(def.surface_velocity),
                              .one_way = widen(def.one_way),
                              .zone = def.zone,
                              .owner = def.owner};
    struct command command = {.type = &idm_create_shape_command,
                              .record = &(struct new_shape){body, spec},
                              .asset = def.geometry.asset};
    return idm_submit(world, &command) == IDEM_OK ? command.result.shape : (idem_shape){0, 0};
}

idem_status TWIN(idem_shape, _read)(const idem_world *world, idem_shape shape, shape_def *def,
                                    idem_error *error) {
    TRY(idm_check_dimensions(world, DIM, error));
    TRY(idm_check_shape_handle(world, shape, "shape", error));
    shape_def now;
    TRY(idm_def_read(&now, sizeof now, sizeof now, def, "def", error));
    const struct shape_spec *spec = &shape_at(world, shape.index)->spec;
    now = (shape_def){.sensor = spec->sensor != 0,
                      .geometry = {(idem_geometry_kind)spec->kind, spec->radius, spec->half_length,
                                   spec->half_extents, idm_shape_asset(world, shape.index)},
                      .offset = narrow(spec->offset.position),
                      .TURN = spec->offset.TURN,
                      .density = spec->density,
                      .material = spec->material,
                      .filter = spec->filter,
                      .surface_velocity = narrow(spec->surface_velocity),
                      .one_way = narrow(spec->one_way),
                      .zone = spec->zone,
                      .owner = spec->owner};
    idm_def_write(def, def->size, &now, sizeof now);
    return IDEM_OK;
}

idem_status TWIN(idem_shape, _set_surface_velocity)(idem_world *world, idem_shape shape, vector velocity) {
    return submit_here(world, &idm_set_surface_velocity_command,
                       &(struct shape_vector){shape, widen(velocity)});
}

idem_status TWIN(idem_shape, _set_one_way)(idem_world *world, idem_shape shape, vector side) {
    return submit_here(world, &idm_set_one_way_command, &(struct shape_vector){shape, widen(side)});
}

// ---- Queries

static idem_status search_for_one(struct search *search, const idem_world *world, const idem_query *query,
                                  idem_hit *hit, idem_error *error) {
    TRY(idm_check_dimensions(world, DIM, error));
    return idm_begin_search(search, world, query, hit, 1, error);
}

// A miss is written only now, so that a refusal leaves the caller's hit alone.
static idem_status end_search_for_one(const struct search *search, idem_status status) {
    if (status == IDEM_OK && search->count == 0) {
        search->hits[0] = (idem_hit){0};
    }
    return status;
}

static idem_status search_for_all(struct search *search, const idem_world *world, const idem_query *query,
                                  idem_hit *hits, size_t capacity, size_t *count, idem_error *error) {
    TRY(idm_check_dimensions(world, DIM, error));
    TRY(require(count, "count", error));
    TRY(idm_begin_search(search, world, query, hits, capacity, error));
    search->wants_all = true;
    return IDEM_OK;
}

idem_status TWIN(idem_ray, _closest)(const idem_world *world, vector from, vector to, const idem_query *query,
                                     idem_hit *hit, idem_error *error) {
    struct search search;
    TRY(search_for_one(&search, world, query, hit, error));
    return end_search_for_one(&search, idm_cast_ray(&search, widen(from), widen(to), error));
}

idem_status TWIN(idem_ray, _any)(const idem_world *world, vector from, vector to, const idem_query *query,
                                 bool *blocked, idem_error *error) {
    struct search search;
    TRY(idm_check_dimensions(world, DIM, error));
    TRY(require(blocked, "blocked", error));
    TRY(idm_begin_search(&search, world, query, NULL, 0, error));
    TRY(idm_cast_ray(&search, widen(from), widen(to), error));
    *blocked = search.count > 0;
    return IDEM_OK;
}

idem_status TWIN(idem_ray, _all)(const idem_world *world, vector from, vector to, const idem_query *query,
                                 idem_hit *hits, size_t capacity, size_t *count, idem_error *error) {
    struct search search;
    TRY(search_for_all(&search, world, query, hits, capacity, count, error));
    TRY(idm_cast_ray(&search, widen(from), widen(to), error));
    *count = search.count;
    return IDEM_OK;
}

idem_status TWIN(idem_sweep, )(const idem_world *world, const idem_geometry *geometry, public_pose from,
                               vector to, const idem_query *query, idem_hit *hit, idem_error *error) {
    struct search search;
    TRY(search_for_one(&search, world, query, hit, error));
    struct placement start = placement_of(from);
    return end_search_for_one(&search, idm_cast_shape(&search, geometry, &start, widen(to), error));
}

idem_status TWIN(idem_overlap, )(const idem_world *world, const idem_geometry *geometry, public_pose pose,
                                 const idem_query *query, idem_hit *hits, size_t capacity, size_t *count,
                                 idem_error *error) {
    struct search search;
    TRY(search_for_all(&search, world, query, hits, capacity, count, error));
    struct placement placement = placement_of(pose);
    TRY(idm_find_overlaps(&search, geometry, &placement, error));
    *count = search.count;
    return IDEM_OK;
}

idem_status TWIN(idem_point, _shapes)(const idem_world *world, vector point, const idem_query *query,
                                      idem_hit *hits, size_t capacity, size_t *count, idem_error *error) {
    struct search search;
    TRY(search_for_all(&search, world, query, hits, capacity, count, error));
    TRY(idm_find_near_point(&search, widen(point), 0, error));
    *count = search.count;
    return IDEM_OK;
}

idem_status TWIN(idem_point, _closest)(const idem_world *world, vector point, idem_fx within,
                                       const idem_query *query, idem_hit *hit, idem_error *error) {
    struct search search;
    TRY(search_for_one(&search, world, query, hit, error));
    return end_search_for_one(&search, idm_find_near_point(&search, widen(point), within, error));
}
