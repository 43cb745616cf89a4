# shellcheck shell=bash
# Real agents in a network with no route out, where provider.py plays their providers.

load ../lib/common
load ../lib/network

PROVIDER=http://127.0.0.1:8111

setup() {
	scratch_home
	private_network
	PATH=${SESSION_TEST_AGENTS:?run these with "make test-agents"}/node_modules/.bin:$PATH
	REQUESTS=$BATS_TEST_TMPDIR/requests
	export ANTHROPIC_BASE_URL=$PROVIDER ANTHROPIC_API_KEY=made-up-anthropic-key
	export CLAUDE_CODE_DISABLE_NONESSENTIAL_TRAFFIC=1
	export OPENAI_BASE_URL=$PROVIDER/v1 OPENAI_API_KEY=made-up-openai-key
	export GOOGLE_GEMINI_BASE_URL=$PROVIDER GEMINI_API_KEY=made-up-gemini-key
	echo one >notes
	git_project
}

# shellcheck disable=SC2120
start_provider() {
	background in_network python3 "$BATS_TEST_DIRNAME/provider.py" --port "${PROVIDER##*:}" \
		--log "$REQUESTS" "$@"
	eventually test -e "$REQUESTS"
}

use_codex() {
	mkdir -p "${CODEX_HOME:-$HOME/.codex}"
	cat >"${CODEX_HOME:-$HOME/.codex}/config.toml" <<-EOF
		model_provider = "mock"
		[model_providers.mock]
		name = "mock"
		base_url = "$OPENAI_BASE_URL"
		env_key = "OPENAI_API_KEY"
		wire_api = "responses"
		[analytics]
		enabled = false
		[features]
		plugins = false
		[projects."$PROJECT"]
		trust_level = "trusted"
	EOF
	start_provider
}

use_gemini() {
	mkdir ~/.gemini
	echo '{"security": {"auth": {"selectedType": "gemini-api-key"}}}' >~/.gemini/settings.json
	start_provider
}

# Each is followed by a prompt.
# shellcheck disable=SC2034
{
	CLAUDE=(claude --dangerously-skip-permissions -p)
	CODEX=(codex exec --dangerously-bypass-approvals-and-sandbox)
	GEMINI=(gemini --skip-trust --yolo -m gemini-2.5-flash -p)
}

# remembers COMMAND...: the last conversation that the provider saw holds exactly these.
remembers() {
	same "$(jq -sr 'map(select(.commands | length > 0)) | last | .commands[]' "$REQUESTS")" \
		"$(printf '%s\n' "$@")"
}
