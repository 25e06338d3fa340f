// How peers agree on the tick at which one of them left.
//
// A peer that loses a link tells the others whom it has lost, and the last input that it holds of each. When
// all that remain name the same players, each of those has left after the earliest such tick. No confirmed
// tick is later, since a tick is confirmed only when all hold its inputs, and so no one ever has to pass on
// another's input.
#include "replay/match.h"

#include <inttypes.h>

#define NOT_GONE UINT64_MAX

static uint64_t last_input_at(const struct link *witness, uint32_t player) {
    return witness->exchange.gone.size > 0 ? LIST_ITEMS(witness->exchange.gone, uint64_t)[player] : NOT_GONE;
}

static bool has_lost(const struct link *witness, const struct link *other) {
    return link_is_live(witness) && last_input_at(witness, other->number) != NOT_GONE;
}

static uint64_t our_last_input(const idem_match *match, const struct link *link) {
    return link->state.has_left ? link->state.left_tick : match->simulation.queues[link->number].last_tick;
}

idem_status idm_departures_tell(idem_match *match, struct link *link, idem_error *error) {
    uint32_t count = 0;
    for (LINKS_OF(other, match)) {
        count += !link_is_live(other);
    }
    if (count == link->exchange.told_gone) {
        return IDEM_OK;
    }
    match->scratch.size = 0;
    TRY(list_make_room(&match->scratch, &match->endpoint.allocator, (size_t)count * 2 * VARINT_MAX_SIZE,
                       error));
    unsigned char *at = match->scratch.data;
    for (LINKS_OF(other, match)) {
        if (!link_is_live(other)) {
            at = put_varint(put_varint(at, other->number), our_last_input(match, other));
        }
    }
    struct span body = {match->scratch.data, (size_t)(at - match->scratch.data)};
    TRY(idm_link_post(link, &match->endpoint, MESSAGE_GONE, body, error));
    link->exchange.told_gone = count;
    return IDEM_OK;
}

idem_status idm_departures_hear(idem_match *match, struct link *link, struct message *message,
                                idem_error *error) {
    struct buffer *gone = &link->exchange.gone;
    if (gone->size == 0) {
        if (!buffer_extend(gone, &match->endpoint.allocator,
                           match->simulation.player_count * sizeof(uint64_t))) {
            return FAIL_MEMORY(error);
        }
        memset(gone->data, 0xFF, gone->size);
    }
    while (message->body.rest.size > 0) {
        uint64_t player = take_number(&message->body);
        uint64_t tick = take_number(&message->body);
        const struct link *other =
            player < IDEM_MAX_PLAYERS ? idm_match_find_link(match, (uint32_t)player) : NULL;
        if (message->body.has_failed || !other || other == link) {
            return BREACH(error, "its list of lost players is malformed");
        }
        if (tick < (other->state.has_left ? other->state.left_tick : match->simulation.confirmed_tick)) {
            return BREACH(error, "it denies confirmed inputs of player %" PRIu64, player);
        }
        LIST_ITEMS(*gone, uint64_t)[player] = tick;
    }
    return IDEM_OK;
}

static uint32_t count_accusers(const idem_match *match, const struct link *accused) {
    uint32_t count = 0;
    for (LINKS_OF(link, match)) {
        count += has_lost(link, accused);
    }
    return count;
}

// Two peers cannot both stay if one has lost the other. One word alone puts no one out, and every judge must
// come to the same verdict.
static struct link *find_loser(const idem_match *match, struct link *accuser, struct link *accused) {
    uint32_t against = count_accusers(match, accused);
    uint32_t for_it = count_accusers(match, accuser);
    if (!link_is_open(accused) || (against >= 2 && against > for_it)) {
        return accused;
    }
    return against == for_it && has_lost(accused, accuser) && accused->number > accuser->number ? accused
                                                                                                : accuser;
}

// If the other has really gone, our own link to it times out well before the verdict.
static void judge(idem_match *match, struct link *accuser) {
    struct link *accused = NULL;
    for (LINKS_OF(other, match)) {
        accused = !accused && link_is_live(other) && has_lost(accuser, other) ? other : accused;
    }
    uint64_t *since = &accuser->exchange.dispute_beat;
    if (!accused) {
        *since = 0;
    } else if (*since == 0) {
        *since = match->endpoint.beat;
    } else if (match->endpoint.beat - *since > (uint64_t)match->def.timeout * 3 / 2) {
        idm_link_close(find_loser(match, accuser, accused), IDEM_LINK_DROPPED,
                       "it and another peer lost each other");
    }
}

static bool all_agree(const idem_match *match) {
    for (LINKS_OF(witness, match)) {
        for (LINKS_OF(other, match)) {
            if (link_is_live(witness) && has_lost(witness, other) == link_is_live(other)) {
                return false;
            }
        }
    }
    return true;
}

static bool is_unsettled(const struct link *link) {
    return !link_is_live(link) && !link->state.has_left;
}

static void settle(idem_match *match, struct link *link) {
    uint64_t tick = our_last_input(match, link);
    for (LINKS_OF(witness, match)) {
        if (link_is_live(witness)) {
            tick = earlier(tick, last_input_at(witness, link->number));
        }
    }
    tick = later(tick, match->simulation.confirmed_tick); // in case a witness lied about what it held
    struct input_queue *queue = &match->simulation.queues[link->number];
    idm_queue_cut(queue, tick);
    idm_queue_extend(queue, tick + 1);
    idm_queue_set_last(queue, NULL);
    link->state.has_left = true;
    link->state.left_tick = tick;
}

idem_status idm_departures_settle(idem_match *match, idem_error *error) {
    bool has_work = false;
    for (LINKS_OF(link, match)) {
        if (link_is_live(link) && link->exchange.gone.size > 0) {
            judge(match, link);
        }
    }
    for (LINKS_OF(link, match)) {
        if (is_unsettled(link)) {
            struct input_queue *queue = &match->simulation.queues[link->number];
            TRY(idm_queue_reserve(queue, queue->last_tick + 1, &match->endpoint.allocator, error));
            has_work = true;
        }
    }
    if (has_work && all_agree(match)) {
        for (LINKS_OF(link, match)) {
            if (is_unsettled(link)) {
                settle(match, link);
            }
        }
    }
    return IDEM_OK;
}
