#!/usr/bin/env bats
# Limits without a cgroup. Every hog here ends by itself; tests/kernels/runaways has the real ones.
# shellcheck disable=SC2016

load ../lib/common
load ../lib/sandbox
load ../lib/screen

# hog MEGABYTES: a command that holds that much memory until it is killed.
hog() {
	echo "/usr/bin/python3 -c 'import time; held = b\"x\" * ($1 << 20); time.sleep(60)'"
}

configure() {
	mkdir -p ~/.config/session
	printf '%s\n' "$@" >~/.config/session/config.ini
}

# is_stopped PATTERN: about the command line of a shell.
is_stopped() {
	[[ $(ps -o state= -p "$(pgrep -u "$(id -u)" -nf "^sh -c.*$1")") == T ]]
}

@test "by default the scratch directories and the processes are bounded, and the agent dies first" {
	run -0 inside 'stat -f -c "%b %S %c" /tmp /var/tmp /run /dev/shm | uniq; cat /proc/self/oom_score_adj
		cat /proc/1/oom_score_adj; bash -c "ulimit -Hu"'
	read -r blocks size inodes <<<"${lines[0]}"
	((blocks * size <= $(getconf _PHYS_PAGES) * $(getconf PAGESIZE) / 4 + size && inodes > 0))
	same "${lines[1]}" 1000
	((lines[2] >= 900))
	((lines[3] <= $(</proc/sys/kernel/pid_max) / 8 + 4))
}

@test "a hog past --memory is killed, the agent goes on, and the end says so" {
	run -0 inside "$(hog 200); echo hog=\$?" --memory 100M
	says hog=137
	says "hit its limit 'memory = 100 MB', and 'python3' was killed at"
}

@test "pages that forks share count once against --memory" {
	run -0 inside '/usr/bin/python3 -c "
import os, time
held = b\"x\" * (50 << 20)
os.fork(); os.fork(); time.sleep(0.5)"' --memory 100M
	lacks limit
}

@test "files in /tmp get half of --memory" {
	run -1 inside 'head -c 20M /dev/zero >/tmp/a && echo fits; head -c 20M /dev/zero >/dev/shm/b' --memory 64M
	says fits
	says 'No space left'
}

@test "a nested sandbox's tmpfs counts against --memory" {
	script='unshare -rm sh -c "mount -t tmpfs own /tmp; head -c 150M /dev/zero >/tmp/big; sleep 60"; echo nested=$?'
	run -0 inside "$script" --memory 100M
	says nested=137
}

@test "--pids makes a fork fail, and the end says so" {
	script='for i in $(seq 20); do sleep 60 & echo started $i; done'
	run -0 inside "$script" --pids 30
	lacks limit
	run -2 inside "$script" --pids 10
	says 'started 9'
	lacks 'started 10'
	says "hit its limit 'pids = 10'"
}

# The default is half of the user's own limit, so this bomb is a small one. It is bounded too.
@test "by default a runaway's process group is killed, and the agent goes on" {
	limit=$((($(ps -Lu "$(id -u)" | wc -l) + 300) * 2))
	run -0 prlimit --nproc="$limit" session run --rm --net none -- sh -c \
		"setsid -w sh -c 'for i in \$(seq $((limit * 15 / 32))); do sleep 60 & done; wait'; echo bomb=\$?"
	says bomb=137
	says 'the runaways were killed'
}

@test "--cpus confines a session to whole processors, and a part of one is refused" {
	run -0 inside 'nproc; taskset -p ffff $$ >/dev/null; until [ $(nproc) = 1 ]; do sleep 0.1; done' --cpus 1
	same "${lines[0]}" 1
	run -125 inside 'echo ran' --cpus 1.5
	says "cannot keep the limit 'cpus = 1.5'"
	says "'--cpus 1'"
	no_sessions
}

@test "a session past --disk is paused, and goes on once a guest has made room" {
	start s 'echo work >work; echo ready; fallocate -l 12M big; while [ -e big ]; do sleep 0.1; done' \
		--disk 8M
	supervisor=$!
	eventually printed s "paused 's': it has"
	eventually is_stopped 'while . -e big'
	eventually printed s "'session exec s sh' lets you delete files"
	session exec s sh <<<'rm big'
	ends_with 0 "$supervisor"
	printed s "there is room again"
	printed s "hit its limit 'disk = 8"
	session commit s
	same "$(cat work)" work
}

@test "a paused session can be stopped, signalled and committed, and its limit stays with it" {
	start s 'echo ready; fallocate -l 3M big; sleep 60' --disk 2M
	supervisor=$!
	eventually printed s "'session stop s' ends it"
	session commit s
	session stop s
	ends_with 143 "$supervisor"
	same "$(stat -c %s big)" $((3 << 20))

	start s 'echo ready; fallocate -l 4M bigger; sleep 60; : bigger'
	supervisor=$!
	eventually is_stopped ': bigger'
	kill "$supervisor"
	ends_with 143 "$supervisor"
}

