// Finds the nearest point of an intersection of half-spaces, a plane at a time, as in Raimund Seidel's method
// for small linear programs: when the best point so far enters a plane, the new best lies on that plane.
#include "character/planes.h"

#define LEAST_SINE (FX_ONE >> 18) // planes at a smaller angle are parallel

struct projection {
    const struct plane *planes;
    idem_fx reach;
    idem_vec3 point;
};

// Moves the point along a unit vector, until it is on the plane.
static bool move_onto(struct projection *work, const struct plane *plane, idem_vec3 direction) {
    idem_fx rate = vec3_dot(plane->normal, direction);
    idem_fx distance = fx_div_sat(-vec3_dot(plane->normal, work->point) - plane->room, rate);
    if (fx_abs(rate) < LEAST_SINE || fx_abs(distance) > work->reach) {
        return false;
    }
    work->point = vec3_advance(work->point, direction, distance);
    return true;
}

// The point is on two planes. Once it has gone one way along their crease, it must not go back.
static bool follow_crease(struct projection *work, idem_vec3 crease, int count) {
    int way = 0;
    for (int i = 0; i < count; i++) {
        const struct plane *plane = &work->planes[i];
        if (enters_plane(plane, work->point)) {
            int its_way = vec3_dot(plane->normal, crease) < 0 ? -1 : 1;
            if (its_way == -way || !move_onto(work, plane, crease)) {
                return false;
            }
            way = its_way;
        }
    }
    return true;
}

// The point is on the plane of this index.
static bool follow_plane(struct projection *work, int index) {
    idem_vec3 normal = work->planes[index].normal;
    idem_vec3 start = work->point;
    for (int i = 0; i < index; i++) {
        const struct plane *plane = &work->planes[i];
        if (!enters_plane(plane, work->point)) {
            continue;
        }
        idem_vec3 across = vec3_across(plane->normal, normal);
        if (vec3_largest(across) < LEAST_SINE && vec3_dot(plane->normal, normal) > 0) {
            continue; // the same plane, but for rounding
        }
        across = idem_vec3_normalize(across);
        work->point = start;
        if (!move_onto(work, plane, across) || !follow_crease(work, vec3_cross(normal, across), i)) {
            return false;
        }
    }
    return true;
}

bool idm_keep_out_of_planes(const struct plane *planes, int count, idem_fx reach, idem_vec3 *displacement) {
    struct projection work = {planes, reach, *displacement};
    for (int i = 0; i < count; i++) {
        if (enters_plane(&planes[i], work.point)) {
            work.point = vec3_advance(*displacement, planes[i].normal,
                                      -vec3_dot(planes[i].normal, *displacement) - planes[i].room);
            if (!follow_plane(&work, i)) {
                return false;
            }
        }
    }
    *displacement = work.point;
    return true;
}
