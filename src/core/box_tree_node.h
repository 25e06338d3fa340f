// How a box tree lies in its table, and the bound on its height.
#ifndef IDEM_CORE_BOX_TREE_NODE_H
#define IDEM_CORE_BOX_TREE_NODE_H

#include "core/box_tree.h"

// Record 0 is the head: the parent of the root, and the index that ends the list of free nodes.
#define TREE_HEAD 0

// A branch's first two links are its children. A leaf has the height 0.
enum { LINK_ITEM = 0, LINK_PARENT = 2, LINK_HEIGHT = 3 };
enum { LINK_ROOT = 0, LINK_FREE = 1, LINK_LEAF_COUNT = 2 }; // of the head; a free node has LINK_FREE too

// Up to this height a subtree takes whatever form is cheapest to search. Above it the tree is balanced as an
// AVL tree, which adds fewer than 47 levels for 2^31 leaves.
#define TREE_FREE_HEIGHT 40
#define TREE_HEIGHT_LIMIT (TREE_FREE_HEIGHT + 47)

ALWAYS_INLINE const struct tree_node *tree_nodes(const struct table *tree) {
    return table_read(tree, TREE_HEAD);
}

#endif
