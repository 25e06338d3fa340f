// The bytes that peers of protocol 1 send each other. Both sides of every other test are the same build, so
// none would notice a change that cuts a release off from the earlier ones. A server is left out, since the
// states that it sends are compressed.
#include "digests.h"

enum { BEATS = 40, LEAVING_FROM = 24, LOST_ONE_IN = 5 };

static void beat(idem_match *match, idem_match *other, int number, uint64_t *digest) {
    uint32_t player = idem_match_get_state(match)->player;
    uint8_t input = (number / 3 + player) % 5;
    if (number == LEAVING_FROM && player == 0) {
        INSIST(idem_match_leave(match, &error));
    }
    INSIST(idem_match_advance(match, &input, &error));
    size_t count = 0;
    const idem_packet *packets = idem_match_packets(match, &count);
    for (size_t i = 0; i < count; i++) {
        note(digest, idem_level_hash(packets[i].bytes, packets[i].size));
        if (number % LOST_ONE_IN != 0) {
            idem_match_receive(other, player, packets[i].bytes, packets[i].size, NULL);
        }
    }
}

Test(frozen_packets, two_peers_meet_play_and_part) {
    idem_setup setup = frozen_setup(0);
    idem_match *matches[FROZEN_PLAYERS];
    for (uint32_t player = 0; player < FROZEN_PLAYERS; player++) {
        idem_match_def def = idem_match_def_of(IDEM_ROLE_PEER);
        def.player = player;
        def.nonce = player + 1;
        INSIST(idem_match_create(&frozen_game, &setup, &def, &matches[player], &error));
    }
    uint64_t digest = 0;
    for (int number = 1; number <= BEATS; number++) {
        beat(matches[0], matches[1], number, &digest);
        beat(matches[1], matches[0], number, &digest);
    }
    cr_expect_eq(idem_match_get_state(matches[0])->phase, IDEM_MATCH_ENDED);
    cr_expect_geq(idem_match_get_state(matches[0])->confirmed_tick, LEAVING_FROM / 2);
    expect_digest("packets", 0x2362441a08792d2d, digest);
    idem_match_destroy(matches[0]);
    idem_match_destroy(matches[1]);
}
