#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2088
# What the user's settings name is shown with them, and nothing else is.

load ../lib/common
load ../lib/settings

# hook COMMAND: makes it Claude Code's only hook.
hook() {
	mkdir -p ~/.claude
	jq -n --arg command "$1" '{hooks: {PreToolUse: [{hooks: [{type: "command", $command}]}]}}' \
		>~/.claude/settings.json
}

# seen PATH...: those that a session can read, and that are not empty there.
seen() {
	session run --rm --profile claude -- sh -c \
		'cd; for path; do test ! -s "$path" || echo "$path"; done' sh "$@" 2>/dev/null | xargs
}

@test "a guard arrives read-only, with what it sources and reads, and without its neighbours" {
	program ~/guards/guard '. "$(dirname "$0")/lib.sh"
		case $1 in ~/diary.txt) exit 2 ;; esac
		echo "$1" >>~/guards/seen.txt
		! echo "$1" | grep -qf "$(dirname "$0")/patterns.txt" || refuse'
	put ~/guards/lib.sh 'refuse() { exit 2; }'
	put ~/guards/patterns.txt 'rm -rf'
	for file in guards/notes.txt guards/seen.txt diary.txt; do put ~/"$file" private; done
	hook '~/guards/guard'

	in_session '~/guards/guard ls'
	run -2 in_session '~/guards/guard "rm -rf"'
	run ! in_session 'echo >>~/guards/guard'
	same "$(seen guards/{guard,notes.txt,seen.txt} diary.txt)" guards/guard
}

@test "scripts in Python and JavaScript arrive with their modules and packages" {
	put ~/py/find-secrets.py 'import rules' 'print(rules.word)'
	put ~/py/rules.py 'word = "python"'
	put ~/py/other.py private
	put ~/js/package.json '{"dependencies": {"jsonwebtoken": "9"}}'
	put ~/js/hooks/line.js 'require("./util"); require("dependency")'
	put ~/js/node_modules/dependency/index.js used
	for file in hooks/util.js hooks/other.js notes.md; do put ~/js/$file text; done
	hook 'python3 ~/py/find-secrets.py && node "$HOME/js/hooks/line.js"'

	same "$(in_session 'python3 ~/py/find-secrets.py')" python
	same "$(seen py/other.py js/{hooks/{util,other}.js,node_modules/dependency/index.js,notes.md})" \
		'js/hooks/util.js js/node_modules/dependency/index.js'
}

@test "a hook works through symlinks, and in the virtualenv that it names" {
	program ~/dotfiles/hooks/run 'exec ~/envs/a/bin/python -c "import greeting"'
	ln -s dotfiles/hooks ~/hooks
	python3 -m venv --without-pip ~/envs/a
	put "$(echo ~/envs/a/lib/*/site-packages)/greeting.py" 'print("hello")'
	hook '~/hooks/run'
	same "$(in_session '~/hooks/run')" hello
}

@test "a compiled hook arrives with its installation, and a script without" {
	put ~/tool/lib/data text
	put ~/dotfiles/lib/data text
	install -D /bin/true ~/tool/bin/check
	program ~/dotfiles/bin/check true
	hook '~/tool/bin/check && ~/dotfiles/bin/check'
	same "$(seen {tool,dotfiles}/{bin/check,lib/data})" 'tool/bin/check tool/lib/data dotfiles/bin/check'
}

@test "settings that are linked into the project show nothing, and that is said" {
	program ~/guards/guard true
	hook '~/guards/guard'
	mv ~/.claude/settings.json .
	ln -s "$PROJECT/settings.json" ~/.claude/
	run -0 in_session --profile claude 'test ! -e ~/guards'
	says 'may be hidden'
}

@test "imports arrive, however deep, and leave no trace in the session" {
	put ~/.claude/CLAUDE.md 'See @docs/style.md and @~/notes/team.md' '`@~/notes/span.md`' \
		'```' '@~/notes/block.md' '```' 'me@~/notes/mail.md'
	put ~/.claude/docs/style.md '@../../notes/deep.md'
	for file in team deep span block mail; do put ~/notes/"$file".md '@~/.claude/CLAUDE.md'; done
	same "$(seen .claude/docs/style.md notes/{team,deep,span,block,mail}.md)" \
		'.claude/docs/style.md notes/team.md notes/deep.md'

	session run -n s --profile claude -- touch file
	run -0 session status s
	lacks .md
	session commit s
	same "$(cat ~/.claude/docs/style.md)" '@../../notes/deep.md'
	run -0 session list
	lacks ' s '
}

