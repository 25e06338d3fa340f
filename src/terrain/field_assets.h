// What a world needs of distance fields: their asset types, edits and rolling. Its `struct sdf` is another.
#ifndef IDEM_TERRAIN_FIELD_ASSETS_H
#define IDEM_TERRAIN_FIELD_ASSETS_H

#include "core/manifold.h"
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

// For a loaded asset of any type, or null. It reads every chunk, so it is no part of making a root.
idem_status idm_field_check_steepness(const idem_asset *asset, idem_error *error);

// A loose field as it rolls on something. All is in one frame, of the caller's choosing.
struct field_rolling {
    const idem_asset *asset;
    struct pose pose;
    idem_vec3 centre;    // of its body's mass
    idem_vec3 half_turn; // an axis times the angle by which it turns in half a tick
    bool is_second;      // whether normals point into it
    idem_fx least_way;   // that its surface must go in half a tick, for it to count as rolling
};

// Moves the points that are on a smoothly curved part of the field from its facets' corners to where that
// part really bears.
void idm_field_round_contacts(const struct field_rolling *rolling, struct manifold_set *set);

#endif
