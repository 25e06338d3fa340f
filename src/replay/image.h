// Images: the canonical, uncompressed bytes of a world's state. Equal states have equal images, on every
// host.
//
// Functions that write to a buffer append to it, and leave its size alone when they fail. What they read must
// not lie in that buffer.
#ifndef IDEM_REPLAY_IMAGE_H
#define IDEM_REPLAY_IMAGE_H

#include "dynamics/world.h"
#include "replay/container.h"

// The buffer is of the world's allocator. It refuses a failed world.
idem_status idm_image_write(const idem_world *world, struct buffer *image, idem_error *error);

// Writes how one image differs from another. It is small only once compressed.
idem_status idm_image_delta(struct span base, struct span image, struct buffer *delta,
                            const idem_allocator *allocator, idem_error *error);

// The reverse. Both are untrusted; a delta from another base is IDEM_INVALID.
idem_status idm_image_patch(struct span base, struct span delta, struct buffer *image,
                            const idem_allocator *allocator, idem_error *error);

// Replaces a world's state with an untrusted image and calls idm_replay_replaced, or changes nothing.
// `revision` is that of the file's header: an image of another is damaged.
idem_status idm_image_load(idem_world *world, struct span image, uint32_t revision, idem_error *error);

// The same into a new world. The allocator may be null.
idem_status idm_image_open(struct span image, uint32_t revision, const idem_allocator *allocator,
                           idem_world **world, idem_error *error);

// The simulation revision that a world runs.
uint32_t idm_world_revision(const idem_world *world);

#endif
