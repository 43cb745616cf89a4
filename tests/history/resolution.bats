#!/usr/bin/env bats
# shellcheck disable=SC2016
# Git commits that a sync kept through a conflict never land without the resolution.

load ../lib/common
load ../lib/git

keep_both="sed -i '/^[<=>]\\{7\\}/d'"

conflict() {
	two_files
	agent s "$(commit_edit a 1 agent); echo unfinished >>b"
	user_commits a 1 colleague
	session sync s
}

@test "an uncommitted resolution becomes a commit of its own, after an undo and a second sync too" {
	conflict
	run -0 session status s
	says 'conflict: not resolved since a sync'
	agent s "$keep_both a"
	user_commits a 9 later
	session sync s
	session checkpoint s
	for _ in 1 2; do
		session commit s
		same "$(git show HEAD:a | head -2 | xargs)|$(git_status)" 'colleague agent|_M b'
		same "$(subjects)" 'Resolve the conflicts in a agent later colleague start'
		sound
		session undo
	done
}

@test "a resolution that takes the project's side lands too, and later edits stay uncommitted" {
	conflict
	agent s 'git checkout -q --ours a; git reset -q'
	session checkpoint s
	session commit s
	same "$(git show HEAD:a | head -1)|$(git_status)" 'colleague|_M b'
	agent s "sed -i 9s/.*/unfinished/ a; echo new >c; git add c; git commit -qm new"
	session commit s
	same "$(git_status)" '_M a _M b'
}

@test "-m and --branch have the resolution" {
	conflict
	agent s "$keep_both a"
	session fork s t
	session commit t --branch side
	session commit s -m rest
	same "$(git show side:a | head -2 | xargs)|$(git diff side main)" 'colleague agent|'
}

@test "in a submodule, the commit stops until the resolution is committed" {
	with_submodule
	agent s "cd lib; $(commit_edit a 1 agent)"
	(cd lib && user_commits a 1 colleague)
	session sync s
	agent s "$keep_both lib/a"
	run -1 session commit s
	says 'lack the resolution'
	agent s 'git -C lib commit -qam both'
	session commit s
	same "$(git -C lib show HEAD:a | head -2 | xargs)" 'colleague agent'
}

@test "git inside knows of the conflict, so a stash or a checkout does not settle it" {
	conflict
	user_commits b 5 later
	for _ in 1 2; do
		agent s 'git ls-files -u | grep -q a$; ! git stash -q || exit 1; ! git checkout -q -- a || exit 1'
		run -1 session commit s
		says 'conflicts from a sync are not resolved'
		session sync s
	done
	session fork s again
	agent again 'git checkout -m a; grep -q "^<* ours" a'
	run -1 session commit again
	says 'conflicts from a sync are not resolved'
	agent s "$keep_both a; git add a; git mv a moved"
	run -0 session commit s
	lacks 'not staged'
	same "$(git show HEAD:moved | head -2 | xargs)|$(git_status)" 'colleague agent|_M b'
}

@test "a resolution on a new branch leaves no stash behind" {
	two_files
	agent s "$(commit_edit a 1 agent)"
	user_commits a 1 colleague
	session sync s
	agent s "$keep_both a; git reset -q; git switch -qc feat"
	run -0 session commit s
	lacks 'stash apply'
	same "$(git show feat:a | head -2 | xargs)" 'colleague agent'
}

@test "a sync names the commit that a conflict has left with nothing" {
	two_files
	agent s 'git rm -q b; git commit -qm "Remove b"'
	user_commits b 1 colleague
	run -0 session sync s
	says "in 'b', and no longer change that path"
	says '(Remove b) changes nothing now, and is left out'
}
