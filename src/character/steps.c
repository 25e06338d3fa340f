// Steps and edges: what a walking shape may climb, found by looking just past its contacts.
#include "character/slide.h"

#define MAX_GRADIENT FX_INT(4)
#define LEAST_ROLL (FX_ONE / 16) // the upward part of a normal that a shape can roll along
#define LEVEL (FX_ONE - (FX_ONE >> 14))
#define MAX_RAISED_SLIDES 3
#define MAX_STRIDES 3
#define FLANK_LOOKS 4

// How much higher than a height a ledge may be found, and still count as that high.
static idem_fx grace(const struct slider *slider) {
    return 4 * slider->tolerance;
}

// The scale of "just past" and "just short of" a contact.
static idem_fx nudge(const struct slider *slider) {
    return fx_max(fx_min(slider->rules->skin, slider->def->radius / 16), grace(slider));
}

// How far the ground has to go on to be a tread.
static idem_fx tread_length(const struct slider *slider) {
    return fx_min(slider->def->radius, climb_height(slider)) / 2;
}

// ---- Looking

// Looks from a free point along a way, which must be clear, and then down.
static bool look_over(const struct slider *slider, idem_vec3 from, idem_vec3 way, idem_fx depth,
                      idem_slide_hit *ground) {
    return !cast_ray(slider, from, way, ground) &&
           cast_ray(slider, vec3_add(from, way), vec3_scale(slider->up, -depth), ground);
}

// Walkable ground just past the contact, at its height, makes it an edge rather than a steep face.
static bool find_edge(const struct slider *slider, const idem_slide_hit *contact, idem_vec3 ahead,
                      idem_slide_hit *ground) {
    idem_fx length = nudge(slider);
    idem_vec3 from = vec3_advance(vec3_advance(contact->point, ahead, -length / 2), slider->up, 2 * length);
    return look_over(slider, from, vec3_scale(ahead, length), 4 * length, ground) &&
           is_walkable(slider, ground->normal);
}

// The top of a low bump, or of a step with a steep or rounded front. `rise` is the most that it is above the
// contact.
static bool find_top(const struct slider *slider, const idem_slide_hit *contact, idem_vec3 ahead,
                     idem_fx rise, idem_slide_hit *ground) {
    idem_vec3 from = vec3_advance(vec3_advance(contact->point, ahead, -nudge(slider)), slider->up, rise);
    idem_fx stride = fx_max(slider->def->radius, slider->rules->step_height) / FLANK_LOOKS;
    idem_fx clear = cast_ray(slider, from, vec3_scale(ahead, stride * (FLANK_LOOKS + 1)), ground)
                        ? ground->fraction * (FLANK_LOOKS + 1)
                        : FX_INT(FLANK_LOOKS + 1);
    for (int look = 1; FX_INT(look) < clear; look++) {
        if (!cast_ray(slider, vec3_advance(from, ahead, stride * look),
                      vec3_scale(slider->up, -rise - nudge(slider)), ground)) {
            return false;
        }
        if (is_walkable(slider, ground->normal)) {
            return true;
        }
    }
    return false;
}

// It neither rises more steeply than a floor may, as the cells of a steep grid do, nor ends in a gap.
static bool goes_on(const struct slider *slider, idem_vec3 ahead, struct tread *tread) {
    idem_fx length = tread_length(slider);
    idem_fx cosine = fx_min(slider->floor_cosine, FX_ONE);
    idem_fx gradient = fx_min(fx_div(fx_sqrt(FX_ONE - fx_mul(cosine, cosine)), cosine), MAX_GRADIENT);
    idem_fx rise = fx_mul(length, gradient) + nudge(slider);
    return look_over(slider, vec3_advance(tread->front.point, slider->up, rise), vec3_scale(ahead, length),
                     rise + climb_height(slider) + nudge(slider), &tread->beyond);
}

bool idm_find_tread(const struct slider *slider, idem_vec3 position, const idem_slide_hit *contact,
                    idem_fx most, struct tread *tread) {
    idem_vec3 ahead = vec3_negate(heading_of(slider, contact->normal));
    idem_fx rise = most + grace(slider) - rise_of(slider, position, contact->point);
    return rise >= 0 && height_of(slider, contact->normal) > 0 &&
           (find_edge(slider, contact, ahead, &tread->front) ||
            find_top(slider, contact, ahead, rise, &tread->front)) &&
           goes_on(slider, ahead, tread);
}

