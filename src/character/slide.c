// The slide loop: sweeps, stops at the skin, and goes on along the planes that it has touched.
#include "character/slide.h"

#include <string.h>

#define MAX_STEPS 8
#define BLOCKED_SHARE 32         // a move that gets less than this part of the way is blocked
#define RESIDUE_SHIFT 12         // what planes leave of a move is rounding if it is this much smaller
#define LEAST_TILT (FX_ONE >> 8) // of a wall that can hold a shape up

idem_surface idm_surface_of(const struct slider *slider, idem_vec3 normal) {
    idem_fx height = height_of(slider, normal);
    return height >= slider->floor_cosine    ? IDEM_FLOOR
           : -height >= slider->floor_cosine ? IDEM_CEILING
                                             : IDEM_WALL;
}

// ---- Steering

static idem_vec3 kept_out(const struct plane *planes, int count, idem_vec3 wanted) {
    idem_vec3 nearest = wanted;
    idem_fx size = vec3_largest(wanted);
    bool is_found = idm_keep_out_of_planes(planes, count, 4 * size, &nearest);
    return is_found && vec3_largest(nearest) > size >> RESIDUE_SHIFT ? nearest : VEC3_ZERO;
}

static bool walks_on_a_face(const struct slider *slider) {
    return is_walking(slider) && is_walkable(slider, slider->memory.floor_normal);
}

// The upright plane through a wall's foot. On a sloping floor, that is not square to the way the wall faces.
static idem_vec3 upright_normal(const struct slider *slider, idem_vec3 wall) {
    idem_vec3 floor = slider->memory.floor_normal;
    if (walks_on_a_face(slider)) {
        idem_vec3 level =
            vec3_advance(wall, floor, -fx_div(height_of(slider, wall), height_of(slider, floor)));
        wall = vec3_dot(level, wall) > LEAST_TILT ? level : wall;
    }
    return heading_of(slider, wall);
}

// Keeps the level part of a move out of steep planes, as if they stood upright. So it never climbs them. In
// the air only a wall that leans back calls for that, but then all count, or it would climb their crease.
static idem_vec3 along_upright_walls(const struct slider *slider, const struct touch *touches,
                                     const struct plane *planes, int count, idem_vec3 wanted) {
    struct plane walls[MAX_TOUCHES];
    int wall_count = 0;
    bool applies = false;
    for (int i = 0; i < count; i++) {
        if (touches[i].surface == IDEM_WALL) {
            walls[wall_count++] = (struct plane){upright_normal(slider, planes[i].normal), planes[i].room};
            applies |= is_walking(slider) || height_of(slider, planes[i].normal) > 0;
        }
    }
    idem_vec3 level = vec3_across(wanted, slider->up);
    return applies ? vec3_add(kept_out(walls, wall_count, level), vec3_sub(wanted, level)) : wanted;
}

// A floor takes the downward part of a move whole, so nothing creeps. Uphill, the move keeps its heading, and
// is the nearest along it.
static idem_vec3 along_floors(const struct slider *slider, const struct touch *touches,
                              const struct plane *planes, int count, idem_vec3 wanted) {
    idem_fx lift = 0;
    for (int i = 0; i < count; i++) {
        if (touches[i].surface == IDEM_FLOOR) {
            wanted = height_of(slider, wanted) < 0 ? vec3_across(wanted, slider->up) : wanted;
            if (enters_plane(&planes[i], wanted)) {
                idem_fx depth = -vec3_dot(planes[i].normal, wanted) - planes[i].room;
                lift = fx_max(lift, fx_div(depth, height_of(slider, planes[i].normal)));
            }
        }
    }
    if (lift == 0) {
        return wanted;
    }
    idem_vec3 uphill = vec3_advance(wanted, slider->up, lift);
    return vec3_scale(uphill,
                      idm_wide_ratio(vec3_dot_wide(wanted, uphill), vec3_dot_wide(uphill, uphill), 32));
}

static idem_vec3 slid(const struct slider *slider, const struct touch *touches, const struct plane *planes,
                      int count, idem_vec3 wanted) {
    if (count == 0) {
        return wanted;
    }
    idem_fx size = vec3_largest(wanted);
    if (slider->rules->upright_walls) {
        wanted = along_upright_walls(slider, touches, planes, count, wanted);
    }
    wanted = kept_out(planes, count, along_floors(slider, touches, planes, count, wanted));
    return vec3_largest(wanted) > rounding_at(size) ? wanted : VEC3_ZERO;
}

static idem_fx room_from(const struct touch *touch, idem_vec3 position) {
    return fx_max(vec3_dot(touch->normal, vec3_sub(position, touch->position)), 0);
}

static bool leans_on_a_wall(const struct slider *slider, const struct course *course) {
    for (int i = 0; i < course->touch_count; i++) {
        if (course->touches[i].surface == IDEM_WALL &&
            height_of(slider, course->touches[i].normal) > LEAST_TILT) {
            return true;
        }
    }
    return false;
}

