// The rules of artillery: a tick, what is legal, and the result.
#include "artillery.h"

enum { RELOAD_TICKS = 75, MAX_DAMAGE = 45 };

#define WALK_SPEED IDEM_FX(3)
#define JUMP_SPEED IDEM_FX(6.5)
#define KNOCK_SPEED IDEM_FX(6)
#define CRATER_RADIUS IDEM_FX(1.5)
#define BLAST_RADIUS IDEM_FX(3)

static idem_status locate(const idem_world *world, idem_body body, idem_vec2 *position, idem_error *error) {
    idem_pose2 pose;
    TRY(idem_body2_read_pose(world, body, &pose, error));
    *position = pose.position;
    return IDEM_OK;
}

static idem_status move(idem_world *world, fighter *self, artillery_input input, idem_error *error) {
    if (input.buttons & BUTTON_DROP) {
        TRY(idem_character_drop_through(world, self->body));
    }
    idem_character_state state;
    TRY(idem_character_read_state(world, self->body, &state, error));
    idem_fx rise = (state.on_floor ? 0 : state.velocity.y) - GRAVITY / TICK_RATE;
    if (state.on_floor && (input.buttons & BUTTON_JUMP)) {
        rise = JUMP_SPEED;
    }
    idem_vec2 velocity = idem_vec2_add((idem_vec2){input.walk * WALK_SPEED, rise}, self->knock);
    // The character remembers its vertical speed. A knock sideways fades here.
    self->knock = (idem_vec2){self->knock.x / 16 * 15, 0};
    idem_move step = idem_move_at(idem_vec3_from_xy(velocity));
    return idem_character_move(world, self->body, &step, NULL);
}

static idem_status fire(idem_world *world, battle *state, fighter *self, artillery_input input,
                        idem_tracker *tracker, idem_error *error) {
    idem_rot2 aim = idem_rot2_from_angle(IDEM_FX_PI * input.angle / 180);
    idem_body2_def def = idem_body2_def_of(IDEM_DYNAMIC);
    TRY(locate(world, self->body, &def.position, error));
    def.velocity = idem_vec2_scale((idem_vec2){aim.cos, aim.sin}, input.power * SPEED_A_POWER);
    def.bullet = true;
    // The tracker knows a shell by its owner, so that must not depend on what other players did.
    def.owner = FIRST_SHELL + idem_world_tick(world) * MAX_FIGHTERS + (uint64_t)(self - state->fighters);
    idem_body shell = idem_body2_create(world, &def);
    TRY(CREATED(world, shell));
    idem_shape2_def ball = idem_shape2_def_of(idem_ball(IDEM_FX(0.15)));
    TRY(CREATED(world, idem_shape2_create(world, shell, &ball)));
    state->shots++;
    self->reload = RELOAD_TICKS;
    idem_tracker_add(tracker, EVENT_SHOT, (uint64_t)(self - state->fighters), &def.position,
                     sizeof def.position);
    return idem_body_set_ignored(world, shell, self->body, true);
}

static idem_status hurt(idem_world *world, battle *state, uint64_t player, uint32_t damage, idem_vec2 where,
                        idem_tracker *tracker) {
    fighter *victim = &state->fighters[player];
    if (victim->health > damage) {
        victim->health -= damage;
        return IDEM_OK;
    }
    victim->health = 0;
    idem_tracker_add(tracker, EVENT_OUT, player, &where, sizeof where);
    return idem_body_destroy(world, victim->body);
}

