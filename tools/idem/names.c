// The block of names. It is a run of entries, each of little-endian numbers and a string:
//
//     kind (1 byte), index (4), generation (4), last tick (8), name, a zero byte
#include "names.h"

#include "core/endian.h"
#include "idem.h"
#include "text.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

enum { ENTRY_HEAD_SIZE = 17, TARGET_KEY_SIZE = 32 };

const struct kind_words kind_words[NAME_KINDS] = {
    [NAME_BODY] = {"body", "bodies"},         [NAME_SHAPE] = {"shape", "shapes"},
    [NAME_ZONE] = {"zone", "zones"},          [NAME_JOINT] = {"joint", "joints"},
    [NAME_RAGDOLL] = {"ragdoll", "ragdolls"}, [NAME_ROD] = {"rod", "rods"},
    [NAME_SWARM] = {"swarm", "swarms"}};

// ---- The book

static void target_key(char key[TARGET_KEY_SIZE], name_kind kind, name_target target) {
    (void)snprintf(key, TARGET_KEY_SIZE, "%c%" PRIx32 ".%" PRIx32, 'A' + (int)kind, target.index,
                   target.generation);
}

static buffer name_key(name_kind kind, const char *name) {
    buffer key = {0};
    buffer_format(&key, "%c%s", 'a' + (int)kind, name);
    return key;
}

static void index_under(name_book *book, const char *key, size_t entry) {
    if (!book->index)
        book->index = must_have(json_object());
    if (json_object_set_new_nocheck(book->index, key, json_integer((json_int_t)entry)) != 0)
        must_have(NULL);
}

static const name_entry *entry_under(const name_book *book, const char *key) {
    json_t *entry = json_object_get(book->index, key);
    return entry ? &book->entries[json_integer_value(entry)] : NULL;
}

void names_add(name_book *book, name_kind kind, const char *name, name_target target) {
    char by_target[TARGET_KEY_SIZE];
    target_key(by_target, kind, target);
    index_under(book, by_target, book->count);
    buffer by_name = name_key(kind, name);
    const name_entry *former = entry_under(book, by_name.bytes);
    if (former)
        book->entries[former - book->entries].is_replaced = true;
    index_under(book, by_name.bytes, book->count);
    buffer_free(&by_name);
    if (!book->entries || book->count == book->capacity) {
        book->capacity = book->capacity * 2 + 16;
        book->entries = reallocate(book->entries, book->capacity, sizeof *book->entries);
    }
    book->entries[book->count++] = (name_entry){kind, target, 0, copy_string(name), false};
    book->zone_count += kind == NAME_ZONE;
    book->unsaved = true;
}

void names_free(name_book *book) {
    for (size_t i = 0; i < book->count; i++)
        free(book->entries[i].name);
    free(book->entries);
    json_decref(book->index);
    buffer_free(&book->stored);
    *book = (name_book){0};
}

bool name_is_live(const name_entry *entry, const idem_world *world) {
    name_target target = entry->target;
    if (entry->is_replaced) // its thing is gone, unless the block is forged
        return false;
    if (entry->kind == NAME_BODY)
        return idem_body_exists(world, (idem_body){target.index, target.generation});
    if (entry->kind == NAME_JOINT)
        return idem_joint_exists(world, (idem_joint){target.index, target.generation});
    if (entry->kind == NAME_RAGDOLL)
        return idem_ragdoll_exists(world, (idem_ragdoll){target.index, target.generation});
    if (entry->kind == NAME_ROD)
        return idem_rod_exists(world, (idem_rod){target.index, target.generation});
    if (entry->kind == NAME_SWARM)
        return idem_swarm_exists(world, (idem_swarm){target.index, target.generation});
    return entry->kind != NAME_SHAPE ||
           idem_shape_exists(world, (idem_shape){target.index, target.generation});
}

bool names_find(const name_book *book, const idem_world *world, name_kind kind, const char *name,
                name_target *target) {
    buffer key = name_key(kind, name);
    const name_entry *entry = entry_under(book, key.bytes);
    buffer_free(&key);
    if (!entry || !name_is_live(entry, world))
        return false;
    *target = entry->target;
    return true;
}

static uint32_t take_piece_number(name_book *book, const char *parent) {
    buffer key = name_key(NAME_PIECES, parent);
    if (!entry_under(book, key.bytes))
        names_add(book, NAME_PIECES, parent, (name_target){0, 0});
    name_entry *counter = &book->entries[entry_under(book, key.bytes) - book->entries];
    buffer_free(&key);
    return counter->target.index++;
}

const char *names_add_piece(name_book *book, const idem_world *world, const char *parent, idem_body piece) {
    buffer name = {0};
    name_target taken;
    do {
        buffer_clear(&name);
        buffer_format(&name, "%s.%" PRIu32, parent, take_piece_number(book, parent));
    } while (names_find(book, world, NAME_BODY, name.bytes, &taken));
    names_add(book, NAME_BODY, name.bytes, TARGET_OF(piece));
    buffer_free(&name);
    return book->entries[book->count - 1].name;
}

static const char *name_of(const name_book *book, name_kind kind, name_target target) {
    char key[TARGET_KEY_SIZE];
    target_key(key, kind, target);
    const name_entry *entry = entry_under(book, key);
    return entry ? entry->name : NULL;
}

