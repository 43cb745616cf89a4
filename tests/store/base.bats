#!/usr/bin/env bats
# A session sees the project as it was, from a base that sessions share.

# shellcheck disable=SC2154 # bats sets $stderr

load ../lib/common

copies_of() {
	settle
	find "$STORE" -type f -name "$1" | wc -l
}

limit_copies() {
	if cp --reflink=always "$HOME/.gitconfig" "$HOME/probe" 2>/dev/null; then
		skip 'with reflinks nothing is too large'
	fi
	mkdir -p "$HOME/.config/session"
	printf '[session]\ncopy-limit = 100k\n' >"$HOME/.config/session/config.ini"
}

# What a new session sees is the project, with every file's time.
sees_project() {
	local look='find . -printf "%p %y %m %l\n" -type f -printf "%p %T@\n" -exec cksum {} + | sort'

	same "$(session run --rm -- sh -c "$look")" "$(sh -c "$look")"
}

@test "a running and a resumed session see no edit, deletion, switch or prune" {
	echo old | tee edited saved >deleted
	git_project
	git checkout -qb topic
	git commit -q --allow-empty -m 'on topic'
	look='cat edited saved deleted; ls; git log --format=%s; git branch --show-current; git fsck'
	mkfifo "$HOME/in"
	background session run -n s -- sh <>"$HOME/in"
	eventually session status s
	before=$(session exec s sh -c "$look")
	git checkout -q main
	git branch -qD topic
	echo new >edited
	sed -i s/old/new/ saved
	rm deleted
	echo new >added
	git reflog expire --expire=now --all
	git gc -q --prune=now
	same "$(session exec s sh -c "$look")" "$before"
	session stop s
	session run --rm -- true
	settle
	session gc
	same "$(agent s "$look")" "$before"
}

@test "a session sees no later write in an ignored directory" {
	echo build/ >.gitignore
	mkdir build
	echo old >build/db
	git_project
	agent s true
	echo new >>build/db
	same "$(agent s 'cat build/db')" old
}

@test "a further session copies nothing, and after an edit only that" {
	echo 1 >still
	echo 1 >moving
	agent a true
	agent b true
	same "$(copies_of still) $(copies_of moving)" '1 1'
	echo 2 >moving
	same "$(agent c 'cat moving') $(agent a 'cat moving')" '2 1'
	same "$(copies_of still) $(copies_of moving)" '1 2'
}

