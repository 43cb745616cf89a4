#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2029
# A session as a host for a real ssh client.

load ../lib/common
load ../lib/sandbox
load ../lib/ssh

setup() {
	scratch_home
	scratch_ssh
}

teardown() {
	session stop s &>/dev/null || true
	scratch_cleanup
}

# connect NAME SCRIPT: leaves a connection open, with its id in $!, once the script has printed "ready".
connect() {
	background ssh -n "$host" "$2" &>"$BATS_TEST_TMPDIR/$1.out"
	eventually printed "$1" ready
}

@test "ssh runs commands in the sandbox, with its environment and nothing listening" {
	mkdir ~/"100% odd's" && cd ~/"100% odd's"
	echo secret >~/secret
	echo kept >~/.ssh/id_ed25519
	WORD='a "b" \c' session run -n s --env WORD -- sh -c 'echo agent >file'
	host=$(ssh_host s)
	run -0 session ssh s
	same "$output" "$host"
	WORD='a "b" \c' run -0 ssh "$host" "cd \"$PWD\"; cat file; echo saved >new"'
		printf "%s\n" "$SESSION_NAME $WORD"; cat ~/secret ~/.ssh/id_ed25519 2>/dev/null; true'
	same "$output" $'agent\ns a "b" \\c'
	same "$(session exec s cat new)" saved
	[ ! -e new ]
	run -7 ssh "$host" 'exit 7'
}

@test "an editor gets a terminal, sftp and forwarded ports, and the sandbox gets no ssh agent" {
	start s 'python3 -c "
import socket
server = socket.create_server((\"127.0.0.1\", 4000))
print(\"ready\", flush=True)
server.accept()[0].sendall(b\"served\")
server.accept()"'
	host=$(ssh_host s)
	printf 'Host *\n\tForwardAgent yes\n\tUser other\n' >>~/.ssh/config
	ssh -G "$host" | grep -x 'forwardagent no'
	same "$(ssh -W 127.0.0.1:4000 "$host" </dev/null)" served
	ssh -tt "$host" tty </dev/null | grep /dev/pts/
	echo uploaded >~/upload
	scp -s -S ssh ~/upload "$host:$PROJECT/file"
	same "$(session exec s cat file)" uploaded
	same "$(ssh "$host" 'grep -c " 0A " /proc/net/tcp')" "$(session exec s grep -c ' 0A ' /proc/net/tcp)"
}

@test "a connection outlasts the one that started the sandbox" {
	agent s true
	host=$(ssh_host s)
	connect first 'echo ready; until [ -e /tmp/second ]; do sleep 0.02; done'
	first=$!
	connect second 'echo ready; touch /tmp/second; until [ -e /tmp/end ]; do sleep 0.02; done'
	second=$!
	ends_with 0 "$first"
	session exec s touch /tmp/end
	ends_with 0 "$second"
	session wait s
}

@test "a connected editor blocks no resume, sync, rollback or discard, and lets no run stop an agent" {
	agent s 'echo again >>log'
	host=$(ssh_host s)
	for command in 'resume s' 'sync s' 'rollback s before-sync' 'discard s'; do
		connect "${command%% *}" 'echo ready; sleep infinity'
		# shellcheck disable=SC2086
		session $command
	done
	session undo
	same "$(ssh "$host" "cat '$PROJECT/log'")" $'again\nagain'
	start s 'echo ready; sleep infinity'
	connect joined 'echo ready; sleep infinity'
	run -125 session resume s
	says 'running already'
}

@test "a sandbox that only an editor needs is no agent at work" {
	agent s true
	host=$(ssh_host s)
	connect editor 'echo ready; sleep infinity'
	run -0 session list
	[[ ${lines[1]} =~ ^s\ +running\ +done ]]
	session stop s
}

@test "a connection gets the placeholder of a token, and never the token" {
	mkdir -p ~/.config/session
	printf '%s\n' 'env = NOTES_TOKEN' 'token = NOTES_TOKEN notes.test' >~/.config/session/config.ini
	export NOTES_TOKEN=made-up-token-for-notes
	agent s true
	run -0 ssh "$(ssh_host s)" 'env; cat /proc/[0-9]*/environ /tmp/*/config 2>/dev/null | tr "\0" "\n"'
	says NOTES_TOKEN=
	lacks "$NOTES_TOKEN"
}

@test "sessions whose names differ only in case are different hosts" {
	agent s 'echo lower >file'
	agent S 'echo upper >file'
	lower=$(ssh_host s) upper=$(ssh_host S)
	same "$(ssh "$lower" "cat '$PROJECT/file'") $(ssh "$upper" "cat '$PROJECT/file'")" 'lower upper'
}

@test "a host ends with its session" {
	agent s true
	host=$(ssh_host s)
	ssh -G "$host" | grep -q proxycommand
	session discard s
	run -0 ssh -G "$host"
	lacks proxycommand
}
