#!/usr/bin/env bats
# How the gateway carries bytes, what it tells the user, and how it ends.

load ../lib/world

# The gateway of the "session run" with that process id.
gateway_of() {
	pgrep --parent "$1" --exact session-gateway
}

# client PORT SCRIPT [OPTION...]: runs JavaScript in a session. Its connect() goes to that port.
client() {
	session run --rm "${@:3}" -- node -e "
		const fs = require('fs'), net = require('net');
		const connect = () => net.connect({ host: 'public.test', port: $1, allowHalfOpen: true });
		$2"
}

@test "a stream that the agent half-closes still brings its answer" {
	head -c 20M /dev/urandom >data
	for mode in public allow; do
		run -0 client 7001 "fs.createReadStream('data').pipe(connect()).pipe(process.stdout)" \
			--net "$mode" --allow-host public.test
		same "$output  data" "$(sha1sum data)"
	done
}

@test "a stream that the server half-closes still carries the agent's bytes" {
	head -c 20M /dev/urandom >data
	run -0 client 7002 "const socket = connect();
		socket.on('end', () => fs.createReadStream('data').pipe(socket)).pipe(process.stdout)"
	says goodbye
	eventually grep -q "upload $(sha1sum <data | cut -d' ' -f1)" "$WORLD/seen"
}

@test "bytes arrive unchanged while both directions are full" {
	head -c 50M /dev/urandom >data
	client 7 "fs.createReadStream('data').pipe(connect()).pipe(process.stdout)" | cmp - data
}

@test "bytes arrive unchanged when many connections stall, and then go on" {
	head -c 16M /dev/urandom >data
	run -0 client 7 "const data = fs.readFileSync('data'), sockets = [];
		for (let i = 0; i < 24; i++) sockets.push(connect().end(data));
		(async () => {
			for (const socket of sockets)
				console.log(data.equals(await require('stream/consumers').buffer(socket)));
		})()"
	same "$(uniq -c <<<"$output" | xargs)" '24 true'
}

@test "urgent data stalls nothing" {
	run -0 session run --rm -- python3 -c "if True:
		import socket
		echo = socket.create_connection(('public.test', 7), 20)
		echo.send(b'before!', socket.MSG_OOB)
		echo.send(b' after')
		echo.shutdown(socket.SHUT_WR)
		print(echo.makefile().read())"
	says 'before after'
}

@test "what the agent sends as it exits is delivered" {
	session run --rm -- bash -c 'exec 5<>/dev/tcp/public.test/80
		printf "GET / HTTP/1.1\r\nHost: last-words\r\n\r\n" >&5'
	eventually grep -q last-words "$WORLD/seen"
}

@test "a reset arrives as a reset, after the bytes before it" {
	run -1 session run --rm -- bash -c 'exec 5<>/dev/tcp/public.test/7004; echo go >&5; cat <&5'
	says 'cut short'
	says 'reset by peer'
}

@test "a thousand connections are open at once" {
	run -0 client 7003 "for (let i = 0; i < 1000; i++) {
		const socket = connect();
		socket.on('data', text => console.log(socket.end() && String(text)));
	}"
	same "$(uniq -c <<<"$output" | xargs)" '1000 all here'
}

@test "connections past the limit are refused, and stalled ones cost the gateway no memory" {
	live_session s -- node -e "
		const net = require('net'), filler = Buffer.alloc(1 << 20);
		for (let i = 0; i < 4200; i++) {
			const socket = net.connect(7005, '203.0.113.10').on('error', () => {});
			if (i < 100) socket.write(filler);
		}
		console.log('ready');
		setInterval(() => {}, 1000);"
	gateway=$(gateway_of "$!")
	eventually sh -c '[ "$(session log s | grep -c "too many connections")" = 104 ]'
	(($(awk '/RssAnon/ { print $2 }' "/proc/$gateway/status") < 64 * 1024))
}

@test "the log shows each connection, as text and as JSON" {
	run session run -n s -- curl -s http://{public,private,missing}.test/ http://other.test:9/
	run -0 session log s
	says 'allowed public.test:80 (203.0.113.10)'
	says 'denied  private.test:80 (10.9.0.10): a private network'
	says 'failed  missing.test: the name does not resolve'
	says 'failed  other.test:9: refused or unreachable'
	session log s --json >log.json
	run -0 node -e "
		for (const line of require('fs').readFileSync('log.json', 'utf8').trim().split('\n')) {
			const { outcome, reason, host, port, address, time_ms } = JSON.parse(line);
			console.log(outcome, reason, host, port, address, Date.now() - time_ms < 3e5);
		}"
	says 'allowed null public.test 80 203.0.113.10 true'
	says 'denied private private.test 80 10.9.0.10 true'
}

@test "the log can be followed" {
	live_session s
	background session log s -f >"$BATS_TEST_TMPDIR/followed"
	session exec s -- curl -sf http://public.test/
	eventually grep -q 'allowed public.test:80' "$BATS_TEST_TMPDIR/followed"
}

