#!/usr/bin/env bats
# The commands of session-tutorial(7) work, and print what the page shows.

load ../lib/common
load ../lib/forge

# A shell script plays the agent. Without a task it logs in, and every task needs that login.
install_agent() {
	mkdir "$HOME/bin"
	cat >"$HOME/bin/claude" <<-'END'
		#!/bin/sh -e
		login=$CLAUDE_SECURESTORAGE_CONFIG_DIR/.credentials.json
		[ $# != 0 ] || echo '{"claudeAiOauth": {"accessToken": "made-up"}}' >"$login"
		[ -s "$login" ]
		case ${3-} in
		'') ;;
		'Use port 8080'*) sed -i s/80/8080/ app.conf && echo 'export PORT=8080' >.envrc ;;
		'Use the dark theme') sed -i s/light/dark/ app.conf ;;
		'Resolve the conflict'*) sed -i '/^<<<<<<</,/^>>>>>>>/c theme = dark' app.conf ;;
		'Write a README') echo '# Shop' >README.md ;;
		'Turn debug off') sed -i 's/debug = on/debug = off/' app.conf ;;
		'Add a timeout') echo "timeout = ${SESSION_NAME#try-}0" >>app.conf ;;
		*) exit 1 ;;
		esac
	END
	chmod +x "$HOME/bin/claude"
	PATH=$HOME/bin:$PATH
}

# Every line of the page's examples: a command after "$ ", or a line of its output.
transcript() {
	sed -n '/^```$/,/^```$/{ /^```/!p; }' "$BATS_TEST_DIRNAME/../../man/session-tutorial.7.scd"
}

# follow COMMAND SHOWN: runs it in this shell, so that "cd" lasts, and compares its output. In SHOWN,
# "..." stands for any text. Hints count only if SHOWN has one. Only a "cannot" may fail.
follow() {
	local printed=$BATS_TEST_TMPDIR/printed status=0 expected_status=0 pattern

	echo "\$ $1"
	eval "$1" </dev/null &>"$printed" 3>&- || status=$?
	[[ $2 == *hint:* ]] || sed -i '/^hint: /d' "$printed"
	pattern=$(printf %s "$2" | sed 's/[][\\*?(]/\\&/g; s/\.\.\./*/g')
	# shellcheck disable=SC2053
	[[ $(<"$printed") == $pattern ]] || same "$(<"$printed")" "$2" || return
	[[ $2 != 'session: cannot'* ]] || expected_status=1
	same "$status" "$expected_status"
}

@test "a reader who follows the tutorial sees what it shows" {
	install_agent
	make_remote https://github.example/you/shop.git
	mock_forge gh https://github.example/you/shop/pull/1
	mapfile -t lines < <(transcript)
	command=true shown=
	for line in "${lines[@]}"; do
		if [[ $line == '$ '* ]]; then
			follow "$command" "$shown"
			command=${line#'$ '} shown=
		else
			shown+=${shown:+$'\n'}$line
		fi
	done
	follow "$command" "$shown"
	same "$(grep . "$HOME/shop/app.conf")" $'port = 8080\ntheme = dark\ndebug = on'
}

@test "a command that prints something else, or fails, is noticed" {
	follow 'echo one two' 'one ...'
	run -1 follow 'echo one two' 'two ...'
	run -1 follow false ''
}
