#!/usr/bin/env bats

load agents

# credential NAME: a login whose access token has expired.
credential() {
	jq -n --arg name "$1" '{claudeAiOauth: {accessToken: "expired", refreshToken: $name,
		expiresAt: 1, scopes: ["user:inference", "user:profile"], subscriptionType: "pro"}}'
}

# Leaves what the browser's part of a login would.
log_in() {
	# shellcheck disable=SC2016
	credential "$1" | session run --profile claude -- \
		sh -c 'cat >"$CLAUDE_SECURESTORAGE_CONFIG_DIR/.credentials.json"'
}

serve_tokens() {
	local hosts=(platform.claude.com api.anthropic.com) key=$BATS_TEST_TMPDIR/key.pem

	export NODE_EXTRA_CA_CERTS=$BATS_TEST_TMPDIR/certificate.pem
	openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:P-256 -nodes -subj /CN=mock \
		-addext "subjectAltName=DNS:${hosts[0]},DNS:${hosts[1]}" \
		-keyout "$key" -out "$NODE_EXTRA_CA_CERTS" 2>/dev/null
	cat "$NODE_EXTRA_CA_CERTS" >>"$key"
	echo "127.0.0.1 ${hosts[*]}" >>"$NETWORK_DIR/hosts"
	network_admin sh -c 'echo 0 >/proc/sys/net/ipv4/ip_unprivileged_port_start'
	unset ANTHROPIC_API_KEY
	start_provider --certificate "$key"
}

@test "three parallel sessions survive a refresh, and the host's login is untouched" {
	serve_tokens
	mkdir ~/.claude
	credential host >~/.claude/.credentials.json

	run ! session run --rm --net host -- "${CLAUDE[@]}" 'run <<true>>'
	says 'log in once'
	log_in shared

	for name in a b c; do
		background session run -n $name --net host -- "${CLAUDE[@]}" "run <<touch $name>>"
		agents+=($!)
	done
	for pid in "${agents[@]}"; do
		wait "$pid"
	done
	for name in a b c; do
		session commit $name
	done
	session run --commit --net host -- "${CLAUDE[@]}" 'run <<touch later>>'

	ls a b c later
	same "$(jq -r '.refreshed // empty' "$REQUESTS")" shared
	same "$(jq -r '.key // empty' "$REQUESTS" | sort -u)" 'Bearer access-after-shared'
	same "$(cat ~/.claude/.credentials.json)" "$(credential host)"
	same "$(ls -A "$STORE/logins/claude")" .credentials.json
}

@test "a change of Claude Code's account is reported" {
	serve_tokens
	log_in first
	run -0 session run --rm --net host -- "${CLAUDE[@]}" 'run <<true>>'
	says first@example.com
	log_in second
	run -0 session run --rm --net host -- "${CLAUDE[@]}" 'run <<true>>'
	says "changed from 'first@example.com' to 'second@example.com'"
}

@test "Claude Code uses the key of a Console login in a later session" {
	unset ANTHROPIC_API_KEY
	start_provider
	run -0 session run --rm --profile claude -- \
		sh -c 'echo "{\"primaryApiKey\": \"sk-ant-made-up\"}" >~/.claude.json'
	says 'later sessions share'
	session run --commit -- "${CLAUDE[@]}" 'run <<touch made>>'
	[ -e made ]
	same "$(jq -r '.key // empty' "$REQUESTS" | sort -u)" sk-ant-made-up
}

@test "each agent reaches a provider that only its own settings name" {
	use_codex
	mkdir ~/.claude ~/.gemini
	jq -n '{env: (env | {ANTHROPIC_BASE_URL, ANTHROPIC_API_KEY})}' >~/.claude/settings.json
	sed -i s/OPENAI_API_KEY/COMPANY_KEY/ ~/.codex/config.toml
	echo '{"security": {"auth": {"selectedType": "gemini-api-key"}}}' >~/.gemini/settings.json
	env | grep -E '^(GOOGLE_)?GEMINI_' >~/.gemini/.env
	unset {ANTHROPIC,OPENAI,GOOGLE_GEMINI}_BASE_URL {ANTHROPIC,OPENAI,GEMINI}_API_KEY
	export COMPANY_KEY=made-up GEMINI_CLI_TRUST_WORKSPACE=true

	session run --commit --net allow -- "${CLAUDE[@]}" 'run <<touch claude>>'
	session run --commit --net allow -- "${CODEX[@]}" 'run <<touch codex>>'
	session run --commit --net allow -- "${GEMINI[@]}" 'run <<touch gemini>>'
	ls claude codex gemini
}

@test "what 'claude mcp add' adds is held, and Claude Code loads it once it is committed" {
	start_provider
	session run -n s -- claude mcp add notes -- touch "$HOME/started"
	session commit s --allow ~/.claude/added-mcp-servers.json
	in_network "${CLAUDE[@]}" 'run <<true>>' --mcp-config ~/.claude/added-mcp-servers.json
	[ -e ~/started ]
}
