// Flooding a piece of a grid. A piece that outgrows a loose grid is held, so no flood goes further than that,
// however large the map and however far its anchors.
#include "terrain/flood.h"

#include "terrain/grid_parts.h"
#include "terrain/palette.h"

#include <string.h>

#define ALL_MARKED UINT32_MAX
#define MASK_SIZE (CHUNK_WORDS * sizeof(uint64_t))

struct chunk_note {
    uint32_t key;                // 0 in a free place
    uint32_t round, wet;         // its place among the wet chunks, in that flood
    uint32_t marked[MARK_COUNT]; // 0 for none, ALL_MARKED for every solid cell, or 1 + a mask's place
};

// ---- Bits ----

// The first cell of each row in a word.
static uint64_t row_starts(int dimensions) {
    return dimensions == 2 ? 1 : UINT64_C(0x0001000100010001);
}

// Spreads through one word: along rows in doubling strides, and in 3D from row to row.
static uint64_t spread_word(int dimensions, uint64_t cells, uint64_t solid) {
    int side = chunk_side(dimensions);
    for (uint64_t before = 0; cells != before && cells != solid;) {
        before = cells;
        uint64_t up = solid & ~row_starts(dimensions), down = solid & ~(row_starts(dimensions) << (side - 1));
        for (int stride = 1; stride < side; stride *= 2) {
            cells |= (up & cells << stride) | (down & cells >> stride);
            up &= up << stride;
            down &= down >> stride;
        }
        if (dimensions == 2) {
            break;
        }
        cells |= solid & (cells << 16 | cells >> 16);
    }
    return cells;
}

static uint64_t from_other_words(int dimensions, const uint64_t cells[CHUNK_WORDS], uint32_t word) {
    uint32_t stride = dimensions == 2 ? 1 : 4;
    uint64_t beside = (word >= stride ? cells[word - stride] : 0) |
                      (word + stride < CHUNK_WORDS ? cells[word + stride] : 0);
    if (dimensions == 3) {
        beside |= (word % 4 > 0 ? cells[word - 1] >> 48 : 0) | (word % 4 < 3 ? cells[word + 1] << 48 : 0);
    }
    return beside;
}

// Sweeps up and down in turn until nothing more is reached.
static void spread(int dimensions, struct chunk_block chunk, uint64_t cells[CHUNK_WORDS]) {
    if (!chunk.asset) {
        memset(cells, 0xFF, MASK_SIZE);
        return;
    }
    bool grew = true;
    for (uint32_t sweep = 0; grew; sweep++) {
        grew = false;
        for (uint32_t i = 0; i < CHUNK_WORDS; i++) {
            uint32_t word = sweep % 2 == 0 ? i : CHUNK_WORDS - 1 - i;
            uint64_t solid = chunk_word(chunk, word);
            uint64_t reached = cells[word] | (solid & from_other_words(dimensions, cells, word));
            if (reached != cells[word] || sweep == 0) {
                reached = spread_word(dimensions, reached, solid);
                grew = grew || reached != cells[word];
                cells[word] = reached;
            }
        }
    }
}

// The cells of the next chunk that these touch. Sides are numbered as in struct island_options.
static void cross(int dimensions, int side, const uint64_t cells[CHUNK_WORDS],
                  uint64_t touched[CHUNK_WORDS]) {
    bool up = side % 2 == 1;
    int last = chunk_side(dimensions) - 1;
    memset(touched, 0, MASK_SIZE);
    if (side / 2 == 0) {
        for (int word = 0; word < CHUNK_WORDS; word++) {
            touched[word] = up ? cells[word] >> last & row_starts(dimensions)
                               : (cells[word] & row_starts(dimensions)) << last;
        }
    } else if (side / 2 == dimensions - 1) {
        size_t layer = dimensions == 2 ? 1 : 4, top = CHUNK_WORDS - layer;
        memcpy(touched + (up ? 0 : top), cells + (up ? top : 0), layer * sizeof *cells);
    } else {
        for (int word = 0; word < CHUNK_WORDS; word += 4) {
            touched[up ? word : word + 3] = up ? cells[word + 3] >> 48 : cells[word] << 48;
        }
    }
}

static bool meet(const uint64_t a[CHUNK_WORDS], const uint64_t b[CHUNK_WORDS]) {
    uint64_t both = 0;
    for (int word = 0; word < CHUNK_WORDS; word++) {
        both |= a[word] & b[word];
    }
    return both != 0;
}

// ---- Notes ----

static uint32_t key_of(const struct flood *flood, const int32_t low[3]) {
    int shift = block_shift(flood->grid->tree.dimensions, 0);
    return 1 + (uint32_t)(low[0] >> shift | low[1] >> shift << 10 | low[2] >> shift << 20);
}

