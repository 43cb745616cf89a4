#!/usr/bin/env bats
# One side renames a file or a directory that the other deletes or adds to.

load ../lib/common
load ../lib/git

files() {
	find . -name .git -prune -o -mindepth 1 -printf '%P\n' | LC_ALL=C sort | xargs
}

setup() {
	scratch_home
	mkdir old
	seq 100 150 >old/one
	seq 200 250 >old/two
	git_project
}

@test "the session deletes a file that the user renames" {
	agent s 'rm old/one'
	mv old/one moved
	run -1 session commit
	says "moved  renamed from 'old/one' in the project, deleted in the session"
	session commit --prefer project
	same "$(files)" 'moved old old/two'
	session undo
	session commit --prefer session
	same "$(files)" 'old old/two'
	session undo
	run -0 session sync
	says "renamed from 'old/one'"
	agent s 'test -e moved'
}

@test "the user deletes a file that the session renames" {
	agent s 'mv old/one moved'
	rm old/one
	run -1 session commit
	says 'renamed in the session, and gone from its old place'
}

@test "a deletion does not follow a file into a held path" {
	agent s 'rm old/one'
	mv old/one .envrc
	run -1 session commit --prefer session
	[ -e .envrc ]
}

@test "both delete a file, and that is no conflict" {
	agent s 'rm old/one'
	rm old/one
	seq 9 >unrelated
	session commit
}

@test "the session adds to a directory that the user renames" {
	agent s 'echo agent >old/added; mkdir old/sub; echo deep >old/sub/deep'
	mv old new
	run -1 session commit
	says "added in the session as 'old/added', in a directory that the project renamed"
	session commit --prefer session
	same "$(files)" 'new new/one new/two old old/added old/sub old/sub/deep'
	session undo
	git config merge.directoryRenames true
	session commit
	same "$(files)" 'new new/added new/one new/sub new/sub/deep new/two'
	session undo
	git config merge.directoryRenames false
	session commit
	[ -e old/added ]
}

@test "the user adds to a directory that the session renames" {
	agent s 'mv old new'
	mkdir old/sub
	echo user | tee old/added >old/sub/deep
	before=$(files)
	run -1 session commit
	says "added in the project as 'old/added', in a directory that the session renamed"
	session commit --prefer project
	same "$(files)" 'new new/one new/two old old/added old/sub old/sub/deep'
	session undo
	git config merge.directoryRenames true
	session commit
	same "$(files)" 'new new/added new/one new/sub new/sub/deep new/two'
	session undo
	same "$(files) $(cat old/added)" "$before user"
}

@test "a review can send the user's file after the directory, or leave it" {
	agent s 'mv old new'
	echo user >old/added
	printf '%s\n' a c s | session review s
	same "$(files)" 'new new/added new/one new/two'
	session undo
	printf '%s\n' a c p | session review s
	same "$(files)" 'new new/one new/two old old/added'
}

@test "a sync moves the added files of either side, and says so" {
	mkdir theirs
	seq 300 350 >theirs/three
	git add -A && git commit -qm more
	agent s 'mv old new; echo agent >theirs/agents'
	mv theirs mine
	echo user >old/users
	run -0 session sync
	says '2 conflicts are left'
	session commit
	same "$(files)" 'mine mine/agents mine/three new new/one new/two new/users'
}

@test "ignored files neither keep a directory from being renamed, nor follow it" {
	echo '*.o' >.git/info/exclude
	git config merge.directoryRenames true
	agent s 'echo agent >old/added'
	mv old new
	mkdir old
	touch old/stale.o
	session commit
	same "$(files)" 'new new/added new/one new/two old old/stale.o'
}

@test "a file follows neither to several places, nor onto another file" {
	git config merge.directoryRenames true
	agent s 'echo agent >old/added'
	mv old new
	echo user >new/added
	run -1 session commit
	says 'to where its name is taken'
	mkdir other
	mv new/two other
	run -1 session commit
	says 'to several places'
	session commit --markers
	same "$(cat old/added new/added | xargs)" 'agent user'
}

@test "a file never follows a directory into a held path" {
	git config merge.directoryRenames true
	agent s 'echo agent >old/tasks.json'
	mv old .vscode
	run -1 session commit
	says 'to where it would be held'
	for how in --markers --prefer=project --prefer=session; do
		session commit $how
		[ ! -e .vscode/tasks.json ]
		session undo
	done
}

@test "a replayed commit follows a directory as the files do" {
	agent s 'echo agent >old/added; git add -A; git commit -qm add'
	git mv old new
	git commit -qm move
	run -1 session commit
	says 'conflicts with new commits'
	git config merge.directoryRenames true
	session commit
	same "$(git ls-files | xargs) $(git_status)" 'new/added new/one new/two '
}

@test "a replayed commit never follows a rename into a held path" {
	agent s "$(commit_edit old/one 1 agent)"
	git mv old/one .envrc
	git commit -qm move
	run -1 session commit --prefer session
	says .envrc
	git mv .envrc plain
	git commit -qm control
	session commit
	same "$(git show HEAD:plain | head -1)" agent
}

@test "a renamed file keeps its old name if the project's file wins its new directory's" {
	agent s 'mkdir d; mv old/one d'
	echo user >d
	session commit --prefer project
	same "$(files)" 'd old old/one old/two'
}

@test "random merges with renames and attributes agree with git" {
	python3 "$BATS_TEST_DIRNAME/../lib/merges.py" "${SESSION_TEST_SEED:-1}" "${SESSION_TEST_MERGES:-60}"
}
