// Mutates a run of entries: their order, and each body by what it holds.
#include "records.h"
#include "replay/entry.h"

enum { HASH_SIZE = 8, COMMAND_ID_SIZE = 4 };

// An entry with its head, lent; or nothing, at the end of those that are whole.
static struct bytes choose_entry(struct bytes entries, idem_random *random) {
    struct bytes chosen = lend(entries.data, 0);
    size_t seen = 0;
    struct piece piece;
    for (const unsigned char *start = entries.data; take_piece(&entries, &piece); start = entries.data) {
        chosen = one_in(random, ++seen) ? lend(start, (size_t)(entries.data - start)) : chosen;
    }
    return chosen;
}

static void insert_entry(struct bytes *entries, struct bytes entry, idem_random *random) {
    struct bytes before = choose_entry(*entries, random);
    replace_bytes(entries, (size_t)(before.data - entries->data) + before.size, 0, entry);
}

static void mutate_command(struct bytes *body, struct bytes entries, idem_random *random) {
    const struct command_type *type = idm_command_type(model_world(), load_u32(body->data));
    struct bytes record = bytes_from(*body, COMMAND_ID_SIZE);
    if (!type || record.size < type->record.size) {
        mutate_bytes(body, random);
        return;
    }
    struct bytes rest = bytes_from(record, type->record.size + 1); // its asset and its payload
    if (rest.size > 0 && one_in(random, 2)) {
        mutate_word(bytes_from(rest, one_in(random, 2) ? 0 : below(random, 8)), random);
        return;
    }
    struct piece start = {0};
    take_piece(&entries, &start);
    struct field_scale scale = scale_of_image(bytes_from(start.body, HASH_SIZE));
    do {
        mutate_field(&type->record, record.data, record.data, scale, random);
    } while (one_in(random, 2));
}

static void mutate_body(unsigned kind, struct bytes *body, struct bytes entries, idem_random *random) {
    if (has_image(kind) && body->size > HASH_SIZE && !one_in(random, 16)) {
        struct bytes image = copy_of(bytes_from(*body, HASH_SIZE));
        mutate_image(&image, random);
        replace_bytes(body, HASH_SIZE, body->size - HASH_SIZE, image);
        free(image.data);
    } else if (kind == ENTRY_COMMAND && body->size >= COMMAND_ID_SIZE && !one_in(random, 8)) {
        mutate_command(body, entries, random);
    } else if (one_in(random, 2)) {
        mutate_word(bytes_from(*body, one_in(random, 2) ? 0 : below(random, body->size)), random);
    } else {
        mutate_bytes(body, random);
    }
}

void mutate_entries(struct bytes *entries, idem_random *random) {
    struct bytes entry = choose_entry(*entries, random);
    size_t at = (size_t)(entry.data - entries->data), way = below(random, 32);
    if (entry.size == 0 || way == 0) {
        mutate_bytes(entries, random);
    } else if (way <= 2) {
        entry.data[0] = (unsigned char)((entry.data[0] & ~7U) | below(random, 8));
    } else if (way <= 5) {
        insert_entry(entries, entry, random);
    } else if (way <= 8) {
        replace_bytes(entries, at, entry.size, lend("", 0));
    } else {
        struct bytes body = copy_of(bytes_from(entry, ENTRY_HEAD_SIZE)), changed = {0};
        mutate_body(entry.data[0], &body, *entries, random);
        append_piece(&changed, entry.data[0], body);
        replace_bytes(entries, at, entry.size, changed);
        free(changed.data);
        free(body.data);
    }
}

void cross_entries(struct bytes *entries, struct bytes other, idem_random *random) {
    struct bytes entry = choose_entry(other, random);
    for (int tries = 0; tries < 4 && entry.size > 1000; tries++) { // states would soon make every input slow
        entry = choose_entry(other, random);
    }
    insert_entry(entries, entry, random);
}
