# Builds the examples into $(BUILD)/examples, and runs them.

EXAMPLES := $(BUILD)/examples
EXAMPLE_OBJECTS := $(call objects,$(sort $(wildcard examples/*/*.c)))
example_rules = $(call objects,examples/common/rules.c examples/$(1)/start.c examples/$(1)/game.c)
example_bots = $(call example_rules,$(1)) $(call objects,examples/$(1)/bot.c)
EXAMPLE_PROGRAMS := $(addprefix $(EXAMPLES)/,artillery trial server client rollback)
EXAMPLE_GAMES := $(EXAMPLES)/artillery.so $(EXAMPLES)/trial.so

.PHONY: examples test-examples build-examples run-examples

examples: ## build the examples into build/examples
	@$(PACKAGES) install library tool examples
	@$(MAKE) $(IN_PARALLEL) build-examples

test-examples: ## play every example with bots, and verify their runs
	@$(PACKAGES) install library tool examples
	@$(MAKE) $(IN_PARALLEL) run-examples

build-examples: $(EXAMPLE_PROGRAMS) $(EXAMPLE_GAMES) $(BUILD)/idem

run-examples: build-examples
	examples/test.sh $(BUILD)

# They see the public headers alone.
$(EXAMPLE_OBJECTS): private INCLUDES = -Iinclude
$(EXAMPLE_OBJECTS): private EXTRA_FLAGS = -fPIC

$(EXAMPLES)/artillery: $(call example_bots,artillery) $(call objects,examples/artillery/main.c examples/common/play.c)
$(EXAMPLES)/trial: $(call example_bots,trial) $(call objects,examples/trial/main.c examples/common/play.c)
$(EXAMPLES)/rollback: $(call example_bots,artillery) $(call objects,examples/rollback/main.c)
$(EXAMPLES)/server: $(call example_rules,artillery) $(call objects,examples/enet/server.c examples/enet/net.c)
$(EXAMPLES)/client: $(call example_bots,artillery) $(call objects,examples/enet/client.c examples/enet/net.c)
$(EXAMPLES)/server $(EXAMPLES)/client: private EXAMPLE_LIBS = -lenet

$(EXAMPLE_PROGRAMS): $(call objects,examples/common/host.c) $(BUILD)/libidem.a $(BUILD)/stamps/link
	@mkdir -p $(@D)
	$(call quiet,LINK) $(LINK) $(filter %.o,$^) $(filter %.a,$^) $(EXAMPLE_LIBS) $(LIBRARY_LIBS) -o $@

$(EXAMPLES)/artillery.so: $(call example_rules,artillery) $(call objects,examples/artillery/library.c)
$(EXAMPLES)/trial.so: $(call example_rules,trial) $(call objects,examples/trial/library.c)

# A game's library holds no copy of Idem: it calls the one in the program that loads it.
$(EXAMPLE_GAMES): $(BUILD)/stamps/link
	@mkdir -p $(@D)
	$(call quiet,LINK) $(LINK) $(GAME_FLAGS) $(filter %.o,$^) -o $@

-include $(EXAMPLE_OBJECTS:.o=.d)
