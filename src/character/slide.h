// What the parts of the slide core share: one move in progress.
#ifndef IDEM_CHARACTER_SLIDE_H
#define IDEM_CHARACTER_SLIDE_H

#include "character/planes.h"
#include "idem/slide.h"

#define MAX_SLOPE_LIMIT (IDEM_FX_PI * 89 / 180 + 64)
#define MAX_TOUCHES (IDEM_MAX_SLIDES + IDEM_SLIDE_PLANES + 2)

// How far into the skin a move may go unnoticed.
static inline idem_fx skin_tolerance(idem_fx skin) {
    return skin / 256;
}

// The least upward part of a floor's normal. A slope of exactly the limit is floor, however it was rounded.
static inline idem_fx floor_cosine(idem_fx slope_limit) {
    return idem_fx_cos(slope_limit) - (FX_ONE >> 16);
}

static inline bool is_on_floor(uint32_t footing) {
    return footing == IDEM_STANDING || footing == IDEM_PERCHED;
}

// A plane that the shape has touched.
struct touch {
    idem_vec3 normal;
    idem_vec3 position; // the shape's, then
    idem_surface surface;
};

// Where the shape has come to, and the planes that it met on the way.
struct course {
    idem_vec3 position;
    idem_vec3 rest; // what is left of the displacement, as it was asked for
    struct touch touches[MAX_TOUCHES];
    int touch_count;
};

struct slider {
    const idem_slide_def *def; // its up is of unit length
    const idem_slide_rules *rules;
    idem_vec3 up;
    idem_fx floor_cosine, tolerance;
    idem_slide_memory memory; // loses the planes that are recalled; its floor follows the move
    bool is_rising;
    struct course course;
    int steps_left;
    idem_slide_result *result;
};

ALWAYS_INLINE idem_fx height_of(const struct slider *slider, idem_vec3 v) {
    return vec3_dot(slider->up, v);
}

// How far a point is above the ground that the shape would stand on at a position.
static inline idem_fx rise_of(const struct slider *slider, idem_vec3 position, idem_vec3 point) {
    return height_of(slider, vec3_sub(point, position)) + slider->def->half_height + slider->rules->skin;
}

static inline bool is_walkable(const struct slider *slider, idem_vec3 normal) {
    return height_of(slider, normal) >= slider->floor_cosine;
}

static inline bool is_walking(const struct slider *slider) {
    return is_on_floor(slider->memory.footing) && !slider->is_rising;
}

static inline idem_fx climb_height(const struct slider *slider) {
    return fx_max(slider->rules->step_height, slider->rules->roll_height);
}

// The level direction of a vector, or zero.
static inline idem_vec3 heading_of(const struct slider *slider, idem_vec3 v) {
    idem_vec3 level = vec3_across(v, slider->up);
    return vec3_largest(level) < 256 ? VEC3_ZERO : idem_vec3_normalize(level);
}

// A miss has the fraction 1.
static inline bool sweep_shape(const struct slider *slider, idem_vec3 from, idem_vec3 way,
                               idem_slide_hit *hit) {
    idem_slide_cast cast = {from, way, slider->rules->skin, false};
    bool is_hit = !vec3_is_zero(way) && slider->def->sweep(slider->def->context, &cast, hit);
    hit->fraction = is_hit ? hit->fraction : FX_ONE;
    return is_hit;
}

static inline bool cast_ray(const struct slider *slider, idem_vec3 from, idem_vec3 way, idem_slide_hit *hit) {
    return slider->def->sweep(slider->def->context, &(idem_slide_cast){from, way, 0, true}, hit);
}

// ---- slide.c

// As idem_slide, for a def that is sound and whose up is of unit length. Its skin may be 0, so the
// tolerance is given.
void idm_slide(const idem_slide_def *def, idem_fx tolerance, idem_slide_memory *memory,
               idem_slide_result *result);

idem_surface idm_surface_of(const struct slider *slider, idem_vec3 normal);

// What the course's planes leave of its rest.
idem_vec3 idm_steer(const struct slider *slider, const struct course *course);

// Moves the course along a leg to its hit, and adds the plane.
void idm_touch(struct course *course, idem_vec3 leg, const idem_slide_hit *hit, idem_surface surface);

// Takes a hit, where the course is, for the floor.
void idm_stand(struct slider *slider, const idem_slide_hit *hit, idem_footing footing);

void idm_note_collision(struct slider *slider, const idem_slide_hit *hit, idem_surface surface);

// Slides until the course has no rest or no slides left.
void idm_run_course(struct slider *slider);

// ---- steps.c

// The top of a step: walkable ground at its front, and whatever ground is a little way on.
struct tread {
    idem_slide_hit front, beyond;
};

// Whether a steep contact is with the edge or the flank of walkable ground that goes on ahead, no more than
// `most` above the feet.
bool idm_find_tread(const struct slider *slider, idem_vec3 position, const idem_slide_hit *contact,
                    idem_fx most, struct tread *tread);

// Whether there is walkable ground just short of a contact, no more than `depth` below it.
bool idm_has_floor_before(const struct slider *slider, const idem_slide_hit *contact, idem_fx depth);

// Whether a contact that has a floor's normal is with the edge of a ledge that is too high to walk onto.
bool idm_is_high_edge(const struct slider *slider, idem_vec3 position, const idem_slide_hit *hit);

// What a surface is to a shape that walks into it at a position: an edge may differ from its normal.
idem_footing idm_footing_ahead(const struct slider *slider, idem_vec3 position, const idem_slide_hit *hit);

// Tries up, forward and down at the wall that the course has just touched.
bool idm_try_step(struct slider *slider, const idem_slide_hit *wall);

// ---- ground.c

// After the slides: finds the floor, snaps to it or falls, and sets the footing.
void idm_find_ground(struct slider *slider, bool began_walking);

// ---- slide_api.c

bool idm_is_unit(idem_vec3 v);
bool idm_is_slide_memory(const idem_slide_memory *memory);

#endif
