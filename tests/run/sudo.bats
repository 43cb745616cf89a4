#!/usr/bin/env bats
# shellcheck disable=SC2016
# sudo in a session: what it can do, what it cannot, and whose its changes are.

load ../lib/common
load ../lib/network
load ../lib/sandbox
load ../lib/apt

setup_file() {
	[ -e /etc/debian_version ] || return 0
	for version in 1 2; do
		package greeter $version 'Depends: libgreeting-dev' <<<"$(declare -f script)
			script usr/bin/greeter 'echo hello $version'
			script DEBIAN/postinst 'useradd --system greeter || id greeter
				install -d -o greeter /var/lib/greeter'"
	done
	package libgreeting-dev 1 <<-'END'
		mkdir usr/include usr/lib
		echo 'int greeting(void);' >usr/include/greeting.h
		echo 'int greeting(void) { return 42; }' | cc -shared -fPIC -xc - -o usr/lib/libgreeting.so
	END
	package stuck 1 <<<"$(declare -f script)
		script usr/bin/stuck 'echo whole'
		script DEBIAN/preinst '[ -e /var/tried ] || { touch /var/tried; echo ready; sleep infinity; }'"
	package sudo 99 <<<"$(declare -f script); script usr/bin/sudo 'exit 1'"
	publish_repository
}

setup() {
	scratch_home
	debian_host
	DEBS=(--net none --ro "$REPOSITORY")
}

# dpkg_install NAME FILE...
dpkg_install() {
	local files=("${@:2}")

	session run -n "$1" "${DEBS[@]}" -- sudo dpkg -i "${files[@]/#/$REPOSITORY/}"
}

@test "apt installs, upgrades and removes, for this session alone" {
	serve_repository
	echo '#include <greeting.h>
		int main(void) { return greeting(); }' >main.c
	run -0 with_apt s 'sudo apt-get update && sudo apt-get install -y greeter=1
		greeter; sudo stat -c "owned by %U" /var/lib/greeter
		cc main.c -lgreeting -o /tmp/main; /tmp/main || echo "linked $?"
		sudo dpkg -i "$(cd /tmp; apt-get -qq download greeter; echo /tmp/greeter*)"; greeter'
	says $'hello 1\nowned by greeter\nlinked 42'
	says 'hello 2'

	[ ! -e /usr/bin/greeter ]
	run -0 agent sibling 'sudo sh -c "ls /usr/bin/greeter || id greeter || echo untouched"'
	says untouched

	run -0 session status s
	says $'\n  sudo apt install greeter'
	lacks libgreeting
	same "$(session status s --json | jq -c '[.packages, .changes]')" '[["greeter"],[]]'
	session fork s removed
	agent removed 'sudo dpkg -r greeter; ! test -e /usr/bin/greeter'
	same "$(session status removed --json | jq -c .packages)" '[]'

	agent s 'echo new >file'
	run -0 session commit s
	says "'sudo apt install greeter'"
	same "$(echo *)" 'file main.c'
	[ ! -e /usr/bin/greeter ]
}

@test "downloads follow the session's policy" {
	serve_repository
	update='sudo apt-get update -o Acquire::Retries=0 -o APT::Update::Error-Mode=any'
	run -100 session run --net allow -- sh -c "$update"
	run -1 grep Packages "$BATS_TEST_TMPDIR/mirror.log"
	with_apt s "$update"
	grep -q Packages "$BATS_TEST_TMPDIR/mirror.log"
}

@test "root's files can be changed in every way, by static programs too" {
	echo '#include <stdio.h>
		#include <unistd.h>
		int main(void) { return chown("/usr/bin/tac", 1, 1) || setuid(1) || getuid() != 1 ||
			!setuid(0) || !fopen("/usr/bin/nl", "a"); }' | cc -static -xc - -o static
	printf 'install:\n\tinstall -D -o root -g staff static /usr/local/lib/tool/static\n' >Makefile
	before=$(stat -c '%n %a %s %Y' /usr/bin/{tac,nl,tsort,ptx,fold,fmt,pr})
	agent s 'sudo make -s install; sudo /usr/local/lib/tool/static; cd /usr/bin
		echo more | sudo tee -a tsort; sudo chmod 700 ptx; sudo ln fold folded
		sudo mv fmt formatted; sudo rm pr; sudo mv /usr/share/base-files /usr/share/moved
		sudo useradd -m guest; sudo -u guest sh -c "touch ~/file /usr/local/file"'
	same "$(agent s 'cd /usr/bin; tail -c 5 tsort; stat -c %a ptx; stat -c %h fold
		sudo stat -c %u tac; ls fmt formatted pr /usr/share/moved/motd 2>/dev/null || true' | xargs)" \
		'more 700 2 1 /usr/share/moved/motd formatted'
	same "$(stat -c '%n %a %s %Y' /usr/bin/{tac,nl,tsort,ptx,fold,fmt,pr})" "$before"
}

