// The commands that create, change and destroy shapes.
#include "dynamics/bodies.h"
#include "dynamics/broad_phase.h"
#include "dynamics/commands.h"
#include "dynamics/events.h"
#include "dynamics/forms.h"
#include "dynamics/pairs.h"
#include "dynamics/sleep.h"
#include "dynamics/slots.h"

// The mass that a body would have after a change to its shapes.
static idem_status mass_after(idem_world *world, uint32_t body, struct shape_change change,
                              struct mass *mass) {
    *mass = body_at(world, body)->mass;
    bool follows_shapes = is_dynamic(world, body) && !body_at(world, body)->mass_by_hand;
    return follows_shapes ? idm_weigh(world, body, change, mass, &world->error) : IDEM_OK;
}

// A static body may have very many shapes, and nothing about it depends on them.
static void follow_shapes(idem_world *world, uint32_t body, const struct mass *mass) {
    if (!is_static(world, body)) {
        idm_reshape_body(world, body, body_at(world, body)->type, mass);
    }
}

static idem_status create_shape(idem_world *world, struct command *command) {
    const struct new_shape *order = command->record;
    TRY(idm_check_body(world, order->body, "body", &world->error));
    uint32_t body = order->body.index;
    idem_body_type type = body_at(world, body)->type;
    TRY(idm_check_shape(world, &order->spec, command->asset, type, &world->error));
    struct mass mass;
    TRY(mass_after(world, body, (struct shape_change){NO_INDEX, &order->spec, command->asset}, &mass));
    TRY(idm_slot_reserve(world, SHAPE_SLOTS));
    TRY(idm_reserve_leaves(world, type, 1));
    if (command->asset && !idm_store_reserve_asset(&world->store)) {
        return FAIL_MEMORY(&world->error);
    }

    uint32_t shape = idm_slot_take(world, SHAPE_SLOTS);
    uint32_t asset = command->asset ? idm_store_use_asset(&world->store, command->asset) : NO_INDEX;
    *edit_shape(world, shape) = (struct shape){idm_next_generation(world), body, asset, false, order->spec};
    idm_link_shape(world, shape);
    follow_shapes(world, body, &mass);
    if (body_at(world, body)->enabled) {
        idm_place_shape(world, shape);
        if (type != IDEM_DYNAMIC) {
            idm_wake_near(world, shape);
        }
    }
    command->result.shape = shape_handle(world, shape);
    return IDEM_OK;
}

static const struct field new_shape_fields[] = {HANDLE_FIELD(struct new_shape, body),
                                                SHAPE_SPEC_FIELDS(struct new_shape, spec)};

const struct command_type idm_create_shape_command = {
    COMMAND_CREATE_SHAPE, RECORD_TYPE("create_shape", struct new_shape, new_shape_fields), create_shape,
    .takes_asset = true};

// Every other record here begins with its shape.
static idem_status find_shape(idem_world *world, const struct command *command, uint32_t *shape) {
    const idem_shape *handle = command->record;
    *shape = handle->index;
    return idm_check_shape_handle(world, *handle, "shape", &world->error);
}

struct shape_only {
    idem_shape shape;
};

static idem_status destroy_shape(idem_world *world, struct command *command) {
    uint32_t shape;
    TRY(find_shape(world, command, &shape));
    uint32_t body = shape_at(world, shape)->body;
    struct mass mass;
    TRY(mass_after(world, body, (struct shape_change){shape, NULL, NULL}, &mass));
    TRY(idm_reserve_partings(world, body, shape));
    idm_remove_shape(world, shape);
    follow_shapes(world, body, &mass);
    idm_rouse(world, body);
    return IDEM_OK;
}

const struct command_type idm_destroy_shape_command =
    COMMAND_TYPE(COMMAND_DESTROY_SHAPE, "destroy_shape", destroy_shape, struct shape_only,
                 HANDLE_FIELD(struct shape_only, shape));

idem_status idem_shape_destroy(idem_world *world, idem_shape shape) {
    return submit(world, &idm_destroy_shape_command, &(struct shape_only){shape});
}

struct shape_density {
    idem_shape shape;
    idem_fx density;
};

static idem_status set_density(idem_world *world, struct command *command) {
    uint32_t shape;
    TRY(find_shape(world, command, &shape));
    uint32_t body = shape_at(world, shape)->body;
    struct shape_spec spec = shape_at(world, shape)->spec;
    spec.density = ((const struct shape_density *)command->record)->density;
    struct mass mass;
    TRY(mass_after(world, body, (struct shape_change){shape, &spec, idm_shape_asset(world, shape)}, &mass));
    edit_shape(world, shape)->spec = spec;
    follow_shapes(world, body, &mass);
    return IDEM_OK;
}

