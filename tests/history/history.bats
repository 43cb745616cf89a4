#!/usr/bin/env bats
# Commits come back as commits.

load ../lib/common
load ../lib/git
load ../lib/sandbox

setup() {
	scratch_home
	two_files
}

# stops TEXT ARGUMENT...: that session command changes nothing, and says why.
stops() {
	local before

	before=$(git_state)
	run -1 session "${@:2}"
	says "$1"
	same "$(git_state)" "$before"
}

@test "a branch that has not moved is fast-forwarded, and uncommitted work stays so" {
	echo user >>b
	echo staged >staged
	git add staged
	agent s "$(commit_edit a 1 one); $(commit_edit a 2 two); echo agent >loose; git rev-parse HEAD >tip"
	run -0 session diff s
	[[ $output == *'2 commits'*one*two*'diff --git'* ]]
	session diff s | git apply --check
	run -0 session commit s
	says "'main' gets 2 commits"
	same "$(git rev-parse HEAD refs/sessions/s/heads/main | uniq)" "$(cat tip)"
	same "$(git_status)" '_M b A_ staged ?? loose ?? tip'
	sound
	no_sessions
}

@test "a session that only committed is kept, and lands" {
	session run -- git commit -q --allow-empty -m empty
	session commit
	same "$(subjects)" 'empty start'
}

@test "commits are replayed on a branch that has moved, with their authors and messages" {
	agent s "sed -i 1s/.*/agent/ a
		git commit -qa --author='Zoë Agent <zoe@example.com>' --date='@1000000000 +0530' -m title -m '  body'"
	user_commits a 9 user
	run -0 session commit s --dry-run
	says 'replayed'
	same "$(subjects)" 'user start'
	session commit s
	same "$(subjects)" 'title user start'
	same "$(git log -1 --date=raw --format='%an %ae %ad|%B')" $'Zoë Agent zoe@example.com 1000000000 +0530|title\n\n  body'
	same "$(git_status)" ''
	sound
}

@test "a replay keeps merges, and follows a rename" {
	agent s "git switch -qc side; $(commit_edit a 1 side); git switch -q main; $(commit_edit b 1 trunk)
		git merge -q --no-ff -m merge side"
	git mv a renamed
	git commit -qm user
	session commit s
	same "$(subjects --first-parent)" 'merge trunk user start'
	same "$(subjects HEAD^2)" 'side user start'
	same "$(git show HEAD:renamed | head -1)" side
	same "$(git_status)" ''
}

@test "a commit that conflicts stops everything, even if the files would merge" {
	agent s "$(commit_edit a 1 early); $(commit_edit a 1 1); $(commit_edit b 1 late)"
	user_commits a 1 user
	stops '(early) conflicts' commit s
	session commit s -- .
	same "$(subjects) $(git_status)" 'user start _M b'
}

@test "the user's dirty files land once, however many agents commit them" {
	sed -i 5s/.*/dirty/ a
	echo notes >untracked
	agent one 'sed -i 5s/.*/further/ a; echo more >>untracked; git add -A; git commit -qm one'
	agent two 'echo two >two; git add -A; git commit -qm two'
	agent three 'sed -i 1s/.*/three/ a; git add -A; git commit -qm three'
	agent four 'git add -A; git commit -qm four'
	run -0 session diff two
	says 'your uncommitted changes to a, untracked'
	for name in one two three four; do session commit $name; done
	same "$(subjects)" 'three two one start'
	same "$(xargs <a) $(xargs <untracked)" 'three 2 3 4 further 6 7 8 9 notes more'
	same "$(git_status)" ''
}

@test "what the user has staged in the same file stays staged" {
	agent s "$(commit_edit a 1 agent)"
	sed -i 5s/.*/staged/ a
	git add a
	sed -i 9s/.*/dirty/ a
	session commit s
	same "$(git show HEAD:a | xargs)" 'agent 2 3 4 5 6 7 8 9'
	same "$(git show :a | xargs)" 'agent 2 3 4 staged 6 7 8 9'
	same "$(xargs <a)" 'agent 2 3 4 staged 6 7 8 dirty'
	sound
}

@test "staged work that only the index has is never overwritten" {
	agent s "$(commit_edit a 1 agent)"
	sed -i 1s/.*/staged/ a
	git add a
	seq 9 >a
	stops 'what you have staged' commit s
}

@test "staged work that the agent committed and changed further is simply committed" {
	sed -i 1s/.*/staged/ a
	git add a
	echo new >intended
	git add -N intended
	agent s "git commit -qam swept; $(commit_edit a 1 further)"
	session commit s
	same "$(subjects)|$(git_status)" 'further swept start|'
}

@test "another branch arrives beside the checkout, with its uncommitted edits" {
	echo user >>b
	agent s "git switch -qc feature; $(commit_edit a 1 work); echo loose >>a; echo new >new; ln -s a link"
	run -0 session commit s
	says 'git switch feature'
	says 'git stash apply refs/sessions/s/uncommitted'
	same "$(git branch --show-current) $(subjects) $(git_status)" 'main start _M b'
	no_sessions
	git switch -q feature
	git stash apply -q refs/sessions/s/uncommitted
	same "$(subjects) $(git_status)" 'work start _M a _M b A_ link A_ new'
	sound
}

