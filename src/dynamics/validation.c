// What must hold of a state, beyond the ranges of single fields. It reads no cache.
#include "dynamics/bodies.h"
#include "dynamics/broad_phase.h"
#include "dynamics/commands.h"
#include "dynamics/forms.h"
#include "dynamics/layer.h"
#include "dynamics/pairs.h"
#include "dynamics/scratch.h"

#define MAX_BOX_REACH FX_INT(36000) // more than the largest static shape reaches, however it is turned

// A step takes no origin this far, and from within it any centre of mass can still be stored.
#define MAX_ORIGIN (MAX_STORED_POSITION - FX_INT(900))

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
    MUST(body->enabled ||
             vec3_largest(idm_body_placement(world, index).position) <= metres(&world->tuning, MAX_ORIGIN),
         "it is farther out of range than a step goes");
    TRY(idm_check_axial(world, force_at(world, index)->angular, "its torque", error));
    return idm_check_mass(world, &body->mass, error);
}

// Whatever a tree finds is taken to be near, so that the way from one to the other fits a number. A box
// that passes goes on passing: a body that moves stays within it, or gets a new one.
static bool is_near_body(const idem_world *world, const struct grid_box *box, uint32_t body) {
    idem_vec3 origin = idm_body_placement(world, body).position; // which a change of mass leaves in place
    int64_t reach = metres(&world->tuning, MAX_BOX_REACH) >> grid_shift(world);
    for (int axis = 0; axis < world->dimensions; axis++) {
        int64_t middle = i64_floor_shift(vec3_at(origin, axis), grid_shift(world));
        if (box->high[axis] < middle - reach || box->low[axis] > middle + reach ||
            (int64_t)box->high[axis] - box->low[axis] > 2 * reach) {
            return false;
        }
    }
    return true;
}

static idem_status check_shape(const idem_world *world, uint32_t index, idem_error *error) {
    const struct shape *shape = shape_at(world, index);
    const struct grid_box *box = fat_box_at(world, index);
    for (int axis = 0; axis < 3; axis++) {
        MUST(box->low[axis] <= box->high[axis] &&
                 (axis < world->dimensions || (box->low[axis] | box->high[axis]) == 0),
             "its fat box is not a box of this dimension");
    }
    MUST(!body_at(world, shape->body)->enabled || is_near_body(world, box, shape->body),
         "its fat box is too large, or far from its body");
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
    if (a->unpaired || b->unpaired || (pair->flags & PAIR_OVER)) {
        return IDEM_OK; // the next step ends it, unless the rest holds by then
    }
    MUST(idm_filters_allow(world, pair->shapes[0], pair->shapes[1]), "its shapes do not meet");
    MUST(grid_boxes_overlap(fat_box_at(world, pair->shapes[0]), fat_box_at(world, pair->shapes[1])),
         "its fat boxes are apart");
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

static idem_status check_no_pair_twice(const idem_world *world, idem_error *error) {
    uint32_t slots = table_of(world, TABLE_PAIRS)->count;
    if (slots < 2) {
        return IDEM_OK;
    }
    struct keyed *keys = idm_allocate(&world->store.allocator, slots * sizeof *keys);
    if (!keys) {
        return FAIL_MEMORY(error);
    }
    size_t count = 0;
    for (uint32_t pair = 0; pair < slots; pair++) {
        if (pair_at(world, pair)->flags != 0) {
            keys[count++] = (struct keyed){pair_key(world, pair), pair};
        }
    }
    idm_sort_keyed(keys, count);
    bool is_repeated = false;
    for (size_t i = 1; i < count; i++) {
        is_repeated |= keys[i - 1].key == keys[i].key;
    }
    idm_release(&world->store.allocator, keys, slots * sizeof *keys);
    MUST(!is_repeated, "pairs: two are of the same shapes");
    return IDEM_OK;
}

idem_status idm_validate_dynamics(const idem_world *world, idem_error *error) {
    TRY(check_each(world, TABLE_BODIES, check_body, error));
    TRY(check_each(world, TABLE_SHAPES, check_shape, error));
    TRY(check_each(world, TABLE_IGNORED, check_ignored, error));
    TRY(check_each(world, TABLE_PAIRS, check_pair, error));
    TRY(check_no_pair_twice(world, error));
    return check_each(world, TABLE_CONTACTS, check_contact, error);
}
