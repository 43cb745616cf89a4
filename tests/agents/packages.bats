#!/usr/bin/env bats
# shellcheck disable=SC2016
# Debian's own packages, installed with sudo from a repository in the test's network.

load ../lib/common
load ../lib/network
load ../lib/sandbox
load ../lib/apt

setup_file() {
	local file name

	mkdir "$REPOSITORY"
	for file in "${SESSION_TEST_AGENTS:?run these with \"make test-agents\"}"/debs/*.deb; do
		name=${file##*/}
		[ ! -e "$file" ] || ln -s "$file" "$REPOSITORY/${name//%/}"
	done
	[ ! -e /etc/debian_version ] || publish_repository
}

setup() {
	scratch_home
	debian_host
	serve_repository
}

@test "Redis is installed, runs as its own user, and has its data after a resume" {
	with_apt s 'sudo apt-get update && sudo apt-get install -y redis-server
		sudo service redis-server start
		until redis-cli ping; do sleep 0.1; done
		redis-cli set greeting hello; redis-cli save'
	run -0 agent s 'sudo service redis-server start
		until [ "$(redis-cli ping)" = PONG ]; do sleep 0.1; done
		redis-cli get greeting; sudo stat -c %U /var/lib/redis'
	says $'hello\nredis'
}

@test "npm installs a program globally, for this session alone" {
	echo '{"name": "answer", "version": "1.0.0", "bin": {"answer": "answer.js"}}' >package.json
	printf '#!/usr/bin/env node\nconsole.log(6 * 7)\n' >answer.js
	agent s 'sudo npm install -g --offline --prefix /usr/local "./$(npm pack --silent)"'
	same "$(agent s answer)" 42
	[ ! -e /usr/local/bin/answer ]
	agent sibling 'sudo test ! -e /usr/local/bin/answer'
}

@test "a fresh PostgreSQL makes its cluster, knows its clients and answers a query" {
	run -0 with_apt s 'sudo apt-get update
		had=$(dpkg-query -Wf "\${Package}\n" "postgresql*" || true)
		[ -z "$had" ] || sudo dpkg --purge --force-depends $had
		sudo apt-get install -fy --no-install-recommends postgresql
		sudo service postgresql start
		sudo -u postgres createuser --createdb "$(id -un)"
		createdb shop
		psql shop -Atc "select current_user, 6 * 7"'
	says 'tester|42'
}

@test "libc is replaced under a running process, and the host keeps its own" {
	libc=$(ldd /bin/sh | awk '/libc\.so/ { print $3 }')
	before=$(stat -Lc '%i %Z' "$libc")
	run -0 with_apt s "mkfifo /tmp/go; sh -c 'read -r word </tmp/go; echo survived' &
		stat -Lc 'owner %U' $libc
		sudo apt-get update && sudo apt-get install -y --reinstall libc6
		stat -Lc 'owner %U' $libc
		echo >/tmp/go; wait; sudo dpkg --audit libc6"
	says 'owner nobody'
	says $'owner tester\nsurvived'
	same "$(stat -Lc '%i %Z' "$libc")" "$before"
	same "$(agent s "stat -Lc %U $libc")" tester
}

@test "the confinement tests pass under sudo too" {
	local tests=$BATS_TEST_DIRNAME/../sandbox/confinement.bats names

	# These start the session as root, or say what sudo is there to change. And sudo is a read-only
	# view of session's own program, as run/sudo.bats shows.
	names=$(sed -n 's/^@test "\(.*\)" {$/\1/p' "$tests" |
		grep -Ev '^(/etc has only|a system directory|every mount|the agent has no cap|fakeroot|.*own program)')
	mkdir ../bin
	cat >../bin/session <<-END
		#!/bin/bash
		mkdir -p ~/.local/state/session
		cp -PT '$BASES' ~/.local/state/session/systems
		words=()
		for word; do
			words+=("\$word")
			[[ \$word != -- && \${words[*]} != 'exec s' ]] || words+=(sudo)
		done
		# If a command changes the system, --rm says that its session is in the trash.
		[[ \$* != *' --rm '* ]] || exec 2> >(grep -v '^session: discarded' >&2)
		exec '$(type -ap session | tail -n 1)' "\${words[@]}"
	END
	chmod +x ../bin/session
	same "$(../bin/session run --net none -- id -un)" root
	PATH=$HOME/bin:$PATH run -0 bats --filter "^($(paste -sd'|' <<<"$names"))$" "$tests"
	says "ok $(wc -l <<<"$names") "
}