@test "what sudo writes counts against --disk, and its commands are logged" {
	start s 'echo ready; sudo sh -c "head -c 12M /dev/zero >/usr/big; sleep 60"' --disk 8M
	eventually printed s "paused 's'"
	session stop s
	session log s --commands | grep -F '$ head -c 12M /dev/zero'
}

@test "during a pause the terminal is the user's, and Ctrl-C ends the command" {
	screen_start "session run -n s --keep --disk 2M -- sh -c 'head -c 3M /dev/zero >big; sleep 60'"
	screen_shows "paused 's'"
	screen_keys C-c
	screen_shows 'ended: 130'
}

@test "by default a session is paused before it fills a disk" {
	mkdir ~/small
	cat >~/scene <<-'EOF'
		mount -t tmpfs -o size=40M small ~/small
		head -c 5M /dev/zero >~/small/users
		exec unshare --map-user=1000 --map-group=1000 session run -n s --net none --rw ~/small -- sh -c \
			"head -c 32M /dev/zero >~/small/agents; while [ -e ~/small/users ]; do sleep 0.1; done"
	EOF
	background unshare -rm sh ~/scene &>"$BATS_TEST_TMPDIR/s.out"
	supervisor=$!
	eventually printed s "paused 's': a disk that it writes to is nearly full"
	eventually is_stopped small/agents
	rm "/proc/$supervisor/root$HOME/small/users"
	ends_with 0 "$supervisor"
	printed s "'s' was paused, since a disk was nearly full"
}

@test "an allocation that would fill a disk fails at once, and takes nothing" {
	mkdir ~/small
	unshare -rm sh -c 'mount -t tmpfs small ~/small && setfattr -n user.probe ~/small' ||
		skip 'before Linux 6.6, a tmpfs cannot hold the store'
	cat >~/scene <<-'EOF'
		mount -t tmpfs -o size=40M small ~/small
		XDG_STATE_HOME=~/small exec unshare --map-user=1000 --map-group=1000 session run --net none -- sh -c '
			fallocate -l 39M big || echo "refused, with $(stat -c %b big) blocks"
			fallocate -l 25M big && fallocate -l 30M big && echo grown
			fallocate -o 30M -l 9M big || echo refused again
			fallocate -p -l 30M big && fallocate -l 100M /tmp/big && echo others'
	EOF
	run -0 unshare -rm sh ~/scene
	says 'No space left on device'
	says 'refused, with 0 blocks'
	says grown
	says 'refused again'
	says others
}

@test "allocations at the same moment cannot fill a disk together" {
	mkdir ~/small
	cat >many.py <<-'EOF'
		import os, threading
		def allocate(file):
		    together.wait()
		    try:
		        os.posix_fallocate(file, 0, 90 << 20)
		    except OSError:
		        pass
		for attempt in range(3):
		    together = threading.Barrier(4)
		    files = [os.open(str(i), os.O_RDWR | os.O_CREAT) for i in range(4)]
		    threads = [threading.Thread(target=allocate, args=[file]) for file in files]
		    [thread.start() for thread in threads]
		    [thread.join() for thread in threads]
		    print("taken:", sum(os.fstat(file).st_blocks for file in files) >> 11)
		    [os.ftruncate(file, 0) for file in files]
	EOF
	cat >~/scene <<-'EOF'
		mount -t tmpfs -o size=182M small ~/small
		exec unshare --map-user=1000 --map-group=1000 session run --net none --timeout 30s --rw ~/small -- \
			env -C ~/small python3 "$PWD/many.py"
	EOF
	run -0 --separate-stderr unshare -rm sh ~/scene
	same "$(xargs <<<"$output")" 'taken: 90 taken: 90 taken: 90'
}

@test "a limit that is wrong, or cannot be kept, is refused" {
	for option in memory=lots memory=512 cpus=0 cpus=nan pids=-1 pids=0 disk=1; do
		run -125 inside 'echo ran' "--$option"
		says "--${option%=*}: '${option#*=}' is"
	done
	configure 'disk = 1G'
	run -125 session run --direct -- true
	says "'--disk none' lifts the limit"
	session run --direct --disk none -- true
}

@test "a project can tighten limits, but not loosen them" {
	configure 'memory = 1G' 'disk = 1G' 'cpus = 1'
	printf '%s\n' 'memory = 2G' 'disk = 500M' 'cpus = none' 'pids = 4000000' >.session.ini
	run -0 --separate-stderr session config --json
	same "$(jq -c '[.settings[] | select(.ignored).key]' <<<"$output")" '["memory","cpus","pids"]'
	same "$(jq -c '.limits | [.memory, .disk.limit, .cpus.mechanism, .pids.mechanism]' <<<"$output")" \
		'[{"limit":"1.0 GB","mechanism":"watchdog"},"500 MB","affinity","rlimit"]'
}

@test "doctor and config say what keeps each limit" {
	run -0 session doctor
	says '--memory is kept by the watchdog'
	run -0 session config
	[[ $output =~ disk\ +none\ +'# the session is paused' ]]
	[[ $output =~ pids\ +[0-9]+\ +'# kept by RLIMIT_NPROC' ]]
}
