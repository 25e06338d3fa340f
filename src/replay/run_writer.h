// Writes a run's file: its entries and packets, and keyframes as the budget allows.
#ifndef IDEM_REPLAY_RUN_WRITER_H
#define IDEM_REPLAY_RUN_WRITER_H

#include "replay/keyframes.h"
#include "replay/packet.h"
#include "replay/tick_tree.h"

// All zero but for the def is ready. The functions trust their arguments, and any failure is final.
struct run_writer {
    idem_run_recorder_def def;
    idem_error failure;
    struct buffer waiting, packet; // the entries of the next packet; that packet
    struct packet_place place;

    struct tick_tree tree;
    uint32_t written; // the last tick of the file's timeline,
    uint32_t shared;  // and the last that it shares with the tree's
    uint32_t waiting_ticks;

    struct keyframes keyframes; // of the file's timeline
    struct keyframes archive;   // of every timeline, with the number of its node in place of each one's tick
    struct buffer bases;        // beside those: the node that each is a delta from
    struct keyframe_chain chain;
    uint64_t credit;        // in thousandths of a byte: what keyframes may take,
    uint64_t wanted_credit; // and what the next may need
};

idem_status idm_run_write_game(struct run_writer *writer, const idem_game *game);
idem_status idm_run_write_level(struct run_writer *writer, const idem_setup *setup, idem_world *world);

// The tick follows the tree's last. The world may be null.
idem_status idm_run_write_tick(struct run_writer *writer, const idem_tick *tick, uint64_t hash,
                               const idem_world *world);

// For a tick that was written without its world. The keyframe is left out if it costs too much.
bool idm_run_writer_wants_keyframe(const struct run_writer *writer);
idem_status idm_run_write_keyframe(struct run_writer *writer, const idem_world *world);

// Call it when the tree's timeline has changed after this tick.
idem_status idm_run_writer_rewind(struct run_writer *writer, uint32_t shared);

idem_status idm_run_write_result(struct run_writer *writer, uint64_t hash, const idem_result *result);
idem_status idm_run_write_end(struct run_writer *writer);
idem_status idm_run_writer_flush(struct run_writer *writer);
void idm_run_writer_free(struct run_writer *writer);

#endif
