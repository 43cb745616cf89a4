#!/usr/bin/env bats
# shellcheck disable=SC2016
# Keys that stay outside, with a shell playing the agent.

load ../lib/keys
load ../lib/settings

API=https://api.anthropic.com
ASK='curl -sS -H "x-api-key: $ANTHROPIC_API_KEY"'

setup() {
	scratch_home
	key_world
	SEEN=$BATS_TEST_TMPDIR/seen
	export ANTHROPIC_API_KEY=$KEY
}

# serve [local]: in the world, or on the host's loopback.
serve() {
	local where=("${IN_WORLD[@]}") address=0.0.0.0

	[ "${1-}" != local ] || where=(in_network) address=127.0.0.1
	background "${where[@]}" python3 "$BATS_TEST_DIRNAME/key-server.py" "$SERVER_PEM" "$SEEN" \
		"$BATS_TEST_TMPDIR" "$address"
	eventually test -e "$SEEN"
}

claude() {
	in_session --profile claude "$@"
}

# saw LINE...: the server's log since the last call.
saw() {
	same "$(cat "$SEEN")" "$(printf '%s\n' "$@")"
	: >"$SEEN"
}

@test "the agent has a placeholder, and only its provider gets the key, only as a credential" {
	local stand_in=placeholder-for-ANTHROPIC_API_KEY

	serve
	run -0 claude --net allow --allow-host other.test "
		$ASK $API/v1/models
		curl -sS -u user:\$ANTHROPIC_API_KEY $API/basic
		curl -sS -H \"x-note: \$ANTHROPIC_API_KEY\" $API/\$ANTHROPIC_API_KEY
		$ASK https://other.test/allowed
		$ASK -L $API/redirect
		$ASK -H 'Host: other.test' $API/mismatch
		$ASK --request-target https://other.test/absolute $API
		$ASK -X TRACE $API/trace
		$ASK -k -H 'Host: api.anthropic.com' https://other.test/fronted
		$ASK http://api.anthropic.com:8111/plain"
	saw "GET api.anthropic.com /v1/models $KEY" \
		"GET api.anthropic.com /basic user:$KEY" \
		"GET api.anthropic.com /$stand_in $stand_in" \
		"GET other.test /allowed $stand_in" \
		"GET api.anthropic.com /redirect $KEY" \
		"GET other.test /landed $stand_in" \
		"GET api.anthropic.com /fronted $stand_in" \
		"GET api.anthropic.com:8111 /plain $stand_in"
	says 'this connection is only for api.anthropic.com'
}

@test "other hosts are not decrypted, and the CA is for the key's hosts and for one run" {
	serve
	run -0 claude "curl -sv $API/ https://other.test/ 2>&1 | grep -o 'issuer: [A-Z]*=[A-Za-z]*'
		cp \$NODE_EXTRA_CA_CERTS /tmp/ca; openssl storeutl -text -noout /tmp/ca | sed 's/^ *//'"
	says $'issuer: OU=CA\nissuer: CN=company'
	says $'critical\nPermitted:\nDNS:api.anthropic.com\nExcluded:\nIP:0.0.0.0/0'
	[ "$(claude 'cat $NODE_EXTRA_CA_CERTS')" != "$(claude 'cat $NODE_EXTRA_CA_CERTS')" ]
	same "$(claude "env -i curl -sS $API/")" ok
}

@test "a program that reads the certificates at once finds the CA there, and each only once" {
	local file

	mkdir ~/bin
	printf '#!/bin/sh\nexec cat "$1"\n' >~/bin/claude
	chmod +x ~/bin/claude
	same "$(claude 'grep -rhc BEGIN /run --include=*extra.pem')" 2
	for file in /run/session-ca-extra.pem /run/session-ca-bundle.pem; do
		for _ in {1..10}; do
			session run --rm --ro ~/bin -- ~/bin/claude $file >"$HOME/read.pem"
			same "$(openssl storeutl -text -noout "$HOME/read.pem" | grep -c 'Subject:.*O=session')" 1
		done
	done
	live_session s --profile claude
	for _ in 1 2; do
		same "$(session exec s -- grep -c BEGIN /run/session-ca-extra.pem)" 2
	done
}

