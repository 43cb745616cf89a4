#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2154
# What the user and the agent are told of a session, with a shell playing the agent.

load ../lib/common
load ../lib/settings

setup() {
	scratch_home
	export ANTHROPIC_API_KEY=made-up OPENAI_API_KEY=made-up GEMINI_API_KEY=made-up
	GEMINI_NOTE=~/.gemini/extensions/session/GEMINI.md
}

@test "the agent is told where it is, what it can reach and what to ask for" {
	run -0 session run -n s --profile claude -- cat /etc/claude-code/CLAUDE.md
	says "$PROJECT is your own copy"
	says 'public hosts'
	says '--ro PATH'
	says 'session allow s HOST'
	lacks missing

	run -0 session run -n real --direct --net none --profile claude -- cat /etc/claude-code/CLAUDE.md
	says "$PROJECT is the user's real project"
	says 'no network'
	lacks 'session allow'
}

@test "Codex is told in TOML, whatever the project's name" {
	mkdir $'a "b" \\ \n\xff' && cd $'a "b" \\ \n\xff'
	session run --rm --profile codex -- cat /etc/codex/requirements.toml >~/told
	run -0 python3 -c 'import sys, tomllib; print(*tomllib.load(sys.stdin.buffer).values())' <~/told
	says 'is your own copy'
}

@test "what the agent is told shows in no diff, and never reaches the host" {
	put ~/.gemini/GEMINI.md mine
	before=$(snapshot ~/.gemini)
	session run -n s --profile gemini -- grep -q sandbox "$GEMINI_NOTE"
	same "$(session status --json s | jq -c .changes)" '[]'
	session commit s
	same "$(snapshot ~/.gemini)" "$before"

	session run --profile gemini -- true
	same "$(session list --json | jq -c .sessions)" '[]'
}

@test "an extension that the agent puts beside ours is held" {
	put ~/.gemini/extensions/mine/GEMINI.md mine
	session run -n s --profile gemini -- sh -ec \
		'cd ~/.gemini/extensions; mkdir new; cp mine/GEMINI.md new'
	same "$(session status --json s | jq -r '[.changes[].class] | unique[]')" held
}

@test "an agent that a shell starts is told too, and nothing is made for one that the user lacks" {
	mkdir ~/.claude
	in_session 'grep -q sandbox /etc/claude-code/CLAUDE.md; test ! -e ~/.gemini'
}

@test "a file in the way of the agent's instructions does not stop a start" {
	put ~/.gemini/extensions 'no directory'
	session run --rm --profile gemini -- true
}

@test "the user hears if the agent cannot be told" {
	mkdir -p ~/.gemini ~/dotfiles/extensions
	ln -s ../dotfiles/extensions ~/.gemini/extensions
	run -0 session run --rm --profile gemini -- true
	says 'gemini is not told that it is in a session'
}

@test "a run names one missing part with its fix, and config and the agent have them all" {
	export PIP_INDEX_URL=https://me:made-up-password@mirror.example/simple
	export NPM_CONFIG_REGISTRY=https://me:made-up-password@npm.example/npm
	run -0 --separate-stderr session run -n s --profile claude -- cat /etc/claude-code/CLAUDE.md
	says 'printenv PIP_INDEX_URL'
	says 'printenv NPM_CONFIG_REGISTRY'
	lacks made-up-password
	same "$(grep -c 'lacks its login' <<<"$stderr")" 1
	[[ $stderr == *"'session config --profile claude' lists 1 more"*"hint: add 'token = "* ]]

	run -0 session exec s true
	same "$output" ''
	run -0 session config
	says $'the mirror in PIP_INDEX_URL lacks its login for mirror.example\n    set: token = '

	user_settings "$(session config --json | jq -r '.missing[].fix')"
	same "$(session config --json | jq -c .missing)" '[]'
	run -0 in_session true
	lacks lacks
}

