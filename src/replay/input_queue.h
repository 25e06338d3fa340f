// One player's inputs by tick. Those that are yet to come are predicted to be like the last.
#ifndef IDEM_REPLAY_INPUT_QUEUE_H
#define IDEM_REPLAY_INPUT_QUEUE_H

#include "replay/list.h"

// It is never empty. An entry is an input and then a byte that says whether the player is present.
struct input_queue {
    struct buffer entries;
    size_t input_size;
    uint64_t first_tick, last_tick;
};

// With zeros at tick 0.
idem_status idm_queue_init(struct input_queue *queue, size_t input_size, bool is_present,
                           const idem_allocator *allocator, idem_error *error);

// The input at a tick, or at the nearest that it holds.
const unsigned char *idm_queue_input(const struct input_queue *queue, uint64_t tick);

static inline bool queue_is_present(const struct input_queue *queue, uint64_t tick) {
    return idm_queue_input(queue, tick)[queue->input_size] != 0;
}

// Makes room for the entries up to a tick after the last.
idem_status idm_queue_reserve(struct input_queue *queue, uint64_t tick, const idem_allocator *allocator,
                              idem_error *error);

// Repeats the last entry up to a tick that there is room for.
void idm_queue_extend(struct input_queue *queue, uint64_t tick);

// Replaces the last entry. A null input is an absent player's.
void idm_queue_set_last(struct input_queue *queue, const void *input);

// The three in turn.
idem_status idm_queue_push(struct input_queue *queue, uint64_t tick, const void *input,
                           const idem_allocator *allocator, idem_error *error);

// Drops what is after a tick that it holds.
void idm_queue_cut(struct input_queue *queue, uint64_t tick);

// Drops what is before a tick. If that is past the last, the prediction for it becomes its entry.
void idm_queue_forget(struct input_queue *queue, uint64_t tick);

#endif
