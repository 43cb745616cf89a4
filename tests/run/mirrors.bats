#!/usr/bin/env bats
# shellcheck disable=SC2016
# Where packages come from. tests/agents/builds.bats fetches them with the real tools.

load ../lib/world
load ../lib/settings

@test "a mirror in a variable passes without its login, and that is said" {
	export npm_config_registry=https://mirror.test/npm/ GOPROXY=https://mirror.test/go,direct
	export PIP_INDEX_URL=https://me:hunter2@mirror.test/simple
	export CARGO_REGISTRIES_OURS_INDEX='sparse+https://mirror.test/?token=hunter2'
	export CARGO_REGISTRIES_OURS_TOKEN=hunter2
	run -0 in_session env
	says npm_config_registry=https://mirror.test/npm/
	says GOPROXY=https://mirror.test/go,direct
	says PIP_INDEX_URL=https://mirror.test/simple
	says CARGO_REGISTRIES_OURS_INDEX=sparse+https://mirror.test/
	lacks hunter2
	run -0 session config
	says 'PIP_INDEX_URL lacks its login'
	lacks hunter2
	run -0 in_session --env PIP_INDEX_URL 'echo $PIP_INDEX_URL'
	says hunter2
	lacks 'PIP_INDEX_URL lacks'
}

@test "a mirror in a file passes without its login, wherever the file is" {
	export PIP_CONFIG_FILE=$BATS_TEST_TMPDIR/etc/pip.conf
	put "$PIP_CONFIG_FILE" '[global]' 'index-url = https://me:hunter2@mirror.test/simple'
	put ~/.m2/settings.xml '<settings><servers><server><password>hunter2</password></server></servers>' \
		'<mirrors><mirror><url>https://mirror.test/maven</url></mirror></mirrors></settings>'
	run -0 in_session 'cat $PIP_CONFIG_FILE ~/.m2/settings.xml'
	says 'index-url = https://mirror.test/simple'
	says '<url>https://mirror.test/maven</url>'
	lacks hunter2
	run -0 session config
	says 'pip.conf lacks its login'
	run -0 in_session --ro "$PIP_CONFIG_FILE" 'cat $PIP_CONFIG_FILE'
	says hunter2
}

@test "the user's mirror is reachable on a private address, and a project's is not" {
	fetch='curl -fsS -m 10 -o /dev/null http://private.test/'
	put .npmrc registry=http://private.test/
	put ~/.npmrc proxy=http://private.test/
	run ! in_session "$fetch"
	ln -sf "$PROJECT/.npmrc" ~/.npmrc
	run ! in_session "$fetch"
	rm ~/.npmrc
	GOPROXY=http://private.test/go in_session "$fetch"
	cp .npmrc ~/.npmrc
	in_session "$fetch"
	run ! in_session --net allow "$fetch"
	says private.test
}
