# The tests of failing machines at their full size.

.PHONY: test-faults run-starved-tool

test-faults: ## fail every allocation, read and write in turn, where `make test` fails a sample; needs glibc
	@IDEM_SOAK=1 $(MAKE) --no-print-directory test TESTS='tests/faults/*.c tests/tools/full_disk_test.c'
	@$(MAKE) $(IN_PARALLEL) run-starved-tool

run-starved-tool: $(BUILD)/idem $(BUILD)/failing_malloc.so $(BUILD)/examples/trial.so
	tools/faults/starve-tool.sh $(BUILD)

$(BUILD)/failing_malloc.so: tools/faults/failing_malloc.c $(BUILD)/stamps/compile
	$(call quiet,LINK) $(COMPILE) -shared -fPIC $< -o $@
