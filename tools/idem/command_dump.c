// idem dump: every field of a state, as JSON with one record a line.
#include "commands.h"

#include "differences.h"
#include "timeline.h"

#include <stdio.h>

typedef struct dump {
    buffer out;
    unsigned depth; // within the state: 0 among its tables, 1 among their records
} dump;

static void break_line(buffer *out) {
    char last = out->bytes[out->size - 1];
    buffer_add(out, last == '{' || last == '[' ? "\n" : ",\n");
}

static bool begin(void *context, const char *name, bool is_list) {
    dump *work = context;
    if (work->depth++ < 2)
        break_line(&work->out);
    put_open(&work->out, name, is_list ? '[' : '{');
    return true;
}

static bool end(void *context, bool is_list) {
    dump *work = context;
    work->depth--;
    put_close(&work->out, is_list ? ']' : '}');
    return true;
}

static bool value(void *context, const char *name, const idem_value *field) {
    put_inspected(&((dump *)context)->out, name, field);
    return true;
}

// The index of each named thing, and the number of each zone.
static void put_names(buffer *out, const idem_world *world, const name_book *names) {

    put_open(out, "names", '{');
    for (size_t kind = 0; kind < NAME_KINDS; kind++) {
        if (!kind_words[kind].many)
            continue;
        put_open(out, kind_words[kind].many, '{');
        for (size_t i = 0; i < names->count; i++) {
            const name_entry *entry = &names->entries[i];
            if (entry->kind == kind && name_is_live(entry, world))
                put_whole(out, entry->name, entry->target.index);
        }
        put_close(out, '}');
    }
    put_close(out, '}');
}

static void print_state(timeline *line, failure *problem) {
    const idem_world *world = timeline_world(line);
    dump work = {.depth = 0};
    put_open(&work.out, NULL, '{');
    put_whole(&work.out, "tick", timeline_tick(line));
    put_hex(&work.out, "hash", timeline_hash(line));
    put_whole(&work.out, "dimensions", idem_world_dimensions(world));
    name_book names = {0};
    failure unreadable = {0}; // the block of names is in the state in any case
    break_line(&work.out);
    if (names_load(&names, world, line->file.path, &unreadable))
        put_names(&work.out, world, &names);
    put_open(&work.out, "state", '{');
    idem_error error;
    if (idem_world_visit(world, &(idem_visitor){begin, end, value, &work}, &error) == IDEM_OK)
        printf("%s}}\n", buffer_string(&work.out));
    else
        fail_library(problem, line->file.path, &error);
    names_free(&names);
    buffer_free(&work.out);
}

int command_dump(const command_line *given) {
    failure problem = {0};
    timeline line;
    if (timeline_open(&line, given->files[0], IDEM_LANES_BEST, 1, &problem) &&
        (given->tick == NOT_GIVEN ? timeline_seek_usual(&line, &problem)
                                  : timeline_seek(&line, given->tick, &problem))) {
        print_state(&line, &problem);
        if (given->tick == NOT_GIVEN)
            timeline_require_finished(&line, &problem);
    }
    timeline_close(&line);
    return failure_report(&problem);
}
