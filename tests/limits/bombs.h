// Small files that ask for gigabytes, with good checksums.
#ifndef TESTS_LIMITS_BOMBS_H
#define TESTS_LIMITS_BOMBS_H

#include "replay/tape.h"

// A snapshot or a delta that unpacks to so many zeros. Padding makes it as large as the format demands.
struct tape state_bomb(idem_file_kind kind, uint64_t size, bool is_padded);

// A recording or a run whose frames each unpack to one optional entry of that size.
struct tape frame_bomb(idem_file_kind kind, uint64_t size, int frames, bool is_padded);

// A snapshot of different fields with 64^`level` chunks, all of them the same chunk of noise.
struct tape terrain_bomb(int dimensions, int level, int fields, bool are_loose);

#endif
