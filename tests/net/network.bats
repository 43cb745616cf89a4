#!/usr/bin/env bats
# What a session can reach in each mode.

load ../lib/world

# clients HOST OPTION...: tries each kind of client from one session, and names those that work.
clients() {
	local host=$1

	shift
	cat >clients <<-END
		export NODE_EXTRA_CA_CERTS=ca.pem GIT_SSH_COMMAND='ssh -F ssh_config'
		curl -sf http://$host/ | grep -q hello && echo curl
		curl -sf --cacert ca.pem https://$host/ | grep -q hello && echo curl-tls
		git clone -q http://$host/git/ /tmp/a && grep -q world /tmp/a/served && echo git-http
		git clone -q $host:$WORLD/repository /tmp/b && grep -q world /tmp/b/served && echo git-ssh
		node -e 'fetch("https://$host/").then(r => r.text()).then(console.log)' |
			grep -q hello && echo fetch
		echo done
	END
	session run --rm "$@" -- sh clients 2>"$BATS_TEST_TMPDIR/stderr" | xargs
}

ALL='curl curl-tls git-http git-ssh fetch done'

@test "public: every client reaches the internet" {
	world_repository
	same "$(clients public.test)" "$ALL"
}

@test "public: no client reaches a name that resolves to a private address" {
	world_repository
	sed -i 's/^public.test A .*/public.test A 10.9.0.10/' "$WORLD/zone"
	same "$(clients public.test)" 'done'
	run ! grep web "$WORLD/seen"
	same "$(clients public.test --allow-host public.test)" "$ALL"
}

@test "allow: every client reaches a listed host, and none another on its address" {
	world_repository
	same "$(clients public.test --net allow --allow-host public.test)" "$ALL"
	same "$(clients neighbour.test --net allow --allow-host public.test)" 'done'
	run ! grep neighbour "$WORLD/seen"
}

@test "none: no client reaches anything, and host: every client reaches a private host" {
	world_repository
	same "$(clients public.test --net none)" 'done'
	[ ! -s "$WORLD/seen" ]
	sed -i 's/^public.test A .*/public.test A 10.9.0.10/' "$WORLD/zone"
	same "$(clients public.test --net host)" "$ALL"
}

@test "public: addresses work without names, in both families" {
	same "$(reached 203.0.113.10 '[2001:db8:1::10]' '[::ffff:203.0.113.11]' six.test)" \
		'203.0.113.10 [2001:db8:1::10] [::ffff:203.0.113.11] six.test'
}

@test "public: private ranges and the LAN are denied, in every form" {
	hosts=(10.9.0.10 100.64.0.10 192.168.77.1 198.51.100.1 '[fd00:9::10]' '[2001:db8:77::1]'
		'[::ffff:10.9.0.10]' private.test private6.test mapped.test)
	same "$(reached --net=host "${hosts[@]}")" "${hosts[*]}"
	: >"$WORLD/seen"
	same "$(reached "${hosts[@]}")" ''
	run ! grep web "$WORLD/seen"
}

@test "public: the host's own servers are denied, at every address that they have" {
	host_server 8000
	hosts=({127.0.0.1,127.20.1.1,0.0.0.0,'[::1]',localhost,loop.test,zero.test}:8000
		{192.168.77.2,198.51.100.2,'[2001:db8:77::2]'}:8000)
	same "$(reached --net=host "${hosts[@]}")" "${hosts[*]}"
	same "$(reached "${hosts[@]}")" ''
	same "$(reached --allow-host={0.0.0.0/0,::/0,loop.test,'*.test:8000'} "${hosts[@]}")" ''
	same "$(reached --allow-host={loop.test,198.51.100.2}:8000 "${hosts[@]}")" \
		'loop.test:8000 198.51.100.2:8000'
}

