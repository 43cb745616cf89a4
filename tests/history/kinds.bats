#!/usr/bin/env bats
# Commits come home in every kind of repository.

load ../lib/common
load ../lib/git

# One session fast-forwards; another is replayed and undone, and then synced.
round_trip() {
	local log before

	log=$(subjects)
	agent one "$(commit_edit a 1 one)"
	agent two "$(commit_edit a 9 two); echo x >>a; git stash -q"
	same "$(subjects)" "$log"
	session commit one
	before=$(git_state)
	session commit two
	same "$(subjects)|$(git_status)" "two one $log|"
	session undo
	same "$(git_state)" "$before"
	session sync two
	session commit two
	same "$(subjects)|$(git_status)" "two one $log|"
	same "$(git for-each-ref refs/sessions/two/stash | wc -l)" 1
	sound
}

upstream() (
	mkdir -p "$HOME/upstream/far"
	cd "$HOME/upstream" || exit
	seq 20 >far/file
	two_files
	user_commits b 1 second
	git config uploadpack.allowFilter true
)

@test "a linked work tree" {
	two_files
	git worktree add -q ../linked
	cd ../linked
	round_trip
	same "$(subjects main)|$(git -C "$PROJECT" status --short)" 'start|'
}

@test "a work tree inside a bare repository" {
	upstream
	git clone -q --bare "$HOME/upstream" .
	git worktree add -q main
	git worktree add -q other
	cd main
	session run --rm -- test ! -e ../other
	round_trip
}

@test "a path with odd characters" {
	mkdir 'a:b, "c\d'
	cd 'a:b, "c\d'
	two_files
	round_trip
}

@test "a detached HEAD" {
	two_files
	git switch -q --detach
	round_trip
	same "$(git branch --show-current)|$(subjects main)" '|start'
}

@test "an agent that ends on a detached HEAD" {
	two_files
	agent s "git switch -q --detach; $(commit_edit a 1 work)"
	run -0 session commit s
	says 'git switch --detach refs/sessions/s/HEAD'
	same "$(subjects)|$(git_status)|$(subjects sessions/s/HEAD)" 'start||work start'
}

@test "a branch with no commit yet" {
	git init -q
	echo user >notes
	agent one 'echo 1 >one; git add -A; git commit -qm one'
	agent two 'echo 2 >two; git add -A; git commit -qm two'
	session commit one
	session undo
	same "$(git for-each-ref)$(git_status)" '?? notes'
	session commit one
	session commit two
	same "$(subjects)|$(git_status)" 'two one|'
	sound
}

@test "SHA-256" {
	two_files --object-format=sha256
	round_trip
}

@test "reftables" {
	need_new_git
	two_files --ref-format=reftable
	round_trip
	git worktree add -q ../linked
	cd ../linked
	agent s "$(commit_edit b 1 linked)"
	session commit s
	same "$(subjects -1)|$(subjects -1 main)|$(git_status)" 'linked|two|'
}

@test "a split index" {
	git config --global core.splitIndex true
	two_files
	round_trip
}

@test "a shallow clone" {
	upstream
	git clone -q --depth 1 "file://$HOME/upstream" .
	round_trip
}

@test "a partial and sparse clone, which stays so" {
	upstream
	git clone -q --filter=blob:none --sparse "file://$HOME/upstream" .
	rm -rf "$HOME/upstream"
	round_trip
	[ ! -e far ]
}

@test "a commit outside a sparse checkout leaves nothing looking deleted" {
	upstream
	git clone -q "$HOME/upstream" .
	for index in --no-sparse-index --sparse-index; do
		git sparse-checkout set --cone $index
		agent s "git sparse-checkout add far; echo $index | tee far/file >far/new$index
			git add -A; git commit -qm far; git sparse-checkout set"
		session commit s
		same "$(git show HEAD:far/file)|$(git_status)" "$index|"
		[ ! -e far ]
	done
}

