// Chooses the points that stand for a patch, and gathers the patches of a compound's parts.
#include "core/manifold.h"

#include "core/vec2.h"

// The cosine of 1/128 radian. Normals that differ by more belong to a crease, and each keeps its manifold.
#define SAME_NORMAL (FX_ONE - FX_ONE / 32768)

// The points, of which the first `chosen` are settled, as seen along the axis that is nearest to the normal.
// That view keeps the ratios of areas, and costs no square root.
struct choice {
    struct manifold_point *points;
    int count, chosen;
    int axis;
    idem_fx tolerance;
    idem_fx bearing; // the separation up to which a point bears weight
};

// Points that are nearer to each other than this, or depths that differ by less, count as the same.
static idem_fx tolerance_of(const struct manifold_set *set) {
    return set->slop / 16;
}

static int nearest_axis(idem_vec3 normal) {
    // The handicaps keep the boundaries away from the diagonals, on which things often rest.
    idem_fx x = fx_abs(normal.x) * 15;
    idem_fx y = fx_abs(normal.y) * 16;
    idem_fx z = fx_abs(normal.z) * 14;
    if (y >= x && y >= z) {
        return 1;
    }
    return x >= z ? 0 : 2;
}

ALWAYS_INLINE idem_vec2 seen(const struct choice *choice, int index) {
    idem_vec3 point = choice->points[index].on_a;
    return (idem_vec2){choice->axis == 0 ? point.y : point.x, choice->axis == 2 ? point.y : point.z};
}

static idem_fx least_separation(const struct manifold_point *points, int count) {
    idem_fx least = IDEM_FX_MAX;
    for (int i = 0; i < count; i++) {
        least = fx_min(least, points[i].separation);
    }
    return least;
}

// Keeps the others in their order, which settles ties. An index of -1 chooses nothing.
static bool choose(struct choice *choice, int index) {
    if (index < 0) {
        return false;
    }
    struct manifold_point point = choice->points[index];
    for (int i = index; i > choice->chosen; i--) {
        choice->points[i] = choice->points[i - 1];
    }
    choice->points[choice->chosen++] = point;
    return true;
}

// What a later point must exceed. Without the lead, rounding would choose anew among equals at every tick.
static wide with_lead(wide score) {
    return wide_add(score, wide_floor_shift(score, 7));
}

// A point that is still clear counts for less. By spread alone, a box on a dome would keep its far corners,
// lose the points that hold it up, and rock for ever.
static wide weighted(const struct choice *choice, int index, wide score) {
    idem_fx clear = choice->points[index].separation - choice->bearing;
    idem_fx scale = 2 * choice->tolerance;
    return clear <= 0 ? score : wide_scale(wide_floor_shift(score, 10), (scale << 10) / (scale + clear));
}

// Of the deepest points, the outermost in a direction that the edges of few shapes are square to.
static int outermost_deep_point(const struct choice *choice) {
    idem_fx limit = least_separation(choice->points, choice->count) + choice->tolerance;
    int best = -1;
    idem_fx best_reach = 0;
    for (int i = 0; i < choice->count; i++) {
        idem_vec2 point = seen(choice, i);
        idem_fx reach = point.x + point.y / 4;
        if (choice->points[i].separation <= limit && (best < 0 || reach > best_reach)) {
            best = i;
            best_reach = reach;
        }
    }
    return best;
}

static int farthest_point(const struct choice *choice) {
    int best = -1;
    wide bar = wide_mul(choice->tolerance, choice->tolerance);
    for (int i = 1; i < choice->count; i++) {
        idem_vec3 offset = vec3_sub(choice->points[i].on_a, choice->points[0].on_a);
        wide score = weighted(choice, i, weighted(choice, i, vec3_dot_wide(offset, offset)));
        if (wide_less(bar, score)) {
            best = i;
            bar = with_lead(score);
        }
    }
    return best;
}

ALWAYS_INLINE wide twice_area(const struct choice *choice, int a, int b, int c) {
    idem_vec2 origin = seen(choice, a);
    return vec2_cross_wide(vec2_sub(seen(choice, b), origin), vec2_sub(seen(choice, c), origin));
}

// The point that adds the most area to the chosen line or triangle, if any adds more than a sliver.
static int widest_point(const struct choice *choice) {
    int corners = choice->chosen;
    bool clockwise = corners == 3 && wide_sign(twice_area(choice, 0, 1, 2)) < 0;
    idem_fx span = vec3_largest(vec3_sub(choice->points[1].on_a, choice->points[0].on_a));
    wide bar = wide_mul(span, choice->tolerance);
    int best = -1;
    for (int i = corners; i < choice->count; i++) {
        for (int from = 0, to = corners - 1; from < corners; to = from++) {
            wide area = twice_area(choice, from, to, i);
            wide score = weighted(choice, i, clockwise ? wide_negate(area) : area);
            if (wide_less(bar, score)) {
                best = i;
                bar = with_lead(score);
            }
        }
    }
    return best;
}