@test "a running session on another branch never spills into the checkout" {
	start s "git switch -qc feature; $(commit_edit a 1 one); echo ready; exec sleep 999"
	session commit s
	session exec s -- sh -c 'echo loose >>b'
	session commit s
	session exec s -- git commit -qam two
	session commit s
	same "$(subjects feature)|$(subjects)|$(git_status)" 'two one start|start|'
}

@test "commits go to their own branch when the user has left it" {
	agent s "$(commit_edit a 1 work)"
	git switch -qc other
	session commit s
	same "$(subjects main)|$(subjects)|$(git_status)" 'work start|start|'
}

@test "a branch that is the user's own, or is checked out elsewhere, is left alone" {
	git branch busy
	agent taken "git switch -qc feature; $(commit_edit a 1 agent)"
	agent busy "git switch -q busy; $(commit_edit a 1 agent)"
	git worktree add -q ../elsewhere busy
	git switch -qc feature
	user_commits b 1 user
	git switch -q main
	run -0 session commit taken
	says 'another branch by that name'
	run -0 session commit busy
	says 'checked out elsewhere'
	same "$(subjects feature)|$(subjects busy)|$(git_status)" 'user start|start|'
	same "$(subjects sessions/taken/heads/feature)|$(subjects sessions/busy/heads/busy)" 'agent start|agent start'
}

@test "the user's refs are never rewritten or deleted" {
	user_commits a 1 user
	git branch precious
	git tag v1
	agent s 'git branch -qD precious; echo agent >>b; git commit -qa --amend -m amended; git tag -f v1'
	run -0 session commit s
	says rewritten
	same "$(git rev-parse main precious v1 | uniq | wc -l) $(subjects) $(git_status)" '1 user start _M b'
	same "$(subjects sessions/s/heads/main)" 'amended start'
}

@test "branches, tags and stashes are kept, and a later session of that name overwrites none" {
	echo user >>b
	git stash -q
	agent s "git switch -qc side; $(commit_edit a 1 first); git tag -am tag v1; git switch -q main
		echo stashed >new; git stash -qu"
	session commit s
	agent s "git switch -qc side; $(commit_edit a 1 second); git switch -q main"
	session commit s
	same "$(subjects sessions/s/heads/side)|$(subjects sessions/s.2/heads/side)" 'first start|second start'
	same "$(git cat-file -t sessions/s/tags/v1) $(git stash list | wc -l) $(git tag)$(git branch)" 'tag 1 * main'
	git stash apply -q "$(git for-each-ref --format='%(refname)' refs/sessions/s/stash)"
	same "$(cat new)" stashed
}

@test "a held path inside a commit needs approval, even if it was removed again" {
	agent s "echo x >.envrc; git add .envrc; git commit -qm add; git rm -q .envrc; git commit -qm remove"
	run -0 session diff s
	says 'held inside a commit: .envrc'
	stops .envrc commit s
	session commit s --allow .envrc
	same "$(subjects)" 'remove add start'
}

@test "a commit that deletes the user's dirty file needs approval" {
	echo user >>a
	agent s 'git rm -qf a; git commit -qm remove'
	stops 'held path' commit s
}

@test "a rebase on either side is a reason to stop" {
	agent s "$(commit_edit a 1 work); git rebase -q --exec false HEAD^ || true"
	stops 'the session is in the middle of a rebase' commit s
	stops 'the session is in the middle of a rebase' sync s
	agent s 'git rebase --continue'
	user_commits b 1 user
	run -1 git rebase -q --exec false HEAD^
	stops 'in the middle of a rebase' commit s
	git rebase --continue
	session commit s
	same "$(subjects)" 'work user start'
}

@test "a git lock is a reason to stop, and is left alone" {
	agent s "$(commit_edit a 1 work)"
	for lock in index.lock refs/heads/main.lock; do
		touch .git/$lock
		stops "$lock" commit s
		rm .git/$lock
	done
	session commit s
}

@test "a session that goes on lands each commit once" {
	start s "$(commit_edit a 1 one); echo ready; exec sleep 999"
	user_commits b 1 user
	session commit s
	run -0 session status s
	lacks one
	session exec s -- sh -c "$(commit_edit a 1 two); git rm -q b; git checkout -q HEAD b"
	session commit s
	session commit s
	same "$(subjects)|$(git_status)" 'two one user start|'
}

@test "what forks share lands once" {
	agent s "$(commit_edit a 1 one); $(commit_edit a 1 two)"
	session fork s t
	agent s "$(commit_edit a 5 left)"
	agent t "$(commit_edit a 9 right)"
	user_commits b 1 user
	session commit s
	session commit t
	same "$(subjects)|$(git_status)" 'right left two one user start|'
}

@test "commits land after the user has rewritten and pruned their base" {
	user_commits b 1 draft
	agent s "$(commit_edit a 1 work)"
	git reset -q --hard HEAD^
	git reflog expire --expire=now --all
	git gc -q --prune=now
	session commit s
	same "$(subjects)|$(git_status)" 'work start|'
	sound
}