@test "the summary names this run's denied hosts, and its command allows them" {
	run ! session run -n s --net allow -- curl -s http://other.test/ http://other.test/
	says 'other.test:80: not on the list, 2 times'
	says 'hint: session allow s other.test:80'
	session allow s other.test:80
	run -0 session run -n s --net allow -- curl -sf http://other.test/
	lacks denied
	run ! session run --rm --net allow -- curl -s http://other.test/
	says 'hint: session allow --save other.test:80'
	session allow --save other.test:80
	session run --rm --net allow -- curl -sf http://other.test/
	grep -q 'allow-host = other.test:80' ~/.config/session/config.ini
}

@test "the summary stays short, and no name can drive the terminal" {
	run -0 session run -n s --net allow -- bash -c '
		printf "\0\0\1\0\0\1\0\0\0\0\0\0\4\33[2J\0\0\20\0\1" >/dev/udp/127.0.0.53/53
		curl -s -H "Host: $(printf "\33")[2J" http://public.test/
		curl -s "http://host[1-30].test/"; true'
	says 'and 21 more'
	lacks $'\33'
	run -0 session run -n s --net allow --allow-host public.test -- bash -c '
		curl -s -H "Host: $(printf "\33")[2J" http://public.test/; true'
	says 'unreadable'
	run -0 session log s
	lacks $'\33'
}

@test "allow takes effect in a running session, and in no other" {
	host_server 8000
	live_session s --net allow
	live_session t --net allow
	for host in other.test 10.9.0.10:80 localhost:8000; do
		run ! session exec s -- curl -s "http://$host/"
		session allow s "$host"
		session exec s -- curl -sf "http://$host/"
		run ! session exec t -- curl -s "http://$host/"
	done
	session allow --save public.test
	session exec t -- curl -sf http://public.test/
}

@test "a host that makes no sense is refused with the reason, and not kept" {
	session run -n s -- true
	for case in 'a*b.test=can only come first' 'a.test:0=port' '10.0.0.0/33=prefix length' \
		'10.0.0=not a valid address' 'localhost=by port' '@gem=none of @npm' 'a b=neither'; do
		run -2 session allow s "${case%%=*}"
		says "${case#*=}"
	done
	run -2 session allow s
	says 'a host must follow'
	session run -n s -- true
	mkdir -p ~/.config/session
	printf '\nallow-host = a..test\n' >~/.config/session/config.ini
	run -125 session run -n s -- true
	says "config.ini:2: cannot allow 'a..test'"
}

@test "@npm, @pip and @cargo follow the user's settings, and not the project's" {
	hosts=({public,api.public,other,private,neighbour}.test)
	echo 'registry=http://neighbour.test/' >.npmrc
	printf '%s\n' 'registry=http://private.test/npm/' '@ours:registry=http://other.test/' >~/.npmrc
	same "$(reached --net=allow --allow-host=@npm "${hosts[@]}")" 'other.test private.test'

	mkdir -p ~/.config/pip
	printf '%s\n' '[global]' 'index-url = http://me:secret@public.test/simple' \
		'extra-index-url = http://other.test/simple' >~/.config/pip/pip.conf
	same "$(reached --net=allow --allow-host=@pip "${hosts[@]}")" 'public.test other.test'

	run -125 session run --allow-host @cargo -- true
	says 'cargo fetch'
	mkdir -p ~/.cargo/registry/index/public.test-0123abcd
	echo '{"dl":"http://api.public.test/crates"}' >~/.cargo/registry/index/public.test-0123abcd/config.json
	printf '%s\n' '[source.mirror]' 'registry = "sparse+http://private.test/index/"' \
		'# registry = "sparse+http://other.test/"' >~/.cargo/config.toml
	same "$(reached --net=allow --allow-host=@cargo "${hosts[@]}")" 'api.public.test private.test'
}

@test "if the gateway dies the network is closed, and the user is told" {
	live_session s
	runner=$!
	session exec s -- curl -sf http://public.test/
	kill -KILL "$(gateway_of "$runner")"
	run ! session exec s -- curl -s http://203.0.113.10/
	session stop s
	wait "$runner" || true
	grep -q 'gateway ended early' "$BATS_TEST_TMPDIR/s.err"
}

@test "the gateway is confined, shows no argument, and dies with the session" {
	live_session s --env KEY=made-up-secret
	runner=$!
	session exec s -- curl -sf http://public.test/
	gateway=$(gateway_of "$runner")
	grep -qP '^Seccomp:\t2' "/proc/$gateway/status"
	grep -qP '^NoNewPrivs:\t1' "/proc/$gateway/status"
	same "$(tr -d '\0' <"/proc/$gateway/cmdline")" session-gateway
	kill -KILL "$runner"
	eventually sh -c "! grep -qsP '^State:\t[^Z]' /proc/$gateway/status"
}

@test "without nftables the filtered modes refuse to start, and say what works" {
	run -125 without-nftables session run -- touch ran
	says 'cannot redirect'
	says '--net none and --net host'
	without-nftables session run --rm --net none -- true
	without-nftables session run --rm --net host -- curl -sf http://public.test/
}

@test "it works where the host has no IPv6" {
	network_admin sh -c 'echo 1 >/proc/sys/net/ipv6/conf/all/disable_ipv6'
	same "$(reached six.test half-dead.test)" half-dead.test
}
