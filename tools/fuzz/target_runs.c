// The targets of runs: their entries, through the verifier and all else that plays them, and their text.
#include "fuzz.h"
#include "idem/run_text.h"

enum { LEVELS = 2, SEGMENTS = 3 };

// ---- run: its entries

static idem_verification verify_in_segments(struct bytes file, const idem_rules *rules) {
    idem_verifier *verifier;
    idem_verification found = {.size = sizeof found};
    EXPECT_OK(idem_verifier_create(file.data, file.size, rules, SEGMENTS, &verifier, NULL));
    for (uint32_t segment = idem_verifier_segments(verifier); segment-- > 0;) {
        idem_verifier_check(verifier, segment);
    }
    EXPECT_OK(idem_verifier_conclude(verifier, &found, NULL));
    idem_verifier_destroy(verifier);
    return found;
}

static void watch(const idem_run *run, const idem_rules *rules, bool is_verified) {
    idem_ghost *ghost = NULL;
    idem_error error = {0};
    uint32_t last = idem_run_get_info(run)->level_count - 1;
    bool is_seen =
        accepted(idem_ghost_create(run, rules, &ghost, &error), &error) &&
        accepted(idem_ghost_seek(ghost, last, idem_run_get_level(run, last)->ticks, &error), &error);
    EXPECT(is_seen || !is_verified, error.message);
    if (ghost && idem_ghost_seek(ghost, 0, 1, NULL) == IDEM_OK) {
        idem_ghost_step(ghost, NULL);
    }
    idem_ghost_destroy(ghost);
}

static void convert(const idem_run *run, const idem_rules *rules) {
    struct bytes out = {0};
    uint64_t middle = idem_run_get_level(run, 0)->ticks / 2;
    idem_recorder_def log = idem_recorder_def_of(writer_to(&out));
    idem_run_recorder_def branch = idem_run_recorder_def_of(writer_to(&out));
    idem_run_recorder *recorder = NULL;
    idem_world *world = NULL;
    idem_error error = {0};
    accepted(idem_run_write_log(run, rules, 0, middle / 2, middle, &log, &error), &error);
    accepted(idem_run_branch(run, rules, 0, middle, &branch, &recorder, &world, &error), &error);
    idem_run_recorder_destroy(recorder);
    idem_world_destroy(world);
    free(out.data);
}

// What is exported must read back, if it is of our game.
static void export_text(const idem_run *run, const idem_game *game, bool is_verified) {
    buffer out = {0};
    run_text text;
    failure problem = {0};
    run_text_write(&out, run);
    bool is_read = run_text_read(&text, scratch_file("run.txt", lend(out.bytes, out.size)), game, &problem);
    EXPECT(!is_verified || (is_read && text.ticks == idem_run_get_info(run)->ticks), problem.message);
    run_text_free(&text);
    buffer_free(&out);
}

static void verify_run(struct bytes entries) {
    struct bytes file = seal_entries(IDEM_FILE_RUN, entries);
    idem_game game = tally_game(NULL);
    idem_setup levels[LEVELS] = {tally_setup(), tally_setup()};
    idem_run_def def = idem_run_def_of(file.data, file.size);
    idem_run *run = NULL;
    idem_error error = {0};
    accepted(idem_run_open(&def, &run, &error), &error);
    idem_rules rules =
        idem_rules_of(&game, levels, run && idem_run_get_info(run)->level_count > 1 ? LEVELS : 1);

    idem_verification whole = {.size = sizeof whole}, parted = verify_in_segments(file, &rules);
    EXPECT_OK(idem_verify(file.data, file.size, &rules, &whole, NULL));
    EXPECT(whole.verdict == parted.verdict && whole.ticks_checked == parted.ticks_checked, parted.reason);
    bool is_verified = whole.verdict == IDEM_VERDICT_VERIFIED;
    EXPECT(is_verified == (whole.reason[0] == '\0'), whole.reason);
    if (run) {
        watch(run, &rules, is_verified);
        export_text(run, &game, is_verified);
    }
    if (run && entries.size % 4 == 0) {
        convert(run, &rules);
    }
    idem_run_destroy(run);
    free(file.data);
}

const struct fuzz_target run_target = {"run", verify_run, mutate_entries, cross_entries, true};

// ---- text: the file of `idem export`

