#!/usr/bin/env bats
# Files and commits are merged by the project's attributes and git's config.
# shellcheck disable=SC2016

load ../lib/common
load ../lib/git

# attributes LINE...: a repository with the files "a" and "b", and these attributes.
attributes() {
	printf '%s\n' "$@" >.gitattributes
	two_files
}

# both_edit FILE AGENTS_LINE USERS_LINE
both_edit() {
	agent s "sed -i '$2s/.*/agent/' $1"
	sed -i "$3s/.*/user/" "$1"
}

both_commit() {
	agent s "$(commit_edit "$1" "$2" agent)"
	user_commits "$1" "$3" user
}

# A driver of the project, which sorts the lines of both sides, and tries to leave a mark.
sorting_driver() {
	printf '#!/bin/sh\ntouch "%s/mark" 2>/dev/null\nsort -u -o "$1" "$1" "$2"\n' "$HOME" >sorter
	chmod +x sorter
	attributes 'a merge=sort'
	git config merge.sort.driver './sorter %A %B'
}

@test "merge=union keeps the lines of both sides" {
	attributes 'a merge=union'
	both_edit a 5 5
	same "$(session status --porcelain)" 'M m a'
	session commit
	same "$(xargs <a)" '1 2 3 4 user agent 6 7 8 9'
}

@test "merge=union holds for commits too" {
	attributes 'a merge=union'
	both_commit a 5 5
	session commit
	same "$(subjects) $(git show HEAD:a | xargs)" 'agent user start 1 2 3 4 user agent 6 7 8 9'
	same "$(git_status)" ''
}

@test "-merge, binary and macros forbid a merge, wherever git finds them" {
	mkdir d
	for file in macro info global d/nested d/text; do seq 9 >$file; done
	printf 'nested -merge\ntext merge\n' >d/.gitattributes
	attributes '[attr]locked -merge' 'a -merge' 'b binary' 'macro locked' 'text binary'
	echo 'info merge=binary' >.git/info/attributes
	echo 'global -merge' >"$HOME/attributes"
	git config --global core.attributesFile "$HOME/attributes"
	agent s 'sed -i s/1/agent/ a b macro info global d/*'
	sed -i s/9/user/ a b macro info global d/*
	same "$(session status --porcelain | xargs)" \
		'M C a M C b M C d/nested M m d/text M C global M C info M C macro'
	run -1 session commit
	says 'its attributes forbid a merge'
}

@test "merge=ours keeps the project's file once the driver is defined, as in git" {
	attributes 'a merge=ours'
	both_commit a 5 5
	run -1 session commit
	git config merge.ours.driver true
	session commit
	same "$(xargs <a)" '1 2 3 4 user 6 7 8 9'
	same "$(git_status)" ''
}

@test "merge.default serves the files that have no attribute" {
	attributes 'b merge'
	git config merge.default union
	agent s 'sed -i s/5/agent/ a b'
	sed -i s/5/user/ a b
	same "$(session status --porcelain | xargs)" 'M m a M C b'
}

@test "the attributes that the agent wrote do not count" {
	two_files
	git config merge.ours.driver true
	agent s "echo 'a merge=ours' >.gitattributes; git add -A; $(commit_edit a 5 agent); git commit -qm rule"
	user_commits a 5 user
	run -1 session commit --allow .
	says 'conflicts with new commits'
	run -1 session commit --allow . -- .
	says 'both changed line 5'
}

@test "a submodule's files go by its own attributes" {
	with_submodule
	echo 'a merge=union' >.gitattributes
	echo 'b merge=union' >lib/.gitattributes
	agent s 'sed -i s/5/agent/ lib/a lib/b'
	sed -i s/5/user/ lib/a lib/b
	same "$(session status --porcelain | xargs)" 'M C lib/a M m lib/b'
}

@test "a driver of the project merges files and commits, and never runs on the host" {
	sorting_driver
	both_commit a 5 5
	session commit
	same "$(xargs <a)" '1 2 3 4 6 7 8 9 agent user'
	same "$(subjects) $(git_status)" 'agent user start '
	[ ! -e "$HOME/mark" ]

	git checkout -q -b control HEAD~2
	user_commits a 5 other
	git merge -q main
	[ -e "$HOME/mark" ]
}

@test "a driver is the project's, and not the one that the agent wrote" {
	sorting_driver
	agent s 'echo "echo forged >\$1" >>sorter; sed -i s/5/agent/ a'
	sed -i s/5/user/ a
	session commit -- a
	same "$(xargs <a)" '1 2 3 4 6 7 8 9 agent user'
}

@test "a driver in the home gets its placeholders, and sees nothing else there" {
	name=$'it\'s $(odd)\t'
	seq 3 >"$name"
	attributes '* merge=mine conflict-marker-size=9'
	echo secret >"$HOME/secret"
	printf '#!/bin/sh\n{ echo "$3 $4"; cat "$2" ~/secret; } >"$1"; exit 0\n' >"$HOME/driver"
	chmod +x "$HOME/driver"
	git config merge.mine.driver "$HOME/driver %A %O %L %P"
	agent s 'echo agent | tee it*'
	echo user >"$name"
	session commit
	same "$(cat it*)" "$(echo "9 $name" && seq 3)"
}

@test "a driver that fails is a conflict that says why, and both sides are kept" {
	attributes 'a merge=missing' 'b merge=tries'
	git config merge.missing.driver 'no-such-driver %A %B'
	git config merge.tries.driver 'git merge-file -L mine -L old -L yours %A %O %B'
	agent s 'sed -i s/5/agent/ a b'
	sed -i s/5/user/ a b
	run -1 session commit
	says "the merge driver 'missing' cannot run in its sandbox"
	says "the merge driver 'tries' did not merge it"
	session commit --markers
	grep -q user a
	grep -q agent a~session
	grep -qx '>>>>>>> yours' b
}

@test "a sync merges by the attributes, and a commit knows its longer markers" {
	sorting_driver
	echo 'b conflict-marker-size=12' >>.gitattributes
	git config merge.conflictStyle diff3
	agent s 'sed -i s/5/agent/ a b'
	sed -i s/5/user/ a b
	run -0 session sync
	says 'b  both changed line 5'
	same "$(agent s 'xargs <a')" '1 2 3 4 6 7 8 9 agent user'
	same "$(agent s 'sed -n 5,11p b | xargs')" \
		'<<<<<<<<<<<< project user |||||||||||| base 5 ============ agent >>>>>>>>>>>> session'
	run -1 session commit --allow .
	says 'has conflict markers'
}

@test "no filter runs on the host while commits are replayed" {
	attributes 'a filter=mark'
	git config merge.renormalize true
	both_commit a 1 9
	git config filter.mark.clean "touch '$HOME/mark'; cat"
	git config filter.mark.smudge "touch '$HOME/mark'; cat"
	# An index that is no newer than its files makes git read them again.
	touch -r a .git/index
	session commit
	[ ! -e "$HOME/mark" ]
	same "$(git_status)" ''
	[ -e "$HOME/mark" ]
}
