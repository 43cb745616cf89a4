#!/usr/bin/env bats
# What a commit does with each kind of file, when the project has not changed meanwhile.

load ../lib/common

@test "the project changes only at commit" {
	echo old >kept
	echo old >edited
	echo old >deleted
	before=$(snapshot)
	agent s 'echo new >edited; rm deleted; mkdir d; echo new >d/added'
	same "$(snapshot)" "$before"
	same "$(session status --porcelain)" $'A   d/added\nD   deleted\nM   edited'
	session commit
	same "$(cat kept edited d/added)" $'old\nnew\nnew'
	[ ! -e deleted ]
	same "$(session list)" ''
}

@test "random edits in a session, committed, equal the same edits made directly" {
	for seed in $(seq 25); do
		mkdir "$HOME/$seed" && cd "$HOME/$seed"
		scribble "base$seed" 60
		cp -a . "$HOME/direct$seed"
		before=$(snapshot)
		session run -n dropped -- scribble "other$seed" 40
		session run -n s -- scribble "edit$seed" 40
		session discard dropped
		same "$(snapshot)" "$before"
		(cd "$HOME/direct$seed" && scribble "edit$seed" 40)
		session commit s
		same "$(snapshot)" "$(snapshot "$HOME/direct$seed")"
		session undo
		same "$(snapshot)" "$before"
	done
}

@test "each of file, directory, symlink and nothing replaces each other" {
	make='make() { case $1 in f) echo $3 >$2;; d) mkdir $2; echo $3 >$2/$3;; l) ln -s $3 $2;; esac; }'
	each='for a in f d l n; do for b in f d l n; do'
	sh -c "$make; $each make \$a \$a\$b old; done; done"
	agent s "$make; $each rm -rf \$a\$b; make \$b \$a\$b new; done; done"
	mkdir "$HOME/expected"
	(cd "$HOME/expected" && sh -c "$make; $each make \$b \$a\$b new; done; done")
	session commit
	same "$(snapshot)" "$(snapshot "$HOME/expected")"
}

@test "a directory that is deleted and made again loses its old files, each shown" {
	mkdir -p d/sub
	echo 1 >d/a
	echo 2 >d/sub/b
	agent s 'rm -r d; mkdir d; echo other >d/c'
	same "$(session status --porcelain)" $'D   d/a\nA   d/c\nD   d/sub/b'
	session commit
	same "$(find d)" $'d\nd/c'
}

@test "a change of mode alone is shown and applied, and keeps the file's links" {
	mkdir d
	echo x >f
	ln f "$HOME/link"
	agent s 'chmod 755 f; chmod 700 d'
	run -0 session status
	says 'd/  (mode 755 -> 700)'
	says 'f  (mode 644 -> 755)'
	session commit
	same "$(stat -c %a d f "$HOME/link")" $'700\n755\n755'
}

@test "read-only, mode 000 and empty directories are applied, undone and discarded" {
	script='mkdir -p empty ro/sub none; echo x >ro/sub/f; echo y >none/f; chmod 000 none/f none; chmod 555 ro/sub ro'
	agent s "$script"
	session commit
	same "$(stat -c %a empty ro ro/sub none)" $'755\n555\n555\n0'
	same "$(cat ro/sub/f)" x
	same "$(agent look 'chmod 700 none none/f; cat none/f')" y
	session discard --purge look
	session undo
	same "$(ls -A)" ''
	session discard --purge s
	settle
	session gc
	same "$(find "$STORE/projects" -name none)" ''
}

@test "a FIFO, a socket and a setuid bit are skipped or stripped, and reported" {
	echo x >plain
	agent s 'mkfifo pipe; echo x >tool; chmod 4755 tool; chmod u+s plain
		python3 -c "import socket; socket.socket(socket.AF_UNIX).bind(\"sock\")"'
	run -0 session commit
	says 'pipe  (a FIFO)'
	says 'sock  (a socket)'
	says "setuid or setgid bit of 'tool'"
	says 'plain  (only a setuid or setgid bit)'
	same "$(stat -c '%n %a' -- *)" $'plain 644\ntool 755'
}

