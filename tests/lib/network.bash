# shellcheck shell=bash
# A network of the test's own, with no route out. Needs common.bash.

# hold_namespaces COMMAND...: keeps alive the namespaces that the command enters before it runs
# its remaining arguments, and leaves their holder's process id in $!.
hold_namespaces() {
	background "$@" sleep infinity
	eventually grep -qx sleep "/proc/$!/comm"
}

# on_path NAME WORD...: makes NAME a program that runs those words and its arguments, in the
# caller's directory. Unlike a function it keeps its process id, so it suits "background".
on_path() {
	local program=$NETWORK_DIR/bin/$1

	shift
	# shellcheck disable=SC2016
	printf '#!/bin/bash\nexec %s env -C "$PWD" -- "$@"\n' "${*@Q}" >"$program"
	chmod +x "$program"
}

# Makes a network that has only loopback, and three programs:
#   in_network COMMAND...     runs it there, as the same ordinary user
#   network_admin COMMAND...  runs it there with the right to configure the network
#   session ...               is "in_network session ..." from now on
# There, /etc/NAME is $NETWORK_DIR/NAME for resolv.conf, hosts, nsswitch.conf and passwd.
private_network() {
	local enter=(nsenter --preserve-credentials --user) admin name

	NETWORK_DIR=$BATS_TEST_TMPDIR/network
	mkdir -p "$NETWORK_DIR/bin"
	printf '#!/bin/bash\nexec %q %q "$@"\n' "$NETWORK_DIR/bin/in_network" \
		"$(command -v session)" >"$NETWORK_DIR/bin/session"
	chmod +x "$NETWORK_DIR/bin/session"
	PATH=$NETWORK_DIR/bin:$PATH

	hold_namespaces unshare --map-root-user --net --mount
	admin=("${enter[@]}" --net --mount --target "$!")
	on_path network_admin "${admin[@]}"
	hold_namespaces network_admin unshare --map-user="$(id -u)" --map-group="$(id -g)"
	on_path in_network "${admin[@]}" "${enter[@]}" --target "$!"

	echo 'nameserver 127.0.0.1' >"$NETWORK_DIR/resolv.conf"
	printf '%s localhost\n' 127.0.0.1 ::1 >"$NETWORK_DIR/hosts"
	printf '%s: files\n' passwd group >"$NETWORK_DIR/nsswitch.conf"
	echo 'hosts: files dns' >>"$NETWORK_DIR/nsswitch.conf"
	echo "tester:x:$(id -u):$(id -g)::$HOME:/bin/sh" >"$NETWORK_DIR/passwd"
	for name in resolv.conf hosts nsswitch.conf passwd; do
		network_admin mount --bind "$NETWORK_DIR/$name" "/etc/$name"
	done
	network_admin ip link set lo up
}
