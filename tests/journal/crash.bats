#!/usr/bin/env bats
# A commit is all or nothing, whatever happens in the middle of it.

load ../lib/common
load ../lib/faults
load ../lib/git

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

# The agent has committed an edit of the user's with one of its own, and left another uncommitted.
# With the dates fixed, every try makes the same git commits.
git_scene() {
	export GIT_AUTHOR_DATE='1700000000 +0000' GIT_COMMITTER_DATE='1700000000 +0000'
	two_files
	sed -i 1s/.*/user/ a
	agent s 'sed -i 9s/.*/agent/ a; git commit -qam first; echo agent >>b'
	OLD=$(git_state)
	WORK=$(session diff s)
	# Until the journal begins, git only writes scratch objects.
	FIRST_FAULT=$(fault list 0 -- session commit s "$@" | grep -n /journal | sed -n '1s/:.*//p')
	[ -n "$FIRST_FAULT" ]
	NEW=$(git_state)
	SIDE=new
}

git_is_old_or_new() {
	session list
	if [ "$(git_state)" = "$OLD" ]; then
		((status != 0))
		same "$(session diff s)" "$WORK"
		SIDE=old
	else
		same "$(git_state)" "$NEW"
		SIDE=new
	fi
	sound
	nothing_left
}

# These take long for each try. SESSION_TEST_STRIDE=1 tries every operation.
@test "a commit to a branch that is killed, or whose disk fills" {
	git_scene --branch fix
	SESSION_TEST_STRIDE=${SESSION_TEST_STRIDE:-17} sweep kill make_old git_is_old_or_new session commit s --branch fix
	SESSION_TEST_STRIDE=${SESSION_TEST_STRIDE:-41} sweep full make_old git_is_old_or_new session commit s --branch fix
}

@test "a commit with a message that is killed, or fails" {
	git_scene -m rest
	SESSION_TEST_STRIDE=${SESSION_TEST_STRIDE:-29} sweep kill make_old git_is_old_or_new session commit s -m rest
	SESSION_TEST_STRIDE=${SESSION_TEST_STRIDE:-53} sweep fail make_old git_is_old_or_new session commit s -m rest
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
