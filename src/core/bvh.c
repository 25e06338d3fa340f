// Builds and walks the static bounding-volume hierarchy.
//
// Node 1 is the root, and the two children of a branch lie side by side in one cache line. The leaves are
// partitioned at the end of the same memory while nodes fill it from the start, so building needs no other.
#include "core/bvh.h"

#include "core/prefetch.h"

#define GRID_BITS 30
#define MIN_SHIFT 3      // so that sums of a few coordinates of any cast fit in 64 bits
#define SPATIAL_DEPTH 40 // deeper branches split by count, which ends within 24 more levels
#define MAX_DEPTH 64
#define HIGH 3
#define ROOT 1
#define LEAF 3 // in place of an axis

struct bvh_node {
    int32_t ends[6]; // low and then high, by axis
    uint32_t first;  // the child on the low side, which the other follows; or a leaf's item
    uint32_t axis;   // that parts the children
};

#define PAIR_BYTES (2 * sizeof(struct bvh_node))

// The branches that are made outnumber the leaves that are placed by at most the depth, so from here on no
// node overtakes a leaf that is still waiting.
static uint32_t first_waiting_leaf(uint32_t item_count) {
    return item_count + (item_count < MAX_DEPTH ? item_count : MAX_DEPTH) + 2;
}

size_t idm_bvh_size(uint32_t item_count) {
    return ((size_t)first_waiting_leaf(item_count) + item_count) * sizeof(struct bvh_node) + PAIR_BYTES;
}

static int64_t twice_centre(const struct bvh_node *node, int axis) {
    return (int64_t)node->ends[axis] + node->ends[HIGH + axis];
}

// The axis along which the leaves' centres spread most, and the middle of that spread, doubled.
static int widest_axis(const struct bvh_node *leaves, uint32_t count, int64_t *middle) {
    int widest = 0;
    int64_t widest_spread = -1;
    for (int axis = 0; axis < 3; axis++) {
        int64_t low = INT64_MAX, high = INT64_MIN;
        for (uint32_t i = 0; i < count; i++) {
            low = fx_min(low, twice_centre(&leaves[i], axis));
            high = fx_max(high, twice_centre(&leaves[i], axis));
        }
        if (high - low > widest_spread) {
            widest = axis;
            widest_spread = high - low;
            *middle = low + widest_spread / 2;
        }
    }
    return widest;
}

// Moves the leaves at or below the middle to the front, and returns how many there are.
static uint32_t partition(struct bvh_node *leaves, uint32_t count, int axis, int64_t middle) {
    uint32_t below = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (twice_centre(&leaves[i], axis) <= middle) {
            struct bvh_node leaf = leaves[i];
            leaves[i] = leaves[below];
            leaves[below++] = leaf;
        }
    }
    return below;
}

// A run of leaves, and the node that stands for it.
struct run {
    uint32_t node, first, count;
    int depth;
};

static void split_runs(struct bvh_node *nodes, uint32_t item_count) {
    struct run stack[MAX_DEPTH + 1] = {{ROOT, first_waiting_leaf(item_count), item_count, 0}};
    uint32_t next = ROOT + 1;
    for (int height = 1; height > 0;) {
        struct run run = stack[--height];
        if (run.count == 1) {
            nodes[run.node] = nodes[run.first];
            continue;
        }
        int64_t middle = 0;
        int axis = widest_axis(nodes + run.first, run.count, &middle);
        uint32_t below = partition(nodes + run.first, run.count, axis, middle);
        if (below == run.count || run.depth >= SPATIAL_DEPTH) {
            below = run.count / 2;
        }
        CHECK(next + 1 < run.first);
        nodes[run.node] = (struct bvh_node){.first = next, .axis = (uint32_t)axis};
        stack[height++] = (struct run){next + 1, run.first + below, run.count - below, run.depth + 1};
        stack[height++] = (struct run){next, run.first, below, run.depth + 1};
        next += 2;
    }
}