const struct command_type idm_set_density_command =
    COMMAND_TYPE(COMMAND_SET_DENSITY, "set_density", set_density, struct shape_density,
                 HANDLE_FIELD(struct shape_density, shape),
                 RANGE_FIELD(struct shape_density, density, FIELD_FX, 0, IDEM_FX_MAX));

idem_status idem_shape_set_density(idem_world *world, idem_shape shape, idem_fx density) {
    return submit(world, &idm_set_density_command, &(struct shape_density){shape, density});
}

// Sets a member of the shape's spec to the rest of the record. If that changes it, the shape looks anew at
// all that is near it.
static idem_status set_surface(idem_world *world, const struct command *command, size_t offset) {
    uint32_t shape;
    TRY(find_shape(world, command, &shape));
    const unsigned char *value = (const unsigned char *)command->record + sizeof(idem_shape);
    size_t size = command->type->record.size - sizeof(idem_shape);
    if (memcmp((const unsigned char *)&shape_at(world, shape)->spec + offset, value, size) == 0) {
        return IDEM_OK;
    }
    memcpy((unsigned char *)&edit_shape(world, shape)->spec + offset, value, size);
    idm_update_form(world, shape);
    if (body_at(world, shape_at(world, shape)->body)->enabled) {
        idm_wake_touching(world, shape);
        idm_wake_near(world, shape);
        idm_rouse(world, shape_at(world, shape)->body);
        idm_make_pairs_stale(world, shape);
        idm_unpair_shape(world, shape);
    }
    return IDEM_OK;
}

struct shape_material {
    idem_shape shape;
    idem_material material;
};

static idem_status set_material(idem_world *world, struct command *command) {
    return set_surface(world, command, offsetof(struct shape_spec, material));
}

const struct command_type idm_set_material_command = COMMAND_TYPE(
    COMMAND_SET_MATERIAL, "set_material", set_material, struct shape_material,
    HANDLE_FIELD(struct shape_material, shape), MATERIAL_FIELDS(struct shape_material, material));

idem_status idem_shape_set_material(idem_world *world, idem_shape shape, idem_material material) {
    return submit(world, &idm_set_material_command, &(struct shape_material){shape, material});
}

struct shape_filter {
    idem_shape shape;
    idem_filter filter;
};

static idem_status set_filter(idem_world *world, struct command *command) {
    return set_surface(world, command, offsetof(struct shape_spec, filter));
}

const struct command_type idm_set_filter_command =
    COMMAND_TYPE(COMMAND_SET_FILTER, "set_filter", set_filter, struct shape_filter,
                 HANDLE_FIELD(struct shape_filter, shape), FILTER_FIELDS(struct shape_filter, filter));

idem_status idem_shape_set_filter(idem_world *world, idem_shape shape, idem_filter filter) {
    return submit(world, &idm_set_filter_command, &(struct shape_filter){shape, filter});
}

static idem_status set_surface_velocity(idem_world *world, struct command *command) {
    return set_surface(world, command, offsetof(struct shape_spec, surface_velocity));
}

const struct command_type idm_set_surface_velocity_command =
    COMMAND_TYPE(COMMAND_SET_SURFACE_VELOCITY, "set_surface_velocity", set_surface_velocity,
                 struct shape_vector, HANDLE_FIELD(struct shape_vector, shape),
                 SPATIAL_FIELD("surface_velocity", struct shape_vector, vector, FIELD_METRES, MAX_SPEED));

static idem_status set_one_way(idem_world *world, struct command *command) {
    return set_surface(world, command, offsetof(struct shape_spec, one_way));
}

const struct command_type idm_set_one_way_command =
    COMMAND_TYPE(COMMAND_SET_ONE_WAY, "set_one_way", set_one_way, struct shape_vector,
                 HANDLE_FIELD(struct shape_vector, shape),
                 SPATIAL_FIELD("one_way", struct shape_vector, vector, 0, MAX_ONE_WAY));

struct shape_owner {
    idem_shape shape;
    uint64_t owner;
};

static idem_status set_owner(idem_world *world, struct command *command) {
    uint32_t shape;
    TRY(find_shape(world, command, &shape));
    edit_shape(world, shape)->spec.owner = ((const struct shape_owner *)command->record)->owner;
    return IDEM_OK;
}

const struct command_type idm_set_shape_owner_command =
    COMMAND_TYPE(COMMAND_SET_SHAPE_OWNER, "set_shape_owner", set_owner, struct shape_owner,
                 HANDLE_FIELD(struct shape_owner, shape), ANY_FIELD(struct shape_owner, owner, FIELD_U64));

idem_status idem_shape_set_owner(idem_world *world, idem_shape shape, uint64_t owner) {
    return submit(world, &idm_set_shape_owner_command, &(struct shape_owner){shape, owner});
}
