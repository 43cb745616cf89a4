#!/usr/bin/env bats
# shellcheck disable=SC2016

load ../lib/common
load ../lib/fake-agent
load ../lib/screen

# review ANSWER...
review() {
	printf '%s\n' "$@" | session review s
}

# Three hunks, of which the first can be split.
three_hunks() {
	seq 40 >a
	git_project
	agent s 'sed -i -E "s/^(2|5|20|38)$/&x/" a'
}

marked() {
	grep '[a-z]' "${1:-a}" | paste -sd ' '
}

left_in_session() {
	session diff s | sed -n 's/^+\([^+]\)/\1/p' | paste -sd ' '
}

@test "on a screen: an overview, hunk after hunk, and a commit" {
	three_hunks
	screen_start 'session review s'
	screen_shows "Review, accept all, or quit"
	screen_keys Enter
	screen_shows "(1/1, 1/3) Accept this hunk of a"
	screen_has "+5x"
	screen_keys s Enter
	screen_shows "(1/1, 1/4)"
	screen_keys y Enter n Enter '?' Enter
	screen_shows "k - go back"
	screen_keys n Enter y Enter
	screen_shows "2 of 4"
	same "$(marked)" ""
	screen_keys c Enter
	screen_shows "ended: 0"
	same "$(marked)" "2x 38x"
	same "$(left_in_session)" "5x 20x"
}

@test "a change taller than the screen comes a screenful at a time, and no key is swallowed" {
	agent s 'seq -f "line %g." 200 >tall'
	screen_start 'trap : INT; session review s'
	screen_shows "or quit"
	screen_keys Enter
	screen_shows "not shown yet"
	screen_has "+line 1."
	screen_keys Enter
	screen_shows "+line 35."
	screen_keys y Enter
	screen_shows "commit, or quit"
	screen_keys C-c
	screen_shows "ended: 130"
	[ ! -e tall ]
	review c
	same "$(tail -1 tall)" "line 200."
}

@test "the overview counts the lines of each change" {
	three_hunks
	agent s 'printf "\0" >binary; seq 7 >new'
	run -0 review q
	[[ $output =~ '+4 -4'\ +M\ a && $output =~ binary\ +A\ binary && $output =~ '+7 -0'\ +A\ new ]]
}

@test "a review of some paths commits only those, and no git commit" {
	git_project
	agent s 'mkdir src; touch src/a.c src/a.h top; git add -A; git commit -qm work'
	run -2 session review s -- scr
	says "no change matches 'scr'"
	printf 'a\nc\n' | session review s -- '*.c'
	same "$(git status --short -uall) $(git log --format=%s)" "?? src/a.c start"
	same "$(session diff s --name-only | xargs)" "src/a.h top"
}

@test "paths can be left out of a diff and a review, as in git" {
	agent s 'mkdir -p src/gen; touch src/a.c src/a.lock src/gen/b.c top'
	same "$(session diff s --name-only --no-color -- ':!*.lock' :^src/gen | xargs)" "src/a.c top"
	same "$(cd / && session -C "$PROJECT" diff s --name-only -- src ':(exclude)*.c')" src/a.lock
	run -0 session diff s --exit-code -- ':!.'
	same "$output" "session: no change is left to show"
	printf 'a\nc\n' | session review s -- src ':!src/gen'
	same "$(session diff s --name-only | xargs)" "src/gen/b.c top"
}

@test "answers outlast a quit, but not a change to what they were about" {
	three_hunks
	agent s 'echo one >b; echo one >c; echo one >.envrc'
	review r y s y n y y y y q
	run -0 review q
	says "3 of 4"
	agent s 'sed -i s/20x/20y/ a; echo two >c; echo two >.envrc'
	review c
	same "$(marked) $(git status --short | xargs)" "2x 38x M a ?? b"
}

@test "an edit outlasts a quit, and the answers can be forgotten" {
	three_hunks
	EDITOR='sed -i s/20x/mine/' review r y e y q q
	review c
	same "$(marked)" "2x 5x mine"
	session undo
	EDITOR='sed -i s/20x/mine/' review r n e y q q
	review f q
	review a c
	same "$(marked)" "2x 5x 20x 38x"
}

@test "a comment on a hunk is the agent's next prompt, once" {
	seq 40 >a
	git_project
	fake_agent
	session run -n s ai -p '!sed -i -E "s/^(2|38)$/&x/" a'
	run -0 review r y m 'why the x?' c
	says "'session resume s' gives the agent your comment"
	same "$(marked)" 2x
	run -0 session resume s
	says "your change to a:|> @@ -35,6 +35,6 @@"
	says "|> -38|> +38x|"
	says "My comment: why the x?"
	run -0 session resume s -- again
	same "$(grep '^history' <<<"$output" | grep -o 'why the x' | wc -l)" 1
}

