#!/usr/bin/env bats
# shellcheck disable=SC2016
# Overlayfs cannot rename a directory that the base has, so init makes it movable first.

load ../lib/common
load ../lib/sandbox

setup() {
	scratch_home
	mkdir -p dir/sub/empty dir/locked other
	echo one >dir/file
	echo two >dir/locked/file
	echo three >other/file
	ln -s ../file dir/sub/link
	touch -d 2001-02-03 dir/file dir/sub
	chmod 555 dir/locked
}

@test "a directory of the base can be renamed, and arrives whole" {
	list='find . -printf "%p %y %m %l %TY\n" | sort; cat file locked/file'
	run -0 --separate-stderr inside "probe rename dir/ \"\$PWD/other/new\"; ls -A; cd other/new; $list"
	same "$output" "ok"$'\nother\n'"$(cd dir && sh -c "$list")"
}

@test "the setting turns it off" {
	mkdir -p ~/.config/session
	echo 'directory-renames = no' >~/.config/session/config.ini
	same "$(inside 'probe rename dir new')" EXDEV
}

@test "git mv works, and the rename is committed" {
	git_project
	session run --commit -- git mv other new
	same "$(cat new/file)" three
	[ ! -e other ]
}

@test "two directories can be exchanged" {
	same "$(inside 'probe exchange dir other; cat dir/file other/file' | xargs)" "ok three one"
}

@test "a rename that fails changes nothing" {
	run -0 session run --ro "$PROBE" -- sh -c \
		'probe rename dir other; probe rename dir missing/new; probe rename missing new'
	same "$(xargs <<<"$output")" "ENOTEMPTY ENOENT ENOENT"
	no_sessions
}

@test "a refused rename gives the error that it gives outside, and the directory stays the same one" {
	mkdir -m 555 sealed
	cat >refusals <<-'E'
		cd dir
		for target in ../other ../other/file sub/new . .. ../sealed/new "../$(printf %0300d 0)"; do
			probe rename ../dir "$target"
		done
		probe rename ../dir ../dir
		probe rename locked ../new
		probe rename sub/. ../new
		probe exchange ../dir ../missing
		probe exchange ../dir sub
		probe exchange sub ../dir
		probe rename-new ../dir ../sealed
		ls -A . ..
		echo still here >new && cat new
	E
	run -0 --separate-stderr inside 'sh refusals'
	says 'still here'
	# For a target that is not empty, POSIX allows either error, and xfs gives the other one.
	same "$output" "$(sh refusals | sed 1s/EEXIST/ENOTEMPTY/)"
}

@test "a directory can replace an empty one, and may hold one that its owner cannot read" {
	mkdir empty
	session run -n s --net none -- chmod 0 dir/sub
	session checkpoint s sealed
	run -0 session run -n s --net none --ro "$PROBE" -- sh -c \
		'probe rename dir empty; stat -c %a empty/sub; chmod 700 empty/sub; cat empty/sub/link'
	same "$(head -3 <<<"$output" | xargs)" "ok 0 one"
}

@test "a directory is renamed while a process writes in it, and no line is lost" {
	(cd dir && seq 300 | xargs touch)
	cat >busy <<-'E'
		(n=0; while echo $n >>dir/log; do n=$((n + 1)); echo $n >/tmp/lines; true >dir/new$n; done) 2>/dev/null &
		until [ -e dir/new9 ]; do sleep 0.01; done
		probe rename dir moved
		wait
		seq 0 $(($(cat /tmp/lines) - 1)) | cmp - moved/log && ls -A
	E
	same "$(inside 'sh busy' | xargs)" "ok busy moved other"
}

@test "a fast timer never makes a rename fail" {
	cat >timer.py <<-'E'
		import os, signal
		signal.signal(signal.SIGALRM, lambda *_: None)
		signal.setitimer(signal.ITIMER_REAL, 0.001, 0.001)
		for _ in range(5000):
		    for old, new in ("dir", "new"), ("new/file", "new/x"), ("new/x", "new/file"), ("new", "dir"):
		        os.rename(old, new)
		signal.setitimer(signal.ITIMER_REAL, 0)
	E
	same "$(inside 'python3 timer.py && cat dir/file')" one
}

@test "a static program renames a directory too" {
	cc -static -x c -o static - <<<'#include <stdio.h>
		int main(void) { return rename("dir", "new"); }'
	same "$(inside './static && cat new/file')" one
}

@test "programs with a sanitizer, and 32-bit ones, start without a complaint" {
	echo 'int main(void) { return 0; }' >main.c
	cc -fsanitize=address -o shared main.c
	cc -fsanitize=address -static-libasan -o static main.c
	echo 'void _start(void) { __asm__("int $0x80" : : "a"(1), "b"(0)); }' >start.c
	[ "$(uname -m)" != x86_64 ] || cc -m32 -nostdlib -pie -fPIE -o narrow start.c
	same "$(inside './shared && ./static && { [ ! -e narrow ] || ./narrow; } && echo fine' 2>&1 | head -1)" fine
}

@test "checkpoints succeed while directories are being renamed" {
	start s 'echo ready; mkdir a; while :; do mv a b; mv b a; done'
	for label in one two three four five; do
		session checkpoint s "$label"
	done
	session stop s
}

@test "a traced process can rename a directory, and its tracer sees no stop" {
	same "$(inside 'strace -o log -e trace=none probe rename dir new; cat log' | xargs)" \
		"ok +++ exited with 0 +++"
}

@test "a directory that holds a mount is left as it is" {
	run -0 --separate-stderr inside 'unshare -rm sh -c "mount -t tmpfs none dir/sub/empty
		cd dir/locked; probe rename ../../dir ../../new; cat file"; ls -A'
	same "$(xargs <<<"$output")" "EXDEV two dir other"
}

@test "the helper can do nothing that the agent cannot" {
	mkdir -p ~/shown/dir
	same "$(inside 'probe rename ~/shown/dir ~/shown/new' --ro ~/shown)" EROFS
	same "$(inside 'chmod 555 .; probe rename dir new; chmod 755 .; ls' | xargs)" "EACCES dir other"
}

@test "it works in the agent's own sandbox" {
	same "$(inside 'unshare -rm sh -c "mount --bind . /tmp; probe rename /tmp/dir /tmp/new"; ls' | xargs)" "ok new other"
}

@test "under another program's listener, sessions run without it and doctor says so" {
	same "$(probe watched session run --net none --ro "$PROBE" -- probe rename dir new)" EXDEV
	run -0 probe watched session doctor
	says "warning  directory renames"
}
