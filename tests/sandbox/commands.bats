#!/usr/bin/env bats
# The command log, and the programs that a session may not run.
# shellcheck disable=SC2016

load ../lib/common
load ../lib/sandbox

# commands NAME: the log without its times.
commands() {
	session log "$1" --commands | cut -d ' ' -f 3-
}

is_logged() {
	commands "$1" | grep -qF -- "$2"
}

configure() {
	mkdir -p ~/.config/session
	printf '%s\n' "$@" >~/.config/session/config.ini
}

@test "the log has each program that ran, with its directory and arguments, and no miss on PATH" {
	mkdir sub
	echo 'cd sub; PATH=/nowhere:/tmp:/usr/bin env true "two words" ""; cd /tmp; ls; nothing || :' >script
	session run -n s -- sh script
	session exec s -- true again
	same "$(commands s)" ". \$ sh script
sub \$ env true 'two words' ''
sub \$ true 'two words' ''
/tmp \$ ls
. \$ true again"
	run -0 session log s --commands --json
	same "$(jq -c '[.outcome, .directory, .program, .arguments, .truncated]' <<<"${lines[2]}")" \
		"[\"started\",\"$PROJECT/sub\",\"/usr/bin/true\",[\"true\",\"two words\",\"\"],false]"
	(($(jq .time_ms <<<"${lines[2]}") / 1000 > $(date +%s) - 600))
	run -2 session log s --commands --network
}

@test "a program cannot hide behind another name, a descriptor or escape codes" {
	cat >script.py <<-'EOF'
		import os, subprocess
		subprocess.run(["innocent", "renamed"], executable="/usr/bin/true")
		subprocess.run(["true", "a\nb\033[2J"])
		fd = os.open("/usr/bin/true", os.O_RDONLY)
		subprocess.run([f"/proc/self/fd/{fd}", "by-link"], pass_fds=[fd])
		os.execve(fd, ["true", "by-descriptor"], {})
	EOF
	session run -n s -- /usr/bin/python3 script.py
	run -0 commands s
	says '/usr/bin/true renamed'
	says 'by-link'
	says 'true by-descriptor'
	lacks $'\033'
	same "${#lines[@]}" 5
}

@test "what a 32-bit program starts is on record, and can be denied" {
	[ "$(uname -m)" = x86_64 ] || skip 'the program is written for x86'
	cc -x c -m32 -nostdlib -static -o narrow - <<-'EOF'
		char *argv[] = { "/usr/bin/id", "-u", 0 };
		void _start(void) {
			int result;
			__asm__ volatile("int $0x80" : "=a"(result) : "a"(11), "b"(argv[0]), "c"(argv), "d"(0));
			__asm__ volatile("int $0x80" : : "a"(1), "b"(-result));
		}
	EOF
	agent s ./narrow
	is_logged s '$ /usr/bin/id -u'
	configure 'deny-program = id'
	run -13 agent s ./narrow
}

@test "secrets are masked before they reach the disk" {
	session run -n s --env MY_TOKEN=opensesame -- sh -c \
		'env true "is $MY_TOKEN" --password hunter$((2)) https://me:hunter$((2))@example.com/'
	is_logged s "true 'is ***' --password '***' 'https://***@example.com/'"
	session run -n s --env MY_TOKEN=opensesame -- sh -c \
		'mkdir $MY_TOKEN; cd $MY_TOKEN; cp /bin/true .; n=hunter$((2))later; export DB_PASSWORD=$n; $PWD/true $n'
	is_logged s "*** \$ '$PROJECT/***/true' '***'"
	session run -n s -- sh -c 'export BIG=$(seq 20000); env A_TOKEN=hunter$((2))given true hunter$((2))given
		env -i BIG="$BIG" sh -c "export Z_TOKEN=hunter\$((2))behind; /bin/true \$Z_TOKEN"'
	is_logged s "env 'A_TOKEN=***' true '***'"
	run -1 grep -E 'opensesame|hunter2' "$STORE"/projects/*/sessions/s/commands.log
}

@test "no process in the sandbox can reach the log" {
	run -0 agent s 'ls -l /proc/[0-9]*/fd 2>&1 || :'
	says /dev/null
	lacks commands.log
	is_logged s 'ls -l'
}

