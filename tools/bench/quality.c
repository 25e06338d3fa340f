// Measures sinking, overlap and lost bodies, in double precision.
#include "bench/quality.h"

#include <math.h>
#include <stdlib.h>

// A box swollen by a radius. A ball's box is a point and a capsule's a segment.
typedef struct solid {
    bench_pose pose;
    double half[3], radius;
    double reach; // no point is further from the centre
    bool is_box, is_static;
    size_t body;
} solid;

static double dot(bench_vec a, bench_vec b) {
    return a.x * b.x + a.y * b.y + a.z * b.z;
}

static bench_vec cross(bench_vec a, bench_vec b) {
    return (bench_vec){a.y * b.z - a.z * b.y, a.z * b.x - a.x * b.z, a.x * b.y - a.y * b.x};
}

static bench_vec add_scaled(bench_vec a, double scale, bench_vec b) {
    return (bench_vec){a.x + scale * b.x, a.y + scale * b.y, a.z + scale * b.z};
}

static solid solid_of(const bench_body *body, bench_pose pose, int dimensions) {
    solid made = {.pose = pose, .is_box = body->form == BENCH_BOX, .is_static = body->is_static};
    bench_vec half = made.is_box ? body->half_extents : (bench_vec){0, body->half_length, 0};
    made.radius = body->radius;
    made.reach = sqrt(dot(half, half)) + made.radius;
    made.half[0] = half.x;
    made.half[1] = half.y;
    // A flat box is so deep that z is never the shortest way out of it.
    made.half[2] = dimensions == 2 && made.is_box ? 1e6 : half.z;
    return made;
}

// The distance from the unswollen box, negative inside it.
static double signed_distance(const solid *box, bench_vec point) {
    bench_vec offset = add_scaled(point, -1, box->pose.position);
    double outside = 0, nearest_face = -INFINITY;
    for (int i = 0; i < 3; i++) {
        double beyond = fabs(dot(offset, box->pose.axes[i])) - box->half[i];
        outside += beyond > 0 ? beyond * beyond : 0;
        nearest_face = fmax(nearest_face, beyond);
    }
    return nearest_face > 0 ? sqrt(outside) : nearest_face;
}

// Signed distance is convex, so a ternary search along the round shape's segment finds its least.
static double round_overlap(const solid *round, const solid *other) {
    double low = -round->half[1], high = round->half[1], least = 0;
    for (int i = 0; i < 48; i++) {
        double left = (2 * low + high) / 3, right = (low + 2 * high) / 3;
        double at_left = signed_distance(other, add_scaled(round->pose.position, left, round->pose.axes[1]));
        double at_right =
            signed_distance(other, add_scaled(round->pose.position, right, round->pose.axes[1]));
        if (at_left < at_right) {
            high = right;
        } else {
            low = left;
        }
        least = fmin(at_left, at_right);
    }
    return round->radius + other->radius - least;
}

static double overlap_along(const solid *a, const solid *b, bench_vec axis) {
    double length = sqrt(dot(axis, axis));
    if (length < 1e-6) {
        return INFINITY; // parallel edges span no plane
    }
    double overlap = -fabs(dot(axis, add_scaled(b->pose.position, -1, a->pose.position)));
    for (int i = 0; i < 3; i++) {
        overlap +=
            a->half[i] * fabs(dot(axis, a->pose.axes[i])) + b->half[i] * fabs(dot(axis, b->pose.axes[i]));
    }
    return overlap / length;
}

// The separating axis test.
static double box_overlap(const solid *a, const solid *b) {
    double least = INFINITY;
    for (int i = 0; i < 3; i++) {
        least = fmin(least, overlap_along(a, b, a->pose.axes[i]));
        least = fmin(least, overlap_along(a, b, b->pose.axes[i]));
        for (int k = 0; k < 3; k++) {
            least = fmin(least, overlap_along(a, b, cross(a->pose.axes[i], b->pose.axes[k])));
        }
    }
    return least;
}

// Not positive if they are apart.
static double overlap_of(const solid *a, const solid *b) {
    bench_vec between = add_scaled(b->pose.position, -1, a->pose.position);
    double reach = a->reach + b->reach;
    if ((a->is_static && b->is_static) || dot(between, between) > reach * reach) {
        return 0;
    }
    if (a->is_box && b->is_box) {
        return box_overlap(a, b);
    }
    return a->is_box ? round_overlap(b, a) : round_overlap(a, b);
}

// False for a position that is not a number.
static bool is_inside(const bench_scene *scene, bench_vec at) {
    return at.y >= 0 && fabs(at.x) <= scene->half_width && fabs(at.z) <= scene->half_width;
}

static bool are_kept_apart(const bench_scene *scene, size_t a, size_t b) {
    for (size_t i = 0; i < scene->joint_count; i++) {
        const size_t *bodies = scene->joints[i].bodies;
        if ((bodies[0] == a && bodies[1] == b) || (bodies[0] == b && bodies[1] == a)) {
            return true;
        }
    }
    return bench_are_grouped(&scene->bodies[a], &scene->bodies[b]);
}

static bench_vec anchor_of(const bench_joint *joint, int side, const bench_pose *poses) {
    const bench_pose *pose = &poses[joint->bodies[side]];
    bench_vec own = joint->frames[side].anchor;
    return add_scaled(add_scaled(add_scaled(pose->position, own.x, pose->axes[0]), own.y, pose->axes[1]),
                      own.z, pose->axes[2]);
}

double bench_widest_gap(const bench_scene *scene, const bench_pose *poses) {
    double widest = 0;
    for (size_t i = 0; i < scene->joint_count; i++) {
        const bench_joint *joint = &scene->joints[i];
        bench_vec gap = add_scaled(anchor_of(joint, 1, poses), -1, anchor_of(joint, 0, poses));
        widest = isnan(dot(gap, gap)) ? INFINITY : fmax(widest, dot(gap, gap));
    }
    return sqrt(widest);
}

bench_quality bench_judge(const bench_scene *scene, const bench_pose *poses) {
    size_t last = scene->body_count - 1, kept = 0;
    bench_vec moved = add_scaled(poses[last].position, -1, scene->bodies[last].position);
    bench_quality quality = {.sink = -moved.y, .drift = hypot(moved.x, moved.z)};
    solid *solids = bench_allocate(scene->body_count * sizeof *solids);
    for (size_t i = 0; i < scene->body_count; i++) {
        if (!scene->bodies[i].is_static && !is_inside(scene, poses[i].position)) {
            quality.lost++;
            continue;
        }
        solids[kept] = solid_of(&scene->bodies[i], poses[i], scene->dimensions);
        solids[kept].body = i;
        for (size_t other = 0; other < kept; other++) {
            double overlap = overlap_of(&solids[kept], &solids[other]);
            if (overlap > quality.overlap && !are_kept_apart(scene, i, solids[other].body)) {
                quality.overlap = overlap;
            }
        }
        kept++;
    }
    free(solids);
    return quality;
}

void bench_count(bench_tally *tally, double value) {
    *tally = (bench_tally){tally->count + 1, tally->sum + value, tally->squares + value * value,
                           fmax(tally->worst, value)};
}

double bench_mean(const bench_tally *tally) {
    return tally->sum / tally->count;
}

double bench_standard_error(const bench_tally *tally) {
    double mean = bench_mean(tally);
    return sqrt(fmax(tally->squares / tally->count - mean * mean, 0) / (tally->count - 1));
}