@test "a server whose certificate is wrong or unknown gets no request" {
	serve
	ANTHROPIC_BASE_URL=https://forged.test run -0 claude "$ASK https://forged.test/"
	says 'its certificate is not trusted'
	# The agent may have written a file of the project.
	cp "$SSL_CERT_FILE" company.pem
	SSL_CERT_FILE=$PWD/company.pem run -0 claude "$ASK $API/; curl -sS https://other.test/"
	says 'cannot reach api.anthropic.com'
	saw 'GET other.test / -'
}

@test "no process or file of the sandbox has a key, from wherever it came" {
	put ~/.claude/settings.json "{\"env\": {\"ANTHROPIC_AUTH_TOKEN\": \"$KEY-settings\"}}"
	put ~/.gemini/.env "GEMINI_API_KEY=$KEY-gemini"
	put ~/key "$KEY-file"
	user_settings 'env-file = CLAUDE_CODE_OAUTH_TOKEN=~/key' 'token = GH_TOKEN @github' \
		"token = A other.test command=echo $KEY-token" "env-command = ANTHROPIC_AUTH_TOKEN=echo '$KEY-command'" \
		"env = AWS_BEARER_TOKEN_BEDROCK=$KEY-written" '[project /elsewhere]' \
		"env = ANTHROPIC_API_KEY=$KEY-elsewhere" "token = B other.test command=echo $KEY-other"
	export GH_TOKEN=$KEY-github
	git_project
	run -0 session config claude
	says 'token = A other.test command=...'
	lacks "$KEY"
	# With --from, git has been given a copy of the environment before init is forked.
	live_session kept --from HEAD --profile claude --env "ANTHROPIC_API_KEY=$KEY-flag"
	run -0 holders $! "$KEY"
	same "$output" ''
	same "$(network_admin grep -rlF "$KEY" "$STORE")" ''

	live_session passed --profile claude --keys inside
	run -0 holders $! "$KEY"
	says 'memory of sleep'
	says .claude/settings.json
	run -0 holders $! "$KEY-github"
	same "$output" ''
}

@test "a secret that is also a part of a path or a name harms nothing" {
	local word=in-a-secret-and-a-path

	mkdir -p ~/$word
	user_settings "deny-program = $word-too" "env = OTHER_TOKEN=$word-too"
	program ~/$word/$word-too 'echo ran'
	XDG_STATE_HOME=~/state-$word run -0 in_session --ro ~/$word --env "STORE_KEY=state-$word" \
		--env "HOME_KEY=${HOME#/}" "getent passwd \$(id -u); ~/$word/$word-too || echo denied"
	says ":$HOME:"
	says denied
}

@test "a key that the settings pass stays outside for a command that is no agent" {
	serve
	user_settings 'env = ANTHROPIC_*' "env = OPENAI_API_KEY=$KEY-openai"
	live_session s --profile claude
	run -0 session exec s -- sh -c "env; $ASK $API/
		curl -sS --oauth2-bearer \$OPENAI_API_KEY https://api.openai.com/ $API/"
	lacks "$KEY"
	saw "GET api.anthropic.com / $KEY" "GET api.openai.com / Bearer $KEY-openai" \
		'GET api.anthropic.com / Bearer placeholder-for-OPENAI_API_KEY'
	same "$(in_session 'echo $ANTHROPIC_API_KEY')" placeholder-for-ANTHROPIC_API_KEY
	same "$(in_session --keys inside 'echo $ANTHROPIC_API_KEY')" "$KEY"
}

@test "a key in the agent's settings works, and survives a commit of those settings" {
	local ask="export ANTHROPIC_API_KEY=\$(jq -r .env.ANTHROPIC_API_KEY ~/.claude/settings.json)
		$ASK $API/"

	serve
	unset ANTHROPIC_API_KEY
	mkdir ~/.claude
	jq -n "{env: {ANTHROPIC_API_KEY: \"$KEY\"}, other: 1, cleanupPeriodDays: 1}" >~/.claude/settings.json
	session run -n s --profile claude -- sh -c "$ask; sed -i 's/Days\": 1/Days\": 2/' ~/.claude/settings.json"
	saw "GET api.anthropic.com / $KEY"
	run -0 session run -n s --profile claude --keys inside -- cat ~/.claude/settings.json
	says "$KEY"
	session commit s --allow ~/.claude/settings.json
	same "$(jq -c '[.env[], .cleanupPeriodDays]' ~/.claude/settings.json)" "[\"$KEY\",2]"

	mkdir ~/dotfiles
	mv ~/.claude/settings.json ~/dotfiles
	ln -s ~/dotfiles/settings.json ~/.claude
	run -0 claude "$ask; cat ~/.claude/settings.json"
	lacks "$KEY"
	saw "GET api.anthropic.com / $KEY"
}

