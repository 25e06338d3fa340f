// Writing a run's inputs as text.
#include "run_text.h"

#include "run_file.h"

#include <inttypes.h>

static void add_pair(buffer *out, const char *word, const char *first, const char *second) {
    buffer quoted[2] = {{0}, {0}};
    put_string(&quoted[0], NULL, first);
    put_string(&quoted[1], NULL, second);
    buffer_format(out, "%s %s %s\n", word, buffer_string(&quoted[0]), buffer_string(&quoted[1]));
    buffer_free(&quoted[0]);
    buffer_free(&quoted[1]);
}

static void add_inputs(buffer *out, const idem_run *run, uint32_t level, uint64_t number) {
    const idem_run_info *info = idem_run_get_info(run);
    idem_tick tick = {.size = sizeof tick};
    idem_run_inputs(run, level, number, &tick, NULL);
    for (size_t player = 0; player < tick.player_count; player++) {
        buffer_add(out, tick.present[player] ? " " : " -");
        add_hex_bytes(out, (const char *)tick.inputs + player * info->input_size,
                      tick.present[player] ? info->input_size : 0);
    }
    for (size_t i = 0; i < tick.server_input_count; i++) {
        buffer_add(out, i == 0 ? " server " : " ");
        add_hex_bytes(out, (const char *)tick.server_inputs + i * info->server_input_size,
                      info->server_input_size);
    }
}

static void add_rows(buffer *out, const idem_run *run, uint32_t level) {
    uint64_t last = idem_run_get_level(run, level)->ticks;
    buffer held = {0}, next = {0};
    for (uint64_t first = 1, end = 1; first <= last; first = end) {
        buffer_clear(&held);
        add_inputs(&held, run, level, first);
        for (end = first + 1; end <= last; end++) {
            buffer_clear(&next);
            add_inputs(&next, run, level, end);
            if (!buffer_holds(&held, next.bytes, next.size))
                break;
        }
        buffer_format(out, "%-4" PRIu64 "%s  # %" PRIu64 "\n", end - first, buffer_string(&held), first);
    }
    buffer_free(&held);
    buffer_free(&next);
}

void run_text_write(buffer *out, const idem_run *run) {
    const idem_run_info *info = idem_run_get_info(run);
    buffer_add(
        out, "# A row is a number of ticks, each player's input in hex (- if absent), and any inputs of the\n"
             "# server after the word \"server\". Its comment is the first tick that it leads to.\n");
    add_pair(out, "game", info->game, info->version);
    for (uint32_t i = 0; i < info->note_count; i++)
        add_pair(out, "note", info->notes[i].key, info->notes[i].value);
    for (uint32_t i = 0; i < info->level_count; i++) {
        const idem_run_level *level = idem_run_get_level(run, i);
        buffer_format(out, "\nlevel %016" PRIx64 "\nseed %" PRIu64 "\nplayers %" PRIu32 "\n",
                      level->level_hash, level->seed, level->player_count);
        if (level->settings_size > 0) {
            buffer_add(out, "settings ");
            add_hex_bytes(out, level->settings, level->settings_size);
            buffer_add(out, "\n");
        }
        add_rows(out, run, i);
    }
}
