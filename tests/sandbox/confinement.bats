#!/usr/bin/env bats
# shellcheck disable=SC2016
# What an agent cannot reach. Each test first shows that its probe can succeed.

load ../lib/common
load ../lib/sandbox

@test "fakeroot gives files to root, as package builds do" {
	touch file
	same "$(inside 'fakeroot sh -c "install -o root -g 5 file copy && stat -c %u:%g copy"')" 0:5
}

@test "the home, other projects and /tmp are out of sight" {
	mkdir ~/.ssh ~/other
	for secret in ~/.ssh/key ~/other/file "$BATS_TEST_TMPDIR/file"; do
		echo secret >"$secret"
		run -0 inside "cat $secret" --ro "$secret"
		run -1 inside "cat $secret"
		says "No such file"
	done
}

@test "only --rw lets a write reach the host" {
	mkdir ~/shared
	inside 'touch ~/shared/allowed' --rw ~/shared
	run -1 inside 'touch ~/shared/refused' --ro ~/shared
	says "Read-only"
	same "$(ls ~/shared)" allowed
}

@test "every mount of the system is read-only, and none has devices or setuid programs" {
	run -0 inside 'cut -d" " -f5,6 /proc/self/mountinfo'
	writable=$(grep -v ' ro,' <<<"$output" | cut -d' ' -f1 | grep -v "^$HOME" | sort | xargs)
	same "$writable" "/dev/pts /dev/shm /proc /run /tmp /var/tmp"
	run -1 grep -v nosuid <<<"$output"
}

@test "a nested namespace cannot undo a mount" {
	mkdir ~/shared
	undo='unshare -rm sh -c "mount -o remount,bind,rw ~/shared; umount ~/shared; touch ~/shared/$1"'
	inside "set -- allowed; $undo" --rw ~/shared
	run -1 inside "set -- refused; $undo" --ro ~/shared
	same "$(ls ~/shared)" allowed
}

@test "/etc has only what programs need" {
	run -0 unshare -rm sh -ec 'mount -t tmpfs none /etc/ssl; mkdir /etc/ssl/certs /etc/ssl/private
		touch /etc/ssl/certs/public /etc/ssl/private/key
		session run --net none -- find /etc/ssl /etc/passwd /etc/shadow /etc/machine-id 2>/dev/null || true'
	says /etc/ssl/certs/public
	lacks private
	lacks shadow
	lacks machine-id
}

@test "the store stays hidden in a directory that is shown" {
	mkdir -p ~/.local/state
	echo visible >~/.local/state/beside
	ln -s .local ~/alias
	for flag in --ro --rw; do
		for dir in ~/.local ~/alias; do
			run -0 inside "cat $dir/state/beside; ls -A $dir/state/session" "$flag" "$dir"
			same "$output" visible
		done
	done
	run -1 inside 'touch ~/.local/state/session/file' --rw ~/.local
	run -125 inside true --ro "$STORE/projects"
	says "part of the store"
}

@test "a socket is hidden in a directory that is shown, unless it is named itself" {
	mkdir ~/s
	background probe listen ~/s/k >../listener
	eventually grep -q listening ../listener
	same "$(inside 'probe connect ~/s/k' --ro ~/s/k)" ok
	[[ $(inside 'probe connect ~/s/k' --ro ~/s) = E* ]]
	[[ $(inside 'probe connect ~/s/k' --rw ~/s) = E* ]]
}

# listen_at PATH: a socket of the host's.
listen_at() {
	background probe listen "$1" >"$1.out"
	eventually grep -q listening "$1.out"
}

@test "a socket or FIFO that is made after the start leads nowhere" {
	mkdir ~/shown ~/shared
	start s 'echo ready; sleep infinity' --ro ~/shown --rw ~/shared --ro "$PROBE"
	for dir in ~/shown ~/shared; do
		listen_at "$dir/socket"
		mkfifo "$dir/fifo"
	done
	exec 7<>~/shown/fifo 8<>~/shared/fifo
	same "$(session exec s probe connect ~/shared/socket)" ok
	same "$(session exec s probe connect ~/shown/socket)" ECONNREFUSED
	session exec s dd if=/dev/zero of="$HOME/shared/fifo" count=1 oflag=nonblock
	run -1 session exec s dd if=/dev/zero of="$HOME/shown/fifo" count=1 oflag=nonblock
	says "No such device"
}

