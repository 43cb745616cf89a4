#!/usr/bin/env bats
# The file under a mask stays out of reach in a tree that the agent can write to.

load ../lib/common
load ../lib/network
load ../lib/apt
load ../lib/settings

# stays_masked FILE SCRIPT: FILE has a password, and its directory is writable after the script.
stays_masked() {
	local dir=${1%/*}

	cp "$BATS_TEST_DIRNAME/../lib/unmounted.py" .
	agent s "grep -v hunter2 $1; $2
		python3 unmounted.py $dir plain plain.moved
		python3 unmounted.py $dir ${1##*/} secret.moved"
	same "$(agent s "cat $dir/*.moved")" control
}

@test "in a toolchain, it cannot be renamed into view from another namespace" {
	conf=~/.sdkman/candidates/maven/3/conf
	put $conf/plain control
	put $conf/settings.xml '<password>hunter2</password>'
	touch pom.xml
	stays_masked $conf/settings.xml true
}

@test "nor in the system, after sudo" {
	mkdir -p "$HOST_APT"
	debian_host
	put ../opt/pip/plain control
	put ../opt/pip/pip.conf $'[global]\nindex-url = https://me:hunter2@mirror.test'
	network_admin mount --bind ../opt /opt
	PIP_CONFIG_FILE=/opt/pip/pip.conf stays_masked /opt/pip/pip.conf 'sudo true'
}
