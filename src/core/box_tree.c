// Changing a box tree. Leaves go where they add the least surface (Goldsmith and Salmon), and rotations mend
// the branches above every change (Kopta and others, "Fast, Effective BVH Updates for Animated Scenes").
#include "core/box_tree_node.h"
#include "core/fx.h"

ALWAYS_INLINE struct grid_box box_union(const struct grid_box *a, const struct grid_box *b) {
    struct grid_box both;
    for (int axis = 0; axis < 3; axis++) {
        both.low[axis] = a->low[axis] < b->low[axis] ? a->low[axis] : b->low[axis];
        both.high[axis] = a->high[axis] > b->high[axis] ? a->high[axis] : b->high[axis];
    }
    return both;
}

ALWAYS_INLINE bool boxes_equal(const struct grid_box *a, const struct grid_box *b) {
    return (a->low[0] == b->low[0]) & (a->low[1] == b->low[1]) & (a->low[2] == b->low[2]) &
           (a->high[0] == b->high[0]) & (a->high[1] == b->high[1]) & (a->high[2] == b->high[2]);
}

ALWAYS_INLINE uint64_t joint_extent(const struct grid_box *a, const struct grid_box *b, int axis) {
    return (uint64_t)(fx_max(a->high[axis], b->high[axis]) - fx_min(a->low[axis], b->low[axis]));
}

// In proportion to the chance that a query meets the box around both: its surface, or if it is flat its
// perimeter. It is below 2^62.
ALWAYS_INLINE uint64_t joint_cost(const struct grid_box *a, const struct grid_box *b) {
    uint64_t x = joint_extent(a, b, 0);
    uint64_t y = joint_extent(a, b, 1);
    uint64_t z = joint_extent(a, b, 2);
    return z == 0 ? x + y : x + y + (x * y + z * (x + y)) / 4;
}

ALWAYS_INLINE uint64_t cost_of(const struct grid_box *box) {
    return joint_cost(box, box);
}

ALWAYS_INLINE uint32_t height_of(const struct tree_node *node) {
    return node->links[LINK_HEIGHT];
}

ALWAYS_INLINE uint32_t joint_height(const struct tree_node *a, const struct tree_node *b) {
    return 1 + (height_of(a) > height_of(b) ? height_of(a) : height_of(b));
}

ALWAYS_INLINE struct tree_node *write_node(struct table *tree, uint32_t index) {
    return table_write(tree, index);
}

static void replace_child(struct table *tree, uint32_t parent, uint32_t old_child, uint32_t new_child) {
    struct tree_node *node = write_node(tree, parent);
    node->links[node->links[0] != old_child] = new_child;
    write_node(tree, new_child)->links[LINK_PARENT] = parent;
}

// Fits a branch to its children, and returns whether that changed it.
ALWAYS_INLINE bool refit(struct table *tree, uint32_t index) {
    const struct tree_node *nodes = tree_nodes(tree);
    const struct tree_node *a = &nodes[nodes[index].links[0]];
    const struct tree_node *b = &nodes[nodes[index].links[1]];
    struct grid_box box = box_union(&a->box, &b->box);
    if (boxes_equal(&box, &nodes[index].box) && joint_height(a, b) == height_of(&nodes[index])) {
        return false;
    }
    struct tree_node *node = write_node(tree, index);
    node->box = box;
    node->links[LINK_HEIGHT] = joint_height(a, b);
    return true;
}

// A branch's child and a child of its other child, which are to change places. All zero is none.
struct swap {
    uint32_t child, grandchild;
};

// The swap that saves the most surface, if any saves some and keeps the branch within its free height.
static struct swap cheapest_swap(const struct tree_node *nodes, const struct tree_node *branch) {
    struct swap best = {0};
    int64_t best_saving = 0;
    for (int side = 0; side < 2; side++) {
        const struct tree_node *child = &nodes[branch->links[side]];
        const struct tree_node *other = &nodes[branch->links[1 - side]];
        if (height_of(other) == 0 || height_of(child) + 2 > TREE_FREE_HEIGHT) {
            continue;
        }
        for (int raised = 0; raised < 2; raised++) {
            const struct tree_node *kept = &nodes[other->links[1 - raised]];
            int64_t saving = (int64_t)cost_of(&other->box) - (int64_t)joint_cost(&child->box, &kept->box);
            if (saving > best_saving) {
                best_saving = saving;
                best = (struct swap){branch->links[side], other->links[raised]};
            }
        }
    }
    return best;
}

