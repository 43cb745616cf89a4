#!/usr/bin/env bats
# What names resolve to in a session, and how a connection finds its way back to its name.

load ../lib/world

# addresses NAME [OPTION...]: what the name resolves to in a session.
addresses() {
	session run --rm "${@:2}" -- getent ahosts "$1" | cut -d' ' -f1 | sort -u | xargs
}

# logged SESSION: the outcome and host of each connection.
logged() {
	session log "$1" | grep -oE '(allowed|denied|failed) +[^ ]+:[0-9]+' | xargs
}

@test "a public name resolves to its real addresses, and no other address is shown" {
	echo 'other.test A 203.0.113.10' >>"$WORLD/zone"
	echo 'lan.test A 198.51.100.1' >>"$WORLD/zone"
	same "$(addresses other.test)" '203.0.113.10 203.0.113.11'
	same "$(addresses public.test --net allow --allow-host public.test)" 203.0.113.10
	same "$(https_proxy=10.9.0.10:3128 addresses public.test)" 203.0.113.10
	same "$(addresses mixed.test)" 203.0.113.10
	for name in private.test lan.test loop.test; do
		[[ $(addresses "$name") == 198.18.* ]]
	done
	: >"$WORLD/seen"
	[[ $(addresses public.test --net allow) == 198.18.* ]]
	[ ! -s "$WORLD/seen" ]
}

@test "the agent reaches the address that it chose, of those that a name has" {
	echo 'other.test A 203.0.113.10' >>"$WORLD/zone"
	run -0 session run --rm --net allow --allow-host other.test -- sh -c 'getent ahosts other.test
		for last in 10 11; do curl -s -H "Host: other.test" http://203.0.113.$last/; done'
	says 'hello from 203.0.113.10'
	says 'hello from 203.0.113.11'
}

@test "names that share an address each keep their own in the log, and at the proxy" {
	cat >visit <<-'END'
		getent ahosts public.test neighbour.test
		for target in public.test:443 neighbour.test:443; do
			curl -sf --cacert ca.pem --resolve $target:203.0.113.10 https://$target/
		done
		curl -sf -H 'Host: public.test' http://203.0.113.10/
		curl -sf http://203.0.113.10/
		getent ahosts public.test
		echo | bash -c 'exec 5<>/dev/tcp/203.0.113.10/7; cat >&5; head -1 <&5'
	END
	session run -n s -- sh -e visit
	same "$(logged s)" "$(printf 'allowed %s\n' {public,neighbour}.test:443 \
		{public.test,203.0.113.10}:80 public.test:7 | xargs)"
	all_proxy=10.9.0.10:3128 session run --rm -- sh -e visit
	same "$(awk '/^proxy/ { print $3 }' "$WORLD/seen" | xargs)" \
		'public.test:443 neighbour.test:443 http://public.test/ http://203.0.113.10/ public.test:7'
}

@test "allow: a listed name's address opens no other name, and no other port" {
	cat >visit <<-'END'
		getent ahosts public.test api.public.test >/dev/null
		try() { curl -sf --cacert ca.pem -o /dev/null "$@" && echo yes || echo no; }
		try --resolve neighbour.test:443:203.0.113.10 https://neighbour.test/
		try -H 'Host: neighbour.test' http://203.0.113.10/
		try http://203.0.113.10/
		try http://api.public.test/
		try http://public.test:3128/
		try http://public.test/
	END
	listed=(--net allow --allow-host={public.test:80,public.test:443,api.public.test:443})
	same "$(session run -n s "${listed[@]}" -- sh visit | xargs)" 'no no no no no yes'
	same "$(grep -v ^dns "$WORLD/seen")" 'web 203.0.113.10 public.test'
	run -0 logged s
	says 'denied neighbour.test:443'
	says 'denied api.public.test:80'
	says 'denied public.test:3128'
}

@test "allow: a listed address stays open after a name has resolved to it" {
	for name in public.test public.test:443; do
		session run --rm --net allow --allow-host={"$name",203.0.113.10} -- \
			sh -c 'getent ahosts public.test && curl -sf http://203.0.113.10/'
	done
}

