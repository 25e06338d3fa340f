// Gathers the parts of the shapes near a character, and asks a move's filter about them.
#include "character/surroundings.h"

#include "dynamics/broad_phase.h"
#include "dynamics/pairs.h"
#include "dynamics/query.h"
#include "dynamics/surfaces.h"

static struct mat3 axes_of(int dimensions, const union rotation *rotation) {
    if (dimensions == 3) {
        return mat3_from_quat(rotation->spatial);
    }
    idem_rot2 r = rotation->planar;
    return (struct mat3){{r.cos, r.sin, 0}, {-r.sin, r.cos, 0}, {0, 0, FX_ONE}};
}

// How far the character's surface is from its centre, along a unit vector.
static idem_fx extent_along(const struct surroundings *around, idem_vec3 unit) {
    const struct geometry *geometry = &around->geometry;
    if (geometry->kind == IDEM_BOX) {
        return vec3_dot(vec3_magnitudes(mat3_unapply(&around->axes, unit)), geometry->half_extents);
    }
    return geometry->radius + fx_mul(fx_abs(vec3_dot(around->axes.y, unit)), geometry->half_length);
}

// Of a box, the least half of a side that is more level than upright.
static idem_fx level_radius(const struct surroundings *around) {
    const struct geometry *geometry = &around->geometry;
    idem_vec3 up = vec3_magnitudes(mat3_unapply(&around->axes, around->manner->up));
    idem_fx radius = geometry->kind == IDEM_BOX ? vec3_largest(geometry->half_extents) : geometry->radius;
    for (int axis = 0; axis < around->world->dimensions && geometry->kind == IDEM_BOX; axis++) {
        if (vec3_at(up, axis) < FX_RATIO(3, 4)) {
            radius = fx_min(radius, vec3_at(geometry->half_extents, axis));
        }
    }
    return radius;
}

void idm_surround(struct surroundings *around, const idem_world *world, struct buffer *buffers,
                  const struct character *character, const struct geometry *geometry) {
    struct pose pose = body_pose(world, character->body);
    uint32_t shape = shape_of_character(world, character->body);
    idem_shape floor = character->last.floor;
    *around = (struct surroundings){
        .world = world,
        .buffers = buffers,
        .shape = shape,
        .body = character->body,
        .manner = &character->manner,
        .geometry = geometry ? *geometry : form_at(world, shape)->geometry,
        .rotation = pose.rotation,
        .axes = axes_of(world->dimensions, &pose.rotation),
        .origin = pose.position,
        .tolerance = skin_tolerance(character->manner.skin),
        .floor_cosine = floor_cosine(character->manner.slope_limit),
        .floor_body = idem_shape_exists(world, floor) ? shape_at(world, floor.index)->body : NO_INDEX,
        .ignored_body = NO_INDEX};
    around->extents = (idem_vec3){
        extent_along(around, (idem_vec3){FX_ONE, 0, 0}), extent_along(around, (idem_vec3){0, FX_ONE, 0}),
        world->dimensions == 2 ? 0 : extent_along(around, (idem_vec3){0, 0, FX_ONE})};
    around->half_height = extent_along(around, character->manner.up);
    around->radius = level_radius(around);
    around->size = 2 * vec3_largest(around->extents);
    for (int i = 0; i < SURROUNDING_BUFFERS; i++) {
        buffers[i].size = 0;
    }
}

static struct bounds grown(const struct surroundings *around, struct bounds bounds, idem_fx padding) {
    idem_vec3 all_round = {padding, padding, around->world->dimensions == 2 ? 0 : padding};
    return (struct bounds){vec3_sub(bounds.low, all_round), vec3_add(bounds.high, all_round)};
}

struct bounds idm_swept_bounds(const struct surroundings *around, idem_vec3 from, idem_vec3 way,
                               idem_fx padding) {
    struct bounds start = {vec3_sub(from, around->extents), vec3_add(from, around->extents)};
    return grown(around, bounds_swept(start, way), padding);
}

static void *extend(struct surroundings *around, enum character_buffer which, size_t size) {
    void *item = buffer_extend(&around->buffers[which], &around->world->store.allocator, size);
    around->lacks_memory |= !item;
    return item;
}

// ---- Gathering

static bool list_shape(void *context, uint32_t shape) {
    struct surroundings *around = context;
    const idem_world *world = around->world;
    const struct shape *other = shape_at(world, shape);
    const idem_filter *own = &shape_at(world, around->shape)->spec.filter;
    if (other->body == around->body || other->body == around->ignored_body || other->spec.sensor ||
        !filters_meet(own, &other->spec.filter) || idm_is_ignored(world, around->body, other->body)) {
        return true;
    }
    struct keyed *item = extend(around, BUFFER_SHAPES, sizeof *item);
    if (item) {
        *item = (struct keyed){shape, shape};
    }
    return item != NULL;
}

static enum firmness firmness_of(const struct surroundings *around, uint32_t body) {
    const idem_world *world = around->world;
    if (is_static(world, body) || around->all_push || body == around->floor_body) {
        return PUSHES;
    }
    if (is_dynamic(world, body)) {
        return DOES_NOT_PUSH;
    }
    return idm_find_character(world, body) == NO_INDEX ? PUSHES : PUSHES_INSIDE;
}

