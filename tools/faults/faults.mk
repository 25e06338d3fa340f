# The tests of failing machines at their full size.

.PHONY: test-faults run-starved-tool

test-faults: ## the tests of failing allocations, reads and writes, and of limits, at full size; needs glibc
	@IDEM_SOAK=1 $(MAKE) --no-print-directory test TESTS='tests/faults/*.c tests/limits/*.c tests/tools/full_disk_test.c'
	@$(MAKE) $(IN_PARALLEL) run-starved-tool

run-starved-tool: $(BUILD)/idem $(BUILD)/failing_malloc.so $(BUILD)/examples/trial.so
	tools/faults/starve-tool.sh $(BUILD)

$(BUILD)/failing_malloc.so: tools/faults/failing_malloc.c $(BUILD)/stamps/compile
	$(call quiet,LINK) $(COMPILE) -shared -fPIC $< -o $@
