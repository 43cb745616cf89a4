#!/usr/bin/env bats
# Nested repositories take the path that the project's own takes.

load ../lib/common
load ../lib/faults
load ../lib/git

nested() (
	mkdir -p "$1" && cd "$1" && two_files
)

# inside DIR COMMAND...
inside() (
	cd "$1" && "${@:2}"
)

@test "in a folder of repositories, each gets its commits, and undo takes them back" {
	nested api
	nested apps/web
	agent s "(cd api; $(commit_edit a 1 one)); cd apps/web; $(commit_edit a 1 two); echo x >>b"
	inside apps/web user_commits a 9 user
	run -0 session diff s
	says '[api] one'
	says '[apps/web] two'
	lacks .git/
	before=$(inside api git_state; inside apps/web git_state)
	session commit s
	same "$(inside api subjects)|$(inside api git_status)" 'one start|'
	same "$(inside apps/web subjects)|$(inside apps/web git_status)" 'two user start|_M b'
	inside apps/web sound
	session undo
	same "$(inside api git_state; inside apps/web git_state)" "$before"
}

@test "no option merges or copies anything inside a nested .git" {
	nested web
	agent s "cd web; $(commit_edit a 1 agent); git config alias.x '!evil'; echo evil >.git/hooks/pre-commit"
	inside web user_commits b 1 user
	run -0 session commit s --allow . --ignored --markers
	same "$(inside web subjects)" 'agent user start'
	run -1 grep -r evil web/.git
	inside web sound
}

@test "sync, checkpoint and fork cover a nested repository beside the project's own" {
	two_files
	nested web
	chmod 750 web
	agent s "$(commit_edit a 1 top); cd web; $(commit_edit a 1 one)"
	session checkpoint s
	agent s "cd web; $(commit_edit a 3 regretted)"
	session rollback s
	inside web user_commits a 9 user
	session sync s
	same "$(agent s 'cd web; git log --format=%s | xargs; git status --short; stat -c %a .')" $'one user start\n750'
	session fork s t
	agent t "cd web; $(commit_edit a 5 two)"
	session commit s
	run -0 session status s
	lacks commit
	session commit t
	same "$(subjects)|$(inside web subjects)|$(inside web git_status)" 'top start|two one user start|'
}

@test "a repository that the one around it ignores gets its files with its commits" {
	echo /repos/ >.gitignore
	two_files
	nested repos/web
	agent s "git switch -qc other; cd repos/web; $(commit_edit a 1 work)"
	session commit s
	same "$(inside repos/web subjects)|$(inside repos/web git_status)" 'work start|'
}

@test "a submodule of a nested repository" {
	mkdir web
	inside web with_submodule
	agent s "cd web/lib; $(commit_edit a 1 inner); cd ..; git commit -qam outer"
	session sync s
	session commit s
	same "$(inside web subjects)|$(inside web/lib subjects)|$(inside web git_status)" 'outer lib start|inner start|'
}

@test "a repository that the agent makes arrives without its config, and undo removes it" {
	two_files
	agent s 'git init -qb trunk tools/new; cd tools/new; echo 1 >f; git add f; git commit -qm first
		git tag v1; git config alias.x !evil; echo evil >.git/hooks/pre-commit'
	session sync s
	before=$(ls -AR tools 2>&1 || :)
	session commit s
	same "$(inside tools/new subjects trunk v1)|$(inside tools/new git_status)" 'first|'
	run -1 grep -r evil tools/new/.git
	inside tools/new sound
	session undo
	same "$(ls -AR tools 2>&1 || :)" "$before"
	session commit s
	same "$(inside tools/new subjects)" first
}

@test "undo leaves a new repository that the user has put to use" {
	agent s 'git init -q new; cd new; git commit -q --allow-empty -m first'
	session commit s
	git -C new branch mine
	session undo
	same "$(inside new subjects mine)" first
}

@test "a clone works inside, and arrives whole, showing only the agent's commits" {
	nested api
	inside api user_commits a 1 second
	agent s "git clone -q api copy; git clone -q --depth 1 file://\$PWD/api shallow
		cd copy; $(commit_edit a 9 work)"
	run -0 session status s
	says '1 commit:'
	session commit s
	rm -rf api
	same "$(inside copy subjects)|$(inside shallow subjects)" 'work second start|second'
	same "$(inside copy git_status)$(inside shallow git_status)" ''
	inside copy sound
	inside shallow sound
}

@test "a submodule that the agent adds arrives with its commits" {
	with_submodule
	agent s "git -c protocol.file.allow=always submodule -q add \$PWD/lib extra
		(cd extra; git switch -q --detach; $(commit_edit a 1 fix)); git commit -qam add"
	session sync s
	session commit s --allow .gitmodules
	same "$(inside extra subjects)|$(subjects -1)|$(git_status)" 'fix start|add|'
	git --git-dir .git/modules/extra cat-file -e "$(git rev-parse HEAD:extra)"
	session undo
	same "$(echo * .git/modules/*)|$(git_status)" 'a b lib .git/modules/lib|'
}

@test "a clone among build output arrives only with its files" {
	echo build/ >.gitignore
	two_files
	agent s 'git clone -q . build/dep; echo x >>a'
	session fork s t
	run -0 session status s
	says "the repository 'build/dep' is ignored"
	session commit s
	[ ! -e build ]
	session commit t --ignored --allow build
	same "$(inside build/dep subjects)" start
}

