#!/usr/bin/env bats
# What a real agent writes in an ordinary turn is no reason to keep its session.

load agents

# leaves_nothing COMMAND...: a first turn, and one in a home that has the first one's records.
leaves_nothing() {
	for turn in first second; do
		session run -n s -- "$@" "run <<echo $turn >>notes>>"
		same "$(session status --porcelain s | grep '^Ao' || true)" ''
		session commit s
		same "$(tail -1 notes)$(session list)" "$turn"
	done
}

@test "Claude Code" {
	start_provider
	leaves_nothing "${CLAUDE[@]}"
}

@test "Codex" {
	use_codex
	leaves_nothing "${CODEX[@]}"
}

@test "Gemini CLI" {
	use_gemini
	leaves_nothing "${GEMINI[@]}"
}
