#!/usr/bin/env bats
# shellcheck disable=SC2016
# What git ignores: caches, packages and build output, and the rest, which may be someone's work.

load ../lib/common
load ../lib/screen
load ../lib/settings

@test "a cache is never shown, never lands, and is never in conflict" {
	printf '%s\n' __pycache__ .pytest_cache >.gitignore
	put app/__pycache__/a.pyc base
	git_project
	agent s 'echo agent >app/__pycache__/a.pyc; mkdir .pytest_cache; touch .pytest_cache/v app/a.py'
	echo user >app/__pycache__/a.pyc
	same "$(session status --porcelain)" 'A   app/a.py'
	session commit --ignored
	same "$(cat app/__pycache__/a.pyc)" user
	[ ! -e .pytest_cache ]
}

@test "build output does not keep a session, and --ignored still fetches it afterwards" {
	echo build/ >.gitignore
	git_project
	agent s 'mkdir build; echo 1 >build/a; echo x >f'
	run -0 session commit
	says "'session commit s --ignored'"
	same "$(session list)" ''
	echo mine >f
	session commit s --ignored
	same "$(cat build/a f | xargs)" '1 mine'
	same "$(session list)" ''
}

@test "an ignored directory that no tool can make again keeps the session" {
	echo data/ >.gitignore
	git_project
	agent s 'mkdir data; echo labels >data/a'
	run -0 session commit
	says "'s' stays"
}

@test "deleting or overwriting the only copy of an ignored file is held, with --ignored too" {
	printf '%s\n' .env secret.txt data/ node_modules/ >.gitignore
	git_project
	put data/labels 'only copy'
	put node_modules/old x
	echo KEY=1 | tee .env >secret.txt
	agent s 'git clean -qfdx; mkdir node_modules; echo x >node_modules/new; echo other >secret.txt'
	session commit s --ignored
	same "$(cat .env secret.txt data/labels | xargs)" 'KEY=1 KEY=1 only copy'
	same "$(ls node_modules)" new
}

@test "emptying or overwriting a dirty or untracked file is held, and editing one is not" {
	seq 20 | tee dirty >clean
	git_project
	echo mine >>dirty
	seq 100 120 | tee emptied overwritten edited >reformatted
	echo 'port = 80' >line
	agent s ': >emptied; for f in dirty clean overwritten; do echo other >$f; done
		sed -i 3d edited; sed -i "s/^/    /" reformatted; sed -i s/80/8080/ line'
	same "$(session status --porcelain | sed -n 's/^Mh. //p' | xargs)" 'dirty emptied overwritten'
}

@test "--ignored never makes a stale build look fresh" {
	echo out >.gitignore
	printf 'out: source\n\tcp source out\n' >Makefile
	echo old >source
	git_project
	agent s true
	echo new >source
	agent s 'sleep 0.1; make'
	session commit s --ignored
	same "$(cat out)" old
	make
	same "$(cat out)" new
}

@test "a changed lock file names its install command, unless the packages came along" {
	echo node_modules >.gitignore
	git_project
	agent s 'mkdir -p "my web/node_modules"; touch uv.lock "my web"/package-lock.json "my web"/node_modules/a'
	run -0 session commit s
	says "'uv sync'"
	says "(cd '$PROJECT/my web' && npm install)"
	session undo
	run -0 session commit s --ignored
	lacks 'npm install'
}

@test "on a terminal the install command is offered, and runs only after a yes" {
	program ~/bin/npm 'echo "$PWD $*" >>~/installed'
	PATH=~/bin:$PATH
	agent s 'mkdir a b; touch a/package-lock.json b/package-lock.json'
	screen_start 'session commit s'
	screen_shows 'a/package-lock.json has changed'
	screen_keys Enter
	screen_shows 'b/package-lock.json has changed'
	screen_keys y Enter
	screen_shows 'ended: 0'
	same "$(cat ~/installed)" "$PROJECT/b install"
}

@test "a tool's directory that ignores itself is ignored, not held" {
	git_project
	put .venv/.gitignore '*'
	put .venv/lib/old.py x
	ln -s lib .venv/lib64
	agent s 'echo x >.venv/lib/new.py; mkdir .ruff_cache; echo "*" | tee .ruff_cache/.gitignore >.ruff_cache/a'
	same "$(session status --porcelain)" 'Ai  .venv/lib/'
	session run --direct -- touch .venv/lib/direct.py
}
