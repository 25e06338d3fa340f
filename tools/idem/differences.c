// Differences between worlds, with the scene's names beside them.
#include "differences.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

// The name of the thing whose record a path such as "bodies[3].velocity.x" leads into.
static const char *name_in_path(const name_book *book, const idem_world *world, const char *path) {
    for (size_t i = 0; i < book->count; i++) {
        const name_entry *entry = &book->entries[i];
        const char *table = kind_words[entry->kind].many;
        char record[32];
        int length =
            table ? snprintf(record, sizeof record, "%s[%" PRIu32 "]", table, entry->target.index) : 0;
        if (table && strncmp(path, record, (size_t)length) == 0 && name_is_live(entry, world))
            return entry->name;
    }
    return NULL;
}

bool differences_find(differences *found, const idem_world *a, const idem_world *b, size_t limit,
                      const char *path, failure *problem) {
    *found = (differences){.first = allocate_zeroed(limit, sizeof *found->first),
                           .names = allocate_zeroed(limit, sizeof *found->names)};
    idem_error error;
    if (idem_world_diff(a, b, found->first, limit, &found->count, &error) != IDEM_OK)
        return fail_library(problem, path, &error);
    found->listed = found->count < limit ? found->count : limit;
    failure unreadable = {0}; // the fields are worth showing even without names
    if (names_load(&found->book, a, path, &unreadable)) {
        for (size_t i = 0; i < found->listed; i++)
            found->names[i] = name_in_path(&found->book, a, found->first[i].path);
    }
    return true;
}

void differences_free(differences *found) {
    free(found->first);
    free(found->names);
    names_free(&found->book);
}

void differences_describe(buffer *out, const differences *found, size_t index) {
    const idem_difference *difference = &found->first[index];
    buffer_add(out, difference->path);
    if (found->names[index]) {
        buffer_add(out, " (");
        buffer_add_escaped(out, found->names[index]);
        buffer_add(out, ")");
    }
    buffer_format(out, ": %s against %s", difference->a.text, difference->b.text);
}

void put_inspected(buffer *out, const char *key, const idem_value *value) {
    if (value->kind == IDEM_VALUE_ABSENT || value->kind == IDEM_VALUE_TEXT)
        put_string(out, key, value->kind == IDEM_VALUE_TEXT ? value->text : NULL);
    else
        put_verbatim(out, key, value->text);
}
