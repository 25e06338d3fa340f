# Makes the frozen set of a new version. See docs/building.md.

FREEZER_OBJECTS := $(patsubst %.c,$(BUILD)/freeze/%.o,$(sort $(wildcard tools/freeze/*.c)) \
                       $(filter-out %_test.c,$(sort $(wildcard tests/property/*.c))))

.PHONY: freeze

freeze: ## add tests/frozen/VERSION, which later versions must go on opening and verifying
	@$(PACKAGES) install library tool examples
	@$(MAKE) $(IN_PARALLEL) build-examples $(BUILD)/freezer
	@tools/freeze/freeze.sh $(BUILD) tests/frozen/$(VERSION)

# The property test's matches are built without Criterion's runner.
$(BUILD)/freeze/%.o: %.c $(BUILD)/stamps/compile
	@mkdir -p $(@D)
	$(call quiet,CC) $(COMPILE) -Itests -Itools/threads $(if $(filter tests/%,$<),-Wno-conversion) -O0 -MMD -MP -c $< -o $@

$(BUILD)/freezer: $(FREEZER_OBJECTS) $(ANSWER_OBJECTS) $(BUILD)/libidem.a $(BUILD)/stamps/link
	$(call quiet,LINK) $(LINK) $(filter %.o %.a,$^) $(LIBRARY_LIBS) -lm -o $@

-include $(FREEZER_OBJECTS:.o=.d)
