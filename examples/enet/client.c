// A client with a bot at the controls. It must be given the server's level, players and seed.
#include "net.h"

static const char usage[] = "LEVEL --port N [--players N] [--seed N] [--rate BEATS]";

int main(int count, char **arguments) {
    (void)count;
    options given = read_options(arguments, 2, usage);
    require(given.port != 0, "--port is missing");
    side self;
    open_side(&self, IDEM_ROLE_CLIENT, &given);
    ENetAddress server = loopback(given.port);
    require(enet_host_connect(self.host, &server, 1, 0) != NULL, "ENet could not connect");

    const idem_match_state *state = idem_match_get_state(self.match);
    while (state->phase < IDEM_MATCH_ENDED) {
        receive(&self);
        if (self.is_over && state->phase < IDEM_MATCH_LEAVING) {
            check(idem_match_leave(self.match, &failure));
        }
        // Like a player, the bot sees the predicted world. A real game would also draw that here, and play
        // the sounds of idem_match_events.
        artillery_input input;
        artillery_bot(idem_match_world(self.match), state->player, &input);
        beat(&self, state->should_wait, &input);
    }
    require(self.is_over, state->reason);
    close_side(&self);
    return close_files();
}
