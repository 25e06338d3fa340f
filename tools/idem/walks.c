// The block of walks. It has an entry of little-endian 64-bit words for each character that was given one, by
// rising index. Like a game, the tool adds the gravity.
#include "walks.h"

#include "core/endian.h"
#include "either.h"
#include "names.h"

#include <inttypes.h>
#include <stdlib.h>

#define WALKS_BLOCK TOOL_BLOCK_PREFIX "walks"

enum { HANDLE, WALK_X, WALK_Y, WALK_Z, JUMPS, JUMP_SPEED, WORDS, ENTRY_SIZE = 8 * WORDS };

typedef struct walk {
    uint64_t words[WORDS];
} walk;

static uint64_t key_of(idem_body body) {
    return (uint64_t)body.index << 32 | body.generation;
}

static size_t count_walks(const idem_world *world, idem_block block) {
    idem_block_info info = {.size = 0};
    if (!idem_block_is_null(block))
        idem_block_read_info(world, block, &info, NULL);
    return info.size / ENTRY_SIZE;
}

static walk read_walk(const idem_world *world, idem_block block, size_t index) {
    uint8_t bytes[ENTRY_SIZE] = {0};
    idem_block_read(world, block, index * ENTRY_SIZE, bytes, sizeof bytes, NULL);
    walk entry = {{0}};
    for (size_t i = 0; i < WORDS; i++)
        entry.words[i] = load_u64(bytes + 8 * i);
    return entry;
}

static bool write_walk(idem_world *world, idem_block block, size_t index, const walk *entry) {
    uint8_t bytes[ENTRY_SIZE];
    for (size_t i = 0; i < WORDS; i++)
        store_u64(bytes + 8 * i, entry->words[i]);
    return idem_block_write(world, block, index * ENTRY_SIZE, bytes, sizeof bytes) == IDEM_OK;
}

// The character's entry, or an empty one, and where it is or belongs.
static walk find_walk(const idem_world *world, idem_block block, idem_body character, size_t *index) {
    size_t count = count_walks(world, block);
    *index = 0;
    for (size_t end = count; *index < end;) {
        size_t middle = *index + (end - *index) / 2;
        if (read_walk(world, block, middle).words[HANDLE] >> 32 < character.index)
            *index = middle + 1;
        else
            end = middle;
    }
    walk entry = *index < count ? read_walk(world, block, *index) : (walk){{0}};
    return entry.words[HANDLE] == key_of(character) ? entry : (walk){{key_of(character)}};
}

// It takes the place of the entry of a destroyed character with the same index.
static bool store_walk(idem_world *world, size_t index, const walk *entry) {
    idem_block block = idem_block_find(world, WALKS_BLOCK);
    if (idem_block_is_null(block)) {
        block = idem_block_create(world, WALKS_BLOCK, ENTRY_SIZE, NULL, 0);
        return !idem_block_is_null(block) && write_walk(world, block, 0, entry);
    }
    size_t count = count_walks(world, block);
    if (index == count || read_walk(world, block, index).words[HANDLE] >> 32 != entry->words[HANDLE] >> 32) {
        if (idem_block_resize(world, block, (count + 1) * ENTRY_SIZE) != IDEM_OK)
            return false;
        for (size_t i = count; i > index; i--) {
            walk moved = read_walk(world, block, i - 1);
            if (!write_walk(world, block, i, &moved))
                return false;
        }
    }
    return write_walk(world, block, index, entry);
}

static idem_fx number_in(const walk *entry, int word) {
    return i64_from_bits(entry->words[word]);
}

bool set_walk(idem_world *world, idem_body character, idem_vec3 velocity) {
    size_t index;
    walk entry = find_walk(world, idem_block_find(world, WALKS_BLOCK), character, &index);
    entry.words[WALK_X] = (uint64_t)velocity.x;
    entry.words[WALK_Y] = (uint64_t)velocity.y;
    entry.words[WALK_Z] = (uint64_t)velocity.z;
    return store_walk(world, index, &entry);
}

bool set_jump(idem_world *world, idem_body character, idem_fx speed) {
    size_t index;
    walk entry = find_walk(world, idem_block_find(world, WALKS_BLOCK), character, &index);
    entry.words[JUMPS] = 1;
    entry.words[JUMP_SPEED] = (uint64_t)speed;
    return store_walk(world, index, &entry);
}

// The part of the returned velocity that the walk itself gave must not be counted again.
static idem_vec3 velocity_for(const idem_world *world, idem_body character, const walk *entry,
                              idem_vec3 gravity) {
    idem_character_def def = idem_character_def_of(world, (idem_geometry){0});
    idem_character_state state = {.on_floor = false};
    idem_character_read(world, character, &def, NULL);
    idem_character_read_state(world, character, &state, NULL);
    idem_vec3 up = def.rules.up;
    idem_vec3 level = {number_in(entry, WALK_X), number_in(entry, WALK_Y), number_in(entry, WALK_Z)};
    if (entry->words[JUMPS])
        return idem_vec3_add(level, idem_vec3_scale(up, number_in(entry, JUMP_SPEED)));
    idem_fx climb = idem_vec3_dot(level, up);
    bool swims = climb != 0 && (gravity.x | gravity.y | gravity.z) == 0;
    idem_fx speed = state.on_floor || swims
                        ? 0
                        : idem_vec3_dot(idem_vec3_sub(state.velocity, idem_vec3_scale(up, climb)), up);
    return idem_vec3_add(idem_vec3_add(level, idem_vec3_scale(up, speed)), gravity);
}

static bool move_character(idem_world *world, idem_block block, idem_body character, idem_vec3 gravity) {
    size_t index;
    walk entry = find_walk(world, block, character, &index);
    idem_move move = idem_move_at(velocity_for(world, character, &entry, gravity));
    if (either_body_read(world, character).def.enabled &&
        idem_character_move(world, character, &move, NULL) != IDEM_OK)
        return false;
    bool has_jumped = entry.words[JUMPS] != 0;
    entry.words[JUMPS] = entry.words[JUMP_SPEED] = 0;
    return !has_jumped || write_walk(world, block, index, &entry);
}

static idem_vec3 tick_of_gravity(const idem_world *world) {
    idem_world_def def = settings_of(world);
    idem_fx rate = idem_fx_from_int((int32_t)def.tick_rate);
    return (idem_vec3){idem_fx_div(def.gravity.x, rate), idem_fx_div(def.gravity.y, rate),
                       idem_fx_div(def.gravity.z, rate)};
}

bool move_characters(idem_world *world, const char *path, failure *problem) {
    size_t count = 0;
    idem_world_characters(world, NULL, 0, &count, NULL);
    if (count == 0)
        return true;
    idem_body *characters = allocate_zeroed(count, sizeof *characters);
    idem_world_characters(world, characters, count, &count, NULL);
    idem_block block = idem_block_find(world, WALKS_BLOCK);
    idem_vec3 gravity = tick_of_gravity(world);
    size_t moved = 0;
    while (moved < count && move_character(world, block, characters[moved], gravity))
        moved++;
    free(characters);
    return moved == count || fail(problem, exit_status_for(idem_world_error(world)->status),
                                  "%s: a character's move at tick %" PRIu64 " failed: %s", path,
                                  idem_world_tick(world), idem_world_error(world)->message);
}
