#!/usr/bin/env bats
# A git commit of the session's files has what "git add -A" would give, or the commit stops.

load ../lib/common
load ../lib/git

# paths REVISION: on one line.
paths() {
	git ls-tree -r --name-only "$1" | xargs
}

with_gitlink() {
	two_files
	git update-index --add --cacheinfo "160000,$(git rev-parse HEAD),sub"
	mkdir sub
	git commit -qm sub
}

# both_give PATHS: for the session "s", on a branch and then in the checkout.
both_give() {
	session commit s -b fix "${@:2}"
	same "$(paths fix)" "$1"
	session undo
	session commit s -m work "${@:2}"
	same "$(paths HEAD)|$(git_status)" "$1|"
}

@test "a directory replaces a file that the agent had committed" {
	two_files
	agent s 'touch m n; git add m n; git commit -qm files; rm m n; mkdir m n; echo 2 >n/n'
	both_give 'a b n/n'
}

@test "a directory replaces a file that an earlier commit put on the branch" {
	two_files
	agent s 'echo 1 >n; touch .envrc'
	session commit s -b fix
	agent s 'rm n; mkdir n; echo 2 >n/n'
	session commit s
	same "$(paths fix)" 'a b n/n'
}

@test "it stops if the work takes the place of files that the user had deleted" {
	mkdir dir
	touch dir/x
	two_files
	rm -r a dir
	agent s 'mkdir a; echo 2 >a/y; echo 2 >dir'
	run -1 session commit s -b fix
	says $'your own edits to\n  a\n  dir/x\n'
	run -1 session commit s -m work
	says 'cannot be parted'
}

@test "a file that the agent untracked and ignored stays out of git" {
	two_files
	agent s 'git rm -q --cached a; printf "a\nb\n" >.gitignore; git add .gitignore
		git commit -qm untrack; git rm -q --cached b'
	both_give .gitignore
	same "$(cat a b | wc -l)" 18
}

@test "an edit to such a file is named, and stays in the session" {
	two_files
	agent s 'git rm -q --cached a; echo a >.gitignore; git add .gitignore; git commit -qm untrack
		echo private >a'
	run -0 session commit s -b fix
	says 'stay in the session: a'
	same "$(subjects fix)|$(paths fix)" 'untrack start|.gitignore b'
	same "$(agent s 'cat a')" private
}

@test "a file that is untracked but not ignored stays in git, and a held one needs approval to go" {
	touch .envrc
	two_files
	agent s 'git rm -q --cached a .envrc; echo .envrc >.gitignore'
	run -1 session commit s -m work
	says $'1 held path\n  .envrc'
	both_give '.gitignore a b' --allow .envrc
}

@test "a submodule that the agent removed leaves the tree" {
	with_submodule
	agent s 'git rm -q lib'
	session commit s -m work --allow .
	same "$(paths HEAD)" '.gitmodules a b'
}

@test "so does one that was never checked out, whatever takes its place" {
	with_gitlink
	agent gone 'git rm -q sub; git commit -qm gone'
	agent dir 'git rm -q sub; mkdir sub; touch sub/v'
	agent s 'rmdir sub; echo 1 >sub'
	session commit gone -b gone
	session commit dir -b dir
	same "$(paths gone)|$(paths dir)" 'a b|a b sub/v'
	both_give 'a b sub'
	same "$(git show HEAD:sub)" 1
}

@test "a path that git refuses stops the commit" {
	two_files
	agent s 'ln -s a .gitmodules; mkdir git~1; touch git~1/y c'
	run -1 session commit s -b fix --allow .
	says $'\n  .gitmodules\n  git~1/y\n'
	run -1 session commit s -m work --allow .
	says 'git~1/y'
	same "$(subjects --all)|$(git_status)" 'start|'
	session commit s --allow .
	[ -f git~1/y ]
}

@test "a mode comes from the agent's index only where git does not trust the files' modes" {
	two_files
	agent trusting 'git add --chmod=+x a; touch c'
	session commit trusting -b trusting
	same "$(git ls-tree trusting | grep -c ^100755)" 0
	git config core.fileMode false
	agent s 'git add --chmod=+x a; git commit -qm mode; echo 1 >>b; git add --chmod=+x b'
	session commit s -b fix
	same "$(git ls-tree fix | grep -c ^100755)" 2
}

@test "a submodule that the agent moved does not become plain files" {
	with_submodule
	agent s 'git mv lib moved'
	run -1 session commit s -m work --allow .
	says $'changes to\n  moved\n'
	agent s 'git commit -qm move'
	run -1 session commit s -m work --allow .
	says $'changes to\n  moved\n'
}
