// Reading a run's inputs from text, as editors and spreadsheets save it.
#define _XOPEN_SOURCE 700
#include "run_text.h"

#include "input.h"
#include "json_exact.h"
#include "text.h"
#include "words.h"

#include <errno.h>
#include <inttypes.h>
#include <stdarg.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>
#include <strings.h>

typedef struct scanner {
    run_text *text;
    const idem_game *game;
    failure *problem;
    const char *at;
    size_t line;
    buffer word;
    unsigned settled; // a bit for each of the statements that the present level has had
} scanner;

static const char not_utf8[] = "this is not UTF-8 or UTF-16; save the file as UTF-8";

FORMATTED(2, 3) static bool refuse_line(const scanner *in, const char *format, ...) {
    char cause[512];
    va_list arguments;
    va_start(arguments, format);
    (void)vsnprintf(cause, sizeof cause, format, arguments);
    va_end(arguments);
    return fail(in->problem, EXIT_BAD_INPUT, "%s:%zu: %s", in->text->path, in->line, cause);
}

// ---- Words

// Byte-order marks count too, wherever joining files has left them, and so does the end mark of DOS.
static size_t gap_length(const char *at) {
    static const char *const gaps[] = {" ", "\t", ",", ";", "\xC2\xA0", "\xEF\xBB\xBF", "\x1A"};
    for (size_t i = 0; i < LENGTH_OF(gaps); i++) {
        if (*at == *gaps[i] && strncmp(at, gaps[i], strlen(gaps[i])) == 0)
            return strlen(gaps[i]);
    }
    return 0;
}

static bool ends_words(char letter) {
    return letter == '\0' || letter == '\n' || letter == '#';
}

static bool take_quoted(scanner *in) {
    size_t length = 1;
    while (in->at[length] != '"' && !strchr("\n", in->at[length]))
        length += in->at[length] == '\\' && !strchr("\n", in->at[length + 1]) ? 2 : 1;
    if (in->at[length] != '"')
        return refuse_line(in, "a quotation mark is not closed");
    json_error_t error;
    json_t *string = json_loadb(in->at, length + 1, JSON_DECODE_ANY, &error);
    if (!string)
        return refuse_line(
            in, "%s",
            json_error_code(&error) == json_error_invalid_utf8
                ? not_utf8
                : "what is in quotation marks must be a string of JSON, with \\\\ for a backslash");
    buffer_add(&in->word, json_string_value(string));
    json_decref(string);
    in->at += length + 1;
    return true;
}

// Null at the end of the line, and after a mistake. It lasts until the next.
static const char *next_word(scanner *in) {
    buffer_clear(&in->word);
    while (gap_length(in->at) > 0)
        in->at += gap_length(in->at);
    if (has_failed(in->problem) || ends_words(*in->at))
        return NULL;
    if (*in->at == '"')
        return take_quoted(in) ? buffer_string(&in->word) : NULL;
    for (; !ends_words(*in->at) && gap_length(in->at) == 0; in->at++)
        buffer_append(&in->word, in->at, 1);
    return buffer_string(&in->word);
}

static const char *required_word(scanner *in, const char *what) {
    const char *word = next_word(in);
    if (!word)
        refuse_line(in, "%s is missing", what);
    return word ? word : "";
}

static uint64_t read_whole(scanner *in, const char *word, const char *what, uint64_t low, uint64_t high) {
    errno = 0;
    uint64_t value = strtoull(word, NULL, 10);
    if (!*word || word[strspn(word, "0123456789")] != '\0' || errno != 0 || value < low || value > high)
        refuse_line(in, "%s is \"%.40s\", not a whole number from %" PRIu64 " to %" PRIu64, what, word, low,
                    high);
    return value;
}

// A size of 0 is any.
static void read_hex(scanner *in, const char *word, const char *what, size_t size, buffer *out) {
    size_t length = strlen(word);
    if (strspn(word, "0123456789abcdefABCDEF") != length || length % 2 != 0 ||
        (size > 0 && length != 2 * size)) {
        if (size > 0)
            refuse_line(in, "%s is \"%.40s\", not %zu hex digits", what, word, 2 * size);
        refuse_line(in, "%s is \"%.40s\", not pairs of hex digits", what, word);
        return;
    }
    for (; *word; word += 2) {
        unsigned char byte = (unsigned char)strtoul((char[]){word[0], word[1], '\0'}, NULL, 16);
        buffer_append(out, &byte, 1);
    }
}

