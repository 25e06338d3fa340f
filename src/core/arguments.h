// Checks of the arguments that public functions of several layers take.
#ifndef IDEM_CORE_ARGUMENTS_H
#define IDEM_CORE_ARGUMENTS_H

#include "core/error.h"
#include "idem/geometry.h"

// A count that no array can have is most often a -1 that stood for a failure.
static inline bool fits_in_memory(size_t count, size_t item_size) {
    return count <= (size_t)PTRDIFF_MAX / item_size;
}

// For an array whose count has no limit of its own. An empty one may be null.
static inline idem_status require_array(const void *items, const char *name, size_t count,
                                        const char *count_name, size_t item_size, idem_error *error) {
    if (!fits_in_memory(count, item_size)) {
        return FAIL(error, IDEM_INVALID, "%s is %zu, more than memory can hold", count_name, count);
    }
    return count > 0 ? require(items, name, error) : IDEM_OK;
}

// Null is malloc's.
static inline idem_status require_allocator(const idem_allocator *allocator, const char *name,
                                            idem_error *error) {
    if (allocator && !allocator->allocate != !allocator->release) {
        return FAIL(error, IDEM_INVALID, "%s has only one of allocate and release", name);
    }
    return IDEM_OK;
}

static inline idem_status require_flat(int dimensions, int64_t z, const char *name, idem_error *error) {
    return dimensions == 2 && z != 0 ? FAIL(error, IDEM_INVALID, "%s.z is not 0, as it must be in 2D", name)
                                     : IDEM_OK;
}

// That a ball, a capsule, a cylinder or a box has no member that it does not use, and is of this dimension.
static inline idem_status require_plain_primitive(int dimensions, const idem_geometry *geometry,
                                                  const char *name, idem_error *error) {
    idem_vec3 extents = geometry->half_extents;
    bool is_box = geometry->kind == IDEM_BOX;
    const char *unused = geometry->asset                   ? "asset"
                         : is_box && geometry->radius != 0 ? "radius"
                         : (is_box || geometry->kind == IDEM_BALL) && geometry->half_length != 0
                             ? "half_length"
                         : !is_box && (extents.x != 0 || extents.y != 0 || extents.z != 0) ? "half_extents"
                                                                                           : NULL;
    if (unused) {
        return FAIL(error, IDEM_INVALID, "%s.%s is set, but its kind does not use it", name, unused);
    }
    if (is_box && (extents.z == 0) != (dimensions == 2)) {
        return FAIL(error, IDEM_INVALID, "%s.half_extents.z is %s, as in a box of the other dimension", name,
                    idm_show(extents.z).text);
    }
    return IDEM_OK;
}

#endif
