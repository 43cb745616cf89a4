#!/usr/bin/env bats
# A session's git directory is hostile, and a commit of its history survives faults.

load ../lib/common
load ../lib/faults
load ../lib/git

# A script that sets every kind of trap in the current repository. Each makes the file $MARKER.
traps() {
	cat <<-EOF
		mkdir -p .git/hooks .git/info
		printf '#!/bin/sh\ntouch $MARKER\ncat\n' >.git/hooks/trap
		chmod +x .git/hooks/trap
		for hook in reference-transaction post-index-change post-commit post-checkout post-merge; do
			cp .git/hooks/trap .git/hooks/\$hook
		done
		echo '* filter=x diff=x merge=x' >.git/info/attributes
		for key in core.fsmonitor core.pager core.sshCommand core.alternateRefsCommand gpg.program \
			diff.external diff.x.textconv filter.x.clean filter.x.smudge merge.x.driver \
			uploadpack.packObjectsHook; do
			git config \$key "touch $MARKER; cat"
		done
		git config commit.gpgSign true
	EOF
}

@test "a session's git config and hooks run nothing on the host, through any command" {
	MARKER=$BATS_TEST_TMPDIR/marker
	two_files
	agent s "$(commit_edit a 1 work); $(traps)"
	user_commits a 9 user
	session fork s t
	for command in 'status s' 'diff s' 'diff s --stat' list 'checkpoint s' 'commit s --dry-run' \
		'commit s' undo 'rollback s' 'sync t' 'commit t' 'discard s' gc; do
		# shellcheck disable=SC2086
		session $command
	done
	git status
	git commit -q --allow-empty -m later
	same "$(subjects)" 'later work user start'
	[ ! -e "$MARKER" ]

	sh -ec "$(traps)"
	git status </dev/null
	[ -e "$MARKER" ]
}

@test "the project's own hooks do not run either" {
	need_new_git
	MARKER=$BATS_TEST_TMPDIR/marker
	two_files
	agent s "$(commit_edit a 1 work)"
	printf '#!/bin/sh\ntouch %s\n' "$MARKER" >.git/hooks/reference-transaction
	chmod +x .git/hooks/reference-transaction
	git config hook.spy.command "touch $MARKER"
	git config --add hook.spy.event reference-transaction
	git config --add hook.spy.event post-index-change
	session commit s
	session undo
	[ ! -e "$MARKER" ]
	git branch control
	[ -e "$MARKER" ]
}

# unreadable SCRIPT TEXT: a session that ran it is shown, and only its files can be committed.
unreadable() {
	two_files
	agent s "$(commit_edit a 1 work); $1"
	run -0 session status s
	says 'history cannot be read'
	run -1 session commit s
	says "$2"
	same "$(subjects)|$(git_status)" 'start|'
	session commit s -- .
	same "$(subjects) $(git_status)" 'start _M a'
	sound
}

@test "a commit with .git in its tree is refused" {
	unreadable 'tree=$(printf "040000 tree %s\t.GIT\n" $(git rev-parse HEAD^{tree}) | git mktree)
		git update-ref HEAD $(git commit-tree -p HEAD -m x $tree)' hasDotgit
}

@test "an object that is not what its name says is refused" {
	unreadable 'path() { echo .git/objects/$(echo $1 | sed "s,..,&/,"); }
		cp -f $(path $(echo other | git hash-object -w --stdin)) $(path $(git rev-parse HEAD:a))' missing
}

@test "a FIFO among the refs hangs nothing" {
	unreadable 'mkfifo .git/refs/heads/pipe' 'git would not have made'
}

@test "a FIFO among the objects hangs nothing" {
	unreadable 'rm .git/objects/info/alternates; mkfifo .git/objects/info/alternates' 'git would not have made'
}

@test "a git directory that was emptied costs no file" {
	unreadable 'rm -rf .git/*' 'cannot be read'
}

@test "a tree that spells a billion paths is refused" {
	unreadable 'entry="100644 blob $(git rev-parse HEAD:a)"
		for level in $(seq 9); do
			tree=$(for n in $(seq 10); do printf "%s\t%0200d\n" "$entry" $n; done | git mktree)
			entry="040000 tree $tree"
		done
		git update-ref HEAD $(git commit-tree -p HEAD -m x $tree)' 'cannot list what the commits change'
}

@test "replacements and grafts cannot hide a commit from the review" {
	two_files
	agent s "echo x >.envrc; git add .envrc; git commit -qm hidden; git rm -q .envrc; git commit -qm shown
		git replace --graft HEAD HEAD~2; git rev-parse HEAD >.git/shallow"
	same "$(agent s 'git log --format=%s' | grep -c hidden)" 0
	run -0 session diff s
	says hidden
	says 'held inside a commit: .envrc'
}

