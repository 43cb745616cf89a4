GENERATED += $(BUILD)/generated/filters.inc

$(BUILD)/generated/filters.inc: $(BUILD)/generated/generate-filters
	$< >$@

$(BUILD)/generated/generate-filters: src/sandbox/seccomp/generate.c include/session/sandbox/calls.h
	@mkdir -p $(@D)
	$(CC) $(ALL_CPPFLAGS) $(ALL_CFLAGS) $(ALL_LDFLAGS) -o $@ $< $(LIBRARY_LIBS)
