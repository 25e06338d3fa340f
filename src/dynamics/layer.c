// The dynamics layer: its tables and commands, and how its state is checked and its caches are made.
#include "dynamics/bodies.h"
#include "dynamics/broad_phase.h"
#include "dynamics/commands.h"
#include "dynamics/forms.h"
#include "dynamics/pairs.h"
#include "dynamics/scratch.h"
#include "dynamics/slots.h"

static const struct command_type *const commands[] = {&idm_step_command,
                                                      &idm_set_gravity_command,
                                                      &idm_set_sleep_command,
                                                      &idm_random_command,
                                                      &idm_blast_command,
                                                      &idm_create_body_command,
                                                      &idm_destroy_body_command,
                                                      &idm_set_type_command,
                                                      &idm_set_enabled_command,
                                                      &idm_set_awake_command,
                                                      &idm_set_bullet_command,
                                                      &idm_set_can_sleep_command,
                                                      &idm_set_gyroscopic_command,
                                                      &idm_set_locks_command,
                                                      &idm_set_damping_command,
                                                      &idm_set_gravity_scale_command,
                                                      &idm_set_body_owner_command,
                                                      &idm_set_mass_command,
                                                      &idm_reset_mass_command,
                                                      &idm_set_ignored_command,
                                                      &idm_set_pose_command,
                                                      &idm_set_target_command,
                                                      &idm_set_velocity_command,
                                                      &idm_set_spin_command,
                                                      &idm_apply_impulse_command,
                                                      &idm_apply_force_command,
                                                      &idm_create_shape_command,
                                                      &idm_destroy_shape_command,
                                                      &idm_set_density_command,
                                                      &idm_set_material_command,
                                                      &idm_set_filter_command,
                                                      &idm_set_shape_owner_command,
                                                      &idm_set_surface_velocity_command,
                                                      &idm_set_one_way_command,
                                                      NULL};

// ---- Validation: what must hold beyond the ranges of single fields

#define MUST(holds, problem) TRY((holds) ? IDEM_OK : FAIL(error, IDEM_DAMAGED, problem))

static bool is_unit_direction(const int32_t v[3]) {
    return fx_abs(vec3_length(direction_from_lanes(v)) - FX_ONE) < FX_ONE / 1024;
}

static idem_status check_body(const idem_world *world, uint32_t index, idem_error *error) {
    const struct body *body = body_at(world, index);
    struct motion motion = read_motion(world, index);
    idem_rot2 rotation = idem_rot2_from_angle(motion.angle);
    MUST(world->dimensions == 2 ? memcmp(&rotation, &motion.pose.rotation.planar, sizeof rotation) == 0
                                : is_unit_quat(motion.pose.rotation.spatial),
         "its rotation is not of unit length, or not that of its angle");
    MUST(!body->awake || (body->enabled && body->type != IDEM_STATIC), "it is awake, but static or disabled");
    MUST(body->type != IDEM_STATIC || (vec3_is_zero(motion.velocity) && vec3_is_zero(motion.spin)),
         "it is static, but moves");
    MUST(body->target == TARGET_NONE || body->type == IDEM_KINEMATIC,
         "it has a target, but is not kinematic");
    MUST(!body->enabled || idm_is_in_range(world, index), "it is enabled, but out of range");
    TRY(idm_check_axial(world, force_at(world, index)->angular, "its torque", error));
    return idm_check_mass(world, &body->mass, error);
}

static idem_status check_shape(const idem_world *world, uint32_t index, idem_error *error) {
    const struct shape *shape = shape_at(world, index);
    const struct grid_box *box = fat_box_at(world, index);
    for (int axis = 0; axis < 3; axis++) {
        MUST(box->low[axis] <= box->high[axis] &&
                 (axis < world->dimensions || (box->low[axis] | box->high[axis]) == 0),
             "its fat box is not a box of this dimension");
    }
    return idm_check_shape(world, &shape->spec, idm_shape_asset(world, index),
                           body_at(world, shape->body)->type, error);
}

static idem_status check_pair(const idem_world *world, uint32_t index, idem_error *error) {
    const struct pair *pair = pair_at(world, index);
    const struct shape *a = shape_at(world, pair->shapes[0]);
    const struct shape *b = shape_at(world, pair->shapes[1]);
    MUST((pair->flags & PAIR_LIVE) && a->body != b->body, "it is not of two bodies");
    MUST(body_at(world, a->body)->enabled && body_at(world, b->body)->enabled, "a body of it is disabled");
    MUST(!b->spec.sensor && a->spec.sensor == ((pair->flags & PAIR_SENSOR) != 0) &&
             (a->spec.sensor || pair->shapes[0] < pair->shapes[1]),
         "its shapes are in the wrong order");
    MUST((pair->flags & PAIR_OVER) == 0 || (pair->flags & PAIR_TOUCHING),
         "it is over, but has no parting to report");
    MUST(a->unpaired || b->unpaired || (pair->flags & PAIR_OVER) ||
             idm_may_pair(world, pair->shapes[0], pair->shapes[1]),
         "its shapes do not meet");
    return IDEM_OK;
}

