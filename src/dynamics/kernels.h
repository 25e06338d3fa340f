// The solver's kernels: one source (kernel.h), built for each dimension and set of lanes.
#ifndef IDEM_DYNAMICS_KERNELS_H
#define IDEM_DYNAMICS_KERNELS_H

#include "core/crew.h"
#include "core/store.h"
#include "dynamics/joint_rows.h"
#include "dynamics/records.h"
#include "idem/joint.h"
#include "idem/world.h"

#define MAX_LANE_COUNT 16
#define LANE_ALIGNMENT 64

// A body in the lanes is {x, y, spin, 0} in 2D and {x, y, z, 0, spin x, y, z, 0} in 3D, where spin is about
// its principal axes, times their radii of gyration. Body 0 stands for all that do not move.
#define BODY_WORDS(dimensions) ((dimensions) == 2 ? 4U : 8U)

// Its frame is {scale, 0, 0, 0} in 2D, and three times {axis x, y, z, scale} in 3D.
#define FRAME_WORDS(dimensions) ((dimensions) == 2 ? 4U : 12U)

struct solver_seat {
    uint32_t contact;
    uint32_t bodies[2]; // in the lanes
};

struct solver_job {
    const struct solver_tuning *tuning;
    struct crew *crew; // or null
    uint32_t grain;    // the fewest contacts that are worth handing to a thread

    // Arrays of bodies, `body_words` long, which is a whole number of lanes. After `speeds` and `unsolved`
    // comes a spare body for each batch, to which it writes those that it cannot move: threads may share
    // them.
    uint32_t body_count;
    size_t body_words;
    int32_t *speeds;
    int32_t *moves;       // the gaps that they have covered
    int32_t *unsolved;    // the speeds before this substep's impulses
    const int32_t *pulls; // what forces add in a substep
    const int32_t *caps;
    int32_t *frames;

    // Bodies 1 to `jointed_count` have joints, and an attitude each. Joints are solved before contacts.
    uint32_t jointed_count;
    int32_t *attitudes;
    struct joint_seat *joint_seats;
    const struct joint_run *joint_runs;
    size_t joint_run_count;
    uint32_t joint_colour_starts[COLOUR_COUNT + 1];
    void *joint_batches; // room for the kernel's own

    // Batches of one seat a lane, in the order of solving. No two seats of a batch share a dynamic body,
    // unless they are the same seat, which is how a batch is filled up.
    const struct solver_seat *seats;
    size_t batch_count;
    uint32_t colour_starts[COLOUR_COUNT + 1];
    void *batches; // room for the kernel's own

    const int32_t *couplings, *patches;
    int32_t *loads;

    uint32_t
        *notable; // for each batch, a bit for each lane whose contact began or ceased to touch, or struck
};

struct kernels {
    uint32_t lane_count, batch_size, joint_batch_size;
    void (*prepare)(const struct solver_job *job); // leaves as notable the contacts that are about to strike
    void (*prepare_joints)(const struct solver_job *job);
    void (*solve)(const struct solver_job *job);
};

extern const struct kernels idm_kernels_scalar2, idm_kernels_scalar3, idm_kernels_avx2_2, idm_kernels_avx2_3,
    idm_kernels_avx512_2, idm_kernels_avx512_3, idm_kernels_native2, idm_kernels_native3;

hash_function idm_hash_bytes_avx2;

// The lanes must be available.
idem_lanes idm_lanes_resolve(idem_lanes lanes);
const struct kernels *idm_kernels_for(idem_lanes lanes, int dimensions);
hash_function *idm_hash_for(idem_lanes lanes);

#endif
