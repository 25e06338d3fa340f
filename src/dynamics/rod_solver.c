// One implicit substep of one rod.
//
// Stretch, bending, holds, contacts and friction are all springs on neighbouring points, so one banded solve
// carries a load from end to end, whatever the masses. It is repeated while contacts come and go. Tension
// also stiffens a segment sideways, without which a heavy load would shake a light rope apart (after
// Tournier, Nesme, Gilles and Faure, "Stable Constrained Dynamics").
#include "dynamics/rod_solver.h"

#define MAX_ROUNDS 10
#define LETTING_GO_ROUNDS 5 // later ones only add constraints, so that they come to an end
#define LIGHT_STIFFNESS FX_INT(1024)
#define SWAY_DAMPING (FX_ONE / 8)
#define NOISE 8 // raw units by which a solved shift may be off

static struct band_span segment_span(int segment, idem_fx first, idem_fx second) {
    return (struct band_span){segment, 2, {first, second, 0}};
}

static idem_vec3 blend(idem_vec3 a, idem_vec3 b, idem_fx along) {
    return vec3_advance(a, vec3_sub(b, a), along);
}

static idem_fx as_load(idem_fx stiffness, idem_fx stretch, idem_fx length) {
    return fx_clamp(fx_mul_div(stiffness, stretch, length), 0, MAX_STIFFNESS);
}

// ---- Holds

// Directions in which the body yields independently make its mass at the anchor a sum of springs.
static void aim_tie(const struct rod_job *job, struct node *node) {
    const struct puppet *puppet = puppet_at(job, node->puppet);
    idem_vec3 responses[3];
    node->aim = idm_puppet_stride(job, puppet, node->arm);
    if (puppet->mass != 0) {
        idem_vec3 own = vec3_times(idm_puppet_response(puppet, node->arm, node->pull), puppet->ties);
        node->aim = vec3_within(vec3_sub(node->aim, own), job->max_stride);
    }
    for (int axis = 0; axis < job->world->dimensions && puppet->mass != 0; axis++) {
        idem_vec3 direction = node->yields[axis].direction;
        for (int other = 0; other < axis; other++) {
            idem_vec3 earlier = node->yields[other].direction;
            idem_fx overlap =
                fx_div_sat(vec3_dot(direction, responses[other]), vec3_dot(earlier, responses[other]));
            direction = vec3_advance(direction, earlier, -fx_clamp(overlap, -FX_INT(4096), FX_INT(4096)));
        }
        direction = idem_vec3_normalize(direction);
        responses[axis] = idm_puppet_response(puppet, node->arm, direction);
        node->yields[axis] =
            idm_puppet_yielding(job, puppet, node->arm, direction, MAX_STIFFNESS, puppet->ties);
    }
}

static void aim_hold(const struct rod_job *job, int point) {
    struct node *node = &job->nodes[point];
    for (int axis = 0; axis < 3; axis++) {
        node->yields[axis] = (struct yielding){vec3_unit(axis), MAX_STIFFNESS, 0};
    }
    if (node->is_pinned) {
        idem_vec3 way =
            vec3_sub(rod_link_at(job->world, job->rod->first + (uint32_t)point)->anchor, node->position);
        node->aim = vec3_no_longer(span_between(job, VEC3_ZERO, vec3_over(way, job->substeps - job->substep)),
                                   job->max_stride);
    } else {
        aim_tie(job, node);
    }
}

static bool is_fixed(const struct rod_job *job, const struct node *node) {
    return is_held(node) ? node->is_pinned || puppet_at(job, node->puppet)->mass == 0 : node->is_buried;
}

static void add_point(const struct rod_job *job, struct band *band, int point) {
    const struct node *node = &job->nodes[point];
    const struct band_span span = {point, 1, {FX_ONE, 0, 0}};
    idm_band_add_springs(band, &span, node->mass, VEC3_ZERO);
    idem_vec3 lead = is_held(node) ? vec3_sub(node->stride, node->aim) : node->stride;
    if (is_fixed(job, node)) {
        idm_band_add_springs(band, &span, 4 * MAX_STIFFNESS, lead);
        return;
    }
    for (int axis = 0; axis < job->world->dimensions && is_held(node); axis++) {
        const struct yielding *yielding = &node->yields[axis];
        idm_band_add_spring(band, &span, yielding->direction, yielding->stiffness,
                            vec3_dot(yielding->direction, lead));
    }
}

