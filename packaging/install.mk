# Installing, and making a release: a tarball of the last commit, and a Debian package.
BINDIR ?= $(PREFIX)/bin
DATADIR ?= $(PREFIX)/share
MANDIR ?= $(DATADIR)/man
BASH_COMPLETIONS ?= $(DATADIR)/bash-completion/completions
ZSH_COMPLETIONS ?= $(DATADIR)/zsh/site-functions
FISH_COMPLETIONS ?= $(DATADIR)/fish/vendor_completions.d

# $(call each_installed,ACTION) calls ACTION with the mode, the source and the place of each file.
each_installed = \
	$(call $1,755,$(BUILD)/session,$(BINDIR)/session) \
	$(call $1,644,src/share/completion/session.bash,$(BASH_COMPLETIONS)/session) \
	$(call $1,644,src/share/completion/session.zsh,$(ZSH_COMPLETIONS)/_session) \
	$(call $1,644,src/share/completion/session.fish,$(FISH_COMPLETIONS)/session.fish) \
	$(call $1,644,packaging/apparmor/session,$(DATADIR)/session/apparmor/session) \
	$(foreach hook,$(wildcard hooks/*),$(call $1,755,$(hook),$(DATADIR)/session/$(hook))) \
	$(foreach page,$(MAN_PAGES),\
		$(call $1,644,$(page),$(MANDIR)/man$(subst .,,$(suffix $(page)))/$(notdir $(page))))

define install_file
install -D -m $1 $2 '$(DESTDIR)$3'

endef

define remove_file
$(RM) '$(DESTDIR)$3'

endef

install: all man ## install under PREFIX
	$(call each_installed,install_file)

uninstall: ## remove what was installed
	$(call each_installed,remove_file)
	[ ! -d '$(DESTDIR)$(DATADIR)/session' ] || find '$(DESTDIR)$(DATADIR)/session' -type d -empty -delete

dist: ## make a tarball of the last commit
	@mkdir -p $(BUILD)
	git archive --prefix=session-$(VERSION)/ -o $(BUILD)/session-$(VERSION).tar.gz HEAD

# The program as it would be with every library linked, from which dpkg learns what it depends on.
$(BUILD)/debian/linked: $(BUILD)/src/cli/main.o $(BUILD)/libsession.a
	@mkdir -p $(@D)
	$(call quiet,LINK) $(LINK) -o $@ $^ $(LIBRARY_LIBS) -Wl,--no-as-needed $(shell $(PKG_CONFIG) --libs $(LOADED_LIBRARIES) ncursesw)

deb: all man $(BUILD)/debian/linked ## make a Debian package
	$(RM) -r $(BUILD)/debian/root
	$(MAKE) install DESTDIR=$(BUILD)/debian/root PREFIX=/usr \
		ZSH_COMPLETIONS=/usr/share/zsh/vendor-completions
	packaging/debian/pack $(BUILD) $(VERSION)

# The tests get the source as it is now, committed or not, and build it themselves.
test-install: $(BUILD)/session ## test the package, and an install from a clone
	source=$$(mktemp) && trap 'rm "$$source"' EXIT && chmod a+r "$$source" && \
	tar -cf "$$source" Makefile $(wildcard *.md hooks) .gitignore include man packaging src tests && \
	SESSION_TEST_SOURCE=$$source BATS_TEST_TIMEOUT=900 tests/runner $(BUILD) tests/install/*.bats

.PHONY: install uninstall dist deb test-install