// A one-way shape that has risen past the character's feet in the last step still holds it.
static void find_solid_side(const struct surroundings *around, struct obstacle *obstacle) {
    const idem_world *world = around->world;
    struct pose body = body_pose(world, obstacle->body);
    idem_vec3 side = idem_vec3_normalize(shape_at(world, obstacle->shape)->spec.one_way);
    obstacle->solid_side = rotate(world->dimensions, &body.rotation, side);
    idem_fx speed =
        vec3_dot(idm_surface_velocity(world, obstacle->shape, around->origin, obstacle->solid_side),
                 obstacle->solid_side);
    obstacle->solid_depth = world->tuning.slop + fx_max(over_time(speed, world->tuning.tick_time), 0);
}

static void describe_obstacle(const struct surroundings *around, uint32_t shape, struct obstacle *obstacle) {
    const idem_world *world = around->world;
    const struct form *form = form_at(world, shape);
    obstacle->shape = shape;
    obstacle->body = form->body;
    obstacle->firmness = firmness_of(around, form->body);
    obstacle->is_one_way = form->one_way;
    obstacle->geometry = &form->geometry;
    obstacle->pose = shape_pose(world, shape);
    obstacle->pose.position = vec3_sub(obstacle->pose.position, around->origin);
    const union rotation *rotation = &obstacle->pose.rotation;
    obstacle->relative = around->rotation;
    obstacle->is_turned = world->dimensions == 2
                              ? rotation->planar.cos != FX_ONE || rotation->planar.sin != 0
                              : (rotation->spatial.x | rotation->spatial.y | rotation->spatial.z) != 0;
    if (obstacle->is_turned) {
        obstacle->axes = axes_of(world->dimensions, rotation);
        obstacle->relative = pose_relative(world->dimensions, &(struct pose){VEC3_ZERO, *rotation},
                                           &(struct pose){VEC3_ZERO, around->rotation})
                                 .rotation;
    }
    if (form->one_way) {
        find_solid_side(around, obstacle);
    }
}

static struct near_part *add_part(struct surroundings *around, const struct bounds *bounds,
                                  uint64_t feature) {
    struct near_part *part =
        bounds_overlap(bounds, &around->region) ? extend(around, BUFFER_PARTS, sizeof *part) : NULL;
    if (part) {
        part->bounds = *bounds;
        part->obstacle = (uint32_t)ITEM_COUNT(around->buffers[BUFFER_OBSTACLES], struct obstacle) - 1;
        part->feature = feature;
        part->is_facet = part->is_measured = part->is_passed = false;
    }
    return part;
}

static void add_facet(void *context, const struct part *facet) {
    struct surroundings *around = context;
    const struct buffer *obstacles = &around->buffers[BUFFER_OBSTACLES];
    const struct obstacle *obstacle =
        &ITEMS(*obstacles, struct obstacle)[ITEM_COUNT(*obstacles, struct obstacle) - 1];
    idem_vec3 corners[3];
    for (int i = 0; i < 3; i++) {
        corners[i] =
            i < 2 || around->world->dimensions == 3
                ? vec3_add(obstacle->pose.position, out_of_obstacle(obstacle, facet->geometry.corners[i]))
                : corners[0];
    }
    struct bounds bounds = {vec3_min(vec3_min(corners[0], corners[1]), corners[2]),
                            vec3_max(vec3_max(corners[0], corners[1]), corners[2])};
    struct near_part *part = vec3_is_zero(facet->normal) ? NULL : add_part(around, &bounds, facet->feature);
    if (part) {
        part->is_facet = true;
        memcpy(part->corners, corners, sizeof corners);
        part->face.normal = out_of_obstacle(obstacle, facet->normal);
        part->face_level = vec3_dot(part->face.normal, corners[0]);
        part->face.offset = part->face_level + extent_along(around, part->face.normal);
    }
}

// The region, in an obstacle's frame.
static struct bounds region_in(const struct surroundings *around, const struct obstacle *obstacle) {
    idem_vec3 sides = vec3_sub(around->region.high, around->region.low);
    idem_vec3 half = {sides.x / 2, sides.y / 2, sides.z / 2};
    idem_vec3 centre =
        into_obstacle(obstacle, vec3_sub(vec3_add(around->region.low, half), obstacle->pose.position));
    if (obstacle->is_turned) {
        const struct mat3 *axes = &obstacle->axes;
        half = mat3_unapply(
            &(struct mat3){vec3_magnitudes(axes->x), vec3_magnitudes(axes->y), vec3_magnitudes(axes->z)},
            half);
    }
    return grown(around, (struct bounds){vec3_sub(centre, half), vec3_add(centre, half)}, around->tolerance);
}

