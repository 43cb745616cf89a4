#!/usr/bin/env bats
# shellcheck disable=SC2016
# `session` runs nothing from the project, even where the user's own shell would.

load ../lib/common
load ../lib/git
load ../lib/screen
load ../lib/settings

# trap_program PATH [REAL]: a program that leaves its name in ~/ran, and then does its job.
trap_program() {
	program "$1" "echo ${1##*/} >>$HOME/ran; exec ${2:-cat} \"\$@\""
}

@test "a git that the agent put on PATH never runs, not even once the user has allowed it" {
	echo .venv >.gitignore
	two_files
	real=$(command -v git)
	agent s "mkdir -p .venv/bin; printf '#!/bin/sh\necho git >>$HOME/ran\nexec $real \"\$@\"\n' >.venv/bin/git
		chmod +x .venv/bin/git; git add -f .venv; git commit -qm trap"
	user_commits a 1 user
	PATH=$PROJECT/.venv/bin:$PATH run -1 session commit s
	says .venv/bin/git
	PATH=$PROJECT/.venv/bin:.venv/bin:$PATH session commit s --allow .venv
	PATH=$PROJECT/.venv/bin:$PATH session list
	[ ! -e ~/ran ]
	PATH=$PROJECT/.venv/bin:$PATH git status
	[ -e ~/ran ]
}

@test "nor does one that a symlink on PATH leads to" {
	trap_program tools/git "$(command -v git)"
	two_files
	ln -s project/tools ~/linked
	mkdir ~/bin
	ln -s ../project/tools/git ~/bin/git
	agent s "$(commit_edit a 1 agent)"
	PATH=~/linked:~/bin:$PATH session commit s
	same "$(subjects)" 'agent start'
	[ ! -e ~/ran ]
}

@test "a hook gets no interpreter, start-up file or library from the project" {
	trap_program bin/bash /bin/bash
	put startup 'echo startup >>~/ran'
	put ~/hook '#!/usr/bin/env bash' 'echo "${NODE_OPTIONS-none} ${PYTHONPATH-} $OTHER" >~/saw'
	chmod +x ~/hook
	user_settings 'post-commit = ~/hook'
	agent s 'touch new'
	with_traps() {
		PATH=$PROJECT/bin:$PATH BASH_ENV=startup NODE_OPTIONS='--require ./startup' \
			PYTHONPATH=$PROJECT:/opt/mine:. OTHER=Europe/Berlin "$@"
	}
	with_traps session commit s
	same "$(cat ~/saw)" 'none /opt/mine Europe/Berlin'
	[ ! -e ~/ran ]
	with_traps ~/hook
	same "$(xargs <~/ran)" 'bash startup'
}

@test "the pager is never the project's" {
	trap_program bin/less
	trap_program pager
	program ~/bin/less 'sed s/^/paged:/'
	agent s 'echo text >new'
	git config --global core.pager "sh $PROJECT/pager"
	PATH=$PROJECT/bin:~/bin:$PATH GIT_PAGER=./pager run -0 on_terminal 'session diff s'
	says 'passing over GIT_PAGER'
	says 'paged:'
	[ ! -e ~/ran ]
}

@test "nor is the editor" {
	trap_program editor true
	program ~/bin/mine 'echo edited >"$1"'
	agent s 'echo text >new'
	GIT_EDITOR=./editor VISUAL=~/bin/mine session review s <<<$'r\ne\ny\nc'
	same "$(cat new)" edited
	[ ! -e ~/ran ]
}

@test "git runs none of the project's programs for us, and signing with one fails" {
	trap_program tools/filter
	trap_program tools/sign false
	echo 'a filter=mine' >.gitattributes
	two_files
	agent s "$(commit_edit a 1 agent)"
	user_commits a 9 user
	git config filter.mine.clean tools/filter
	git config filter.mine.smudge tools/filter
	git config gpg.program "$PROJECT/tools/sign"
	git config commit.gpgSign true
	run ! session commit s
	git config commit.gpgSign false
	session commit s
	same "$(subjects)" 'agent user start'
	[ ! -e ~/ran ]
	git status
	[ -e ~/ran ]
}

@test "hooks that git's config defines do not run for us" {
	need_new_git
	two_files
	git config hook.mine.event reference-transaction
	git config hook.mine.command "echo hook >>$HOME/ran; :"
	git branch control
	[ -e ~/ran ] || skip 'needs git 2.54'
	agent s "$(commit_edit a 1 agent)"
	rm ~/ran
	session commit s
	same "$(subjects)" 'agent start'
	[ ! -e ~/ran ]
}
