// Keeps and predicts one player's inputs.
#include "replay/input_queue.h"

#include "core/check.h"

static size_t entries_size(const struct input_queue *queue, uint64_t count) {
    return (size_t)count * (queue->input_size + 1);
}

idem_status idm_queue_init(struct input_queue *queue, size_t input_size, bool is_present,
                           const idem_allocator *allocator, idem_error *error) {
    *queue = (struct input_queue){.input_size = input_size};
    unsigned char *entry = buffer_extend(&queue->entries, allocator, input_size + 1);
    if (!entry) {
        return FAIL_MEMORY(error);
    }
    memset(entry, 0, input_size);
    entry[input_size] = is_present;
    return IDEM_OK;
}

const unsigned char *idm_queue_input(const struct input_queue *queue, uint64_t tick) {
    uint64_t held = later(queue->first_tick, earlier(tick, queue->last_tick));
    return queue->entries.data + entries_size(queue, held - queue->first_tick);
}

idem_status idm_queue_reserve(struct input_queue *queue, uint64_t tick, const idem_allocator *allocator,
                              idem_error *error) {
    CHECK(tick >= queue->last_tick);
    return list_make_room(&queue->entries, allocator, entries_size(queue, tick - queue->last_tick), error);
}

void idm_queue_extend(struct input_queue *queue, uint64_t tick) {
    for (; queue->last_tick < tick; queue->last_tick++) {
        list_put(&queue->entries, idm_queue_input(queue, queue->last_tick), entries_size(queue, 1));
    }
}

void idm_queue_set_last(struct input_queue *queue, const void *input) {
    unsigned char *entry = queue->entries.data + queue->entries.size - entries_size(queue, 1);
    if (input) {
        memcpy(entry, input, queue->input_size);
    } else {
        memset(entry, 0, queue->input_size);
    }
    entry[queue->input_size] = input != NULL;
}

idem_status idm_queue_push(struct input_queue *queue, uint64_t tick, const void *input,
                           const idem_allocator *allocator, idem_error *error) {
    TRY(idm_queue_reserve(queue, tick, allocator, error));
    idm_queue_extend(queue, tick);
    idm_queue_set_last(queue, input);
    return IDEM_OK;
}

void idm_queue_cut(struct input_queue *queue, uint64_t tick) {
    CHECK(tick >= queue->first_tick && tick <= queue->last_tick);
    queue->entries.size = entries_size(queue, tick - queue->first_tick + 1);
    queue->last_tick = tick;
}

void idm_queue_forget(struct input_queue *queue, uint64_t tick) {
    if (tick > queue->first_tick) {
        list_drop_front(&queue->entries,
                        entries_size(queue, earlier(tick, queue->last_tick) - queue->first_tick));
        queue->first_tick = tick;
        queue->last_tick = later(tick, queue->last_tick);
    }
}
