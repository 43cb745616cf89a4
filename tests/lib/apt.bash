# shellcheck shell=bash
# A Debian repository in the test's own network, which is the only source that the host's apt has
# there. Needs common.bash and network.bash.

REPOSITORY=$BATS_FILE_TMPDIR/repository
HOST_APT=$BATS_FILE_TMPDIR/apt
BASES=$BATS_FILE_TMPDIR/systems

# package NAME VERSION [CONTROL-LINE...]: builds it from the files that SCRIPT, on the standard
# input, makes in its directory.
package() {
	local dir=$BATS_FILE_TMPDIR/$1-$2

	mkdir -p "$dir"/{DEBIAN,usr/bin} "$REPOSITORY"
	(cd "$dir" && bash -e)
	printf '%s\n' "Package: $1" "Version: $2" 'Architecture: all' 'Description: for a test' \
		'Maintainer: Tester <tester@example.com>' "${@:3}" >"$dir/DEBIAN/control"
	chmod -R go+rX "$dir"
	dpkg-deb -Znone --root-owner-group -b "$dir" "$REPOSITORY/$1_$2.deb" >/dev/null
}

# script PATH TEXT
script() {
	printf '#!/bin/sh -e\n%s\n' "$2" >"$1"
	chmod 755 "$1"
}

publish_repository() {
	local file

	for file in "$REPOSITORY"/*.deb; do
		dpkg-deb -f "$file"
		printf 'Filename: %s\nSize: %s\nSHA256: %s\n\n' "${file##*/}" "$(stat -Lc %s "$file")" \
			"$(sha256sum <"$file" | cut -d' ' -f1)"
	done >"$REPOSITORY/Packages"
	mkdir -p "$HOST_APT"/{apt.conf,sources.list,preferences}.d
	echo 'deb [trusted=yes] http://mirror.test:8112 ./' >"$HOST_APT/sources.list"
}

# A system base has thousands of directories, so the tests of a file share theirs, in memory.
share_system_bases() {
	[ -e "$BASES" ] || ln -s "$(mktemp -d /dev/shm/session-test.XXXXXX)" "$BASES"
	mkdir -p "$STORE"
	cp -P "$BASES" "$STORE/systems"
}

teardown_file() {
	[ ! -e "$BASES" ] || rm -r "$(readlink "$BASES")"
}

# From now on, "session" runs on a host that has that repository.
debian_host() {
	[ -e /etc/debian_version ] || skip "needs Debian or Ubuntu"
	share_system_bases
	private_network
	awk -F: '$3 < 1000' /etc/passwd >>"$NETWORK_DIR/passwd"
	network_admin mount --bind "$HOST_APT" /etc/apt
	network_admin ip address add 10.8.0.1 dev lo
	echo '10.8.0.1 mirror.test' >>"$NETWORK_DIR/hosts"
}

serve_repository() {
	background in_network python3 -m http.server -b 10.8.0.1 -d "$REPOSITORY" 8112 \
		2>"$BATS_TEST_TMPDIR/mirror.log"
	eventually in_network curl -sf -o /dev/null http://mirror.test:8112/
}

# with_apt NAME SCRIPT: runs a shell script in that session, which may reach the repository.
with_apt() {
	session run -n "$1" --net allow --allow-host @apt -- sh -ec "$2"
}
