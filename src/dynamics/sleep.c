// Wakes islands by flooding them, and finds those that can sleep by joining their bodies.
#include "dynamics/sleep.h"

#include "dynamics/events.h"
#include "dynamics/joints.h"
#include "dynamics/obstacles.h"
#include "dynamics/pairs.h"
#include "dynamics/scratch.h"
#include "dynamics/step.h"

void idm_set_awake(idem_world *world, uint32_t body, bool awake) {
    edit_body(world, body)->awake = awake;
    bitset_put(edit_table(world, CACHE_AWAKE_BODIES), body, awake);
    struct motion motion = read_motion(world, body);
    motion.still_ticks = 0;
    if (!awake) {
        motion.velocity = motion.spin = VEC3_ZERO;
    }
    write_motion(world, body, &motion);
    if (awake) {
        FOR_EACH_SHAPE (shape, world, body) {
            FOR_EACH_PAIR (end, world, shape) {
                activate_pair(world, end / 2);
            }
        }
        FOR_EACH_JOINT (end, world, body) {
            bitset_put(edit_table(world, CACHE_ACTIVE_JOINTS), end / 2, true);
        }
    }
}

// An island's bodies, in no promised order. Those that are listed have their bit among the awake turned over.
struct island {
    uint32_t *bodies;
    size_t count;
};

static void enlist(idem_world *world, struct island *island, uint32_t body, bool awake) {
    if (is_live_dynamic(world, body) && is_awake(world, body) != awake) {
        bitset_put(edit_table(world, CACHE_AWAKE_BODIES), body, awake);
        island->bodies[island->count++] = body;
    }
}

// Empty if the body is as it should be already.
static struct island flood_island(idem_world *world, uint32_t body, bool awake) {
    struct island island = {ITEMS(world->scratch->flood, uint32_t), 0};
    enlist(world, &island, body, awake);
    for (size_t i = 0; i < island.count; i++) {
        FOR_EACH_SHAPE (shape, world, island.bodies[i]) {
            FOR_EACH_PAIR (end, world, shape) {
                if (has_contacts(world, end / 2)) {
                    enlist(world, &island, other_body(world, end), awake);
                }
            }
        }
        FOR_EACH_JOINT (end, world, island.bodies[i]) {
            enlist(world, &island, joined_body(world, end), awake);
        }
    }
    return island;
}

void idm_wake_island(idem_world *world, uint32_t body) {
    struct island island = flood_island(world, body, true);
    for (size_t i = 0; i < island.count; i++) {
        idm_set_awake(world, island.bodies[i], true);
    }
}

bool idm_lull_island(idem_world *world, uint32_t body) {
    struct island island = flood_island(world, body, false);
    bool can_sleep = true;
    for (size_t i = 0; i < island.count; i++) {
        can_sleep &= body_at(world, island.bodies[i])->can_sleep != 0;
    }
    for (size_t i = 0; i < island.count; i++) {
        if (can_sleep) {
            idm_set_awake(world, island.bodies[i], false);
        } else {
            bitset_put(edit_table(world, CACHE_AWAKE_BODIES), island.bodies[i], true);
        }
    }
    return can_sleep;
}

void idm_rouse(idem_world *world, uint32_t body) {
    const struct body *record = body_at(world, body);
    if (!record->enabled || record->type == IDEM_STATIC) {
        return;
    }
    struct motion motion = read_motion(world, body);
    if (record->awake) {
        motion.still_ticks = 0;
        write_motion(world, body, &motion);
    } else if (record->type == IDEM_DYNAMIC) {
        idm_wake_island(world, body);
    } else if (!vec3_is_zero(motion.velocity) || !vec3_is_zero(motion.spin) ||
               record->target != TARGET_NONE) {
        idm_set_awake(world, body, true);
    }
}

void idm_wake_touching(idem_world *world, uint32_t shape) {
    idm_disturb_near(world, shape);
    FOR_EACH_PAIR (end, world, shape) {
        if (has_contacts(world, end / 2) && is_dynamic(world, other_body(world, end))) {
            idm_rouse(world, other_body(world, end));
        }
    }
}

struct near_search {
    idem_world *world;
    uint32_t shape;
};

static bool wake_if_met(void *context, uint32_t other) {
    const struct near_search *search = context;
    const struct form *form = form_at(search->world, other);
    if (!form->sensor && is_dynamic(search->world, form->body) &&
        idm_may_pair(search->world, search->shape, other)) {
        idm_rouse(search->world, form->body);
    }
    return true;
}

