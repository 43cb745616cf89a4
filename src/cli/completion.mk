# The program carries its completion scripts, for those who run it without installing it.
GENERATED += $(BUILD)/generated/completions.inc

$(BUILD)/generated/completions.inc: $(sort $(wildcard src/share/completion/session.*))
	@mkdir -p $(@D)
	@for script in $^; do \
		echo "{ \"$${script##*.}\"," && sed 's/[\\"?]/\\&/g; s/.*/"&\\n"/' $$script && echo '},'; \
	done >$@