@test "allow: a listed address does not open the other addresses of its name" {
	printf 'pair.test A %s\n' 203.0.113.{12,10} >>"$WORLD/zone"
	network_admin ip route add unreachable 203.0.113.12
	visit='getent ahosts pair.test && curl -sfk --resolve "$0:443:203.0.113.12" "https://$0/"'
	session run --rm --net allow --allow-host=pair.test -- sh -c "$visit" pair.test
	run ! session run --rm --net allow --allow-host={pair.test,203.0.113.12} -- \
		sh -c "$visit" neighbour.test
	run ! grep neighbour "$WORLD/seen"
}

@test "allow: an address that a name has lost leads to the name's new one" {
	live_session s --net allow --allow-host public.test
	session exec s -- getent ahosts public.test
	sed -i 's/^public.test A .*/public.test A 203.0.113.11/' "$WORLD/zone"
	sleep 10 # the gateway keeps an answer that long
	run -0 session exec s -- curl -s -H 'Host: public.test' http://203.0.113.10/
	says 'hello from 203.0.113.11'
}

@test "behind a proxy, a lookup does not wait for a resolver that is silent" {
	echo 'far.test SILENT' >>"$WORLD/zone"
	echo 'options timeout:5 attempts:1' >>"$NETWORK_DIR/resolv.conf"
	all_proxy=10.9.0.10:3128 run -0 session run --rm -- \
		sh -c 'timeout 4 getent ahosts far.test && curl -sf http://far.test/'
	says 'hello from'
}

@test "a name that /etc/hosts gives to loopback is the session's own, in every mode" {
	printf '%s\n' '127.0.0.1 first.test MyApp.test # a-remark' '10.9.0.10 intranet.test' \
		'127.0.0.2 second.test' >>"$NETWORK_DIR/hosts"
	for mode in public allow none host; do
		run -0 session run --rm --net "$mode" -- node -e "
			require('http').createServer((_, r) => r.end('my own')).listen(8000, '127.0.0.1', () =>
				fetch('http://myapp.test:8000/').then(r => r.text()).then(console.log).then(process.exit))"
		says 'my own'
	done
	run -0 session run --rm -- cat /etc/hosts
	says '127.0.0.2 second.test'
	lacks intranet
	lacks a-remark
}

@test "such a name reaches the host's server only on a port that the user allows" {
	echo '127.0.0.1 myapp.test' >>"$NETWORK_DIR/hosts"
	host_server 8000
	same "$(reached myapp.test:8000)" ''
	same "$(reached --allow-host=myapp.test:8000 myapp.test:8000)" myapp.test:8000
	live_session s
	session allow s myapp.test:8000
	session exec s -- curl -sf http://myapp.test:8000/
}

@test "an answer of 2 KB arrives whole, and so does one of 50 KB" {
	text=fa$(printf '78%.0s' {1..250})
	for _ in {1..8}; do echo "long.test TXT $text"; done >>"$WORLD/zone"
	for _ in {1..200}; do echo "longer.test TXT $text"; done >>"$WORLD/zone"
	run -0 session run --rm -- node -e "for (const name of ['long.test', 'longer.test'])
		require('dns').resolveTxt(name, (error, all) => console.log(error ?? name + all.flat().join('').length))"
	says long.test2000
	says longer.test50000
	run -0 session run --rm -- python3 -c "if True:
		import ctypes
		reply = ctypes.create_string_buffer(4096)
		print(ctypes.CDLL('libc.so.6').res_query(b'long.test', 1, 16, reply, 4096))"
	same "$output" 2131
}

@test "DNS over TCP follows the same policy, survives nonsense, and is no server of the agent's" {
	live_session s --net allow --allow-host public.test
	run -0 session exec s -- bash -c '
		for bytes in "\0\0" "\377\377x" "\0\40cut"; do printf "$bytes" >/dev/tcp/127.0.0.53/53; done
		RES_OPTIONS=use-vc getent ahosts public.test other.test'
	says 203.0.113.10
	says 198.18.
	run ! grep other "$WORLD/seen"
	run -0 session list
	lacks 127.
}
