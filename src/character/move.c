// A character's move: out of overlaps, through the slide core, and then into the world's state.
//
// All that can fail comes before the first change.
#include "character/surroundings.h"
#include "dynamics/bodies.h"
#include "dynamics/events.h"
#include "dynamics/joints.h"
#include "dynamics/sleep.h"
#include "dynamics/surfaces.h"
#include "dynamics/vectors.h"

#define MIN_TICKS (FX_ONE / 1024)
#define MAX_TICKS FX_INT(10)
#define MAX_ASKED_SPEED FX_INT(100000) // it is capped, so that a long fall is never refused
#define SAME_PUSH FX_RATIO(999, 1000)  // the cosine between the normals of what is one contact

struct move_order {
    idem_body body;
    idem_vec3 velocity, displacement;
    idem_fx ticks;
};

// The command's output. A replay has none.
struct move_call {
    idem_move_filter *filter;
    void *context;
    idem_move_result *result;
};

struct move {
    idem_world *world;
    struct character character; // as it is going to be
    struct surroundings around;
    idem_party party;
    idem_vec3 own_velocity, velocity; // as asked for, and with the floor's
    struct relief relief;
    idem_slide_result slide;
    bool was_on_floor;

    // The report is these lists, one after the other. Neighbours are old meetings that go on.
    struct buffer *report;
    size_t collision_count, support_count, touched_count, neighbour_count;
};

static idem_collision *collisions_of(const struct move *move) {
    return ITEMS(*move->report, idem_collision);
}

static idem_collision *supports_of(const struct move *move) {
    return collisions_of(move) + move->collision_count;
}

static idem_collision *touched_of(const struct move *move) {
    return supports_of(move) + move->support_count;
}

// ---- Sliding

// All that a move is likely to come near, in one gathering.
static void gather_for(struct move *move, idem_vec3 displacement) {
    struct surroundings *around = &move->around;
    const struct manner *manner = around->manner;
    if (vec3_largest(displacement) > around->size) {
        return;
    }
    idem_fx sideways = vec3_largest(vec3_across(displacement, manner->up)) / 2;
    struct bounds bounds = idm_swept_bounds(around, VEC3_ZERO, displacement, 2 * manner->skin + sideways);
    if (move->was_on_floor) {
        idem_vec3 down = vec3_scale(manner->up, -fx_min(manner->snap_distance, around->size));
        bounds = (struct bounds){vec3_add(bounds.low, vec3_min(down, VEC3_ZERO)),
                                 vec3_add(bounds.high, vec3_max(down, VEC3_ZERO))};
    }
    idm_gather(around, &bounds);
}

static void slide(struct move *move, idem_vec3 displacement) {
    struct surroundings *around = &move->around;
    struct character *character = &move->character;
    around->all_push = (character->flags & IS_FRESH) != 0;
    gather_for(move, displacement);
    bool is_dropping = (character->flags & IS_DROPPING) && idm_pass_one_way_floors(around);
    move->relief = idm_find_relief(around, move->velocity, character->manner.max_push);
    bool stays_fresh = around->all_push && move->relief.is_embedded && !vec3_is_zero(move->relief.push);
    character->flags = (is_dropping ? IS_DROPPING : 0U) | (stays_fresh ? IS_FRESH : 0U);

    idem_slide_def def = idm_slide_def_for(around);
    def.position = move->relief.push;
    def.displacement = displacement;
    def.velocity = move->own_velocity;
    def.rules.skin = move->relief.skin;
    def.rules.snap_distance = is_dropping ? 0 : def.rules.snap_distance;
    if (move->relief.is_buried) {
        character->last.memory = (idem_slide_memory){0};
        move->slide = (idem_slide_result){.position = def.position, .blocked = !vec3_is_zero(displacement)};
    } else {
        idm_slide(&def, around->tolerance, &character->last.memory, &move->slide);
    }
}

// ---- Reporting

static bool has_body(const idem_collision *list, size_t count, uint32_t body) {
    for (size_t i = 0; i < count; i++) {
        if (list[i].b.body.index == body) {
            return true;
        }
    }
    return false;
}

static idem_party party_at(const idem_world *world, uint32_t shape, uint64_t feature) {
    const struct shape *record = shape_at(world, shape);
    return (idem_party){body_handle(world, record->body),          shape_handle(world, shape),
                        body_at(world, record->body)->owner,       record->spec.owner,
                        idm_material_at(world, shape, feature).id, feature,
                        idm_cell_at(world, shape, feature)};
}