static void pull_on_body(const struct rod_job *job, struct node *node) {
    idem_vec3 pull = VEC3_ZERO;
    for (int axis = 0; axis < job->world->dimensions; axis++) {
        const struct yielding *yielding = &node->yields[axis];
        idem_fx lead = vec3_dot(yielding->direction, vec3_sub(next_stride(node), node->aim));
        pull = vec3_advance(pull, yielding->direction, fx_mul(lead, yielding->share));
    }
    pull = vec3_within(pull, job->max_stride);
    idm_push_puppet(job, puppet_at(job, node->puppet), node->arm, vec3_sub(pull, node->pull));
    node->pull = pull;
}

// ---- Segments

static void measure_segment(const struct rod_job *job, struct node *node) {
    idem_vec3 span = span_between(job, node[0].position, node[1].position);
    node->length = fx_max(vec3_length(span), 1);
    node->direction = vec3_is_zero(span) ? (idem_vec3){FX_ONE, 0, 0} : idem_vec3_normalize(span);
    node->error = fx_min(node->length - node->rest, node->most_error) / ROD_EASE +
                  vec3_dot(node->direction, vec3_sub(node[1].stride, node[0].stride));
    node->is_slack = node->length < node->rest - node->rest / 64;
}

static void add_segment(const struct rod_job *job, struct band *band, int segment) {
    const struct node *node = &job->nodes[segment];
    const struct band_span span = segment_span(segment, -FX_ONE, FX_ONE);
    if (node->is_slack) {
        // As good as a steady force.
        idem_fx softness = FX_INT(256);
        idm_band_add_spring(band, &span, node->direction, FX_ONE / 256, -fx_mul(node->crush, softness));
    } else {
        idm_band_add_spring(band, &span, node->direction, node->stiffness, node->error);
    }
    if (node->tension > 0) {
        // The faster a segment turns, the less a straight-line step is worth, and the more it is damped.
        idem_vec3 sway = vec3_beside(vec3_sub(node[1].stride, node[0].stride), node->direction);
        idem_fx turn = fx_min(fx_div_sat(vec3_largest(sway), node->length), FX_ONE);
        idm_band_add_springs(band, &span, node->tension,
                             vec3_scale(sway, fx_min(SWAY_DAMPING + 4 * turn, FX_ONE)));
    }
    if (node->bend_stiffness > 0) {
        idem_vec3 before = vec3_add(span_between(job, node->position, node[-1].position),
                                    vec3_sub(node[-1].stride, node->stride));
        idem_vec3 after = vec3_add(span_between(job, node->position, node[1].position),
                                   vec3_sub(node[1].stride, node->stride));
        idm_band_add_springs(
            band, &node->bend, node->bend_stiffness,
            vec3_advance(vec3_scale(before, node->bend.weights[0]), after, node->bend.weights[2]));
    }
}

static idem_fx stretch_of(const struct node *node) {
    return node->error + vec3_dot(node->direction, vec3_sub(node[1].change, node[0].change));
}

// Returns whether the solve must be repeated.
static bool review_segment(struct node *node, bool may_let_go) {
    idem_fx stretch = stretch_of(node);
    bool is_crushed = wide_less(wide_mul(node->stiffness, stretch + NOISE), wide_mul(-node->crush, FX_ONE));
    if (is_crushed != node->is_slack && (node->is_slack || may_let_go)) {
        node->is_slack = is_crushed;
        return true;
    }
    idem_fx tension = node->is_slack ? 0 : as_load(node->stiffness, stretch, node->length);
    if (tension > 2 * node->tension + FX_ONE / 8) {
        node->tension = tension;
        return true;
    }
    return false;
}

// ---- Contacts

static idem_vec3 slip_of(const struct node *node, const struct rod_contact *contact) {
    return vec3_sub(blend(next_stride(node), next_stride(node + 1), contact->along), contact->surface_stride);
}

static idem_fx clearance_of(const struct node *node, const struct rod_contact *contact) {
    return contact->offset + vec3_dot(contact->normal, blend(node[0].change, node[1].change, contact->along));
}

