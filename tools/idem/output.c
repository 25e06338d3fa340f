// Writing output files.
#define _XOPEN_SOURCE 700
#define _FILE_OFFSET_BITS 64
#include "output.h"

#include <errno.h>
#include <fcntl.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

enum { MOST_LINKS = 40, LONGEST_STEM = 200 };

// ---- Paths

static const char *last_part(const char *path) {
    const char *slash = strrchr(path, '/');
    return slash ? slash + 1 : path;
}

// The path of a file called `name` in the folder that `path` is in.
static buffer beside(const char *path, const char *name) {
    buffer sibling = {0};
    buffer_append(&sibling, path, (size_t)(last_part(path) - path));
    buffer_add(&sibling, name);
    return sibling;
}

// Where symbolic links lead, whether or not a file is there yet.
static buffer follow_links(const char *path) {
    buffer target = {0};
    buffer_add(&target, path);
    for (int links = 0; links < MOST_LINKS; links++) {
        char link[PATH_MAX] = "";
        if (readlink(buffer_string(&target), link, sizeof link - 1) <= 0)
            break;
        buffer next = beside(link[0] == '/' ? "" : buffer_string(&target), link);
        buffer_free(&target);
        target = next;
    }
    return target;
}

static bool is_same_node(const struct stat *a, const struct stat *b) {
    return a->st_dev == b->st_dev && a->st_ino == b->st_ino;
}

static bool look_at(const char *path, struct stat *status) {
    return (strcmp(path, "-") == 0 ? fstat(STDOUT_FILENO, status) : stat(path, status)) == 0;
}

bool is_standard_output(const char *path) {
    struct stat file, standard;
    return path && look_at(path, &file) && look_at("-", &standard) && is_same_node(&file, &standard);
}

static bool would_be_same_file(const char *a, const char *b) {
    buffer targets[2] = {follow_links(a), follow_links(b)};
    struct stat folders[2];
    bool same = strcmp(last_part(buffer_string(&targets[0])), last_part(buffer_string(&targets[1]))) == 0;
    for (size_t i = 0; i < 2; i++) {
        buffer folder = beside(buffer_string(&targets[i]), ".");
        same = same && stat(folder.bytes, &folders[i]) == 0;
        buffer_free(&folder);
        buffer_free(&targets[i]);
    }
    return same && is_same_node(&folders[0], &folders[1]);
}

bool is_same_file(const char *output, const char *other) {
    struct stat a, b;
    if (!output || !other)
        return false;
    if (!look_at(output, &a))
        return would_be_same_file(output, other);
    return look_at(other, &b) && is_same_node(&a, &b) && !S_ISCHR(a.st_mode);
}

bool would_overwrite(const char *output, const char *input) {
    return is_same_file(output, input && strcmp(input, "-") == 0 ? "/dev/stdin" : input);
}

// The open stream that the path stands for, or -1. Replacing its file would lose a log that it appends to.
static int inherited_descriptor(const char *path) {
    static const char folder[] = "/dev/fd/";
    if (is_standard_output(path))
        return STDOUT_FILENO;
    long number = STDERR_FILENO;
    if (strncmp(path, folder, sizeof folder - 1) == 0)
        number = strtol(path + sizeof folder - 1, NULL, 10);
    struct stat file, opened;
    bool is_open = number >= 0 && number <= INT_MAX && stat(path, &file) == 0 &&
                   fstat((int)number, &opened) == 0 && is_same_node(&file, &opened);
    return is_open ? (int)number : -1;
}

// Whether it must be written where it is, and cannot be replaced.
static bool is_special(const char *path) {
    struct stat status;
    return inherited_descriptor(path) >= 0 || (stat(path, &status) == 0 && !S_ISREG(status.st_mode));
}

bool check_writable(const char *path, failure *problem) {
    if (!path || inherited_descriptor(path) >= 0)
        return true;
    struct stat status;
    bool exists = stat(path, &status) == 0;
    if (exists ? access(path, W_OK) != 0 : errno != ENOENT)
        return fail_system(problem, path, "write it", errno);
    if (exists && S_ISDIR(status.st_mode))
        return fail_system(problem, path, "write it", EISDIR);
    if (exists && is_special(path))
        return true;
    buffer target = follow_links(path);
    buffer folder = beside(buffer_string(&target), ".");
    bool writable =
        access(folder.bytes, W_OK | X_OK) == 0 ||
        fail_system(problem, path, exists ? "write its replacement in its folder" : "create it", errno);
    buffer_free(&folder);
    buffer_free(&target);
    return writable;
}

