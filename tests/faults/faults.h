// Fails each request for memory, each read and each write in turn.
//
// A story is a function that uses the library through `faulty_memory`, a faulty writer or a faulty reader. It
// puts its calls in ENDURE, notes their answers, and releases all that it makes. It is told once with no
// fault, and then again for each request that those calls make: every telling must note the same, and leak
// nothing.
#ifndef TESTS_FAULTS_FAULTS_H
#define TESTS_FAULTS_FAULTS_H

#include "idem.h"

#include <criterion/criterion.h>

struct tape;

extern const idem_allocator faulty_memory;    // for any thread; its blocks start out as rubbish
idem_writer faulty_writer(struct tape *tape); // stores half of what it fails to write
idem_reader faulty_reader(struct tape *tape); // leaves rubbish where it fails to read
size_t faulty_bytes_held(void);

typedef void fault_story(const void *context);

// Each request fails alone, and then with all that follow it until a call is refused. Returns how many there
// are.
size_t fail_each_request(fault_story *story, const void *context);

// The same for about `most` of them, evenly spread, or for all with IDEM_SOAK=1.
size_t fail_some_requests(fault_story *story, const void *context, size_t most);

void fault_note(const void *bytes, size_t size);
void fault_note_number(uint64_t number);
void fault_note_asset(const idem_asset *asset);

// The `error` argument for calls that take one.
extern idem_error fault_error;

// Makes a call, which must succeed unless it meets a fault. Then it must say so and leave the world, which
// may be null, as it was; and it must succeed when it is made again. The world's hash is noted.
#define ENDURE(world, call) cr_assert_eq(ATTEMPT(world, call), IDEM_OK, "%s: %s", #call, fault_error.message)

// The same for a call that may be refused for other reasons. It notes the status, and has its value.
#define ATTEMPT(world, call) \
    (fault_begin(world), \
     fault_conclude(fault_is_refusal(call, #call) ? (fault_check_unchanged(#call), (call)) : fault_status))

// A failed step may instead mark the world failed, and is made again after a restore.
void endure_step(idem_world *world);

// For calls whose recovery is the story's own: requests count, and may fail, only between these two.
void fault_begin(idem_world *world);
idem_status fault_conclude(idem_status status);

// Whether the status tells of a fault. If so, one of that kind must have struck, and no more will.
bool fault_is_refusal(idem_status status, const char *call);
void fault_check_unchanged(const char *call);
bool fault_has_struck(void);
void fault_end_drought(void);    // for refusals that the story does not see
extern idem_status fault_status; // the last that fault_is_refusal was given

#endif
