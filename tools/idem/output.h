// Output files: streams, and files that appear whole or not at all. The path "-" is standard output.
#ifndef IDEM_TOOL_OUTPUT_H
#define IDEM_TOOL_OUTPUT_H

#include "failure.h"

// Whether writing to one would spoil the other: they are one file, or would be. Null is no file.
bool is_same_file(const char *output, const char *other);
bool is_standard_output(const char *path);

// Finds out, without touching it, whether the file can be written: in place, or with `whole` by write_whole.
bool check_writable(const char *path, bool whole, failure *problem);

// Replaces a file in one stroke, or leaves it as it was. Devices and pipes are simply written to.
bool write_whole(const char *path, const void *bytes, size_t size, failure *problem);

// All zero is closed.
typedef struct stream {
    const char *path;
    int descriptor;
    failure *problem; // where its failures go
} stream;

bool stream_open(stream *file, const char *path, failure *problem);
bool stream_write(stream *file, const void *bytes, size_t size);
bool stream_close(stream *file);

#endif
