#!/usr/bin/env bats
# shellcheck disable=SC2016
# Secrets that no list names stay outside, and what stood beside them still works.

load ../lib/common
load ../lib/settings

@test "start-up files lose a short password under a plain name, and keep aliases and paths" {
	program ~/tools/bin/tool 'echo found'
	for file in .bashrc .zshrc .profile; do
		put ~/$file "export DB=hunter2 TOOLS=\"\$HOME/tools\" # it's hunter2" \
			'if true; then other="hunter2 too"; fi' \
			"alias hello='echo hello' db='PGUSER=me PGPASS=hunter2 psql'" \
			'PATH=$TOOLS/bin:$PATH'
	done
	put ~/.config/fish/config.fish 'set -gx DB hunter2' 'set -gx PATH ~/tools/bin $PATH' \
		"alias hello 'echo hello'"
	same "$(bash -ic 'echo $DB' 2>/dev/null)" hunter2

	for shell in 'bash -i' 'zsh -i' 'sh -l' fish; do
		run -0 --separate-stderr in_session --ro ~/tools "$shell -c 'eval hello; tool; echo \"[\$DB]\"'"
		same "$output" $'hello\nfound\n[]'
	done
	same "$(in_session 'grep -rs hunter[2] ~ || true')" ''
	same "$(in_session --env DB=given 'bash -ic "echo \$DB" 2>/dev/null')" given
}

@test "a setting that is not known to be harmless stays outside, at every level" {
	git_project
	git config --global mytool.word hunter2
	git config --global alias.db '!PG=hunter2 psql'
	git config --global alias.st 'status --short'
	git config other.word hunter2
	git config branch.fix-token.merge refs/heads/fix-token
	put ~/.npmrc word=hunter2 registry=https://me:hunter2@mirror.example/
	put ~/.cargo/config.toml '[env]' 'DB = "hunter2"' '[build]' 'target = "wasm32-wasip1"'

	run -0 agent s 'git config --list; cat ~/.npmrc ~/.cargo/config.toml'
	lacks hunter2
	says 'alias.st=status --short'
	says branch.fix-token.merge=refs/heads/fix-token
	says registry=https://mirror.example/
	says wasm32-wasip1
	same "$(grep -rs hunter2 "$STORE")" ''

	git config session.share 'mytool.*'
	same "$(in_session 'git config mytool.word')" hunter2
}

@test "the copy of git's config says what the original does" {
	put ~/.gitconfig '[Alias] A = log  "--format=%h ; %s" # comment' $'\tb = "!f() { \\' \
		$'\t\techo \\"a\\\\b\\"\\t; }; f"\r' '[diff "Odd \"name\".x"]' binary '; comment' \
		'[core.Old]' 'empty ='
	same "$(in_session 'git config --global --list | grep -v gpgsign')" \
		"$(git config --global --list | sed 's/binary$/&=true/')"
}

# crypt SCOPE-OF-FILTER SCOPE-OF-PASSWORD: like transcrypt, but it only prepends the password.
crypt() {
	program ~/bin/crypt 'touch ~/ran; git config crypt.word; cat'
	PATH=~/bin:$PATH
	echo 'private filter=crypt' >.gitattributes
	git_project
	git config "$1" filter.crypt.clean crypt
	git config "$2" crypt.word hunter2
}

refuses_to_filter() {
	run -0 agent s 'echo text >private; ! git add private && [ ! -e ~/ran ] && [ -z "$(git ls-files private)" ]'
	says "the git filter 'crypt' may need 'crypt.word'"
}

@test "a filter never runs without its secret, and the hint passes that" {
	crypt --local --local
	refuses_to_filter
	eval "$(sed -n 's/.*"\(git config .*\)".*/\1/p' <<<"$output" | head -1)"
	same "$(in_session 'echo text >private; git add private; git show :private')" $'hunter2\ntext'
}

@test "nor does a global filter whose secret is the repository's" {
	crypt --global --local
	refuses_to_filter
}

@test "nor does the repository's filter whose secret is global" {
	crypt --local --global
	refuses_to_filter
}

@test "nor does a global filter in a repository that the agent makes" {
	crypt --global --global
	run -0 in_session 'git init -q /tmp/new; cp .gitattributes /tmp/new; cd /tmp/new; echo text >private
		! git add private && [ ! -e ~/ran ]'
	says "may need 'crypt.word'"
}

@test "a filter fails if its secret is in its own command, a variable or a file" {
	printf '%s\n' 'a filter=a' 'b filter=b' 'c filter=c' >.gitattributes
	git_project
	git config filter.a.clean 'env WORD=hunter2 cat'
	git config filter.b.clean 'echo "$MY_PASSWORD"; cat'
	git config filter.c.clean 'echo "$(cat ~/.word)"; cat'
	put ~/.word hunter2
	run -0 in_session 'echo text | tee a b c; ! git add a && ! git add b && ! git add c && git config --list'
	says "may need 'filter.a.clean'"
	says 'may need MY_PASSWORD'
	says 'may need ~/.word'
	lacks hunter2
	in_session --env MY_PASSWORD=given --ro ~/.word 'echo text | tee b c; git add b c'
}

@test "filters that need no secret keep working" {
	program strip 'tr -d x'
	printf '%s\n' 'a filter=upper' 'b filter=lfs' 'c filter=strip' >.gitattributes
	git_project
	git lfs install --skip-repo
	git config filter.upper.clean "sed 's/x$/X/; s/a/A/' | tr b B"
	git config filter.strip.clean ./strip
	git config --global github.token hunter2
	same "$(in_session 'echo abx >c; git add c; git show :c')" ab

	git config crypt.word hunter2
	run -0 in_session 'echo abx | tee a >b; git add a b; git show :a :b'
	says $'ABX\nversion https://git-lfs'
}

@test "keys in an agent's settings go only to that agent, and outlast a commit" {
	put ~/.claude/settings.json '{"env": {"DB": "hunter2"}, "outputStyle": "one"}'
	put ~/dotfiles/codex.toml 'model = "two"' '[mcp_servers.a.env]' 'DB = "hunter2"'
	put ~/.gemini/extensions/a/.env DB=hunter2
	mkdir ~/.codex
	ln -s ~/dotfiles/codex.toml ~/.codex/config.toml

	run -0 agent s 'touch file; cat ~/.claude/settings.json ~/.codex/config.toml; grep -Rs hunter[2] ~ || true'
	says '"one"'
	says '"two"'
	lacks hunter2
	run -0 session run -n s --profile claude -- sh -ec 'sed -i s/one/three/ ~/.claude/settings.json
		grep -Rls hunter[2] ~ || true'
	says .claude/settings.json
	lacks codex

	session commit s --allow ~/.claude/settings.json
	same "$(cat ~/.claude/settings.json)" '{"env": {"DB": "hunter2"}, "outputStyle": "three"}'
}
