#!/usr/bin/env bats
# What the user is told while a command runs, on the terminal and through the hook "notify".
# shellcheck disable=SC2016

load ../lib/common
load ../lib/network
load ../lib/screen
load ../lib/settings

setup() {
	scratch_home
	private_network
	program ~/bin/notify-send 'printf "%s | %s\n" "$3" "$4" >>~/notified'
	PATH=~/bin:$PATH
	user_settings "attention = $BATS_TEST_DIRNAME/../../hooks/notify"
}

teardown() {
	session stop s 2>/dev/null || true
	own_tmux kill-server 2>/dev/null || true
	scratch_cleanup
}

notified() {
	eventually grep -qsF -- "$1" ~/notified || { cat ~/notified >&2 && return 1; }
}

@test "notify passes an agent's question on as plain text" {
	printf '\033]7501;state=blocked:msg=%s\033\134' "$(printf %s '<a href="x">run</a> \n & go?' | base64)" >question
	session run -d -t -n s -- sh -c 'cat question; exec sleep 600'
	notified 's is waiting for you | &lt;a href="x"&gt;run&lt;/a&gt; \\n &amp; go?'
}

@test "a denied host and a new server are told while the command runs" {
	background session run -n s --net allow -- \
		sh -c 'curl -s api.example; curl -s api.example; exec python3 -m http.server 3000' 2>~/said
	notified 's was denied a host | denied api.example:80: not on the list; to allow it: session allow s api.example:80'
	notified 's has started a server | the server on port 3000 is at 127.'
	same "$(grep -c 'session: denied api.example' ~/said)" 1
	in_network curl -fs "$(grep -oP 'is at \K.*' ~/said)" >/dev/null
	eval "$(grep -oP 'to allow it: \K.*' ~/said)"
}

@test "an agent cannot flood the user with denials" {
	background session run -n s --net allow -- \
		sh -c 'for n in $(seq 30); do curl -s $n.example; done; exec python3 -m http.server 3000' 2>~/said
	eventually grep -q 'port 3000' ~/said
	same "$(grep -c 'session: denied' ~/said)" 10
}

@test "a full-screen agent's screen stays as the agent drew it" {
	printf '\033[?1049h\033[2J\033[5;5Hthe agent' >frame
	screen_start "session run -n s --net allow -- sh -c 'stty raw -echo; cat frame; head -c 1 >go; curl -s api.example; exec sleep 600'"
	screen_shows 'the agent'
	own_tmux pipe-pane 'cat >~/sent'
	screen_keys Enter
	eventually grep -qs 'denied api.example' ~/sent
	same "$(screen | xargs)" 'the agent'
}
