# Each module's tests are in tests/MODULE: unit tests in C, and behaviour tests for bats.
# Programs that behaviour tests call are tests/tools/NAME.c.
MODULES = $(filter-out share,$(notdir $(wildcard src/*)))
UNIT_TESTS = $(wildcard $(MODULES:%=tests/%/*.c))
ALL_TESTS = $(UNIT_TESTS) $(wildcard $(MODULES:%=tests/%/*.bats) tests/root/*.bats)
QUICK_TESTS = $(UNIT_TESTS) tests/merge/held.bats tests/merge/merge.bats tests/sandbox/confinement.bats
UNITS = $(UNIT_TESTS:%.c=$(BUILD)/%)
TEST_TOOLS = $(patsubst %.c,$(BUILD)/%,$(wildcard tests/tools/*.c))
SANITIZE = -O1 -g -fsanitize=address,undefined -fno-sanitize-recover=all -fno-omit-frame-pointer

$(UNITS): %: %.o $(BUILD)/libsession.a
	$(call quiet,LINK) $(LINK) -o $@ $^ $(LIBRARY_LIBS) $(shell $(PKG_CONFIG) --libs cmocka)

$(TEST_TOOLS): %: %.o $(BUILD)/libsession.a
	$(call quiet,LINK) $(LINK) -o $@ $^ $(LIBRARY_LIBS)

test-programs: $(BUILD)/session $(UNITS) $(TEST_TOOLS)

# TESTS narrows a run: make test TESTS='tests/ops/undo.bats tests/config/pattern.c'
test: test-programs ## run the unit and behaviour tests, as an ordinary user
	@tests/runner $(BUILD) $(or $(TESTS),$(ALL_TESTS))

test-quick: test-programs ## run the unit tests and the main behaviour tests, in under 30 seconds
	@tests/runner $(BUILD) $(QUICK_TESTS)

# ASan's own locks are not safe across a fork() beside other threads, which init makes. So a hang
# is reported and tried again here, and is a failure only in the plain run.
test-sanitize: ## run them under ASan and UBSan
	RERUN_HANGS=1 $(MAKE) BUILD=$(BUILD)/sanitize CFLAGS='$(SANITIZE)' test

demo: $(BUILD)/session ## show the main job on a small project
	@tests/demo $(BUILD)/session

C_FILES = $(wildcard src/*/*.[ch] src/*/*/*.[ch] include/session/*/*.h tests/*/*.[ch] tests/*/*/*.[ch])
SHELL_FILES = $(shell grep -rlP '^\x23!.*(\bsh|bash|bats)$$|^\x23 shellcheck shell=' .ci hooks packaging src tests)

format: ## format the C code
	@clang-format -i $(C_FILES)

lint: lint-format lint-shell lint-includes $(patsubst %,tidy/%,$(filter %.c,$(C_FILES))) ## check the format, the C code, the shell scripts and the order of includes

lint-format:
	$(call quiet,CHECK,format) clang-format --dry-run -Werror $(C_FILES)

lint-shell:
	$(call quiet,CHECK,shell) shellcheck -x $(SHELL_FILES)

lint-includes:
	tests/check-includes

# With its default budget for each function, the analyser takes three times as long.
ANALYSER = -Xclang -analyzer-config -Xclang max-nodes=50000

tidy/%: | $(GENERATED)
	$(call quiet,TIDY,$*) clang-tidy --quiet $* -- $(ALL_CPPFLAGS) -std=gnu11 $(WARNINGS) $(ANALYSER)

.PHONY: test-programs test test-quick test-sanitize demo format lint lint-format lint-shell lint-includes
