// Lists the layers that make up a world, and creates worlds from that list.
#include "character/ragdoll.h"
#include "character/records.h"
#include "collision2d/collision2d.h"
#include "collision3d/collision3d.h"
#include "dynamics/joints.h"
#include "dynamics/particles.h"
#include "dynamics/rods.h"
#include "dynamics/terrain_layer.h"
#include "replay/layer.h"
#include "terrain/field_assets.h"

static const struct layer *const layers[] = {&idm_dynamics_layer, &idm_joint_layer,    &idm_terrain_layer,
                                             &idm_rod_layer,      &idm_particle_layer, &idm_character_layer,
                                             &idm_ragdoll_layer,  &idm_replay_layer,   NULL};

static const struct asset_type *const asset_types[] = {&idm_hull2_asset,
                                                       &idm_chain_asset,
                                                       &idm_hull3_asset,
                                                       &idm_mesh_asset,
                                                       &idm_height_field_asset,
                                                       &idm_chunk_asset,
                                                       &idm_branch_asset,
                                                       &idm_palette_asset,
                                                       &idm_bitmask_asset,
                                                       &idm_voxels_asset,
                                                       &idm_field2_asset,
                                                       &idm_field3_asset,
                                                       NULL};

static const struct engine engine = {layers, asset_types};

idem_status idem_world_create(const idem_world_def *def, idem_world **world, idem_error *error) {
    return idm_world_create(&engine, def, world, error);
}
