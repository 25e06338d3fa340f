// Changing one field of a table's or a command's record, by its description.
#ifndef IDEM_FUZZ_RECORDS_H
#define IDEM_FUZZ_RECORDS_H

#include "dynamics/world.h"
#include "fuzz.h"

// An empty world, for the types of its tables and commands.
const idem_world *model_world(void);

// Mostly to a value in its range, and often to an end of it. `other` is a record to borrow values from.
void mutate_field(const struct record_type *type, unsigned char *record, const unsigned char *other,
                  struct field_scale scale, idem_random *random);

struct field_scale scale_of_image(struct bytes image);

#endif
