# shellcheck shell=bash
# OpenSSH refuses a user who is not in /etc/passwd, and takes the home from there. So its programs
# get a passwd of their own, which names the scratch home, and a network with no route out.

scratch_ssh() {
	local dir=$BATS_TEST_TMPDIR/ssh name program

	name=$(id -un 2>/dev/null) || name=user
	mkdir -p "$dir/bin" ~/.ssh
	echo "$name:x:$(id -u):$(id -g)::$HOME:/bin/sh" >"$dir/passwd"
	for program in scp ssh ssh-keygen; do
		cat >"$dir/bin/$program" <<-EOF
			#!/bin/sh
			exec unshare -Urmn sh -ec 'mount --bind $dir/passwd /etc/passwd; mount -t tmpfs tmpfs /etc/ssh
				exec unshare --map-user=$(id -u) --map-group=$(id -g) $(command -v $program) "\$@"' sh "\$@"
		EOF
		chmod +x "$dir/bin/$program"
	done
	export PATH=$dir/bin:$PATH USER=$name
}

# ssh_host NAME: does what "session ssh" asks of a new user, and prints the host's name.
ssh_host() {
	session ssh "$1" 2>&1 >/dev/null | grep Include >>~/.ssh/config
	session ssh "$1"
}
