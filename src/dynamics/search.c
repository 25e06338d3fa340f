// What all queries share: their arguments, their filter and their list of hits.
#include "core/arguments.h"
#include "dynamics/forms.h"
#include "dynamics/query.h"
#include "dynamics/surfaces.h"

#define MAX_QUERY_POSITION FX_INT(1040000) // metres: a static shape reaches this far

void idem_query_init(idem_query *query, size_t size) {
    idem_query defaults = {.mask = IDEM_ALL_LAYERS};
    idm_def_write(query, size, &defaults, sizeof defaults);
}

uint64_t idem_layer(int number) {
    return number >= 1 && number <= 64 ? IDEM_LAYER(number) : 0;
}

bool idem_layers_have(uint64_t layers, int number) {
    return (layers & idem_layer(number)) != 0;
}

uint64_t idem_layers_with(uint64_t layers, int number, bool present) {
    return present ? layers | idem_layer(number) : layers & ~idem_layer(number);
}

idem_status idm_begin_search(struct search *search, const idem_world *world, const idem_query *query,
                             idem_hit *hits, size_t capacity, idem_error *error) {
    *search =
        (struct search){.world = world, .query.mask = IDEM_ALL_LAYERS, .hits = hits, .capacity = capacity};
    TRY(require_sound(world, error));
    if (query) {
        TRY(idm_def_read(&search->query, sizeof *query, sizeof *query, query, "query", error));
    }
    TRY(require_array(search->query.exclude, "query.exclude", search->query.exclude_count,
                      "query.exclude_count", sizeof(idem_body), error));
    return capacity > 0 ? require(hits, capacity == 1 ? "hit" : "hits", error) : IDEM_OK;
}

bool idm_search_sees(const struct search *search, uint32_t shape) {
    const idem_world *world = search->world;
    const struct shape *record = shape_at(world, shape);
    if ((record->spec.filter.layers & search->query.mask) == 0 ||
        (record->spec.sensor && !search->query.sensors) ||
        (search->skips_dynamic && is_dynamic(world, record->body))) {
        return false;
    }
    for (size_t i = 0; i < search->query.exclude_count; i++) {
        if (idem_body_equal(search->query.exclude[i], body_handle(world, record->body))) {
            return false;
        }
    }
    return true;
}

idem_hit idm_hit_on(const idem_world *world, uint32_t shape, const struct pose *pose, idem_vec3 point,
                    idem_vec3 normal, uint64_t feature) {
    const struct shape *record = shape_at(world, shape);
    if (!is_unturned(world->dimensions, &pose->rotation)) {
        point = rotate(world->dimensions, &pose->rotation, point);
        normal = rotate(world->dimensions, &pose->rotation, normal);
    }
    return (idem_hit){.body = body_handle(world, record->body),
                      .shape = shape_handle(world, shape),
                      .body_owner = body_at(world, record->body)->owner,
                      .shape_owner = record->spec.owner,
                      .material = idm_material_at(world, shape, feature).id,
                      .feature = feature,
                      .cell = idm_cell_at(world, shape, feature),
                      .point = vec3_add(pose->position, point),
                      .normal = normal};
}

static bool comes_before(enum hit_order order, const idem_hit *a, const idem_hit *b) {
    idem_fx first = order == HITS_BY_FRACTION ? a->fraction : order == HITS_BY_DISTANCE ? a->distance : 0;
    idem_fx second = order == HITS_BY_FRACTION ? b->fraction : order == HITS_BY_DISTANCE ? b->distance : 0;
    return first != second ? first < second : a->shape.index < b->shape.index;
}

// The list stays sorted, so which hits are kept does not depend on the order in which they come.
void idm_search_add(struct search *search, const idem_hit *hit) {
    size_t at = search->count < search->capacity ? search->count : search->capacity;
    search->count++;
    for (; at > 0 && comes_before(search->order, hit, &search->hits[at - 1]); at--) {
        if (at < search->capacity) {
            search->hits[at] = search->hits[at - 1];
        }
    }
    if (at < search->capacity) {
        search->hits[at] = *hit;
    }
}

idem_status idm_check_query_point(const idem_world *world, idem_vec3 point, const char *name,
                                  idem_error *error) {
    idem_fx bound = metres(&world->tuning, MAX_QUERY_POSITION);
    for (int axis = 0; axis < 3; axis++) {
        idem_fx value = vec3_at(point, axis);
        if (value < -bound || value > bound) {
            return FAIL(error, IDEM_INVALID, "%s.%c is %s, outside -%s to %s", name, "xyz"[axis],
                        idm_show(value).text, idm_show(bound).text, idm_show(bound).text);
        }
    }
    return IDEM_OK;
}

idem_status idm_query_form(const idem_world *world, const idem_geometry *geometry,
                           const struct placement *placement, struct form *form, idem_error *error) {
    TRY(require(geometry, "geometry", error));
    *form = (struct form){.geometry = {(int)geometry->kind, geometry->radius, geometry->half_length,
                                       geometry->half_extents, geometry->asset, NULL},
                          .centred = true};
    // A ball may be as small as a point.
    idem_fx least = geometry->kind == IDEM_BALL ? 0 : metres(&world->tuning, MIN_HALF_SIDE) - 1;
    TRY(idm_check_geometry(world, &form->geometry, least, metres(&world->tuning, MAX_STATIC_SIDE), error));
    if (geometry_is_compound(&form->geometry)) {
        return FAIL(error, IDEM_INVALID, "geometry is not convex");
    }
    if (geometry->kind == IDEM_HULL) {
        struct mass_properties properties;
        world->geometry->mass(&form->geometry, &properties);
        form->centroid = properties.centroid;
    }
    TRY(idm_check_query_point(world, placement->position, "position", error));
    return idm_check_placement(world, placement, error);
}
