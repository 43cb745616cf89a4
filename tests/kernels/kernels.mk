# The variables that narrow or widen a run are listed in tests/kernels/run:
#   make test-kernels FILESYSTEMS=xfs TESTS=tests/store/base.bats CUTS=0
test-kernels: $(BUILD)/session $(patsubst %.c,$(BUILD)/%,$(wildcard tests/tools/*.c)) ## test on Debian's 6.1 kernel in qemu, with runaways and power cuts
	tests/kernels/run $(BUILD) $(TESTS)

.PHONY: test-kernels
