# Builds the library and the tool, and runs every check. `make help` lists the targets.

BUILD ?= build
CFLAGS ?= -O2 -g
CXXFLAGS ?= -O2 -g
# Tests spend their time in the library, so their own files are compiled in a hurry.
TEST_CFLAGS ?= -Og -g1
WARNINGS ?= -Wall -Wextra -Wconversion
JOBS ?= $(shell getconf _NPROCESSORS_ONLN 2>/dev/null || echo 1)

SOURCES ?= $(sort $(wildcard src/*.c src/*/*.c))
TOOL_SOURCES ?= $(sort $(wildcard tools/idem/*.c))
ALL_TESTS := $(filter-out tests/games/%,$(sort $(wildcard tests/*.c tests/*/*.c tests/*/*/*.c)))
TESTS ?= $(ALL_TESTS)
# Files that hold no test serve the others, so they are linked whichever tests are chosen.
TEST_HELPERS ?= $(shell grep -LE '^(Test[A-Za-z]*|ParameterizedTest|Theory)\b' $(ALL_TESTS) /dev/null | grep '^tests')

objects = $(patsubst %,$(BUILD)/obj/%.o,$(basename $(1)))
LIBRARY_OBJECTS := $(call objects,$(SOURCES))
TOOL_OBJECTS := $(call objects,$(TOOL_SOURCES))
TEST_OBJECTS := $(call objects,$(sort $(wildcard $(TESTS)) $(TEST_HELPERS))) \
                $(filter-out %/main.o,$(TOOL_OBJECTS)) $(call objects,tools/bench/engine.c tools/bench/quality.c) \
                $(call objects,examples/common/rules.c $(wildcard $(addprefix examples/*/,start.c game.c bot.c)))
ANSWER_OBJECTS := $(call objects,$(filter-out %_test.c,$(sort $(wildcard tests/frozen/*.c))))
RACE_OBJECTS := $(call objects,tools/threads/main.c $(addprefix tests/dynamics/,threads_test.c lab.c lab_calls.c rig.c))

INCLUDES := -Iinclude -Isrc -Itools
COMPILE = $(CC) -std=c17 $(INCLUDES) $(CPPFLAGS) $(WARNINGS) $(CFLAGS)
LINK = $(CC) $(CFLAGS) $(LDFLAGS)
SYSTEM_LIBS ?= -lzstd -pthread
LIBRARY_LIBS := $(SYSTEM_LIBS) $(LDLIBS)
TOOL_LIBS := -ljansson -lpng $(LIBRARY_LIBS) -lm -ldl
# A game's shared library takes the engine's functions from the tool that loads it, and nothing else.
ifeq ($(shell uname),Darwin)
EXPORT_ENGINE := '-Wl,-exported_symbol,_idem_*'
GAME_FLAGS := -shared -fPIC -undefined dynamic_lookup
else
EXPORT_ENGINE := '-Wl,--export-dynamic-symbol=idem_*'
GAME_FLAGS := -shared -fPIC
endif
TEST_LIBS := -lcriterion -lmpfr -lgmp $(TOOL_LIBS)
CHECKED_CFLAGS := -O1 -g1 -DIDEM_CHECKED -fsanitize=address,undefined -fno-sanitize-recover=all \
                  -fno-omit-frame-pointer

PACKAGES := tools/scripts/packages.sh
# Targets that install first build in a second make, on every core unless -j was given.
IN_PARALLEL = --no-print-directory $(if $(filter -j% --jobserver%,$(MAKEFLAGS)),,-j$(JOBS))
quiet = $(if $(V),,@echo '$(1) $@';)
export CC CXX CPPFLAGS JOBS WARNINGS

.DELETE_ON_ERROR:
.SUFFIXES:
.PHONY: all library demo test run-tests test-checked test-long test-threads test-cross recordings bench lint format clean help FORCE

all: $(BUILD)/libidem.a $(BUILD)/idem ## the libraries and the tool; installs nothing

library: $(BUILD)/libidem.a ## the static library alone

demo: ## shell a landscape, record and verify it, and draw it as build/demo.png
	@$(PACKAGES) install library tool
	@$(MAKE) $(IN_PARALLEL) all
	$(BUILD)/idem run examples/scenes/demo.json --record $(BUILD)/demo.idr
	$(BUILD)/idem verify $(BUILD)/demo.idr
	$(BUILD)/idem render $(BUILD)/demo.idr --sheet 9 -o $(BUILD)/demo.png
	@echo "The picture is $(BUILD)/demo.png."

test: ## the rules for src/, then the tests and the examples; TESTS='tests/core/*.c' picks files
	@$(PACKAGES) install library tool tests examples
	@$(if $(filter file,$(origin TESTS)),tools/scripts/check-sources.sh)
	@$(MAKE) $(IN_PARALLEL) run-tests $(if $(filter file,$(origin TESTS)),run-examples)

test-checked: ## the tests with IDEM_CHECKED, ASan and UBSan
	@$(PACKAGES) install library tool tests
	@$(MAKE) $(IN_PARALLEL) run-tests BUILD=$(BUILD)/checked CFLAGS='$(CHECKED_CFLAGS)'

# A core idles while Criterion starts its next test, so each gets two.
# Criterion passes a test that leaks unless the sanitizer aborts. Nor can an abort pass for the tool's status.
run-tests: export ASAN_OPTIONS := abort_on_error=1:$(ASAN_OPTIONS)
run-tests: export UBSAN_OPTIONS := abort_on_error=1:print_stacktrace=1:$(UBSAN_OPTIONS)
run-tests: $(BUILD)/tests $(if $(TOOL_SOURCES),$(BUILD)/idem)
	IDEM_TOOL=$(call quote,$(abspath $(BUILD)/idem)) $(BUILD)/tests --jobs $$((2 * $(JOBS))) $(ARGS)

test-long: ## a million ticks of each example game and of scenes at the ends of the ranges, checked
	@IDEM_SOAK=1 $(MAKE) --no-print-directory test-checked TESTS='tests/long/*.c'

test-threads: ## the tests of threads, under ThreadSanitizer
	@$(PACKAGES) install library
	@$(MAKE) $(IN_PARALLEL) $(BUILD)/threads/races BUILD=$(BUILD)/threads CPPFLAGS='$(CPPFLAGS) -Itools/threads' \
	    CFLAGS='-O1 -g1 -fsanitize=thread'
	TSAN_OPTIONS=halt_on_error=1 $(BUILD)/threads/races

test-cross: ## verify tests/recordings with other compilers and systems; ONLY=words picks some, ALL=1 adds more
	@$(PACKAGES) install library cross
	@MAKE='$(MAKE)' tools/scripts/test-cross.sh $(BUILD)/cross $(ONLY)

recordings: $(BUILD)/idem $(BUILD)/examples/artillery ## record every scene in tests/recordings anew, and a game
	@for scene in tests/recordings/*.json; do \
	    echo "RECORD $${scene%.json}.idr"; \
	    $(BUILD)/idem run "$$scene" --record "$${scene%.json}.idr" >/dev/null || exit 1; \
	done
	$(BUILD)/examples/artillery examples/artillery/islands.level --players 2 --log tests/recordings/artillery.idr

bench: ## time the benchmark scenes beside other engines; ARGS=--help lists the options
	@$(MAKE) $(IN_PARALLEL) $(BUILD)/bench
	@$(BUILD)/bench $(ARGS)

lint: ## clang-format, clang-tidy and shellcheck; FILES='src/core/*' picks files
	@$(PACKAGES) install library tool tests examples lint
	@tools/scripts/lint.sh check $(FILES)

format: ## rewrite the sources with clang-format; FILES picks files
	@tools/scripts/lint.sh format $(FILES)

clean: ## remove the build folder
	rm -rf $(BUILD)

help: ## this list
	@sed -n 's/^\([a-z-]*\):.*## \(.*\)/\1|\2/p' $(filter-out %.d,$(MAKEFILE_LIST)) | awk -F'|' '{ printf "make %-15s %s\n", $$1, $$2 }'
	@echo 'Variables: BUILD (now $(BUILD)), CC, CFLAGS (now $(CFLAGS)), CPPFLAGS, LDFLAGS, JOBS, V=1'

# A stamp holds a command or a list of files and is rewritten only when that changes, so what depends on it
# is rebuilt when a flag changes or a source is removed.
quote = '$(subst ','\'',$(1))'
stamp = @mkdir -p $(@D); echo $(call quote,$(1)) | cmp -s - $@ || echo $(call quote,$(1)) >$@

$(BUILD)/stamps/compile: FORCE
	@$(PACKAGES) check library $(if $(filter-out library install-library %/libidem.a $(SHARED_LIBRARY) %/verify %/races %/bench,$(or $(MAKECMDGOALS),all)),tool)
	$(call stamp,$(COMPILE) $(TEST_CFLAGS))

$(BUILD)/stamps/library: FORCE
	$(call stamp,$(LIBRARY_OBJECTS))

$(BUILD)/stamps/link: FORCE
	$(call stamp,$(LINK) $(TOOL_OBJECTS) $(TOOL_LIBS))

$(BUILD)/stamps/tests: FORCE
	$(call stamp,$(TEST_OBJECTS))

$(BUILD)/obj/%.o: %.c $(BUILD)/stamps/compile
	@mkdir -p $(@D)
	$(call quiet,CC) $(COMPILE) $(EXTRA_FLAGS) -MMD -MP -c $< -o $@

$(BUILD)/obj/tests/%.o: private EXTRA_FLAGS = -Itests -Wno-conversion $(TEST_CFLAGS)

# Its loops over a node's eight boxes need the vectoriser, which gcc before 12 leaves off at -O2.
$(BUILD)/obj/src/core/bvh_walk.o: private EXTRA_FLAGS += -ftree-vectorize

$(BUILD)/libidem.a: $(LIBRARY_OBJECTS) $(BUILD)/stamps/library
	@rm -f $@
	$(call quiet,AR) $(AR) qcs $@ $(LIBRARY_OBJECTS)

# It has all of the library, since a game may call what the tool does not.
$(BUILD)/idem: $(TOOL_OBJECTS) $(LIBRARY_OBJECTS) $(BUILD)/stamps/library $(BUILD)/stamps/link
	$(call quiet,LINK) $(LINK) $(filter %.o,$^) $(EXPORT_ENGINE) $(TOOL_LIBS) -o $@

$(BUILD)/tests: $(TEST_OBJECTS) $(BUILD)/libidem.a $(BUILD)/stamps/link $(BUILD)/stamps/tests
	$(call quiet,LINK) $(LINK) $(filter %.o %.a,$^) $(TEST_LIBS) -o $@

$(BUILD)/races: $(RACE_OBJECTS) $(BUILD)/libidem.a
	$(call quiet,LINK) $(LINK) $^ $(LIBRARY_LIBS) -lm -o $@

include examples/examples.mk
include $(sort $(wildcard tools/*/*.mk))
include tests/games/games.mk
-include $(patsubst %.o,%.d,$(LIBRARY_OBJECTS) $(TOOL_OBJECTS) $(TEST_OBJECTS) $(RACE_OBJECTS))
