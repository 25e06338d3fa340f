// The box tree against brute force, and its form under the worst orders of insertion.
#include "core/box_tree_node.h"
#include "core/fx.h"
#include "reference.h"

#include <math.h>
#include <string.h>

#define MOST_ITEMS 10000
#define GRID_END ((1 << 30) + (1 << 26))

static const struct table_type tree_type = CACHE_TABLE(70, "tree", struct tree_node);
static const idem_allocator allocator;
static struct table tree;
static struct grid_box boxes[MOST_ITEMS];
static uint32_t leaves[MOST_ITEMS]; // 0 for an item that is not in the tree
static int visits[MOST_ITEMS];

static void set_up(void) {
    idm_table_init(&tree, &tree_type, &allocator);
}

static void tear_down(void) {
    idm_table_free(&tree);
}

TestSuite(box_tree, .init = set_up, .fini = tear_down);

static void insert(uint32_t item, struct grid_box box) {
    ASSERT_SAME(idm_tree_reserve(&tree, 1), true);
    boxes[item] = box;
    leaves[item] = idm_tree_insert(&tree, &box, item);
}

static void remove_item(uint32_t item) {
    idm_tree_remove(&tree, leaves[item]);
    leaves[item] = 0;
}

static bool count_visit(void *context, uint32_t item) {
    visits[item]++;
    return context == NULL;
}

// Checks links, tight boxes, heights and balance, and returns the number of leaves.
static uint32_t check_subtree(uint32_t index, uint32_t parent) {
    const struct tree_node *node = &tree_nodes(&tree)[index];
    ASSERT_SAME(node->links[LINK_PARENT], parent);
    if (node->links[LINK_HEIGHT] == 0) {
        ASSERT_SAME(leaves[node->links[LINK_ITEM]], index);
        ASSERT_SAME(memcmp(&node->box, &boxes[node->links[LINK_ITEM]], sizeof node->box), 0);
        return 1;
    }
    const struct tree_node *a = &tree_nodes(&tree)[node->links[0]];
    const struct tree_node *b = &tree_nodes(&tree)[node->links[1]];
    for (int axis = 0; axis < 3; axis++) {
        ASSERT_SAME(node->box.low[axis], fx_min(a->box.low[axis], b->box.low[axis]));
        ASSERT_SAME(node->box.high[axis], fx_max(a->box.high[axis], b->box.high[axis]));
    }
    ASSERT_SAME(node->links[LINK_HEIGHT], 1 + fx_max(a->links[LINK_HEIGHT], b->links[LINK_HEIGHT]));
    int64_t lean =
        fx_max(a->links[LINK_HEIGHT], TREE_FREE_HEIGHT) - fx_max(b->links[LINK_HEIGHT], TREE_FREE_HEIGHT);
    ASSERT_SAME(fx_abs(lean) <= 1, true);
    return check_subtree(node->links[0], index) + check_subtree(node->links[1], index);
}

// Returns its height.
static uint32_t check_tree(uint32_t items) {
    uint32_t live = 0;
    for (uint32_t i = 0; i < items; i++) {
        live += leaves[i] != 0;
    }
    if (live == 0) {
        ASSERT_SAME(tree.count, 0);
        return 0;
    }
    uint32_t root = tree_nodes(&tree)[TREE_HEAD].links[LINK_ROOT];
    ASSERT_SAME(check_subtree(root, TREE_HEAD), live);
    ASSERT_SAME(tree.count <= 2 * items, true);
    return tree_nodes(&tree)[root].links[LINK_HEIGHT];
}

static void check_query(uint32_t items, struct grid_box box) {
    memset(visits, 0, items * sizeof *visits);
    idm_tree_query(&tree, &box, count_visit, NULL);
    for (uint32_t i = 0; i < items; i++) {
        ASSERT_SAME(visits[i], leaves[i] != 0 && grid_boxes_overlap(&boxes[i], &box));
    }
}

