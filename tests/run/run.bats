#!/usr/bin/env bats
# shellcheck disable=SC2016
# Starting, resuming and ending sessions.

load ../lib/common
load ../lib/network
load ../lib/sandbox

@test "the command works on a copy, at the project's own path" {
	mkdir sub
	echo old >sub/file
	cd sub
	run -0 session run -n s -- sh -c 'pwd; cat file; echo new >file; hostname; echo "$SESSION_NAME"'
	same "$(printf '%s\n' "${lines[@]:0:4}")" "$PWD"$'\nold\ns\ns'
	says "kept 's'"
	same "$(cat file)" old
}

@test "a resumed session has its files and its home, but a new /tmp" {
	agent s 'echo work >file; echo note >~/note; touch /tmp/scratch'
	run -0 session run -n s -- sh -c 'cat file ~/note; test ! -e /tmp/scratch'
	same "${lines[0]} ${lines[1]}" "work note"
	[ ! -e ~/note ]
}

@test "the exit status is the command's" {
	run -7 session run -- sh -c 'exit 7'
	run -143 session run -- sh -c 'kill -TERM $$'
}

@test "a command that cannot start leaves no session" {
	echo text >plain
	run -127 session run -- no-such-command
	says "command not found: no-such-command"
	run -126 session run -n s -- ./plain
	says "cannot run './plain': Permission denied"
	no_sessions
}

@test "a command that cannot start loses nothing of a resumed session" {
	agent s 'echo work >file'
	run -127 session run -n s --rm -- no-such-command
	same "$(session exec s cat file)" work
}

@test "an unnamed session that changed nothing vanishes, unless it is kept" {
	run -0 session run -- true
	same "$output" ""
	no_sessions
	run -0 session run --keep -- true
	says "which changed nothing"
	run -1 no_sessions
}

@test "--commit commits only after success, and --rm discards" {
	run -3 session run -n failed --commit -- sh -c 'touch one; exit 3'
	says "not committing"
	session run --commit -- touch two
	session run -n gone --rm -- touch three
	same "$(ls)" two
	run -125 session exec gone true
	session exec failed test -e one
}

@test "changes that cannot be listed neither cost the status nor defeat --rm" {
	deep='mkdir "d" and chdir "d" for 1 .. 1200; exit 3'
	run -3 session run --rm -- perl -e "$deep"
	no_sessions
	run -3 session run -n s -- perl -e "$deep"
	says "kept 's'"
}

@test "bad flags are refused before anything starts" {
	run -125 session run --commit --rm -- true
	run -125 session run --timeout soon -- true
	says "'soon' is no timeout"
	run -125 session run -n ../up -- true
	run -125 session run -d
	run -125 session run --ro /no/such/path -- true
	says /no/such/path
	no_sessions
}

@test "without a command it starts the user's shell" {
	same "$(echo 'echo "$BASH"' | SHELL=/bin/bash session run)" /bin/bash
}

@test "a running session cannot be run twice" {
	start s 'echo ready; sleep infinity'
	run -125 session run -n s -- true
	says "'s' is running already"
	session exec s true
}

@test "pipes, files and closed streams behave as without session" {
	head -c 3000000 /dev/urandom >../data
	session run -- cat <../data >../copy
	cmp ../data ../copy
	same "$(echo piped | session run -- cat)" piped
	session run -- sh -c 'echo 1; echo 2 >&2; echo 3 >/dev/stdout' &>../both
	same "$(cat ../both)" $'1\n2\n3'
	session run -- cat <&-
	same "$(session run -- yes | head -1)" y
}

@test "input that the command does not read is left for the next one" {
	seq 3 >../list
	same "$({ session run -- sh -c 'read -r first'; cat; } <../list)" $'2\n3'
}

@test "output that cannot be written is an error" {
	run -125 sh -c 'session run -- echo text >/dev/full'
	says "No space left"
}

@test "signals to session reach the command" {
	start s 'trap "echo caught; exit 5" TERM; echo ready; while :; do sleep 0.05; done'
	kill -TERM "$!"
	ends_with 5 "$!"
	printed s caught
}

@test "nothing outlives the command" {
	sleeper=$(sleeper)
	session run -- sh -c "setsid $sleeper & until pgrep -x sleep; do :; done"
	gone "$sleeper"
}

@test "when session is killed the agent dies, the work stays, and no lock is left" {
	sleeper=$(sleeper)
	start s "echo work >file; echo ready; $sleeper"
	eventually alive "$sleeper"
	kill -KILL "$!"
	run -125 session wait s
	says "without a status"
	eventually gone "$sleeper"
	same "$(agent s 'cat file' 2>/dev/null)" work
}

