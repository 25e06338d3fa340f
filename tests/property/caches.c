// Compares the caches that the solver reads with those that a load would make. A stale one may give other
// results only much later, or in other company.
#include "dynamics/joints.h"
#include "property/match.h"

#include <criterion/criterion.h>
#include <string.h>

static bool is_same_figure(const struct figure *a, const struct figure *b) {
    bool is_same = memcmp(a, b, offsetof(struct figure, axes)) == 0;
    for (int axis = 0; axis < 3; axis++) {
        is_same &= memcmp(&a->axes[axis], &b->axes[axis], offsetof(struct spin_axis, scale) + 4) == 0;
    }
    return is_same;
}

static const char *first_difference(const idem_world *world, const idem_world *fresh) {
    FOR_EACH_BIT (body, table_of(world, CACHE_USED_BODIES)) {
        if (!is_same_figure(figure_at(world, body), figure_at(fresh, body))) {
            return "a body's figure";
        }
    }
    FOR_EACH_BIT (joint, table_of(world, CACHE_USED_JOINTS)) {
        if (memcmp(rigging_at(world, joint), rigging_at(fresh, joint), sizeof(struct rigging)) != 0) {
            return "a joint's rigging";
        }
    }
    FOR_EACH_BIT (contact, table_of(world, CACHE_USED_CONTACTS)) {
        bool is_due = (pair_at(world, contact_at(world, contact)->pair)->flags & PAIR_STALE) != 0;
        if (!is_due &&
            memcmp(coupling_at(world, contact), coupling_at(fresh, contact), sizeof(struct coupling)) != 0) {
            return "a contact's coupling";
        }
    }
    return NULL;
}

const char *stale_cache(const idem_world *world) {
    idem_world *fresh;
    cr_assert_eq(idem_world_fork(world, &fresh, NULL), IDEM_OK);
    cr_assert_eq(idem_world_drop_caches(fresh), IDEM_OK, "%s", idem_world_error(fresh)->message);
    const char *stale = first_difference(world, fresh);
    idem_world_destroy(fresh);
    return stale;
}
