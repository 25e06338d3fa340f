// The nearest point of a simplex, found from the signs of wide products alone: no tolerance and no division.
#include "collision3d/simplex.h"

// Some of a simplex's vertices, and the direction of their nearest point.
struct subset {
    unsigned members;
    idem_vec3 direction;
};

static struct subset nearest_of_edge(const struct simplex_vertex *vertices, int i, int j) {
    idem_vec3 from = vertices[i].at;
    idem_vec3 to = vertices[j].at;
    idem_vec3 span = vec3_sub(to, from);
    if (wide_sign(vec3_dot_wide(from, span)) >= 0) {
        return (struct subset){1U << i, direction_of(from)};
    }
    if (wide_sign(vec3_dot_wide(to, span)) <= 0) {
        return (struct subset){1U << j, direction_of(to)};
    }
    return (struct subset){1U << i | 1U << j, direction_across(span, direction_across(from, span))};
}

// How far the simplex reaches past a subset towards the origin: nowhere, if that has the nearest point.
static idem_fx overhang(const struct simplex_vertex *vertices, unsigned all, const struct subset *subset) {
    idem_vec3 base = vertices[lowest_bit(subset->members)].at;
    idem_fx most = 0;
    for (unsigned rest = all & ~subset->members; rest != 0; rest &= rest - 1) {
        most = fx_max(most, rough_height(subset->direction, vec3_sub(base, vertices[lowest_bit(rest)].at)));
    }
    return most;
}

// The best of a simplex's sides so far.
struct contest {
    unsigned all;
    idem_fx overhang;
    struct subset best;
};

// Returns whether nothing can be better.
static bool enter(struct contest *contest, const struct simplex_vertex *vertices, struct subset subset) {
    idem_fx over = overhang(vertices, contest->all, &subset);
    if (contest->best.members == 0 || over < contest->overhang) {
        contest->overhang = over;
        contest->best = subset;
    }
    return over == 0;
}

static idem_vec3 normal_of(const struct simplex_vertex *vertices, int i, int j, int k) {
    return direction_across(vec3_sub(vertices[j].at, vertices[i].at),
                            vec3_sub(vertices[k].at, vertices[i].at));
}

static struct subset nearest_of_triangle(const struct simplex_vertex *vertices, const int corners[3],
                                         idem_vec3 normal) {
    struct contest contest = {.all = 1U << corners[0] | 1U << corners[1] | 1U << corners[2]};
    for (int from = 2, to = 0; to < 3; from = to++) {
        idem_vec3 start = vertices[corners[from]].at;
        idem_vec3 turn = direction_across(start, vertices[corners[to]].at);
        bool outside = vec3_is_zero(normal) || wide_sign(vec3_dot_wide(turn, normal)) < 0;
        if (outside && enter(&contest, vertices, nearest_of_edge(vertices, corners[from], corners[to]))) {
            break;
        }
    }
    if (contest.best.members != 0) {
        return contest.best;
    }
    bool behind = wide_sign(vec3_dot_wide(normal, vertices[corners[0]].at)) < 0;
    return (struct subset){contest.all, behind ? vec3_negate(normal) : normal};
}

static struct subset nearest_of_tetrahedron(const struct simplex_vertex *vertices) {
    struct contest contest = {.all = 15};
    for (int opposite = 0; opposite < 3; opposite++) {
        int corners[3] = {(opposite + 1) % 3, (opposite + 2) % 3, 3};
        idem_vec3 normal = normal_of(vertices, corners[0], corners[1], 3);
        int inside = wide_sign(vec3_dot_wide(normal, vec3_sub(vertices[opposite].at, vertices[3].at)));
        int origin = -wide_sign(vec3_dot_wide(normal, vertices[3].at));
        bool outside = inside == 0 || origin == -inside;
        if (outside && enter(&contest, vertices, nearest_of_triangle(vertices, corners, normal))) {
            break;
        }
    }
    return contest.best.members != 0 ? contest.best : (struct subset){contest.all, VEC3_ZERO};
}

idem_vec3 idm_simplex_reduce(struct simplex *simplex) {
    struct simplex_vertex *vertices = simplex->vertices;
    struct subset subset;
    switch (simplex->count) {
    case 1:
        return direction_of(vertices[0].at);
    case 2:
        subset = nearest_of_edge(vertices, 0, 1);
        break;
    case 3:
        subset = nearest_of_triangle(vertices, (const int[]){0, 1, 2}, normal_of(vertices, 0, 1, 2));
        break;
    default:
        subset = nearest_of_tetrahedron(vertices);
    }
    simplex->count = 0;
    for (unsigned rest = subset.members; rest != 0; rest &= rest - 1) {
        vertices[simplex->count++] = vertices[lowest_bit(rest)];
    }
    return subset.direction;
}

static struct simplex_vertex between(const struct simplex_vertex *from, const struct simplex_vertex *to,
                                     int64_t share) {
    return (struct simplex_vertex){vec3_between(from->at, to->at, share),
                                   vec3_between(from->on_a, to->on_a, share)};
}

struct simplex_vertex idm_simplex_nearest(const struct simplex *simplex) {
    const struct simplex_vertex *vertices = simplex->vertices;
    CHECK(simplex->count >= 1 && simplex->count <= 3);
    if (simplex->count == 1) {
        return vertices[0];
    }
    struct simplex_vertex from = vertices[0];
    struct simplex_vertex to = vertices[1];
    if (simplex->count == 3) {
        // The segment through the point that is parallel to the first edge. Unlike three separate weights,
        // this cannot leave the triangle, however thin it is.
        idem_vec3 inward = direction_across(normal_of(vertices, 0, 1, 2), vec3_sub(to.at, from.at));
        int64_t share = share_of(wide_negate(vec3_dot_wide(inward, from.at)),
                                 wide_abs(vec3_dot_wide(inward, vec3_sub(vertices[2].at, from.at))));
        from = between(&from, &vertices[2], share);
        to = between(&to, &vertices[2], share);
    }
    idem_vec3 span = vec3_sub(to.at, from.at);
    return between(&from, &to,
                   share_of(wide_negate(vec3_dot_wide(from.at, span)), vec3_dot_wide(span, span)));
}
