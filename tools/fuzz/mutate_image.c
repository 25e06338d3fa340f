// Mutates an image by its tables, records, fields and assets, and then mends what only repeats them: the
// assets' hashes and counts of users. So most of what it makes loads, and goes on to be stepped.
#include "dynamics/records.h"
#include "records.h"
#include "replay/image_trees.h"

enum { MOST_PARTS = 160, MOST_NODES = 256, NODE_HEAD_SIZE = 7 };

// A section, with its records one after another.
struct part {
    uint32_t id, width;
    struct bytes records;
};

struct state {
    struct part parts[MOST_PARTS];
    size_t count;
    idem_random *random;
};

static size_t count_of(const struct part *part) {
    return part && part->width > 0 ? part->records.size / part->width : 0;
}

static unsigned char *record_of(const struct part *part, size_t index) {
    return part->records.data + index * part->width;
}

// Null unless it is a table with records of the right size.
static const struct table_type *type_of(const struct part *part) {
    const struct table_type *type =
        part->id < FIRST_CACHE_ID ? model_world()->store.tables[part->id].type : NULL;
    return type && type->record.size == part->width && count_of(part) > 0 ? type : NULL;
}

static struct part *find_part(struct state *state, uint32_t id) {
    for (struct part *part = state->parts; part < state->parts + state->count; part++) {
        if (part->id == id && (id >= FIRST_ASSET_SECTION || type_of(part))) {
            return part;
        }
    }
    return NULL;
}

static void take_apart(struct state *state, struct bytes image) {
    struct span rest = {image.data, image.size};
    struct section section = {0};
    while (state->count < MOST_PARTS && idm_section_read(&rest, &section, NULL) == IDEM_OK) {
        struct bytes records = copy_of(lend(section.planes, section_size(&section)));
        if (section.width > 1 && section.count > 1) {
            idm_transpose(records.data, section.width, section.planes, section.count, section.width,
                          section.count);
        }
        state->parts[state->count++] = (struct part){section.id, section.width, records};
    }
}

// Frees the parts.
static struct bytes put_together(struct state *state) {
    struct buffer image = {0};
    EXPECT(idm_buffer_reserve(&image, NULL, 1), "");
    for (const struct part *part = state->parts; part < state->parts + state->count; part++) {
        uint32_t count = (uint32_t)count_of(part);
        if (count > 0) {
            unsigned char *planes =
                idm_section_add(&image, NULL, (struct section){part->id, part->width, count, NULL});
            if (part->width == 1) {
                memcpy(planes, part->records.data, count);
            } else {
                idm_transpose(planes, count, part->records.data, part->width, count, part->width);
            }
        }
        free(part->records.data);
    }
    return (struct bytes){image.data, image.size};
}

static struct field_scale scale_of(struct state *state) {
    const struct part *part = find_part(state, TABLE_SETTINGS);
    const struct settings *settings = part ? (const void *)part->records.data : NULL;
    return settings ? (struct field_scale){settings->dimensions == 2 ? 2 : 3, settings->units_per_metre}
                    : (struct field_scale){3, IDEM_FX_ONE};
}

struct field_scale scale_of_image(struct bytes image) {
    struct state state = {.count = 0};
    take_apart(&state, image);
    struct field_scale scale = scale_of(&state);
    free(put_together(&state).data);
    return scale;
}

// ---- Trees

struct tree_walk {
    struct bytes rest, nodes[MOST_NODES]; // all lent
    uint64_t hashes[MOST_NODES];
    uint32_t count, last_named;
};

