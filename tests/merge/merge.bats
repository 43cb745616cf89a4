#!/usr/bin/env bats
# Both sides have changed the project.

load ../lib/common

# conflicts REASON: the commit stops, says why, and changes nothing.
conflicts() {
	local before

	before=$(snapshot)
	run -1 session commit s
	says "$1"
	says --markers
	same "$(snapshot)" "$before"
	session status s --porcelain | grep -q '^..C '
}

@test "edits to different lines are merged, byte for byte" {
	printf '1\r\n2\r\n3\r\n4\r\n5' >f
	agent s 'sed -i s/1/agent/ f'
	sed -i s/5/user/ f
	same "$(session status --porcelain)" 'M m f'
	session commit
	cmp f <(printf 'agent\r\n2\r\n3\r\n4\r\nuser')
}

@test "edits to the same lines conflict, and nothing else is applied" {
	seq 9 >f
	agent s 'sed -i 4,5s/$/a/ f; echo x >other'
	sed -i 4,5s/$/u/ f
	conflicts 'both changed lines 4-5'
}

@test "both add one name" {
	agent s 'echo agent >f'
	echo user >f
	conflicts 'both added it'
}

@test "one edits and the other deletes" {
	echo old >a
	echo older >b
	agent s 'echo new >a; rm b'
	rm a
	echo new >b
	conflicts 'a  deleted in the project, changed in the session'
	says 'b  changed in the project, deleted in the session'
}

@test "both change a binary" {
	printf '\0\n1\n2\n3\n4\n' >f
	agent s 'sed -i s/1/a/ f'
	sed -i s/4/u/ f
	conflicts 'a binary file that both changed'
}

@test "the same change on both sides is no conflict" {
	echo old >edited
	echo gone >deleted
	script='echo new >edited; rm deleted; mkdir d; echo new >d/added; ln -s edited link'
	agent s "$script"
	sh -c "$script"
	before=$(snapshot)
	session commit
	same "$(snapshot)" "$before"
}

@test "an edit whose time and size were put back is still an edit" {
	echo aaa >f
	touch -r f "$HOME/stamp"
	agent s 'echo bbb >f'
	echo ccc >f
	touch -r "$HOME/stamp" f
	conflicts 'both changed line 1'
}

@test "the user's edit follows the session's rename" {
	seq 50 >plain
	seq 100 150 >edited
	agent s 'mkdir d; mv plain edited d; sed -i s/100/agent/ d/edited'
	sed -i '$s/.*/user/' plain edited
	before=$(snapshot)
	session commit
	same "$(ls)" d
	same "$(cat d/plain)" "$(seq 49 && echo user)"
	same "$(cat d/edited)" "$(echo agent && seq 101 149 && echo user)"
	session undo
	same "$(snapshot)" "$before"
}

@test "the session's edit follows the user's rename" {
	seq 50 >old
	agent s 'sed -i 1s/.*/agent/ old'
	mkdir d
	mv old d/new
	echo user >>d/new
	session commit
	same "$(find . -type f)" ./d/new
	same "$(cat d/new)" "$(echo agent && seq 2 50 && echo user)"
}

@test "an edit does not follow a rename into a held path" {
	seq 50 >notes
	agent s 'echo evil >>notes'
	mv notes .envrc
	conflicts 'deleted in the project'
}

@test "renames of one file to two names conflict" {
	seq 50 >old
	agent s 'mv old a'
	mv old b
	conflicts 'renamed in the session'
}

@test "opening or touching a file is no change" {
	echo old >f
	echo old >g
	agent s ': <>f; touch g; echo x >other'
	echo user | tee f >g
	same "$(session status --porcelain)" 'A   other'
	session commit
	same "$(cat f g)" $'user\nuser'
}

@test "one side's mode and the other's content both arrive" {
	echo old | tee a >b
	agent s 'chmod +x a; echo agent >b'
	echo user >a
	chmod 600 b
	session commit
	same "$(stat -c %a a b && cat a b)" $'755\n600\nuser\nagent'
}

@test "the user's new file stays in a directory that the session deleted" {
	mkdir -p d/sub d/other
	echo 1 >d/sub/old
	agent s 'rm -r d'
	echo user >d/sub/mine
	session commit
	same "$(find d)" $'d\nd/sub\nd/sub/mine'
}

@test "the session's new file brings back a directory that the user deleted" {
	mkdir -p d/sub
	echo 1 >d/sub/old
	agent s 'echo new >d/sub/new'
	rm -r d
	session commit
	same "$(find d)" $'d\nd/sub\nd/sub/new'
}

@test "a file cannot replace a directory that holds the user's new file" {
	mkdir d
	agent s 'rmdir d; echo agent >d'
	echo user >d/mine
	run -1 session commit s
	says 'holds other files in the project'
	session commit --markers
	same "$(cat d/mine d~session)" $'user\nagent'
	session undo
	run -1 session commit --prefer session
	says "such as 'd/mine'"
	same "$(cat d/mine)" user
}

@test "nothing is written through a directory that the user made a symlink" {
	mkdir d "$HOME/outside"
	agent s 'echo agent >d/new'
	rmdir d
	ln -s "$HOME/outside" d
	conflicts 'a symlink in the project'
	session commit --markers
	same "$(cat d~session/new)" agent
	session undo
	session commit --prefer session
	[ ! -L d ]
	same "$(cat d/new)" agent
	same "$(ls -A "$HOME/outside")" ''
}

