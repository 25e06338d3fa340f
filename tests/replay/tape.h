// Recordings in memory, and a second reader and writer of their format, from its specification, to forge
// them.
#ifndef TESTS_REPLAY_TAPE_H
#define TESTS_REPLAY_TAPE_H

#include "idem.h"

struct tape {
    unsigned char *data;
    size_t size;
    size_t writes, failing_write; // counted from 1; 0 is none
};

void tape_append(struct tape *tape, const void *bytes, size_t size);
void tape_free(struct tape *tape);

idem_recorder_def tape_def(struct tape *tape, uint32_t keyframe_ticks, uint32_t flush_ticks);
idem_recorder *start_recording(idem_world *world, idem_recorder_def def);
void end_recording(idem_recorder *recorder); // finishes and destroys it

idem_replayer *open_tape(const struct tape *tape);

struct verdict {
    idem_status status;
    bool opened;
    idem_error error;
    idem_recording_info info;
    idem_replayer_state playback;
};

struct verdict verify_bytes(const void *bytes, size_t size);
struct verdict verify_tape(const struct tape *tape);

enum { COMMAND = 1, STEP, MARK, KEYFRAME, SNAPSHOT, RETURN, END };
enum { ENTRY_BODY = 5 }; // the offset

// Where a packet begins, or the size of the file for one past the last.
size_t packet_offset(const struct tape *tape, size_t packet);

// All the entries of a recording, end to end.
struct tape unpack_tape(const struct tape *tape);
size_t entry_size(const unsigned char *entry);
size_t count_entries(const struct tape *entries, int kind);

// The first of a kind after this many steps.
unsigned char *find_entry(const struct tape *entries, int kind, size_t steps);

// A file with the header of `original`, these entries and good checksums.
struct tape pack_tape(const struct tape *original, const struct tape *entries);

// Flips a bit of the command that came first when `steps` steps were done, counting bytes from its record.
struct tape alter_command(const struct tape *tape, size_t steps, size_t byte);

#endif