@test "a system directory with mounts below it is whole, but for its sockets" {
	mkdir -p ../opt/app/{data,mounted} ../volume
	echo one >../opt/file
	echo two >../opt/app/data/file
	echo three >../volume/file
	ln -s app/data ../opt/link
	for socket in opt/socket opt/app/data/socket volume/socket; do
		listen_at "../$socket"
	done
	script='cat /opt/file /opt/link/file /opt/app/mounted/file
		for dir in . app/data app/mounted; do probe connect /opt/$dir/socket; done
		touch /opt/new /opt/app/new 2>/dev/null || echo sealed'
	with_opt='mount --bind ../opt /opt; mount --bind ../volume /opt/app/mounted; exec "$@"'
	same "$(unshare -rm sh -ec "$with_opt" - session run --net none --ro "$PROBE" -- sh -c "$script" | xargs)" \
		"one two three ENOENT ECONNREFUSED ECONNREFUSED sealed"
	same "$(unshare -rm sh -ec "$with_opt" - sh -c "$script" | xargs)" "one two three ok ok ok"
}

@test "so is one whose name has blanks, a newline and a backslash" {
	export ODD=$'a b\t\n\\040'
	mkdir -p "../opt/$ODD/mounted" ../volume
	echo whole >../volume/file
	with_opt='mount --bind ../opt /opt; mount --bind ../volume "/opt/$ODD/mounted"; exec "$@"'
	same "$(unshare -rm sh -ec "$with_opt" - session run --net none -- cat "/opt/$ODD/mounted/file")" whole
}

@test "the environment is allow-listed" {
	export MADE_UP_TOKEN=hunter2
	run -0 inside env --env MADE_UP_TOKEN
	says hunter2
	run inside 'env; cat /proc/[0-9]*/environ'
	says SESSION_NAME
	lacks hunter2
}

@test "no descriptor is inherited, and init's cannot be reached" {
	echo secret >../file
	same "$(sh -c 'cat <&7' 7<../file)" secret
	run -0 inside 'ls /proc/$$/fd; true' 7<../file
	same "$(xargs <<<"$output")" "0 1 2"
	run -0 inside 'readlink /proc/$$/fd/1'
	run -1 inside 'readlink /proc/1/fd/* /proc/1/root /proc/1/exe /proc/$PPID/fd/* /proc/$PPID/exe'
	same "$output" ""
}

@test "a file or directory on a standard stream cannot be reopened" {
	echo original >../input
	sh -c 'echo control >>/proc/self/fd/0' <../input
	inside 'echo agent >>/proc/self/fd/0; chmod 777 /proc/self/fd/0' <../input
	same "$(cat ../input)" $'original\ncontrol'
	[ "$(stat -c %a ../input)" != 777 ]
	sh -c 'cat /proc/self/fd/0/input' <..
	run ! inside 'cat /proc/self/fd/0/input' <..
	inside 'echo appended >/proc/self/fd/1' >>../input
	same "$(cat ../input)" $'original\ncontrol\nappended'
}

@test "the agent cannot reach session's own program through /proc" {
	mkdir ../bin
	cp "$(command -v session)" ../bin
	printf '#!/proc/self/exe --version\n' >trick
	chmod +x trick
	run -0 perl -e 'exec "./trick"'
	says perl
	run ../bin/session run -- ./trick
	lacks "session 0"
}

@test "the agent has no capabilities, and can gain none" {
	rights='grep -E "^(Cap(Prm|Eff|Bnd)|NoNewPrivs)" /proc/self/status | cut -f2 | xargs'
	none='0000000000000000 0000000000000000 0000000000000000 1'
	[ "$(unshare -r sh -c "$rights")" != "$none" ]
	same "$(inside "$rights")" "$none"
	same "$(unshare -r session run --net none -- sh -c "$rights")" "$none"
	start s 'echo ready; sleep infinity'
	same "$(session exec s sh -c "$rights")" "$none"
}

@test "typing into a terminal and the keyring are refused" {
	same "$(probe type) $(probe type-wide)" "EBADF EBADF"
	[ "$(probe keyring)" != EPERM ]
	same "$(inside 'probe type; probe type-wide; probe keyring' | xargs)" "EPERM EPERM EPERM"
}

@test "the host's processes cannot be seen or signalled" {
	sleeper=$(sleeper)
	# shellcheck disable=SC2086
	background $sleeper
	eventually alive "$sleeper"
	run -1 inside "pgrep -xf '$sleeper'"
	run -1 inside "kill -0 $!"
}

@test "a signal to the agent's process group stays inside" {
	script='trap "echo hit" USR1; "$@" sh -c "trap : USR1; kill -USR1 0"; echo finished'
	same "$(setsid -w bash -c "$script" bash env)" $'hit\nfinished'
	same "$(setsid -w bash -c "$script" bash session run --)" finished
}

@test "each session has its own namespaces" {
	links='cd /proc/self/ns; readlink user mnt pid ipc uts net'
	same "$(sh -c "$links")" "$(sh -c "$links")"
	run -0 inside "$links"
	same "${#lines[@]}" 6
	same "$(comm -12 <(sh -c "$links" | sort) <(sort <<<"$output"))" ""
}
