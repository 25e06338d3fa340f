// The public functions of 2D worlds: what twins.h needs to know about the plane.
#include "dynamics/commands.h"
#include "dynamics/motion.h"

#define DIM 2
#define TURN angle
#define NO_TURN 0

typedef idem_vec2 vector;
typedef idem_fx axial;
typedef idem_pose2 public_pose;
typedef idem_mass2 public_mass;
typedef idem_body2_def body_def;
typedef idem_shape2_def shape_def;

#define widen vec3_from2
#define narrow vec3_xy

static idem_vec3 widen_axial(axial value) {
    return (idem_vec3){0, 0, value};
}

static axial narrow_axial(idem_vec3 v) {
    return v.z;
}

static struct placement placement_of(public_pose pose) {
    return (struct placement){.position = widen(pose.position), .angle = idem_fx_wrap_angle(pose.angle)};
}

static struct mass widen_mass(const public_mass *mass) {
    return (struct mass){mass->mass, widen(mass->centre), widen_axial(mass->gyration), QUAT_IDENTITY};
}

static public_mass narrow_mass(const struct mass *mass) {
    return (public_mass){mass->mass, narrow(mass->centre), mass->gyration.z};
}

// There is no gyroscopic torque in the plane.
#define is_gyroscopic(def) false
#define set_gyroscopic(def, value) ((void)0)

#include "dynamics/twins.h"
// After it, since they share its helpers.
#include "dynamics/joint_twins.h"