static void planes_of(const struct course *course, struct plane *planes) {
    for (int i = 0; i < course->touch_count; i++) {
        planes[i] =
            (struct plane){course->touches[i].normal, room_from(&course->touches[i], course->position)};
    }
}

idem_vec3 idm_steer(const struct slider *slider, const struct course *course) {
    struct plane planes[MAX_TOUCHES];
    planes_of(course, planes);
    return slid(slider, course->touches, planes, course->touch_count, course->rest);
}

// Along the foot of a steep slope, a leg goes down with the floor. If it went level it would pass over the
// foot of the next slope, and the snap would slide it back down that one, out of their corner.
static idem_vec3 down_with_floor(const struct slider *slider, idem_vec3 leg) {
    const struct course *course = &slider->course;
    idem_vec3 floor = slider->memory.floor_normal;
    if (!walks_on_a_face(slider) || !leans_on_a_wall(slider, course) || vec3_dot(floor, leg) <= 0) {
        return leg;
    }
    struct plane planes[MAX_TOUCHES];
    planes_of(course, planes);
    return kept_out(planes, course->touch_count,
                    vec3_advance(leg, slider->up, -fx_div(vec3_dot(floor, leg), height_of(slider, floor))));
}

// ---- Touching

void idm_touch(struct course *course, idem_vec3 leg, const idem_slide_hit *hit, idem_surface surface) {
    course->position = vec3_advance(course->position, leg, hit->fraction);
    course->rest = vec3_scale(course->rest, FX_ONE - hit->fraction);
    if (course->touch_count == MAX_TOUCHES) {
        memmove(course->touches, course->touches + 1,
                (size_t)--course->touch_count * sizeof *course->touches);
    }
    course->touches[course->touch_count++] = (struct touch){hit->normal, course->position, surface};
}

void idm_stand(struct slider *slider, const idem_slide_hit *hit, idem_footing footing) {
    slider->memory.footing = footing;
    slider->memory.floor_normal = hit->normal;
    slider->memory.floor_rise =
        fx_clamp(rise_of(slider, slider->course.position, hit->point), 0, 2 * slider->def->half_height);
    slider->result->floor = *hit;
    if (height_of(slider, slider->course.rest) < 0) {
        slider->course.rest = vec3_across(slider->course.rest, slider->up);
    }
}

void idm_note_collision(struct slider *slider, const idem_slide_hit *hit, idem_surface surface) {
    idem_slide_result *result = slider->result;
    if (result->collision_count < IDEM_SLIDE_COLLISIONS) {
        result->collisions[result->collision_count++] =
            (idem_slide_collision){surface, slider->course.position, *hit};
    }
    if (surface == IDEM_WALL) {
        result->on_wall = true;
        result->wall_normal = hit->normal;
    } else if (surface == IDEM_CEILING) {
        result->on_ceiling = true;
        result->ceiling_normal = hit->normal;
    }
}

// Returns whether that took a slide, as all but a step does.
static bool meet(struct slider *slider, idem_vec3 leg, const idem_slide_hit *hit) {
    idem_vec3 position = vec3_advance(slider->course.position, leg, hit->fraction);
    idem_footing footing = idm_footing_ahead(slider, position, hit);
    idem_surface surface = footing != IDEM_IN_AIR                                ? IDEM_FLOOR
                           : idm_surface_of(slider, hit->normal) == IDEM_CEILING ? IDEM_CEILING
                                                                                 : IDEM_WALL;
    idm_touch(&slider->course, leg, hit, surface);
    if (surface == IDEM_WALL && idm_try_step(slider, hit)) {
        return false;
    }
    if (surface == IDEM_FLOOR) {
        idm_stand(slider, hit, footing);
    }
    idm_note_collision(slider, hit, surface);
    return true;
}

// Takes up a remembered plane that the leg enters. It may have gone since, so the sweep has to find it again.
static bool recall_plane(struct slider *slider, idem_vec3 leg) {
    idem_slide_memory *memory = &slider->memory;
    for (uint32_t i = 0; i < memory->plane_count; i++) {
        idem_vec3 normal = memory->planes[i];
        if (!enters_plane(&(struct plane){normal, 0}, leg)) {
            continue;
        }
        memory->plane_count--;
        memmove(&memory->planes[i], &memory->planes[i + 1], (memory->plane_count - i) * sizeof normal);
        idem_slide_hit hit;
        if (sweep_shape(slider, slider->course.position, vec3_scale(normal, -4 * slider->tolerance), &hit) &&
            hit.fraction <= FX_ONE / 2 && enters_plane(&(struct plane){hit.normal, 0}, leg)) {
            hit.fraction = 0;
            meet(slider, leg, &hit);
        }
        return true;
    }
    return false;
}

void idm_run_course(struct slider *slider) {
    struct course *course = &slider->course;
    for (int slides = 0; slides <= (int)slider->rules->max_slides;) {
        idem_vec3 leg = down_with_floor(slider, idm_steer(slider, course));
        if (recall_plane(slider, leg)) {
            continue;
        }
        idem_slide_hit hit;
        if (!sweep_shape(slider, course->position, leg, &hit)) {
            course->position = vec3_add(course->position, leg);
            break;
        }
        slides += meet(slider, leg, &hit);
    }
    course->rest = VEC3_ZERO;
}

