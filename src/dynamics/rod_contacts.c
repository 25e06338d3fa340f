// Finds the planes that keep a rod's segments, which are capsules, out of shapes.
#include "dynamics/approach.h"
#include "dynamics/pairs.h"
#include "dynamics/rod_solver.h"
#include "dynamics/surfaces.h"

#define MAX_CANDIDATES 24
#define SAME_DIRECTION FX_RATIO(99, 100)

struct candidate {
    struct separation separation; // in the shape's frame, until it is taken
    idem_fx along;
    uint64_t feature;
};

// One segment against one shape.
struct meeting {
    const struct rod_job *job;
    int segment;
    uint32_t shape;
    struct pose frame;
    idem_fx within;
    struct pose ends[2], middle; // in the shape's frame
    struct geometry ball, capsule;
    idem_vec3 direction;
    bool is_exempt[2];
    int count;
    struct candidate candidates[MAX_CANDIDATES]; // nearest first
};

static struct separation separation_of(const struct meeting *meeting, const struct geometry *part,
                                       const struct geometry *own, const struct pose *pose) {
    const idem_world *world = meeting->job->world;
    return world->geometry->separation(part, own, pose, world->tuning.slop);
}

// Whether a candidate is only the ground around a nearer one.
static bool is_covered(const struct meeting *meeting, const struct candidate *nearer,
                       const struct candidate *other) {
    idem_vec3 offset = vec3_sub(other->separation.point, nearer->separation.point);
    return fx_abs(nearer->along - other->along) < FX_ONE / 8 &&
           vec3_dot(nearer->separation.normal, offset) <= meeting->job->world->tuning.slop / 16;
}

static void propose(struct meeting *meeting, struct candidate candidate) {
    struct candidate *list = meeting->candidates;
    int at = 0;
    for (; at < meeting->count && list[at].separation.distance <= candidate.separation.distance; at++) {
        if (is_covered(meeting, &list[at], &candidate)) {
            return;
        }
    }
    int kept = at;
    for (int i = at; i < meeting->count; i++) {
        if (!is_covered(meeting, &candidate, &list[i])) {
            list[kept++] = list[i];
        }
    }
    meeting->count = kept + (kept < MAX_CANDIDATES);
    for (int i = meeting->count - 1; i >= at; i--) {
        list[i] = i == at ? candidate : list[i - 1];
    }
}

// A facet is solid from its front, and for as far behind as the rod is thick.
static bool face_forwards(const struct meeting *meeting, const struct part *part, struct separation *found) {
    if (part->geometry.kind != GEOMETRY_FACET) {
        return true;
    }
    idem_fx radius = meeting->ball.radius;
    idem_fx facing = vec3_dot(found->normal, part->normal);
    idem_fx depth = found->distance + radius;
    if (depth <= meeting->job->world->tuning.slop / 64 || (facing < -SAME_DIRECTION && depth < radius)) {
        *found = (struct separation){-radius - fx_max(depth, 0), part->normal, found->point};
        return true;
    }
    return facing > -FX_ONE / 1024;
}

static void meet_ends(struct meeting *meeting, const struct part *part) {
    for (int end = 0; end < 2; end++) {
        if (!meeting->is_exempt[end]) {
            struct separation found =
                separation_of(meeting, &part->geometry, &meeting->ball, &meeting->ends[end]);
            if (found.distance <= meeting->within && face_forwards(meeting, part, &found)) {
                propose(meeting, (struct candidate){found, end * FX_ONE, part->feature});
            }
        }
    }
}

static void meet_part(void *context, const struct part *part) {
    struct meeting *meeting = context;
    const struct tuning *tuning = &meeting->job->world->tuning;
    struct separation found = separation_of(meeting, &part->geometry, &meeting->capsule, &meeting->middle);
    bool is_facet = part->geometry.kind == GEOMETRY_FACET;
    bool is_behind = is_facet && vec3_dot(found.normal, part->normal) <= -FX_ONE / 1024;
    if (found.distance > meeting->within) {
        return;
    }
    // From afar, the plane that parts them holds both ends, so no turn of the segment can straddle the part.
    if (found.distance > 2 * tuning->margin && !is_behind) {
        for (int end = 0; end < 2; end++) {
            idem_vec3 offset = vec3_sub(meeting->ends[end].position, found.point);
            found.distance = vec3_dot(found.normal, offset) - meeting->ball.radius;
            if (!meeting->is_exempt[end] && found.distance <= meeting->within) {
                propose(meeting, (struct candidate){found, end * FX_ONE, part->feature});
            }
        }
        return;
    }
    meet_ends(meeting, part);
    idem_fx run =
        vec3_dot(meeting->direction, vec3_sub(vec3_advance(found.point, found.normal, found.distance),
                                              meeting->ends[0].position));
    idem_fx along = fx_div_sat(run, 2 * meeting->capsule.half_length);
    bool is_pierced = found.distance + meeting->ball.radius <= tuning->slop / 64;
    bool has_exempt_end = meeting->is_exempt[0] || meeting->is_exempt[1];
    if (along > (meeting->is_exempt[0] ? FX_ONE / 4 : FX_ONE / 256) &&
        along < FX_ONE - (meeting->is_exempt[1] ? FX_ONE / 4 : FX_ONE / 256) && !is_behind &&
        !(is_pierced && (is_facet || has_exempt_end))) {
        propose(meeting, (struct candidate){found, along, part->feature});
    }
}

