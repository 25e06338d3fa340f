// The names of games, their versions and their results, in memory and as bytes.
#ifndef IDEM_REPLAY_GAME_NAME_H
#define IDEM_REPLAY_GAME_NAME_H

#include "idem/game.h"
#include "replay/wire.h"

// Whether it has 1 to 31 printable ASCII characters. It reads no further than that.
bool idm_is_game_name(const char *name);
idem_status idm_require_game_name(const char *name, const char *what, idem_error *error);

// These two pad a valid name with zeros.
void idm_copy_name(char to[IDEM_GAME_NAME_SIZE], const char *name);
unsigned char *idm_put_name(unsigned char *at, const char *name);

// The reader fails unless it is a valid name padded with zeros.
void idm_take_name(struct wire_reader *reader, char name[IDEM_GAME_NAME_SIZE]);

#endif
