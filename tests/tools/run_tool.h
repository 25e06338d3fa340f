// Runs the built tool, whose path is in the environment variable IDEM_TOOL, in a scratch folder.
//
//     TestSuite(my_suite, .init = scratch_open, .fini = scratch_close);
//     Test(my_suite, runs) {
//         scratch_write_text("scene.json", "{\"dimensions\": 2}");
//         const tool_result *result = RUN_TOOL("run", "scene.json", "--json");
//         cr_assert_eq(result->status, 0, "%s", result->err);
//     }
#ifndef IDEM_TESTS_RUN_TOOL_H
#define IDEM_TESTS_RUN_TOOL_H

#include <stdbool.h>
#include <stddef.h>

// Make and remove the folder. Whatever the functions below return lasts until scratch_close.
void scratch_open(void);
void scratch_close(void);

const char *scratch_path(const char *name);
void scratch_write(const char *name, const void *bytes, size_t size);
void scratch_write_text(const char *name, const char *text);
void scratch_write_encoded(const char *name, const char *text, const char *encoding); // as iconv names it
char *scratch_read(const char *name, size_t *size); // a zero byte follows it; `size` may be null
bool scratch_has(const char *name);
bool scratch_are_equal(const char *a, const char *b);
size_t scratch_count(void); // of files

// The absolute form of a path that is relative to the folder in which the tests were started.
const char *project_path(const char *path);

typedef struct tool_result {
    int status; // the exit status, or 128 plus the signal that ended it
    const char *out, *err;
    size_t out_size;
} tool_result;

// `arguments` ends with a null pointer. Relative paths in them are in the scratch folder.
const tool_result *run_tool(const char *const *arguments);
#define RUN_TOOL(...) run_tool((const char *const[]){__VA_ARGS__, NULL})

// The same, but writes that would make a file longer than `limit` bytes fail, as on a full disk.
const tool_result *run_tool_limited(const char *const *arguments, size_t limit);

// The same, with standard output going to a file or a device that exists.
const tool_result *run_tool_into(const char *const *arguments, const char *output);

#endif