// Returns the tree's hash, or anything if it is malformed.
static uint64_t walk_tree(struct tree_walk *walk, int depth) {
    const unsigned char *head = walk->rest.data;
    if (walk->rest.size >= 5 && head[0] == 0) {
        walk->rest = bytes_from(walk->rest, 5);
        walk->last_named += load_u32(head + 1);
        return walk->hashes[walk->last_named % MOST_NODES];
    }
    if (walk->rest.size < NODE_HEAD_SIZE || load_u32(head + 3) > walk->rest.size - NODE_HEAD_SIZE ||
        head[2] > ASSET_MAX_CHILDREN || depth > ASSET_MAX_HEIGHT) {
        walk->rest.size = 0;
        return 0;
    }
    struct bytes own = lend(head + NODE_HEAD_SIZE, load_u32(head + 3));
    walk->rest = bytes_from(walk->rest, NODE_HEAD_SIZE + own.size);
    uint64_t hashes[1 + ASSET_MAX_CHILDREN] = {idm_hash_bytes(own.data, own.size)};
    for (int child = 1; child <= head[2]; child++) {
        hashes[child] = walk_tree(walk, depth + 1);
    }
    uint64_t hash = head[2] == 0 ? hashes[0] : idm_hash_bytes(hashes, (1U + head[2]) * sizeof *hashes);
    if (walk->count < MOST_NODES) {
        walk->nodes[walk->count] = own;
        walk->hashes[walk->count++] = hash;
    }
    return hash;
}

static void mutate_node(struct part *trees, idem_random *random) {
    struct tree_walk walk = {.rest = trees->records};
    while (walk.rest.size > 0) {
        walk_tree(&walk, 0);
    }
    struct bytes node = walk.count > 0 ? walk.nodes[below(random, walk.count)] : trees->records;
    size_t from = below(random, node.size), length = below(random, node.size - from) >> below(random, 6);
    if (node.size > 64 && one_in(random, 4)) {
        memset(node.data + from, node.data[below(random, node.size)] ^ (one_in(random, 2) ? 0 : 0xFF),
               length);
    } else {
        mutate_word(node, random);
    }
}

// ---- Mending

static bool is_free(const struct part *part, size_t index) {
    const unsigned char *record = record_of(part, index);
    return record[0] == 0 && memcmp(record, record + 1, part->width - 1) == 0;
}

static void count_asset_users(struct state *state, const struct part *slots) {
    const struct part *shapes = find_part(state, TABLE_SHAPES);
    for (uint32_t index = 0; index < count_of(slots); index++) {
        struct asset_slot *slot = (void *)record_of(slots, index);
        slot->users = 0;
        for (size_t i = 0; i < count_of(shapes); i++) {
            const struct shape *shape = (const void *)record_of(shapes, i);
            slot->users += shape->generation != 0 && shape->asset == index;
        }
    }
}

static void hash_assets(struct state *state, const struct part *slots) {
    const struct part *trees = find_part(state, TREES_SECTION);
    struct tree_walk walk = {.rest = trees ? trees->records : lend("", 0)};
    for (uint32_t index = 0; index < count_of(slots); index++) {
        struct asset_slot *slot = (void *)record_of(slots, index);
        const struct part *asset = find_part(state, FIRST_ASSET_SECTION + index);
        if (asset) {
            slot->hash = idm_hash_bytes(asset->records.data, asset->records.size);
        } else if (asset_id_has_children(slot->type)) {
            slot->hash = walk_tree(&walk, 0);
        }
    }
}

static void mend(struct state *state) {
    const struct part *slots = find_part(state, TABLE_ASSET_SLOTS),
                      *motions = find_part(state, TABLE_MOTIONS2);
    count_asset_users(state, slots);
    hash_assets(state, slots);
    for (size_t index = 0; index < count_of(motions); index++) {
        struct motion2 *motion = (void *)record_of(motions, index);
        if (!is_free(motions, index)) {
            motion->rotation = idem_rot2_from_angle(motion->angle);
        }
    }
}

// ---- Mutating

static size_t choose_record(const struct part *part, idem_random *random) {
    size_t count = count_of(part), index = below(random, count);
    for (size_t tries = 0; tries < count && is_free(part, index); tries++) {
        index = (index + 1) % count;
    }
    return index;
}