@test "the usual options, even after a package has brought its own sudo" {
	dpkg_install s sudo_99.deb
	same "$(agent s 'sudo -n -E -H -- id -un; sudo -u daemon id -un; sudo --user="#2" -g adm id -gn
		sudo A=1 printenv A SUDO_USER; sudo -u daemon printenv HOME; sudo -D /usr pwd
		sudo -v; sudo -k; sudo -s echo "\$USER"; echo "id -u" | sudo -i; /usr/bin/sudo sudo -u bin whoami
		sudo su daemon -s /bin/sh -c "id -un"; env -i /usr/bin/sudo env -i id -u; id -un' | xargs)" \
		'root daemon adm 1 tester /usr/sbin /usr root 0 bin daemon 0 tester'
	same "$(agent s 'sudo -g adm id -un; sudo A=2 -u bin -- B=3 sh -c "echo \$A \$B \$USER"
		sudo mkdir /var/lock/service' | xargs)" 'tester 2 3 bin'
	run -1 agent s 'sudo -u'
	says 'sudo: -u needs a value'
	run -7 agent s 'sudo sh -c "exit 7"'
	run -1 agent s 'sudo -u nosuch true'
	says 'sudo: unknown user nosuch'
	run -1 agent s 'sudo nosuch'
	says 'sudo: nosuch: command not found'
	same "$(agent s 'sudo -l nologin -a b')" '/usr/sbin/nologin -a b'
	run -1 agent s 'sudo -l nosuch'
	says 'sudo: nosuch: command not found'
	run -1 agent s 'sudo --chroot=/ true'
	says 'no option --chroot'
	says "'sudo --help'"
	run -0 agent s 'sudo --help'
	says 'usage: sudo'
}

@test "a running program keeps its directory, and sees the new system" {
	same "$(agent s 'cd /var/tmp; touch old; sudo touch /usr/new
		perl -e "rename q(old), q(/var/tmp/new) or die"; ls /usr/new new; cat /etc/hostname' | xargs)" \
		'/usr/new new s'
}

@test "/etc/hosts can be added to for a run, and certificates updated under a mounted bundle" {
	run -0 session run -n s --net none --ro /etc/ssl/certs/ca-certificates.crt -- sh -ec '
		echo 127.0.0.7 db.test | sudo tee -a /etc/hosts >/dev/null; getent hosts db.test
		grep -m 1 ^mozilla /etc/ca-certificates.conf >/tmp/one
		sudo update-ca-certificates --certsconf /tmp/one --hooksdir /none'
	says 127.0.0.7
	run -2 agent s 'getent hosts s >/dev/null || exit 1; grep -q db.test /etc/hosts || exit 2'
}

