// Turns the bodies that moves touch into touch and part events.
//
// Two bodies are in touch for as long as a move of either says so, or a contact of theirs does. Only the
// first of those to begin makes an event, and the last to end.
#include "character/records.h"

static uint32_t count_meetings(const idem_world *world) {
    return table_of(world, TABLE_MEETINGS)->count;
}

// The first of a character's meetings, or where it would be.
static uint32_t first_meeting(const idem_world *world, uint32_t body) {
    uint32_t low = 0;
    for (uint32_t high = count_meetings(world); low < high;) {
        uint32_t middle = low + (high - low) / 2;
        if (meeting_at(world, middle)->character.body.index < body) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

static bool is_meeting_of(const idem_world *world, uint32_t meeting, uint32_t body) {
    return meeting < count_meetings(world) && meeting_at(world, meeting)->character.body.index == body;
}

bool idm_is_meeting(const idem_world *world, idem_body character, idem_body other) {
    for (uint32_t i = first_meeting(world, character.index); is_meeting_of(world, i, character.index); i++) {
        if (idem_body_equal(meeting_at(world, i)->other.body, other)) {
            return true;
        }
    }
    return false;
}

static bool is_met_otherwise(const idem_world *world, idem_body character, idem_body other) {
    if (!idem_body_exists(world, other)) {
        return false;
    }
    if (idem_body_exists(world, character)) {
        FOR_EACH_PAIR (end, world, shape_of_character(world, character.index)) {
            if ((pair_at(world, end / 2)->flags & (PAIR_TOUCHING | PAIR_SENSOR)) == PAIR_TOUCHING &&
                other_body(world, end) == other.index) {
                return true;
            }
        }
    }
    // NOLINTNEXTLINE(readability-suspicious-call-argument): the other may be a character too
    return idm_is_meeting(world, other, character);
}

idem_status idm_reserve_meetings(idem_world *world, uint32_t body, size_t count) {
    uint32_t first = first_meeting(world, body);
    uint32_t end = first;
    while (is_meeting_of(world, end, body)) {
        end++;
    }
    TRY(idm_reserve_records(world, TABLE_MEETINGS, count));
    return idm_reserve_records(world, TABLE_PENDING_EVENTS, count + (end - first));
}

void idm_queue_event(idem_world *world, const idem_event *event) {
    struct table *pending = edit_table(world, TABLE_PENDING_EVENTS);
    memcpy(idm_insert_records(pending, pending->count, 1), event, sizeof *event);
}

idem_event idm_event_of(idem_event_type type, const idem_collision *collision) {
    return (idem_event){.type = type,
                        .a = collision->a,
                        .b = collision->b,
                        .point = collision->point,
                        .normal = vec3_negate(collision->normal)};
}

void idm_meet(idem_world *world, const idem_collision *collision) {
    if (idm_is_meeting(world, collision->a.body, collision->b.body)) {
        return;
    }
    if (!is_met_otherwise(world, collision->a.body, collision->b.body)) {
        idem_event event = idm_event_of(IDEM_EVENT_TOUCH, collision);
        idm_queue_event(world, &event);
    }
    struct meeting *meeting = idm_insert_records(edit_table(world, TABLE_MEETINGS),
                                                 first_meeting(world, collision->a.body.index + 1), 1);
    *meeting = (struct meeting){collision->a, collision->b};
}

static bool is_between(const idem_event *event, idem_body a, idem_body b) {
    return (idem_body_equal(event->a.body, a) && idem_body_equal(event->b.body, b)) ||
           (idem_body_equal(event->a.body, b) && idem_body_equal(event->b.body, a));
}

// A command that ended a contact of the two has told of their parting.
static bool has_parted(const idem_world *world, const struct meeting *meeting) {
    const struct table *pending = table_of(world, TABLE_PENDING_EVENTS);
    for (uint32_t i = pending->count; i-- > 0;) {
        const idem_event *event = table_read(pending, i);
        if (event->type <= IDEM_EVENT_PART &&
            is_between(event, meeting->character.body, meeting->other.body)) {
            return event->type == IDEM_EVENT_PART;
        }
    }
    return false;
}

static void end_meeting(idem_world *world, uint32_t index) {
    struct meeting meeting = *meeting_at(world, index);
    idm_remove_records(edit_table(world, TABLE_MEETINGS), index, 1);
    if (!is_met_otherwise(world, meeting.character.body, meeting.other.body) &&
        !has_parted(world, &meeting)) {
        idm_queue_event(world,
                        &(idem_event){.type = IDEM_EVENT_PART, .a = meeting.character, .b = meeting.other});
    }
}

void idm_end_meetings_but(idem_world *world, uint32_t body, const idem_collision *kept, size_t count) {
    for (uint32_t i = first_meeting(world, body); is_meeting_of(world, i, body);) {
        bool goes_on = false;
        for (size_t k = 0; k < count; k++) {
            goes_on |= idem_body_equal(kept[k].b.body, meeting_at(world, i)->other.body);
        }
        if (goes_on) {
            i++;
        } else {
            end_meeting(world, i);
        }
    }
}

// The command's own partings go in the same table, and so does the event of a character that leaves the
// range.
idem_status idm_reserve_farewells(idem_world *world, uint32_t body) {
    size_t count = (size_t)count_meetings(world) + 1;
    FOR_EACH_SHAPE (shape, world, body) {
        FOR_EACH_PAIR (end, world, shape) {
            count++;
        }
    }
    return idm_reserve_records(world, TABLE_PENDING_EVENTS, count);
}

void idm_end_meetings_with(idem_world *world, idem_body body) {
    for (uint32_t i = 0; i < count_meetings(world);) {
        const struct meeting *meeting = meeting_at(world, i);
        if (meeting->character.body.index == body.index || idem_body_equal(meeting->other.body, body)) {
            end_meeting(world, i);
        } else {
            i++;
        }
    }
}

void idm_drop_repeated_events(idem_world *world) {
    if (count_meetings(world) == 0) {
        return;
    }
    struct buffer *events = &world->scratch->events;
    size_t kept = 0;
    for (size_t i = 0; i < ITEM_COUNT(*events, idem_event); i++) {
        const idem_event *event = &ITEMS(*events, idem_event)[i];
        if (event->type > IDEM_EVENT_PART || !(idm_is_meeting(world, event->a.body, event->b.body) ||
                                               idm_is_meeting(world, event->b.body, event->a.body))) {
            memmove(&ITEMS(*events, idem_event)[kept++], event, sizeof *event);
        }
    }
    events->size = kept * sizeof(idem_event);
}
