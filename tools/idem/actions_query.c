// The actions that ask the world about its shapes: rays, sweeps, overlaps and points.
#include "stage.h"

#include "trace.h"

#include <stdlib.h>

// The arguments of any query.
typedef struct question {
    idem_query filter;
    idem_geometry geometry;
    either_pose from;
    idem_vec3 to;
    idem_fx within;
} question;

// Any query's answer is a list of hits. `count` is its capacity on the way in, and the number of hits in all
// on the way out. Those that give one hit have room for it, and leave the count alone.
typedef idem_status asker(const idem_world *world, const question *q, idem_hit *hits, size_t *count,
                          idem_error *error);

typedef enum answer_form { ONE_HIT, ALL_HITS, YES_OR_NO } answer_form;

static void report(stage *at, object *keys, answer_form form, const idem_hit *hits, size_t count) {
    buffer *out = begin_result(at, keys);
    if (form == YES_OR_NO) {
        put_bool(out, "blocked", count > 0);
    } else if (form == ONE_HIT) {
        put_hit(out, at->world, &at->scene->names, hits);
    } else {
        put_open(out, "hits", '[');
        for (size_t i = 0; i < count; i++) {
            put_open(out, NULL, '{');
            put_hit(out, at->world, &at->scene->names, &hits[i]);
            put_close(out, '}');
        }
        put_close(out, ']');
    }
    put_close(out, '}');
}

static void answer(stage *at, object *keys, const question *q, asker *ask, answer_form form) {
    enum { FIRST_GUESS = 16 };
    size_t count = FIRST_GUESS;
    idem_hit *hits = allocate_zeroed(count, sizeof *hits);
    idem_status status = ask(at->world, q, hits, &count, &at->error);
    if (status == IDEM_OK && count > FIRST_GUESS) {
        hits = reallocate(hits, count, sizeof *hits);
        status = ask(at->world, q, hits, &count, &at->error);
    }
    if (answered(at, keys, status))
        report(at, keys, form, hits, count);
    free(hits);
}

// Reads the keys that all queries have, and asks.
static void pose_question(stage *at, object *keys, question q, asker *ask, answer_form form) {
    q.filter = idem_query_default();
    q.filter.mask = as_layers(optional(keys, "mask"), q.filter.mask);
    q.filter.sensors = as_bool(optional(keys, "sensors"), q.filter.sensors);
    node names = optional(keys, "exclude");
    q.filter.exclude_count = list_length(names);
    idem_body *excluded = allocate_zeroed(q.filter.exclude_count, sizeof *excluded);
    for (size_t i = 0; i < q.filter.exclude_count; i++)
        excluded[i] = as_body(at, list_item(&names, i));
    q.filter.exclude = excluded;
    if (ready(at, keys))
        answer(at, keys, &q, ask, form);
    free(excluded);
}

// ---- Rays

static question read_ray(object *keys) {
    question q = {.from.position = as_vector(required(keys, "from"), (idem_vec3){0})};
    q.to = as_vector(required(keys, "to"), (idem_vec3){0});
    return q;
}

static idem_status ask_ray(const idem_world *world, const question *q, idem_hit *hits, size_t *count,
                           idem_error *error) {
    (void)count;
    return is_flat(world) ? idem_ray2_closest(world, xy(q->from.position), xy(q->to), &q->filter, hits, error)
                          : idem_ray3_closest(world, q->from.position, q->to, &q->filter, hits, error);
}

static idem_status ask_ray_any(const idem_world *world, const question *q, idem_hit *hits, size_t *count,
                               idem_error *error) {
    (void)hits;
    bool blocked = false;
    idem_status status =
        is_flat(world) ? idem_ray2_any(world, xy(q->from.position), xy(q->to), &q->filter, &blocked, error)
                       : idem_ray3_any(world, q->from.position, q->to, &q->filter, &blocked, error);
    *count = blocked;
    return status;
}

static idem_status ask_ray_all(const idem_world *world, const question *q, idem_hit *hits, size_t *count,
                               idem_error *error) {
    if (is_flat(world))
        return idem_ray2_all(world, xy(q->from.position), xy(q->to), &q->filter, hits, *count, count, error);
    return idem_ray3_all(world, q->from.position, q->to, &q->filter, hits, *count, count, error);
}

static void ray(stage *at, object *keys) {
    pose_question(at, keys, read_ray(keys), ask_ray, ONE_HIT);
}

static void ray_any(stage *at, object *keys) {
    pose_question(at, keys, read_ray(keys), ask_ray_any, YES_OR_NO);
}

static void ray_all(stage *at, object *keys) {
    pose_question(at, keys, read_ray(keys), ask_ray_all, ALL_HITS);
}

// ---- Geometry

static question read_probe(stage *at, object *keys, const char *position_key) {
    object shape = as_object(required(keys, "shape"));
    question q = {.geometry = read_geometry(at, &shape)};
    object_finish(&shape);
    q.from = read_pose(keys, required(keys, position_key));
    return q;
}

static idem_status ask_sweep(const idem_world *world, const question *q, idem_hit *hits, size_t *count,
                             idem_error *error) {
    (void)count;
    if (is_flat(world))
        return idem_sweep2(world, &q->geometry, pose2_of(q->from), xy(q->to), &q->filter, hits, error);
    return idem_sweep3(world, &q->geometry, pose3_of(q->from), q->to, &q->filter, hits, error);
}

static idem_status ask_overlap(const idem_world *world, const question *q, idem_hit *hits, size_t *count,
                               idem_error *error) {
    if (is_flat(world))
        return idem_overlap2(world, &q->geometry, pose2_of(q->from), &q->filter, hits, *count, count, error);
    return idem_overlap3(world, &q->geometry, pose3_of(q->from), &q->filter, hits, *count, count, error);
}

static void sweep(stage *at, object *keys) {
    question q = read_probe(at, keys, "from");
    q.to = as_vector(required(keys, "to"), (idem_vec3){0});
    pose_question(at, keys, q, ask_sweep, ONE_HIT);
}

static void overlap(stage *at, object *keys) {
    pose_question(at, keys, read_probe(at, keys, "position"), ask_overlap, ALL_HITS);
}

// ---- Points

static idem_status ask_point_shapes(const idem_world *world, const question *q, idem_hit *hits, size_t *count,
                                    idem_error *error) {
    return is_flat(world) ? idem_point2_shapes(world, xy(q->to), &q->filter, hits, *count, count, error)
                          : idem_point3_shapes(world, q->to, &q->filter, hits, *count, count, error);
}

static idem_status ask_point_closest(const idem_world *world, const question *q, idem_hit *hits,
                                     size_t *count, idem_error *error) {
    (void)count;
    return is_flat(world) ? idem_point2_closest(world, xy(q->to), q->within, &q->filter, hits, error)
                          : idem_point3_closest(world, q->to, q->within, &q->filter, hits, error);
}

static void point_shapes(stage *at, object *keys) {
    question q = {.to = as_vector(required(keys, "point"), (idem_vec3){0})};
    pose_question(at, keys, q, ask_point_shapes, ALL_HITS);
}

static void point_closest(stage *at, object *keys) {
    question q = {.to = as_vector(required(keys, "point"), (idem_vec3){0})};
    q.within = as_number(required(keys, "within"), 0);
    pose_question(at, keys, q, ask_point_closest, ONE_HIT);
}

const action_type query_actions[] = {
    {"ray", ray},
    {"ray_any", ray_any},
    {"ray_all", ray_all},
    {"sweep", sweep},
    {"overlap", overlap},
    {"point_shapes", point_shapes},
    {"point_closest", point_closest},
    {NULL, NULL},
};
