// A user's program that plays the recording on its standard input, and fails unless every hash matches.
#include <idem.h>

#include <stdio.h>

int main(void) {
    static char bytes[1 << 20];
    idem_replayer_def def = idem_replayer_def_of_bytes(bytes, fread(bytes, 1, sizeof bytes, stdin));
    idem_replayer *player = NULL;
    idem_error error;
    idem_status status = idem_replayer_create(&def, &player, &error);
    while (status == IDEM_OK && !idem_replayer_get_state(player)->at_end)
        status = idem_replayer_step(player, &error);
    idem_replayer_destroy(player);
    puts(status == IDEM_OK ? "It matches." : error.message);
    return status != IDEM_OK;
}
