// Keeping a level's keyframes, and turning them into images and back.
#include "replay/keyframes.h"

#include "dynamics/host_limits.h"

struct keyframe_place {
    uint64_t tick;
    size_t end; // of its bytes
};

static struct keyframe_place place_of(const struct keyframes *keyframes, size_t number) {
    CHECK(number <= idm_keyframe_count(keyframes));
    return number > 0 ? LIST_ITEMS(keyframes->places, struct keyframe_place)[number - 1]
                      : (struct keyframe_place){0, 0};
}

size_t idm_keyframe_count(const struct keyframes *keyframes) {
    return LIST_COUNT(keyframes->places, struct keyframe_place);
}

uint64_t idm_keyframe_tick(const struct keyframes *keyframes, size_t number) {
    return place_of(keyframes, number).tick;
}

struct span idm_keyframe_bytes(const struct keyframes *keyframes, size_t number) {
    size_t from = place_of(keyframes, number - 1).end;
    return (struct span){keyframes->bytes.data + from, place_of(keyframes, number).end - from};
}

size_t idm_keyframe_before(const struct keyframes *keyframes, uint64_t tick) {
    size_t low = 0;
    for (size_t high = idm_keyframe_count(keyframes); low < high;) {
        size_t middle = high - (high - low) / 2;
        if (place_of(keyframes, middle).tick <= tick) {
            low = middle;
        } else {
            high = middle - 1;
        }
    }
    return low;
}

idem_status idm_keyframes_add(struct keyframes *keyframes, uint64_t tick, struct span packed,
                              const idem_allocator *allocator, idem_error *error) {
    TRY(list_append(&keyframes->bytes, allocator, packed.data, packed.size, error));
    struct keyframe_place place = {tick, keyframes->bytes.size};
    return list_append(&keyframes->places, allocator, &place, sizeof place, error);
}

void idm_keyframes_rewind(struct keyframes *keyframes, uint64_t tick) {
    size_t kept = idm_keyframe_before(keyframes, tick);
    keyframes->bytes.size = place_of(keyframes, kept).end;
    keyframes->places.size = kept * sizeof(struct keyframe_place);
}

void idm_keyframes_free(struct keyframes *keyframes, const idem_allocator *allocator) {
    idm_buffer_free(&keyframes->places, allocator);
    idm_buffer_free(&keyframes->bytes, allocator);
}

idem_status idm_chain_start(struct keyframe_chain *chain, const idem_world *world, idem_error *error) {
    idm_chain_free(chain);
    chain->allocator = world->store.allocator;
    chain->limits = world->limits;
    return idm_image_write(world, &chain->start, error);
}

static struct span present_image(const struct keyframe_chain *chain) {
    return span_of(chain->number > 0 ? &chain->image : &chain->start);
}

static idem_status follow(struct keyframe_chain *chain, const struct keyframes *keyframes,
                          idem_error *error) {
    chain->delta.size = chain->spare.size = 0;
    TRY(limit_time(&chain->limits, error));
    TRY(idm_decompress(idm_keyframe_bytes(keyframes, chain->number + 1), chain->limits.bytes, &chain->delta,
                       &chain->allocator, error));
    TRY(idm_image_patch(present_image(chain), span_of(&chain->delta), &chain->spare, &chain->allocator,
                        error));
    TRY(idm_limit_bytes(chain->spare.size, chain->limits.bytes, error));
    struct buffer former = chain->image;
    chain->image = chain->spare;
    chain->spare = former;
    chain->number++;
    return IDEM_OK;
}

idem_status idm_chain_reach(struct keyframe_chain *chain, const struct keyframes *keyframes, size_t number,
                            struct span *image, idem_error *error) {
    if (number < chain->number) {
        chain->number = 0;
    }
    while (chain->number < number) {
        idem_error cause;
        idem_status status = follow(chain, keyframes, &cause);
        if (status == IDEM_LIMIT) {
            return FAIL(error, status, "a keyframe: %s", cause.message);
        }
        if (status != IDEM_OK) {
            return status == IDEM_OUT_OF_MEMORY
                       ? FAIL_MEMORY(error)
                       : FAIL(error, IDEM_DIVERGED, "a keyframe does not follow from the one before: %s",
                              cause.message);
        }
    }
    *image = present_image(chain);
    return IDEM_OK;
}

// Reaches a keyframe, and leaves the world's image in `spare`.
static idem_status set_beside(struct keyframe_chain *chain, const struct keyframes *keyframes, size_t number,
                              const idem_world *world, struct span *image, idem_error *error) {
    TRY(idm_chain_reach(chain, keyframes, number, image, error));
    struct buffer written = {0}; // a recorder may be shown a world with another allocator than the chain's
    idem_status status = idm_image_write(world, &written, error);
    chain->spare.size = 0;
    if (status == IDEM_OK) {
        status = list_append(&chain->spare, &chain->allocator, written.data, written.size, error);
    }
    idm_buffer_free(&written, &world->store.allocator);
    return status;
}

idem_status idm_chain_compare(struct keyframe_chain *chain, const struct keyframes *keyframes, size_t number,
                              const idem_world *world, idem_error *error) {
    struct span image;
    TRY(set_beside(chain, keyframes, number, world, &image, error));
    if (image.size != chain->spare.size || memcmp(image.data, chain->spare.data, image.size) != 0) {
        return FAIL(error, IDEM_DIVERGED, "the keyframe is not the state that was recomputed");
    }
    return IDEM_OK;
}

idem_status idm_chain_pack(struct keyframe_chain *chain, const struct keyframes *keyframes,
                           const idem_world *world, struct span *packed, idem_error *error) {
    struct span base;
    TRY(set_beside(chain, keyframes, idm_keyframe_count(keyframes), world, &base, error));
    chain->delta.size = 0;
    TRY(idm_image_delta(base, span_of(&chain->spare), &chain->delta, &chain->allocator, error));
    chain->spare.size = 0;
    TRY(idm_compress(span_of(&chain->delta), &chain->spare, &chain->allocator, error));
    *packed = span_of(&chain->spare);
    return IDEM_OK;
}

void idm_chain_free(struct keyframe_chain *chain) {
    idm_buffer_free(&chain->start, &chain->allocator);
    idm_buffer_free(&chain->image, &chain->allocator);
    idm_buffer_free(&chain->spare, &chain->allocator);
    idm_buffer_free(&chain->delta, &chain->allocator);
    chain->number = 0;
}
