#!/usr/bin/env bats
# shellcheck disable=SC2016
# A run that outlives its terminal, and the terminals that attach to it.

load ../lib/common
load ../lib/sandbox
load ../lib/screen

teardown() {
	session stop s &>/dev/null || true
	session wait s &>/dev/null || true
	scratch_cleanup
}

shell() {
	screen_start "PS1='host> ' bash --norc"
	screen_shows 'host> '
}

enter() {
	screen_keys "$1" Enter
}

# terminal NAME COLUMNS ROWS COMMAND: opens another one, which the screen_ functions then use.
terminal() {
	own_tmux new-session -d -s "$1" -x "$2" -y "$3" -c "$PWD" "$4; echo \"ended: \$?\"; read -r"
}

# shows TERMINAL TEXT
shows() {
	[[ $(own_tmux capture-pane -p -J -t "$1:") == *"$2"* ]]
}

# modes_are TEXT: the alternate screen, the cursor, mouse reports and their encoding.
modes_are() {
	[ "$(own_tmux display -p '#{alternate_on}#{cursor_flag}#{mouse_any_flag}#{mouse_sgr_flag}')" = "$1" ]
}

# flow TERMINAL TCOOFF|TCOON: stalls it, as a dead connection does, or lets it recover.
flow() {
	python3 -c "import termios; termios.tcflow(1, termios.$2)" >"$(own_tmux display -p -t "$1:" '#{pane_tty}')"
}

is_raw() {
	[[ $(stty -aF "$(own_tmux display -p -t "$1:" '#{pane_tty}')") == *-isig* ]]
}

session_is_gone() {
	! session status "$1" &>/dev/null
}

