#!/usr/bin/env bats
# "commit --branch" puts the session's work, and nothing of the user's, on a branch.
# shellcheck disable=SC2016

load ../lib/common
load ../lib/git

# lines REVISION FILE: on one line.
lines() {
	git show "$1:$2" | xargs
}

# The user has edited line 1 of "a", and has a file "mine" that git does not know.
dirty_project() {
	two_files
	sed -i 1s/.*/user/ a
	echo user >mine
}

never_has() {
	! git log -p "$1" | grep "$2"
}

@test "the branch gets the agent's commits and its other edits, and the checkout stays as it is" {
	dirty_project
	local before
	before=$(git_state)
	agent s 'sed -i 9s/.*/agent/ a; git add -A; git commit -qm first --author "A <a@b>"; echo new >c; rm b'
	run -0 session commit s --branch fix -m 'the rest' -m 'and why'
	says "'fix' gets 2 commits"
	same "$(subjects fix)" 'the rest first start'
	same "$(git log -2 --format='%an:%b' fix | xargs)" 'Tester:and why A:'
	same "$(git ls-tree --name-only fix | xargs)|$(lines fix a)" 'a c|1 2 3 4 5 6 7 8 agent'
	never_has --all user
	same "$(git_state | grep -v fix)|$(session list)" "$before|"
	sound

	session undo
	same "$(git_state)" "$before"
	session commit s --branch fix
	same "$(subjects fix)" 'Add the work of session s first start'
}

@test "a commit that has none of the user's edits keeps its id, and one that has only those goes" {
	dirty_project
	local id
	id=$(agent s "$(commit_edit b 1 agent); git rev-parse HEAD; git add -A; git commit -qm sweep")
	session commit s --branch fix
	same "$(git rev-parse fix)" "$id"
}

@test "it stops where the agent's work cannot be parted from the user's edits" {
	dirty_project
	agent s 'sed -i s/user/both/ a; echo agent >>mine; echo agent >>b'
	local before
	before=$(git_state)
	run -1 session commit s --branch fix
	says $'cannot be parted from your own edits to\n  a\n  mine'
	same "$(git_state)" "$before"

	git add -A
	git commit -qm mine
	session sync s
	session commit s --branch fix
	same "$(git diff --numstat main fix | xargs)" '1 1 a 1 0 b 1 0 mine'
}

@test "what the user had only staged stays out too, and so does an edit to a file that the agent moved" {
	two_files
	sed -i 1s/.*/user/ a b
	git add a
	git restore -s HEAD a
	agent s 'git mv b moved; git add moved; git commit -qm move; echo agent >>moved'
	session commit s --branch fix
	never_has fix user
	same "$(lines fix a)|$(lines fix moved)" "$(seq 9 | xargs)|$(seq 9 | xargs) agent"
}

@test "a branch that exists gets the work on top, unless that conflicts or it is checked out" {
	two_files
	git switch -qc fix
	user_commits a 1 theirs
	git switch -q main
	agent s "$(commit_edit a 9 agent)"
	agent t "$(commit_edit a 1 agent)"
	run -1 session commit s --branch main
	says "you are on 'main'"
	git worktree add -q "$HOME/other" fix
	run -1 session commit s --branch fix
	says 'checked out elsewhere'
	git worktree remove "$HOME/other"
	run -1 session commit t --branch fix
	says "conflicts with new commits on 'fix'"
	run -2 session commit s --branch 'a..b'
	session commit s --branch fix
	same "$(subjects fix)|$(subjects main)" 'agent theirs start|start'
}

@test "a session that stays only adds to its branch, through an amendment, another's commit and a sync" {
	dirty_project
	agent s "$(commit_edit b 1 one); echo draft >c"
	session checkpoint s
	session commit s --branch fix -m draft
	local first
	first=$(git rev-parse fix)
	session commit s
	same "$(git rev-parse fix)" "$first"

	git worktree add -q "$HOME/other" fix
	(cd "$HOME/other" && user_commits b 5 reviewer)
	git worktree remove "$HOME/other"
	agent s 'sed -i 1s/.*/amended/ b; git commit -q --amend --no-edit b; echo final >c; git add c; git commit -qm two'
	session commit s -m amend
	same "$(subjects fix)" 'amend two reviewer draft one start'
	same "$(lines fix b)|$(lines fix c)" 'amended 2 3 4 reviewer 6 7 8 9|final'

	echo later >d
	git add d
	git commit -qm later d
	session sync s
	session commit s -m 'catch up'
	git merge-base --is-ancestor "$first" fix
	git merge-base --is-ancestor main fix
	same "$(git diff --name-only main fix | xargs)|$(git_status)" 'b c|_M a ?? mine'
	never_has fix user
	sound
}

