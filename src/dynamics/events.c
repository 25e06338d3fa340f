// Collects a step's events, and publishes them in their order.
#include "dynamics/events.h"

#include "dynamics/scratch.h"
#include "dynamics/step.h"
#include "dynamics/surfaces.h"

idem_party idm_party_of(const idem_world *world, const uint32_t shapes[2], uint32_t side, uint64_t of_pair) {
    uint32_t shape = shapes[side];
    uint64_t feature = idm_feature_of(world, shapes, side, of_pair);
    const struct shape *record = shape_at(world, shape);
    return (idem_party){body_handle(world, record->body),          shape_handle(world, shape),
                        body_at(world, record->body)->owner,       record->spec.owner,
                        idm_material_at(world, shape, feature).id, feature,
                        idm_cell_at(world, shape, feature)};
}

idem_party idm_body_party(const idem_world *world, uint32_t body) {
    return body == NO_INDEX
               ? (idem_party){.body = {0, 0}}
               : (idem_party){.body = body_handle(world, body), .body_owner = body_at(world, body)->owner};
}

idem_status idm_report(idem_world *world, const idem_event *event) {
    return scratch_append(world, &world->scratch->events, event, sizeof *event);
}

idem_status idm_report_body(idem_world *world, idem_event_type type, uint32_t body) {
    return idm_report(world, &(idem_event){.type = type, .a = idm_body_party(world, body)});
}

// No two events of one type have the same joint, the same shapes, or without either, the same body.
static uint64_t event_key(const idem_event *event) {
    if (event->type == IDEM_EVENT_BREAK) {
        return (uint64_t)event->type << 56 | event->joint.index;
    }
    uint32_t first = idem_shape_is_null(event->a.shape) ? event->a.body.index : event->a.shape.index;
    return (uint64_t)event->type << 56 | key_of(first, event->b.shape.index);
}

static idem_status resize_table(idem_world *world, struct table *table, size_t count) {
    if (count > UINT32_MAX || !idm_table_reserve(table, (uint32_t)count)) {
        return FAIL_MEMORY(&world->error);
    }
    if (count != table->count) {
        idm_table_set_count(table, (uint32_t)count);
    }
    return IDEM_OK;
}

static idem_status list_events(idem_world *world) {
    struct scratch *scratch = world->scratch;
    const idem_event *made = ITEMS(scratch->events, idem_event);
    scratch->event_order.size = 0;
    for (uint32_t i = 0; i < ITEM_COUNT(scratch->events, idem_event); i++) {
        TRY(append_keyed(world, &scratch->event_order, event_key(&made[i]), i));
    }
    size_t count = sort_buffer(&scratch->event_order);
    struct table *pending = edit_table(world, TABLE_PENDING_EVENTS);
    struct table *events = edit_table(world, TABLE_EVENTS);
    TRY(resize_table(world, events, pending->count + count));
    for (uint32_t i = 0; i < events->count; i++) {
        const void *event = i < pending->count
                                ? table_read(pending, i)
                                : &made[ITEMS(scratch->event_order, struct keyed)[i - pending->count].item];
        memcpy(table_write(events, i), event, sizeof(idem_event));
    }
    return resize_table(world, pending, 0);
}

// From one step to the next it is mostly the same, and then its pages are left alone.
static idem_status list_moved_bodies(idem_world *world) {
    const struct buffer *moving = &world->scratch->moving;
    struct table *moved = edit_table(world, TABLE_MOVED_BODIES);
    const struct buffer *carried = &world->scratch->carried;
    size_t mover_count = ITEM_COUNT(*moving, uint32_t);
    size_t carried_count = ITEM_COUNT(*carried, uint32_t);
    TRY(resize_table(world, moved, mover_count + carried_count));
    for (uint32_t i = 0, taken = 0; i < moved->count; i++) {
        uint32_t mover = i - taken < mover_count ? ITEMS(*moving, uint32_t)[i - taken] : NO_INDEX;
        bool is_carried = taken < carried_count && ITEMS(*carried, uint32_t)[taken] < mover;
        idem_body body = body_handle(world, is_carried ? ITEMS(*carried, uint32_t)[taken++] : mover);
        if (!idem_body_equal(body, *(const idem_body *)table_read(moved, i))) {
            *(idem_body *)table_write(moved, i) = body;
        }
    }
    return IDEM_OK;
}

idem_status idm_publish_events(idem_world *world) {
    TRY(list_events(world));
    return list_moved_bodies(world);
}

static const void *published(const idem_world *world, int id, size_t *count) {
    bool is_sound = world && !world->failed;
    if (count) {
        *count = is_sound ? table_of(world, id)->count : 0;
    }
    return is_sound ? table_of(world, id)->records : NULL;
}

const idem_event *idem_world_events(const idem_world *world, size_t *count) {
    return published(world, TABLE_EVENTS, count);
}

const idem_body *idem_world_moved_bodies(const idem_world *world, size_t *count) {
    return published(world, TABLE_MOVED_BODIES, count);
}
