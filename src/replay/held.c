// The tree of entries that a recorder holds back.
#include "replay/held.h"

#include "replay/list.h"

#define NO_NODE SIZE_MAX

struct node {
    size_t offset, size; // of its bytes
    size_t parent;       // lower than its own number; NO_NODE for a jump, which follows from no other
    size_t next;         // scratch: its child on the way to the head, then its new number
    uint64_t due;
};

static size_t node_count(const struct held_entries *held) {
    return LIST_COUNT(held->nodes, struct node);
}

static struct node *node_at(const struct held_entries *held, size_t number) {
    CHECK(number >= 1 && number <= node_count(held));
    return LIST_ITEMS(held->nodes, struct node) + (number - 1);
}

static bool is_held(size_t number) {
    return number != 0 && number != NO_NODE;
}

static struct span bytes_of(const struct held_entries *held, const struct node *node) {
    return (struct span){held->bytes.data + node->offset, node->size};
}

bool idm_held_add(struct held_entries *held, struct span entry, uint64_t due,
                  const idem_allocator *allocator) {
    struct node added = {held->bytes.size, entry.size, is_jump(entry.data[0]) ? NO_NODE : held->head, 0, due};
    void *bytes = buffer_extend(&held->bytes, allocator, entry.size);
    struct node *node = bytes ? buffer_extend(&held->nodes, allocator, sizeof *node) : NULL;
    if (!node) {
        return false;
    }
    memcpy(bytes, entry.data, entry.size);
    *node = added;
    held->head = node_count(held);
    return true;
}

bool idm_held_return_to(struct held_entries *held, uint64_t hash) {
    for (size_t number = node_count(held); number > 0; number--) {
        const unsigned char *entry = bytes_of(held, node_at(held, number)).data;
        if (is_point(entry[0]) && load_u64(entry + ENTRY_HEAD_SIZE) == hash) {
            held->head = number;
            return true;
        }
    }
    return false;
}

// Keeps only the descendants of `base`, which is the head or leads to it.
static void keep_descendants(struct held_entries *held, size_t base) {
    size_t kept = 0;
    for (size_t number = 1; number <= node_count(held); number++) {
        struct node *node = node_at(held, number);
        node->parent = is_held(node->parent) ? node_at(held, node->parent)->next : NO_NODE;
        node->next = number == base ? 0 : node->parent == NO_NODE ? NO_NODE : ++kept;
    }
    held->head = node_at(held, held->head)->next;

    size_t size = 0;
    for (size_t number = 1; number <= node_count(held); number++) {
        struct node node = *node_at(held, number);
        if (is_held(node.next)) {
            memmove(held->bytes.data + size, held->bytes.data + node.offset, node.size);
            node.offset = size;
            size += node.size;
            *node_at(held, node.next) = node;
        }
    }
    held->bytes.size = size;
    held->nodes.size = kept * sizeof(struct node);
}

idem_status idm_held_release(struct held_entries *held, uint64_t tick, entry_consumer *consume,
                             void *context) {
    size_t first = 0;
    for (size_t number = held->head; is_held(number); number = node_at(held, number)->parent) {
        node_at(held, number)->next = first;
        first = number;
    }
    size_t last = 0;
    for (size_t number = first; number != 0 && node_at(held, number)->due <= tick;
         number = node_at(held, number)->next) {
        TRY(consume(context, bytes_of(held, node_at(held, number))));
        last = number;
    }
    if (last != 0) {
        keep_descendants(held, last);
    }
    return IDEM_OK;
}

void idm_held_free(struct held_entries *held, const idem_allocator *allocator) {
    idm_buffer_free(&held->nodes, allocator);
    idm_buffer_free(&held->bytes, allocator);
    held->head = 0;
}
