#!/usr/bin/env bats
# Work in the worktrees that an agent adds counts wherever a session's work is shown.
# shellcheck disable=SC2016,SC2088

load ../lib/common

# One committed edit, and a new file and a deletion that are not committed.
work_in_worktree() {
	seq 3 >a
	echo old >gone
	git_project
	agent s 'git worktree add -q ~/wt; cd ~/wt; echo edited >>a; git commit -qam edit
		echo "++ fresh" >new; rm gone'
}

review() {
	printf '%s\n' "$@" | session review s
}

@test "the headlines and the list count files in worktrees" {
	run -0 work_in_worktree
	says "kept 's': 3 files in worktrees"
	run -0 session status s
	says ': 3 files in worktrees'
	run -0 session list
	says '3 (3 in worktrees)'
	same "$(session list --json | jq -c '.sessions[] | [.changes, .in_worktrees]')" '[3,3]'
	run -0 session discard s
	says "wt' (3 changed files) goes with 's'"
	session undo
	run -0 session commit s
	says '3 files from worktrees, on a branch'
}

@test "scripts get each file in a worktree" {
	work_in_worktree
	same "$(session status s --porcelain)" $'Mw  ~/wt/a\nDw  ~/wt/gone\nAw  ~/wt/new'
	same "$(session status s --json | jq -r '.changes[] | .change + .class' | xargs)" 'Mworktree Dworktree Aworktree'
	same "$(session diff s --name-status)" $'M\t~/wt/a\nD\t~/wt/gone\nA\t~/wt/new'
	run -0 session diff s --stat
	says '3 files changed, 2 insertions(+), 1 deletion(-); 1 file deleted'
}

@test "a path picks files in a worktree, by their own path or by the project's" {
	work_in_worktree
	for path in ~/wt/a a; do
		run -1 session diff s --exit-code -- "$path"
		says '+edited'
		lacks fresh
	done
	run -0 session diff s --exit-code -- other
	same "$output" "session: no change matches 'other'"
}

@test "a review shows a worktree's patch, and its branch arrives only after a yes" {
	work_in_worktree
	run -0 review r n q
	says '3 files in worktrees'
	says '+edited'
	run ! git rev-parse -q --verify wt
	review r y c
	same "$(git show wt:new)" '++ fresh'
}

@test "a review that has accepted the files still asks about the worktree" {
	work_in_worktree
	agent s 'touch b'
	run -0 review 1 y c n
	says '+edited'
	[ -e b ]
	run ! git rev-parse -q --verify wt
}
