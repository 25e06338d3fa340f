// Reading and writing the world's tables by type, and walking its lists.
#ifndef IDEM_DYNAMICS_TABLES_H
#define IDEM_DYNAMICS_TABLES_H

#include "core/bitset.h"
#include "dynamics/caches.h"
#include "dynamics/world.h"

ALWAYS_INLINE const struct table *table_of(const idem_world *world, int id) {
    return &world->store.tables[id];
}

ALWAYS_INLINE struct table *edit_table(idem_world *world, int id) {
    return &world->store.tables[id];
}

// Defines NAME_at(world, index) and edit_NAME(world, index).
// NOLINTBEGIN(bugprone-macro-parentheses): `type` is a type
#define TABLE_ACCESS(name, type, id) \
    ALWAYS_INLINE const type *name##_at(const idem_world *world, uint32_t index) { \
        CHECK(index < table_of(world, id)->count); \
        return (const type *)(const void *)table_of(world, id)->records + index; \
    } \
    ALWAYS_INLINE type *edit_##name(idem_world *world, uint32_t index) { \
        table_stamp(edit_table(world, id), index); \
        return (type *)(void *)table_of(world, id)->records + index; \
    }
// NOLINTEND(bugprone-macro-parentheses)

TABLE_ACCESS(settings, struct settings, TABLE_SETTINGS)
TABLE_ACCESS(clock, struct clock, TABLE_CLOCK)
TABLE_ACCESS(body, struct body, TABLE_BODIES)
TABLE_ACCESS(motion2, struct motion2, TABLE_MOTIONS2)
TABLE_ACCESS(motion3, struct motion3, TABLE_MOTIONS3)
TABLE_ACCESS(force, struct force, TABLE_FORCES)
TABLE_ACCESS(shape, struct shape, TABLE_SHAPES)
TABLE_ACCESS(fat_box, struct grid_box, TABLE_FAT_BOXES)
TABLE_ACCESS(pair, struct pair, TABLE_PAIRS)
TABLE_ACCESS(contact, struct contact, TABLE_CONTACTS)
TABLE_ACCESS(patch2, struct patch2, TABLE_PATCHES2)
TABLE_ACCESS(patch3, struct patch3, TABLE_PATCHES3)
TABLE_ACCESS(load2, struct load2, TABLE_LOADS2)
TABLE_ACCESS(load3, struct load3, TABLE_LOADS3)
TABLE_ACCESS(ignored, struct ignored, TABLE_IGNORED)
TABLE_ACCESS(figure, struct figure, CACHE_FIGURES)
TABLE_ACCESS(body_links, struct body_links, CACHE_BODY_LINKS)
TABLE_ACCESS(form, struct form, CACHE_FORMS)
TABLE_ACCESS(shape_links, struct shape_links, CACHE_SHAPE_LINKS)
TABLE_ACCESS(pair_links, struct pair_links, CACHE_PAIR_LINKS)
TABLE_ACCESS(coupling, struct coupling, CACHE_COUPLINGS)

#define FOR_EACH_SHAPE(shape, world, body) \
    for (uint32_t shape = body_links_at(world, body)->first_shape; (shape) != NO_INDEX; \
         (shape) = shape_links_at(world, shape)->next)

ALWAYS_INLINE uint32_t next_end(const idem_world *world, uint32_t end) {
    return pair_links_at(world, end / 2)->next[end % 2];
}

// `end / 2` is the pair, and `end % 2` the shape's side in it.
#define FOR_EACH_PAIR(end, world, shape) \
    for (uint32_t end = shape_links_at(world, shape)->first_end; (end) != NO_INDEX; \
         (end) = next_end(world, end))

#define FOR_EACH_CONTACT(contact, world, pair) \
    for (uint32_t contact = pair_links_at(world, pair)->first_contact; (contact) != NO_INDEX; \
         (contact) = coupling_at(world, contact)->next)

ALWAYS_INLINE uint32_t other_shape(const idem_world *world, uint32_t end) {
    return pair_at(world, end / 2)->shapes[1 - end % 2];
}

ALWAYS_INLINE uint32_t other_body(const idem_world *world, uint32_t end) {
    return pair_links_at(world, end / 2)->bodies[1 - end % 2];
}

ALWAYS_INLINE bool has_contacts(const idem_world *world, uint32_t pair) {
    return pair_links_at(world, pair)->first_contact != NO_INDEX;
}

ALWAYS_INLINE bool is_awake(const idem_world *world, uint32_t body) {
    return bitset_has(table_of(world, CACHE_AWAKE_BODIES), body);
}

ALWAYS_INLINE bool is_dynamic(const idem_world *world, uint32_t body) {
    return body_at(world, body)->type == IDEM_DYNAMIC;
}

ALWAYS_INLINE bool is_static(const idem_world *world, uint32_t body) {
    return body_at(world, body)->type == IDEM_STATIC;
}

static inline idem_body body_handle(const idem_world *world, uint32_t body) {
    return (idem_body){body, body_at(world, body)->generation};
}

static inline idem_shape shape_handle(const idem_world *world, uint32_t shape) {
    return (idem_shape){shape, shape_at(world, shape)->generation};
}

#endif
