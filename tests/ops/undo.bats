#!/usr/bin/env bats
# Undo, the trash, and committing or discarding part of a session.

load ../lib/common

names() {
	session list | awk 'NR > 1 { print $1 }' | xargs
}

@test "undo goes back through commits and discards, and brings each session back" {
	echo 0 >f
	for n in 1 2; do
		agent "s$n" "echo $n >>f"
		session commit "s$n"
	done
	agent s3 'echo 3 >>f'
	session discard s3
	session undo
	same "$(names) $(xargs <f)" 's3 0 1 2'
	session undo
	session undo
	same "$(names) $(xargs <f)" 's1 s2 s3 0'
	run -1 session undo
	says 'nothing to undo'
	session commit s1
	same "$(xargs <f)" '0 1'
}

@test "undo keeps edits made since" {
	seq 9 >f
	agent s 'sed -i s/1/agent/ f; mkdir d; echo x >d/new'
	session commit
	sed -i s/9/user/ f
	echo user >d/mine
	session undo
	same "$(xargs <f) $(ls d)" '1 2 3 4 5 6 7 8 user mine'
}

@test "undo stops where the user has changed the same lines" {
	echo old >f
	agent s 'echo agent >f; echo x >new'
	session commit
	echo user >f
	before=$(snapshot)
	run -1 session undo
	says 'f  both changed line 1'
	same "$(snapshot)" "$before"
	session undo --markers
	grep -q user f
	[ ! -e new ]
}

@test "undo --markers leaves its conflicts unmerged in git's index" {
	echo old >f
	git_project
	agent s 'echo agent >f'
	session commit
	echo user >f
	session undo --markers
	same "$(git status --short) $(git show :1:f :2:f :3:f | xargs)" 'UU f agent user old'
}

@test "a session comes back under another name if its own is taken" {
	agent s 'echo first >f'
	session discard s
	agent s 'echo second >f'
	run -0 session undo
	says "'s-2' is back"
	same "$(agent s-2 'cat f') $(agent s 'cat f')" 'first second'
}

@test "--purge leaves nothing" {
	agent s 'echo unmistakable >f; echo unmistakable >~/g'
	session discard --purge s
	settle
	run -1 grep -r unmistakable "$STORE"
	run -1 session undo
}

@test "discard checks every name before it drops one" {
	agent a 'echo 1 >f'
	run -125 session discard a typo
	same "$(names)" a
}

@test "part of a session is committed, and the rest stays" {
	mkdir sub
	agent s 'mkdir -p sub/deep; echo 1 >sub/deep/a; echo 2 >sub/deep/b; echo 3 >c'
	(cd sub && session -C .. commit -- sub/deep/a)
	same "$(find . -type f)" ./sub/deep/a
	same "$(session status --porcelain)" $'A   c\nA   sub/deep/b'
	session undo
	same "$(session status --porcelain)" $'A   c\nA   sub/deep/a\nA   sub/deep/b'
	run -2 session commit -- typo
	says "no change to 'typo'"
}

@test "a session never meets its own committed changes as conflicts" {
	seq 9 >f
	agent s 'sed -i s/1/first/ f; echo 1 >new; echo x >rest'
	sed -i s/9/user/ f
	session commit -- f new
	agent s 'sed -i s/first/second/ f; echo 2 >new'
	session commit
	same "$(xargs <f) $(cat new)" 'second 2 3 4 5 6 7 8 user 2'
}

@test "a running session is committed again and again" {
	mkfifo "$HOME/in"
	background session run -n s -- sh <>"$HOME/in"
	for n in 1 2 3; do
		echo "echo $n >>log" >"$HOME/in"
		eventually session exec s grep -qs "$n" log
		run -0 session commit s
		says 'it is running'
		same "$(cat log)" "$(seq "$n")"
	done
	session undo
	same "$(xargs <log)" '1 2'
	run -125 session discard s
	says 'session stop s'
	session stop s
}

@test "part of a session is discarded, and brought back" {
	mkdir d
	chmod 750 d
	echo old | tee edited >d/deleted
	agent s 'echo new >edited; rm -r d; echo x >added; echo y >stays'
	before=$(session status --porcelain)
	session discard -- edited d/deleted added
	same "$(session status --porcelain)" 'A   stays'
	same "$(agent s 'cat edited d/deleted; stat -c %a d; ls' | xargs)" 'old old 750 d edited stays'
	session undo
	same "$(session status --porcelain)" "$before"
}

