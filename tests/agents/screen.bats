#!/usr/bin/env bats

load agents
load ../lib/screen

# Gemini CLI outlives its terminal, and then spins.
teardown() {
	for name in first second; do
		session stop $name &>/dev/null || true
	done
	scratch_cleanup
}

# Claude Code draws a rule across the screen above its prompt.
rule_is() {
	own_tmux capture-pane -p | grep -qxE "(─){$1}"
}

screen_lacks() {
	! screen_has "$1"
}

# insist TEXT COMMAND...: repeats it until the screen shows the text. Claude Code ignores an
# answer that comes sooner than a person could have read the question.
insist() {
	local deadline

	for _ in {1..6}; do
		"${@:2}"
		for ((deadline = SECONDS + 5; SECONDS < deadline; )); do
			screen_has "$1" && return
			sleep 0.05
		done
	done
	screen_shows "$1"
}

# enter LINE TEXT
enter() {
	screen_keys "$1"
	screen_shows "$1"
	insist "$2" screen_keys Enter
}

start_claude() {
	enter clear 'shell>'
	eventually screen_lacks clear
	enter "session run -n $1 --keep claude --dangerously-skip-permissions" "$2"
}

choose_yes() {
	screen_has '❯ Yes' || insist '❯ Yes' screen_keys Down
	screen_keys Enter
}

# While it starts, it may draw the question anew, and so take a yes for a no.
trust_folder() {
	! screen_has "isn't trusted" || start_claude first 'Trust this folder?'
	choose_yes
}

@test "Claude Code's screen follows a resize and Ctrl-Z, and asks for trust only once" {
	start_provider
	unset ANTHROPIC_API_KEY
	export ANTHROPIC_AUTH_TOKEN=made-up
	mkdir ~/.claude
	echo '{"skipDangerousModePermissionPrompt": true}' >~/.claude/settings.json
	echo '{"hasCompletedOnboarding": true}' >~/.claude.json
	screen_start "PS1='shell> ' bash --norc"
	screen_shows 'shell>'

	start_claude first 'Trust this folder?'
	insist 'bypass permissions on' trust_folder

	eventually rule_is 100
	own_tmux resize-window -x 120 -y 30
	eventually rule_is 120

	screen_keys C-z
	screen_shows Stopped
	enter 'clear; expr 6 "*" 7007' 42042
	enter fg 'bypass permissions on'
	enter 'run <<echo two >notes>>' MOCK_DONE
	enter /exit "kept 'first'"

	same "$(cat notes)" one
	run -0 session commit first
	lacks held
	same "$(cat notes)" two
	grep -qF 'echo two' ~/.claude/history.jsonl

	start_claude second 'bypass permissions on'
	insist 'run <<echo two >notes>>' screen_keys Up
	screen_keys C-u
	enter /exit "kept 'second'"
}

# start NAME COMMAND TEXT: starts an agent from the screen's shell.
start() {
	enter clear 'shell>'
	eventually screen_lacks clear
	screen_keys "session run -n $1 --keep $2" Enter
	insist "$3" true
}

# leaves_only_its_work NAME: nothing is held, so a commit ends the session.
leaves_only_its_work() {
	session status "$1"
	same "$(cat notes)" one
	session commit "$1"
	same "$(cat notes)$(session list)" two
}

large_files() {
	find "$STORE"/projects/*/layers -size +50M
}

@test "Claude Code does not ask about the placeholder of a key that the user has approved" {
	start_provider
	jq -n --arg p "$PROJECT" '{hasCompletedOnboarding: true,
		customApiKeyResponses: {approved: [env.ANTHROPIC_API_KEY[-20:]]},
		projects: {($p): {hasTrustDialogAccepted: true}}}' >~/.claude.json
	screen_start "PS1='shell> ' bash --norc"
	screen_shows 'shell>'
	start first claude 'shift+tab to cycle'
	session stop first
	run -0 session status --porcelain first
	lacks .claude.json

	own_tmux new-window -c "$PWD" 'ANTHROPIC_API_KEY=made-up-other-key session run -n second claude'
	insist 'Do you want to use this API key?' true
}

@test "Claude Code's warning and a choice of model are remembered, and keep no session" {
	start_provider
	unset ANTHROPIC_API_KEY
	export ANTHROPIC_AUTH_TOKEN=made-up
	jq -n --arg p "$PROJECT" '{hasCompletedOnboarding: true,
		projects: {($p): {hasTrustDialogAccepted: true}}}' >~/.claude.json
	screen_start "PS1='shell> ' bash --norc"
	screen_shows 'shell>'

	start_claude first 'Yes, I accept'
	insist 'bypass permissions on' choose_yes
	enter '/model haiku' 'Set model to'
	enter 'run <<echo two >notes>>' MOCK_DONE
	enter /exit "kept 'first'"
	leaves_only_its_work first
	[ ! -e ~/.claude/settings.json ]

	start_claude second 'bypass permissions on'
	screen_shows Haiku
}

@test "Codex's screen starts without a copy of its daemon, and asks for trust only once" {
	use_codex
	sed -i '/^\[projects/,$d' ~/.codex/config.toml
	before=$(cat ~/.codex/config.toml)
	screen_start "PS1='shell> ' bash --norc"
	screen_shows 'shell>'

	start first 'codex --sandbox workspace-write' 'Trust this folder?'
	insist 'Ask Codex' screen_keys Enter
	enter 'run <<echo two >notes>>' MOCK_DONE
	same "$(large_files)" ''
	enter /quit "kept 'first'"
	leaves_only_its_work first
	same "$(cat ~/.codex/config.toml)" "$before"

	# The user's own choice of the daemon works too.
	sed -i 's/^\[features\]/&\ndaemon_auto_start = true/' ~/.codex/config.toml
	start second codex 'Ask Codex'
	enter 'run <<true>>' MOCK_DONE
	[ -n "$(large_files)" ]
	enter /quit "kept 'second'"
	same "$(large_files)" ''
}

gemini_answered() {
	screen_has 'Type your message' || screen_has 'API key cannot be empty'
}

# Gemini empties the field once, when it has looked for a stored key. That may be just before Enter.
give_gemini_key() {
	insist 'Enter Gemini API Key' screen_keys 2
	insist made-up-typed-key screen_keys C-u made-up-typed-key
	screen_keys Enter
	eventually gemini_answered
}

@test "Gemini's screen asks for trust and for a key only once" {
	start_provider
	unset GEMINI_API_KEY
	screen_start "PS1='shell> ' bash --norc"
	screen_shows 'shell>'

	start first 'gemini --yolo -m gemini-2.5-flash' 'Do you trust the files'
	screen_keys Enter
	insist 'How would you like to authenticate' true
	give_gemini_key
	screen_has 'Type your message' || give_gemini_key
	enter 'run <<echo two >notes>>' MOCK_DONE
	enter /quit "kept 'first'"
	screen_shows 'later sessions share this gemini login'
	leaves_only_its_work first
	[ ! -e ~/.gemini/gemini-credentials.json ]

	start second 'gemini --yolo -m gemini-2.5-flash' 'Type your message'
	enter 'run <<true>>' MOCK_DONE
	same "$(jq -r '.key // empty' "$REQUESTS" | sort -u)" made-up-typed-key
}
