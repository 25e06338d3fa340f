// What the layer tells a world's recorder. None of these can fail the world.
#ifndef IDEM_REPLAY_RECORDER_H
#define IDEM_REPLAY_RECORDER_H

#include "idem/recording.h"
#include "replay/layer.h"

void idm_recorder_applied(idem_recorder *recorder, const struct command *command);
struct timeline_mark idm_recorder_mark(idem_recorder *recorder);
void idm_recorder_replaced(idem_recorder *recorder, const struct timeline_mark *mark);

// The world is about to be destroyed, and its store is still whole.
void idm_recorder_lose_world(idem_recorder *recorder);

#endif
