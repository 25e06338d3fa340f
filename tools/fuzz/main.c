// libFuzzer's entry points. One program holds every target, and takes these options beside libFuzzer's own:
//
//   --list                    prints the targets' names
//   --seeds=FOLDER SOURCE     writes seeds into a folder for each target, from a scene's file, from the
//                             random matches in "2d" or "3d", or for the "rest"
//   --target=NAME             fuzzes that one, or runs it on the files that are named
//   --seconds=N               stops after so much processor time
#define _XOPEN_SOURCE 700

#include "fuzz.h"

#include <dirent.h>
#include <fcntl.h>
#include <signal.h>
#include <stdio.h>
#include <sys/stat.h>
#include <sys/time.h>
#include <time.h>
#include <unistd.h>

enum { HANG_SECONDS = 10, SLOW_CLOCKS = CLOCKS_PER_SEC / 25, PATH_SIZE = 4096 };

static const struct fuzz_target *const targets[] = {
    &snapshot_target, &delta_target, &container_target, &commands_target, &recording_target, &run_target,
    &packet_target,   &text_target,  &scene_target,     &mesh_target,     &vox_target,       NULL};

static const struct fuzz_target *chosen;
static const char *seed_folder, *seed_source;
static long seconds_allowed;
static bool has_mutated;
static char scratch_folder[PATH_SIZE / 2];

void finding(const char *what, const char *detail) {
    (void)fprintf(stderr, "FINDING: expected %s. %s\n", what, detail);
    abort();
}

bool accepted(idem_status status, const idem_error *error) {
    EXPECT(status == IDEM_OK || (error->status == status && error->message[0]), error->message);
    return status == IDEM_OK;
}

// A forged state may wrap the lanes, which is defined. One that commands have built must not.
void kernel_assertion_failed(const char *file, const char *condition) {
    if (!chosen || !chosen->forges_states || !strstr(file, "lanes_")) {
        finding(condition, file);
    }
}

// ---- Files

static void write_file(const char *path, struct bytes contents) {
    // Some file systems flush a file that is emptied and written again, which is slow.
    int file = open(path, O_WRONLY | O_CREAT, 0666);
    EXPECT(file >= 0 && write(file, contents.data, contents.size) == (ssize_t)contents.size, path);
    EXPECT(ftruncate(file, (off_t)contents.size) == 0 && close(file) == 0, path);
}

static void remove_scratch_folder(void) {
    DIR *folder = scratch_folder[0] ? opendir(scratch_folder) : NULL;
    if (!folder) {
        return;
    }
    for (const struct dirent *file; (file = readdir(folder));) {
        unlinkat(dirfd(folder), file->d_name, 0);
    }
    closedir(folder);
    rmdir(scratch_folder);
}

const char *scratch_file(const char *name, struct bytes contents) {
    static char path[PATH_SIZE];
    if (!scratch_folder[0]) {
        const char *parent = getenv("TMPDIR");
        (void)snprintf(scratch_folder, sizeof scratch_folder, "%s/idem-fuzz-XXXXXX",
                       parent ? parent : "/tmp");
        EXPECT(mkdtemp(scratch_folder) && atexit(remove_scratch_folder) == 0, scratch_folder);
    }
    (void)snprintf(path, sizeof path, "%s/%s", scratch_folder, name);
    write_file(path, contents);
    return path;
}

// ---- Seeds

void add_seed(const struct fuzz_target *target, struct bytes seed) {
    static unsigned count;
    char path[PATH_SIZE];
    (void)snprintf(path, sizeof path, "%s/%s", seed_folder, target->name);
    mkdir(path, 0777);
    (void)snprintf(path, sizeof path, "%s/%s/%s-%03u", seed_folder, target->name, seed_source, count++);
    write_file(path, seed);
}

static void write_seeds(const char *source) {
    EXPECT(source, "--seeds needs a source.");
    seed_source = strrchr(source, '/') ? strrchr(source, '/') + 1 : source;
    if (strcmp(source, "2d") == 0 || strcmp(source, "3d") == 0) {
        seed_from_matches(source[0] - '0');
    } else if (strcmp(source, "rest") == 0) {
        seed_from_blocks();
        seed_containers();
        seed_recordings();
        seed_runs();
        seed_packets();
        seed_files();
    } else {
        seed_from_worlds(source);
        seed_scenes(source);
    }
}

