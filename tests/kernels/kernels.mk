# The variables that narrow or widen a run are listed in tests/kernels/run:
#   make test-kernels FILESYSTEMS=xfs TESTS=tests/behaviour/base.bats CUTS=0
test-kernels: $(BUILD)/session $(patsubst %.c,$(BUILD)/%,$(wildcard tests/tools/*.c))
	tests/kernels/run $(BUILD) $(TESTS)

.PHONY: test-kernels
