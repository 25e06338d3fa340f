// Buffers used as lists and queues.
#ifndef IDEM_REPLAY_LIST_H
#define IDEM_REPLAY_LIST_H

#include "core/error.h"
#include "core/memory.h"

#include <string.h>

#define LIST_ITEMS(buffer, type) ((type *)(void *)(buffer).data)
#define LIST_COUNT(buffer, type) ((buffer).size / sizeof(type))

// Makes room for `more` bytes, so that list_put cannot fail.
static inline idem_status list_make_room(struct buffer *list, const idem_allocator *allocator, size_t more,
                                         idem_error *error) {
    return more <= SIZE_MAX - list->size && idm_buffer_reserve(list, allocator, list->size + more)
               ? IDEM_OK
               : FAIL_MEMORY(error);
}

static inline void list_put(struct buffer *list, const void *bytes, size_t size) {
    if (size > 0) {
        memcpy(list->data + list->size, bytes, size);
        list->size += size;
    }
}

static inline idem_status list_append(struct buffer *list, const idem_allocator *allocator, const void *bytes,
                                      size_t size, idem_error *error) {
    TRY(list_make_room(list, allocator, size, error));
    list_put(list, bytes, size);
    return IDEM_OK;
}

static inline void list_drop_front(struct buffer *list, size_t size) {
    if (size > 0) {
        list->size -= size;
        memmove(list->data, list->data + size, list->size);
    }
}

static inline bool lists_equal(const struct buffer *a, const struct buffer *b) {
    return a->size == b->size && (a->size == 0 || memcmp(a->data, b->data, a->size) == 0);
}

static inline uint64_t earlier(uint64_t a, uint64_t b) {
    return a < b ? a : b;
}

static inline uint64_t later(uint64_t a, uint64_t b) {
    return a > b ? a : b;
}

#endif
