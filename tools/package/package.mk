# The shared library, installing, the tarball, and the checks of packages and of the ABI.

PREFIX ?= /usr/local
BINDIR ?= $(PREFIX)/bin
LIBDIR ?= $(PREFIX)/lib
INCLUDEDIR ?= $(PREFIX)/include
MANDIR ?= $(PREFIX)/share/man
ABI_BASELINE ?= tools/package/abi/$(shell uname -m)

VERSION := $(shell sed -n 's/^.define IDEM_VERSION "\(.*\)"/\1/p' include/idem/base.h)
# It does not follow the version, since no release breaks a program.
SOVERSION := 0
TARGET_MACROS := $(shell $(CC) $(CFLAGS) -dM -E -x c /dev/null 2>/dev/null | \
                     awk '$$2 ~ /^__(ELF|APPLE|SIZEOF_POINTER)__$$/ { print $$2 "=" $$3 }')

# One set of objects serves both libraries, and lets a game that is a shared library link the static one.
ifneq ($(filter __APPLE__=%,$(TARGET_MACROS)),)
LIBRARY_FLAGS := -fPIC -fvisibility=hidden
SHARED_FILE := libidem.$(VERSION).dylib
SHARED_LINKS := libidem.$(SOVERSION).dylib libidem.dylib
SHARED_FLAGS := -dynamiclib -install_name $(call quote,$(LIBDIR)/libidem.$(SOVERSION).dylib) -current_version $(VERSION)
else ifneq ($(filter __ELF__=%,$(TARGET_MACROS)),)
LIBRARY_FLAGS := -fPIC -fvisibility=hidden -fno-semantic-interposition
SHARED_FILE := libidem.so.$(VERSION)
SHARED_LINKS := libidem.so.$(SOVERSION) libidem.so
SHARED_FLAGS := -shared -Wl,-soname,libidem.so.$(SOVERSION),--version-script=tools/package/exports.map
endif
SHARED_LIBRARY := $(addprefix $(BUILD)/,$(SHARED_FILE))
TARBALL := $(BUILD)/idem-$(VERSION).tar.gz

.PHONY: install install-library uninstall dist test-packages abi-check abi-baseline

$(LIBRARY_OBJECTS): private EXTRA_FLAGS += $(LIBRARY_FLAGS)

all: $(SHARED_LIBRARY)

$(BUILD)/stamps/shared: FORCE
	$(call stamp,$(LINK) $(SHARED_FLAGS) $(LIBRARY_LIBS))

$(SHARED_LIBRARY): $(LIBRARY_OBJECTS) tools/package/exports.map $(BUILD)/stamps/library $(BUILD)/stamps/shared
	$(call quiet,LINK) $(LINK) $(SHARED_FLAGS) $(LIBRARY_OBJECTS) $(LIBRARY_LIBS) -o $@

INSTALLER = $(foreach name,BUILD DESTDIR PREFIX BINDIR LIBDIR INCLUDEDIR MANDIR VERSION SHARED_FILE SHARED_LINKS, \
                $(name)=$(call quote,$($(name)))) PRIVATE_LIBS=$(call quote,$(strip $(LIBRARY_LIBS))) \
            POINTER_SIZE=$(patsubst __SIZEOF_POINTER__=%,%,$(filter __SIZEOF_POINTER__=%,$(TARGET_MACROS))) \
            tools/package/install.sh

install: all ## install the libraries, the headers and the tool under PREFIX (/usr/local) and DESTDIR
	@$(INSTALLER) install library tool

install-library: $(BUILD)/libidem.a $(SHARED_LIBRARY) ## the same without the tool
	@$(INSTALLER) install library

uninstall: ## remove what install put there
	@$(INSTALLER) uninstall library tool

dist: ## pack the sources as build/idem-VERSION.tar.gz
	@tools/package/dist.sh $(TARBALL)

test-packages: dist ## install from the tarball and from a git URL, and build programs against each
	@$(PACKAGES) install library tool packages
	@MAKE='$(MAKE)' tools/package/test-packages.sh $(TARBALL) $(VERSION)

abi-check: ## fail if the shared library breaks programs that were built against the baseline
	@$(PACKAGES) install library packages
	@$(MAKE) $(IN_PARALLEL) $(SHARED_LIBRARY)
	@tools/package/abi.sh check $(SHARED_LIBRARY) include $(ABI_BASELINE)

abi-baseline: ## record the present ABI as that baseline
	@$(PACKAGES) install library packages
	@$(MAKE) $(IN_PARALLEL) $(SHARED_LIBRARY)
	@tools/package/abi.sh record $(SHARED_LIBRARY) include $(ABI_BASELINE)
