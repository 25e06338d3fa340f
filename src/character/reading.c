// Reading characters: their defs, what their last moves left, and the floor under them.
#include "character/surroundings.h"
#include "dynamics/listing.h"

void idem_character_def_init(idem_character_def *def, size_t size, const idem_world *world) {
    idem_fx metre = world ? world->tuning.units_per_metre : FX_ONE;
    idem_shape3_def shape = idem_shape3_def_of((idem_geometry){0});
    idem_character_def defaults = {.rotation = QUAT_IDENTITY,
                                   .material = shape.material,
                                   .filter = shape.filter,
                                   .rules = idem_slide_def_default().rules,
                                   .mass = FX_INT(70),
                                   .push_factor = FX_ONE,
                                   .max_push = metre / 2};
    defaults.rules.skin = fx_mul(defaults.rules.skin, metre);
    defaults.rules.step_height = fx_mul(defaults.rules.step_height, metre);
    defaults.rules.snap_distance = fx_mul(defaults.rules.snap_distance, metre);
    idm_def_write(def, size, &defaults, sizeof defaults);
}

idem_slide_rules idm_rules_of(const struct manner *manner) {
    return (idem_slide_rules){.up = manner->up,
                              .slope_limit = manner->slope_limit,
                              .skin = manner->skin,
                              .step_height = manner->step_height,
                              .roll_height = manner->roll_height,
                              .snap_distance = manner->snap_distance,
                              .seam_distance = manner->seam_distance,
                              .max_slides = manner->max_slides,
                              .upright_walls = manner->upright_walls,
                              .keep_wall_velocity = manner->keep_wall_velocity};
}

bool idem_body_is_character(const idem_world *world, idem_body body) {
    return idem_body_exists(world, body) && idm_find_character(world, body.index) != NO_INDEX;
}

idem_status idem_world_characters(const idem_world *world, idem_body *characters, size_t capacity,
                                  size_t *count, idem_error *error) {
    TRY(begin_list(world, characters, "characters", capacity, count, error));
    *count = table_of(world, TABLE_CHARACTERS)->count;
    for (uint32_t i = 0; i < *count && i < capacity; i++) {
        characters[i] = body_handle(world, character_at(world, i)->body);
    }
    return IDEM_OK;
}

idem_status idem_character_read(const idem_world *world, idem_body character, idem_character_def *def,
                                idem_error *error) {
    uint32_t index;
    idem_character_def now;
    TRY(idm_check_character(world, character, &index, error));
    TRY(idm_def_read(&now, sizeof now, sizeof now, def, "def", error));
    const struct manner *manner = &character_at(world, index)->manner;
    const struct shape_spec *spec = &shape_at(world, shape_of_character(world, character.index))->spec;
    struct placement placement = idm_body_placement(world, character.index);
    now = (idem_character_def){.geometry = {(idem_geometry_kind)spec->kind, spec->radius, spec->half_length,
                                            spec->half_extents, NULL},
                               .position = placement.position,
                               .angle = placement.angle,
                               .rotation = world->dimensions == 2 ? QUAT_IDENTITY : placement.rotation,
                               .material = spec->material,
                               .filter = spec->filter,
                               .owner = body_at(world, character.index)->owner,
                               .rules = idm_rules_of(manner),
                               .mass = manner->mass,
                               .push_factor = manner->push_factor,
                               .max_push = manner->max_push};
    idm_def_write(def, def->size, &now, sizeof now);
    return IDEM_OK;
}

idem_character_state idm_character_state(const idem_world *world, const struct character *character) {
    const struct outcome *last = &character->last;
    uint32_t flags = character->flags;
    return (idem_character_state){.position = body_pose(world, character->body).position,
                                  .velocity = last->velocity,
                                  .on_floor = is_on_floor(last->memory.footing),
                                  .on_wall = (flags & ON_WALL) != 0,
                                  .on_ceiling = (flags & ON_CEILING) != 0,
                                  .blocked = (flags & IS_BLOCKED) != 0,
                                  .embedded = (flags & IS_EMBEDDED) != 0,
                                  .crushed = (flags & IS_CRUSHED) != 0,
                                  .landed = (flags & HAS_LANDED) != 0,
                                  .stepped = (flags & HAS_STEPPED) != 0,
                                  .floor_normal = last->memory.floor_normal,
                                  .wall_normal = last->wall_normal,
                                  .ceiling_normal = last->ceiling_normal,
                                  .floor = idem_shape_body(world, last->floor),
                                  .floor_velocity = idm_floor_velocity(world, character)};
}

idem_status idem_character_read_state(const idem_world *world, idem_body character,
                                      idem_character_state *state, idem_error *error) {
    uint32_t index;
    TRY(idm_check_character(world, character, &index, error));
    TRY(require(state, "state", error));
    *state = idm_character_state(world, character_at(world, index));
    return IDEM_OK;
}

// The edge that it is perched on is floor too.
static idem_hit probe(struct surroundings *around, const struct character *character, idem_fx distance) {
    idem_vec3 up = character->manner.up;
    idem_fx length = distance + 4 * around->tolerance;
    idem_slide_hit hit;
    if (!idm_sweep_surroundings(
            around, &(idem_slide_cast){VEC3_ZERO, vec3_scale(up, -length), character->manner.skin, false},
            &hit) ||
        (vec3_dot(hit.normal, up) < around->floor_cosine &&
         (character->last.memory.footing != IDEM_PERCHED || hit.fraction > 0))) {
        return (idem_hit){0};
    }
    idem_hit found = idm_world_hit(around, &hit);
    found.distance = fx_min(fx_mul(length, hit.fraction), distance);
    found.fraction = fx_div_sat(found.distance, distance);
    return found;
}

// Other threads may be asking too, so it has buffers of its own.
idem_status idem_character_probe_floor(const idem_world *world, idem_body character, idem_fx distance,
                                       idem_hit *hit, idem_error *error) {
    uint32_t index;
    TRY(require_sound(world, error));
    TRY(idm_check_character(world, character, &index, error));
    TRY(idm_require_range(distance, 0, metres(&world->tuning, MAX_MOVE), "distance", error));
    TRY(require(hit, "hit", error));
    struct buffer buffers[SURROUNDING_BUFFERS] = {{0}};
    struct surroundings around;
    idm_surround(&around, world, buffers, character_at(world, index), NULL);
    idem_hit found = probe(&around, character_at(world, index), distance);
    for (int i = 0; i < SURROUNDING_BUFFERS; i++) {
        idm_buffer_free(&buffers[i], &world->store.allocator);
    }
    TRY(around.lacks_memory ? FAIL_MEMORY(error) : IDEM_OK);
    *hit = found;
    return IDEM_OK;
}
