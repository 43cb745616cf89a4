#!/usr/bin/env bats
# Files that an agent writes where no commit reaches.
# shellcheck disable=SC2016,SC2088

load ../lib/common

# outside [NAME]: the paths that "status" lists as outside the project.
outside() {
	session status --porcelain "$@" | sed -n 's/^Ao  //p'
}

# Runs the "session cp" in the output of the last "run", as it is printed.
follow_hint() {
	[[ $output =~ fetch\ with\ \'(session\ cp\ [^$'\n']*)\'\): ]]
	eval "${BASH_REMATCH[1]}"
}

@test "a report in the home keeps the session, is named, and can be fetched" {
	run -0 session run -- sh -c 'echo findings >~/report.md; mkdir ../other; echo x >../other/x'
	says '2 files outside the project'
	says 'A ~/other/x'
	says 'A ~/report.md'
	lacks 'session commit'
	follow_hint
	same "$(cat x)" x
	same "$(outside)" '~/report.md'

	run -0 session status
	follow_hint
	same "$(cat report.md)" findings
	run -0 session commit
	same "$(session list)" ''
	[ ! -e ~/report.md ]
}

@test "a commit lands the rest, and the session stays for what is outside" {
	agent s 'echo a >a; echo findings >~/report.md'
	run -0 session commit s
	says 'A ~/report.md'
	says 'stays, since it has files outside the project'
	same "$(cat a)" a
	follow_hint
	same "$(cat report.md)" findings
}

@test "scripts get the files as porcelain and as JSON" {
	agent s 'echo 1 >"$HOME/odd
name"; mkdir ~/many; for i in 1 2 3 4 5 6 7; do echo $i >~/many/$i; done'
	same "$(session status --porcelain)" $'Ao  ~/many/\nAo  "~/odd\\nname"'
	same "$(session status -z | tr '\0' '|')" $'Ao  ~/many/|Ao  ~/odd\nname|'
	same "$(session status --json | jq -c '.changes[] | [.path, .class, .added, .new_mode]')" \
		$'["~/many/","outside",7,null]\n["~/odd\\nname","outside",1,"100644"]'
}

@test "a large directory takes one line, and many loose files do not flood the screen" {
	agent s 'mkdir -p ~/.config/tool/data; cd ~/.config/tool/data; seq 300 | xargs touch
		cd; seq 100 | xargs touch'
	run -0 session status
	says '400 files outside the project'
	says 'A ~/.config/tool/data/  (300 files)'
	says 'and 81 more'
	same "$(outside | wc -l)" 101
}

@test "the hint works for odd names, and never replaces a file or lands a held one" {
	echo mine >README.md
	for name in README.md .envrc mise.toml "it's a \$name" $'new\nline' -f; do
		run -0 session run -n s -- sh -c 'echo "agent" >"$HOME/$1"' - "$name"
		follow_hint
		same "$(outside)" ''
	done
	same "$(cat README.md)" mine
	[ ! -e .envrc ]
	[ ! -e mise.toml ]
	same "$(cat from-s-{1,2,3} "it's a \$name" $'new\nline' ./-f | uniq -c | xargs)" '6 agent'
}

@test "caches, histories, mount points and untouched dotfiles keep no session" {
	echo 'alias l=ls' >~/.bashrc
	mkdir ~/data
	echo shown | tee ~/data/file >~/file
	run -0 session run --ro ~/data/file --ro ~/file -- sh -ec 'cd; test -s .bashrc
		mkdir -p .cache/tool .npm/_logs .cargo/registry/src/crate empty
		echo x | tee .bash_history .cache/tool/x .npm/_logs/x .cargo/registry/src/crate/x /tmp/x >/dev/null'
	same "$output$(session list)" ''
}

@test "nor does what a later run is given" {
	agent s true
	mkdir ~/.codex ~/.claude ~/dotfiles
	printf '%s\n' '[mcp_servers.a.env]' 'DB = "hunter2"' >~/dotfiles/codex.toml
	ln -s ~/dotfiles/codex.toml ~/.codex/config.toml
	echo '{"theme": "dark", "env": {"DB": "hunter2"}}' | tee ~/.claude.json >~/.claude/settings.json
	agent s 'test -s ~/.codex/config.toml'
	session run -n s --profile codex -- true
	session run -n s --profile claude -- true
	same "$(session status --porcelain)" ''
}

@test "a dotfile that the agent changed is its work" {
	echo 'alias l=ls' >~/.bashrc
	agent s 'echo "alias g=git" >>~/.bashrc'
	same "$(outside)" '~/.bashrc'
}

@test "unknown files in an agent's state and in a cache are named" {
	mkdir -p ~/.claude ~/.m2/repository
	touch pom.xml
	agent s 'cd ~/.claude; mkdir shell-snapshots; echo x >shell-snapshots/x; echo mine >notes.txt
		cd ~/.m2/repository; mkdir org; echo x >org/x.jar; echo too >findings.txt'
	same "$(outside)" $'~/.claude/notes.txt\n~/.m2/repository/findings.txt'
	session cp s:~/.claude/notes.txt s:~/.m2/repository/findings.txt .
	same "$(cat notes.txt findings.txt)$(outside)" $'mine\ntoo'
}

@test "beside a project that is not in the home, nothing vanishes either" {
	mkdir -p "$BATS_TEST_TMPDIR/work/app"
	cd "$BATS_TEST_TMPDIR/work/app"
	run -0 session run -- true
	same "$output$(session list)" ''

	run -0 session run -- sh -ec 'mkdir ../other; echo x >../other/x'
	says "A $BATS_TEST_TMPDIR/work/other/x"
	follow_hint
	same "$(cat x)" x
	[ ! -e ../other ]
}

@test "a fetched file counts again once the agent changes it" {
	agent s 'echo one >~/report.md'
	session cp s:~/report.md .
	session checkpoint s
	session fork s twin
	same "$(outside s)$(outside twin)" ''
	agent s 'echo two >>~/report.md'
	same "$(outside s)" '~/report.md'
}

@test "discarding a path drops it, and undo brings it back" {
	agent s 'mkdir -p ~/out ~/.config/tool; echo a >~/out/a; echo b >~/b; echo c >~/.config/tool/c'
	session discard s -- ~/out ~/b
	same "$(outside)" '~/.config/tool/c'
	session exec s sh -ec 'test ! -e ~/out; test ! -e ~/b; test -s ~/.gitconfig'
	session undo
	same "$(outside)" $'~/.config/tool/c\n~/b\n~/out/a'

	session discard s -- ~
	session exec s test -s ~/.gitconfig
	session commit s
	same "$(session list)" ''
}

@test "--rm and discard say what goes with the session, which undo brings back" {
	run -0 session run --rm -- sh -c 'echo findings >~/report.md'
	says '1 file outside the project goes with'
	says 'A ~/report.md'
	session undo
	run -0 session discard
	says 'A ~/report.md'
	session undo
	session cp :~/report.md .
	same "$(cat report.md)" findings
}

@test "a worktree beside the project is the history's, and what lies next to it is not" {
	git_project
	agent s 'git worktree add -q ../trees/wt; echo a | tee ../trees/wt/a >../trees/notes'
	same "$(outside)" '~/trees/notes'
}

@test "a hook or a note in git's directory is named, and git's own files are not" {
	git_project
	agent s 'git commit -q --allow-empty -m work; git gc -q; git stash list; git fetch -q . main:copy
		touch .git/hooks/*; echo draft >.git/pr.md; echo make >.git/hooks/pre-push'
	same "$(outside)" $'~/project/.git/hooks/pre-push\n~/project/.git/pr.md'
	session cp s:.git/pr.md ~
	session discard s -- .git/hooks
	session commit s
	same "$(cat ~/pr.md) $(git log -1 --format=%s)$(session list)" 'draft work'
	[ ! -e .git/hooks/pre-push ]
}

@test "a home that is a symlink is still ~" {
	ln -s "$HOME" "$BATS_TEST_TMPDIR/link"
	HOME=$BATS_TEST_TMPDIR/link
	agent s 'echo a >~/a; echo b >~/b; echo c >~/c'
	same "$(outside)" $'~/a\n~/b\n~/c'
	session cp s:~/a "s:$HOME/b" .
	session discard s -- ~/c
	same "$(cat a b)$(outside)" $'a\nb'
}

@test "a home that cannot be listed keeps the session, and hides nothing of the project" {
	agent s 'echo a >a; cd; mkdir -p "$(yes d | head -1001 | tr "\n" /)"'
	run -0 session status s
	says 'directories deep'
	says 'A a'
	run -0 session commit s
	says 'stays'
}

@test "a direct session keeps what is outside too" {
	run -0 session run --direct -- sh -c 'echo a >a; echo findings >~/report.md'
	follow_hint
	same "$(cat a report.md)" $'a\nfindings'
}
