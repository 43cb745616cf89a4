#!/usr/bin/env bats
# shellcheck disable=SC2016
# An agent's bookkeeping in its settings, with a shell playing the agent.

load ../lib/common
load ../lib/settings

setup() {
	scratch_home
	export ANTHROPIC_API_KEY=made-up OPENAI_API_KEY=made-up GEMINI_API_KEY=made-up
}

# as PROFILE NAME SCRIPT: runs the script in the agent's state directory.
as() {
	session run -n "$2" --profile "$1" -- sh -ec "cd ~/.$1; $3"
}

# claude_sets NAME FILTER: edits settings.json with jq.
claude_sets() {
	as claude "$1" "jq '$2' settings.json >new; mv new settings.json"
}

claude_settings() {
	in_session --profile claude 'jq -cS . ~/.claude/settings.json'
}

@test "a dialog is answered once, no session stays for it, and the host still asks" {
	as claude s 'echo "{\"skipDangerousModePermissionPrompt\": true}" >settings.json'
	run -0 session commit s
	lacks held
	same "$(session list)" ''
	same "$(claude_settings)" '{"skipDangerousModePermissionPrompt":true}'
	[ ! -e ~/.claude/settings.json ]

	as claude t true
	same "$(session status --porcelain t)" ''
	session logout
	as claude u 'test ! -e settings.json'
}

@test "the later choice of a model wins, in a session or on the host" {
	put ~/.claude/settings.json '{"model": "host", "cleanupPeriodDays": 9}'
	claude_sets s '.model = "opus[1m]"'
	same "$(claude_settings)" '{"cleanupPeriodDays":9,"model":"opus[1m]"}'
	claude_sets t 'del(.model)'
	same "$(claude_settings)" '{"cleanupPeriodDays":9}'
	put ~/.claude/settings.json '{"model": "later"}'
	same "$(claude_settings)" '{"model":"later"}'
}

@test "a run that only keeps a value does not undo another's choice" {
	put ~/.claude/settings.json {}
	claude_sets first '.model = "old"'
	session run -d -n idle --profile claude -- sleep 600
	claude_sets second '.model = "new"'
	session stop idle
	same "$(claude_settings)" '{"model":"new"}'
}

@test "any other change is held, and reaches no later session" {
	put ~/.claude/settings.json '{"permissions": {"deny": ["Bash"]}}'
	for change in '.hooks = {}' 'del(.permissions)' '.theme = "$KEY"' '.theme = "/a/file"' \
		'.theme = {command: "x"}'; do
		claude_sets s ".model = \"opus\" | $change"
		run -0 session commit s
		says held
		same "$(claude_settings)" '{"model":"opus","permissions":{"deny":["Bash"]}}'
		session discard s
	done
}

@test "Codex's counters and trust are set in place, and the trust is for one project" {
	put ~/.codex/config.toml '# mine' 'model = "a" # why' 'notes = """' '[tui]' '"""' \
		'[tui.model_availability_nux]' '"gpt-5.5" = 1' '[[skills.config]]' "path = ['a', 1.5]"
	as codex s 'sed -i "s/\" = 1/\" = 2/; s/\"a\"/\"b\"/" config.toml
		printf "\n[projects.\"%s\"]\ntrust_level = \"trusted\"\n" "$OLDPWD" >>config.toml'
	same "$(session status --porcelain s)" ''
	same "$(as codex t 'cat config.toml')" "$(session exec s -- cat ~/.codex/config.toml)"

	mkdir ~/other && cd ~/other
	run -0 as codex u 'cat config.toml'
	says '"gpt-5.5" = 2'
	lacks trusted
	same "$(session status --porcelain u)" ''
}

@test "in TOML too, any other change is held" {
	put ~/.codex/config.toml 'model = "a"'
	for line in 'notify = ["x"]' '# a note' 'model = "twice"' '[projects."/"]\ntrust_level = "trusted"'; do
		as codex s "printf '$line\n' >>config.toml"
		run -0 session commit s
		says held
		session discard s
	done
	same "$(as codex s 'cat config.toml')" 'model = "a"'
}