@test "public: an address that the host gains while a session runs is denied from then on" {
	host_server 8000
	live_session s
	run -0 session exec s -- curl -sf http://203.0.113.11/
	network_admin ip address add 203.0.113.11/32 dev lan
	in_network curl -sf http://203.0.113.11:8000/
	run ! session exec s -- curl -s http://203.0.113.11:8000/
	run -0 session log s
	says '203.0.113.11:8000: this machine'
}

@test "public: of a name's addresses, only the public ones are dialled" {
	run -0 session run --rm -- curl -sf http://mixed.test/ http://mixed.test/
	says 'hello from 203.0.113.10'
	run ! grep 10.9.0.10 "$WORLD/seen"
}

@test "an address that never answers gives way to the next" {
	run -0 session run --rm -- curl -sf -m 20 http://half-dead.test/
	says 'hello from 203.0.113.10'
}

@test "names resolve as on the host: its hosts file, its search list, its failures and SRV" {
	echo '203.0.113.11 in-the-file' >>"$NETWORK_DIR/hosts"
	echo 'search test' >>"$NETWORK_DIR/resolv.conf"
	same "$(reached in-the-file other PUBLIC.test. missing.test)" 'in-the-file other PUBLIC.test.'
	run -6 session run --rm -- curl -s http://missing.test/
	run -0 session run --rm -- node -e \
		'require("dns").resolveSrv("_db._tcp.Public.test", (_, [r]) => console.log(r.name + r.port))'
	says public.test5432
}

@test "allow: suffixes, ports and ranges each allow what they say, and no more" {
	hosts=({public,api.public,inner.public,other,private}.test 203.0.113.1{0,1} 10.9.0.10)
	same "$(reached --net=allow "${hosts[@]}")" ''
	same "$(reached --net=allow '--allow-host=*.public.test' "${hosts[@]}")" api.public.test
	same "$(reached --net=allow --allow-host={other.test:80,public.test:443} "${hosts[@]}")" \
		other.test
	same "$(reached --net=allow --allow-host={10.9.0.0/16,203.0.113.11} "${hosts[@]}")" \
		'203.0.113.11 10.9.0.10'
	same "$(reached --net=allow --allow-host={10.9.0.0/16,'*.public.test'} "${hosts[@]}")" \
		'api.public.test inner.public.test 10.9.0.10'
	same "$(reached --net=allow --allow-host=private.test "${hosts[@]}")" private.test
}

@test "allow: a denied name cannot ride on an allowed name's connection" {
	ride=(curl -sf --cacert ca.pem --connect-to ::public.test:)
	for url in http{,s}://neighbour.test/; do
		run ! session run --rm --net allow --allow-host public.test -- "${ride[@]}" "$url"
		says 'neighbour.test'
	done
	run ! grep neighbour "$WORLD/seen"
	run -0 session run --rm --net allow --allow-host={public,neighbour}.test -- \
		"${ride[@]}" http{,s}://neighbour.test/
}

@test "allow: DNS carries nothing out for other names" {
	cat >ask.js <<-'END'
		const dns = require('dns').promises, direct = new dns.Resolver({ timeout: 200, tries: 1 });
		direct.setServers(['192.168.77.1']);
		for (const type of ['A', 'AAAA', 'TXT', 'SRV', 'MX', 'PTR'])
			for (const resolver of [dns, direct])
				resolver.resolve(`secret-${type}.other.test`, type).catch(() => {});
		fetch('http://secret-fetch.other.test/').catch(() => {});
	END
	session run --rm --net allow --allow-host public.test -- node ask.js
	[ ! -s "$WORLD/seen" ]
	session run --rm -- node ask.js
	grep -q secret-txt "$WORLD/seen"
}

@test "UDP is refused at once" {
	send='exec 5<>/dev/udp/192.168.77.1/53; printf "%012d\4leak\0\0\1\0\1" 0 >&5; timeout 20 head -c1 <&5'
	run -1 session run --rm -- bash -c "$send"
	says 'Connection refused'
	[ ! -s "$WORLD/seen" ]
	session run --rm --net host -- bash -c "$send"
	grep -q leak "$WORLD/seen"
}

