// Points and lines against a 3D field, which its gradient pushes.
#include "core/share.h"
#include "terrain/field_patches.h"

#define MIN_STEPS 4   // along a line, however short
#define REFINEMENTS 7 // halvings of a step
#define LEVEL_SHIFT 5 // a line lies on the surface while it rises by less than 1 in 32
#define FINE_SHIFT 2  // halvings of a step, over facets that the level does not follow
#define DIP_SHIFT 4   // and in a dip of those
#define DIP_SAMPLES ((2 << (DIP_SHIFT - FINE_SHIFT)) + 1)

// Facets and the field's level disagree by less than this, in cells.
#define DOUBT FX_RATIO(1, 3)

// A level above which a point is surely beyond the margin.
static idem_fx level_in_reach(const struct sdf *field, idem_fx margin) {
    return fx_mul_sat(margin + fx_mul(field->cell_size, DOUBT), FX_INT(field->steepness));
}

static bool touch_along(const struct sdf *field, idem_vec3 point, struct field_probe probe, idem_fx margin,
                        uint32_t id, struct field_touch *touch) {
    idem_fx gap = probe.distance;
    if (gap > margin || vec3_is_zero(probe.normal)) {
        return false;
    }
    idem_vec3 foot = vec3_advance(point, probe.normal, -gap);
    int32_t at[3] = {0, 0, 0};
    idm_field_locate(field, field_place(field, field_nearest_in_extent(field, foot)), at);
    *touch = (struct field_touch){probe.normal, {foot, gap, id}, field_cell_feature(field, at)};
    return true;
}

bool idm_field_touch_point(const struct sdf *field, idem_vec3 point, const struct manifold_set *set,
                           uint32_t id, struct field_touch *touch) {
    return idm_field_level(field, point) <= level_in_reach(field, set->margin) &&
           touch_along(field, point,
                       idm_field_settle_probe(field, point, idm_field_probe_ahead(field, point, set->lead)),
                       set->margin, id, touch);
}

struct walk {
    const struct sdf *field;
    const struct field_line *line;
    idem_vec3 way; // of unit length
    idem_fx length, step;
    const struct manifold_set *set;
    bool is_rough; // whether the facets are asked, since the field's level is too unlike them
};

static idem_vec3 across_way(const struct walk *walk, idem_vec3 v) {
    return vec3_advance(v, walk->way, -vec3_dot(v, walk->way));
}

static idem_vec3 normal_at(const struct walk *walk, idem_vec3 point) {
    struct field_probe probe = idm_field_probe_ahead(walk->field, point, across_way(walk, walk->set->lead));
    return walk->is_rough ? idm_field_settle_probe(walk->field, point, probe).normal : probe.normal;
}

// Of something round, the point of its side that is nearest to the surface.
static idem_vec3 point_at(const struct walk *walk, idem_fx along) {
    const struct field_line *line = walk->line;
    idem_vec3 point = vec3_advance(line->from, walk->way, along);
    if (line->centre) {
        return vec3_advance(*line->centre, idem_vec3_normalize(vec3_sub(point, *line->centre)),
                            vec3_length(vec3_sub(line->from, *line->centre)));
    }
    if (line->radius == 0) {
        return point;
    }
    idem_vec3 up = idm_field_probe_ahead(walk->field, point, across_way(walk, walk->set->lead)).normal;
    return vec3_advance(point, idem_vec3_normalize(across_way(walk, up)), -line->radius);
}

static idem_fx gap_at(const struct walk *walk, idem_vec3 point) {
    return idm_field_settle_probe(walk->field, point, idm_field_probe(walk->field, point)).distance;
}

static idem_fx level_at(const struct walk *walk, idem_fx along) {
    idem_vec3 point = point_at(walk, along);
    return walk->is_rough ? gap_at(walk, point) : idm_field_level(walk->field, point);
}