static void measure_contact(const struct rod_job *job, const struct node *node, struct rod_contact *contact) {
    idem_vec3 place = blend(node[0].position, node[1].position, contact->along);
    contact->surface_stride = contact->belt;
    if (contact->puppet != NO_INDEX) {
        const struct puppet *puppet = puppet_at(job, contact->puppet);
        contact->arm = span_between(job, puppet->pose.position, contact->point);
        contact->surface_stride = vec3_add(contact->belt, idm_puppet_stride(job, puppet, contact->arm));
    }
    idem_vec3 slip = vec3_sub(blend(node[0].stride, node[1].stride, contact->along), contact->surface_stride);
    contact->gap = vec3_dot(contact->normal, vec3_sub(place, contact->point)) - job->rod->spec.radius;
    contact->offset =
        (contact->gap > 0 ? contact->gap : fx_max(contact->gap / ROD_EASE, -job->recovery_stride)) +
        vec3_dot(contact->normal, slip);
    bool is_pressed = node->press > LIGHT_STIFFNESS / 64;
    bool touches = clearance_of(node, contact) < 0 || (node->press > 0 && contact->gap <= 0);
    contact->state = !touches ? CONTACT_OFF : is_pressed ? CONTACT_HARD : CONTACT_LIGHT;
}

#define FOR_EACH_ROD_CONTACT(contact, job, segment) \
    for (struct rod_contact *contact = contacts_of(job, segment); \
         (contact) < contacts_of(job, segment) + (job)->nodes[segment].contact_count; (contact)++)

static void measure_contacts(const struct rod_job *job) {
    for (int segment = 0; segment + 1 < job->count; segment++) {
        FOR_EACH_ROD_CONTACT(contact, job, segment) {
            measure_contact(job, &job->nodes[segment], contact);
        }
    }
}

static struct yielding contact_yielding(const struct rod_job *job, const struct rod_contact *contact,
                                        idem_vec3 direction, idem_fx stiffness) {
    if (contact->puppet == NO_INDEX || stiffness == 0) {
        return (struct yielding){direction, stiffness, 0};
    }
    const struct puppet *puppet = puppet_at(job, contact->puppet);
    return idm_puppet_yielding(job, puppet, contact->arm, direction, stiffness, 2 * puppet->rows);
}

// Friction is a damper that gives Coulomb's force at the slip that was last found.
static void add_contact(const struct rod_job *job, struct band *band, int segment,
                        struct rod_contact *contact, idem_fx press) {
    const struct node *node = &job->nodes[segment];
    const struct band_span span = segment_span(segment, FX_ONE - contact->along, contact->along);
    idem_vec3 normal = contact->normal;
    contact->yields[0] = contact_yielding(
        job, contact, normal, contact->state == CONTACT_HARD ? job->strand->rigid : LIGHT_STIFFNESS);
    idm_band_add_spring(band, &span, normal, contact->yields[0].stiffness, contact->offset);

    idem_fx least_slip = over_time(job->world->tuning.slop / 32, job->time);
    idem_fx slip = fx_max(vec3_length(vec3_beside(slip_of(node, contact), normal)), least_slip + 1);
    idem_fx damper = as_load(press, fx_mul(contact->friction, job->world->tuning.slop), slip);
    idem_vec3 tangent = {-normal.y, normal.x, 0};
    if (job->world->dimensions == 3) {
        tangent = idem_vec3_normalize(fx_abs(normal.z) < FX_ONE / 2 ? tangent
                                                                    : (idem_vec3){0, -normal.z, normal.y});
    }
    idem_vec3 coasting =
        vec3_sub(blend(node[0].stride, node[1].stride, contact->along), contact->surface_stride);
    for (int i = 1; i < job->world->dimensions; i++) {
        contact->yields[i] =
            contact_yielding(job, contact, i == 1 ? tangent : vec3_cross(normal, tangent), damper);
        if (damper > 0) {
            idm_band_add_spring(band, &span, contact->yields[i].direction, contact->yields[i].stiffness,
                                vec3_dot(contact->yields[i].direction, coasting));
        }
    }
}

static void add_contacts(const struct rod_job *job, struct band *band, int segment) {
    int count = 0;
    FOR_EACH_ROD_CONTACT(contact, job, segment) {
        count += contact->state != CONTACT_OFF;
    }
    FOR_EACH_ROD_CONTACT(contact, job, segment) {
        if (contact->state != CONTACT_OFF) {
            add_contact(job, band, segment, contact, job->nodes[segment].press / fx_max(count, 1));
        }
    }
}

