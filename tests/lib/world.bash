# shellcheck shell=bash
# A little internet behind the private network, which is the "host" here. It too has no route out.
# Documentation addresses play the public ones.

load ../lib/common
load ../lib/network

WORLD_PROGRAM=$(dirname "${BASH_SOURCE[0]}")/world.js

setup() {
	scratch_home
	world_network
}

world_zone() {
	cat <<-END
		public.test A 203.0.113.10
		neighbour.test A 203.0.113.10
		api.public.test A 203.0.113.10
		other.test A 203.0.113.11
		six.test AAAA 20010db8000100000000000000000010
		private.test A 10.9.0.10
		inner.public.test A 10.9.0.10
		private6.test AAAA fd000009000000000000000000000010
		mapped.test AAAA 00000000000000000000ffff0a09000a
		mixed.test A 10.9.0.10
		mixed.test A 203.0.113.10
		half-dead.test AAAA 20010db8000200000000000000000010
		half-dead.test A 203.0.113.10
		loop.test A 127.0.0.1
		zero.test A 0.0.0.0
		proxy.test A 10.9.0.10
		_db._tcp.public.test SRV 000000001538067075626c6963047465737400
	END
}

# The host is 192.168.77.2, 198.51.100.2 and 2001:db8:77::2 on its LAN, and the world is .1 there.
world_links() {
	local pid=$1

	network_admin ip -batch - <<-END
		link add lan type veth peer name lan netns $pid
		address add 192.168.77.2/24 dev lan
		address add 198.51.100.2/24 dev lan
		address add 2001:db8:77::2/64 dev lan nodad
		link set lan up
		route add 0.0.0.0/0 via 192.168.77.1
		route add ::/0 via 2001:db8:77::1
	END
	network_admin nsenter --net --target "$pid" ip -batch - <<-END
		link set lo up
		address add 192.168.77.1/24 dev lan
		address add 198.51.100.1/24 dev lan
		address add 2001:db8:77::1/64 dev lan nodad
		link set lan up
		$(printf 'address add %s dev lo\n' 203.0.113.1{0,1} 10.9.0.10 100.64.0.10)
		$(printf 'address add %s dev lo nodad\n' 2001:db8:1::10 fd00:9::10)
		route add blackhole 2001:db8:2::/48
	END
}

# Makes the private network and its world. $WORLD/seen tells what the world's servers saw, and the
# project gets their certificate as ca.pem.
world_network() {
	local enter

	private_network
	WORLD=$BATS_TEST_TMPDIR/world
	mkdir "$WORLD"
	touch "$WORLD/seen"
	world_zone >"$WORLD/zone"
	openssl req -x509 -newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -noenc -subj /CN=world \
		-addext 'subjectAltName=DNS:public.test,DNS:neighbour.test,DNS:far.test' \
		-keyout "$WORLD/server.pem" -out "$PROJECT/ca.pem" 2>/dev/null
	cat "$PROJECT/ca.pem" >>"$WORLD/server.pem"
	echo 'nameserver 192.168.77.1' >"$NETWORK_DIR/resolv.conf"

	hold_namespaces network_admin unshare --net
	enter=(network_admin nsenter --net --target "$!")
	world_links "$!"
	"${enter[@]}" sh -c 'echo 0 >/proc/sys/net/ipv4/ip_unprivileged_port_start'
	background "${enter[@]}" unshare --map-user="$(id -u)" --map-group="$(id -g)" \
		node "$WORLD_PROGRAM" "$WORLD"
	eventually grep -qx ready "$WORLD/seen"
	eventually in_network curl -gsf -m 1 -o /dev/null 'http://[2001:db8:1::10]/'
	: >"$WORLD/seen"
}

# A repository with one file, "served", over HTTP and ssh. The project gets ssh_config and a key.
world_repository() {
	git init -q "$WORLD/repository"
	echo 'from the world' >"$WORLD/repository/served"
	git -C "$WORLD/repository" add served
	git -C "$WORLD/repository" commit -qm serve
	in_network ssh-keygen -q -t ed25519 -N '' -f "$PROJECT/key"
	printf '%s\n' "HostKey $PROJECT/key" "AuthorizedKeysFile $PROJECT/key.pub" 'StrictModes no' \
		>"$WORLD/sshd_config"
	echo "* $(cat "$PROJECT/key.pub")" >"$PROJECT/known_hosts"
	printf '%s\n' 'User tester' 'BatchMode yes' "IdentityFile $PROJECT/key" \
		"UserKnownHostsFile $PROJECT/known_hosts" >"$PROJECT/ssh_config"
}

# host_server PORT: a web server of the user's, on all the host's addresses.
host_server() {
	background in_network node -e \
		"require('http').createServer((_, r) => r.end('hello from the host\n')).listen($1)"
	eventually in_network curl -sf -o /dev/null "http://127.0.0.1:$1/"
}

# reached [--OPTION=VALUE...] HOST...: those whose web server answers, from one session.
reached() {
	local options=()

	while [[ $1 == --* ]]; do
		options+=("$1")
		shift
	done
	# shellcheck disable=SC2016
	session run --rm "${options[@]}" -- sh -c \
		'for host; do curl -gs "http://$host/" | grep -q hello && echo "$host"; done; true' \
		sh "$@" >"$BATS_TEST_TMPDIR/reached" || echo 'the session failed'
	xargs <"$BATS_TEST_TMPDIR/reached"
}

# live_session NAME [OPTION...] [-- COMMAND...]: keeps a session running until the test ends, with
# the process id of its "session run" in $!. The command must print a line once it is ready.
live_session() {
	local name=$1 out=$BATS_TEST_TMPDIR/$1.out

	shift
	[[ " $* " == *' -- '* ]] || set -- "$@" -- sh -c 'echo ready; exec sleep infinity'
	: >"$out"
	background session run -n "$name" "$@" >"$out" 2>"$BATS_TEST_TMPDIR/$name.err"
	eventually test -s "$out"
}
