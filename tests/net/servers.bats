#!/usr/bin/env bats
# Ports between the host's loopback and a session's.

load ../lib/world

setup() {
	scratch_home
	private_network
}

# serving NAME ADDRESS [OPTION...]: a session whose web server at that address answers with NAME.
serving() {
	live_session "$1" "${@:3}" -- node -e "require('http')
		.createServer((_, r) => r.end('hello from $1\n')).listen(3000, '$2', () => console.log('up'))"
}

address_of() {
	session list | grep -P "^\W*$1 " | grep -oP '127\.\d+\.\d+\.\d+:\d+'
}

page() {
	in_network curl -sf "http://$1/"
}

@test "two agents listen on one port: the user reaches each, and keeps that port" {
	serving a 127.0.0.1
	serving b 0.0.0.0
	a=$(address_of a) b=$(address_of b)
	[ "${a%:*}" != "${b%:*}" ]
	run ! page 127.0.0.1:3000
	host_server 3000
	same "$(page "$a"; page "$b"; page 127.0.0.1:3000)" "$(printf 'hello from %s\n' a b 'the host')"
}

@test "servers on IPv6 are reached too, request after request" {
	serving a ::1
	serving b ::
	for name in a b; do
		same "$(page "$(address_of $name)/[1-200]" | uniq -c | xargs)" "200 hello from $name"
	done
}

@test "hundreds of the user's connections are open at once" {
	live_session a -- node -e "const all = [];
		require('net').createServer(s => all.push(s) === 300 && all.forEach(s => s.end('here')))
			.listen(3000, () => console.log('up'))"
	address=$(address_of a)
	run -0 in_network node -e "for (let i = 0; i < 300; i++)
		require('net').connect(${address#*:}, '${address%:*}').on('data', t => console.log('' + t))"
	same "$(uniq -c <<<"$output" | xargs)" '300 here'
}

@test "a session's address leads neither to the host's servers nor to another session" {
	host_server 8000
	serving a 127.0.0.1
	serving b 127.0.0.1 --publish 3000
	a=$(address_of a)
	hosts=("$a" "${a%:*}:8000" 127.0.0.1:3000)
	same "$(reached --net=host "${hosts[@]}")" "${hosts[*]}"
	same "$(reached "${hosts[@]}")" ''
	run ! session exec a -- curl -s "http://${a%:*}:8000/"
	run ! session exec a -- curl -s http://127.0.0.1:{1,2}/ -m 1
	lacks hello
}

@test "a server keeps its address from run to run, without anyone asking for it" {
	serving a 127.0.0.1
	before=$(address_of a)
	session stop a
	eventually eval "! page $before"
	serving a 127.0.0.1
	eventually page "$before"
}

@test "a server that stops is no longer listed" {
	live_session a -- node -e "const server = require('net').createServer(s => server.close(s.end()))
		.listen(3000, () => console.log('up')); setInterval(() => {}, 1000)"
	run page "$(address_of a)"
	eventually eval '! address_of a'
}

@test "--publish takes the same number at 127.0.0.1, or says who has it" {
	serving a ::1 --publish 3000
	same "$(page 127.0.0.1:3000)" 'hello from a'
	same "$(address_of a)" 127.0.0.1:3000
	run ! page 127.0.0.2:3000
	run -125 session run --publish 3000 -- true
	says 'cannot publish port 3000: Address already in use'
}

@test "a profile's login callback is published only while the agent listens, and if it is free" {
	mkdir -p ~/.config/session/profiles
	echo 'publish = 3000' >~/.config/session/profiles/model.ini
	live_session idle --profile model
	serving a 127.0.0.1 --profile model
	eventually page 127.0.0.1:3000
	serving b 127.0.0.1 --profile model
	same "$(page 127.0.0.1:3000; page "$(address_of b)")" "$(printf 'hello from %s\n' a b)"
}

@test "--host-port opens one of the host's ports, and no other" {
	host_server 8000
	host_server 8001
	same "$(reached --host-port=8000 {localhost,127.0.0.1,'[::1]'}:800{0,1})" \
		'localhost:8000 127.0.0.1:8000 [::1]:8000'
	same "$(reached --net=none --host-port=8000 localhost:8000)" ''
	run -125 session run --host-port 3000 --publish 3000 -- true
	says 'lead back into the session'
}

@test "a port that the agent listens on cannot become a host port, and only eight others can" {
	serving a 127.0.0.1
	run -125 session allow a localhost:3000
	says 'the agent itself listens on that port'
	same "$(page "$(address_of a)")" 'hello from a'
	for port in {8001..8008}; do
		session allow a "localhost:$port"
	done
	run -125 session allow a localhost:8009
	says 'until the session is stopped'
}
