// Reading and writing sections, and turning records into planes and back.
#include "replay/section.h"

#include <inttypes.h>

#define HEAD_SIZE 12

idem_status idm_section_read(struct span *rest, struct section *section, idem_error *error) {
    if (rest->size < HEAD_SIZE) {
        return FAIL(error, IDEM_DAMAGED, "the state ends in the head of a section");
    }
    const unsigned char *head = rest->data;
    struct section next = {load_u32(head), load_u32(head + 4), load_u32(head + 8), head + HEAD_SIZE};
    if (next.id <= section->id) {
        return FAIL(error, IDEM_DAMAGED, "section %" PRIu32 " is out of order", next.id);
    }
    if ((uint64_t)next.width * next.count > rest->size - HEAD_SIZE) {
        return FAIL(error, IDEM_DAMAGED,
                    "section %" PRIu32 " claims %" PRIu32 " records, more than are there", next.id,
                    next.count);
    }
    rest->data += HEAD_SIZE + section_size(&next);
    rest->size -= HEAD_SIZE + section_size(&next);
    *section = next;
    return IDEM_OK;
}

unsigned char *idm_section_add(struct buffer *out, const idem_allocator *allocator, struct section section) {
    unsigned char *head = buffer_extend(out, allocator, HEAD_SIZE + section_size(&section));
    if (!head) {
        return NULL;
    }
    store_u32(head, section.id);
    store_u32(head + 4, section.width);
    store_u32(head + 8, section.count);
    return head + HEAD_SIZE;
}

// Swaps the bytes of `b` under the mask with those of `a` that lie `shift` bits higher.
static inline void exchange(uint64_t *a, uint64_t *b, int shift, uint64_t mask) {
    uint64_t difference = (*a >> shift ^ *b) & mask;
    *a ^= difference << shift;
    *b ^= difference;
}

// Eight rows of eight bytes, by swapping ever smaller blocks across the diagonal.
static void transpose_square(unsigned char *to, size_t to_stride, const unsigned char *from,
                             size_t from_stride) {
    uint64_t rows[8];
    for (size_t i = 0; i < 8; i++) {
        rows[i] = load_u64(from + i * from_stride);
    }
    for (size_t i = 0; i < 4; i++) {
        exchange(&rows[i], &rows[i + 4], 32, UINT64_C(0x00000000FFFFFFFF));
    }
    for (size_t i = 0; i < 8; i += 4) {
        exchange(&rows[i], &rows[i + 2], 16, UINT64_C(0x0000FFFF0000FFFF));
        exchange(&rows[i + 1], &rows[i + 3], 16, UINT64_C(0x0000FFFF0000FFFF));
    }
    for (size_t i = 0; i < 8; i += 2) {
        exchange(&rows[i], &rows[i + 1], 8, UINT64_C(0x00FF00FF00FF00FF));
        store_u64(to + i * to_stride, rows[i]);
        store_u64(to + (i + 1) * to_stride, rows[i + 1]);
    }
}

void idm_transpose(unsigned char *to, size_t to_stride, const unsigned char *from, size_t from_stride,
                   size_t rows, size_t columns) {
    size_t square_rows = rows / 8 * 8, square_columns = columns / 8 * 8;
    for (size_t row = 0; row < square_rows; row += 8) {
        for (size_t column = 0; column < square_columns; column += 8) {
            transpose_square(to + column * to_stride + row, to_stride, from + row * from_stride + column,
                             from_stride);
        }
    }
    for (size_t row = 0; row < rows; row++) {
        for (size_t column = row < square_rows ? square_columns : 0; column < columns; column++) {
            to[column * to_stride + row] = from[row * from_stride + column];
        }
    }
}