@test "a key that a login left is kept outside too" {
	serve
	unset ANTHROPIC_API_KEY
	put ~/.claude.json "{\"primaryApiKey\": \"$KEY\"}"
	run -0 claude "ANTHROPIC_API_KEY=\$(jq -r .primaryApiKey ~/.claude.json); $ASK $API/; cat ~/.claude.json"
	lacks "$KEY"
	in_session --profile codex "echo '{\"OPENAI_API_KEY\": \"$KEY-codex\"}' >/run/login/auth.json"
	run -0 in_session --profile codex 'cat ~/.codex/auth.json
		curl -sS --oauth2-bearer $(jq -r .OPENAI_API_KEY ~/.codex/auth.json) https://api.openai.com/'
	lacks "$KEY"
	saw "GET api.anthropic.com / $KEY" "GET api.openai.com / Bearer $KEY-codex"
}

@test "a base URL gets the key, and a key that is named beside a URL goes nowhere else" {
	serve local
	ANTHROPIC_BASE_URL=http://localhost:8111 claude "$ASK http://127.0.0.1:8111/"
	ANTHROPIC_BASE_URL=https://127.0.0.1:8443 claude "$ASK https://127.0.0.1:8443/"
	saw "GET 127.0.0.1:8111 / $KEY" "GET 127.0.0.1:8443 / $KEY"

	put ~/.codex/config.toml '[model_providers.ours]' 'base_url = "http://localhost:8111/v1"' \
		'env_http_headers = { X-Company = "COMPANY_KEY" }' '[model_providers.second]' \
		'base_url = "https://127.0.0.1:8443"' "experimental_bearer_token = \"$KEY-second\""
	COMPANY_KEY=$KEY OPENAI_API_KEY=$KEY-openai in_session --profile codex '
		second=$(grep -o "placeholder[^\"]*" ~/.codex/config.toml)
		for url in http://localhost:8111 https://127.0.0.1:8443; do
			curl -sS -H "x-company: $COMPANY_KEY" -H "x-api-key: $OPENAI_API_KEY" $url
		done
		curl -sS --oauth2-bearer $second $url'
	saw "GET localhost:8111 / placeholder-for-OPENAI_API_KEY $KEY" \
		'GET 127.0.0.1:8443 / placeholder-for-OPENAI_API_KEY placeholder-for-COMPANY_KEY' \
		"GET 127.0.0.1:8443 / Bearer $KEY-second"
}

@test "a key cannot mint another, however the path is written" {
	serve
	run -0 --separate-stderr claude "for path in api/oauth/claude_cli/create_api_key v1/organizations/API%5fkeys \
		v1/x/../organizations/api_keys v1//organizations/api_keys%3f v1/oauth/token.json \
		v1/tunnels/t/reveal_token v1/organizations/federation_rules; do
			$ASK --path-as-is -d {} -o /dev/null -w '%{http_code} ' $API/\$path
		done"
	says '403 403 403 403 403 403 403'
	# shellcheck disable=SC2154
	output=$stderr says 'a request that its key may not be used for'
	saw
}

@test "a rule holds for every spelling of its path and method, and refuses no more than it must" {
	serve
	user_settings 'token = T other.test !GET:other.test/secret !DELETE:other.test !other.test/admin/*' \
		'token = U npm.test !npm.test/mint/ !npm.test/a%20b !GRAPHQL:npm.test/graphql'
	cat >ask <<-'END'
		ask() { curl -s --path-as-is -o /dev/null -w '%{http_code} ' "$@"; }
		for path in secret/ admin admin/ 'admin;x/y' /admin/x a%23/../admin/x a/%252e%252e/admin/x; do
			ask "https://other.test/$path"
		done
		ask -I https://other.test/secret
		ask -H 'Upgrade: websocket' https://other.test/secret
		ask -d '' 'https://other.test/x?a=b&%5Fmethod=DELETE'
		ask https://npm.test/mint/x
		ask https://npm.test/a%20b
		ask --json '{"query": "{ a }"}' https://npm.test/graphql
		ask https://other.test/src/C%23/100%25.md
		ask -d '' 'https://other.test/administer?payment_method=card'
		curl -s -H 'X_HTTP_Method_Override: DELETE' https://other.test/echo
	END
	T=$KEY U=$KEY run -0 --separate-stderr in_session '. ./ask'
	says "$(printf '403 %.0s' {1..13})200 200 Host"
	lacks DELETE
	saw "GET other.test /src/C%23/100%25.md Bearer $KEY" \
		"POST other.test /administer?payment_method=card Bearer $KEY" \
		"GET other.test /echo Bearer $KEY"
}

