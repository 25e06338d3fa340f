// What the manual's fragments take for granted: the variables and functions of an imagined game.
#ifndef MANUAL_PRELUDE_H
#define MANUAL_PRELUDE_H

#include <idem.h>
#include <stdio.h>

extern idem_world *world, *ours, *theirs;
extern idem_error error;
extern idem_body crate, door, wall, hero, shooter;
extern idem_checkpoint *checkpoint;
extern idem_vec2 muzzle, target, stick;
extern idem_vec3 head, backwards;
extern idem_pose3 before, after;
extern idem_fx seconds, share_of_a_tick;
extern idem_hit hit;
extern bool jumps, playing, racing;

extern FILE *file;
extern void *bytes;
extern size_t size, count;
extern const char *name, *date;

extern idem_game game;
extern idem_setup setup;
extern idem_tick tick;
extern idem_rules rules;
extern idem_ring *ring;
extern idem_tracker *tracker;
extern const idem_tracked_event *events;
extern idem_match *match;
extern idem_run *run;
extern idem_run_recorder *recorder;
extern idem_ghost *ghost;
extern uint64_t match_seed, confirmed_tick, first_wrong_tick, tick_that_the_shooter_saw;
extern uint32_t my_number, from;
extern struct input { int8_t push; } input;
extern struct session { idem_tracker *tracker; } session;

void apply_inputs(struct session *session, idem_world *world, uint64_t tick);
void fire(idem_vec2 velocity);
void damage(uint64_t owner, idem_vec3 point);
void add_to_scoreboard(const idem_tracked_event *event);
void post(const idem_result *result, const unsigned char *digest);
uint64_t random_number(void);

void draw(const idem_world *world);
void place_camera(idem_vec3 position);
void start_sound(uint64_t id, const idem_tracked_event *event);
void stop_sound(uint64_t id);
void play_sounds(const idem_tracked_event *events, size_t count);

bool write_file(void *file, const void *bytes, size_t size);
bool arrived(uint32_t *from, void *bytes, size_t *size);
void upload(const void *bytes, size_t size);
void send_hash(uint64_t tick, uint64_t hash);
void send_unreliably(uint32_t link, const void *bytes, size_t size);

#endif
