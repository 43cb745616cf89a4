#!/usr/bin/env bats
# "run --from" starts on a commit, clean, and with what git ignores.
# shellcheck disable=SC2016

load ../lib/common
load ../lib/git
load ../lib/settings

# The user is on "feat", with every kind of uncommitted work, and has built there.
busy_project() {
	printf 'node_modules/\n*.o\n' >.gitignore
	mkdir -p src was-dir
	echo main | tee src/kept src/gone was-dir/file was-file >/dev/null
	ln -s a link
	two_files "$@"
	git switch -qc feat
	git rm -qr src/gone was-dir was-file
	mkdir was-file new
	echo feat | tee was-dir was-file/file new/file a >/dev/null
	echo cache >new/.gitignore
	chmod +x b
	ln -sf b link
	git add -A
	git commit -qm feat
	mkdir -p node_modules/pkg notes
	echo built | tee node_modules/pkg/index.js src/kept.o new/file.o new/cache >/dev/null
	echo user | tee -a b staged notes/todo >/dev/null
	git add staged
}

# from NAME REF SCRIPT
from() {
	session run -n "$1" --from "$2" -- sh -ec "$3"
}

listing='find . -name .git -prune -o ! -name "*.o" ! -path "./node_modules*" ! -type d -printf "%p %y %m %l %s\n" | sort'

@test "the session is a clean checkout of the commit, and keeps packages, build output and times" {
	busy_project
	local before
	before=$(git_state)
	git worktree add -q --detach "$HOME/oracle" main
	same "$(from s main "$listing")" "$(cd "$HOME/oracle" && eval "$listing")"
	same "$(agent s 'git status --short --branch --ignored' | xargs)" '## main !! new/ !! node_modules/ !! src/kept.o'
	same "$(agent s 'git write-tree; git diff-files; cat a')" "$(git rev-parse 'main^{tree}'; seq 9)"
	same "$(agent s 'stat -c %y src/kept src/kept.o')" "$(stat -c %y src/kept src/kept.o)"
	same "$(session diff s)|$(git_state)" "|$before"
}

@test "the cost follows the difference, and a second start makes no layer" {
	mkdir many
	seq 200 | (cd many && xargs touch)
	busy_project
	agent plain true
	settle
	local copies
	copies=$(find "$STORE" -path '*/many/*' | wc -l)
	from s main true
	from t main true
	same "$(find "$STORE" -path '*/many/*' | wc -l)|$(find "$STORE" -name gone | wc -l)" "$copies|1"
}

@test "its work lands on a branch of its own, and the checkout stays as it is" {
	busy_project
	git branch s
	local before
	before=$(git_state)
	from s main 'echo more >>b'
	run -0 session status s
	says "a commit puts the work on the branch 's-2'"
	agent s "$(commit_edit a 1 agent)"
	session commit s -m rest
	same "$(subjects s-2)|$(git_state | grep -v s-2)" "rest agent start|$before"
	sound
	session undo
	same "$(git_state)" "$before"

	session commit s --branch main
	same "$(subjects main | cut -c1-12)" 'Add the work'
}

@test "where the user stands, its work lands in the checkout" {
	two_files
	sed -i 1s/.*/user/ a
	from s HEAD 'test "$(git branch --show-current) $(head -1 a)" = "main 1"; sed -i 9s/.*/agent/ a'
	from t main 'echo agent >c'
	session commit s
	session commit t
	same "$(sed -n '1p;9p' a | xargs)|$(git_status)|$(git branch)" 'user agent|_M a ?? c|* main'
}

@test "to be at the same commit is not to stand there, on a branch or detached" {
	two_files
	git update-ref refs/remotes/origin/main HEAD
	git switch -qc feat
	from s origin/main 'echo agent >c'
	user_commits a 1 mine
	run -0 session sync s
	lacks 'was begun on'
	session commit s -m fix
	same "$(subjects s)|$(subjects)|$(git_status)" 'fix start|mine start|'

	git switch -q --detach main
	from t origin/main 'echo agent >c'
	from u HEAD 'echo agent >d'
	session commit t -m fix
	session commit u
	same "$(subjects t)|$(subjects)|$(git_status)" 'fix start|start|?? d'
}