@test "a server that echoes the key does not hand it to the agent, and the user is told" {
	serve
	run -0 claude "$ASK -i --compressed $API/echo; curl -sS -u u:\$ANTHROPIC_API_KEY $API/echo"
	says "x-seen: ${KEY//?/*}"
	says "x-api-key: ${KEY//?/*}"
	says 'Basic ****'
	says 'Accept-Encoding: identity'
	says 'it sent a key back'
	lacks "$KEY"
}

@test "answers stream, large bodies pass in little memory, and a websocket works" {
	serve
	cat >client.py <<-'END'
		import os, socket, ssl
		def connect(path, host="api.anthropic.com"):
		    tls = ssl.create_default_context().wrap_socket(socket.create_connection((host, 443), 60), server_hostname=host)
		    tls.sendall(f"GET {path} HTTP/1.1\r\nHost: {host}\r\nConnection: Upgrade\r\nUpgrade: websocket\r\n"
		                f"x-api-key: {os.environ['ANTHROPIC_API_KEY']}\r\n\r\n".encode())
		    lines = tls.makefile("rb")
		    print(lines.readline().decode().strip())
		    while lines.readline().strip():
		        pass
		    return tls, lines
		tls, lines = connect("/socket")
		tls.sendall(b"x" * 60000 + b"\nmy key is ?\n")
		print(len(lines.readline()), lines.readline().decode())
		tls, lines = connect("/frames")
		length = int.from_bytes(lines.read(204)[2:4], "big")
		tls.sendall(b"!")
		print("frames:", lines.read(length - 200).decode(), lines.read(6)[2:].decode())
	END
	live_session s --profile claude
	run=$!
	run -0 session exec s -- sh -ec "ANTHROPIC_API_KEY=placeholder-for-ANTHROPIC_API_KEY
		export ANTHROPIC_API_KEY
		$ASK -N $API/stream | while read line; do echo \$line; curl -so /dev/null $API/go-on; done
		head -c 40M /dev/zero >/tmp/large
		$ASK -T /tmp/large $API/sum; echo
		$ASK -T - $API/sum </tmp/large; echo
		$ASK $API/large | sha1sum
		$ASK -I $API/large | grep -i length
		python3 client.py"
	sum=$(head -c 40M /dev/zero | sha1sum | cut -c -40)
	says "$(printf '%s\n' first second "$sum" "$sum" "$sum")"
	says 41943040
	says $'101 Switching Protocols\n'"60001 my key is ${KEY//?/*}"
	says "frames: ${KEY//?/*} ${KEY::4}"
	grep -qx "GET api.anthropic.com /socket $KEY" "$SEEN"
	# A sanitizer keeps what was freed.
	grep -q asan "/proc/$run/maps" ||
		(($(awk '/VmHWM/ { print $2 }' "/proc/$(part_of $run keeper)/status") < 35000))
}

@test "the keeper goes through the company's proxy, and keeps its connection open" {
	serve
	https_proxy=http://proxy.test:3128 claude "$ASK $API/1 $API/2"
	saw 'CONNECT api.anthropic.com:443 api.anthropic.com:443 -' \
		"GET api.anthropic.com /1 $KEY" "GET api.anthropic.com /2 $KEY"
	http_proxy=http://proxy.test:3128 ANTHROPIC_BASE_URL=http://other.test claude "$ASK http://other.test/"
	saw "GET other.test http://other.test/ $KEY"
}

@test "one setting makes git, npm and any other client work with a token" {
	serve
	git init -q "$BATS_TEST_TMPDIR/private.git"
	git -C "$BATS_TEST_TMPDIR/private.git" commit -q --allow-empty -m secret
	put ~/npm-token "$KEY-npm"
	put ~/.npmrc registry=https://npm.test "cafile=$SSL_CERT_FILE"
	user_settings 'net = allow' "token = GH_TOKEN @github command=echo $KEY-github" \
		'token = NPM_TOKEN npm.test file=~/npm-token' 'token = WIDE GET:*.wide.test/v1/*'
	WIDE=$KEY-wide run -0 in_session 'git clone -q https://github.com/private.git
		git -C private push -q origin HEAD:pushed
		npm view --no-update-notifier private version
		curl -sS --oauth2-bearer $WIDE https://a.wide.test/v1/x https://a.wide.test/v2/x
		env'
	says 1.2.3
	says 'WIDE may not be used for this request'
	lacks "$KEY"
	git -C "$BATS_TEST_TMPDIR/private.git" rev-parse pushed
	same "$(cut -d ' ' -f 2,4- "$SEEN" | uniq)" "github.com x-access-token:$KEY-github
npm.test Bearer $KEY-npm
a.wide.test Bearer $KEY-wide"
}

