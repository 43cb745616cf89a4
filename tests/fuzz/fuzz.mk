# libFuzzer targets are tests/fuzz/NAME.c, with seeds in tests/fuzz/NAME/. FUZZ narrows a run:
#   make test-fuzz FUZZ=dns FUZZ_RUNS=10000000 FUZZ_SEED=0
FUZZ ?= $(basename $(notdir $(wildcard tests/fuzz/*.c)))
FUZZ_RUNS ?= 100000
FUZZ_SEED ?= 1
FUZZERS = $(FUZZ:%=$(BUILD)/tests/fuzz/%)

$(FUZZERS): %: %.o $(BUILD)/libsession.a
	$(call quiet,LINK) $(LINK) -fsanitize=fuzzer -o $@ $^ $(LIBRARY_LIBS)

run-fuzzers: $(FUZZERS)
	tests/fuzz/run $(FUZZ_RUNS) $(FUZZ_SEED) $^

test-fuzz: ## run libFuzzer on every parser
	$(MAKE) BUILD=$(BUILD)/fuzz CC=clang CFLAGS='$(SANITIZE) -fsanitize=fuzzer-no-link' run-fuzzers

.PHONY: run-fuzzers test-fuzz
