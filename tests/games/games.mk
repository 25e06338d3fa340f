# What the tests of `idem verify --game` need: the digging game as a shared library for each revision, one
# that wrongly has a part of the engine, and a tool that also runs a second revision, which no other build has.

TEST_GAMES := $(addprefix $(BUILD)/test-games/,dig1.so dig2.so linked.so idem)
DIG_SOURCES := tests/games/dig_entry.c tests/replay/dig_game.c
BUILD_DIG = $(COMPILE) -Itests -Wno-conversion $(TEST_CFLAGS) $(GAME_FLAGS) $(LDFLAGS) $(DIG_SOURCES)
DIG_NEEDS := $(DIG_SOURCES) tests/replay/dig_game.h $(wildcard include/idem/*.h) $(BUILD)/stamps/compile

$(BUILD)/test-games/dig%.so: $(DIG_NEEDS)
	@mkdir -p $(@D)
	$(call quiet,CC) $(BUILD_DIG) -DDIG_REVISION=$* -o $@

$(BUILD)/test-games/linked.so: $(DIG_NEEDS)
	@mkdir -p $(@D)
	$(call quiet,CC) echo 'int idem_world_step(void) { return 0; }' | $(BUILD_DIG) -x c - -o $@

REVISED_SOURCES := $(shell grep -l '"core/revision.h"' $(SOURCES) /dev/null)
REVISED_OBJECTS := $(patsubst %.c,$(BUILD)/test-games/%.o,$(REVISED_SOURCES))

$(BUILD)/test-games/%.o: %.c $(BUILD)/stamps/compile
	@mkdir -p $(@D)
	$(call quiet,CC) $(COMPILE) -DIDEM_TEST_REVISION -MMD -MP -c $< -o $@

$(BUILD)/test-games/idem: $(TOOL_OBJECTS) $(call objects,$(filter-out $(REVISED_SOURCES),$(SOURCES))) \
                          $(REVISED_OBJECTS) $(BUILD)/stamps/link
	$(call quiet,LINK) $(LINK) $(filter %.o,$^) $(EXPORT_ENGINE) $(TOOL_LIBS) -o $@

run-tests: $(if $(TOOL_SOURCES),$(TEST_GAMES))

-include $(REVISED_OBJECTS:.o=.d)