enum record_change { COPY_OVER, SWAP, ERASE, COPY_TO_END, DROP_LAST, RECORD_CHANGES };

static void change_record(struct part *part, enum record_change change, size_t a, size_t b) {
    struct bytes first = copy_of(lend(record_of(part, a), part->width));
    if (change == SWAP) {
        memmove(record_of(part, a), record_of(part, b), part->width);
    }
    if (change == COPY_OVER || change == SWAP) {
        memcpy(record_of(part, b), first.data, part->width);
    } else if (change == ERASE) {
        memset(record_of(part, a), 0, part->width);
    } else if (change == COPY_TO_END) {
        append(&part->records, first);
    } else {
        part->records.size -= part->width;
    }
    free(first.data);
}

// The tables that run beside one another change alike.
static void change_records(struct state *state, const struct part *chosen) {
    uint32_t leader = type_of(chosen)->beside ? type_of(chosen)->beside : chosen->id;
    size_t count = count_of(chosen), a = choose_record(chosen, state->random),
           b = below(state->random, count);
    enum record_change change = (enum record_change)below(state->random, RECORD_CHANGES);
    for (struct part *part = state->parts; part < state->parts + state->count; part++) {
        if (type_of(part) && count_of(part) == count &&
            (part->id == leader || type_of(part)->beside == leader)) {
            change_record(part, change, a, b);
        }
    }
}

// Nothing reads events and the like, and asset slots are mended.
static struct part *choose_part(struct state *state) {
    for (;;) {
        struct part *part = &state->parts[below(state->random, state->count)];
        bool is_dull = part->id == TABLE_ASSET_SLOTS || part->id == TABLE_CLOCK ||
                       (part->id >= TABLE_EVENTS && part->id <= TABLE_MOVED_BODIES);
        if (!is_dull || one_in(state->random, 6)) {
            return part;
        }
    }
}

static void mutate_part(struct state *state) {
    idem_random *random = state->random;
    struct part *trees = find_part(state, TREES_SECTION);
    struct part *part = trees && one_in(random, 8) ? trees : choose_part(state);
    if (type_of(part) && one_in(random, 10)) {
        change_records(state, part);
    } else if (type_of(part)) {
        unsigned char *record = record_of(part, choose_record(part, random));
        const unsigned char *other = record_of(part, choose_record(part, random));
        mutate_field(&type_of(part)->record, record, other, scale_of(state), random);
    } else if (one_in(random, 6)) {
        mutate_bytes(&part->records, random);
    } else if (part == trees) {
        mutate_node(part, random);
    } else {
        mutate_word(part->records, random);
    }
}

static void mutate_once(struct bytes *image, idem_random *random) {
    struct state state = {.random = random};
    take_apart(&state, *image);
    bool is_plain = state.count == 0 || one_in(random, 50);
    for (bool goes_on = !is_plain; goes_on; goes_on = !one_in(random, 2)) {
        mutate_part(&state);
    }
    if (!one_in(random, 50)) {
        mend(&state);
    }
    free(image->data);
    *image = put_together(&state);
    if (is_plain) {
        mutate_bytes(image, random);
    }
}

// Running a state costs many times more than loading it, so it pays to pile up changes that each still load.
// A crash here is none of an input's, so libFuzzer cannot keep the image: the scratch folder then has it.
void mutate_image(struct bytes *image, idem_random *random) {
    if (one_in(random, 2)) {
        mutate_once(image, random);
        return;
    }
    for (size_t tries = 4 + below(random, 12); tries > 0; tries--) {
        struct bytes trial = copy_of(*image);
        mutate_once(&trial, random);
        scratch_file("last-image", trial);
        idem_world *world = world_of(trial, NULL);
        if (world) {
            replace_bytes(image, 0, image->size, trial);
        }
        idem_world_destroy(world);
        free(trial.data);
    }
}