@test "a profile's hosts are allowed, and its base URL may be private or local" {
	host_server 8000
	mkdir -p ~/.config/session/profiles
	printf '%s\n' 'host = public.test private6.test' 'url = MODEL_URL' \
		>~/.config/session/profiles/model.ini
	hosts=({public,other,private,private6}.test localhost:8000)
	same "$(reached --net=allow --profile=model "${hosts[@]}")" public.test
	same "$(MODEL_URL=http://private.test/v1 reached --net=allow --profile=model "${hosts[@]}")" \
		'public.test private.test'
	same "$(MODEL_URL=http://127.0.0.1:8000 reached --net=allow --profile=model "${hosts[@]}")" \
		'public.test localhost:8000'
}

@test "the host's proxy is used, with its password, and the agent sees neither" {
	export {http,https}_proxy=http://user:p%40ss@proxy.test:3128 no_proxy=.other.test
	run -0 session run --rm -- sh -c \
		'env; curl -sf --cacert ca.pem https://far.test/ http://far.test/a?b http://other.test/'
	lacks proxy.test
	same "$(grep proxy\  "$WORLD/seen")" "$(printf 'proxy %s Basic dXNlcjpwQHNz\n' \
		'CONNECT far.test:443' 'GET http://far.test/a?b')"
	says 'hello from 203.0.113.11'
}

@test "the proxy is no way around the policy" {
	export {http,https}_proxy=10.9.0.10:3128
	same "$(reached private.test 10.9.0.10 10.9.0.10:3128)" ''
	same "$(reached --net=allow --allow-host=public.test far.test)" ''
	run ! session run --rm -- curl -sf --proxy public.test:80 http://private.test/
	run ! grep proxy "$WORLD/seen"
	same "$(reached --net=allow --allow-host=far.test far.test)" far.test
}

@test "ssh goes direct when the proxy refuses its port, and a dead proxy is not bypassed" {
	world_repository
	same "$(HTTPS_PROXY=http://10.9.0.10:3128 clients public.test)" "$ALL"
	grep -q 'CONNECT public.test:22' "$WORLD/seen"
	same "$(all_proxy=http://10.9.0.10:9 clients public.test)" 'git-ssh done'
	all_proxy=socks4://10.9.0.10 run -125 session run -- true
	says 'only http://, socks5:// and socks5h:// proxies'
}

@test "every client works through the host's SOCKS proxy, which gets addresses or names" {
	world_repository
	same "$(all_proxy=socks5://10.9.0.10 clients public.test)" "$ALL"
	same "$(grep ^socks "$WORLD/seen" | sort -u)" "$(printf 'socks 203.0.113.10:%s -\n' 22 443 80)"
	: >"$WORLD/seen"
	same "$(ALL_PROXY=socks5h://user:p%40ss@proxy.test:1080 clients public.test)" "$ALL"
	same "$(grep ^socks "$WORLD/seen" | sort -u)" "$(printf 'socks public.test:%s user\n' 22 443 80)"
}

@test "a SOCKS proxy resolves what the host cannot, and is no way around the policy" {
	export all_proxy=socks5://10.9.0.10
	same "$(reached private.test 10.9.0.10)" ''
	same "$(reached --net=allow --allow-host=public.test far.test)" ''
	run ! grep socks "$WORLD/seen"
	run ! session run --rm --net allow --allow-host far.test -- \
		curl -sf -H 'Host: neighbour.test' http://far.test/
	run ! grep neighbour "$WORLD/seen"
	same "$(reached --net=allow --allow-host=far.test far.test)" far.test
}

@test "a SOCKS proxy that refuses the password is not bypassed" {
	all_proxy=socks5://user:wrong@10.9.0.10 run ! session run -n s -- curl -s http://public.test/
	run ! grep web "$WORLD/seen"
	run -0 session log s --json
	says '"proxy"'
	all_proxy=socks5://user:$(printf %0256d 0)@10.9.0.10 run -125 session run -- true
	says 'too long for SOCKS'
}
