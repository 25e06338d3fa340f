# The test of the manual.

.PHONY: test-manual

test-manual: ## compile and run the manual's programs and scenes, and check its links and names
	@$(PACKAGES) install library tool
	@$(MAKE) $(IN_PARALLEL) $(BUILD)/libidem.a $(BUILD)/idem
	@LIBS='$(LDFLAGS) $(LIBRARY_LIBS)' tools/manual/check.sh $(BUILD) README.md docs/*.md examples/README.md
