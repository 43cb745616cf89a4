#!/usr/bin/env bats
# Work in the agent's own git worktrees comes home on a branch.

load ../lib/common
load ../lib/git

# Everything that the worktree at $1 has is shown, survives a sync, arrives, and can be undone.
round_trip() {
	local before

	agent s "git worktree add -q -b feat $1; cd $1; $(commit_edit a 1 committed)
		echo edited >>a; rm b; echo added >c"
	run -0 session status s
	says "arrives on the branch 'feat'"
	says $'  M a\n  D b\n  A c'
	lacks held
	run -1 session diff s --exit-code
	says '+committed'
	says '+edited'
	session diff s | git apply --allow-empty

	user_commits b 9 user
	session sync s
	same "$(agent s "cd $1; git status --porcelain | xargs; git log --format=%s | xargs")" \
		$'M a D b ?? c\ncommitted start'

	before=$(git_state; ls -A)
	session commit s
	same "$(subjects feat)|$(git show feat:a | tail -1)|$(git ls-tree --name-only feat | xargs)" \
		"Uncommitted edits committed start|edited|$2a c"
	same "$(subjects)|$(git_status --ignored)|$(git worktree list | wc -l)" 'user start||1'
	[ ! -e "$1" ]
	sound
	session undo
	same "$(git_state; ls -A)" "$before"
}

@test "a worktree beside the project" {
	two_files
	round_trip ../project.feat
}

@test "a worktree in an ignored directory, as claude --worktree makes it" {
	echo .claude/worktrees/ >.gitignore
	two_files
	round_trip .claude/worktrees/x '.gitignore '
}

@test "a worktree in a directory that is not ignored" {
	two_files
	round_trip trees/x
}

@test "a detached worktree gets a branch, and its session is not idle" {
	two_files
	session run -- sh -ec 'git worktree add -q --detach ../wt; echo precious >>../wt/a'
	session commit
	same "$(git grep -h precious "$(git branch --list '*-wt' --format='%(refname)')")" precious
}

@test "a worktree that only has a commit checked out brings no branch" {
	two_files
	agent s 'git worktree add -q --detach ../wt; echo x >>a'
	session commit s
	same "$(git for-each-ref --format='%(refname)')" refs/heads/main
}

@test "the commits of a worktree whose files are gone arrive" {
	two_files
	agent s "git worktree add -q --detach /tmp/wt; cd /tmp/wt; $(commit_edit a 1 work)"
	run -0 session commit s
	says "the files of the worktree '/tmp/wt' are gone"
	same "$(subjects s-wt)" 'work start'
}

@test "a worktree inside another one is a branch of its own" {
	two_files
	agent s 'git worktree add -q trees/outer; cd trees/outer; git worktree add -q trees/inner
		echo 1 >one; echo 2 >trees/inner/two'
	session commit s
	same "$(git diff --name-only main outer)|$(git diff --name-only main inner)" 'one|two'
}

@test "a worktree of a nested repository arrives in that repository" {
	mkdir web
	(cd web && two_files)
	agent s 'git -C web worktree add -q ../web.feat; echo edited >>web.feat/a'
	session sync s
	session commit s
	same "$(git -C web show web.feat:a | tail -1)|$(ls)" 'edited|web'
}

@test "a worktree never takes a branch of the user's" {
	two_files
	agent s 'git worktree add -q -b feat ../wt; echo agent >>../wt/a'
	git switch -qc feat
	user_commits a 1 user
	git switch -q main
	session commit s
	same "$(subjects feat)|$(git show feat-2:a | tail -1)" 'user start|agent'
}

@test "a session that goes on brings a worktree's work once" {
	two_files
	agent s "git worktree add -q -b feat ../wt; cd ../wt; $(commit_edit a 1 one)"
	session checkpoint s
	session commit s
	run -0 session status s
	lacks Worktree
	agent s 'echo more >>../wt/a'
	session commit s
	session commit s
	same "$(git branch --format='%(refname:short)' | xargs)|$(subjects feat)" \
		'feat main|Uncommitted edits one start'
}

@test "a held path in a worktree needs approval, and ignored files are named" {
	printf 'node_modules/\nresults.csv\n' >.gitignore
	two_files
	agent s 'git worktree add -q ../wt; cd ../wt; echo evil >.envrc; echo 1 >results.csv
		mkdir node_modules; echo x >node_modules/x'
	run -1 session commit s
	says .envrc
	run -0 session commit s --allow .envrc
	says 'stay in the session: results.csv'
	says "build output in '$HOME/wt': node_modules/"
	session cp s:../wt/results.csv "$HOME/fetched"
	same "$(cat "$HOME/fetched")" 1
	same "$(git show wt:.envrc)" evil
}

@test "a FIFO in a worktree hangs nothing" {
	two_files
	agent s 'git worktree add -q ../wt; mkfifo ../wt/.gitignore'
	run -1 timeout 20 session commit s
	says .gitignore
}

