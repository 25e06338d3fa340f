// Making a field from an expression: primitives and half-spaces, joined, intersected and subtracted.
#include "terrain/field_source.h"

#include "core/arguments.h"
#include "core/error.h"

#define UNIT_TOLERANCE FX_RATIO(1, 100) // of a rotation's length

// A node, checked and placed in the field's frame. Its descendants follow it.
struct term {
    idem_field_node_kind kind;
    uint32_t span; // itself and its descendants
    idem_vec3 position;
    struct mat3 axes; // of a half-space, only x: its normal

    // A primitive is a box, grown by a radius. A cylinder is such a box turned about y.
    idem_vec3 half_extents;
    idem_fx radius;
    bool is_turned_about_y, is_flat;
};

struct compiler {
    int dimensions;
    const idem_allocator *allocator;
    idem_error *error;
    struct buffer terms;
    uint32_t count;
};

// ---- Evaluating ----

static idem_fx primitive_distance(const struct term *term, idem_vec3 from) {
    idem_vec3 local = mat3_unapply(&term->axes, from);
    if (term->is_turned_about_y) {
        local = (idem_vec3){vec2_length((idem_vec2){local.x, local.z}), local.y, 0};
    }
    idem_vec3 out = vec3_sub(vec3_magnitudes(local), term->half_extents);
    idem_fx most = fx_max(fx_max(out.x, out.y), term->is_flat ? out.y : out.z);
    return (most <= 0 ? most : vec3_length(vec3_max(out, VEC3_ZERO))) - term->radius;
}

static idem_fx term_distance(const struct term *term, idem_vec3 point) {
    if (term->kind == IDEM_FIELD_PRIMITIVE || term->kind == IDEM_FIELD_HALF_SPACE) {
        idem_vec3 from = vec3_sub(point, term->position);
        return (term->kind == IDEM_FIELD_PRIMITIVE ? primitive_distance(term, from)
                                                   : vec3_dot(from, term->axes.x)) -
               FIELD_SEAM;
    }
    const struct term *child = term + 1;
    idem_fx distance = term_distance(child, point);
    for (child += child->span; child < term + term->span; child += child->span) {
        idem_fx other = term_distance(child, point);
        distance = term->kind == IDEM_FIELD_UNION
                       ? fx_min(distance, other)
                       : fx_max(distance, term->kind == IDEM_FIELD_DIFFERENCE ? -other : other);
    }
    return distance;
}

static idem_fx solid_distance(const void *terms, const int32_t at[3], idem_vec3 point) {
    (void)at;
    return term_distance(terms, point);
}

// ---- Compiling ----

static idem_status read_pose(int dimensions, const idem_field_node *node, const struct pose *outer,
                             struct pose *pose, idem_error *error) {
    TRY(idm_field_check_point(dimensions, node->position, "position", error));
    TRY(require_flat(dimensions, node->position.z, "position", error));
    struct pose own = pose_identity(dimensions);
    own.position = node->position;
    idem_quat q = node->rotation;
    bool has_rotation = q.x != 0 || q.y != 0 || q.z != 0 || q.w != 0;
    if (dimensions == 2 ? has_rotation : node->angle != 0) {
        return FAIL(error, IDEM_INVALID, "%s is of the other dimension",
                    dimensions == 2 ? "rotation" : "angle");
    }
    if (dimensions == 2) {
        own.rotation.planar = idem_rot2_from_angle(node->angle);
    } else if (has_rotation) {
        own.rotation.spatial = idem_quat_normalize(q);
        idem_fx length = wide_saturate(wide_round_shift(quat_dot_wide(q, own.rotation.spatial), 32));
        if (fx_abs(length - FX_ONE) > UNIT_TOLERANCE) {
            return FAIL(error, IDEM_INVALID, "rotation is not of unit length");
        }
    }
    *pose = pose_compose(dimensions, outer, &own);
    if (dimensions == 3) {
        pose->rotation.spatial = idem_quat_normalize(pose->rotation.spatial);
    }
    return idm_field_check_point(dimensions, pose->position, "position", error);
}

static idem_status read_primitive(int dimensions, const idem_geometry *geometry, struct term *term,
                                  idem_error *error) {
    bool is_cylinder = geometry->kind == IDEM_CYLINDER && dimensions == 3;
    term->is_turned_about_y = is_cylinder;
    term->is_flat = is_cylinder || dimensions == 2;
    if (geometry->kind == IDEM_BOX) {
        term->half_extents = geometry->half_extents;
        for (int axis = 0; axis < dimensions; axis++) {
            TRY(idm_require_range(vec3_at(term->half_extents, axis), 0, FIELD_MAX_COORDINATE, "half_extents",
                                  error));
        }
        return require_plain_primitive(dimensions, geometry, "geometry", error);
    }
    if (geometry->kind != IDEM_BALL && geometry->kind != IDEM_CAPSULE && !is_cylinder) {
        return FAIL(error, IDEM_INVALID,
                    "geometry.kind is %d, not a ball, a capsule, a box or, in 3D, a cylinder",
                    (int)geometry->kind);
    }
    TRY(require_plain_primitive(dimensions, geometry, "geometry", error));
    term->half_extents = (idem_vec3){is_cylinder ? geometry->radius : 0, geometry->half_length, 0};
    term->radius = is_cylinder ? 0 : geometry->radius;
    TRY(idm_require_range(geometry->radius, 0, FIELD_MAX_COORDINATE, "radius", error));
    return idm_require_range(term->half_extents.y, 0, FIELD_MAX_COORDINATE, "half_length", error);
}

