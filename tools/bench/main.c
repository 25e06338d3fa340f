// The benchmark's command line.
#include "bench/race.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "Usage: bench [WORD...] [--runs N] [--lanes scalar|avx2|avx512|neon] [--no-peers] [--write FOLDER]\n"
    "\n"
    "  WORD            only the scenes with the word in their name: pyramid2d, pile2d, arena2d, pyramid3d,\n"
    "                  pile3d, arena3d\n"
    "  --runs N        the best of N runs counts, 1 to 1,000 (3)\n"
    "  --lanes NAME    Idem's instruction set (the best that the processor has)\n"
    "  --no-peers      time Idem alone\n"
    "  --write FOLDER  time nothing, and write the scenes there as files for the idem command\n";

typedef struct options {
    bool picked[BENCH_SCENE_COUNT], any_picked;
    bool with_peers;
    int runs;
    idem_lanes lanes;
    const char *folder;
} options;

static _Noreturn void refuse(const char *argument, const char *cause) {
    fprintf(stderr, "bench: %s: %s\n", argument, cause);
    exit(2);
}

static int parse_runs(const char *text) {
    char *end;
    long runs = strtol(text, &end, 10);
    if (*end != '\0' || runs < 1 || runs > 1000) {
        refuse(text, "--runs takes a whole number from 1 to 1,000");
    }
    return (int)runs;
}

static idem_lanes parse_lanes(const char *name) {
    for (idem_lanes lanes = IDEM_LANES_BEST; lanes <= IDEM_LANES_NEON; lanes++) {
        if (strcmp(name, idem_lanes_name(lanes)) == 0) {
            if (!idem_lanes_available(lanes)) {
                refuse(name, "this build or this processor lacks these lanes");
            }
            return lanes;
        }
    }
    refuse(name, "--lanes takes scalar, avx2, avx512 or neon");
}

static void pick_scenes(options *chosen, const char *word) {
    bool found = false;
    for (size_t i = 0; i < BENCH_SCENE_COUNT; i++) {
        if (strstr(bench_scene_name(i), word)) {
            chosen->picked[i] = found = true;
        }
    }
    if (!found) {
        refuse(word, "no option or scene has this name; see --help");
    }
    chosen->any_picked = true;
}

// Moves on from an option to its value.
static const char *take_value(char ***argument) {
    if (!(*argument)[1]) {
        refuse(**argument, "a value must follow");
    }
    return *++*argument;
}

static options parse(char **argument) {
    options chosen = {.with_peers = true, .runs = 3, .lanes = IDEM_LANES_BEST};
    for (; *argument; argument++) {
        if (strcmp(*argument, "--help") == 0) {
            fputs(usage, stdout);
            exit(EXIT_SUCCESS);
        } else if (strcmp(*argument, "--runs") == 0) {
            chosen.runs = parse_runs(take_value(&argument));
        } else if (strcmp(*argument, "--lanes") == 0) {
            chosen.lanes = parse_lanes(take_value(&argument));
        } else if (strcmp(*argument, "--write") == 0) {
            chosen.folder = take_value(&argument);
        } else if (strcmp(*argument, "--no-peers") == 0) {
            chosen.with_peers = false;
        } else {
            pick_scenes(&chosen, *argument);
        }
    }
    return chosen;
}

static void write_scene(const bench_scene *scene, const char *folder) {
    size_t size = strlen(folder) + strlen(scene->name) + sizeof "/.json";
    char *path = bench_allocate(size);
    snprintf(path, size, "%s/%s.json", folder, scene->name);
    FILE *file = fopen(path, "w");
    if (!file) {
        refuse(path, strerror(errno));
    }
    bench_scene_write(scene, file);
    if (ferror(file) || fclose(file) != 0) {
        refuse(path, strerror(errno));
    }
    puts(path);
    free(path);
}

int main(int count, char **arguments) {
    options chosen = parse(count > 0 ? arguments + 1 : arguments);
    if (!chosen.folder) {
        bench_print_heading(chosen.lanes, chosen.runs, chosen.with_peers);
    }
    for (size_t i = 0; i < BENCH_SCENE_COUNT; i++) {
        if (chosen.any_picked && !chosen.picked[i]) {
            continue;
        }
        bench_scene scene;
        bench_require(bench_scene_create(i, &scene), "out of memory");
        if (chosen.folder) {
            write_scene(&scene, chosen.folder);
        } else {
            bench_race(&scene, chosen.lanes, chosen.runs, chosen.with_peers);
        }
        bench_scene_destroy(&scene);
    }
    return EXIT_SUCCESS;
}
