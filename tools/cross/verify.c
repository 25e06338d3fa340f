// The program that `make test-cross` builds for every target: its command line and its files.
#include "checks.h"
#include "frozen/answers.h"

#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Noreturn void give_up(const char *path) {
    perror(path);
    exit(NOT_TRIED);
}

contents read_file(const char *path) {
    FILE *file = fopen(path, "rb");
    long size = file && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
    char *data = size >= 0 && fseek(file, 0, SEEK_SET) == 0 ? malloc((size_t)size + 1) : NULL;
    if (!data || fread(data, 1, (size_t)size, file) != (size_t)size || fclose(file) != 0) {
        give_up(path);
    }
    return (contents){data, (size_t)size};
}

void write_file(const char *path, const void *bytes, size_t size) {
    FILE *file = fopen(path, "wb");
    if (!file || fwrite(bytes, 1, size, file) != size || fclose(file) != 0) {
        give_up(path);
    }
}

void must(idem_status status, const char *what, const idem_error *error) {
    if (status != IDEM_OK) {
        printf("%s: FAILED, %s: %s\n", what, idem_status_name(status), error->message);
        exit(FAILED);
    }
}

int main(int count, char **arguments) {
    if (count == 2 && strcmp(arguments[1], "threads") == 0) {
        return check_threads();
    }
    if (count == 3 && strcmp(arguments[1], "frozen") == 0) {
        return check_frozen_set(arguments[2], LANES) == 0 ? PASSED : FAILED;
    }
    if (count > 3 && strcmp(arguments[1], "play") == 0) {
        return check_recordings(arguments[2], count - 3, arguments + 3);
    }
    if (count > 3 && strcmp(arguments[1], "save") == 0) {
        return save_snapshots(arguments[2], count - 3, arguments + 3);
    }
    if (count > 3 && strcmp(arguments[1], "load") == 0) {
        return load_snapshots(arguments[2], count - 3, arguments + 3);
    }
    (void)fputs("Usage: verify play LANES|all RECORDING...\n"
                "       verify save|load FOLDER RECORDING...\n"
                "       verify frozen FOLDER\n"
                "       verify threads\n",
                stderr);
    return NOT_TRIED;
}
