// Keeps answers, reads those of a frozen set, and compares the two.
#include "answers.h"

#include <inttypes.h>
#include <stdio.h>
#include <stdlib.h>
#include <string.h>

static _Noreturn void give_up(const char *what, const char *why) {
    (void)fprintf(stderr, "%s: FAILED, %s\n", what, why);
    abort();
}

void insist(idem_status status, const char *what, const idem_error *error) {
    if (status != IDEM_OK) {
        give_up(what, error->message[0] ? error->message : idem_status_name(status));
    }
}

void note(uint64_t *digest, uint64_t number) {
    uint64_t mixed = (*digest ^ number) * UINT64_C(0xBF58476D1CE4E5B9) + 1;
    *digest = mixed ^ mixed >> 29;
}

void note_numbers(uint64_t *digest, const void *numbers, size_t size) {
    for (size_t at = 0; at < size; at += sizeof(uint64_t)) {
        uint64_t number;
        memcpy(&number, (const char *)numbers + at, sizeof number);
        note(digest, number);
    }
}

uint64_t *add_answer(struct answers *answers, const char *name, const char *aspect) {
    if (answers->count == LENGTH_OF(answers->items)) {
        give_up(name, "there is no room for another answer");
    }
    struct answer *answer = &answers->items[answers->count++];
    (void)snprintf(answer->name, sizeof answer->name, "%s%s", name, aspect);
    answer->value = 0;
    return &answer->value;
}

const struct answer *find_answer(const struct answers *answers, const char *name) {
    for (const struct answer *answer = answers->items; answer < answers->items + answers->count; answer++) {
        if (strcmp(answer->name, name) == 0) {
            return answer;
        }
    }
    return NULL;
}

bool has_ending(const char *name, const char *ending) {
    return strlen(name) >= strlen(ending) && strcmp(name + strlen(name) - strlen(ending), ending) == 0;
}

struct frozen_file read_frozen_file(const char *folder, const char *name) {
    char path[1024];
    (void)snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "rb");
    long size = file && fseek(file, 0, SEEK_END) == 0 ? ftell(file) : -1;
    char *data = size >= 0 && fseek(file, 0, SEEK_SET) == 0 ? calloc((size_t)size + 1, 1) : NULL;
    if (!data || fread(data, 1, (size_t)size, file) != (size_t)size || fclose(file) != 0) {
        give_up(path, "it cannot be read");
    }
    return (struct frozen_file){data, (size_t)size};
}

static struct answers *new_answers(void) {
    struct answers *answers = calloc(1, sizeof *answers);
    if (!answers) {
        give_up("answers", "out of memory");
    }
    return answers;
}

// Each line is a name, a space and the value in hexadecimal.
struct answers *read_answers(const char *folder) {
    struct frozen_file file = read_frozen_file(folder, "answers.txt");
    struct answers *answers = new_answers();
    for (char *name = strtok(file.data, " \r\n"); name; name = strtok(NULL, " \r\n")) {
        const char *value = strtok(NULL, " \r\n");
        if (!value) {
            give_up(name, "it has no value in answers.txt");
        }
        *add_answer(answers, name, "") = strtoull(value, NULL, 16);
    }
    free(file.data);
    if (answers->count == 0) {
        give_up(folder, "its answers.txt is empty");
    }
    return answers;
}

size_t count_differences(const struct answers *frozen, const struct answers *present) {
    size_t count = 0;
    for (const struct answer *old = frozen->items; old < frozen->items + frozen->count; old++) {
        const struct answer *now = find_answer(present, old->name);
        if (!now) {
            printf("%s: FAILED, it is no longer answered\n", old->name);
        } else if (now->value != old->value) {
            printf("%s: FAILED, it was %016" PRIx64 " and is %016" PRIx64 "\n", old->name, old->value,
                   now->value);
        }
        count += !now || now->value != old->value;
    }
    return count;
}

size_t check_frozen_set(const char *folder, idem_lanes lanes) {
    struct answers *frozen = read_answers(folder), *present = new_answers();
    present->lanes = lanes;
    answer_maths(present);
    answer_assets(present);
    for (size_t i = 0; i < frozen->count; i++) {
        answer_file(present, folder, frozen->items[i].name);
    }
    size_t count = count_differences(frozen, present);
    free(frozen);
    free(present);
    return count;
}
