// An authoritative server: prints its port, waits for every player, and runs the match until they have left.
#include "net.h"

#include <stdio.h>

static uint32_t open_links(const idem_match *match, uint32_t players) {
    uint32_t count = 0;
    for (uint32_t link = 0; link < players; link++) {
        count += idem_match_get_link(match, link)->phase == IDEM_LINK_OPEN;
    }
    return count;
}

int main(int count, char **arguments) {
    (void)count;
    options given = read_options(arguments, 2, "LEVEL [--players N] [--seed N] [--rate BEATS] [--run FILE]");
    side self;
    open_side(&self, IDEM_ROLE_SERVER, &given);
    printf("port %u\n", (unsigned)self.host->address.port);
    require(fflush(stdout) == 0, "the port cannot be printed: standard output takes nothing");

    while (open_links(self.match, given.setup.player_count) < given.setup.player_count) {
        receive(&self);
        beat(&self, true, NULL);
    }
    while (self.host->connectedPeers > 0) {
        receive(&self);
        beat(&self, false, NULL);
    }
    require(self.is_over, "every player left before the end");
    close_side(&self);
    return close_files();
}
