#!/usr/bin/env bats
# "commit -m" makes the agent's uncommitted work a git commit, of that work alone.

load ../lib/common
load ../lib/git

@test "the commit has the agent's edits, and the user's stay uncommitted and staged" {
	two_files
	sed -i 1s/.*/user/ a b
	git add b
	agent s 'sed -i 9s/.*/agent/ a b; echo new >c; git add c'
	local before
	before=$(git_state)
	run -0 session commit s -m 'the work'
	says "'main' gets 1 commit"
	same "$(subjects)|$(git_status)" 'the work start|_M a M_ b'
	same "$(git show --numstat --format= | xargs)|$(git show | grep -c user)" '1 1 a 1 1 b 1 0 c|0'
	same "$(sed -n '1p;9p' a | xargs)" 'user agent'
	sound
	session undo
	same "$(git_state)" "$before"
}

@test "it follows the agent's commits and the user's, and names the user's edits that those took in" {
	two_files
	sed -i 1s/.*/user/ a
	agent s 'git commit -qam sweep; sed -i s/user/both/ a; git commit -qam again; sed -i 2s/.*/agent/ a'
	user_commits b 1 meanwhile
	run -0 session commit s -m rest
	says 'the commits take in your uncommitted changes to a'
	same "$(subjects)|$(git_status)" 'rest again sweep meanwhile start|'
}

@test "a plain commit names them too, on any branch, and even if they were only staged" {
	two_files
	git branch other
	git commit -q --allow-empty -m more
	sed -i 1s/.*/user/ a b
	git add b
	git restore -s HEAD b
	agent s 'git switch -q other; echo agent >c; git add a c; git commit -qm sweep'
	run -0 session commit s
	says $'the commits take in your uncommitted changes to a, b\n'
}

@test "it names an edit that went along with a renamed file, and none that the user has committed" {
	two_files
	sed -i 1s/.*/user/ a b
	agent s 'git mv a moved; git commit -qam sweep'
	git commit -qm mine b
	run -0 session commit s
	same "${lines[-1]}" 'session: the commits take in your uncommitted changes to a'
}

@test "it names no edit that the new commits lack" {
	two_files
	agent s "$(commit_edit a 1 agent)"
	sed -i 9s/.*/user/ a
	session sync s
	session fork s t
	agent t "$(commit_edit b 1 more)"
	user_commits b 9 meanwhile
	run -0 session commit s t
	lacks 'take in'
	same "$(git_status)" '_M a'
}

@test "it stops, and changes nothing, if the agent built on the user's edits" {
	two_files
	sed -i 1s/.*/user/ a
	agent s 'sed -i s/user/both/ a'
	run -1 session commit s -m work
	says 'cannot be parted'
	same "$(subjects)|$(head -1 a)" 'start|user'
	run -2 session commit s -m ' '
}

@test "a session that stays can be committed so again, whole or by paths" {
	two_files
	agent s 'sed -i 1s/.*/one/ a b'
	session commit s -m first -- a
	same "$(git show --name-only --format=)|$(git_status)" 'a|'
	agent s 'sed -i 1s/.*/two/ a'
	session commit s -m second
	same "$(subjects)|$(git_status)|$(head -qn1 a b | xargs)" 'second first start||two one'
}

@test "the commit goes to the branch that the agent ended on, or with --onto to the user's" {
	two_files
	agent s 'git switch -qc feat; echo agent >c'
	agent t 'echo agent >d'
	session commit s -m work
	same "$(subjects feat)|$(subjects)|$(git_status)" 'work start|start|'
	git switch -q feat
	session commit t -m more --onto feat
	same "$(subjects feat)|$(subjects main)|$(git_status)" 'more work start|start|'
}

@test "it can be a repository's first commit" {
	git init -q
	echo user >mine
	agent s 'echo agent >c'
	session commit s -m first
	same "$(git ls-tree --name-only HEAD)|$(git_status)" 'c|?? mine'
}

@test "it makes the tree that git would, without reading the whole of it" {
	mkdir -p becomes-file emptied/deep text/deep a untouched
	touch becomes-file/x becomes-dir emptied/deep/x a/x a.c a-b a0 untouched/x script
	echo '*.txt text' >text/.gitattributes
	chmod +x script
	git_project
	git config core.fileMode false
	agent s 'rm -r becomes-* emptied; mkdir becomes-dir a.d; ln -s a becomes-file
		touch becomes-dir/x a.d/x "a/new
		line"; printf "crlf\r\n" >text/deep/x.txt; chmod -x script; echo more >>script'
	mkdir "$HOME/spy"
	printf '#!/bin/sh\necho "$*" >>"%s"\nexec %s "$@"\n' "$HOME/calls" "$(command -v git)" >"$HOME/spy/git"
	chmod +x "$HOME/spy/git"
	PATH=$HOME/spy:$PATH session commit s -m work
	grep -q commit-tree "$HOME/calls"
	run -1 grep -E '(read|write|diff)-tree' "$HOME/calls"
	sound
	git read-tree HEAD~
	git add -A
	same "$(git write-tree)" "$(git rev-parse 'HEAD^{tree}')"
}
