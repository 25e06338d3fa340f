// Makes a call again and again, with one thing spoilt each time and at last with nothing, and judges it.
//
// Each argument of a call is an expression that asks turn() once for every way in which it can be spoilt.
#ifndef IDEM_TESTS_MISUSE_TRIAL_H
#define IDEM_TESTS_MISUSE_TRIAL_H

#include "misuse/stage.h"

#include <ctype.h>
#include <signal.h>
#include <stdio.h>

// What is due, beside an idem_status.
enum {
    HARMLESS = -1, // the value has no stated range: it may be refused, and otherwise the world must step on
    TOO_MUCH = -2  // IDEM_INVALID or IDEM_LIMIT
};

enum { UNWRITTEN = 0xA5 };

// Memory that a call is given. It is allocated exactly, so that the checked build sees an overrun.
struct loan {
    void *memory, *before;
    size_t size;
    const char *name;
    void (*destroy)(void *made); // for a place where a new object is put, which a refusal may set to null
};

static struct {
    const char *function;
    int chosen, asked; // the turn that is spoilt, and how many were asked for so far
    bool is_done, has_error_argument, omits_error;
    int due;
    const char *how;
    char words[96];
    idem_error error;
    const idem_world *changed; // that holds the error, if there is no such argument
    uint64_t digest;
    struct loan loans[16];
    int loan_count;

    void (*only_list)(const char *function); // if it is set, no call is made
    int refusals, faults;
} trial;

// `words` is what the message must have: one of some alternatives, parted by '|'.
static bool turn(int due, const char *words, const char *how) {
    if (trial.asked++ != trial.chosen) {
        return false;
    }
    trial.due = due;
    trial.how = how;
    snprintf(trial.words, sizeof trial.words, "%s", words);
    return true;
}

static void *lend(const void *value, size_t size, const char *name) {
    void *memory = malloc(size);
    trial.loans[trial.loan_count++] = (struct loan){memory, malloc(size), size, name, NULL};
    return value ? memcpy(memory, value, size) : memset(memory, UNWRITTEN, size);
}

// Notes what the loans hold, now that they are spoilt. It returns the argument, or in one turn null.
static void *hand_over(void *memory, const char *name, int due_if_null) {
    for (int i = 0; i < trial.loan_count; i++) {
        memcpy(trial.loans[i].before, trial.loans[i].memory, trial.loans[i].size);
    }
    return turn(due_if_null, name, "NULL") ? NULL : memory;
}

static void *place_for(const char *name, void (*destroy)(void *), int due_if_null) {
    void *place = lend(NULL, sizeof(void *), name);
    trial.loans[trial.loan_count - 1].destroy = destroy;
    return hand_over(place, name, due_if_null);
}

static idem_error *error_argument(void) {
    trial.has_error_argument = true;
    return trial.omits_error ? NULL : &trial.error;
}

static void fault(const char *what, const char *detail) {
    // NOLINTNEXTLINE(bugprone-signal-handler): after a crash there is nothing to lose
    fprintf(stderr, "%s in %dD, with %s = %s: %s%s\n", trial.function, stage.d, trial.words, trial.how, what,
            detail);
    trial.faults++;
}

static void on_crash(int signal_number) {
    fault("crashed", "");
    signal(signal_number, SIG_DFL);
    raise(signal_number);
}

static bool is_in_word(char c) {
    return isalnum((unsigned char)c) || c == '_';
}

static bool has_words(const char *message, const char *words) {
    size_t length = strcspn(words, "|");
    const char *rest = words[length] == '|' ? words + length + 1 : NULL;
    length -= words[length - 1] == ' ';
    for (const char *at = message; *at; at++) {
        if (strncmp(at, words, length) == 0 && !is_in_word(at[length]) &&
            (at == message || !is_in_word(at[-1]))) {
            return true;
        }
    }
    return rest && has_words(message, rest + (*rest == ' '));
}

static bool is_zero(const void *bytes, size_t size) {
    return *(const char *)bytes == 0 && memcmp(bytes, (const char *)bytes + 1, size - 1) == 0;
}

static void require_no_change(void) {
    for (int i = 0; i < trial.loan_count; i++) {
        const struct loan *loan = &trial.loans[i];
        if (memcmp(loan->memory, loan->before, loan->size) != 0 &&
            !(loan->destroy && is_zero(loan->memory, loan->size))) {
            fault("wrote to ", loan->name);
        }
    }
    uint64_t digest = stage_digest();
    if (digest != trial.digest) {
        fault("changed a world, a recording or another object", "");
    }
    trial.digest = digest;
    trial.refusals++;
}

