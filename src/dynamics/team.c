// A world's threads, and the views that they work in.
#include "dynamics/team.h"

#include "core/pages.h"

#define USUAL_MIN_BODIES 400

static const uint8_t written_tables[] = {TABLE_MOTIONS2,  TABLE_MOTIONS3,    TABLE_FAT_BOXES, TABLE_PAIRS,
                                         TABLE_PATCHES2,  TABLE_PATCHES3,    TABLE_LOADS2,    TABLE_LOADS3,
                                         CACHE_COUPLINGS, CACHE_ACTIVE_PAIRS};

#define LIST(name) offsetof(struct scratch, name)
static const size_t list_offsets[] = {LIST(waking),         LIST(pressed),    LIST(changed_pairs),
                                      LIST(deferred_pairs), LIST(links),      LIST(paths),
                                      LIST(moved_shapes),   LIST(candidates), LIST(damped)};
#define LIST_COUNT COUNT_OF(list_offsets)

struct hand {
    idem_world view;
    struct scratch scratch;
    struct buffer lists[LIST_COUNT]; // between loops
    struct buffer stamps;            // all zero between loops
    bool is_open;                    // its view is that of this loop
    idem_status status;
};

// Where a block's items are in its worker's lists.
struct haul {
    uint32_t worker;
    size_t from[LIST_COUNT], to[LIST_COUNT];
};

struct team {
    idem_tasks_def tasks;
    idem_world *world;
    loop_function *function;
    const void *context;
    size_t reserved[LIST_COUNT]; // the bytes that every worker's lists have room for
    struct haul hauls[MAX_CREW_BLOCKS];
    struct hand hands[];
};

static struct buffer *list_in(struct scratch *scratch, size_t list) {
    return (struct buffer *)(void *)((unsigned char *)scratch + list_offsets[list]);
}

static size_t stamp_count(const struct table *table) {
    uint32_t pages = pages_for(table, table->count);
    return (size_t)pages + groups_for(pages);
}

static idem_status reserve_stamps(idem_world *world, struct team *team) {
    size_t count = 1;
    for (size_t i = 0; i < COUNT_OF(written_tables); i++) {
        count += stamp_count(table_of(world, written_tables[i]));
    }
    for (uint32_t worker = 0; worker < team->tasks.workers; worker++) {
        struct buffer *stamps = &team->hands[worker].stamps;
        if (ITEM_COUNT(*stamps, uint64_t) < count) {
            TRY(scratch_resize(world, stamps, 2 * count, sizeof(uint64_t)));
            memset(stamps->data, 0, stamps->size);
        }
    }
    return IDEM_OK;
}

// On the worker's own thread. The world itself does not change during a loop.
static void open_view(const idem_world *world, struct hand *hand) {
    hand->view = *world;
    hand->scratch = *world->scratch;
    hand->view.scratch = &hand->scratch;
    for (size_t list = 0; list < LIST_COUNT; list++) {
        hand->lists[list].size = 0;
        *list_in(&hand->scratch, list) = hand->lists[list];
    }
    uint64_t *stamps = ITEMS(hand->stamps, uint64_t);
    for (size_t i = 0; i < COUNT_OF(written_tables); i++) {
        struct table *table = edit_table(&hand->view, written_tables[i]);
        table->stamp = 0;
        table->page_stamps = stamps;
        table->group_stamps = stamps + pages_for(table, table->count);
        stamps += stamp_count(table);
    }
    hand->status = IDEM_OK;
    hand->is_open = true;
}

static void run_block(void *context, const struct loop_block *block) {
    struct team *team = context;
    struct hand *hand = &team->hands[block->worker];
    if (!hand->is_open) {
        open_view(team->world, hand);
    }
    struct haul *haul = &team->hauls[block->index];
    haul->worker = block->worker;
    for (size_t list = 0; list < LIST_COUNT; list++) {
        haul->from[list] = list_in(&hand->scratch, list)->size;
    }
    if (hand->status == IDEM_OK) {
        hand->status = team->function(&hand->view, team->context, block->first, block->end);
    }
    for (size_t list = 0; list < LIST_COUNT; list++) {
        haul->to[list] = list_in(&hand->scratch, list)->size;
    }
}

static void move_stamps(struct table *to, const struct table *from) {
    if (from->stamp == 0) {
        return;
    }
    to->stamp = to->epoch;
    uint32_t pages = pages_for(to, to->count);
    for (uint32_t group = 0; group < groups_for(pages); group++) {
        if (from->group_stamps[group] == 0) {
            continue;
        }
        to->group_stamps[group] = to->epoch;
        from->group_stamps[group] = 0;
        for (uint32_t page = group * GROUP_PAGES; page < pages && page < (group + 1) * GROUP_PAGES; page++) {
            to->page_stamps[page] = from->page_stamps[page] != 0 ? to->epoch : to->page_stamps[page];
            from->page_stamps[page] = 0;
        }
    }
}

static idem_status close_view(idem_world *world, struct hand *hand) {
    for (size_t i = 0; i < COUNT_OF(written_tables); i++) {
        move_stamps(edit_table(world, written_tables[i]), table_of(&hand->view, written_tables[i]));
    }
    for (size_t list = 0; list < LIST_COUNT; list++) {
        hand->lists[list] = *list_in(&hand->scratch, list);
    }
    hand->is_open = false;
    if (hand->status != IDEM_OK) {
        world->error = hand->view.error;
    }
    return hand->status;
}