@test "nothing is written or deleted through a directory that the session made a symlink" {
	mkdir d "$HOME/outside"
	echo old >d/f
	echo precious >"$HOME/outside/f"
	agent s 'rm -r d; ln -s ~/outside d'
	session commit
	same "$(readlink d)" "$HOME/outside"
	same "$(cat "$HOME/outside/f")" precious
}

@test "--markers keeps both sides of everything" {
	seq 3 >text
	printf '\0old' >binary
	echo old >gone
	agent s 'sed -i s/2/agent/ text; printf "\0agent" >binary; echo agent >gone'
	sed -i s/2/user/ text
	printf '\0user' >binary
	rm gone
	run -0 session commit --markers
	says '3 conflicts left for you'
	same "$(cat text)" $'1\n<<<<<<< project\nuser\n=======\nagent\n>>>>>>> session\n3'
	same "$(cat binary binary~session gone | tr -d '\0')" useragentagent
}

@test "--prefer settles only the lines that conflict" {
	seq 9 >f
	agent s 'sed -i -e s/1/a/ -e s/5/agent/ f'
	sed -i -e s/9/u/ -e s/5/user/ f
	session commit --prefer project
	same "$(xargs <f)" 'a 2 3 4 user 6 7 8 u'
	session undo
	session commit --prefer session
	same "$(xargs <f)" 'a 2 3 4 agent 6 7 8 u'
	run -2 session commit --prefer mine
	says "'project' or 'session'"
}

@test "commits that start together take turns, and all arrive" {
	seq 100 >f
	for n in 1 2 3 4 5 6 7 8; do
		agent "s$n" "sed -i 's/^${n}0\$/agent $n/' f; echo $n >file$n"
	done
	for n in 1 2 3 4 5 6 7 8; do
		background session commit "s$n"
	done
	for pid in "${STARTED[@]}"; do wait "$pid"; done
	same "$(grep -c agent f) $(cat file? | xargs)" '8 1 2 3 4 5 6 7 8'
}

# The files as git sees them: no directories, and of the mode only the executable bit.
tracked() (
	cd "$1" || exit
	find . -name .git -prune -o -type f \( -perm -100 -printf '%p x\n' -o -print \) | sort
	find . -name .git -prune -o -type f -print0 | sort -z | xargs -0r sha1sum
)

lines_of() {
	grep -rh --exclude-dir=.git "^$1 line" "$2" | sort -u || true
}

@test "random edits on both sides agree with git, and never lose a line" {
	clean=0
	for seed in $(seq 40); do
		mkdir "$HOME/$seed" && cd "$HOME/$seed"
		scribble "base$seed" 50 mild
		git_project
		cp -a . "$HOME/git$seed"
		session run -n s -- scribble "agent$seed" 8 mild
		cp -a . "$HOME/agent$seed"
		(cd "$HOME/agent$seed" && scribble "agent$seed" 8 mild)
		scribble "user$seed" 8 mild
		users=$(lines_of "user$seed" .)

		oracle=(git -C "$HOME/git$seed")
		"${oracle[@]}" checkout -qb agent
		"${oracle[@]}" --work-tree="$HOME/agent$seed" add -A
		"${oracle[@]}" commit -q --allow-empty -m agent
		"${oracle[@]}" checkout -qf main
		"${oracle[@]}" --work-tree="$PWD" add -A
		"${oracle[@]}" commit -q --allow-empty -m user
		"${oracle[@]}" reset -q --hard
		"${oracle[@]}" clean -qfd
		if "${oracle[@]}" merge -q agent -m merged >/dev/null; then
			clean=$((clean + 1))
			session commit s
			same "$(tracked .)" "$(tracked "$HOME/git$seed")"
		else
			session commit s --markers
		fi
		same "$(lines_of "user$seed" .)" "$users"
		same "$(lines_of "agent$seed" .)" "$(lines_of "agent$seed" "$HOME/agent$seed")"
	done
	((clean >= 10 && clean < 40))
}

@test "wild edits on both sides lose no line, and undo restores the user's" {
	for seed in $(seq 25); do
		mkdir "$HOME/$seed" && cd "$HOME/$seed"
		scribble "base$seed" 40
		cp -a . "$HOME/agent$seed"
		session run -n s -- scribble "agent$seed" 25
		(cd "$HOME/agent$seed" && scribble "agent$seed" 25)
		scribble "user$seed" 25
		before=$(snapshot)
		users=$(grep -rah "^user$seed line" . | sort -u || true)
		session commit s --markers
		same "$(grep -rah "^user$seed line" . | sort -u)" "$users"
		same "$(grep -rah "^agent$seed line" . | sort -u)" \
			"$(grep -rah "^agent$seed line" "$HOME/agent$seed" | sort -u)"
		for side in project session; do
			session undo
			same "$(snapshot)" "$before"
			run session commit s --prefer "$side"
			((status == 0)) || says "'--prefer session' would destroy"
		done
	done
}

@test "a renamed file keeps its old name if the project's file wins the new one" {
	seq 50 >old
	agent s 'mv old new'
	echo user >new
	session commit --prefer project
	same "$(cat new old)" "$(echo user && seq 50)"
}
