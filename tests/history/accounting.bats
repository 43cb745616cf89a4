#!/usr/bin/env bats
# What is staged and noted arrives. What was purged, or is another branch's, does not.

load ../lib/common
load ../lib/git

@test "staged changes arrive staged, through a sync, and undo unstages them" {
	echo data >data
	two_files
	agent s 'git rm -q --cached data; echo new >c; echo one >>a; git add a c; echo two >>a'
	run -0 session status s
	says 'staged: a, c'
	says 'staged for removal: data'
	user_commits b 1 user
	session sync s
	before=$(git_state)
	session commit s
	same "$(git_status)|$(git show :a | tail -1)" 'MM a A_ c D_ data ?? data|one'
	sound
	session undo
	same "$(git_state)" "$before"
}

@test "a session that only staged is kept, and one that only refreshed the index is not" {
	two_files
	session run -- sh -c 'touch a; git status >/dev/null'
	same "$(session list)" ''
	session run -- git rm -q --cached b
	session commit
	same "$(git_status)" 'D_ b ?? b'
}

@test "staged changes go on top of the agent's commits, and never over the user's" {
	two_files
	agent s "$(commit_edit a 1 work); echo agent | tee -a a >>b; git add a b"
	sed -i 1s/.*/user/ b
	git add b
	run -0 session commit s
	says 'not staged, since you have another version or branch: b'
	same "$(subjects)|$(git_status)|$(git show :b | tail -1)" 'work start|M_ a MM b|9'
}

@test "a held file is staged only with its approval" {
	two_files
	agent s 'echo evil >.envrc; echo x >>a; git add -A'
	session fork s t
	session commit s
	same "$(git_status)" 'M_ a'
	session commit t --allow .envrc
	same "$(git_status)" 'A_ .envrc M_ a'
}

@test "what is staged on another branch is in its stash" {
	two_files
	agent s 'git switch -qc feature; git rm -q --cached b; echo x >>a; git add a'
	run -0 session commit s
	says 'git stash apply --index refs/sessions/s/uncommitted'
	same "$(git diff --name-status main sessions/s/uncommitted^2 | xargs)" 'M a D b'
}

@test "notes arrive, beside the user's and on replayed commits" {
	two_files
	agent s "git notes add -m old; $(commit_edit a 1 work); git notes add -m new"
	git notes add -m mine
	user_commits b 1 user
	run -0 session diff s
	says '+new'
	session fork s t
	session commit s
	same "$(git notes show)|$(git notes show HEAD~2 | xargs)" 'new|mine old'
	session undo
	same "$(git notes list | wc -l) $(git notes show HEAD~)" '1 mine'
	session sync t
	session commit t
	same "$(git notes show)|$(git notes show HEAD~2 | xargs)" 'new|mine old'
}

@test "uncommitted work stops when the user has switched branch, and both offers work" {
	two_files
	git branch release
	agent s 'echo feature >>a'
	git switch -q release
	run -1 session commit s -- a
	run -1 session commit s
	says "begun on 'main', and the project is on 'release' now"
	says "'git switch main && session commit s'"
	says "'session commit s --onto release'"
	same "$(git_status)" ''
	run -1 session commit s --onto main
	session commit s --onto release
	same "$(git_status)" '_M a'
	session undo
	git switch main && session commit s
	same "$(git_status)" '_M a'
}

@test "a switch in a nested repository stops only the work that is for it" {
	mkdir web
	(cd web && two_files)
	agent s 'echo feature >>web/a; echo x >notes'
	git -C web switch -qc release
	run -1 session commit s
	says "git -C $PROJECT/web switch main"
	session commit s -- notes
}

@test "a sync says that it moves work to another branch" {
	two_files
	agent s 'echo feature >>a'
	git switch -qc release
	run -0 session sync s
	says "begun on 'main', and is for 'release' now"
	session commit s
}

@test "status and list name the session's branch" {
	two_files
	agent s 'git switch -qc feature'
	run -0 session status s
	says 'on feature'
	run -0 session list
	says BRANCH
	says feature
	same "$(session list --json | jq -r '.. | .branch? // empty')" feature
}

with_secret() {
	two_files
	echo hunter2 >secret
	git add secret
	git commit -qm leak
	LEAK=$(git rev-parse HEAD)
	agent s "git tag leaky; git switch -qc side; $(commit_edit b 1 side); git tag -am v v1
		git switch -q main; git worktree add -q ../wt; echo loose >>../wt/b
		$(commit_edit a 1 work); echo x >>b; git stash -q; $1"
	git reset -q --hard HEAD~
}

is_gone() {
	run -0 git rev-list --all --objects
	lacks "$LEAK"
	lacks secret
	same "$(subjects sessions/s/heads/side)|$(subjects wt)" 'side start|Uncommitted edits start'
	sound
}

@test "a commit that the user has purged comes back under no ref" {
	with_secret
	git reflog expire --expire=now --all
	git gc -q --prune=now
	run -0 session commit s
	says "no longer has commit ${LEAK::10}"
	says "left out 'tags/leaky'"
	same "$(subjects)" 'work start'
	is_gone
	run ! git cat-file -e "$LEAK"
}

@test "nor when the agent ends on a new branch" {
	with_secret 'git switch -qc feature; echo y >>a'
	session commit s
	same "$(subjects feature)" 'work start'
	is_gone
}

@test "nor after a sync" {
	with_secret
	session sync s
	session sync s
	session commit s
	is_gone
}

@test "a commit that needs what was purged stops" {
	with_secret 'git switch -q side; echo more >>secret; git commit -qam more; git switch -q main'
	run -1 session commit s
	says 'which the project no longer has'
	same "$(subjects --all)" start
}
