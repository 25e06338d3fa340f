// The contacts of voxels. Open faces in one plane are merged into rectangles, so that flat ground costs a
// triangle or two however many cells a body covers.
#include "collision3d/triangle_contacts.h"
#include "terrain/grid_geometry.h"

// One layer of a window, as seen from one face. Rows and bits count from the window's outer corner.
struct layer {
    const struct window *window;
    int face, bit_axis, row_axis;
    int32_t level;               // the coordinate of its cells
    uint64_t open[WINDOW_SIDE3]; // faces that no rectangle has taken yet
    // Where the cell and the one over it are empty: a face beside it has a ridge.
    uint64_t drops[WINDOW_SIDE3];
};

// Each of its sides is a ridge all along, or nowhere.
struct rectangle {
    int face;
    idem_fx low[3], high[3];
    bool ridges[6]; // by the face that the side looks towards
};

static void meet_triangle(struct triangle_contacts *contacts, const struct rectangle *rectangle,
                          const idem_vec3 corners[3], const int edge_faces[3]) {
    // The corners run counter-clockwise for a face that looks up its axis.
    bool is_flipped = (rectangle->face & 1) == 0;
    // The feature only salts the points' ids, and one for the whole plane lets them last as a body slides.
    uint64_t plane = (uint64_t)rectangle->low[rectangle->face / 2] * 6 + (uint64_t)rectangle->face;
    struct triangle triangle = {
        {corners[0], corners[1 + is_flipped], corners[2 - is_flipped]}, face_normal(rectangle->face), plane};
    if (!idm_triangle_is_near(contacts, &triangle)) {
        return;
    }
    struct triangle_edge edges[3];
    for (int i = 0; i < 3; i++) {
        int towards = edge_faces[is_flipped ? 2 - i : i];
        edges[i] = rectangle->ridges[towards] ? (struct triangle_edge){EDGE_CONVEX, face_normal(towards)}
                                              : (struct triangle_edge){EDGE_FLAT, triangle.normal};
    }
    idm_collide_triangle(contacts, &triangle, edges);
}

static bool spans(const struct rectangle *rectangle, const struct bounds *bounds, int axis) {
    return rectangle->low[axis] <= vec3_at(bounds->low, axis) &&
           vec3_at(bounds->high, axis) <= rectangle->high[axis];
}

static void meet_rectangle(struct triangle_contacts *contacts, const struct rectangle *rectangle) {
    int flat = rectangle->face; // no side looks that way
    int u = (flat / 2 + 1) % 3;
    int v = (flat / 2 + 2) % 3;
    idem_vec3 low = vec3_of(rectangle->low);
    idem_vec3 high = vec3_of(rectangle->high);
    idem_vec3 along_u = vec3_on_axis(u, rectangle->high[u] - rectangle->low[u]);
    idem_vec3 along_v = vec3_on_axis(v, rectangle->high[v] - rectangle->low[v]);
    idem_vec3 end_u = vec3_add(low, along_u);
    idem_vec3 end_v = vec3_add(low, along_v);
    if (spans(rectangle, &contacts->bounds, u) && spans(rectangle, &contacts->bounds, v)) {
        // No side is in reach, so one triangle around it will do.
        meet_triangle(contacts, rectangle,
                      (idem_vec3[]){low, vec3_add(end_u, along_u), vec3_add(end_v, along_v)},
                      (int[]){flat, flat, flat});
    } else {
        meet_triangle(contacts, rectangle, (idem_vec3[]){low, end_u, high}, (int[]){2 * v, 2 * u + 1, flat});
        meet_triangle(contacts, rectangle, (idem_vec3[]){low, high, end_v}, (int[]){flat, 2 * v + 1, 2 * u});
    }
}

// The bits that equal the one at `first`.
static uint64_t alike(uint64_t bits, uint32_t first) {
    return bits >> first & 1 ? bits : ~bits;
}

// Takes the rectangle that grows from the first open face of a row: along the row, then over the next ones.
static struct rectangle take_rectangle(struct layer *layer, int32_t row) {
    uint64_t *open = layer->open;
    const uint64_t *drops = layer->drops;
    uint32_t first = lowest_bit(open[row]);
    uint64_t fitting = open[row] & alike(drops[row - 1], first) & alike(drops[row + 1], first);
    uint32_t length = lowest_bit(~(fitting >> first));
    uint64_t run = ((UINT64_C(1) << length) - 1) << first;
    uint64_t ends = (run << 1 | run >> 1) & ~run;
    int32_t end = row;
    do {
        open[end++] &= ~run;
    } while ((open[end] & run) == run && ((drops[end] ^ drops[row]) & ends) == 0 &&
             (alike(drops[end + 1], first) & run) == run);

