#!/usr/bin/env bats
# What "list" says of each session, and that its stored summaries are never out of date.

load ../lib/common
load ../lib/screen
load ../lib/settings

# listed NAME MEMBER...: prints those members of the session's JSON.
listed() {
	session list --json | python3 -c 'import json, sys
item, = (s for s in json.load(sys.stdin)["sessions"] if s["name"] == sys.argv[1])
print(*(item[member] for member in sys.argv[2:]))' "$@"
}

# counts NAME 'CHANGES ADDED REMOVED OUTSIDE'
counts() {
	same "$(listed "$1" changes lines_added lines_removed outside)" "$2"
}

@test "list shows the activity, the branch and the lines" {
	seq 5 >old
	git_project
	agent good 'git switch -qc topic; sed -i 2,3d old; seq 4 >new; head -c 9 /dev/zero >binary'
	run -3 agent bad 'exit 3'
	same "$(listed good activity branch lines_added lines_removed task usage)" 'done topic 4 2 None None'
	same "$(listed bad activity)" failed
	run -0 session list
	[[ ${lines[2]} =~ ^good\ +stopped\ +done\ .*\ topic\ +3\ +\+4\ -2\  ]]
}

@test "a running session is counted anew each time" {
	session run -d -n s -- sleep 600
	same "$(listed s activity changes)" 'working 0'
	session exec s -- sh -c 'seq 3 >file'
	counts s '1 3 0 0'
	session stop s
}

@test "the task is the first prompt in the agent's history, or else on its command line" {
	mkdir ~/.claude
	echo "{\"display\": \"yesterday\", \"project\": \"$PROJECT\"}" >~/.claude/history.jsonl
	# shellcheck disable=SC2016
	program ~/bin/claude '[ $# != 0 ] || cat >>~/.claude/history.jsonl'
	PATH=~/bin:$PATH
	session run -n given -- claude --append-system-prompt 'be brief' -p 'fix the login'
	printf '{"display": "%s"}\n' /model 'add\ntests \u001b[2J' later | session run -n typed -- claude
	same "$(listed given task)" 'fix the login'
	run -0 session list
	says 'add tests \033[2J'
}

@test "a prompt that only a transcript has is the task" {
	mkdir ~/.claude
	# shellcheck disable=SC2016
	program ~/bin/claude 'dir=~/.claude/projects/$(pwd | tr -c "a-zA-Z0-9\n" -); mkdir -p "$dir"
		cat >"$dir/11111111-1111-1111-1111-111111111111.jsonl"'
	PATH=~/bin:$PATH
	printf '{"type": "%s", "message": {"content": "%s"}}\n' system hello user '<context>' user tidy |
		session run -n s -- claude -p tidy
	same "$(listed s task)" tidy
}

@test "the lines in an agent's worktrees count" {
	seq 5 >old
	git_project
	agent s 'echo x >file; git worktree add -qb topic ~/topic; cd ~/topic; seq 3 >new; sed -i 1,2d old'
	counts s '3 4 2 0'
}

@test "on a terminal the rows fit, and the least useful columns go first" {
	git_project
	agent a-session-with-a-long-name ": $(seq -s ' ' 60); echo x >file"
	run -0 on_terminal 'NO_COLOR=1 COLUMNS=80 session list'
	[[ ${lines[0]} =~ ^NAME\ +ACTIVITY\ +CHANGES\ +LINES\ +TASK$ ]]
	same "${#lines[1]}" 80
	run -0 on_terminal 'NO_COLOR=1 COLUMNS=160 session list'
	says SIZE
	same "${#lines[1]}" 160
}

@test "a stopped session's files are read only once" {
	agent s 'echo x >some-file'
	counts s '1 1 0 0'
	mv "$STORE"/projects/*/layers/*/some-file ~
	counts s '1 1 0 0'
	echo damaged >"$(echo "$STORE"/projects/*/sessions/s/summary)"
	counts s '0 0 0 0'
}

@test "every command that changes a session changes its row" {
	git_project
	agent s 'echo 1 >a'
	counts s '1 1 0 0'
	session checkpoint s one
	agent s 'seq 2 >b; seq 4 >c; echo x >~/report'
	counts s '3 7 0 1'
	session discard s -- c
	counts s '2 3 0 1'
	session undo
	counts s '3 7 0 1'
	session commit s -- b
	counts s '2 5 0 1'
	session undo
	counts s '3 7 0 1'
	seq 8 >~/d
	session cp ~/d s:d
	counts s '4 15 0 1'
	session cp s:~/report ~/fetched
	counts s '4 15 0 0'
	seq 4 >c
	session sync s
	counts s '3 11 0 0'
	session rollback s one
	counts s '1 1 0 0'
	session discard s
	agent s true
	counts s '0 0 0 0'
}

@test "a row follows the host's rules, and the host's files" {
	echo old >shared
	git_project
	agent s 'for name in a b c shared; do echo new >$name; done'
	same "$(listed s changes overlaps_project)" '4 False'
	echo a >>.git/info/exclude
	counts s '3 3 1 0'
	put ~/.config/git/ignore b
	counts s '2 2 1 0'
	user_settings 'hide = c'
	counts s '1 1 1 0'
	user_settings 'post-commit = ./a'
	counts s '3 3 1 0'
	echo user >shared
	same "$(listed s overlaps_project)" True
	echo new >shared
	same "$(listed s overlaps_project)" False
}

@test "a session that was shed in the trash comes back smaller" {
	user_settings 'trash-size = 1 MB'
	echo build/ >.gitignore
	git_project
	agent s 'mkdir build; echo x >source; head -c 4M /dev/zero >build/big'
	(($(listed s size) > 4 << 20))
	session discard s
	settle
	session gc
	session undo s
	(($(listed s size) < 1 << 20))
}

@test "a session that the user ended is stopped, and JSON still goes by its status" {
	activities() { session list | awk 'NR > 1 { sub(/exited [0-9]+/, "exited"); print $1, $3 }' | xargs; }
	session run -d -n ended -- sleep infinity
	session run -d -n polite -- sh -c 'trap "exit 0" TERM; touch ready; sleep infinity & wait'
	eventually session exec polite test -e ready
	run -143 agent killed 'kill $$'
	run -124 session run -n late --timeout 100ms -- sleep infinity
	session stop ended polite killed
	same "$(activities)" 'ended stopped killed failed late failed polite stopped'
	same "$(session list --json | jq -c '[.sessions[] | [.activity, .exit_status, .stopped_by_user]]')" \
		'[["failed",143,true],["failed",143,false],["failed",124,false],["done",0,true]]'
	run -143 session wait ended

	# A guest is not the session's command.
	session exec ended true
	session exec -d killed sleep infinity
	session stop killed
	run -1 agent polite false
	same "$(activities)" 'ended stopped killed failed late failed polite failed'
}
