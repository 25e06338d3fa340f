// Writing errors.
#ifndef IDEM_CORE_ERROR_H
#define IDEM_CORE_ERROR_H

#include "idem/types.h"

#if defined(__MINGW32__) && !defined(__clang__) // where "printf" means that of C89
#define PRINTF_LIKE(format_at) __attribute__((format(gnu_printf, format_at, (format_at) + 1)))
#elif defined(__GNUC__)
#define PRINTF_LIKE(format_at) __attribute__((format(printf, format_at, (format_at) + 1)))
#else
#define PRINTF_LIKE(format_at)
#endif

// Fills in the error, if there is one. Messages are in lower case, without a full stop, and begin with the
// argument at fault: "radius is -1, outside 0.005 to 125".
void idm_error_set(idem_error *error, idem_status status, const char *format, ...) PRINTF_LIKE(3);

// Sets the error and has the value of the status, for `return FAIL(...)`.
#define FAIL(error, status, ...) (idm_error_set(error, status, __VA_ARGS__), (idem_status)(status))
#define FAIL_MEMORY(error) FAIL(error, IDEM_OUT_OF_MEMORY, "out of memory")

// Returns from the function unless the call succeeds.
#define TRY(call) \
    do { \
        idem_status tried = (call); \
        if (tried != IDEM_OK) { \
            return tried; \
        } \
    } while (0)

// Puts the place of a failure in front of its message. The format brings its own separator: "body %u: ".
void idm_error_prefix(idem_error *error, const char *format, ...) PRINTF_LIKE(2);

// A number for a message: idm_show(x).text.
struct shown {
    char text[48];
};
struct shown idm_show(idem_fx value);

static inline idem_status require(const void *pointer, const char *name, idem_error *error) {
    return pointer ? IDEM_OK : FAIL(error, IDEM_INVALID, "%s is null", name);
}

idem_status idm_require_range(idem_fx value, idem_fx low, idem_fx high, const char *name, idem_error *error);

// Of the `reserved` member of the struct `name`, so that later versions can give it a meaning.
idem_status idm_require_zeros(const uint64_t *reserved, size_t count, const char *name, idem_error *error);

// Definition structs begin with their size, so that they can grow.

// Lays a caller's def over `defaults`, which is `size` bytes. `first_size` is its size in the first release.
idem_status idm_def_read(void *defaults, size_t size, size_t first_size, const void *def, const char *name,
                         idem_error *error);

// Writes as much of `filled` as the caller's def of `def_size` bytes has room for, and that size.
void idm_def_write(void *def, size_t def_size, const void *filled, size_t size);

#endif
