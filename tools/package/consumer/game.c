// A user's program in C. It needs all that the library links with: it saves, and it starts a thread.
#include <idem.h>

#include <inttypes.h>
#include <stdio.h>

int main(void) {
    idem_world_def def = idem_world_def_2d();
    idem_world *world, *copy;
    idem_pool *pool;
    idem_bytes snapshot;
    if (idem_world_create(&def, &world, NULL) != IDEM_OK || idem_pool_create(2, NULL, &pool, NULL) != IDEM_OK)
        return 1;

    idem_body2_def crate = idem_body2_def_of(IDEM_DYNAMIC);
    crate.position = IDEM_VEC2(0, 4.5);
    idem_shape2_def box = idem_shape2_def_of(idem_box2(IDEM_VEC2(0.5, 0.5)));
    if (idem_shape_is_null(idem_shape2_create(world, idem_body2_create(world, &crate), &box)) ||
        idem_world_save(world, &snapshot, NULL) != IDEM_OK ||
        idem_world_open(snapshot.data, snapshot.size, NULL, &copy, NULL) != IDEM_OK)
        return 1;

    for (int tick = 0; tick < 60; tick++)
        idem_world_step(copy);
    printf("%s %" PRIu64 " %016" PRIx64 "\n", idem_version(), idem_world_tick(copy), idem_world_hash(copy));
    idem_bytes_free(&snapshot);
    idem_pool_destroy(pool);
    idem_world_destroy(copy);
    idem_world_destroy(world);
    return 0;
}