// Whether the planes of both ends already keep the middle of the segment from this point of the shape.
static bool is_spanned(const struct meeting *meeting, const struct candidate *middle) {
    bool is_kept[2] = {false, false};
    for (int i = 0; i < meeting->count && middle->along % FX_ONE != 0; i++) {
        struct candidate end = meeting->candidates[i];
        if (end.along % FX_ONE == 0 &&
            vec3_dot(end.separation.normal, middle->separation.normal) > FX_RATIO(9999, 10000)) {
            bool *is_end_kept = &is_kept[end.along != 0];
            end.along = middle->along;
            *is_end_kept |= is_covered(meeting, &end, middle);
        }
    }
    return is_kept[0] && is_kept[1];
}

// When the segment is full, the farthest gives way.
static void take(const struct meeting *meeting, const struct candidate *candidate, uint32_t puppet) {
    const struct rod_job *job = meeting->job;
    const idem_world *world = job->world;
    const struct separation *found = &candidate->separation;
    struct node *node = &job->nodes[meeting->segment];
    struct rod_contact *contacts = contacts_of(job, meeting->segment);
    idem_vec3 normal = rotate(world->dimensions, &meeting->frame.rotation, found->normal);
    if (form_at(world, meeting->shape)->one_way &&
        (found->distance < -world->tuning.slop || !idm_is_solid_from(world, meeting->shape, normal))) {
        return;
    }
    int at = node->contact_count;
    if (at == MAX_SEGMENT_CONTACTS) {
        at = 0;
        for (int i = 1; i < MAX_SEGMENT_CONTACTS; i++) {
            at = contacts[i].distance > contacts[at].distance ? i : at;
        }
        if (contacts[at].distance <= found->distance) {
            return;
        }
    } else {
        node->contact_count++;
    }
    idem_fx friction = idm_material_at(world, meeting->shape, candidate->feature).friction;
    contacts[at] = (struct rod_contact){
        .normal = normal,
        .point = pose_apply(world->dimensions, &meeting->frame, found->point),
        .belt = vec3_beside(vec3_during(idm_belt_velocity(world, meeting->shape), job->time), normal),
        .along = candidate->along,
        .distance = found->distance,
        .friction = idm_wide_sqrt(wide_mul(friction, job->rod->spec.friction)),
        .puppet = puppet};
}

static idem_fx depth_of(const struct meeting *meeting, int point) {
    const struct rod_job *job = meeting->job;
    idem_vec3 here = job->nodes[meeting->segment].position;
    struct pose pose = meeting->ends[0];
    pose.position = pose_unapply(job->world->dimensions, &meeting->frame,
                                 vec3_add(here, span_between(job, here, job->nodes[point].position)));
    return -separation_of(meeting, &form_at(job->world, meeting->shape)->geometry, &meeting->ball, &pose)
                .distance;
}

// A rod that is held inside a convex shape comes out of it freely: as much as is in it, or must be.
static bool is_sheathed(const struct meeting *meeting, int point) {
    const struct rod_job *job = meeting->job;
    const struct node *node = &job->nodes[point];
    int hold = node->nearest_hold;
    idem_fx depth = hold < 0 ? 0 : depth_of(meeting, hold);
    if (depth <= meeting->ball.radius || node->tether < depth) {
        return depth > meeting->ball.radius;
    }
    for (; point != hold; point += point < hold ? 1 : -1) {
        if (depth_of(meeting, point) < meeting->ball.radius) {
            return false;
        }
    }
    return true;
}

static void examine_end(struct meeting *meeting, int end) {
    const struct rod_job *job = meeting->job;
    const struct geometry *geometry = &form_at(job->world, meeting->shape)->geometry;
    int point = meeting->segment + end;
    struct node *node = &job->nodes[point];
    struct candidate way_up = {.along = end * FX_ONE};
    meeting->is_exempt[end] = is_held(node);
    if (is_held(node) || form_at(job->world, meeting->shape)->one_way) {
        return;
    }
    if (idm_is_in_terrain(geometry, meeting->ends[end].position)) {
        meeting->is_exempt[end] = true;
        if (idm_find_way_up(job->world, geometry, meeting->ends[end].position, meeting->ball.radius,
                            &way_up.separation, &way_up.feature)) {
            propose(meeting, way_up);
        } else {
            node->is_buried |= !is_dynamic(job->world, form_at(job->world, meeting->shape)->body);
        }
    } else if (!geometry_is_compound(geometry)) {
        meeting->is_exempt[end] = is_sheathed(meeting, point);
    }
}

