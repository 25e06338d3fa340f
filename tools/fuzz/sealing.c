// Makes files of plain contents, after docs/formats.md, and takes them apart. Its zstd frames hold their
// bytes as they are, which costs next to nothing.
#include "core/store.h"
#include "fuzz.h"
#include "replay/image.h"
#include "replay/run_format.h"

#include <zstd.h>

enum { MOST_IN_BLOCK = 1 << 17, PACKET_HEAD_SIZE = 28, LINKED_SIZE = 20 };

static void append_frame(struct bytes *out, struct bytes content) {
    enum { ONE_SEGMENT_OF_STATED_SIZE = 0xA0 };
    append_number(out, ZSTD_MAGICNUMBER | (uint64_t)ONE_SEGMENT_OF_STATED_SIZE << 32, 5);
    append_number(out, content.size, 4);
    do {
        size_t size = content.size < MOST_IN_BLOCK ? content.size : MOST_IN_BLOCK;
        append_number(out, size << 3 | (size == content.size), 3);
        append(out, lend(content.data, size));
        content = bytes_from(content, size);
    } while (content.size > 0);
}

static void append_unpacked(struct bytes *out, struct bytes frame) {
    struct bytes content = {.size = (size_t)ZSTD_getFrameContentSize(frame.data, frame.size)};
    content.data = malloc(content.size);
    EXPECT(ZSTD_decompress(content.data, content.size, frame.data, frame.size) == content.size, "");
    append(out, content);
    free(content.data);
}

static struct bytes header_of(idem_file_kind kind) {
    unsigned char header[IDEM_FILE_HEADER_SIZE];
    idm_header_write(header, kind, IDEM_REVISION);
    return copy_of(lend(header, sizeof header));
}

static uint64_t skippable_head(uint32_t frame, uint64_t size) {
    return (SKIPPABLE_MAGIC + frame) | size << 32;
}

struct bytes seal_state(idem_file_kind kind, struct bytes content) {
    struct bytes file = header_of(kind);
    append_frame(&file, content);
    uint64_t checksum = idm_hash_bytes(file.data, file.size);
    append_number(&file, skippable_head(FRAME_CHECKSUM, sizeof checksum), SKIPPABLE_HEAD_SIZE);
    append_number(&file, checksum, sizeof checksum);
    return file;
}

static void append_packet(struct bytes *file, struct bytes entries, uint64_t *link) {
    struct bytes frame = {0};
    append_frame(&frame, entries);
    unsigned char head[PACKET_HEAD_SIZE];
    store_u64(head, skippable_head(FRAME_PACKET, PACKET_HEAD_SIZE - SKIPPABLE_HEAD_SIZE));
    store_u32(head + SKIPPABLE_HEAD_SIZE, (uint32_t)frame.size);
    store_u64(head + SKIPPABLE_HEAD_SIZE + 4, idm_hash_bytes(frame.data, frame.size));
    store_u64(head + LINKED_SIZE, *link);
    *link = idm_hash_bytes(head, sizeof head);
    store_u64(head + LINKED_SIZE, *link);
    append(file, lend(head, sizeof head));
    append(file, frame);
    free(frame.data);
}

// A run's keyframes are packed twice. Bytes after the last whole entry stay, so that entries are cut too.
struct bytes seal_entries(idem_file_kind kind, struct bytes entries) {
    struct bytes file = header_of(kind), packet = {0};
    uint64_t link = idm_hash_bytes(file.data, file.size);
    for (struct piece piece; take_piece(&entries, &piece);) {
        if (piece.kind == END_OF_PACKET) {
            append_packet(&file, packet, &link);
            packet.size = 0;
        } else if (piece.kind == RUN_KEYFRAME) {
            struct bytes frame = {0};
            append_frame(&frame, piece.body);
            append_piece(&packet, piece.kind, frame);
            free(frame.data);
        } else {
            append_piece(&packet, piece.kind, piece.body);
        }
    }
    append(&packet, entries);
    if (packet.size > 0) {
        append_packet(&file, packet, &link);
    }
    free(packet.data);
    return file;
}

struct bytes unseal_packets(struct bytes packets) {
    struct bytes entries = {0};
    while (packets.size > 0) {
        struct bytes frame =
            lend(packets.data + PACKET_HEAD_SIZE, load_u32(packets.data + SKIPPABLE_HEAD_SIZE));
        struct bytes content = {0};
        append_unpacked(&content, frame);
        struct bytes rest = content;
        for (struct piece piece; take_piece(&rest, &piece);) {
            struct bytes body = {0};
            (piece.kind == RUN_KEYFRAME ? append_unpacked : append)(&body, piece.body);
            append_piece(&entries, piece.kind, body);
            free(body.data);
        }
        free(content.data);
        append_piece(&entries, END_OF_PACKET, lend("", 0));
        packets = bytes_from(packets, PACKET_HEAD_SIZE + frame.size);
    }
    return entries;
}

struct bytes image_of(const idem_world *world) {
    struct buffer image = {0};
    EXPECT_OK(idm_image_write(world, &image, NULL));
    return (struct bytes){image.data, image.size};
}

idem_world *world_of(struct bytes image, const idem_allocator *allocator) {
    struct bytes file = seal_state(IDEM_FILE_SNAPSHOT, image);
    idem_world *world = NULL;
    idem_error error = {0};
    accepted(idem_world_open(file.data, file.size, allocator, &world, &error), &error);
    free(file.data);
    return world;
}
