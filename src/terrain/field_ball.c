// A ball against a field, in either dimension. The facets say where it touches and how deeply, and the
// gradient which way it is pushed, so that it rolls from facet to facet without a bump.
#include "terrain/field_surface.h"

#define MAX_TOUCHES 32
#define MAX_BALL_CONTACTS 6

struct touch {
    struct separation separation; // of the centre from a facet
    idem_vec3 facet_normal;
    uint64_t feature;
};

struct ball {
    const struct sdf *field;
    struct pose centre;
    idem_fx reach, slop;
    idem_vec3 lead;
    int count;
    struct touch touches[MAX_TOUCHES]; // nearest first
};

static bool is_in_reach(void *context, const struct bounds *bounds) {
    const struct ball *ball = context;
    idem_vec3 centre = ball->centre.position;
    idem_vec3 offset = vec3_sub(centre, vec3_min(vec3_max(centre, bounds->low), bounds->high));
    return !wide_less(wide_mul(ball->reach, ball->reach), vec3_dot_wide(offset, offset));
}

// Whether a touch is only the ground around a nearer one.
static bool is_beside(const struct ball *ball, const struct separation *nearer,
                      const struct separation *other) {
    idem_vec3 offset = vec3_sub(other->point, nearer->point);
    return vec3_dot(nearer->normal, offset) <= ball->slop / 16 ||
           (vec3_largest(offset) <= ball->field->cell_size && is_smooth(nearer->normal, other->normal));
}

static void note_touch(struct ball *ball, struct touch touch) {
    int at = 0;
    for (; at < ball->count && ball->touches[at].separation.distance <= touch.separation.distance; at++) {
        if (is_beside(ball, &ball->touches[at].separation, &touch.separation)) {
            return;
        }
    }
    int kept = at;
    for (int i = at; i < ball->count; i++) {
        if (!is_beside(ball, &touch.separation, &ball->touches[i].separation)) {
            ball->touches[kept++] = ball->touches[i];
        }
    }
    ball->count = kept + (kept < MAX_TOUCHES);
    for (int i = ball->count - 1; i >= at; i--) {
        ball->touches[i] = i == at ? touch : ball->touches[i - 1];
    }
}

static void touch_cell(void *context, const struct field_cell *cell) {
    struct ball *ball = context;
    const struct sdf *field = ball->field;
    int dimensions = field->tree.dimensions;
    idem_vec3 low = field_sample_point(field, cell->at[0], cell->at[1], cell->at[2]);
    idem_vec3 diagonal = {field->cell_size, field->cell_size, field->cell_size};
    if (!is_in_reach(ball, &(struct bounds){low, vec3_add(low, diagonal)})) {
        return;
    }
    struct cell_facets facets;
    idm_cell_facets(field, cell, &facets);
    for (int i = 0; i < facets.count; i++) {
        const idem_vec3 *corners = facets.corners[i];
        struct bounds bounds = bounds_of_triangle(corners);
        idem_vec3 normal = is_in_reach(ball, &bounds) ? idm_facet_normal(dimensions, corners) : VEC3_ZERO;
        if (vec3_dot(normal, vec3_sub(ball->centre.position, corners[0])) <= 0) {
            continue;
        }
        struct separation separation =
            plain_geometry(dimensions)
                ->separation(&(struct geometry){.kind = GEOMETRY_FACET, .corners = corners},
                             &(struct geometry){.kind = IDEM_BALL}, &ball->centre, ball->slop);
        if (separation.distance <= ball->reach) {
            note_touch(ball,
                       (struct touch){separation, normal, field_cell_feature(field, cell->at) + (uint64_t)i});
        }
    }
}

// Whether a touch is on the border of a facet from which the surface goes on towards the ball.
static bool is_ghost(const struct sdf *field, const struct touch *touch) {
    const struct separation *separation = &touch->separation;
    idem_fx facing = vec3_dot(separation->normal, touch->facet_normal), look = field->cell_size / 8;
    if (facing > FX_ONE - FX_ONE / 256) {
        return false;
    }
    idem_vec3 uphill =
        idem_vec3_normalize(vec3_sub(vec3_scale(separation->normal, facing), touch->facet_normal));
    return idm_field_level(field, vec3_add(separation->point, vec3_scale(uphill, look))) <
           idm_field_level(field, separation->point) - look / 32;
}

// By how much the gradient under the ball differs from the direction in which it is looked for.
static idem_vec3 mismatch(const struct ball *ball, idem_vec3 centre, idem_fx distance, idem_vec3 normal) {
    idem_vec3 foot = vec3_sub(centre, vec3_scale(normal, distance));
    return vec3_sub(idm_field_probe(ball->field, foot).normal, normal);
}

// The direction in which they agree, by the secant method. At a corner of the surface it stays the facets'.
static idem_vec3 smooth_normal(const struct ball *ball, const struct separation *touch) {
    idem_vec3 normal = touch->normal;
    idem_vec3 along = vec3_sub(ball->lead, vec3_scale(normal, vec3_dot(ball->lead, normal)));
    idem_vec3 centre = vec3_add(ball->centre.position, along);
    for (int round = 0; round < 2; round++) {
        idem_vec3 error = mismatch(ball, centre, touch->distance, normal);
        if (vec3_largest(error) <= FX_ONE >> 16) {
            break;
        }
        idem_vec3 tried = idem_vec3_normalize(vec3_add(normal, error));
        idem_vec3 gain = vec3_sub(error, mismatch(ball, centre, touch->distance, tried));
        idem_fx share = idm_wide_ratio(vec3_dot_wide(error, gain), vec3_dot_wide(gain, gain), 32);
        normal = idem_vec3_normalize(vec3_add(normal, vec3_scale(error, fx_clamp(share, 0, FX_INT(4)))));
    }
    return is_smooth(normal, touch->normal) ? normal : touch->normal;
}

void idm_field_collide_ball(const struct sdf *field, idem_vec3 centre, idem_fx radius, uint32_t id,
                            struct manifold_set *set) {
    struct ball ball = {.field = field,
                        .centre = pose_identity(set->dimensions),
                        .reach = radius + set->margin,
                        .slop = set->slop,
                        .lead = set->lead};
    ball.centre.position = centre;
    struct bounds bounds = field_bounds_around(field, (struct bounds){centre, centre}, ball.reach);
    idm_field_search(field, idm_field_cells_in(field, bounds),
                     &(struct field_search){touch_cell, is_in_reach, &ball, VEC3_ZERO});
    struct separation contacts[MAX_BALL_CONTACTS];
    int count = 0;
    for (int i = 0; i < ball.count && count < MAX_BALL_CONTACTS; i++) {
        if (i > 0 && is_ghost(field, &ball.touches[i])) {
            continue;
        }
        struct separation contact = ball.touches[i].separation;
        contact.normal = smooth_normal(&ball, &contact);
        contact.point = vec3_sub(centre, vec3_scale(contact.normal, contact.distance));
        int known = 0;
        while (known < count && !is_beside(&ball, &contacts[known], &contact)) {
            known++;
        }
        if (known == count) {
            contacts[count++] = contact;
            idm_manifold_set_add(set, &(struct manifold){contact.normal,
                                                         ball.touches[i].feature,
                                                         0,
                                                         1,
                                                         {{contact.point, contact.distance - radius, id}}});
        }
    }
}
