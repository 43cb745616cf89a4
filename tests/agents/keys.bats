#!/usr/bin/env bats
# shellcheck disable=SC2016
# Real agents and tools reach their providers over TLS, under the real names, and never have the key.

load ../lib/keys
load ../lib/settings
load agents

setup() {
	scratch_home
	key_world
	PATH=${SESSION_TEST_AGENTS:?run these with "make test-agents"}/node_modules/.bin:$PATH
	REQUESTS=$BATS_TEST_TMPDIR/requests
	git_project
	background "${IN_WORLD[@]}" python3 "$BATS_TEST_DIRNAME/provider.py" --port 8111 \
		--log "$REQUESTS" --certificate "$SERVER_PEM"
	eventually test -e "$REQUESTS"
}

# await_tool RUN: however long the agent takes to start.
await_tool() {
	until pgrep -x -f "cat /tmp/$$" >/dev/null; do
		kill -0 "$1" || { cat "$BATS_TEST_TMPDIR/out" && return 1; }
		sleep 0.1
	done
}

# turn_without_key PLACEHOLDER AGENT...: searches the sandbox in the middle of a turn, while the
# agent's tool waits. The placeholder is the control.
turn_without_key() {
	background session run -n s -- "${@:2}" "run <<mkfifo /tmp/$$; cat /tmp/$$ >told>>" \
		>"$BATS_TEST_TMPDIR/out" 2>&1 </dev/null
	local supervisor=$!

	await_tool $supervisor
	run -0 holders $supervisor "$KEY" "$1"
	says "$1 memory"
	lacks "$KEY"
	session exec s -- sh -c "echo go on >/tmp/$$"
	wait $supervisor
	grep -q MOCK_DONE "$BATS_TEST_TMPDIR/out"
	same "$(jq -r '.key | ltrimstr("Bearer ")' "$REQUESTS" | sort -u)" "$KEY"
	same "$(network_admin grep -rlF "$KEY" "$STORE")" ''
}

@test "Claude Code finishes a turn with a key that it does not have" {
	export ANTHROPIC_API_KEY=$KEY CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1
	turn_without_key placeholder-for-ANTHROPIC_API_KEY "${CLAUDE[@]}"
}

@test "so does Codex, over its websocket" {
	export CODEX_API_KEY=$KEY
	put ~/.codex/config.toml analytics.enabled=false features.plugins=false
	turn_without_key placeholder-for-CODEX_API_KEY "${CODEX[@]}"
	same "$(jq -r .websocket "$REQUESTS" | sort -u)" true
}

@test "so does Gemini CLI, with a key in its settings" {
	put ~/.gemini/.env "GEMINI_API_KEY=$KEY"
	put ~/.gemini/settings.json '{"security": {"auth": {"selectedType": "gemini-api-key"}}}'
	put ~/.gemini/trustedFolders.json "{\"$PROJECT\": \"TRUST_FOLDER\"}"
	turn_without_key placeholder-for-GEMINI_API_KEY "${GEMINI[@]}"
}

@test "gh and a remote MCP server work with a token" {
	export GH_TOKEN=$KEY-github NOTES_TOKEN=$KEY-notes ANTHROPIC_API_KEY=$KEY
	export CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1
	user_settings 'token = GH_TOKEN @github-read' 'token = NOTES_TOKEN other.test/mcp'
	put ~/.claude.json '{"mcpServers": {"notes": {"type": "http", "url": "https://other.test/mcp",
		"headers": {"Authorization": "Bearer ${NOTES_TOKEN}"}}}}'
	run -0 session run --rm -- claude mcp list
	says Connected
	run -0 in_session 'gh api graphql -f query="{ viewer { login } }"; ! gh api -X DELETE repos/a/b'
	says 'GH_TOKEN may not be used for this request'
	same "$(jq -r '"\(.path) \(.key)"' "$REQUESTS" | sort -u)" "/graphql token $KEY-github
/mcp Bearer $KEY-notes"
}
