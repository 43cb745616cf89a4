#!/usr/bin/env bats
# Random commands from several processes at once, against a model.

load ../lib/common

@test "four workers agree with the model" {
	for seed in ${SESSION_TEST_SEEDS:-1 2}; do
		mkdir "$HOME/$seed" && cd "$HOME/$seed"
		python3 "$BATS_TEST_DIRNAME/../lib/model.py" "$seed" 80
	done
}
