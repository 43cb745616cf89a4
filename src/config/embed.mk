# Profiles and the table of tools are compiled in, as { "NAME", "TEXT" } rows.
GENERATED += $(BUILD)/generated/profiles.inc $(BUILD)/generated/tools.inc

$(BUILD)/generated/profiles.inc: $(wildcard src/share/profiles/*.ini)
$(BUILD)/generated/tools.inc: src/share/tools.ini
$(BUILD)/generated/profiles.inc $(BUILD)/generated/tools.inc:
	@mkdir -p $(@D)
	@for file in $^; do \
		echo "{ \"$$(basename $$file .ini)\","; \
		sed 's/^#.*//; s/[\\"]/\\&/g; s/.*/"&\\n"/' $$file; \
		echo '},'; \
	done >$@
