// Walks the static bounding-volume hierarchy with a box that stands or moves.
//
// The loops over a node's slots keep to 16 bits and have no branches, so that compilers make each one a few
// vector instructions.
#include "core/bvh_node.h"

#include <string.h>

// A slot's key gives its turn, lowest first, and ends in the slot's number.
#define NO_KEY INT16_MAX

#define CROSSING_SLACK 2 // for two products that are rounded down, of slopes that are too

// A cast on the hierarchy's grid.
struct course {
    int64_t low[3], high[3], travel[3];
    int near_end[3], far_end[3]; // which of a box's ends it meets first and last
};

// A number in every lane.
typedef int16_t spread[BVH_WIDTH];

// A moving box touches another only if it enters along one axis before it leaves along another. Without
// division, that is: near end × by_near − far end × by_far ≤ bound.
struct crossing {
    spread by_near, by_far, bound;
};

// A cast in the steps of a frame.
struct probe {
    spread low[3], high[3]; // around all that it sweeps up to `limit`
    spread heading[3];
    struct crossing crossings[3][2]; // between each axis and the next, both ways round
    struct bvh_frame frame;
    idem_fx limit;
};

ALWAYS_INLINE void fill(spread lanes, int64_t value) {
    int16_t narrow = (int16_t)value;
    for (int slot = 0; slot < BVH_WIDTH; slot++) {
        lanes[slot] = narrow;
    }
}

// What is beyond a frame stays beyond its boxes, and short of the spare slots' ends.
ALWAYS_INLINE int64_t within_lanes(int64_t value) {
    return fx_clamp(value, 1 - INT16_MAX, INT16_MAX - 1);
}

ALWAYS_INLINE void limit_along(struct probe *probe, const struct course *course, int axis, idem_fx share) {
    int64_t travel = high_product(4 * course->travel[axis], share << 30);
    int64_t low = course->low[axis] + fx_min(travel, 0), high = course->high[axis] + fx_max(travel + 1, 0);
    int64_t origin = probe->frame.origin[axis];
    fill(probe->low[axis], within_lanes(i64_floor_shift(low - origin, probe->frame.shift)));
    fill(probe->high[axis], within_lanes(i64_floor_shift(high - origin, probe->frame.shift)));
}

ALWAYS_INLINE void limit_probe(struct probe *probe, const struct course *course, idem_fx limit) {
    idem_fx share = fx_clamp(limit, 0, FX_ONE - 1) + 1; // a limit is rounded
    probe->limit = limit;
    limit_along(probe, course, 0, share);
    limit_along(probe, course, 1, share);
    limit_along(probe, course, 2, share);
}

// The slopes are the travels along the other axis, with the larger just under 2^63.
ALWAYS_INLINE void aim_crossing(struct crossing *crossing, const struct bvh_frame *frame,
                                const struct course *course, int enters, int leaves) {
    int64_t along = course->travel[enters], across = course->travel[leaves];
    int gain = 63 - bit_length(i64_magnitude(along) | i64_magnitude(across));
    int64_t by_near = (int64_t)(i64_magnitude(across) << gain) * (i64_floor_shift(along, 63) | 1);
    int64_t by_far = (int64_t)(i64_magnitude(along) << gain) * (i64_floor_shift(across, 63) | 1);
    // Of the two ends, the one that lies ahead gives the larger product.
    int64_t front = fx_max(high_product(course->low[enters] - frame->origin[enters], by_near),
                           high_product(course->high[enters] - frame->origin[enters], by_near));
    int64_t back = fx_min(high_product(course->low[leaves] - frame->origin[leaves], by_far),
                          high_product(course->high[leaves] - frame->origin[leaves], by_far));
    fill(crossing->by_near, i64_floor_shift(by_near, 48));
    fill(crossing->by_far, i64_floor_shift(by_far, 48));
    fill(crossing->bound, within_lanes(i64_floor_shift(front + 1 - back, frame->shift) + CROSSING_SLACK));
}

ALWAYS_INLINE void aim_plane(struct probe *probe, const struct course *course, int u, int v) {
    aim_crossing(&probe->crossings[u][0], &probe->frame, course, u, v);
    aim_crossing(&probe->crossings[u][1], &probe->frame, course, v, u);
}

