// The frozen sets, and their files.
#ifndef TESTS_FROZEN_SETS_H
#define TESTS_FROZEN_SETS_H

#include "answers.h"

#include <criterion/criterion.h>
#include <glob.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

// The seal is a digest of every name and byte in the folder. If a set fails, mend the library: users hold
// files like these, and cannot make them anew.
static const struct frozen_set {
    const char *folder;
    uint64_t seal;
} frozen_sets[] = {{"tests/frozen/0.1.0", 0x9c1e2d11365eab15}};

#define FOR_EACH_SET(set) \
    for (const struct frozen_set *set = frozen_sets; set < frozen_sets + LENGTH_OF(frozen_sets); set++)

typedef void file_visitor(void *context, const char *folder, const char *name);

// By rising name. There must be such a file.
static inline void visit_files(const char *folder, const char *pattern, file_visitor *visit, void *context) {
    char path[256];
    snprintf(path, sizeof path, "%s/%s", folder, pattern);
    glob_t found;
    cr_assert_eq(glob(path, 0, NULL, &found), 0, "there is no %s: run the tests from the project's root",
                 path);
    for (size_t i = 0; i < found.gl_pathc; i++) {
        visit(context, folder, strrchr(found.gl_pathv[i], '/') + 1);
    }
    globfree(&found);
}

#endif
