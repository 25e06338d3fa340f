// Insertion sort for short lists, heapsort for the rest.
#include "core/keys.h"

#include <stdbool.h>

#define SHORT_LIST 32

static bool before(struct keyed a, struct keyed b) {
    return a.key != b.key ? a.key < b.key : a.item < b.item;
}

static void insertion_sort(struct keyed *items, size_t count) {
    for (size_t i = 1; i < count; i++) {
        struct keyed moving = items[i];
        size_t at = i;
        for (; at > 0 && before(moving, items[at - 1]); at--) {
            items[at] = items[at - 1];
        }
        items[at] = moving;
    }
}

static void sift_down(struct keyed *heap, size_t count, size_t at, struct keyed moving) {
    for (size_t child = 2 * at + 1; child < count; child = 2 * at + 1) {
        child += child + 1 < count && before(heap[child], heap[child + 1]);
        if (!before(moving, heap[child])) {
            break;
        }
        heap[at] = heap[child];
        at = child;
    }
    heap[at] = moving;
}

void idm_sort_keyed(struct keyed *items, size_t count) {
    if (count <= SHORT_LIST) {
        insertion_sort(items, count);
        return;
    }
    for (size_t i = count / 2; i-- > 0;) {
        sift_down(items, count, i, items[i]);
    }
    for (size_t last = count - 1; last > 0; last--) {
        struct keyed moving = items[last];
        items[last] = items[0];
        sift_down(items, last, 0, moving);
    }
}

static void sort_by_byte(const struct keyed *from, struct keyed *to, size_t count, int shift) {
    size_t places[257] = {0};
    for (size_t i = 0; i < count; i++) {
        places[(from[i].key >> shift & 255) + 1]++;
    }
    for (size_t byte = 1; byte < 256; byte++) {
        places[byte] += places[byte - 1];
    }
    for (size_t i = 0; i < count; i++) {
        to[places[from[i].key >> shift & 255]++] = from[i];
    }
}

void idm_sort_by_short_key(struct keyed *items, struct keyed *spare, size_t count) {
    if (count <= SHORT_LIST) {
        insertion_sort(items, count);
        return;
    }
    sort_by_byte(items, spare, count, 0);
    sort_by_byte(spare, items, count, 8);
}