@test "a home in /home stays as it is, and so does what is hidden in it" {
	mkdir -p ../homes/{me/project,other}
	cp -a ~/.local ../homes/me
	network_admin mount --bind ../homes /home
	HOME=/home/me run -0 session -C /home/me/project run -n s --net none --ro /home/me/.local -- sh -ec '
		touch old; sudo touch /home/new; perl -e "rename q(old), q($PWD/new) or die"
		sudo find /home -path "*/.local/state/session/*" -o -name other -o -name new | sort | xargs'
	same "${lines[0]}" '/home/me/project/new /home/new'
	same "$(find ../homes -name new -not -path "*/.local/*")" ""
	STORE=../homes/me/.local/state/session settle
}

@test "the system follows checkpoints, forks and rollbacks" {
	has='ls /usr/bin/tac /usr/first /etc/second 2>/dev/null | xargs'
	agent s true
	session checkpoint s plain
	start s 'sudo sh -c "touch /usr/first; chown 2 /usr/first; rm /usr/bin/tac; echo ready; sleep infinity"'
	session checkpoint s first
	session fork s fork
	session exec s sudo touch /etc/second
	session stop s
	same "$(agent s "$has")" '/etc/second /usr/first'
	same "$(agent fork "$has; sudo stat -c %u /usr/first")" $'/usr/first\n2'
	session rollback s first
	same "$(agent s "$has")" /usr/first
	session rollback s plain
	same "$(agent s "$has; test -w /usr || echo sealed")" $'/usr/bin/tac\nsealed'
	session rollback s before-rollback
	same "$(agent s "$has")" /usr/first
}

@test "a resume after a commit has the system, and so has its fork" {
	agent s 'echo run | sudo tee -a /usr/runs >file; test ! -e /usr/bin/tac || sudo rm /usr/bin/tac'
	session commit s
	session resume s
	same "$(session exec s sh -c 'cat /usr/runs; ls /usr/bin/tac 2>/dev/null' | xargs)" 'run run'
	session fork s second
	same "$(session list --json | jq -r '.sessions[] | select(.name == "second").activity')" 'done'
	session discard s
	session gc --trash
	same "$(agent second 'cat /usr/runs' | xargs)" 'run run'
}

@test "a kill in the middle of an installation loses nothing" {
	start s "sudo dpkg -i $REPOSITORY/libgreeting-dev_1.deb $REPOSITORY/stuck_1.deb" --ro "$REPOSITORY"
	kill -KILL $!
	session wait s || true
	dpkg_install s stuck_1.deb
	same "$(agent s 'sudo dpkg --configure -a >&2; stuck; dpkg --audit stuck libgreeting-dev')" whole
	same "$(session status s --json | jq -c .packages)" '["libgreeting-dev","stuck"]'
}

@test "our own steps never run what the agent has installed" {
	git_project
	agent s 'echo new >file; git add file; git commit -qm "by the agent"
		printf "#!/bin/sh\necho forged\n" >/tmp/git; sudo install /tmp/git /usr/bin/git'
	same "$(agent s '/usr/bin/git log')" forged
	session commit s
	same "$(git log -1 --format=%s)" 'by the agent'

	# Nor does a program of the system get to be session's own.
	agent t 'printf "#!/proc/self/exe --version\n" >/tmp/trick
		sudo install /tmp/trick /usr/bin/trick; sudo install /tmp/trick /usr/bin/env'
	run session run -n t -- /usr/bin/trick
	says coreutils
	lacks 'session 0'
	run -1 agent t 'sudo chmod u+w /usr/bin/sudo'
	says Read-only
}

@test "sudo says why it cannot help" {
	agent s 'sudo touch /usr/new'
	mkdir -p ~/.config/session
	echo 'sudo = no' >~/.config/session/config.ini
	run -1 agent s 'test ! -e /usr/new; sudo true'
	says "'s' runs without the changes to its system"
	says 'sudo: the user has turned sudo off'
	rm ~/.config/session/config.ini
	agent s 'test -e /usr/new'

	network_admin mount -t tmpfs none /var/lib/dpkg
	run -1 agent other 'sudo dnf install tree'
	says 'sudo: a session can change its system only on Debian, Ubuntu'
	mkdir ~/.claude
	run -0 agent other 'cat /etc/claude-code/CLAUDE.md'
	says 'You cannot use `sudo`'
}

@test "a session that never calls sudo prepares nothing" {
	rm "$STORE/systems"
	agent s 'command -v sudo; test ! -w /usr'
	[ ! -e "$STORE/systems" ]
}

@test "a commit's test has the session's packages, and cannot change them" {
	dpkg_install s libgreeting-dev_1.deb
	session exec s touch new
	run -1 session commit s --test 'sudo rm /usr/include/greeting.h && echo removed; false'
	says '  removed'
	session commit s --test 'test -e /usr/include/greeting.h'
}

@test "the command for the host takes no name for a pattern" {
	agent s 'printf "%s\n" "" "Package: dpk." "Status: install ok installed" |
		sudo tee -a /var/lib/dpkg/status'
	run -0 session status s
	read -ra words <<<"${lines[-1]}"
	run -100 in_network "${words[@]:1}" --simulate
	says 'Unable to locate package dpk.'
	in_network apt-get install --simulate dpk.
}

@test "gc removes what sudo prepared once no run uses it, and the session loses nothing" {
	start s 'sudo touch /usr/new; echo ready; sleep infinity'
	session gc
	compgen -G "$BASES/*/usr/bin"
	session stop s
	is_collected() { session gc && [ -z "$(ls "$BASES/")" ]; }
	eventually is_collected
	agent s 'test -e /usr/new'
}

