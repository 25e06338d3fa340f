// The radial blast.
#include "dynamics/bodies.h"
#include "dynamics/broad_phase.h"
#include "dynamics/commands.h"
#include "dynamics/query.h"
#include "dynamics/scratch.h"

struct blast {
    idem_vec3 centre;
    idem_fx radius, impulse, max_speed;
    uint64_t mask, shield_mask;
};

void idem_blast_def_init(idem_blast_def *def, size_t size) {
    idem_blast_def defaults = {.mask = IDEM_ALL_LAYERS, .shield_mask = IDEM_ALL_LAYERS};
    idm_def_write(def, size, &defaults, sizeof defaults);
}

struct gathering {
    idem_world *world;
    uint64_t mask;
    idem_status status;
};

static bool gather_shape(void *context, uint32_t shape) {
    struct gathering *gathering = context;
    idem_world *world = gathering->world;
    const struct shape *record = shape_at(world, shape);
    if (is_dynamic(world, record->body) && !record->spec.sensor &&
        (record->spec.filter.layers & gathering->mask)) {
        gathering->status = append_keyed(world, &world->scratch->partners, record->body, shape);
    }
    return gathering->status == IDEM_OK;
}

// The ray starts a little behind the centre, so that a blast on a wall's face stays on that side. It ends a
// little inside the shape, so that the floor into which that has sunk is no shield.
static bool is_shielded(const idem_world *world, const struct blast *blast, const idem_hit *nearest) {
    idem_fx grace = world->tuning.slop;
    if (blast->shield_mask == 0 || nearest->distance <= 0) {
        return false;
    }
    struct pose pose = shape_pose(world, nearest->shape.index);
    idem_vec3 centroid = pose_apply(world->dimensions, &pose, form_at(world, nearest->shape.index)->centroid);
    idem_vec3 inwards = vec3_scale(idem_vec3_normalize(vec3_sub(centroid, nearest->point)), grace);
    idem_vec3 from = vec3_add(blast->centre, vec3_scale(nearest->normal, grace));
    struct search search = {.world = world, .query.mask = blast->shield_mask, .skips_dynamic = true};
    idm_cast_ray(&search, from, vec3_add(nearest->point, inwards), NULL);
    return search.count > 0;
}

static void hit_body(idem_world *world, const struct blast *blast, const idem_hit *nearest) {
    uint32_t body = nearest->body.index;
    idem_vec3 direction = vec3_negate(nearest->normal);
    idem_vec3 point = nearest->point;
    if (nearest->distance <= 0) {
        point = body_pose(world, body).position;
        direction = idem_vec3_normalize(vec3_sub(point, blast->centre));
    }
    idem_fx impulse = fx_mul_div(blast->impulse, blast->radius - fx_max(nearest->distance, 0), blast->radius);
    if (blast->max_speed > 0) {
        idem_fx most = fx_mul_sat(blast->max_speed, body_at(world, body)->mass.mass);
        impulse = fx_clamp(impulse, -most, most);
    }
    if (impulse != 0) {
        idm_apply_impulse(world, body, idem_vec3_scale(direction, impulse), point);
    }
}

// Of the shapes in the list from `*next` on that are of one body, the nearest point that is not shielded.
static bool find_exposed(const idem_world *world, const struct blast *blast, size_t *next,
                         idem_hit *nearest) {
    const struct keyed *shapes = ITEMS(world->scratch->partners, struct keyed);
    struct pose centre = pose_of_point(world->dimensions, blast->centre);
    bool is_found = false;
    for (uint64_t body = shapes[*next].key;
         *next < ITEM_COUNT(world->scratch->partners, struct keyed) && shapes[*next].key == body; ++*next) {
        idem_hit hit;
        if (idm_hit_nearest(world, (uint32_t)shapes[*next].item, &(struct geometry){.kind = IDEM_BALL},
                            &centre, blast->radius, &hit) &&
            (!is_found || hit.distance < nearest->distance) && !is_shielded(world, blast, &hit)) {
            *nearest = hit;
            is_found = true;
        }
    }
    return is_found;
}

static idem_status apply_blast(idem_world *world, struct command *command) {
    const struct blast *blast = command->record;
    struct gathering gathering = {world, blast->mask, IDEM_OK};
    struct grid_box box =
        grid_box_round(world, &(struct bounds){blast->centre, blast->centre}, blast->radius);
    world->scratch->partners.size = 0;
    idm_tree_query(table_of(world, CACHE_MOVING_TREE), &box, gather_shape, &gathering);
    TRY(gathering.status);
    size_t count = sort_buffer(&world->scratch->partners);
    for (size_t next = 0; next < count;) {
        idem_hit nearest = {0};
        if (find_exposed(world, blast, &next, &nearest)) {
            hit_body(world, blast, &nearest);
        }
    }
    return IDEM_OK;
}

const struct command_type idm_blast_command =
    COMMAND_TYPE(COMMAND_BLAST, "blast", apply_blast, struct blast,
                 VECTOR_FIELD(struct blast, centre, FIELD_METRES | FIELD_SPATIAL, MAX_POSITION),
                 LENGTH_FIELD(struct blast, radius, FX_RATIO(1, 100), MAX_STATIC_SIDE),
                 RANGE_FIELD(struct blast, impulse, FIELD_FX, IDEM_FX_MIN, IDEM_FX_MAX),
                 LENGTH_FIELD(struct blast, max_speed, 0, MAX_SPEED),
                 ANY_FIELD(struct blast, mask, FIELD_U64), ANY_FIELD(struct blast, shield_mask, FIELD_U64));

idem_status idem_world_blast(idem_world *world, const idem_blast_def *given) {
    TRY(require(world, "world", NULL));
    idem_blast_def def = idem_blast_def_default();
    TRY(idm_def_read(&def, sizeof def, sizeof def, given, "def", &world->error));
    return submit(
        world, &idm_blast_command,
        &(struct blast){def.centre, def.radius, def.impulse, def.max_speed, def.mask, def.shield_mask});
}
