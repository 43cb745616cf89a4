#!/usr/bin/env bats

load agents

# Each agent makes two commits. The even ones sweep up the user's dirty files with "git add -A".
start_agents() {
	local add n

	for n in {1..8}; do
		add=$( ((n % 2)) && echo "agent$n" || echo -A)
		session run -d -n "a$n" -- "${CLAUDE[@]}" "run <<for step in 1 2; do
			echo \$step >>agent$n && git add $add && git commit -qm agent$n-\$step; done>>"
	done
}

work_in_parallel() {
	start_provider
	echo dirty >>notes
	echo untracked >scratch
	start_agents
	echo user >user
	git add user
	git commit -qm user
	session wait a{1..8}
}

everything_landed() {
	same "$(git log --format=%s | sort)" "$(printf '%s\n' agent{1..8}-{1,2} start user)"
	same "$(git rev-list --merges HEAD)" ''
	git fsck --strict --no-dangling
	same "$(cat notes scratch user agent{1..8})" \
		"$(printf '%s\n' one dirty untracked user && printf '1\n2\n%.0s' {1..8})"
	same "$(git status --porcelain)" ''
	same "$(find ~/.claude/projects -name '*.jsonl' | wc -l)" 8
}

@test "eight agents' commits land one after another, in any order" {
	work_in_parallel
	for n in 5 2 8 1 4 7 3 6; do
		session commit "a$n"
	done
	everything_landed
}

@test "eight agents' commits land all at once" {
	work_in_parallel
	for n in {1..8}; do
		background session commit "a$n"
		commits+=($!)
	done
	for pid in "${commits[@]}"; do
		wait "$pid"
	done
	everything_landed
}
