# ROWS narrows a run to the rows whose names match: make bench ROWS='start|status'
# Trees and peers are kept in BENCH_DIR, which needs about 25 GB.
BENCH_DIR ?= /var/tmp/session-bench

bench: $(BUILD)/session $(BUILD)/tests/tools/measure
	tests/bench/run $(BUILD) $(BENCH_DIR) '$(ROWS)'

.PHONY: bench
