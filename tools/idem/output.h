// Output files: streams, and files that appear whole or not at all. The path "-" is standard output.
#ifndef IDEM_TOOL_OUTPUT_H
#define IDEM_TOOL_OUTPUT_H

#include "buffer.h"

// Whether writing to one would spoil the other: they are one file, or would be. Null is no file.
bool is_same_file(const char *output, const char *other);
bool would_overwrite(const char *output, const char *input); // where the input "-" is standard input
bool is_standard_output(const char *path);

// Returns the errno of the first write to standard output that failed, or 0. Call it right after printing.
int flush_standard_output(void);

// Finds out, without touching it, whether the file can be written.
bool check_writable(const char *path, failure *problem);

// Replaces a file in one stroke, or leaves it as it was. Devices and pipes are simply written to.
bool write_whole(const char *path, const void *bytes, size_t size, failure *problem);

// A new file grows where it is. One that exists is replaced on closing, unless something has failed by then;
// until then the bytes go to a draft beside it. All zero is closed.
typedef struct stream {
    const char *path;
    int descriptor;
    failure *problem;     // where its failures go
    buffer target, draft; // paths; empty if it is written in place
    bool keeps_draft;     // after a failure
} stream;

bool stream_open(stream *file, const char *path, failure *problem);
bool stream_write(stream *file, const void *bytes, size_t size);
bool stream_close(stream *file);

#endif
