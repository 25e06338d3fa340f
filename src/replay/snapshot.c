// Snapshots: an image or a delta, compressed, between a header and a checksum.
#include "core/arguments.h"
#include "dynamics/host_limits.h"
#include "replay/image.h"
#include "replay/section.h"

#define TRAILER_SIZE (SKIPPABLE_HEAD_SIZE + 8)

// The buffers of one call, freed together.
struct job {
    const idem_allocator *allocator;
    idem_error *error;
    uint64_t most_bytes;
    struct buffer base, image, delta, file;
    uint32_t revision; // of the file that was last unpacked
};

static idem_status finish(struct job *job, idem_status status) {
    idm_buffer_free(&job->base, job->allocator);
    idm_buffer_free(&job->image, job->allocator);
    idm_buffer_free(&job->delta, job->allocator);
    idm_buffer_free(&job->file, job->allocator);
    return status;
}

static void write_trailer(unsigned char trailer[TRAILER_SIZE], const unsigned char *file,
                          size_t size_before) {
    store_skippable_head(trailer, FRAME_CHECKSUM, TRAILER_SIZE - SKIPPABLE_HEAD_SIZE);
    store_u64(trailer + SKIPPABLE_HEAD_SIZE, idm_hash_bytes(file, size_before));
}

// Cuts an image after each long plane of its tables.
struct plane_cuts {
    struct cuts cuts;
    const unsigned char *image;
    struct span rest;
    struct section section;
    uint32_t planes_done;
};

static size_t next_plane_end(struct cuts *cuts) {
    struct plane_cuts *self = (struct plane_cuts *)cuts;
    struct section *section = &self->section;
    while (section->count < LEAST_CUT_BYTES || self->planes_done == section->width) {
        if (self->rest.size == 0 || idm_section_read(&self->rest, section, NULL) != IDEM_OK) {
            return 0;
        }
        self->planes_done = 0;
    }
    return (size_t)(section->planes - self->image) + (size_t)++self->planes_done * section->count;
}

static idem_status pack(struct job *job, const idem_world *world, idem_file_kind kind, struct span content,
                        idem_bytes *out) {
    struct plane_cuts planes = {.cuts = {next_plane_end}, .image = content.data, .rest = content};
    TRY(idm_compress_in_blocks(content, kind == IDEM_FILE_SNAPSHOT ? &planes.cuts : NULL, &job->file,
                               job->allocator, job->error));
    size_t size_before = IDEM_FILE_HEADER_SIZE + job->file.size, size = size_before + TRAILER_SIZE;
    unsigned char *file = idm_allocate(job->allocator, size);
    if (!file) {
        return FAIL_MEMORY(job->error);
    }
    idm_header_write(file, kind, idm_world_revision(world));
    memcpy(file + IDEM_FILE_HEADER_SIZE, job->file.data, job->file.size);
    write_trailer(file + size_before, file, size_before);
    *out = (idem_bytes){file, size, size, *job->allocator};
    return IDEM_OK;
}

static idem_status unpack(struct job *job, struct span file, idem_file_kind kind, struct buffer *content) {
    TRY(idm_header_read(file, kind, &job->revision, job->error));
    size_t size_before = file.size - TRAILER_SIZE;
    unsigned char trailer[TRAILER_SIZE];
    write_trailer(trailer, file.data, size_before);
    if (size_before < IDEM_FILE_HEADER_SIZE ||
        memcmp(file.data + size_before, trailer, SKIPPABLE_HEAD_SIZE) != 0) {
        return FAIL(job->error, IDEM_DAMAGED,
                    "the file does not end with a checksum: it is cut short or altered, at %zu bytes",
                    file.size);
    }
    if (memcmp(file.data + size_before, trailer, TRAILER_SIZE) != 0) {
        return FAIL(job->error, IDEM_DAMAGED, "the file does not match its checksum");
    }
    struct span packed = {file.data + IDEM_FILE_HEADER_SIZE, size_before - IDEM_FILE_HEADER_SIZE};
    return idm_decompress(packed, job->most_bytes, content, job->allocator, job->error);
}

