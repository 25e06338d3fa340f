// Takes a character out of what it overlaps, by the least push that goes through nothing else.
#include "character/surroundings.h"
#include "terrain/terrain.h"

#define MAX_CUTS 10
#define MAX_LEVERAGE 8 // a push may be this many times the overlap, as in a wedge
#define EXIT_LOOKS 16

struct search {
    struct surroundings *around;
    idem_vec3 velocity;
    idem_fx skin;
    bool is_pressed; // by something that can move
    int plane_count;
};

// The part that the character is deepest in, of those that push it.
struct intrusion {
    bool is_found;
    struct separation separation;
    uint32_t body;
    bool holds_loose_body; // one that does not push is well inside it
};

static bool is_pushed_by(const struct search *search, const struct obstacle *obstacle,
                         const struct separation *found) {
    const struct surroundings *around = search->around;
    if (obstacle->is_one_way) { // it is not held up on its way through
        idem_vec3 own = idm_surface_velocity(around->world, obstacle->shape, around->origin, found->normal);
        if (vec3_dot(vec3_sub(search->velocity, own), obstacle->solid_side) >
            around->world->tuning.sleep_speed) {
            return false;
        }
    }
    return obstacle->firmness == PUSHES ||
           (obstacle->firmness == PUSHES_INSIDE && found->distance < -2 * around->tolerance);
}

static struct intrusion find_intrusion(const struct search *search, idem_vec3 position) {
    struct surroundings *around = search->around;
    idem_fx gap = search->skin - around->tolerance - around->tolerance / 4;
    struct bounds bounds = idm_swept_bounds(around, position, VEC3_ZERO, search->skin);
    idm_gather(around, &bounds);
    struct intrusion deepest = {.is_found = false};
    for (size_t i = 0; i < count_parts(around); i++) {
        struct near_part *part = &parts_of(around)[i];
        const struct separation *found =
            bounds_overlap(&part->bounds, &bounds) ? idm_measure_near(around, part, position, gap) : NULL;
        if (!found) {
            continue;
        }
        const struct obstacle *obstacle = obstacle_of(around, part);
        if (!is_pushed_by(search, obstacle, found)) {
            deepest.holds_loose_body |=
                !obstacle->is_one_way && found->distance < -around->world->tuning.margin;
        } else if (!deepest.is_found || found->distance < deepest.separation.distance) {
            deepest = (struct intrusion){true, *found, obstacle->body, deepest.holds_loose_body};
        }
    }
    return deepest;
}

// Terrain's facets say nothing of what is behind them. The region must hold the position.
static bool is_in_terrain(struct surroundings *around, idem_vec3 position) {
    const struct buffer *obstacles = &around->buffers[BUFFER_OBSTACLES];
    for (size_t i = 0; i < ITEM_COUNT(*obstacles, struct obstacle); i++) {
        const struct obstacle *obstacle = &ITEMS(*obstacles, struct obstacle)[i];
        if (geometry_is_terrain(obstacle->geometry) && !obstacle->is_one_way &&
            idm_terrain_of(obstacle->geometry)
                ->contains(obstacle->geometry,
                           into_obstacle(obstacle, vec3_sub(position, obstacle->pose.position))) &&
            idm_is_stopped_by(
                around, &(idem_slide_hit){0, around->manner->up, position, obstacle->shape, IDEM_NO_FEATURE},
                true)) {
            return true;
        }
    }
    return false;
}

static bool is_way_open(struct surroundings *around, idem_vec3 push) {
    idem_slide_hit hit;
    return !idm_sweep_surroundings(around, &(idem_slide_cast){VEC3_ZERO, push, 0, true}, &hit);
}

// The plane that a push breaks first: one in its way, or else the deepest where it ends.
static bool find_cut(struct search *search, idem_vec3 push, struct plane *plane) {
    struct surroundings *around = search->around;
    idem_slide_hit hit;
    uint32_t body;
    if (!vec3_is_zero(push) &&
        idm_sweep_firm(around, &(idem_slide_cast){VEC3_ZERO, push, search->skin, false}, &hit)) {
        *plane = (struct plane){hit.normal, -fx_mul(vec3_dot(hit.normal, push), hit.fraction)};
        body = shape_at(around->world, (uint32_t)hit.id)->body;
    } else {
        struct intrusion deepest = find_intrusion(search, push);
        if (!deepest.is_found) {
            return false;
        }
        idem_vec3 normal = deepest.separation.normal;
        *plane = (struct plane){normal, deepest.separation.distance - search->skin - vec3_dot(normal, push)};
        body = deepest.body;
    }
    search->is_pressed |= !is_static(around->world, body);
    return true;
}

// By cutting planes, the deepest first. So the seams inside a floor of tiles never come to count.
static bool find_least_push(struct search *search, idem_fx reach, idem_vec3 *push) {
    struct plane planes[MAX_CUTS];
    *push = VEC3_ZERO;
    for (search->plane_count = 0; search->plane_count < MAX_CUTS; search->plane_count++) {
        if (!find_cut(search, *push, &planes[search->plane_count])) {
            return vec3_largest(*push) < search->around->radius / 2 || is_way_open(search->around, *push);
        }
        *push = VEC3_ZERO;
        if (!idm_keep_out_of_planes(planes, search->plane_count + 1, reach, push) ||
            vec3_length(*push) > reach) {
            return false;
        }
    }
    return false;
}

