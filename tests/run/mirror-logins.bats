#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2088
# The line that a run suggests for a mirror's login lets tools download with it, and not read it.

load ../lib/keys
load ../lib/settings

setup() {
	scratch_home
	key_world
	SEEN=$BATS_TEST_TMPDIR/seen
	background "${IN_WORLD[@]}" python3 "$BATS_TEST_DIRNAME/../net/key-server.py" "$SERVER_PEM" \
		"$SEEN" "$BATS_TEST_TMPDIR" 0.0.0.0
	eventually test -e "$SEEN"
}

take_advice() {
	run -0 session config
	lacks "$KEY"
	lacks 'ro = '
	user_settings "$(session config --json | jq -r '.missing[].fix // empty')"
}

@test "npm's token goes with downloads from its registry, and with nothing else" {
	put ~/.npmrc registry=https://npm.test/ours/ "//npm.test/ours/:_authToken=$KEY" \
		'//other.test/:_authToken=${OTHER_TOKEN}' '//github.com/:_authToken=${UNSET}'
	export OTHER_TOKEN=$KEY-other
	take_advice
	same "$(session config --json | jq -c .missing)" '[]'
	run -0 in_session 'env; cat ~/.npmrc
		curl -sS https://npm.test/ours/a https://npm.test/theirs/a https://other.test/a
		curl -sS -X PUT https://npm.test/ours/a >/dev/null'
	lacks "$KEY"
	same "$(grep "$KEY" "$SEEN")" "GET npm.test /ours/a Bearer $KEY
GET other.test /a Bearer $KEY-other"
}

@test "a login in a URL is read from its file or its variable" {
	export PIP_CONFIG_FILE="$HOME/my pip/pip.conf" GOPROXY=http://go:$KEY@other.test:8111/go,direct
	put "$PIP_CONFIG_FILE" '[global]' '# index-url = https://me:old@npm.test/simple' \
		"index-url = https://me:$KEY@npm.test/simple" 'unknown = hunter2'
	take_advice
	same "$(session config --json | jq -r '.missing[].what')" \
		'~/my pip/pip.conf lacks other settings that may be secret'
	in_session 'curl -sS https://npm.test/a http://other.test:8111/a'
	same "$(cat "$SEEN")" "GET npm.test /a me:$KEY
GET other.test:8111 /a go:$KEY"
}

@test "where no token can serve, the advice is to pass the login itself" {
	export PIP_INDEX_URL=https://me:p%40ssword@npm.test/simple
	put ~/.npmrc "//npm.test/:_authToken=$KEY"
	user_settings 'net = host'
	run -0 session config
	says 'ro = ~/.npmrc'
	user_settings 'net = public'
	run -0 session config
	says 'env = PIP_INDEX_URL'
}
