# Links the benchmark, with an adapter for each installed peer that a *_PREFIX variable names.

BENCH_OBJECTS := $(call objects,$(sort $(wildcard tools/bench/*.c))) \
                 $(sort $(call example_bots,artillery) $(call example_bots,trial))
BENCH_LINK = $(LINK)
PEER_FLAGS :=
PEER_LIBS :=

# $(call peer,NAME,name,header,library)
define peer
ifneq ($$($(1)_PREFIX),)
BENCH_OBJECTS += $$(BUILD)/obj/tools/bench/peers/$(2).o $$(call objects,$$(wildcard tools/bench/peers/$(2)_trials.c))
PEER_FLAGS += -isystem $$($(1)_PREFIX)/include '-D$(1)_ENGINE=&bench_$(2)'
PEER_LIBS += $$(foreach lib,$$(wildcard $$(abspath $$($(1)_PREFIX))/lib $$(abspath $$($(1)_PREFIX))/lib64), \
                 -L$$(lib) -Xlinker -rpath -Xlinker $$(lib)) -l$(4)
PEER_PROBLEMS += $$(if $$(wildcard $$($(1)_PREFIX)/include/$(3)),,$(1)_PREFIX has no include/$(3))
endif
endef

$(eval $(call peer,BOX2D,box2d,box2d/box2d.h,box2d))
$(eval $(call peer,BOX3D,box3d,box3d/box3d.h,box3d))
$(eval $(call peer,JOLT,jolt,Jolt/Jolt.h,Jolt))

# Jolt's headers need the definitions that it was built with, which its JoltConfig.cmake lists. These are
# those of conda-forge's x86-64 package. Its own libstdc++ lies beside it, where the run path finds it.
JOLT_FLAGS ?= -DNDEBUG -DJPH_SHARED_LIBRARY -DJPH_CROSS_PLATFORM_DETERMINISTIC -DJPH_OBJECT_STREAM \
              -mavx2 -mbmi -mpopcnt -mlzcnt -mf16c
ifneq ($(JOLT_PREFIX),)
BENCH_OBJECTS += $(call objects,tools/bench/peers/jolt_walkers.cpp)
BENCH_LINK = $(CXX) $(CFLAGS) $(LDFLAGS)
endif

$(BUILD)/stamps/bench: FORCE
	$(if $(strip $(PEER_PROBLEMS)),$(error $(strip $(PEER_PROBLEMS))))
	$(call stamp,$(BENCH_LINK) $(BENCH_OBJECTS) $(PEER_FLAGS) $(PEER_LIBS) $(CXXFLAGS) $(JOLT_FLAGS))

PEER_USERS := $(filter $(BUILD)/obj/tools/bench/peers/% %/race.o %/trials.o %/characters.o,$(BENCH_OBJECTS))
$(PEER_USERS): $(BUILD)/stamps/bench
$(PEER_USERS): private EXTRA_FLAGS = $(PEER_FLAGS)

$(BUILD)/obj/%.o: %.cpp
	@mkdir -p $(@D)
	$(call quiet,CXX) $(CXX) -std=c++17 $(INCLUDES) $(WARNINGS) $(CXXFLAGS) $(JOLT_FLAGS) $(EXTRA_FLAGS) \
	    -MMD -MP -c $< -o $@

$(BUILD)/bench: $(BENCH_OBJECTS) $(BUILD)/libidem.a $(BUILD)/stamps/link $(BUILD)/stamps/bench
	$(call quiet,LINK) $(BENCH_LINK) $(filter %.o %.a,$^) $(PEER_LIBS) $(LIBRARY_LIBS) -lm -pthread -o $@

-include $(BENCH_OBJECTS:.o=.d)
