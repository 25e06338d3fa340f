// The sorted table of bodies that ignore each other.
#include "dynamics/pairs.h"

static struct ignored in_order(uint32_t body, uint32_t other) {
    return (struct ignored){{body < other ? body : other, body < other ? other : body}};
}

// Where the two are, or belong.
static uint32_t place_of(const idem_world *world, struct ignored wanted) {
    uint32_t low = 0;
    uint32_t high = table_of(world, TABLE_IGNORED)->count;
    while (low < high) {
        uint32_t middle = low + (high - low) / 2;
        const uint32_t *bodies = ignored_at(world, middle)->bodies;
        if (bodies[0] != wanted.bodies[0] ? bodies[0] < wanted.bodies[0] : bodies[1] < wanted.bodies[1]) {
            low = middle + 1;
        } else {
            high = middle;
        }
    }
    return low;
}

bool idm_is_ignored(const idem_world *world, uint32_t body, uint32_t other) {
    struct ignored wanted = in_order(body, other);
    uint32_t place = place_of(world, wanted);
    return place < table_of(world, TABLE_IGNORED)->count &&
           memcmp(ignored_at(world, place), &wanted, sizeof wanted) == 0;
}

void idm_set_ignored(idem_world *world, uint32_t body, uint32_t other, bool ignored) {
    if (idm_is_ignored(world, body, other) == ignored) {
        return;
    }
    struct table *table = edit_table(world, TABLE_IGNORED);
    uint32_t place = place_of(world, in_order(body, other));
    if (ignored) {
        idm_table_set_count(table, table->count + 1);
    }
    struct ignored *rest = idm_table_write_range(table, place, table->count - place);
    size_t bytes = (table->count - place - 1) * sizeof *rest;
    if (ignored) {
        memmove(rest + 1, rest, bytes);
        *rest = in_order(body, other);
    } else {
        memmove(rest, rest + 1, bytes);
        idm_table_set_count(table, table->count - 1);
    }
}

void idm_forget_ignored(idem_world *world, uint32_t body) {
    for (uint32_t i = table_of(world, TABLE_IGNORED)->count; i-- > 0;) {
        struct ignored entry = *ignored_at(world, i);
        if (entry.bodies[0] == body || entry.bodies[1] == body) {
            idm_set_ignored(world, entry.bodies[0], entry.bodies[1], false);
        }
    }
}
