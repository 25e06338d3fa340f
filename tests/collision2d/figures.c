// Random 2D shapes, each with a twin in double precision and plain ways to measure it.
#include "collision2d/figures.h"

#include <stdlib.h>

const int figure_kinds[FIGURE_KINDS] = {IDEM_BALL, IDEM_CAPSULE, IDEM_BOX, IDEM_HULL, GEOMETRY_FACET};

double figure_draw(uint64_t *seed, double low, double high) {
    *seed = *seed * 6364136223846793005U + 1442695040888963407U;
    return low + (high - low) * ldexp((double)(*seed >> 11), -53);
}

static double draw_length(uint64_t *seed, double size) {
    double share = figure_draw(seed, 0.2, 1);
    return size * (figure_draw(seed, 0, 1) < 0.5 ? ceil(share * 4) / 4 : share);
}

static void add_corner(struct twin *twin, idem_fx x, idem_fx y) {
    twin->corners[twin->count++] = (xy){real(x), real(y)};
}

void figure_block(struct figure *figure, double half_x, double half_y, double radius) {
    idem_vec2 half = fixed2(half_x, half_y);
    *figure = (struct figure){.twin.radius = real(fixed(radius))};
    add_corner(&figure->twin, half.x, half.y);
    add_corner(&figure->twin, -half.x, -half.y);
    if (half_x > 0) {
        figure->geometry = (struct geometry){.kind = IDEM_BOX, .half_extents = vec3_from2(half)};
        add_corner(&figure->twin, half.x, -half.y);
        add_corner(&figure->twin, -half.x, half.y);
    } else {
        figure->geometry = (struct geometry){
            .kind = half_y > 0 ? IDEM_CAPSULE : IDEM_BALL, .radius = fixed(radius), .half_length = half.y};
    }
}

void figure_hull(struct figure *figure, const idem_vec2 *points, int count) {
    idem_asset *hull = NULL;
    VERIFY(idem_hull2_create(points, count, NULL, &hull, NULL) == IDEM_OK, "no hull");
    *figure = (struct figure){.geometry = {.kind = IDEM_HULL, .asset = hull}};
    for (int i = 0; i < count; i++) {
        add_corner(&figure->twin, points[i].x, points[i].y);
    }
}

// A cloud, or a turned square whose sides are in pieces that only rounding puts out of line.
static void random_hull(struct figure *figure, double size, uint64_t *seed) {
    idem_vec2 points[FIGURE_CORNERS];
    bool square = figure_draw(seed, 0, 1) < 0.3;
    int count = square ? 16 : (int)figure_draw(seed, 3, 12);
    double angle = HALF_TURN / 12 * floor(figure_draw(seed, 1, 6));
    for (int i = 0; i < count; i++) {
        int side = i / 4;
        xy point = xy_turn((xy){size / 2, size * (i % 4 - 2) / 4}, angle + side * HALF_TURN / 2);
        if (!square) {
            point.x = figure_draw(seed, -size, size);
            point.y = figure_draw(seed, -size, size);
        }
        points[i] = fixed2(point.x, point.y);
    }
    figure_hull(figure, points, count);
}

void figure_random(struct figure *figure, int kind, double size, uint64_t *seed) {
    double first = draw_length(seed, size);
    double second = draw_length(seed, size);
    if (kind == IDEM_HULL) {
        random_hull(figure, size, seed);
    } else if (kind == GEOMETRY_FACET) {
        *figure = (struct figure){.geometry = {.kind = GEOMETRY_FACET, .corners = figure->ends}};
        figure->ends[0] = vec3_from2(fixed2(-first, second - size));
        figure->ends[1] = vec3_from2(fixed2(second, 0));
        add_corner(&figure->twin, figure->ends[0].x, figure->ends[0].y);
        add_corner(&figure->twin, figure->ends[1].x, figure->ends[1].y);
    } else {
        figure_block(figure, kind == IDEM_BOX ? first : 0, kind == IDEM_BALL ? 0 : second,
                     kind == IDEM_BOX ? 0 : first / 2);
    }
}