static void add_obstacle(struct surroundings *around, uint32_t shape) {
    const struct geometry_functions *functions = around->world->geometry;
    struct obstacle *obstacle = extend(around, BUFFER_OBSTACLES, sizeof *obstacle);
    if (!obstacle) {
        return;
    }
    describe_obstacle(around, shape, obstacle);
    if (geometry_is_compound(obstacle->geometry)) {
        struct box_cast cast = {region_in(around, obstacle), VEC3_ZERO, FX_ONE};
        functions->visit_parts(obstacle->geometry, &cast, add_facet, around);
    } else {
        struct bounds bounds = functions->bounds(obstacle->geometry, &obstacle->pose);
        add_part(around, &bounds, 0);
    }
}

static bool holds(const struct bounds *outer, const struct bounds *inner) {
    return outer->low.x <= inner->low.x && outer->low.y <= inner->low.y && outer->low.z <= inner->low.z &&
           inner->high.x <= outer->high.x && inner->high.y <= outer->high.y && inner->high.z <= outer->high.z;
}

// A move that outgrows its region is likely to come back to it, unless it is a long one.
static struct bounds next_region(const struct surroundings *around, const struct bounds *bounds) {
    if (!around->is_gathered) {
        return *bounds;
    }
    struct bounds wider = grown(around, *bounds, around->radius / 4);
    struct bounds both = {vec3_min(around->region.low, wider.low), vec3_max(around->region.high, wider.high)};
    return vec3_largest(vec3_sub(both.high, both.low)) < 3 * around->size ? both : wider;
}

// The trees' order is a cache's, so the shapes are taken by index.
void idm_gather(struct surroundings *around, const struct bounds *bounds) {
    if (around->is_gathered && holds(&around->region, bounds)) {
        return;
    }
    around->region = next_region(around, bounds);
    around->is_gathered = true;
    struct buffer *shapes = &around->buffers[BUFFER_SHAPES];
    shapes->size = around->buffers[BUFFER_OBSTACLES].size = around->buffers[BUFFER_PARTS].size = 0;
    struct bounds in_world = {vec3_add(around->region.low, around->origin),
                              vec3_add(around->region.high, around->origin)};
    struct grid_box box = grid_box_round(around->world, &in_world, 0);
    for (int tree = CACHE_STATIC_TREE; tree <= CACHE_MOVING_TREE; tree++) {
        idm_tree_query(table_of(around->world, tree), &box, list_shape, around);
    }
    size_t count = sort_buffer(shapes);
    for (size_t i = 0; i < count; i++) {
        add_obstacle(around, (uint32_t)ITEMS(*shapes, struct keyed)[i].item);
    }
}

idem_slide_def idm_slide_def_for(struct surroundings *around) {
    const struct manner *manner = around->manner;
    return (idem_slide_def){.rules = idm_rules_of(manner),
                            .half_height = around->half_height,
                            .radius = around->radius,
                            .sweep = idm_sweep_surroundings,
                            .context = around};
}

// ---- The filter

idem_hit idm_world_hit(const struct surroundings *around, const idem_slide_hit *hit) {
    struct pose frame = pose_of_point(around->world->dimensions, around->origin);
    idem_hit found =
        idm_hit_on(around->world, (uint32_t)hit->id, &frame, hit->point, hit->normal, hit->feature);
    found.fraction = hit->fraction;
    return found;
}

static void add_verdict(struct surroundings *around, struct verdict verdict) {
    struct verdict *place = extend(around, BUFFER_VERDICTS, sizeof verdict);
    if (place) {
        *place = verdict;
    }
}

void idm_pass_shape(struct surroundings *around, uint32_t shape) {
    add_verdict(around, (struct verdict){.shape = shape, .is_whole = true});
}

static bool ask_judge(struct surroundings *around, const idem_slide_hit *hit) {
    struct judge *judge = &around->judge;
    size_t question = judge->asked++;
    if (!judge->filter) {
        return question >= judge->answer_count || judge->answers[question] == 0;
    }
    idem_hit told = idm_world_hit(around, hit);
    bool blocks = judge->filter(judge->context, around->world, &told);
    unsigned char *answer = extend(around, BUFFER_ANSWERS, 1);
    if (answer) {
        *answer = !blocks;
        judge->answer_count = blocks ? judge->answer_count : question + 1;
    }
    return blocks;
}

bool idm_is_stopped_by(struct surroundings *around, const idem_slide_hit *hit, bool may_ask) {
    const struct buffer *verdicts = &around->buffers[BUFFER_VERDICTS];
    may_ask &= around->judge.filter || around->judge.answer_count > 0;
    if (verdicts->size == 0 && !may_ask) {
        return true;
    }
    uint64_t cell = idm_cell_at(around->world, (uint32_t)hit->id, hit->feature);
    // The latest first: a drop through a shape overrules what the filter said of it.
    for (size_t i = ITEM_COUNT(*verdicts, struct verdict); i-- > 0;) {
        const struct verdict *verdict = &ITEMS(*verdicts, struct verdict)[i];
        if (verdict->shape == hit->id && (verdict->is_whole || verdict->cell == cell)) {
            return verdict->blocks;
        }
    }
    if (!may_ask) {
        return true;
    }
    bool blocks = ask_judge(around, hit);
    add_verdict(around, (struct verdict){(uint32_t)hit->id, false, blocks, cell});
    return blocks;
}