@test "a project's path may hold any character, or lead through a symlink" {
	odd=$HOME/$'a:b,c\\d e=f"g\nh'
	mkdir "$odd"
	ln -s "$odd" ~/link
	cd ~/link
	echo old >file
	STORE=$HOME/'st:a,t\e x/session'
	XDG_STATE_HOME=${STORE%/*} session run --commit -- sh -c 'echo new >>file'
	same "$(cat "$odd/file")" $'old\nnew'
}

@test "what the freeze leaves out is named, with the ways to include it" {
	mkdir -p ~/.config/session big
	echo 'copy-limit = 64k' >~/.config/session/config.ini
	echo /big >.gitignore
	git_project
	head -c 1M /dev/urandom >big/data
	run -0 session run -- true
	# With reflinks there is nothing to copy, and so no limit.
	if ! cp --reflink=always big/data ../clone 2>/dev/null; then
		says "left out 'big'"
		says "--ro $PROJECT/big"
	fi
	session run --ro big -- test -s big/data
	no_sessions
}

@test "a project that holds a mount works" {
	mkdir mounted
	run -0 unshare -rm sh -c 'mount -t tmpfs none mounted && echo inner >mounted/file &&
		session run --rm --net none -- sh -c "echo more >>mounted/file; cat mounted/file"'
	same "${lines[0]} ${lines[1]}" "inner more"
}

@test "a commit that would remove a mount says so, and changes nothing" {
	mkdir mounted
	run -0 unshare -rm sh -c 'mount -t tmpfs none mounted && echo inner >mounted/file &&
		session run -n s --net none -- sh -c "rm -r mounted; touch new" &&
		! session commit s && [ ! -e new ] &&
		session discard -- mounted && session commit s && cat mounted/file new'
	says 'cannot remove a mount point'
	same "${lines[-1]}" inner
}

@test "a closed network stays closed when the session is entered again" {
	private_network
	interfaces='grep -c : /proc/net/dev; grep -c . /proc/net/route'
	closed=$(session run -n s --net none -- sh -c "$interfaces" || true)
	same "$(session exec s sh -c "$interfaces")" "$closed"
	same "$(session run -n s -- sh -c "$interfaces")" "$closed"
	[ "$(session run -n s --net public -- sh -c "$interfaces")" != "$closed" ]
}

@test "the user has a name, the system's settings resolve, and ssh starts" {
	run -0 inside 'set -e; id -un; id -gn; getent hosts localhost "$(hostname)"; cat /etc/os-release
		test "$(getent passwd "$(id -u)" | cut -d: -f6)" = "$HOME"
		test -z "$(find /etc/ssh -name "*conf*" -type f ! -user "$(id -u)")"
		ssh -G example.invalid'
}

@test "an entry of /etc that is a symlink into /run resolves" {
	run -0 unshare -rmn sh -ec 'mount -t tmpfs none /run; mount -t tmpfs none /etc/ssl
		echo linked >/run/real.cnf; ln -s ../../run/real.cnf /etc/ssl/openssl.cnf
		session run --net none -- cat /etc/ssl/openssl.cnf'
	same "$output" linked
}

@test "the agent can start a sandbox of its own" {
	run -0 inside 'unshare --user --map-root-user --pid --fork --net --mount-proc sh -c "echo \$\$"'
	same "$output" 1
}

@test "session runs inside a session" {
	need_nesting
	echo outer >file
	run -0 inside 'session run --net none --commit -- sh -c "echo inner >>file" 2>/dev/null; cat file' \
		--ro "$(command -v session)"
	says $'outer\ninner'
	same "$(cat file)" outer
}

@test "forbidden user namespaces get the cause and the fix" {
	run -125 unshare -r sh -c 'echo 0 >/proc/sys/user/max_user_namespaces; session run -- true'
	says "user.max_user_namespaces is 0"
	says "sysctl user.max_user_namespaces="
}

@test "whatever the agent leaves in a mount point's way, the session resumes safely" {
	mkdir -p ~/tools/bin ~/elsewhere
	echo tool >~/tools/bin/file
	agent s 'ln -s ~/elsewhere ~/tools'
	run -0 --separate-stderr session run -n s --ro ~/tools/bin --rw ~/elsewhere -- cat ~/tools/bin/file
	same "$output" tool
	same "$(ls ~/elsewhere)" ""
}

@test "--rw cannot open the project itself" {
	run -125 session run --rw . -- touch f
	says 'changes only at a commit'
	[ ! -e f ]
}

@test "config creates nothing, and lists the mounts that a run then has" {
	git init -q
	run -0 session config --json --profile claude
	[ ! -e "$STORE" ]
	listed=$(jq -r '.mounts[] | select(.kind | test("copy-on-write|frozen|writable")) | .path' <<<"$output")
	grep -qx /run/session/git <<<"$listed"
	grep -qx /run/login <<<"$listed"
	session run --rm --profile claude -- cut -d' ' -f5 /proc/self/mountinfo >~/mounted
	run -1 grep -vxFf ~/mounted <<<"$listed"
}

@test "allow refuses a session that has no network, and its hint gives it one" {
	session run -n s --net none -- true
	run -125 session allow s example.test
	says "its network is 'none'"
	says "'session run -n s --net allow --allow-host example.test'"
	session run -n s --net allow --allow-host example.test </dev/null
	run -0 session allow s other.test
	says 'may now connect'
}
