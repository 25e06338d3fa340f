# The program that test-cross runs on every target.

CROSS_OBJECTS := $(call objects,$(sort $(wildcard tools/cross/*.c)))

$(CROSS_OBJECTS): private EXTRA_FLAGS = -Itests

$(BUILD)/verify: $(CROSS_OBJECTS) $(ANSWER_OBJECTS) $(BUILD)/libidem.a $(BUILD)/stamps/link
	$(call quiet,LINK) $(LINK) $(filter %.o %.a,$^) $(LIBRARY_LIBS) -o $@

-include $(CROSS_OBJECTS:.o=.d) $(ANSWER_OBJECTS:.o=.d)
