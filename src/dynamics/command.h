// Commands: every change to a world is a plain record that passes one gate, which validates, applies and
// records it.
#ifndef IDEM_DYNAMICS_COMMAND_H
#define IDEM_DYNAMICS_COMMAND_H

#include "core/record.h"
#include "idem/geometry.h"

#define COMMAND_MAX_RECORD 512 // bytes

// Ids are permanent: dynamics has 1 to 127, terrain 128 to 159, character 160 to 191 and replay 192 to 223.
enum { COMMAND_STEP = 1, FIRST_TERRAIN_COMMAND = 128, LAST_TERRAIN_COMMAND = 159 };

struct command;

struct command_type {
    uint32_t id;
    struct record_type record; // its name is the command's
    // Runs once the fields are in range. It checks the rest and reserves memory before it changes anything,
    // and puts the reason for a refusal in the world's error.
    idem_status (*apply)(idem_world *world, struct command *command);
    bool takes_asset, takes_payload;
};

struct command {
    const struct command_type *type;
    const void *record;      // in the host's byte order; null if the type has no fields
    const idem_asset *asset; // may be null
    const void *payload;     // bytes that are the same on every host
    size_t payload_size;
    // What it gives back. It follows from the state, so it is not recorded.
    union {
        idem_body body;
        idem_shape shape;
        uint32_t handle[2];
        uint64_t bits;
    } result;
    void *output; // for what does not fit there; it may be null
    bool is_part; // of another command, which alone is recorded
};

// The gate. It refuses a null world and a failed one.
idem_status idm_submit(idem_world *world, struct command *command);

// Null for an id that this build lacks.
const struct command_type *idm_command_type(const idem_world *world, uint32_t id);

#endif
