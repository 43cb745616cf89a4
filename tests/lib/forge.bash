# shellcheck shell=bash
# A remote to push to, and the programs of forges. Needs common.bash.

# make_remote URL: a bare repository at $REMOTE, which git knows by that URL.
make_remote() {
	REMOTE=$HOME/remote.git
	git init -q --bare "$REMOTE"
	git config --global "url.$REMOTE.insteadOf" "$1"
}

# with_remote [URL]: makes that the project's "origin".
# shellcheck disable=SC2120
with_remote() {
	local url=${1:-https://github.example/team/project.git}

	make_remote "$url"
	git remote add origin "$url"
	git push -qu origin HEAD
}

# mock_forge PROGRAM URL: it opens one request, and writes its arguments to ~/PROGRAM.log, a line each.
mock_forge() {
	mkdir -p "$HOME/forge"
	cat >"$HOME/forge/$1" <<-EOF
		#!/bin/sh
		printf '%s\n' "\$@" >>"$HOME/$1.log"
		git status >/dev/null
		[ ! -e "$HOME/logged-out" ] || { echo 'not logged in' >&2; exit 4; }
		case \$2 in
		create) touch "$HOME/opened"; echo $2 ;;
		list) if [ -e "$HOME/opened" ]; then echo '[{"url":"$2"}]'; else echo '[]'; fi ;;
		esac
	EOF
	chmod +x "$HOME/forge/$1"
	PATH=$HOME/forge:$PATH
}