static idem_status check_contact(const idem_world *world, uint32_t index, idem_error *error) {
    const struct pair *pair = pair_at(world, contact_at(world, index)->pair);
    MUST((pair->flags & PAIR_SENSOR) == 0 && (is_dynamic(world, shape_at(world, pair->shapes[0])->body) ||
                                              is_dynamic(world, shape_at(world, pair->shapes[1])->body)),
         "its pair is not solid");
    struct patch3 patch;
    struct load3 load;
    idm_read_contact(world, index, &patch, &load);
    MUST(is_unit_direction(patch.normal) && (world->dimensions == 2 || is_unit_direction(patch.tangent)),
         "its normal or tangent is not of unit length");
    return IDEM_OK;
}

static idem_status check_ignored(const idem_world *world, uint32_t index, idem_error *error) {
    const uint32_t *bodies = ignored_at(world, index)->bodies;
    const uint32_t *before = index > 0 ? ignored_at(world, index - 1)->bodies : NULL;
    MUST(bodies[0] < bodies[1] &&
             (!before || before[0] < bodies[0] || (before[0] == bodies[0] && before[1] < bodies[1])),
         "it is out of order");
    return IDEM_OK;
}

typedef idem_status record_check(const idem_world *world, uint32_t index, idem_error *error);

static idem_status check_each(const idem_world *world, int id, record_check *check, idem_error *error) {
    const struct table *table = table_of(world, id);
    for (uint32_t index = 0; index < table->count; index++) {
        bool is_free = (table->type->flags & TABLE_SLOTS) && *(const uint32_t *)table_read(table, index) == 0;
        idem_error found;
        if (!is_free && check(world, index, &found) != IDEM_OK) {
            return FAIL(error, IDEM_DAMAGED, "%s[%lu]: %.200s", table->type->record.name,
                        (unsigned long)index, found.message);
        }
    }
    return IDEM_OK;
}

static idem_status validate(const idem_world *world, idem_error *error) {
    TRY(check_each(world, TABLE_BODIES, check_body, error));
    TRY(check_each(world, TABLE_SHAPES, check_shape, error));
    TRY(check_each(world, TABLE_IGNORED, check_ignored, error));
    TRY(check_each(world, TABLE_PAIRS, check_pair, error));
    return check_each(world, TABLE_CONTACTS, check_contact, error);
}

// ---- Rebuilding the caches

static void rebuild_body(idem_world *world, uint32_t body) {
    const struct force *force = force_at(world, body);
    *edit_body_links(world, body) = (struct body_links){.first_shape = NO_INDEX, .last_shape = NO_INDEX};
    bitset_put(edit_table(world, CACHE_AWAKE_BODIES), body, body_at(world, body)->awake);
    bitset_put(edit_table(world, CACHE_FORCED_BODIES), body,
               !vec3_is_zero(force->linear) || !vec3_is_zero(force->angular));
}

static idem_status rebuild_shape(idem_world *world, uint32_t shape, idem_error *error) {
    idm_link_shape(world, shape);
    bitset_put(edit_table(world, CACHE_UNPAIRED_SHAPES), shape, shape_at(world, shape)->unpaired != 0);
    const struct body *body = body_at(world, shape_at(world, shape)->body);
    if (body->enabled) {
        struct table *tree = edit_table(world, tree_for(body->type));
        if (!idm_tree_reserve(tree, 1)) {
            return FAIL_MEMORY(error);
        }
        edit_shape_links(world, shape)->leaf = idm_tree_insert(tree, fat_box_at(world, shape), shape);
    }
    return IDEM_OK;
}

static idem_status check_no_pair_twice(idem_world *world, idem_error *error) {
    struct buffer *keys = &world->scratch->partners;
    keys->size = 0;
    FOR_EACH_BIT (pair, table_of(world, CACHE_USED_PAIRS)) {
        if (append_keyed(world, keys, pair_key(world, pair), pair) != IDEM_OK) {
            return FAIL_MEMORY(error);
        }
    }
    size_t count = sort_buffer(keys);
    for (size_t i = 1; i < count; i++) {
        MUST(ITEMS(*keys, struct keyed)[i - 1].key != ITEMS(*keys, struct keyed)[i].key,
             "pairs: two are of the same shapes");
    }
    return IDEM_OK;
}

static idem_status rebuild(idem_world *world, idem_error *error) {
    TRY(idm_slots_rebuild(world, error));
    FOR_EACH_BIT (body, table_of(world, CACHE_USED_BODIES)) {
        rebuild_body(world, body);
    }
    FOR_EACH_BIT (shape, table_of(world, CACHE_USED_SHAPES)) {
        TRY(rebuild_shape(world, shape, error));
    }
    FOR_EACH_BIT (body, table_of(world, CACHE_USED_BODIES)) {
        idm_update_figure(world, body);
    }
    TRY(check_no_pair_twice(world, error));
    FOR_EACH_BIT (pair, table_of(world, CACHE_USED_PAIRS)) {
        idm_pair_link(world, pair);
    }
    FOR_EACH_BIT (contact, table_of(world, CACHE_USED_CONTACTS)) {
        MUST(idm_contact_link(world, contact), "contacts: two of one pair have the same rank");
        MUST(idm_contact_set_colour(world, contact, contact_at(world, contact)->colour),
             "contacts: two of one body have the same colour");
    }
    return IDEM_OK;
}

const struct layer idm_dynamics_layer = {
    .tables = idm_dynamics_tables, .commands = commands, .validate = validate, .rebuild = rebuild};
