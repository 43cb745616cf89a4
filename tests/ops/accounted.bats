#!/usr/bin/env bats
# Random writes to every place that a session can write to. None may disappear unnamed.

load ../lib/common

# accounted_for DIR: checks a project for each seed, below that directory.
accounted_for() {
	mkdir -p ~/.claude ~/.codex ~/.m2/repository
	for seed in ${SESSION_TEST_SEEDS:-1}; do
		mkdir -p "$1/$seed/app"
		cd "$1/$seed/app" || return
		touch pom.xml
		printf '%s\n' build/ __pycache__/ '*.log' >.gitignore
		git_project
		python3 "$BATS_TEST_DIRNAME/../lib/accounted.py" "$seed"
	done
}

@test "each write lands, is named or can be made again: a project in the home" {
	accounted_for "$HOME"
}

@test "each write lands, is named or can be made again: a project elsewhere" {
	accounted_for "$BATS_TEST_TMPDIR/work"
}