@test "a repository that the agent removes or fakes is named, and the user's stays" {
	nested api
	agent s 'rm -rf api; mkdir fake; echo "gitdir: /etc" >fake/.git'
	run -0 session status s
	says "the session has removed 'api/.git', but yours stays"
	says "'fake/.git' leads to no repository"
	session commit s --allow .
	same "$(inside api subjects)" start
	[ ! -e fake/.git ]
}

@test "a symlink of the user's leads no commit into another repository" {
	nested "$HOME/other"
	ln -s ../other link
	agent s 'rm link; git init -q link; git -C link commit -q --allow-empty -m evil'
	run -1 session commit s
	says 'leads through a symlink'
	same "$(inside "$HOME/other" subjects --all)" start
}

@test "a token in a nested repository's config is hidden" {
	nested api
	git -C api remote add origin https://me:SECRET@example.com/api
	echo https://me:SECRET@example.com >api/.git/credentials
	touch api/.git/index.lock
	grep -q SECRET api/.git/config
	run -0 agent s 'git -C api remote get-url origin; git -C api add a; ! grep -rs "SECRE[T]" . /run/session'
	same "$output" https://example.com/api
	same "$(grep -rls SECRET "$STORE")" ''
	git -C api remote set-url origin https://me:SECRET@example.com/moved
	same "$(agent t 'git -C api remote get-url origin')" https://example.com/moved
}

@test "what a nested repository's config names is held" {
	nested api
	git -C api config core.hooksPath scripts
	agent s 'mkdir api/scripts api/other; echo evil | tee api/scripts/pre-commit >api/other/pre-commit'
	session commit s
	[ -e api/other/pre-commit ]
	[ ! -e api/scripts/pre-commit ]
}

@test "a new session sees a nested repository's newest state" {
	nested api
	agent one true
	inside api user_commits a 1 user
	echo staged >>api/b
	git -C api add b
	same "$(agent two 'cd api; git log -1 --format=%s; git status --short')" $'user\nM  b'
}

@test "a commit that makes a repository, or its undo, ends all old or all new if it is killed" {
	agent s 'git init -q new; cd new; echo 1 >f; git add f; git commit -qm first'
	state() {
		echo *
		[ ! -e new ] || (cd new && git_state && sound)
	}
	old=$(state)
	session commit s
	new=$(state)
	make_old() {
		[ ! -e new ] || session undo
	}
	make_new() {
		[ -e new ] || session commit s
	}
	check() {
		run -0 session list
		[ "$(state)" = "$old" ] || same "$(state)" "$new"
		nothing_left
	}
	SESSION_TEST_STRIDE=${SESSION_TEST_STRIDE:-5} sweep kill make_old check session commit s
	SESSION_TEST_STRIDE=${SESSION_TEST_STRIDE:-5} sweep kill make_new check session undo
}

@test "reftables, in a nested repository, its worktree and a clone" {
	need_new_git
	mkdir web
	inside web two_files --ref-format=reftable
	agent s "git clone -q --ref-format=reftable web copy; git -C web worktree add -q ../../wt
		(cd ../wt; $(commit_edit a 1 aside)); cd web; echo x >>b"
	git -C web switch -qc release
	run -1 session commit s
	says "begun on 'main'"
	git -C web switch -q main
	session sync s
	session commit s
	same "$(inside web subjects wt)|$(inside web git_status)|$(inside copy subjects)" 'aside start|_M b|start'
}

@test "undo leaves a new repository that the user has given a remote or a hook" {
	agent s 'for dir in remote hook plain; do
		git init -q $dir; echo 1 >$dir/f; git -C $dir add f; git -C $dir commit -qm first
	done'
	session commit s
	git -C remote remote add origin /elsewhere
	mkdir -p hook/.git/hooks
	echo mine >hook/.git/hooks/pre-commit
	git -C plain status
	run -0 session undo
	says "left the repository in '$PROJECT/hook'"
	same "$(echo *)|$(git -C remote remote)|$(cat hook/.git/hooks/pre-commit)" 'hook remote|origin|mine'
	session commit s
	same "$(inside hook subjects)|$(inside hook git_status)" 'first|'
}

@test "loose files in the git directory of a nested repository or a submodule keep the session" {
	with_submodule
	nested web
	session run -n s -- sh -c 'echo text | tee web/.git/pr.md >.git/modules/lib/plan.md'
	session sync s
	run -0 session commit s
	says web/.git/pr.md
	says .git/modules/lib/plan.md
	says "'s' stays"
	session cp s:web/.git/pr.md "$HOME/fetched"
	same "$(cat "$HOME/fetched")" text
	[ ! -e web/.git/pr.md ]
}

@test "a gitlink to an unchecked commit is held if the submodule has a file that git runs" {
	with_submodule
	git config core.hooksPath lib/hooks
	agent checked "(cd lib; $(commit_edit a 1 inner)); git commit -qam outer"
	agent unchecked 'git update-index --cacheinfo "160000,$(git rev-parse HEAD),lib"; git commit -qm point'
	run -1 session commit unchecked
	says '--allow lib'
	session commit checked
}
