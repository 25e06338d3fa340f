// Cuts polygons into triangles by clipping ears, in exact integers so that every machine cuts alike.
#include "mesh_reader.h"

#include "core/vec3.h"

#include <stdlib.h>

struct corner {
    idem_vec3 position;
    uint32_t vertex;
    struct corner *previous, *next;
    bool may_be_ear; // a corner that is none stays so until a neighbour is clipped
};

// The axis along which a polygon shows the most area, and the sign of that area.
struct view {
    int axis, sign;
};

// Twice the signed area of a triangle, seen along an axis.
static wide area_along(int axis, const struct corner *a, const struct corner *b, const struct corner *c) {
    idem_vec3 u = vec3_sub(b->position, a->position), v = vec3_sub(c->position, a->position);
    int x = (axis + 1) % 3, y = (axis + 2) % 3;
    return wide_sub(wide_mul(vec3_at(u, x), vec3_at(v, y)), wide_mul(vec3_at(u, y), vec3_at(v, x)));
}

static struct view best_view(const struct corner *ring, size_t count) {
    struct view best = {0, 1};
    wide most = wide_from(0);
    for (int axis = 0; axis < 3; axis++) {
        wide sum = wide_from(0);
        for (size_t i = 2; i < count; i++) {
            wide area = area_along(axis, &ring[0], &ring[i - 1], &ring[i]);
            sum = wide_add(sum, wide_round_shift(area, 8)); // makes room for POLYGON_MAX_CORNERS of them
        }
        if (wide_less(most, wide_abs(sum))) {
            most = wide_abs(sum);
            best = (struct view){axis, wide_sign(sum)};
        }
    }
    return best;
}

// Positive where the three turn as the polygon does.
static int turn(struct view view, const struct corner *a, const struct corner *b, const struct corner *c) {
    return view.sign * wide_sign(area_along(view.axis, a, b, c));
}

static bool coincide(const struct corner *a, const struct corner *b) {
    return vec3_is_zero(vec3_sub(a->position, b->position));
}

// The bridge to a hole passes its ends twice, so corners at the ear's own places are not in its way.
static bool is_ear(struct view view, const struct corner *tip) {
    const struct corner *a = tip->previous, *c = tip->next;
    if (turn(view, a, tip, c) <= 0) {
        return false;
    }
    for (const struct corner *other = c->next; other != a; other = other->next) {
        if (turn(view, c, a, other) >= 0 && turn(view, a, tip, other) >= 0 &&
            turn(view, tip, c, other) >= 0 && !coincide(other, a) && !coincide(other, tip) &&
            !coincide(other, c)) {
            return false;
        }
    }
    return true;
}

// A polygon that crosses itself may have no ear, and then any corner serves.
static struct corner *find_ear(struct view view, struct corner *start, size_t count) {
    struct corner *tip = start;
    for (size_t i = 0; i < count; i++, tip = tip->next) {
        if (tip->may_be_ear && is_ear(view, tip)) {
            break;
        }
        tip->may_be_ear = false;
    }
    return tip;
}

void mesh_add_polygon(struct mesh_reader *reader, const uint32_t *corners, size_t count) {
    if (count == 3) {
        buffer_append(&reader->indices, corners, 3 * sizeof *corners);
        return;
    }
    const idem_vec3 *vertices = (const void *)reader->vertices.bytes;
    struct corner *ring = allocate_zeroed(count, sizeof *ring);
    for (size_t i = 0; i < count; i++) {
        ring[i] = (struct corner){vertices[corners[i]], corners[i], &ring[(i + count - 1) % count],
                                  &ring[(i + 1) % count], true};
    }
    struct view view = best_view(ring, count);
    struct corner *tip = &ring[1];
    for (size_t left = count; left >= 3; left--, tip = tip->next) {
        tip = find_ear(view, tip, left);
        uint32_t triangle[3] = {tip->previous->vertex, tip->vertex, tip->next->vertex};
        buffer_append(&reader->indices, triangle, sizeof triangle);
        tip->previous->next = tip->next;
        tip->next->previous = tip->previous;
        tip->previous->may_be_ear = tip->next->may_be_ear = true;
    }
    free(ring);
}
