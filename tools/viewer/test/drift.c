// A user's own game, in which a ball falls from a height that the level's size gives. Both of its buttons
// have bugs in WebAssembly: the first does something else there, and the second crashes.
#include <idem.h>

#include <stdlib.h>

int resize, replay_world; // the glue uses these names too

#ifdef __wasm__
#define WIND IDEM_VEC2(1, -10)
#define CRASHES true
#else
#define WIND IDEM_VEC2(2, -10)
#define CRASHES false
#endif

static idem_status start(void *context, idem_world *world, const idem_setup *setup, idem_error *error) {
    (void)context, (void)error;
    idem_body2_def body = idem_body2_def_of(IDEM_DYNAMIC);
    body.position.y = idem_fx_from_int((int64_t)setup->level_size);
    idem_shape2_def ball = idem_shape2_def_of(idem_ball(IDEM_FX_HALF));
    idem_shape made = idem_shape2_create(world, idem_body2_create(world, &body), &ball);
    return idem_shape_is_null(made) ? idem_world_error(world)->status : IDEM_OK;
}

static idem_status run_tick(void *context, idem_world *world, const idem_tick *tick, idem_error *error) {
    (void)context, (void)error;
    uint8_t button = *(const uint8_t *)tick->inputs;
    if (button == 2 && CRASHES) {
        abort();
    }
    idem_status status = button == 1 ? idem_world2_set_gravity(world, WIND) : IDEM_OK;
    return status == IDEM_OK ? idem_world_step(world) : status;
}

static const idem_game game = {.size = sizeof game,
                               .name = "drift",
                               .version = "1",
                               .revision = 1,
                               .dimensions = 2,
                               .input_size = 1,
                               .start = start,
                               .tick = run_tick};

IDEM_EXPORT_GAME(game)