// Children come after their parents.
static void enclose_children(struct bvh_node *nodes, uint32_t item_count) {
    for (uint32_t i = 2 * item_count - 1; i >= ROOT; i--) {
        for (int axis = 0; axis < 3 && nodes[i].axis != LEAF; axis++) {
            const struct bvh_node *children = &nodes[nodes[i].first];
            nodes[i].ends[axis] = (int32_t)fx_min(children[0].ends[axis], children[1].ends[axis]);
            nodes[i].ends[HIGH + axis] =
                (int32_t)fx_max(children[0].ends[HIGH + axis], children[1].ends[HIGH + axis]);
        }
    }
}

void idm_bvh_build(struct bvh *bvh, void *memory, uint32_t item_count, bvh_measurer *measure,
                   const void *context) {
    CHECK(item_count >= 1 && item_count <= BVH_MAX_ITEMS);
    struct bounds all = measure(context, 0);
    for (uint32_t item = 1; item < item_count; item++) {
        struct bounds bounds = measure(context, item);
        all = (struct bounds){vec3_min(all.low, bounds.low), vec3_max(all.high, bounds.high)};
    }
    int bits = bit_length((uint64_t)fx_max(vec3_largest(all.low), vec3_largest(all.high)));
    int shift = bits - GRID_BITS > MIN_SHIFT ? bits - GRID_BITS : MIN_SHIFT;

    struct bvh_node *nodes =
        (void *)((unsigned char *)memory + (PAIR_BYTES - (uintptr_t)memory % PAIR_BYTES));
    for (uint32_t item = 0; item < item_count; item++) {
        struct bounds bounds = measure(context, item);
        struct bvh_node leaf = {.first = item, .axis = LEAF};
        for (int axis = 0; axis < 3; axis++) {
            leaf.ends[axis] = (int32_t)i64_floor_shift(vec3_at(bounds.low, axis), shift);
            leaf.ends[HIGH + axis] = (int32_t)i64_floor_shift(vec3_at(bounds.high, axis), shift) + 1;
        }
        nodes[first_waiting_leaf(item_count) + item] = leaf;
    }
    split_runs(nodes, item_count);
    enclose_children(nodes, item_count);
    *bvh = (struct bvh){all, nodes, item_count, shift};
}

#define SLOPE_BITS 31 // times a node's coordinate, two of them fit in 64 bits

// A moving box touches a node only if it enters along one axis before it leaves along another. Without
// division, that is: near end × by_near − far end × by_far ≤ bound.
struct crossing {
    int64_t by_near, by_far, bound;
};

// A cast on the grid of the nodes.
struct probe {
    int64_t start_low[3], start_high[3], travel[3];
    int64_t low[3], high[3]; // around all that it sweeps up to `limit`
    idem_fx limit;
    size_t near_end[3], far_end[3];  // which of a node's ends it meets first and last
    struct crossing crossings[3][2]; // between each axis and the next, both ways round
};

static void limit_probe(struct probe *probe, idem_fx limit) {
    probe->limit = limit;
    for (int axis = 0; axis < 3; axis++) {
        int64_t travel =
            fx_mul(probe->travel[axis], fx_clamp(limit, 0, FX_ONE - 1) + 1); // a limit is rounded
        probe->low[axis] = probe->start_low[axis] + fx_min(travel, 0) - 2;
        probe->high[axis] = probe->start_high[axis] + fx_max(travel, 0) + 2;
    }
}

// The box is a step larger all round, which covers the rounding of its travel.
ALWAYS_INLINE struct crossing crossing_of(const struct probe *probe, int enters, int leaves) {
    int64_t along = probe->travel[enters], across = probe->travel[leaves];
    int64_t front = along < 0 ? 1 - probe->start_low[enters] : probe->start_high[enters] + 1;
    int64_t back = across < 0 ? -1 - probe->start_high[leaves] : probe->start_low[leaves] - 1;
    int64_t by_near = fx_abs(across), by_far = fx_abs(along);
    wide bound = wide_sub(wide_mul(front, by_near), wide_mul(back, by_far));
    int excess = bit_length((uint64_t)(by_near | by_far)) - SLOPE_BITS;
    if (excess > 0) {
        by_near = fx_round_shift(by_near, excess);
        by_far = fx_round_shift(by_far, excess);
        bound = wide_add(wide_floor_shift(bound, excess), wide_from((INT64_C(1) << GRID_BITS) + 2));
    }
    return (struct crossing){along < 0 ? -by_near : by_near, across < 0 ? -by_far : by_far,
                             wide_saturate(bound)};
}