@test "a tag starts it detached, even while the user is in the middle of a rebase" {
	two_files
	git tag v1
	user_commits a 1 one
	git switch -qc feat v1
	user_commits a 1 other
	run -1 git rebase main
	same "$(from s v1 'git status -sb; git status | grep -c rebas || echo agent >c' | xargs)" '## HEAD (no branch) 0'
	session commit s -m fix
	same "$(subjects s)" 'fix start'
	[ -d .git/rebase-merge ]
	same "$(from t :/one 'git log --format=%s' | xargs)" 'one start'
}

@test "a sync follows the ref, and checkpoints and forks keep it" {
	busy_project
	from s main "$(commit_edit a 1 agent)"
	session checkpoint s early
	git worktree add -q "$HOME/other" main
	(cd "$HOME/other" && user_commits a 9 upstream)
	session sync s
	same "$(agent s 'git status -s; git log --format=%s; sed -n "1p;9p" a; ls node_modules' | xargs)" \
		'agent upstream start agent upstream pkg'
	session fork s t
	session rollback s early
	session commit s
	session commit t
	same "$(subjects s)|$(subjects t)|$(subjects feat)" 'agent start|agent upstream start|feat start'
}

@test "attempts start on it together" {
	busy_project
	session run --from main --count 2 -n try -- sh -c 'cat src/gone >copy'
	session wait
	session commit try-2 -m copy
	same "$(git show try-2:copy)|$(subjects try-2)" 'main|copy start'
}

@test "a secret that the commit tracks is hidden, and is not deleted by a commit" {
	user_settings "hide = .env"
	two_files
	git switch -qc secret
	echo TOKEN=1 >.env
	git add .env
	git commit -qm env
	git switch -q main
	same "$(from s secret 'git status -s; ls -A; echo x >c; git add -A; git commit -qm all' | xargs)" '.git a b'
	session commit s
	same "$(git ls-tree --name-only s | xargs)" '.env a b c'
}

@test "submodules follow, and a repository that the commit does not know is left out" {
	with_submodule
	git clone -q lib embedded
	git add embedded 2>/dev/null
	git commit -qm embedded
	git branch old
	(cd embedded && user_commits a 1 newer && echo user >staged && git add staged)
	(cd lib && user_commits a 1 newer)
	git commit -qam bump
	echo user >>lib/b
	git init -q nested
	same "$(from s old 'git status -s; head -qn1 */a; ls; echo x >c' | xargs)" '1 1 a b embedded lib'
	session commit s -m work
	same "$(git diff --name-only old s)" c
}

@test "filters, line endings and a sparse index are git's" {
	mkdir in out
	echo 'a text eol=crlf' >.gitattributes
	touch in/file out/file
	two_files
	git branch old
	user_commits a 1 newer
	git sparse-checkout set --sparse-index in
	same "$(from s old 'git status -s; head -1 a | tr "\r" R; ls' | xargs)" '1R a b in'
}

@test "reftables and SHA-256 work too" {
	need_new_git
	busy_project --ref-format=reftable --object-format=sha256
	same "$(from s main 'git status -sb; echo x >c')" '## main'
	session commit s -m work
	same "$(subjects s)" 'work start'
}

@test "a ref that is no commit, a session that exists and a project without git are refused" {
	run -125 session run --from main true
	says 'not a git repository'
	two_files
	run -125 session run --from nowhere true
	says "cannot start from 'nowhere': the project has no such commit"
	run -125 session run --from=--all true
	run -125 session run --from main --direct true
	same "$(session list)" ''
	agent s true
	run -125 session run -n s --from main true
	says 'only a new session takes --from'
}
