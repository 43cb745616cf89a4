# Real package managers for builds.bats, kept beside the agents. Maven and cargo are the system's.
CONDA_TOOLS = go-nocgo mise nodejs=22 uv
PNPM_VERSIONS = 10 11 12
TOOLCHAINS = $(SESSION_TEST_AGENTS)/toolchains

$(TOOLCHAINS)/installed: tests/agents/builds.mk
	mkdir -p $(@D) && test -O $(SESSION_TEST_AGENTS)
	rm -rf $(@D)/conda
	micromamba create -q -y -p $(@D)/conda -c conda-forge $(CONDA_TOOLS)
	for version in $(PNPM_VERSIONS); do \
		npm install --prefix $(@D)/pnpm$$version --no-package-lock --no-audit --no-fund \
			--ignore-scripts --loglevel error pnpm@$$version || exit; \
	done
	node $(@D)/pnpm12/node_modules/pnpm/install.js
	chmod -R a+rX $(@D)
	touch $@

# Without micromamba, the tests that need these are reported as skipped.
ifneq ($(filter %builds.bats,$(wildcard $(or $(TESTS),tests/agents/*.bats))),)
test-agents: $(if $(shell command -v micromamba),$(TOOLCHAINS)/installed)
endif