// ---- Running

static const char *value_of(const char *argument, const char *option) {
    return strncmp(argument, option, strlen(option)) == 0 ? argument + strlen(option) : NULL;
}

static void report_hang(int signal_number) {
    static const char message[] = "FINDING: the input takes too long\n";
    (void)signal_number;
    (void)!write(STDERR_FILENO, message, sizeof message - 1);
    abort();
}

int LLVMFuzzerInitialize(const int *count, char ***arguments) {
    for (char **argument = *arguments + 1; argument < *arguments + *count; argument++) {
        const char *name = value_of(*argument, "--target="), *seconds = value_of(*argument, "--seconds=");
        bool lists = strcmp(*argument, "--list") == 0;
        for (const struct fuzz_target *const *target = targets; *target; target++) {
            chosen = name && strcmp(name, (*target)->name) == 0 ? *target : chosen;
            if (lists) {
                puts((*target)->name);
            }
        }
        seconds_allowed = seconds ? strtol(seconds, NULL, 10) : seconds_allowed;
        if ((seed_folder = value_of(*argument, "--seeds="))) {
            write_seeds(argument[1]);
        }
        if (lists || seed_folder) {
            exit(0);
        }
    }
    if (!chosen) {
        (void)fputs("Give --target=NAME, with a name that --list prints.\n", stderr);
        exit(2);
    }
    (void)signal(SIGPROF, report_hang);
    return 0;
}

// Slow inputs cover much, so they would crowd the corpus. Wiping the coverage of one keeps it out.
static void disregard_input(void) {
    extern char first_counter[] __asm__("__start___sancov_cntrs");
    extern char end_of_counters[] __asm__("__stop___sancov_cntrs");
    memset(first_counter, 0, (size_t)((uintptr_t)end_of_counters - (uintptr_t)first_counter));
}

// Time is the processor's and not the clock's, so a busy machine neither shortens a run nor fakes a hang.
int LLVMFuzzerTestOneInput(const uint8_t *data, size_t size) {
    clock_t start = clock();
    setitimer(ITIMER_PROF, &(struct itimerval){.it_value.tv_sec = HANG_SECONDS}, NULL);
    chosen->run(lend(data, size));
    setitimer(ITIMER_PROF, &(struct itimerval){0}, NULL);
    if (seconds_allowed > 0 && has_mutated && clock() - start > SLOW_CLOCKS) {
        disregard_input();
    }
    if (seconds_allowed > 0 && clock() / CLOCKS_PER_SEC >= seconds_allowed) {
        (void)fprintf(stderr, "stat::processor_seconds: %ld\n", (long)(clock() / CLOCKS_PER_SEC));
        seconds_allowed = 0;
        (void)raise(SIGUSR1); // libFuzzer then prints its figures and ends
    }
    return 0;
}

static size_t hand_back(struct bytes input, uint8_t *out, size_t capacity) {
    size_t size = input.size < capacity ? input.size : capacity;
    memcpy(out, input.data, size);
    free(input.data);
    has_mutated = true;
    return size;
}

size_t LLVMFuzzerCustomMutator(uint8_t *data, size_t size, size_t capacity, unsigned seed) {
    idem_random random = idem_random_seeded(seed);
    struct bytes input = copy_of(lend(data, size));
    chosen->mutate(&input, &random);
    return hand_back(input, data, capacity);
}

size_t LLVMFuzzerCustomCrossOver(const uint8_t *data, size_t size, const uint8_t *other, size_t other_size,
                                 uint8_t *out, size_t capacity, unsigned seed) {
    idem_random random = idem_random_seeded(seed);
    struct bytes input = copy_of(lend(data, size));
    if (chosen->cross && one_in(&random, 2)) {
        chosen->cross(&input, lend(other, other_size), &random);
    } else {
        chosen->mutate(&input, &random);
    }
    return hand_back(input, out, capacity);
}