@test "after a sync, the merge has no work in it, and no commit of the agent's has the user's" {
	two_files
	agent s "$(commit_edit a 1 one)"
	session checkpoint s
	session commit s --branch fix
	agent s 'sed -i 2s/.*/amended/ a; git commit -qa --amend -m amended'
	user_commits a 9 host
	session sync s
	agent s 'echo new >c'
	session commit s -m answer
	same "$(subjects --first-parent --no-merges main..fix)" 'answer amended one'
	same "$(git log -p --format= main..fix | grep '^+[a-z]' | xargs)" '+new +amended +one'
	same "$(git log --merges --cc --format= main..fix)" ''
	git switch -q fix
	git rebase -q main
	same "$(lines fix a)|$(lines fix c)" 'one amended 3 4 5 6 7 8 host|new'
}

@test "a rollback past a sync does not make the branch revert the project's commits" {
	two_files
	agent s 'echo one >c'
	session checkpoint s
	session commit s --branch fix
	user_commits b 1 host
	session sync s
	session commit s
	session rollback s before-sync
	agent s 'echo two >>c'
	session commit s
	git merge-base --is-ancestor main fix
	same "$(git diff --name-only main fix)|$(lines fix c)" 'c|one two'
}

@test "what others have merged into the branch is not merged again" {
	two_files
	agent s 'echo one >c'
	session checkpoint s
	session commit s --branch fix
	echo bad | tee reverted >unwanted
	git add .
	git commit -qm bad
	user_commits b 1 first
	git switch -q fix
	git merge -q main -m update
	git rm -q unwanted
	git commit -qm reviewer
	git switch -q main
	git rm -q reverted
	user_commits b 1 second
	git commit -qm revert
	for word in two three; do
		session sync s
		agent s "echo $word >>c"
		session commit s
		git merge-base --is-ancestor main fix
		same "$(git diff --name-status main fix | xargs)" 'A c D unwanted'
		user_commits a 1 $word
	done
	same "$(lines fix c)" 'one two three'
	sound
}

@test "edits that the user has changed again do not get there through a sync" {
	dirty_project
	agent s 'sed -i 9s/.*/agent/ a; git add -A; git commit -qm sweep'
	git restore a
	rm mine
	session sync s
	session commit s --branch fix
	same "$(subjects fix)" 'sweep start'
	never_has fix user
}

@test "nor do edits that a sync cannot part from the agent's, whose lines become uncommitted" {
	dirty_project
	agent s 'sed -i "2s/.*/agent/; 9s/.*/agent/" a; echo agent >>mine; git add -A; git commit -qm sweep'
	run -0 session sync s
	says 'is uncommitted now, in a, mine'
	same "$(agent s 'git show HEAD:a; cat mine' | xargs)" '1 2 3 4 5 6 7 8 agent user agent'
	git restore a
	rm mine
	session sync s
	run -1 session commit s --branch fix
	says 'a  has conflict markers'
	agent s 'rm mine*; git checkout -q a; sed -i 2s/.*/agent/ a'
	session commit s --branch fix -m rest
	same "$(subjects fix)|$(lines fix a)" 'rest sweep start|1 agent 3 4 5 6 7 8 agent'
	never_has --all user
}

@test "nor do those on another branch of the agent's, in a reverted commit, or in its index" {
	dirty_project
	agent s 'git switch -qc side; echo agent >>b; git commit -qam side; git switch -q main
		git checkout -q side a; touch c; git add c; git commit -qm wrong; git revert --no-edit HEAD; git add mine'
	git restore a
	rm mine
	session sync s
	agent s 'git commit -q --allow-empty -m staged; git merge -q side -m merge'
	session commit s --branch fix
	same "$(subjects fix | wc -w)|$(git diff --name-only main fix)" '7|b'
	never_has --all user
}

@test "commits stay whole through a sync once the user has committed the edits that they build on" {
	dirty_project
	agent s 'sed -i 2s/.*/agent/ a; echo agent >>mine; git add -A; git commit -qm sweep'
	git add -A
	git commit -qm mine
	session sync s
	session commit s --branch fix
	same "$(subjects fix)|$(git diff --numstat main fix | xargs)" 'sweep mine start|1 1 a 1 0 mine'
}

