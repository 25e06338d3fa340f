// Carries characters with their floors, within the step that moves those.
//
// For that step a rider's body has its floor's velocity, so the bodies that ride with it do not run into it.
// Afterwards it goes back, and slides as far as the floor really went.
#include "character/surroundings.h"
#include "dynamics/broad_phase.h"
#include "dynamics/pairs.h"
#include "dynamics/sleep.h"
#include "dynamics/vectors.h"

#define MAX_STACK 8 // of characters on each other's heads

struct rider {
    uint32_t character;
    uint32_t carrier; // a shape
    bool was_moved;   // by the step itself
    idem_vec3 start;
    idem_vec3 anchor, anchor_start; // in the frame of the carrier's body, and where that was in the world
};

static idem_vec3 belt_velocity(const idem_world *world, uint32_t shape, idem_vec3 normal) {
    if (!form_at(world, shape)->conveyor) {
        return VEC3_ZERO;
    }
    struct pose body = body_pose(world, form_at(world, shape)->body);
    return vec3_across(
        rotate(world->dimensions, &body.rotation, shape_at(world, shape)->spec.surface_velocity), normal);
}

// A kinematic body that has reached its target still has the velocity that took it there.
static bool is_moving(const idem_world *world, uint32_t body) {
    return is_awake(world, body) && body_at(world, body)->target != TARGET_REACHED;
}

static idem_vec3 body_velocity(const idem_world *world, uint32_t body, idem_vec3 point) {
    if (!is_awake(world, body)) {
        return VEC3_ZERO;
    }
    struct motion motion = read_motion(world, body);
    idem_vec3 turning = idem_vec3_cross(motion.spin, vec3_sub(point, motion.pose.position));
    return vec3_add(motion.velocity, vec3_within(turning, world->tuning.max_speed));
}

idem_vec3 idm_surface_velocity(const idem_world *world, uint32_t shape, idem_vec3 point, idem_vec3 normal) {
    return vec3_add(body_velocity(world, form_at(world, shape)->body, point),
                    belt_velocity(world, shape, normal));
}

// The shape that carries a character, or NO_INDEX.
static uint32_t carrier_of(const idem_world *world, const struct character *character) {
    for (int level = 0; level < MAX_STACK; level++) {
        idem_shape floor = character->last.floor;
        if (!is_on_floor(character->last.memory.footing) || !idem_shape_exists(world, floor) ||
            shape_links_at(world, floor.index)->leaf == NO_INDEX) {
            break;
        }
        uint32_t body = shape_at(world, floor.index)->body;
        uint32_t under = is_static(world, body) ? NO_INDEX : idm_find_character(world, body);
        if (under == NO_INDEX) {
            return floor.index;
        }
        character = character_at(world, under);
    }
    return NO_INDEX;
}

// The point that keeps its place on the floor, however that tilts: the centre of a round shape's lower end.
static idem_vec3 anchor_of(const idem_world *world, const struct character *character) {
    const struct geometry *geometry = &form_at(world, shape_of_character(world, character->body))->geometry;
    struct pose pose = body_pose(world, character->body);
    idem_vec3 up = unrotate(world->dimensions, &pose.rotation, character->manner.up);
    idem_vec3 core =
        geometry->kind == IDEM_BOX ? geometry->half_extents : (idem_vec3){0, geometry->half_length, 0};
    return vec3_advance(pose.position, character->manner.up, -vec3_dot(core, vec3_magnitudes(up)));
}

idem_vec3 idm_floor_velocity(const idem_world *world, const struct character *character) {
    uint32_t carrier = carrier_of(world, character);
    if (carrier == NO_INDEX ||
        (!form_at(world, carrier)->conveyor && !is_awake(world, form_at(world, carrier)->body))) {
        return VEC3_ZERO;
    }
    return idm_surface_velocity(world, carrier, anchor_of(world, character),
                                character->last.memory.floor_normal);
}