@test "accepting everything is a commit, which undo takes back" {
	mkdir -p old/deep
	seq 9 >old/deep/file
	before=$(snapshot)
	agent s 'mkdir -p new/deep empty; mv old/deep/file new/deep; rm -r old; ln -s new link'
	review a c
	same "$(find . -mindepth 1 | sort | paste -sd ' ')" "./empty ./link ./new ./new/deep ./new/deep/file"
	run ! session status s
	session undo
	same "$(snapshot)" "$before"
}

@test "quitting, the end of the input and unknown words commit nothing" {
	three_hunks
	run -0 review a q
	run -1 review a
	says "the input ended"
	run -1 review abort commit 99
	says "q - quit"
	says "The numbers go from 1 to 1."
	same "$(marked)" ""
}

@test "answers may come in capitals, with spaces and with CRLF" {
	three_hunks
	review $'R\r' ' Yes ' $'NO\r' Y c
	same "$(marked)" "2x 5x 38x"
}

@test "what was rejected can be committed later, without a conflict" {
	three_hunks
	review r n y d c
	same "$(marked)" "20x"
	session commit s
	same "$(marked)" "2x 5x 20x 38x"
}

@test "the user can skip, search, go back and look again" {
	three_hunks
	run -0 review r j k /nothing /38x y 1 y n q c
	says "No later change matches."
	same "$(marked)" "2x 5x 38x"
}

@test "a mode, and a rename, are answered apart from the hunks" {
	seq 40 >a
	seq 100 140 >b
	agent s 'chmod +x a; sed -i s/^2$/2x/ a; mv b c; sed -i "s/^102$/102x/; s/^139$/139x/" c'
	review r n y y n y c
	same "$(marked a) $(marked c)" "2x 139x"
	[ ! -x a ]
	[ ! -e b ]
	same "$(left_in_session)" "102x"
}

@test "rejecting a rename rejects its hunks" {
	seq 40 >a
	agent s 'mv a b; echo x >>b; echo x >z'
	review r n y c
	same "$(echo *)" "a z"
}

@test "an edit is shown, is committed, and is not undone by the next commit" {
	three_hunks
	EDITOR='sed -i s/^20x/20mine/' run -0 review r y e y n c
	says "+20mine"
	same "$(marked)" "2x 5x 20mine"
	same "$(left_in_session)" "38x"
	session commit s
	same "$(marked)" "2x 5x 20mine 38x"
}

@test "an editor that fails changes nothing" {
	three_hunks
	EDITOR='fail() { echo junk >"$1"; false; }; fail' run -0 review r e a c
	says "the edit is dropped"
	same "$(marked)" "2x 5x 20x 38x"
}

@test "held and ignored files need a yes of their own" {
	echo '*.log' >.gitignore
	git_project
	agent s 'echo evil >.envrc; echo x >plain; echo y >run.log'
	review a c
	[ -e plain ]
	[ ! -e .envrc ]
	[ ! -e run.log ]
	run -0 review r y y c
	says "+evil"
	says "HELD addition of .envrc"
	[ -e .envrc ]
	[ -e run.log ]
}

@test "a yes that was typed ahead does not approve a held file" {
	agent s 'echo x >a; mkdir z; echo evil >z/.envrc'
	screen_start 'session review s'
	screen_shows "or quit"
	screen_keys $'r\ry\ry\r'
	screen_shows "HELD addition of z/.envrc"
	screen_keys q Enter c Enter
	screen_shows "ended: 0"
	same "$(echo *)" a
}

@test "what a running agent writes after it was shown is not applied" {
	mkdir ../signals
	background session run -n s --rw "$HOME/signals" -- sh -c 'echo shown >a; touch ~/signals/first
		until [ -e ~/signals/go ]; do sleep 0.02; done; echo swapped >a; touch ~/signals/second'
	eventually test -e ../signals/first
	screen_start 'session review s'
	screen_shows "or quit"
	screen_keys Enter
	screen_shows "+shown"
	touch ../signals/go
	eventually test -e ../signals/second
	screen_keys y Enter c Enter
	screen_shows "ended: 0"
	same "$(cat a)" shown
	same "$(left_in_session)" swapped
}

@test "a review is refused once another commit has moved its base" {
	agent s 'echo 1 >a; echo 2 >b'
	screen_start 'session review s'
	screen_shows "or quit"
	session commit s -- a
	screen_keys a Enter c Enter
	screen_shows "ended: 125"
	screen_has "during the review"
	[ ! -e b ]
}

