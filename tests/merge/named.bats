#!/usr/bin/env bats
# shellcheck disable=SC2016
# What is held because the host's settings name it.

load ../lib/common
load ../lib/settings

# tamper PATH...: the agent adds a line to each, and to the file "plain", which is the control.
tamper() {
	agent s "for f in plain $*; do mkdir -p \"\$(dirname \"\$f\")\"; echo '# agent' >>\"\$f\"; done"
}

# landed: the files with that line, after a plain commit.
landed() {
	session commit s >&2
	grep -rl --exclude-dir=.git '# agent' . | cut -c3- | sort | xargs -d '\n'
}

@test "whatever git's config names, at any level, is held" {
	for name in clean textconv driver monitor hook pager ssh credential alias; do
		program "tools/$name" cat
	done
	put tools/convert.py pass
	git_project
	git config filter.nb.clean tools/clean
	git config --global diff.nb.textconv 'sh "$(git rev-parse --show-toplevel)"/tools/textconv'
	git config merge.nb.driver './tools/driver %O %A %B'
	git config core.fsmonitor "$PROJECT/tools/monitor"
	git config --global hook.lint.command 'cd tools && ./hook'
	git config --global pager.log 'exec ~/project/tools/pager'
	git config core.sshCommand 'env A=b tools/ssh -v'
	git config credential.helper '!tools/credential'
	put ~/included '[diff "x"]' 'command = python3 tools/convert.py' '[alias]' 'x = !tools/later'
	git config --global include.path ~/included
	tamper tools/{clean,textconv,driver,monitor,hook,pager,ssh,credential,convert.py,later,alias}
	same "$(landed)" 'plain tools/alias'
	run -0 session status s
	says "M tools/clean  (git's config names it)"
}

@test "the user's own git config counts in a project that is no repository" {
	program pager cat
	git config --global core.pager "$PROJECT/pager"
	tamper pager
	same "$(landed)" plain
}

@test "what a hook goes on to run is held: scripts, interpreters, modules and makefiles" {
	program 'my tools/lint' '. "$(dirname "$0")/common.sh"; make check; python3 scripts/check.py'
	put 'my tools/common.sh' 'node scripts/run' '# see docs/guide.sh'
	put scripts/check.py '#!/usr/bin/env python3' 'import json, helper' 'from lib import deep' 'open("README.md")'
	put lib/deep.py pass
	put scripts/run.js 'require("./library")'
	touch scripts/{helper.py,library.js,unrelated.py} Makefile README.md
	git_project
	program .git/hooks/pre-commit "'my tools/lint'"
	tamper "'my tools/lint'" "'my tools/common.sh'" Makefile docs/guide.sh lib/deep.py README.md \
		scripts/{check.py,helper.py,json.py,run.js,library.js,unrelated.py}
	same "$(landed)" 'README.md docs/guide.sh plain scripts/unrelated.py'
}

@test "what a held file of the project runs is held, and what it only lists is not" {
	mkdir -p web src scripts
	touch src/main.js scripts/{guard.sh,server.js,check} web/env
	put web/.envrc 'source env'
	put .claude/settings.json '{"permissions": {"allow": ["Bash(node src/main.js)"]},' \
		'"hooks": {"Stop": [{"hooks": [{"command": "\"$CLAUDE_PROJECT_DIR\"/scripts/guard.sh"}]}]}}'
	printf '{"mcpServers": {"files": {"command": "node",\r\n"args": ["scripts/server.js"]}}}\r\n' >.mcp.json
	put .pre-commit-config.yaml '- id: it' '  entry: scripts/check --all' '  exclude: src/main.js'
	tamper src/main.js scripts/{guard.sh,server.js,check} web/env
	same "$(landed)" 'plain src/main.js'
	run -0 session status s
	says 'M web/env  (web/.envrc names it)'
}

