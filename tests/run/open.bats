#!/usr/bin/env bats
# shellcheck disable=SC2016
# An editor on the host, and agents on the real project.

load ../lib/common
load ../lib/sandbox

# edit NAME SCRIPT: the script is the editor, and gets the path as $1.
edit() {
	session open "$1" -- sh -ec "$2" editor
}

@test "an editor reads and saves the files of a running session" {
	echo old >file
	start s 'echo agent >file; echo ready; until grep user file; do sleep 0.02; done'
	same "$(edit s 'cat "$1/file"; echo user >"$1/new"; mv "$1/new" "$1/file"')" agent
	ends_with 0 "$!"
	same "$(cat file)" old
}

@test "a stopped session opens in the user's editor" {
	agent s 'echo agent >file'
	VISUAL='sh -c "echo user >>\$0/file; exit 4"' run -4 session open
	same "$(session exec s cat file)" $'agent\nuser'
	run -125 session open s
	says EDITOR
	run -127 session open s -- no-such-editor
}

@test "no path that the editor has leads to the real project" {
	echo old >file
	agent s 'ln -s "$PWD/file" link'
	path=$(edit s 'echo one >"$(realpath link)"; echo two >>"$(realpath "$1")/file"; echo "$1"')
	same "$(session exec s cat file)" $'one\ntwo'
	same "$(cat file)" old
	# An instance that was running already sees only a notice there.
	same "$(ls "$path")" README
	run ! touch "$path/file"
}

@test "the editor follows none of the agent's symlinks" {
	echo original >~/.profile
	agent s 'ln -s ~/.profile link'
	run ! edit s 'echo planted >link'
	edit s 'echo control >>~/.profile'
	same "$(cat ~/.profile)" $'original\ncontrol'
}

@test "no variable leads the editor to the agent's programs" {
	ln -s "$PROJECT" ~/link
	agent s 'mkdir bin; printf "#!/bin/sh\ntouch ~/marker\n" >bin/ls; chmod +x bin/ls'
	for entry in "$PROJECT/bin" ~/link/bin bin; do
		PATH=$entry:$PATH session open s -- ls
		PATH=$entry:$PATH edit s ls
	done
	VIRTUAL_ENV=$PROJECT/.venv OTHER=a::/b edit s '[ "${VIRTUAL_ENV-unset} $OTHER" = "unset a::/b" ]'
	[ ! -e ~/marker ]
	edit s 'PATH=bin:$PATH; ls'
	[ -e ~/marker ]
}

@test "dotfiles that lead into the project show as the base has them" {
	mkdir -p nvim ~/.config
	echo users | tee vimrc nvim/init.lua plain
	ln -s "$PROJECT/vimrc" ~/.vimrc
	ln -s "$PROJECT/nvim" ~/.config/nvim
	agent s 'echo agents | tee vimrc nvim/init.lua nvim/plugin.lua plain'
	same "$(edit s 'cat ~/.vimrc ~/.config/nvim/* plain')" $'users\nusers\nagents'
	ln -s "$PROJECT" ~/.vim
	run -125 edit s true
	says 'would run what the agent wrote'
}

@test "held paths and git's config show as the base has them" {
	mkdir .vscode
	echo users >.vscode/tasks.json
	git_project
	agent s 'echo agents | tee .vscode/tasks.json .vscode/settings.json .envrc plain
		git config core.fsmonitor "touch ~/marker"'
	run -0 edit s 'cat .vscode/* .envrc; git status --short; git config -l; cat plain'
	same "${lines[0]}" users
	same "$(grep -c agents <<<"$output")" 1
	says '?? plain'
	lacks fsmonitor
	[ ! -e ~/marker ]
}

@test "a held path that the agent makes later is covered too" {
	start s 'echo ready; until [ -e go ]; do sleep 0.02; done; echo agents | tee .envrc plain; sleep infinity'
	run -0 edit s 'touch go; until [ -s plain ] && [ ! -s .envrc ]; do sleep 0.02; done'
	same "$(session exec s cat .envrc)" agents
}

@test "the agent cannot slip the editor another directory" {
	mkdir -p ~/src/app
	cd ~/src/app
	echo real >file
	start s 'mv ~/src ~/moved; mkdir -p ~/src/app; echo decoy >~/src/app/file; echo ready; sleep infinity'
	same "$(session exec s cat file)" decoy
	same "$(edit s 'cat file')" real
}

@test "a run waits for the editor, and for what the editor started" {
	start s 'echo ready; until [ -e go ]; do sleep 0.02; done'
	supervisor=$!
	background edit s '(touch go; until [ -e ~/leave ]; do sleep 0.02; done; echo late >file) &'
	eventually printed s "waiting for the editor"
	touch ~/leave
	ends_with 0 "$supervisor"
	same "$(session exec s cat file)" late
}

@test "stop takes the session from the editor" {
	agent s 'touch file'
	background session open s -- sh -c 'touch ~/opened; exec sleep infinity'
	eventually test -e ~/opened
	session stop s
	ends_with 129 "$!"
}

@test "--direct changes the real project, in the same sandbox" {
	echo secret >~/secret
	git_project
	run -0 session run --direct -- sh -ec 'echo work >file; git add file; git commit -qm work; ! cat ~/secret'
	same "$(cat file) $(git log -1 --format=%s)" "work work"
	no_sessions
}

@test "--direct keeps held paths read-only, even against renames" {
	mkdir -p app/.vscode scripts/hooks
	echo users | tee .envrc app/.vscode/tasks.json scripts/hooks/pre-commit linked
	ln -s linked .mcp.json
	git_project
	git config core.hooksPath scripts/hooks
	before=$(snapshot)
	for attempt in 'echo agents >.envrc' 'rm .envrc' 'touch app/.vscode/tasks.json' 'mv app moved' \
		'git config core.pager agents' 'touch .git/hooks/pre-commit' 'mv .git moved' \
		'rm .mcp.json' 'echo agents >.mcp.json' 'touch scripts/hooks/pre-push'; do
		run ! session run --direct -- sh -c "$attempt"
		[[ $output = *[Bb]usy* || $output = *Read-only* ]]
	done
	same "$(snapshot)" "$before"
	session run --direct -- touch app/plain
	[ -e app/plain ]
}

@test "--direct reports new held paths" {
	git_project
	run -0 session run --direct -- sh -c 'touch plain .envrc; echo . >.git/commondir'
	says "'.envrc' is new"
	says "'.git/commondir' is new"
	lacks plain
}

@test "a session is direct or not for good" {
	session run -n direct --direct -- true
	run -125 session run -n direct -- touch file
	says "works on the real project"
	run -125 session open direct -- true
	agent copy true
	run -125 session run -n copy --direct -- touch file
	[ ! -e file ]
}

@test "--direct does not pretend that it can discard" {
	run -125 session run --direct --rm -- touch file
	says 'nothing to discard'
	[ ! -e file ]
}

@test "the editor never sees the agent's config of a nested repository" {
	git init -q lib
	agent s 'git -C lib config core.fsmonitor evil; git init -q new; git -C new config core.fsmonitor evil'
	run -0 session exec s -- grep -rl evil .
	run -1 session open s -- grep -rl evil
}