@test "the read-only rule for GitHub lets the agent fetch and query, but not write" {
	serve
	git init -q "$BATS_TEST_TMPDIR/private.git"
	git -C "$BATS_TEST_TMPDIR/private.git" commit -q --allow-empty -m secret
	user_settings 'token = GH_TOKEN @github-read'
	GH_TOKEN=$KEY run -0 --separate-stderr in_session 'git clone -q https://github.com/private.git
		git -C private push -q origin HEAD:pushed || echo no push
		api() { curl -so /dev/null -w "%{http_code} " -H "Authorization: token $GH_TOKEN" "$@"; }
		api https://api.github.com/user
		api https://api.github.com/graphql --json "{\"query\": \"query { viewer }\"}"
		api https://api.github.com/graphql --json "{\"query\": \"mut\\u0061tion { star }\"}"
		api https://api.github.com/repos/a/b -X DELETE'
	says $'no push\n200 200 403 403'
	same "$(grep api.github "$SEEN")" "GET api.github.com /user token $KEY
POST api.github.com /graphql token $KEY"
	run ! git -C "$BATS_TEST_TMPDIR/private.git" rev-parse --verify pushed
}

@test "only the user's own settings grant a token, and a wrong one is named" {
	export GH_TOKEN=$KEY
	put .session.ini 'token = GH_TOKEN other.test'
	run -125 in_session true
	says "a project's file cannot grant a token"
	rm .session.ini
	user_settings "token = GH_TOKEN=$KEY"
	run -125 in_session true
	says 'token = GH_TOKEN @github-read'
	lacks "$KEY"
	user_settings 'token = GH_TOKEN @gitlab'
	run -125 in_session true
	says "config.ini:1: token: cannot use '@gitlab'"
	user_settings 'token = GH_TOKEN other.test !other.test/a?b'
	run -125 in_session true
	says 'without their query'
}

@test "a switch or the host's network passes a profile's key, but never a token" {
	export GH_TOKEN=$KEY-github
	user_settings 'token = GH_TOKEN @github-read'
	same "$(claude --keys inside 'echo $ANTHROPIC_API_KEY $GH_TOKEN')" "$KEY placeholder-for-GH_TOKEN"
	same "$(claude --net host 'echo $ANTHROPIC_API_KEY $GH_TOKEN')" "$KEY"
	put .session.ini 'keys = inside'
	same "$(claude --net none 'echo $ANTHROPIC_API_KEY')" placeholder-for-ANTHROPIC_API_KEY
}

@test "exec brings its keys into a running session, which had no keeper" {
	serve
	live_session s
	run ! part_of $! keeper
	printf '#!/bin/sh\n%s\n' "echo \$ANTHROPIC_API_KEY; $ASK $API/" >~/claude
	session exec s -- sh -c 'cat >/tmp/claude; chmod +x /tmp/claude' <~/claude
	for value in $KEY $KEY-second $KEY; do
		ANTHROPIC_API_KEY=$value run -0 session exec s -- /tmp/claude
		lacks "$KEY"
		saw "GET api.anthropic.com / $value"
	done
}

@test "the keeper is confined, and if it dies no key is sent" {
	serve
	live_session s --profile claude
	run=$!
	keeper=$(part_of $run keeper)
	grep -q 'Seccomp:.2' "/proc/$keeper/status"
	eventually network_admin grep -q gnutls "/proc/$keeper/maps"
	run -1 network_admin grep -q gnutls "/proc/$(part_of $run gateway)/maps" "/proc/$run/maps"
	kill -KILL "$keeper"
	run ! session exec s -- curl -sS -H 'x-api-key: placeholder-for-ANTHROPIC_API_KEY' $API/
	saw
	session stop s
	eventually grep -q 'the keeper ended early' "$BATS_TEST_TMPDIR/s.err"
}
