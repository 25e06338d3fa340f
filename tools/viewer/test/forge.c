// Copies a recording with the hash of one step altered and every checksum mended, so that only simulating it
// finds the fault. It follows docs/formats.md, on a little-endian machine.
// Usage: forge STEP <RECORDING >FORGERY
#define XXH_INLINE_ALL
#include <xxhash.h>
#include <zstd.h>

#include <stdint.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

enum {
    HEADER_SIZE = 32,
    HEAD_SIZE = 28,
    LINKED_SIZE = 20,
    ENTRY_HEAD_SIZE = 5,
    ENTRY_STEP = 2,
    ROOM = 1 << 20
};

static void require(int holds) {
    if (!holds) {
        (void)fputs("forge: the recording is not as expected\n", stderr);
        exit(EXIT_FAILURE);
    }
}

static uint32_t load(const unsigned char *bytes) {
    uint32_t number;
    memcpy(&number, bytes, sizeof number);
    return number;
}

static void alter(unsigned char *entries, size_t size, long *steps_left) {
    for (size_t at = 0; at < size; at += ENTRY_HEAD_SIZE + load(entries + at + 1)) {
        if (entries[at] == ENTRY_STEP && --*steps_left == 0) {
            entries[at + ENTRY_HEAD_SIZE] ^= 1;
        }
    }
}

// Returns the link for the next.
static uint64_t write_packet(unsigned char *head, const unsigned char *packed, uint32_t size, uint64_t link) {
    uint64_t checksum = XXH3_64bits(packed, size);
    memcpy(head + 8, &size, sizeof size);
    memcpy(head + 12, &checksum, sizeof checksum);
    memcpy(head + LINKED_SIZE, &link, sizeof link);
    link = XXH3_64bits(head, HEAD_SIZE);
    memcpy(head + LINKED_SIZE, &link, sizeof link);
    require(fwrite(head, HEAD_SIZE, 1, stdout) == 1 && fwrite(packed, size, 1, stdout) == 1);
    return link;
}

int main(int count, char **arguments) {
    static unsigned char head[HEADER_SIZE], packed[ROOM], entries[ROOM];
    require(count == 2 && fread(head, HEADER_SIZE, 1, stdin) == 1 &&
            fwrite(head, HEADER_SIZE, 1, stdout) == 1);
    long steps_left = strtol(arguments[1], NULL, 10);
    uint64_t link = XXH3_64bits(head, HEADER_SIZE);
    while (fread(head, HEAD_SIZE, 1, stdin) == 1) {
        require(load(head + 8) <= ROOM && fread(packed, load(head + 8), 1, stdin) == 1);
        size_t size = ZSTD_decompress(entries, ROOM, packed, load(head + 8));
        require(!ZSTD_isError(size));
        alter(entries, size, &steps_left);
        size = ZSTD_compress(packed, ROOM, entries, size, 1);
        require(!ZSTD_isError(size));
        link = write_packet(head, packed, (uint32_t)size, link);
    }
    require(steps_left <= 0);
    return EXIT_SUCCESS;
}