// The slab test in exact fractions, with the box grown by `margin`.
static bool cast_touches(const struct grid_cast *cast, const struct grid_box *box, int64_t margin) {
    int64_t enter[4] = {0, 0, 0, 0};
    int64_t leave[4] = {0, 0, 0, cast->limit};
    int64_t under[4] = {0, 0, 0, FX_ONE};
    for (int axis = 0; axis < 3; axis++) {
        int64_t to_low = (int64_t)box->low[axis] - cast->box.high[axis] - margin;
        int64_t to_high = (int64_t)box->high[axis] - cast->box.low[axis] + margin;
        enter[axis] = cast->translation[axis] < 0 ? -to_high : to_low;
        leave[axis] = cast->translation[axis] < 0 ? -to_low : to_high;
        under[axis] = fx_abs(cast->translation[axis]);
    }
    for (int i = 0; i < 16; i++) {
        if (wide_less(wide_mul(leave[i / 4], under[i % 4]), wide_mul(enter[i % 4], under[i / 4]))) {
            return false;
        }
    }
    return true;
}

static void check_cast(uint32_t items, struct grid_cast cast) {
    memset(visits, 0, items * sizeof *visits);
    idm_tree_cast(&tree, &cast, count_visit, NULL);
    int64_t blur =
        1 +
        (llabs(cast.translation[0]) | llabs(cast.translation[1]) | llabs(cast.translation[2])) / (1 << 25);
    for (uint32_t i = 0; i < items; i++) {
        ASSERT_SAME(visits[i] <= (leaves[i] != 0), true);
        if (leaves[i] != 0) { // every box that it touches, and none that it clearly misses
            ASSERT_SAME(cast_touches(&cast, &boxes[i], visits[i] ? blur : 0), visits[i]);
        }
    }
}

static struct grid_box random_box(idem_random *random, int dimensions, int64_t end) {
    struct grid_box box = {0};
    int64_t size = 2 * end >> idem_random_int(random, 0, 8);
    for (int axis = 0; axis < dimensions; axis++) {
        box.low[axis] = (int32_t)fx_max(idem_random_int(random, -end - end / 8, end), -end);
        box.high[axis] = (int32_t)fx_min(box.low[axis] + idem_random_int(random, 0, size), end);
    }
    return box;
}

// Half of them just graze a corner of the target.
static struct grid_cast random_cast(idem_random *random, struct grid_box from,
                                    const struct grid_box *target) {
    struct grid_cast cast = {from, {0}, FX_ONE};
    bool grazes = idem_random_below(random, 2);
    int64_t overshoot = 1 + llabs(sample_of(random, 6));
    for (int axis = 0; axis < 3; axis++) {
        int64_t gap = idem_random_below(random, 2) ? (int64_t)target->low[axis] - from.high[axis]
                                                   : (int64_t)target->high[axis] - from.low[axis];
        cast.translation[axis] = gap * (grazes ? overshoot : idem_random_int(random, -1, 1));
    }
    cast.limit = grazes ? FX_ONE : idem_random_fraction(random);
    return cast;
}

static void change_at_random(idem_random *random, uint32_t item, int dimensions, int64_t end) {
    struct grid_box box = random_box(random, dimensions, end);
    uint64_t choice = idem_random_below(random, 4);
    if (leaves[item] == 0) {
        insert(item, box);
        return;
    }
    if (choice == 0) {
        remove_item(item);
        return;
    }
    for (int axis = 0; axis < dimensions && choice > 1; axis++) {
        int64_t step = idem_random_int(random, -end / 100 - 1, end / 100 + 1);
        box.low[axis] = (int32_t)fx_clamp(boxes[item].low[axis] + step, -end, end);
        box.high[axis] = (int32_t)fx_clamp(boxes[item].high[axis] + step, -end, end);
    }
    boxes[item] = box;
    idm_tree_move(&tree, leaves[item], &box);
}

Test(box_tree, searches_match_brute_force_through_random_changes) {
    static const int64_t ends[] = {12, 100000, GRID_END};
    idem_random random = idem_random_seeded(1);
    for (int round = 0; round < 12; round++) {
        int dimensions = 2 + round % 2;
        int64_t end = ends[round % 3];
        uint32_t items = round < 6 ? 3 : 200;
        for (int i = 0; i < 2000; i++) {
            uint32_t item = (uint32_t)idem_random_below(&random, items);
            change_at_random(&random, item, dimensions, end);
            if (i % 4 == 0) {
                check_tree(items);
                check_query(items, random_box(&random, dimensions, end));
                check_cast(items, random_cast(&random, random_box(&random, dimensions, end), &boxes[item]));
            }
        }
        for (uint32_t i = 0; i < items; i++) {
            if (leaves[i] != 0) {
                remove_item(i);
            }
        }
        check_tree(items);
    }
}

