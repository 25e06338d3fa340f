// What the fuzz targets share. It includes neither the library's own headers nor the tool's, since each has a
// `struct buffer`.
#ifndef IDEM_FUZZ_H
#define IDEM_FUZZ_H

#include <idem.h>
#include <stdlib.h>
#include <string.h>

// From malloc, unless a comment says that they are lent. All zero is empty.
struct bytes {
    unsigned char *data;
    size_t size;
};

struct fuzz_target {
    const char *name;
    void (*run)(struct bytes input); // the input is lent
    void (*mutate)(struct bytes *input, idem_random *random);
    void (*cross)(struct bytes *input, struct bytes other, idem_random *random); // may be null
    bool forges_states;
};

extern const struct fuzz_target snapshot_target, delta_target, container_target, commands_target,
    recording_target, run_target, packet_target, text_target, scene_target, mesh_target, vox_target;

// ---- main.c

// Ends the program in such a way that libFuzzer keeps the input.
_Noreturn void finding(const char *what, const char *detail);

#define EXPECT(condition, detail) ((condition) ? (void)0 : finding(#condition, detail))
#define EXPECT_OK(call) EXPECT((call) == IDEM_OK, "")

// A refusal must say why. Returns whether the status is IDEM_OK.
bool accepted(idem_status status, const idem_error *error);

// Writes a file in a folder of this process's own, and returns its path, which lasts until the next call.
const char *scratch_file(const char *name, struct bytes contents);

void add_seed(const struct fuzz_target *target, struct bytes seed); // the seed is lent

// ---- bytes.c

static inline struct bytes lend(const void *data, size_t size) {
    return (struct bytes){(unsigned char *)data, size};
}

static inline struct bytes lend_text(const char *text) {
    return lend(text, strlen(text));
}

static inline struct bytes bytes_from(struct bytes bytes, size_t offset) {
    return offset < bytes.size ? lend(bytes.data + offset, bytes.size - offset) : lend("", 0);
}

static inline size_t below(idem_random *random, size_t bound) {
    return bound > 0 ? (size_t)idem_random_below(random, bound) : 0;
}

static inline bool one_in(idem_random *random, size_t odds) {
    return below(random, odds) == 0;
}

// Puts `with`, which may be a part of the same bytes, in place of `size` of them.
void replace_bytes(struct bytes *bytes, size_t at, size_t size, struct bytes with);
void append(struct bytes *bytes, struct bytes more);
void append_number(struct bytes *bytes, uint64_t number, size_t size);
struct bytes copy_of(struct bytes bytes);
bool has_bytes(struct bytes bytes, struct bytes part);
idem_writer writer_to(struct bytes *bytes);

// Several targets take a run of entries as recordings have them: a byte for the kind, a u32 size and a body.
struct piece {
    unsigned kind;
    struct bytes body; // lent
};

bool take_piece(struct bytes *rest, struct piece *piece);
void append_piece(struct bytes *bytes, unsigned kind, struct bytes body);

// ---- sealing.c: from plain contents, which the fuzzer changes, to files with good checksums, and back

enum { END_OF_PACKET = 255 }; // a kind of entry that readers pass over

struct bytes seal_state(idem_file_kind kind, struct bytes content);
struct bytes seal_entries(idem_file_kind kind, struct bytes entries);
struct bytes unseal_packets(struct bytes packets); // what follows a header
struct bytes image_of(const idem_world *world);
idem_world *world_of(struct bytes image, const idem_allocator *allocator); // null if it is refused

// ---- Mutators

void mutate_bytes(struct bytes *input, idem_random *random);
void mutate_word(struct bytes bytes, idem_random *random); // in place
void mutate_image(struct bytes *image, idem_random *random);
void mutate_entries(struct bytes *entries, idem_random *random);
void cross_entries(struct bytes *entries, struct bytes other, idem_random *random);
void mutate_text(struct bytes *text, idem_random *random);
void cross_json(struct bytes *text, struct bytes other, idem_random *random);

// ---- exercise.c

// Queries, edits, steps and saves a world. The choices follow from its hash.
void exercise(idem_world *world);

// What a world saves must load, with the same hash. Returns the loaded one.
idem_world *reload(idem_world *world);

// Traces a world and walks its characters as `idem run` does, by blocks that may be forged (target_files.c).
void treat_as_the_tool_does(idem_world *world);

// ---- tally_game.c: a game with no bodies, since its readers spend their time elsewhere

enum { TALLY_INPUT_SIZE = 2, TALLY_MOST_LEGAL = 0x7F };

// It goes wrong by `*drift` in every tick. That may be null.
idem_game tally_game(const unsigned char *drift);
idem_setup tally_setup(void);

// ---- Seeds

void seed_from_worlds(const char *scene_path); // for the targets of states and of command logs
void seed_from_blocks(void);
void seed_from_matches(int dimensions);
void seed_scenes(const char *scene_path);
void seed_containers(void);
void seed_recordings(void);
void seed_runs(void);
void seed_packets(void);
void seed_files(void);

// A scene in play, for the files that cannot include the tool's headers.
struct scene_play {
    struct scene *scene;
    idem_world *world;
    uint64_t ticks;
};

struct scene_play scene_play_begin(const char *path);
void scene_play_commands(struct scene_play *play); // those of one tick
void scene_play_end(struct scene_play *play);

#endif
