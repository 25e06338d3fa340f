// Making hulls and chains, from points and from untrusted bytes.
#include "collision2d/figures.h"

#include <stdlib.h>
#include <string.h>

static void assert_refused(idem_status status, const idem_error *error, const char *words) {
    cr_assert_eq(status, IDEM_INVALID);
    cr_assert_not_null(strstr(error->message, words), "%s", error->message);
}

static bool holds(const idem_vec2 *points, size_t count, idem_vec2 point) {
    for (size_t i = 0; i < count; i++) {
        if (points[i].x == point.x && points[i].y == point.y) {
            return true;
        }
    }
    return false;
}

// The points are on a small grid, so there are many repeats and many in line.
Test(assets2, a_hull_is_the_same_strict_outline_from_any_order) {
    uint64_t seed = 11;
    for (int trial = 0; trial < 500; trial++) {
        idem_vec2 points[40];
        idem_vec2 shuffled[40];
        idem_fx unit = trial % 2 == 0 ? 1 : INT64_C(1) << 55;
        for (int i = 0; i < 40; i++) {
            points[i].x = lround(figure_draw(&seed, -4, 4)) * unit;
            points[i].y = lround(figure_draw(&seed, -4, 4)) * unit;
            shuffled[(i * 7 + trial) % 40] = points[i];
        }
        idem_asset *hull = NULL;
        idem_asset *again = NULL;
        cr_assert_eq(idem_hull2_create(points, 40, NULL, &hull, NULL), IDEM_OK);
        cr_assert_eq(idem_hull2_create(shuffled, 40, NULL, &again, NULL), IDEM_OK);
        cr_assert(idm_asset_equal(hull, again));
        size_t count = 0;
        const idem_vec2 *corners = idem_asset2_points(hull, &count);
        for (size_t i = 0; i < count; i++) {
            idem_vec2 side = vec2_sub(corners[(i + 1) % count], corners[i]);
            VERIFY(holds(points, 40, corners[i]), "a corner is not one of the points");
            VERIFY(wide_sign(vec2_cross_wide(side, vec2_sub(corners[(i + 2) % count], corners[i]))) > 0,
                   "turn");
            for (int j = 0; j < 40; j++) {
                VERIFY(wide_sign(vec2_cross_wide(side, vec2_sub(points[j], corners[i]))) >= 0, "left out");
            }
        }
        idem_asset_release(hull);
        idem_asset_release(again);
    }
}

Test(assets2, bad_hulls_are_refused_with_the_cause) {
    idem_asset *hull = NULL;
    idem_error error;
    idem_vec2 line[] = {{0, 0}, {2, 2}, {1, 1}, {1, 1}};
    idem_vec2 same[] = {{5, 5}, {5, 5}, {5, 5}};
    idem_vec2 huge[] = {{0, 0}, {1, 0}, {0, INT64_MIN}};
    assert_refused(idem_hull2_create(line, 4, NULL, &hull, &error), &error, "points all lie on one line");
    assert_refused(idem_hull2_create(same, 3, NULL, &hull, &error), &error, "points all lie on one line");
    assert_refused(idem_hull2_create(line, 2, NULL, &hull, &error), &error, "points are too few");
    assert_refused(idem_hull2_create(huge, 3, NULL, &hull, &error), &error, "points[2]");
    assert_refused(idem_hull2_create(NULL, 3, NULL, &hull, &error), &error, "points is null");
    assert_refused(idem_hull2_create(line, 3, NULL, NULL, &error), &error, "hull is null");

    idem_vec2 parabola[IDEM_HULL2_MAX_CORNERS + 1];
    for (int i = 0; i <= IDEM_HULL2_MAX_CORNERS; i++) {
        parabola[i] = fixed2(i, i * i);
    }
    assert_refused(idem_hull2_create(parabola, COUNT_OF(parabola), NULL, &hull, &error), &error,
                   "128 corners");
    cr_assert_null(hull);
    cr_assert_eq(idem_hull2_create(parabola, IDEM_HULL2_MAX_CORNERS, NULL, &hull, NULL), IDEM_OK);
    cr_assert_arr_eq(idem_asset2_points(hull, NULL), parabola, IDEM_HULL2_MAX_CORNERS * sizeof(idem_vec2));
    cr_assert_not(idem_chain_is_loop(hull));
    idem_asset_release(hull);
}

Test(assets2, bad_chains_are_refused_with_the_cause) {
    idem_asset *chain = NULL;
    idem_error error;
    idem_vec2 points[] = {{0, 0}, {1, 0}, {1, 1}, {0, 0}, {0, 0}};
    idem_vec2 huge[] = {{0, 0}, {FX_INT(1 << 25) + 1, 0}};
    assert_refused(idem_chain_create(points, 1, false, NULL, &chain, &error), &error, "count of points is 1");
    assert_refused(idem_chain_create(points, 2, true, NULL, &chain, &error), &error, "for a loop");
    assert_refused(idem_chain_create(points, SIZE_MAX, false, NULL, &chain, &error), &error, "to 1048577");
    assert_refused(idem_chain_create(points, 5, false, NULL, &chain, &error), &error, "points[4] repeats");
    assert_refused(idem_chain_create(points, 4, true, NULL, &chain, &error), &error, "closes itself");
    assert_refused(idem_chain_create(huge, 2, false, NULL, &chain, &error), &error, "points[1]");
    assert_refused(idem_chain_create(NULL, 2, false, NULL, &chain, &error), &error, "points is null");
    assert_refused(idem_chain_create(points, 2, false, NULL, NULL, &error), &error, "chain is null");
    cr_assert_null(chain);
    size_t count = 1;
    cr_assert(idem_asset2_points(NULL, &count) == NULL && count == 0);
}

