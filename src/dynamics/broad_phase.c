// Keeps fat boxes round moving shapes, and finds the pairs that begin and end.
#include "dynamics/broad_phase.h"

#include "dynamics/host_limits.h"
#include "dynamics/obstacles.h"
#include "dynamics/pairs.h"
#include "dynamics/step.h"
#include "dynamics/team.h"

#define LOOK_AHEAD_TICKS 4
#define SHAPES_A_ROUND 512

static struct bounds shape_bounds(const idem_world *world, uint32_t shape) {
    struct pose pose = shape_pose(world, shape);
    return world->geometry->bounds(&form_at(world, shape)->geometry, &pose);
}

// With room to move in, most of it ahead.
static struct grid_box fatten(const idem_world *world, uint32_t body, struct bounds bounds, idem_vec3 shift) {
    idem_fx reach = figure_at(world, body)->reach;
    bounds = bounds_swept(bounds, vec3_within(vec3_times(shift, LOOK_AHEAD_TICKS), reach));
    return grid_box_round(world, &bounds,
                          world->tuning.margin / 2 + fx_min(reach / 8, 10 * world->tuning.slop));
}

static struct table *tree_of(idem_world *world, uint32_t shape) {
    return edit_table(world, tree_for(body_at(world, form_at(world, shape)->body)->type));
}

void idm_unpair_shape(idem_world *world, uint32_t shape) {
    edit_shape(world, shape)->unpaired = true;
    bitset_put(edit_table(world, CACHE_UNPAIRED_SHAPES), shape, true);
}

void idm_place_shape(idem_world *world, uint32_t shape) {
    struct grid_box *box = edit_fat_box(world, shape);
    *box = fatten(world, form_at(world, shape)->body, shape_bounds(world, shape), VEC3_ZERO);
    uint32_t leaf = shape_links_at(world, shape)->leaf;
    if (leaf == NO_INDEX) {
        edit_shape_links(world, shape)->leaf = idm_tree_insert(tree_of(world, shape), box, shape);
    } else {
        idm_tree_move(tree_of(world, shape), leaf, box);
    }
    idm_unpair_shape(world, shape);
    idm_disturb_near(world, shape);
}

void idm_lift_shape(idem_world *world, uint32_t shape) {
    if (shape_links_at(world, shape)->leaf != NO_INDEX) {
        idm_tree_remove(tree_of(world, shape), shape_links_at(world, shape)->leaf);
        edit_shape_links(world, shape)->leaf = NO_INDEX;
    }
}

// A pair that is touching lasts until its parting has been reported.
static void end_pair(idem_world *world, uint32_t pair) {
    if (pair_at(world, pair)->flags & PAIR_TOUCHING) {
        edit_pair(world, pair)->flags |= PAIR_OVER;
        make_pair_stale(world, pair);
    } else {
        idm_pair_destroy(world, pair);
    }
}

// Ends the shape's pairs that no longer hold, and marks the other shape of each that remains.
static void review_pairs(idem_world *world, uint32_t shape, bool rules_changed) {
    uint32_t *marks = ITEMS(world->scratch->marks, uint32_t);
    for (uint32_t end = shape_links_at(world, shape)->first_end; end != NO_INDEX;) {
        uint32_t pair = end / 2;
        uint32_t other = other_shape(world, end);
        bool is_over = (pair_at(world, pair)->flags & PAIR_OVER) != 0;
        end = next_end(world, end);
        if (!grid_boxes_overlap(fat_box_at(world, shape), fat_box_at(world, other)) ||
            ((rules_changed || is_over) && !idm_may_pair(world, shape, other))) {
            end_pair(world, pair);
            continue;
        }
        if (is_over) {
            edit_pair(world, pair)->flags &= ~(uint32_t)PAIR_OVER;
        }
        marks[other] = pair;
    }
}

// Marks are never cleared: one counts only if the pair that it names is of these very shapes.
static bool is_marked(const idem_world *world, uint32_t shape, uint32_t other) {
    uint32_t pair = ITEMS(world->scratch->marks, uint32_t)[other];
    if (pair >= table_of(world, TABLE_PAIRS)->count) {
        return false;
    }
    const uint32_t *shapes = pair_at(world, pair)->shapes;
    return (shapes[0] == shape && shapes[1] == other) || (shapes[0] == other && shapes[1] == shape);
}

struct candidate_search {
    idem_world *world;
    idem_status status;
};

static bool note_candidate(void *context, uint32_t other) {
    struct candidate_search *search = context;
    search->status = append_index(search->world, &search->world->scratch->candidates, other);
    return search->status == IDEM_OK;
}

