// Builds and solves banded systems.
#include "dynamics/band.h"

#include <string.h>

#define FACTOR_BITS 46 // L is Q17.46: its errors are multiplied by the stiffest spring
#define LOAD_BITS 44   // loads are scaled to this, which leaves them room to add up
#define GUARD_BITS 6
#define MAX_ENTRY (INT64_C(1) << 61)
#define LEAST_PIVOT (FX_ONE / 16)

void idm_band_clear(struct band *band) {
    memset(band->rows, 0, (size_t)band->row_count * sizeof *band->rows);
}

ALWAYS_INLINE wide load_of(const struct band_row *row) {
    return wide_from_words(row->load[0], row->load[1]);
}

ALWAYS_INLINE void take_load(struct band_row *row, idem_fx force, idem_fx offset) {
    wide load = wide_sub(load_of(row), wide_mul(force, offset));
    row->load[0] = (uint64_t)wide_high(load);
    row->load[1] = wide_low(load);
}

ALWAYS_INLINE void add_entry(idem_fx *entry, idem_fx more) {
    *entry = fx_clamp(*entry + more, -MAX_ENTRY, MAX_ENTRY);
}

// The gradient is rounded before the stiffness multiplies it, so a stiff spring leaks nothing sideways.
void idm_band_add_spring(struct band *band, const struct band_span *span, idem_vec3 direction,
                         idem_fx stiffness, idem_fx offset) {
    struct band_row *rows = band->rows + (size_t)span->first * (size_t)band->dimensions;
    idem_fx gradient[BAND_MAX_WIDTH];
    int row = 0;
    for (int point = 0; point < span->count; point++) {
        for (int axis = 0; axis < band->dimensions; axis++, row++) {
            gradient[row] = fx_mul(vec3_at(direction, axis), span->weights[point]);
            if (gradient[row] == 0) {
                continue;
            }
            idem_fx force = fx_mul(gradient[row], stiffness);
            take_load(&rows[row], force, offset);
            for (int back = 0; back <= row; back++) {
                add_entry(&rows[row].entries[back], fx_mul(force, gradient[row - back]));
            }
        }
    }
}

void idm_band_add_springs(struct band *band, const struct band_span *span, idem_fx stiffness,
                          idem_vec3 offset) {
    size_t dimensions = (size_t)band->dimensions;
    for (size_t point = 0; point < (size_t)span->count; point++) {
        struct band_row *rows = band->rows + ((size_t)span->first + point) * dimensions;
        idem_fx force = fx_mul(span->weights[point], stiffness);
        for (size_t axis = 0; axis < dimensions; axis++) {
            take_load(&rows[axis], force, vec3_at(offset, (int)axis));
        }
        for (size_t back = 0; back <= point; back++) {
            idem_fx entry = fx_mul(force, span->weights[point - back]);
            for (size_t axis = 0; axis < dimensions; axis++) {
                add_entry(&rows[axis].entries[back * dimensions], entry);
            }
        }
    }
}

ALWAYS_INLINE int64_t bounded(wide value, int shift, int64_t limit) {
    return fx_clamp(wide_saturate(wide_round_shift(value, shift)), -limit, limit);
}

ALWAYS_INLINE int reach_of(const struct band *band, int rows_there) {
    return rows_there < band->width - 1 ? rows_there : band->width - 1;
}

// Leaves L in the entries, and the inverse of D.
static void factor_row(struct band_row *row, int reach) {
    idem_fx undivided[BAND_MAX_WIDTH];
    wide taken = wide_from(0);
    for (int back = reach; back > 0; back--) {
        const struct band_row *other = row - back;
        wide sum = wide_from(0);
        for (int further = back + 1; further <= reach; further++) {
            sum = wide_add(sum, wide_mul(undivided[further], other->entries[further - back]));
        }
        undivided[back] = row->entries[back] - bounded(sum, FACTOR_BITS, MAX_ENTRY);
        row->entries[back] =
            bounded(wide_mul(undivided[back], other->inverse), (int)other->shift - FACTOR_BITS, MAX_ENTRY);
        taken = wide_add(taken, wide_mul(undivided[back], row->entries[back]));
    }
    idem_fx pivot = fx_max(row->entries[0] - bounded(taken, FACTOR_BITS, MAX_ENTRY), LEAST_PIVOT);
    row->shift = bit_length((uint64_t)pivot) + 60;
    row->inverse = idm_wide_ratio(wide_shift_left(wide_from(1), (int)row->shift), wide_from(pivot), 0);
}

// By how many bits the loads must shrink.
static int scale_of_loads(const struct band *band) {
    uint64_t high = 0;
    uint64_t low = 0;
    for (int i = 0; i < band->row_count; i++) {
        wide size = wide_abs(load_of(&band->rows[i]));
        high |= (uint64_t)wide_high(size);
        low |= wide_low(size);
    }
    return (int)fx_clamp(wide_bit_length(wide_from_words(high, low)) - LOAD_BITS, 1, 80);
}

void idm_band_solve(struct band *band, idem_fx limit) {
    int scale = scale_of_loads(band);
    for (int i = 0; i < band->row_count; i++) {
        struct band_row *row = &band->rows[i];
        int reach = reach_of(band, i);
        factor_row(row, reach);
        wide sum = wide_from(0);
        for (int back = 1; back <= reach; back++) {
            sum = wide_add(sum, wide_mul(row->entries[back], row[-back].unknown));
        }
        row->unknown = bounded(load_of(row), scale, MAX_ENTRY) - bounded(sum, FACTOR_BITS, MAX_ENTRY);
    }
    for (int i = band->row_count - 1; i >= 0; i--) {
        struct band_row *row = &band->rows[i];
        wide sum = wide_from(0);
        for (int on = reach_of(band, band->row_count - 1 - i); on > 0; on--) {
            sum = wide_add(sum, wide_mul(row[on].entries[on], row[on].unknown));
        }
        int64_t own =
            bounded(wide_mul(row->unknown, row->inverse), (int)row->shift - scale - GUARD_BITS, MAX_ENTRY);
        row->unknown = fx_clamp(own - bounded(sum, FACTOR_BITS, MAX_ENTRY), -MAX_ENTRY, MAX_ENTRY);
    }
    for (int i = 0; i < band->row_count; i++) {
        band->rows[i].unknown = fx_clamp(fx_round_shift(band->rows[i].unknown, GUARD_BITS), -limit, limit);
    }
}
