// The step's lists.
#include "dynamics/scratch.h"

#include <criterion/criterion.h>

// The solver adds a count of 0 to one when there are joints and no contacts.
Test(scratch, a_list_of_no_items_is_not_null) {
    idem_world_def def = idem_world_def_2d();
    idem_world *world;
    cr_assert_eq(idem_world_create(&def, &world, NULL), IDEM_OK);
    struct buffer list = {0};
    cr_assert_eq(scratch_resize(world, &list, 0, sizeof(uint32_t)), IDEM_OK);
    cr_expect_not_null(list.data);
    cr_expect_eq(list.size, 0);
    idm_buffer_free(&list, NULL);
    idem_world_destroy(world);
}