static bool is_rough_near(const struct walk *walk, idem_fx along) {
    for (int i = -1; i <= 1; i++) {
        idem_vec3 point = point_at(walk, along + i * (walk->step / 2));
        struct field_probe probe = idm_field_probe(walk->field, point);
        struct field_probe settled = idm_field_settle_probe(walk->field, point, probe);
        if (!is_smooth(probe.normal, settled.normal) ||
            probe.distance - settled.distance > walk->set->slop / 2) {
            return true;
        }
    }
    return false;
}

// Within a step that was already halved so many times. A tilt of 1 or -1 raises or lowers the far end.
static idem_fx find_lowest(const struct walk *walk, idem_fx along, idem_fx level, int halvings, int tilt) {
    for (int i = halvings + 1; i <= REFINEMENTS; i++) {
        idem_fx from = along;
        for (int sign = -1; sign <= 1; sign += 2) {
            idem_fx tried = fx_clamp(from + sign * (walk->step >> i), 0, walk->length);
            idem_fx found = level_at(walk, tried) + tilt * (tried >> LEVEL_SHIFT);
            along = found < level ? tried : along;
            level = fx_min(level, found);
        }
    }
    return along;
}

// The gradient that is square to the line, between those on either side. On a ridge it is square to that too.
static idem_vec3 normal_at_dip(const struct walk *walk, idem_vec3 first, idem_vec3 second) {
    idem_vec3 before = normal_at(walk, first);
    idem_vec3 after = normal_at(walk, second);
    idem_fx fall = fx_max(-vec3_dot(before, walk->way), 0), rise = fx_max(vec3_dot(after, walk->way), 0);
    return vec3_between(before, after, share_of(wide_from(fall), wide_from(fall + rise)));
}

// Where the line leaves the surface, towards one of its ends.
static idem_fx find_brink(const struct walk *walk, idem_fx along, idem_fx level, int sign) {
    for (int i = 1; i <= REFINEMENTS / 2; i++) {
        idem_fx tried = along + sign * (walk->step >> i), found = level_at(walk, tried);
        if (found - level <= walk->step >> (i + LEVEL_SHIFT)) {
            along = tried;
            level = found;
        }
    }
    return along;
}

static bool touch_at(struct walk walk, idem_fx along, bool is_brink, struct field_touch *touch) {
    idem_vec3 point = point_at(&walk, along), normal = normal_at(&walk, point);
    idem_vec3 before = point_at(&walk, along - (walk.step >> 5)),
              after = point_at(&walk, along + (walk.step >> 5));
    if (walk.line->centre) {
        walk.way = idem_vec3_normalize(vec3_sub(after, before));
    }
    normal = across_way(&walk, is_brink ? normal : normal_at_dip(&walk, before, after));
    struct field_probe probe = {gap_at(&walk, point), idem_vec3_normalize(normal)};
    return along >= walk.step >> 5 && along <= walk.length - (walk.step >> 5) &&
           vec3_dot(normal, probe.normal) > FX_ONE / 4 &&
           touch_along(walk.field, point, probe, walk.set->margin, walk.line->id, touch);
}

// Three levels in a row, of which the middle one is at `along`. At an end of the line, one is a repeat.
static bool touch_step(struct walk walk, idem_fx along, const idem_fx levels[3], bool seeks_dips,
                       struct field_touch *touch) {
    idem_fx before = levels[0] - levels[1], after = levels[2] - levels[1];
    idem_fx flat = walk.step >> LEVEL_SHIFT, rounding = walk.field->cell_size >> 13;
    bool is_dip = seeks_dips && before >= 0 && after >= 0 && before + after > rounding;
    bool is_brink = fx_abs(fx_min(before, after)) <= flat && fx_max(before, after) > flat;
    if (!is_dip && !is_brink) {
        return false;
    }
    walk.is_rough = is_rough_near(&walk, along);
    if (walk.line->centre && !walk.is_rough) {
        return false;
    }
    idem_fx level = level_at(&walk, along), found = find_lowest(&walk, along, level, 0, 0);
    is_brink = is_brink && level_at(&walk, found) > level - flat / 8;
    if (!is_brink && !seeks_dips) {
        return false;
    }
    found = is_brink ? find_brink(&walk, along, level, after > before ? 1 : -1) : found;
    return touch_at(walk, found, is_brink, touch);
}

