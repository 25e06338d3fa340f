// Verifies recordings through the public API alone, so that it builds wherever the library does.
// Usage: verify LANES|all RECORDING...
// Exits with 1 if a recording does not verify, and with 2 if it could not be tried.
#include "idem/recording.h"

#include <inttypes.h>
#include <limits.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool read_at(void *file, uint64_t offset, void *bytes, size_t size) {
    return offset <= LONG_MAX && fseek(file, (long)offset, SEEK_SET) == 0 &&
           fread(bytes, 1, size, file) == size;
}

static idem_reader open_reader(const char *path) {
    FILE *file = fopen(path, "rb");
    long size = file && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
    if (size < 0) {
        perror(path);
        exit(2);
    }
    return (idem_reader){read_at, file, (uint64_t)size};
}

static bool verify(const char *path, idem_lanes lanes) {
    idem_player_def def = idem_player_def_of_reader(open_reader(path));
    def.lanes = lanes;
    idem_player *player = NULL;
    idem_error error = {0};
    bool verified =
        idem_player_create(&def, &player, &error) == IDEM_OK && idem_player_verify(player, &error) == IDEM_OK;
    if (verified) {
        idem_playback end = idem_player_playback(player);
        printf("%s %s: %" PRIu64 " ticks, hash %016" PRIx64 "\n", idem_lanes_name(lanes), path,
               end.ticks_checked, end.hash);
    } else {
        printf("%s %s: FAILED, %s: %s\n", idem_lanes_name(lanes), path, idem_status_name(error.status),
               error.message);
    }
    idem_player_destroy(player);
    fclose(def.reader.context);
    return verified;
}

int main(int count, char **arguments) {
    if (count < 3) {
        fputs("Usage: verify LANES|all RECORDING...\n", stderr);
        return 2;
    }
    const char *wanted = arguments[1];
    bool tried = false, all_verified = true;
    for (idem_lanes lanes = IDEM_LANES_SCALAR; lanes <= IDEM_LANES_WASM; lanes++) {
        bool is_wanted = strcmp(wanted, "all") == 0 || strcmp(wanted, idem_lanes_name(lanes)) == 0;
        if (is_wanted && idem_lanes_available(lanes)) {
            tried = true;
            for (int i = 2; i < count; i++) {
                all_verified = verify(arguments[i], lanes) && all_verified;
            }
        }
    }
    if (!tried) {
        fprintf(stderr, "verify: this build or this processor has no lanes named %s\n", wanted);
        return 2;
    }
    return all_verified ? 0 : 1;
}