static idem_status list_candidates(idem_world *world, uint32_t shape) {
    TRY(require_time(world));
    struct candidate_search search = {world, IDEM_OK};
    idm_tree_query(table_of(world, CACHE_MOVING_TREE), fat_box_at(world, shape), note_candidate, &search);
    if (search.status == IDEM_OK && !is_static(world, form_at(world, shape)->body)) {
        idm_tree_query(table_of(world, CACHE_STATIC_TREE), fat_box_at(world, shape), note_candidate, &search);
    }
    TRY(search.status);
    return append_index(world, &world->scratch->candidates, NO_INDEX);
}

// Takes the shape's candidates from `next` on. New pairs get their slots by rising partner, whatever order
// the trees gave.
static idem_status find_pairs(idem_world *world, uint32_t shape, bool rules_changed, size_t *next) {
    struct buffer *partners = &world->scratch->partners;
    review_pairs(world, shape, rules_changed);
    partners->size = 0;
    for (uint32_t other; (other = ITEMS(world->scratch->candidates, uint32_t)[(*next)++]) != NO_INDEX;) {
        if (other != shape && !is_marked(world, shape, other) && idm_may_pair(world, shape, other)) {
            TRY(append_keyed(world, partners, other, other));
        }
    }
    size_t count = sort_buffer(partners);
    for (size_t i = 0; i < count; i++) {
        uint32_t pair;
        TRY(idm_pair_create(world, shape, (uint32_t)ITEMS(*partners, struct keyed)[i].item, &pair));
    }
    return IDEM_OK;
}

idem_status idm_pair_changed_shapes(idem_world *world) {
    TRY(scratch_cover(world, &world->scratch->marks, table_of(world, TABLE_SHAPES)->count, sizeof(uint32_t)));
    FOR_EACH_BIT (shape, table_of(world, CACHE_UNPAIRED_SHAPES)) {
        edit_shape(world, shape)->unpaired = false;
        bitset_put(edit_table(world, CACHE_UNPAIRED_SHAPES), shape, false);
        if (shape_links_at(world, shape)->leaf != NO_INDEX) {
            size_t next = world->scratch->candidates.size = 0;
            TRY(list_candidates(world, shape));
            TRY(find_pairs(world, shape, true, &next));
        }
    }
    return IDEM_OK;
}

static idem_status follow_mover(idem_world *world, const struct mover *mover) {
    FOR_EACH_SHAPE (shape, world, mover->body) {
        struct bounds bounds = shape_bounds(world, shape);
        struct grid_box tight = grid_box_round(world, &bounds, world->tuning.margin / 2);
        if (!box_holds(fat_box_at(world, shape), &tight)) {
            *edit_fat_box(world, shape) = fatten(world, mover->body, bounds, mover->shift);
            TRY(append_index(world, &world->scratch->moved_shapes, shape));
        }
    }
    return IDEM_OK;
}

static idem_status follow_movers(idem_world *world, const void *context, uint32_t first, uint32_t end) {
    (void)context;
    for (uint32_t i = first; i < end; i++) {
        const struct mover *mover = mover_at(world, i);
        TRY(is_awake(world, mover->body) ? follow_mover(world, mover) : IDEM_OK);
    }
    return IDEM_OK;
}

static idem_status search_trees(idem_world *world, const void *shapes, uint32_t first, uint32_t end) {
    for (uint32_t i = first; i < end; i++) {
        TRY(list_candidates(world, ((const uint32_t *)shapes)[i]));
    }
    return IDEM_OK;
}

// In rounds, so that a crowd on one spot meets the limit on pairs before its candidates fill the memory.
static idem_status pair_shapes(idem_world *world, const uint32_t *shapes, size_t count) {
    size_t round = world->crew ? SHAPES_A_ROUND : 1;
    for (size_t first = 0; first < count; first += round) {
        size_t end = first + round < count ? first + round : count;
        size_t next = world->scratch->candidates.size = 0;
        TRY(share_loop(world, end - first, 8, search_trees, shapes + first));
        for (size_t i = first; i < end; i++) {
            TRY(find_pairs(world, shapes[i], false, &next));
        }
    }
    return IDEM_OK;
}

idem_status idm_pair_moved_shapes(idem_world *world) {
    struct scratch *scratch = world->scratch;
    scratch->moved_shapes.size = 0;
    TRY(share_loop(world, ITEM_COUNT(scratch->movers, struct mover), MOVER_GRAIN, follow_movers, NULL));
    const uint32_t *shapes = ITEMS(scratch->moved_shapes, uint32_t);
    size_t count = ITEM_COUNT(scratch->moved_shapes, uint32_t);
    for (size_t i = 0; i < count; i++) {
        idm_tree_move(edit_table(world, CACHE_MOVING_TREE), shape_links_at(world, shapes[i])->leaf,
                      fat_box_at(world, shapes[i]));
    }
    return pair_shapes(world, shapes, count);
}
