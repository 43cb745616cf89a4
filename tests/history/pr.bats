#!/usr/bin/env bats
# "session pr" puts the work on a branch, pushes it, and opens a pull request.
# shellcheck disable=SC2016,SC2030,SC2031

load ../lib/common
load ../lib/git
load ../lib/forge
load ../lib/screen

URL=https://github.example/team/project/pull/7

remote_subjects() {
	GIT_DIR=$REMOTE subjects "$@"
}

# Leaves only the programs that a commit and a push need on PATH.
without_forges() {
	local program

	mkdir "$HOME/bin"
	for program in session git sh; do
		ln -s "$(command -v $program)" "$HOME/bin"
	done
	PATH=$HOME/bin session "$@"
}

@test "it opens a request for the agent's work alone, and a second call updates it" {
	two_files
	with_remote
	mock_forge gh $URL
	sed -i 1s/.*/user/ a
	agent s 'sed -i 9s/.*/agent/ a; git commit -qam first; echo agent >c'
	run -0 --separate-stderr session pr s -m 'The title' -m 'The reason.' --draft
	same "$output" $URL
	same "$(xargs <"$HOME/gh.log")" \
		'pr create --head s --base main --title The title --body The reason. - first - The title --draft'
	same "$(remote_subjects s)|$(git_status)" 'The title first start|_M a'
	same "$(git -C "$REMOTE" log -p --all | grep -c user)" 0

	agent s 'git add c; git commit -q --amend -m second'
	agent s 'echo more >>c'
	run -0 session pr s -m review
	says $'updated the pull request\n'$URL
	same "$(remote_subjects s)|$(grep -c create "$HOME/gh.log")" 'review The title first start|1'
}

@test "a push that fails, or a forge that does, loses nothing" {
	two_files
	with_remote
	mock_forge gh $URL
	printf '#!/bin/sh\necho frozen today\nexit 1\n' >"$REMOTE/hooks/pre-receive"
	chmod +x "$REMOTE/hooks/pre-receive"
	agent s 'echo agent >c'
	run -125 session pr s -m work
	says 'frozen today'
	same "$(subjects s)|$(session diff s | tail -1)" 'work start|+agent'
	[ ! -e "$HOME/gh.log" ]

	rm "$REMOTE/hooks/pre-receive"
	touch "$HOME/logged-out"
	run -125 session pr s
	says 'not logged in'
	says 'https://github.example/team/project/compare/main...s?expand=1'
	rm "$HOME/logged-out"
	run -0 session pr s
	says 'opened a pull request'
	same "$(remote_subjects s)" 'work start'
}

@test "work on a branch that has a request goes to that request, as do the user's own commits there" {
	two_files
	with_remote
	mock_forge gh $URL
	git push -q origin main:theirs
	touch "$HOME/opened"
	session run -n s --from origin/theirs -- sh -c 'echo agent >c'
	run -0 session pr s --branch theirs -m work
	says 'updated the pull request'
	git switch -q theirs
	user_commits a 1 user
	session pr s
	same "$(remote_subjects theirs)|$(grep -c create "$HOME/gh.log")" 'user work start|0'
}

@test "it never overwrites the remote's branch" {
	two_files
	with_remote
	git push -q origin "$(git commit-tree -m theirs -p HEAD 'HEAD^{tree}'):refs/heads/s"
	agent s 'echo agent >c'
	agent t 'echo agent >c'
	mock_forge gh $URL
	run -1 session pr t --branch s
	says 'commits that yours lacks'
	lacks 'tries again'
	session pr s -m mine
	same "$(remote_subjects s)|$(remote_subjects s-2)" 'theirs start|mine start'
}

@test "it builds on what others have pushed to the request, and on what an undo left there" {
	two_files
	with_remote
	mock_forge gh $URL
	agent s 'echo agent >c'
	session pr s -m first
	run -0 session pr s
	says "has the work of 's' already"
	says 'is up to date'
	lacks pushed
	git clone -qb s "$REMOTE" ../bot
	(cd ../bot && user_commits a 1 bot && git push -q)
	agent s 'echo more >>c'
	session pr s -m second
	session undo
	agent s 'echo last >>c'
	session pr s -m third
	same "$(remote_subjects s)" 'third second bot first start'
	same "$(git -C "$REMOTE" show s:c | xargs) $(git -C "$REMOTE" show s:a | head -1)" 'agent more last bot'
}