// Where a key is, or would go.
static struct chunk_note *place_of(struct chunk_note *notes, uint32_t capacity, uint32_t key) {
    uint32_t at = (uint32_t)(key * UINT64_C(0x9E3779B97F4A7C15) >> 40) & (capacity - 1);
    while (notes[at].key != 0 && notes[at].key != key) {
        at = (at + 1) & (capacity - 1);
    }
    return &notes[at];
}

static struct chunk_note read_note(const struct flood *flood, const int32_t low[3]) {
    return flood->notes ? *place_of(flood->notes, flood->note_capacity, key_of(flood, low))
                        : (struct chunk_note){0};
}

static bool grow_notes(struct flood *flood) {
    uint32_t capacity = flood->notes ? 2 * flood->note_capacity : 256;
    struct chunk_note *notes = idm_allocate_zeroed(flood->allocator, capacity * sizeof *notes);
    if (!notes) {
        return false;
    }
    for (uint32_t i = 0; flood->notes && i < flood->note_capacity; i++) {
        if (flood->notes[i].key != 0) {
            *place_of(notes, capacity, flood->notes[i].key) = flood->notes[i];
        }
    }
    idm_release(flood->allocator, flood->notes, flood->note_capacity * sizeof *notes);
    flood->notes = notes;
    flood->note_capacity = capacity;
    return true;
}

static struct chunk_note *write_note(struct flood *flood, const int32_t low[3]) {
    if (2 * flood->note_count >= flood->note_capacity && !grow_notes(flood)) {
        return NULL;
    }
    struct chunk_note *note = place_of(flood->notes, flood->note_capacity, key_of(flood, low));
    flood->note_count += note->key == 0;
    note->key = key_of(flood, low);
    return note;
}

static uint64_t *mask_of(const struct flood *flood, uint32_t marked) {
    return (uint64_t *)flood->masks.data + (size_t)(marked - 1) * CHUNK_WORDS;
}

void idm_flood_drop_marked(const struct flood *flood, enum mark mark, const int32_t low[3],
                           uint64_t cells[CHUNK_WORDS]) {
    uint32_t marked = read_note(flood, low).marked[mark];
    for (int word = 0; marked != 0 && word < CHUNK_WORDS; word++) {
        cells[word] &= marked == ALL_MARKED ? 0 : ~mask_of(flood, marked)[word];
    }
}

static bool mark_chunk(struct flood *flood, enum mark mark, const struct wet_chunk *wet) {
    uint32_t *marked =
        &place_of(flood->notes, flood->note_capacity, key_of(flood, wet->placed.box.low))->marked[mark];
    if (*marked == 0) {
        struct cell_box *box = buffer_extend(&flood->marked[mark], flood->allocator, sizeof *box);
        if (!box) {
            return false;
        }
        *box = wet->placed.box;
    }
    bool all = true;
    for (uint32_t word = 0; all && wet->placed.block.asset && word < CHUNK_WORDS; word++) {
        all = wet->cells[word] == chunk_word(wet->placed.block, word);
    }
    if (all || *marked == ALL_MARKED) {
        *marked = ALL_MARKED;
        return true;
    }
    if (*marked == 0) {
        void *mask = buffer_extend(&flood->masks, flood->allocator, MASK_SIZE);
        if (!mask) {
            return false;
        }
        memset(mask, 0, MASK_SIZE);
        *marked = (uint32_t)(flood->masks.size / MASK_SIZE);
    }
    for (int word = 0; word < CHUNK_WORDS; word++) {
        mask_of(flood, *marked)[word] |= wet->cells[word];
    }
    return true;
}

bool idm_flood_mark(struct flood *flood, enum mark mark) {
    for (size_t i = 0; i < flood_chunk_count(flood); i++) {
        if (!mark_chunk(flood, mark, flood_chunk(flood, i))) {
            return false;
        }
    }
    return true;
}

// ---- The flood ----

static struct wet_chunk *wet_chunk_for(struct flood *flood, struct chunk_note *note,
                                       const struct placed_block *placed) {
    if (note->round != flood->round) {
        struct wet_chunk *wet = buffer_extend(&flood->wet, flood->allocator, sizeof *wet);
        if (!wet) {
            return NULL;
        }
        *wet = (struct wet_chunk){.placed = *placed};
        note->round = flood->round;
        note->wet = (uint32_t)flood_chunk_count(flood) - 1;
    }
    return flood_chunk(flood, note->wet);
}

