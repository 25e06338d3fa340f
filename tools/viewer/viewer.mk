# Builds the replay viewer as one page, and tests it. Nothing here runs unless a viewer target is asked for.

# The games whose runs it opens. Each has NAME_SOURCES, one of which uses IDEM_EXPORT_GAME, and NAME_LEVELS.
VIEWER_GAMES ?= artillery trial
artillery_SOURCES := $(addprefix examples/,common/rules.c artillery/start.c artillery/game.c artillery/library.c)
artillery_LEVELS := examples/artillery/*.level
trial_SOURCES := $(addprefix examples/,common/rules.c trial/start.c trial/game.c trial/library.c)
trial_LEVELS := examples/trial/*.level

VIEWER := $(BUILD)/viewer
VIEWER_PAGE ?= $(VIEWER)/index.html
WASM_CC ?= clang
WASM_CFLAGS ?= -O2

WASM_COMPILE = $(WASM_CC) --target=wasm32-wasi -msimd128 -std=c17 -DIDEM_HOST_ZSTD -isystem $(VIEWER)/include \
               -Iinclude $(WARNINGS) $(WASM_CFLAGS)
# Each choice of games has a folder, since their names are compiled into them.
VIEWER_GAMES_BUILD := $(VIEWER)/games$(subst $() ,,$(VIEWER_GAMES:%=-%))
VIEWER_GAME_SOURCES := $(sort $(wildcard $(foreach game,$(VIEWER_GAMES),$($(game)_SOURCES))))
wasm_objects = $(patsubst %.c,$(VIEWER)/obj/%.o,$(wildcard $(1)))
# A game's files may lie outside the checkout.
game_objects = $(patsubst %.c,$(VIEWER_GAMES_BUILD)/_%.o,$(subst ../,__/,$(wildcard $(1))))
VIEWER_OBJECTS := $(sort $(call wasm_objects,$(SOURCES) tools/viewer/glue/*.c) $(call game_objects,$(VIEWER_GAME_SOURCES)))
VIEWER_LEVELS := $(sort $(wildcard $(foreach game,$(VIEWER_GAMES),$($(game)_LEVELS))))
VIEWER_SOURCES := $(wildcard tools/viewer/build.mjs tools/viewer/*.ts tools/viewer/engine/* tools/viewer/page/*)
VIEWER_ENGINE := $(VIEWER_GAMES_BUILD)/engine.wasm
VIEWER_PAGE_STAMP := $(VIEWER)/stamps/$(notdir $(VIEWER_PAGE))
# What the empty page offers. A run is there only if its game is.
VIEWER_SAMPLES := $(addprefix $(VIEWER)/samples/,demo.idr keep.idr $(if $(filter trial,$(VIEWER_GAMES)),trial.run) \
                              $(if $(filter artillery,$(VIEWER_GAMES)),artillery-1.run artillery-2.run))
# Of what is in the engine. Those of npm's packages are found by themselves.
WASI_LIBC_LICENCE ?= $(firstword $(wildcard /usr/share/licenses/wasi-libc*/LICENSE-MIT) /usr/share/doc/wasi-libc/copyright)
VIEWER_LICENCES := Idem=LICENSE xxHash=$(VIEWER)/include/xxhash.h wasi-libc=$(WASI_LIBC_LICENCE)
NODE_MODULES := tools/node_modules/.package-lock.json

.PHONY: viewer test-viewer run-viewer-tests

viewer: ## build the replay viewer as build/viewer/index.html
	@$(PACKAGES) install library tool viewer
	@$(MAKE) $(IN_PARALLEL) $(VIEWER_PAGE)
	@echo "Open $(VIEWER_PAGE) in a browser."

test-viewer: ## test the viewer in headless Chromium
	@$(PACKAGES) install library tool viewer $(if $(CHROMIUM),,browser)
	@$(MAKE) $(IN_PARALLEL) run-viewer-tests

run-viewer-tests: $(VIEWER_PAGE) $(VIEWER)/forge $(VIEWER)/drift
	@$(MAKE) --no-print-directory $(VIEWER)/drift.html VIEWER_PAGE=$(VIEWER)/drift.html VIEWER_GAMES=drift \
	    drift_SOURCES=tools/viewer/test/drift.c
	BUILD=$(BUILD) node --test-reporter=spec $(ARGS) tools/viewer/test/viewer.test.mjs

$(NODE_MODULES): tools/package-lock.json
	npm --prefix tools ci --silent

