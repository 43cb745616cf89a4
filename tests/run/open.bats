#!/usr/bin/env bats
# shellcheck disable=SC2016
# An editor on the host, and agents on the real project.

load ../lib/common
load ../lib/sandbox

# edit NAME SCRIPT: the script is the editor, and gets the path as $1.
edit() {
	PROJECT=$PROJECT session open "$1" -- sh -ec "$2" editor
}

# keep_open NAME: an editor that runs each script that "in_editor" gives it. Its id is in $editor.
keep_open() {
	rm -f ~/requests ~/replies
	mkfifo ~/requests ~/replies
	background session open "$1" -- sh -c 'while read -r script <~/requests; do sh -ec "$script"; echo $? >~/replies; done'
	editor=$!
}

close_editor() {
	: >~/requests
	ends_with 0 "$editor"
}

in_editor() {
	printf '%s\n' "$1" >~/requests
	[ "$(cat ~/replies)" = 0 ]
}

# All but the targets of symlinks, which the editor may get in another form.
FILES='{ find . -printf "%p %y %m\0"; find . -type f -readable -exec sha1sum -z {} +; } | sort -z | sha1sum'

both_sides_agree() {
	in_editor "$FILES | cmp -s - ~/expected" && session exec s sh -c "$FILES" | cmp -s - ~/expected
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

@test "links that stay in the project resolve, the user's and the agent's" {
	mkdir -p node_modules/.bin node_modules/tool
	printf '#!/bin/sh\necho tool\n' >node_modules/tool/run
	chmod +x node_modules/tool/run
	ln -s ../tool/run node_modules/.bin/users
	agent s 'ln -s ../tool/run node_modules/.bin/agents; ln -s "$PWD/node_modules" absolute
		ln -s ../project/node_modules/tool roundabout; python3 -m venv --without-pip .venv'
	run -0 edit s 'node_modules/.bin/users; absolute/.bin/agents; roundabout/run
		readlink node_modules/.bin/agents; .venv/bin/python -c "import sys; print(sys.prefix)"'
	same "${lines[*]:0:4}" 'tool tool tool ../tool/run'
	[[ ${lines[4]} = */project/.venv ]]
}

@test "no link leads to a file that the sandbox hides, not even through others" {
	echo secret >~/secret
	echo secret >.env
	mkdir -p ~/.config/session
	echo 'hide = .env' >~/.config/session/config.ini
	ln -s ~ users
	agent s 'mkdir -p a/b; ln -s ~/secret one; ln -s ../secret two; ln -s users/secret three
		ln -s ../.. a/b/top; ln -s a/b/top/../secret four; ln -s /proc/self/root$HOME/secret five
		ln -s .env six; ln -s ~/new seven'
	run -0 edit s 'for link in one two three four five six; do cat $link "$PROJECT/$link" || true; done
		(echo planted >seven) || true; cat ~/secret'
	same "$(grep -cx secret <<<"$output")" 1
	[ ! -e ~/new ]
	same "$(session exec s readlink one users)" "$HOME/secret"$'\n'"$HOME"
}

@test "a link to a file that the sandbox shows can be read, and not written" {
	mkdir ~/data
	echo shown >~/data/file
	session run -n s --ro ~/data -- ln -s ~/data/file link
	run ! edit s 'cat link; echo planted >link'
	same "${lines[0]} $(cat ~/data/file)" 'shown shown'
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
	run -0 edit s 'cat .vscode/*; [ ! -e .envrc ]; git status --short; git config -l; cat plain'
	same "${lines[0]}" users
	same "$(grep -c agents <<<"$output")" 1
	says '?? plain'
	lacks fsmonitor
	[ ! -e ~/marker ]
}

@test "an editor that polls never sees a held path that a running agent makes" {
	echo users >.envrc
	start s 'echo ready; until [ -e go ]; do sleep 0.02; done
		for n in $(seq 20); do
			mkdir -p $n/.vscode $n/new; echo agents | tee $n/.envrc $n/.vscode/tasks.json $n/new/x >.envrc
			echo "plugins: [agents]" >$n/.prettierrc; ln -s new $n/.idea; echo plain >$n/plain; sleep 0.01
		done; sleep infinity'
	run -0 session open s -- python3 -c '
import os
os.close(os.open("go", os.O_CREAT))
seen = set()
while not os.path.exists("20/plain"):
    for name in ".envrc", ".vscode/tasks.json", ".prettierrc", ".idea/x":
        seen.update(path for n in range(1, 21) if os.path.exists(path := f"{n}/{name}"))
    seen.add(open(".envrc").read().strip())
print(*seen)'
	same "$output" users
	same "$(session exec s cat .envrc 20/.envrc)" $'agents\nagents'
}

@test "the editor's renames, removals and new directories reach the session" {
	mkdir gone kind
	echo old | tee gone/file kind/file moved script
	agent s 'mkdir made; echo agent >made/file; exit 3' || true
	edit s 'rm -r gone kind made; echo file >kind; mkdir -p new/deep; mv moved new/deep
		chmod +x script; ln -s script link; find . -printf "%p %y %m %l\n" | sort >~/expected'
	same "$(session exec s find . -printf '%p %y %m %l\n' | sort)" "$(cat ~/expected)"
	run -3 session wait s
}

@test "random edits on either side reach the other" {
	scribble=$(command -v scribble)
	for seed in ${SESSION_TEST_SEEDS:-1}; do
		mkdir "$HOME/$seed" && cd "$HOME/$seed"
		scribble "base$seed" 60
		agent s true
		keep_open s
		for round in 1 2 3; do
			session run -n s --ro "$scribble" -- sh -c "$scribble agent$seed.$round 30; $FILES" >~/expected
			eventually both_sides_agree
			in_editor "scribble editor$seed.$round 30; $FILES >~/expected"
			eventually both_sides_agree
		done
		close_editor
	done
}

@test "a save never replaces a held file that the editor could not see, and is kept" {
	agent s 'echo agents >.envrc'
	run -125 edit s 'echo users | tee .envrc .mcp.json'
	says '.envrc  held'
	same "$(session exec s cat .envrc .mcp.json)" $'agents\nusers'
	same "$(cat "$(grep -o "${STORE}[^']*" <<<"$output")/.envrc")" users
}

# pause_open: stops the process that copies, and leaves its id in $copier.
pause_open() {
	copier=$(pgrep -P "$editor")
	flock "$(echo "$STORE"/projects/*)" kill -STOP "$copier"
}

@test "a save keeps the version that the agent wrote at the same time" {
	echo old | tee both alone
	start s 'echo ready; until [ -e go ]; do sleep 0.02; done; echo agents >both; echo written; sleep infinity'
	keep_open s 2>~/said
	in_editor true
	pause_open
	session exec s touch go
	eventually printed s written
	in_editor 'echo users | tee both alone'
	kill -CONT "$copier"
	eventually in_editor 'grep agents both.conflict-1'
	close_editor
	same "$(session exec s sh -c 'grep . both* alone*')" $'both:users\nboth.conflict-1:agents\nalone:users'
	grep -q "'both' changed in the session" ~/said
	grep -qx '  both.conflict-1' ~/said
}

@test "a save during a sync keeps what the sync merged, and has no other conflicts" {
	seq 9 | tee merged >alone
	agent s 'echo agents | tee -a merged >>alone'
	keep_open s
	in_editor true
	pause_open
	sed -i s/1/users/ merged
	session sync s
	in_editor 'echo saved | tee -a merged >>alone'
	kill -CONT "$copier"
	close_editor
	same "$(session exec s sh -c 'grep -l users *; grep -l saved *; ls alone*' | xargs)" \
		'merged.conflict-1 alone merged alone'
}

@test "a save survives the killing of open, and is named" {
	agent s 'echo agents >pulled'
	keep_open s
	in_editor true
	pause_open
	kill -KILL "$editor" "$copier"
	# The editor is still there, and so its mirror stays.
	edit s true
	in_editor 'echo users >late'
	: >~/requests
	for record in "$STORE"/projects/*/sessions/s/mirrors/*/layers; do
		flock "$record" true
	done
	run -0 session commit s
	says 'last saves may not have reached it'
	run -0 edit s true
	says 'may not have reached'
	same "$(cat "$(grep -o "${STORE}[^']*" <<<"$output")/late")" users
	run -0 edit s true
	same "$output" ''
}

@test "a save that fails is told at once, and survives a discard" {
	agent s 'echo agents >.envrc'
	keep_open s 2>~/said
	in_editor 'echo users >.envrc'
	eventually grep -q "your save of '.envrc' has not reached 's'" ~/said
	session discard s
	ends_with 125 "$editor"
	same "$(cat "$(grep -o "${STORE}[^']*" ~/said)/.envrc")" users
}

@test "the agent cannot slip the editor another directory" {
	mkdir -p ~/src/app
	cd ~/src/app
	echo real >file
	start s 'mv ~/src ~/moved; mkdir -p ~/src/app; echo decoy >~/src/app/file; echo ready; sleep infinity'
	same "$(session exec s cat file)" decoy
	same "$(edit s 'cat file')" real
}

@test "an open editor follows its session through resume, sync and commit" {
	seq 3 >file
	agent s 'echo again >>log'
	keep_open s
	in_editor 'echo one >saved'
	session resume s
	eventually in_editor '[ $(wc -l <log) = 2 ]'
	echo users | tee new >.envrc
	session sync s
	session discard s -- log
	session gc
	eventually in_editor '[ ! -e log ]; grep users new; grep users .envrc; grep 3 file'
	in_editor 'echo two >>saved'
	eventually session exec s grep two saved
	session commit s
	same "$(cat saved)" $'one\ntwo'
	close_editor
	same "$(ls "$STORE"/projects/*/sessions/s/mirrors)" ''
}

@test "a commit keeps a session that is open, and a discard ends the editor" {
	agent s 'touch file'
	keep_open s
	in_editor true
	run -0 session commit s
	says 'an editor has it open'
	session discard s
	ends_with 129 "$editor"
}

@test "open waits for what the editor started" {
	agent s true
	edit s '(sleep 0.1; echo late >file) &'
	same "$(session exec s cat file)" late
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

@test "--direct reports what was replaced from a namespace without its mounts" {
	echo users | tee .envrc .env
	git_project
	mkdir -p ~/.config/session
	echo 'hide = .env' >~/.config/session/config.ini
	cp "$BATS_TEST_DIRNAME/../lib/unmounted.py" .
	run -0 session run --direct -- git commit -q --allow-empty -m work
	lacks changed
	run -0 session run --direct -- sh -ec 'python3 unmounted.py . .env moved
		python3 unmounted.py .git config old; cp .git/old .git/config'
	says "'.git/config' has changed"
	says "the hidden '.env' was moved"
	lacks .envrc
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