static idem_fx approach_speed(const struct move *move, const idem_collision *collision) {
    idem_vec3 other =
        idm_surface_velocity(move->world, collision->b.shape.index, collision->point, collision->normal);
    return vec3_dot(vec3_sub(other, move->velocity), collision->normal);
}

static idem_status add_collision(struct move *move, uint32_t surface, idem_vec3 position,
                                 const idem_slide_hit *hit) {
    idem_collision collision = {.surface = surface,
                                .a = move->party,
                                .b = party_at(move->world, (uint32_t)hit->id, hit->feature),
                                .position = vec3_add(move->around.origin, position),
                                .point = vec3_add(move->around.origin, hit->point),
                                .normal = hit->normal};
    collision.speed = approach_speed(move, &collision);
    return scratch_append(move->world, move->report, &collision, sizeof collision);
}

// Adds one contact with each other body that it is at: as floor, or as anything else.
static idem_status add_contacts(struct move *move, bool as_floor, size_t first, size_t *count) {
    struct surroundings *around = &move->around;
    idem_vec3 position = move->slide.position;
    idem_fx gap = move->relief.skin + around->manner->skin / 4;
    struct bounds bounds = idm_swept_bounds(around, position, VEC3_ZERO, gap);
    idm_gather(around, &bounds);
    for (size_t i = 0; i < count_parts(around); i++) {
        struct near_part *part = &parts_of(around)[i];
        uint32_t body = obstacle_of(around, part)->body;
        size_t listed = ITEM_COUNT(*move->report, idem_collision) - first;
        if (has_body(collisions_of(move) + first, listed, body) || !bounds_overlap(&part->bounds, &bounds) ||
            !(as_floor || idm_is_meeting(move->world, move->party.body, body_handle(move->world, body)))) {
            continue;
        }
        const struct separation *found = idm_measure_near(around, part, position, gap);
        if (found && (!as_floor || vec3_dot(found->normal, around->manner->up) >= around->floor_cosine)) {
            idem_slide_hit hit = idm_hit_of(around, part, 0);
            TRY(add_collision(move, as_floor ? IDEM_FLOOR : IDEM_WALL, position, &hit));
            ++*count;
        }
    }
    return IDEM_OK;
}

static idem_status list_contacts(struct move *move) {
    const idem_slide_result *slide = &move->slide;
    move->report->size = 0;
    for (; move->collision_count < slide->collision_count; move->collision_count++) {
        const idem_slide_collision *collision = &slide->collisions[move->collision_count];
        TRY(add_collision(move, collision->surface, collision->position, &collision->hit));
    }
    if (slide->on_floor) {
        TRY(add_collision(move, IDEM_FLOOR, slide->position, &slide->floor));
        move->support_count = 1;
        TRY(add_contacts(move, true, move->collision_count, &move->support_count));
    }
    size_t met = move->collision_count + move->support_count;
    for (size_t i = 0; i < met; i++) {
        idem_collision collision = collisions_of(move)[i];
        if (!has_body(touched_of(move), move->touched_count, collision.b.body.index)) {
            TRY(scratch_append(move->world, move->report, &collision, sizeof collision));
            move->touched_count++;
        }
    }
    return add_contacts(move, false, met, &move->neighbour_count);
}

// Of several supports, the one under its centre carries it.
static idem_shape find_carrier(struct move *move) {
    struct surroundings *around = &move->around;
    if (move->support_count == 0) {
        return (idem_shape){0, 0};
    }
    idem_slide_hit under;
    idem_vec3 down = vec3_scale(around->manner->up, -(around->half_height + around->radius));
    bool has_choice =
        move->support_count > 1 || form_at(move->world, (uint32_t)move->slide.floor.id)->conveyor;
    if (has_choice &&
        idm_sweep_surroundings(around, &(idem_slide_cast){move->slide.position, down, 0, true}, &under) &&
        has_body(supports_of(move), move->support_count, shape_at(move->world, (uint32_t)under.id)->body)) {
        return shape_handle(move->world, (uint32_t)under.id);
    }
    return supports_of(move)->b.shape;
}