// `planes` is a constant: 0 for a box that stands, 1 if it moves in x and y alone, and otherwise 3.
ALWAYS_INLINE void aim_probe(struct probe *probe, const struct course *course, int planes, idem_fx limit) {
    limit_probe(probe, course, limit);
    if (planes >= 1) {
        const int64_t *travel = course->travel;
        int bits = bit_length(i64_magnitude(travel[0]) | i64_magnitude(travel[1]) | i64_magnitude(travel[2]));
        for (int axis = 0; axis < 3; axis++) {
            fill(probe->heading[axis], i64_floor_shift(travel[axis] * (INT64_C(1) << (62 - bits)), 48));
        }
        aim_plane(probe, course, 0, 1);
    }
    if (planes == 3) {
        aim_plane(probe, course, 1, 2);
        aim_plane(probe, course, 2, 0);
    }
}

// a × b / 2^16, rounded down.
ALWAYS_INLINE int16_t high_half(int16_t a, int16_t b) {
    int32_t product = a * b;
    return (int16_t)(product < 0 ? ~(~product >> 16) : product >> 16);
}

// All ones if it is.
ALWAYS_INLINE int16_t is_over(int16_t a, int16_t b) {
    return a > b ? -1 : 0;
}

ALWAYS_INLINE void rule_out_along(spread missed, const struct probe *probe, const struct bvh_node *node,
                                  int axis) {
    for (int slot = 0; slot < BVH_WIDTH; slot++) {
        missed[slot] = (int16_t)(missed[slot] | is_over(node->ends[axis][slot], probe->high[axis][slot]) |
                                 is_over(probe->low[axis][slot], node->ends[BVH_HIGH + axis][slot]));
    }
}

ALWAYS_INLINE void rule_out_crossing(spread missed, const struct crossing *crossing, const spread near_ends,
                                     const spread far_ends) {
    for (int slot = 0; slot < BVH_WIDTH; slot++) {
        int16_t lag = (int16_t)(high_half(near_ends[slot], crossing->by_near[slot]) -
                                high_half(far_ends[slot], crossing->by_far[slot]));
        missed[slot] = (int16_t)(missed[slot] | is_over(lag, crossing->bound[slot]));
    }
}

ALWAYS_INLINE void rule_out_in_plane(spread missed, const struct probe *probe, const struct course *course,
                                     const struct bvh_node *node, int u, int v) {
    rule_out_crossing(missed, &probe->crossings[u][0], node->ends[course->near_end[u]],
                      node->ends[course->far_end[v]]);
    rule_out_crossing(missed, &probe->crossings[u][1], node->ends[course->near_end[v]],
                      node->ends[course->far_end[u]]);
}

ALWAYS_INLINE void rule_out_beyond(spread keys, const struct probe *probe, const struct bvh_node *node) {
    spread missed = {0};
    rule_out_along(missed, probe, node, 0);
    rule_out_along(missed, probe, node, 1);
    rule_out_along(missed, probe, node, 2);
    for (int slot = 0; slot < BVH_WIDTH; slot++) {
        keys[slot] = missed[slot] ? NO_KEY : keys[slot];
    }
}

ALWAYS_INLINE void add_depth(spread depths, const spread ends, const spread heading) {
    for (int slot = 0; slot < BVH_WIDTH; slot++) {
        depths[slot] = (int16_t)(depths[slot] + high_half(ends[slot], heading[slot]));
    }
}

// Boxes take their turns by how far along the heading their nearest corners lie.
ALWAYS_INLINE void find_keys(spread keys, const struct probe *probe, const struct course *course, int planes,
                             const struct bvh_node *node) {
    static const spread numbers = {0, 1, 2, 3, 4, 5, 6, 7};
    spread missed = {0}, depths = {0};
    if (planes >= 1) {
        rule_out_in_plane(missed, probe, course, node, 0, 1);
        add_depth(depths, node->ends[course->near_end[0]], probe->heading[0]);
        add_depth(depths, node->ends[course->near_end[1]], probe->heading[1]);
    }
    if (planes == 3) {
        rule_out_in_plane(missed, probe, course, node, 1, 2);
        rule_out_in_plane(missed, probe, course, node, 2, 0);
        add_depth(depths, node->ends[course->near_end[2]], probe->heading[2]);
    }
    for (int slot = 0; slot < BVH_WIDTH; slot++) {
        int16_t key = (int16_t)((depths[slot] & -BVH_WIDTH) | numbers[slot]);
        keys[slot] = missed[slot] ? NO_KEY : key;
    }
    rule_out_beyond(keys, probe, node);
}