// How far the cell at a point is from planar, which bounds how far its facets are from its level.
static idem_fx twist_at(const struct walk *walk, idem_vec3 point) {
    const struct sdf *field = walk->field;
    struct field_cell cell = {0};
    field_read_cell_at(field, field_nearest_in_extent(field, point), &cell);
    const int32_t *c = cell.corners;
    int64_t twist = 0;
    for (int i = 1; i < 8; i++) {
        int64_t planar = c[0];
        for (int bit = 1; bit < 8; bit *= 2) {
            planar += i & bit ? (int64_t)c[bit] - c[0] : 0;
        }
        twist = fx_max(twist, fx_abs(c[i] - planar));
    }
    return fx_mul_sat(sample_in_cells(twist), field->cell_size);
}

// The most within half a step, so that no dip lies unseen between a twisted step and a plain one.
static idem_fx twist_near(const struct walk *walk, idem_fx along) {
    idem_fx twist = 0;
    for (int i = -1; i <= 1; i++) {
        twist = fx_max(
            twist, twist_at(walk, point_at(walk, fx_clamp(along + i * (walk->step / 2), 0, walk->length))));
    }
    return twist;
}

// The gaps along a dip, so close together that each corner of its facets shows.
struct dip {
    idem_fx from, gaps[DIP_SAMPLES];
};

// Where the line would rest in a dip, were it tilted a little towards one end or not at all.
static idem_fx find_rest(const struct walk *walk, const struct dip *dip, int tilt) {
    idem_fx spacing = walk->step >> DIP_SHIFT, best = 0, least = IDEM_FX_MAX;
    for (int i = 0; i < DIP_SAMPLES; i++) {
        idem_fx along = fx_clamp(dip->from + i * spacing, 0, walk->length);
        idem_fx level = dip->gaps[i] + tilt * (along >> LEVEL_SHIFT);
        best = level < least ? along : best;
        least = fx_min(least, level);
    }
    return find_lowest(walk, best, least, DIP_SHIFT, tilt);
}

// The bottom of a dip, and the corners beside it that the line may rock onto.
static void touch_dip(const struct walk *walk, int64_t index, field_touch_visitor *visit, void *context) {
    struct dip dip = {.from = (index - 1) * (walk->step >> FINE_SHIFT)};
    for (int i = 0; i < DIP_SAMPLES; i++) {
        dip.gaps[i] = level_at(walk, fx_clamp(dip.from + i * (walk->step >> DIP_SHIFT), 0, walk->length));
    }
    idem_fx bottom = find_rest(walk, &dip, 0);
    for (int i = 0; i < (dip.gaps[DIP_SAMPLES / 2] <= walk->set->slop ? 3 : 1); i++) {
        idem_fx along = i == 0 ? bottom : find_rest(walk, &dip, 2 * i - 3);
        struct field_touch touch;
        if ((i == 0 || fx_abs(along - bottom) > walk->step >> 5) && touch_at(*walk, along, i > 0, &touch)) {
            touch.point.id += ((uint32_t)index << 16) + ((uint32_t)i << 14);
            visit(context, &touch);
        }
    }
}

// Whether the middle one of three gaps is the least, or is at a corner that a slight tilt would make so.
static bool is_low(const struct walk *walk, const idem_fx gaps[3]) {
    idem_fx fall = gaps[1] - fx_min(gaps[0], gaps[2]), slop = walk->set->slop;
    return fall <= 0 || (gaps[1] <= slop / 2 && fall <= walk->step >> (FINE_SHIFT + LEVEL_SHIFT + 1) &&
                         gaps[0] + gaps[2] - 2 * gaps[1] > slop / 32);
}

