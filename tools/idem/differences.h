// The fields in which two worlds differ, for people and as JSON.
#ifndef IDEM_TOOL_DIFFERENCES_H
#define IDEM_TOOL_DIFFERENCES_H

#include "idem/inspect.h"
#include "names.h"

typedef struct differences {
    idem_difference *first; // `listed` of them
    const char **names;     // for each, the name of its thing, or null
    size_t listed, count;
    name_book book;
} differences;

// Lists up to `limit`. Free them whether or not this succeeds.
bool differences_find(differences *found, const idem_world *a, const idem_world *b, size_t limit,
                      const char *path, failure *problem);
void differences_free(differences *found);

// "bodies[3].velocity.x (crate): 1.5 against 2"
void differences_describe(buffer *out, const differences *found, size_t index);

void put_inspected(buffer *out, const char *key, const idem_value *value);

#endif