static void note_part(void *context, const struct part *part) {
    cr_assert(part->geometry.kind == GEOMETRY_FACET && part->normal.y == FX_ONE);
    cr_assert_eq(part->geometry.corners[0].x, FX_INT(part->feature));
    *(uint64_t *)context = part->feature;
}

Test(assets2, the_longest_chain_finds_its_last_segment) {
    size_t count = IDEM_CHAIN_MAX_SEGMENTS + 1;
    idem_vec2 *points = calloc(count, sizeof *points);
    for (size_t i = 0; i < count; i++) {
        points[i].x = FX_INT(i);
    }
    idem_asset *asset = NULL;
    cr_assert_eq(idem_chain_create(points, count, false, NULL, &asset, NULL), IDEM_OK);
    cr_assert(memcmp(idem_asset2_points(asset, NULL), points, count * sizeof *points) == 0);
    cr_assert_not(idem_chain_is_loop(asset));
    free(points);

    struct geometry chain = {.kind = IDEM_CHAIN, .asset = asset};
    struct pose pose = figure_pose((xy){IDEM_CHAIN_MAX_SEGMENTS - 0.5, 0.25}, 0);
    struct box_cast cast = {{pose.position, pose.position}, {0, -FX_ONE, 0}, FX_ONE};
    uint64_t found = 0;
    idm_geometry2.visit_parts(&chain, &cast, note_part, &found);
    cr_assert_eq(found, IDEM_CHAIN_MAX_SEGMENTS - 1);
    struct geometry ball = {.kind = IDEM_BALL, .radius = FX_ONE / 4};
    struct manifold_set set = figure_collide(&chain, &ball, pose, 1);
    cr_assert(set.count == 1 && set.manifolds[0].feature == found);
    cr_assert_eq(idm_geometry2.bounds(&chain, &pose).high.x,
                 pose.position.x + FX_INT(IDEM_CHAIN_MAX_SEGMENTS));
    cr_assert_eq(idm_geometry2.reach(&chain, VEC3_ZERO), FX_INT(IDEM_CHAIN_MAX_SEGMENTS));
    idem_asset_release(asset);
}

static const idem_vec2 kite[] = {{0, 0}, {FX_ONE, -FX_ONE}, {3 * FX_ONE, 0}, {FX_ONE, FX_ONE}};

static idem_status make_kite(bool is_chain, const idem_allocator *allocator, idem_asset **asset) {
    return is_chain ? idem_chain_create(kite, 4, true, allocator, asset, NULL)
                    : idem_hull2_create(kite, 4, allocator, asset, NULL);
}

// Bytes either are refused, or are just what their own points would make, and can be collided with.
static bool loads(const struct asset_type *type, const unsigned char *bytes, size_t size) {
    idem_asset *asset = NULL;
    idem_status status = idm_asset_create(type, bytes, size, NULL, &asset, NULL);
    if (status != IDEM_OK) {
        VERIFY(status == IDEM_DAMAGED, "status %d", status);
        return false;
    }
    size_t count = 0;
    const idem_vec2 *points = idem_asset2_points(asset, &count);
    idem_asset *again = NULL;
    status = type == &idm_chain_asset
                 ? idem_chain_create(points, count, idem_chain_is_loop(asset), NULL, &again, NULL)
                 : idem_hull2_create(points, count, NULL, &again, NULL);
    VERIFY(status == IDEM_OK && idm_asset_equal(asset, again), "the bytes are not canonical");
    struct geometry geometry = {.kind = type->kind, .asset = asset};
    struct geometry box = {.kind = IDEM_BOX, .half_extents = {FX_ONE, FX_ONE, 0}};
    VERIFY(figure_collide(&geometry, &box, figure_pose((xy){1, 0}, 0.3), 1).count <= 4, "too many manifolds");
    idem_asset_release(asset);
    idem_asset_release(again);
    return true;
}

Test(assets2, damaged_bytes_are_refused_or_harmless) {
    for (int is_chain = 0; is_chain < 2; is_chain++) {
        idem_asset *asset = NULL;
        cr_assert_eq(make_kite(is_chain, NULL, &asset), IDEM_OK);
        unsigned char bytes[72];
        memcpy(bytes, asset->bytes, asset->size);
        for (size_t size = 0; size <= asset->size; size++) {
            cr_assert_eq(loads(asset->type, bytes, size), size == asset->size || size == asset->size - 16);
        }
        size_t refused = 0;
        for (size_t bit = 0; bit < 8 * asset->size; bit++) {
            bytes[bit / 8] ^= 1 << bit % 8;
            refused += !loads(asset->type, bytes, asset->size);
            bytes[bit / 8] ^= 1 << bit % 8;
        }
        cr_assert_geq(refused, 8 * 6); // the top six bits of each coordinate put it out of range
        idem_asset_release(asset);
    }
}