// ---- The end of a move

static idem_vec3 slid_velocity(const struct slider *slider) {
    const idem_slide_result *result = slider->result;
    struct touch touches[MAX_TOUCHES];
    struct plane planes[MAX_TOUCHES];
    int count = 0;
    for (int i = 0; i < slider->course.touch_count; i++) {
        const struct touch *touch = &slider->course.touches[i];
        if (touch->surface != IDEM_WALL || !slider->rules->keep_wall_velocity) {
            touches[count] = *touch;
            planes[count++] = (struct plane){touch->normal, 0};
        }
    }
    idem_vec3 velocity = slider->def->velocity;
    if (result->on_floor && height_of(slider, velocity) < 0) {
        velocity = vec3_across(velocity, slider->up);
    }
    return slid(slider, touches, planes, count, velocity);
}

static void remember_plane(const struct slider *slider, const struct touch *touch,
                           idem_slide_memory *memory) {
    if (memory->plane_count == IDEM_SLIDE_PLANES ||
        room_from(touch, slider->course.position) > slider->tolerance) {
        return;
    }
    for (uint32_t i = 0; i < memory->plane_count; i++) {
        if (vec3_largest(vec3_sub(memory->planes[i], touch->normal)) < FX_ONE >> 12) {
            return;
        }
    }
    memory->planes[memory->plane_count++] = touch->normal;
}

static void remember(const struct slider *slider, idem_slide_memory *memory) {
    *memory = (idem_slide_memory){.footing = slider->memory.footing};
    if (is_on_floor(memory->footing)) {
        memory->floor_normal = slider->memory.floor_normal;
        memory->floor_rise = slider->memory.floor_rise;
        memory->planes[memory->plane_count++] = memory->floor_normal;
    }
    for (int i = slider->course.touch_count - 1; i >= 0; i--) {
        remember_plane(slider, &slider->course.touches[i], memory);
    }
    for (uint32_t i = 0; i < slider->memory.plane_count; i++) {
        if (vec3_is_zero(vec3_sub(slider->course.position, slider->def->position))) {
            remember_plane(
                slider, &(struct touch){slider->memory.planes[i], slider->def->position, IDEM_WALL}, memory);
        }
    }
}

// Whether walls kept it from falling.
static bool is_wedged(const struct slider *slider, idem_vec3 travel) {
    idem_fx fall = -height_of(slider, slider->def->displacement);
    bool leans = false;
    for (int i = 0; i < slider->course.touch_count; i++) {
        leans |= height_of(slider, slider->course.touches[i].normal) > LEAST_TILT;
    }
    return leans && fall > 0 && -height_of(slider, travel) < fall / BLOCKED_SHARE;
}

static void finish(struct slider *slider, idem_slide_memory *memory) {
    idem_slide_result *result = slider->result;
    idem_vec3 asked = slider->def->displacement;
    idem_vec3 travel = vec3_sub(slider->course.position, slider->def->position);
    result->position = slider->course.position;
    result->on_floor = is_on_floor(slider->memory.footing);
    if (!result->on_floor) {
        result->floor = (idem_slide_hit){0};
        slider->memory.footing = is_wedged(slider, travel) ? IDEM_WEDGED : IDEM_IN_AIR;
    } else if (!slider->is_rising) {
        asked = vec3_across(asked, slider->up);
    }
    idem_fx rounding = rounding_at(vec3_largest(slider->def->displacement));
    result->blocked = (result->on_wall || result->on_ceiling) && vec3_largest(asked) > rounding &&
                      vec3_length(travel) < vec3_length(asked) / BLOCKED_SHARE;
    result->velocity = slid_velocity(slider);
    remember(slider, memory);
}

void idm_slide(const idem_slide_def *def, idem_fx tolerance, idem_slide_memory *memory,
               idem_slide_result *result) {
    struct slider slider; // its touches are too many to zero for every move
    slider.def = def;
    slider.rules = &def->rules;
    slider.up = def->rules.up;
    slider.floor_cosine = floor_cosine(def->rules.slope_limit);
    slider.tolerance = tolerance;
    slider.memory = *memory;
    slider.is_rising = enters_plane(&(struct plane){vec3_negate(slider.up), 0}, def->displacement);
    slider.steps_left = MAX_STEPS;
    slider.result = result;
    memset(result, 0, offsetof(idem_slide_result, collisions));

    // One that walks goes level, and follows the ground down afterwards.
    bool walks = is_walking(&slider);
    slider.course.position = def->position;
    slider.course.rest = walks ? vec3_across(def->displacement, slider.up) : def->displacement;
    slider.course.touch_count = 0;
    idm_run_course(&slider);
    idm_find_ground(&slider, walks);
    finish(&slider, memory);
}
