// The ground after the slides: finds the floor, follows it down, or lets the shape fall.
#include "character/slide.h"

#define MAX_SNAP_SLIDES 3

// Going down a step, a round shape is on its edge for a while. At a drop, it slips off.
static bool is_step_down(const struct slider *slider, idem_vec3 position, const idem_slide_hit *contact,
                         idem_vec3 tread) {
    idem_fx snap = slider->rules->snap_distance;
    idem_fx depth = height_of(slider, vec3_sub(position, tread)) + snap + 4 * slider->tolerance;
    idem_slide_hit ground;
    return idm_has_floor_before(slider, contact, snap) ||
           (depth > 0 && cast_ray(slider, position, vec3_scale(slider->up, -depth), &ground) &&
            is_walkable(slider, ground.normal));
}

static idem_footing footing_on(const struct slider *slider, idem_vec3 position,
                               const idem_slide_hit *contact) {
    if (is_walkable(slider, contact->normal)) {
        return idm_is_high_edge(slider, position, contact) ? IDEM_IN_AIR : IDEM_STANDING;
    }
    idem_fx most = climb_height(slider);
    struct tread tread;
    bool holds = most > 0 &&
                 idm_find_tread(slider, position, contact, slider->memory.floor_rise + most, &tread) &&
                 (slider->memory.footing == IDEM_PERCHED ||
                  is_step_down(slider, position, contact, tread.front.point));
    return holds ? IDEM_PERCHED : IDEM_IN_AIR;
}

// Beside a steep slope, the way down to the floor leads along that slope, but no farther aside than `aside`.
static bool snap_down(struct slider *slider, idem_fx distance, idem_fx aside) {
    struct plane planes[MAX_SNAP_SLIDES];
    idem_vec3 start = slider->course.position;
    idem_vec3 position = start;
    idem_vec3 rest = vec3_scale(slider->up, -distance);
    for (int count = 0; count < MAX_SNAP_SLIDES; count++) {
        idem_vec3 leg = rest;
        idem_slide_hit hit;
        if (!idm_keep_out_of_planes(planes, count, 2 * distance, &leg) ||
            !sweep_shape(slider, position, leg, &hit)) {
            return false;
        }
        position = vec3_advance(position, leg, hit.fraction);
        if (count > 0 && vec3_length(vec3_across(vec3_sub(position, start), slider->up)) > aside) {
            return false;
        }
        idem_footing footing = footing_on(slider, position, &hit);
        if (footing != IDEM_IN_AIR) {
            slider->course.position = position;
            idm_stand(slider, &hit, footing);
            return true;
        }
        planes[count] = (struct plane){hit.normal, 0};
        rest = vec3_scale(rest, FX_ONE - hit.fraction);
    }
    return false;
}

// Looks for floor at about the level of its feet, from where it might be.
static bool find_floor_under(struct slider *slider, idem_vec3 position, idem_fx distance) {
    idem_slide_hit hit;
    if (!sweep_shape(slider, position, vec3_scale(slider->up, -distance), &hit) ||
        !is_walkable(slider, hit.normal)) {
        return false;
    }
    idm_stand(slider, &hit, IDEM_STANDING);
    return true;
}

// Over a seam there is floor a little way on.
static bool bridge_seam(struct slider *slider, idem_fx depth) {
    idem_vec3 ahead = heading_of(slider, slider->def->displacement);
    if (vec3_is_zero(ahead)) {
        return false;
    }
    idem_vec3 way = vec3_scale(ahead, slider->rules->seam_distance);
    idem_slide_hit hit;
    sweep_shape(slider, slider->course.position, way, &hit);
    return find_floor_under(slider, vec3_advance(slider->course.position, way, hit.fraction), depth);
}

static bool has_met_floor(const struct slider *slider) {
    const idem_slide_result *result = slider->result;
    for (uint32_t i = 0; i < result->collision_count; i++) {
        if (result->collisions[i].surface == IDEM_FLOOR && result->collisions[i].hit.id == result->floor.id) {
            return true;
        }
    }
    return false;
}

// One that has only just landed follows no more than a slope.
static bool follow_ground(struct slider *slider, bool began_walking, idem_fx fall, idem_fx touch) {
    const idem_slide_rules *rules = slider->rules;
    idem_vec3 travel = vec3_sub(slider->course.position, slider->def->position);
    idem_fx climbed = fx_max(height_of(slider, travel), 0); // it may have overshot a crest by as much
    idem_fx aside = vec3_length(vec3_across(travel, slider->up));
    idem_fx snap = began_walking ? fx_max(rules->snap_distance, fall) : fx_min(rules->snap_distance, aside);
    return snap_down(slider, fx_max(snap, touch) + climbed + 4 * slider->tolerance, aside + rules->skin) ||
           (rules->seam_distance > 0 && bridge_seam(slider, rules->skin + touch));
}

void idm_find_ground(struct slider *slider, bool began_walking) {
    idem_fx fall = -height_of(slider, slider->def->displacement);
    idem_fx touch = fx_max(slider->rules->skin / 8, 4 * slider->tolerance);
    if (is_walking(slider)) {
        if (follow_ground(slider, began_walking, fall, touch)) {
            if (fall > 0 && !has_met_floor(slider)) {
                idm_note_collision(slider, &slider->result->floor, IDEM_FLOOR);
            }
            return;
        }
        slider->memory.footing = IDEM_IN_AIR;
        if (began_walking && fall > 0) {
            slider->course.rest = vec3_scale(slider->up, -fall);
            idm_run_course(slider);
        }
    }
    bool may_stand = !slider->is_rising || has_met_floor(slider) || slider->result->on_ceiling;
    if (!may_stand || !find_floor_under(slider, slider->course.position, touch)) {
        slider->memory.footing = IDEM_IN_AIR;
    }
}