static idem_status unpack_base(struct job *job, struct span base) {
    TRY(require_array(base.data, "base", base.size, "base_size", 1, job->error));
    idem_status status = unpack(job, base, IDEM_FILE_SNAPSHOT, &job->base);
    if (status != IDEM_OK) {
        idm_error_prefix(job->error, "base: ");
    }
    return status;
}

static idem_status save(struct job *job, const idem_world *world, idem_bytes *snapshot) {
    TRY(idm_image_write(world, &job->image, job->error));
    return pack(job, world, IDEM_FILE_SNAPSHOT, span_of(&job->image), snapshot);
}

static idem_status save_delta(struct job *job, const idem_world *world, struct span base, idem_bytes *delta) {
    TRY(unpack_base(job, base));
    TRY(idm_image_write(world, &job->image, job->error));
    TRY(idm_image_delta(span_of(&job->base), span_of(&job->image), &job->delta, job->allocator, job->error));
    return pack(job, world, IDEM_FILE_DELTA, span_of(&job->delta), delta);
}

static idem_status load(struct job *job, idem_world *world, struct span snapshot) {
    TRY(unpack(job, snapshot, IDEM_FILE_SNAPSHOT, &job->image));
    return idm_image_load(world, span_of(&job->image), job->revision, job->error);
}

static idem_status load_delta(struct job *job, idem_world *world, struct span base, struct span delta) {
    TRY(require_array(delta.data, "delta", delta.size, "delta_size", 1, job->error));
    TRY(unpack_base(job, base));
    TRY(unpack(job, delta, IDEM_FILE_DELTA, &job->delta));
    TRY(idm_image_patch(span_of(&job->base), span_of(&job->delta), &job->image, job->allocator, job->error));
    return idm_image_load(world, span_of(&job->image), job->revision, job->error);
}

static idem_status open_snapshot(struct job *job, struct span snapshot, idem_world **world) {
    TRY(unpack(job, snapshot, IDEM_FILE_SNAPSHOT, &job->image));
    return idm_image_open(span_of(&job->image), job->revision, job->allocator, world, job->error);
}

idem_status idem_world_save(const idem_world *world, idem_bytes *snapshot, idem_error *error) {
    TRY(require_sound(world, error));
    TRY(require(snapshot, "snapshot", error));
    struct job job = {.allocator = &world->store.allocator, .error = error};
    return finish(&job, save(&job, world, snapshot));
}

idem_status idem_world_save_delta(const idem_world *world, const void *base, size_t base_size,
                                  idem_bytes *delta, idem_error *error) {
    TRY(require_sound(world, error));
    TRY(require(delta, "delta", error));
    struct job job = {
        .allocator = &world->store.allocator, .error = error, .most_bytes = world->limits.bytes};
    return finish(&job, save_delta(&job, world, (struct span){base, base_size}, delta));
}

idem_status idem_world_load(idem_world *world, const void *bytes, size_t size) {
    TRY(require(world, "world", NULL));
    struct job job = {
        .allocator = &world->store.allocator, .error = &world->error, .most_bytes = world->limits.bytes};
    return finish(&job, load(&job, world, (struct span){bytes, size}));
}

idem_status idem_world_load_delta(idem_world *world, const void *base, size_t base_size, const void *delta,
                                  size_t delta_size) {
    TRY(require(world, "world", NULL));
    struct job job = {
        .allocator = &world->store.allocator, .error = &world->error, .most_bytes = world->limits.bytes};
    return finish(&job,
                  load_delta(&job, world, (struct span){base, base_size}, (struct span){delta, delta_size}));
}

idem_status idem_world_open(const void *bytes, size_t size, const idem_allocator *allocator,
                            idem_world **world, idem_error *error) {
    TRY(require(world, "world", error));
    TRY(require_allocator(allocator, "allocator", error));
    struct job job = {.allocator = allocator,
                      .error = error,
                      .most_bytes = idm_limits_in_force(&(idem_limits){0}, NULL).bytes};
    return finish(&job, open_snapshot(&job, (struct span){bytes, size}, world));
}

void idem_bytes_free(idem_bytes *bytes) {
    if (bytes) {
        idm_release(&bytes->allocator, bytes->data, bytes->capacity);
        *bytes = (idem_bytes){0};
    }
}
