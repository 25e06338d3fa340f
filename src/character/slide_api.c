// The slide core for games with collision of their own: its defaults, and the checks of what they give it.
#include "character/slide.h"
#include "core/error.h"

#define MAX_SLIDE_POSITION FX_INT(1 << 29)
#define MAX_SLIDE_LENGTH FX_INT(1 << 20)
#define MIN_SLIDE_SKIN (FX_ONE >> 17)

void idem_slide_def_init(idem_slide_def *def, size_t size) {
    idem_slide_def defaults = {.rules = {.up = {0, FX_ONE, 0},
                                         .slope_limit = IDEM_FX_PI / 4,
                                         .skin = FX_RATIO(1, 100),
                                         .step_height = FX_RATIO(3, 10),
                                         .snap_distance = FX_RATIO(3, 10),
                                         .max_slides = 6,
                                         .upright_walls = true}};
    idm_def_write(def, size, &defaults, sizeof defaults);
}

static bool is_within(idem_vec3 v, idem_vec3 centre, idem_fx bound) {
    return v.x >= centre.x - bound && v.x <= centre.x + bound && v.y >= centre.y - bound &&
           v.y <= centre.y + bound && v.z >= centre.z - bound && v.z <= centre.z + bound;
}

bool idm_is_unit(idem_vec3 v) {
    return is_within(v, VEC3_ZERO, 2 * FX_ONE) && fx_abs(vec3_dot(v, v) - FX_ONE) < FX_ONE / 1024;
}

static idem_status check_vector(idem_vec3 v, idem_fx bound, const char *name, idem_error *error) {
    return is_within(v, VEC3_ZERO, bound) ? IDEM_OK
                                          : FAIL(error, IDEM_INVALID, "%s is outside -%s to %s along an axis",
                                                 name, idm_show(bound).text, idm_show(bound).text);
}

static idem_status check_def(const idem_slide_def *def, idem_error *error) {
    const idem_slide_rules *rules = &def->rules;
    const struct {
        const char *name;
        idem_fx value, least, most;
    } ranges[] = {{"slope_limit", rules->slope_limit, 0, MAX_SLOPE_LIMIT},
                  {"skin", rules->skin, MIN_SLIDE_SKIN, MAX_SLIDE_LENGTH},
                  {"step_height", rules->step_height, 0, MAX_SLIDE_LENGTH},
                  {"roll_height", rules->roll_height, 0, MAX_SLIDE_LENGTH},
                  {"snap_distance", rules->snap_distance, 0, MAX_SLIDE_LENGTH},
                  {"seam_distance", rules->seam_distance, 0, MAX_SLIDE_LENGTH},
                  {"max_slides", FX_INT(rules->max_slides < INT32_MAX ? rules->max_slides : INT32_MAX),
                   FX_ONE, FX_INT(IDEM_MAX_SLIDES)},
                  {"half_height", def->half_height, 0, MAX_SLIDE_LENGTH},
                  {"radius", def->radius, MIN_SLIDE_SKIN, MAX_SLIDE_LENGTH}};
    for (size_t i = 0; i < COUNT_OF(ranges); i++) {
        TRY(idm_require_range(ranges[i].value, ranges[i].least, ranges[i].most, ranges[i].name, error));
    }
    TRY(idm_require_zeros(rules->reserved, COUNT_OF(rules->reserved), "rules", error));
    if (!def->sweep || vec3_is_zero(rules->up)) {
        return FAIL(error, IDEM_INVALID, def->sweep ? "up is zero" : "sweep is null");
    }
    TRY(check_vector(def->position, MAX_SLIDE_POSITION, "position", error));
    TRY(check_vector(def->displacement, MAX_SLIDE_LENGTH, "displacement", error));
    return check_vector(def->velocity, MAX_SLIDE_LENGTH, "velocity", error);
}

bool idm_is_slide_memory(const idem_slide_memory *memory) {
    bool is_sound = memory->footing <= IDEM_WEDGED && memory->plane_count <= IDEM_SLIDE_PLANES &&
                    memory->floor_rise >= 0 && memory->floor_rise <= 2 * MAX_SLIDE_LENGTH &&
                    (!is_on_floor(memory->footing) || idm_is_unit(memory->floor_normal));
    for (uint32_t i = 0; is_sound && i < memory->plane_count; i++) {
        is_sound = idm_is_unit(memory->planes[i]);
    }
    return is_sound;
}

struct checked_sweep {
    idem_slide_sweep *sweep;
    void *context;
    const char *fault;
};

static bool sweep_and_check(void *context, const idem_slide_cast *cast, idem_slide_hit *hit) {
    struct checked_sweep *checked = context;
    *hit = (idem_slide_hit){0};
    if (checked->fault || !checked->sweep(checked->context, cast, hit)) {
        return false;
    }
    checked->fault = hit->fraction < 0 || hit->fraction > FX_ONE ? "a fraction outside 0 to 1"
                     : !idm_is_unit(hit->normal)                 ? "a normal that is not of unit length"
                     : !is_within(hit->point, cast->from, 16 * MAX_SLIDE_LENGTH)
                         ? "a point that is far from the shape"
                         : NULL;
    hit->normal = idem_vec3_normalize(hit->normal);
    return !checked->fault;
}

idem_status idem_slide(const idem_slide_def *given, idem_slide_memory *memory, idem_slide_result *result,
                       idem_error *error) {
    idem_slide_def def = idem_slide_def_default();
    TRY(idm_def_read(&def, sizeof def, sizeof def, given, "def", error));
    TRY(require(memory, "memory", error));
    TRY(require(result, "result", error));
    TRY(check_def(&def, error));
    if (!idm_is_slide_memory(memory)) {
        return FAIL(error, IDEM_INVALID, "memory is neither zero nor what a move left");
    }
    struct checked_sweep checked = {def.sweep, def.context, NULL};
    def.sweep = sweep_and_check;
    def.context = &checked;
    def.rules.up = idem_vec3_normalize(def.rules.up);
    idem_slide_memory next = *memory;
    idem_slide_result made = {0};
    idm_slide(&def, skin_tolerance(def.rules.skin), &next, &made);
    if (checked.fault) {
        return FAIL(error, IDEM_INVALID, "sweep gave %s", checked.fault);
    }
    *memory = next;
    *result = made;
    return IDEM_OK;
}
