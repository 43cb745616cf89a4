VERSION = 0.1.0
PREFIX ?= /usr/local
BUILD ?= build
PKG_CONFIG ?= pkg-config

# libgit2 is loaded on first use, so it is compiled against and not linked.
LINKED = mount libseccomp uuid inih jansson nettle libevent_core
LIBRARY_CFLAGS := $(shell $(PKG_CONFIG) --cflags $(LINKED) libgit2 2>/dev/null)
LIBRARY_LIBS := $(shell $(PKG_CONFIG) --libs $(LINKED) 2>/dev/null)

CFLAGS ?= -O2 -g -D_FORTIFY_SOURCE=2
WARNINGS = -Wall -Wextra -Wno-missing-field-initializers -Wshadow -Wformat=2 -Wundef -Wvla -Wwrite-strings -Wpointer-arith \
	-Wstrict-prototypes -Wmissing-prototypes -Wold-style-definition -Wimplicit-fallthrough
ALL_CPPFLAGS = -D_GNU_SOURCE -D_FILE_OFFSET_BITS=64 -DSESSION_VERSION='"$(VERSION)"' \
	-Iinclude -I$(BUILD)/generated $(patsubst -I%,-isystem %,$(LIBRARY_CFLAGS)) $(CPPFLAGS)
ALL_CFLAGS = -std=gnu11 -pthread -fPIE -fstack-protector-strong -fstack-clash-protection \
	-ffunction-sections -fdata-sections $(WARNINGS) $(CFLAGS)
ALL_LDFLAGS = -pie -Wl,-z,relro,-z,now,-z,noexecstack,--as-needed,--gc-sections $(LDFLAGS)

COMPILE = $(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) -MMD -MP
LINK = $(CC) $(ALL_CFLAGS) $(ALL_LDFLAGS)

SOURCES = $(wildcard src/*/*.c)
OBJECTS = $(SOURCES:%.c=$(BUILD)/%.o)
COMMANDS = $(sort $(patsubst src/cli/cmd-%.c,%,$(wildcard src/cli/cmd-*.c)))

all: $(BUILD)/session

# A module that generates code, and each kind of test, brings its own rules. They add what
# must exist before anything compiles to GENERATED.
GENERATED = $(BUILD)/generated/commands.inc
include $(wildcard src/*/*.mk tests/*.mk tests/*/*.mk man/*.mk)

$(BUILD)/session: $(BUILD)/src/cli/main.o $(BUILD)/libsession.a
	$(LINK) -o $@ $^ $(LIBRARY_LIBS) $(LDLIBS)

$(BUILD)/libsession.a: $(filter-out %/main.o,$(OBJECTS))
	$(RM) $@
	$(AR) qcs $@ $^

$(BUILD)/%.o: %.c | $(GENERATED)
	@mkdir -p $(@D)
	$(COMPILE) -c -o $@ $<

# Each src/cli/cmd-NAME.c is a command. The list is rewritten only when it changes.
$(BUILD)/generated/commands.inc: FORCE
	@mkdir -p $(@D)
	@printf 'COMMAND(%s)\n' $(COMMANDS) >$@.new
	@if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi

# "make setup demo" and "make setup install" spare the user the tests' packages.
setup:
	tests/setup $(if $(filter all demo install,$(MAKECMDGOALS)),$(if $(filter test%,$(MAKECMDGOALS)),,build))

clean:
	$(RM) -r $(BUILD)

# "make -j setup test" must not compile before the packages are there.
ifneq ($(filter setup,$(MAKECMDGOALS)),)
.NOTPARALLEL:
LIBRARY_CFLAGS = $(shell $(PKG_CONFIG) --cflags $(LINKED) libgit2)
LIBRARY_LIBS = $(shell $(PKG_CONFIG) --libs $(LINKED))
endif

-include $(wildcard $(BUILD)/*/*/*.d)

.PHONY: all setup clean FORCE
.SECONDARY:
.DELETE_ON_ERROR:
