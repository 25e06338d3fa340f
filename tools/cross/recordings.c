// Verifies recordings on each lane set.
#include "checks.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static bool verify(const char *path, idem_lanes lanes) {
    contents file = read_file(path);
    idem_replayer_def def = idem_replayer_def_of_bytes(file.data, file.size);
    def.lanes = lanes;
    idem_replayer *player = NULL;
    idem_error error = {0};
    bool verified = idem_replayer_create(&def, &player, &error) == IDEM_OK &&
                    idem_replayer_verify(player, &error) == IDEM_OK;
    if (verified) {
        idem_replayer_state end = *idem_replayer_get_state(player);
        printf("%s %s: %" PRIu64 " ticks, hash %016" PRIx64 "\n", idem_lanes_name(lanes), path,
               end.ticks_checked, end.hash);
    } else {
        printf("%s %s: FAILED, %s: %s\n", idem_lanes_name(lanes), path, idem_status_name(error.status),
               error.message);
    }
    idem_replayer_destroy(player);
    free(file.data);
    return verified;
}

int check_recordings(const char *wanted, int count, char **recordings) {
    bool tried = false, all_verified = true;
    for (idem_lanes lanes = IDEM_LANES_SCALAR; lanes <= IDEM_LANES_WASM; lanes++) {
        bool is_wanted = strcmp(wanted, "all") == 0 || strcmp(wanted, idem_lanes_name(lanes)) == 0;
        if (is_wanted && idem_lanes_available(lanes)) {
            tried = true;
            for (int i = 0; i < count; i++) {
                all_verified = verify(recordings[i], lanes) && all_verified;
            }
        }
    }
    if (!tried) {
        printf("this build or this processor has no lanes named %s\n", wanted);
        return NOT_TRIED;
    }
    return all_verified ? PASSED : FAILED;
}