// It has landed if it was off the floor for more than a hair's breadth, and closed in on this one.
static void note_flight(struct move *move) {
    const struct tuning *tuning = &move->world->tuning;
    struct character *character = &move->character;
    const idem_slide_result *slide = &move->slide;
    idem_fx climb = vec3_dot(vec3_sub(slide->position, move->relief.push), character->manner.up);
    idem_fx flight = fx_min(character->last.flight + fx_abs(climb), metres(tuning, 2 * MAX_SKIN));
    if (slide->on_floor && !move->was_on_floor && !slide->stepped && flight > 2 * tuning->slop &&
        supports_of(move)->speed > 0) {
        character->flags |= HAS_LANDED;
    }
    character->last.flight = slide->on_floor ? 0 : flight;
}

static void note_outcome(struct move *move) {
    const idem_slide_result *slide = &move->slide;
    struct character *character = &move->character;
    character->flags |= (slide->on_wall ? ON_WALL : 0U) | (slide->on_ceiling ? ON_CEILING : 0U) |
                        (slide->blocked ? IS_BLOCKED : 0U) | (slide->stepped ? HAS_STEPPED : 0U) |
                        (move->relief.is_embedded ? IS_EMBEDDED : 0U) |
                        (move->relief.is_crushed ? IS_CRUSHED : 0U);
    character->last.velocity = limit_speed(&move->world->tuning, slide->velocity);
    character->last.wall_normal = slide->wall_normal;
    character->last.ceiling_normal = slide->ceiling_normal;
    character->last.floor = find_carrier(move);
    note_flight(move);
}

// A short move leaves no room for a sensor between where it starts and where it ends.
static idem_status find_crossings(struct move *move) {
    idem_world *world = move->world;
    struct buffer *sensors = character_buffer(world, BUFFER_SENSORS);
    sensors->size = 0;
    if (vec3_largest(move->slide.position) <= form_at(world, move->around.shape)->inner_radius) {
        return IDEM_OK;
    }
    idem_vec3 from = move->around.origin;
    for (size_t i = 0; i <= move->collision_count; i++) {
        idem_vec3 to = i < move->collision_count ? collisions_of(move)[i].position
                                                 : vec3_add(move->around.origin, move->slide.position);
        TRY(idm_find_crossings(world, move->character.body, from, to));
        from = to;
    }
    return idm_reserve_records(world, TABLE_CROSSINGS, ITEM_COUNT(*sensors, struct keyed));
}

// ---- Changing the world

static bool repeats_a_push(const idem_collision *collisions, size_t index) {
    for (size_t i = 0; i < index; i++) {
        if (collisions[i].surface != IDEM_FLOOR &&
            collisions[i].b.body.index == collisions[index].b.body.index &&
            vec3_dot(collisions[i].normal, collisions[index].normal) > SAME_PUSH) {
            return true;
        }
    }
    return false;
}

// The impulse over the body's mass is all that is needed, and it fits whatever the masses.
static void push_bodies(const struct move *move) {
    idem_world *world = move->world;
    const struct manner *manner = &move->character.manner;
    for (size_t i = 0; i < move->collision_count && manner->push_factor > 0; i++) {
        const idem_collision *collision = &collisions_of(move)[i];
        uint32_t body = collision->b.body.index;
        if (collision->surface == IDEM_FLOOR || !is_dynamic(world, body) ||
            repeats_a_push(collisions_of(move), i)) {
            continue;
        }
        idem_fx speed = fx_mul(approach_speed(move, collision), manner->push_factor);
        idem_fx gain = fx_mul_div(speed, manner->mass, manner->mass + body_at(world, body)->mass.mass);
        if (gain > 0) {
            struct motion motion = read_motion(world, body);
            motion.velocity = vec3_advance(motion.velocity, collision->normal, -gain);
            idm_set_motion(world, body, &motion);
            idm_rouse(world, body);
        }
    }
}

static void tell_events(const struct move *move) {
    idem_world *world = move->world;
    idm_end_meetings_but(world, move->character.body, touched_of(move),
                         move->touched_count + move->neighbour_count);
    for (size_t i = 0; i < move->touched_count; i++) {
        idm_meet(world, &touched_of(move)[i]);
    }
    for (size_t i = 0; i < move->support_count && (move->character.flags & HAS_LANDED); i++) {
        idem_event event = idm_event_of(IDEM_EVENT_LAND, &supports_of(move)[i]);
        event.speed = supports_of(move)[i].speed;
        idm_queue_event(world, &event);
    }
}