static bool find_floor_below(const struct slider *slider, idem_vec3 from, idem_fx depth,
                             idem_slide_hit *ground) {
    return cast_ray(slider, from, vec3_scale(slider->up, -depth), ground) &&
           is_walkable(slider, ground->normal);
}

static bool find_floor_before(const struct slider *slider, const idem_slide_hit *contact, idem_fx distance,
                              idem_fx depth, idem_slide_hit *ground) {
    idem_vec3 from = vec3_advance(contact->point, heading_of(slider, contact->normal), distance);
    return find_floor_below(slider, vec3_advance(from, slider->up, nudge(slider)),
                            nudge(slider) + depth + grace(slider), ground);
}

bool idm_has_floor_before(const struct slider *slider, const idem_slide_hit *contact, idem_fx depth) {
    idem_slide_hit ground;
    return find_floor_before(slider, contact, nudge(slider), depth, &ground);
}

// ---- The height of a ledge
//
// A short ramp at its foot or its top, such as a bitmask's cut corner, is part of it.

static bool is_level(const struct slider *slider, idem_vec3 normal) {
    return height_of(slider, normal) >= LEVEL;
}

// On a slope the feet are not level with the foot of a ledge, which is where its height counts from.
static bool is_on_slope(const struct slider *slider) {
    return is_on_floor(slider->memory.footing) && !is_level(slider, slider->memory.floor_normal);
}

// How far the plane of some walkable ground passes above a point.
static idem_fx plane_above(const struct slider *slider, const idem_slide_hit *ground, idem_vec3 point) {
    return fx_div(vec3_dot(ground->normal, vec3_sub(ground->point, point)),
                  height_of(slider, ground->normal));
}

// How far the top of a ledge is above a point of its edge.
static idem_fx top_above(const struct slider *slider, const struct tread *tread, idem_vec3 edge) {
    if (is_level(slider, tread->front.normal) || !is_walkable(slider, tread->beyond.normal)) {
        return 0;
    }
    idem_fx beyond = height_of(slider, vec3_sub(tread->beyond.point, edge));
    return fx_max(fx_min(plane_above(slider, &tread->beyond, edge), beyond), 0);
}

// How far an edge is above the foot of its ledge, for a shape at a position. A ditch does not count.
static idem_fx edge_height(const struct slider *slider, idem_vec3 position, const idem_slide_hit *edge) {
    idem_fx above_floor = rise_of(slider, position, edge->point) - slider->memory.floor_rise;
    idem_fx depth = 2 * (climb_height(slider) + slider->def->radius);
    idem_slide_hit ground;
    if (!is_on_slope(slider) || !find_floor_before(slider, edge, nudge(slider), depth, &ground)) {
        return above_floor;
    }
    idem_fx height = -plane_above(slider, &ground, edge->point);
    if (is_level(slider, ground.normal)) {
        return fx_min(height, above_floor);
    }
    if (find_floor_before(slider, edge, tread_length(slider), depth, &ground)) {
        height = fx_max(height, fx_min(-plane_above(slider, &ground, edge->point),
                                       height_of(slider, vec3_sub(edge->point, ground.point))));
    }
    if (find_floor_below(slider, position, slider->def->half_height + depth, &ground)) {
        above_floor = fx_max(above_floor, -plane_above(slider, &ground, edge->point));
    }
    return fx_min(height, above_floor);
}

// The height above its feet of the highest ledge that it may climb.
static idem_fx highest_ledge(const struct slider *slider, idem_fx height) {
    return slider->memory.floor_rise + height;
}

// At least as much as the floor's plane falls from its contact to a point, wherever in this move that was.
static idem_fx fall_of_floor(const struct slider *slider, idem_vec3 position, idem_vec3 point) {
    idem_vec3 floor = slider->memory.floor_normal;
    idem_vec3 start = slider->def->position;
    idem_fx fall = vec3_dot(floor, vec3_across(vec3_sub(point, start), slider->up));
    if (!is_on_slope(slider) || fall <= 0) {
        return 0;
    }
    idem_fx behind = fx_mul(slider->def->radius, vec3_length(vec3_across(floor, slider->up)));
    return fx_div(fall + behind, fx_max(height_of(slider, floor), LEAST_ROLL)) +
           fx_min(height_of(slider, vec3_sub(position, start)), 0);
}

