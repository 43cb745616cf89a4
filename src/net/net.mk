LOADED_LIBRARIES += gnutls libmicrohttpd libcurl
NET_FILTERS = $(BUILD)/generated/gateway-filter.inc $(BUILD)/generated/keeper-filter.inc
GENERATED += $(NET_FILTERS)

$(NET_FILTERS): $(BUILD)/generated/%-filter.inc: $(BUILD)/generated/generate-net-filter
	$(call quiet,GEN) $< $* >$@.bpf
	@od -An -v -tu4 $@.bpf | sed 's/[0-9][0-9]*/&U,/g' >$@

$(BUILD)/generated/generate-net-filter: src/net/seccomp/generate.c
	@mkdir -p $(@D)
	$(call quiet,LINK) $(LINK) $(ALL_CPPFLAGS) -o $@ $< $(LIBRARY_LIBS)