void figure_free(struct figure *figure) {
    idem_asset_release(figure->geometry.asset);
}

struct pose figure_pose(xy position, double angle) {
    return (struct pose){vec3_from2(fixed2(position.x, position.y)),
                         .rotation.planar = {fixed(cos(angle)), fixed(sin(angle))}};
}

struct manifold_set figure_collide(const struct geometry *a, const struct geometry *b, struct pose pose,
                                   double metre) {
    struct manifold_set set = {.dimensions = 2, .margin = fixed(MARGIN * metre), .slop = fixed(SLOP * metre)};
    idm_geometry2.collide(a, b, &pose, &set);
    return set;
}

double figure_least_separation(const struct manifold_set *set) {
    double least = INFINITY;
    for (int i = 0; i < set->count; i++) {
        for (int j = 0; j < set->manifolds[i].point_count; j++) {
            least = fmin(least, real(set->manifolds[i].points[j].separation));
        }
    }
    return least;
}

struct twin twin_at(const struct twin *twin, const struct pose *pose) {
    struct twin moved = *twin;
    xy x_axis = {real(pose->rotation.planar.cos), real(pose->rotation.planar.sin)};
    xy y_axis = {-x_axis.y, x_axis.x};
    for (int i = 0; i < twin->count; i++) {
        moved.corners[i] =
            xy_step(xy_step(xy_of(pose->position), x_axis, twin->corners[i].x), y_axis, twin->corners[i].y);
    }
    return moved;
}

static int by_x_then_y(const void *first, const void *second) {
    const xy *a = first;
    const xy *b = second;
    return a->x != b->x ? (a->x > b->x) - (a->x < b->x) : (a->y > b->y) - (a->y < b->y);
}

static bool turns_left(xy a, xy b, xy c) {
    return (b.x - a.x) * (c.y - a.y) > (b.y - a.y) * (c.x - a.x);
}

// Andrew's monotone chain. The last corner repeats the first.
static int outline_of(xy *points, int count, xy *ring) {
    qsort(points, count, sizeof *points, by_x_then_y);
    int size = 0;
    for (int pass = 0; pass < 2; pass++) {
        int start = size;
        for (int i = 0; i < count; i++) {
            xy point = points[pass == 0 ? i : count - 1 - i];
            while (size >= start + 2 && !turns_left(ring[size - 2], ring[size - 1], point)) {
                size--;
            }
            ring[size++] = point;
        }
    }
    return size;
}

// From the origin to the outline of the Minkowski difference.
double twin_distance(const struct twin *a, const struct twin *b) {
    xy points[FIGURE_CORNERS * FIGURE_CORNERS];
    xy ring[2 * FIGURE_CORNERS * FIGURE_CORNERS];
    for (int i = 0; i < a->count * b->count; i++) {
        points[i] = xy_step(a->corners[i / b->count], b->corners[i % b->count], -1);
    }
    int size = outline_of(points, a->count * b->count, ring);
    double nearest = INFINITY;
    bool inside = false;
    for (int i = 1; i < size; i++) {
        xy from = ring[i - 1];
        xy way = xy_step(ring[i], from, -1);
        double share = xy_dot(way, way) > 0 ? -xy_dot(from, way) / xy_dot(way, way) : 0;
        xy foot = xy_step(from, way, fmin(fmax(share, 0), 1));
        nearest = fmin(nearest, hypot(foot.x, foot.y));
        inside ^= (from.y > 0) != (ring[i].y > 0) && from.x - from.y * way.x / way.y > 0;
    }
    return (inside ? -nearest : nearest) - a->radius - b->radius;
}

double twin_distance_to(const struct twin *twin, xy point) {
    return twin_distance(twin, &(struct twin){1, {point}, 0});
}

double twin_gap_along(const struct twin *a, const struct twin *b, xy normal) {
    double least = INFINITY;
    for (int i = 0; i < a->count * b->count; i++) {
        least = fmin(least, xy_dot(xy_step(b->corners[i % b->count], a->corners[i / b->count], -1), normal));
    }
    return least / hypot(normal.x, normal.y) - a->radius - b->radius;
}
