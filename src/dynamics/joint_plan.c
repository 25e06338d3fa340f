// The rows that each kind of joint is made of.
#include "dynamics/joint_rows.h"
#include "idem/joint.h"

#define LOCKED 0xFFU
#define HOLDS (1U << PART_HOLD)
#define SPRINGS (1U << PART_SPRING)

struct planner {
    int dimensions;
    bool wants_locked; // it goes through a joint twice
    struct joint_plan plan;
};

// Rows about the axes from `first` to `last` of a group, less those that the plane lacks. A row with no part
// is free, and is left out.
static void add(struct planner *planner, int group, int first, int last, unsigned parts) {
    for (int axis = first; axis <= last && parts != 0 && (parts == LOCKED) == planner->wants_locked; axis++) {
        bool is_in_plane = group == ROW_TURN ? axis == 2 : group != ROW_TILT && axis < 2;
        if (planner->dimensions == 3 || is_in_plane) {
            planner->plan.kinds[planner->plan.count] = (uint8_t)(group + axis);
            planner->plan.parts[planner->plan.count++] = (uint8_t)(parts == LOCKED ? HOLDS : parts);
        }
    }
}

static void add_rows(struct planner *planner, uint32_t pattern) {
    unsigned linear = pattern >> PATTERN_LINEAR & 7U;
    unsigned angular = pattern >> PATTERN_ANGULAR & 7U;
    bool is_special = (pattern >> PATTERN_SPECIAL & 1U) != 0;
    switch ((idem_joint_kind)(pattern >> PATTERN_KIND)) {
    case IDEM_JOINT_HINGE:
        add(planner, ROW_WORLD, 0, 2, LOCKED);
        add(planner, ROW_TILT, 0, 1, LOCKED);
        add(planner, ROW_TWIST, 0, 0, angular);
        break;
    case IDEM_JOINT_SLIDER:
        add(planner, ROW_FRAME, 1, 2, LOCKED);
        add(planner, ROW_TURN, 0, 2, LOCKED);
        add(planner, ROW_FRAME, 0, 0, linear);
        break;
    case IDEM_JOINT_DISTANCE:
        add(planner, ROW_LINE, 0, 0, is_special ? LOCKED : linear);
        break;
    case IDEM_JOINT_WELD:
        add(planner, ROW_WORLD, 0, 2, linear ? SPRINGS : LOCKED);
        add(planner, ROW_TURN, 0, 2, angular ? SPRINGS : LOCKED);
        break;
    case IDEM_JOINT_WHEEL:
        add(planner, ROW_FRAME, 1, 2, LOCKED);
        add(planner, ROW_TILT, 0, 1, LOCKED);
        add(planner, ROW_FRAME, 0, 0, linear);
        add(planner, ROW_TWIST, 0, 0, angular);
        break;
    case IDEM_JOINT_TARGET:
        add(planner, ROW_WORLD, 0, 2, linear & SPRINGS);
        planner->plan.caps_spring = linear >> PART_MOTOR & 1U;
        break;
    case IDEM_JOINT_BALL:
        add(planner, ROW_WORLD, 0, 2, LOCKED);
        add(planner, ROW_TURN, 0, 2, angular & ~HOLDS);
        add(planner, ROW_TWIST, 0, 0, angular & HOLDS);
        add(planner, ROW_SWING, 0, 0, is_special ? HOLDS : 0);
        break;
    }
}

struct joint_plan idm_plan_joint(int dimensions, uint32_t pattern) {
    struct planner planner = {.dimensions = dimensions, .wants_locked = true};
    add_rows(&planner, pattern);
    planner.plan.locked = planner.plan.count;
    planner.wants_locked = false;
    add_rows(&planner, pattern);
    const struct joint_plan *plan = &planner.plan;
    planner.plan.is_pinned = plan->count > 0 && plan->kinds[0] == ROW_WORLD;
    for (int row = 0; row < plan->count; row++) {
        planner.plan.reads_angle |= plan->kinds[row] >= ROW_TURN;
    }
    return planner.plan;
}
