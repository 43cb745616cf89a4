# Debian's packages for packages.bats, with all that they need and this machine lacks.
DEBS = $(SESSION_TEST_AGENTS)/debs
APT_DOWNLOAD = apt-get install -qq --download-only --reinstall --no-install-recommends \
	-o Debug::NoLocking=1 -o APT::Sandbox::User=root -o Dir::Cache::archives=$(DEBS)

$(DEBS)/downloaded: tests/agents/packages.mk /var/lib/dpkg/status
	mkdir -p $(@D) && test -O $(SESSION_TEST_AGENTS)
	rm -f $(@D)/*.deb
	$(APT_DOWNLOAD) libc6 redis-server postgresql \
		$$(apt-cache depends --recurse --important postgresql | grep -x 'postgresql[-a-z0-9]*')
	chmod -R a+rX $(@D)
	touch $@

ifneq ($(filter %packages.bats,$(wildcard $(or $(TESTS),tests/agents/*.bats))),)
test-agents: $(if $(wildcard /etc/debian_version),$(DEBS)/downloaded)
endif
