# The program that test-cross runs on every target.

CROSS_OBJECTS := $(call objects,$(sort $(wildcard tools/cross/*.c)))

$(BUILD)/verify: $(CROSS_OBJECTS) $(BUILD)/libidem.a $(BUILD)/stamps/link
	$(call quiet,LINK) $(LINK) $(filter %.o %.a,$^) $(LIBRARY_LIBS) -o $@

-include $(CROSS_OBJECTS:.o=.d)
