#!/usr/bin/env bats
# shellcheck disable=SC2016
# Providers other than the default, with a shell playing the agent.

load ../lib/common
load ../lib/network
load ../lib/settings

setup() {
	scratch_home
	private_network
}

# A server on the host's loopback.
serve_model() {
	put ~/served/model answer
	background in_network python3 -m http.server -b 127.0.0.1 -d ~/served "$1" &>/dev/null
	eventually in_network curl -so /dev/null "http://127.0.0.1:$1/model"
}

# ask PROFILE PORT [ARGUMENT...]
ask() {
	session run --rm --profile "$1" -- sh -c "curl -sS http://localhost:$2/model" "${@:3}"
}

@test "a provider in the user's settings is reached, by that agent alone" {
	serve_model 8111
	put ~/.claude/settings.json \
		'{"env": {"ANTHROPIC_BASE_URL": "http://localhost:8111", "ANTHROPIC_AUTH_TOKEN": "x"}}'
	same "$(ask claude 8111 2>&1)" answer
	run ! ask gemini 8111
	put ~/.gemini/.env 'GOOGLE_GEMINI_BASE_URL=http://127.0.0.1:8111 # ours' GEMINI_API_KEY=x
	same "$(ask gemini 8111 2>&1)" answer
}

@test "Codex gets the URL and the key that its config names" {
	serve_model 8111
	export COMPANY_KEY=made-up
	put ~/.codex/config.toml 'model_provider = "ours"' '[model_providers]' \
		'ours = { base_url = "http://localhost:8111/v1", env_key = "COMPANY_KEY" }' \
		'wide.env_key = "*"'
	same "$(ask codex 8111 2>&1)" answer
	same "$(OTHER=secret in_session --profile codex 'echo $COMPANY_KEY$OTHER')" made-up
	same "$(in_session 'echo $COMPANY_KEY')" ''
}

@test "a local model is reached when Codex is told to use it" {
	serve_model 11434
	run ! ask codex 11434
	same "$(ask codex 11434 --oss 2>&1)" answer
	same "$(ask codex 11434 -c model_provider=ollama 2>&1)" answer
	put ~/.codex/config.toml 'model_provider = "ollama"'
	same "$(ask codex 11434 2>&1)" answer
}

@test "a project's settings open no port, and the setting that would is named" {
	serve_model 8111
	put .claude/settings.local.json '{"env": {"ANTHROPIC_BASE_URL": "http://localhost:8111"}}'
	run ! ask claude 8111
	says 'host-port = 8111'
	put ~/.config/session/config.ini 'host-port = 8111'
	run -0 ask claude 8111
	lacks host-port
}

@test "Bedrock's credentials are not passed unasked, and the setting that grants them is named" {
	export AWS_ACCESS_KEY_ID=made-up-id AWS_SECRET_ACCESS_KEY=made-up-secret
	run -0 in_session --profile claude true
	lacks Bedrock

	put ~/.claude/settings.json '{"env": {"CLAUDE_CODE_USE_BEDROCK": 1}}'
	run -0 in_session --profile claude env
	says 'env = AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY'
	lacks made-up
	lacks 'log in'
	AWS_BEARER_TOKEN_BEDROCK=x run -0 in_session --profile claude true
	lacks Bedrock

	put ~/.config/session/config.ini 'env = AWS_ACCESS_KEY_ID AWS_SECRET_ACCESS_KEY'
	same "$(in_session --profile claude 'echo $AWS_SECRET_ACCESS_KEY' 2>&1)" made-up-secret
}

@test "so is the setting for Vertex's file of credentials" {
	file=.config/gcloud/application_default_credentials.json
	put ~/$file made-up
	export CLAUDE_CODE_USE_VERTEX=1 GOOGLE_GENAI_USE_VERTEXAI=true
	for profile in claude gemini; do
		run -1 in_session --profile $profile "cat ~/$file"
		says "ro = ~/$file"
	done
	put ~/.config/session/config.ini "ro = ~/$file"
	same "$(in_session --profile claude "cat ~/$file" 2>&1)" made-up

	put ~/keys/vertex.json made-up
	put ~/.gemini/.env "GOOGLE_APPLICATION_CREDENTIALS=$HOME/keys/vertex.json"
	run -1 in_session --profile gemini 'cat ~/keys/vertex.json'
	says 'ro = ~/keys/vertex.json'
}

@test "with only some hosts allowed, the cloud's host for the user's region is one" {
	put ~/.config/session/config.ini 'net = allow'
	export AWS_REGION=eu-west-1 AWS_BEARER_TOKEN_BEDROCK=made-up
	run -0 session config -- claude
	lacks bedrock-runtime
	CLAUDE_CODE_USE_BEDROCK=1 run -0 session config -- claude
	says bedrock-runtime.eu-west-1.amazonaws.com
}
