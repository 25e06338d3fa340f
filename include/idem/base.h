// Versions, errors and memory: what every other header builds on.
//
// A struct that begins with `size` may grow in later versions: fill it with its init function, or with the
// inline function beside that. In one that the library lends, `size` is the library's. All others never
// change. docs/conventions.md has the rest of what holds throughout.
#ifndef IDEM_BASE_H
#define IDEM_BASE_H

#include <stdbool.h>
#include <stddef.h>
#include <stdint.h>

// These three serve the headers, and are not for games.
#ifdef __cplusplus
#define IDEM_BEGIN_C extern "C" {
#define IDEM_END_C }
#define IDEM_LITERAL(type, ...) (type{__VA_ARGS__})
#else
#define IDEM_BEGIN_C
#define IDEM_END_C
#define IDEM_LITERAL(type, ...) ((type){__VA_ARGS__})
#endif

// Only functions are exported, so a program that uses the DLL defines nothing.
#if defined(_WIN32) && defined(IDEM_BUILDING_DLL)
#define IDEM_API __declspec(dllexport)
#elif defined(__GNUC__) && !defined(_WIN32)
#define IDEM_API __attribute__((visibility("default")))
#else
#define IDEM_API
#endif

IDEM_BEGIN_C

#define IDEM_VERSION "0.1.0"
#define IDEM_FORMAT_VERSION 1 // the bytes of snapshots and recordings
#define IDEM_REVISION 1       // the newest simulation revision: the results

// Those of the library that is linked, which may be newer than these headers.
IDEM_API const char *idem_version(void);
IDEM_API uint32_t idem_revision(void);

typedef enum idem_status {
    IDEM_OK = 0,
    IDEM_INVALID = 1,       // an argument is null, out of range or of the other dimension
    IDEM_STALE_HANDLE = 2,  // a handle is null, or its object was destroyed
    IDEM_OUT_OF_MEMORY = 3, //
    IDEM_LIMIT = 4,         // a limit of the world or of a reader was met
    IDEM_WORLD_FAILED = 5,  // an earlier step failed: restore, load or destroy the world
    IDEM_DAMAGED = 6,       // bytes are not a whole and valid file
    IDEM_UNFINISHED = 7,    // a recording stops before its end mark
    IDEM_UNSUPPORTED = 8,   // a format version, revision or instruction set that this build lacks
    IDEM_DIVERGED = 9,      // a replay did not reach the recorded state
    IDEM_IO = 10,           // the caller's reader or writer failed
    IDEM_NO_ROOM = 11       // a character's new shape does not fit where it is
} idem_status;

// A short constant name, such as "out of memory".
IDEM_API const char *idem_status_name(idem_status status);

// Why a call was refused. A refused call changes nothing.
//
// Calls that change a world leave their error in it (see idem_world_error). All others take an
// `idem_error *` as their last argument, which may be null and is written only on failure.
typedef struct idem_error {
    idem_status status;
    char message[252];
} idem_error;

// Where memory comes from. All zero, or a null pointer to one, means malloc and free. Blocks must be aligned
// as malloc's are. It is called from every thread that uses a fork or releases an asset.
typedef struct idem_allocator {
    void *(*allocate)(void *context, size_t size);
    void (*release)(void *context, void *memory, size_t size);
    void *context;
} idem_allocator;

typedef struct idem_world idem_world;

// Handles are values: they work in every fork, restore and replay of their world. All zero is null.
typedef struct idem_body {
    uint32_t index, generation;
} idem_body;

typedef struct idem_shape {
    uint32_t index, generation;
} idem_shape;

typedef struct idem_joint {
    uint32_t index, generation;
} idem_joint;

// For any type of handle: IDEM_NULL(idem_body).
#define IDEM_NULL(type) IDEM_LITERAL(type, 0, 0)

static inline bool idem_body_is_null(idem_body body) {
    return body.generation == 0;
}

static inline bool idem_body_equal(idem_body a, idem_body b) {
    return a.index == b.index && a.generation == b.generation;
}

static inline bool idem_shape_is_null(idem_shape shape) {
    return shape.generation == 0;
}

static inline bool idem_shape_equal(idem_shape a, idem_shape b) {
    return a.index == b.index && a.generation == b.generation;
}

IDEM_END_C
#endif