@test "any name works, and is quoted when shown" {
	names=($'new\nline' -dash $'\e[2Jescape' $'bad\xff' 'quo"te' $'bidi\u202e')
	session run -n s -- sh -c 'for name; do echo "$name" >"./$name"; done' sh "${names[@]}"
	run -0 session status
	says '"new\nline"'
	says '"\033[2Jescape"'
	says '"bad\377"'
	says '"bidi\342\200\256"'
	lacks $'\e'
	session commit
	for name in "${names[@]}"; do
		same "$(cat "./$name")" "$name"
	done
}

@test "paths past PATH_MAX are frozen, changed and committed" {
	down='import os, sys
for _ in range(30):
    os.makedirs("d" * 200, exist_ok=True)
    os.chdir("d" * 200)
exec(sys.argv[1])'
	python3 -c "$down" 'open("old", "w").write("old")'
	session run -n s -- python3 -c "$down" 'open("new", "w").write(open("old").read() + "er"); os.remove("old")'
	session commit
	same "$(python3 -c "$down" 'print(os.listdir(), open("new").read())')" "['new'] older"
}

@test "a huge sparse file stays sparse and exact" {
	truncate -s 1T big
	agent s 'truncate -s 1T other; echo end >>other; printf middle | dd of=other bs=1M seek=9999 conv=notrunc status=none'
	session commit
	same "$(stat -c %s other)" $((2 ** 40 + 4))
	(($(stat -c %b other) < 1000))
	same "$(dd if=other bs=1 skip=$((9999 << 20)) count=6 status=none)$(tail -c 4 other)" middleend
}

@test "a replaced file keeps its group, ACL and xattrs" {
	group=$(id -G | tr ' ' '\n' | tail -n 1)
	echo old >f
	echo old >plain
	chgrp "$group" f
	setfacl -m u:4242:rw f
	setfattr -n user.note -v kept f
	setfacl -d -m u:4343:r .
	before=$(getfacl -n f plain && getfattr -d f)
	agent s 'echo new >f; echo new >plain; echo new >added'
	session commit
	same "$(cat f)" new
	same "$(getfacl -n f plain && getfattr -d f)" "$before"
	getfacl -n added | grep -q user:4343
}

@test "no overlay attribute reaches the project" {
	mkdir d
	echo old >f
	agent s 'rmdir d; mkdir d; echo x >d/x; echo new >f'
	session commit
	same "$(getfattr -R -d .)" ''
}

@test "a dry run shows the plan and changes nothing" {
	seq 9 >f
	agent s 'sed -i s/1/one/ f; echo x >new'
	sed -i s/9/nine/ f
	before=$(snapshot)
	run -0 session commit --dry-run
	same "$output" $'  M f  (merged)\n  A new'
	same "$(snapshot)" "$before"
}

@test "no summary hides a few deletions among many additions" {
	for n in 1 2 3 4 5; do echo "old $n" >"old$n"; done
	agent s 'rm old*; for n in $(seq 200); do echo $n >new$n; done'
	run -0 session status
	says '200 added, 5 deleted'
	same "$(grep -c ' D old' <<<"$output")" 5
	run -0 session commit
	says '200 added, 5 deleted'
}

@test "20,000 files are committed in bounded memory" {
	agent s 'for d in $(seq 100); do mkdir $d; seq 200 | (cd $d && split -l 1 -a 3); done'
	peak=$(peak_megabytes session commit)
	same "$(find . -type f | wc -l)" 20000
	((peak < 128))
}

@test "a path may be given through a symlink to the project" {
	ln -s "$PROJECT" "$HOME/shortcut"
	agent s 'touch one two'
	session commit s -- "$HOME/shortcut/one"
	same "$(echo *)" one
}

@test "a commit says so if a signal comes too late to cancel it" {
	agent s 'echo agent >a; echo agent >b'
	session commit s
	session undo
	last=$(fault list 1 -- session commit s | grep -nF "$PROJECT" | tail -1 | cut -d: -f1)
	session undo
	run fault run "$last" "pkill -TERM -P \$PPID -x session" -- session commit s
	says 'too late to cancel'
	same "$(cat a b)" $'agent\nagent'
}