void idm_wake_near(idem_world *world, uint32_t shape) {
    if (!form_at(world, shape)->sensor) {
        struct near_search search = {world, shape};
        idm_tree_query(table_of(world, CACHE_MOVING_TREE), fat_box_at(world, shape), wake_if_met, &search);
    }
}

void idm_wake_touched_bodies(idem_world *world) {
    const struct buffer *waking = &world->scratch->waking;
    for (size_t i = 0; i < ITEM_COUNT(*waking, uint32_t); i++) {
        idm_wake_island(world, ITEMS(*waking, uint32_t)[i]);
    }
}

// A forest over the movers, with an island a tree.
struct island_node {
    uint32_t parent;
    bool is_ready; // for a root: all of its island is
};

static uint32_t find_root(struct island_node *nodes, uint32_t node) {
    while (nodes[node].parent != node) {
        nodes[node].parent = nodes[nodes[node].parent].parent;
        node = nodes[node].parent;
    }
    return node;
}

// The contact may have been destroyed since it was solved. It is then zero, or past the table's end.
static bool is_conveying(const idem_world *world, uint32_t contact) {
    if (contact >= table_of(world, TABLE_CONTACTS)->count) {
        return false;
    }
    if (world->dimensions == 2) {
        return patch2_at(world, contact)->surface_speed != 0;
    }
    const int32_t *speeds = patch3_at(world, contact)->surface_speed;
    return speeds[0] != 0 || speeds[1] != 0;
}

// However slowly a conveyor runs, what lies on it must not fall asleep and stop.
static void keep_conveyed_awake(const idem_world *world, struct island_node *nodes) {
    const struct buffer *links = &world->scratch->links;
    for (size_t i = 0; i < ITEM_COUNT(*links, struct link); i++) {
        const struct link *link = &ITEMS(*links, struct link)[i];
        struct island_node *node = &nodes[link->movers[link->movers[0] == NO_INDEX]];
        bool is_on_ground = link->movers[0] == NO_INDEX || link->movers[1] == NO_INDEX;
        if (is_on_ground && node->is_ready && is_conveying(world, link->index)) {
            node->is_ready = false;
        }
    }
}

static void join_islands(const struct buffer *links, struct island_node *nodes) {
    for (size_t i = 0; i < ITEM_COUNT(*links, struct link); i++) {
        const uint32_t *movers = ITEMS(*links, struct link)[i].movers;
        if (movers[0] != NO_INDEX && movers[1] != NO_INDEX) {
            uint32_t a = find_root(nodes, movers[0]);
            uint32_t b = find_root(nodes, movers[1]);
            nodes[a < b ? a : b].is_ready = nodes[a].is_ready && nodes[b].is_ready;
            nodes[a < b ? b : a].parent = a < b ? a : b;
        }
    }
}

static bool is_ready(const idem_world *world, uint32_t body) {
    uint32_t ticks =
        world->dimensions == 2 ? motion2_at(world, body)->still_ticks : motion3_at(world, body)->still_ticks;
    return ticks >= world->tuning.sleep_ticks && is_awake(world, body) && is_dynamic(world, body);
}

idem_status idm_put_islands_to_sleep(idem_world *world) {
    if (!settings_at(world, 0)->sleep) {
        return IDEM_OK;
    }
    struct scratch *scratch = world->scratch;
    const struct mover *movers = ITEMS(scratch->movers, struct mover);
    uint32_t count = (uint32_t)ITEM_COUNT(scratch->movers, struct mover);
    TRY(scratch_resize(world, &scratch->islands, count, sizeof(struct island_node)));
    struct island_node *nodes = ITEMS(scratch->islands, struct island_node);
    bool any_ready = false;
    for (uint32_t i = 0; i < count; i++) {
        nodes[i] = (struct island_node){i, is_ready(world, movers[i].body) && !movers[i].is_driven};
        any_ready |= nodes[i].is_ready;
    }
    if (!any_ready) {
        return IDEM_OK;
    }
    keep_conveyed_awake(world, nodes);
    join_islands(&scratch->links, nodes);
    join_islands(&scratch->joint_links, nodes);
    join_islands(&scratch->rod_links, nodes);
    for (uint32_t i = 0; i < count; i++) {
        if (nodes[find_root(nodes, i)].is_ready) {
            idm_set_awake(world, movers[i].body, false);
            TRY(idm_report_body(world, IDEM_EVENT_SLEEP, movers[i].body));
        }
    }
    return IDEM_OK;
}
