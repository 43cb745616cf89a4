#!/usr/bin/env bats
# Bad input, damage, and projects that move or go.

load ../lib/common

# As if the machine had lost power and started again.
reboot_records() {
	settle
	sed -i 's/^written [^ ]*/written 00000000-0000-4000-8000-000000000000/' \
		"$STORE"/projects/*/{sessions/*/state,bases/*}
}

@test "unknown, malformed and ambiguous names get the cause and a next step" {
	run -125 session status
	says 'has no sessions'
	agent fix-login 'echo x >f'
	agent other 'echo x >f'
	run -125 session commit fix-logn
	says "did you mean 'fix-login'?"
	for name in ../x '' -- .hidden 'a b' $'\e[2J' "$(printf %070d 1)"; do
		run -2 session checkpoint -- "$name"
		says 'not a valid name'
		lacks $'\e'
	done
	run -2 session commit
	says 'has 2 sessions'
	[ ! -e f ]
}

@test "the home directory and the root are no projects" {
	for dir in "$HOME" /; do
		run -125 session -C "$dir" run -- true
		says 'too much to be a project'
	done
}

@test "a repository of dotfiles does not make the home a project" {
	git init -q "$HOME"
	agent s 'echo x >f'
	same "$(session status --porcelain)" 'A   f'
}

@test "an unusable store is named" {
	touch "$HOME/file"
	XDG_STATE_HOME=$HOME/file run -125 session run -- true
	says 'Not a directory'
	says XDG_STATE_HOME
	XDG_STATE_HOME=$PWD/state run -125 session run -- true
	says 'one inside the other'
}

@test "a store of a newer format, or a damaged one, is refused and left as it is" {
	agent s 'echo x >f'
	settle
	for case in '99:newer version' 'junk:damaged'; do
		echo "${case%:*}" >"$STORE/format"
		before=$(snapshot "$STORE")
		for command in list gc 'commit s' 'run true'; do
			# shellcheck disable=SC2086
			run -125 session $command
			says "${case#*:}"
		done
		same "$(snapshot "$STORE")" "$before"
	done
}

@test "a damaged session is named, keeps its files, and does not hide the others" {
	agent bad 'echo precious >f'
	agent good 'echo x >g'
	settle
	truncate -s 100 "$STORE"/projects/*/sessions/bad/state
	run -125 session commit bad
	says 'is damaged'
	run -0 session list
	says unreadable
	session commit good
	settle
	run -125 session gc
	grep -rq precious "$STORE"
	session discard --purge bad
	settle
	session gc
}

@test "a damaged manifest only costs a new freeze" {
	echo x >f
	agent a true
	settle
	truncate -s 150 "$STORE"/projects/*/layers/*.manifest
	same "$(agent b 'cat f')" x
}

@test "sessions and bases that reached the disk are trusted after a restart" {
	echo x >original
	agent s 'echo x >f'
	reboot_records
	agent t true
	same "$(find "$STORE" -name original | wc -l)" 1
	session commit s
	[ -e f ]
}

@test "what a power cut may have torn is not applied or reused unchecked" {
	echo whole >original
	agent s 'echo x >f'
	reboot_records
	rm "$STORE"/projects/*/flushed
	find "$STORE" -name original -exec truncate -s 0 {} +
	same "$(agent t 'cat original')" whole
	agent s true
	settle
	run -0 session commit s
	says 'power cut'
	[ ! -e f ]
	session commit s --allow f
	[ -e f ]
}

@test "a session whose start never reached the disk is gone, and is in nobody's way" {
	agent kept 'echo x >f'
	agent lost 'echo x >g'
	agent dropped 'echo x >h'
	session discard dropped
	settle
	truncate -s 0 "$STORE"/projects/*/{sessions/lost,trash/*/session}/state
	run -0 session list
	lacks lost
	session gc
	session commit
	same "$(agent lost ls)" f
}

@test "sessions follow a project that is moved" {
	echo old >f
	git_project
	agent s 'echo new >f'
	settle
	mv "$PROJECT" "$HOME/moved"
	cd "$HOME/moved"
	same "$(agent s 'pwd; git status --short')" "$HOME/moved"$'\n M f'
	session commit s
	same "$(cat f)" new
}

@test "the sessions of a deleted project can still be read and discarded" {
	agent s 'echo precious >f'
	cd "$HOME"
	rmdir "$PROJECT"
	run -0 session list --all
	says "$PROJECT (gone)"
	session -C "$PROJECT" diff s | grep -qx +precious
	run -125 session -C "$PROJECT" commit s
	session -C "$PROJECT" discard s
	run -125 session -C "$HOME/never" list
}

@test "a tree 10,000 deep is refused quickly, and can be discarded" {
	dig='import os
for _ in range(10000):
    os.mkdir("d")
    os.chdir("d")'
	run session run -n s -- python3 -c "$dig"
	run -125 session status s
	says 'more than 1000 directories deep'
	run -0 session list
	session discard --purge s
	settle
	same "$(find "$STORE" -name d)" ''
}

@test "a tree just within the limit on depth works" {
	python3 -c 'import os
for _ in range(990):
    os.mkdir("d")
    os.chdir("d")'
	agent s 'rm -r d'
	session commit
	[ ! -e d ]
	session undo
	same "$(find . -name d | wc -l)" 990
}

@test "list shows state, changes and overlaps, also as JSON" {
	echo old | tee one >two
	agent a 'echo a >one'
	agent b 'echo b >one; echo b >two'
	run -3 agent c 'echo c >three; exit 3'
	echo user >two
	run -0 session list
	[[ ${lines[1]} =~ ^a\ +stopped\ +done\ +[0-9]+s\ +1\ .*\ b\ +sh\ -ec ]]
	[[ ${lines[2]} =~ ^b\ +stopped\ +done\ +[0-9]+s\ +2\ .*\(project\),a ]]
	[[ ${lines[3]} =~ ^c\ +exited\ 3\ +failed ]]
	session list --json | python3 -c 'import json, sys
listed = json.load(sys.stdin)
a, b, c = listed["sessions"]
assert listed["version"] == 1 and a["overlaps"] == ["b"] and not a["overlaps_project"]
assert b["overlaps_project"] and b["changes"] == 2 and b["size"] > 0 and c["exit_status"] == 3'
}

@test "status has formats for scripts" {
	seq 50 >old
	agent s 'mv old "new
name"'
	same "$(session status --porcelain)" 'R   old -> "new\nname"'
	cmp <(session status -z) <(printf 'R   new\nname\0old\0')
	session status --json | python3 -c 'import json, sys
[change] = json.load(sys.stdin)["changes"]
assert (change["change"], change["from"], change["path"]) == ("R", "old", "new\nname")'
}

@test "a flood of long paths is refused in bounded memory, and can be removed from inside" {
	flood='import os
for _ in range(900):
    os.mkdir("d" * 250)
    os.chdir("d" * 250)
for n in range(2000):
    open(str(n), "w")'
	run session run -n s -- python3 -c "$flood"
	run -125 session status s
	says 'MB of paths'
	session exec s sh -c 'rm -r d*; echo x >f'
	same "$(session status s --porcelain)" 'A   f'
}

@test "sessions follow a project onto a path that another had" {
	mkdir "$HOME/used"
	session -C "$HOME/used" run -- true
	agent s 'echo x >f'
	settle
	mv -T "$PROJECT" "$HOME/used"
	session -C "$HOME/used" commit s
	[ -e "$HOME/used/f" ]
}
