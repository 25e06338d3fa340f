// A ball against a field, in either dimension. The facets say where it touches and how deeply, and the
// gradient which way it is pushed, so that it rolls from facet to facet without a bump.
#include "collision2d/collision2d.h"
#include "collision3d/collision3d.h"
#include "terrain/field_surface.h"

#define MAX_TOUCHES 32
#define MAX_BALL_CONTACTS 6

struct touch {
    struct separation separation; // of the centre from a facet
    uint64_t feature;
};

struct ball {
    const struct field *field;
    struct pose centre;
    idem_fx reach, slop;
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
    const struct field *field = ball->field;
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
        struct bounds bounds = {vec3_min(vec3_min(corners[0], corners[1]), corners[2]),
                                vec3_max(vec3_max(corners[0], corners[1]), corners[2])};
        if (!is_in_reach(ball, &bounds) || vec3_dot(idm_facet_normal(dimensions, corners),
                                                    vec3_sub(ball->centre.position, corners[0])) <= 0) {
            continue;
        }
        struct separation separation =
            (dimensions == 2 ? &idm_geometry2 : &idm_geometry3)
                ->separation(&(struct geometry){.kind = GEOMETRY_FACET, .corners = corners},
                             &(struct geometry){.kind = IDEM_BALL}, &ball->centre, ball->slop);
        if (separation.distance <= ball->reach) {
            note_touch(ball, (struct touch){separation, field_cell_feature(field, cell->at) + (uint64_t)i});
        }
    }
}

// By how much the gradient under the ball differs from the direction in which it is looked for.
static idem_vec3 mismatch(const struct ball *ball, idem_fx distance, idem_vec3 normal) {
    idem_vec3 foot = vec3_sub(ball->centre.position, vec3_scale(normal, distance));
    return vec3_sub(idm_field_probe(ball->field, foot).normal, normal);
}

// The direction in which they agree, by the secant method. At a corner of the surface it stays the facets'.
static idem_vec3 smooth_normal(const struct ball *ball, const struct separation *touch) {
    idem_vec3 normal = touch->normal;
    for (int round = 0; round < 2; round++) {
        idem_vec3 error = mismatch(ball, touch->distance, normal);
        if (vec3_largest(error) <= FX_ONE >> 16) {
            break;
        }
        idem_vec3 tried = idem_vec3_normalize(vec3_add(normal, error));
        idem_vec3 gain = vec3_sub(error, mismatch(ball, touch->distance, tried));
        idem_fx share = idm_wide_ratio(vec3_dot_wide(error, gain), vec3_dot_wide(gain, gain), 32);
        normal = idem_vec3_normalize(vec3_add(normal, vec3_scale(error, fx_clamp(share, 0, FX_INT(4)))));
    }
    return is_smooth(normal, touch->normal) ? normal : touch->normal;
}

void idm_field_collide_ball(const struct field *field, idem_vec3 centre, idem_fx radius, uint32_t id,
                            struct manifold_set *set) {
    struct ball ball = {field,     pose_identity(set->dimensions), radius + set->margin, set->slop, 0,
                        {{{0}, 0}}};
    ball.centre.position = centre;
    struct bounds bounds = field_bounds_around(field, (struct bounds){centre, centre}, ball.reach);
    idm_field_search(field, idm_field_cells_in(field, bounds),
                     &(struct field_search){touch_cell, is_in_reach, &ball, VEC3_ZERO});
    struct separation contacts[MAX_BALL_CONTACTS];
    int count = 0;
    for (int i = 0; i < ball.count && count < MAX_BALL_CONTACTS; i++) {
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
