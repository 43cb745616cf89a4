#!/usr/bin/env bats
# shellcheck disable=SC2016
# What would keep a commit from working is said before the agent works: by doctor, and by the first run.

load ../lib/common

# on_ramfs SCRIPT: runs it in a project on a filesystem whose type does not tell what it can do.
on_ramfs() {
	mkdir -p ~/mounted
	unshare -cm --keep-caps sh -ec 'mount -t ramfs none ~/mounted; mkdir ~/mounted/p; cd ~/mounted/p
		exec setpriv --inh-caps=-all --ambient-caps=-all sh -ec "$1"' - "$1"
}

# As git 2.34 answers. Each call of merge-tree is noted in ~/asked.
use_old_git() {
	mkdir ~/old
	cat >~/old/git <<-E
		#!/bin/sh
		case " \$* " in *' merge-tree '*)
			echo >>'$HOME/asked'
			echo 'usage: git merge-tree <base-tree> <branch1> <branch2>' >&2
			exit 129
		esac
		exec '$(command -v git)' "\$@"
	E
	chmod +x ~/old/git
	PATH=~/old:$PATH
}

@test "a filesystem that cannot take a commit is named before the agent works, and only once" {
	run -0 on_ramfs 'before=$(stat -c "%y %z" .)
		probe without exchange session run -n s --keep -- echo working
		probe without exchange session run -- echo again
		[ "$(stat -c "%y %z" .)" = "$before" ]
		[ "$(ls -A ..)" = p ]'
	[[ $output == *'will fail: its filesystem cannot exchange two names'*working*again* ]]
	same "$(grep -c 'will fail' <<<"$output")" 1
	run -0 on_ramfs 'probe without exchange session doctor'
	says "warning  project's filesystem"
}

@test "an unfamiliar filesystem that can take a commit is not mentioned" {
	run -0 on_ramfs 'session run -- true; session doctor'
	lacks exchange
	says "ok       project's filesystem"
}

@test "a project that is a whole unfamiliar filesystem is not written to for the trial" {
	run -0 on_ramfs 'cd ..; before=$(stat -c "%y %z" .); session doctor; [ "$(stat -c "%y %z" .)" = "$before" ]'
	says "may fail"
}

@test "a git that cannot replay is named before the agent works, and later starts do not ask it" {
	git_project
	use_old_git
	run -0 session run -n s --keep -- echo working
	[[ $output == *'this git cannot replay'*working* ]]
	run -0 session run -- true
	lacks replay
	same "$(wc -l <~/asked)" 1
	run -0 session doctor
	says "warning  git"
}

@test "a commit that such a git cannot replay names the version that can" {
	touch first
	git_project
	use_old_git
	session run -n s -- sh -c 'touch agent; git add agent; git commit -qm agent'
	touch user
	git add user
	git commit -qm user
	run -125 session commit s
	says "needs git 2.38"
	[ ! -e agent ]
}