bool idm_is_high_edge(const struct slider *slider, idem_vec3 position, const idem_slide_hit *hit) {
    idem_fx height = climb_height(slider);
    idem_fx rise = rise_of(slider, position, hit->point) - grace(slider) +
                   fx_max(fall_of_floor(slider, position, hit->point), 0);
    return slider->rules->step_height > 0 && rise > highest_ledge(slider, height) &&
           !idm_has_floor_before(slider, hit,
                                 fx_max(height, fx_div(nudge(slider), height_of(slider, hit->normal)))) &&
           edge_height(slider, position, hit) > height + grace(slider);
}

// A large round shape meets a high ledge with a normal like a floor's, and a small one a low edge with a
// wall's.
idem_footing idm_footing_ahead(const struct slider *slider, idem_vec3 position, const idem_slide_hit *hit) {
    const idem_slide_rules *rules = slider->rules;
    bool is_floor = is_walkable(slider, hit->normal);
    if (!is_walking(slider)) {
        return is_floor ? IDEM_STANDING : IDEM_IN_AIR;
    }
    if (is_floor) {
        return idm_is_high_edge(slider, position, hit) ? IDEM_IN_AIR : IDEM_STANDING;
    }
    idem_fx rise = rise_of(slider, position, hit->point) - grace(slider);
    idem_slide_hit ground;
    bool rolls = rules->roll_height > 0 && rise <= rules->roll_height &&
                 height_of(slider, hit->normal) >= LEAST_ROLL &&
                 find_edge(slider, hit, vec3_negate(heading_of(slider, hit->normal)), &ground);
    return rolls ? IDEM_PERCHED : IDEM_IN_AIR;
}

// ---- Stepping

struct step {
    const struct slider *slider;
    idem_vec3 ahead; // into the wall
    idem_fx lift;
    struct course course;
    idem_slide_hit landing;
    idem_footing footing;
};

static idem_fx progress(const struct step *step) {
    return vec3_dot(step->ahead, vec3_sub(step->course.position, step->slider->course.position));
}

// Goes on at the raised level, along any walls, until it is stopped after some way into the step.
static bool go_forward(struct step *step, idem_fx stride) {
    const struct slider *slider = step->slider;
    struct course *course = &step->course;
    idem_fx enough = fx_min(fx_abs(vec3_dot(step->ahead, course->rest)) / 64, grace(slider));
    for (int slides = 0; slides < MAX_RAISED_SLIDES && progress(step) <= enough; slides++) {
        idem_vec3 leg = idm_steer(slider, course);
        idem_fx share = fx_min(fx_div_sat(stride, vec3_length(leg)), FX_ONE);
        idem_slide_hit hit;
        if (slides > 0 && vec3_dot(step->ahead, leg) <= enough) {
            return false;
        }
        if (!sweep_shape(slider, course->position, vec3_scale(leg, share), &hit)) {
            course->position = vec3_advance(course->position, leg, share);
            course->rest = vec3_scale(course->rest, FX_ONE - share);
            break;
        }
        hit.fraction = fx_mul(hit.fraction, share);
        idm_touch(course, leg, &hit, idm_surface_of(slider, hit.normal));
    }
    return progress(step) > enough;
}

// Moves a point along the way ahead, until it is abreast of another.
static idem_vec3 abreast_of(const struct step *step, idem_vec3 point, idem_vec3 other) {
    return vec3_advance(point, step->ahead, vec3_dot(step->ahead, vec3_sub(other, point)));
}

// A box lands level on the narrowest edge, so a walkable landing has to go on too. Its contact may be a
// corner that is beside another wall, and then it looks from its middle.
static bool landing_goes_on(const struct step *step, const idem_slide_hit *edge, struct tread *tread) {
    const struct slider *slider = step->slider;
    if (!find_edge(slider, edge, step->ahead, &tread->front) &&
        !find_edge(slider, &step->landing, step->ahead, &tread->front)) {
        tread->front = step->landing;
    }
    if (goes_on(slider, step->ahead, tread)) {
        return true;
    }
    idem_vec3 middle = abreast_of(step, step->course.position, tread->front.point);
    tread->front.point =
        vec3_advance(middle, slider->up, height_of(slider, vec3_sub(tread->front.point, middle)));
    return goes_on(slider, step->ahead, tread);
}

