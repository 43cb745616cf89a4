#!/usr/bin/env bats
# shellcheck disable=SC2016
# trace and doctor.

load ../lib/common
load ../lib/sandbox

@test "trace prints the settings that make a command work" {
	mkdir -p ~/'my tool' ~/.config/session
	echo found >~/'my tool/data'
	run -1 --separate-stderr session trace -- sh -c 'test -d ~/"my tool"; cat ~/absent ../"my tool/data"'
	# shellcheck disable=SC2154
	sed -n '/^\[project/,$p' <<<"$stderr" >~/.config/session/config.ini
	same "$(grep "^ro.*~" ~/.config/session/config.ini)" 'ro = "~/my tool/data"'
	same "$(session run -- cat ~/'my tool/data')" found
}

@test "trace marks secrets, and leaves their lines as comments" {
	mkdir ~/.aws
	touch ~/.aws/config ~/private ~/plain
	chmod 600 ~/private
	run session trace -- cat ~/.aws/config ~/private ~/plain
	says $'\n# ro = ~/.aws/config    # SECRET'
	says $'\n# ro = ~/private    # SECRET'
	says $'\nro = ~/plain'
}

@test "trace names hidden files of the project, but not deleted ones, and keeps nothing" {
	echo 'hide = .env' >.session.ini
	touch .env doomed
	run session trace -- sh -c 'rm doomed; cat .env doomed 2>/dev/null'
	says "$PROJECT/.env    # kept out by a 'hide' setting"
	lacks doomed
	no_sessions
	[ -e doomed ]
}

@test "trace names a program that is out of sight" {
	mkdir ~/runtime
	cp /bin/sh ~/runtime/sh
	run -127 session trace -- sh -c 'exec ~/runtime/sh'
	says "ro = ~/runtime/sh"
}

@test "doctor passes on a healthy machine, from any directory, and leaves nothing" {
	cd
	run -0 session doctor
	same "$(grep -vc -e '^ok' -e 'is kept by' <<<"$output")" 0
	run ! ls "$STORE"/doctor*
}

@test "doctor names the cause and the fix" {
	run -1 unshare -r sh -c 'echo 0 >/proc/sys/user/max_user_namespaces; session doctor'
	says "FAILED   sandbox"
	says "sysctl user.max_user_namespaces="
	says "untried  copy-on-write"
	echo 'nett = none' >.session.ini
	run -1 session doctor
	says "FAILED   settings"
	says "did you mean 'net'"
}

@test "doctor judges the kernel by its features, not by its number" {
	run -0 setarch --uname-2.6 session doctor
	says "ok       kernel"
	run -1 probe without mount_setattr session doctor
	says "FAILED   kernel"
	says "no mount_setattr()"
}

@test "a store on overlayfs is refused with the fix" {
	mkdir ../{lower,upper,work,merged}
	run -125 unshare -rm sh -c 'cd ..
		mount -t overlay -o userxattr,lowerdir=lower,upperdir=upper,workdir=work none merged
		XDG_STATE_HOME=$PWD/merged session -C project run -- true'
	says overlay
	says XDG_STATE_HOME
}

@test "under AppArmor's restriction, the error leads to a profile for this program" {
	run -125 unshare -rm sh -ec 'echo 0 >/proc/sys/user/max_user_namespaces
		mount -t tmpfs none /proc/sys; mkdir /proc/sys/kernel
		echo 1 >/proc/sys/kernel/apparmor_restrict_unprivileged_userns
		session run -- true'
	says "session doctor --apparmor"
	run -0 session doctor --apparmor
	says "\"$(realpath "$(command -v session)")\" flags=(unconfined)"
	says "userns,"
}
