// A 3D field against a convex shape.
#include "collision3d/collision3d.h"
#include "collision3d/convex.h"
#include "core/scramble.h"
#include "terrain/field_patches.h"

#define RIM_POINTS 8 // of a cylinder's cap, that do not move on it
#define FIRST_EDGE_ID 256

struct convex_meeting {
    const struct sdf *field;
    struct convex convex;
    const struct hull *hull; // of a box too; null for round shapes
    struct field_patches patches;
};

static void add_touch(void *context, const struct field_touch *touch) {
    idm_patches_add(&((struct convex_meeting *)context)->patches, touch);
}

// A ball that is `raised` above its true place finds every face of a crease. Returns whether it touches.
static bool add_ball(struct convex_meeting *meeting, idem_vec3 centre, idem_fx radius, idem_vec3 raised,
                     uint32_t id) {
    const struct manifold_set *set = meeting->patches.set;
    struct manifold_set found = {
        .dimensions = 3, .margin = set->margin + vec3_length(raised), .slop = set->slop, .lead = set->lead};
    idm_field_collide_ball(meeting->field, vec3_add(centre, raised), radius, id, &found);
    for (int i = 0; i < found.count; i++) {
        struct field_touch touch = {found.manifolds[i].normal, found.manifolds[i].points[0],
                                    found.manifolds[i].feature};
        touch.point.separation -= vec3_dot(touch.normal, raised);
        touch.point.on_a = vec3_advance(centre, touch.normal, -radius - touch.point.separation);
        if (touch.point.separation <= set->margin) {
            add_touch(meeting, &touch);
        }
    }
    return found.count > 0;
}

static void add_point(struct convex_meeting *meeting, idem_vec3 point, uint32_t id) {
    const struct manifold_set *set = meeting->patches.set;
    struct field_touch touch;
    if (!idm_field_touch_point(meeting->field, point, set, id, &touch)) {
        return;
    }
    idem_vec3 raised = vec3_scale(touch.normal, fx_max(set->slop / 2 - touch.point.separation, 0));
    if (touch.point.separation < -set->margin || !add_ball(meeting, point, 0, raised, id)) {
        add_touch(meeting, &touch);
    }
}

static void add_line(struct convex_meeting *meeting, struct field_line line) {
    idm_field_touch_line(meeting->field, &line, meeting->patches.set, add_touch, meeting);
}

static void meet_polyhedron(struct convex_meeting *meeting) {
    const struct hull *hull = meeting->hull;
    idem_vec3 corners[HULL3_MAX_VERTICES];
    for (int i = 0; i < hull->vertex_count; i++) {
        corners[i] = convex_place(&meeting->convex, hull->vertices[i]);
        add_point(meeting, corners[i], (uint32_t)i);
    }
    for (int i = 0; i < hull->edge_count; i++) {
        const uint8_t *ends = hull->edges[i].vertices;
        add_line(meeting, (struct field_line){corners[ends[0]], corners[ends[1]], 0,
                                              FIRST_EDGE_ID + (uint32_t)i, NULL});
    }
}

// ---- Cylinders

static idem_vec3 rim_point(const struct convex *cylinder, idem_fx y, idem_vec3 toward) {
    idem_vec3 own =
        vec3_scale(idem_vec3_normalize((idem_vec3){toward.x, 0, toward.z}), cylinder->half_extents.x);
    own.y = y;
    return convex_place(cylinder, own);
}

// Follows the rim downhill from one of its points. Returns the direction of the lowest, in its own frame.
static idem_vec3 descend_rim(const struct convex_meeting *meeting, idem_fx y, idem_vec3 toward) {
    const struct convex *cylinder = &meeting->convex;
    idem_vec3 ends[2] = {{toward.x - toward.z, 0, toward.z + toward.x},
                         {toward.x + toward.z, 0, toward.z - toward.x}};
    for (int i = 0; i < 12; i++) {
        idem_vec3 normal =
            convex_unturn(cylinder, idm_field_probe_ahead(meeting->field, rim_point(cylinder, y, toward),
                                                          meeting->patches.set->lead)
                                        .normal);
        idem_vec3 downhill = idem_vec3_normalize((idem_vec3){-normal.x, 0, -normal.z});
        toward = idem_vec3_normalize(toward);
        if (vec3_largest(vec3_sub(downhill, toward)) <= FX_ONE >> 14) {
            break;
        }
        ends[vec3_cross(toward, downhill).y < 0] = toward;
        bool is_between = vec3_cross(ends[0], downhill).y > 0 && vec3_cross(downhill, ends[1]).y > 0;
        toward = is_between && i < 3 ? downhill
                                     : vec3_add(idem_vec3_normalize(ends[0]), idem_vec3_normalize(ends[1]));
    }
    return toward;
}

