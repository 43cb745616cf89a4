#!/usr/bin/env bats
# The manual, the help and the README say what the program does.

load ../lib/common

TOP=$BATS_TEST_DIRNAME/../..

commands() {
	session --help | sed -n 's/^  \([a-z]\+\)  .*/\1/p' | sort
}

options() {
	grep -oE -- '(^|[][ *])--[a-z][a-z-]*' | tr -d '][ *' | grep -vx -- --help | sort -u
}

# The part of session(1) about one command.
section() {
	sed -n "/^## session $1\( \|\$\)/,/^#/{ /^## session $1\( \|\$\)/p; /^#/!p; }" "$TOP/man/session.1.scd"
}

@test "the manual has every command, and no other" {
	same "$(sed -n 's/^## session \([a-z]\+\).*/\1/p' "$TOP/man/session.1.scd" | sort)" "$(commands)"
}

@test "the manual has every option under its command, and no option that none has" {
	for command in $(commands); do
		documented=$(section "$command" | options || true)
		[ "$command" != trace ] || documented=$(section run | options)
		same "$(comm -23 <(session "$command" --help | options) <(echo "$documented"))" ''
	done
	known=$(for command in $(commands); do session "$command" --help; done | options)
	same "$(sed '/^```/,/^```/d; s/\*\(git\|claude\) [^*]*\*//g' "$TOP/man/session.1.scd" | options | comm -23 - <(echo "$known"))" --version
}

@test "every page builds, and renders without a warning" {
	for page in "$TOP"/man/*.scd; do
		scdoc <"$page" >built
		same "$(MANWIDTH=100 man --warnings -l built 2>&1 >/dev/null)" ''
	done
}

@test "the tests that the security page names exist" {
	names=$(grep -oE '[a-z/-]+\.(bats|c)\b' "$TOP/man/session-security.7.scd" | sort -u)
	[ -n "$names" ]
	for name in $names; do
		[ -e "$TOP/tests/$name" ]
	done
}

@test "the README shows what the demo prints" {
	same "$(sed -n '/^```console$/,/^```$/{ /^```/!p; }' "$TOP/README.md")" \
		"$("$TOP/tests/demo" "$(command -v session)" | sed '1d; s/ *$//')"
}

@test "the README's commands run" {
	mkdir "$HOME/bin"
	printf '#!/bin/sh\necho work >"$SESSION_NAME.txt"\n' | tee "$HOME/bin/claude" >"$HOME/bin/codex"
	chmod +x "$HOME"/bin/*
	echo 'test: ; true' >Makefile
	git_project
	sed -n '/^```sh$/,/^```$/{ /^session /p; }' "$TOP/README.md" >"$HOME/examples"
	(($(wc -l <"$HOME/examples") > 5))
	PATH=$HOME/bin:$PATH sh -ex "$HOME/examples"
	same "$(echo ./*.txt) $(session list)" './docs.txt ./fix.txt '
}

@test "the guide for developers names only files and functions that exist" {
	guide=$TOP/man/session-design.7.scd
	files=$(grep -oE '_(src|tests)/[a-z/.-]+_' "$guide" | tr -d _ | sort -u)
	functions=$(grep -oE '\*[A-Za-z_]+\*\(\)' "$guide" | tr -d '*()' | sort -u)
	[ -n "$files" ]
	[ -n "$functions" ]
	same "$(for file in $files; do [ -e "$TOP/$file" ] || echo "$file"; done)" ''
	same "$(for name in $functions; do grep -rq "\b$name \?(" "$TOP/src" || echo "$name"; done)" ''
}

@test "the guide for developers lists the modules in the order of their includes" {
	same "$(sed -n '/^## Modules/,/^## The/s/^|  //p' "$TOP/man/session-design.7.scd" | xargs)" \
		"$(sed -n "s/^modules='\(.*\)'/\1/p" "$TOP/tests/check-includes")"
}