static void read_text(struct bytes input) {
    idem_game game = tally_game(NULL);
    run_text text;
    failure problem = {0};
    bool is_read = run_text_read(&text, scratch_file("run.txt", input), &game, &problem);
    EXPECT(is_read == (problem.message[0] == '\0'), problem.message);
    for (size_t i = 0; is_read && i < text.level_count; i++) {
        for (size_t j = 0; j < text.levels[i].row_count; j++) {
            const text_row *row = &text.levels[i].rows[j];
            EXPECT(row->player_count == text.levels[i].player_count &&
                       row->present.size == row->player_count &&
                       row->inputs.size == (size_t)row->player_count * game.input_size &&
                       row->server_inputs.size == (size_t)row->server_input_count * game.server_input_size,
                   "A row's inputs are not as many as it says.");
        }
    }
    run_text_free(&text);
}

const struct fuzz_target text_target = {"text", read_text, mutate_text, NULL, false};

// ---- Seeds

static void play_ticks(idem_run_recorder *recorder, idem_world *world, int count) {
    for (; count > 0; count--) {
        uint64_t number = idem_world_tick(world) + 1;
        const unsigned char inputs[3 * TALLY_INPUT_SIZE] = {(unsigned char)(count / 2), 0, 5},
                                       issued[] = {3, 4};
        const bool present[] = {true, true, number % 4 == 0};
        idem_tick tick = {sizeof tick, 3, number, inputs, present, issued, number == 2 ? 2 : 0, NULL};
        EXPECT_OK(idem_run_recorder_tick(recorder, world, &tick, NULL));
    }
}

static void play_level(idem_run_recorder *recorder, idem_world **world, int ticks, bool rewinds) {
    idem_setup setup = tally_setup();
    idem_world *previous = *world, *left;
    setup.previous = previous;
    EXPECT_OK(idem_run_recorder_begin_level(recorder, &setup, world, NULL));
    idem_world_destroy(previous);
    play_ticks(recorder, *world, ticks / 2);
    if (rewinds) {
        EXPECT_OK(idem_world_fork(*world, &left, NULL));
        play_ticks(recorder, left, 5);
        idem_world_destroy(left);
    }
    play_ticks(recorder, *world, ticks - ticks / 2);
}

static void seed_texts(struct bytes file) {
    idem_run_def def = idem_run_def_of(file.data, file.size);
    idem_run *run;
    buffer text = {0};
    EXPECT_OK(idem_run_open(&def, &run, NULL));
    run_text_write(&text, run);
    add_seed(&text_target, lend(text.bytes, text.size));
    buffer_free(&text);
    idem_run_destroy(run);
}

static void seed_run(int levels, int ticks, uint32_t keyframe_ticks, bool rewinds) {
    static const idem_note notes[] = {{"player", "Zo\xC3\xAB \"Z\""}};
    struct bytes file = {0};
    idem_game game = tally_game(NULL);
    idem_run_recorder_def def = idem_run_recorder_def_of(writer_to(&file));
    def.notes = notes;
    def.note_count = 1;
    def.flush_ticks = 4;
    def.keyframe_ticks = keyframe_ticks;
    idem_run_recorder *recorder;
    idem_world *world = NULL;
    EXPECT_OK(idem_run_recorder_create(&game, &def, &recorder, NULL));
    for (int level = 0; level < levels; level++) {
        play_level(recorder, &world, ticks, rewinds);
    }
    EXPECT_OK(idem_run_recorder_finish(recorder, world, NULL));
    struct bytes entries = unseal_packets(bytes_from(file, IDEM_FILE_HEADER_SIZE));
    add_seed(&run_target, entries);
    add_seed(&container_target, file);
    seed_texts(file);
    free(entries.data);
    free(file.data);
    idem_run_recorder_destroy(recorder);
    idem_world_destroy(world);
}

void seed_runs(void) {
    seed_run(1, 6, 0, false);
    seed_run(1, 11, 3, true);
    seed_run(2, 6, 2, false);
    static const char wide[] = "\xFF\xFE"
                               "2\0 \0-\0\r\0\n\0#\0\x3D\xD8\x00\xDE";
    add_seed(&text_target, lend(wide, sizeof wide - 1));
    add_seed(&text_target, lend_text("\xEF\xBB\xBFSeed 3\r\n2;0100,-\xC2\xA0server 01\r\x1A"));
}