static void meet_rim(struct convex_meeting *meeting, int cap) {
    static const int8_t ways[RIM_POINTS][2] = {{1, 0},  {1, 1},   {0, 1},  {-1, 1},
                                               {-1, 0}, {-1, -1}, {0, -1}, {1, -1}};
    const struct convex *cylinder = &meeting->convex;
    idem_fx y = cap == 0 ? cylinder->half_extents.y : -cylinder->half_extents.y;
    idem_vec3 towards[RIM_POINTS];
    idem_fx levels[RIM_POINTS];
    idem_vec3 centre = convex_place(cylinder, (idem_vec3){0, y, 0});
    for (int i = 0; i < RIM_POINTS; i++) {
        towards[i] = (idem_vec3){FX_INT(ways[i][0]), 0, FX_INT(ways[i][1])};
        levels[i] = idm_field_level(meeting->field, rim_point(cylinder, y, towards[i]));
    }
    for (int i = 0; i < RIM_POINTS; i++) {
        uint32_t id = (uint32_t)(2 * RIM_POINTS * cap + i);
        idem_vec3 point = rim_point(cylinder, y, towards[i]);
        add_line(meeting, (struct field_line){point, rim_point(cylinder, y, towards[(i + 1) % RIM_POINTS]), 0,
                                              FIRST_EDGE_ID + id, &centre});
        struct field_touch touch;
        if (idm_field_touch_point(meeting->field, point, meeting->patches.set, id, &touch) &&
            fx_abs(vec3_dot(touch.normal, cylinder->axes.y)) > FX_RATIO(7, 10)) {
            add_touch(meeting, &touch); // it stands on the cap
        }
        if (levels[i] <= levels[(i + 1) % RIM_POINTS] &&
            levels[i] < levels[(i + RIM_POINTS - 1) % RIM_POINTS] &&
            !idm_field_is_clear(meeting->field, point,
                                cylinder->half_extents.x + meeting->patches.set->margin)) {
            add_point(meeting, rim_point(cylinder, y, descend_rim(meeting, y, towards[i])),
                      id - (uint32_t)i + RIM_POINTS);
        }
    }
}

static void meet_round(struct convex_meeting *meeting) {
    struct segment spine = convex_spine(&meeting->convex);
    for (int end = 0; end < 2; end++) {
        if (meeting->convex.kind == IDEM_CYLINDER) {
            meet_rim(meeting, end);
        } else {
            add_ball(meeting, end == 0 ? spine.from : spine.to, spine.radius, VEC3_ZERO, (uint32_t)end);
        }
    }
    add_line(meeting, (struct field_line){spine.from, spine.to, spine.radius, FIRST_EDGE_ID - 1, NULL});
}

// ---- The field's vertices

// From the shape to a point, in the shape's frame. Beside a polyhedron's edges the distance is understated.
static struct separation own_separation(const struct convex_meeting *meeting, idem_vec3 point,
                                        idem_fx limit) {
    const struct hull *hull = meeting->hull;
    struct separation best = {-IDEM_FX_MAX, VEC3_ZERO, VEC3_ZERO};
    for (int i = 0; hull && i < hull->face_count && best.distance <= limit; i++) {
        idem_fx distance = vec3_dot(hull->faces[i].normal, point) - hull->faces[i].offset;
        if (distance > best.distance) {
            best = (struct separation){distance, hull->faces[i].normal, VEC3_ZERO};
        }
    }
    if (hull) {
        return best;
    }
    const struct convex *convex = &meeting->convex;
    idem_fx beyond = fx_abs(point.y) - convex->half_extents.y;
    best.normal = idem_vec3_normalize((idem_vec3){point.x, 0, point.z});
    best.distance = vec3_dot(best.normal, point) - convex->radius - convex->half_extents.x;
    if (beyond - convex->radius > best.distance) {
        best =
            (struct separation){beyond - convex->radius, {0, point.y < 0 ? -FX_ONE : FX_ONE, 0}, VEC3_ZERO};
    }
    return best;
}

static bool is_near_shape(void *context, const struct bounds *bounds) {
    const struct convex_meeting *meeting = context;
    idem_vec3 half = vec3_scale(vec3_sub(bounds->high, bounds->low), FX_ONE / 2);
    idem_fx reach = vec3_length(half) + meeting->patches.set->margin;
    idem_vec3 centre = convex_unplace(&meeting->convex, vec3_add(bounds->low, half));
    return own_separation(meeting, centre, reach).distance <= reach;
}

