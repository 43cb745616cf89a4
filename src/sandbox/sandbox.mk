LOADED_LIBRARIES += libseccomp
GENERATED += $(BUILD)/generated/filters.inc

$(BUILD)/generated/filters.inc: $(BUILD)/generated/generate-filters
	$(call quiet,GEN) $< >$@

$(BUILD)/generated/generate-filters: src/sandbox/seccomp/generate.c src/sandbox/seccomp/mark.h include/session/sandbox/calls.h
	@mkdir -p $(@D)
	$(call quiet,LINK) $(LINK) $(ALL_CPPFLAGS) -o $@ $< $(LIBRARY_LIBS)

# The preloaded library is compiled in, as bytes. It goes into other programs, so it takes neither
# our flags nor a dependency.
GENERATED += $(BUILD)/generated/preload.inc
PRELOAD_FLAGS = -O2 -s -fPIC -shared -nostdlib -fno-stack-protector -Wl,-z,noexecstack,-z,noseparate-code

$(BUILD)/generated/preload.so: src/sandbox/seccomp/preload.c src/sandbox/seccomp/mark.h
	@mkdir -p $(@D)
	$(call quiet,LINK) $(CC) $(ALL_CPPFLAGS) $(WARNINGS) $(filter -Werror,$(CFLAGS)) $(PRELOAD_FLAGS) -o $@ $<

ifeq ($(findstring x86_64,$(shell $(CC) -dumpmachine)),x86_64)
GENERATED += $(BUILD)/generated/preload-empty.inc
endif

$(BUILD)/generated/preload-empty.so:
	@mkdir -p $(@D)
	$(call quiet,LINK) $(CC) -m32 $(PRELOAD_FLAGS) -o $@ -x c /dev/null

$(BUILD)/generated/%.inc: $(BUILD)/generated/%.so
	$(call quiet,GEN) od -An -v -tu1 $< | sed 's/[0-9]\+/&,/g' >$@
