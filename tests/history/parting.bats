#!/usr/bin/env bats
# A branch never gets a line that only the user wrote. SESSION_TEST_STORIES asks for more stories.

load ../lib/common

@test "in random stories, the branch has what the diff showed and no line of the user's" {
	local seed seeds=${SESSION_TEST_STORIES:-8} landed=0 outcome

	for ((seed = 1; seed <= seeds; seed++)); do
		mkdir "$HOME/story-$seed"
		cd "$HOME/story-$seed"
		echo "seed $seed"
		outcome=$(python3 "$BATS_TEST_DIRNAME/../lib/parting.py" "$seed")
		[ "$outcome" = stopped ] || landed=$((landed + 1))
	done
	echo "# $landed of $seeds landed" >&3
	((landed * 2 > seeds))
}