@test "what the agents' own settings name is held" {
	touch status.sh server.py notify other.sh
	put ~/.claude/settings.json '{"statusLine": {"command": "bash status.sh"}}'
	put ~/.claude.json "{\"history\": \"other.sh\", \"projects\": {\"$PROJECT\":" \
		'{"mcpServers": {"a": {"command": "python3", "args": ["server.py"]}}}}}'
	put ~/.codex/config.toml "notify = [\"$PROJECT/notify\"]"
	tamper status.sh server.py notify other.sh
	same "$(landed)" 'other.sh plain'
}

@test "a package.json that a hook reads is held for its commands, and not for its dependencies" {
	echo '{"scripts": {"lint": "true"}}' >package.json
	git_project
	program .git/hooks/pre-commit 'npm run lint'
	agent s 'echo "{\"scripts\": {\"lint\": \"true\"}, \"dependencies\": {\"a\": \"1\"}}" >package.json'
	same "$(session status s --porcelain)" 'M   package.json'
	agent s 'sed -i s/true/evil/ package.json'
	same "$(session status s --porcelain)" 'Mh  package.json'
	run -0 session run --direct -- sed -i s/true/evil/ package.json
	says "'package.json' has changed"
}

@test "every step of a held symlink's chain is held, also if it dangles or lies below the top" {
	mkdir -p env/dev sub shared scripts
	touch env/dev/rc shared/rc scripts/.keep
	ln -s dev env/current
	ln -s env/current/rc .envrc
	ln -s mcp.local.json .mcp.json
	ln -s ../shared/rc sub/.envrc
	git_project
	ln -s ../../scripts/post-checkout .git/hooks/post-checkout
	tamper env/dev/rc mcp.local.json shared/rc scripts/post-checkout
	agent s 'mkdir env/other; ln -sfn other env/current'
	same "$(landed)" plain
	same "$(readlink env/current)" dev
}

@test "a commit goes by the links that the project has now, whatever status remembers" {
	mkdir -p deep/er
	tamper deep/rc
	same "$(session status s --porcelain)" $'A   deep/rc\nA   plain'
	ln -s ../rc deep/er/.envrc
	same "$(landed)" plain
}

@test "a bare repository is held wherever it lies, and whoever made it" {
	git init -q --bare fixtures/up.git
	tamper fixtures/up.git/{config,hooks/post-receive} fixtures/beside
	agent s 'git init -q --bare new; echo "# agent" >>new/config'
	same "$(landed)" 'fixtures/beside plain'
	[ ! -e new ]
}

@test "what a nested repository's config names is held" {
	program lib/strip cat
	git -C lib init -q
	git -C lib config filter.x.clean ./strip
	tamper lib/{strip,source}
	same "$(landed)" 'lib/source plain'
}

@test "the files behind the user's dotfiles are held" {
	put shell/bashrc :
	put shell/aliases :
	put fish/config.fish :
	ln -s project/shell/bashrc ~/.bashrc
	put ~/.zshrc 'source ~/project/shell/aliases'
	mkdir -p ~/.config/fish
	ln -s "$PROJECT/fish/config.fish" ~/.config/fish/
	tamper shell/{bashrc,aliases} fish/config.fish
	same "$(landed)" plain
}

@test "a project that is a tool's settings is held whole" {
	mkdir -p ~/.config/nvim
	cd ~/.config/nvim
	tamper init.lua
	same "$(landed)" ''
	session commit s --allow .
	[ -e init.lua ]
}

@test "a new program on PATH is held, and so is a library that the loader would find first" {
	program bin/mine :
	mkdir -p lib web/tools
	agent s 'for f in bin/mine bin/new web/tools/new elsewhere; do echo "# agent" >>$f; chmod +x $f; done
		echo "# agent" | tee bin/README lib/libjansson.so.4 lib/notes >preload.js'
	same "$(PATH=$PROJECT/bin:$PATH:tools LD_LIBRARY_PATH=$PROJECT/lib \
		NODE_OPTIONS="--require $PROJECT/preload.js" landed)" 'bin/README bin/mine elsewhere lib/notes'
}

