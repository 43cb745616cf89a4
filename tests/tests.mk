# Unit tests are tests/unit/NAME.c. Programs that behaviour tests call are tests/tools/NAME.c.
UNITS = $(patsubst %.c,$(BUILD)/%,$(wildcard tests/unit/*.c))
TEST_TOOLS = $(patsubst %.c,$(BUILD)/%,$(wildcard tests/tools/*.c))
SANITIZE = -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer

$(UNITS): %: %.o $(BUILD)/libsession.a
	$(LINK) -o $@ $^ $(LIBRARY_LIBS) $(shell $(PKG_CONFIG) --libs cmocka)

$(TEST_TOOLS): %: %.o $(BUILD)/libsession.a
	$(LINK) -o $@ $^ $(LIBRARY_LIBS)

test-programs: $(BUILD)/session $(UNITS) $(TEST_TOOLS)

# TESTS narrows a run: make test TESTS='tests/behaviour/commit.bats tests/unit/record.c'
test: test-programs
	tests/run $(BUILD) $(TESTS)

test-sanitize:
	$(MAKE) BUILD=$(BUILD)/sanitize CFLAGS='$(SANITIZE)' test

demo: $(BUILD)/session
	tests/demo $(BUILD)/session

C_FILES = $(wildcard src/*/*.c src/*/*/*.c include/session/*/*.h tests/*/*.[ch] tests/*/*/*.[ch])
SHELL_FILES = $(shell grep -rlP '^\x23!.*(\bsh|bash|bats)$$|^\x23 shellcheck shell=' .ci hooks src tests)

format:
	clang-format -i $(C_FILES)

lint: lint-format lint-shell lint-includes $(patsubst %,tidy/%,$(filter %.c,$(C_FILES)))

lint-format:
	clang-format --dry-run -Werror $(C_FILES)

lint-shell:
	shellcheck -x $(SHELL_FILES)

lint-includes:
	tests/check-includes

tidy/%: | $(GENERATED)
	clang-tidy --quiet $* -- $(ALL_CPPFLAGS) -std=gnu11 $(WARNINGS)

.PHONY: test-programs test test-sanitize demo format lint lint-format lint-shell lint-includes