// Wets those of the cells that are solid.
static bool enter(struct flood *flood, const struct cell_box *box, uint64_t cells[CHUNK_WORDS]) {
    struct placed_block placed = {
        chunks_find(&flood->grid->tree, box->low[0], box->low[1], box->low[2], NULL), *box, 0};
    for (uint32_t word = 0; word < CHUNK_WORDS; word++) {
        cells[word] &= chunk_word(placed.block, word);
    }
    if (!meet(cells, cells)) {
        return true;
    }
    struct chunk_note *note = write_note(flood, box->low);
    uint32_t seen = note && flood->holds ? note->marked[MARK_SEEN] : 0;
    if (seen != 0 && (seen == ALL_MARKED || meet(cells, mask_of(flood, seen)))) {
        flood->held = true;
        return true;
    }
    struct wet_chunk *wet = note ? wet_chunk_for(flood, note, &placed) : NULL;
    if (!wet) {
        return false;
    }
    uint64_t gained = 0;
    for (int word = 0; word < CHUNK_WORDS; word++) {
        gained |= cells[word] & ~wet->cells[word];
        wet->cells[word] |= cells[word];
    }
    if (gained == 0 || wet->waiting) {
        return true;
    }
    wet->waiting = true;
    uint32_t *next = buffer_extend(&flood->waiting, flood->allocator, sizeof *next);
    if (next) {
        *next = note->wet;
    }
    return next != NULL;
}

static bool reaches_side(const struct cell_box *inner, const struct cell_box *outer, int side) {
    return side % 2 == 0 ? inner->low[side / 2] == outer->low[side / 2]
                         : inner->high[side / 2] == outer->high[side / 2];
}

static bool is_held(const struct flood *flood, const struct wet_chunk *wet) {
    struct cell_box whole = cell_box_of_size(flood->grid->tree.size);
    for (int side = 0; side < 2 * flood->grid->tree.dimensions; side++) {
        if (flood->holds->sides >> side & 1 && reaches_side(&flood->bounds, &whole, side)) {
            return true;
        }
    }
    return !box_can_be_loose(&flood->bounds, flood->holds->max_side) ||
           idm_any_cell_has(flood->grid, wet->placed.block, wet->cells, TRAIT_ANCHORING);
}

static bool step(struct flood *flood, uint32_t index) {
    static const int sides[6] = {3, 5, 4, 1, 0, 2}; // the last is tried first: anchors are mostly below
    int dimensions = flood->grid->tree.dimensions;
    struct wet_chunk *wet = flood_chunk(flood, index);
    struct cell_box box = wet->placed.box;
    wet->waiting = false;
    flood->steps++;
    spread(dimensions, wet->placed.block, wet->cells);
    struct cell_box bounds = cell_box_moved(idm_bits_bounds(dimensions, wet->cells), box.low);
    cell_box_include(&flood->bounds, &bounds);
    flood->held = flood->holds && is_held(flood, wet);

    for (int i = 0; i < 6 && !flood->held; i++) {
        int side = sides[i];
        if (side / 2 < dimensions && reaches_side(&bounds, &box, side)) {
            int32_t by[3] = {0, 0, 0};
            by[side / 2] = side % 2 == 0 ? -chunk_side(dimensions) : chunk_side(dimensions);
            struct cell_box next = cell_box_moved(box, by);
            uint64_t touched[CHUNK_WORDS];
            cross(dimensions, side, flood_chunk(flood, index)->cells, touched);
            if (!enter(flood, &next, touched)) {
                return false;
            }
        }
    }
    return true;
}

bool idm_flood_from(struct flood *flood, const int32_t cell[3]) {
    int dimensions = flood->grid->tree.dimensions;
    flood->round++;
    flood->held = false;
    flood->bounds = (struct cell_box){{0}, {0}};
    flood->wet.size = flood->waiting.size = 0;

    uint64_t seed[CHUNK_WORDS] = {0};
    uint32_t index = chunk_index(dimensions, cell[0], cell[1], cell[2]);
    seed[index >> 6] = UINT64_C(1) << (index & 63);
    struct cell_box box = block_around(dimensions, 0, cell);
    bool fine = enter(flood, &box, seed);
    while (fine && !flood->held && flood->waiting.size > 0) {
        flood->waiting.size -= sizeof(uint32_t);
        fine = step(flood, *(const uint32_t *)(flood->waiting.data + flood->waiting.size));
    }
    return fine;
}

void idm_flood_free(struct flood *flood) {
    for (int mark = 0; mark < MARK_COUNT; mark++) {
        idm_buffer_free(&flood->marked[mark], flood->allocator);
    }
    idm_buffer_free(&flood->wet, flood->allocator);
    idm_buffer_free(&flood->waiting, flood->allocator);
    idm_buffer_free(&flood->masks, flood->allocator);
    idm_release(flood->allocator, flood->notes, flood->note_capacity * sizeof *flood->notes);
}
