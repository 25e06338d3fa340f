// What a world needs of distance fields: their asset types and their edits. Its `struct field` is another.
#ifndef IDEM_TERRAIN_FIELD_ASSETS_H
#define IDEM_TERRAIN_FIELD_ASSETS_H

#include "terrain/brush.h"

// An engine lists these with idm_chunk_asset and idm_branch_asset.
extern const struct asset_type idm_field2_asset, idm_field3_asset;

struct field_change {
    uint64_t samples;
    struct bounds bounds; // around where the surface changed, in the field's frame; set if `samples` is not 0
};

// Fills or digs. If no sample changes, `*edited` is `field` with one more reference. A loose field is
// refused.
idem_status idm_field_edit(const idem_asset *field, const struct brush *brush, bool fill,
                           const idem_allocator *allocator, idem_asset **edited, struct field_change *change,
                           idem_error *error);

#endif
