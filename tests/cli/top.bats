#!/usr/bin/env bats
# The dashboard, on a terminal of 80 by 24.
# shellcheck disable=SC2016

load ../lib/common
load ../lib/network
load ../lib/screen
load ../lib/settings

teardown() {
	own_tmux kill-server 2>/dev/null || true
	for name in "$STORE"/projects/*/sessions/*; do
		session stop "${name##*/}" 2>/dev/null || true
	done
	scratch_cleanup
}

# dashboard [OPTION...]
dashboard() {
	screen_start "tmux resize-window -x 80 -y 24; LC_ALL=${LOCALE:-C.UTF-8} PAGER=cat session top $*"
	screen_shows '? keys'
}

screen_lacks() {
	! screen_has "$1"
}

# press KEY TEXT: presses the key, and waits for the text.
press() {
	screen_keys "$1"
	screen_shows "$2"
}

# Returns from a command that the dashboard gave the terminal to.
go_back() {
	screen_shows 'Press Enter to return'
	press Enter '? keys'
}

dashboard_pid() {
	pgrep -P "$(own_tmux display -p '#{pane_pid}')" -x session
}

# Whether a command of the dashboard's has taken the terminal, and reads single keys from it.
command_reads_keys() {
	pgrep -P "$(dashboard_pid)" -f " $1 " >/dev/null &&
		stty -F "$(own_tmux display -p '#{pane_tty}')" | grep -q -- -icanon
}

row_matches() {
	screen | grep -Eq "$1"
}

# shows_row REGEX: waits for such a line.
shows_row() {
	eventually row_matches "$1" || { screen >&2 && return 1; }
}

@test "the dashboard needs a terminal that it can draw on" {
	run -2 session top
	says 'needs a terminal'
	TERMINAL=dumb run -125 on_terminal 'session top'
	says "of the type 'dumb'"
	TERMINAL=no-such run -125 on_terminal 'session top'
}

@test "no other command loads ncurses" {
	LD_DEBUG=files run -0 session list
	says libc.so
	lacks curses
}

@test "rows come, change and go by themselves, and the selection stays with its session" {
	git_project
	dashboard
	screen_shows 'No sessions'
	agent m 'seq 3 >file'
	shows_row '^> m +done +[0-9]+[sm] +main +1 +\+3 -0 +.*sh -ec'
	session run -d -n b -- sh -c 'until [ -e go ]; do sleep 0.1; done; exit 3'
	shows_row '^  b +working'
	shows_row '^> m '
	session exec b -- sh -c 'seq 7 >other'
	shows_row '^  b +working .* \+7 -0'
	session exec b -- touch go || true
	shows_row '^  b +failed'
	screen_shows '2 sessions, 1 done, 1 failed'
	session discard m
	shows_row '^> b '
	press q 'ended: 0'
}

@test "keys move through the sessions, the panes and their lines" {
	session run -d -n a -- sh -c 'seq -f "said %g." 100; seq -f "wrote %g." 100 >file; uname -s'
	session wait a
	agent b true
	dashboard
	screen_shows 'said 100.'
	press PPage 'said 70.'
	press Home 'said 1.'
	press End 'said 100.'
	press Tab 'A file'
	press Right '+wrote 1.'
	press NPage '+wrote 20.'
	press Space '+wrote 40.'
	press - '+wrote 20.'
	press Left '[2 Changes]'
	press BTab '[1 Output]'
	press 4 'No connections.'
	press 5 'uname -s'
	press j '> b'
	press k '> a'
	press Down '> b'
	press Up '> a'
	press g 'No running agent needs you'
	press '?' 'allow a host that was denied'
	press x '[5 Commands]'
	printf 'noise' >"$(own_tmux display -p '#{pane_tty}')"
	screen_shows noise
	screen_keys C-l
	eventually screen_lacks noise
	own_tmux resize-window -x 40 -y 12
	shows_row '… \? keys  q quit$'
	own_tmux resize-window -x 10 -y 3
	own_tmux resize-window -x 120 -y 30
	shows_row '^-.{119}$'
	press C-c 'ended: 0'
}

