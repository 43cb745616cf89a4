#!/usr/bin/env bats
# Every other command that writes is killed, and meets a full disk, at each of its operations.

load ../lib/common
load ../lib/faults
load ../lib/forge

scene() {
	mkdir dir
	seq 9 >dir/merged
	echo base >deleted
	git_project
	agent s 'sed -i s/1/agent/ dir/merged; rm deleted; echo precious >added'
	session checkpoint s early
	agent s 'echo later >>added'
	WORK=$(session diff s)
}

work_is_whole() {
	same "$(session diff s)" "$WORK"
	same "$(agent s 'cat added; git status --short' | xargs)" 'precious later D deleted M dir/merged ?? added'
	nothing_left
}

both() {
	sweep kill "$@"
	sweep full "$@"
}

edit_project() {
	echo $((++EDITS)) >dir/moving
}

new_session_is_right() {
	same "$(session run --rm -- sh -c 'cat dir/moving; git status --short')" "$(cat dir/moving; git status --short)"
	same "$(session diff s)" "$WORK"
	nothing_left
}

forget_bases() {
	edit_project
	rm -rf "$STORE"/projects/*/bases
}

@test "a first freeze" {
	echo x >first
	mkdir dir
	agent s 'echo precious >added'
	WORK=$(session diff s)
	check() {
		same "$(session run --rm -- cat first dir/moving)" "$(cat first dir/moving)"
		same "$(session diff s)" "$WORK"
		nothing_left
	}
	both forget_bases check session run --rm -- true
}

@test "a later freeze, with its folds and git's seed" {
	scene
	both edit_project new_session_is_right session run --rm -- true
}

@test "a start from a commit" {
	scene
	git branch old
	git rm -q deleted
	git commit -qm delete
	check() {
		same "$(session run --rm --from old -- sh -c 'cat deleted; ls dir; git status --short')" $'base\nmerged'
		work_is_whole
	}
	SESSION_TEST_STRIDE=${SESSION_TEST_STRIDE:-23} both edit_project check session run --rm --from old -- true
}

@test "a pull request, which the same command then completes" {
	scene
	with_remote
	mock_forge gh https://github.example/team/project/pull/1
	more() {
		agent s 'echo more >>count'
		WORK=$(session status s --porcelain)
	}
	check() {
		# The kill reaches this remote's git too, as it would not reach a server's.
		rm -f "$REMOTE"/{HEAD,refs/heads/s}.lock
		session pr s
		same "$(git -C "$REMOTE" show s:count)" "$(agent s 'cat count')"
		same "$(session status s --porcelain)" "$WORK"
		nothing_left
	}
	SESSION_TEST_STRIDE=${SESSION_TEST_STRIDE:-97} sweep kill more check session pr s
}

@test "a commit with a test, which lands whole or not at all, and only if it passes" {
	scene
	no_test_is_left() { ! session list | grep test-of; }
	check() {
		eventually no_test_is_left
		if [ -e added ]; then
			same "$(head -1 dir/merged) $(echo *)" 'agent added dir'
			session undo
		fi
		same "$(git status --short)" ''
		work_is_whole
	}
	never() {
		[ ! -e added ]
		check
	}
	SESSION_TEST_STRIDE=${SESSION_TEST_STRIDE:-41} both true check session commit s --test 'grep -q agent dir/merged'
	SESSION_TEST_STRIDE=${SESSION_TEST_STRIDE:-41} sweep full true never session commit s --test false
}

@test "a resumed run" {
	scene
	both true work_is_whole session run -n s -- true
}

@test "a checkpoint" {
	scene
	write() { agent s 'touch added'; }
	both write work_is_whole session checkpoint s
}

@test "a fork" {
	scene
	drop() { ! session status copy &>/dev/null || session discard --purge copy; }
	check() {
		work_is_whole
		! session status copy &>/dev/null || same "$(session diff copy)" "$WORK"
	}
	both drop check session fork s copy
}

@test "a rollback" {
	scene
	check() {
		[ "$(session diff s)" = "$WORK" ] || session rollback s before-rollback
		work_is_whole
	}
	both true check session rollback s early
}

@test "a discard, whole and in part" {
	scene
	check() {
		[ "$(session diff s)" = "$WORK" ] || session undo
		work_is_whole
	}
	both true check session discard s
	both true check session discard s -- added
}

@test "gc" {
	scene
	litter() {
		edit_project
		agent other 'echo x >f'
		settle
		# Without the background work, which would leave gc nothing to do.
		FAULT_BACKGROUND=1 fault kill 1 -- session discard --purge other
	}
	both litter work_is_whole session gc
}

@test "the work in the background" {
	scene
	other() { agent other 'echo x >f'; }
	FAULT_BACKGROUND=1 sweep kill other work_is_whole session discard --purge other
}
