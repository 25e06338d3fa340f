// The command line of the program behind `make freeze`, its files, and the states that it takes from
// recordings.
#include "freeze.h"

#include <inttypes.h>
#include <stdlib.h>
#include <string.h>

static void require_file(bool is_sound, const char *what) {
    if (!is_sound) {
        perror(what);
        abort();
    }
}

FILE *create_file(const char *folder, const char *name) {
    char path[1024];
    (void)snprintf(path, sizeof path, "%s/%s", folder, name);
    FILE *file = fopen(path, "wbx");
    require_file(file != NULL, path);
    return file;
}

void close_file(FILE *file) {
    require_file(!ferror(file) && fclose(file) == 0, "writing");
}

static bool write_bytes(void *file, const void *bytes, size_t size) {
    return fwrite(bytes, 1, size, file) == size;
}

idem_writer writer_of(FILE *file) {
    return (idem_writer){write_bytes, file};
}

void write_file(const char *folder, const char *name, const idem_bytes *bytes) {
    FILE *file = create_file(folder, name);
    require_file(write_bytes(file, bytes->data, bytes->size), name);
    close_file(file);
}

static void write_state(const char *folder, const char *recording, const char *ending,
                        const idem_bytes *state) {
    char name[64];
    (void)snprintf(name, sizeof name, "%.*s%s", (int)strcspn(recording, "."), recording, ending);
    write_file(folder, name, state);
}

// A snapshot a third of the way through, and a delta from it at two thirds.
static void save_states(const char *folder, const char *recording) {
    struct frozen_file file = read_frozen_file(folder, recording);
    idem_replayer_def def = idem_replayer_def_of_bytes(file.data, file.size);
    idem_replayer *replayer;
    INSIST(idem_replayer_create(&def, &replayer, &error));
    idem_recording_info info = *idem_replayer_get_info(replayer);
    uint64_t third = (info.last_tick - info.first_tick) / 3;
    const idem_world *world = idem_replayer_world(replayer);
    idem_bytes snapshot, delta;
    INSIST(idem_replayer_seek(replayer, info.first_tick + third, &error));
    INSIST(idem_world_save(world, &snapshot, &error));
    INSIST(idem_replayer_seek(replayer, info.first_tick + 2 * third, &error));
    INSIST(idem_world_save_delta(world, snapshot.data, snapshot.size, &delta, &error));
    write_state(folder, recording, ".snapshot", &snapshot);
    write_state(folder, recording, ".delta", &delta);
    idem_bytes_free(&snapshot);
    idem_bytes_free(&delta);
    idem_replayer_destroy(replayer);
    free(file.data);
}

static void write_answers(const char *folder, int count, char **names) {
    static struct answers answers;
    answer_maths(&answers);
    answer_assets(&answers);
    for (int i = 0; i < count; i++) {
        answer_file(&answers, folder, names[i]);
    }
    FILE *file = create_file(folder, "answers.txt");
    for (size_t i = 0; i < answers.count; i++) {
        (void)fprintf(file, "%s %016" PRIx64 "\n", answers.items[i].name, answers.items[i].value);
    }
    close_file(file);
}

int main(int count, char **arguments) {
    const char *action = count > 2 ? arguments[1] : "";
    if (strcmp(action, "record") == 0) {
        record_random_matches(arguments[2]);
        record_frozen_run(arguments[2]);
        save_between_steps(arguments[2], 2);
        save_between_steps(arguments[2], 3);
    } else if (strcmp(action, "save") == 0 && count == 4) {
        save_states(arguments[2], arguments[3]);
    } else if (strcmp(action, "answer") == 0) {
        write_answers(arguments[2], count - 3, arguments + 3);
    } else {
        (void)fputs("Usage: freezer record FOLDER\n"
                    "       freezer save FOLDER RECORDING\n"
                    "       freezer answer FOLDER NAME...\n",
                    stderr);
        return 2;
    }
    return 0;
}
