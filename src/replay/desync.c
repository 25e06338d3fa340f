// Keeps both sides of a desync, and reports on them.
#include "replay/desync.h"

#include "core/error.h"

#include <inttypes.h>
#include <stdio.h>

void idm_desync_free(struct desync *desync) {
    idem_world_destroy(desync->ours);
    idem_world_destroy(desync->theirs);
    *desync = (struct desync){0};
}

idem_status idm_desync_begin(struct desync *desync, idem_ring *ring, uint64_t tick, uint32_t link,
                             idem_error *error) {
    idem_world *ours = NULL;
    if (idem_ring_holds(ring, tick)) {
        const idem_world *view;
        TRY(idem_ring_view(ring, tick, &view, error));
        TRY(idem_world_fork(view, &ours, error));
    }
    idm_desync_free(desync);
    *desync =
        (struct desync){.report = {.size = sizeof(idem_desync), .tick = tick, .link = link, .ours = ours},
                        .ours = ours,
                        .is_found = true};
    snprintf(desync->report.text, sizeof desync->report.text, "tick %" PRIu64 " differs", tick);
    return IDEM_OK;
}

static const char *text_of(const idem_value *value) {
    return value->kind == IDEM_VALUE_ABSENT ? "absent" : value->text;
}

void idm_desync_trace(struct desync *desync, idem_world *theirs) {
    idem_desync *report = &desync->report;
    idem_world_destroy(desync->theirs);
    report->theirs = desync->theirs = theirs;
    idem_difference first;
    if (idem_world_diff(desync->ours, theirs, &first, 1, &report->difference_count, NULL) == IDEM_OK &&
        report->difference_count > 0) {
        report->first = first;
        snprintf(report->text, sizeof report->text,
                 "tick %" PRIu64 " differs: %s is %s on one side and %s on the other", report->tick,
                 first.path, text_of(&first.a), text_of(&first.b));
    }
}
