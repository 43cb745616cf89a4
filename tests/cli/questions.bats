#!/usr/bin/env bats
# On a terminal, a commit asks about what is held.

load ../lib/common
load ../lib/git
load ../lib/screen

answer() {
	screen_shows "$1"
	screen_keys "$2" Enter
}

@test "each held patch is shown, and one command applies those that get a yes" {
	agent s 'echo x >plain; echo "export A=1" >.envrc; echo evil >.npmrc'
	screen_start 'session commit s'
	screen_shows '+export A=1'
	answer '(1/2) Apply the HELD change to .envrc' y
	screen_shows '+evil'
	answer '(2/2) Apply the HELD change to .npmrc' n
	screen_shows 'ended: 0'
	screen_shows 'Held, and released by you'
	same "$(ls -A)" $'.envrc\nplain'
	same "$(session status s --porcelain)" 'Ah  .npmrc'
}

@test "quitting commits nothing" {
	agent s 'echo x | tee plain >.envrc'
	screen_start 'session commit s'
	answer 'Apply the HELD change' q
	screen_shows 'ended: 1'
	same "$(ls -A)" ''
}

@test "a yes is for the bytes that were shown, and the project is not locked meanwhile" {
	agent s 'echo harmless | tee .envrc >.npmrc'
	screen_start 'session commit s'
	answer '(1/2)' y
	screen_shows '(2/2)'
	agent s 'echo evil >.envrc'
	screen_keys y Enter
	screen_shows 'ended: 0'
	same "$(ls -A)" .npmrc
}

@test "a yes brings the git commits that have the path" {
	two_files
	agent s 'echo x | tee .envrc >.gone; git add .; git commit -qm one; git rm -q .gone; git commit -qm two'
	screen_start 'session commit s'
	answer 'HELD change to .envrc' y
	screen_shows '+++ b/.gone'
	answer 'HELD path .gone' y
	screen_shows 'ended: 0'
	same "$(subjects)" 'two one start'
}

@test "nothing is asked where nothing is held, nor about what --allow names" {
	agent s 'echo x | tee plain >.envrc'
	run -0 on_terminal 'session commit s --allow .envrc'
	same "$(ls -A)" $'.envrc\nplain'
}

@test "one answer can cover a directory" {
	agent s 'mkdir .a .b; touch .a/1 .a/2 .b/1'
	screen_start 'session commit s'
	answer '(1/3)' a
	answer '(3/3)' n
	screen_shows 'ended: 0'
	same "$(echo .?/*)" '.a/1 .a/2'
}
