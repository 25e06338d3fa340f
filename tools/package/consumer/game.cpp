// A user's program in C++. It prints what game.c does, though its world is never saved.
#include <idem.h>

#include <cinttypes>
#include <cstdio>
#include <memory>

int main() {
    auto def = idem_world_def_2d();
    idem_world *world = nullptr;
    if (idem_world_create(&def, &world, nullptr) != IDEM_OK)
        return 1;
    std::unique_ptr<idem_world, decltype(&idem_world_destroy)> owner(world, idem_world_destroy);

    auto crate = idem_body2_def_of(IDEM_DYNAMIC);
    crate.position = IDEM_VEC2(0, 4.5);
    auto box = idem_shape2_def_of(idem_box2(IDEM_VEC2(0.5, 0.5)));
    idem_shape2_create(world, idem_body2_create(world, &crate), &box);

    for (int tick = 0; tick < 60; tick++)
        idem_world_step(world);
    std::printf("%s %" PRIu64 " %016" PRIx64 "\n", IDEM_VERSION, idem_world_tick(world),
                idem_world_hash(world));
}
