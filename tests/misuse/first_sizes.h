// The size of each struct that begins with `size`, on 64-bit targets, in the release that first had it.
//
// Never change a number: programs built then pass that size for ever, and every function that takes the
// struct is tried with it. When one grows, give this size to idm_def_read as `first_size`, and put the new
// members beyond it, not in the padding at its end. Those after idem_world_def are only ever lent.
#ifndef IDEM_TESTS_MISUSE_FIRST_SIZES_H
#define IDEM_TESTS_MISUSE_FIRST_SIZES_H

#define FIRST_SIZES(X) \
    X(idem_body2_def, 96) \
    X(idem_body3_def, 160) \
    X(idem_blast_def, 72) \
    X(idem_spring_arm, 48) \
    X(idem_shake, 72) \
    X(idem_character_def, 320) \
    X(idem_move, 80) \
    X(idem_draw_def, 48) \
    X(idem_field_def, 72) \
    X(idem_setup, 200) \
    X(idem_tick, 56) \
    X(idem_game, 88) \
    X(idem_grid_def, 80) \
    X(idem_joint2_def, 232) \
    X(idem_joint3_def, 344) \
    X(idem_match_def, 72) \
    X(idem_swarm_def, 64) \
    X(idem_query, 32) \
    X(idem_bone, 344) \
    X(idem_ragdoll_def, 240) \
    X(idem_humanoid_def, 32) \
    X(idem_recorder_def, 40) \
    X(idem_replayer_def, 200) \
    X(idem_rod_def, 96) \
    X(idem_run_recorder_def, 72) \
    X(idem_run_def, 160) \
    X(idem_shape2_def, 192) \
    X(idem_shape3_def, 240) \
    X(idem_slide_def, 224) \
    X(idem_tasks_def, 32) \
    X(idem_detach_def, 16) \
    X(idem_tracker_def, 40) \
    X(idem_rules, 48) \
    X(idem_verification, 13128) \
    X(idem_world_def, 248) \
    X(idem_recording_info, 72) \
    X(idem_replayer_state, 48) \
    X(idem_run_info, 168) \
    X(idem_run_level, 80) \
    X(idem_ghost_state, 56) \
    X(idem_match_state, 336) \
    X(idem_link_state, 320) \
    X(idem_desync, 1016)

#endif