// One that turns y to a direction, or to its opposite.
static union rotation rotation_along(int dimensions, idem_vec3 direction) {
    idem_vec3 up = direction.y < 0 ? vec3_negate(direction) : direction;
    if (dimensions == 2) {
        return (union rotation){.planar = {up.y, -up.x}};
    }
    return (union rotation){.spatial = idem_quat_normalize((idem_quat){up.z, 0, -up.x, FX_ONE + up.y})};
}

static idem_status meet_shape(const struct rod_job *job, int segment, uint32_t shape) {
    const idem_world *world = job->world;
    int dimensions = world->dimensions;
    const struct form *form = form_at(world, shape);
    struct node *node = &job->nodes[segment];
    idem_fx radius = job->rod->spec.radius;
    struct meeting meeting;
    meeting.job = job;
    meeting.segment = segment;
    meeting.shape = shape;
    meeting.count = 0;
    meeting.frame = shape_pose(world, shape);
    meeting.within = node->range;
    uint32_t puppet = NO_INDEX;
    if (is_awake(world, form->body)) {
        TRY(idm_find_puppet(job, form->body, &puppet));
        const struct puppet *stand_in = puppet_at(job, puppet);
        idem_vec3 arm = span_between(job, stand_in->pose.position, node->position);
        meeting.frame = form_pose(dimensions, form, &stand_in->pose);
        meeting.within += 2 * vec3_length(idm_puppet_stride(job, stand_in, arm));
        node->meets_puppets = true;
    }
    // A loaded fat box may lie anywhere, however far from its shape.
    if (vec3_largest(vec3_sub(node->position, meeting.frame.position)) > world->tuning.max_position / 8) {
        return IDEM_OK;
    }
    for (int end = 0; end < 2; end++) {
        meeting.ends[end] =
            pose_of_point(dimensions, pose_unapply(dimensions, &meeting.frame, node[end].position));
    }
    idem_vec3 a = meeting.ends[0].position;
    idem_vec3 b = meeting.ends[1].position;
    meeting.direction = unrotate(dimensions, &meeting.frame.rotation, node->direction);
    meeting.middle = (struct pose){vec3_advance(a, vec3_sub(b, a), FX_ONE / 2),
                                   rotation_along(dimensions, meeting.direction)};
    meeting.ball = (struct geometry){.kind = IDEM_BALL, .radius = radius};
    meeting.capsule = (struct geometry){
        .kind = IDEM_CAPSULE, .radius = radius, .half_length = fx_max(node->length, world->tuning.slop) / 2};
    examine_end(&meeting, 0);
    examine_end(&meeting, 1);
    struct box_cast cast = {
        bounds_padded(dimensions, (struct bounds){vec3_min(a, b), vec3_max(a, b)}, radius + meeting.within),
        VEC3_ZERO, FX_ONE};
    idm_visit_parts(world, &form->geometry, &cast, meet_part, &meeting);
    for (int i = 0; i < meeting.count; i++) {
        if (!is_spanned(&meeting, &meeting.candidates[i])) {
            take(&meeting, &meeting.candidates[i], puppet);
        }
    }
    return IDEM_OK;
}

// Planes stand for edges and round shapes only near where they were found.
static bool needs_renewal(const struct rod_job *job, const struct node *node) {
    if (node->range == 0) {
        return true;
    }
    idem_fx near = node->contact_count > 0 ? job->world->tuning.slop : node->range;
    for (int end = 0; end < 2; end++) {
        idem_vec3 strayed = span_between(job, node->seen[end], node[end].position);
        if (vec3_is_longer(strayed, near) ||
            vec3_is_longer(vec3_add(strayed, next_stride(&node[end])), node->range)) {
            return true;
        }
    }
    return false;
}

idem_status idm_renew_rod_contacts(const struct rod_job *job, bool *has_renewed) {
    const idem_world *world = job->world;
    for (int segment = 0; segment + 1 < job->count; segment++) {
        struct node *node = &job->nodes[segment];
        if (!needs_renewal(job, node)) {
            continue;
        }
        idem_fx stride = fx_max(vec3_length(next_stride(node)), vec3_length(next_stride(node + 1)));
        node->range =
            stride + stride / 2 + fx_min(3 * stride, 4 * world->tuning.margin) + world->tuning.margin;
        node->seen[0] = node[0].position;
        node->seen[1] = node[1].position;
        node->contact_count = 0;
        node->meets_puppets = false;
        if (node->length >= world->tuning.max_speed) { // see span_between
            continue;
        }
        struct grid_box box =
            box_between(world, node[0].position, node[1].position, job->rod->spec.radius + node->range);
        TRY(idm_look_out(&job->lookout, &box, ALL_OBSTACLES));
        FOR_EACH_FOUND(found, *job->lookout.found) {
            TRY(meet_shape(job, segment, (uint32_t)found->item));
        }
        *has_renewed |= node->contact_count > 0;
    }
    return IDEM_OK;
}
