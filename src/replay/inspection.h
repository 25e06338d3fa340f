// What walking a world and comparing two have in common: its records and their values.
#ifndef IDEM_REPLAY_INSPECTION_H
#define IDEM_REPLAY_INSPECTION_H

#include "idem/inspect.h"
#include "replay/block_state.h"

// Whether a table is state that is shown record by record under its own name. Assets and blocks have forms of
// their own, and a table beside another is shown as more fields of that one.
bool idm_is_listed_table(const struct store *store, uint32_t id);

// The next table after `after` (0 at first) that has fields of the listed table's records, or 0.
uint32_t idm_next_part(const struct store *store, uint32_t listed_id, uint32_t after);

// The name that a part's fields are grouped under, or null if it shares the listed table's.
const char *idm_part_name(const struct store *store, uint32_t listed_id, uint32_t part);

// Null for a free slot and for an index past the end.
const void *idm_live_record(const struct table *table, uint32_t index);

idem_value idm_unsigned_value(uint64_t natural);
idem_value idm_text_value(const char *text);
idem_value idm_hash_value(uint64_t hash);
idem_value idm_absent_value(void);
idem_value idm_field_value(const struct field *field, const void *record, uint32_t element);
idem_value idm_leaf_value(struct leaf leaf, const unsigned char *block_bytes);

#endif