@test "a directory that a script puts on PATH counts as on PATH" {
	put .envrc 'PATH_add tools' 'export PATH=$PWD/bin:$PATH' lint
	program bin/lint :
	tamper bin/{lint,git} tools/git other/git
	agent s 'chmod +x */git'
	same "$(landed)" 'other/git plain'
}

@test "what make and npm go on to run for a hook is held" {
	put Makefile 'include rules.mk' 'check: main.c' $'\t@./tools/check'
	put package.json '{"scripts": {"lint": "node tools/lint.js", "start": "node app.js"}}'
	program tools/check :
	mkdir web
	touch rules.mk web/Makefile main.c app.js tools/lint.js
	git_project
	program .git/hooks/pre-commit.d/one 'make check; make -C web; npm run lint'
	tamper rules.mk web/Makefile tools/{check,lint.js} main.c app.js
	same "$(landed)" 'app.js main.c plain'
}

@test "what a start-up file sources is followed, and so is a link that hides a program" {
	program tools/ls :
	mkdir sh ~/bin
	ln -s ../project/tools/ls ~/bin/ls
	put ~/.bashrc '. ~/more'
	put ~/more 'DOT=$HOME/project; . $DOT/env.sh' 'for f in ~/project/sh/*.sh; do . "$f"; done'
	tamper env.sh sh/new.sh tools/ls
	same "$(PATH=$PATH:~/bin landed)" plain
}

@test "what another branch's .envrc runs is held in commits to that branch" {
	git_project
	git switch -qc other
	put .envrc 'source env.sh'
	touch env.sh
	git add . && git commit -qm env
	git switch -q main
	agent s 'git switch -q other; echo "# agent" >env.sh; git commit -qam change'
	run -1 session commit s
	says env.sh
}

@test "Python's bytecode and packages cannot arrive by being added to git" {
	printf '%s\n' venv __pycache__ >.gitignore
	git_project
	tamper venv/lib/site-packages/{z.pth,six.py} __pycache__/u.pyc
	agent s ': >.gitignore'
	same "$(landed)" plain
}

@test "a script that a hook would run is held before even its directory exists" {
	git_project
	program .git/hooks/pre-commit '[ ! -x scripts/lint ] || scripts/lint'
	tamper scripts/{lint,other}
	same "$(landed)" 'plain scripts/other'
}

@test "what the user's git config would run in a new repository is held" {
	git config --global core.hooksPath githooks
	tamper lib/githooks/pre-commit lib/source
	agent s 'git init -q lib'
	same "$(landed)" 'lib/source plain'
}

@test "a named script is held on a branch where it has an earlier name" {
	program scripts/check.sh :
	git_project
	git branch old
	git mv scripts tools && git commit -qm move
	program .git/hooks/post-merge tools/check.sh
	agent s 'git worktree add -q ../old old; cd ../old; echo "# agent" >>scripts/check.sh; git commit -qam x'
	run -1 session commit s
	says scripts/check.sh
}

@test "cp leaves a named script out, even into another checkout" {
	program tools/check :
	git_project
	program .git/hooks/pre-commit tools/check
	tamper tools/{check,other}
	session cp s:tools ~/elsewhere
	same "$(ls ~/elsewhere)" other
}

@test "a repository among an agent's records is held" {
	mkdir -p ~/.claude/plans
	agent s 'cd ~/.claude/plans; git init -q; touch .envrc plan.md'
	session commit s
	same "$(ls -A ~/.claude/plans)" plan.md
}

@test "what the user's instructions import is held, and so is what they link to" {
	put rules.md '@docs/deep.md'
	for file in docs/deep.md docs/other.md shared.md codex.md; do put "$file" text; done
	put ~/.claude/CLAUDE.md "@$PROJECT/rules.md @$PROJECT/later.md"
	put ~/.codex/config.toml "model_instructions_file = \"$PROJECT/codex.md\""
	ln -s "$PROJECT/shared.md" ~/AGENTS.md
	tamper rules.md docs/{deep,other}.md shared.md later.md codex.md
	same "$(landed)" 'docs/other.md plain'
}
