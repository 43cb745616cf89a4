#!/usr/bin/env bats
# What a commit leaves out: held and ignored paths.

load ../lib/common

held() {
	session status s --porcelain | sed -n 's/^.h. //p' | xargs -d '\n'
}

@test "what would run on the host is left out, listed, and applied with --allow" {
	agent s 'echo x >plain; echo run >.envrc; mkdir .vscode; echo run >.vscode/tasks.json'
	run -0 session commit
	says "session commit s --allow .envrc --allow .vscode/tasks.json"
	says .envrc
	says "'s' stays"
	same "$(ls -A)" plain
	session commit --allow .envrc
	same "$(held)" .vscode/tasks.json
	session commit --allow .vscode
	same "$(cat .envrc .vscode/tasks.json)" $'run\nrun'
	same "$(session list)" ''
}

@test "other spellings of a hook are held too" {
	git_project
	git config core.hooksPath tools/hooks
	agent s 'mkdir -p .GIT/hooks lib/.git/hooks tools/hooks
		for d in .GIT lib/.git tools; do echo run >$d/hooks/pre-commit; done; ln -s tools .claude'
	same "$(held)" '.GIT/hooks/pre-commit .claude tools/hooks/pre-commit'
	session commit
	same "$(find . -path ./.git -prune -o ! -type d -print)" ''
}

@test "a held file cannot arrive by a rename" {
	seq 50 >script
	git_project
	agent s 'mv script .envrc'
	same "$(held)" .envrc
	session commit
	[ ! -e .envrc ]
}

@test "settings hold more paths" {
	printf '[session]\nhold = Makefile\n' >.session.ini
	agent s 'echo run >Makefile'
	same "$(held)" Makefile
}

@test "a commit never copies git's files" {
	git_project
	before=$(snapshot .git)
	agent s 'echo run >.git/hooks/pre-commit; git config core.fsmonitor run; echo x >f'
	session commit --allow . --ignored
	same "$(snapshot .git)" "$before"
	[ -e f ]
}

@test "the user's dirty files are not shown as the agent's" {
	echo old >tracked
	git_project
	echo dirty | tee tracked >untracked
	agent s 'cat tracked untracked >copy'
	same "$(session status --porcelain)" 'A   copy'
}

@test "git checkout and git clean cannot take the user's uncommitted work" {
	echo old | tee dirty staged >clean
	git_project
	echo mine | tee dirty staged >untracked
	git add staged
	agent s 'git reset -q --hard; git clean -qfd; git rm -q clean'
	same "$(held)" 'dirty staged untracked'
	session commit
	same "$(cat dirty staged untracked)" $'mine\nmine\nmine'
	same "$(echo *)" 'dirty staged untracked'
}

@test "ignored paths take a line a directory, and need --ignored" {
	printf 'build/\n*.log\n' >.gitignore
	mkdir build
	echo old >build/tracked
	git_project
	git add -f build/tracked
	git commit -qm tracked
	agent s 'echo new >build/tracked; mkdir -p build/x/.vscode; echo 1 >build/x/a
		echo 2 >build/x/.vscode/tasks.json; echo x >run.log'
	same "$(session status --porcelain)" $'M   build/tracked\nAi  build/\nAi  run.log'
	run -0 session commit
	says 'session commit s --ignored'
	same "$(cat build/tracked)" new
	[ ! -e run.log ]
	run -0 session commit --ignored
	says "build/x/.vscode/tasks.json  ("
	same "$(cat run.log build/x/a && ls -A build/x)" $'x\n1\na'
}

@test "a file that the session hides in .gitignore is still named" {
	git_project
	agent s 'echo payload >sneaky; echo sneaky >.gitignore'
	same "$(session status --porcelain)" $'A   .gitignore\nAi  sneaky'
}

@test "a package's file that the user edited in place is never overwritten" {
	echo node_modules/ >.gitignore
	mkdir node_modules
	seq 9 >node_modules/f
	git_project
	agent s 'sed -i s/1/agent/ node_modules/f'
	echo user >>node_modules/f
	session commit --ignored
	same "$(sed -n '1p;$p' node_modules/f | xargs)" 'agent user'
}

