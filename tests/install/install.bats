#!/usr/bin/env bats
# "make test-install": builds a clone, installs it both ways, deletes the clone, and uses the rest.

load ../lib/common

setup_file() {
	export PREFIX="$BATS_FILE_TMPDIR/my prefix" RELEASE=$BATS_FILE_TMPDIR/release
	cd "$BATS_FILE_TMPDIR" || return
	mkdir origin "$RELEASE"
	tar -xf "$SESSION_TEST_SOURCE" -C origin
	git -C origin init -q
	git -C origin add -A
	git -C origin -c user.name=Tester -c user.email=tester@example.com commit -qm release
	git clone -q "file://$PWD/origin" checkout
	(umask 077 && make -C checkout -s -j"$(nproc)" install dist PREFIX="$PREFIX")
	(umask 077 && make -C checkout -s deb)
	git -C checkout ls-files >"$RELEASE/tracked"
	git -C checkout status --porcelain >"$RELEASE/litter"
	mv checkout/build/session*.{deb,tar.gz} "$RELEASE"
	rm -rf checkout origin
}

# main_job PROGRAM: takes in both libraries that are loaded late, by a merge and a binary patch.
main_job() {
	seq 20 >notes
	git_project
	"$1" run -n s -- sh -c 'sed -i "s/^1$/agent\nagain/" notes; printf "\0" >blob'
	sed -i 's/^20$/user/' notes
	run -0 "$1" diff s
	says "+agent"
	says "GIT binary patch"
	"$1" commit s
	same "$(sed -n '1p;$p' notes)" $'agent\nuser'
}

# dpkg_here ARGUMENT...: dpkg in a scratch root, which knows what the machine has installed.
dpkg_here() {
	ROOT=$BATS_TEST_TMPDIR/root
	if [ ! -d "$ROOT/var/lib/dpkg" ]; then
		mkdir -p "$ROOT"/var/lib/dpkg/{info,updates}
		cp /var/lib/dpkg/status "$ROOT/var/lib/dpkg"
		cp /var/lib/dpkg/info/format "$ROOT/var/lib/dpkg/info"
	fi
	dpkg --root="$ROOT" --log=/dev/null --force-not-root --force-script-chrootless "$@" \
		>"$BATS_TEST_TMPDIR/log" 2>&1 || { tail "$BATS_TEST_TMPDIR/log" && return 1; }
}

@test "installed from a clone that is gone, it does the main job" {
	main_job "$PREFIX/bin/session"
}

@test "the manual, the completions and the hooks are installed" {
	local file

	for file in $(sed -n 's|^man/\(.*\)\.\(.\)\.scd$|man/man\2/\1.\2|p' "$RELEASE/tracked") \
		man/man5/session.ini.5 session/apparmor/session bash-completion/completions/session \
		zsh/site-functions/_session fish/vendor_completions.d/session.fish; do
		[ -s "$PREFIX/share/$file" ]
	done
	same "$(ls "$PREFIX/share/session/hooks")" "$(sed -n 's|^hooks/||p' "$RELEASE/tracked")"
	same "$(find "$PREFIX" ! -perm -o=r)" ""
}

@test "the program is hardened, and links neither libgit2 nor a path of the build" {
	run -0 readelf --dynamic --program-headers --dyn-syms --wide "$PREFIX/bin/session"
	says "PIE"
	says "BIND_NOW"
	says "GNU_RELRO"
	says "__stack_chk_fail"
	lacks "libgit2"
	lacks "RUNPATH"
}

@test "installed from the package, it does the main job, and can be removed" {
	dpkg_here --install "$RELEASE"/*.deb
	main_job "$ROOT/usr/bin/session"
	dpkg_here --purge session
	[ ! -e "$ROOT/usr/bin/session" ]
}

@test "the package depends on the libraries that are loaded late, and is root's" {
	run -0 dpkg-deb --field "$RELEASE"/*.deb Depends
	says "libgit2"
	says "zlib1g"
	says "libseccomp2"
	says ", git"
	same "$(dpkg-deb --contents "$RELEASE"/*.deb | cut -d ' ' -f 1,2 | LC_ALL=C sort -u)" \
		"$(printf '%s root/root\n' -rw-r--r-- -rwxr-xr-x drwxr-xr-x)"
}

@test "the package enables its AppArmor profile only where AppArmor can read it" {
	local profiles=$BATS_TEST_TMPDIR/root/etc/apparmor.d

	mkdir -p "$profiles/abi"
	touch "$profiles/abi/3.0"
	dpkg_here --install "$RELEASE"/*.deb
	[ ! -L "$profiles/session" ]
	touch "$profiles/abi/4.0"
	dpkg_here --install "$RELEASE"/*.deb
	grep -q userns "$ROOT$(readlink "$profiles/session")"
	dpkg_here --remove session
	[ ! -L "$profiles/session" ]
}

@test "the tarball has every tracked file, and uninstall takes back every installed one" {
	same "$(cat "$RELEASE/litter")" ""
	tar -xf "$RELEASE"/*.tar.gz
	cd session-*/
	same "$(find . -type f -printf '%P\n' | LC_ALL=C sort)" "$(LC_ALL=C sort "$RELEASE/tracked")"
	mkdir -p "$HOME/stage/opt"
	cp -r "$PREFIX" "$HOME/stage/opt/it"
	touch "$HOME/stage/opt/it/bin/other"
	make -s uninstall DESTDIR="$HOME/stage" PREFIX=/opt/it
	same "$(find "$HOME/stage" -type f -printf '%P\n')" opt/it/bin/other
	[ ! -e "$HOME/stage/opt/it/share/session" ]
}