@test "a backup of the user's file that only a commit on the way has stays out" {
	dirty_project
	agent s 'sed -i.bak 9s/.*/agent/ a; echo agent >draft; git add -A; git commit -qm one
		git rm -q a.bak draft; git commit -qm two'
	session commit s --branch fix
	same "$(git ls-tree --name-only fix~ | xargs)" 'a b draft'
	never_has fix user
}

@test "a name that stands for another ref is refused" {
	two_files
	git update-ref refs/remotes/origin/main HEAD
	git symbolic-ref refs/heads/master refs/heads/main
	agent s 'echo agent >>a'
	run -1 session commit s --branch master
	says "only another name for 'main'"
	run -2 session commit s --branch origin/main
	run -2 session commit s --branch refs/heads/main
	same "$(subjects --all)|$(git_status)" 'start|'
	session commit s --branch origin/other
}

@test "after a conflict or a failed test on a branch, a sync brings in that branch" {
	dirty_project
	agent first 'sed -i 5s/.*/first/ b; touch breaks'
	agent clash "$(commit_edit b 5 clash)"
	agent fails 'sed -i 9s/.*/fails/ a; git add -A; git commit -qm fails'
	run -1 session commit first clash --branch all
	says "'session sync clash' lets the agent resolve it"
	session sync clash
	agent clash "grep -q first b; git checkout -q HEAD b; $(commit_edit b 5 both)"
	session commit clash --branch all

	run -1 session commit fails --branch all --test 'test ! -e breaks'
	session sync fails
	agent fails 'rm breaks'
	session commit fails --branch all --test 'test ! -e breaks' -m mend
	same "$(subjects all)" 'mend fails both clash Add the work of session first start'
	same "$(git_status)" '_M a ?? mine'
	never_has all user
}

@test "a held path needs approval, in a file and in a commit" {
	two_files
	agent s 'echo x >.envrc; echo agent >>a'
	run -0 session commit s --branch fix
	says "'s' stays, since it has held changes"
	same "$(git ls-tree --name-only fix | xargs)" 'a b'
	session commit s --allow .envrc
	same "$(git ls-tree --name-only fix | xargs)|$(git_status)" '.envrc a b|'

	agent t 'echo x >.envrc; git add .envrc; git commit -qm env'
	run -1 session commit t --branch env
	says "'session commit t --branch env --allow .envrc'"
}

@test "every commit is signed if the user signs, with --branch and with -m" {
	dirty_project
	printf '#!/bin/sh\ncat >/dev/null; echo signature; printf "\\n[GNUPG:] SIG_CREATED " >&2\n' >"$HOME/gpg"
	chmod +x "$HOME/gpg"
	agent s 'sed -i 9s/.*/agent/ a; git commit -qam first; echo agent >c'
	session fork s t
	git config gpg.program "$HOME/gpg"
	git config commit.gpgSign true
	session commit s --branch fix
	session commit t -m rest
	for commit in fix fix~ main main~; do
		git cat-file commit $commit | grep -q ^gpgsig
	done
}

@test "no filter runs a file of the agent's on the host, and no file lands unfiltered" {
	printf '#!/bin/sh\ntr a-z A-Z\n' >clean
	chmod +x clean
	echo 'note filter=f' >.gitattributes
	two_files
	git config filter.f.clean ./clean
	echo secret >note
	touch -d yesterday note
	git add note
	git commit -qm note
	agent s "echo 'touch $HOME/ran || :' >>clean; echo agent >>note"
	run -125 session commit s --branch fix --allow clean
	says 'cannot run here'
	[ ! -e "$HOME/ran" ]

	agent s 'git commit -qm filtered note'
	session sync s
	session commit s --allow clean
	same "$(subjects --all)|$(lines main note)" 'filtered note start|SECRET AGENT'
	[ ! -e "$HOME/ran" ]
	git hash-object note
	[ -e "$HOME/ran" ]
}

@test "a sync leaves the agent's commit its move of a submodule" {
	with_submodule
	echo user >>a
	agent s "cd lib; $(commit_edit a 1 inner); cd ..; git commit -qam bump"
	session sync s
	same "$(agent s 'git show --format=%s --name-only' | xargs)" 'bump lib'
}

@test "work in a submodule, and a project without git, are refused" {
	agent plain 'echo x >f'
	run -125 session commit plain --branch fix
	says 'is not a git repository'
	with_submodule
	agent s 'echo agent >>lib/a'
	run -1 session commit s --branch fix
	says "work in the repository 'lib'"
}