static idem_status join_lists(idem_world *world, const struct haul *haul, size_t totals[LIST_COUNT]) {
    const struct buffer *lists = world->team->hands[haul->worker].lists;
    for (size_t list = 0; list < LIST_COUNT; list++) {
        if (haul->to[list] > haul->from[list]) {
            TRY(scratch_append(world, list_in(world->scratch, list), lists[list].data + haul->from[list],
                               haul->to[list] - haul->from[list]));
            totals[list] += haul->to[list] - haul->from[list];
        }
    }
    return IDEM_OK;
}

// Any worker may get the whole loop next time, and a warm step must not allocate whichever does.
static idem_status reserve_lists(idem_world *world, struct team *team, const size_t totals[LIST_COUNT]) {
    for (size_t list = 0; list < LIST_COUNT; list++) {
        if (totals[list] <= team->reserved[list]) {
            continue;
        }
        for (uint32_t worker = 0; worker < team->tasks.workers; worker++) {
            TRY(scratch_resize(world, &team->hands[worker].lists[list], totals[list], 1));
        }
        team->reserved[list] = totals[list];
    }
    return IDEM_OK;
}

idem_status idm_share_between_views(idem_world *world, uint32_t count, uint32_t grain,
                                    loop_function *function, const void *context) {
    struct team *team = world->team;
    TRY(reserve_stamps(world, team));
    team->world = world;
    team->function = function;
    team->context = context;
    uint32_t blocks = idm_crew_share(world->crew, count, idm_grain(world, grain), run_block, team);
    idem_status status = IDEM_OK;
    for (uint32_t worker = 0; worker < team->tasks.workers; worker++) {
        idem_status own = team->hands[worker].is_open ? close_view(world, &team->hands[worker]) : IDEM_OK;
        status = own != IDEM_OK ? own : status;
    }
    TRY(status);
    size_t totals[LIST_COUNT] = {0};
    for (uint32_t block = 0; block < blocks; block++) {
        TRY(join_lists(world, &team->hauls[block], totals));
    }
    return reserve_lists(world, team, totals);
}

uint32_t idm_worker_count(const idem_world *world) {
    return world->crew ? world->team->tasks.workers : 1;
}

// A caller who wants threads for fewer bodies than usual gets smaller blocks too.
uint32_t idm_grain(const idem_world *world, uint32_t usual) {
    uint32_t bodies =
        world->team ? u32_min(world->team->tasks.min_bodies, USUAL_MIN_BODIES) : USUAL_MIN_BODIES;
    return (usual - 1) * bodies / USUAL_MIN_BODIES + 1;
}

struct lead {
    idem_world *world;
    idem_status (*phases)(idem_world *world);
    idem_status status;
};

static void lead_phases(void *context, struct crew *crew) {
    struct lead *lead = context;
    lead->world->crew = crew;
    lead->status = lead->phases(lead->world);
    lead->world->crew = NULL;
}

idem_status idm_run_with_team(idem_world *world, idem_status (*phases)(idem_world *world)) {
    if (!world->team || table_of(world, TABLE_MOVED_BODIES)->count < world->team->tasks.min_bodies) {
        return phases(world);
    }
    struct lead lead = {world, phases, IDEM_OK};
    idm_crew_gather(&world->team->tasks, lead_phases, &lead);
    return lead.status;
}

static size_t team_size(uint32_t workers) {
    return sizeof(struct team) + workers * sizeof(struct hand);
}

void idm_release_team(idem_world *world) {
    struct team *team = world->team;
    for (uint32_t worker = 0; team && worker < team->tasks.workers; worker++) {
        for (size_t list = 0; list < LIST_COUNT; list++) {
            idm_buffer_free(&team->hands[worker].lists[list], &world->store.allocator);
        }
        idm_buffer_free(&team->hands[worker].stamps, &world->store.allocator);
    }
    idm_release(&world->store.allocator, team, team ? team_size(team->tasks.workers) : 0);
    world->team = NULL;
}

void idem_tasks_def_init(idem_tasks_def *def, size_t size) {
    idem_tasks_def defaults = {.workers = 1, .min_bodies = USUAL_MIN_BODIES};
    idm_def_write(def, size, &defaults, sizeof defaults);
}

idem_status idem_world_set_tasks(idem_world *world, const idem_tasks_def *given) {
    if (!world) {
        return IDEM_INVALID;
    }
    idem_tasks_def def = idem_tasks_def_default();
    TRY(given ? idm_def_read(&def, sizeof def, sizeof def, given, "def", &world->error) : IDEM_OK);
    if (def.workers < 1 || def.workers > IDEM_MAX_WORKERS) {
        return FAIL(&world->error, IDEM_INVALID, "workers is %lu, outside 1 to %d",
                    (unsigned long)def.workers, IDEM_MAX_WORKERS);
    }
    struct team *team = NULL;
    if (def.workers > 1) {
        if (!def.run) {
            return FAIL(&world->error, IDEM_INVALID, "run is null");
        }
        team = idm_allocate_zeroed(&world->store.allocator, team_size(def.workers));
        if (!team) {
            return FAIL_MEMORY(&world->error);
        }
        team->tasks = def;
    }
    idm_release_team(world);
    world->team = team;
    return IDEM_OK;
}
