// Packets: a recording's entries, compressed in runs. Each has a link, a checksum that depends on all the
// file before it, so none can be dropped, repeated or moved unnoticed.
#ifndef IDEM_REPLAY_PACKET_H
#define IDEM_REPLAY_PACKET_H

#include "idem/recording.h"
#include "replay/container.h"

// Where a packet begins, and the link of what is before it.
struct packet_place {
    uint64_t offset, link;
};

struct packet_place idm_first_packet_place(const unsigned char header[IDEM_FILE_HEADER_SIZE]);

// Makes a packet the whole of `out`, and moves `place` past it.
idem_status idm_packet_write(struct span entries, struct packet_place *place, struct buffer *out,
                             const idem_allocator *allocator, idem_error *error);

struct packet_reader {
    idem_reader file;
    const idem_allocator *allocator;
    const idem_limits *limits; // with no 0 left; may be null
    struct buffer packed;
    struct buffer entries; // of the packet that was read last
};

void idm_packet_reader_free(struct packet_reader *reader);

// The span must outlast the reader.
idem_reader idm_memory_reader(struct span *bytes);

idem_status idm_read_bytes(const idem_reader *file, uint64_t offset, void *bytes, size_t size,
                           idem_error *error);

// Reads the packet at `place` and moves that past it. If the file ends too soon, it is IDEM_UNFINISHED.
idem_status idm_packet_read(struct packet_reader *reader, struct packet_place *place, idem_error *error);

#endif
