# A real language server, for editor.bats.
TYPESCRIPT = typescript@5.9 typescript-language-server@4

$(SESSION_TEST_AGENTS)/typescript/installed: tests/agents/editor.mk $(SESSION_TEST_AGENTS)/installed
	mkdir -p $(@D)
	npm install --prefix $(@D) --no-package-lock --no-audit --no-fund --ignore-scripts $(TYPESCRIPT)
	chmod -R a+rX $(@D)
	touch $@

test-agents: $(SESSION_TEST_AGENTS)/typescript/installed
