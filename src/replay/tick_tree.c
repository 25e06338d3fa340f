// The tree of recorded ticks, and the entries that its present timeline is written as.
#include "replay/tick_tree.h"

#define ENTRY_BYTES 0x40000 // a longer stretch of ticks is split

struct tick_node {
    uint64_t hash;
    size_t offset; // of its inputs, presence and server's inputs
    uint32_t parent, tick, server_input_count;
};

static const struct tick_node *node_at(const struct tick_tree *tree, uint32_t index) {
    CHECK(index < LIST_COUNT(tree->nodes, struct tick_node));
    return LIST_ITEMS(tree->nodes, struct tick_node) + index;
}

static uint32_t *path_of(const struct tick_tree *tree) {
    return LIST_ITEMS(tree->path, uint32_t);
}

static const struct tick_node *node_of_tick(const struct tick_tree *tree, uint32_t tick) {
    return node_at(tree, path_of(tree)[tick]);
}

// The bytes of the players' inputs and presence in a tick.
static size_t row_size(const struct tick_tree *tree) {
    return (size_t)tree->player_count * (tree->input_size + 1);
}

static idem_status add_node(struct tick_tree *tree, struct tick_node node, const idem_allocator *allocator,
                            idem_error *error) {
    uint32_t index = (uint32_t)LIST_COUNT(tree->nodes, struct tick_node);
    if (index == RUN_MAX_LEVEL_TICKS) {
        return FAIL(error, IDEM_LIMIT, "the level has too many ticks to record");
    }
    TRY(list_append(&tree->nodes, allocator, &node, sizeof node, error));
    return list_append(&tree->path, allocator, &index, sizeof index, error);
}

idem_status idm_tick_tree_start(struct tick_tree *tree, uint64_t hash, const idem_allocator *allocator,
                                idem_error *error) {
    tree->nodes.size = tree->bytes.size = tree->path.size = 0;
    return add_node(tree, (struct tick_node){.hash = hash}, allocator, error);
}

void idm_tick_tree_free(struct tick_tree *tree, const idem_allocator *allocator) {
    idm_buffer_free(&tree->nodes, allocator);
    idm_buffer_free(&tree->bytes, allocator);
    idm_buffer_free(&tree->path, allocator);
}

idem_status idm_tick_tree_add(struct tick_tree *tree, const idem_tick *tick, uint64_t hash,
                              const idem_allocator *allocator, idem_error *error) {
    uint32_t last = last_tick_of(tree);
    struct tick_node node = {hash, tree->bytes.size, path_of(tree)[last], last + 1, tick->server_input_count};
    size_t issued = (size_t)tick->server_input_count * tree->server_input_size;
    TRY(list_make_room(&tree->bytes, allocator, row_size(tree) + issued, error));
    list_put(&tree->bytes, tick->inputs, (size_t)tree->player_count * tree->input_size);
    list_put(&tree->bytes, tick->present, tree->player_count);
    list_put(&tree->bytes, tick->server_inputs, issued);
    return add_node(tree, node, allocator, error);
}

// The path once held every node's tick, so it has the room.
static uint32_t switch_to(struct tick_tree *tree, uint32_t index) {
    uint32_t last = last_tick_of(tree);
    const struct tick_node *node = node_at(tree, index);
    tick_tree_rewind(tree, node->tick);
    while (node->tick > last || path_of(tree)[node->tick] != index) {
        path_of(tree)[node->tick] = index;
        index = node->parent;
        node = node_at(tree, index);
    }
    return node->tick;
}

bool idm_tick_tree_return_to(struct tick_tree *tree, uint64_t tick, uint64_t hash, uint32_t *shared) {
    if (tick <= last_tick_of(tree) && node_of_tick(tree, (uint32_t)tick)->hash == hash) {
        *shared = switch_to(tree, path_of(tree)[tick]);
        return true;
    }
    for (uint32_t index = (uint32_t)LIST_COUNT(tree->nodes, struct tick_node); index-- > 0;) {
        if (node_at(tree, index)->hash == hash && node_at(tree, index)->tick == tick) {
            *shared = switch_to(tree, index);
            return true;
        }
    }
    return false;
}

uint32_t idm_tick_tree_measure(const struct tick_tree *tree, uint32_t first, uint32_t last, size_t *size) {
    uint32_t tick = first;
    for (*size = 4; tick <= last && *size < ENTRY_BYTES; tick++) {
        size_t issued = (size_t)node_of_tick(tree, tick)->server_input_count * tree->server_input_size;
        *size += row_size(tree) + VARINT_MAX_SIZE + issued + 1 + 8;
    }
    return tick - first;
}

// Inputs change seldom or little, so a byte less its value a tick before is mostly zero or small.
static unsigned char *put_planes(const struct tick_tree *tree, uint32_t first, uint32_t end,
                                 unsigned char *at) {
    for (size_t column = 0; column < row_size(tree); column++) {
        unsigned char before = 0;
        for (uint32_t tick = first; tick < end; tick++) {
            unsigned char byte = tree->bytes.data[node_of_tick(tree, tick)->offset + column];
            *at++ = (unsigned char)(byte - before);
            before = byte;
        }
    }
    return at;
}

unsigned char *idm_tick_tree_put(const struct tick_tree *tree, uint32_t first, uint32_t count,
                                 unsigned char *at) {
    uint32_t end = first + count;
    at = put_planes(tree, first, end, put_u32(at, count));
    for (uint32_t tick = first; tree->server_input_size > 0 && tick < end; tick++) {
        const struct tick_node *node = node_of_tick(tree, tick);
        at = put_bytes(put_varint(at, node->server_input_count),
                       tree->bytes.data + node->offset + row_size(tree),
                       (size_t)node->server_input_count * tree->server_input_size);
    }
    for (uint32_t tick = first; tick < end; tick++) {
        *at++ = check_byte_of(node_of_tick(tree, tick)->hash);
    }
    for (uint32_t tick = first; tick < end; tick++) {
        at = tick % tree->hash_ticks == 0 ? put_u64(at, node_of_tick(tree, tick)->hash) : at;
    }
    return at;
}
