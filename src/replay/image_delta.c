// Deltas between images. A delta is the hash of its base and then the new image's sections: those that did
// not change left empty, and tables combined with the base's by exclusive or, so that equal bytes are zero.
// Trees of assets hold only what the base lacks.
#include "replay/image.h"

#include "replay/image_trees.h"

#include <inttypes.h>

#define BASE_HASH_SIZE 8

// Walks through the base alongside the other image.
struct base_reader {
    struct span rest;
    struct section section;
};

// Finds the base's section with an id, or one of no width. Ids must come rising.
static idem_status seek(struct base_reader *base, uint32_t id, struct section *found, idem_error *error) {
    while (base->section.id < id && base->rest.size > 0) {
        TRY(idm_section_read(&base->rest, &base->section, error));
    }
    *found = base->section.id == id ? base->section : (struct section){0};
    return IDEM_OK;
}

static void xor_bytes(unsigned char *restrict to, const unsigned char *restrict from, size_t size) {
    size_t at = 0;
    for (; size - at >= 8; at += 8) {
        store_u64(to + at, load_u64(to + at) ^ load_u64(from + at));
    }
    for (; at < size; at++) {
        to[at] ^= from[at];
    }
}

// Appends a section combined with the base's, if that is a table of the same records. Twice undoes it.
static bool add_combined(struct buffer *out, const idem_allocator *allocator, struct section section,
                         struct section base) {
    unsigned char *planes = idm_section_add(out, allocator, section);
    if (!planes || section_size(&section) == 0) {
        return planes != NULL;
    }
    memcpy(planes, section.planes, section_size(&section));
    if (section.id < FIRST_ASSET_SECTION && section.width == base.width) {
        uint32_t shared = section.count < base.count ? section.count : base.count;
        for (size_t plane = 0; plane < section.width; plane++) {
            xor_bytes(planes + plane * section.count, base.planes + plane * base.count, shared);
        }
    }
    return true;
}

static bool sections_equal(const struct section *a, const struct section *b) {
    return a->width > 0 && a->width == b->width && a->count == b->count &&
           memcmp(a->planes, b->planes, section_size(a)) == 0;
}

enum direction { TO_DELTA, TO_IMAGE };

static idem_status convert_trees(enum direction direction, struct section base, struct section section,
                                 struct buffer *out, const idem_allocator *allocator, idem_error *error) {
    size_t start = out->size;
    if (!begin_trees(out, allocator)) {
        return FAIL_MEMORY(error);
    }
    struct span old = {base.planes, section_size(&base)}, trees = {section.planes, section.count};
    TRY(direction == TO_DELTA ? idm_trees_delta(old, trees, out, allocator, error)
                              : idm_trees_patch(old, trees, out, allocator, error));
    return end_trees(out, start) ? IDEM_OK : FAIL(error, IDEM_LIMIT, "the terrain takes more than 4 GiB");
}

static idem_status convert(enum direction direction, struct span base, struct span input, struct buffer *out,
                           const idem_allocator *allocator, idem_error *error) {
    struct base_reader reader = {.rest = base};
    struct section section = {0}, old, none = {0};
    while (input.size > 0) {
        TRY(idm_section_read(&input, &section, error));
        TRY(seek(&reader, section.id, &old, error));
        bool added = true;
        if (direction == TO_DELTA && sections_equal(&section, &old)) {
            added = add_combined(out, allocator, (struct section){.id = section.id}, none);
        } else if (section.id == TREES_SECTION && section.width == 1) {
            TRY(convert_trees(direction, old, section, out, allocator, error));
        } else if (section.width > 0) {
            added = add_combined(out, allocator, section, old);
        } else if (direction == TO_IMAGE && section.count == 0 && old.width > 0) {
            added = add_combined(out, allocator, old, none);
        } else {
            return FAIL(error, IDEM_DAMAGED, "section %" PRIu32 " has no bytes, here or in the base",
                        section.id);
        }
        if (!added) {
            return FAIL_MEMORY(error);
        }
    }
    return IDEM_OK;
}

static idem_status undo_on_failure(idem_status status, struct buffer *out, size_t start) {
    if (status != IDEM_OK) {
        out->size = start;
    }
    return status;
}

idem_status idm_image_delta(struct span base, struct span image, struct buffer *delta,
                            const idem_allocator *allocator, idem_error *error) {
    size_t start = delta->size;
    unsigned char *base_hash = buffer_extend(delta, allocator, BASE_HASH_SIZE);
    if (!base_hash) {
        return FAIL_MEMORY(error);
    }
    store_u64(base_hash, idm_hash_bytes(base.data, base.size));
    return undo_on_failure(convert(TO_DELTA, base, image, delta, allocator, error), delta, start);
}

idem_status idm_image_patch(struct span base, struct span delta, struct buffer *image,
                            const idem_allocator *allocator, idem_error *error) {
    if (delta.size < BASE_HASH_SIZE) {
        return FAIL(error, IDEM_DAMAGED, "the delta does not name its base");
    }
    uint64_t wanted = load_u64(delta.data), given = idm_hash_bytes(base.data, base.size);
    if (wanted != given) {
        return FAIL(error, IDEM_INVALID, "base is %016" PRIx64 ", but the delta was saved from %016" PRIx64,
                    given, wanted);
    }
    size_t start = image->size;
    struct span sections = {delta.data + BASE_HASH_SIZE, delta.size - BASE_HASH_SIZE};
    return undo_on_failure(convert(TO_IMAGE, base, sections, image, allocator, error), image, start);
}
