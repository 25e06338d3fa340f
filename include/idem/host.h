// What a host supplies to a library that was built with IDEM_HOST_ZSTD, for a target that has no zstd.
// In WebAssembly they are imports of the module "idem_host".
#ifndef IDEM_HOST_H
#define IDEM_HOST_H

#include "base.h"

#ifdef __wasm__
#define IDEM_HOST(name) __attribute__((import_module("idem_host"), import_name(name)))
#else
#define IDEM_HOST(name)
#endif

IDEM_BEGIN_C

// Writes one zstd frame that states its content's size, and returns the frame's. 0 is reported as
// IDEM_OUT_OF_MEMORY. A host that only loads, replays and verifies may always return it.
IDEM_HOST("compress") size_t idem_host_compress(const void *bytes, size_t size, void *frame, size_t capacity);

// False unless the frame, which is untrusted, unpacks to exactly `size` bytes.
IDEM_HOST("decompress")
bool idem_host_decompress(const void *frame, size_t frame_size, void *bytes, size_t size);

IDEM_END_C
#endif