// ---- Lines

// Arrays double whenever their count is a power of two.
static void *with_room(void *items, size_t count, size_t size) {
    return count & (count - 1) ? items : reallocate(items, count ? 2 * count : 1, size);
}

static text_level *begin_level(scanner *in, bool is_stated) {
    run_text *text = in->text;
    text->levels = with_room(text->levels, text->level_count, sizeof *text->levels);
    text->levels[text->level_count] = (text_level){.line = in->line, .is_stated = is_stated};
    in->settled = 0;
    return &text->levels[text->level_count++];
}

static text_level *present_level(scanner *in, bool is_stated) {
    return in->text->level_count > 0 ? &in->text->levels[in->text->level_count - 1]
                                     : begin_level(in, is_stated);
}

static text_level *level_to_set_up(scanner *in, const char *what, unsigned bit) {
    text_level *level = present_level(in, true);
    if (level->row_count > 0 || (in->settled & bit))
        refuse_line(in, "\"%s\" may come once in a level, before its inputs", what);
    in->settled |= bit;
    return level;
}

static void read_game(scanner *in) {
    const char *const ours[] = {in->game->name, in->game->version};
    for (size_t i = 0; i < 2; i++) {
        const char *theirs = required_word(in, i == 0 ? "the game's name" : "the game's version");
        if (strcmp(theirs, ours[i]) != 0)
            refuse_line(
                in, "the inputs are for the %s \"%.40s\", not \"%s\"; remove this line to use them anyway",
                i == 0 ? "game" : "version", theirs, ours[i]);
    }
}

static char *read_note_text(scanner *in, const char *what) {
    const char *word = required_word(in, what);
    if (!is_utf8(word))
        refuse_line(in, "%s", not_utf8);
    return copy_string(word);
}

static void read_note(scanner *in) {
    run_text *text = in->text;
    text->notes = with_room(text->notes, text->note_count, sizeof *text->notes);
    idem_note *note = &text->notes[text->note_count++];
    note->key = read_note_text(in, "the note's key");
    note->value = read_note_text(in, "the note's value");
    if (!*note->key)
        refuse_line(in, "the note's key is empty");
}

static void read_level(scanner *in) {
    text_level *level = begin_level(in, true);
    const char *hash = next_word(in);
    if (hash) {
        buffer bytes = {0};
        read_hex(in, hash, "the level's hash", 8, &bytes);
        buffer_free(&bytes);
        level->has_hash = true;
        level->hash = strtoull(hash, NULL, 16);
    }
}

static void read_seed(scanner *in) {
    text_level *level = level_to_set_up(in, "seed", 1);
    level->seed = read_whole(in, required_word(in, "the seed"), "the seed", 0, UINT64_MAX);
}

static void read_players(scanner *in) {
    const char *what = "the number of players";
    text_level *level = level_to_set_up(in, "players", 2);
    level->player_count = (uint32_t)read_whole(in, required_word(in, what), what, 1, IDEM_MAX_PLAYERS);
}

static void read_settings(scanner *in) {
    text_level *level = level_to_set_up(in, "settings", 4);
    for (const char *word; (word = next_word(in));)
        read_hex(in, word, "a setting", 0, &level->settings);
}

static void read_input(scanner *in, text_row *row, const char *word) {
    static const char zeros[IDEM_MAX_INPUT_SIZE];
    bool is_present = strcmp(word, "-") != 0;
    char what[48];
    (void)snprintf(what, sizeof what, "the input of player %" PRIu32, row->player_count++);
    buffer_append(&row->present, &is_present, sizeof is_present);
    if (is_present)
        read_hex(in, word, what, in->game->input_size, &row->inputs);
    else
        buffer_append(&row->inputs, zeros, in->game->input_size);
}

