#!/usr/bin/env bats
# shellcheck disable=SC2016
# sudo in a session that root has started.

load ../lib/common
load ../lib/apt

@test "sudo installs a package, and shows none of root's private files" {
	[ -e /etc/debian_version ] || skip "needs Debian or Ubuntu"
	share_system_bases
	package greeter 1 <<<"$(declare -f script)
		script usr/bin/greeter 'echo hello'
		script DEBIAN/postinst 'useradd --system greeter; install -d -o greeter /var/lib/greeter'"
	mkdir -p ../{opt/closed,apt/keyrings,apt/sources.list.d}
	echo shown >../opt/open
	printf '%s\n' '-----BEGIN PGP PUBLIC KEY BLOCK-----' '' shown | tee ../apt/keyrings/{open,private}
	echo 'deb http://secretword ./' |
		tee -a ../opt/{private,closed/file} ../apt/sources.list.d/private.list
	echo secretword >>../apt/keyrings/private
	chmod go= ../opt/{private,closed} ../apt/*/private*
	on_host() {
		unshare -mn sh -ec 'mount --bind ../opt /opt; mount --bind ../apt /etc/apt; exec "$@"' - "$@"
	}

	same "$(on_host grep -rl secretword /opt /etc/apt | wc -l)" 4
	# Without that capability, as in a container, no mount can be idmapped.
	for bounds in -sys_boot -sys_admin; do
		run -0 on_host setpriv --bounding-set "$bounds" session run --rm --net none --ro "$REPOSITORY" -- sh -ec "
			sudo dpkg -i $REPOSITORY/greeter_1.deb >/dev/null; greeter; sudo stat -c %U /var/lib/greeter
			echo more | sudo tee -a /opt/open >/dev/null; cat /opt/open; tail -n 1 /etc/apt/keyrings/open
			sudo chmod -R a+rX /opt || true; sudo grep -rh secretword /opt /etc/apt || true"
		says $'hello\ngreeter\nshown\nmore\nshown'
		lacks secretword
	done
	same "$(cat ../opt/open)" shown
	[ ! -e /usr/bin/greeter ]
}
