// For LD_PRELOAD with glibc: fails the allocation whose number is in FAILING_REQUEST. With 0, it counts them.
#include <errno.h>
#include <stdbool.h>
#include <stdio.h>
#include <stdlib.h>

void *system_malloc(size_t size) __asm__("__libc_malloc");
void *system_calloc(size_t count, size_t size) __asm__("__libc_calloc");
void *system_realloc(void *memory, size_t size) __asm__("__libc_realloc");

static _Atomic long requests;

static long failing_request(void) {
    const char *text = getenv("FAILING_REQUEST");
    return text ? strtol(text, NULL, 10) : 0;
}

static bool fails(void) {
    if (++requests != failing_request())
        return false;
    errno = ENOMEM;
    return true;
}

void *malloc(size_t size) {
    return fails() ? NULL : system_malloc(size);
}

void *calloc(size_t nmemb, size_t size) {
    return fails() ? NULL : system_calloc(nmemb, size);
}

void *realloc(void *ptr, size_t size) {
    return fails() ? NULL : system_realloc(ptr, size);
}

__attribute__((destructor)) static void print_count(void) {
    if (failing_request() == 0)
        (void)fprintf(stderr, "%ld\n", requests);
}