ALWAYS_INLINE bool crosses(const struct probe *probe, const struct bvh_node *node, int u, int v) {
    const struct crossing *one = &probe->crossings[u][0], *other = &probe->crossings[u][1];
    const int32_t *ends = node->ends;
    return (ends[probe->near_end[u]] * one->by_near - ends[probe->far_end[v]] * one->by_far <= one->bound) &
           (ends[probe->near_end[v]] * other->by_near - ends[probe->far_end[u]] * other->by_far <=
            other->bound);
}

// Negative if they are apart along the axis.
ALWAYS_INLINE int64_t overlap_along(const struct probe *probe, const struct bvh_node *node, int axis) {
    return (probe->high[axis] - node->ends[axis]) | (node->ends[HIGH + axis] - probe->low[axis]);
}

// It has no branches, since none of them could be predicted.
ALWAYS_INLINE bool touches(const struct probe *probe, const struct bvh_node *node, int planes) {
    bool touching =
        (overlap_along(probe, node, 0) | overlap_along(probe, node, 1) | overlap_along(probe, node, 2)) >= 0;
    if (planes >= 1) {
        touching &= crosses(probe, node, 0, 1);
    }
    if (planes == 3) {
        touching &= crosses(probe, node, 1, 2);
        touching &= crosses(probe, node, 2, 0);
    }
    return touching;
}

// `planes` is a constant: in how many of the three the cast slants, and so does not fill its bounds.
ALWAYS_INLINE void walk(const struct bvh_node *nodes, struct probe *probe, int planes,
                        const struct box_cast *cast, bvh_visitor *visit, void *context) {
    for (int u = 0; u < planes; u++) {
        probe->crossings[u][0] = crossing_of(probe, u, (u + 1) % 3);
        probe->crossings[u][1] = crossing_of(probe, (u + 1) % 3, u);
    }
    uint32_t stack[MAX_DEPTH + 2]; // of nodes that it touched when they were put there
    stack[0] = ROOT;
    bool was_cut = false;
    for (size_t height = touches(probe, &nodes[ROOT], planes); height > 0 && probe->limit >= 0;) {
        const struct bvh_node *node = &nodes[stack[--height]];
        if (was_cut && !touches(probe, node, 0)) {
            continue;
        }
        if (node->axis != LEAF) {
            uint32_t nearer = node->first + (probe->travel[node->axis] < 0), farther = nearer ^ 1;
            prefetch(nodes, nodes[nearer].first * sizeof *nodes);
            prefetch(nodes, nodes[farther].first * sizeof *nodes);
            stack[height] = farther;
            height += touches(probe, &nodes[farther], planes);
            stack[height] = nearer;
            height += touches(probe, &nodes[nearer], planes);
            continue;
        }
        visit(context, node->first);
        if (cast->limit != probe->limit) {
            limit_probe(probe, cast->limit);
            was_cut = true;
        }
    }
}

void idm_bvh_visit(const struct bvh *bvh, const struct box_cast *cast, bvh_visitor *visit, void *context) {
    struct probe probe;
    int moving_axes = 0;
    for (int axis = 0; axis < 3; axis++) {
        probe.start_low[axis] = i64_floor_shift(vec3_at(cast->bounds.low, axis), bvh->shift);
        probe.start_high[axis] = i64_floor_shift(vec3_at(cast->bounds.high, axis), bvh->shift) + 1;
        probe.travel[axis] = i64_floor_shift(vec3_at(cast->translation, axis), bvh->shift);
        probe.near_end[axis] = (size_t)(probe.travel[axis] < 0 ? HIGH + axis : axis);
        probe.far_end[axis] = (size_t)(probe.travel[axis] < 0 ? axis : HIGH + axis);
        moving_axes += probe.travel[axis] != 0;
    }
    limit_probe(&probe, cast->limit);
    if (moving_axes <= 1) {
        walk(bvh->nodes, &probe, 0, cast, visit, context);
    } else if (probe.travel[2] == 0) {
        walk(bvh->nodes, &probe, 1, cast, visit, context);
    } else {
        walk(bvh->nodes, &probe, 3, cast, visit, context);
    }
}
