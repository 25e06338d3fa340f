// Works out a body's mass, centre and inertia from its shapes.
#include "dynamics/forms.h"
#include "dynamics/vectors.h"

#define JACOBI_SWEEPS 6

// Moments are taken about the first shape's centroid, which keeps a single shape's exact.
struct mass_sum {
    bool has_origin;
    idem_vec3 origin;
    scaled mass, moments[3], inertia[3][3];
};

static void add_to(scaled *sum, scaled term) {
    *sum = idm_scaled_add(*sum, term);
}

// The tensor as seen from the frame whose axes are the rows.
static void change_frame(scaled tensor[3][3], const idem_vec3 rows[3], scaled changed[3][3]) {
    scaled half[3][3] = {0};
    memset(changed, 0, sizeof half);
    for (int i = 0; i < 27; i++) {
        add_to(&half[i / 9][i / 3 % 3], scaled_times(tensor[i % 3][i / 3 % 3], vec3_at(rows[i / 9], i % 3)));
    }
    for (int i = 0; i < 27; i++) {
        add_to(&changed[i / 9][i / 3 % 3], scaled_times(half[i / 9][i % 3], vec3_at(rows[i / 3 % 3], i % 3)));
    }
}

static void seen_from(scaled tensor[3][3], idem_quat axes, scaled changed[3][3]) {
    struct mat3 m = mat3_from_quat(axes);
    change_frame(tensor, (const idem_vec3[]){m.x, m.y, m.z}, changed);
}

// The inertia of a unit of mass at an offset.
static scaled point_inertia(idem_vec3 offset, int row, int column) {
    wide product = wide_mul(vec3_at(offset, row), vec3_at(offset, column));
    return idm_scaled_from_wide(
        wide_sub(row == column ? vec3_dot_wide(offset, offset) : wide_from(0), product), -64);
}

static void add_shape(const idem_world *world, const struct shape_spec *spec, const idem_asset *asset,
                      struct mass_sum *sum) {
    if (spec->sensor || spec->density == 0) {
        return;
    }
    struct geometry geometry = idm_geometry_of(spec, asset);
    struct mass_properties own = {0};
    world->geometry->mass(&geometry, &own);
    if (own.volume.mantissa == 0) {
        return;
    }
    struct pose pose = pose_of_placement(world->dimensions, &spec->offset);
    idem_vec3 centroid = pose_apply(world->dimensions, &pose, own.centroid);
    scaled inertia[3][3];
    seen_from(own.inertia, world->dimensions == 2 ? QUAT_IDENTITY : quat_inverse(pose.rotation.spatial),
              inertia);
    if (!sum->has_origin) {
        sum->has_origin = true;
        sum->origin = centroid;
    }
    idem_vec3 offset = vec3_sub(centroid, sum->origin);
    scaled mass = scaled_times(own.volume, spec->density);
    add_to(&sum->mass, mass);
    for (int row = 0; row < 3; row++) {
        add_to(&sum->moments[row], scaled_times(mass, vec3_at(offset, row)));
        for (int column = 0; column < 3; column++) {
            scaled about_origin = idm_scaled_add(inertia[row][column], point_inertia(offset, row, column));
            add_to(&sum->inertia[row][column], idm_scaled_mul(mass, about_origin));
        }
    }
}

// One of Jacobi's rotations: about `axis`, by the angle that uncouples the other two. False if they are
// already.
static bool uncouple_about(scaled seen[3][3], int axis, idem_quat *axes) {
    int p = (axis + 1) % 3;
    int q = (axis + 2) % 3;
    scaled trace = idm_scaled_add(idm_scaled_add(seen[0][0], seen[1][1]), seen[2][2]);
    idem_fx coupling = idm_scaled_to_fx(scaled_times(idm_scaled_div(seen[p][q], trace), FX_INT(512)));
    idem_fx difference = idm_scaled_to_fx(
        scaled_times(idm_scaled_div(idm_scaled_sub(seen[p][p], seen[q][q]), trace), FX_INT(256)));
    if (fx_abs(coupling) < 1024) {
        return false;
    }
    idem_fx angle = idem_fx_atan2(difference < 0 ? -coupling : coupling, fx_abs(difference)) / 2;
    idem_vec3 turn = vec3_scale(vec3_unit(axis), angle);
    *axes = idem_quat_normalize(quat_mul(*axes, idem_quat_from_rotation_vector(turn)));
    return true;
}