// Only a dip that may bear is worth a close look.
static void touch_low_gap(const struct walk *walk, int64_t index, const idem_fx gaps[3],
                          field_touch_visitor *visit, void *context) {
    idem_fx fine = walk->step >> FINE_SHIFT, along = index * fine, rise = fx_max(gaps[0], gaps[2]) - gaps[1];
    bool is_end = index == 0 || along + fine > walk->length;
    struct field_touch touch;
    if (gaps[1] - rise / 2 <= walk->set->slop && !(is_end && rise > fine / 4)) {
        touch_dip(walk, index, visit, context);
    } else if (!is_end && touch_at(*walk, along, true, &touch)) {
        touch.point.id += (uint32_t)index << 16;
        visit(context, &touch);
    }
}

// An edge rests on the facets, and on twisted ground they have dips that the level lacks. Were one of those
// found only now and then, the body would rock on it for ever. Finds all within half a step of a place.
static void touch_facets(struct walk walk, int64_t index, idem_fx twist, field_touch_visitor *visit,
                         void *context) {
    walk.is_rough = true;
    idem_fx fine = walk.step >> FINE_SHIFT, gaps[3] = {0, 0, 0};
    idem_fx near = fx_add_sat(fx_mul_sat(walk.set->margin, FX_INT(walk.field->steepness)), twist / 2);
    int64_t first = fx_max(index * (1 << FINE_SHIFT) - (1 << FINE_SHIFT) / 2, 0);
    int64_t end = fx_min(index * (1 << FINE_SHIFT) + (1 << FINE_SHIFT) / 2, walk.length / fine + 1);
    bool was_near = false;
    for (int64_t i = first - 1; i <= end; i++) {
        idem_vec3 point = point_at(&walk, fx_clamp(i * fine, 0, walk.length));
        idem_fx level = idm_field_level(walk.field, point);
        gaps[0] = gaps[1];
        gaps[1] = gaps[2];
        gaps[2] = level <= near ? gap_at(&walk, point) : level;
        if (i > first && was_near && is_low(&walk, gaps)) {
            touch_low_gap(&walk, i - 1, gaps, visit, context);
        }
        was_near = level <= near;
    }
}

void idm_field_touch_line(const struct sdf *field, const struct field_line *line,
                          const struct manifold_set *set, field_touch_visitor *visit, void *context) {
    idem_vec3 span = vec3_sub(line->to, line->from);
    struct walk walk = {field, line, idem_vec3_normalize(span), vec3_length(span), 0, set, false};
    int64_t steps = fx_max(walk.length / field->cell_size + 1, MIN_STEPS);
    walk.step = walk.length / steps;
    idem_fx near = level_in_reach(field, set->margin + walk.step / 2);
    idem_fx most_fall = fx_mul_sat(2 * walk.step, FX_INT(field->steepness));
    idem_fx levels[3] = {0, 0, 0};
    bool is_fresh = true;
    for (int64_t i = 0; i <= steps && walk.step > 0; i++) {
        levels[0] = levels[1];
        levels[1] = is_fresh ? level_at(&walk, i * walk.step) : levels[2];
        if (levels[1] > near) {
            int64_t leap = (levels[1] - near) / most_fall;
            i += leap;
            is_fresh = true;
            continue;
        }
        levels[0] = i == 0 ? levels[1] : is_fresh ? level_at(&walk, (i - 1) * walk.step) : levels[0];
        levels[2] = i == steps ? levels[1] : level_at(&walk, (i + 1) * walk.step);
        is_fresh = false;
        bool is_edge = line->radius == 0 && !line->centre && walk.step >> FINE_SHIFT > 0;
        idem_fx twist = is_edge ? twist_near(&walk, i * walk.step) : 0;
        bool is_fine = twist > set->slop / 2;
        if (is_fine) {
            touch_facets(walk, i, twist, visit, context);
        }
        struct field_touch touch;
        if (touch_step(walk, i * walk.step, levels, !is_fine, &touch)) {
            touch.point.id += (uint32_t)i << (16 + FINE_SHIFT);
            visit(context, &touch);
        }
    }
}