// Like any body, one that would leave the world's range is disabled.
static void leave_range(struct move *move) {
    idem_world *world = move->world;
    idm_disable_body(world, move->character.body);
    idm_end_meetings_with(world, move->party.body);
    idm_queue_event(world, &(idem_event){.type = IDEM_EVENT_OUT_OF_RANGE,
                                         .a = idm_body_party(world, move->character.body)});
}

static idem_status commit(struct move *move, uint32_t index) {
    idem_world *world = move->world;
    uint32_t body = move->character.body;
    idem_vec3 position = vec3_add(move->around.origin, move->slide.position);
    if (vec3_largest(position) > world->tuning.max_position) {
        TRY(idm_reserve_farewells(world, body));
        TRY(idm_reserve_partings(world, body, NO_INDEX));
        move->collision_count = move->support_count = move->touched_count = 0;
        leave_range(move);
        return IDEM_OK;
    }
    TRY(idm_reserve_meetings(world, body, move->touched_count + move->support_count));
    if (memcmp(character_at(world, index), &move->character, sizeof move->character) != 0) {
        *edit_character(world, index) = move->character;
    }
    tell_events(move);
    push_bodies(move);
    idm_keep_crossings(world, body);
    if (!vec3_is_zero(move->slide.position)) {
        idm_shift_character(world, body, position);
        idm_wake_touching(world, move->around.shape);
        idm_wake_joined(world, body);
    }
    return IDEM_OK;
}

// ---- The command

static idem_status check_order(idem_world *world, const struct command *command, uint32_t *index) {
    const struct move_order *order = command->record;
    TRY(idm_check_character(world, order->body, index, &world->error));
    if (!body_at(world, order->body.index)->enabled) {
        return FAIL(&world->error, IDEM_INVALID, "character is disabled, so it cannot move");
    }
    if (!vec3_is_zero(order->velocity) && !vec3_is_zero(order->displacement)) {
        return FAIL(&world->error, IDEM_INVALID, "displacement is given as well as a velocity");
    }
    for (size_t i = 0; i < command->payload_size; i++) {
        if (((const unsigned char *)command->payload)[i] > 1) {
            return FAIL(&world->error, IDEM_INVALID, "an answer of the filter is neither 0 nor 1");
        }
    }
    return IDEM_OK;
}

// The level velocity that went with the last move's fall along a steep slope or a crease, or zero.
static idem_vec3 level_slide(const struct character *character) {
    const idem_slide_memory *memory = &character->last.memory;
    idem_vec3 up = character->manner.up;
    idem_vec3 level = vec3_across(character->last.velocity, up);
    bool leans = false;
    for (uint32_t i = 0; i < memory->plane_count; i++) {
        leans |= vec3_dot(memory->planes[i], up) > 0;
    }
    if (memory->footing != IDEM_IN_AIR || !leans) {
        return VEC3_ZERO;
    }
    if (memory->plane_count > 1) {
        return level;
    }
    idem_vec3 outward = idem_vec3_normalize(vec3_across(memory->planes[0], up));
    return vec3_scale(outward, fx_max(vec3_dot(level, outward), 0));
}

// A game feeds back only the vertical part of a slide down a steep slope. Without the level part, the slope
// would take its share of the fall anew in each move, and the character would never gather speed.
static idem_vec3 with_slide_kept(const struct character *character, idem_vec3 velocity) {
    const struct manner *manner = &character->manner;
    idem_fx last_fall = -vec3_dot(character->last.velocity, manner->up);
    idem_fx fall = fx_min(-vec3_dot(velocity, manner->up), last_fall);
    if (!manner->upright_walls || manner->keep_wall_velocity || fall <= 0) {
        return velocity;
    }
    idem_vec3 level = level_slide(character);
    if (vec3_is_zero(level)) {
        return velocity;
    }
    idem_vec3 way = idem_vec3_normalize(level);
    idem_fx lack = fx_mul_div(vec3_dot(level, way), fall, last_fall) - vec3_dot(velocity, way);
    return vec3_advance(velocity, way, fx_max(lack, 0));
}

