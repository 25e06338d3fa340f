// Indexing a recording, and tracing the timeline that survived back from its end.
#include "replay/timeline.h"

#include <inttypes.h>

static uint32_t place_count(const struct timeline *timeline) {
    return (uint32_t)LIST_COUNT(timeline->packets, struct packet_place);
}

static struct packet_place place_at(const struct timeline *timeline, uint32_t index) {
    CHECK(index < place_count(timeline));
    return LIST_ITEMS(timeline->packets, struct packet_place)[index];
}

struct scan {
    struct timeline *timeline;
    const idem_limits *limits;
    uint64_t unpacked, ticks;
    struct point next; // as much as is known of the coming point
};

static idem_status append(const struct scan *scan, struct buffer *list, const void *item, size_t size,
                          idem_error *error) {
    if (list->size + size > scan->limits->bytes || list->size / size >= NO_INDEX - 1) {
        return FAIL(error, IDEM_LIMIT, "limits.bytes is %" PRIu64 ", and the recording's index takes more",
                    scan->limits->bytes);
    }
    return list_append(list, scan->timeline->reader.allocator, item, size, error);
}

static idem_status limit_commands(const idem_limits *limits, uint64_t count, idem_error *error) {
    return count <= limits->commands
               ? IDEM_OK
               : FAIL(error, IDEM_LIMIT, "limits.commands is %" PRIu32 ", and a tick has more",
                      limits->commands);
}

static idem_status count_entry(struct scan *scan, unsigned kind, idem_error *error) {
    if (kind == ENTRY_STEP && scan->ticks++ == scan->limits->ticks) {
        return FAIL(error, IDEM_LIMIT, "limits.ticks is %" PRIu64 ", and the recording has more",
                    scan->limits->ticks);
    }
    return kind == ENTRY_COMMAND ? limit_commands(scan->limits, (uint64_t)scan->next.commands + 1, error)
                                 : IDEM_OK;
}

// It is played a frame at a time, so a long recording may unpack to more than limits.bytes. A small one may
// not.
static idem_status count_frame(struct scan *scan, uint64_t file_bytes, idem_error *error) {
    scan->unpacked += scan->timeline->reader.entries.size;
    if (scan->unpacked > scan->limits->bytes &&
        (scan->unpacked - scan->limits->bytes) / MAX_PACKING_RATIO > file_bytes) {
        return FAIL(error, IDEM_LIMIT,
                    "limits.bytes is %" PRIu64 ", and the recording's first %" PRIu64
                    " bytes unpack to %" PRIu64,
                    scan->limits->bytes, file_bytes, scan->unpacked);
    }
    return IDEM_OK;
}

static idem_status scan_entry(struct scan *scan, const struct entry *entry, struct entry_place place,
                              idem_error *error) {
    struct timeline *timeline = scan->timeline;
    if (timeline->is_finished) {
        return FAIL(error, IDEM_DAMAGED, "an entry follows the end mark");
    }
    if (entry->kind >= FIRST_OPTIONAL_ENTRY) {
        return IDEM_OK;
    }
    if (point_count(timeline) == 0 && entry->kind != ENTRY_SNAPSHOT) {
        return FAIL(error, IDEM_DAMAGED, "the recording does not begin with a state");
    }
    TRY(count_entry(scan, entry->kind, error));
    if (scan->next.commands == 0 || is_jump(entry->kind)) { // a jump abandons the commands before it
        scan->next = (struct point){.from = place};
    }
    if (entry->kind == ENTRY_COMMAND) {
        scan->next.commands++;
        return IDEM_OK;
    }
    if (scan->next.commands > 0 && (entry->kind == ENTRY_KEYFRAME || entry->kind == ENTRY_END)) {
        return FAIL(error, IDEM_DAMAGED, "a keyframe or the end mark follows a command");
    }
    struct point point = scan->next;
    point.hash = entry->hash;
    point.kind = (uint8_t)entry->kind;
    scan->next.commands = 0;
    timeline->is_finished = entry->kind == ENTRY_END;
    return append(scan, &timeline->points, &point, sizeof point, error);
}

static idem_status scan_packet(struct scan *scan, uint32_t packet, idem_error *error) {
    struct span whole = span_of(&scan->timeline->reader.entries);
    if (whole.size == 0 || (uint32_t)whole.size != whole.size) {
        return FAIL(error, IDEM_DAMAGED, "a frame is empty, or holds 4 GiB or more");
    }
    for (struct span rest = whole; rest.size > 0;) {
        struct entry_place place = {packet, (uint32_t)(whole.size - rest.size)};
        struct entry entry;
        TRY(idm_entry_read(&rest, &entry, error));
        TRY(scan_entry(scan, &entry, place, error));
    }
    return IDEM_OK;
}

static idem_status scan_packets(struct scan *scan, struct packet_place place, idem_error *error) {
    struct timeline *timeline = scan->timeline;
    TRY(append(scan, &timeline->packets, &place, sizeof place, error));
    while (!timeline->is_finished) { // each packet takes some of the file
        idem_error cause;
        idem_status status = idm_packet_read(&timeline->reader, &place, &cause);
        if (status == IDEM_UNFINISHED && point_count(timeline) > 0) {
            return IDEM_OK;
        }
        if (status != IDEM_OK) {
            return FAIL(error, status, "%s", cause.message);
        }
        TRY(count_frame(scan, place.offset, error));
        TRY(scan_packet(scan, place_count(timeline) - 1, error));
        TRY(append(scan, &timeline->packets, &place, sizeof place, error));
    }
    if (place.offset != timeline->reader.file.size) {
        return FAIL(error, IDEM_DAMAGED, "stray bytes follow the end mark, from byte %" PRIu64, place.offset);
    }
    return IDEM_OK;
}