@test "keys start an agent, attach to it, open a shell in it and stop it" {
	program agent 'echo "told: $2"; read -r word; echo "heard: $word"; exec sleep 600'
	agent a true
	dashboard
	press n 'Agent, such as claude'
	screen_keys './agent "an option"x' BSpace Enter "don't \$(panic)" Enter new Enter
	shows_row '^> new '
	screen_shows "told: don't \$(panic)"
	screen_keys a
	eventually command_reads_keys attach
	screen_keys hello Enter
	screen_shows 'heard: hello'
	press "C-\\" '? keys'
	screen_keys Enter
	eventually command_reads_keys attach
	press "C-\\" '? keys'
	screen_keys '!'
	eventually command_reads_keys exec
	screen_keys 'seq 5 >from-shell; exit' Enter
	shows_row '^> new .* \+5 -0'
	press s "Stop 'new'?"
	press y 'e resume'
	shows_row '^> new +stopped'
	screen_shows '1 done, 1 stopped'
	press a "'new' is not running"
	press n 'options: ./agent "an option"'
	screen_keys C-u 'a | b' Enter Enter Enter
	screen_shows 'Give one command'
	press q 'ended: 0'
}

@test "a mistake loses no typing, and the line can be edited" {
	program agent 'echo "told: $1."'
	dashboard
	screen_keys n ./agnet Enter 'mend thé old tests' Enter new Enter
	go_back
	screen_shows 'Nothing was started'
	screen_keys n Left Left Left DC Right n Enter Home C-e C-w C-w Left BSpace e C-k ' login'
	screen_keys C-a please Space
	screen_shows 'Task (optional): please mend the login'
	same "$(own_tmux display -p '#{cursor_flag} #{cursor_x} #{cursor_y}')" '1 24 23'
	screen_keys Enter Enter
	shows_row '^> new '
	screen_shows 'told: please mend the login.'
	screen_keys n Enter
	shows_row '^Task \(optional\): *$'
}

@test "a paste is text, and never a key or an answer" {
	paste() {
		own_tmux set-buffer "$1"
		own_tmux paste-buffer -p
	}
	program agent 'printf %s "$1" >task'
	agent old 'echo x >file'
	dashboard
	paste xyq
	press x "Discard 'old'?"
	paste yes
	screen_keys n n ./agent Enter
	screen_shows Task
	paste $'one\n\ttwo\nxy'
	screen_keys Enter new Enter
	shows_row '^> new +done'
	shows_row '^  old '
	same "$(session exec new cat task)" $'one\n\ttwo\nxy'
}

@test "one key stops and discards a running agent, whose empty lines take no room" {
	session run -d -t -n s -- sh -c 'echo first; yes "" | head -n 20; echo last; exec sleep 600'
	dashboard
	screen_shows last
	screen_has first
	press x "Stop 's', and discard it?"
	press y "discarded 's'"
}

@test "keys resume an agent" {
	mkdir ~/.claude
	program ~/bin/claude 'dir=~/.claude/projects/$(pwd | tr -c "a-zA-Z0-9\n" -); mkdir -p "$dir"
		echo {} >>"$dir/11111111-1111-1111-1111-111111111111.jsonl"; echo "$*" >>asked'
	PATH=~/bin:$PATH
	session run -n s -- claude -p 'first task'
	dashboard
	shows_row '^> s .* first task'
	press Enter 'Resume with'
	press Escape '? keys'
	press e 'Resume with'
	screen_keys 'go on' Enter
	screen_shows 'keep or discard'
	screen_keys k Enter
	screen_shows '? keys'
	press 3 'go on'
}

@test "keys show, review, commit, discard and undo, and nothing happens without a yes" {
	for name in a b c; do agent "$name" "echo from-$name >$name"; done
	dashboard
	press d '+from-a'
	go_back
	press c "Commit 'a' to the project?"
	press Enter '? keys'
	press x "Discard 'a'?"
	press n '? keys'
	[ ! -e a ]
	screen_keys c y
	go_back
	same "$(cat a)" from-a
	shows_row '^> b '
	press r 'Review, accept all, or quit'
	screen_keys a Enter
	screen_shows 'Look again, commit'
	screen_keys c Enter
	go_back
	same "$(cat b)" from-b
	shows_row '^> c '
	screen_keys x y
	screen_shows "discarded 'c'"
	screen_shows 'No sessions'
	screen_keys u y
	go_back
	shows_row '^> c '
	press q 'ended: 0'
}

@test "a yes is never applied to another session of the same name" {
	agent s 'echo first >file'
	dashboard
	press c "Commit 's'"
	session discard s
	agent s 'seq 9 >file'
	screen_shows '+9 -0'
	press y 'was committed or discarded meanwhile'
	[ ! -e file ]
}

