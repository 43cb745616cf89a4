# shellcheck shell=bash
# For tests of settings and of what the user has in their home.

# put PATH LINE...: writes a file, and makes its directory.
put() {
	mkdir -p "$(dirname "$1")"
	printf '%s\n' "${@:2}" >"$1"
}

# program PATH SCRIPT
program() {
	put "$1" '#!/bin/sh' "$2"
	chmod +x "$1"
}

# user_settings LINE...
user_settings() {
	put ~/.config/session/config.ini "$@"
}

# in_session [FLAG...] SCRIPT: runs a shell script in a session that is then removed.
in_session() {
	session run --rm "${@:1:$#-1}" -- sh -ec "${!#}"
}