// Strikes out the lowest key, and returns it.
ALWAYS_INLINE int16_t take_lowest(spread keys) {
    int16_t lowest = NO_KEY;
    for (int slot = 0; slot < BVH_WIDTH; slot++) {
        lowest = keys[slot] < lowest ? keys[slot] : lowest;
    }
    for (int slot = 0; slot < BVH_WIDTH; slot++) {
        keys[slot] = keys[slot] == lowest ? NO_KEY : keys[slot];
    }
    return lowest;
}

ALWAYS_INLINE bool has_key(const spread keys) {
    const uint64_t none = NO_KEY * UINT64_C(0x0001000100010001);
    uint64_t words[2];
    memcpy(words, keys, sizeof words);
    return ((words[0] ^ none) | (words[1] ^ none)) != 0;
}

// A node with slots that wait for their turn.
struct level {
    spread keys;
    const struct bvh_node *node;
    struct probe *probe;
    idem_fx limit; // that the keys were found for
};

ALWAYS_INLINE void walk(const struct bvh *bvh, const struct course *course, int planes,
                        const struct box_cast *cast, bvh_visitor *visit, void *context) {
    struct probe probes[BVH_MAX_FRAMES], *probe = probes;
    struct level stack[BVH_MAX_DEPTH];
    size_t height = 0;
    const struct bvh_node *node = bvh->nodes;
    spread keys;
    probe->frame = bvh->frame;
    aim_probe(probe, course, planes, cast->limit);
    find_keys(keys, probe, course, planes, node);
    for (;;) {
        while (!has_key(keys)) {
            if (height == 0) {
                return;
            }
            const struct level *level = &stack[--height];
            memcpy(keys, level->keys, sizeof keys);
            node = level->node;
            probe = level->probe;
            if (level->limit != cast->limit) {
                if (probe->limit != cast->limit) {
                    limit_probe(probe, course, cast->limit);
                }
                rule_out_beyond(keys, probe, node);
            }
        }
        int slot = take_lowest(keys) & (BVH_WIDTH - 1);
        uint32_t link = node->links[slot];
        memcpy(stack[height].keys, keys, sizeof keys);
        stack[height].node = node;
        stack[height].probe = probe;
        stack[height].limit = probe->limit;
        height += has_key(keys);
        if (link & BVH_LEAF) {
            visit(context, link & BVH_INDEX);
            if (cast->limit < 0) {
                return;
            }
            fill(keys, NO_KEY);
            continue;
        }
        if (link & BVH_OWN_FRAME) {
            probe[1].frame = bvh_frame_of_slot(&probe->frame, node, slot);
            aim_probe(++probe, course, planes, cast->limit);
        }
        node = &bvh->nodes[link & BVH_INDEX];
        find_keys(keys, probe, course, planes, node);
    }
}

// The box is a step larger all round, which covers the rounding of its travel.
ALWAYS_INLINE void set_course(struct course *course, int axis, const struct box_cast *cast, int shift) {
    course->low[axis] = i64_floor_shift(vec3_at(cast->bounds.low, axis), shift) - 1;
    course->high[axis] = i64_floor_shift(vec3_at(cast->bounds.high, axis), shift) + 2;
    course->travel[axis] = i64_floor_shift(vec3_at(cast->translation, axis), shift);
    course->near_end[axis] = axis + BVH_HIGH * (course->travel[axis] < 0);
    course->far_end[axis] = axis + BVH_HIGH * (course->travel[axis] >= 0);
}

void idm_bvh_visit(const struct bvh *bvh, const struct box_cast *cast, bvh_visitor *visit, void *context) {
    if (cast->limit < 0) {
        return;
    }
    struct course course;
    set_course(&course, 0, cast, bvh->shift);
    set_course(&course, 1, cast, bvh->shift);
    set_course(&course, 2, cast, bvh->shift);
    if (course.travel[2] != 0) {
        walk(bvh, &course, 3, cast, visit, context);
    } else if (course.travel[0] != 0 || course.travel[1] != 0) {
        walk(bvh, &course, 1, cast, visit, context);
    } else {
        walk(bvh, &course, 0, cast, visit, context);
    }
}
