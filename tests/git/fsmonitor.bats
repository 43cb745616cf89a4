#!/usr/bin/env bats
# shellcheck disable=SC2016
# In a large repository, git inside examines only what the upper layer says has changed.

load ../lib/common

setup() {
	scratch_home
	mkdir -p large/{1..30} work/{a,b,a.b}/{a,c}
	touch large/{1..30}/a-rather-long-name-that-makes-the-index-large-{1..80}
	echo old | tee work/{a,b,a.b}/{a/a,a/b,c/a,b} work/c >/dev/null
	echo out >.gitignore
	cp "$BATS_TEST_DIRNAME/../lib/fsmonitor.py" .
	git init -q
	git add -A
	git commit -qm first
	git rm -rq work/b/c
	echo new >work/a/b
	git commit -qam second
	# Git trusts no file that is as new as the index.
	touch -d '1 minute ago' -- large/*/*
	git status >/dev/null
}

# Prints the status, and how many of the 2,400 large files and their 30 directories git looked at.
looks() {
	agent "$1" "${2:-:}"'
		strace -f -b execve -o /tmp/log -e trace=%file git status --porcelain
		grep -c \"large/[0-9] /tmp/log || :'
}

@test "even the first git status looks only at what has changed" {
	echo dirty >work/c
	same "$(looks s | xargs)" 'M work/c 0'
	run -0 --separate-stderr looks s 'echo edit >large/7/a-rather-long-name-that-makes-the-index-large-7'
	says ' M large/7/a-rather-long-name-that-makes-the-index-large-7'
	((lines[-1] < 200))
}

@test "with the hook turned off, git looks at everything" {
	(($(looks s 'git config core.fsmonitor ""') > 2400))
}

@test "the project's own config gains nothing" {
	before=$(cat .git/config)
	agent s 'echo edit >work/c; git commit -qam edit'
	session commit s
	same "$(cat .git/config)$(git status --porcelain)" "$before"
}

@test "a mode that only the index has is a change" {
	git update-index --chmod=+x large/1/a-rather-long-name-that-makes-the-index-large-1
	same "$(agent s 'git status --porcelain')" "$(git status --porcelain)"
}

@test "a mode that one command was told to overlook is a change for the next" {
	# The hook takes the last hundredth of a second for new.
	same "$(agent s 'touch -d "1 minute ago" work/c; chmod +x work/c; sleep 0.05
		git -c core.fileMode=false status >/dev/null; git status --porcelain')" ' M work/c'
}

@test "a later session sees what the user has changed without touching git" {
	agent first true
	echo edit >large/2/a-rather-long-name-that-makes-the-index-large-1
	touch large/3/new
	same "$(agent second 'git add work; git status --porcelain')" "$(git status --porcelain)"
}

@test "changes below a mount in the project, and in another worktree, are seen" {
	file=large/2/a-rather-long-name-that-makes-the-index-large-1
	same "$(agent w "git worktree add -q ../other; cd ../other; git status -s; sleep 0.1
		echo edit >$file; git status -s")" " M $file"
	same "$(session run -n m --rw large/2 -- sh -ec "git status -s; sleep 0.1
		echo edit >$file; git status -s")" " M $file"
}

@test "git status agrees with plain git through random edits, checkpoints, rollbacks and syncs" {
	seed=${SESSION_TEST_SEED:-1}
	play() {
		session run -n s -- python3 fsmonitor.py "$seed-$1" "${SESSION_TEST_STEPS:-25}"
	}

	play start
	play resumed
	session checkpoint s one
	play checkpointed
	session rollback s one
	play rolled-back
	agent s 'git add -A; git commit -qm all --allow-empty'
	touch large/4/the-users
	session sync s
	play synced
}