static int taller_side(const struct tree_node *nodes, const struct tree_node *branch) {
    return height_of(&nodes[branch->links[1]]) > height_of(&nodes[branch->links[0]]);
}

// The AVL rotation, if one is due. Every height within the free one counts as that.
static struct swap balancing_swap(const struct tree_node *nodes, const struct tree_node *branch) {
    int side = taller_side(nodes, branch);
    const struct tree_node *tall = &nodes[branch->links[side]];
    uint32_t shorter = branch->links[1 - side];
    if (height_of(tall) < TREE_FREE_HEIGHT + 2 || height_of(tall) < height_of(&nodes[shorter]) + 2) {
        return (struct swap){0};
    }
    return (struct swap){shorter, tall->links[taller_side(nodes, tall)]};
}

static void rotate_branch(struct table *tree, uint32_t index) {
    const struct tree_node *nodes = tree_nodes(tree);
    const struct tree_node *branch = &nodes[index];
    bool is_free = joint_height(&nodes[branch->links[0]], &nodes[branch->links[1]]) <= TREE_FREE_HEIGHT;
    struct swap swap = is_free ? cheapest_swap(nodes, branch) : balancing_swap(nodes, branch);
    if (swap.child != TREE_HEAD) {
        uint32_t middle = nodes[swap.grandchild].links[LINK_PARENT];
        replace_child(tree, index, swap.child, swap.grandchild);
        replace_child(tree, middle, swap.grandchild, swap.child);
        refit(tree, middle);
    }
}

// Rotates and refits from a branch upwards, only as far as anything changes.
static void mend(struct table *tree, uint32_t index) {
    while (index != TREE_HEAD) {
        rotate_branch(tree, index);
        if (!refit(tree, index)) {
            return;
        }
        index = tree_nodes(tree)[index].links[LINK_PARENT];
    }
}

// From the centre of one box to that of the other, doubled, along the axes.
static int64_t centre_gap(const struct grid_box *a, const struct grid_box *b) {
    int64_t gap = 0;
    for (int axis = 0; axis < 3; axis++) {
        gap += fx_abs((int64_t)a->low[axis] + a->high[axis] - b->low[axis] - b->high[axis]);
    }
    return gap;
}

// A subtree that a new box might go into.
struct place {
    uint32_t index;
    uint64_t beside; // the cost of a branch over it and the box
    uint64_t growth; // how much its own cost rises if the box goes inside
};

ALWAYS_INLINE struct place place_at(const struct tree_node *nodes, uint32_t index,
                                    const struct grid_box *box) {
    uint64_t beside = joint_cost(&nodes[index].box, box);
    return (struct place){index, beside, beside - cost_of(&nodes[index].box)};
}

// The child that grows less; failing that the nearer, and then the lower, which spreads out equal boxes.
static struct place better_child(const struct tree_node *nodes, uint32_t branch, const struct grid_box *box) {
    struct place a = place_at(nodes, nodes[branch].links[0], box);
    struct place b = place_at(nodes, nodes[branch].links[1], box);
    if (a.growth != b.growth) {
        return a.growth < b.growth ? a : b;
    }
    int64_t lead = centre_gap(&nodes[b.index].box, box) - centre_gap(&nodes[a.index].box, box);
    if (lead != 0) {
        return lead > 0 ? a : b;
    }
    return height_of(&nodes[a.index]) <= height_of(&nodes[b.index]) ? a : b;
}

// Follows one path down from the root, while going deeper could still be as cheap as the best so far.
static uint32_t find_sibling(const struct tree_node *nodes, const struct grid_box *box) {
    struct place place = place_at(nodes, nodes[TREE_HEAD].links[LINK_ROOT], box);
    while (height_of(&nodes[place.index]) > TREE_FREE_HEIGHT) { // a leaf this high would upset the balance
        place = better_child(nodes, place.index, box);
    }
    uint32_t best = place.index;
    uint64_t best_cost = place.beside;
    uint64_t least = cost_of(box);
    for (uint64_t above = place.growth; height_of(&nodes[place.index]) > 0 && above + least <= best_cost;
         above += place.growth) {
        place = better_child(nodes, place.index, box);
        if (above + place.beside <= best_cost) {
            best = place.index;
            best_cost = above + place.beside;
        }
    }
    return best;
}

// Hangs a leaf in the tree, from the spare node `branch`.
static void attach(struct table *tree, uint32_t leaf, uint32_t branch) {
    const struct tree_node *nodes = tree_nodes(tree);
    uint32_t sibling = find_sibling(nodes, &nodes[leaf].box);
    uint32_t parent = nodes[sibling].links[LINK_PARENT];
    *write_node(tree, branch) = (struct tree_node){.links = {sibling, leaf}};
    replace_child(tree, parent, sibling, branch);
    write_node(tree, sibling)->links[LINK_PARENT] = branch;
    write_node(tree, leaf)->links[LINK_PARENT] = branch;
    mend(tree, branch);
}

