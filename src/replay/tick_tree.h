// Every tick that a level's recorder has seen. They form a tree, since a player may rewind and later load a
// state from the timeline that was left.
#ifndef IDEM_REPLAY_TICK_TREE_H
#define IDEM_REPLAY_TICK_TREE_H

#include "replay/run_format.h"

// All zero is empty.
struct tick_tree {
    struct buffer nodes, bytes;
    struct buffer path; // of the present timeline: the node of each tick, from 0
    uint32_t player_count, input_size, server_input_size;
    uint32_t hash_ticks; // a full hash is stored at every multiple
};

// Leaves it with tick 0 alone.
idem_status idm_tick_tree_start(struct tick_tree *tree, uint64_t hash, const idem_allocator *allocator,
                                idem_error *error);
void idm_tick_tree_free(struct tick_tree *tree, const idem_allocator *allocator);

static inline uint32_t last_tick_of(const struct tick_tree *tree) {
    return (uint32_t)LIST_COUNT(tree->path, uint32_t) - 1;
}

// Nodes are numbered as they are added.
static inline uint32_t node_number_of(const struct tick_tree *tree, uint32_t tick) {
    return LIST_ITEMS(tree->path, uint32_t)[tick];
}

static inline void tick_tree_rewind(struct tick_tree *tree, uint32_t tick) {
    tree->path.size = ((size_t)tick + 1) * sizeof(uint32_t);
}

idem_status idm_tick_tree_add(struct tick_tree *tree, const idem_tick *tick, uint64_t hash,
                              const idem_allocator *allocator, idem_error *error);

// Makes the timeline one that leads to a state, if any does, and gives the last tick that it shares with the
// former one.
bool idm_tick_tree_return_to(struct tick_tree *tree, uint64_t tick, uint64_t hash, uint32_t *shared);

// How many ticks from `first` to `last` belong in one entry, and the most bytes that its body may take.
uint32_t idm_tick_tree_measure(const struct tick_tree *tree, uint32_t first, uint32_t last, size_t *size);

// Writes that body.
unsigned char *idm_tick_tree_put(const struct tick_tree *tree, uint32_t first, uint32_t count,
                                 unsigned char *at);

#endif
