// Reading input files.
#define _XOPEN_SOURCE 700
#define _FILE_OFFSET_BITS 64
#include "input.h"

#include <errno.h>
#include <fcntl.h>
#include <string.h>
#include <sys/stat.h>
#include <unistd.h>

bool is_too_large(int descriptor, size_t bytes_read) {
    enum { MOST_BYTES_IN_MEMORY = 1 << 30 };
    struct stat status;
    return bytes_read > MOST_BYTES_IN_MEMORY || (fstat(descriptor, &status) == 0 && S_ISREG(status.st_mode) &&
                                                 status.st_size > MOST_BYTES_IN_MEMORY);
}

static bool open_descriptor(input *file, const char *path, failure *problem) {
    *file = (input){.path = path,
                    .descriptor = strcmp(path, "-") == 0 ? dup(STDIN_FILENO) : open(path, O_RDONLY)};
    return file->descriptor >= 0 || fail_system(problem, path, "open it", errno);
}

// Reads on until the file ends or at least `enough` bytes are in memory.
static bool read_on(input *file, size_t enough, failure *problem) {
    char piece[65536];
    while (file->bytes.size < enough) {
        ssize_t got = read(file->descriptor, piece, sizeof piece);
        if (got == 0)
            break;
        if (got < 0 && errno != EINTR)
            return fail_system(problem, file->path, "read it", errno);
        buffer_append(&file->bytes, piece, got > 0 ? (size_t)got : 0);
        if (enough == SIZE_MAX && is_too_large(file->descriptor, file->bytes.size))
            return fail(problem, EXIT_BAD_INPUT, "%s: it is larger than 1 GiB", file->path);
    }
    file->size = file->bytes.size;
    return true;
}

// Whether it starts as a zstd frame does, skippable or not. No JSON text starts so.
static bool looks_compressed(const buffer *bytes) {
    const char *start = buffer_string(bytes);
    return strncmp(start, "\x28\xB5\x2F\xFD", 4) == 0 ||
           (*start && strncmp(start + 1, "\x2A\x4D\x18", 3) == 0);
}

bool input_open(input *file, const char *path, failure *problem) {
    if (!open_descriptor(file, path, problem) || !read_on(file, IDEM_FILE_HEADER_SIZE, problem))
        return false;
    idem_error error;
    file->is_scene =
        idem_file_identify(buffer_string(&file->bytes), file->bytes.size, &file->info, &error) != IDEM_OK;
    if (file->is_scene && looks_compressed(&file->bytes)) {
        file->is_scene = false;
        return fail_library(problem, path, &error);
    }
    struct stat status;
    file->in_place = !file->is_scene && file->info.kind == IDEM_FILE_RECORDING &&
                     fstat(file->descriptor, &status) == 0 && S_ISREG(status.st_mode);
    if (!file->in_place)
        return read_on(file, SIZE_MAX, problem);
    file->size = (uint64_t)status.st_size;
    return true;
}

void input_close(input *file) {
    if (file->descriptor >= 0)
        close(file->descriptor);
    file->descriptor = -1;
    buffer_free(&file->bytes);
}

static bool read_in_place(void *context, uint64_t offset, void *bytes, size_t size) {
    const input *file = context;
    for (size_t done = 0; done < size;) {
        ssize_t got = pread(file->descriptor, (char *)bytes + done, size - done, (off_t)(offset + done));
        if (got == 0 || (got < 0 && errno != EINTR))
            return false;
        done += got > 0 ? (size_t)got : 0;
    }
    return true;
}

idem_replayer_def input_player_def(input *file) {
    return file->in_place ? idem_replayer_def_of_reader((idem_reader){read_in_place, file, file->size})
                          : idem_replayer_def_of_bytes(file->bytes.bytes, file->bytes.size);
}

const char *input_kind_name(const input *file) {
    if (file->is_scene)
        return "scene";
    if (file->info.kind == IDEM_FILE_RECORDING)
        return "recording";
    if (file->info.kind == IDEM_FILE_RUN)
        return "run";
    return file->info.kind == IDEM_FILE_DELTA ? "delta" : "snapshot";
}

bool read_whole_file(const char *path, buffer *bytes, failure *problem) {
    input file;
    bool done = open_descriptor(&file, path, problem) && read_on(&file, SIZE_MAX, problem);
    *bytes = file.bytes;
    file.bytes = (buffer){0};
    input_close(&file);
    return done;
}