@test "keys compare attempts, and keep the winner" {
	git_project
	session run --count 2 -n try -- sh -c 'uname -n >file'
	session wait try-1 try-2
	agent z true
	dashboard
	press '=' 'First mark another session'
	press m '>*try-1'
	press j '> try-2'
	press '=' '+try-2'
	screen_shows '-try-1'
	go_back
	screen_keys j
	press w 'is no attempt'
	screen_keys k w y
	go_back
	screen_shows '1 session,'
	same "$(cat file)" try-2
}

@test "keys commit with a test, to a branch, and as a pull request" {
	git_project
	git init -q --bare ~/remote
	git remote add origin ~/remote
	git push -qu origin main
	program ~/bin/gh 'echo "$*" >>~/gh-calls'
	PATH=~/bin:$PATH
	for name in a b c; do agent "$name" "echo $name >$name"; done
	dashboard
	screen_keys t false Enter
	go_back
	[ ! -e a ]
	screen_keys t 'test -e a' Enter
	go_back
	same "$(cat a)" a
	shows_row '^> b '
	screen_keys b -work Enter
	go_back
	same "$(git show b-work:b)" b
	screen_keys j
	shows_row '^> c '
	screen_keys p y
	go_back
	grep -q 'pr create' ~/gh-calls
}

@test "a denied host and a server are shown, and a key allows the host" {
	private_network
	session run -d -n s --net allow -- python3 -m http.server 3000
	session exec s -- curl -s one.example two.example || true
	agent a true
	dashboard
	shows_row '^  s +working !'
	press g '> s'
	screen_shows 'Denied (h allows): two.example'
	screen_shows 'Serves port 3000 at 127.'
	press 4 'denied  one.example'
	press h "Let 's' connect to two.example"
	press Escape '? keys'
	press h "Let 's' connect to two.example"
	press n "Let 's' connect to one.example"
	press y "'s' may now connect to one.example"
	press q 'ended: 0'
}

@test "--all shows every project, and a key acts in the session's own" {
	mkdir ~/other
	cd ~
	dashboard --all
	(cd "$PROJECT" && agent s 'echo mine >file')
	(cd ~/other && agent s 'echo other >file')
	shows_row 'other +s +done'
	shows_row 'project +s +done'
	screen_keys k
	shows_row '^> other '
	screen_keys c y
	go_back
	same "$(cat ~/other/file)" other
	[ ! -e "$PROJECT/file" ]
	press q 'ended: 0'
}

@test "an agent's text cannot drive the terminal, or leave its place" {
	git_project
	printf '\033]2;owned\a\033[2J\342\200\256desrever e\314\201\314\201\314\201\314\201\n' >~/hostile
	session run -d -n s --ro ~/hostile -- sh -c 'cat ~/hostile | tee "$(cat ~/hostile)"
		git switch -qc "$(printf "\342\200\256")漢字漢字漢字漢字漢字漢字漢字"; /bin/true "$(cat ~/hostile)"'
	session wait s
	dashboard
	own_tmux pipe-pane 'cat >~/sent'
	screen_keys C-l
	shows_row '^> s +done +.*\\342\\200\\256漢字漢…  +1 '
	screen_shows desrever
	press 2 '\033]2;owned\a\033[2J\342\200\256desrever'
	press 3 '+\033]2;owned'
	screen_shows '\314\201\314\201'
	press 5 '/bin/true'
	press q 'ended: 0'
	eventually grep -q ended ~/sent
	grep -q desrever ~/sent
	run -1 env LC_ALL=C grep -aP '\x1b\]2;owned|\xe2\x80\xae' ~/sent
}

@test "Ctrl-Z gives the shell its terminal back" {
	screen_start 'PS1=prompt: bash --norc'
	screen_shows prompt:
	screen_keys 'session top' Enter
	screen_shows '? keys'
	press C-z Stopped
	screen_keys fg Enter
	screen_shows '? keys'
	press '?' 'Press any key'
}

@test "a locale without UTF-8 gets escapes" {
	agent s 'echo 漢 >file'
	LOCALE=C dashboard
	press 3 '+\346\274\242'
}

@test "among stopped sessions it sleeps, and holds up no maintenance" {
	git_project
	agent s 'echo x >file; git add file; git commit -qm work'
	sed -i -E 's/^(session [^ ]+) [0-9]+/\1 1000/' "$STORE"/projects/*/sessions/s/state
	dashboard
	screen_shows '+1 -0'
	press 2 'A file'
	session gc
	pid=$(dashboard_pid)
	stays_asleep() {
		local before

		before=$(grep ctxt "/proc/$pid/status")
		sleep 1.2
		[ "$(grep ctxt "/proc/$pid/status")" = "$before" ]
	}
	eventually stays_asleep
}
