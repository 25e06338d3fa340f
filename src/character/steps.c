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
static bool goes_on(const struct slider *slider, idem_vec3 tread, idem_vec3 ahead) {
    idem_fx height = fx_max(slider->rules->step_height, slider->rules->roll_height);
    idem_fx length = fx_min(slider->def->radius, height) / 2;
    idem_fx cosine = fx_min(slider->floor_cosine, FX_ONE);
    idem_fx gradient = fx_min(fx_div(fx_sqrt(FX_ONE - fx_mul(cosine, cosine)), cosine), MAX_GRADIENT);
    idem_fx rise = fx_mul(length, gradient) + nudge(slider);
    idem_slide_hit ground;
    return look_over(slider, vec3_advance(tread, slider->up, rise), vec3_scale(ahead, length),
                     rise + height + nudge(slider), &ground);
}

bool idm_find_tread(const struct slider *slider, idem_vec3 position, const idem_slide_hit *contact,
                    idem_fx most, idem_vec3 *tread) {
    idem_vec3 ahead = vec3_negate(heading_of(slider, contact->normal));
    idem_fx rise = most + grace(slider) - rise_of(slider, position, contact->point);
    idem_slide_hit ground;
    if (rise < 0 || height_of(slider, contact->normal) <= 0 ||
        !(find_edge(slider, contact, ahead, &ground) || find_top(slider, contact, ahead, rise, &ground))) {
        return false;
    }
    *tread = ground.point;
    return goes_on(slider, ground.point, ahead);
}

bool idm_has_floor_before(const struct slider *slider, const idem_slide_hit *contact, idem_fx depth) {
    idem_fx length = nudge(slider);
    idem_vec3 from = vec3_advance(vec3_advance(contact->point, heading_of(slider, contact->normal), length),
                                  slider->up, length);
    idem_slide_hit ground;
    return cast_ray(slider, from, vec3_scale(slider->up, -(length + depth + grace(slider))), &ground) &&
           is_walkable(slider, ground.normal);
}

// The height above its feet of the highest ledge that it may climb.
static idem_fx highest_ledge(const struct slider *slider, idem_fx height) {
    return slider->memory.floor_rise + height;
}

// A large round shape meets a high ledge with a normal like a floor's, and a small one a low edge with a
// wall's.
idem_footing idm_footing_ahead(const struct slider *slider, idem_vec3 position, const idem_slide_hit *hit) {
    const idem_slide_rules *rules = slider->rules;
    bool is_floor = is_walkable(slider, hit->normal);
    if (!is_walking(slider)) {
        return is_floor ? IDEM_STANDING : IDEM_IN_AIR;
    }
    idem_fx rise = rise_of(slider, position, hit->point) - grace(slider);
    if (is_floor) {
        idem_fx height = fx_max(rules->step_height, rules->roll_height);
        bool is_ledge =
            rules->step_height > 0 && rise > highest_ledge(slider, height) &&
            !idm_has_floor_before(slider, hit,
                                  fx_max(height, fx_div(nudge(slider), height_of(slider, hit->normal))));
        return is_ledge ? IDEM_IN_AIR : IDEM_STANDING;
    }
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
    idem_fx enough = fx_min(vec3_dot(step->ahead, course->rest) / 64, grace(slider));
    for (int slides = 0; slides < MAX_RAISED_SLIDES && progress(step) <= enough; slides++) {
        idem_vec3 leg = idm_steer(slider, course);
        idem_fx share = fx_min(fx_div_sat(stride, vec3_length(leg)), FX_ONE);
        idem_slide_hit hit;
        if (vec3_dot(step->ahead, leg) <= enough) {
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

// On a slope the feet are not level with the foot of a ledge, which is where its height counts from.
static bool is_on_slope(const struct slider *slider) {
    return is_on_floor(slider->memory.footing) && height_of(slider, slider->memory.floor_normal) < LEVEL;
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
    idem_fx most = highest_ledge(slider, slider->rules->step_height);
    idem_fx rise = rise_of(slider, start, step->landing.point);
    if (rise > most + grace(slider)) {
        idem_slide_hit top = {.normal = wall->normal, .point = step->landing.point};
        top.point =
            vec3_advance(top.point, step->ahead, vec3_dot(step->ahead, vec3_sub(wall->point, top.point)));
        if (!is_on_slope(slider) || !idm_has_floor_before(slider, &top, slider->rules->step_height)) {
            return TOO_FAR;
        }
        most = rise;
    }
    idem_vec3 tread;
    step->footing = is_walkable(slider, step->landing.normal) ? IDEM_STANDING : IDEM_PERCHED;
    return step->footing == IDEM_STANDING || idm_find_tread(slider, start, &step->landing, most, &tread)
               ? LANDED
               : REFUSED;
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
    if (vec3_dot(step.ahead, slider->course.rest) <= 0) {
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