stored() {
	cat "$STORE"/projects/*/sessions/s/"$1"
}

has_stored() {
	stored "$1" 2>/dev/null | grep -qaE -- "$2"
}

configure() {
	mkdir -p ~/.config/session
	printf '%s\n' "$@" >>~/.config/session/config.ini
}

# A command that answers each line, and takes "quit" for a reason to fail.
ECHO='echo ready; while read -r line; do [ "$line" != quit ] || exit 7; echo "got $line at $(stty size)"; done'

@test "a run outlives its terminal, and another terminal finds it as it was" {
	echo "$ECHO" >script
	shell
	terminal first 100 40 'session run -n s sh script'
	screen_shows ready
	enter before
	screen_shows 'got before at 40 100'
	own_tmux kill-session -t first
	eventually stored output.log
	terminal second 70 20 'session attach'
	screen_shows 'got before at 40 100'
	enter after
	screen_shows 'got after at 20 70'
	enter quit
	screen_shows 'ended: 7'
	run -7 session wait s
}

@test "a run outlives a terminal that is closed during its start, or before its commit" {
	for hook in pre-run post-run; do
		rm -f ~/.config/session/config.ini ../hooked ../go
		configure "$hook = trap '' HUP; touch ../hooked; until [ -e ../go ]; do sleep 0.05; done"
		[ $hook = post-run ] || shell
		terminal t 100 40 "session run -n s --commit sh -c 'stty size >$hook'"
		eventually test -e ../hooked
		own_tmux kill-session -t t
		touch ../go
		eventually test -s $hook
		eventually session_is_gone s
	done
	same "$(cat pre-run post-run)" $'24 80\n40 100'
}

@test "a terminal is reset if it is cut off while it is still there" {
	printf '%s\n' 'printf "\033[?1049h\033[?25l\033[?1000;1006h"' "$ECHO" >script
	shell
	for case in 'HUP run -n s sh script' 'KILL attach s'; do
		enter "sh -c 'echo \$\$ >../pid; exec session ${case#* }'"
		eventually modes_are 1011
		kill -"${case%% *}" "$(cat ../pid)"
		eventually modes_are 0100
	done
}

@test "what is typed at the shell does not reach the agent through an attach that was stopped" {
	session run -d -t -n s sh -c "$ECHO"
	shell
	enter "sh -c 'echo \$\$ >../pid; exec session attach s'; touch ../back; sleep infinity"
	screen_shows ready
	kill -STOP "$(cat ../pid)"
	eventually test -e ../back
	enter secret
	terminal other 100 40 'session attach s'
	screen_shows ready
	enter words
	screen_shows 'got words'
	run ! screen_has secret
	kill -KILL "$(cat ../pid)"
}

@test "a pause at a limit is shown on each terminal, and leaves the detach key working" {
	printf '%s\n' 'head -c 3M /dev/zero >big' "$ECHO" >script
	shell
	terminal first 100 40 'session run -n s --disk 2M sh script'
	screen_shows "paused 's'"
	eventually is_raw first
	screen_keys "C-\\"
	screen_shows 'ended: 0'
	terminal second 100 40 'session attach s'
	screen_shows 'paused at a limit'
	enter words
	session exec s rm big
	screen_shows 'got words'
	run ! screen_has paused
}

@test "the detach key returns to the shell, with the terminal as it was, and attach sets the modes again" {
	printf '%s\n' 'printf "\033[?1049h\033[?25l\033[?1000;1006h"' "$ECHO" >script
	shell
	enter 'stty -g >../before; session run -n s sh script; echo "status $?"; stty -g >../after'
	screen_shows ready
	modes_are 1011
	screen_keys "C-\\"
	screen_shows "'session attach s' returns to it"
	screen_shows 'status 0'
	modes_are 0100
	eventually cmp ../before ../after

	enter 'session attach s; echo "again $?"; stty -g >../later'
	screen_shows ready
	modes_are 1011
	screen_keys "C-\\"
	screen_shows 'again 0'
	modes_are 0100
	eventually cmp ../before ../later
}

@test "the keyboard's modes are set on a terminal that attaches, and reset when the command ends" {
	session run -d -t -n s sh -c 'printf "\033[>1u\033[>5u\033[<u\033[>4;2m\033[?2004hready"; head -1'
	eventually has_stored terminal.log ready
	run -0 env TERM=xterm script -qec 'session attach s' /dev/null <<<line
	says $'ready\033[>1u\033[?2004h\033[>4;2m'
	says $'\033[<1u\033[?2004l\033[>4m'
}

@test "the detach key can be another, is known in each encoding, and is only text in a paste" {
	configure 'detach-key = ctrl-q'
	session run -d -t -n s sh -c 'stty raw -echo; echo ready; exec cat -v'
	shell
	for key in $'\021' $'\033[113;5u' $'\033[113;133u' $'\033[27;5;113~'; do
		terminal t 100 40 'session attach s'
		screen_shows ready
		screen_keys "C-\\" $'\033[200~\021\033[201~'
		screen_shows '^\^[[200~^Q^[[201~'
		screen_keys "$key"
		screen_shows 'ended: 0'
		own_tmux kill-session -t t
	done
	configure 'detach-key = ctrl-m'
	run -125 session list
	says "'ctrl-m' is not 'none', or a free key"
	rm ~/.config/session/config.ini
}

@test "two terminals show the same at the smaller size, and the one who typed last gets the question" {
	session run -d -t -n s sh -c "touch file; $ECHO"
	shell
	terminal wide 120 20 'session attach s'
	screen_shows ready
	terminal tall 60 50 'session attach s'
	screen_shows ready
	enter both
	eventually shows wide 'got both at 20 60'
	eventually shows tall 'got both at 20 60'
	own_tmux send-keys -t wide: quit Enter
	eventually shows wide 'keep or discard'
	eventually shows tall 'ended: 7'
	run ! shows tall 'keep or discard'
	own_tmux send-keys -t wide: c Enter
	eventually shows wide 'ended: 7'
	[ -e file ]
}

@test "with no terminal attached at the end, the session is kept" {
	session run -d -t -n s sh -c 'test -t 0 && test -t 1 && test -t 2 && stty size >file'
	session wait s
	run -0 session log s
	says "kept 's'"
	same "$(session exec s cat file)" '24 80'
}

@test "the log has the terminal's last lines, as a screen would show them" {
	session run -d -t -n s sh -c 'seq 100000; printf "wrong\nold line\033[A\r\033[1mright\033[m\033[8Ghere\n\033[K\033]0;title\anew\n"'
	session wait s
	run -0 session log s --output
	same "${#lines[@]} ${lines[0]} ${lines[997]} ${lines[998]} ${lines[999]}" '1000 99003 100000 right  here new'
}

@test "an attached terminal sees what becomes of the session" {
	session run -d -t -n s --commit sh -c 'echo ready; read -r line; touch file'
	screen_start 'session attach s'
	screen_shows ready
	enter ''
	screen_shows 'ended: 0'
	screen_has committed
	[ -e file ]

	session run -d -t -n s --commit sh -c 'echo again; read -r line; echo agent >file'
	echo user >file
	terminal second 100 40 'session attach s'
	screen_shows again
	enter ''
	screen_shows 'ended: 125'
	screen_has conflict
}

@test "Ctrl-Z suspends an attached terminal, and fg brings it back" {
	session run -d -t -n s sh -c "$ECHO"
	shell
	enter 'session attach s'
	screen_shows ready
	screen_keys C-z
	screen_shows Stopped
	enter 'clear; echo "shell $((1 + 1))"'
	screen_shows 'shell 2'
	enter fg
	screen_shows ready
	enter words
	screen_shows 'got words'
}

@test "a run that is suspended on one terminal can be attached from another" {
	echo "$ECHO" >script
	shell
	enter 'session run -n s sh script'
	screen_shows ready
	screen_keys C-z
	screen_shows Stopped
	terminal other 100 40 'session attach s'
	screen_shows ready
	enter words
	screen_shows 'got words'
	run ! shows 0 'got words'
}

@test "a signal to a run on a terminal reaches the command, and killing the run ends it" {
	sleep=$(sleeper)
	screen_start "sh -c 'echo \$\$ >../pid; exec session run -n s sh -c \"trap \\\"echo heard\\\" USR1; $sleep & while :; do wait; done\"'"
	eventually alive "$sleep"
	kill -USR1 "$(cat ../pid)"
	screen_shows heard
	kill -KILL "$(cat ../pid)"
	eventually gone "$sleep"
}

@test "a stalled terminal does not stall the agent, and catches up later" {
	shell
	terminal t 100 40 "session run -n s sh -c 'tty; until [ -e /tmp/go ]; do sleep 0.05; done
		yes \$(seq 25) | head -c 3000000; echo the end; read -r line; echo \"got \$line\"'"
	screen_shows /dev/pts
	flow t TCOOFF
	session exec s touch /tmp/go
	eventually has_stored terminal.log 'the end'
	run ! screen_has 'the end'
	flow t TCOON
	screen_shows 'the end'
	enter words
	screen_shows 'got words'
}

@test "a stalled terminal does not keep the screen small, and is reset when it recovers" {
	session run -d -t -n s sh -c "printf '\033[?25l'; $ECHO"
	shell
	terminal small 60 20 'session attach s'
	screen_shows ready
	flow small TCOOFF
	terminal large 100 40 'session attach s'
	screen_shows ready
	size_is() { enter size && screen_has "got size at $1"; }
	eventually size_is '40 100'
	enter quit
	screen_shows 'ended: 7'
	flow small TCOON
	eventually shows small 'ended: 7'
	same "$(own_tmux display -p -t small: '#{cursor_flag}')" 1
}

@test "the question follows the user, away from a first terminal that is idle or has stalled" {
	printf '%s\n' 'touch file' "$ECHO" >script
	shell
	for state in TCOON TCOOFF; do
		terminal "first-$state" 100 40 'session run -n s sh script'
		screen_shows ready
		flow "first-$state" $state
		terminal "second-$state" 100 40 'session attach s'
		screen_shows ready
		enter quit
		screen_shows 'keep or discard'
		enter x
		screen_shows 'ended: 7'
	done
	eventually shows first-TCOON 'ended: 7'
	shows first-TCOON 'asks on another terminal'
}

@test "stopping a suspended run ends its job in the shell" {
	shell
	enter "set -b; session run -n s sh -c 'echo \$((6 * 7)); sleep infinity'"
	screen_shows 42
	screen_keys C-z
	screen_shows Stopped
	session stop s
	screen_shows 'Exit '
}

@test "a terminal that keeps up misses nothing" {
	same "$(on_terminal 'session run seq 400000' | sha1sum)" "$(seq 400000 | sha1sum)"
}

@test "a terminal that attaches is not asked old questions, and none is needed to answer" {
	cat >script <<-'EOF'
		stty raw -echo
		printf '\033[c'
		echo "answer $(head -c 9 | cat -v)"
		exec cat -v
	EOF
	session run -d -t -n s sh script
	eventually has_stored terminal.log answer
	screen_start 'session attach s'
	screen_shows 'answer ^[[?62;22c'
	screen_keys typed
	screen_shows typed
	same "$(screen | grep -o '\^\[' | wc -l)" 1
}

@test "the agent can copy to the clipboard, but not read it" {
	cat >script <<-'EOF'
		stty raw -echo </dev/tty
		printf '\033]52;c;?\a\033[c'
		IFS= read -r -d '?' answer </dev/tty
		printf '\033]52;c;%s\a' "$(printf copied | base64)"
		echo "answer: $answer." | cat -v
	EOF
	shell
	own_tmux set-option -g set-clipboard on
	secret=$(printf secret | base64)
	for command in 'bash script' 'session run bash script' 'session run bash script | cat'; do
		own_tmux set-buffer secret
		terminal t 100 40 "$command"
		screen_shows answer:
		if [ "$command" = 'bash script' ]; then screen_has "$secret"; else run ! screen_has "$secret"; fi
		same "$(own_tmux show-buffer)" copied
		own_tmux kill-session -t t
	done
}

@test "no other way to ask for the clipboard reaches the terminal" {
	cat >script <<-'EOF'
		printf '<\033]052;;?\033\\>'
		printf '<\033]5\n2;c;?\a>'
		printf '<\033Ptmux;\033\033]52;c;?\a\033\\>'
		printf '<\033]5522;type=read;Lg==\033\\>'
		printf '<\033P@kitty-cmd{"cmd":"get-text"}\033\\>'
		printf '<\033]0;title\302\234\302\23552;c;?\a>'
		printf '<\302\235>'
		printf '<\235\033]0;title\234\23552;c;?\a>'
	EOF
	run -0 on_terminal 'sh script'
	says '5522'
	run -0 on_terminal 'session run sh -c "stty -echo; sh script"'
	same "$output" '<><><><><><><><>'
}

@test "nothing reaches the terminal that has it type the agent's text, or that cannot be undone" {
	cat >script <<-'EOF'
		printf '<\033[21t\033[4294967317t>'
		printf '<\033P$qrm -r\033\\\033P+qrm -r\033\\>'
		printf '<\033]99;i=rm:p=?;\a\033]99;i=rm:a=report;\a\033]22;?rm\a>'
		printf '<\033]9;7;"rm"\a\033]7;file:///tmp\a\033]777;perl;rm\a>'
		printf '<\033[?2l\033[2h\033[?9001h\033[62;0"p>'
	EOF
	run -0 on_terminal 'session run sh script'
	same "$output" '<><><><><>'
	harmless=$'\342\200\235 caf\351 \033]9;4;1;50\a\033]99;i=1;done\a\033P$qm\033\\\033[18t\033[?2026$p'
	same "$(harmless=$harmless LC_ALL=C on_terminal 'session run printf %s "$harmless"')" "$harmless"
}

@test "colours and margins do not outlast the command" {
	run -0 on_terminal "session run printf '\033[8m\033[2;5r'"
	says $'\033[2;5r\033[m'
	says $'\033[r'
}

@test "nothing in a sandbox reaches the socket to attach by" {
	session run -d -t -n s sleep infinity
	socket=$(echo "$STORE"/projects/*/sessions/s/terminal.socket)
	connect='import os, socket, sys
