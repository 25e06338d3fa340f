// Builds the static bounding-volume hierarchy.
//
// The leaves are partitioned at the end of its memory while nodes fill it from the start, so building needs
// no other.
#include "core/bvh_node.h"

#include <string.h>

#define MIN_SHIFT 3      // so that sums of a few coordinates of any cast fit in 64 bits
#define SPATIAL_DEPTH 40 // deeper runs split by count, which ends within 24 more splits
#define FINE_ENOUGH 128  // steps of a frame, across the mean item

struct leaf {
    int32_t ends[6]; // on the grid: low and then high, by axis
    uint32_t item;
};

// A node is full or holds only leaves, at least two, so there are at most 4 for every 7 leaves. The rest is
// for the unfinished nodes above the one in hand, so that no node overtakes a leaf that is still waiting.
static size_t node_room(uint32_t item_count) {
    return (size_t)item_count * 4 / 7 + (size_t)fx_min(item_count / 7, BVH_MAX_DEPTH) + 2;
}

size_t idm_bvh_size(uint32_t item_count) {
    return (node_room(item_count) + 1) * sizeof(struct bvh_node); // one is lost to alignment
}

static int64_t twice_centre(const struct leaf *leaf, int axis) {
    return (int64_t)leaf->ends[axis] + leaf->ends[BVH_HIGH + axis];
}