@test "a session names a missing part once, unless its agent cannot work without it" {
	export PIP_INDEX_URL=https://me:made-up-password@mirror.example/simple
	run -0 agent s 'touch kept'
	says 'PIP_INDEX_URL lacks'
	run -0 agent s true
	lacks 'PIP_INDEX_URL lacks'
	run -0 agent other true
	says 'PIP_INDEX_URL lacks'

	export GOPROXY=https://me:made-up-password@go.example/
	run -0 agent s true
	says 'GOPROXY lacks'

	export CLAUDE_CODE_USE_BEDROCK=1 AWS_ACCESS_KEY_ID=made-up
	for _ in 1 2; do
		run -0 session run -n s --profile claude -- true
		says 'env = AWS_ACCESS_KEY_ID'
	done
}

@test "an MCP server on the provider's port is not missing" {
	put ~/.claude.json '{"mcpServers": {"web": {"type": "http", "url": "http://127.0.0.1:4000/mcp"}}}'
	run -0 session config claude
	says 'host-port = 4000'
	ANTHROPIC_BASE_URL=http://localhost:4000 run -0 session config claude
	lacks 'host-port = 4000'
}

@test "the path by which the user came exists inside, and is no change" {
	mkdir -p ~/disk/shop/web ~/disk/data
	echo 1 >~/disk/data/set
	echo 2 >~/disk/secret
	ln -s disk ~/code
	cd ~/code/shop
	git_project
	cd web
	run -0 session run -n s --ro ~/code/data -- sh -ec \
		'pwd; cat ~/code/data/set; test ! -e ~/code/secret; echo new >~/code/shop/file'
	same "${lines[0]} ${lines[1]}" "$HOME/code/shop/web 1"
	[ ! -e ../file ]
	same "$(session status --json s | jq -r '.changes[].path')" file
	same "$(session exec s cat ~/code/shop/file)" new
}

@test "a \$PWD that leads elsewhere makes no path inside" {
	mkdir ~/other
	ln -s other ~/link
	cd ~/link
	same "$(session -C "$PROJECT" run --rm -- sh -ec 'test ! -e ~/link; pwd')" "$PROJECT"
}

@test "exec has the paths that a run was given with a tilde" {
	put ~/data/set 1
	session run -n s --ro=~/data -- true
	same "$(session exec s cat ~/data/set)" 1
}

@test "trace names what a symlink leads to, and its line makes the command work" {
	put ~/lib/index.js 1
	put ~/other/index.js 2
	mkdir node_modules
	ln -s ../../lib node_modules/lib
	script='ln -s ~/other made; cat node_modules/lib/index.js made/index.js'
	run -1 session trace -- sh -c "$script"
	says $'ro = ~/lib/index.js\nro = ~/other/index.js'

	user_settings "$(grep '^ro = ' <<<"$output")"
	same "$(in_session "$script")" $'1\n2'
}

# with_etc COMMAND...: runs it as the same user, where /etc is ~/etc.
with_etc() {
	unshare --map-root-user --mount sh -c 'mount --bind ~/etc /etc && exec "$@"' - \
		unshare --map-user="$(id -u)" --map-group="$(id -g)" "$@"
}

@test "what an administrator tells the agents stays beside our text" {
	put ~/etc/claude-code/CLAUDE.md 'Follow the policy.'
	put ~/etc/codex/requirements.toml '[features]' 'plugins = false'
	run -0 with_etc session run --rm --net none --profile claude -- cat /etc/claude-code/CLAUDE.md
	says 'You are in a sandbox'
	says 'Follow the policy.'
	run -0 with_etc session run --rm --net none --profile codex -- cat /etc/codex/requirements.toml
	says 'additional_developer_instructions = "# You are in a sandbox'
	says $'\n[features]\nplugins = false'

	mv ~/etc/claude-code/{CLAUDE.md,managed-settings.json}
	with_etc session run -n s --net none --profile claude -- \
		grep -q sandbox ~/.claude/rules/session-sandbox.md
	same "$(session status --json s | jq -c .changes)" '[]'
}

@test "the user hears that Gemini CLI ignores an administrator's settings" {
	export PIP_INDEX_URL=https://me:made-up-password@mirror.example/simple
	mkdir ~/etc
	run -0 with_etc session run --rm --net none --profile gemini -- true
	lacks administrator
	put ~/etc/gemini-cli/settings.json '{}'
	run -0 with_etc session run --rm --net none --profile gemini -- true
	says "gemini ignores your administrator's settings in '/etc/gemini-cli'"
	run -0 with_etc session run --rm --net none --profile claude -- true
	lacks administrator
}
