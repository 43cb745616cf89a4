#!/usr/bin/env bats
# shellcheck disable=SC2016
# Started by root, a session is confined no less. Nothing here writes to the host's own files.

load ../lib/common
load ../lib/sandbox

# with_opt DIR COMMAND...: runs it where /opt is that directory.
with_opt() {
	unshare --mount sh -c 'mount --bind "$0" /opt && exec "$@"' "$@"
}

private_files() {
	mkdir -p ../opt/closed
	echo public >../opt/public
	echo secret | tee ../opt/{owners,groups,closed/file} >/dev/null
	chmod 600 ../opt/owners
	chmod 640 ../opt/groups
	chmod 700 ../opt/closed
}

read_all='cat /opt/public /opt/owners /opt/groups /opt/closed/file 2>/dev/null | xargs'

@test "root can work in a session, and commit" {
	echo old >file
	chmod 600 file
	git_project
	session run --commit -- sh -ec 'echo new >>file; git status --short'
	same "$(cat file)" $'old\nnew'
}

@test "root has no capabilities, even after an exec" {
	same "$(inside 'grep ^Cap /proc/self/status | cut -f2 | sort -u')" 0000000000000000
}

@test "files that only root may read are out of reach" {
	private_files
	same "$(with_opt ../opt sh -c "$read_all")" "public secret secret secret"
	same "$(with_opt ../opt session run --net none -- sh -c "$read_all")" public
}

@test "they are also where no mount can be idmapped, as in a container" {
	private_files
	same "$(with_opt ../opt setpriv --bounding-set -sys_admin session run --net none -- sh -c "$read_all")" public
}

@test "a socket in a system directory leads nowhere, whoever owns it" {
	mkdir ../opt
	background probe listen ../opt/socket >../listener
	eventually grep -q listening ../listener
	chown 65534:65534 ../opt/socket
	chmod 777 ../opt/socket
	same "$(with_opt ../opt probe connect /opt/socket)" ok
	[[ $(with_opt ../opt session run --net none --ro "$PROBE" -- probe connect /opt/socket) = E* ]]
}

@test "nothing of the kernel's is writable, and nothing private to it is readable" {
	places='/proc/sys /proc/[a-z]* /sys'
	writable="find $places -type f -writable 2>/dev/null | head -3"
	private="find $places -type f -perm -u+r ! -perm -o+r -readable 2>/dev/null"
	[ -n "$(sh -c "$writable")" ]
	[ -n "$(sh -c "$private")" ]
	same "$(inside "$writable; $private; test -r /proc/sys/kernel/ostype && echo seen" --net host)" seen
	# With a network of its own, the session finds only that network's settings in /proc/sys/net.
	same "$(inside "$writable; $private | grep -v ^/proc/sys/net/; echo seen")" seen
}

@test "root cannot get at the host's control groups from a namespace of its own" {
	unshare --user --cgroup true
	inside 'unshare --user true'
	run -1 inside 'unshare --user --cgroup true'
}

@test "root cannot look into init" {
	export MADE_UP_TOKEN=hunter2
	run inside 'cat /proc/[0-9]*/environ | tr "\0" " "; readlink /proc/1/fd/* /proc/1/exe'
	says SESSION_NAME
	lacks hunter2
	lacks claim
}

@test "root's devices are on read-only mounts, where their modes cannot be changed" {
	options='id=$(sed -n "s/^mnt_id:.//p" /proc/self/fdinfo/0); grep "^$id " /proc/self/mountinfo | cut -d" " -f6'
	[[ $(sh -c "$options" </dev/null) = rw,* ]]
	[[ $(inside "$options" </dev/null) = ro,* ]]
}

@test "a project's files may belong to other users and groups" {
	echo old | tee theirs groups
	chown 61005:61005 theirs
	chgrp 61006 groups
	session run --commit -- sh -c 'echo new | tee -a theirs groups'
	same "$(cat theirs groups | xargs)" "old new old new"
}
