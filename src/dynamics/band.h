// A symmetric banded system of equations, built from springs and solved directly by LDLᵀ.
//
// Its unknowns are the shifts of a chain of points, axis by axis. Each point has a mass of at least 1/8, and
// no spring is stiffer than MAX_STIFFNESS.
#ifndef IDEM_DYNAMICS_BAND_H
#define IDEM_DYNAMICS_BAND_H

#include "core/vec3.h"

#define BAND_MAX_WIDTH 7
#define MAX_STIFFNESS FX_INT(1 << 26)

struct band_row {
    idem_fx entries[BAND_MAX_WIDTH]; // the diagonal's, then those to its left
    uint64_t load[2];                // a wide, high word first
    int64_t inverse, shift;          // of the pivot
    idem_fx unknown;
};

struct band {
    struct band_row *rows;
    int dimensions, width; // a spring reaches fewer than `width` rows back
    int row_count;
};

void idm_band_clear(struct band *band);

// Consecutive points, and how much the shift of each counts: from -2 to 2.
struct band_span {
    int first, count;
    idem_fx weights[3];
};

// Adds a spring that wants offset + direction · Σ weight × shift to be zero.
void idm_band_add_spring(struct band *band, const struct band_span *span, idem_vec3 direction,
                         idem_fx stiffness, idem_fx offset);

// The same along every axis.
void idm_band_add_springs(struct band *band, const struct band_span *span, idem_fx stiffness,
                          idem_vec3 offset);

// Spoils the entries. No unknown exceeds `limit`, which is below 2^54 raw units.
void idm_band_solve(struct band *band, idem_fx limit);

static inline idem_vec3 band_shift(const struct band *band, int point) {
    const struct band_row *rows = band->rows + (size_t)point * (size_t)band->dimensions;
    return (idem_vec3){rows[0].unknown, rows[1].unknown, band->dimensions == 2 ? 0 : rows[2].unknown};
}

#endif