// The point that the one at `index` follows from, or NO_INDEX. A trace only ever moves back, so all its
// searches together pass each point once.
static uint32_t point_before(const struct timeline *timeline, uint32_t index) {
    const struct point *point = point_at(timeline, index);
    for (uint32_t before = index; before-- > 0;) {
        if (!is_jump(point->kind) || point_at(timeline, before)->hash == point->hash) {
            return before;
        }
    }
    return NO_INDEX;
}

// Gathers the survivors at the end of the list, where no later search looks, and sets `first` to the
// earliest.
static idem_status trace(struct timeline *timeline, uint32_t *first, idem_error *error) {
    *first = point_count(timeline);
    for (uint32_t index = *first - 1; index != NO_INDEX;) {
        struct point point = *point_at(timeline, index);
        index = point_before(timeline, index);
        if (point.kind != ENTRY_RETURN) {
            *point_at(timeline, --*first) = point;
        } else if (index == NO_INDEX) {
            return FAIL(error, IDEM_DAMAGED, "the recording returns to a state that it never had");
        }
    }
    return IDEM_OK;
}

static idem_status keep_survivors(struct timeline *timeline, idem_error *error) {
    uint32_t count = point_count(timeline);
    uint32_t all_steps = 0;
    for (uint32_t index = 0; index < count; index++) {
        all_steps += point_at(timeline, index)->kind == ENTRY_STEP ? 1 : 0;
    }
    uint32_t first;
    TRY(trace(timeline, &first, error));
    uint32_t steps = 0;
    uint64_t in_tick = 0;
    for (uint32_t index = first; index < count; index++) {
        struct point point = *point_at(timeline, index);
        in_tick += point.commands;
        TRY(limit_commands(timeline->reader.limits, in_tick, error));
        in_tick = point.kind == ENTRY_STEP ? 0 : in_tick;
        steps += point.kind == ENTRY_STEP ? 1 : 0;
        point.steps = steps;
        timeline->commands += point.commands;
        timeline->keyframes += index > first && has_image(point.kind) ? 1 : 0;
        *point_at(timeline, index - first) = point;
    }
    timeline->points.size = (count - first) * sizeof(struct point);
    timeline->abandoned_ticks = all_steps - steps;
    return IDEM_OK;
}

idem_status idm_timeline_open(struct timeline *timeline, idem_error *error) {
    const idem_reader *file = &timeline->reader.file;
    unsigned char header[IDEM_FILE_HEADER_SIZE];
    size_t size = file->size < sizeof header ? (size_t)file->size : sizeof header;
    TRY(idm_read_bytes(file, 0, header, size, error));
    TRY(idm_header_read((struct span){header, size}, IDEM_FILE_RECORDING, &timeline->revision, error));

    timeline->packet_in_reader = NO_INDEX;
    struct scan scan = {.timeline = timeline, .limits = timeline->reader.limits};
    TRY(scan_packets(&scan, idm_first_packet_place(header), error));
    return keep_survivors(timeline, error);
}

void idm_timeline_free(struct timeline *timeline) {
    const idem_allocator *allocator = timeline->reader.allocator;
    idm_packet_reader_free(&timeline->reader);
    idm_buffer_free(&timeline->packets, allocator);
    idm_buffer_free(&timeline->points, allocator);
}

static idem_status fail_changed(idem_error *error) {
    return FAIL(error, IDEM_DAMAGED, "the file has changed since it was opened");
}

static idem_status load_packet(struct timeline *timeline, uint32_t packet, idem_error *error) {
    if (packet == timeline->packet_in_reader) {
        return IDEM_OK;
    }
    if (packet + 1 >= place_count(timeline)) {
        return fail_changed(error);
    }
    timeline->packet_in_reader = NO_INDEX;
    struct packet_place place = place_at(timeline, packet);
    TRY(idm_packet_read(&timeline->reader, &place, error));
    if (place.link != place_at(timeline, packet + 1).link) {
        return fail_changed(error);
    }
    timeline->packet_in_reader = packet;
    return IDEM_OK;
}

idem_status idm_timeline_read(struct timeline *timeline, struct entry_place *place, struct entry *entry,
                              idem_error *error) {
    do {
        TRY(load_packet(timeline, place->packet, error));
        struct span whole = span_of(&timeline->reader.entries);
        if (place->offset >= whole.size) {
            return fail_changed(error);
        }
        struct span rest = {whole.data + place->offset, whole.size - place->offset};
        TRY(idm_entry_read(&rest, entry, error));
        *place = rest.size > 0 ? (struct entry_place){place->packet, (uint32_t)(whole.size - rest.size)}
                               : (struct entry_place){place->packet + 1, 0};
    } while (entry->kind >= FIRST_OPTIONAL_ENTRY);
    return IDEM_OK;
}