// Deep inside, no single part knows the way out. So it looks along a line, for a place nearer than `best`.
static bool find_exit(const struct search *search, idem_vec3 direction, idem_fx *best, idem_vec3 *push) {
    struct surroundings *around = search->around;
    idem_fx stride = around->size / EXIT_LOOKS;
    for (idem_fx distance = stride; distance < *best + stride; distance += stride) {
        idem_vec3 place = vec3_scale(direction, distance);
        struct bounds centre = {place, place};
        idm_gather(around, &centre);
        if (is_in_terrain(around, place) || find_intrusion(search, place).is_found) {
            continue;
        }
        idem_slide_hit hit = {.fraction = 0};
        idm_sweep_firm(around, &(idem_slide_cast){place, vec3_scale(direction, -stride), search->skin, false},
                       &hit);
        distance -= fx_mul(stride, hit.fraction);
        if (distance > *best || !is_way_open(around, vec3_scale(direction, distance))) {
            return false;
        }
        *best = distance;
        *push = vec3_scale(direction, distance);
        return true;
    }
    return false;
}

// Up, or to a side; never down.
static bool find_any_exit(const struct search *search, idem_fx most, idem_vec3 *push) {
    idem_vec3 up = search->around->manner->up;
    bool is_flat = search->around->world->dimensions == 2;
    idem_vec3 other =
        is_flat || fx_abs(up.z) < FX_ONE / 2 ? (idem_vec3){0, 0, FX_ONE} : (idem_vec3){FX_ONE, 0, 0};
    idem_vec3 sides[2] = {idem_vec3_normalize(vec3_cross(up, other))};
    sides[1] = vec3_cross(up, sides[0]);
    bool is_found = find_exit(search, up, &most, push);
    for (int i = 0; i < (is_flat ? 2 : 4); i++) {
        is_found |= find_exit(search, i % 2 == 0 ? sides[i / 2] : vec3_negate(sides[i / 2]), &most, push);
    }
    return is_found;
}

// In a place too tight for the skin, it makes do with less.
static bool resolve(struct search *search, idem_fx gap, idem_vec3 *push) {
    const struct surroundings *around = search->around;
    idem_fx skin = around->manner->skin;
    const idem_fx skins[] = {skin, skin / 4, 0};
    for (size_t i = 0; i < COUNT_OF(skins); i++) {
        search->skin = skins[i];
        idem_fx reach = fx_min(MAX_LEVERAGE * fx_max(search->skin - gap, 0), around->size) + skin;
        if (find_least_push(search, reach, push)) {
            if (gap < 0 && search->plane_count > 1 && !search->is_pressed) {
                idem_fx length = vec3_length(*push);
                find_exit(search, around->manner->up, &length, push);
            }
            return true;
        }
    }
    if (search->is_pressed) {
        return false;
    }
    search->skin = skin;
    return find_any_exit(search, around->size, push);
}

struct relief idm_find_relief(struct surroundings *around, idem_vec3 velocity, idem_fx most) {
    struct search search = {around, velocity, around->manner->skin, false, 0};
    struct intrusion deepest = find_intrusion(&search, VEC3_ZERO);
    bool is_in_ground = is_in_terrain(around, VEC3_ZERO);
    struct relief relief = {.skin = search.skin, .is_embedded = deepest.holds_loose_body};
    if (!deepest.is_found && !is_in_ground) {
        return relief;
    }
    idem_fx gap = deepest.is_found ? deepest.separation.distance : 0;
    bool is_found = is_in_ground ? find_any_exit(&search, around->size, &relief.push)
                                 : resolve(&search, gap, &relief.push);
    relief.skin = search.skin;
    idem_fx length = is_found ? vec3_length(relief.push) : 0;
    if (is_found && length <= most) {
        return relief;
    }
    relief.push = is_found ? vec3_scale(relief.push, fx_div(most, length)) : VEC3_ZERO;
    relief.skin = search.skin = 0;
    deepest = find_intrusion(&search, relief.push);
    relief.is_buried =
        is_in_terrain(around, relief.push) ||
        (deepest.is_found && deepest.separation.distance < -2 * around->radius - around->half_height / 2);
    relief.is_embedded |= relief.is_buried || deepest.is_found;
    relief.is_crushed = relief.is_embedded && !is_found && search.is_pressed;
    return relief;
}

bool idm_pass_one_way_floors(struct surroundings *around) {
    idem_fx gap = around->manner->skin + around->manner->skin / 4;
    struct bounds bounds = idm_swept_bounds(around, VEC3_ZERO, VEC3_ZERO, gap);
    idm_gather(around, &bounds);
    bool has_any = false;
    for (size_t i = 0; i < count_parts(around); i++) {
        struct near_part *part = &parts_of(around)[i];
        const struct obstacle *obstacle = obstacle_of(around, part);
        if (obstacle->is_one_way && bounds_overlap(&part->bounds, &bounds) &&
            idm_measure_near(around, part, VEC3_ZERO, gap)) {
            idm_pass_shape(around, obstacle->shape);
            has_any = true;
        }
    }
    return has_any;
}
