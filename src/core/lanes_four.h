// Gathering and scattering, for sets of four lanes that have a transpose.
#ifndef IDEM_CORE_LANES_FOUR_H
#define IDEM_CORE_LANES_FOUR_H

ALWAYS_INLINE void lanes_gather(const int32_t *base, const uint32_t *offsets, lane words[4]) {
    lane rows[4] = {lane_load(base + offsets[0]), lane_load(base + offsets[1]), lane_load(base + offsets[2]),
                    lane_load(base + offsets[3])};
    transpose(rows, words);
}

ALWAYS_INLINE void lanes_scatter(int32_t *base, const uint32_t *offsets, const lane words[4]) {
    lane rows[4];
    transpose(words, rows);
    for (int i = 0; i < 4; i++) {
        lane_store(base + offsets[i], rows[i]);
    }
}

#endif