@test "a commit that applies nothing does not use up an undo" {
	agent s 'echo x >f; echo run >.envrc'
	session commit
	session commit
	session undo
	[ ! -e f ]
}

@test "discarded paths are merged back, whatever the session did since" {
	seq 9 >f
	agent s 'sed -i s/1/first/ f; echo x >stays'
	session discard -- f
	agent s 'echo later >>f'
	session sync
	session discard s
	agent s true
	session undo
	session undo
	same "$(agent s-2 'xargs <f')" 'first 2 3 4 5 6 7 8 9 later'
	session discard s-2 -- f
	agent s-2 'sed -i s/1/other/ f'
	run -1 session undo
	says 'both changed line 1'
}

@test "work that was committed, synced and undone is the session's again" {
	echo old >f
	agent s 'echo new >f; echo x >added; echo y >stays'
	session commit -- f added
	session sync
	session undo
	same "$(ls) $(cat f)" 'f old'
	session commit
	same "$(cat f added stays | xargs)" 'new x y'
}

@test "a discarded session comes back by name, past a commit that stays" {
	agent old 'echo precious >f'
	session discard old
	agent s 'echo x >g'
	session commit s
	session undo old
	same "$(agent old 'cat f') $(cat g)" 'precious x'
	run -1 session undo old
	says "no commit or discard of 'old'"
}

@test "a commit is undone by name, past a later one that stays" {
	agent a 'echo a >f'
	agent b 'echo b >g'
	session commit a
	session commit b
	session undo a
	same "$(names) $(ls)" 'a g'
	session undo
	same "$(names) $(ls)" 'a b '
}

@test "a commit is not undone by name before the fork that built on it" {
	agent a 'echo shared >f'
	session fork a b
	session commit a
	session discard b
	run -1 session undo a
	says "'session undo b' comes first"
	session undo b
	session undo a
	session commit b
	same "$(cat f)" shared
}

@test "one undo brings back all the sessions of one discard" {
	for name in a b c; do
		agent "$name" 'echo x >f'
	done
	session discard c
	session discard a b
	session undo
	same "$(names)" 'a b'
}

@test "an undo is planned again when the user saves a file under it" {
	seq 9 >f
	agent s 'sed -i s/1/agent/ f'
	session commit
	settle
	exchange=$(fault list 1 -- session undo | grep -n -m 1 '^renameat2 ' | cut -d: -f1)
	session commit
	settle
	fault run "$exchange" 'sed -i s/9/user/ f' -- session undo
	same "$(names) $(xargs <f)" 's 1 2 3 4 5 6 7 8 user'
}

@test "undo passes over a change of mode whose file is gone" {
	echo x >f
	agent s 'chmod +x f'
	session commit
	rm f
	session undo
	same "$(names) $(ls)" 's '
}

@test "undo restores what a file held, even if another link to it was written since" {
	echo original >f
	ln f "$HOME/other"
	agent s 'echo new >f'
	session commit
	echo later >"$HOME/other"
	session undo
	same "$(cat f)" original
}

@test "a commit is undone although its session has written on" {
	echo old >f
	agent s 'echo first | tee f >gone; echo x >stays'
	session commit -- f gone
	agent s 'echo second >f; rm gone'
	session undo
	same "$(ls) $(cat f)" 'f old'
}

@test "a session is committed and resumed more often than a stack has layers, and undone" {
	git_project
	agent s true
	session checkpoint s
	for n in $(seq 170); do
		agent s "echo $n >>log; rm -f n$((n - 2)); touch n$n; git add -A; git commit -qm $n" 2>/dev/null
		run -0 session commit s
	done
	same "$(echo *) $(wc -l <log) $(session status s --porcelain)" 'log n169 n170 170 '
	for _ in $(seq 50); do
		run -0 session undo
	done
	same "$(echo *) $(wc -l <log) $(git log -1 --format=%s)" 'log n119 n120 120 120'
	session commit s
	same "$(echo *) $(wc -l <log) $(git rev-list --count HEAD)" 'log n169 n170 170 171'
}