static idem_status explode(idem_world *world, battle *state, idem_party shell, idem_vec2 centre,
                           idem_tracker *tracker, idem_error *error) {
    idem_tracker_add(tracker, EVENT_BLAST, shell.body_owner % MAX_FIGHTERS, &centre, sizeof centre);
    TRY(idem_body_destroy(world, shell.body));

    idem_geometry crater = idem_ball(CRATER_RADIUS);
    TRY(idem_terrain2_carve(world, state->ground, &crater, (idem_pose2){centre, 0}, NULL));
    idem_detach_def rubble = idem_detach_def_default();
    rubble.min_cells = 8;
    size_t pieces;
    TRY(idem_terrain_detach(world, state->ground, &rubble, NULL, 0, &pieces));

    idem_blast_def blast = idem_blast_def_default();
    blast.centre = idem_vec3_from_xy(centre);
    blast.radius = BLAST_RADIUS;
    blast.impulse = IDEM_FX(200);
    blast.max_speed = IDEM_FX(10);
    TRY(idem_world_blast(world, &blast));

    // A blast moves dynamic bodies. What it does to characters is up to the game.
    for (uint32_t player = 0; player < MAX_FIGHTERS; player++) {
        fighter *near = &state->fighters[player];
        idem_vec2 position;
        if (near->health == 0) {
            continue;
        }
        TRY(locate(world, near->body, &position, error));
        idem_fx share = IDEM_FX_ONE - idem_fx_div(idem_vec2_distance(position, centre), BLAST_RADIUS);
        if (share > 0) {
            idem_vec2 away = idem_vec2_normalize(idem_vec2_sub(position, centre));
            near->knock = idem_vec2_add(near->knock, idem_vec2_scale(away, idem_fx_mul(share, KNOCK_SPEED)));
            TRY(hurt(world, state, player, (uint32_t)idem_fx_to_int(share * MAX_DAMAGE), position, tracker));
        }
    }
    return IDEM_OK;
}

// An earlier event of the same step may have destroyed either party.
static idem_status react(idem_world *world, battle *state, const idem_event *event, idem_tracker *tracker,
                         idem_error *error) {
    const idem_party parties[2] = {event->a, event->b};
    for (int i = 0; i < 2 && event->type == IDEM_EVENT_TOUCH; i++) {
        if (parties[i].body_owner >= FIRST_SHELL && idem_body_exists(world, parties[i].body)) {
            TRY(explode(world, state, parties[i], idem_vec3_xy(event->point), tracker, error));
        }
    }
    if (event->type != IDEM_EVENT_ENTER || !idem_body_exists(world, event->b.body)) {
        return IDEM_OK;
    }
    // The sea is the only sensor.
    idem_vec2 position;
    TRY(locate(world, event->b.body, &position, error));
    uint64_t player = event->b.body_owner - FIRST_FIGHTER;
    return player < MAX_FIGHTERS ? hurt(world, state, player, UINT32_MAX, position, tracker)
                                 : idem_body_destroy(world, event->b.body);
}

static idem_status run_tick(void *context, idem_world *world, const idem_tick *tick, idem_error *error) {
    (void)context;
    const artillery_input *inputs = tick->inputs; // all zero for an absent player, whose fighter stands still
    battle state;
    TRY(LOAD(world, "battle", &state));
    for (uint32_t player = 0; player < tick->player_count && player < MAX_FIGHTERS; player++) {
        fighter *self = &state.fighters[player];
        if (self->health == 0) {
            continue;
        }
        TRY(move(world, self, inputs[player], error));
        if (self->reload > 0) {
            self->reload--;
        } else if (inputs[player].buttons & BUTTON_FIRE) {
            TRY(fire(world, &state, self, inputs[player], tick->tracker, error));
        }
    }
    TRY(idem_world_step(world));
    size_t count;
    const idem_event *events = idem_world_events(world, &count);
    for (size_t i = 0; i < count; i++) {
        TRY(react(world, &state, &events[i], tick->tracker, error));
    }
    return STORE(world, "battle", &state);
}

static bool is_legal(void *context, uint32_t player, const void *bytes) {
    (void)context, (void)player;
    const artillery_input *input = bytes;
    return input->walk >= -1 && input->walk <= 1 && input->buttons < 2 * BUTTON_FIRE && input->angle <= 180;
}

static idem_status report(void *context, const idem_world *world, idem_result *result, idem_error *error) {
    (void)context, (void)error;
    battle state;
    TRY(LOAD(world, "battle", &state));
    int standing = 0, last = -1;
    for (int player = 0; player < MAX_FIGHTERS; player++) {
        if (state.fighters[player].health > 0) {
            standing++;
            last = player;
        }
    }
    result->finished = standing <= 1;
    idem_result_add_value(result, "winner", result->finished ? last : -1);
    idem_result_add_value(result, "shots", state.shots);
    return IDEM_OK;
}

const idem_game artillery_game = {
    .size = sizeof artillery_game,
    .name = "artillery",
    .version = "1",
    .revision = 1,
    .dimensions = 2,
    .input_size = sizeof(artillery_input),
    .start = artillery_start,
    .tick = run_tick,
    .is_legal = is_legal,
    .report = report,
};