os.chdir(sys.argv[1])
socket.socket(socket.AF_UNIX, socket.SOCK_SEQPACKET).connect("terminal.socket")'
	python3 -c "$connect" "${socket%/*}"
	run -1 session exec s python3 -c "$connect" "${socket%/*}"
	says FileNotFoundError
	run -1 session run --rm --net host --ro ~/.local python3 -c "$connect" "${socket%/*}"
	says FileNotFoundError
}

@test "attach says why it cannot" {
	session run -d -n s sleep infinity
	run -125 session attach s
	says 'needs a terminal'
	run -125 on_terminal 'session attach s'
	says "'s' runs without a terminal"
	session stop s
	run -125 on_terminal 'session attach s'
	says "'s' is not running"
	run -125 session run -t true
	says "needs '--detach'"
}

@test "a bare exec opens a shell, and exec -d goes on in the background" {
	session run -d -n s sleep infinity
	session exec -d s sh -c 'until [ -e /tmp/go ]; do sleep 0.05; done; echo "from exec"'
	same "$(echo 'touch /tmp/go; echo $((6 * 7))' | SHELL=/bin/sh session exec)" 42
	eventually has_stored output.log 'from exec'
	run -127 session exec -d s no-such-program
	says 'command not found'
}

@test "an agent's reports give its activity, and call the user when it needs one" {
	configure 'attention = echo "$SESSION_HOOK_REASON/$SESSION_HOOK_MESSAGE/$SESSION_HOOK_DETACHED" >>../calls'
	cat >script <<-'EOF'
		stty -icanon -echo
		printf '\033]7501;?\033\\'
		head -c 10 | cat -v
		for report in "blocked:kind=permission:msg=$(printf 'May\033I?' | base64)" working done error; do
			printf '\033]7501;state=%s\033\\' "$report"
			read -r _
		done
	EOF
	session run -d -t -n s sh script
	eventually grep -sx 'waiting/May I?/1' ../calls
	has_stored activity '^waiting [0-9]+ May%20I\?$'
	screen_start 'session attach s'
	screen_shows "^[]7501;?^[\\"
	enter ''
	eventually has_stored activity ^working
	enter ''
	eventually grep -x 'done//' ../calls
	enter ''
	eventually grep -x 'failed//' ../calls
	same "$(wc -l <../calls)" 3
}

@test "a program without reports waits when it is silent at a prompt, and not when it is just silent" {
	session run -d -t -n busy --rm --timeout 60 sh -c 'echo compiling; sleep infinity'
	eventually grep -qs compiling "$(echo "$STORE"/projects/*/sessions/busy)/terminal.log"
	session run -d -t -n s sh -c 'printf "Continue? "; read -r _'
	eventually has_stored activity ^waiting
	run ! grep -s waiting "$STORE"/projects/*/sessions/busy/activity
	session stop busy
	session wait busy || true
}