@test "a conflict with a reviewer's commit is resolved by a sync, for the same request" {
	two_files
	with_remote
	mock_forge gh $URL
	sed -i 9s/.*/user/ a
	agent s "$(commit_edit b 1 first); echo one >c; sed -i 1s/.*/one/ a"
	session pr s -m second
	git clone -qb s "$REMOTE" ../bot
	for round in 1 2; do
		(cd ../bot && git pull -q && user_commits b 1 "reviewer$round" && git push -q)
		agent s "sed -i 1s/.*/agent$round/ b a; echo more >>c"
		run -1 session pr s -m third
		says "'session sync s'"
		run -0 session sync s
		says '1 conflict is left'
		agent s "sed -i '/^[<=>]\{7\}/d' b"
		session pr s -m third
		same "$(git -C "$REMOTE" show s:b | head -2 | xargs)" "reviewer$round agent$round"
	done
	same "$(remote_subjects s)" 'third reviewer2 third reviewer1 second first start'
	same "$(git -C "$REMOTE" show s:c s:a | xargs)" 'one more more agent2 2 3 4 5 6 7 8 9'
	same "$(grep -c create "$HOME/gh.log")|$(git_status)" '1|_M a'
	session sync s
	run -0 session pr s
	says 'is up to date'
}

@test "what is said of a session with a request is about its branch" {
	two_files
	with_remote
	mock_forge gh $URL
	agent s 'sed -i 1s/.*/agent/ a; echo agent >.envrc'
	run -0 session pr s --allow .envrc
	says 'released by you'
	lacks 'apply with'
	user_commits a 1 user
	run -0 session status s
	lacks conflict
	lacks eld
	agent s 'echo agent >c'
	run -0 session pr s
	says $'committed \'s\': 1 added\n'
	lacks Held
	run -0 on_terminal 'session pr s' </dev/null
	lacks HELD
	agent s 'echo other >.envrc'
	run -0 session status s
	says Held
}

@test "held changes are offered for the same request, and each forge's failure is shown" {
	two_files
	with_remote https://code.example/team/project.git
	mock_forge gh $URL
	mock_forge glab $URL
	touch "$HOME/logged-out"
	agent s 'echo agent | tee c >.envrc'
	run -125 session pr s
	says "'session pr s --allow .envrc'"
	same "$(grep -c 'not logged in' <<<"$output")" 2
}

@test "no hook and no other file of the project runs" {
	printf '#!/bin/sh\ntouch %s/ran\n' "$HOME" >script
	chmod +x script
	two_files
	with_remote
	mock_forge gh $URL
	agent s 'echo agent >c'
	cp script gh
	cp script .git/hooks/pre-push
	git config core.fsmonitor ./script
	PATH=$PWD:$PATH session pr s
	[ ! -e "$HOME/ran" ]
	git push -q origin main:control
	[ -e "$HOME/ran" ]
}

@test "glab opens a merge request, in which the agent's text is no command" {
	two_files
	with_remote git@gitlab.example:team/project.git
	mock_forge gh $URL
	mock_forge glab https://gitlab.example/team/project/-/merge_requests/3
	git push -q origin main:release
	session run -n s --from origin/release -- sh -c 'echo x >c; git add c; git commit -qm fix -m /merge'
	run -0 session pr s
	says merge_requests/3
	same "$(tr '\n' ' ' <"$HOME/glab.log")" \
		'mr create --source-branch s --target-branch release --title fix --description \/merge  --yes '
	[ ! -e "$HOME/gh.log" ]
}

@test "without such a program it prints the URL, and no password" {
	two_files
	with_remote https://me:hunter2@github.example/team/project
	user_commits a 1 unpushed
	agent s 'echo agent >c'
	run -0 without_forges pr s --branch 'fix#1'
	says 'https://github.example/team/project/compare/main...fix%231?expand=1'
	says 'builds on 1 commit of yours that you had not pushed'
	lacks hunter2
}

@test "on a terminal it asks before it publishes the user's own commits" {
	two_files
	with_remote
	mock_forge gh $URL
	user_commits a 1 unpushed
	agent s 'echo agent >c'
	screen_start 'session pr s -m work; echo "first: $?"; git ls-remote origin s | wc -l; session pr s'
	screen_shows 'Push the branch all the same'
	screen_keys Enter
	screen_shows $'first: 1\n0\n'
	screen_keys y Enter
	screen_shows 'ended: 0'
	same "$(remote_subjects s)" 'work unpushed start'
}

@test "large files are pushed, though their hook is off" {
	two_files
	with_remote
	mock_forge gh $URL
	mock_forge git-lfs ''
	mkdir -p .git/lfs/objects/00
	agent s 'echo agent >c'
	session pr s
	same "$(xargs <"$HOME/git-lfs.log")" 'push origin refs/heads/s'
}

@test "no remote, and no work, stop it with nothing changed" {
	two_files
	agent s 'echo agent >c'
	agent idle true
	run -1 session pr s
	says 'no remote'
	with_remote
	run -1 session pr idle
	says 'no work'
	same "$(git branch)" '* main'
}

@test "--test runs on work that is on the branch already" {
	two_files
	with_remote
	mock_forge gh $URL
	agent s 'echo agent >c'
	session commit s -m work --branch s --test true -- c
	run -1 session pr s --test '[ ! -e c ]'
	same "$(git -C "$REMOTE" for-each-ref refs/heads/s)" ''
	run -0 session pr s --test '[ -e c ]'
	same "$(remote_subjects s)" 'work start'
}