static void reset_stage(void) {
    for (int i = 0; i < trial.loan_count; i++) {
        const struct loan *loan = &trial.loans[i];
        if (loan->destroy && memcmp(loan->memory, loan->before, loan->size) != 0) {
            loan->destroy(*(void **)loan->memory);
        }
    }
    if (trial.due == HARMLESS && trial.changed == stage.world && idem_world_step(stage.world) != IDEM_OK) {
        fault("the next step failed: ", idem_world_error(stage.world)->message);
    }
    strike_stage();
    set_stage();
    trial.digest = stage_digest();
}

// A refusal is tried a second time, without the idem_error.
static void end_turn(bool was_refused) {
    if (was_refused) {
        require_no_change();
    } else {
        reset_stage();
    }
    for (; trial.loan_count > 0; trial.loan_count--) {
        free(trial.loans[trial.loan_count - 1].memory);
        free(trial.loans[trial.loan_count - 1].before);
    }
    trial.is_done = trial.asked <= trial.chosen;
    trial.omits_error = was_refused && trial.has_error_argument && !trial.omits_error;
    trial.chosen += !trial.omits_error;
}

static bool is_due(idem_status status) {
    return trial.due == (int)status || (trial.due < 0 && (status == IDEM_INVALID || status == IDEM_LIMIT));
}

static void judge_status(idem_status status) {
    const idem_error *error = trial.has_error_argument ? &trial.error : idem_world_error(trial.changed);
    if (status == IDEM_OK) {
        if (trial.due != IDEM_OK && trial.due != HARMLESS) {
            fault("accepted", "");
        }
    } else if (!is_due(status)) {
        fault("gave the wrong status: ", trial.omits_error ? idem_status_name(status) : error->message);
    } else if (!trial.omits_error && (error->status != status || !has_words(error->message, trial.words))) {
        fault("did not name it: ", error->message);
    }
    end_turn(status != IDEM_OK);
}

static void judge_handle(bool is_null) {
    idem_status status = idem_world_error(trial.changed)->status;
    if (is_null && status == IDEM_OK) {
        fault("failed without an error", "");
    }
    judge_status(is_null ? status : IDEM_OK);
}

static bool must_refuse(void) {
    return trial.due != IDEM_OK && trial.due != HARMLESS;
}

static void judge_answer(bool is_nothing) {
    if (trial.due != HARMLESS && is_nothing != must_refuse()) {
        fault(is_nothing ? "answered nothing" : "answered something", "");
    }
    end_turn(must_refuse());
}

static void begin_call(const char *function) {
    trial.function = function;
    trial.chosen = 0;
    trial.omits_error = trial.has_error_argument = false;
    trial.is_done = trial.only_list != NULL;
    if (trial.only_list) {
        trial.only_list(function);
    } else {
        trial.digest = stage_digest();
    }
}

static bool begin_turn(void) {
    trial.asked = 0;
    trial.due = IDEM_OK;
    trial.how = "sound";
    strcpy(trial.words, "everything");
    trial.error = (idem_error){0};
    trial.changed = NULL;
    return !trial.is_done;
}

#define TEXT(x) #x
#define EACH_TURN(function) for (begin_call(TEXT(function)); begin_turn();)
#define IS_ZERO(expression) \
    ({ \
        __auto_type result = expression; \
        is_zero(&result, sizeof(__typeof__(result))); \
    })

// For a function that returns a status; a new handle; an answer, which is zero for what is spoilt; nothing.
#define CALL(function, ...) EACH_TURN(function) judge_status(function(__VA_ARGS__))
#define MAKE(function, ...) EACH_TURN(function) judge_handle(IS_ZERO(function(__VA_ARGS__)))
#define ASK(function, ...) EACH_TURN(function) judge_answer(IS_ZERO(function(__VA_ARGS__)))
#define TELL(function, ...) EACH_TURN(function)(function(__VA_ARGS__), end_turn(must_refuse()))

// For one whose answer is judged by a condition on `result`: whether it is what the header gives for misuse.
#define ASK_IF(condition, function, ...) \
    EACH_TURN(function) { \
        __auto_type result = function(__VA_ARGS__); \
        judge_answer(condition); \
    }

#endif
