// Searching a box tree with a box that stands or moves.
#include "core/box_tree_node.h"
#include "core/fx.h"
#include "core/prefetch.h"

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
#define TIME_BITS 29
#define TIME_SHIFT (32 - TIME_BITS)
#define TIME_SLACK 4
#define NEVER INT64_MAX

// A cast, made ready for the slab test.
struct slab {
    int64_t front, back;      // of the moving box
    size_t near_end, far_end; // where in a box lies the end that it meets first, and last
    int64_t inverse;          // of the translation, in 31 bits, so that a distance times it fits in 64
    int shift;                // from that product to a time
};

// Where the box stands still, it is taken to be a step longer and to move by that step.
ALWAYS_INLINE struct slab slab_of(const struct grid_cast *cast, int axis) {
    bool stands = cast->translation[axis] == 0;
    int64_t translation = cast->translation[axis] + stands;
    int64_t low = cast->box.low[axis] - stands, high = cast->box.high[axis];
    size_t low_end = offsetof(struct grid_box, low) + (size_t)axis * sizeof(int32_t);
    size_t high_end = offsetof(struct grid_box, high) + (size_t)axis * sizeof(int32_t);
    int shift = (int)fx_min(bit_length(i64_magnitude(translation)) + 1, 63 - TIME_BITS);
    int64_t inverse = (INT64_MAX >> (63 - TIME_BITS - shift)) / translation;
    return translation > 0 ? (struct slab){high, low, low_end, high_end, inverse, shift}
                           : (struct slab){low, high, high_end, low_end, inverse, shift};
}

ALWAYS_INLINE int64_t time_to(const struct slab *slab, const struct grid_box *box, size_t end, int64_t from) {
    int32_t to;
    memcpy(&to, (const unsigned char *)box + end, sizeof to);
    return i64_floor_shift((to - from) * slab->inverse, slab->shift);
}

ALWAYS_INLINE void clip(const struct slab *slab, const struct grid_box *box, int64_t *enter, int64_t *leave) {
    *enter = fx_max(*enter, time_to(slab, box, slab->near_end, slab->front));
    *leave = fx_min(*leave, time_to(slab, box, slab->far_end, slab->back));
}

// About when the moving box first touches a node, if it does by the time `leave`.
ALWAYS_INLINE int64_t arrival_at(const struct slab *slabs, int axes, const struct tree_node *node,
                                 int64_t leave) {
    int64_t enter = 0;
    clip(&slabs[0], &node->box, &enter, &leave);
    clip(&slabs[1], &node->box, &enter, &leave);
    if (axes == 3) {
        clip(&slabs[2], &node->box, &enter, &leave);
    }
    return enter - TIME_SLACK <= leave ? enter : NEVER;
}

struct arrival {
    int64_t time;
    uint32_t index;
};

// A node may lie across two cache lines.
ALWAYS_INLINE void prefetch_children(const struct tree_node *nodes, uint32_t index) {
    for (int side = 0; side < 2; side++) {
        size_t offset = nodes[index].links[side] * sizeof *nodes;
        prefetch(nodes, offset);
        prefetch(nodes, offset + sizeof *nodes - 1);
    }
}

ALWAYS_INLINE void walk(const struct tree_node *nodes, int axes, const struct grid_cast *cast,
                        tree_visitor *visit, void *context) {
    const struct slab slabs[3] = {slab_of(cast, 0), slab_of(cast, 1), slab_of(cast, 2)};
    struct arrival stack[TREE_HEIGHT_LIMIT + 1];
    uint32_t root = nodes[TREE_HEAD].links[LINK_ROOT];
    int64_t latest = cast->limit >> TIME_SHIFT;
    stack[0] = (struct arrival){arrival_at(slabs, axes, &nodes[root], latest), root};
    for (size_t count = 1; count > 0;) {
        struct arrival next = stack[--count];
        while (next.time <= latest + TIME_SLACK && nodes[next.index].links[LINK_HEIGHT] > 0) {
            const uint32_t *children = nodes[next.index].links;
            prefetch_children(nodes, children[0]);
            prefetch_children(nodes, children[1]);
            struct arrival a = {arrival_at(slabs, axes, &nodes[children[0]], latest), children[0]};
            struct arrival b = {arrival_at(slabs, axes, &nodes[children[1]], latest), children[1]};
            stack[count] = a.time < b.time ? b : a;
            count += stack[count].time != NEVER;
            next = a.time < b.time ? a : b;
        }
        if (next.time <= latest + TIME_SLACK) {
            if (!visit(context, nodes[next.index].links[LINK_ITEM]) || cast->limit < 0) {
                return;
            }
            latest = cast->limit >> TIME_SHIFT;
        }
    }
}

void idm_tree_cast(const struct table *tree, const struct grid_cast *cast, tree_visitor *visit,
                   void *context) {
    if (tree->count == 0 || cast->limit < 0) {
        return;
    }
    const struct tree_node *nodes = tree_nodes(tree);
    const struct grid_box *all = &nodes[nodes[TREE_HEAD].links[LINK_ROOT]].box;
    if (cast->translation[2] == 0 && cast->box.low[2] <= all->low[2] && all->high[2] <= cast->box.high[2]) {
        walk(nodes, 2, cast, visit, context);
    } else {
        walk(nodes, 3, cast, visit, context);
    }
}
