// Writes the files of a frozen set that neither the tool nor an example can.
#ifndef IDEM_FREEZE_H
#define IDEM_FREEZE_H

#include "frozen/answers.h"

#include <stdio.h>

// These abort on any failure, and for a file that exists.
FILE *create_file(const char *folder, const char *name);
void close_file(FILE *file);
idem_writer writer_of(FILE *file);
void write_file(const char *folder, const char *name, const idem_bytes *bytes);

void record_random_matches(const char *folder);
void record_frozen_run(const char *folder);
void save_between_steps(const char *folder, int dimensions);

#endif