const char *name_of_body(const name_book *book, idem_body body) {
    return name_of(book, NAME_BODY, TARGET_OF(body));
}

const char *name_of_shape(const name_book *book, idem_shape shape) {
    return name_of(book, NAME_SHAPE, TARGET_OF(shape));
}

const char *name_of_joint(const name_book *book, idem_joint joint) {
    return name_of(book, NAME_JOINT, TARGET_OF(joint));
}

const char *name_of_zone(const name_book *book, uint64_t zone) {
    return zone <= UINT32_MAX ? name_of(book, NAME_ZONE, (name_target){(uint32_t)zone, 0}) : NULL;
}

// ---- The block

// Takes over the bytes, which may come from any snapshot. False if they are not a run of entries.
static bool adopt(name_book *book, buffer bytes) {
    names_free(book);
    for (size_t at = 0; at < bytes.size;) {
        const uint8_t *head = (const uint8_t *)bytes.bytes + at;
        size_t left = bytes.size - at;
        const char *name = left > ENTRY_HEAD_SIZE ? bytes.bytes + at + ENTRY_HEAD_SIZE : NULL;
        if (!name || head[0] >= NAME_KINDS || !memchr(name, 0, left - ENTRY_HEAD_SIZE) || !is_utf8(name)) {
            buffer_free(&bytes);
            return false;
        }
        names_add(book, (name_kind)head[0], name, (name_target){load_u32(head + 1), load_u32(head + 5)});
        book->entries[book->count - 1].last_tick = load_u64(head + 9);
        at += ENTRY_HEAD_SIZE + strlen(name) + 1;
    }
    book->stored = bytes;
    book->unsaved = false;
    return true;
}

bool names_load(name_book *book, const idem_world *world, const char *path, failure *problem) {
    idem_block block = idem_block_find(world, NAMES_BLOCK);
    idem_block_info info = {.size = 0};
    if (!idem_block_is_null(block))
        idem_block_read_info(world, block, &info, NULL);
    buffer bytes = {allocate_zeroed(info.size + 1, 1), info.size, info.size + 1};
    if (info.size)
        idem_block_read(world, block, 0, bytes.bytes, bytes.size, NULL);
    if (!book->unsaved && buffer_holds(&book->stored, bytes.bytes, bytes.size)) {
        buffer_free(&bytes);
        return true;
    }
    return adopt(book, bytes) ||
           fail(problem, EXIT_BAD_INPUT, "%s: the block \"" NAMES_BLOCK "\" is not a list of names", path);
}

static bool has_expired(const name_entry *entry, uint64_t tick) {
    return entry->last_tick != 0 && entry->last_tick <= tick;
}

// A destroyed thing keeps its name through the next step's events. Returns how many are past that.
static size_t mark_destroyed(name_book *book, const idem_world *world) {
    uint64_t tick = idem_world_tick(world);
    size_t expired = 0;
    for (size_t i = 0; i < book->count; i++) {
        name_entry *entry = &book->entries[i];
        if (entry->last_tick == 0 && !name_is_live(entry, world))
            entry->last_tick = tick + 1;
        expired += has_expired(entry, tick);
    }
    return expired;
}

static void encode(buffer *out, const name_entry *entry) {
    uint8_t head[ENTRY_HEAD_SIZE] = {(uint8_t)entry->kind};
    store_u32(head + 1, entry->target.index);
    store_u32(head + 5, entry->target.generation);
    store_u64(head + 9, entry->last_tick);
    buffer_append(out, head, sizeof head);
    buffer_append(out, entry->name, strlen(entry->name) + 1);
}

static bool write_block(idem_world *world, const buffer *bytes) {
    idem_block block = idem_block_find(world, NAMES_BLOCK);
    if (bytes->size == 0)
        return idem_block_is_null(block) || idem_block_destroy(world, block) == IDEM_OK;
    if (idem_block_is_null(block))
        block = idem_block_create(world, NAMES_BLOCK, bytes->size, NULL, 0);
    else if (idem_block_resize(world, block, bytes->size) != IDEM_OK)
        return false;
    // Closing records only the ranges that changed.
    void *contents = idem_block_is_null(block) ? NULL : idem_block_open(world, block);
    if (contents)
        memcpy(contents, bytes->bytes, bytes->size);
    return contents && idem_block_close(world, block) == IDEM_OK;
}

bool names_store(name_book *book, idem_world *world, const char *path, failure *problem) {
    if (!book->unsaved)
        return true;
    // Dropping an entry moves all those after it, which a recording must hold. So they go many at a time.
    bool compact = mark_destroyed(book, world) * 2 >= book->count;
    buffer_clear(&book->stored);
    for (size_t i = 0; i < book->count; i++) {
        if (!compact || !has_expired(&book->entries[i], idem_world_tick(world)))
            encode(&book->stored, &book->entries[i]);
    }
    if (!write_block(world, &book->stored))
        return fail(problem, exit_status_for(idem_world_error(world)->status),
                    "%s: cannot store the names: %s", path, idem_world_error(world)->message);
    book->unsaved = compact; // so that the book is read anew
    return !compact || names_load(book, world, path, problem);
}
