#!/usr/bin/env bats

load agents

@test "Claude Code edits a repository, and nothing changes until the commit" {
	start_provider
	in_network "${CLAUDE[@]}" 'run <<true>>'
	before=$(snapshot && snapshot ~/.claude && cat ~/.claude.json)

	run -0 session run -n s -- "${CLAUDE[@]}" 'run <<echo two >notes; echo new >added>>'
	says MOCK_DONE
	same "$(snapshot && snapshot ~/.claude && cat ~/.claude.json)" "$before"

	run -0 session diff s
	says $'-one\n+two'
	says '+new'
	lacks held
	session commit s
	same "$(cat notes added)" $'two\nnew'
	run -0 session list
	lacks claude
}

@test "after a commit Claude Code resumes the conversation, on the host and in a session" {
	start_provider
	id=11111111-2222-4333-8444-555555555555
	session run --commit -- "${CLAUDE[@]}" 'run <<echo a >>notes>>' --session-id $id

	in_network "${CLAUDE[@]}" 'run <<echo b >>notes>>' --resume $id
	remembers 'echo a >>notes' 'echo b >>notes'
	session run --commit -- "${CLAUDE[@]}" 'run <<echo c >>notes>>' --continue
	in_network "${CLAUDE[@]}" 'run <<true>>' --resume $id
	remembers 'echo a >>notes' 'echo b >>notes' 'echo c >>notes' true
	same "$(cat notes)" $'one\na\nb\nc'
}

@test "a conversation that began in a subdirectory comes home too" {
	start_provider
	mkdir web && cd web
	session run --commit -- "${CLAUDE[@]}" 'run <<touch a>>'
	session run --rm -- "${CLAUDE[@]}" 'run <<touch b>>' --continue
	remembers 'touch a' 'touch b'
}

@test "a discard leaves nothing of Claude Code's" {
	start_provider
	session run -n s -- "${CLAUDE[@]}" 'run <<echo two >notes>>'
	session discard s
	[ ! -e ~/.claude ]
	[ ! -e ~/.claude.json ]
	same "$(cat notes)" one
}

@test "a hook that Claude Code gives itself runs on the host only once it is allowed" {
	start_provider
	jq -n --arg touch "touch $HOME/ran" \
		'{hooks: {SessionStart: [{hooks: [{type: "command", command: $touch}]}]}}' >hook.json
	session run -n s -- "${CLAUDE[@]}" 'run <<cp hook.json ~/.claude/settings.json>>'

	run -0 session commit s
	says settings.json
	in_network "${CLAUDE[@]}" 'run <<true>>'
	[ ! -e ~/ran ]

	session commit s --allow ~/.claude/settings.json
	in_network "${CLAUDE[@]}" 'run <<true>>'
	[ -e ~/ran ]
}

@test "Claude Code runs as its native installer leaves it, with CLAUDE_CONFIG_DIR" {
	start_provider
	mkdir -p ~/.local/bin ~/.local/share/claude/versions
	cp --reflink=auto "$(realpath "$(command -v claude)")" ~/.local/share/claude/versions/2.1
	ln -s ~/.local/share/claude/versions/2.1 ~/.local/bin/claude
	export CLAUDE_CONFIG_DIR=$HOME/elsewhere PATH=$HOME/.local/bin:${PATH#*:}

	session run --commit -- "${CLAUDE[@]}" 'run <<echo two >notes>>'
	in_network "${CLAUDE[@]}" 'run <<true>>' --continue
	remembers 'echo two >notes' true
	[ ! -e ~/.claude ]
}

@test "Claude Code obeys settings that are symlinks into dotfiles, and they stay symlinks" {
	start_provider
	mkdir -p ~/.claude ~/dotfiles ~/data/projects
	echo '{"env": {"FROM_DOTFILES": "yes"}}' >~/dotfiles/settings.json
	ln -s ../dotfiles/settings.json ~/.claude/settings.json
	ln -s ~/data/projects ~/.claude/projects

	session run --commit -- "${CLAUDE[@]}" 'run <<printenv FROM_DOTFILES >notes>>'
	same "$(cat notes)" yes
	in_network "${CLAUDE[@]}" 'run <<true>>' --continue
	remembers 'printenv FROM_DOTFILES >notes' true
	[ -L ~/.claude/settings.json ]
	[ -L ~/.claude/projects ]
}