// A light spring measures a rope's own weight precisely, and a hard one bears a load.
static bool review_contact(const struct rod_job *job, const struct node *node, struct rod_contact *contact,
                           bool may_let_go) {
    idem_fx clearance = clearance_of(node, contact);
    idem_fx tolerance = job->world->tuning.slop / 16;
    enum contact_state before = contact->state;
    if (before == CONTACT_OFF && clearance < -tolerance / 16) {
        contact->state = may_let_go ? CONTACT_LIGHT : CONTACT_HARD;
    } else if (before == CONTACT_LIGHT && clearance < -tolerance) {
        contact->state = CONTACT_HARD;
    } else if (before != CONTACT_OFF && clearance > NOISE && may_let_go) {
        contact->state = CONTACT_OFF;
    }
    return contact->state != before;
}

static void count_rows(const struct rod_job *job) {
    for (int is_counting = 0; is_counting < 2; is_counting++) { // it clears them first
        for (int segment = 0; segment + 1 < job->count; segment++) {
            FOR_EACH_ROD_CONTACT(contact, job, segment) {
                if (contact->puppet != NO_INDEX) {
                    int *rows = &puppet_at(job, contact->puppet)->rows;
                    *rows = is_counting ? *rows + (contact->state != CONTACT_OFF) : 0;
                }
            }
        }
    }
}

// Returns its load.
static idem_fx press_on_body(const struct rod_job *job, const struct node *node,
                             const struct rod_contact *contact) {
    idem_fx depth = -clearance_of(node, contact);
    if (contact->state == CONTACT_OFF || depth <= 0) {
        return 0;
    }
    if (contact->puppet != NO_INDEX) {
        idem_vec3 push = vec3_scale(contact->normal, -fx_mul(depth, contact->yields[0].share));
        for (int i = 1; i < job->world->dimensions; i++) {
            const struct yielding *yielding = &contact->yields[i];
            idem_fx slip = vec3_dot(yielding->direction, slip_of(node, contact));
            push = vec3_advance(push, yielding->direction, fx_mul(slip, yielding->share));
        }
        idm_push_puppet(job, puppet_at(job, contact->puppet), contact->arm,
                        vec3_within(push, job->max_stride));
    }
    return as_load(contact->yields[0].stiffness, depth, job->world->tuning.slop);
}

// However hard the rod is pulled, and if the rounds ran out, it goes no deeper into what cannot yield.
static void keep_out(const struct rod_job *job, struct node *node, const struct rod_contact *contact) {
    idem_fx allowed = fx_min(job->world->tuning.slop, job->rod->spec.radius / 2);
    idem_fx depth =
        fx_min(contact->gap, -allowed) - contact->gap - vec3_dot(contact->normal, slip_of(node, contact));
    if (depth <= 0 || (contact->puppet != NO_INDEX && puppet_at(job, contact->puppet)->mass != 0)) {
        return;
    }
    idem_fx weights[2] = {is_held(node) ? 0 : FX_ONE - contact->along,
                          is_held(node + 1) ? 0 : contact->along};
    idem_fx sum = fx_max(fx_mul(weights[0], weights[0]) + fx_mul(weights[1], weights[1]), FX_ONE / 16);
    for (int end = 0; end < 2; end++) {
        idem_vec3 change =
            vec3_advance(node[end].change, contact->normal, fx_mul_div(depth, weights[end], sum));
        node[end].change = vec3_within(change, 2 * job->max_stride);
    }
}

// ---- The substep

static void solve_round(const struct rod_job *job, struct band *band) {
    idm_band_clear(band);
    count_rows(job);
    for (int point = 0; point < job->count; point++) {
        add_point(job, band, point);
        if (point + 1 < job->count) {
            add_segment(job, band, point);
            add_contacts(job, band, point);
        }
    }
    idm_band_solve(band, 2 * job->max_stride);
    for (int point = 0; point < job->count; point++) {
        job->nodes[point].change = band_shift(band, point);
    }
}

