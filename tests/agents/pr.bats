#!/usr/bin/env bats

load agents
load ../lib/forge

@test "three attempts become a pull request in four commands, without the user's edits" {
	start_provider
	with_remote
	mock_forge gh https://github.example/team/project/pull/1
	echo unfinished >>notes
	echo unfinished >scratch

	# shellcheck disable=SC2016
	session run --count 3 -n try -- "${CLAUDE[@]}" \
		'run <<echo $SESSION_NAME >fix && git add -A && git commit -qm Fix && echo tested >test>>'
	session wait
	run -0 session diff try-1 try-2
	says $'-try-1\n+try-2'
	run -0 session pr try-2 -m 'Fix it' --discard-others
	says /pull/1

	same "$(git -C "$REMOTE" log --format=%s try-2 | xargs)" 'Fix it Fix start'
	same "$(git -C "$REMOTE" diff main try-2 | grep '^+[a-z]' | xargs)" '+try-2 +tested'
	same "$(git -C "$REMOTE" log -p --all | grep -c unfinished)" 0
	same "$(head -6 "$HOME/gh.log" | xargs)" 'pr create --head try-2 --base main'
	same "$(git status --porcelain | xargs)" 'M notes ?? scratch'
	same "$(session list --json | jq -r '.sessions[].name')" try-2
	same "$(find ~/.claude/projects -name '*.jsonl' | wc -l)" 1
}
