// The public functions of 3D worlds: what twins.h needs to know about space.
#include "dynamics/commands.h"
#include "dynamics/motion.h"

#define DIM 3
#define TURN rotation
#define NO_TURN QUAT_IDENTITY

typedef idem_vec3 vector;
typedef idem_vec3 axial;
typedef idem_pose3 public_pose;
typedef idem_mass3 public_mass;
typedef idem_body3_def body_def;
typedef idem_shape3_def shape_def;

#define widen(v) (v)
#define narrow(v) (v)
#define widen_axial(v) (v)
#define narrow_axial(v) (v)

static struct placement placement_of(public_pose pose) {
    return (struct placement){.position = pose.position, .rotation = as_rotation(pose.rotation)};
}

static struct mass widen_mass(const public_mass *mass) {
    return (struct mass){mass->mass, mass->centre, mass->gyration, as_rotation(mass->axes)};
}

static public_mass narrow_mass(const struct mass *mass) {
    return (public_mass){mass->mass, mass->centre, mass->gyration, mass->axes};
}

#define is_gyroscopic(def) ((def)->gyroscopic)
#define set_gyroscopic(def, value) ((def)->gyroscopic = (value))

#include "dynamics/twins.h"
// After it, since they share its helpers.
#include "dynamics/joint_twins.h"