static bool is_in_fat_box(const idem_world *world, uint32_t shape, const struct pose *pose) {
    struct bounds bounds = world->geometry->bounds(&form_at(world, shape)->geometry, pose);
    struct grid_box tight = grid_box_round(world, &bounds, world->tuning.margin / 2);
    return box_holds(fat_box_at(world, shape), &tight);
}

void idm_shift_character(idem_world *world, uint32_t body, idem_vec3 position) {
    uint32_t shape = shape_of_character(world, body);
    struct motion motion = read_motion(world, body);
    motion.pose.position = position;
    write_motion(world, body, &motion);
    idm_make_pairs_stale(world, shape);
    if (!is_in_fat_box(world, shape, &motion.pose)) {
        idm_place_shape(world, shape);
    }
}

// ---- Before the step's contacts

// Along the chord, if the floor turns.
static idem_vec3 expected_velocity(const idem_world *world, const struct rider *rider) {
    const struct character *character = character_at(world, rider->character);
    uint32_t floor = form_at(world, rider->carrier)->body;
    idem_vec3 velocity = belt_velocity(world, rider->carrier, character->last.memory.floor_normal);
    if (is_moving(world, floor)) {
        struct motion motion = read_motion(world, floor);
        motion.pose.rotation = turned_by(world->dimensions, &motion.pose.rotation,
                                         vec3_during(motion.spin, world->tuning.tick_time));
        idem_vec3 chord =
            vec3_sub(pose_apply(world->dimensions, &motion.pose, rider->anchor), rider->anchor_start);
        chord = limit_speed(&world->tuning, chord);
        velocity =
            vec3_add(vec3_add(velocity, motion.velocity), vec3_scale(chord, FX_INT(world->tuning.tick_rate)));
    }
    if (is_dynamic(world, floor) && vec3_dot(velocity, character->manner.up) < 0) {
        velocity =
            vec3_across(velocity, character->manner.up); // or it would hammer a floor that stops falling
    }
    return limit_speed(&world->tuning, velocity);
}

// With a velocity, a kinematic body would keep a slow floor awake, and shove aside what does not ride along.
static bool may_take_velocity(const idem_world *world, uint32_t body, uint32_t floor, idem_vec3 velocity) {
    if (vec3_is_zero(velocity) ||
        (is_dynamic(world, floor) && vec3_largest(velocity) < 2 * world->tuning.sleep_speed) ||
        vec3_largest(body_pose(world, body).position) > world->tuning.max_position - vec3_largest(velocity)) {
        return false;
    }
    idem_vec3 half = vec3_scale(velocity, FX_ONE / 2);
    FOR_EACH_PAIR (end, world, shape_of_character(world, body)) {
        uint32_t other = other_body(world, end);
        if (other == floor || !has_contacts(world, end / 2)) {
            continue;
        }
        struct motion motion = read_motion(world, other);
        bool is_ahead = wide_sign(vec3_dot_wide(
                            vec3_sub(motion.pose.position, body_pose(world, body).position), velocity)) > 0;
        if (is_ahead && wide_sign(vec3_dot_wide(vec3_sub(motion.velocity, half), velocity)) < 0) {
            return false;
        }
    }
    return true;
}

static idem_status board(idem_world *world, uint32_t index, uint32_t carrier) {
    const struct character *character = character_at(world, index);
    uint32_t floor = form_at(world, carrier)->body;
    struct pose frame = body_pose(world, floor);
    struct motion motion = read_motion(world, character->body);
    struct rider rider = {.character = index, .carrier = carrier, .start = motion.pose.position};
    idem_vec3 anchor = anchor_of(world, character);
    if (vec3_largest(vec3_sub(anchor, frame.position)) > metres(&world->tuning, 2 * MAX_STATIC_SIDE)) {
        return IDEM_OK; // the floor was teleported
    }
    rider.anchor = pose_unapply(world->dimensions, &frame, anchor);
    rider.anchor_start = pose_apply(world->dimensions, &frame, rider.anchor);
    motion.velocity = expected_velocity(world, &rider);
    rider.was_moved = may_take_velocity(world, character->body, floor, motion.velocity);
    if (rider.was_moved) {
        write_motion(world, character->body, &motion);
        idm_set_awake(world, character->body, true);
    }
    return scratch_append(world, character_buffer(world, BUFFER_RIDERS), &rider, sizeof rider);
}

