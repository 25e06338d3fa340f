// The walk over a frame's headers, against zstd's own.
#include "core/check.h"
#include "idem/random.h"
#include "replay/zstd_frame.h"

#include <criterion/criterion.h>
#include <zstd.h>

Test(zstd_frame, sizes_agree_with_zstd_and_no_cut_frame_has_any) {
    static unsigned char bytes[400000], frame[420000];
    const size_t sizes[] = {0, 1, 255, 256, 65791, 65792, sizeof bytes};
    idem_random random = idem_random_seeded(1);
    for (size_t i = 0; i < 3 * COUNT_OF(sizes); i++) {
        size_t size = sizes[i / 3];
        const unsigned masks[] = {0, 3, 255}; // blocks of one byte, packed blocks and raw ones
        for (size_t at = 0; at < size; at++) {
            bytes[at] = idem_random_next(&random) & masks[i % 3];
        }
        size_t packed =
            i % 2 ? ZSTD_compress(frame, sizeof frame, bytes, size, 1)
                  : idm_zstd_pack((struct span){bytes, size}, NULL, frame, size + size / 128 + 128, NULL);
        size_t frame_size;
        uint64_t content_size;
        cr_assert(idm_zstd_measure((struct span){frame, packed + 5}, &frame_size, &content_size));
        cr_assert(frame_size == packed && packed == ZSTD_findFrameCompressedSize(frame, packed + 5) &&
                  content_size == size);
        for (size_t cut = 0; cut < packed; cut += cut < 20 || cut + 9 > packed ? 1 : (packed - cut) / 2) {
            cr_assert_not(idm_zstd_measure((struct span){frame, cut}, &frame_size, &content_size));
        }
    }
}