static struct grid_box square_at(int32_t x, int32_t y, int32_t size) {
    return (struct grid_box){{x, y, 0}, {x + size, y + size, 0}};
}

static void empty_and_check(void) {
    for (uint32_t i = 0; i < MOST_ITEMS; i++) {
        remove_item(i * 7919 % MOST_ITEMS);
        if (i % 1000 == 999) {
            check_tree(MOST_ITEMS);
        }
    }
}

Test(box_tree, sorted_and_equal_boxes_make_a_low_tree) {
    for (int order = 0; order < 4; order++) {
        for (int32_t i = 0; i < MOST_ITEMS; i++) {
            struct grid_box choices[] = {square_at(0, 0, 10), square_at(0, 0, 0), square_at(10 * i, 0, 10),
                                         square_at(i % 100 * 10, i / 100 * 10, 10)};
            insert(i, choices[order]);
        }
        cr_assert_leq(check_tree(MOST_ITEMS), 1.5 * log2(MOST_ITEMS), "order %d", order);
        check_query(MOST_ITEMS, square_at(0, 0, 200));
        empty_and_check();
    }
}

// The cheapest tree of these is a list.
Test(box_tree, nested_boxes_stay_within_the_height_limit) {
    for (int32_t i = 0; i < MOST_ITEMS; i++) {
        int32_t half = (int32_t)pow(1.5, 1 + i % 50);
        insert(i, i < 100 ? square_at(-half, -half, 2 * half) : square_at(-i, -i, 2 * i));
        if (i < 200) {
            check_tree(i + 1);
        }
    }
    uint32_t height = check_tree(MOST_ITEMS);
    cr_assert(height >= TREE_FREE_HEIGHT && height <= TREE_HEIGHT_LIMIT, "%u", height);
    check_query(MOST_ITEMS, square_at(0, 0, 0));
    check_cast(MOST_ITEMS, (struct grid_cast){square_at(-20000, 0, 0), {40000, 1, 0}, FX_ONE});
    empty_and_check();
}

static int total_visits(void) {
    int total = 0;
    for (int i = 0; i < MOST_ITEMS; i++) {
        total += visits[i];
        visits[i] = 0;
    }
    return total;
}

static bool clip_cast(void *context, uint32_t item) {
    struct grid_cast *cast = context;
    cast->limit = fx_min(cast->limit, fx_div(boxes[item].high[0] - cast->box.low[0], cast->translation[0]));
    return count_visit(NULL, item);
}

Test(box_tree, visitors_can_stop_a_search_or_shorten_a_cast) {
    for (int32_t i = 0; i < 1000; i++) {
        insert(i, square_at(20 * i, 0, 10));
    }
    struct grid_box all = square_at(0, 0, 20000);
    idm_tree_query(&tree, &all, count_visit, &all);
    cr_assert_eq(total_visits(), 1);
    struct grid_cast cast = {square_at(30000, 5, 0), {-40000, 0, 0}, FX_ONE};
    idm_tree_cast(&tree, &cast, count_visit, &all);
    cr_assert_eq(total_visits(), 1);
    idm_tree_cast(&tree, &cast, clip_cast, &cast);
    cr_assert_eq(visits[999], 1);
    cr_assert_eq(total_visits(), 1);
}

Test(box_tree, a_short_move_writes_few_pages_and_no_move_writes_none) {
    for (int32_t i = 0; i < MOST_ITEMS; i++) {
        insert(i, square_at(i % 100 * 128, i / 100 * 128, 100));
    }
    for (int32_t distance = 0; distance < 2; distance++) {
        tree.epoch++;
        struct grid_box box = square_at(50 * 128 + distance, 50 * 128, 100);
        idm_tree_move(&tree, leaves[5050], &box);
        int written = 0;
        for (uint32_t page = 0; page <= (tree.count - 1) >> tree.page_shift; page++) {
            written += tree.page_stamps[page] == tree.epoch;
        }
        cr_assert(written >= distance && written <= 10 * distance, "%d pages", written);
    }
}

Test(box_tree, too_many_leaves_are_refused) {
    insert(0, square_at(0, 0, 1));
    cr_assert_not(idm_tree_reserve(&tree, UINT32_MAX));
    check_tree(1);
}
