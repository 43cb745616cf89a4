#!/usr/bin/env bats
# The trash keeps work for as long as it promised, and makes room with what can be rebuilt.

load ../lib/common

trash_size() {
	mkdir -p "$HOME/.config/session"
	printf '[session]\ntrash-size = %s\n' "$1" >"$HOME/.config/session/config.ini"
}

store_megabytes() {
	settle
	du -sm "$STORE" | cut -f 1
}

trash_names() {
	session list --trash | awk 'NR > 1 { print $1 }' | xargs
}

# on_small_disk FUNCTION: runs it with the store on a filesystem of 30 MB.
on_small_disk() {
	mkdir -p "$STORE"
	# shellcheck disable=SC2016
	unshare -Ucm --keep-caps sh -c 'mount -t tmpfs -o size=30M small "$0" && exec "$@"' "$STORE" \
		setpriv --inh-caps=-all --ambient-caps=-all env STORE="$STORE" bash -ec "$(declare -f agent settle same fill_disk disk_is_free "$1"); $1; settle"
}

fill_disk() {
	agent hog "mkdir -p $(dirname "$1"); echo work >source; head -c 20M /dev/zero >$1"
	[ "${2:-}" = keep ] || session discard hog
}

disk_is_free() {
	(($(df -m --output=avail "$STORE" | tail -n 1) > 15))
}

@test "work is never evicted for its size" {
	trash_size '1 MB'
	echo data/ >.gitignore
	git_project
	for n in 1 2 3; do
		agent "s$n" 'mkdir data build; head -c 2M /dev/urandom | tee data/only-copy build/source >big'
		session discard "s$n"
	done
	settle
	session gc
	session undo s1
	same "$(agent s1 'cat big data/only-copy build/source | wc -c')" $((6 << 20))
}

@test "the trash is bounded by age, but keeps the newest undo" {
	for n in 1 2 3; do
		agent "s$n" 'echo x >f'
	done
	session discard s1
	session discard s2 s3
	settle
	touch -d '1 year ago' "$STORE"/projects/*/trash/*
	session gc
	same "$(trash_names)" 's2 s3'
}

@test "sessions come back without their build output when the trash needed the room" {
	printf 'target/\nnode_modules/\n*.o\n.env\n' >.gitignore
	git_project
	for name in a b; do
		agent "$name" 'mkdir -p target/clone node_modules; git init -q target/clone
			echo work | tee source .env target/clone/edit >target/tracked; git add -f target/tracked
			head -c 2M /dev/zero | tee target/big node_modules/big >main.o'
	done
	session discard a b
	(($(store_megabytes) >= 12))
	trash_size '1 MB'
	session gc
	(($(store_megabytes) < 3))
	run -0 session undo
	says 'had dropped its caches, packages and build output'
	for name in a b; do
		same "$(agent "$name" 'find . -name .git -prune -o -type f -print | sort' | xargs)" \
			'./.env ./.gitignore ./source ./target/clone/edit ./target/tracked'
	done
}

@test "the trash sheds nothing that a fork still uses" {
	trash_size '1 MB'
	echo target/ >.gitignore
	git_project
	agent a 'mkdir target; head -c 2M /dev/zero >target/big'
	session fork a b
	session discard a
	settle
	same "$(agent b 'wc -c <target/big')" $((2 << 20))
}

@test "the build output that the last commit left out stays, whatever its size" {
	trash_size '1 MB'
	echo target/ >.gitignore
	git_project
	agent s 'echo x >f; mkdir target; head -c 2M /dev/zero >target/big'
	session commit s
	settle
	session undo
	same "$(agent s 'wc -c <target/big')" $((2 << 20))
}

@test "a commit of build output that was shed is undone, but for that output" {
	trash_size '1 MB'
	echo target/ >.gitignore
	mkdir target
	echo old >f
	head -c 2M /dev/zero >target/big
	git_project
	agent s 'echo new >f; head -c 3M /dev/zero >target/big'
	session commit s --ignored
	settle
	(($(du -smc "$STORE"/projects/*/layers/* | tail -n 1 | cut -f 1) < 4))
	session undo
	same "$(cat f) $(wc -c <target/big)" "old $((3 << 20))"
}

@test "many commits of a project that is built each time leave a small store, and can be undone" {
	trash_size '200 MB'
	echo build/ >.gitignore
	mkdir build
	head -c 500K /dev/urandom >asset
	git_project
	for n in $(seq 110); do
		head -c 1M /dev/urandom >build/out
		agent s "echo $n >>log; head -c 1M /dev/urandom >build/out" 2>/dev/null
		run -0 session commit s
	done
	(($(store_megabytes) < 40))
	for _ in $(seq 109); do
		run -0 session undo
	done
	same "$(cat log)" 1
}

@test "list --trash shows what undo can bring back, also as JSON" {
	agent a 'echo 1 >f; echo 2 >g'
	agent b 'head -c 2M /dev/zero >big'
	session commit a -- f
	session discard b
	run -0 session list --trash
	[[ ${lines[1]} =~ ^b\ +discard\ +[0-9]+s\ +2.*MB\ +sh\ -ec ]]
	[[ ${lines[2]} =~ ^a\ +commit\ \(part\) ]]
	session list --trash --all --json | python3 -c 'import json, os, sys
b, a = json.load(sys.stdin)["trash"]
assert (b["name"], b["action"], b["has_session"], b["shed"]) == ("b", "discard", True, False)
assert b["size"] >= 2 << 20 and b["project"] == os.getcwd() and b["command"][0] == "sh"
assert (a["name"], a["action"], a["has_session"]) == ("a", "commit", False)'
}

@test "--purge reaches the trash, and takes nothing else" {
	agent a 'echo unmistakable | tee f >g'
	agent b 'echo x >f'
	session discard a -- g
	session discard a b
	run -125 session discard a
	says "'session discard --purge a'"
	session discard --purge a
	settle
	run -1 grep -r unmistakable "$STORE"
	same "$(trash_names)" b
}

@test "gc names a large trash, and empties it only when told" {
	agent kept 'echo x >f'
	agent s 'head -c 2M /dev/zero >big'
	session discard s
	settle
	run -0 session gc
	says "'session gc --trash' empties it"
	same "$(trash_names)" s
	session gc --trash
	same "$(trash_names) $(store_megabytes) $(agent kept 'cat f')" ' 1 x'
}

frees_a_full_disk() {
	agent other 'echo x >f'
	for command in 'discard --purge hog:keep' 'discard --purge hog:' 'gc --trash:'; do
		fill_disk big "${command#*:}"
		settle
		cat /dev/zero >"$STORE/rest" || true
		# shellcheck disable=SC2086
		session ${command%:*}
		disk_is_free
		rm "$STORE/rest"
	done
	same "$(agent other 'cat f')" x
}

@test "one command frees a disk that an agent filled to the last byte" {
	on_small_disk frees_a_full_disk
}

sheds_on_a_full_disk() {
	fill_disk target/big keep
	cat /dev/zero >"$STORE/rest" || true
	session discard hog
	settle
	disk_is_free
	session undo
	same "$(agent hog ls)" source
}

@test "on a full disk the trash sheds build output at once" {
	echo target/ >.gitignore
	git_project
	on_small_disk sheds_on_a_full_disk
}