@test "a worktree of the user's inside the project is a repository like any other" {
	echo /trees/ >.gitignore
	two_files
	git worktree add -q trees/mine
	mkdir web
	(cd web && two_files && git worktree add -q ../web.feat)
	agent s "(cd trees/mine; $(commit_edit a 1 one)); cd web.feat; $(commit_edit a 1 two)"
	run -0 session status s
	lacks 'other branches'
	(cd trees/mine && user_commits a 9 user)
	session sync s
	session commit s
	same "$(subjects mine)|$(cd trees/mine && git_status)|$(subjects)" 'one user start||start'
	same "$(cd web.feat && subjects && git_status)" 'two start'
}

@test "a clone inside a worktree is named, and does not land" {
	two_files
	agent s 'git worktree add -q trees/x; git clone -q . trees/x/inner'
	run -0 session commit s
	says 'stay in the session: inner/'
	[ ! -e trees ]
}

@test "a submodule that is checked out in a worktree is named, and keeps the session" {
	with_submodule
	agent s 'git worktree add -q ../wt; cd ../wt; git config submodule.lib.url "$OLDPWD/lib"
		git -c protocol.file.allow=always submodule -q update; echo x | tee -a a >>lib/a'
	run -0 session commit s
	says 'stay in the session: lib/'
	says "'s' stays"
	same "$(git diff --name-only main wt)" a
}

@test "a repository inside a worktree keeps the session, even if committed or among build output" {
	echo build/ >.gitignore
	two_files
	agent s 'git worktree add -q ../wt; cd ../wt
		for dir in lib build/_deps/fmt; do
			git init -q $dir; echo precious >$dir/f; git -C $dir add f; git -C $dir commit -qm work
		done
		git add -A 2>/dev/null; git commit -qm all'
	run -0 session commit s
	says 'stay in the session: build/_deps/fmt/, lib/'
	says "'s' stays"
	session cp --allow "$HOME/fetched" s:../wt/build/_deps/fmt "$HOME/fetched"
	same "$(cd "$HOME/fetched" && subjects)" work
}

@test "a worktree's build output is named, and does not keep the session" {
	printf 'dist/\n__pycache__/\n' >.gitignore
	two_files
	agent s 'git worktree add -q ../wt; cd ../wt; mkdir dist __pycache__
		echo 1 | tee dist/x.whl __pycache__/x.pyc >>a'
	run -0 session commit s
	says ': dist/'
	lacks __pycache__
	says "'git merge wt'"
	same "$(session list)" ''
	git merge -q wt
	same "$(tail -1 a)" 1
}

@test "edits that a worktree's index flags hide arrive, and sparse files are not deleted" {
	echo 1 | tee 'the other' >sparse
	two_files
	agent s 'git worktree add -q ../wt; cd ../wt; git update-index --assume-unchanged a "the other"
		git update-index --skip-worktree b sparse "the other"; rm sparse
		echo precious | tee -a a b "the other"'
	session commit s
	same "$(git diff --name-status main wt | xargs)" 'M a M b M the other'
}

@test "a version that only a worktree's index has gets a commit of its own" {
	two_files
	agent s 'git worktree add -q ../one; git worktree add -q ../two
		cd ../one; echo precious >>a; git add a; git show HEAD:a >a
		cd ../two; echo staged >>a; git add a; echo loose >>b'
	session commit s
	same "$(subjects one)|$(git show one~:a | tail -1)" 'Uncommitted edits Staged changes start|precious'
	same "$(git diff main one)|$(subjects two)" '|Uncommitted edits start'
}

@test "a worktree's real commit replaces the one of its uncommitted edits" {
	two_files
	agent s 'git worktree add -q ../wt; echo draft >>../wt/a'
	session checkpoint s
	session commit s
	agent s 'git -C ../wt commit -qam real'
	session commit s
	same "$(git branch --format='%(refname:short)' | xargs)|$(subjects wt)" 'main wt|real start'
	session undo
	same "$(subjects wt)" 'Uncommitted edits start'
}

@test "a session never replaces the uncommitted edits of another one, and says why" {
	two_files
	agent s 'git worktree add -q ../wt; echo first >>../wt/a'
	agent t 'git worktree add -q ../wt; echo second >>../wt/a'
	session commit s
	run -0 session commit t
	says "'wt' is left as it is"
	same "$(git show wt:a | tail -1) $(git show wt-2:a | tail -1)" 'first second'
}

@test "a stop offers to apply the files only if there are some" {
	two_files
	agent s 'git worktree add -q ../wt; echo evil >../wt/.envrc'
	run -1 session commit s
	lacks 'only the files'
	agent s 'echo x >>a'
	run -1 session commit s
	says "'session commit s -- .' applies only the files"
}