$(VIEWER)/stamps/compile: FORCE
	$(call stamp,$(WASM_COMPILE))

require_files = $(foreach path,$($(1)),$(if $(wildcard $(path)),,$(error $(1) has $(path), which matches no file)))
require_game = $(if $($(1)_SOURCES),,$(error VIEWER_GAMES has $(1), but $(1)_SOURCES is not set)) \
               $(call require_files,$(1)_SOURCES) $(call require_files,$(1)_LEVELS)

$(VIEWER_GAMES_BUILD)/objects: FORCE
	$(foreach game,$(VIEWER_GAMES),$(call require_game,$(game)))
	$(call stamp,$(VIEWER_OBJECTS))

$(VIEWER_PAGE_STAMP): FORCE
	$(call stamp,$(VIEWER_PAGE) $(VIEWER_ENGINE) $(VIEWER_LEVELS) $(VIEWER_SOURCES) $(VIEWER_LICENCES))

# It is copied so that the host's other headers stay out of the way.
$(VIEWER)/include/xxhash.h:
	@mkdir -p $(@D)
	@cp "$$($(CC) $(CPPFLAGS) -M -include xxhash.h -x c /dev/null | grep -o '[^ ]*/xxhash\.h' | head -1)" $@

define compile_wasm
@mkdir -p $(@D)
$(call quiet,WASM) $(WASM_COMPILE) $(WASM_EXTRA) -MMD -MP -c $< -o $@
endef

$(VIEWER_OBJECTS): $(VIEWER)/stamps/compile $(VIEWER)/include/xxhash.h

$(VIEWER)/obj/%.o: private WASM_EXTRA = -Isrc -Itools
$(VIEWER)/obj/%.o: %.c
	$(compile_wasm)

$(foreach source,$(VIEWER_GAME_SOURCES),$(eval $(call game_objects,$(source)): $(source) ; $$(compile_wasm)))
# Every game has the same entry point, so each gets a name of its own, by which the page finds it.
$(foreach game,$(VIEWER_GAMES),$(eval \
    $(call game_objects,$($(game)_SOURCES)): private WASM_EXTRA = -Didem_game_entry=idem_game_$(game)))

$(VIEWER_ENGINE): $(VIEWER_OBJECTS) $(VIEWER_GAMES_BUILD)/objects
	$(call quiet,LINK) $(WASM_CC) --target=wasm32-wasi -mexec-model=reactor $(VIEWER_OBJECTS) -o $@ \
	    -Wl,--strip-all,--stack-first,-z,stack-size=1048576 $(VIEWER_GAMES:%=-Wl,--export=idem_game_%)

$(VIEWER)/samples/%.idr: examples/scenes/%.json $(BUILD)/idem
	@mkdir -p $(@D)
	$(call quiet,RECORD) $(BUILD)/idem run $< --record $@ >/dev/null

$(VIEWER)/samples/trial.run: examples/trial/quarry.level $(BUILD)/examples/trial
	@mkdir -p $(@D)
	$(call quiet,RECORD) $(BUILD)/examples/trial $< --run $@ >/dev/null

$(VIEWER)/samples/artillery-%.run: examples/artillery/islands.level $(BUILD)/examples/artillery
	@mkdir -p $(@D)
	$(call quiet,RECORD) $(BUILD)/examples/artillery $< --players 4 --seed $* --run $@ >/dev/null

$(VIEWER_PAGE): $(VIEWER_ENGINE) $(VIEWER_SOURCES) $(VIEWER_LEVELS) $(VIEWER_SAMPLES) $(NODE_MODULES) $(VIEWER_PAGE_STAMP)
	@mkdir -p $(@D)
	$(call quiet,PAGE) node tools/viewer/build.mjs --output $@ --engine $(VIEWER_ENGINE) \
	    $(VIEWER_LICENCES:%=--licence %) \
	    $(VIEWER_LEVELS:%=--level %) $(VIEWER_SAMPLES:%=--sample %)

$(VIEWER)/forge: $(call objects,tools/viewer/test/forge.c)
$(VIEWER)/drift: $(call objects,tools/viewer/test/drift.c tools/viewer/test/drift_main.c) $(BUILD)/libidem.a
$(VIEWER)/forge $(VIEWER)/drift:
	@mkdir -p $(@D)
	$(call quiet,LINK) $(LINK) $^ $(LIBRARY_LIBS) -o $@

-include $(VIEWER_OBJECTS:.o=.d) $(wildcard $(BUILD)/obj/tools/viewer/test/*.d)