@test "commits land after the agent has packed everything" {
	agent s "$(commit_edit a 1 work); git gc -q --prune=now"
	session commit s
	same "$(subjects)|$(git_status)" 'work start|'
}

@test "undo takes back refs, index and files, and the session can land again" {
	echo staged >>b
	git add b
	agent s "$(commit_edit a 1 work); git tag v1"
	before=$(git_state)
	session commit s
	session undo
	same "$(git_state)" "$before"
	session commit s
	same "$(subjects) $(git_status)" 'work start M_ b'
	sound
}

@test "undo brings back the commits of a session that had stayed" {
	agent s "$(commit_edit a 1 work); echo x >.envrc"
	session commit s
	session undo
	session commit s
	same "$(subjects)|$(git_status)" 'work start|'
}

@test "undo never drops a commit that came after" {
	agent s "$(commit_edit a 1 work)"
	session commit s
	user_commits b 1 user
	stops "'main' has moved" undo
	sound
}

@test "sync puts the agent's commits on the project's, and keeps its other refs" {
	agent s "$(commit_edit a 1 work); git branch side; echo stashed >>b; git stash -q; echo loose >>a"
	user_commits b 1 user
	session sync s
	run -0 agent s 'git log --format=%s; git status --short; git log -1 --format=%s side; git stash list; git fsck'
	[[ $(xargs <<<"$output") == 'work user start M a work stash@{0}: WIP on main'* ]]
	tip=$(agent s 'git rev-parse HEAD')
	session commit s
	same "$(git rev-parse HEAD) $(git_status)" "$tip _M a"
}

@test "sync keeps commits through a conflict, and the agent's resolution goes on top" {
	agent s "$(commit_edit b 1 fine); $(commit_edit a 1 agent); $(commit_edit b 2 later)"
	user_commits a 1 user
	user_commits a 9 apart
	run -0 session sync s
	says "conflict with yours in 'a'"
	same "$(agent s 'git log --format=%s; git status --short; git branch --format="%(refname:short)"' | xargs)" \
		'later agent fine apart user start UU a main'
	same "$(agent s 'git show HEAD:a' | sed -n '1p;9p' | xargs)" 'agent apart'
	run -1 session commit s
	says "has conflict markers"
	agent s "grep -q '^<<<<<<<' a; git checkout -q HEAD a; $(commit_edit a 1 both)"
	session commit s
	same "$(subjects)|$(git_status)" 'both later agent fine apart user start|'
}

@test "sync keeps a commit that changes a file which the project has deleted" {
	agent s "sed -i 1s/.*/agent/ b; $(commit_edit a 1 agent); git commit -qa --amend --no-edit"
	git rm -q a
	git commit -qm gone
	session sync s
	same "$(agent s 'git log --format=%s; git show --format= --name-only; cat a* | head -1' | xargs)" 'agent gone start b agent'
}

@test "sync keeps commits in which a file meets a directory of the project's, or the reverse" {
	agent s "echo agent >new; mkdir old; echo agent >old/file; git add -A; $(commit_edit b 1 one)
		git commit -qa --amend --no-edit; echo more | tee -a new >>old/file; git add -A
		$(commit_edit b 2 two); git commit -qa --amend --no-edit"
	mkdir new
	echo user | tee old >new/file
	git add -A
	git commit -qm user
	run -0 session sync s
	says "conflict with yours in 'new'"
	says "conflict with yours in 'old'"
	same "$(agent s 'git log --format=%s; git branch; git diff --name-only HEAD~2 HEAD; cat new~session' | xargs)" \
		'two one user start * main b agent more'
}

@test "sync keeps a commit whose change would follow a rename to a held path, without that change" {
	agent s "sed -i 1s/.*/agent/ b; $(commit_edit a 1 agent); git commit -qa --amend --no-edit"
	git mv a .envrc
	git commit -qm moved
	run -0 session sync s
	says "conflict with yours in '.envrc'"
	same "$(agent s 'git log --format=%s; git show --format= --name-only; head -1 .envrc' | xargs)" 'agent moved start b 1'
}

@test "sync moves the agent's own branch too" {
	agent s "git switch -qc feature; $(commit_edit a 1 work)"
	user_commits b 1 user
	session sync s
	same "$(agent s 'git branch --show-current; git log --format=%s; git status --short' | xargs)" 'feature work user start'
}

@test "eight sessions that commit at once give a linear history" {
	echo dirty >>b
	for n in {1..8}; do
		agent "s$n" "echo $n >file$n; git add $([ $((n % 2)) = 0 ] && echo -A || echo "file$n"); git commit -qm $n"
	done
	user_commits a 1 user
	for n in {1..8}; do background session commit "s$n"; done
	for pid in "${STARTED[@]}"; do wait "$pid"; done
	same "$(git log --format=%s | sort | xargs)|$(git rev-list --merges HEAD)" '1 2 3 4 5 6 7 8 start user|'
	same "$(tail -1 b)|$(git_status)|$(git log --format=%s b | wc -l)" 'dirty||2'
	sound
}