@test "an answer that has no place in the host's TOML leaves the file valid" {
	as codex s 'printf "[tui]\ntheme = \"dark\"\n" >config.toml'
	for line in 'tui = { animations = false }' 'tui.animations = false'; do
		put ~/.codex/config.toml "$line"
		same "$(in_session --profile codex 'cat ~/.codex/config.toml')" "$line"
	done
	printf '[tui]' >~/.codex/config.toml
	same "$(as codex t 'cat config.toml')" $'[tui]\ntheme = "dark"'
	same "$(session status --porcelain t)" ''
}

@test "Gemini's way to log in and its trust in the folder are remembered" {
	as gemini s 'jq -n ".security.auth.selectedType = \"oauth-personal\"" >settings.json
		jq -n --arg p "$OLDPWD" "{(\$p): \"TRUST_FOLDER\"}" >trustedFolders.json'
	same "$(session status --porcelain s)" ''
	run -0 as gemini t 'cat settings.json trustedFolders.json'
	says oauth-personal
	says TRUST_FOLDER
}

# key_answers [FLAG...]: the lists that Claude Code would find.
key_answers() {
	in_session --profile claude "$@" 'cat ~/.claude.json 2>/dev/null || echo {}' |
		jq -c .customApiKeyResponses
}

@test "the host's answer about a key counts for its placeholder, and no key's tail comes along" {
	export ANTHROPIC_API_KEY=made-up-key-0123456789abcdefghij
	put ~/.claude.json '{"customApiKeyResponses":
		{"approved": ["0123456789abcdefghij", "other"], "rejected": ["made-up-refused"]}}'
	before=$(cat ~/.claude.json)
	same "$(key_answers)" '{"approved":["or-ANTHROPIC_API_KEY"]}'
	same "$(key_answers --keys inside)" '{"approved":["0123456789abcdefghij"]}'
	same "$(ANTHROPIC_API_KEY=made-up-refused key_answers)" '{"rejected":["or-ANTHROPIC_API_KEY"]}'
	same "$(ANTHROPIC_API_KEY=made-up-unknown key_answers)" null
	in_session '! grep -s customApiKey ~/.claude.json'
	session run --profile claude -- true
	same "$(session list)$(cat ~/.claude.json)" "$before"

	put ~/.claude/settings.json "{\"env\": {\"ANTHROPIC_API_KEY\": \"$ANTHROPIC_API_KEY\"}}"
	same "$(unset ANTHROPIC_API_KEY && key_answers)" '{"approved":["KEY-in-settings.json"]}'
	put ~/.claude.json '{}'
	same "$(key_answers)" null
}

@test "an answer in a session is about the key, whether that is kept outside or not" {
	approve='jq -n "{customApiKeyResponses: {approved: [env.ANTHROPIC_API_KEY[-20:]]}}" >~/.claude.json'
	export ANTHROPIC_API_KEY=made-up-first
	in_session --profile claude "$approve"
	same "$(key_answers)" '{"approved":["or-ANTHROPIC_API_KEY"]}'
	same "$(key_answers --keys inside)" '{"approved":["made-up-first"]}'
	in_session --profile claude 'echo {} >~/.claude.json'
	same "$(key_answers)" null

	export ANTHROPIC_API_KEY=made-up-second
	in_session --profile claude --keys inside "$approve"
	same "$(key_answers)" '{"approved":["or-ANTHROPIC_API_KEY"]}'

	user_settings 'env-command = ANTHROPIC_API_KEY=echo made-up-third'
	same "$(key_answers)" null
	in_session --profile claude "$approve"
	same "$(key_answers)" '{"approved":["or-ANTHROPIC_API_KEY"]}'
	[ ! -e ~/.claude.json ]
}
