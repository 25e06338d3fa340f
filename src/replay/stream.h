// A reliable stream of bytes over packets that are lost, repeated and reordered.
//
// Every beat sends the newest bytes that are not acknowledged, so a lost input is made good a beat later and
// not a round trip later. What is too old to fit is sent in blocks, each again only when its acknowledgement
// is overdue. Blocks that were only just written are repeated too, for inputs that fill a packet each.
#ifndef IDEM_REPLAY_STREAM_H
#define IDEM_REPLAY_STREAM_H

#include "replay/container.h"

#define STREAM_BLOCK 1024
#define STREAM_WINDOW 64    // blocks, counted from the first that is not whole
#define STREAM_MAX_PIECES 8 // in a beat
#define STREAM_REPEATS 4    // beats for which new bytes are sent, however many they are

struct stream_piece {
    uint64_t offset;
    struct span bytes;
};

// How much has arrived.
struct stream_receipt {
    uint64_t offset; // all before it
    uint64_t blocks; // bit n: the nth block after the one that the offset is in
};

// All zero is empty, for both ends.
struct stream_out {
    struct buffer bytes; // append to it to send
    size_t first;        // of those that are not acknowledged
    struct stream_receipt receipt;
    uint64_t due[STREAM_WINDOW];   // the beat for sending a block again, by its number modulo the window
    uint64_t ends[STREAM_REPEATS]; // of the stream in the last beats, by the beat modulo their number
};

struct stream_in {
    struct buffer bytes; // in order, and not yet read
    size_t awaited;      // how many the reader needs before it can go on
    uint64_t offset;     // of their end
    struct buffer early; // from there on, with gaps,
    struct buffer held;  // and for each of those, whether it has arrived
};

static inline size_t stream_backlog(const struct stream_out *out) {
    return out->bytes.size - out->first;
}

// At least one piece, which may be empty.
size_t idm_stream_next_pieces(struct stream_out *out, uint64_t beat, uint64_t patience,
                              struct stream_piece pieces[STREAM_MAX_PIECES]);

// Whether an honest other end could have sent these. The two functions after it take no others.
bool idm_stream_is_plausible(const struct stream_out *out, const struct stream_in *in,
                             struct stream_receipt receipt, struct stream_piece piece);

void idm_stream_acknowledge(struct stream_out *out, struct stream_receipt receipt);

// While the reader lags, it drops the piece, which will come again.
idem_status idm_stream_accept(struct stream_in *in, struct stream_piece piece,
                              const idem_allocator *allocator, idem_error *error);

struct stream_receipt idm_stream_receipt(const struct stream_in *in);

// Frees the bytes of both ends.
void idm_stream_free(struct stream_out *out, struct stream_in *in, const idem_allocator *allocator);

#endif