conflicting() {
	three_hunks
	sed -i -E 's/^(20|30)$/&user/' a
}

@test "a conflict is settled for either side, in just its lines" {
	conflicting
	run -0 review a c p
	says $'-20user\n+20x'
	same "$(marked)" "2x 5x 20user 30user 38x"
	session undo
	review a c s
	same "$(marked)" "2x 5x 20x 30user 38x"
}

@test "a conflict is settled by hand, once its markers are gone" {
	conflicting
	EDITOR='sed -i -E "0,/^[<=>]{7}/{//d}"' run -0 review a c e e e
	says "still has conflict markers"
	same "$(marked)" "2x 5x 20user 20x 30user 38x"
}

@test "a save during the review is not overwritten by an answer to the older file" {
	conflicting
	screen_start 'session review s'
	screen_keys a Enter c Enter
	screen_shows "take the session's"
	sed -i s/^10$/10later/ a
	screen_keys s Enter
	screen_shows "take the session's"
	eventually eval '[ "$(screen | grep -c "^Conflict in a")" = 2 ]'
	screen_keys s Enter
	screen_shows "ended: 0"
	same "$(marked)" "2x 5x 10later 20x 30user 38x"
}

@test "conflicts that are not of text are settled, or left in the session" {
	echo base | tee a b c >/dev/null
	agent s 'rm a; echo agent | tee b c >/dev/null'
	echo user >a
	rm b c
	review a c s s n
	same "$(echo *)" b
	same "$(session diff s --name-status)" $'M\tc'
}

@test "the agent's commits come home only if all of their work is accepted" {
	seq 40 >a
	git_project
	agent s 'sed -i -E "s/^(2|38)$/&x/" a; git commit -qam "Mark two lines"'
	run -0 review r y n c
	says "Mark two lines"
	same "$(git log -1 --format=%s)" start
	session undo
	review a c
	same "$(git log -1 --format=%s)" "Mark two lines"
}

@test "a held path that only a commit has needs a yes of its own" {
	echo base >a
	git_project
	agent s 'echo evil >.envrc; git add .envrc; git commit -qm hide; git rm -q .envrc; echo x >a; git commit -qam work'
	run -0 review a c n
	says "one has the HELD path .envrc"
	same "$(git log -1 --format=%s) $(<a)" 'start x'
	session undo
	review a c y
	same "$(git log -1 --format=%s) $(<a)" 'work x'
}

@test "a veto of the pre-commit hook keeps the answers" {
	three_hunks
	mkdir -p ~/.config/session
	printf 'pre-commit = test -e ~/once || ! touch ~/once\n' >~/.config/session/config.ini
	review r y d c c
	[ -e ~/once ]
	same "$(marked)" "2x 5x"
}

@test "escape codes are harmless, also when the answers come from a pipe" {
	agent s 'printf "\0\033[2J\n" >"$(printf "a\033[8m")"'
	run -0 review r t q q
	says '+\000\033[2J'
	lacks $'\033'
}

@test "a conflict about a whole directory can be left, and the rest is committed" {
	mkdir dir
	echo base >dir/a
	agent s 'echo new >dir/b; echo x >other'
	rm -r dir
	echo file >dir
	run -0 review a c s n
	same "$(cat dir other)" $'file\nx'
	same "$(session diff s --name-status)" $'A\tdir/b'
}

@test "whatever keys are pressed, a review and then a commit give the session's files" {
	local keys=(y y n n s s j k a d p t /x r 1 3) edits answers

	edits='sed -i -E "s/^(2|5|6|9|30)$/&x/; /^38$/d" a b d/c; chmod +x a; mv b d/moved; rm d/gone
		mkdir -p e/f; echo x >e/f/new; rm typed; mkdir typed; printf "\0" >typed/in'
	for seed in $(seq 12); do
		mkdir -p "$HOME/$seed/d"
		cd "$HOME/$seed"
		seq 40 | tee a d/c >/dev/null
		seq 2 60 >b
		echo old | tee d/gone typed >/dev/null
		cp -a . "../$seed.direct"
		(cd "../$seed.direct" && sh -ec "$edits")
		agent s "$edits"
		RANDOM=$seed answers=(r y)
		for _ in $(seq 14); do answers+=("${keys[RANDOM % ${#keys[@]}]}"); done
		# "q" would quit from the overview, so "c" is tried at every prompt on the way there.
		review "${answers[@]}" c q c q >/dev/null
		! session status s &>/dev/null || session commit s
		same "$(snapshot)" "$(snapshot "../$seed.direct")"
	done
}