// One that lies between the chosen points but is deeper than they are. Without it an edge on a low hump would
// fall onto their gaps, and be lifted off again, for ever.
static int deeper_point(const struct choice *choice) {
    int best = -1;
    idem_fx bar = least_separation(choice->points, choice->chosen) - choice->tolerance / 16;
    for (int i = choice->chosen; i < choice->count; i++) {
        if (choice->points[i].separation < bar) {
            best = i;
            bar = choice->points[i].separation;
        }
    }
    return best;
}

int idm_manifold_choose(const struct manifold_set *set, idem_vec3 normal, struct manifold_point *points,
                        int count) {
    struct choice choice = {points,
                            count,
                            0,
                            nearest_axis(normal),
                            tolerance_of(set),
                            fx_max(least_separation(points, count), 0) + tolerance_of(set)};
    choose(&choice, outermost_deep_point(&choice));
    if (choose(&choice, farthest_point(&choice)) && set->dimensions == 3 &&
        choose(&choice, widest_point(&choice))) {
        choose(&choice, widest_point(&choice));
    }
    if (set->dimensions == 3 && choice.chosen > 1 && choice.chosen < MANIFOLD_MAX_POINTS) {
        choose(&choice, deeper_point(&choice));
    }
    return choice.chosen;
}

int idm_manifold_reduce(const struct manifold_set *set, idem_vec3 normal, struct manifold_point *points,
                        int count) {
    int limit = set->dimensions == 2 ? 2 : MANIFOLD_MAX_POINTS;
    return count <= limit ? count : idm_manifold_choose(set, normal, points, count);
}

static idem_fx depth_of(const struct manifold *manifold) {
    return -least_separation(manifold->points, manifold->point_count);
}

// Appends a manifold's points, measured along another normal, except those that are there already.
static int gather(struct manifold_point *points, int count, const struct manifold *from, idem_vec3 normal,
                  idem_fx tolerance) {
    idem_fx cosine = vec3_dot(from->normal, normal);
    int earlier = count;
    for (int i = 0; i < from->point_count; i++) {
        struct manifold_point point = from->points[i];
        point.separation = fx_mul(point.separation, cosine);
        bool known = false;
        for (int j = 0; j < earlier && !known; j++) {
            known = vec3_largest(vec3_sub(points[j].on_a, point.on_a)) <= tolerance &&
                    points[j].separation <= point.separation + tolerance;
        }
        if (!known) {
            points[count++] = point;
        }
    }
    return count;
}

// The ids of different parts are hashes, which may clash.
static void part_ids(struct manifold *manifold) {
    for (int i = 1; i < manifold->point_count; i++) {
        for (int attempt = 0; attempt < i; attempt++) {
            for (int j = 0; j < i; j++) {
                manifold->points[i].id += manifold->points[i].id == manifold->points[j].id;
            }
        }
    }
}

static void merge(const struct manifold_set *set, struct manifold *into, const struct manifold *other) {
    idem_fx tolerance = tolerance_of(set);
    // The lead is only enough to keep rounding from choosing between parts that are level.
    const struct manifold *deeper = depth_of(other) > depth_of(into) + tolerance / 64 ? other : into;
    const struct manifold *shallower = deeper == into ? other : into;
    struct manifold merged = *deeper;

    struct manifold_point points[2 * MANIFOLD_MAX_POINTS];
    int count = deeper->point_count;
    for (int i = 0; i < count; i++) {
        points[i] = deeper->points[i];
    }
    count = gather(points, count, shallower, merged.normal, tolerance);
    merged.point_count = idm_manifold_choose(set, merged.normal, points, count);
    for (int i = 0; i < merged.point_count; i++) {
        merged.points[i] = points[i];
    }
    part_ids(&merged);
    *into = merged;
}

static struct manifold *most_alike(struct manifold_set *set, idem_vec3 normal) {
    struct manifold *best = NULL;
    idem_fx best_cosine = SAME_NORMAL;
    for (int i = 0; i < set->count; i++) {
        idem_fx cosine = vec3_dot(set->manifolds[i].normal, normal);
        if (cosine > best_cosine) {
            best = &set->manifolds[i];
            best_cosine = cosine;
        }
    }
    return best;
}

static struct manifold *shallowest(struct manifold_set *set) {
    struct manifold *best = &set->manifolds[0];
    for (int i = 1; i < set->count; i++) {
        if (depth_of(&set->manifolds[i]) <= depth_of(best)) {
            best = &set->manifolds[i];
        }
    }
    return best;
}

void idm_manifold_set_add(struct manifold_set *set, const struct manifold *manifold) {
    CHECK(manifold->point_count >= 1 && manifold->point_count <= MANIFOLD_MAX_POINTS);
    struct manifold *alike = most_alike(set, manifold->normal);
    if (alike != NULL) {
        merge(set, alike, manifold);
    } else if (set->count < MAX_MANIFOLDS) {
        set->manifolds[set->count] = *manifold;
        part_ids(&set->manifolds[set->count++]);
    } else {
        struct manifold *weakest = shallowest(set);
        if (depth_of(manifold) > depth_of(weakest)) {
            *weakest = *manifold;
            part_ids(weakest);
        }
    }
}
