// Writing and reading the packets of a recording.
#include "replay/packet.h"

#include "core/error.h"
#include "core/store.h"
#include "dynamics/host_limits.h"

#include <inttypes.h>
#include <string.h>

// A packet's head is a skippable frame. The link covers the size, which tells damage from a cut.
enum { AT_PACKED_SIZE = 8, AT_PACKED_HASH = 12, AT_LINK = 20, HEAD_SIZE = 28 };

struct packet_place idm_first_packet_place(const unsigned char header[IDEM_FILE_HEADER_SIZE]) {
    return (struct packet_place){IDEM_FILE_HEADER_SIZE, idm_hash_bytes(header, IDEM_FILE_HEADER_SIZE)};
}

static uint64_t link_of(const unsigned char head[HEAD_SIZE], uint64_t previous_link) {
    unsigned char linked[HEAD_SIZE];
    memcpy(linked, head, AT_LINK);
    store_u64(linked + AT_LINK, previous_link);
    return idm_hash_bytes(linked, sizeof linked);
}

idem_status idm_packet_write(struct span entries, struct packet_place *place, struct buffer *out,
                             const idem_allocator *allocator, idem_error *error) {
    out->size = 0;
    if (!buffer_extend(out, allocator, HEAD_SIZE)) {
        return FAIL_MEMORY(error);
    }
    TRY(idm_compress(entries, out, allocator, error));
    unsigned char *head = out->data;
    store_skippable_head(head, FRAME_PACKET, HEAD_SIZE - SKIPPABLE_HEAD_SIZE);
    store_u32(head + AT_PACKED_SIZE, (uint32_t)(out->size - HEAD_SIZE));
    store_u64(head + AT_PACKED_HASH, idm_hash_bytes(head + HEAD_SIZE, out->size - HEAD_SIZE));
    *place = (struct packet_place){place->offset + out->size, link_of(head, place->link)};
    store_u64(head + AT_LINK, place->link);
    return IDEM_OK;
}

void idm_packet_reader_free(struct packet_reader *reader) {
    idm_buffer_free(&reader->packed, reader->allocator);
    idm_buffer_free(&reader->entries, reader->allocator);
}

static bool read_memory(void *context, uint64_t offset, void *bytes, size_t size) {
    memcpy(bytes, ((const struct span *)context)->data + (size_t)offset, size);
    return true;
}

idem_reader idm_memory_reader(struct span *bytes) {
    return (idem_reader){read_memory, bytes, bytes->size};
}

idem_status idm_read_bytes(const idem_reader *file, uint64_t offset, void *bytes, size_t size,
                           idem_error *error) {
    if (size > 0 && !file->read(file->context, offset, bytes, size)) {
        return FAIL(error, IDEM_IO, "the reader failed to give %zu bytes from byte %" PRIu64, size, offset);
    }
    return IDEM_OK;
}

static idem_status read_head(const idem_reader *file, struct packet_place place,
                             unsigned char head[HEAD_SIZE], idem_error *error) {
    uint64_t left = file->size - place.offset;
    size_t size = left < HEAD_SIZE ? (size_t)left : HEAD_SIZE;
    TRY(idm_read_bytes(file, place.offset, head, size, error));
    unsigned char model[SKIPPABLE_HEAD_SIZE];
    store_skippable_head(model, FRAME_PACKET, HEAD_SIZE - SKIPPABLE_HEAD_SIZE);
    if (memcmp(head, model, size < sizeof model ? size : sizeof model) != 0 ||
        (size == HEAD_SIZE && load_u64(head + AT_LINK) != link_of(head, place.link))) {
        return FAIL(error, IDEM_DAMAGED, "the frame at byte %" PRIu64 " is altered, or out of its place",
                    place.offset);
    }
    if (size < HEAD_SIZE || load_u32(head + AT_PACKED_SIZE) > left - HEAD_SIZE) {
        return FAIL(error, IDEM_UNFINISHED, "the recording is unfinished: it stops at byte %" PRIu64,
                    file->size);
    }
    return IDEM_OK;
}

idem_status idm_packet_read(struct packet_reader *reader, struct packet_place *place, idem_error *error) {
    reader->entries.size = 0;
    TRY(reader->limits ? limit_time(reader->limits, error) : IDEM_OK);
    unsigned char head[HEAD_SIZE] = {0};
    TRY(read_head(&reader->file, *place, head, error));
    uint32_t size = load_u32(head + AT_PACKED_SIZE);
    uint64_t offset = place->offset + HEAD_SIZE;
    if (!idm_buffer_reserve(&reader->packed, reader->allocator, size > 0 ? size : 1)) {
        return FAIL_MEMORY(error);
    }
    TRY(idm_read_bytes(&reader->file, offset, reader->packed.data, size, error));
    if (idm_hash_bytes(reader->packed.data, size) != load_u64(head + AT_PACKED_HASH)) {
        return FAIL(error, IDEM_DAMAGED, "the frame at byte %" PRIu64 " does not match its checksum", offset);
    }
    TRY(idm_decompress((struct span){reader->packed.data, size},
                       reader->limits ? reader->limits->bytes : UINT64_MAX, &reader->entries,
                       reader->allocator, error));
    *place = (struct packet_place){offset + size, load_u64(head + AT_LINK)};
    return IDEM_OK;
}
