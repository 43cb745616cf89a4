GENERATED += $(BUILD)/generated/filters.inc

$(BUILD)/generated/filters.inc: $(BUILD)/generated/generate-filters
	$(call quiet,GEN) $< >$@

$(BUILD)/generated/generate-filters: src/sandbox/seccomp/generate.c include/session/sandbox/calls.h
	@mkdir -p $(@D)
	$(call quiet,LINK) $(LINK) $(ALL_CPPFLAGS) -o $@ $< $(LIBRARY_LIBS)