@test "a store of secrets is not shown for being named, and is said to be missing" {
	put ~/.claude/CLAUDE.md '@~/.ssh/notes.md @~/.aws/credentials @.credentials.json @~/link.md' \
		'@projects/other/memory/a.md @~/plain.md'
	for file in .ssh/notes.md .aws/credentials .claude/.credentials.json .netrc plain.md \
		.claude/projects/other/memory/a.md .work; do
		put ~/"$file" hunter2
	done
	ln -s .netrc ~/link.md
	put ~/.config/gh/hosts.yml hunter2
	echo @~/.config/gh/hosts.yml >>~/.claude/CLAUDE.md
	put ~/keys.sh 'export GITHUB_TOKEN=hunter2'
	put ~/.bashrc 'export DB=hunter2'
	hook '. ~/keys.sh; . ~/.bashrc; . ~/.work'

	same "$(in_session 'grep -Rls hunter[2] ~ || true' 2>/dev/null)" ~/plain.md
	run -0 session config
	says "'~/keys.sh' is hidden"
	says 'ro = ~/keys.sh'
	says "'~/.ssh/notes.md' is hidden"
	lacks 'ro = ~/.ssh'
	lacks 'ro = ~/.aws'
	lacks 'ro = ~/.config/gh'
}

@test "neither the project nor the agent can make a session see more" {
	program ~/private/script.sh true
	put ~/private/notes.md private
	put CLAUDE.md '@~/private/notes.md'
	put .claude/settings.json '{"statusLine": {"command": "~/private/script.sh"}}'
	program check.sh '~/private/script.sh'
	ln -s ~/private/script.sh link.sh
	memory=~/.claude/projects/${PROJECT//[^a-zA-Z0-9]/-}/memory/MEMORY.md
	put "$memory" '@~/private/notes.md'
	put ~/.claude/CLAUDE.md "@$PROJECT/CLAUDE.md @$memory"
	hook "$PROJECT/check.sh; ./link.sh; $PROJECT/link.sh"
	git_project
	git config core.hooksPath ~/private
	same "$(seen private/{script.sh,notes.md})" ''

	agent s 'echo @~/private/notes.md >~/.claude/CLAUDE.md'
	agent s 'test ! -e ~/private'

	put ~/.claude/CLAUDE.md '@~/private/notes.md'
	same "$(seen private/{script.sh,notes.md})" private/notes.md
}

@test "instructions above the project arrive, but a repository's name nothing outside it" {
	put ~/work/AGENTS.md '@../team.md'
	put ~/work/clone/CLAUDE.md '@~/private.md @docs/style.md'
	for file in team.md private.md work/clone/docs/style.md work/notes.md; do put ~/"$file" text; done
	git init -q ~/work/clone
	git init -q ~/work/clone/inner
	cd ~/work/clone/inner
	same "$(seen work/{AGENTS.md,notes.md,clone/{CLAUDE.md,docs/style.md}} team.md private.md)" \
		'work/AGENTS.md work/clone/CLAUDE.md work/clone/docs/style.md team.md'
}

@test "a file in another project imports nothing outside it, and links to nothing outside it" {
	git init -q ~/other
	for file in private/{1,2,3,4}.md other/docs/style.md own.md; do put ~/"$file" text; done
	put ~/other/rules.md '@docs/style.md @~/private/1.md'
	ln -s ../private/2.md ~/other/link.md
	put ~/other/AGENTS.md '@~/private/3.md'
	ln -s other/AGENTS.md ~/AGENTS.md
	put ~/.claude/projects/other/memory/MEMORY.md '@~/private/4.md'
	put ~/other/mine.md '@~/other/rules.md @~/other/link.md @~/own.md' \
		'@~/.claude/projects/other/memory/MEMORY.md'
	ln -s ~/other/mine.md ~/.claude/CLAUDE.md

	same "$(seen private/{1,2,3,4}.md other/{rules.md,docs/style.md} AGENTS.md own.md)" \
		'other/rules.md other/docs/style.md AGENTS.md own.md'
	run -0 session config
	says "rules.md' imports from outside its project is hidden"
	says "link.md' is not followed"
}

@test "a symlink that is made to show instructions is not the agent's work" {
	put ~/dotfiles/AGENTS.md text
	ln -s dotfiles/AGENTS.md ~/AGENTS.md
	session run -n shown -- test -s ~/AGENTS.md
	session run -n changed -- ln -sf elsewhere ~/AGENTS.md
	run -0 session status shown
	lacks AGENTS.md
	run -0 session status changed
	says AGENTS.md
}

@test "shared skills and local plugins arrive, without the secrets among them" {
	put ~/dotfiles/skill/SKILL.md skill
	put ~/dotfiles/.claude-plugin/marketplace.json '{"plugins": [{"source": "./plugin"}]}'
	put ~/extension/gemini-extension.json '{}'
	for file in dotfiles/{plugin/{hooks/a.json,.env},notes.md} .agents/skills/own/SKILL.md; do
		put ~/"$file" text
	done
	ln -s ~/dotfiles/skill ~/.agents/skills/linked
	put ~/.claude/plugins/known_marketplaces.json "{\"a\": {\"source\": {\"path\": \"$HOME/dotfiles\"}}}"
	put ~/.gemini/extensions/a/.gemini-extension-install.json "{\"source\": \"$HOME/extension\"}"

	shown=(.agents/skills/{own,linked}/SKILL.md extension/gemini-extension.json
		dotfiles/{.claude-plugin/marketplace.json,plugin/hooks/a.json})
	same "$(seen "${shown[@]}" dotfiles/{plugin/.env,notes.md})" "${shown[*]}"
}

@test "the user's global git hooks run, and git's config beside them stays a copy" {
	git_project
	program ~/scanner/scan.sh '! git diff --cached | grep -q forbidden'
	program ~/.config/git/pre-commit '~/scanner/scan.sh'
	put ~/.config/git/config '[include]' 'path = more' '[tool]' 'word = hunter2'
	put ~/.config/git/more '[core]' 'hooksPath = ~/.config/git'

	in_session 'echo fine >file; git add file; git commit -qm fine; ! grep -r hunter[2] ~/.config'
	run -1 in_session 'echo forbidden >file; git add file; git commit -qm bad'
}

@test "certificates that git, npm and pip name arrive, and a private key does not" {
	for tool in git npm pip other; do put ~/certs/"$tool".pem '-----BEGIN CERTIFICATE-----'; done
	put ~/certs/client.pem '-----BEGIN CERTIFICATE-----' '-----BEGIN PRIVATE KEY-----'
	git config --global http.https://example.com.sslCAInfo '~/certs/git.pem'
	put ~/.npmrc "cafile=$HOME/certs/npm.pem"
	put ~/.config/pip/pip.conf '[global]' 'cert = ~/certs/pip.pem' 'client-cert = ~/certs/client.pem'
	same "$(seen certs/{git,npm,pip,other,client}.pem)" 'certs/git.pem certs/npm.pem certs/pip.pem'
}

@test "a private key arrives neither beside a certificate nor in its file" {
	put ~/certs/ca.pem '-----BEGIN CERTIFICATE-----'
	chmod 600 ~/certs/ca.pem
	ln -s ca.pem ~/certs/0123abcd.0
	put ~/certs/client.key '-----BEGIN PRIVATE KEY-----'
	cat ~/certs/{ca.pem,client.key} >~/certs/both.pem
	files=(certs/{ca.pem,0123abcd.0,client.key,both.pem})

	same "$(SSL_CERT_DIR=~/certs seen "${files[@]}")" 'certs/ca.pem certs/0123abcd.0'
	same "$(SSL_CERT_FILE=~/certs/ca.pem NODE_EXTRA_CA_CERTS=~/certs/both.pem \
		REQUESTS_CA_BUNDLE=~/certs/both.pem seen "${files[@]}")" certs/ca.pem
	NODE_EXTRA_CA_CERTS=~/certs/both.pem run -0 session config
	says 'NODE_EXTRA_CA_CERTS names it'
	git config --global http.sslCAPath ~/certs
	same "$(seen "${files[@]}")" 'certs/ca.pem certs/0123abcd.0'
	run -0 session config
	says "'~/certs/both.pem' is hidden"
	lacks 'ro = ~/certs'
}

@test "the keys beside an agent's hooks and skills go only to that agent" {
	for dir in .claude/hooks .claude/skills/a/scripts dotfiles/skill; do put ~/"$dir"/.env DB=hunter2; done
	ln -s ~/dotfiles/skill ~/.claude/skills/linked
	count='cat ~/.claude/{hooks,skills/{a/scripts,linked}}/.env | grep -c hunter2 || true'
	same "$(session run --rm -- bash -c "$count")" 0
	same "$(session run --rm --profile claude -- bash -c "$count")" 3
}
