// The geometry round a character, gathered once for all the sweeps of a move.
//
// Everything is along the world's axes, from where the character started. So the distance from the world's
// origin changes nothing.
#ifndef IDEM_CHARACTER_SURROUNDINGS_H
#define IDEM_CHARACTER_SURROUNDINGS_H

#include "character/records.h"

// How an obstacle that comes too near acts on the character.
enum firmness {
    PUSHES,        // it keeps the character a skin away
    PUSHES_INSIDE, // another character: only in a true overlap, since their skins may differ
    DOES_NOT_PUSH  // a dynamic body: the solver keeps it out
};

// A shape nearby.
struct obstacle {
    uint32_t shape, body;
    enum firmness firmness;
    bool is_one_way;
    const struct geometry *geometry;
    struct pose pose;
    union rotation relative; // the character's, in the obstacle's frame
    bool is_turned;
    struct mat3 axes;
    idem_vec3 solid_side; // of a one-way shape, and
    idem_fx solid_depth;  // how deep in it the character may be and still be on it
};

// A plane that has a part behind it: the gap is everywhere at least normal · position − offset.
struct barrier {
    idem_vec3 normal;
    idem_fx offset;
};

// A convex obstacle, or a facet of a compound one.
struct near_part {
    struct bounds bounds;
    uint32_t obstacle;
    bool is_facet, is_measured, is_passed;
    uint64_t feature;
    idem_vec3 corners[3];
    struct barrier face; // a facet's own plane, and
    idem_fx face_level;  // its offset for a point
    idem_vec3 measured_at;
    struct separation separation; // there
    struct barrier barrier;       // that follows from it
};

// Whether a shape or a cell stops the character, for the rest of the move.
struct verdict {
    uint32_t shape;
    bool is_whole, blocks;
    uint64_t cell;
};

// A move's filter, or its recorded answers.
struct judge {
    idem_move_filter *filter;
    void *context;
    const unsigned char *answers; // 1 lets it pass; there are none after the last that does
    size_t answer_count, asked;
};

struct surroundings {
    const idem_world *world;
    struct buffer *buffers; // by enum character_buffer
    bool lacks_memory;      // then every answer is worthless
    struct judge judge;

    // The character.
    uint32_t shape, body;
    const struct manner *manner;
    struct geometry geometry;
    union rotation rotation;
    struct mat3 axes;
    idem_vec3 origin;
    idem_vec3 extents; // along the world's axes
    idem_fx half_height, radius, size;
    idem_fx tolerance;
    idem_fx floor_cosine;

    uint32_t floor_body;   // if it is dynamic, it pushes all the same
    uint32_t ignored_body; // it is left out
    bool all_push;

    bool is_gathered;
    struct bounds region; // every part that reaches into it is in the buffer
};

static inline struct near_part *parts_of(const struct surroundings *around) {
    return ITEMS(around->buffers[BUFFER_PARTS], struct near_part);
}

static inline size_t count_parts(const struct surroundings *around) {
    return ITEM_COUNT(around->buffers[BUFFER_PARTS], struct near_part);
}

static inline const struct obstacle *obstacle_of(const struct surroundings *around,
                                                 const struct near_part *part) {
    return &ITEMS(around->buffers[BUFFER_OBSTACLES], struct obstacle)[part->obstacle];
}

ALWAYS_INLINE idem_fx gap_to(const struct barrier *barrier, idem_vec3 position) {
    return vec3_dot(barrier->normal, position) - barrier->offset;
}

ALWAYS_INLINE bool bounds_overlap(const struct bounds *a, const struct bounds *b) {
    return (a->low.x <= b->high.x) & (b->low.x <= a->high.x) & (a->low.y <= b->high.y) &
           (b->low.y <= a->high.y) & (a->low.z <= b->high.z) & (b->low.z <= a->high.z);
}

static inline idem_vec3 into_obstacle(const struct obstacle *obstacle, idem_vec3 v) {
    return obstacle->is_turned ? mat3_unapply(&obstacle->axes, v) : v;
}

static inline idem_vec3 out_of_obstacle(const struct obstacle *obstacle, idem_vec3 v) {
    return obstacle->is_turned ? mat3_apply(&obstacle->axes, v) : v;
}

// ---- surroundings.c

// For the character's own geometry, or another that it might have. It gathers nothing yet.
void idm_surround(struct surroundings *around, const idem_world *world, struct buffer *buffers,
                  const struct character *character, const struct geometry *geometry);

// Of the character on a straight way, and this much more all round.
struct bounds idm_swept_bounds(const struct surroundings *around, idem_vec3 from, idem_vec3 way,
                               idem_fx padding);

// Makes sure that the region holds the bounds. If it has to gather anew, pointers to parts go stale.
void idm_gather(struct surroundings *around, const struct bounds *bounds);

// A def for a move from the origin, with the character's rules.
idem_slide_def idm_slide_def_for(struct surroundings *around);

// In the world's frame.
idem_hit idm_world_hit(const struct surroundings *around, const idem_slide_hit *hit);

// Whether what was hit stops the character. Unless it `may_ask` the judge, what is unknown does.
bool idm_is_stopped_by(struct surroundings *around, const idem_slide_hit *hit, bool may_ask);
void idm_pass_shape(struct surroundings *around, uint32_t shape);

// ---- sweeps.c

// Null unless the part is solid to the character there, and within the gap.
const struct separation *idm_measure_near(struct surroundings *around, struct near_part *part,
                                          idem_vec3 position, idem_fx gap);

idem_slide_hit idm_hit_of(const struct surroundings *around, const struct near_part *part, idem_fx fraction);

idem_slide_sweep idm_sweep_surroundings;

// For a push out of an overlap: it passes over what does not push, and what the character starts inside.
bool idm_sweep_firm(struct surroundings *around, const idem_slide_cast *cast, idem_slide_hit *hit);

// ---- overlaps.c

struct relief {
    idem_vec3 push;
    idem_fx skin;     // what is left of it in a tight place
    bool is_embedded; // after the push
    bool is_crushed;
    bool is_buried; // too deep to walk
};

// The least push that takes the character a skin away from everything, cut down to `most`. `velocity` is its
// own.
struct relief idm_find_relief(struct surroundings *around, idem_vec3 velocity, idem_fx most);

// Lets it pass the one-way shapes that it stands on, and returns whether there are any.
bool idm_pass_one_way_floors(struct surroundings *around);

#endif