enum landing { LANDED, TOO_FAR, REFUSED };

static enum landing come_down(struct step *step, const idem_slide_hit *wall) {
    const struct slider *slider = step->slider;
    idem_vec3 start = slider->course.position;
    idem_fx drop = height_of(slider, vec3_sub(step->course.position, start)) + slider->rules->skin;
    idem_vec3 down = vec3_scale(slider->up, -drop);
    if (!sweep_shape(slider, step->course.position, down, &step->landing)) {
        return TOO_FAR;
    }
    step->course.position = vec3_advance(step->course.position, down, step->landing.fraction);
    step->footing = is_walkable(slider, step->landing.normal) ? IDEM_STANDING : IDEM_PERCHED;
    idem_slide_hit edge = {.normal = wall->normal,
                           .point = abreast_of(step, step->landing.point, wall->point)};
    idem_fx spare = slider->rules->step_height - edge_height(slider, start, &edge);
    if (spare < -grace(slider)) {
        return TOO_FAR;
    }
    struct tread tread;
    bool has_tread = step->footing == IDEM_STANDING
                         ? landing_goes_on(step, &edge, &tread)
                         : idm_find_tread(slider, start, &step->landing,
                                          rise_of(slider, start, edge.point) + spare, &tread);
    return has_tread && top_above(slider, &tread, edge.point) <= spare + grace(slider) ? LANDED : REFUSED;
}

static void raise_course(struct step *step) {
    const struct course *from = &step->slider->course;
    struct course *course = &step->course;
    course->position = vec3_advance(from->position, step->slider->up, step->lift);
    course->rest = vec3_across(from->rest, step->slider->up);
    course->touch_count = 0;
}

static bool may_step(const struct slider *slider, const idem_slide_hit *wall) {
    idem_fx most = highest_ledge(slider, slider->rules->step_height) + grace(slider) +
                   (is_on_slope(slider) ? 2 * slider->def->radius : 0);
    return slider->rules->step_height > 0 && slider->steps_left > 0 &&
           slider->memory.footing != IDEM_IN_AIR && !slider->is_rising &&
           rise_of(slider, slider->course.position, wall->point) <= most;
}

// Before its last touch. Then it may come to a step that it does not head for.
static bool was_turned_by_a_wall(const struct course *course) {
    for (int i = 0; i < course->touch_count - 1; i++) {
        if (course->touches[i].surface == IDEM_WALL) {
            return true;
        }
    }
    return false;
}

static void take_step(struct slider *slider, const struct step *step) {
    slider->course.position = step->course.position;
    slider->course.rest = step->course.rest;
    slider->course.touch_count = 0;
    slider->memory.plane_count = 0;
    slider->steps_left--;
    slider->result->stepped = true;
    idm_stand(slider, &step->landing, step->footing);
    idm_note_collision(slider, &step->landing, IDEM_FLOOR);
}

// A long stride may land on the next step, or beyond this one. Then it tries shorter ones.
bool idm_try_step(struct slider *slider, const idem_slide_hit *wall) {
    if (!may_step(slider, wall)) {
        return false;
    }
    struct step step;
    step.slider = slider;
    step.ahead = vec3_negate(heading_of(slider, wall->normal));
    if (vec3_dot(step.ahead, slider->course.rest) <= 0 && !was_turned_by_a_wall(&slider->course)) {
        return false;
    }
    idem_fx wanted = slider->rules->step_height + grace(slider);
    idem_slide_hit overhead;
    sweep_shape(slider, slider->course.position, vec3_scale(slider->up, wanted), &overhead);
    step.lift = fx_mul(wanted, overhead.fraction);
    idem_fx stride = fx_min(slider->def->radius, vec3_length(slider->course.rest));
    enum landing landing = TOO_FAR;
    for (int tries = 0; tries < MAX_STRIDES && landing != LANDED && step.lift > 0; tries++, stride /= 4) {
        raise_course(&step);
        if (!go_forward(&step, stride + 1)) {
            return false;
        }
        landing = come_down(&step, wall);
        if (landing == REFUSED && stride < slider->def->radius / 2) {
            return false;
        }
    }
    if (landing == LANDED) {
        take_step(slider, &step);
    }
    return landing == LANDED;
}
