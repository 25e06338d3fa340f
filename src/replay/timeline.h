// The index of a recording: where its packets are, and the points of the timeline that survived.
#ifndef IDEM_REPLAY_TIMELINE_H
#define IDEM_REPLAY_TIMELINE_H

#include "replay/entry.h"
#include "replay/list.h"
#include "replay/packet.h"

struct entry_place {
    uint32_t packet, offset;
};

// A state with a recorded hash, and the entries that lead to it from the point before.
struct point {
    uint64_t hash;
    struct entry_place from; // of the first of those entries; its own is the last
    uint32_t steps;          // from the timeline's start to this state
    uint32_t commands;       // among those entries
    uint8_t kind;
};

// All zero but for the reader's file, allocator and limits is ready to be opened.
struct timeline {
    struct packet_reader reader;
    struct buffer packets; // of struct packet_place, and one more for the end of the last
    uint32_t packet_in_reader;
    struct buffer points; // the first has an image, and none is an ENTRY_RETURN
    uint32_t revision;
    bool is_finished;
    uint64_t commands, keyframes, abandoned_ticks;
};

// Reads the whole file.
idem_status idm_timeline_open(struct timeline *timeline, idem_error *error);
void idm_timeline_free(struct timeline *timeline);

// Reads the command or point at or after `place`, and moves that past it. It lasts until the next call.
idem_status idm_timeline_read(struct timeline *timeline, struct entry_place *place, struct entry *entry,
                              idem_error *error);

static inline uint32_t point_count(const struct timeline *timeline) {
    return (uint32_t)LIST_COUNT(timeline->points, struct point);
}

static inline struct point *point_at(const struct timeline *timeline, uint32_t index) {
    CHECK(index < point_count(timeline));
    return LIST_ITEMS(timeline->points, struct point) + index;
}

#endif
