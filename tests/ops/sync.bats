#!/usr/bin/env bats
# Moving a session onto the project as it is now.

load ../lib/common
load ../lib/faults

@test "a synced session has both sides' changes, and shows only its own" {
	seq 9 >f
	echo old >gone
	mkdir d
	echo old >d/old
	agent s 'sed -i s/1/agent/ f; rm -r d; mkdir d; echo agent >d/new; echo kept >~/h'
	sed -i s/9/user/ f
	rm gone
	echo user >d/mine
	before=$(snapshot)
	session sync
	same "$(snapshot)" "$before"
	same "$(agent s 'cat f ~/h; ls . d' | xargs)" 'agent 2 3 4 5 6 7 8 user kept .: d f d: mine new'
	same "$(session status --porcelain)" $'A   d/new\nD   d/old\nM   f\nAo  ~/h'
	session rollback s before-sync
	same "$(agent s 'tail -n 1 f; cat gone' | xargs)" '9 old'
	session commit
	same "$(xargs <f)" 'agent 2 3 4 5 6 7 8 user'
}

@test "conflicts become markers inside, and a commit refuses them until they are resolved" {
	echo old >text
	printf '\0old' >binary
	agent s 'echo agent >text; printf "\0agent" >binary'
	echo user >text
	printf '\0user' >binary
	run -0 session sync
	says '2 conflicts are left'
	same "$(agent s 'cat text')" $'<<<<<<< project\nuser\n=======\nagent\n>>>>>>> session'
	run -1 session commit
	says 'text  has conflict markers'
	says binary~session
	same "$(cat text)" user
	agent s 'echo both >text; mv binary~session binary'
	session commit
	same "$(cat text binary | tr -d '\0' | xargs)" 'both agent'
}

@test "held and ignored changes stay what they were, with their times" {
	echo build/ >.gitignore
	git_project
	agent s 'echo run >.envrc; mkdir build; echo x >build/out; touch -d 2001-01-01 build/out'
	echo user >new
	session sync
	same "$(session status --porcelain)" $'Ah  .envrc\nAi  build/'
	same "$(agent s 'date -r build/out +%Y')" 2001
}

@test "a sync and then a commit equal a commit" {
	for seed in $(seq 15); do
		mkdir "$HOME/$seed" && cd "$HOME/$seed"
		scribble "base$seed" 60
		session run -n s -- scribble "agent$seed" 6
		scribble "user$seed" 6
		session commit --dry-run >/dev/null || continue
		session commit
		merged=$(snapshot)
		session undo
		session sync
		session commit
		same "$(snapshot)" "$merged"
		compared=$((compared + 1))
	done
	((compared > 3))
}

@test "a sync that is killed, or whose disk fills, at any operation" {
	seq 9 >f
	git_project
	agent s 'sed -i s/1/agent/ f; echo precious >added'
	edit() { echo $((++EDITS)) >moving; }
	check() {
		same "$(session status s --porcelain)" $'A   added\nM   f'
		same "$(agent s 'cat added; git log --format=%s')" $'precious\nstart'
		nothing_left
	}
	sweep kill edit check session sync s
	sweep full edit check session sync s
}

@test "a build after a sync takes in both sides' sources" {
	seq 9 >f
	echo old >g
	printf 'out: f g\n\tcat f g >out\n' >Makefile
	echo out >.gitignore
	git_project
	agent s 'sed -i s/1/agent/ f; make -s; touch -d "1 minute ago" out f'
	echo user >g
	touch -d '1 hour ago' g
	session sync
	same "$(session status --porcelain)" $'M   f\nAi  out'
	same "$(agent s 'touch -d "1 hour ago" f; make -s; xargs <out')" 'agent 2 3 4 5 6 7 8 9 user'
}

@test "a file that the user deleted does not come back unasked" {
	echo old >f
	agent s 'echo new >f'
	rm f
	session sync
	run -1 session commit
	says f~session
}
