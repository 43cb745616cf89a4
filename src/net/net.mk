GENERATED += $(BUILD)/generated/gateway-filter.inc

$(BUILD)/generated/gateway-filter.inc: $(BUILD)/generated/generate-gateway-filter
	$(call quiet,GEN) $< >$@.bpf
	@od -An -v -tu4 $@.bpf | sed 's/[0-9][0-9]*/&U,/g' >$@

$(BUILD)/generated/generate-gateway-filter: src/net/seccomp/generate.c
	@mkdir -p $(@D)
	$(call quiet,LINK) $(LINK) $(ALL_CPPFLAGS) -o $@ $< $(LIBRARY_LIBS)
