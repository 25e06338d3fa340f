// Digests what a game can read from a world: its events, its lists and the answers to random queries.
#include "property/match.h"

enum { OBSERVING = 1 << 29, ROOM = 6 };

uint64_t observe_events(const idem_world *world) {
    struct dice notes = {0};
    size_t count;
    const idem_event *events = idem_world_events(world, &count);
    dice_note(&notes, events, count * sizeof *events);
    const idem_body *moved = idem_world_moved_bodies(world, &count);
    dice_note(&notes, moved, count * sizeof *moved);
    return notes.digest;
}

static void note_list(struct dice *dice, idem_status status, const void *items, size_t size,
                      const size_t *count) {
    NOTE(dice, status);
    if (status == IDEM_OK) {
        NOTE(dice, *count);
        dice_note(dice, items, size * (*count < ROOM ? *count : ROOM));
    }
}

static void ask_queries(struct dice *dice) {
    const idem_world *world = dice->world;
    int d = dice->match->dimensions;
    idem_body excluded = dice_body(dice);
    idem_query query = {sizeof query, dice_one_in(dice, 2), &excluded, 1, 0};
    query.mask = dice_layers(dice);
    idem_pose3 pose = dice_pose(dice);
    idem_vec3 from = pose.position;
    idem_vec3 to = dice_point(dice);
    idem_geometry geometry = dice_convex(dice);
    idem_fx within =
        dice_number(dice, 0, 3 * dice->match->size * dice->match->unit, 0, 2e4 * dice->match->unit);
    idem_hit hits[ROOM];
    size_t count = 1;
    bool blocked;
#define NOTE_HITS(call) note_list(dice, call, hits, sizeof *hits, &count)
    note_list(dice, TWIN_RAY(d, any, world, from, to, &query, &blocked, NULL), &blocked, sizeof blocked,
              &count);
    NOTE_HITS(TWIN_RAY(d, closest, world, from, to, &query, hits, NULL));
    NOTE_HITS(TWIN_SWEEP(d, world, &geometry, pose, to, &query, hits, NULL));
    NOTE_HITS(TWIN_POINT(d, closest, world, to, within, &query, hits, NULL));
    NOTE_HITS(idem_character_probe_floor(world, excluded, within, hits, NULL));
    NOTE_HITS(TWIN_RAY(d, all, world, from, to, &query, hits, ROOM, &count, NULL));
    NOTE_HITS(TWIN_OVERLAP(d, world, &geometry, pose, &query, hits, ROOM, &count, NULL));
    NOTE_HITS(TWIN_POINT(d, shapes, world, to, &query, hits, ROOM, &count, NULL));
}

static void read_lists(struct dice *dice) {
    const idem_world *world = dice->world;
    idem_body bodies[ROOM];
    idem_shape shapes[ROOM];
    size_t count = 0;
#define NOTE_BODIES(call) note_list(dice, call, bodies, sizeof *bodies, &count)
    NOTE_BODIES(idem_world_bodies(world, bodies, ROOM, &count, NULL));
    NOTE_BODIES(idem_zone_occupants(world, 1 + dice_below(dice, 2), bodies, ROOM, &count, NULL));
    NOTE_BODIES(idem_sensor_occupants(world, dice_shape(dice), bodies, ROOM, &count, NULL));
    note_list(dice, idem_body_shapes(world, dice_body(dice), shapes, ROOM, &count, NULL), shapes,
              sizeof *shapes, &count);
    idem_contact contacts[ROOM];
    if (idem_body_contacts(world, dice_body(dice), contacts, ROOM, &count, NULL) == IDEM_OK) {
        for (size_t i = 0; i < count && i < ROOM; i++) {
            dice_note(dice, &contacts[i], offsetof(idem_contact, point_count) + sizeof(uint32_t));
            NOTE(dice, contacts[i].points);
            NOTE(dice, contacts[i].separations);
            NOTE(dice, contacts[i].forces);
        }
    }
}

uint64_t observe_answers(const struct match *match, const idem_world *world, int turn) {
    struct dice dice = dice_for(match, world, OBSERVING + turn);
    ask_queries(&dice);
    read_lists(&dice);
    observe_joints(&dice);
    return dice.digest;
}