@test "LFS objects come along" {
	git lfs install --skip-repo
	git init -q
	git lfs track '*.bin'
	echo old >old.bin
	two_files
	agent s 'rm old.bin; git checkout -q old.bin; grep -qx old old.bin; echo new >new.bin; git add -A; git commit -qm work'
	user_commits a 1 user
	run -0 session diff s
	lacks 'other content'
	session commit s
	same "$(git_status)" ''
	git show HEAD:new.bin | grep -q '^oid sha256:'
	rm new.bin
	git checkout -q new.bin
	same "$(cat new.bin)" new
	git lfs fsck
}

@test "a submodule's commits land in the submodule" {
	with_submodule
	agent s "cd lib; $(commit_edit a 1 inner); cd ..; git commit -qam outer"
	same "$(cd lib && subjects)" start
	run -0 session diff s
	says '[lib] inner'
	before=$(git_state; cd lib && git_state)
	session commit s
	same "$(subjects)|$(cd lib && subjects)|$(git_status)" 'outer lib start|inner start|'
	session undo
	same "$(git_state; cd lib && git_state)" "$before"
}

@test "a gitlink follows a submodule's commit that is replayed" {
	with_submodule
	git -C lib switch -q --detach
	for line in 1 5 9; do
		agent s$line "cd lib; $(commit_edit a $line "inner$line"); cd ..; git commit -qam outer$line"
	done
	session commit s1
	session commit s5
	session sync s9
	session commit s9
	same "$(subjects -3)|$(cd lib && subjects)|$(git_status)" 'outer9 outer5 outer1|inner9 inner5 inner1 start|'
	sound
}

@test "a submodule's edits are saved too when the agent ends on another branch" {
	with_submodule
	agent s 'git switch -qc feature; echo loose >>lib/a'
	session commit s
	same "$(git_status)" ''
	git -C lib stash apply -q refs/sessions/s/uncommitted
	same "$(tail -1 lib/a)" loose
}

@test "a submodule that is the project" {
	with_submodule
	cd lib
	round_trip
}

@test "git init in a session gives the project a fresh repository with its commits" {
	seq 9 >a
	agent s 'git init -qb trunk --object-format=sha256; git add a; git commit -qm first; echo x >loose
		git config alias.x !evil; echo evil >.git/hooks/pre-commit; echo x >.envrc'
	session sync s
	session commit s
	same "$(git branch --show-current) $(subjects) $(git_status)" 'trunk first ?? loose'
	run -1 grep -r evil .git
	agent s "$(commit_edit a 1 second)"
	user_commits a 9 user
	session commit s
	same "$(subjects) $(git_status)" 'second user first ?? loose'
	sound
}

@test "commits are signed on the way in" {
	two_files
	# ssh-keygen wants its user in /etc/passwd, where root always is.
	printf '#!/bin/sh\nexec unshare -r ssh-keygen "$@"\n' >"$HOME/keygen"
	chmod +x "$HOME/keygen"
	git config --global gpg.ssh.program "$HOME/keygen"
	"$HOME/keygen" -q -t ed25519 -N '' -f "$HOME/key"
	echo "tester@example.com $(cat "$HOME/key.pub")" >"$HOME/signers"
	git config --global gpg.format ssh
	git config --global gpg.ssh.allowedSignersFile "$HOME/signers"
	git config --global user.signingKey "$HOME/key"
	git config --global commit.gpgSign true
	agent s "[ ! -e ~/key ]; $(commit_edit a 1 one); $(commit_edit a 2 two)"
	mv "$HOME/key" "$HOME/away"
	run -125 session commit s
	says 'cannot sign'
	same "$(subjects)|$(git_status)" 'start|'
	mv "$HOME/away" "$HOME/key"
	session commit s
	same "$(git log --format='%s %G?' | xargs)|$(git_status)" 'two G one G start N|'
	sound
}
