# ROWS narrows a run to the rows whose names match: make bench ROWS='start|status'
# Trees and peers are kept in BENCH_DIR, which needs about 25 GB.
BENCH_DIR ?= /var/tmp/session-bench

bench: test-programs | $(SESSION_TEST_AGENTS)/installed ## time session beside its peers
	tests/bench/run $(BUILD) $(BENCH_DIR) $(SESSION_TEST_AGENTS) '$(ROWS)'
	if echo gateway | grep -qE '$(ROWS)'; then tests/bench/gateway $(BUILD); fi

.PHONY: bench
