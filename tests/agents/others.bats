#!/usr/bin/env bats

load agents

@test "Codex edits, commits and resumes, on the host and in a session" {
	export CODEX_HOME=$HOME/elsewhere
	use_codex
	before=$(snapshot && snapshot "$CODEX_HOME")
	session run -n s -- "${CODEX[@]}" 'run <<echo a >>notes>>'
	same "$(snapshot && snapshot "$CODEX_HOME")" "$before"

	run -0 session commit s
	lacks held
	in_network "${CODEX[@]}" resume --last 'run <<echo b >>notes>>'
	remembers 'echo a >>notes' 'echo b >>notes'
	session run --commit -- "${CODEX[@]}" resume --last 'run <<echo c >>notes>>'
	in_network "${CODEX[@]}" resume --last 'run <<true>>'
	remembers 'echo a >>notes' 'echo b >>notes' 'echo c >>notes' true
	same "$(cat notes)" $'one\na\nb\nc'
}

# Its "--last" would go by an index, which a commit leaves alone.
@test "a Codex that has run on the host finds a session's conversation by its id" {
	use_codex
	in_network "${CODEX[@]}" 'run <<true>>'
	id=$(session run --commit -- "${CODEX[@]}" --json 'run <<echo a >>notes>>' |
		jq -r '.thread_id // empty')
	in_network "${CODEX[@]}" resume "$id" 'run <<echo b >>notes>>'
	remembers 'echo a >>notes' 'echo b >>notes'
}

@test "Codex's own sandbox works inside, with only its provider allowed" {
	use_codex
	session run -n s --net allow -- codex exec --sandbox workspace-write \
		'run <<echo two >notes; touch ~/outside>>'
	run -1 session exec s -- test -e ~/outside
	session commit s
	same "$(cat notes)" two
}

@test "a login to Codex in one session serves the next, and the host's stays" {
	use_codex
	in_network codex login --with-api-key <<<sk-made-up-for-the-host
	before=$(cat ~/.codex/auth.json)
	run -1 session run --rm codex login status

	session run --commit codex login --with-api-key <<<sk-made-up-for-sessions
	run -0 session run --rm codex login status
	says placehol
	run -0 session run --rm --keys inside codex login status
	says sions
	same "$(cat ~/.codex/auth.json)" "$before"

	session logout
	run -1 session run --rm codex login status
}

@test "Gemini CLI edits, commits and resumes, beside another project of the same name" {
	use_gemini
	mkdir -p ~/other/project
	(cd ~/other/project && in_network "${GEMINI[@]}" 'run <<echo private>>')
	before=$(snapshot && snapshot ~/.gemini)
	session run -n s -- "${GEMINI[@]}" 'run <<echo a >>notes>>'
	same "$(snapshot && snapshot ~/.gemini)" "$before"
	run -1 session exec s -- grep -r 'echo private' ~/.gemini

	run -0 session commit s
	lacks held
	session run --commit -- "${GEMINI[@]}" 'run <<echo b >>notes>>' --resume latest
	in_network "${GEMINI[@]}" 'run <<true>>' --resume latest
	remembers 'echo a >>notes' 'echo b >>notes' true
	same "$(cat notes)" $'one\na\nb'
}
