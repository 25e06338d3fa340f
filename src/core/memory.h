// Allocation through the caller's allocator, and growing arrays.
#ifndef IDEM_CORE_MEMORY_H
#define IDEM_CORE_MEMORY_H

#include "idem/base.h"

// A null or zeroed allocator means malloc. Returns null when there is no memory.
void *idm_allocate(const idem_allocator *allocator, size_t size);
void *idm_allocate_zeroed(const idem_allocator *allocator, size_t size);
void idm_release(const idem_allocator *allocator, void *memory, size_t size); // null is ignored

// Bytes that grow. All zero is empty. Emptying one by setting `size` keeps its memory.
struct buffer {
    unsigned char *data;
    size_t size, capacity;
};

// Makes room for `capacity` bytes in all, keeping the contents. On failure nothing changes.
bool idm_buffer_reserve(struct buffer *buffer, const idem_allocator *allocator, size_t capacity);
void idm_buffer_free(struct buffer *buffer, const idem_allocator *allocator);

// Adds `size` bytes, not zero, that are yet to be written and returns them, or null.
static inline void *buffer_extend(struct buffer *buffer, const idem_allocator *allocator, size_t size) {
    if (size > buffer->capacity - buffer->size &&
        (size > SIZE_MAX - buffer->size || !idm_buffer_reserve(buffer, allocator, buffer->size + size))) {
        return NULL;
    }
    buffer->size += size;
    return buffer->data + buffer->size - size;
}

#endif