static void read_row(scanner *in, const char *count) {
    text_level *level = present_level(in, false);
    level->rows = with_room(level->rows, level->row_count, sizeof *level->rows);
    text_row *row = &level->rows[level->row_count++];
    *row = (text_row){.line = in->line, .ticks = read_whole(in, count, "the number of ticks", 0, UINT32_MAX)};
    in->text->ticks += row->ticks;
    const char *word;
    while ((word = next_word(in)) && strcasecmp(word, "server") != 0 && row->player_count < IDEM_MAX_PLAYERS)
        read_input(in, row, word);
    if (word && (strcasecmp(word, "server") != 0 || in->game->server_input_size == 0))
        refuse_line(in, "there are more inputs than the game takes, from \"%.40s\" on", word);
    for (; (word = next_word(in)); row->server_input_count++)
        read_hex(in, word, "an input of the server", in->game->server_input_size, &row->server_inputs);
    if (row->player_count == 0)
        refuse_line(in, "the number of ticks is not followed by any player's input");
    if (level->player_count == 0)
        level->player_count = row->player_count;
    if (row->player_count != level->player_count)
        refuse_line(
            in, "there are inputs for %" PRIu32 " players, not %" PRIu32 "; write - for one who is absent",
            row->player_count, level->player_count);
}

static void read_statement(scanner *in, const char *word) {
    static const char *const names[] = {"game", "note", "level", "seed", "players", "settings"};
    static void (*const readers[])(scanner *) = {read_game, read_note,    read_level,
                                                 read_seed, read_players, read_settings};
    for (size_t i = 0; i < LENGTH_OF(names); i++) {
        if (strcasecmp(word, names[i]) == 0) {
            readers[i](in);
            return;
        }
    }
    const char *nearest = nearest_word(word, names, LENGTH_OF(names));
    if (nearest)
        refuse_line(in, "unknown word \"%.40s\"; did you mean \"%s\"?", word, nearest);
    refuse_line(in, "\"%.40s\" is no number of ticks, nor game, note, level, seed, players or settings",
                word);
}

static void read_line(scanner *in) {
    const char *word = next_word(in);
    if (word && *word >= '0' && *word <= '9')
        read_row(in, word);
    else if (word)
        read_statement(in, word);
    if ((word = next_word(in)))
        refuse_line(in, "\"%.40s\" is one word too many; put text with spaces in quotation marks", word);
    in->at += strcspn(in->at, "\n");
    in->at += *in->at != '\0';
}

bool run_text_read(run_text *text, const char *path, const idem_game *game, failure *problem) {
    *text = (run_text){.path = path};
    buffer bytes = {0}, decoded = {0};
    if (read_whole_file(path, &bytes, problem))
        decoded = decode_text(bytes.bytes, bytes.size);
    scanner in = {text, game, problem, buffer_string(&decoded), 1, {0}, 0};
    if (strlen(in.at) != decoded.size ||
        idem_file_identify(bytes.bytes, bytes.size, &(idem_file_info){0}, NULL) == IDEM_OK)
        fail(problem, EXIT_BAD_INPUT, "%s: this is not text in UTF-8 or UTF-16; `idem export` writes a run's",
             path);
    for (; *in.at && !has_failed(problem); in.line++)
        read_line(&in);
    if (text->level_count == 0)
        fail(problem, EXIT_BAD_INPUT, "%s: it has no inputs", path);
    buffer_free(&in.word);
    buffer_free(&decoded);
    buffer_free(&bytes);
    return !has_failed(problem);
}

void run_text_free(run_text *text) {
    for (size_t i = 0; i < text->note_count; i++) {
        free((void *)text->notes[i].key);
        free((void *)text->notes[i].value);
    }
    for (size_t i = 0; i < text->level_count; i++) {
        text_level *level = &text->levels[i];
        for (size_t j = 0; j < level->row_count; j++) {
            buffer_free(&level->rows[j].inputs);
            buffer_free(&level->rows[j].present);
            buffer_free(&level->rows[j].server_inputs);
        }
        buffer_free(&level->settings);
        free(level->rows);
    }
    free(text->notes);
    free(text->levels);
}