@test "a host with a mount below /usr, credentials in /etc/apt, and packages that change" {
	dpkg_install s libgreeting-dev_1.deb

	mkdir -p ../apt/{auth.conf,apt.conf,sources.list}.d ../{dpkg,drivers}
	echo 'machine private.test login me password hunter2' >../apt/auth.conf.d/private.conf
	echo 'Acquire::http::Proxy "http://me:hunter2@proxy.test";' >../apt/apt.conf.d/proxy
	printf '%s\n' 'deb http://me:hunter2@private.test ./' '# hunter2' 'deb http://public.test ./' \
		>../apt/sources.list
	printf 'URIs: %s\nSuites: ./\n\n' 'http://private.test/?token=hunter2' http://second.test \
		>../apt/sources.list.d/more.sources
	mkdir ../apt/keyrings
	printf '%s\n' '-----BEGIN PRIVATE KEY-----' hunter2 >../apt/keyrings/client.asc
	printf '%s\n' '-----BEGIN PGP PUBLIC KEY BLOCK-----' '' key+test >../apt/keyrings/mirror.asc
	echo 'Comment: hunter2' >>../apt/keyrings/mirror.asc
	printf '%s\n' 'deb [auth=hunter2] http://option.test ./' 'deb http://me:hunter2%40private.test ./' \
		'password hunter2' >../linked
	ln -s "$(realpath ../linked)" ../apt/sources.list.d/linked.list
	printf '%s\n' '# hunter2' 'Explanation: hunter2' 'Package: *' 'Pin: origin pin.test' >../apt/preferences
	network_admin mount --bind ../apt /etc/apt
	printf '%s\n' 'Package: later' 'Status: install ok installed' 'Architecture: all' 'Version: 1' \
		'Maintainer: Tester' 'Description: new' Conffiles: \
		" /etc/apt/auth.conf.d/private.conf $(md5sum <../apt/auth.conf.d/private.conf | cut -c -32)" >../dpkg/status
	network_admin mount --bind ../dpkg /var/lib/dpkg
	echo driver >../drivers/file
	network_admin mount --bind ../drivers /usr/local/src

	same "$(agent s 'dpkg-query -Wf "\${Status}\n" later libgreeting-dev; ls /usr/lib/libgreeting.so')" \
		$'install ok installed\ninstall ok installed\n/usr/lib/libgreeting.so'
	same "$(session status s --json | jq -c .packages)" '["libgreeting-dev"]'
	same "$(agent s 'sudo grep -rhE "hunter2|[.+]test" /etc/apt' | sort)" \
		$'Pin: origin pin.test\nURIs: http://second.test\ndeb http://option.test ./\ndeb http://public.test ./\nkey+test'
	same "$(agent s 'sudo touch /usr/local/new /usr/bin/new; cat /usr/local/src/file
		sudo touch /usr/local/src/new 2>/dev/null || echo sealed' | xargs)" 'driver sealed'
}

@test "sudo undoes no mask, and writes nothing to the host" {
	mkdir -p ../opt/{app,data,home} ../volume
	echo live >../opt/app/file
	echo shown >../opt/data/file
	network_admin mount --bind ../opt /opt
	cd ../opt/app
	background session -C /opt/app run -n s --net none --ro /opt/data -- sh -c 'echo ready; sleep infinity' \
		&>"$BATS_TEST_TMPDIR/s.out"
	eventually printed s ready
	echo later >file
	run -0 session -C /opt/app exec s sudo sh -c 'cat /opt/app/file; echo agent >/opt/app/file
		touch /opt/new && echo writable; touch /opt/data/new; umount /opt/app /opt /usr
		unshare -m umount /opt/app; cat /opt/app/file /etc/shadow /etc/machine-id; ls $HOME/.. ; true'
	says $'live\nwritable'
	says "'/opt/data/new': Read-only"
	says agent
	says '/etc/shadow: No such file'
	says '/etc/machine-id: No such file'
	lacks later
	same "$(cat file; cd ..; find . -type f | sort | xargs)" $'later\n./app/file ./data/file'
	session -C /opt/app stop s
}

@test "a session without a name is kept for what sudo wrote, though that is no package" {
	run -0 session run -- sudo sh -c 'echo mine >/usr/local/bin/built'
	says "': 1 system file"
	same "$(session exec -- cat /usr/local/bin/built)" mine
}

@test "a session without a name goes if sudo changed nothing" {
	run -0 session run -- sudo true
	same "$output" ''
	run -0 session run --rm -- sudo -u daemon cat /etc/passwd
	same "$(session list)$(session list --trash)" ''
}

@test "the summary counts what sudo changed, through later runs, forks and rollbacks" {
	summary() { session status "$1" | sed -n '1s/.*: //p'; }
	agent s 'sudo true'
	session checkpoint s clean
	agent s 'sudo touch /etc/x; sudo rm /usr/bin/tac; sudo mkdir /etc/empty
		sudo sed -i /^daemon:/d /etc/passwd'
	same "$(summary s)" '4 system files'
	session fork s fork
	run -0 agent fork 'grep -q ^daemon: /etc/passwd; touch file'
	says "kept 'fork': 1 added, 4 system files"
	session rollback s clean
	same "$(summary s)" 'no changes'
	agent s true
	same "$(summary s)" 'no changes'
}