// Returns the displacement.
static idem_vec3 begin(struct move *move, const struct command *command) {
    idem_world *world = move->world;
    const struct tuning *tuning = &world->tuning;
    const struct move_order *order = command->record;
    const struct move_call *call = command->output;
    idm_surround(&move->around, world, world->scratch->characters, &move->character, NULL);
    move->around.judge = (struct judge){call ? call->filter : NULL, call ? call->context : NULL,
                                        command->payload, command->payload_size, 0};
    move->party = party_at(world, move->around.shape, 0);
    move->was_on_floor = is_on_floor(move->character.last.memory.footing);
    move->report = character_buffer(world, BUFFER_NEXT_REPORT);
    move->collision_count = move->support_count = move->touched_count = move->neighbour_count = 0;

    idem_vec3 displacement = order->displacement;
    if (vec3_is_zero(displacement)) {
        move->own_velocity = limit_speed(tuning, with_slide_kept(&move->character, order->velocity));
        displacement = vec3_scale(vec3_during(move->own_velocity, tuning->tick_time), order->ticks);
    } else { // a speed beyond the cap must not overflow on its way to it
        idem_fx rate = fx_min(fx_div(FX_INT(tuning->tick_rate), order->ticks),
                              fx_div_sat(2 * tuning->max_speed, vec3_largest(displacement)));
        move->own_velocity = limit_speed(tuning, vec3_scale(displacement, rate));
    }
    move->velocity = vec3_add(move->own_velocity, idm_floor_velocity(world, &move->character));
    return displacement;
}

// The lists of the move before stay as they are until this one has succeeded.
static void hand_back(struct move *move, struct command *command, uint32_t index) {
    idem_world *world = move->world;
    const struct move_call *call = command->output;
    if (call && call->filter) {
        command->payload_size = move->around.judge.answer_count;
        command->payload = command->payload_size > 0 ? character_buffer(world, BUFFER_ANSWERS)->data : NULL;
    }
    if (call && call->result) {
        *call->result = (idem_move_result){idm_character_state(world, character_at(world, index)),
                                           collisions_of(move),
                                           touched_of(move),
                                           supports_of(move),
                                           move->collision_count,
                                           move->touched_count,
                                           move->support_count};
    }
    struct buffer spare = *character_buffer(world, BUFFER_REPORT);
    *character_buffer(world, BUFFER_REPORT) = *move->report;
    *move->report = spare;
}

static idem_status move_character(idem_world *world, struct command *command) {
    uint32_t index;
    TRY(check_order(world, command, &index));
    struct move move; // too large to zero
    move.world = world;
    move.character = *character_at(world, index);
    TRY(scratch_resize(world, character_buffer(world, BUFFER_NEXT_REPORT), 1, sizeof(idem_collision)));
    slide(&move, begin(&move, command));
    TRY(list_contacts(&move));
    note_outcome(&move);
    TRY(move.around.lacks_memory ? FAIL_MEMORY(&world->error) : IDEM_OK);
    TRY(find_crossings(&move));
    TRY(commit(&move, index));
    hand_back(&move, command, index);
    return IDEM_OK;
}

static const struct field move_fields[] = {
    HANDLE_FIELD(struct move_order, body),
    VECTOR_FIELD(struct move_order, velocity, FIELD_METRES | FIELD_SPATIAL, MAX_ASKED_SPEED),
    VECTOR_FIELD(struct move_order, displacement, FIELD_METRES | FIELD_SPATIAL, MAX_MOVE),
    RANGE_FIELD(struct move_order, ticks, FIELD_FX, MIN_TICKS, MAX_TICKS)};

const struct command_type idm_move_character_command = {
    .id = COMMAND_MOVE_CHARACTER,
    .record = RECORD_TYPE("move_character", struct move_order, move_fields),
    .apply = move_character,
    .takes_payload = true};

void idem_move_init(idem_move *move, size_t size) {
    idem_move defaults = {.ticks = FX_ONE};
    idm_def_write(move, size, &defaults, sizeof defaults);
}

idem_status idem_character_move(idem_world *world, idem_body character, const idem_move *given,
                                idem_move_result *result) {
    idem_move move = {.ticks = FX_ONE};
    TRY(world ? idm_def_read(&move, sizeof move, sizeof move, given, "move", &world->error) : IDEM_INVALID);
    struct move_order order = {character, move.velocity, move.displacement, move.ticks};
    struct move_call call = {move.filter, move.context, result};
    return idm_submit(
        world, &(struct command){.type = &idm_move_character_command, .record = &order, .output = &call});
}
