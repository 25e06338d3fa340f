// Opening runs, and writing what they hold as JSON.
#ifndef IDEM_TOOL_RUN_FILE_H
#define IDEM_TOOL_RUN_FILE_H

#include "buffer.h"
#include "idem/run.h"

// Null on failure.
idem_run *run_of_bytes(const char *path, const buffer *bytes, failure *problem);
idem_run *run_of_file(const char *path, failure *problem);

typedef struct shown_digest {
    char text[33];
} shown_digest;

shown_digest digest_text(const unsigned char digest[16]);
void add_hex_bytes(buffer *out, const void *bytes, size_t size);

void put_notes(buffer *out, const char *key, const idem_run_info *info);

// These write several members of an object. A null result gives two nulls.
void put_run_level(buffer *out, const idem_run_level *level);
void put_result(buffer *out, const char *key, const char *splits_key, const idem_result *result);

#endif
