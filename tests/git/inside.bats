#!/usr/bin/env bats
# The private git directory that a session gets.

load ../lib/common
load ../lib/git

# Makes git tell on stderr of each file that it reads, through a filter that changes nothing.
watch_hashing() {
	echo '* filter=watch' >"$(git rev-parse --git-path info/attributes)"
	git config filter.watch.clean 'echo hashed %f >&2; cat'
}

# Old enough that git trusts its index.
age() {
	find . -name .git -prune -o -type f -exec touch -d '1 hour ago' {} +
	git status >/dev/null 2>&1
}

hashes_only_what_changed() {
	watch_hashing
	age
	same "$(session run --rm -- git status --short 2>&1)" ''
	run -0 session run --rm -- sh -c 'touch a; git status --short'
	same "$(grep hashed <<<"$output" | sort -u)" 'hashed a'
}

@test "git inside hashes no file that has not changed" {
	two_files
	hashes_only_what_changed
}

@test "nor with a version 4 index in SHA-256" {
	mkdir -p dir/deeper
	touch dir/deeper/{one,other} dir/last
	two_files --object-format=sha256
	git update-index --index-version 4
	hashes_only_what_changed
	session run --rm -- git fsck
}

@test "nor with a split index" {
	seq 200 | xargs touch
	two_files
	git config splitIndex.maxPercentChange 100
	git update-index --split-index
	git rm -q 70 130
	echo new >new
	git add new
	git commit -qm split
	hashes_only_what_changed
	same "$(session run --rm -- git ls-files --stage)" "$(git ls-files --stage)"
}

@test "nor in a submodule" {
	with_submodule
	(cd lib && watch_hashing && age)
	same "$(session run --rm -- git -C lib status --short 2>&1)" ''
	run -0 session run --rm -- sh -c 'touch lib/a; git -C lib status --short'
	says 'hashed a'
}

@test "what is dirty, staged or racy outside is so inside" {
	echo same >racy
	two_files
	echo dirty >>a
	echo staged >>b
	git add b
	git config core.trustctime false
	touch -d '1 minute ago' racy
	git add racy
	touch -r racy .git/index
	echo diff >racy
	touch -r .git/index racy
	same "$(session run --rm -- git status --short | xargs)" 'M a M b M racy'
}

@test "an edit after the index was restamped is seen" {
	two_files
	age
	session run --rm -- true
	cp -p a "$HOME/a"
	tr 1 x <"$HOME/a" >a
	touch -r "$HOME/a" a
	same "$(session run --rm -- git status --short)" ' M a'
}

@test "adding an unchanged file copies no pack" {
	head -c 2M /dev/urandom >large
	two_files
	git gc -q
	agent s 'touch large; git add large; echo x >new; git add new'
	same "$(find "$STORE" -name '*.pack' -links 1)" ''
	[ -n "$(find "$STORE" -name '*.pack')" ]
}

@test "a hidden file that git tracks does not look deleted" {
	echo secret >.env
	echo 'hide = .env' >.session.ini
	two_files
	agent s '[ ! -e .env ]; [ -z "$(git status --short)" ]
		echo x >>a; git stash -q; git stash pop -q; [ ! -e .env ]; git add -A; git commit -qm work'
	session commit s
	same "$(git show --format= --name-only)" a
	same "$(cat .env)" secret
}

@test "credentials in the repository's config stay outside, and the rest arrives" {
	two_files
	git remote add origin https://user:SECRET@example.com/repo
	git remote add mirror ssh://git@example.com/repo
	git config http.https://example.com/.extraHeader 'Authorization: SECRET'
	git config url.https://SECRET@example.com/.insteadOf x:
	git config credential.helper '!echo password=SECRET'
	git config 'alias.a "b\.word' $'two\nlines "and" \\ #more'
	printf '[github]\ntoken = SECRET\n[alias]\nst = status\n' >"$HOME/included"
	git config include.path "$HOME/included"
	run -0 agent s 'git config --local --list; grep -r SEC[R]ET .git /run/session/git || true'
	lacks SECRET
	says remote.origin.url=https://example.com/repo
	says remote.mirror.url=ssh://git@example.com/repo
	says alias.st=status
	says $'alias.a "b\\.word=two\nlines "and" \\ #more'
	same "$(grep -rs SECRET "$STORE")" ''
}

@test "a change to the config reaches the next session" {
	two_files
	session run --rm -- true
	git config alias.some value
	same "$(session run --rm -- git config alias.some)" value
}

@test "a lock in the project is not frozen" {
	two_files
	touch .git/index.lock .git/refs/heads/main.lock
	agent s "$(commit_edit a 1 work)"
}

@test "a clone that borrows its objects has them inside" {
	(mkdir "$HOME/lender" && cd "$HOME/lender" && two_files)
	git clone -q --shared "$HOME/lender" .
	agent s "git fsck; [ ! -e ~/lender/a ]; $(commit_edit a 1 work)"
	session commit s
	same "$(subjects)" 'work start'
	sound
}

@test "run and status start no git while nothing of git's changes" {
	two_files
	mkdir "$HOME/spy"
	printf '#!/bin/sh\necho "$*" >>"%s"\nexec %s "$@"\n' "$HOME/calls" "$(command -v git)" >"$HOME/spy/git"
	chmod +x "$HOME/spy/git"
	quiet() {
		rm -f "$HOME/calls"
		echo "$RANDOM" >>b
		PATH=$HOME/spy:$PATH session run --keep -n "s$((++count))" -- sh -c 'echo x >>a; rm b; touch new'
		PATH=$HOME/spy:$PATH session status "s$count"
		[ ! -e "$HOME/calls" ]
	}
	count=0
	quiet && false
	eventually quiet
}

@test "hooks and config files in the work tree are held" {
	mkdir tools scripts
	echo 'exit 0' >scripts/check
	two_files
	ln -s ../../scripts/check .git/hooks/pre-push
	git config include.path ../team.conf
	agent s 'echo x >tools/pre-commit; echo x >scripts/check; echo "#" >team.conf; echo x >scripts/other'
	session commit s
	same "$(git_status)" '?? scripts/other ?? tools/'
	git config core.hooksPath tools
	agent t 'echo y >tools/pre-commit'
	run -0 session commit t
	same "$(cat tools/pre-commit)" x
}

@test "only changes that throw away uncommitted work are held" {
	for file in clean dirty staged partly edited; do echo committed >$file; done
	git_project
	for file in dirty staged partly edited untracked; do echo user >>$file; done
	git add staged partly
	echo more >>partly
	agent s 'git checkout -q HEAD dirty staged; git checkout -q partly; rm clean untracked; echo agent >>edited'
	session commit s
	same "$(git_status)" '_D clean _M dirty _M edited MM partly M_ staged ?? untracked'
	same "$(xargs <edited)" 'committed user agent'
}

@test "line endings do not hide that the user's work is thrown away" {
	git config --global core.autocrlf true
	printf 'one\r\n' | tee dirty >clean
	git_project
	age
	printf 'two\r\n' >>dirty
	agent s 'git checkout -q dirty; rm clean'
	session commit s
	same "$(git_status)" '_D clean _M dirty'
	grep -q two dirty
}

@test "a .git file that leads nowhere is named" {
	echo 'gitdir: /gone' >.git
	run -125 session run -- true
	says 'does not lead to a git repository'
}