    const int32_t *corner = layer->window->outer.low;
    idem_fx size = layer->window->grid->cell_size;
    int across = layer->bit_axis, along = layer->row_axis, axis = layer->face / 2;
    struct rectangle rectangle = {.face = layer->face};
    rectangle.low[axis] = rectangle.high[axis] = (layer->level + (layer->face & 1)) * size;
    rectangle.low[across] = (corner[across] + (int32_t)first) * size;
    rectangle.high[across] = rectangle.low[across] + (int32_t)length * size;
    rectangle.low[along] = (corner[along] + row) * size;
    rectangle.high[along] = (corner[along] + end) * size;
    rectangle.ridges[2 * across] = drops[row] >> (first - 1) & 1;
    rectangle.ridges[2 * across + 1] = drops[row] >> (first + length) & 1;
    rectangle.ridges[2 * along] = drops[row - 1] >> first & 1;
    rectangle.ridges[2 * along + 1] = drops[end] >> first & 1;
    return rectangle;
}

static uint64_t solid_in_row(const struct layer *layer, int32_t level, int32_t row) {
    const struct window *window = layer->window;
    const struct cell_box *outer = &window->outer;
    if (layer->bit_axis == 0) {
        return layer->row_axis == 1 ? window_row(window, outer->low[1] + row, level)
                                    : window_row(window, level, outer->low[2] + row);
    }
    uint64_t bits = 0;
    for (int32_t y = outer->high[1]; y-- > outer->low[1];) {
        bits = bits << 1 | (window_row(window, y, outer->low[2] + row) >> (level - outer->low[0]) & 1);
    }
    return bits;
}

static void meet_layer(struct triangle_contacts *contacts, const struct window *window, int face,
                       int32_t level) {
    struct layer layer = {window, face, face / 2 == 0 ? 1 : 0, face / 2 == 2 ? 1 : 2, level, {0}, {0}};
    int32_t last = cell_box_side(&window->box, layer.row_axis);
    uint64_t inside = (UINT64_C(2) << cell_box_side(&window->box, layer.bit_axis)) - 2;
    for (int32_t row = 0; row <= last + 1; row++) {
        uint64_t solid = solid_in_row(&layer, level, row);
        uint64_t over = solid_in_row(&layer, level + face_sign(face), row);
        layer.open[row] = row >= 1 && row <= last ? solid & ~over & inside : 0;
        layer.drops[row] = ~(solid | over);
    }
    for (int32_t row = 1; row <= last; row++) {
        while (layer.open[row] != 0) {
            struct rectangle rectangle = take_rectangle(&layer, row);
            meet_rectangle(contacts, &rectangle);
        }
    }
}

// For each face, a bit for each layer in which it is open somewhere.
static void find_open_layers(const struct window *window, uint64_t layers[6]) {
    const struct cell_box *box = &window->box;
    for (int32_t z = box->low[2]; z < box->high[2]; z++) {
        for (int32_t y = box->low[1]; y < box->high[1]; y++) {
            if (window_row(window, y, z) == 0) {
                continue;
            }
            for (int up = 0; up < 2; up++) {
                layers[up] |= window_open_row(window, y, z, up);
                layers[2 + up] |= (uint64_t)(window_open_row(window, y, z, 2 + up) != 0)
                                  << (y - window->outer.low[1]);
                layers[4 + up] |= (uint64_t)(window_open_row(window, y, z, 4 + up) != 0)
                                  << (z - window->outer.low[2]);
            }
        }
    }
}

static void meet_window(void *context, const struct window *window) {
    struct triangle_contacts *contacts = context;
    uint64_t layers[6] = {0};
    find_open_layers(window, layers);
    for (int face = 0; face < 6; face++) {
        for (uint64_t left = layers[face]; left != 0; left &= left - 1) {
            int32_t level = window->outer.low[face / 2] + (int32_t)lowest_bit(left);
            idem_fx plane = (level + (face & 1)) * window->grid->cell_size;
            if (face_sign(face) * (vec3_at(contacts->centre, face / 2) - plane) >= 0) {
                meet_layer(contacts, window, face, level);
            }
        }
    }
}

void idm_voxels_collide(const struct geometry *terrain, const struct geometry *convex,
                        const struct pose *convex_in_terrain, struct manifold_set *set) {
    if (vec3_largest(convex_in_terrain->position) > FAR_APART) {
        return;
    }
    const struct grid *grid = grid_of(terrain->asset);
    struct triangle_contacts contacts;
    idm_triangle_contacts_begin(&contacts, convex, convex_in_terrain, false, set);
    idm_visit_windows(grid, &contacts.bounds, meet_window, &contacts);
    idm_triangle_contacts_end(&contacts);
    idm_grid_label_contacts(grid, set);
}
