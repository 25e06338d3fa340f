// Caps on a test's memory and processor time.
#define _XOPEN_SOURCE 700
#include "limits/cap.h"

#include <criterion/criterion.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>

#ifdef __has_feature
#if __has_feature(address_sanitizer)
#define HAS_ASAN 1
#endif
#endif
#ifdef __SANITIZE_ADDRESS__
#define HAS_ASAN 1
#endif
#ifndef HAS_ASAN
#define HAS_ASAN 0
#endif

void cap_seconds(unsigned seconds) {
    rlim_t most = (rlim_t)seconds * (HAS_ASAN ? 10 : 1);
    cr_assert_eq(setrlimit(RLIMIT_CPU, &(struct rlimit){most, most}), 0);
}

void cap_address_space(uint64_t bytes) {
    cr_assert(HAS_ASAN || setrlimit(RLIMIT_AS, &(struct rlimit){bytes, bytes}) == 0);
}

static uint64_t held, most_held;

static void *allocate(void *context, size_t size) {
    (void)context;
    if (held + size > most_held) {
        return NULL;
    }
    held += size;
    return malloc(size);
}

static void release(void *context, void *memory, size_t size) {
    (void)context;
    held -= size;
    free(memory);
}

idem_allocator capped_allocator(uint64_t bytes) {
    most_held = bytes;
    return (idem_allocator){allocate, release, NULL};
}

static bool count_down(void *left) {
    return --*(long *)left <= 0;
}

idem_limits out_of_time_after(long *left) {
    return (idem_limits){.is_out_of_time = count_down, .context = left};
}

idem_world *world_of(idem_world_def def) {
    idem_world *world;
    idem_error error;
    cr_assert_eq(idem_world_create(&def, &world, &error), IDEM_OK, "%s", error.message);
    return world;
}

void expect_limit(idem_status status, const idem_error *error, const char *words, int line) {
    cr_expect(status == IDEM_LIMIT && error->status == IDEM_LIMIT && strstr(error->message, words),
              "line %d: %s, \"%s\", not a limit with \"%s\"", line, idem_status_name(status),
              status == IDEM_OK ? "" : error->message, words);
}
