# Builds the one libFuzzer program that holds every target, and runs it. See docs/fuzzing.md.

FUZZ_SECONDS ?= 600
FUZZ_CFLAGS := -g1 -DIDEM_CHECKED -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer
FUZZ_OBJECTS := $(call objects,$(sort $(wildcard tools/fuzz/*.c)) \
                    $(filter-out %_test.c,$(sort $(wildcard tests/property/*.c))))
FUZZED_OBJECTS := $(LIBRARY_OBJECTS) $(filter-out %/main.o,$(TOOL_OBJECTS))

# $(call build_fuzzer,folder,flags)
build_fuzzer = $(MAKE) $(IN_PARALLEL) $(1)/fuzzer BUILD=$(1) CC=clang CFLAGS='$(2) $(FUZZ_CFLAGS)' FUZZING=1

.PHONY: fuzz fuzz-quick

fuzz: ## fuzz each reader for FUZZ_SECONDS (600) of processor time; ONLY=word picks some
	@$(PACKAGES) install library tool fuzz
	@$(call build_fuzzer,$(BUILD)/fuzz,-O1)
	@tools/fuzz/run.sh $(BUILD)/fuzz $(FUZZ_SECONDS) $(ONLY)

# Compiling takes longer than running here, and four times as long with -O1.
fuzz-quick: ## give each reader its seeds and a few mutations of them, the same every time
	@$(PACKAGES) install library tool fuzz
	@$(call build_fuzzer,$(BUILD)/fuzz-quick,-O0)
	@tools/fuzz/run.sh $(BUILD)/fuzz-quick quick $(ONLY)

ifdef FUZZING
fuzzed = $(filter $(addprefix $(BUILD)/obj/,$(1)),$(FUZZED_OBJECTS))
FUZZ_EDGES := -fsanitize-coverage=inline-8bit-counters,pc-table
$(FUZZED_OBJECTS): private EXTRA_FLAGS = $(FUZZ_EDGES)
# Tracing comparisons lets the fuzzer copy hashes and keywords. In arithmetic it would only cost time.
$(call fuzzed,src/replay/run% src/replay/timeline% src/replay/match% src/replay/verifier% tools/idem/vox% \
    tools/idem/mesh_stl%): private EXTRA_FLAGS = $(FUZZ_EDGES),trace-cmp
$(call fuzzed,src/dynamics/kernel_scalar%): private EXTRA_FLAGS = -Itools/fuzz/kernels $(FUZZ_EDGES)
# The wide kernels are only compared with the scalar ones.
$(call fuzzed,src/dynamics/kernel_avx2%): private EXTRA_FLAGS = -DNDEBUG -fno-sanitize=all -O1
$(call fuzzed,src/dynamics/kernel_avx512%): private EXTRA_FLAGS = -DNDEBUG -fno-sanitize=all -O0
# Hashing and copying take much of every run, and little time to compile.
$(call fuzzed,src/core/store_hash% src/dynamics/hash_avx2% src/replay/section%): private EXTRA_FLAGS = -O1
$(FUZZ_OBJECTS): private EXTRA_FLAGS = -Itests -Itools/threads
$(filter $(BUILD)/obj/tests/%,$(FUZZ_OBJECTS)): private EXTRA_FLAGS = -Itests -Itools/threads -Wno-conversion -O0

$(BUILD)/fuzzer: $(FUZZ_OBJECTS) $(FUZZED_OBJECTS) $(BUILD)/stamps/library $(BUILD)/stamps/link
	$(call quiet,LINK) $(LINK) -fsanitize=fuzzer $(filter %.o,$^) $(TOOL_LIBS) -o $@

-include $(FUZZ_OBJECTS:.o=.d)
endif