@test "a commit whose content is not in the diff is pointed out" {
	two_files
	agent s "$(commit_edit a 1 unseen); $(commit_edit b 1 seen); seq 9 >a"
	run -0 session diff s
	says $'other content than the diff shows for a\n'
}

@test "a commit's words cannot steer the terminal" {
	two_files
	agent s 'git commit -q --allow-empty -m "$(printf "a\033[2Kb")" --author="$(printf "c\rd <e@f>")"'
	run -0 session diff s
	says '[2Kb'
	lacks $'\e'
	lacks $'\r'
}

@test "an LFS object that is not what its name says is refused" {
	two_files
	name=$(echo good | sha256sum | cut -c-64)
	dir=.git/lfs/objects/${name:0:2}/${name:2:2}
	agent s "$(commit_edit a 1 work); mkdir -p $dir; echo evil >$dir/$name"
	run -125 session commit s
	says 'not what its name says'
	[ ! -e "$dir/$name" ]
	sound
}

# Leaves $OLD and $NEW, the states before and after the commit of the session "s".
scene() {
	two_files "$@"
	echo staged >>b
	git add b
	agent s "$(commit_edit a 1 work)"
	OLD=$(git_state)
	session commit s
	NEW=$(git_state)
}

make_old() {
	[ "$(git_state)" = "$OLD" ] || session undo
}

make_new() {
	[ "$(git_state)" = "$NEW" ] || session commit s
}

all_old_or_all_new() {
	run -0 session list
	[ "$(git_state)" = "$OLD" ] || same "$(git_state)" "$NEW"
	sound
	nothing_left
}

# Like sweep, but only at the operations in the project's .git. The others have their own tests.
sweep_git() {
	local mode=$1 prepare=$2 n points

	shift 2
	"$prepare"
	settle
	points=$(fault list 1 -- "$@" 2>/dev/null | grep -nF "$PROJECT/.git" | cut -d: -f1)
	(($(wc -l <<<"$points") > 15))
	points=$(sed -n "1~${SESSION_TEST_STRIDE:-1}p" <<<"$points")
	for n in $points; do
		"$prepare"
		settle
		run fault "$mode" "$n" -- "$@"
		echo "fault $n of '$*' ($mode) gave $status: $output" >"$BATS_TEST_TMPDIR/last-fault"
		[[ $mode = kill || $status =~ ^(0|1|77|125)$ ]]
		all_old_or_all_new
	done
	echo "# $(wc -l <<<"$points") faults: $mode, $*" >&3
}

@test "a commit of history that is killed or fails at any point ends all old or all new" {
	scene
	sweep_git kill make_old session commit s
	sweep_git fail make_old session commit s
}

@test "so does its undo" {
	scene
	sweep_git kill make_new session undo
}

@test "so does a commit into reftables" {
	need_new_git
	scene --ref-format=reftable
	sweep_git kill make_old session commit s
}

@test "so does one that gives the project its repository" {
	seq 9 >a
	agent s 'git init -qb main; echo agent >>a; git add a; git commit -qm first'
	state() {
		cksum a
		[ ! -e .git ] || { git_state && sound; }
	}
	old=$(state)
	settle
	cp -a "$PROJECT" "$STORE" "$BATS_TEST_TMPDIR"
	session commit s
	new=$(state)
	prepare() {
		settle
		chmod -R u+rwX "$STORE"
		rm -rf .git "$STORE"
		cp -a "$BATS_TEST_TMPDIR/${PROJECT##*/}/a" .
		cp -a "$BATS_TEST_TMPDIR/${STORE##*/}" "$STORE"
	}
	check() {
		run -0 session list
		[ "$(state)" = "$old" ] || same "$(state)" "$new"
		nothing_left
	}
	SESSION_TEST_STRIDE=${SESSION_TEST_STRIDE:-3} sweep kill prepare check session commit s
}

@test "a commit that the user makes at any moment of ours is kept" {
	two_files
	made=0
	for ((n = 1; ; n += 3)); do
		agent "s$n" "$(commit_edit a 1 "agent$n")"
		run fault run "$n" "git update-ref refs/heads/main \$(git commit-tree -p @ -m user$n @^{tree}) && touch ~/made" \
			-- session commit "s$n"
		((status != 77)) || break
		if [ -e ~/made ]; then
			[[ $(subjects) = *user$n* ]]
			made=$((made + 1))
			rm ~/made
		fi
		((status == 0)) || session commit "s$n"
		same "$(git show @:a | head -n 1) $(git_status)" "agent$n "
		sound
	done
	((made > 10))
}
