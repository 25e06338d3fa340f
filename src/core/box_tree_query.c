// Searching a box tree with a box that stands or moves.
#include "core/box_tree_node.h"
#include "core/fx.h"

void idm_tree_query(const struct table *tree, const struct grid_box *box, tree_visitor *visit,
                    void *context) {
    if (tree->count == 0) {
        return;
    }
    const struct tree_node *nodes = tree_nodes(tree);
    const struct grid_box wanted = *box;
    uint32_t stack[TREE_HEIGHT_LIMIT + 1]; // of nodes that overlap
    stack[0] = nodes[TREE_HEAD].links[LINK_ROOT];
    CHECK(nodes[stack[0]].links[LINK_HEIGHT] <= TREE_HEIGHT_LIMIT);
    for (size_t count = grid_boxes_overlap(&nodes[stack[0]].box, &wanted); count > 0;) {
        const struct tree_node *node = &nodes[stack[--count]];
        if (node->links[LINK_HEIGHT] > 0) {
            for (int side = 0; side < 2; side++) {
                stack[count] = node->links[side];
                count += grid_boxes_overlap(&nodes[node->links[side]].box, &wanted);
            }
        } else if (!visit(context, node->links[LINK_ITEM])) {
            return;
        }
    }
}

// Times are fractions of the translation in Q29. Each is within 2 of the truth, and they are compared in
// pairs.
#define TIME_SHIFT 3 // from Q32
#define TIME_SLACK 4
#define NEVER INT64_MAX

// A cast, made ready for the slab test.
struct sweep {
    struct grid_box start;
    struct grid_box reach; // all that the box passes through, which settles the axes that it is still on
    int64_t inverse[3];    // of the translation, in Q63; 0 where there is none
};

static struct sweep sweep_of(const struct grid_cast *cast) {
    struct sweep sweep = {cast->box, cast->box, {0}};
    for (int axis = 0; axis < 3; axis++) {
        int64_t translation = cast->translation[axis];
        int64_t travel = fx_clamp(fx_mul_sat(translation, cast->limit), -FX_INT(2), FX_INT(2));
        if (translation > 0) {
            sweep.reach.high[axis] = (int32_t)fx_min(cast->box.high[axis] + travel, INT32_MAX);
        } else {
            sweep.reach.low[axis] = (int32_t)fx_max(cast->box.low[axis] + travel, INT32_MIN);
        }
        sweep.inverse[axis] = translation == 0 ? 0 : INT64_MAX / translation;
    }
    return sweep;
}

// A node, and about when the moving box first touches it.
struct arrival {
    int64_t time;
    uint32_t index;
};

ALWAYS_INLINE struct arrival arrival_at(const struct sweep *sweep, const struct tree_node *nodes,
                                        uint32_t index) {
    const struct grid_box *box = &nodes[index].box;
    if (!grid_boxes_overlap(box, &sweep->reach)) {
        return (struct arrival){NEVER, index};
    }
    int64_t enter = 0;
    int64_t leave = NEVER;
    for (int axis = 0; axis < 3; axis++) {
        if (sweep->inverse[axis] != 0) {
            int64_t to_low = (int64_t)box->low[axis] - sweep->start.high[axis];
            int64_t to_high = (int64_t)box->high[axis] - sweep->start.low[axis];
            int64_t at_low = high_product(to_low * (1 << 30), sweep->inverse[axis]);
            int64_t at_high = high_product(to_high * (1 << 30), sweep->inverse[axis]);
            enter = fx_max(enter, fx_min(at_low, at_high));
            leave = fx_min(leave, fx_max(at_low, at_high));
        }
    }
    return (struct arrival){enter - TIME_SLACK <= leave ? enter : NEVER, index};
}

void idm_tree_cast(const struct table *tree, const struct grid_cast *cast, tree_visitor *visit,
                   void *context) {
    if (tree->count == 0 || cast->limit < 0) {
        return;
    }
    const struct tree_node *nodes = tree_nodes(tree);
    const struct sweep sweep = sweep_of(cast);
    struct arrival stack[TREE_HEIGHT_LIMIT + 1];
    stack[0] = arrival_at(&sweep, nodes, nodes[TREE_HEAD].links[LINK_ROOT]);
    for (size_t count = 1; count > 0;) {
        struct arrival next = stack[--count];
        if (next.time > (cast->limit >> TIME_SHIFT) + TIME_SLACK) {
            continue;
        }
        const struct tree_node *node = &nodes[next.index];
        if (node->links[LINK_HEIGHT] > 0) {
            struct arrival a = arrival_at(&sweep, nodes, node->links[0]);
            struct arrival b = arrival_at(&sweep, nodes, node->links[1]);
            stack[count] = a.time < b.time ? b : a;
            count += stack[count].time != NEVER;
            stack[count++] = a.time < b.time ? a : b;
        } else if (!visit(context, node->links[LINK_ITEM]) || cast->limit < 0) {
            return;
        }
    }
}
