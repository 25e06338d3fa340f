// Carries a match's packets over ENet, keeps its clock, and watches for the end of the game.
#define _DEFAULT_SOURCE // for getentropy
#include "net.h"

#include <sys/random.h>

ENetAddress loopback(uint32_t port) {
    return (ENetAddress){.host = ENET_HOST_TO_NET_32(0x7f000001), .port = (enet_uint16)port};
}

// Only a confirmed tick may end the game: a predicted victory can still be rolled back.
static void on_confirm(void *context, idem_match *match, const idem_tick *tick, uint64_t hash) {
    side *self = context;
    if (self->is_over) {
        return;
    }
    if (self->run) {
        idem_run_recorder_on_confirm(self->run, match, tick, hash);
    }
    const idem_world *world;
    check(idem_match_view(match, tick->number, &world, &failure));
    self->is_over = is_finished(&artillery_game, world);
    if (self->is_over) {
        check(self->run ? idem_run_recorder_finish(self->run, world, &failure) : IDEM_OK);
        print_result(&artillery_game, world, hash);
    }
}

void open_side(side *self, idem_role role, const options *given) {
    *self = (side){.role = role, .beat_ms = 1000 / given->rate};
    idem_match_def def = idem_match_def_of(role);
    def.on_confirm = on_confirm;
    def.context = self;
    // The defaults suit 60 beats a second. These last as long at any rate.
    def.timeout = 10 * given->rate;
    def.history = role == IDEM_ROLE_SERVER ? 2 * given->rate : 0;
    require(getentropy(&def.nonce, sizeof def.nonce) == 0, "the system has no random numbers");
    check(idem_match_create(&artillery_game, &given->setup, &def, &self->match, &failure));

    self->run = create_run(&artillery_game, given->run);
    check(self->run ? idem_run_recorder_begin_level(self->run, &given->setup, NULL, &failure) : IDEM_OK);

    require(enet_initialize() == 0, "ENet did not start");
    ENetAddress address = loopback(0);
    self->host =
        enet_host_create(&address, role == IDEM_ROLE_SERVER ? given->setup.player_count : 1, 1, 0, 0);
    require(self->host != NULL, "ENet could not bind a port on 127.0.0.1");
    self->next_beat = enet_time_get();
}

void close_side(side *self) {
    require(idem_match_get_state(self->match)->desyncs == 0, "the match had a desync");
    for (size_t i = 0; i < self->host->peerCount; i++) {
        enet_peer_disconnect_now(&self->host->peers[i], 0);
    }
    enet_host_destroy(self->host);
    enet_deinitialize();
    idem_run_recorder_destroy(self->run);
    idem_match_destroy(self->match);
}

// A client is the player of the slot that ENet gave it. Nothing in its packets can change that.
static void handle(side *self, const ENetEvent *event) {
    uint32_t link = self->role == IDEM_ROLE_SERVER ? event->peer->incomingPeerID : IDEM_SERVER;
    if (event->type == ENET_EVENT_TYPE_RECEIVE) {
        // A packet that is refused changes nothing, so the status does not matter.
        idem_match_receive(self->match, link, event->packet->data, event->packet->dataLength, NULL);
        enet_packet_destroy(event->packet);
    } else if (event->type == ENET_EVENT_TYPE_DISCONNECT) {
        check(idem_match_disconnect(self->match, link, &failure));
    }
}

void receive(side *self) {
    for (;;) {
        int32_t left = (int32_t)(self->next_beat - enet_time_get());
        ENetEvent event;
        int got = enet_host_service(self->host, &event, left > 0 ? (enet_uint32)left : 0);
        require(got >= 0, "ENet failed");
        if (got > 0) {
            handle(self, &event);
        } else if (left <= 0) {
            // After a pause, go on from now: the match catches up by itself.
            self->next_beat =
                (left < -(int32_t)self->beat_ms ? enet_time_get() : self->next_beat) + self->beat_ms;
            return;
        }
    }
}

void beat(side *self, bool waits, const artillery_input *input) {
    check(waits ? idem_match_wait(self->match, &failure) : idem_match_advance(self->match, input, &failure));
    size_t count;
    const idem_packet *packets = idem_match_packets(self->match, &count);
    for (size_t i = 0; i < count; i++) {
        // The match resends and reorders by itself.
        ENetPacket *packet =
            enet_packet_create(packets[i].bytes, packets[i].size, ENET_PACKET_FLAG_UNSEQUENCED);
        require(packet != NULL, "out of memory");
        if (enet_peer_send(&self->host->peers[self->role == IDEM_ROLE_SERVER ? packets[i].link : 0], 0,
                           packet)) {
            enet_packet_destroy(packet); // not connected: as good as lost
        }
    }
    enet_host_flush(self->host);
}
