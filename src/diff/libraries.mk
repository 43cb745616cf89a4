# Libraries that are loaded on first use are asked for by the sonames that linking would record.
LOADED_LIBRARIES += libgit2
GENERATED += $(BUILD)/generated/sonames.h

$(BUILD)/generated/sonames.h: FORCE
	@mkdir -p $(@D)
	@for package in $(LOADED_LIBRARIES); do \
		libs=$$($(PKG_CONFIG) --libs-only-l $$package) || exit; \
		set -- $$libs; \
		file=$$($(PKG_CONFIG) --variable=libdir $$package)/lib$${1#-l}.so; \
		[ -e "$$file" ] || file=$$($(CC) -print-file-name=lib$${1#-l}.so); \
		LC_ALL=C readelf -d "$$file" | \
			sed -n "s/.*(SONAME).*\[\(.*\)\]/#define SONAME_$$package \"\1\"/p" | grep . || exit; \
	done >$@.new
	@if cmp -s $@.new $@; then rm $@.new; else mv $@.new $@; fi
