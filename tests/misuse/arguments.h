// The ways to spoil numbers, handles, worlds and pointers, and the macros that make arguments of them.
#ifndef IDEM_TESTS_MISUSE_ARGUMENTS_H
#define IDEM_TESTS_MISUSE_ARGUMENTS_H

#include "misuse/trial.h"

// A spoiler has a sound value at `v`, which messages must call `name`.
#define SPOILER(kind, type) static void spoil_##kind(type *v, const char *name __attribute__((unused)))
#define TRY_AS(due, words, place, ...) \
    if (turn(due, words, #place " " #__VA_ARGS__)) \
    place = __VA_ARGS__
#define BAD(place, ...) TRY_AS(IDEM_INVALID, name, place, __VA_ARGS__)
#define ODD(place, ...) TRY_AS(HARMLESS, name, place, __VA_ARGS__)

// The name, or that of a part. It lasts for a few calls.
static const char *or_part(const char *name, const char *part) {
    static char texts[16][96];
    static unsigned next;
    char *text = texts[next++ % 16];
    return strcat(strcat(strcpy(text, name), "|"), part);
}

// ---- Numbers

SPOILER(nothing, const void) {
    (void)v;
}

SPOILER(fx, idem_fx) {
    BAD(*v, INT64_MIN);
    BAD(*v, INT64_MAX);
}

SPOILER(amount, idem_fx) {
    spoil_fx(v, name);
    BAD(*v, -1);
}

SPOILER(any_fx, idem_fx) {
    ODD(*v, INT64_MIN);
    ODD(*v, INT64_MAX);
}

// It may be as large as it likes.
SPOILER(strength, idem_fx) {
    BAD(*v, INT64_MIN);
    BAD(*v, -1);
    ODD(*v, INT64_MAX);
}

SPOILER(u32, uint32_t) {
    TRY_AS(TOO_MUCH, name, *v, INT32_MAX);
    TRY_AS(TOO_MUCH, name, *v, UINT32_MAX - 2); // the two above it stand for no player and the server
}

SPOILER(positive, uint32_t) {
    spoil_u32(v, name);
    BAD(*v, 0);
}

SPOILER(any_u32, uint32_t) {
    ODD(*v, 0);
    ODD(*v, UINT32_MAX);
}

SPOILER(u64, uint64_t) {
    BAD(*v, INT64_MAX);
    BAD(*v, UINT64_MAX);
}

// The second wraps to the sound count if it is narrowed or multiplied.
SPOILER(count, size_t) {
    TRY_AS(TOO_MUCH, name, *v, SIZE_MAX);
    TRY_AS(TOO_MUCH, name, *v, SIZE_MAX / 2 + 1 + *v);
}

SPOILER(capacity, size_t) {
    TRY_AS(IDEM_OK, name, *v, 0);
    TRY_AS(IDEM_OK, name, *v, SIZE_MAX);
}

// Also for flags and materials. The first two keep a sound value in their low bits.
SPOILER(enum, void) {
    BAD(*(uint32_t *)v, *(uint32_t *)v + 0x100);
    BAD(*(uint32_t *)v, *(uint32_t *)v + 0x80000000);
    BAD(*(uint32_t *)v, UINT32_MAX);
}

SPOILER(lanes, idem_lanes) {
    TRY_AS(IDEM_UNSUPPORTED, name, *v, 0x101);
    TRY_AS(IDEM_UNSUPPORTED, name, *v, UINT32_MAX);
}

SPOILER(reserved, void) {
    BAD(((uint64_t *)v)[0], 1);
    BAD(((uint64_t *)v)[3], 1);
}

// ---- Vectors and poses

SPOILER(vec2, idem_vec2) {
    spoil_fx(&v->x, name);
    spoil_fx(&v->y, name);
}

SPOILER(any_vec2, idem_vec2) {
    ODD(*v, (idem_vec2){INT64_MIN, INT64_MIN});
    ODD(*v, (idem_vec2){INT64_MAX, INT64_MAX});
}

// In space, whatever the stage is.
SPOILER(space, idem_vec3) {
    spoil_fx(&v->x, name);
    spoil_fx(&v->y, name);
    spoil_fx(&v->z, name);
}

SPOILER(flat_in_2d, idem_vec3) {
    if (stage.d == 2) {
        BAD(v->z, 1);
    }
}

SPOILER(vec3, idem_vec3) {
    spoil_space(v, name);
    spoil_flat_in_2d(v, name);
}

SPOILER(any_vec3, idem_vec3) {
    ODD(*v, (idem_vec3){INT64_MIN, INT64_MIN, stage.d == 2 ? 0 : INT64_MIN});
    ODD(*v, (idem_vec3){INT64_MAX, INT64_MAX, stage.d == 2 ? 0 : INT64_MAX});
    spoil_flat_in_2d(v, name);
}

SPOILER(direction, idem_vec3) {
    spoil_any_vec3(v, name);
    BAD(*v, (idem_vec3){0});
}

SPOILER(any_quat, idem_quat) {
    ODD(*v, (idem_quat){INT64_MIN, INT64_MIN, INT64_MIN, INT64_MIN});
    ODD(*v, (idem_quat){INT64_MAX, 1, INT64_MAX, 0});
}

SPOILER(quat, idem_quat) {
    spoil_any_quat(v, name);
    TRY_AS(stage.d == 2 ? HARMLESS : IDEM_INVALID, name, *v, (idem_quat){0});
}

SPOILER(pose2, idem_pose2) {
    spoil_vec2(&v->position, or_part(name, "position"));
    spoil_any_fx(&v->angle, or_part(name, "angle"));
}

SPOILER(pose3, idem_pose3) {
    spoil_vec3(&v->position, or_part(name, "position"));
    spoil_quat(&v->rotation, or_part(name, "rotation"));
}

SPOILER(any_cell, idem_cell) {
    ODD(*v, (idem_cell){INT32_MIN, INT32_MIN, stage.d == 2 ? 0 : INT32_MIN});
    ODD(*v, (idem_cell){INT32_MAX, INT32_MAX, stage.d == 2 ? 0 : INT32_MAX});
}

SPOILER(corner, idem_cell) {
    spoil_any_cell(v, name);
    if (stage.d == 2) {
        BAD(v->z, 1);
    }
}

SPOILER(cell, idem_cell) {
    BAD(v->x, INT32_MIN);
    BAD(v->y, INT32_MAX);
    BAD(v->z, -1);
    BAD(v->z, INT32_MAX);
}

// Of as many cells as an array has.
SPOILER(range, idem_cell_range) {
    spoil_corner(&v->min, or_part(name, "min"));
    name = or_part(name, "size");
    BAD(v->size.x, -1);
    BAD(v->size.y, INT32_MIN);
    TRY_AS(TOO_MUCH, name, v->size, (idem_cell){INT32_MAX, INT32_MAX, INT32_MAX});
}

// ---- Handles and worlds

#define SPOIL_HANDLE(member, due_if_null) \
    TRY_AS(due_if_null, name, *v, (__typeof__(*v)){0, 0}); \
    TRY_AS(IDEM_STALE_HANDLE, name, *v, stage.replaced.member); \
    TRY_AS(IDEM_STALE_HANDLE, name, *v, stage.destroyed.member); \
    TRY_AS(IDEM_STALE_HANDLE, name, *v, (__typeof__(*v)){UINT32_MAX, 1})
#define HANDLE_SPOILER(kind, type, member) \
    SPOILER(kind, type) { \
        SPOIL_HANDLE(member, IDEM_STALE_HANDLE); \
    }

HANDLE_SPOILER(body, idem_body, body)
HANDLE_SPOILER(shape, idem_shape, shape)
HANDLE_SPOILER(joint, idem_joint, hinge)
HANDLE_SPOILER(rod, idem_rod, rod)
HANDLE_SPOILER(swarm, idem_swarm, swarm)
HANDLE_SPOILER(ragdoll, idem_ragdoll, ragdoll)
HANDLE_SPOILER(block, idem_block, block)

SPOILER(body_or_none, idem_body) {
    SPOIL_HANDLE(body, HARMLESS);
}

SPOILER(character, idem_body) {
    SPOIL_HANDLE(character, IDEM_STALE_HANDLE);
    BAD(*v, stage.live.lift);
}

SPOILER(terrain, idem_shape) {
    SPOIL_HANDLE(terrain, IDEM_STALE_HANDLE);
    BAD(*v, stage.live.shape);
}

enum { ANY_DIMENSION = 0, ONE_DIMENSION = 1, EVEN_FAILED = 2 };

static idem_world *world_argument(idem_world *world, const char *name, int demands) {
    BAD(world, NULL);
    TRY_AS(demands & EVEN_FAILED ? HARMLESS : IDEM_WORLD_FAILED, name, world, stage.failed);
    if (demands & ONE_DIMENSION) {
        BAD(world, stage.other);
    }
    if (world) { // so that an old message cannot pass for a new one
        *(idem_error *)idem_world_error(world) = (idem_error){0};
    }
    trial.changed = world;
    return world;
}

// A world that a call revives.
static idem_world *world_to_replace(void) {
    idem_world *world = stage.world;
    TRY_AS(IDEM_INVALID, "world", world, NULL);
    trial.changed = world;
    return world;
}

// ---- Arguments

// By value.
#define ARG(kind, name, ...) \
    ({ \
        __auto_type argument = __VA_ARGS__; \
        spoil_##kind(&argument, #name); \
        argument; \
    })
#define FX(name, value) ARG(fx, name, (idem_fx)(value))
#define AMOUNT(name, value) ARG(amount, name, (idem_fx)(value))
#define U32(name, value) ARG(u32, name, (uint32_t)(value))
#define U64(name, value) ARG(u64, name, (uint64_t)(value))
#define COUNT(name, value) ARG(count, name, (size_t)(value))
#define ENUM(name, value) ARG(enum, name, (uint32_t)(value))

// By a pointer to a copy. Of an array, the last item is spoilt.
#define ITEMS(due_if_null, kind, name, items, count) \
    ({ \
        __typeof__((void)0, *(items)) *copy = lend(items, (count) * sizeof *copy, name); \
        spoil_##kind(&copy[(count)-1], name); \
        (__typeof__(copy))hand_over(copy, name, due_if_null); \
    })
#define POINTER(due_if_null, kind, name, ...) \
    ({ \
        __auto_type sound = __VA_ARGS__; \
        ITEMS(due_if_null, kind, name, &sound, 1); \
    })
#define IN(kind, name, ...) POINTER(IDEM_INVALID, kind, #name, __VA_ARGS__)
#define OPTIONAL(kind, name, ...) POINTER(IDEM_OK, kind, #name, __VA_ARGS__)
#define ARRAY(kind, name, items, count) ITEMS(IDEM_INVALID, kind, #name, items, count)

// Only ever spoilt by being null.
#define GIVEN(name, pointer) (turn(IDEM_INVALID, #name, "NULL") ? NULL : (pointer))

// For results.
#define OUTS(type, name, count) hand_over(lend(NULL, (count) * sizeof(type), #name), #name, IDEM_INVALID)
#define OUT(type, name) OUTS(type, name, 1)
#define OPTIONAL_OUT(type, name) hand_over(lend(NULL, sizeof(type), #name), #name, IDEM_OK)
#define LIST(type, name) OUTS(type, name, 32), ARG(capacity, capacity, (size_t)32), OUT(size_t, count)
#define NEW(name, destroy) place_for(#name, destroy_##destroy, IDEM_INVALID)
#define ERROR error_argument()

#define DESTROYER(name, function) \
    static void destroy_##name(void *made) { \
        function(made); \
    }
DESTROYER(asset, idem_asset_release)
DESTROYER(world, idem_world_destroy)
DESTROYER(checkpoint, idem_checkpoint_destroy)
DESTROYER(ring, idem_ring_destroy)
DESTROYER(sync_test, idem_sync_test_destroy)
DESTROYER(tracker, idem_tracker_destroy)
DESTROYER(recorder, idem_recorder_destroy)
DESTROYER(replayer, idem_replayer_destroy)
DESTROYER(run_recorder, idem_run_recorder_destroy)
DESTROYER(run, idem_run_destroy)
DESTROYER(verifier, idem_verifier_destroy)
DESTROYER(ghost, idem_ghost_destroy)
DESTROYER(match, idem_match_destroy)
DESTROYER(pool, idem_pool_destroy)
DESTROYER(lent, (void))

#define WORLD world_argument(stage.world, "world", ANY_DIMENSION)
#define TWIN_WORLD world_argument(stage.world, "world", ONE_DIMENSION)
#define ANY_WORLD world_argument(stage.world, "world", EVEN_FAILED)
#define ANY_TWIN_WORLD world_argument(stage.world, "world", ONE_DIMENSION | EVEN_FAILED)
#define BODY ARG(body, body, stage.live.body)
#define SHAPE ARG(shape, shape, stage.live.shape)
#define TERRAIN ARG(terrain, shape, stage.live.terrain)
#define JOINT(which) ARG(joint, joint, stage.live.which)
#define ROD ARG(rod, rod, stage.live.rod)
#define SWARM ARG(swarm, swarm, stage.live.swarm)
#define RAGDOLL ARG(ragdoll, ragdoll, stage.live.ragdoll)
#define BLOCK ARG(block, block, stage.live.block)
#define CHARACTER ARG(character, character, stage.live.character)

#endif
