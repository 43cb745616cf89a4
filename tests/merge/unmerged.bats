#!/usr/bin/env bats
# --markers leaves conflicts in git's index too.
# shellcheck disable=SC2016

load ../lib/common
load ../lib/git

stages() {
	for stage in 1 2 3; do git "${@:2}" show ":$stage:$1" | sed -n 5p; done | xargs
}

clash() {
	agent s "sed -i s/5/agent/ $*"
	sed -i s/5/user/ "$@"
}

@test "git status and git mergetool see the conflict" {
	two_files
	clash a
	session commit --markers
	same "$(git_status) $(stages a)" 'UU a 5 user agent'
	git -c mergetool.t.cmd='cp "$REMOTE" "$MERGED"' -c mergetool.keepBackup=false \
		-c mergetool.t.trustExitCode=true mergetool -y -t t
	same "$(git_status) $(sed -n 5p a)" 'M_ a agent'
	sound
}

@test "each kind of conflict has git's letters, and undo takes them back" {
	seq 100 150 >moved
	seq 20 >gone
	two_files
	agent s 'echo agent | tee added >>gone; rm b moved; ln -s x link'
	echo user | tee added >>b
	rm gone
	ln -s y link
	mv moved renamed
	git add b
	before=$(git_state)
	session commit --markers
	same "$(git_status -uno -- ':!moved')" 'AA added UD b DU gone AA link UD renamed'
	session undo
	same "$(git_state)" "$before"
	sound
}

@test "the session's commits land beside the conflict" {
	two_files
	agent s "$(commit_edit a 5 agent); $(commit_edit b 1 other)"
	sed -i s/5/user/ a
	before=$(git_state)
	session commit --markers
	same "$(subjects) $(git_status) $(stages a)" 'other agent start UU a 5 user agent'
	session undo
	same "$(git_state)" "$before"
}

@test "submodules and nested repositories get the entries in their own index" {
	with_submodule
	mkdir nested
	(cd nested && two_files)
	clash lib/a nested/a
	session commit --markers
	same "$(stages a -C lib), $(stages a -C nested)" '5 user agent, 5 user agent'
	same "$(git ls-files --unmerged)" ''
	session undo
	same "$(git -C lib ls-files --unmerged && git -C nested ls-files --unmerged)" ''
}

@test "what is only in the index stays there" {
	two_files
	agent s 'sed -i s/5/agent/ a'
	sed -i s/5/staged/ a
	git add a
	sed -i s/staged/user/ a
	session commit --markers
	same "$(git show :0:a | sed -n 5p)" staged
}

@test "an ignored file stays out of the index" {
	echo .env >.gitignore
	two_files
	seq 9 >.env
	clash .env a
	session commit --markers --ignored --allow .env
	grep -q '<<<' .env
	same "$(git_status)" 'UU a'
}

@test "no filter runs for the entries" {
	echo 'a filter=mark' >.gitattributes
	two_files
	clash a
	git config filter.mark.clean "touch '$HOME/mark'; cat"
	session commit --markers
	[ ! -e "$HOME/mark" ]
	git add a
	[ -e "$HOME/mark" ]
}

@test "a session starts, and commits, while the conflict is open" {
	two_files
	clash a
	session commit --markers
	agent t 'git status --porcelain | grep -qx "UU a"; sed -i s/1/more/ b'
	session commit t
	same "$(git_status)" 'UU a _M b'
}

@test "after wild edits on both sides git can read the index, and undo restores it" {
	unmerged=0
	for seed in $(seq 15); do
		mkdir "$HOME/$seed" && cd "$HOME/$seed"
		scribble "base$seed" 40
		git_project
		session run -n s -- scribble "agent$seed" 25
		scribble "user$seed" 25
		((seed % 2)) || { git add -A && git commit -qm user; }
		before=$(git_state)
		session commit s --markers
		git status --porcelain
		unmerged=$((unmerged + $(git ls-files --unmerged | wc -l)))
		sound
		session undo
		same "$(git_state)" "$before"
	done
	((unmerged > 15))
}

@test "a kill at any point leaves the markers and the entries together, or neither" {
	two_files
	clash a
	before=$(git_state)
	for ((n = 1; ; n += 3)); do
		run fault kill $n -- session commit s --markers
		killed=$status
		session list
		if grep -q '<<<' a; then
			same "$(stages a)" '5 user agent'
			session undo
		fi
		same "$(git_state)" "$before"
		sound
		((killed != 77)) || break
	done
	((n > 10))
}
