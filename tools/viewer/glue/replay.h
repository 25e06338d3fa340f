// A snapshot, a recording or a run, as one thing: a world that steps and seeks.
#ifndef VIEWER_REPLAY_H
#define VIEWER_REPLAY_H

#include "output.h"

typedef struct replay {
    idem_file_kind kind;
    idem_world *saved, *world; // of a snapshot: as it was loaded, and stepped on from there
    idem_replayer *player;     // of a recording
    idem_run *run;             // of a run, as are the next three
    const idem_game *game;
    idem_setup *levels;
    idem_ghost *ghost;
    idem_error failure; // of the last step or seek
} replay;

static inline const idem_world *world_of(const replay *played) {
    if (played->ghost) {
        return idem_ghost_world(played->ghost);
    }
    return played->player ? idem_replayer_world(played->player) : played->world;
}

#endif