// ---- Streams

int flush_standard_output(void) {
    static int first_error;
    if ((fflush(stdout) != 0 || ferror(stdout)) && first_error == 0)
        first_error = errno ? errno : EIO;
    return first_error;
}

// Gives a draft the owner and group of the old file, as far as this user may, and returns its permissions.
// Those of a group that cannot be kept must not pass to another.
static mode_t take_over(int draft, const struct stat *old) {
    bool has_group =
        fchown(draft, old->st_uid, old->st_gid) == 0 || fchown(draft, (uid_t)-1, old->st_gid) == 0;
    return has_group ? old->st_mode & 0777 : (old->st_mode & 0707) | (old->st_mode & 07) << 3;
}

// Those of the file that is being replaced, or else what a new file gets. Some file systems have none.
static void set_permissions(int draft, const char *target) {
    struct stat old;
    mode_t mask = umask(0);
    umask(mask);
    (void)fchmod(draft, stat(target, &old) == 0 ? take_over(draft, &old) : 0666 & ~mask);
}

static int open_draft(stream *file) {
    file->target = follow_links(file->path);
    const char *target = buffer_string(&file->target);
    file->draft = beside(target, "");
    buffer_format(&file->draft, "%.*s.partial-XXXXXX", LONGEST_STEM, last_part(target));
    int descriptor = mkstemp(file->draft.bytes);
    if (descriptor >= 0)
        set_permissions(descriptor, target);
    return descriptor;
}

static void forget(stream *file) {
    buffer_free(&file->target);
    buffer_free(&file->draft);
    *file = (stream){0};
}

static bool open_output(stream *file, const char *path, bool whole, failure *problem) {
    *file = (stream){.path = path, .problem = problem, .keeps_draft = !whole};
    int inherited = inherited_descriptor(path);
    if (inherited >= 0)
        file->descriptor = dup(inherited);
    else if (!is_special(path) && (whole || access(path, F_OK) == 0))
        file->descriptor = open_draft(file);
    else
        file->descriptor = open(path, O_WRONLY | O_CREAT, 0666);
    if (file->descriptor >= 0)
        return true;
    fail_system(problem, path, "create it", errno);
    forget(file);
    return false;
}

bool stream_open(stream *file, const char *path, failure *problem) {
    return open_output(file, path, false, problem);
}

bool stream_write(stream *file, const void *bytes, size_t size) {
    for (size_t done = 0; done < size;) {
        ssize_t written = write(file->descriptor, (const char *)bytes + done, size - done);
        if (written == 0 || (written < 0 && errno != EINTR))
            return fail_system(file->problem, file->path, "write it", written ? errno : EIO);
        done += written > 0 ? (size_t)written : 0;
    }
    return true;
}

// What a stream had written may be all that there is of a long run.
static void abandon_draft(const stream *file) {
    struct stat status;
    if (!file->keeps_draft || stat(file->draft.bytes, &status) != 0 || status.st_size == 0) {
        unlink(file->draft.bytes);
        return;
    }
    char *message = file->problem->message;
    size_t used = strlen(message);
    (void)snprintf(message + used, sizeof file->problem->message - used,
                   "; %s is as it was, and what was written is in %s", file->path, file->draft.bytes);
}

bool stream_close(stream *file) {
    if (!file->path)
        return true;
    failure *problem = file->problem;
    bool is_draft = file->draft.size > 0;
    if (is_draft && !has_failed(problem) && fsync(file->descriptor) != 0 && errno != EINVAL)
        fail_system(problem, file->path, "write it", errno);
    if (close(file->descriptor) != 0)
        fail_system(problem, file->path, "write it", errno);
    if (is_draft && !has_failed(problem) && rename(file->draft.bytes, file->target.bytes) != 0)
        fail_system(problem, file->path, "replace it", errno);
    if (is_draft && has_failed(problem))
        abandon_draft(file);
    forget(file);
    return !has_failed(problem);
}

bool write_whole(const char *path, const void *bytes, size_t size, failure *problem) {
    stream file;
    if (!open_output(&file, path, true, problem))
        return false;
    stream_write(&file, bytes, size);
    return stream_close(&file);
}
