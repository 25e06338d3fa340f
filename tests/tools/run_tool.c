// Runs the built tool in a scratch folder.
#define _XOPEN_SOURCE 700
#include "run_tool.h"

#include <criterion/criterion.h>
#include <dirent.h>
#include <fcntl.h>
#include <iconv.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/resource.h>
#include <sys/stat.h>
#include <sys/wait.h>
#include <unistd.h>

enum { MAX_ARGUMENTS = 32, MAX_KEPT = 8192 };

// Criterion gives each test a process of its own.
static char folder[4096];
static void *kept[MAX_KEPT];
static size_t kept_count;

static void *keep(void *memory) {
    cr_assert(memory && kept_count < MAX_KEPT);
    kept[kept_count++] = memory;
    return memory;
}

const char *scratch_path(const char *name) {
    size_t size = strlen(folder) + strlen(name) + 2;
    char *path = keep(malloc(size));
    (void)snprintf(path, size, "%s/%s", folder, name);
    return path;
}

const char *project_path(const char *path) {
    char *whole = realpath(path, NULL);
    cr_assert_not_null(whole, "%s is missing: run the tests with `make test`", path);
    return keep(whole);
}

void scratch_open(void) {
    const char *parent = getenv("TMPDIR");
    (void)snprintf(folder, sizeof folder, "%s/idem-test-XXXXXX", parent && *parent ? parent : "/tmp");
    cr_assert_not_null(mkdtemp(folder));
}

static size_t visit_files(bool removing) {
    size_t count = 0;
    DIR *listing = opendir(folder);
    if (!listing)
        return 0;
    for (struct dirent *entry = readdir(listing); entry; entry = readdir(listing)) {
        if (strcmp(entry->d_name, ".") == 0 || strcmp(entry->d_name, "..") == 0)
            continue;
        count++;
        if (removing)
            (void)remove(scratch_path(entry->d_name));
    }
    closedir(listing);
    return count;
}

size_t scratch_count(void) {
    return visit_files(false);
}

void scratch_close(void) {
    visit_files(true);
    rmdir(folder);
    while (kept_count > 0)
        free(kept[--kept_count]);
}

void scratch_write(const char *name, const void *bytes, size_t size) {
    FILE *file = fopen(scratch_path(name), "wb");
    cr_assert_not_null(file, "cannot create %s", name);
    size_t written = fwrite(bytes, 1, size, file);
    cr_assert(fclose(file) == 0 && written == size, "cannot write %s", name);
}

void scratch_write_text(const char *name, const char *text) {
    scratch_write(name, text, strlen(text));
}

void scratch_write_encoded(const char *name, const char *text, const char *encoding) {
    char bytes[4096], *from = (char *)text, *to = bytes;
    size_t left = strlen(text), room = sizeof bytes;
    iconv_t converter = iconv_open(encoding, "UTF-8");
    cr_assert(iconv(converter, &from, &left, &to, &room) == 0 && iconv_close(converter) == 0);
    scratch_write(name, bytes, sizeof bytes - room);
}

char *scratch_read(const char *name, size_t *size) {
    struct stat status;
    cr_assert_eq(stat(scratch_path(name), &status), 0, "%s does not exist", name);
    size_t length = (size_t)status.st_size;
    char *bytes = keep(calloc(length + 1, 1));
    FILE *file = fopen(scratch_path(name), "rb");
    cr_assert_not_null(file, "cannot open %s", name);
    size_t got = fread(bytes, 1, length, file);
    cr_assert(fclose(file) == 0 && got == length, "cannot read %s", name);
    if (size)
        *size = length;
    return bytes;
}

bool scratch_has(const char *name) {
    return access(scratch_path(name), F_OK) == 0;
}

bool scratch_are_equal(const char *a, const char *b) {
    size_t sizes[2];
    const char *first = scratch_read(a, &sizes[0]), *second = scratch_read(b, &sizes[1]);
    return sizes[0] == sizes[1] && memcmp(first, second, sizes[0]) == 0;
}

static bool redirect(int stream, const char *name, int flags) {
    int file = open(name, flags, 0600);
    return file >= 0 && dup2(file, stream) == stream && close(file) == 0;
}

static void become_tool(char **command, size_t limit, const char *output) {
    struct rlimit file_size = {limit, limit};
    if (chdir(folder) == 0 && redirect(STDIN_FILENO, "/dev/null", O_RDONLY) &&
        redirect(STDOUT_FILENO, ".out", O_WRONLY | O_CREAT) &&
        (!output || redirect(STDOUT_FILENO, output, O_WRONLY)) &&
        redirect(STDERR_FILENO, ".err", O_WRONLY | O_CREAT) &&
        (limit == 0 || setrlimit(RLIMIT_FSIZE, &file_size) == 0))
        execv(command[0], command);
    _exit(127);
}

static const tool_result *run(const char *const *arguments, size_t limit, const char *output) {
    const char *tool = getenv("IDEM_TOOL");
    char *command[MAX_ARGUMENTS + 2] = {(char *)project_path(tool ? tool : "build/idem")};
    for (size_t i = 0; arguments[i]; i++) {
        cr_assert_lt(i, MAX_ARGUMENTS);
        command[i + 1] = (char *)arguments[i];
    }
    pid_t child = fork();
    if (child == 0)
        become_tool(command, limit, output);
    int status = 0;
    cr_assert(child > 0 && waitpid(child, &status, 0) == child);

    tool_result *result = keep(calloc(1, sizeof *result));
    result->status = WIFEXITED(status) ? WEXITSTATUS(status) : 128 + WTERMSIG(status);
    result->out = scratch_read(".out", &result->out_size);
    result->err = scratch_read(".err", NULL);
    cr_assert(remove(scratch_path(".out")) == 0 && remove(scratch_path(".err")) == 0);
    return result;
}

const tool_result *run_tool(const char *const *arguments) {
    return run(arguments, 0, NULL);
}

const tool_result *run_tool_limited(const char *const *arguments, size_t limit) {
    return run(arguments, limit, NULL);
}

const tool_result *run_tool_into(const char *const *arguments, const char *output) {
    return run(arguments, 0, output);
}
