// Input files, and telling their kinds apart.
#ifndef IDEM_TOOL_INPUT_H
#define IDEM_TOOL_INPUT_H

#include "buffer.h"
#include "idem/recording.h"
#include "idem/state.h"

// It must stay where it is while it is open.
typedef struct input {
    const char *path;
    bool is_scene;       // it is none of the library's files
    idem_file_info info; // otherwise
    uint64_t size;
    buffer bytes; // all of it, unless it is a recording that can be read in place
    int descriptor;
    bool in_place;
} input;

// The path "-" is standard input. Close it whether or not this succeeds.
bool input_open(input *file, const char *path, failure *problem);
void input_close(input *file);

idem_replayer_def input_player_def(input *file);
const char *input_kind_name(const input *file); // "scene", "snapshot", "delta", "recording" or "run"

// Whether it has more than the 1 GiB that may be read into memory. A pipe shows that only as it is read.
bool is_too_large(int descriptor, size_t bytes_read);

bool read_whole_file(const char *path, buffer *bytes, failure *problem);

#endif
