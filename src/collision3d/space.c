// Directions of wide vectors, and the clipping of lines.
#include "collision3d/space.h"

#define KEPT_BITS 48

idem_vec3 idm_wide_direction(const struct wide_vec3 *v) {
    int bits = 0;
    for (int axis = 0; axis < 3; axis++) {
        bits = (int)fx_max(bits, wide_bit_length(v->at[axis]));
    }
    idem_fx narrow[3];
    for (int axis = 0; axis < 3; axis++) {
        narrow[axis] =
            bits > KEPT_BITS ? wide_narrow(v->at[axis], bits - KEPT_BITS) : wide_saturate(v->at[axis]);
    }
    return idem_vec3_normalize((idem_vec3){narrow[0], narrow[1], narrow[2]});
}

bool idm_stretch_clip(struct stretch *stretch, wide height, wide rise, idem_vec3 normal) {
    int starts = wide_sign(height), ends = wide_sign(wide_add(height, rise));
    if (starts > 0 && ends > 0) {
        return false;
    }
    if (starts >= 0 && wide_sign(rise) < 0) {
        int64_t enter = idm_wide_ratio(height, wide_negate(rise), SHARE_BITS);
        if (enter > stretch->enter) {
            stretch->enter = enter;
            stretch->normal = normal;
        }
    } else if (ends > 0) {
        stretch->leave = fx_min(stretch->leave, idm_wide_ratio(wide_negate(height), rise, SHARE_BITS));
    }
    return stretch->enter <= stretch->leave;
}

bool idm_stretch_clip_axis(struct stretch *stretch, int axis, idem_fx start, idem_fx travel, idem_fx low,
                           idem_fx high) {
    wide from = wide_from(start), rise = wide_from(travel);
    return idm_stretch_clip(stretch, wide_sub(from, wide_from(high)), rise, vec3_on_axis(axis, FX_ONE)) &&
           idm_stretch_clip(stretch, wide_sub(wide_from(low), from), wide_negate(rise),
                            vec3_on_axis(axis, -FX_ONE));
}

bool idm_stretch_clip_box(struct stretch *stretch, idem_vec3 origin, idem_vec3 translation,
                          struct bounds box) {
    for (int axis = 0; axis < 3; axis++) {
        if (!idm_stretch_clip_axis(stretch, axis, vec3_at(origin, axis), vec3_at(translation, axis),
                                   vec3_at(box.low, axis), vec3_at(box.high, axis))) {
            return false;
        }
    }
    return true;
}
