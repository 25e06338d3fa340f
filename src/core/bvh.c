// Builds and walks the static bounding-volume hierarchy.
//
// With n items, nodes 0 to n − 2 are branches and the rest are leaves of one item each. The leaves are
// partitioned where they lie, so building needs no other memory.
#include "core/bvh.h"

#define GRID_BITS 30
#define MIN_SHIFT 3      // so that sums of a few coordinates of any cast fit in 64 bits
#define SPATIAL_DEPTH 40 // deeper branches split by count, which ends within 24 more levels
#define MAX_DEPTH 64
#define AXIS_SHIFT 30
#define SLACK 3 // half steps: covers the rounding of a cast to the grid

struct bvh_node {
    int32_t low[3], high[3];
    uint32_t first;  // the child on the low side, or a leaf's item
    uint32_t second; // the other child, with the axis that parts them in the top bits
};

size_t idm_bvh_size(uint32_t item_count) {
    return (2 * (size_t)item_count - 1) * sizeof(struct bvh_node);
}

static int64_t twice_centre(const struct bvh_node *node, int axis) {
    return (int64_t)node->low[axis] + node->high[axis];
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

// A run of leaves, and the node that stands for it: a run of n leaves takes the n − 1 branches from there.
struct run {
    uint32_t node, first, count;
    int depth;
};

static struct run make_run(uint32_t branch, uint32_t first, uint32_t count, int depth) {
    return (struct run){count == 1 ? first : branch, first, count, depth};
}

static void split_runs(struct bvh_node *nodes, uint32_t item_count) {
    struct run stack[MAX_DEPTH + 1] = {{0, item_count - 1, item_count, 0}};
    for (int height = 1; height > 0;) {
        struct run run = stack[--height];
        if (run.count == 1) {
            continue;
        }
        int64_t middle = 0;
        int axis = widest_axis(nodes + run.first, run.count, &middle);
        uint32_t below = partition(nodes + run.first, run.count, axis, middle);
        if (below == run.count || run.depth >= SPATIAL_DEPTH) {
            below = run.count / 2;
        }
        struct run low = make_run(run.node + 1, run.first, below, run.depth + 1);
        struct run high = make_run(run.node + below, run.first + below, run.count - below, run.depth + 1);
        nodes[run.node].first = low.node;
        nodes[run.node].second = high.node | (uint32_t)axis << AXIS_SHIFT;
        stack[height++] = high;
        stack[height++] = low;
    }
}

static uint32_t second_child(const struct bvh_node *node) {
    return node->second & ((UINT32_C(1) << AXIS_SHIFT) - 1);
}

// Children come after their parents.
static void enclose_children(struct bvh_node *nodes, uint32_t branch_count) {
    for (uint32_t i = branch_count; i-- > 0;) {
        const struct bvh_node *a = &nodes[nodes[i].first], *b = &nodes[second_child(&nodes[i])];
        for (int axis = 0; axis < 3; axis++) {
            nodes[i].low[axis] = (int32_t)fx_min(a->low[axis], b->low[axis]);
            nodes[i].high[axis] = (int32_t)fx_max(a->high[axis], b->high[axis]);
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

    struct bvh_node *nodes = memory;
    for (uint32_t item = 0; item < item_count; item++) {
        struct bounds bounds = measure(context, item);
        struct bvh_node leaf = {.first = item};
        for (int axis = 0; axis < 3; axis++) {
            leaf.low[axis] = (int32_t)i64_floor_shift(vec3_at(bounds.low, axis), shift);
            leaf.high[axis] = (int32_t)i64_floor_shift(vec3_at(bounds.high, axis), shift) + 1;
        }
        nodes[item_count - 1 + item] = leaf;
    }
    split_runs(nodes, item_count);
    enclose_children(nodes, item_count - 1);
    *bvh = (struct bvh){all, nodes, item_count, shift};
}

// A cast on the grid of the nodes.
struct probe {
    int64_t start_low[3], start_high[3], travel[3];
    int64_t low[3], high[3]; // around all that it sweeps up to `limit`
    idem_fx limit;
    bool slants; // whether it moves along more than one axis, so that it does not fill those bounds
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

static void start_probe(struct probe *probe, const struct box_cast *cast, int shift) {
    int moving_axes = 0;
    for (int axis = 0; axis < 3; axis++) {
        probe->start_low[axis] = i64_floor_shift(vec3_at(cast->bounds.low, axis), shift);
        probe->start_high[axis] = i64_floor_shift(vec3_at(cast->bounds.high, axis), shift) + 1;
        probe->travel[axis] = i64_floor_shift(vec3_at(cast->translation, axis), shift);
        moving_axes += probe->travel[axis] != 0;
    }
    probe->slants = moving_axes > 1;
    limit_probe(probe, cast->limit);
}

// Seen along the third axis, whether the probe passes to one side of the node.
ALWAYS_INLINE bool passes_by(const struct probe *probe, const struct bvh_node *node, int u, int v) {
    int64_t offset_u = twice_centre(node, u) - probe->start_low[u] - probe->start_high[u];
    int64_t offset_v = twice_centre(node, v) - probe->start_low[v] - probe->start_high[v];
    int64_t width_u = probe->start_high[u] - probe->start_low[u] + node->high[u] - node->low[u] + SLACK;
    int64_t width_v = probe->start_high[v] - probe->start_low[v] + node->high[v] - node->low[v] + SLACK;
    wide aside = wide_sub(wide_mul(offset_u, probe->travel[v]), wide_mul(offset_v, probe->travel[u]));
    wide room =
        wide_add(wide_mul(width_u, fx_abs(probe->travel[v])), wide_mul(width_v, fx_abs(probe->travel[u])));
    return wide_less(room, wide_abs(aside));
}

ALWAYS_INLINE bool touches(const struct probe *probe, const struct bvh_node *node) {
    for (int axis = 0; axis < 3; axis++) {
        if (node->low[axis] > probe->high[axis] || node->high[axis] < probe->low[axis]) {
            return false;
        }
    }
    return !probe->slants ||
           !(passes_by(probe, node, 0, 1) || passes_by(probe, node, 1, 2) || passes_by(probe, node, 2, 0));
}

void idm_bvh_visit(const struct bvh *bvh, const struct box_cast *cast, bvh_visitor *visit, void *context) {
    struct probe probe;
    start_probe(&probe, cast, bvh->shift);
    uint32_t stack[MAX_DEPTH + 1];
    stack[0] = 0;
    for (int height = 1; height > 0 && probe.limit >= 0;) {
        uint32_t index = stack[--height];
        const struct bvh_node *node = &bvh->nodes[index];
        if (!touches(&probe, node)) {
            continue;
        }
        if (index < bvh->item_count - 1) {
            bool backwards = probe.travel[node->second >> AXIS_SHIFT] < 0;
            stack[height++] = backwards ? node->first : second_child(node);
            stack[height++] = backwards ? second_child(node) : node->first;
            continue;
        }
        visit(context, node->first);
        if (cast->limit != probe.limit) {
            limit_probe(&probe, cast->limit);
        }
    }
}