static bool review(const struct rod_job *job, bool may_let_go) {
    bool has_changed = false;
    for (int segment = 0; segment + 1 < job->count; segment++) {
        has_changed |= review_segment(&job->nodes[segment], may_let_go);
        FOR_EACH_ROD_CONTACT(contact, job, segment) {
            has_changed |= review_contact(job, &job->nodes[segment], contact, may_let_go);
        }
    }
    return has_changed;
}

static void begin(const struct rod_job *job) {
    for (int point = 0; point < job->count; point++) {
        if (job->nodes[point].puppet != NO_INDEX) {
            puppet_at(job, job->nodes[point].puppet)->ties = 0;
        }
    }
    for (int point = 0; point < job->count; point++) {
        if (job->nodes[point].puppet != NO_INDEX) {
            puppet_at(job, job->nodes[point].puppet)->ties++;
        }
    }
    for (int point = 0; point < job->count; point++) {
        struct node *node = &job->nodes[point];
        node->stride = vec3_add(vec3_scale(node->stride, job->strand->fall.kept), job->strand->fall.gain);
        node->change = VEC3_ZERO;
        node->range = node->meets_puppets ? 0 : node->range;
        if (is_held(node)) {
            aim_hold(job, point);
            node->stride = is_fixed(job, node) ? node->aim : node->stride;
        }
    }
    for (int segment = 0; segment + 1 < job->count; segment++) {
        measure_segment(job, &job->nodes[segment]);
    }
}

static void hand_out_loads(const struct rod_job *job) {
    for (int point = 0; point < job->count; point++) {
        struct node *node = &job->nodes[point];
        if (node->puppet != NO_INDEX) {
            pull_on_body(job, node);
        }
        if (point + 1 < job->count) {
            node->tension = node->is_slack ? 0 : as_load(node->stiffness, stretch_of(node), node->length);
            node->mean_tension += node->tension / job->substeps;
            node->press = 0;
            FOR_EACH_ROD_CONTACT(contact, job, point) {
                node->press = fx_min(node->press + press_on_body(job, node, contact), MAX_STIFFNESS);
            }
        }
    }
}

static void advance(const struct rod_job *job) {
    for (int segment = 0; segment + 1 < job->count; segment++) {
        FOR_EACH_ROD_CONTACT(contact, job, segment) {
            keep_out(job, &job->nodes[segment], contact);
        }
    }
    for (int point = 0; point < job->count; point++) {
        struct node *node = &job->nodes[point];
        idem_vec3 fixed = is_held(node) ? node->aim : VEC3_ZERO;
        idem_vec3 stride = is_fixed(job, node) ? fixed : vec3_no_longer(next_stride(node), job->max_stride);
        idem_vec3 next = vec3_within(vec3_add(node->position, stride), job->world->tuning.max_position);
        node->stride = vec3_sub(next, node->position);
        node->position = next;
    }
}

static idem_status solve_until_settled(const struct rod_job *job, struct band *band) {
    for (int round = 1;; round++) {
        solve_round(job, band);
        if (round == MAX_ROUNDS) {
            return IDEM_OK;
        }
        bool has_renewed = false;
        bool has_changed = review(job, round <= LETTING_GO_ROUNDS);
        if (!has_changed || round >= LETTING_GO_ROUNDS) {
            TRY(idm_renew_rod_contacts(job, &has_renewed));
        }
        if (has_renewed) {
            measure_contacts(job);
        } else if (!has_changed) {
            return IDEM_OK;
        }
    }
}

idem_status idm_solve_rod(const struct rod_job *job) {
    idem_world *world = job->world;
    int dimensions = world->dimensions;
    struct band band = {.dimensions = dimensions,
                        .width = (job->rod->spec.bend_stiffness > 0 ? 2 * dimensions + 1 : 2 * dimensions),
                        .row_count = job->count * dimensions};
    TRY(scratch_resize(world, &world->scratch->band, (size_t)band.row_count, sizeof *band.rows));
    band.rows = ITEMS(world->scratch->band, struct band_row);
    begin(job);
    bool has_renewed = false;
    TRY(idm_renew_rod_contacts(job, &has_renewed));
    measure_contacts(job);
    TRY(solve_until_settled(job, &band));
    hand_out_loads(job);
    has_renewed = false;
    TRY(idm_renew_rod_contacts(job, &has_renewed));
    if (has_renewed) {
        measure_contacts(job);
    }
    advance(job);
    return IDEM_OK;
}
