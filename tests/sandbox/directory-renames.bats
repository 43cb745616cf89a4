#!/usr/bin/env bats
# shellcheck disable=SC2016
# Overlayfs cannot rename a directory that the base has, so init makes it movable first.

load ../lib/common
load ../lib/sandbox

setup() {
	scratch_home
	mkdir -p dir/sub/empty dir/locked other
	echo one >dir/file
	echo two >dir/locked/file
	echo three >other/file
	ln -s ../file dir/sub/link
	touch -d 2001-02-03 dir/file dir/sub
	chmod 555 dir/locked
}

@test "a directory of the base can be renamed, and arrives whole" {
	list='find . -printf "%p %y %m %l %TY\n" | sort; cat file locked/file'
	run -0 --separate-stderr inside "probe rename dir/ \"\$PWD/other/new\"; ls -A; cd other/new; $list"
	same "$output" "ok"$'\nother\n'"$(cd dir && sh -c "$list")"
}

@test "the setting turns it off" {
	mkdir -p ~/.config/session
	echo 'directory-renames = no' >~/.config/session/config.ini
	same "$(inside 'probe rename dir new')" EXDEV
}

@test "git mv works, and the rename is committed" {
	git_project
	session run --commit -- git mv other new
	same "$(cat new/file)" three
	[ ! -e other ]
}

@test "two directories can be exchanged" {
	same "$(inside 'probe exchange dir other; cat dir/file other/file' | xargs)" "ok three one"
}

@test "a rename that fails changes nothing" {
	run -0 session run --ro "$PROBE" -- sh -c \
		'probe rename dir other; probe rename dir missing/new; probe rename missing new'
	same "$(xargs <<<"$output")" "ENOTEMPTY ENOENT ENOENT"
	no_sessions
}

@test "the helper can do nothing that the agent cannot" {
	mkdir -p ~/shown/dir
	same "$(inside 'probe rename ~/shown/dir ~/shown/new' --ro ~/shown)" EROFS
	same "$(inside 'chmod 555 .; probe rename dir new; chmod 755 .; ls' | xargs)" "EACCES dir other"
}

@test "it works in the agent's own sandbox" {
	same "$(inside 'unshare -rm sh -c "mount --bind . /tmp; probe rename /tmp/dir /tmp/new"; ls' | xargs)" "ok new other"
}

@test "under another program's listener, sessions run without it and doctor says so" {
	same "$(probe watched session run --net none --ro "$PROBE" -- probe rename dir new)" EXDEV
	run -0 probe watched session doctor
	says "warning  directory renames"
}
