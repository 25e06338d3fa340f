// Resends what is not acknowledged, and puts what arrives in order.
#include "replay/stream.h"

#include "replay/list.h"

// The first offset that may not be sent yet.
static uint64_t window_end(uint64_t acknowledged) {
    return (acknowledged / STREAM_BLOCK + STREAM_WINDOW) * STREAM_BLOCK;
}

static struct stream_piece piece_of(const struct stream_out *out, uint64_t from, uint64_t to) {
    if (from == to) {
        return (struct stream_piece){0};
    }
    const unsigned char *bytes = out->bytes.data + out->first + (size_t)(from - out->receipt.offset);
    return (struct stream_piece){from, {bytes, (size_t)(to - from)}};
}

// Fills spare packets with the blocks before the tail that hold new bytes, and have not just been sent.
static size_t repeat_new_blocks(const struct stream_out *out, uint64_t from, uint64_t tail,
                                uint64_t just_sent, struct stream_piece pieces[STREAM_MAX_PIECES],
                                size_t count) {
    uint64_t first_block = out->receipt.offset / STREAM_BLOCK;
    for (from = later(from, out->receipt.offset); from < tail && count < STREAM_MAX_PIECES;) {
        uint64_t block = from / STREAM_BLOCK;
        uint64_t to = (block + 1) * STREAM_BLOCK;
        if (!((out->receipt.blocks | just_sent) >> (block - first_block) & 1)) {
            pieces[count++] = piece_of(out, from, to);
        }
        from = to;
    }
    return count;
}

size_t idm_stream_next_pieces(struct stream_out *out, uint64_t beat, uint64_t patience,
                              struct stream_piece pieces[STREAM_MAX_PIECES]) {
    uint64_t start = out->receipt.offset;
    uint64_t end = start + stream_backlog(out);
    uint64_t tail = window_end(start);
    size_t count = 0;
    if (end <= tail) {
        tail = end - earlier(end - start, STREAM_BLOCK);
        pieces[count++] = piece_of(out, tail, end);
    }
    uint64_t held = out->receipt.blocks;
    uint64_t sent = 0; // a bit for each block, as in a receipt
    for (uint64_t from = start; from < tail && count < STREAM_MAX_PIECES; held >>= 1) {
        uint64_t block = from / STREAM_BLOCK;
        uint64_t to = (block + 1) * STREAM_BLOCK;
        if (!(held & 1) && out->due[block % STREAM_WINDOW] <= beat) {
            out->due[block % STREAM_WINDOW] = beat + patience;
            sent |= (uint64_t)1 << (block - start / STREAM_BLOCK);
            pieces[count++] = piece_of(out, from, to);
        }
        from = to;
    }
    count = repeat_new_blocks(out, out->ends[beat % STREAM_REPEATS], tail, sent, pieces, count);
    out->ends[beat % STREAM_REPEATS] = end;
    if (count == 0) {
        pieces[count++] = piece_of(out, start, start);
    }
    return count;
}

bool idm_stream_is_plausible(const struct stream_out *out, const struct stream_in *in,
                             struct stream_receipt receipt, struct stream_piece piece) {
    return receipt.offset <= out->receipt.offset + stream_backlog(out) && !(receipt.blocks & 1) &&
           piece.bytes.size <= STREAM_BLOCK && piece.offset + piece.bytes.size <= window_end(in->offset);
}

void idm_stream_acknowledge(struct stream_out *out, struct stream_receipt receipt) {
    if (receipt.offset < out->receipt.offset) {
        return;
    }
    for (uint64_t block = out->receipt.offset / STREAM_BLOCK; block < receipt.offset / STREAM_BLOCK;
         block++) {
        out->due[block % STREAM_WINDOW] = 0;
        out->receipt.blocks >>= 1;
    }
    out->first += (size_t)(receipt.offset - out->receipt.offset);
    out->receipt = (struct stream_receipt){receipt.offset, out->receipt.blocks | receipt.blocks};
    if (out->first > out->bytes.size / 2) {
        list_drop_front(&out->bytes, out->first);
        out->first = 0;
    }
}

static void lengthen(struct buffer *buffer, size_t size) {
    if (size > buffer->size) {
        memset(buffer->data + buffer->size, 0, size - buffer->size);
        buffer->size = size;
    }
}

idem_status idm_stream_accept(struct stream_in *in, struct stream_piece piece,
                              const idem_allocator *allocator, idem_error *error) {
    uint64_t end = piece.offset + piece.bytes.size;
    if (piece.bytes.size == 0 || end <= in->offset ||
        in->bytes.size > in->awaited + STREAM_WINDOW * STREAM_BLOCK) {
        return IDEM_OK;
    }
    size_t to = (size_t)(end - in->offset);
    size_t size = (size_t)earlier(to, piece.bytes.size);
    if (!idm_buffer_reserve(&in->early, allocator, to) || !idm_buffer_reserve(&in->held, allocator, to)) {
        return FAIL_MEMORY(error);
    }
    TRY(list_make_room(&in->bytes, allocator, (size_t)later(to, in->early.size), error));
    lengthen(&in->early, to);
    lengthen(&in->held, to);
    memcpy(in->early.data + to - size, piece.bytes.data + piece.bytes.size - size, size);
    memset(in->held.data + to - size, 1, size);

    const unsigned char *gap = memchr(in->held.data, 0, in->held.size);
    size_t whole = gap ? (size_t)(gap - in->held.data) : in->held.size;
    list_put(&in->bytes, in->early.data, whole);
    list_drop_front(&in->early, whole);
    list_drop_front(&in->held, whole);
    in->offset += whole;
    return IDEM_OK;
}

struct stream_receipt idm_stream_receipt(const struct stream_in *in) {
    struct stream_receipt receipt = {in->offset, 0};
    size_t at = STREAM_BLOCK - (size_t)(in->offset % STREAM_BLOCK);
    for (unsigned block = 1; at + STREAM_BLOCK <= in->held.size; block++, at += STREAM_BLOCK) {
        receipt.blocks |= (uint64_t)(memchr(in->held.data + at, 0, STREAM_BLOCK) == NULL) << block;
    }
    return receipt;
}

void idm_stream_free(struct stream_out *out, struct stream_in *in, const idem_allocator *allocator) {
    idm_buffer_free(&out->bytes, allocator);
    out->first = 0;
    idm_buffer_free(&in->bytes, allocator);
    idm_buffer_free(&in->early, allocator);
    idm_buffer_free(&in->held, allocator);
}