idem_status idm_board_riders(idem_world *world) {
    character_buffer(world, BUFFER_RIDERS)->size = world->scratch->carried.size = 0;
    for (uint32_t i = 0; i < table_of(world, TABLE_CHARACTERS)->count; i++) {
        const struct character *character = character_at(world, i);
        uint32_t carrier = body_at(world, character->body)->enabled ? carrier_of(world, character) : NO_INDEX;
        if (carrier != NO_INDEX &&
            (form_at(world, carrier)->conveyor || !is_static(world, form_at(world, carrier)->body))) {
            TRY(board(world, i, carrier));
        }
    }
    return IDEM_OK;
}

// ---- After the step's motion

// The floor's own motion is followed as it is. A conveyor's is walked, so it climbs and follows the ground.
static idem_status slide_rider(idem_world *world, const struct rider *rider, idem_vec3 way, bool is_belt,
                               idem_vec3 *position) {
    if (vec3_is_zero(way) || vec3_largest(way) > metres(&world->tuning, MAX_MOVE)) {
        return IDEM_OK;
    }
    const struct character *character = character_at(world, rider->character);
    struct surroundings around;
    idm_surround(&around, world, world->scratch->characters, character, NULL);
    around.origin = *position;
    idem_slide_def def = idm_slide_def_for(&around);
    idem_slide_memory memory = character->last.memory;
    def.displacement = is_belt ? vec3_across(way, def.rules.up) : way;
    if (!is_belt) {
        around.ignored_body = form_at(world, rider->carrier)->body;
        def.rules.step_height = def.rules.snap_distance = 0;
        memory = (idem_slide_memory){0};
    }
    idem_slide_result result;
    idm_slide(&def, around.tolerance, &memory, &result);
    *position = vec3_add(*position, result.position);
    return around.lacks_memory ? FAIL_MEMORY(&world->error) : IDEM_OK;
}

static idem_status carry(idem_world *world, const struct rider *rider) {
    const struct character *character = character_at(world, rider->character);
    uint32_t body = character->body;
    if (rider->was_moved) {
        idm_set_awake(world, body, false);
    }
    struct pose frame = body_pose(world, form_at(world, rider->carrier)->body);
    idem_vec3 position = rider->start;
    TRY(slide_rider(world, rider,
                    vec3_sub(pose_apply(world->dimensions, &frame, rider->anchor), rider->anchor_start),
                    false, &position));
    idem_vec3 belt = belt_velocity(world, rider->carrier, character->last.memory.floor_normal);
    TRY(slide_rider(world, rider, vec3_during(belt, world->tuning.tick_time), true, &position));
    if (vec3_largest(position) > world->tuning.max_position) {
        position = rider->start;
    }
    bool has_moved = !vec3_is_zero(vec3_sub(position, rider->start));
    if (has_moved || rider->was_moved) {
        idm_shift_character(world, body, position);
    }
    return has_moved && !rider->was_moved ? append_index(world, &world->scratch->carried, body) : IDEM_OK;
}

idem_status idm_carry_riders(idem_world *world) {
    const struct buffer *riders = character_buffer(world, BUFFER_RIDERS);
    for (size_t i = 0; i < ITEM_COUNT(*riders, struct rider); i++) {
        TRY(carry(world, &ITEMS(*riders, struct rider)[i]));
    }
    return IDEM_OK;
}