static idem_status read_term(int dimensions, const idem_field_node *node, const struct pose *pose,
                             struct term *term, idem_error *error) {
    const union rotation *rotation = &pose->rotation;
    *term = (struct term){.kind = node->kind, .span = 1, .position = pose->position};
    switch (node->kind) {
    case IDEM_FIELD_PRIMITIVE:
        term->axes = (struct mat3){rotate(dimensions, rotation, (idem_vec3){FX_ONE, 0, 0}),
                                   rotate(dimensions, rotation, (idem_vec3){0, FX_ONE, 0}),
                                   rotate(dimensions, rotation, (idem_vec3){0, 0, FX_ONE})};
        return read_primitive(dimensions, &node->geometry, term, error);
    case IDEM_FIELD_HALF_SPACE:
        TRY(require_flat(dimensions, node->normal.z, "normal", error));
        term->axes.x = rotate(dimensions, rotation, idem_vec3_normalize(node->normal));
        return vec3_is_zero(term->axes.x) ? FAIL(error, IDEM_INVALID, "normal is zero") : IDEM_OK;
    case IDEM_FIELD_UNION:
    case IDEM_FIELD_INTERSECTION:
    case IDEM_FIELD_DIFFERENCE:
        return node->child_count == 0 ? FAIL(error, IDEM_INVALID, "child_count is 0")
                                      : require_array(node->children, "children", node->child_count,
                                                      "child_count", sizeof *node, error);
    default:
        return FAIL(error, IDEM_INVALID, "kind is %d, which no node has", (int)node->kind);
    }
}

// A limit is reported without the path to it, which would fill the message.
static idem_status compile(struct compiler *compiler, const idem_field_node *node, const struct pose *outer,
                           int depth) {
    idem_error *error = compiler->error;
    if (depth > IDEM_FIELD_MAX_DEPTH) {
        return FAIL(error, IDEM_LIMIT, "solid is nested more than %d deep", IDEM_FIELD_MAX_DEPTH);
    }
    if (compiler->count == IDEM_FIELD_MAX_NODES) {
        return FAIL(error, IDEM_LIMIT, "solid has more than %d nodes", IDEM_FIELD_MAX_NODES);
    }
    struct term *term = buffer_extend(&compiler->terms, compiler->allocator, sizeof *term);
    if (!term) {
        return FAIL_MEMORY(error);
    }
    uint32_t index = compiler->count++;
    struct pose pose;
    TRY(read_pose(compiler->dimensions, node, outer, &pose, error));
    TRY(read_term(compiler->dimensions, node, &pose, term, error));
    for (size_t i = 0; node->kind >= IDEM_FIELD_UNION && i < node->child_count; i++) {
        idem_status status = compile(compiler, &node->children[i], &pose, depth + 1);
        if (status == IDEM_INVALID) {
            idm_error_prefix(error, "children[%zu].", i);
        }
        TRY(status);
    }
    ((struct term *)(void *)compiler->terms.data)[index].span = compiler->count - index;
    return IDEM_OK;
}

idem_status idem_field_create(const idem_field_def *def, const idem_field_node *solid,
                              const idem_allocator *allocator, idem_asset **field, idem_error *error) {
    idem_field_def settings;
    TRY(idm_field_read_def(def, 0, &settings, error));
    TRY(require_allocator(allocator, "allocator", error));
    TRY(require(solid, "solid", error));
    struct sdf empty;
    TRY(idm_field_lay_out(&settings, NULL, &empty, error));
    struct compiler compiler = {
        .dimensions = (int)settings.dimensions, .allocator = allocator, .error = error};
    struct pose unmoved = pose_identity(compiler.dimensions);
    idem_status status = compile(&compiler, solid, &unmoved, 1);
    if (status == IDEM_OK) {
        struct field_source source = {
            .distance = solid_distance, .context = compiler.terms.data, .is_bound = true};
        status = idm_field_build(&empty, &source, allocator, field, error);
    } else if (status == IDEM_INVALID) {
        idm_error_prefix(error, "solid.");
    }
    idm_buffer_free(&compiler.terms, allocator);
    return status;
}