@test "each new session sees the project exactly, through many freezes and folds" {
	scribble start 80
	for seed in $(seq 30); do
		scribble "$seed" 6
		sees_project
	done
	settle
	(($(find "$STORE"/projects/*/layers -mindepth 1 -maxdepth 1 -type d | wc -l) <= 8))
}

@test "a wide directory is frozen exactly, whatever its width" {
	for width in 63 64 65 128 1000; do
		mkdir -p "$width"/{a,z}
		seq $((width - 2)) | split -l 1 -a 3 - "$width/f"
		chmod a-w "$width"
	done
	sees_project
	chmod u+w ./*
	rm -r ./*/faab ./*/z
	echo changed >1000/fbaa
	sees_project
}

@test "an edit that keeps size and time is seen" {
	echo a >f
	touch -r f "$HOME/stamp"
	session run --rm -- true
	echo b >f
	touch -r "$HOME/stamp" f
	same "$(session run --rm -- cat f)" b
}

@test "git's objects are linked, and nothing else is" {
	printf 'node_modules/\nbuild/\n' >.gitignore
	mkdir node_modules build
	echo x | tee node_modules/package build/output >source
	git_project
	agent s true
	same "$(find . -type f -links +1 ! -path './.git/objects/*')" ''
	same "$(find .git/objects -type f -links 1)" ''
}

@test "a package that the host patches changes no session or checkpoint, and a commit merges" {
	echo node_modules/ >.gitignore
	mkdir node_modules
	seq 9 >node_modules/package
	git_project
	agent s true
	agent other true
	same "$(copies_of package)" 1
	session checkpoint s before
	echo user >>node_modules/package
	chmod +x node_modules/package
	session rollback s before
	same "$(agent s 'tail -n 1 node_modules/package; find node_modules -type f -executable')" 9
	same "$(agent later 'tail -n 1 node_modules/package')" user
	agent s 'sed -i s/1/agent/ node_modules/package'
	session commit s --ignored
	same "$(xargs <node_modules/package)" 'agent 2 3 4 5 6 7 8 9 user'
}

@test "of the files at the top of a git directory, only git's own are frozen" {
	git_project
	git init -q nested
	git -C nested commit -q --allow-empty -m start
	echo https://user:token@example.com | tee {.,nested}/.git/creds >nested/creds
	same "$(agent s 'find . -name creds; git log --format=%s; git -C nested log --format=%s' | xargs)" \
		'./nested/creds start start'
}

@test "packages are copied whatever their size" {
	limit_copies
	printf 'node_modules/\ndata/\n' >.gitignore
	mkdir -p node_modules/.cache data
	head -c 200000 /dev/zero | tee node_modules/.cache/big >data/big
	git_project
	same "$(session run --rm -- find . -name big)" ./node_modules/.cache/big
}

@test "a sparse file counts against the copy limit by its data" {
	limit_copies
	printf 'holes/\nfull/\n' >.gitignore
	mkdir holes full
	echo x >holes/disk
	head -c 200000 /dev/urandom >full/disk
	truncate -s 1G holes/disk full/disk
	git_project
	run -0 --separate-stderr session run --rm -- ls
	same "$output" holes
	[[ $stderr == *"left out 'full'"* ]]
}

@test "a tracked file does not take an ignored directory past the copy limit" {
	limit_copies
	printf 'data/\nlogs/*\n' >.gitignore
	mkdir -p data/{a,b} logs
	touch {data,data/a,logs}/.gitkeep
	git_project
	git add -f {data,data/a,logs}/.gitkeep
	git commit -qm keep
	head -c 60000 /dev/zero | tee data/{a,b}/big logs/one >logs/two
	for _ in first again; do
		run -0 --separate-stderr session run --rm -- sh -c 'find data logs -type f | sort; git status -s'
		same "$(xargs <<<"$output")" 'data/.gitkeep data/a/.gitkeep logs/.gitkeep'
		[[ $stderr == *"ignored files in 'data'"*"ignored files in 'logs'"* ]]
	done
	rm data/a/big logs/two
	run -0 session run --rm -- ls data/b/big logs/one
	lacks 'left out'
}

@test "an ignored directory that is too large is left out, with word of it" {
	limit_copies
	mkdir target data
	echo target/ >.gitignore
	head -c 200000 /dev/zero | tee target/big >data/big
	git_project
	for _ in first again; do
		run -0 --separate-stderr session run --rm -- ls
		same "$output" data
		[[ $stderr == *target*include* ]]
	done
	mkdir target/deep
	mv target/big target/deep
	session run --rm -- true
	mv target/deep/big "$HOME"
	same "$(session run --rm -- ls | xargs)" 'data target'
	mv "$HOME/big" target
	echo 'include = target' >>"$HOME/.config/session/config.ini"
	same "$(session run --rm -- ls | xargs)" 'data target'
}

@test "a hundred sessions that start at once share one base, and cost little" {
	scribble start 200 mild
	echo x >marker
	git_project
	for n in $(seq 100); do
		background session run -n "s$n" -- true
	done
	for pid in "${STARTED[@]}"; do wait "$pid"; done
	same "$(copies_of marker)" 1
	same "$(session list | wc -l)" 101
	(($(du -sk "$STORE" | cut -f 1) / 100 < 256))
}

@test "gc reclaims what nothing needs, and then the whole project" {
	echo 1 >f
	agent old true
	echo 2 >f
	agent new true
	session discard --purge new
	settle
	session gc
	same "$(agent old 'cat f')" 1
	session discard --purge old
	settle
	session gc
	same "$(ls "$STORE/projects")" ''
}

@test "a base that nobody uses goes by itself in time" {
	mkdir "$HOME/other"
	echo x >forgotten
	session run --rm -- true
	same "$(copies_of forgotten)" 1
	touch -d '1 year ago' "$STORE/format" "$STORE"/projects/*/bases/*
	session -C "$HOME/other" run --rm -- true
	same "$(copies_of forgotten)" 0
}

@test "a file that is written through a mapping is seen as it is" {
	python3 -c 'import mmap, subprocess
with open("db", "w+b") as file:
    file.truncate(3)
    pages = mmap.mmap(file.fileno(), 3)
for text in b"old", b"new":
    pages[:] = text
    assert subprocess.check_output(["session", "run", "cat", "db"]) == text'
}

@test "a file that is saved under its copy is copied again" {
	seq 5000 >f
	copy=$(XDG_STATE_HOME=$BATS_TEST_TMPDIR/trial fault list 1 -- session run --rm -- true |
		grep -n '^openat2 .*/layers/.*/f$' | cut -d: -f1)
	same "$(fault run "$copy" 'echo saved >f' -- session run --rm -- cat f)" saved
	sees_project
}

@test "a file that will not hold still is left out and named, until it does" {
	echo old >f
	# With this, and a settled git directory, later sessions reuse the first one's layers.
	seq 100000 >.heavy
	git_project
	sleep 1
	git status -s
	session run --rm -- true
	background python3 -c 'import itertools, os
file = os.open("f", os.O_WRONLY)
for turn in itertools.count():
    for half in 0, 1:
        os.pwrite(file, b"%d" % (turn % 10) * 1000000, half * 1000000)'
	eventually grep -qv old f
	run -0 --separate-stderr session run --rm -- sh -c 'ls; git status -s'
	same "$output" ''
	[[ $stderr == *"left out 'f': a program kept writing to it"* ]]
	kill "$!"
	wait "$!" || true
	same "$(session run --rm -- cksum f)" "$(cksum f)"
}

@test "a database that is being written is frozen whole, or left out and named" {
	check='import os, sqlite3
print(*sqlite3.connect("db").execute("select sum(n) from t").fetchone()
      if os.path.exists("db") else os.listdir())'
	for mode in delete wal; do
		background python3 -c 'import os, random, sqlite3, sys, time
db = sqlite3.connect("db")
db.executescript(f"pragma journal_mode={sys.argv[1]}; pragma cache_size=5; create table t(n, pad)")
db.executemany("insert into t values(0, zeroblob(2000))", [()] * 500)
db.commit()
open(sys.argv[2], "w")
while True:
    for step in [1] * 20 + [-1] * 20:
        db.execute("update t set n = n + ? where rowid = ?", (step, random.randint(1, 500)))
    time.sleep(random.random() / 20)
    db.commit()
    time.sleep(random.random() / 10)' "$mode" "$HOME/$mode"
		eventually test -e "$HOME/$mode"
		for _ in $(seq 8); do
			run -0 --separate-stderr session run --rm -- python3 -c "$check"
			[[ $output == 0 || (-z $output && $stderr == *"left out 'db'"*) ]]
		done
		kill -STOP "$!"
		same "$(session run --rm -- python3 -c "$check")" 0
		kill -KILL "$!"
		wait "$!" || true
		rm db*
	done
}

@test "a database whose journal appears under the freeze is not frozen without it" {
	python3 -c 'import sqlite3; sqlite3.connect("db").execute("create table t(n)")'
	copy=$(XDG_STATE_HOME=$BATS_TEST_TMPDIR/trial fault list 1 -- session run --rm -- true |
		grep -n '^openat2 .*/layers/.*/db$' | cut -d: -f1)
	run -0 fault run "$copy" 'echo begun >db-journal' -- session run --rm -- test ! -e db
	says "left out 'db'"
	same "$(session run --rm -- ls | xargs)" 'db db-journal'
}

@test "a damaged manifest that calls a directory linked does no harm" {
	mkdir d
	echo x >d/f
	# A directory that has just changed would be listed again.
	sleep 0.1
	session run --rm -- true
	settle
	# The flags of the first entry, after the header and the counts.
	printf '\1' | dd of="$(echo "$STORE"/projects/*/layers/*.manifest)" bs=1 seek=156 conv=notrunc
	run -0 session run --rm -- cat d/f
	same "$output" x
}
