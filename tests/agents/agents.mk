# Real agents from npm, against a mock of their providers. They are kept outside the checkout,
# where the ordinary user who runs the tests can read them.
AGENTS = @anthropic-ai/claude-code@2.1 @openai/codex@0.177 @google/gemini-cli@0.72
SESSION_TEST_AGENTS ?= /var/tmp/session-agents-$(shell id -u)

$(SESSION_TEST_AGENTS)/installed: tests/agents/agents.mk
	mkdir -p $(@D) && test -O $(@D)
	npm install --prefix $(@D) --no-package-lock --no-audit --no-fund --ignore-scripts $(AGENTS)
	node $(@D)/node_modules/@anthropic-ai/claude-code/install.cjs
	chmod -R a+rX $(@D)
	touch $@

test-agents: test-programs $(SESSION_TEST_AGENTS)/installed ## test real agents against a mock API
	test -O $(SESSION_TEST_AGENTS)
	SESSION_TEST_AGENTS=$(SESSION_TEST_AGENTS) tests/runner $(BUILD) $(or $(TESTS),tests/agents/*.bats)

.PHONY: test-agents
