// The replay layer: its tables and commands, and the hooks that keep blocks and the recorder in step.
#include "replay/layer.h"

#include "replay/block.h"
#include "replay/block_state.h"
#include "replay/recorder.h"

struct replay_state *idm_replay_state(idem_world *world) {
    if (!world->replay) {
        world->replay = idm_allocate_zeroed(&world->store.allocator, sizeof *world->replay);
    }
    return world->replay;
}

static idem_recorder *recorder_of(const idem_world *world) {
    return world->replay ? world->replay->recorder : NULL;
}

struct timeline_mark idm_replay_mark(idem_world *world) {
    return recorder_of(world) ? idm_recorder_mark(recorder_of(world)) : (struct timeline_mark){0, false};
}

void idm_replay_replaced(idem_world *world, const struct timeline_mark *mark) {
    idm_blocks_abandon(world->replay);
    if (recorder_of(world)) {
        idm_recorder_replaced(recorder_of(world), mark);
    }
}

static void applied(idem_world *world, const struct command *command) {
    if (recorder_of(world) && !command->is_part) {
        idm_recorder_applied(recorder_of(world), command);
    }
}

static void release(idem_world *world) {
    if (recorder_of(world)) {
        idm_recorder_lose_world(recorder_of(world));
    }
    if (world->replay) {
        idm_blocks_release(world->replay, &world->store.allocator);
        idm_release(&world->store.allocator, world->replay, sizeof *world->replay);
        world->replay = NULL;
    }
}

static const struct table_type *const tables[] = {&idm_block_counter_table, &idm_blocks_table,
                                                  &idm_block_fields_table, &idm_block_lines_table, NULL};

static const struct command_type *const commands[] = {&idm_create_block, &idm_destroy_block,
                                                      &idm_resize_block, &idm_write_block, NULL};

const struct layer idm_replay_layer = {.tables = tables,
                                       .commands = commands,
                                       .validate = idm_blocks_validate,
                                       .allow_step = idm_blocks_allow_step,
                                       .applied = applied,
                                       .release = release};
