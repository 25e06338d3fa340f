// A state whose fields were altered within their ranges is either refused, or safe to go on with.
//
// For a longer search, set IDEM_SEEDS and IDEM_FIRST_SEED.
#include "dynamics/commands_kit.h"
#include "property/fields.h"
#include "property/match.h"

#include <inttypes.h>

enum { SEEDS = 4, STATES = 5, TURNS_APART = 13, TRIES = 40, TURNS_AFTER = 6 };

static uint64_t value_in_range(struct dice *dice, const idem_world *world, const struct field *field,
                               uint64_t old) {
    if (field->refers) {
        return dice_below(dice, world->store.tables[field->refers].count);
    }
    int64_t low = field->min, high = field->max;
    if (field->flags & FIELD_ANY) {
        low = field_width(field) == 8 ? INT64_MIN : INT32_MIN;
        high = -(low + 1);
    } else if (field->flags & FIELD_METRES) {
        low = idem_fx_mul(low, world->tuning.units_per_metre);
        high = idem_fx_mul(high, world->tuning.units_per_metre);
    }
    int64_t any = idem_random_int(&dice->random, low, high);
    const uint64_t choices[] = {low, high,    any,    any / (INT64_C(1) << dice_below(dice, 40)),
                                0,   old + 1, old / 2};
    return choices[dice_below(dice, LENGTH_OF(choices))];
}

// Alters a field of one record or, now and then, of a run of them.
static void alter(struct dice *dice, idem_world *world) {
    struct table *table;
    do {
        table = &world->store.tables[dice_below(dice, FIRST_CACHE_ID)];
    } while (table->count == 0);
    const struct record_type *type = &table->type->record;
    const struct field *field = &type->fields[dice_below(dice, type->field_count)];
    uint32_t index = dice_below(dice, table->count);
    do {
        void *record = table_write(table, index);
        do {
            uint32_t element = dice_below(dice, field_length(field));
            set_field_bits(field, record, element,
                           value_in_range(dice, world, field, field_bits(field, record, element)));
        } while (dice_one_in(dice, 2));
    } while (++index < table->count && dice_one_in(dice, 2));
}

// A step may meet a limit that was lowered. What does not fail must save a state that loads again.
static uint64_t go_on(const struct match *match, const idem_bytes *saved, idem_lanes lanes, int first_turn) {
    idem_world *world;
    ACCEPTS(idem_world_open(saved->data, saved->size, NULL, &world, NULL));
    ACCEPTS(idem_world_set_lanes(world, lanes));
    uint64_t digest = 0;
    for (int turn = first_turn; turn < first_turn + TURNS_AFTER; turn++) {
        digest = digest * 31 + observe_answers(match, world, turn);
        digest = digest * 31 + match_play(match, world, turn, false);
        digest = digest * 31 + idem_world_hash(world);
    }
    idem_bytes again = {0};
    if (idem_world_save(world, &again, NULL) == IDEM_OK) {
        cr_assert_eq(idem_world_load(world, again.data, again.size), IDEM_OK, "%dD seed %" PRIu64 ": %s",
                     match->dimensions, match->seed, idem_world_error(world)->message);
    }
    idem_bytes_free(&again);
    idem_world_destroy(world);
    return digest;
}

// Lanes may wrap on such a state, and the checked build's scalar ones would stop there.
static void go_on_alike(const struct match *match, const idem_bytes *saved, int turn) {
    uint64_t due = 0;
    for (idem_lanes lanes = IDEM_LANES_SCALAR + CHECKED_BUILD; lanes <= IDEM_LANES_NEON; lanes++) {
        if (idem_lanes_available(lanes)) {
            uint64_t digest = go_on(match, saved, lanes, turn);
            cr_assert(due == 0 || digest == due, "%dD seed %" PRIu64 ": %s differs", match->dimensions,
                      match->seed, idem_lanes_name(lanes));
            due = digest;
        }
    }
}

static bool try_altered(const struct match *match, const idem_world *sound, int turn, int attempt) {
    idem_world *world, *loaded = NULL;
    ACCEPTS(idem_world_fork(sound, &world, NULL));
    struct dice dice = dice_for(match, sound, (turn + 1) << 16 | attempt);
    do {
        alter(&dice, world);
    } while (dice_one_in(&dice, 2));
    idem_bytes saved;
    ACCEPTS(idem_world_save(world, &saved, NULL));
    idem_status status = idem_world_open(saved.data, saved.size, NULL, &loaded, NULL);
    if (status == IDEM_OK) {
        cr_assert_eq(idem_world_hash(loaded), idem_world_hash(world));
        go_on_alike(match, &saved, turn);
    } else {
        cr_assert(status == IDEM_DAMAGED || status == IDEM_UNSUPPORTED, "%s", idem_status_name(status));
    }
    idem_bytes_free(&saved);
    idem_world_destroy(loaded);
    idem_world_destroy(world);
    return status == IDEM_OK;
}

TestEachDimension(validation, an_altered_state_is_refused_or_safe) {
    uint64_t first = number_from_environment("IDEM_FIRST_SEED", 0);
    uint64_t end = first + number_from_environment("IDEM_SEEDS", SEEDS);
    size_t outcomes[2] = {0, 0};
    for (uint64_t seed = first; seed < end; seed++) {
        struct match match = match_of(d, seed);
        idem_world *world = match_world(&match);
        for (int turn = 1; turn <= STATES * TURNS_APART; turn++) {
            match_play(&match, world, turn - 1, false);
            for (int attempt = 0; turn % TURNS_APART == 0 && attempt < TRIES; attempt++) {
                outcomes[try_altered(&match, world, turn, attempt)]++;
            }
        }
        idem_world_destroy(world);
        match_free(&match);
    }
    cr_assert(outcomes[false] > TRIES / 2 && outcomes[true] > TRIES / 2);
}