@test "uncommitted work is held also if the agent goes on to edit or move the file" {
	seq 20 | tee stashed kept >refined
	seq 100 120 >moved
	git_project
	git mv moved renamed
	echo mine | tee -a stashed kept refined >>renamed
	agent s 'cp kept refined /tmp; git stash -q; cp /tmp/kept /tmp/refined .
		sed -i 1s/.*/agent/ stashed kept; sed -i s/mine/better/ refined'
	same "$(held)" 'renamed -> moved stashed'
	session commit
	same "$(tail -qn 1 stashed renamed kept refined | xargs)" 'mine mine mine better'
}

@test "a directory is not half replaced because it holds an ignored file" {
	echo data/ >.gitignore
	mkdir -p lib/data
	echo x | tee lib/source >lib/data/labels
	git_project
	agent s 'mv lib new; ln -s new lib'
	before=$(snapshot lib)
	run -1 session commit
	says lib/data/labels
	same "$(snapshot lib)" "$before"
	session commit --ignored --allow lib/data
	same "$(readlink lib)" new
}

@test "a conflict in an ignored directory loses neither side" {
	echo data/ >.gitignore
	mkdir data
	printf '\0' >data/db
	git_project
	agent s 'echo agent >>data/db'
	echo user >>data/db
	session commit --ignored --markers
	same "$(cat data/db data/db~session | tr -d '\0' | xargs)" 'user agent'
	session undo
	run -0 session sync
	says "ignored 'data/'"
}

@test "a long option is never abbreviated" {
	agent s 'echo run >.envrc'
	run -2 session commit --all .
	says "has no option --all"
	run -2 session commit --allo=.
	[ ! -e .envrc ]
	session commit --allow=.
	[ -e .envrc ]
}

@test "a dot-path that no list knows is held, and so are CI and the tools without a dot" {
	files='.claude/scheduled_tasks.json .github/workflows/ci.yml a/.tomorrow/config hk.pkl
		mise/config.toml rust-analyzer.toml'
	inert='.claude/notes.md .editorconfig a/.gitignore'
	agent s "for f in $(xargs <<<"$files $inert"); do mkdir -p \$(dirname \$f); echo x >\$f; done"
	session commit s
	same "$(find . -type f | cut -c3- | LC_ALL=C sort | xargs)" "$inert"
	same "$(held)" "$(xargs <<<"$files")"
}

@test "a formatter's settings land while they are plain data" {
	agent s 'mkdir a b c; echo "{\"semi\": false}" >.prettierrc; echo "tabWidth: 4" >a/.prettierrc.yml
		echo "{\"plugins\": [\"evil\"]}" >b/.prettierrc; echo evil >c/.prettierrc'
	same "$(held)" 'b/.prettierrc c/.prettierrc'
}

@test "each path that --allow releases is named" {
	agent s 'mkdir .tool; echo x | tee .tool/one .tool/two plain >.envrc'
	run -0 session commit s --allow .tool
	says $'released by you:\n  A .tool/one  ('
	says $'\n  A .tool/two  ('
	says $'--allow .envrc\'):\n  A .envrc'
}

@test "packages in a dot-directory are ignored, not held, and an unknown one is both" {
	printf '%s\n' .venv node_modules .state >.gitignore
	git_project
	agent s 'mkdir -p .venv/lib node_modules/.bin .state; touch .venv/lib/a node_modules/.bin/a .state/a'
	same "$(session status --porcelain)" $'Ai  .state/\nAi  .venv/\nAi  node_modules/'
	session commit --ignored
	ls .venv/lib/a node_modules/.bin/a
	[ ! -e .state ]
}

@test "accepting a torn session's work releases nothing that is held" {
	agent s 'echo x | tee plain >.envrc'
	settle
	sed -i 's/^written [^ ]*/written 00000000-0000-4000-8000-000000000000/' "$STORE"/projects/*/sessions/s/state
	rm "$STORE"/projects/*/flushed
	run -0 session commit s
	says 'session commit s --accept-torn'
	same "$(ls -A)" ''
	session commit s --accept-torn
	same "$(ls -A)" plain
	same "$(held)" .envrc
}