static idem_fx radius_of(scaled inertia) {
    return idm_scaled_to_fx(idm_scaled_sqrt(inertia));
}

// Sets the radii of gyration and the axes from a symmetric tensor of inertia for each kilogram.
static void find_principal_axes(scaled tensor[3][3], struct mass *mass) {
    scaled seen[3][3];
    memcpy(seen, tensor, sizeof seen);
    mass->axes = QUAT_IDENTITY;
    for (int turn = 0; turn < 3 * JACOBI_SWEEPS; turn++) {
        if (uncouple_about(seen, turn % 3, &mass->axes)) {
            seen_from(tensor, mass->axes, seen);
        }
    }
    mass->gyration = (idem_vec3){radius_of(seen[0][0]), radius_of(seen[1][1]), radius_of(seen[2][2])};
}

struct mass idm_least_mass(void) {
    return (struct mass){.mass = MIN_MASS, .axes = QUAT_IDENTITY};
}

static void centre_inertia(const idem_world *world, const struct mass_sum *sum, struct mass *mass) {
    idem_fx offset[3];
    for (int axis = 0; axis < 3; axis++) {
        offset[axis] = idm_scaled_to_fx(idm_scaled_div(sum->moments[axis], sum->mass));
    }
    idem_vec3 shift = {offset[0], offset[1], offset[2]};
    mass->centre = vec3_add(sum->origin, shift);
    scaled tensor[3][3];
    for (int i = 0; i < 9; i++) {
        scaled about_origin = idm_scaled_div(sum->inertia[i / 3][i % 3], sum->mass);
        tensor[i / 3][i % 3] = idm_scaled_sub(about_origin, point_inertia(shift, i / 3, i % 3));
    }
    if (world->dimensions == 2) {
        mass->gyration.z = radius_of(tensor[2][2]);
    } else {
        find_principal_axes(tensor, mass);
    }
}

idem_status idm_weigh(const idem_world *world, uint32_t body, struct shape_change change, struct mass *mass,
                      idem_error *error) {
    struct mass_sum sum = {0};
    FOR_EACH_SHAPE (shape, world, body) {
        if (shape != change.without) {
            add_shape(world, &shape_at(world, shape)->spec, idm_shape_asset(world, shape), &sum);
        }
    }
    if (change.with) {
        add_shape(world, change.with, change.asset, &sum);
    }
    idem_fx total = idm_scaled_to_fx(sum.mass);
    if (total > MAX_MASS) {
        return FAIL(error, IDEM_INVALID, "density and size make the body's mass more than %s kg",
                    idm_show(MAX_MASS).text);
    }
    *mass = idm_least_mass();
    if (sum.has_origin) {
        mass->mass = fx_max(total, MIN_MASS);
        centre_inertia(world, &sum, mass);
    }
    return IDEM_OK;
}

idem_status idem_mass3_set_inertia(idem_mass3 *mass, const idem_vec3 rows[3], idem_error *error) {
    TRY(require(mass, "mass", error));
    TRY(require(rows, "rows", error));
    if (rows[0].y != rows[1].x || rows[0].z != rows[2].x || rows[1].z != rows[2].y) {
        return FAIL(error, IDEM_INVALID, "rows are not symmetric");
    }
    scaled tensor[3][3];
    for (int i = 0; i < 9; i++) {
        tensor[i / 3][i % 3] = idm_scaled_from_fx(vec3_at(rows[i / 3], i % 3));
    }
    struct mass found = {0};
    bool is_positive = rows[0].x > 0 && rows[1].y > 0 && rows[2].z > 0;
    if (is_positive) {
        find_principal_axes(tensor, &found);
    }
    if (found.gyration.x == 0 || found.gyration.y == 0 || found.gyration.z == 0) {
        return FAIL(error, IDEM_INVALID, "rows are not positive definite");
    }
    mass->gyration = found.gyration;
    mass->axes = found.axes;
    return IDEM_OK;
}
