#!/usr/bin/env bats
# Work for a branch that the user is not on lands there, and lands once.

load ../lib/common
load ../lib/git

# The agent adds "c" and changes "a" on the branch "feat", then runs $1. Its log keeps the session.
land_on_feat() {
	printf '*.log\n' >.gitignore
	two_files
	agent s "git switch -qc feat; mkdir dir; echo new >dir/c; git add dir; git commit -qm add
		$(commit_edit a 1 agent); echo result >out.log; $1"
	session commit s
}

user_reverts() {
	git switch -q feat
	git rm -q dir/c
	git checkout -q main -- a
	git commit -qm revert
}

@test "a second commit does not bring back what the user has reverted on that branch" {
	land_on_feat
	user_reverts
	agent s "$(commit_edit a 9 more)"
	session commit s
	same "$(subjects)|$(git_status)|$(sed -n '1p;9p' a | xargs)" 'more revert agent add start||1 more'
	session commit s --ignored
	same "$(git_status)|$(cat out.log)" '|result'
	same "$(session list)" ''
}

@test "nor does a sync" {
	land_on_feat
	user_reverts
	session sync s
	same "$(agent s 'head -1 a; ls')" $'1\na\nb\nout.log'
}

@test "nor if the file also had uncommitted edits, which arrive once the agent commits them" {
	land_on_feat 'sed -i 5s/.*/draft/ a'
	user_reverts
	run -0 session commit s
	says 'saved in refs/sessions/s/uncommitted'
	same "$(git_status)" ''
	agent s 'git commit -qam final'
	session commit s
	same "$(git_status)|$(sed -n '1p;5p' a | xargs)" '|1 draft'
}

@test "a file that the agent removes after it has landed leaves the checkout" {
	land_on_feat
	git switch -q feat
	agent s 'git rm -q dir/c; git commit -qm remove'
	session commit s
	same "$(git_status)|$(echo *)" '|a b'
}

@test "the newest stash has all uncommitted edits, and the same edits make no second one" {
	land_on_feat 'echo one >>a'
	session commit s
	same "$(git for-each-ref --format='%(refname)' 'refs/sessions/*/uncommitted')" \
		refs/sessions/s/uncommitted
	agent s 'echo two >>b'
	run -0 session commit s
	says "'git switch feat'"
	says "'git stash apply refs/sessions/s.2/uncommitted'"
	same "$(git_status)" ''
	git switch -q feat
	git stash apply -q refs/sessions/s.2/uncommitted
	same "$(git_status)" '_M a _M b'
}

@test "a sync on the user's own branch leaves the agent on its branch, with its work" {
	land_on_feat
	user_commits b 1 user
	session sync s
	same "$(agent s 'git branch --show-current; git log --format=%s | xargs; git status -s')" \
		$'feat\nagent add user start'
}

@test "after an undo the work lands again" {
	land_on_feat 'echo loose >>b'
	session undo
	git switch -qc feat
	session commit s
	same "$(subjects)|$(git_status)" 'agent add start|_M b'
}

@test "ignored files land in the checkout, and in no stash" {
	land_on_feat 'echo loose >>b; echo more >dir/deep.log'
	session undo
	session commit s --ignored
	same "$(cat out.log dir/deep.log | xargs)|$(git_status)" 'result more|'
	same "$(git diff --name-only feat sessions/s/uncommitted)" b
}

@test "ignored files land later too, when the user has left the agent's branch" {
	printf '*.log\n' >.gitignore
	two_files
	agent s "$(commit_edit a 1 agent); echo result >out.log"
	git switch -qc release
	session commit s
	session commit s --ignored
	same "$(cat out.log)|$(git_status)|$(subjects)" 'result||start'
}

@test "a submodule's work lands when the user gets to the branch that it is for" {
	with_submodule
	agent s "git switch -qc feat; (cd lib; $(commit_edit a 1 inner)); git commit -qam outer"
	session checkpoint s
	session commit s
	git switch -q feat
	session commit s
	same "$(cd lib && subjects)|$(git_status)" 'inner start|'
}

@test "--onto is refused if the agent has made commits, or if the user is not on that branch" {
	two_files
	agent s "$(commit_edit a 1 agent); echo loose >>b"
	git switch -qc release
	run -1 session commit s --onto nonsense
	says "which is 'release', not 'nonsense'"
	run -1 session commit s --onto release
	says "'session commit s --onto release -- .'"
	same "$(subjects --all)|$(git_status)" 'start|'
	session commit s --onto release -- .
	same "$(git_status)" '_M a _M b'
}
