// The benchmark's command line.
#include "bench/race.h"
#include "bench/sections.h"

#include <errno.h>
#include <stdlib.h>
#include <string.h>

static const char usage[] =
    "Usage: bench [WORD...] [--runs N] [--lanes scalar|avx2|avx512|neon] [--no-peers] [--write FOLDER]\n"
    "             [--starts N]\n"
    "\n"
    "  WORD            only the section of that name, or the scenes with the word in theirs: pyramid2d,\n"
    "                  pile2d, arena2d, net2d, ragdolls2d, and the same in 3d\n"
    "  --runs N        the best of N runs counts, 1 to 1,000 (3)\n"
    "  --lanes NAME    Idem's instruction set (the best that the processor has)\n"
    "  --no-peers      time Idem alone\n"
    "  --write FOLDER  time nothing, and write the scenes there as files for the idem command\n"
    "  --starts N      time nothing, and judge the scenes but the pyramids from N nudged starts, 2 to 1,000\n"
    "\n"
    "Sections:\n";

#define ADDRESS_OF(section) &section,
static const bench_section *const sections[] = {BENCH_SECTIONS(ADDRESS_OF)};
enum { SECTION_COUNT = sizeof sections / sizeof(const bench_section *) };

typedef struct options {
    bool scenes[BENCH_SCENE_COUNT], sections[SECTION_COUNT];
    bool any_word, any_scene;
    bench_settings settings;
    const char *folder;
    int starts; // or 0
} options;

static _Noreturn void refuse(const char *argument, const char *cause) {
    fprintf(stderr, "bench: %s: %s\n", argument, cause);
    exit(2);
}

static int parse_count(const char *text, long least, const char *rule) {
    char *end;
    long count = strtol(text, &end, 10);
    if (*end != '\0' || count < least || count > 1000) {
        refuse(text, rule);
    }
    return (int)count;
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

static void pick(options *chosen, const char *word) {
    chosen->any_word = true;
    for (size_t i = 0; i < SECTION_COUNT; i++) {
        if (strcmp(word, sections[i]->name) == 0) {
            chosen->sections[i] = true;
            return;
        }
    }
    bool found = false;
    for (size_t i = 0; i < BENCH_SCENE_COUNT; i++) {
        if (strstr(bench_scene_name(i), word)) {
            chosen->scenes[i] = found = true;
        }
    }
    if (!found) {
        refuse(word, "no option, section or scene has this name; see --help");
    }
    chosen->any_scene = true;
}

// Moves on from an option to its value.
static const char *take_value(char ***argument) {
    if (!(*argument)[1]) {
        refuse(**argument, "a value must follow");
    }
    return *++*argument;
}

static void print_usage(void) {
    fputs(usage, stdout);
    for (size_t i = 0; i < SECTION_COUNT; i++) {
        printf("  %-15s %s\n", sections[i]->name, sections[i]->help);
    }
}

static options parse(char **argument) {
    options chosen = {.settings = {.runs = 3, .lanes = IDEM_LANES_BEST, .with_peers = true}};
    for (; *argument; argument++) {
        if (strcmp(*argument, "--help") == 0) {
            print_usage();
            exit(EXIT_SUCCESS);
        } else if (strcmp(*argument, "--runs") == 0) {
            chosen.settings.runs =
                parse_count(take_value(&argument), 1, "--runs takes a whole number from 1 to 1,000");
        } else if (strcmp(*argument, "--starts") == 0) {
            chosen.starts =
                parse_count(take_value(&argument), 2, "--starts takes a whole number from 2 to 1,000");
        } else if (strcmp(*argument, "--lanes") == 0) {
            chosen.settings.lanes = parse_lanes(take_value(&argument));
        } else if (strcmp(*argument, "--write") == 0) {
            chosen.folder = take_value(&argument);
        } else if (strcmp(*argument, "--no-peers") == 0) {
            chosen.settings.with_peers = false;
        } else {
            pick(&chosen, *argument);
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

static void treat_scenes(const options *chosen) {
    const bench_settings *settings = &chosen->settings;
    if (chosen->starts > 0) {
        bench_print_starts_heading(chosen->starts);
    } else if (!chosen->folder) {
        bench_print_heading(settings->lanes, settings->runs, settings->with_peers);
    }
    for (size_t i = 0; i < BENCH_SCENE_COUNT; i++) {
        if (chosen->any_word && !chosen->scenes[i]) {
            continue;
        }
        bench_scene scene;
        bench_scene_create(i, &scene);
        if (chosen->folder) {
            write_scene(&scene, chosen->folder);
        } else if (chosen->starts == 0) {
            bench_race(&scene, settings->lanes, settings->runs, settings->with_peers);
        } else if (!scene.is_pyramid) { // whose boxes start side by side, with no room for a nudge
            bench_race_starts(i, settings->lanes, chosen->starts, settings->with_peers);
        }
        bench_scene_destroy(&scene);
    }
}

int main(int count, char **arguments) {
    options chosen = parse(count > 0 ? arguments + 1 : arguments);
    bool has_printed = chosen.any_scene || !chosen.any_word;
    if (chosen.starts > 0 && (chosen.folder || !has_printed)) {
        refuse("--starts", "it is for running scenes, not for sections or --write");
    }
    if (has_printed) {
        treat_scenes(&chosen);
    } else if (chosen.folder) {
        refuse("--write", "only scenes can be written, not sections");
    }
    for (size_t i = 0; i < SECTION_COUNT && !chosen.folder && chosen.starts == 0; i++) {
        if (chosen.sections[i] || !chosen.any_word) {
            fputs(has_printed ? "\n" : "", stdout);
            sections[i]->run(&chosen.settings);
            fflush(stdout);
            has_printed = true;
        }
    }
    return EXIT_SUCCESS;
}
