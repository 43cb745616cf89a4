#!/usr/bin/env bats
# Each command that a message suggests works as it is printed, at the moment it is printed.
#
# A new hint needs a line here: "follow" with the command as the source has it, or else "excuse".
# shellcheck disable=SC2016

load ../lib/common
load ../lib/fake-agent
load ../lib/forge
load ../lib/network
load ../lib/screen
load ../lib/settings
load ../lib/ssh

# With a second session around, no hint gets away without a name.
setup() {
	scratch_home
	export SHELL=/bin/sh
	seq 9 >notes
	git_project
	agent bystander true
}

teardown() {
	session stop s 2>/dev/null || true
	scratch_cleanup
}

# printed COMMAND: finds it in the output of the last "run". "%s" stands for any text, and
# "%s # WORDS" for the command before those words.
printed() {
	local command=${1% # *} after='' pattern

	[[ $1 != *' # '* ]] || after=" ${1#* # }"
	pattern=${command//|/\\|}
	pattern=${pattern//%s/[^\'$'\n']*}
	[[ $output =~ \'($pattern)\'$after || $output =~ \"(${pattern//\'/\"})\"$after ||
		(! $after && ${output/to fix that, run: /} =~ hint:\ ($pattern)) ]] ||
		{ printf 'no hint "%s" in:\n%s\n' "$1" "$output" >&2 && return 1; }
	echo "${BASH_REMATCH[1]}"
}

# follow COMMAND: runs it as it was printed. One that starts a shell reads the standard input.
follow() {
	local command

	command=$(printed "$1") || return
	echo "following: $command" >&2
	eval "$command"
}

# excuse COMMAND REASON
excuse() {
	[ -n "$2" ]
}

names() {
	session list --json | jq -r '.sessions[].name' | grep -vx bystander | xargs
}

conflict() {
	agent s 'sed -i s/5/agent/ notes'
	sed -i s/5/user/ notes
}

start_running() {
	session run -d -n s -- sh -c 'until [ -e /tmp/end ]; do sleep 0.05; done'
}

@test "every command that a message suggests is followed here, or excused" {
	excuse 'sudo modprobe overlay' 'needs root, and changes the machine'
	excuse 'sudo sysctl user.max_user_namespaces=16384' 'the same'
	excuse 'sudo sysctl kernel.unprivileged_userns_clone=1' 'the same'
	excuse 'session doctor --apparmor | sudo tee /etc/apparmor.d/session && sudo apparmor_parser -r /etc/apparmor.d/session' 'the same'
	excuse '%s # installs them' 'the same'
	excuse 'sudo --help' 'is for inside a session; run/sudo.bats runs the command'
	excuse 'man session' 'needs an installed manual: see tests/install'
	excuse 'session run claude' 'needs the agent: see tests/agents'
	excuse 'session commit %s' 'only the start of the command that "applies only the files"'
	excuse 'git mv' 'only named, as something that fails'
	excuse 'git %s' 'only named, as something that failed'
	excuse 'session sync' 'the message of a reflog'
	excuse 'session open' 'only named, in the README that a stray editor finds'
	excuse 'session -C DIR' 'only the user knows which directory is meant'
	excuse 'session exec %s sh' 'takes two million changes'
	excuse 'session discard %s' 'the same'
	excuse 'session diff %s | git apply' 'takes a filesystem such as NFS; diff.bats runs the command'
	excuse '%s # shows it' 'an option, and no command'
	excuse '%s # names damaged' 'a directory, and no command'
	same "$(python3 "$BATS_TEST_DIRNAME/../lib/hints.py" "$BATS_TEST_DIRNAME/../../src" "$BATS_TEST_FILENAME")" ''
}

@test "that check notices a new hint, even with a command that another one has" {
	mkdir src
	printf '%s\n' "hint(err, \"'session stop %s' ends it, \" \"'git gc'\");" \
		"say(\"try 'session stop %s'\");" >src/new.c
	printf 'follow %s\n' "'session stop %s'" >tests
	run -0 python3 "$BATS_TEST_DIRNAME/../lib/hints.py" src tests
	says "'session stop %s' is in new.c, new.c, and is covered 1 times"
	says "'git gc' is in new.c"
}

@test "a wrong command line" {
	run -2 session lsit
	follow 'session %s' | grep bystander
	run -2 session hostname
	follow 'session help' | grep commit
	follow 'session run %s'
	run -2 session status one two
	follow 'session %s --help' | grep porcelain
	run -0 session --help
	excuse 'session help COMMAND' 'a pattern, for any command of the list above it'
	mkdir ~/bin && ln -s /bin/true ~/bin/vim
	run -125 session open bystander
	PATH=~/bin:$PATH follow 'session open -- vim'
}

@test "no session, or not that one" {
	agent s true
	run -2 session status
	follow 'session list' | grep bystander
	run ! session status unheard-of
	follow 'session list --all' | grep bystander
	run -2 session top
	follow 'session list' | grep bystander
	mkdir ~/empty && cd ~/empty
	run ! session status
	follow 'session run' <<<true
	run -0 on_terminal 'session list'
	follow 'session run' <<<true
}

@test "the end of a run" {
	run -0 agent s 'echo a >a; cd; seq 30 | xargs touch'
	follow 'session diff %s' | grep +a
	follow 'session status %s --porcelain' | grep '/30$'
	follow 'session cp %s %s'
	follow 'session commit %s'
	ls a 1
}

@test "a session that runs" {
	start_running
	run -125 agent s true
	follow 'session exec %s sh' <<<'touch a'
	follow 'session stop %s'
	start_running
	run ! session sync s
	follow 'session stop %s'
	start_running
	run ! session discard s
	session exec s touch /tmp/end || true
	follow 'session wait %s'
}

@test "a session that runs with a terminal" {
	# The hint's command ends the run, by its input.
	through_terminal() { TERM=xterm script -qec "$(printed "$1")" /dev/null <<<end; }
	session() { if [ "$1" = attach ]; then through_terminal 'session attach %s'; else command session "$@"; fi; }

	session run -d -t -n s head -1
	run -125 agent s true
	follow 'session attach %s'
	screen_start 'session run -n s sh -c "echo ready; head -1"'
	screen_shows ready
	screen_keys "C-\\"
	screen_shows 'ended: 0'
	output=$(screen)
	follow 'session attach %s'
	start_running
	run -125 on_terminal 'session attach s'
	follow 'session exec %s' <<<'touch a'
	session exec s ls a
	session stop s
	agent s 'echo ran'
	run -125 on_terminal 'session attach s'
	same "$(follow 'session resume %s')" ran
}

@test "a session without the network or the login" {
	session run -d -n s --net none -- sleep 600
	run -125 session allow s other.test
	follow 'session stop %s'
	run -125 session allow s other.test
	follow 'session run -n %s%s --net allow --allow-host %s' </dev/null

	mkdir -p ~/bin && ln -s /bin/true ~/bin/claude && PATH=~/bin:$PATH
	session run -d -n s -- sleep 600
	run -0 session exec s claude
	follow 'session stop %s'
}

@test "a direct session" {
	session run -n s --direct -- true
	run -125 agent s true
	follow 'session run -n %s --direct' <<<'touch a'
	ls a
}

@test "checkpoints and forks" {
	agent s 'echo 1 >a'
	run -0 session checkpoint s
	agent s 'echo 2 >a'
	follow 'session rollback %s %s'
	same "$(session exec s cat a)" 1
	agent s 'echo 3 >a'
	run -0 session rollback s
	follow 'session rollback %s %s'
	run ! session rollback s wrong
	follow 'session status %s' | grep Checkpoints
	run -0 session fork s twin
	same "$(follow 'session %s %s' <<<'cat a')" 3
	run -2 session commit s -- wrong
	follow 'session status %s' | grep 'A a'
}

@test "a conflict that the agent resolves" {
	conflict
	run -1 session commit s
	follow 'session sync %s'
	run -1 session commit s
	follow 'session %s %s' <<<'grep "<<<" notes'
	session rollback s before-sync
	run -0 session sync s
	follow 'session %s %s' <<<'grep "<<<" notes'
	follow 'session rollback %s %s'
	session exec s sh -c '! grep "<<<" notes'
}

@test "a conflict that the user resolves" {
	conflict
	run -1 session commit s
	follow '%s # lets you'
	grep '<<<' notes
	session undo
	run -1 session commit s -- notes
	follow '%s # takes a'
	grep agent notes
	session undo
	run -1 session commit s
	eval "$(printed 'session commit %s --markers')"
}

@test "a side that cannot be preferred" {
	mkdir dir && touch dir/a
	agent s 'rm -r dir; echo file >dir'
	echo mine >dir/unseen
	run -1 session commit s
	follow '%s # keeps the'
	session undo
	run -1 session commit s --prefer session
	follow 'session commit %s --markers'
	ls dir/unseen
}

@test "held paths" {
	mkdir sub && cd sub
	agent s 'touch ../.envrc .unknown'
	run -0 session commit s
	follow 'session commit %s'
	ls ../.envrc .unknown

	agent s 'for i in $(seq 30); do mkdir $i; echo x >$i/.1; done'
	run -0 session commit s
	yes q | follow 'session review %s' | grep -F .1

	agent t 'echo x >".odd
name"'
	run -0 session commit t
	yes q | follow 'session review %s' | grep -F .odd

	agent u 'mkdir .tool; cd .tool; seq 30 | xargs touch'
	run -0 session commit u
	follow 'session commit %s'
	ls .tool/30
}

@test "held paths in a copy" {
	agent s 'mkdir -p ~/d/.vscode; touch ~/d/.envrc ~/d/.vscode/tasks.json'
	run -0 session cp s:~/d .
	follow 'session cp -T%s --allow %s'
	run -0 session cp s:~/d other
	follow '%s # copies that'
	run -1 session cp s:~/d/.vscode .
	follow '%s # copies it'
	ls {d,other}/.envrc .vscode/tasks.json
}

@test "ignored files, after the commit" {
	echo out/ >.gitignore
	agent s 'mkdir out; echo a | tee a >out/a'
	run -0 session commit s
	follow 'session commit %s --ignored'
	ls out/a
}

@test "a torn session" {
	agent s 'echo a >a'
	settle
	sed -i 's/^written [^ ]*/written 00000000-0000-4000-8000-000000000000/' "$STORE"/projects/*/sessions/s/state
	rm "$STORE"/projects/*/flushed
	run -0 session commit s
	follow 'session commit %s --accept-torn'
	ls a
}

@test "discarding" {
	agent s 'touch a b'
	run -0 session discard s -- a
	follow 'session undo'
	session exec s ls a
	run -0 session discard s
	follow 'session undo'
	same "$(names)" s
	agent t 'touch c'
	run -0 session discard s t
	follow 'session undo'
	same "$(names)" 's t'
	session discard t
	run ! session discard t
	follow 'session discard --purge %s'
	same "$(session list --trash --json | jq '.trash | length')" 0
}

@test "discarding at the end of a run" {
	screen_start 'session run -n s -- touch a'
	screen_shows 'keep or discard'
	screen_keys '?' Enter
	screen_shows 'brings it back'
	run -0 screen
	screen_keys x Enter
	screen_shows 'ended: 0'
	follow 'session undo'
	same "$(names)" s
}

@test "an undo that has to wait, or meets a conflict" {
	agent s 'sed -i s/5/agent/ notes'
	session fork s twin
	session commit s
	session discard twin
	run -1 session undo s
	follow 'session undo %s'
	sed -i s/agent/user/ notes
	run -1 session undo s
	follow 'session undo --markers%s%s'
	grep '<<<' notes
}

@test "a detached commit that stops" {
	conflict
	session run -d -n s --commit -- true
	run -125 session wait s
	follow 'session log %s' | grep conflict
}

@test "a review that was overtaken" {
	agent s 'touch a; echo b >b'
	screen_start 'session review s'
	screen_shows '?]?'
	session commit s -- b
	screen_keys a Enter a Enter c Enter
	screen_shows 'starts again'
	run -0 screen
	yes q | follow 'session review %s' | grep -w a
}

@test "a damaged record" {
	agent s true
	settle
	echo rubbish | tee "$STORE"/projects/*/sessions/s/state
	run ! session gc
	{ follow 'session list' 2>&1 || true; } | grep damaged
	run ! session status s
	follow 'session discard --purge %s'
	session gc
}

@test "a sweep that another command is in the way of" {
	settle
	run ! flock -s "$STORE"/projects/*/layers session gc
	follow 'session gc'
}

@test "settings that are not trusted" {
	put .session.ini 'env = A=1'
	run -0 session config
	follow 'session trust'
	put .session.ini 'env = A=2'
	run -0 session run -- true
	follow 'session trust'
	same "$(session run -- printenv A)" 2
}

@test "a shared login" {
	log_in() {
		session run --profile codex -- sh -c "echo '{\"tokens\": {\"account_id\": \"$1\"}}' >~/.codex/auth.json"
	}
	run -0 log_in first
	follow 'session logout'
	[ ! -e "$STORE/logins/codex/auth.json" ]
	log_in first
	run -0 log_in second
	follow 'session logout %s'
	[ ! -e "$STORE/logins/codex/auth.json" ]
}

@test "a shared key" {
	run -0 session run -n s --profile claude -- sh -c \
		'echo "{\"primaryApiKey\": \"made-up-1234\"}" >~/.claude.json'
	follow 'session logout'
	run session run --rm --profile claude -- sh -c 'cat ~/.claude.json'
	lacks made-up
}

@test "an MCP server that lacks its secret" {
	program ~/bin/claude env
	PATH=~/bin:$PATH
	echo '{"mcpServers": {"db": {"command": "db", "env": {"WORD": "hunter2"}}}}' >~/.claude.json
	run -0 session run claude
	lacks hunter2
	run -0 follow 'session run --mcp %s'
	says hunter2
}

@test "parts of the set-up that are missing" {
	git config --global alias.one '!DB=hunter2 sql'
	git config --global alias.two '!DB=hunter3 sql'
	run -0 session run --rm true
	run -0 follow 'session config%s'
	says alias.one
	says alias.two

	git config --global --unset alias.two
	run -0 session run --rm true
	eval "$(sed -n 's|^hint: to fix that, run: ||p' <<<"$output")"
	run -0 session run --rm git config alias.one
	says hunter2
}

@test "a filter that lacks something in the sandbox" {
	echo key >~/key
	git config filter.a.clean 'echo "$(cat ~/key)"; cat'
	git config filter.b.clean 'echo $MY_TOKEN; cat'
	git config filter.c.clean 'env WORD=hunter2 cat'
	printf '%s\n' 'a filter=a' 'b filter=b' 'c filter=c' >.gitattributes
	export MY_TOKEN=made-up
	run ! agent s 'touch a; git add a'
	follow 'session run --ro %s' <<<'touch a; git add a'
	run ! agent s 'touch b; git add b'
	follow 'session run --env %s' <<<'touch b; git add b'
	run ! agent s 'touch c; git add c'
	follow 'git config --add session.share %s'
	agent t 'touch c; git add c'
}

@test "an editor that would run the project" {
	mkdir -p ~/.config/nvim ~/bin && cd ~/.config/nvim
	ln -s /bin/true ~/bin/vi
	agent s true
	run -125 session open s -- true
	PATH=~/bin:$PATH follow 'session exec %s vi'
}

@test "a linked worktree whose repository has moved" {
	git worktree add -q ../linked
	mv "$PROJECT" ~/moved
	cd ~/linked
	run -125 session run -- true
	(cd ~/moved && follow 'git worktree repair')
	session run -- true
}

@test "the network" {
	private_network
	run ! session run -n s --net allow -- curl -s http://other.test/
	follow 'session allow %s %s'
	run ! session run -n s -- curl -s http://other.test/
	lacks 'not on the list'

	session run -d -n s --publish 3000 -- sleep 600
	run -125 session run --publish 3000 -- true
	follow 'session list' | grep -w s
}

@test "a registry that is not set" {
	private_network
	mkdir ~/bin && PATH=~/bin:$PATH
	printf '#!/bin/sh\necho "no registry"\n' | install /dev/stdin ~/bin/npm
	run ! session allow bystander @npm
	follow 'npm config get registry'
	mkdir -p ~/.config/pip
	printf '[global]\nindex-url = none\n' >~/.config/pip/pip.conf
	run ! session allow bystander @pip
	follow 'python3 -m pip config list' | grep none
}

@test "a paused session" {
	session run -d -n s --disk 1M -- sh -c 'head -c 2M /dev/zero >big; sleep 600'
	eventually eval 'session log s | grep -q hint:'
	run -0 session log s
	follow 'session exec %s sh' <<<'rm big'
	follow 'session stop %s'
}

@test "a full disk" {
	private_network
	export XDG_STATE_HOME=$HOME/small
	mkdir "$XDG_STATE_HOME"
	network_admin mount -t tmpfs -o size=20M small "$XDG_STATE_HOME"
	agent s 'head -c 16M /dev/zero >data'
	network_admin fallocate -l 3M "$XDG_STATE_HOME/other"
	run -0 session discard s
	network_admin rm "$XDG_STATE_HOME/other"
	follow 'session discard --purge %s'

	agent s 'head -c 12M /dev/zero >data'
	session discard s
	run -0 session gc
	follow 'session list --trash --all' | grep -w s
	advice=$output
	head -c 12M /dev/zero >large
	run -125 session run -- true
	follow 'session gc'
	output=$advice follow 'session gc --trash'
	session run -- true
}

@test "a trash that cannot take the session" {
	agent s true
	settle
	run -125 fault full 1 -- session discard s
	follow 'session discard --purge %s'
	same "$(names)" ''
}

@test "a mount point that a commit cannot remove" {
	private_network
	mkdir mounted
	network_admin sh -c 'mount -t tmpfs none mounted && touch mounted/file'
	agent s 'rm -r mounted; touch a'
	run ! session commit s --allow mounted
	follow 'session discard %s -- %s'
	session commit s
	ls a
}

@test "no more namespaces" {
	run -125 unshare -r sh -c 'echo 0 >/proc/sys/user/max_pid_namespaces; session run -- true'
	follow 'sysctl user' | grep max_pid_namespaces
}

@test "a tree that cannot be mounted" {
	agent s true
	settle
	layer=$(awk '/^tree project/ { getline; print $2; exit }' "$STORE"/projects/*/sessions/s/state)
	rmdir "$STORE"/projects/*/layers/"$layer"
	run -125 agent s true
	follow 'session doctor'
}

@test "a project that is gone" {
	rm -rf "$PROJECT"
	run -125 session list
	follow 'session -C %s list' | grep bystander
}

@test "a changed lock file" {
	mkdir ~/bin && PATH=~/bin:$PATH
	printf '#!/bin/sh\ntouch installed\n' | install /dev/stdin ~/bin/npm
	agent s 'mkdir web; echo {} >web/package-lock.json'
	run -0 session commit s
	follow '%s # updates the'
	ls web/installed
}

@test "git commits that conflict" {
	agent s 'sed -i s/5/agent/ notes; git commit -qam agent'
	sed -i s/5/user/ notes
	git commit -qam user
	run -1 session commit s
	follow 'session sync %s'
	session exec s grep '<<<' notes
}

@test "git commits that cannot land, seen from a subdirectory" {
	mkdir sub && cd sub
	agent s 'touch ../.envrc ../a; git add ..; git commit -qm agent'
	run -1 session commit s
	follow '%s # applies only'
	ls ../a
	session undo
	follow '%s # approves the'
	same "$(git log -1 --format=%s)" agent
}

@test "work that builds on the user's edits, and a push that fails" {
	with_remote
	mock_forge gh https://github.example/team/project/pull/1
	sed -i s/5/user/ notes
	agent s 'sed -i s/user/both/ notes'
	run -1 session pr s
	git commit -qam user
	follow 'session sync %s'
	mv "$REMOTE" "$REMOTE.away"
	run -125 session pr s -m work --draft
	mv "$REMOTE.away" "$REMOTE"
	follow '%s # tries again'
	grep -x -e --draft "$HOME/gh.log"
}

@test "a held change that a pull request lacks" {
	with_remote
	mock_forge gh https://github.example/team/project/pull/1
	agent s 'touch new .envrc'
	run -0 session pr s
	follow 'session pr %s'
	git -C "$REMOTE" cat-file -e s:.envrc
}

@test "an unfinished merge in the session" {
	agent s 'git switch -qc side; echo side >notes; git commit -qam side
		git switch -q main; echo main >notes; git commit -qam main; ! git merge side'
	run -1 session commit s
	follow 'session %s %s' <<<'git merge --abort'
	session commit s
}

@test "a commit that needs one which the user has purged" {
	echo secret >secret
	git add secret && git commit -qm leak
	agent s 'git switch -qc side; echo more >>secret; git commit -qam more; git switch -q main'
	git reset -q --hard HEAD~
	run -1 session commit s
	says 'no longer has'
	follow 'session sync %s'
}

@test "the user has switched branch" {
	agent s 'touch a'
	git switch -qc release
	run -1 session commit s
	follow 'session commit %s'
	same "$(git branch --show-current) $(ls a)" 'release a'
	session undo
	follow '%s # applies it'
	same "$(git branch --show-current) $(ls a)" 'main a'
}

@test "the agent has ended on another branch, or on none" {
	agent s 'git switch -qc feature; echo 1 >a; git add a; git commit -qm work; echo 2 >>a'
	run -0 session commit s
	follow '%s # takes you'
	follow '%s # then brings'
	same "$(git branch --show-current) $(xargs <a)" 'feature 1 2'
	git commit -qam rest

	agent t 'git switch -q --detach; echo 1 >b; git add b; git commit -qm detached'
	run -0 session commit t
	follow '%s # takes you'
	ls b
}

@test "a branch that has moved on since the commit" {
	agent s 'touch a; git add a; git commit -qm agent'
	session commit s
	touch b && git add b && git commit -qm user
	run -1 session undo
	GIT_EDITOR=true follow '%s # takes the'
	same "$(git ls-files | xargs)" 'b notes'
}

@test "no free name for what a session leaves in git" {
	{ echo s && seq -f s.%g 2 1000; } | sed "s|.*|create refs/sessions/&/heads/side/x HEAD|" | git update-ref --stdin
	agent s 'git switch -qc side; git commit -q --allow-empty -m side; git switch -q main'
	run -1 session commit s
	follow 'git for-each-ref refs/sessions' | grep -c s.999
}

@test "a new repository whose directory the project has lost" {
	mkdir web
	agent s 'cd web; git init -q; git commit -q --allow-empty -m first'
	rmdir web
	run -1 session commit s
	follow 'mkdir -p %s'
	session commit s
	same "$(git -C web log --format=%s)" first
}

@test "a session that is in the trash" {
	agent s 'touch a'
	session discard s
	run -125 session diff s
	says 'it was discarded'
	run -125 session cp s:a .
	says 'it was discarded'
	run -125 session status s
	follow 'session undo %s'
	session commit s
	run -125 session status s
	says 'it was committed'
}

@test "a session of the folder above this repository" {
	mkdir -p ~/folder/repo
	git init -q ~/folder/repo
	cd ~/folder
	agent b 'touch repo/a'
	cd repo
	run -125 session status b
	follow 'session -C %s status %s' | grep 'A repo/a'
	run -125 session status
	follow 'session -C %s list' | grep '^b '
}

@test "the branch of an agent's worktree" {
	agent s 'git worktree add -q ~/wt; cd ~/wt; touch a; git add a; git commit -qm work'
	run -0 session commit s
	follow '%s # brings it'
	ls a
}

@test "resuming" {
	fake_agent
	agent s 'echo again >>notes'
	run -125 session resume s -- more
	follow 'session resume %s'
	run -0 on_terminal 'session run -n s --keep ai first'
	follow 'session resume %s' | grep 'history: first'
}

@test "a comment in a review" {
	fake_agent
	session run -n s ai -p '!echo more >>notes'
	run -0 session review s <<<$'r\nm\nless, please\nq'
	follow 'session resume %s' | grep 'less, please'
}

@test "ssh without keys" {
	scratch_ssh
	agent s true
	run -125 session ssh --stdio s </dev/null
	follow 'session ssh %s'
}

@test "a test that fails in the merge queue" {
	fake_agent
	agent script 'touch one'
	run -1 session commit script --test false
	follow 'session sync %s'
	session run -n s ai -p '!touch two'
	run -1 session commit s --test 'echo broken; false'
	follow 'session resume --sync %s' | grep 'history: .*broken'
}

@test "a conflict in an agent's session" {
	fake_agent
	session run -n s ai -p '!sed -i s/5/agent/ notes; git commit -qam agent'
	sed -i s/5/user/ notes
	git commit -qam user
	run -1 session commit s
	lacks 'applies only'
	run -0 session sync s
	says 'between markers'
	lacks '~session'
	lacks delet
	says "'session resume s'"
	run -1 session commit s
	says "'session resume s'"
	run -0 session fork s twin
	follow 'session %s %s' | grep 'history: !sed'
}

@test "a run that wrote only ignored files" {
	echo out/ >.gitignore
	run -0 agent s 'mkdir out; touch out/a'
	follow 'session status %s' | grep out/
	follow 'session commit %s --ignored'
	ls out/a
}

@test "a path in place of a session, and a session that was committed" {
	agent s 'echo more >>notes'
	run -2 session discard s notes
	says "paths go after '--'"
	session commit s
	run -125 session exec s true
	says 'it was committed'
}

@test "hints repeat -C" {
	cd /
	run -0 session -C "$PROJECT" run -n s -- touch a .envrc
	eval "$(printed "session -C $PROJECT diff s")" | grep -F b/a
	run -0 session -C "$PROJECT" status s
	eval "$(printed 'session %s --allow %s')"
	ls "$PROJECT/.envrc"
}

@test "a review with a comment, at the end of a run, has one hint" {
	fake_agent
	screen_start "session run -n s ai '!echo more >>notes'"
	screen_shows 'keep or discard'
	screen_keys r Enter r Enter m Enter less Enter q Enter
	screen_shows 'ended: 0'
	same "$(screen | grep 'session resume')" "hint: 'session resume s' gives the agent your comment"
}
