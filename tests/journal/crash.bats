#!/usr/bin/env bats
# A commit is all or nothing, whatever happens in the middle of it.

load ../lib/common
load ../lib/faults

# One of each kind of step, a merge among them. Sets OLD and NEW, and leaves the project old.
scene() {
	mkdir -p gone/sub was-dir
	seq 9 >merged
	echo edited >edited
	echo deleted >gone/sub/deleted
	echo x >was-dir/x
	echo was-file >was-file
	echo mode >mode
	agent s "sed -i s/1/agent/ merged; echo new >edited; rm -r gone was-dir was-file; chmod +x mode
		echo file >was-dir; mkdir -p was-file made/sub; echo y >was-file/y; ln -s z made/sub/link; ${1-}"
	sed -i s/9/user/ merged
	OLD=$(snapshot)
	WORK=$(session status s --porcelain)
	session commit s
	NEW=$(snapshot)
	session undo
}

# The next command recovers. The project is then old or new, and the session agrees with it.
old_or_new() {
	local interrupted said now

	interrupted=$(find "$STORE"/projects -maxdepth 2 -name journal)
	said=$(session list 2>&1 >/dev/null)
	now=$(snapshot)
	[[ -z $interrupted || $said =~ (finished|rolled\ back)\ an\ interrupted ]]
	nothing_left
	if [ "$now" = "$OLD" ]; then
		[[ $said != *'finished an interrupted commit'* && $said != *'rolled back an interrupted undo'* ]]
		same "$(session status s --porcelain)" "$WORK"
		SIDE=old
	else
		same "$now" "$NEW"
		[[ $said != *'rolled back an interrupted commit of'* && $said != *'finished an interrupted undo'* ]]
		SIDE=new
	fi
}

after_commit() {
	old_or_new
	[[ $status != 0 || $SIDE = new ]]
}

after_undo() {
	old_or_new
	[[ $status != 0 || $SIDE = old ]]
}

make_old() {
	[ "${SIDE-old}" = old ] || session undo
	SIDE=old
}

make_new() {
	[ "${SIDE-old}" = new ] || session commit s
	SIDE=new
}

@test "a commit that fails at any operation" {
	scene
	sweep fail make_old after_commit session commit s
}

@test "a commit that is killed at any operation" {
	scene
	sweep kill make_old after_commit session commit s
}

@test "a commit whose disk fills at any operation" {
	scene
	sweep full make_old after_commit session commit s
}

@test "a commit that keeps its session, killed at any operation" {
	scene 'echo held >.envrc'
	sweep kill make_old after_commit session commit s
}

@test "a commit to another filesystem, killed at any operation" {
	ELSEWHERE=$(mktemp -d /dev/shm/session-test.XXXXXX)
	cd "$ELSEWHERE"
	[ "$(stat -c %d .)" != "$(stat -c %d "$HOME")" ]
	scene
	sweep kill make_old after_commit session commit s
}

@test "an undo that fails at any operation" {
	scene
	sweep fail make_new after_undo session undo
}

@test "an undo that is killed at any operation" {
	scene 'echo held >.envrc'
	sweep kill make_new after_undo session undo
}

# operation PATTERN: the number of a commit's last operation that matches. Leaves the project old.
operation() {
	fault list 0 -- session commit s 2>/dev/null | grep -n "$1" | tail -n 1 | cut -d : -f 1
	session undo 2>/dev/null
}

interrupt() {
	make_old
	run -137 fault kill "$AT" -- session commit s
}

@test "a rollback that fails or is killed at any operation" {
	scene
	AT=$(operation '^symlinkat .*/journal/done$')
	sweep kill interrupt old_or_new session list
	[ "$SIDE" = old ]
	sweep fail interrupt old_or_new session list
}

@test "a recovery that fails or is killed at any operation of finishing" {
	scene
	AT=$(($(operation '^symlinkat .*/journal/done$') + 1))
	sweep kill interrupt old_or_new session list
	[ "$SIDE" = new ]
	sweep fail interrupt old_or_new session list
}

@test "a file that the user edits between a crash and its recovery is kept" {
	scene
	AT=$(operation '^symlinkat .*/journal/done$')
	interrupt
	echo user >>edited
	echo user >made/mine
	run -0 session list
	says 'rolled back'
	says "$PROJECT/edited~"
	same "$(cat edited edited~* made/mine | xargs)" 'new user edited user'
	same "$(xargs <merged)" '1 2 3 4 5 6 7 8 user'
}

fresh() {
	[ ! -e added ] || session undo --markers
	seq 9 >edited
	rm -rf added dir
	mkdir dir
	echo deleted >dir/deleted
}

user_is_kept() {
	[[ $status = 0 || $status = 1 ]]
	grep -rq saved .
	same "$(find . -name '.session-*')" ''
}

@test "what the user saves at any moment of a commit is kept" {
	fresh
	agent s 'sed -i s/1/agent/ edited; echo agent >added; rm -r dir'
	for save in 'echo saved >>edited' 'sed -i s/9/saved/ edited' 'mkdir -p dir; echo saved >dir/new' \
		'mkdir -p dir; echo saved >>dir/deleted'; do
		for ((n = 1; ; n++)); do
			fresh
			run fault run "$n" "$save" -- session commit s
			((status != 77)) || break
			echo "'$save' at $n gave $status: $output" >"$BATS_TEST_TMPDIR/last-fault"
			user_is_kept
			((status != 0)) || grep -q agent edited
		done
		((n > 20))
	done
}

@test "each stage is on disk before the next begins" {
	scene 'echo held >.envrc'
	order=$(fault list 0 -- session commit s | awk -v project="$PROJECT/" '
		function stage(name) { if (name != last) printf "%s ", name; last = name }
		/^(fsync|syncfs) / { stage("sync"); next }
		/^renameat.* .*\/journal\/(steps|staged)$/ { sub(".*/", ""); stage($0); next }
		/^symlinkat .*\/journal\/done$/ { stage("done"); next }
		/^renameat2 .*\/trash\// { stage("close"); next }
		/^renameat2 .*\/sessions\/s\/state$/ { stage("record"); next }
		index($2, project) != 1 { next }
		/^renameat2 / { stage("trade"); next }
		/^unlinkat / { stage("clean"); next }
		{ stage("write") }')
	same "$order" 'sync steps sync write sync staged sync trade sync done sync clean record sync close '
}
