// idem diff: the first tick at which two files differ, and the fields that differ there.
#include "commands.h"

#include "differences.h"
#include "progress.h"
#include "timeline.h"

#include <inttypes.h>
#include <stdio.h>

typedef struct comparison {
    timeline a, b;
    differences found;
    bool lengths_differ; // they are the same until one ends
} comparison;

static bool is_snapshot(const timeline *line) {
    return !line->scene && !line->player;
}

// A recording may start after commands that followed a step, where the other stands just after that step.
// Then they meet at the next.
static bool meet_at_next_step(timeline *a, timeline *b, failure *problem) {
    uint64_t tick = timeline_tick(a);
    if (!a->player || !b->player || a->first_tick == b->first_tick || timeline_hash(a) == timeline_hash(b) ||
        tick == a->last_tick || tick == b->last_tick)
        return true;
    failure tried = {0};
    return (timeline_step(a, &tried) && timeline_step(b, &tried) && timeline_hash(a) == timeline_hash(b)) ||
           (timeline_seek(a, tick, problem) && timeline_seek(b, tick, problem));
}

// Brings both to the first tick that they share. Two snapshots are compared as they are.
static bool line_up(timeline *a, timeline *b, failure *problem) {
    if (is_snapshot(a) && is_snapshot(b))
        return true;
    timeline *earlier = a->first_tick < b->first_tick ? a : b, *later = earlier == a ? b : a;
    if (earlier->last_tick < later->first_tick && !earlier->scene)
        return fail(problem, EXIT_BAD_INPUT, "%s ends at tick %" PRIu64 ", before %s starts at tick %" PRIu64,
                    earlier->file.path, earlier->last_tick, later->file.path, later->first_tick);
    return timeline_seek(earlier, later->first_tick, problem) && meet_at_next_step(a, b, problem);
}

// Goes on while the hashes agree. A recording that leaves its own hashes is compared all the same, as that is
// when its fields are wanted most; its failure goes into `stopped`.
static void run_side_by_side(timeline *a, timeline *b, failure *stopped) {
    uint64_t last = a->last_tick < b->last_tick ? a->last_tick : b->last_tick;
    progress work = progress_start("comparing", timeline_tick(a), last);
    while (!has_failed(stopped) && timeline_hash(a) == timeline_hash(b) && timeline_tick(a) < last) {
        timeline_advance(a, NULL, stopped);
        failure second = {0};
        if (!timeline_advance(b, NULL, &second))
            fail(stopped, second.exit_status, "%s", second.message);
        progress_show(&work, timeline_tick(a));
    }
    progress_end(&work);
    if (!has_failed(stopped) && timeline_hash(a) == timeline_hash(b) && a->last_tick == b->last_tick &&
        !is_snapshot(a) && !is_snapshot(b) && timeline_play_rest(a, stopped))
        timeline_play_rest(b, stopped);
}

static bool compare(comparison *work, size_t limit, failure *problem) {
    timeline *a = &work->a, *b = &work->b;
    failure stopped = {0};
    if (!line_up(a, b, problem))
        return false;
    run_side_by_side(a, b, &stopped);
    bool comparable = !has_failed(&stopped) ||
                      (stopped.exit_status == EXIT_DIVERGED && timeline_tick(a) == timeline_tick(b));
    if (comparable &&
        !differences_find(&work->found, timeline_world(a), timeline_world(b), limit, a->file.path, problem))
        return false;
    if (work->found.count > 0)
        return true;
    if (has_failed(&stopped))
        return fail(problem, stopped.exit_status, "%s", stopped.message);
    if (is_snapshot(a) || is_snapshot(b))
        return true;
    work->lengths_differ = a->last_tick != b->last_tick;
    return timeline_require_finished(a, problem) && timeline_require_finished(b, problem);
}

static void put_json(buffer *out, const comparison *work) {
    const differences *found = &work->found;
    put_open(out, NULL, '{');
    put_bool(out, "same", found->count == 0 && !work->lengths_differ);
    put_whole(out, "tick", timeline_tick(&work->a));
    put_open(out, "last_ticks", '[');
    put_whole(out, NULL, work->a.last_tick);
    put_whole(out, NULL, work->b.last_tick);
    put_close(out, ']');
    put_whole(out, "count", found->count);
    put_open(out, "differences", '[');
    for (size_t i = 0; i < found->listed; i++) {
        put_open(out, NULL, '{');
        put_string(out, "field", found->first[i].path);
        put_string(out, "name", found->names[i]);
        put_inspected(out, "a", &found->first[i].a);
        put_inspected(out, "b", &found->first[i].b);
        put_close(out, '}');
    }
    buffer_add(out, "]}");
}

static void put_text(buffer *out, const comparison *work) {
    const differences *found = &work->found;
    uint64_t tick = timeline_tick(&work->a);
    buffer_add_escaped(out, work->a.file.path);
    buffer_add(out, " and ");
    buffer_add_escaped(out, work->b.file.path);
    if (found->count == 0)
        buffer_format(out, " are the same %s tick %" PRIu64,
                      is_snapshot(&work->a) || is_snapshot(&work->b) ? "at" : "up to", tick);
    else
        buffer_format(out, " differ at tick %" PRIu64 ", in %zu field%s:", tick, found->count,
                      found->count == 1 ? "" : "s");
    if (work->lengths_differ) {
        buffer_add(out, ", where only ");
        buffer_add_escaped(out, (work->a.last_tick < work->b.last_tick ? &work->a : &work->b)->file.path);
        buffer_add(out, " ends");
    }
    for (size_t i = 0; i < found->listed; i++) {
        buffer_add(out, "\n  ");
        differences_describe(out, found, i);
    }
    if (found->count > found->listed)
        buffer_format(out, "\n  and %zu more; --limit lists them", found->count - found->listed);
}

int command_diff(const command_line *given) {
    failure problem = {0};
    comparison work = {.lengths_differ = false};
    bool opened = timeline_open(&work.a, given->files[0], IDEM_LANES_BEST, 1, &problem);
    opened = timeline_open(&work.b, given->files[1], IDEM_LANES_BEST, 1, &problem) && opened;
    if (opened && compare(&work, (size_t)given->limit, &problem)) {
        buffer out = {0};
        (given->json ? put_json : put_text)(&out, &work);
        printf("%s\n", buffer_string(&out));
        buffer_free(&out);
    }
    bool differ = work.found.count > 0 || work.lengths_differ;
    differences_free(&work.found);
    timeline_close(&work.a);
    timeline_close(&work.b);
    return has_failed(&problem) ? failure_report(&problem) : differ ? EXIT_DIVERGED : 0;
}