// The axis along which the leaves' centres spread most, and the middle of that spread, doubled.
static int widest_axis(const struct leaf *leaves, uint32_t count, int64_t *middle) {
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
static uint32_t partition(struct leaf *leaves, uint32_t count, int axis, int64_t middle) {
    uint32_t below = 0;
    for (uint32_t i = 0; i < count; i++) {
        if (twice_centre(&leaves[i], axis) <= middle) {
            struct leaf leaf = leaves[i];
            leaves[i] = leaves[below];
            leaves[below++] = leaf;
        }
    }
    return below;
}

// Leaves that lie side by side, and how many splits made them so.
struct run {
    struct leaf *leaves;
    uint32_t count;
    int depth;
};

// Keeps the low side, and returns the high one.
static struct run split(struct run *run) {
    int64_t middle = 0;
    int axis = widest_axis(run->leaves, run->count, &middle);
    uint32_t count = run->count, below = partition(run->leaves, count, axis, middle);
    run->count = below == count || run->depth >= SPATIAL_DEPTH ? count / 2 : below;
    run->depth++;
    return (struct run){run->leaves + run->count, count - run->count, run->depth};
}

// The longest run if it is over the capacity, and otherwise the shortest that can be split. That leaves the
// lowest nodes fuller than even runs would.
static int next_to_split(const struct run *runs, int count, uint32_t capacity) {
    int longest = 0;
    for (int i = 1; i < count; i++) {
        longest = runs[i].count > runs[longest].count ? i : longest;
    }
    int chosen = longest;
    for (int i = 0; i < count && runs[longest].count <= capacity; i++) {
        chosen = runs[i].count > 1 && runs[i].count < runs[chosen].count ? i : chosen;
    }
    return chosen;
}

// Shares a run among the slots of a node, and returns how many it fills.
static int divide(struct run whole, struct run runs[BVH_WIDTH]) {
    uint32_t capacity = 1; // of a full tree that is a level lower than this one must be
    while (capacity * BVH_WIDTH < whole.count) {
        capacity *= BVH_WIDTH;
    }
    runs[0] = whole;
    int count = 1;
    for (; count < BVH_WIDTH && (uint32_t)count < whole.count; count++) {
        int chosen = next_to_split(runs, count, capacity);
        for (int i = count; i > chosen + 1; i--) {
            runs[i] = runs[i - 1];
        }
        runs[chosen + 1] = split(&runs[chosen]);
    }
    return count;
}

// Finds the box around a run, and returns the mean of its leaves' longest sides.
static int64_t enclose(struct run run, int64_t ends[6]) {
    int64_t total = 0;
    for (int end = 0; end < 6; end++) {
        ends[end] = run.leaves->ends[end];
    }
    for (const struct leaf *leaf = run.leaves; leaf < run.leaves + run.count; leaf++) {
        int64_t longest = 0;
        for (int axis = 0; axis < 3; axis++) {
            int64_t low = leaf->ends[axis], high = leaf->ends[BVH_HIGH + axis];
            ends[axis] = fx_min(ends[axis], low);
            ends[BVH_HIGH + axis] = fx_max(ends[BVH_HIGH + axis], high);
            longest = fx_max(longest, high - low);
        }
        total += longest;
    }
    return total / run.count;
}

// A branch's link still lacks its index. A new frame costs each cast that enters it, so one is made only
// where the items need it.
static void fill_slot(struct bvh_node *node, int slot, const struct bvh_frame *frame, struct run run) {
    int64_t ends[6], item_size = enclose(run, ends);
    for (int axis = 0; axis < 3; axis++) {
        int64_t origin = frame->origin[axis];
        node->ends[axis][slot] = (int16_t)i64_floor_shift(ends[axis] - origin, frame->shift);
        node->ends[BVH_HIGH + axis][slot] =
            (int16_t)-i64_floor_shift(origin - ends[BVH_HIGH + axis], frame->shift);
    }
    bool needs_frame = item_size >> frame->shift < FINE_ENOUGH &&
                       bvh_frame_of_slot(frame, node, slot).shift + BVH_FRAME_GAIN <= frame->shift;
    node->links[slot] = run.count == 1 ? BVH_LEAF | run.leaves->item : needs_frame ? BVH_OWN_FRAME : 0;
}

// A node whose branches are being made, in order.
struct site {
    struct bvh_node *node;
    struct bvh_frame frame;
    struct run runs[BVH_WIDTH];
    int slot, count;
};

static void open_site(struct site *site, struct bvh_node *node, struct bvh_frame frame, struct run run) {
    CHECK((const void *)(node + 1) <= (const void *)run.leaves);
    *site = (struct site){.node = node, .frame = frame};
    site->count = divide(run, site->runs);
    struct bvh_node made = {0};
    for (int slot = 0; slot < site->count; slot++) {
        fill_slot(&made, slot, &frame, site->runs[slot]);
    }
    for (int slot = site->count; slot < BVH_WIDTH; slot++) {
        for (int end = 0; end < 6; end++) {
            made.ends[end][slot] = end < BVH_HIGH ? INT16_MAX : -INT16_MAX;
        }
    }
    memcpy(node, &made, sizeof made); // over what may have been leaves
}

static void make_nodes(struct bvh_node *nodes, struct bvh_frame frame, struct run all) {
    struct site sites[BVH_MAX_DEPTH];
    open_site(&sites[0], &nodes[0], frame, all);
    uint32_t node_count = 1;
    for (int height = 1; height > 0;) {
        struct site *site = &sites[height - 1];
        int slot = site->slot++;
        if (slot == site->count) {
            height--;
        } else if (site->runs[slot].count > 1) {
            bool has_frame = site->node->links[slot] == BVH_OWN_FRAME;
            site->node->links[slot] |= node_count;
            open_site(&sites[height++], &nodes[node_count++],
                      has_frame ? bvh_frame_of_slot(&site->frame, site->node, slot) : site->frame,
                      site->runs[slot]);
        }
    }
}

static struct leaf leaf_of(uint32_t item, struct bounds bounds, int shift) {
    struct leaf leaf = {.item = item};
    for (int axis = 0; axis < 3; axis++) {
        leaf.ends[axis] = (int32_t)i64_floor_shift(vec3_at(bounds.low, axis), shift);
        leaf.ends[BVH_HIGH + axis] = (int32_t)i64_floor_shift(vec3_at(bounds.high, axis), shift) + 1;
    }
    return leaf;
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
    int shift = bits - BVH_GRID_BITS > MIN_SHIFT ? bits - BVH_GRID_BITS : MIN_SHIFT;

    struct bvh_node *nodes =
        (void *)((unsigned char *)memory + (sizeof *nodes - (uintptr_t)memory % sizeof *nodes));
    struct run run = {(struct leaf *)(void *)(nodes + node_room(item_count)) - item_count, item_count, 0};
    for (uint32_t item = 0; item < item_count; item++) {
        run.leaves[item] = leaf_of(item, measure(context, item), shift);
    }
    int64_t ends[6];
    enclose(run, ends);
    *bvh = (struct bvh){all, nodes, bvh_frame_around(ends), item_count, shift};
    make_nodes(nodes, bvh->frame, run);
}
