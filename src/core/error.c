// Writing errors, and reading definition structs.
#include "core/error.h"

#include "core/check.h"
#include "idem/fx.h"

#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <string.h>

_Static_assert(sizeof(struct shown) >= IDEM_FX_TEXT_SIZE, "a number must fit");

const char *idem_version(void) {
    return IDEM_VERSION;
}

uint32_t idem_revision(void) {
    return IDEM_REVISION;
}

_Static_assert(sizeof(idem_status) == 4 && sizeof(bool) == 1, "the public structs assume these sizes");

const char *idem_status_name(idem_status status) {
    static const char *const names[] = {
        [IDEM_OK] = "ok",
        [IDEM_INVALID] = "invalid argument",
        [IDEM_STALE_HANDLE] = "stale handle",
        [IDEM_OUT_OF_MEMORY] = "out of memory",
        [IDEM_LIMIT] = "limit reached",
        [IDEM_WORLD_FAILED] = "world failed",
        [IDEM_DAMAGED] = "damaged",
        [IDEM_UNFINISHED] = "unfinished",
        [IDEM_UNSUPPORTED] = "unsupported",
        [IDEM_DIVERGED] = "diverged",
        [IDEM_IO] = "input or output failed",
        [IDEM_NO_ROOM] = "no room",
    };
    return (size_t)status < COUNT_OF(names) ? names[status] : "unknown status";
}

void idm_error_set(idem_error *error, idem_status status, const char *format, ...) {
    if (!error) {
        return;
    }
    idem_error written = {.status = status}; // apart, since an argument may be the old message
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(written.message, sizeof written.message, format, arguments);
    va_end(arguments);
    *error = written;
}

void idm_error_prefix(idem_error *error, const char *format, ...) {
    if (!error) {
        return;
    }
    char prefix[sizeof error->message];
    va_list arguments;
    va_start(arguments, format);
    vsnprintf(prefix, sizeof prefix, format, arguments);
    va_end(arguments);
    idm_error_set(error, error->status, "%s%s", prefix, error->message);
}

struct shown idm_show(idem_fx value) {
    struct shown shown;
    idem_fx_to_text(value, shown.text);
    return shown;
}

idem_status idm_require_range(idem_fx value, idem_fx low, idem_fx high, const char *name, idem_error *error) {
    if (value >= low && value <= high) {
        return IDEM_OK;
    }
    return FAIL(error, IDEM_INVALID, "%s is %s, outside %s to %s", name, idm_show(value).text,
                idm_show(low).text, idm_show(high).text);
}

idem_status idm_require_zeros(const uint64_t *reserved, size_t count, const char *name, idem_error *error) {
    for (size_t i = 0; i < count; i++) {
        if (reserved[i] != 0) {
            return FAIL(error, IDEM_INVALID, "%s.reserved is not zero", name);
        }
    }
    return IDEM_OK;
}

idem_status idm_def_read(void *defaults, size_t size, size_t first_size, const void *def, const char *name,
                         idem_error *error) {
    TRY(require(def, name, error));
    uint32_t given;
    memcpy(&given, def, sizeof given);
    if (given > size) {
        return FAIL(error, IDEM_INVALID,
                    "%s.size is %" PRIu32
                    ", not %zu: it is not initialised, or is from a later version than " IDEM_VERSION,
                    name, given, size);
    }
    if (given < first_size) {
        return FAIL(error, IDEM_INVALID,
                    "%s.size is %" PRIu32 ", not %zu: it must come from this library's init function", name,
                    given, size);
    }
    memcpy((char *)defaults + sizeof given, (const char *)def + sizeof given, given - sizeof given);
    return IDEM_OK;
}

void idm_def_write(void *def, size_t def_size, const void *filled, size_t size) {
    // A larger def keeps its size, to be refused: ignoring what a later version added would be a desync.
    uint32_t stated = (uint32_t)def_size;
    if (!def || stated < sizeof stated || stated != def_size) {
        return;
    }
    size_t written = def_size < size ? def_size : size;
    memcpy(def, filled, written);
    memset((char *)def + written, 0, def_size - written);
    memcpy(def, &stated, sizeof stated);
}
