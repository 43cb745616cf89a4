# The manual is man/NAME.SECTION.scd. Only installing it needs scdoc.
MAN_PAGES = $(patsubst %.scd,$(BUILD)/%,$(wildcard man/*.scd))

man: $(MAN_PAGES) ## build the manual

$(BUILD)/man/%: man/%.scd
	@mkdir -p $(@D)
	$(call quiet,MAN) scdoc <$< >$@

.PHONY: man