@test "log --commands --follow shows a program while the session runs" {
	start s 'echo ready; while [ ! -e go ]; do sleep 0.1; done; env true last'
	background session log s --commands -f >"$BATS_TEST_TMPDIR/follow.out"
	follower=$!
	eventually printed follow 'sleep 0.1'
	session exec s -- touch go
	ends_with 0 "$follower"
	printed follow 'true last'
}

@test "an entry and the log are bounded, and say so" {
	agent s 'env true $(seq 100000)'
	run -0 session log s --commands --json
	same "$(jq -c '[.truncated, (.arguments | join(" ") | length <= 16384)]' <<<"${lines[-1]}")" '[true,true]'

	log=$(echo "$STORE"/projects/*/sessions/s/commands.log)
	truncate -s $((64 * 1024 * 1024 - 10)) "$log"
	echo >>"$log"
	agent s 'env true first'
	yes "$(printf '%04000d' 0)" | head -n 6000 >>"$log"
	agent s 'env true second'
	# This frees what xfs has reserved beyond the end.
	truncate -s +0 "$log"
	(($(du -m "$log" | cut -f 1) <= 20))
	run -0 commands s
	says 'true 1 2 3'
	says '(the log is full: of the rest, it keeps the last 16 MB)'
	same "${lines[-1]}" '. $ true second'
}

@test "the user can turn the log off, which it records, and a project cannot" {
	echo 'command-log = no' >.session.ini
	agent s 'env true first'
	configure 'command-log = no'
	agent s 'env true second'
	run -0 commands s
	says 'true first'
	lacks second
	says '(the programs of this run are not on record)'
}

@test "deny-program makes a program unavailable, wherever it is and through symlinks" {
	cp /usr/bin/id tool
	ln -s /usr/bin/id alias
	agent s 'id; ./tool; ./alias'

	echo 'deny-program = id tool' >.session.ini
	for program in id ./tool ./alias; do
		run -126 agent s "$program"
		says 'Permission denied'
	done
	run -126 session run -n s -- id -u
	says "the setting 'deny-program' names it"
	is_logged s '(denied) id -u'
	is_logged s '(denied) ./alias'

	configure 'command-log = no' 'directory-renames = no'
	run -126 agent s id
	configure 'deny-program = /usr/bin/id'
	run -125 agent s id
	says 'is not the plain name of a program'
}

@test "inside another sandbox the log says that it sees nothing, and deny-program is refused" {
	need_nesting
	run -0 inside 'mkdir ~/inner && cd ~/inner && session run --net none -n s -- env true &&
		session log s --commands && echo "deny-program = id" >.session.ini &&
		! session run --net none -n s -- id'
	says '(the programs of this run are not on record)'
	says "cannot keep 'deny-program'"
}

@test "a fast timer never keeps a program from starting" {
	cc -x c -D_GNU_SOURCE -o chain - <<-'EOF'
		#include <errno.h>
		#include <signal.h>
		#include <unistd.h>
		static void ignore(int number) {}
		int main(void) {
			char *argv[] = { "nothing", NULL };
			sigaction(SIGALRM, &(struct sigaction){ .sa_handler = ignore }, NULL);
			ualarm(100, 100);
			for (int i = 0; i < 500; i++)
				if ((execv("/nothing", argv), errno != ENOENT) ||
				    (execve("/nothing", argv, argv), errno != ENOENT) ||
				    (execveat(0, "/nothing", argv, argv, 0), errno != ENOENT) ||
				    (execvp("/nothing", argv), errno != ENOENT) ||
				    (execl("/nothing", "nothing", NULL), errno != ENOENT) ||
				    (execlp("/nothing", "nothing", NULL), errno != ENOENT))
					return errno;
			ualarm(0, 0);
			return execle("/bin/sh", "sh", "-c", "echo $A", NULL, (char *[]){ "A=started", NULL });
		}
	EOF
	same "$(inside ./chain)" started
}
