# The tests of failing machines at their full size.

.PHONY: test-faults

test-faults: ## fail every allocation, read and write in turn, where `make test` fails a sample
	@IDEM_SOAK=1 $(MAKE) --no-print-directory test TESTS='tests/faults/*.c tests/tools/full_disk_test.c'
