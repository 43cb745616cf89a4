#!/usr/bin/env bats
# shellcheck disable=SC2016
# How the demo and the tests get user namespaces on Ubuntu. AppArmor itself is not involved here:
# its switch is a plain file, and its parser a script.

load ../lib/common

# with_restriction 0|1 SCRIPT: runs it as root of a machine with an empty /etc and /usr/local/libexec.
with_restriction() {
	mkdir -p ~/bin
	printf '#!/bin/sh\necho "parser $1"; cat "$2"\n' >~/bin/apparmor_parser
	chmod +x ~/bin/apparmor_parser
	PATH=~/bin:$PATH userns=$BATS_TEST_DIRNAME/../userns unshare -rm sh -ec '
		for dir in /proc/sys /etc /usr/local; do mount -t tmpfs none $dir; done
		mkdir /proc/sys/kernel
		echo "$1" >/proc/sys/kernel/apparmor_restrict_unprivileged_userns
		eval "$2"' - "$@"
}

@test "under the restriction, commands start through a private launcher that has a profile" {
	run -0 with_restriction 1 '"$userns" --install 0
		stat -c "mode %a" /usr/local/libexec/session-userns
		sed -i "2i echo launched" /usr/local/libexec/session-userns
		"$userns" printf "<%s>" "two words"'
	says "parser --replace"
	says "/usr/local/libexec/session-userns flags=(unconfined)"
	says $'mode 500\nlaunched\n<two words>'
}

@test "without the launcher, the command runs, and the fix is named" {
	run -0 with_restriction 1 '"$userns" echo ran'
	says "'make setup'"
	says ran
}

@test "without the restriction, nothing is installed" {
	run -0 with_restriction 0 '"$userns" --install 0; find /etc /usr/local -type f; "$userns" echo ran'
	same "$output" ran
}