// A round side may lie across a sharp edge of the surface, between two of its vertices.
static void meet_ridges(void *context, const struct part *part) {
    struct convex_meeting *meeting = context;
    struct segment spine = convex_spine(&meeting->convex);
    for (int i = 0; i < 3; i++) {
        struct segment edge = {part->geometry.corners[i], part->geometry.corners[(i + 1) % 3], 0};
        idem_vec3 point, on_spine;
        idm_segments_nearest(&edge, &spine, &point, &on_spine);
        idem_vec3 own = convex_unplace(&meeting->convex, point);
        struct separation side = own_separation(meeting, own, 0);
        idem_vec3 direction = vec3_negate(convex_turn(&meeting->convex, side.normal));
        idem_fx gap = side.distance;
        if (gap > meeting->patches.set->margin || is_smooth(direction, part->normal) || side.normal.y != 0 ||
            fx_abs(own.y) >= meeting->convex.half_extents.y) {
            continue;
        }
        uint32_t id = (uint32_t)scramble(part->feature, (uint64_t)i + 3);
        idm_patches_add_vertex(&meeting->patches,
                               &(struct field_touch){direction, {point, gap, id}, part->feature},
                               idm_point_role(meeting->field, point, part->normal, direction), false);
    }
}

// Whether the field bends so much along the cell's diagonals that it may have a sharp edge.
static bool is_creased(const struct field_cell *cell) {
    int64_t least = INT64_MAX, most = INT64_MIN;
    for (int i = 0; i < 4; i++) {
        least = fx_min(least, (int64_t)cell->corners[i] + cell->corners[7 - i]);
        most = fx_max(most, (int64_t)cell->corners[i] + cell->corners[7 - i]);
    }
    return most - least > SAMPLE_CELL / 8;
}

static void meet_vertices(void *context, const struct field_cell *cell) {
    struct convex_meeting *meeting = context;
    const struct convex *convex = &meeting->convex;
    if (!meeting->hull && is_creased(cell)) {
        const int32_t *at = cell->at;
        idm_field_visit_parts(meeting->field,
                              (struct cell_box){{at[0], at[1], at[2]}, {at[0] + 1, at[1] + 1, at[2] + 1}},
                              meet_ridges, meeting);
    }
    struct field_vertex vertices[3];
    for (int i = idm_cell_vertices(meeting->field, cell, vertices); i-- > 0;) {
        idem_vec3 own = convex_unplace(convex, vertices[i].point);
        struct separation separation = own_separation(meeting, own, meeting->patches.set->margin);
        if (separation.distance > meeting->patches.set->margin ||
            (convex->kind == IDEM_CAPSULE && fx_abs(own.y) > convex->half_extents.y)) {
            continue;
        }
        idem_vec3 direction = vec3_negate(convex_turn(convex, separation.normal));
        struct field_touch touch =
            idm_vertex_touch(meeting->field, &vertices[i], direction, separation.distance);
        idm_patches_add_vertex(&meeting->patches, &touch,
                               idm_vertex_role(meeting->field, &vertices[i], direction),
                               meeting->hull || separation.normal.y != 0);
    }
}

void idm_field3_collide(const struct geometry *terrain, const struct geometry *convex,
                        const struct pose *pose, struct manifold_set *set) {
    const struct sdf *field = field_of(terrain->asset);
    if (vec3_largest(pose->position) > FAR_APART) {
        return;
    }
    if (convex->kind == IDEM_BALL) {
        idm_field_collide_ball(field, pose->position, convex->radius, 0, set);
        return;
    }
    struct cell_box cells = idm_field_cells_in(
        field, field_bounds_around(field, idm_geometry3.bounds(convex, pose), set->margin));
    if (cell_box_is_empty(&cells)) {
        return;
    }
    struct box_hull storage;
    struct convex_meeting meeting;
    meeting.field = field;
    meeting.hull =
        convex->kind == IDEM_BOX || convex->kind == IDEM_HULL ? idm_polyhedron(convex, &storage) : NULL;
    convex_init(&meeting.convex, convex, pose);
    idm_patches_begin(&meeting.patches, set);
    (meeting.hull ? meet_polyhedron : meet_round)(&meeting);
    idm_field_search(field, cells, &(struct field_search){meet_vertices, is_near_shape, &meeting, VEC3_ZERO});
    idm_patches_end(&meeting.patches);
}
