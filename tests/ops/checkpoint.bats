#!/usr/bin/env bats
# Checkpoints, rollbacks and forks.

load ../lib/common

@test "a rollback returns the files and the home, and can be reversed" {
	echo base >gone
	agent s 'echo 1 >f; echo 1 >~/h'
	session checkpoint s one
	agent s 'echo 2 >f; echo 2 >~/h; rm gone'
	session checkpoint s
	agent s 'echo 3 >f'
	session rollback s
	same "$(agent s 'cat f')" 2
	session rollback s before-rollback
	same "$(agent s 'cat f')" 3
	session rollback s one
	same "$(agent s 'cat f ~/h gone' | xargs)" '1 1 base'
	run -125 session rollback s typo
	run -125 session checkpoint s one
	says already
}

@test "ten automatic checkpoints are kept, and all of the user's" {
	agent s 'echo mine >f'
	session checkpoint s mine
	for n in $(seq 12); do
		agent s "echo $n >f"
		session rollback s mine
	done
	run -0 session status s
	same "$(grep -c before-rollback <<<"$output")" 10
	session rollback s before-rollback
	same "$(agent s 'cat f')" 12
	session rollback s mine
	same "$(agent s 'cat f')" mine
}

@test "what was committed since a checkpoint shows as deleted after a rollback" {
	agent s true
	session checkpoint s
	agent s 'echo x >f'
	session commit s
	session rollback s
	same "$(session status --porcelain)" 'D   f'
	[ -e f ]
}

@test "a checkpoint of a running session does not follow its open files" {
	mkfifo "$HOME/in"
	background session run -n s -- sh <>"$HOME/in"
	echo 'exec 3>log; echo before >&3' >"$HOME/in"
	eventually session status s --porcelain
	eventually session exec s grep -qs before log
	session checkpoint s
	session fork s copy
	run -125 session rollback s
	echo 'echo after >&3; exit' >"$HOME/in"
	session wait s
	same "$(agent s 'cat log' | xargs)" 'before after'
	same "$(agent copy 'cat log')" before
	session rollback s
	same "$(agent s 'cat log')" before
}

@test "a checkpoint and a fork copy nothing of a stopped session" {
	head -c 3000000 /dev/urandom >base
	agent s 'head -c 3000000 /dev/urandom >own'
	settle
	before=$(du -sk "$STORE" | cut -f 1)
	session checkpoint s
	session fork s copy
	settle
	(($(du -sk "$STORE" | cut -f 1) - before < 256))
	same "$(agent copy 'cksum own')" "$(agent s 'cksum own')"
}

@test "more checkpoints than overlayfs can stack" {
	for n in $(seq 45); do
		agent s "echo $n >f$n; rm -f f$((n - 1))"
		session checkpoint s
	done
	session rollback s 40
	same "$(agent s ls)" f40
}

@test "what forks have in common lands once, in either order" {
	for order in 'a b' 'b a'; do
		mkdir "$HOME/$order" && cd "$HOME/$order"
		agent a 'seq 9 >shared'
		session fork a b
		agent a 'sed -i s/1/a/ shared'
		agent b 'sed -i s/9/b/ shared'
		for name in $order; do
			session commit "$name"
		done
		same "$(xargs <shared)" 'a 2 3 4 5 6 7 8 b'
		session undo
		session undo
		same "$(session status a --porcelain && session status b --porcelain)" $'A   shared\nA   shared'
	done
}

@test "a fork outlives the session that it came from" {
	agent a 'echo kept >f'
	session fork a b
	session discard --purge a
	settle
	session gc
	session commit b
	same "$(cat f)" kept
}

@test "a fork keeps its work when the other goes back on it" {
	seq 9 >f
	git_project
	agent a true
	session checkpoint a
	agent a 'sed -i s/1/one/ f; git commit -qam one'
	session fork a b
	session rollback a
	agent a 'sed -i s/9/nine/ f; git commit -qam nine'
	session commit a
	session commit b
	same "$(xargs <f) $(git log --format=%s | xargs)" 'one 2 3 4 5 6 7 8 nine one nine start'
}

@test "a session can be split in two, by discards or by hand" {
	for how in 'session discard "$1" -- "$2"' 'agent "$1" "rm $2"'; do
		drop() { eval "$how"; }
		cd "$(mktemp -d "$HOME/XXXX")"
		agent a 'echo x >x; echo y >y'
		session fork a b
		drop a x
		drop b y
		session commit a
		session commit b
		same "$(cat x y | xargs)" 'x y'
	done
}

@test "a second rollback does not destroy what the first set aside" {
	agent s 'echo 1 >f'
	session checkpoint s
	agent s 'echo precious >g'
	session rollback s
	session rollback s
	session rollback s before-rollback.1
	same "$(agent s 'cat g')" precious
}

@test "neither a rollback nor a fork brings back looser flags" {
	mkdir ~/out
	session run -n s --rw ~/out -- sh -c 'echo a >f; touch ~/out/control'
	echo g >g
	session sync s
	session run -n s --net none -- true
	session rollback s before-sync
	session fork s twin
	for name in s twin; do
		session exec "$name" -- touch ~/out/marker
		run -0 session exec "$name" -- cat /proc/net/tcp
		same "${#lines[@]}" 1
	done
	same "$(ls ~/out)" control
}

@test "a label may start like an automatic one" {
	agent s 'echo 1 >a'
	session checkpoint s before-syncing-db
	agent s 'echo 2 >a'
	run -0 session rollback s
	says "back to 'before-syncing-db'"
	run -2 session checkpoint s before-sync
	run -2 session checkpoint s before-sync.1
}
