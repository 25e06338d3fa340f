// Creates, colours and destroys contacts.
#include "core/scramble.h"
#include "dynamics/pairs.h"
#include "dynamics/scratch.h"
#include "dynamics/slots.h"
#include "dynamics/step.h"

static void count_contact(idem_world *world, const uint32_t bodies[2], bool is_added) {
    for (int side = 0; side < 2; side++) {
        if (!is_static(world, bodies[side])) {
            struct body_links *links = edit_body_links(world, bodies[side]);
            links->contact_count = is_added ? links->contact_count + 1 : links->contact_count - 1;
        }
    }
}

// The link in the pair's list that leads to its first contact of at least this rank.
static uint32_t *link_to_rank(idem_world *world, uint32_t pair, uint32_t rank) {
    uint32_t *link = &edit_pair_links(world, pair)->first_contact;
    while (*link != NO_INDEX && contact_at(world, *link)->rank < rank) {
        link = &edit_coupling(world, *link)->next;
    }
    return link;
}

bool idm_contact_link(idem_world *world, uint32_t contact) {
    const struct contact *record = contact_at(world, contact);
    uint32_t *link = link_to_rank(world, record->pair, record->rank);
    if (*link != NO_INDEX && contact_at(world, *link)->rank == record->rank) {
        return false;
    }
    struct coupling *coupling = edit_coupling(world, contact);
    coupling->next = *link;
    *link = contact;
    memcpy(coupling->bodies, pair_links_at(world, record->pair)->bodies, sizeof coupling->bodies);
    count_contact(world, coupling->bodies, true);
    idm_update_coupling(world, contact);
    return true;
}

idem_status idm_contact_create(idem_world *world, uint32_t pair, uint32_t *contact) {
    TRY(idm_slot_reserve(world, CONTACT_SLOTS));
    uint32_t rank = 1;
    FOR_EACH_CONTACT (other, world, pair) {
        rank += contact_at(world, other)->rank == rank;
    }
    *contact = idm_slot_take(world, CONTACT_SLOTS);
    *edit_contact(world, *contact) = (struct contact){rank, pair, OVERFLOW_COLOUR};
    idm_contact_link(world, *contact);
    // Colours are given in a shuffled order. In the order of the shapes, a regular stack would have all its
    // left contacts solved before its right ones, and would sway.
    return append_keyed(world, &world->scratch->new_contacts, scramble(contact_key(world, *contact), 0),
                        *contact);
}

static uint32_t colours_taken(const idem_world *world, const uint32_t bodies[2]) {
    return body_links_at(world, bodies[0])->colours | body_links_at(world, bodies[1])->colours;
}

static void toggle_colour(idem_world *world, const uint32_t bodies[2], uint32_t colour) {
    for (int side = 0; side < 2 && colour != OVERFLOW_COLOUR; side++) {
        if (is_dynamic(world, bodies[side])) {
            edit_body_links(world, bodies[side])->colours ^= 1U << colour;
        }
    }
}

bool idm_contact_set_colour(idem_world *world, uint32_t contact, uint32_t colour) {
    struct coupling *coupling = edit_coupling(world, contact);
    if (colours_taken(world, coupling->bodies) >> colour & 1) {
        return false;
    }
    toggle_colour(world, coupling->bodies, colour);
    if (contact_at(world, contact)->colour != colour) {
        edit_contact(world, contact)->colour = colour;
    }
    coupling->bucket = bucket_of(colour, world->dimensions == 2 ? patch2_at(world, contact)->point_count
                                                                : patch3_at(world, contact)->point_count);
    return true;
}

// What cannot move takes the last colours, and so has the last word in every substep.
static uint32_t choose_colour(const idem_world *world, const struct coupling *coupling) {
    uint32_t open = ~colours_taken(world, coupling->bodies) & ((1U << OVERFLOW_COLOUR) - 1);
    if (open == 0) {
        return OVERFLOW_COLOUR;
    }
    return coupling->backing == AGAINST_FIXED ? (uint32_t)bit_length(open) - 1 : lowest_bit(open);
}

void idm_colour_new_contacts(idem_world *world) {
    struct buffer *contacts = &world->scratch->new_contacts;
    size_t count = sort_buffer(contacts);
    for (size_t i = 0; i < count; i++) {
        uint32_t contact = (uint32_t)ITEMS(*contacts, struct keyed)[i].item;
        idm_contact_set_colour(world, contact, choose_colour(world, coupling_at(world, contact)));
    }
}

void idm_contact_destroy(idem_world *world, uint32_t contact) {
    const struct contact *record = contact_at(world, contact);
    const struct coupling *coupling = coupling_at(world, contact);
    *link_to_rank(world, record->pair, record->rank) = coupling->next;
    toggle_colour(world, coupling->bodies, record->colour);
    count_contact(world, coupling->bodies, false);
    idm_slot_free(world, CONTACT_SLOTS, contact);
}

void idm_destroy_contacts(idem_world *world, uint32_t pair) {
    while (has_contacts(world, pair)) {
        idm_contact_destroy(world, pair_links_at(world, pair)->first_contact);
    }
}
