VERSION = 0.1.0
PREFIX ?= /usr/local
BUILD ?= build
PKG_CONFIG ?= pkg-config

# libgit2 is loaded on first use, so it is compiled against and not linked.
LINKED = libseccomp uuid inih jansson nettle libevent_core zlib
LIBRARY_CFLAGS := $(shell $(PKG_CONFIG) --cflags $(LINKED) libgit2 2>/dev/null)
LIBRARY_LIBS := $(shell $(PKG_CONFIG) --libs $(LINKED) 2>/dev/null)

CFLAGS ?= -O2 -g -D_FORTIFY_SOURCE=2
WARNINGS = -Wall -Wextra -Wno-missing-field-initializers -Wno-override-init -Wshadow -Wformat=2 -Wundef -Wvla -Wwrite-strings -Wpointer-arith \
	-Wstrict-prototypes -Wmissing-prototypes -Wold-style-definition -Wimplicit-fallthrough
ALL_CPPFLAGS = -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -DSESSION_VERSION='"$(VERSION)"' \
	-Iinclude -Isrc -I$(BUILD)/generated $(patsubst -I%,-isystem %,$(LIBRARY_CFLAGS)) $(CPPFLAGS)
ALL_CFLAGS = -std=gnu11 -pthread -fPIE -fstack-protector-strong -fstack-clash-protection \
	-ffunction-sections -fdata-sections $(WARNINGS) $(CFLAGS)
ALL_LDFLAGS = -pie -Wl,-z,relro,-z,now,-z,noexecstack,--as-needed,--gc-sections $(LDFLAGS)

COMPILE = $(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -MMD -MP
LINK = $(CC) $(ALL_CFLAGS) $(ALL_LDFLAGS)

# A recipe that starts with $(call quiet,WORD) prints one short line. V=1 shows its command instead.
SILENT = $(findstring s,$(firstword -$(MAKEFLAGS)))
quiet = $(if $(V),,@$(if $(SILENT),,printf '  %-5s %s\n' $1 '$(or $2,$(@:$(BUILD)/%=%))' &&))

# The files in seccomp/ are built by rules of their own, and are not linked into `session`.
SOURCES = $(filter-out $(wildcard src/*/seccomp/*.c),$(wildcard src/*/*.c src/*/*/*.c))
OBJECTS = $(SOURCES:%.c=$(BUILD)/%.o)
COMMANDS = $(sort $(basename $(notdir $(wildcard src/cli/cmd/*.c))))

all: $(BUILD)/session ## build the program

# A module that generates code, and each kind of test, brings its own rules. They add what
# must exist before anything compiles to GENERATED.
GENERATED = $(BUILD)/generated/commands.inc
include $(wildcard src/*/*.mk tests/*.mk tests/*/*.mk man/*.mk packaging/*.mk)

$(BUILD)/session: $(BUILD)/src/cli/main.o $(BUILD)/libsession.a
	$(call quiet,LINK) $(LINK) -o $@ $^ $(LIBRARY_LIBS) $(LDLIBS)

$(BUILD)/libsession.a: $(filter-out %/main.o,$(OBJECTS))
	$(call quiet,AR) $(RM) $@ && $(AR) qcs $@ $^

$(BUILD)/%.o: %.c | $(GENERATED)
	@mkdir -p $(@D)
	$(call quiet,CC,$<) $(COMPILE) -c -o $@ $<

# Each src/cli/cmd/NAME.c is a command. The list is rewritten only when it changes.
$(BUILD)/generated/commands.inc: FORCE
	@mkdir -p $(@D)
	@printf 'COMMAND(%s)\n' $(COMMANDS) >$@.new
	@if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi

# "make setup demo" and "make setup install" spare the user the tests' packages.
goal = $(if $(filter $1,$(MAKECMDGOALS)),$2)
setup: ## install the packages that building and the tests need
	@tests/setup $(or $(call goal,test-agents,agents),$(call goal,test%,tests), \
		$(call goal,demo,demo),$(call goal,all install,build))

clean: ## remove what was built
	$(RM) -r $(BUILD)

help: ## list these targets
	@sed -n 's/^\([a-z-]*\):.*## /\1:/p' $(MAKEFILE_LIST) | sort | \
		awk -F: '{ printf "  %-14s %s\n", $$1, $$2 }'
	@echo 'V=1 shows each command. TESTS=FILE... and FILTER=REGEX narrow a test run.'

# "make -j setup test" must not compile before the packages are there.
ifneq ($(filter setup,$(MAKECMDGOALS)),)
.NOTPARALLEL:
LIBRARY_CFLAGS = $(shell $(PKG_CONFIG) --cflags $(LINKED) libgit2)
LIBRARY_LIBS = $(shell $(PKG_CONFIG) --libs $(LINKED))
endif

-include $(wildcard $(BUILD)/*/*/*.d $(BUILD)/src/*/*/*.d)

.PHONY: all setup clean help FORCE
.SECONDARY:
.DELETE_ON_ERROR:
