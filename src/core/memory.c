// Allocation through the caller's allocator, and growing arrays.
#include "core/memory.h"

#include <stdlib.h>
#include <string.h>

#define SMALLEST_BUFFER 64

static bool is_callers(const idem_allocator *allocator) {
    return allocator && allocator->allocate;
}

// No allocator is asked for 0 bytes, to which malloc may answer null.
static size_t at_least_one(size_t size) {
    return size > 0 ? size : 1;
}

void *idm_allocate(const idem_allocator *allocator, size_t size) {
    size = at_least_one(size);
    return is_callers(allocator) ? allocator->allocate(allocator->context, size) : malloc(size);
}

void *idm_allocate_zeroed(const idem_allocator *allocator, size_t size) {
    if (!is_callers(allocator)) {
        return calloc(at_least_one(size), 1);
    }
    void *memory = idm_allocate(allocator, size);
    return memory ? memset(memory, 0, size) : NULL;
}

void idm_release(const idem_allocator *allocator, void *memory, size_t size) {
    if (!is_callers(allocator)) {
        free(memory);
    } else if (memory && allocator->release) {
        allocator->release(allocator->context, memory, at_least_one(size));
    }
}

bool idm_buffer_reserve(struct buffer *buffer, const idem_allocator *allocator, size_t capacity) {
    if (capacity <= buffer->capacity) {
        return true;
    }
    if (buffer->capacity <= SIZE_MAX / 2 && capacity < 2 * buffer->capacity) {
        capacity = 2 * buffer->capacity;
    }
    if (capacity < SMALLEST_BUFFER) {
        capacity = SMALLEST_BUFFER;
    }
    unsigned char *data = idm_allocate(allocator, capacity);
    if (!data) {
        return false;
    }
    if (buffer->size > 0) {
        memcpy(data, buffer->data, buffer->size);
    }
    idm_release(allocator, buffer->data, buffer->capacity);
    buffer->data = data;
    buffer->capacity = capacity;
    return true;
}

void idm_buffer_free(struct buffer *buffer, const idem_allocator *allocator) {
    idm_release(allocator, buffer->data, buffer->capacity);
    *buffer = (struct buffer){0};
}