// Takes out a leaf and the branch that it hangs from.
static void detach(struct table *tree, uint32_t leaf, uint32_t branch) {
    const struct tree_node *node = &tree_nodes(tree)[branch];
    uint32_t sibling = node->links[node->links[0] == leaf];
    replace_child(tree, node->links[LINK_PARENT], branch, sibling);
    mend(tree, node->links[LINK_PARENT]);
}

static uint32_t take_node(struct table *tree) {
    uint32_t index = tree_nodes(tree)[TREE_HEAD].links[LINK_FREE];
    if (index == TREE_HEAD) {
        idm_table_set_count(tree, tree->count + 1);
        return tree->count - 1;
    }
    write_node(tree, TREE_HEAD)->links[LINK_FREE] = tree_nodes(tree)[index].links[LINK_FREE];
    return index;
}

static void free_node(struct table *tree, uint32_t index) {
    struct tree_node *head = write_node(tree, TREE_HEAD);
    *write_node(tree, index) = (struct tree_node){.links[LINK_FREE] = head->links[LINK_FREE]};
    head->links[LINK_FREE] = index;
}

bool idm_tree_reserve(struct table *tree, uint32_t more_leaves) {
    uint64_t leaves = tree->count == 0 ? 0 : tree_nodes(tree)[TREE_HEAD].links[LINK_LEAF_COUNT];
    uint64_t records = 2 * (leaves + more_leaves); // one branch fewer than leaves, and the head
    return records <= UINT32_MAX && idm_table_reserve(tree, (uint32_t)records);
}

uint32_t idm_tree_insert(struct table *tree, const struct grid_box *box, uint32_t item) {
    if (tree->count == 0) {
        idm_table_set_count(tree, 1);
    }
    uint32_t leaf = take_node(tree);
    *write_node(tree, leaf) = (struct tree_node){*box, {[LINK_ITEM] = item}};
    struct tree_node *head = write_node(tree, TREE_HEAD);
    if (head->links[LINK_LEAF_COUNT]++ == 0) {
        head->links[LINK_ROOT] = leaf;
    } else {
        attach(tree, leaf, take_node(tree));
    }
    return leaf;
}

void idm_tree_remove(struct table *tree, uint32_t leaf) {
    CHECK(leaf != TREE_HEAD && leaf < tree->count && height_of(&tree_nodes(tree)[leaf]) == 0);
    uint32_t branch = tree_nodes(tree)[leaf].links[LINK_PARENT];
    if (branch == TREE_HEAD) {
        idm_table_set_count(tree, 0);
        return;
    }
    detach(tree, leaf, branch);
    free_node(tree, branch);
    free_node(tree, leaf);
    write_node(tree, TREE_HEAD)->links[LINK_LEAF_COUNT]--;
}

// Whether a box stays in its cell of a grid that is about as coarse as the box is large, and grows little.
static bool stays_near(const struct grid_box *from, const struct grid_box *to) {
    uint64_t extents = 0;
    uint32_t changed = 0;
    for (int axis = 0; axis < 3; axis++) {
        extents |= joint_extent(from, from, axis);
        changed |= (uint32_t)from->low[axis] ^ (uint32_t)to->low[axis];
    }
    return bit_length(changed) <= bit_length(extents) && cost_of(to) / 2 <= cost_of(from);
}

// A leaf seeks a new place only once in about its own length of travel. In between, the branches above it
// are just refitted.
void idm_tree_move(struct table *tree, uint32_t leaf, const struct grid_box *box) {
    const struct tree_node *nodes = tree_nodes(tree);
    CHECK(leaf != TREE_HEAD && leaf < tree->count && height_of(&nodes[leaf]) == 0);
    if (boxes_equal(box, &nodes[leaf].box)) {
        return;
    }
    bool is_near = stays_near(&nodes[leaf].box, box);
    write_node(tree, leaf)->box = *box;
    uint32_t branch = nodes[leaf].links[LINK_PARENT];
    if (is_near || branch == TREE_HEAD) {
        while (branch != TREE_HEAD && refit(tree, branch)) {
            branch = nodes[branch].links[LINK_PARENT];
        }
        return;
    }
    detach(tree, leaf, branch);
    attach(tree, leaf, branch);
}
