#!/usr/bin/env bats
# shellcheck disable=SC2016
# Agents' state and logins, with a shell playing the agent. tests/agents has the real ones.

load ../lib/common
load ../lib/settings

setup() {
	scratch_home
	MINE=projects/${PROJECT//[^a-zA-Z0-9]/-}
	export ANTHROPIC_API_KEY=made-up
}

claude() {
	session run -n "$1" --profile claude --env "MINE=$MINE" -- sh -ec "cd ~/.claude; $2"
}

history_line() {
	jq -cn --arg text "$1" --arg project "$2" '{display: $text, project: $project}'
}

@test "a session sees its project's records, and no other's, nor the login" {
	put ~/.claude/"$MINE"/1.jsonl visible-1
	put ~/.claude/CLAUDE.md visible-2
	put ~/.claude/history.jsonl "$(history_line visible-3 "$PROJECT")" \
		"$(history_line private "$PROJECT-2")"
	put ~/.codex/sessions/2027/01/01/rollout-1.jsonl "{\"cwd\":\"$PROJECT\"}" visible-4
	put ~/.codex/sessions/2027/01/01/rollout-2.jsonl "{\"cwd\":\"$HOME\"}" \
		"{\"cwd\":\"$PROJECT\"}" private
	for path in .claude/{"$MINE-2/1.jsonl",.credentials.json,file-history/1/a,backups/a,unknown} \
		.codex/{auth.json,state.sqlite} .gemini/{oauth_creds.json,gemini-credentials.json,tmp/other/chats/1}; do
		put ~/"$path" private
	done

	for profile in '' claude codex gemini; do
		run -0 in_session ${profile:+--profile $profile} 'grep -rhoE "visible-.|private" ~ | sort'
		says $'visible-1\nvisible-2\nvisible-3\nvisible-4'
		lacks private
	done
	run ! grep -rqs private "$STORE"/projects/*/layers
}

@test "a session's copy of ~/.claude.json has the trust, and no secrets" {
	jq -n --arg mine "$PROJECT" --arg other "$HOME/private" '{
		hasCompletedOnboarding: true, theme: "dark", primaryApiKey: "private",
		oauthAccount: {emailAddress: "private"}, mcpServers: {a: {env: {K: "private"}}},
		projects: {($mine): {hasTrustDialogAccepted: true, history: ["private"]},
			($other): {hasTrustDialogAccepted: true}}}' >~/.claude.json
	run -0 in_session 'cat ~/.claude.json'
	lacks private
	jq -e '.hasCompletedOnboarding and .theme == "dark" and .projects[].hasTrustDialogAccepted' \
		<<<"$output"

	echo '{"theme": "light"}' >~/.claude.json
	same "$(in_session 'jq -c . ~/.claude.json')" '{"theme":"light"}'
	echo '{"theme": ' >~/.claude.json
	in_session 'test ! -e ~/.claude.json'
}

@test "a trust prompt that was accepted in one session is not asked in the next" {
	claude first 'jq -n --arg p "$OLDPWD" "{mcpServers: {a: 1}, projects: {
		(\$p): {hasTrustDialogAccepted: true, allowedTools: [1]},
		\"/\": {hasTrustDialogAccepted: true}}}" >~/.claude.json'
	session discard first
	same "$(claude second 'jq -c . ~/.claude.json')" \
		"{\"projects\":{\"$PROJECT\":{\"hasTrustDialogAccepted\":true}}}"
	[ ! -e ~/.claude.json ]
	(mkdir ~/other && cd ~/other && claude third '! grep -s true ~/.claude.json')
	session logout
	claude fourth 'test ! -e ~/.claude.json'
}

@test "what a session remembers gives way to the host's preference" {
	claude first 'echo "{\"theme\": \"dark\"}" >~/.claude.json'
	same "$(claude second 'jq -r .theme ~/.claude.json')" dark
	echo '{"theme": "light"}' >~/.claude.json
	same "$(claude third 'jq -r .theme ~/.claude.json')" light
}

@test "a commit keeps records, holds settings and drops the rest" {
	put ~/.claude/"$MINE"/old.jsonl old
	put ~/.claude/settings.json {}
	claude s 'rm $MINE/old.jsonl; echo new >$MINE/new.jsonl; echo changed >settings.json
		mkdir $MINE/memory plans shell-snapshots projects/-other
		echo noted >$MINE/memory/MEMORY.md; touch plans/a shell-snapshots/a projects/-other/a
		echo stolen >.credentials.json'
	run -0 session diff s
	says +noted
	says +changed
	lacks +new

	run -0 session commit s
	says settings.json
	cd ~/.claude
	same "$(find . -type f | sort)" "$(printf './%s\n' plans/a settings.json \
		"$MINE"/{memory/MEMORY.md,new.jsonl,old.jsonl} | sort)"
	same "$(cat settings.json)" {}
}

@test "parallel sessions' history lines all arrive, once" {
	put ~/.claude/history.jsonl "$(history_line old "$PROJECT")" "$(history_line other /other)"
	for name in a b; do
		claude $name "echo '$(history_line $name "$PROJECT")' >>history.jsonl"
	done
	history_line host "$PROJECT" >>~/.claude/history.jsonl
	session commit b
	session commit a
	same "$(jq -r .display ~/.claude/history.jsonl)" $'old\nother\nhost\nb\na'
}

@test "a symlink among an agent's records is held, and shows later sessions nothing" {
	put ~/private/key secret
	claude s 'mkdir -p $MINE; ln -s ~/private $MINE/x.jsonl; ln -s ~/private plans'
	session commit s
	[ ! -L ~/.claude/"$MINE"/x.jsonl ]
	[ ! -L ~/.claude/plans ]

	mkdir -p ~/.claude/"$MINE"
	ln -s ~/private ~/.claude/"$MINE"/x.jsonl
	in_session 'test ! -e ~/private'
}

@test "entries that are symlinks into dotfiles resolve, and stay symlinks" {
	put ~/dotfiles/claude/CLAUDE.md rules
	put ~/dotfiles/skills/one/SKILL.md skill
	put ~/dotfiles/private secret
	put ~/data/projects/-other/1.jsonl secret
	mkdir -p ~/.claude/skills
	ln -s ../dotfiles/claude/CLAUDE.md ~/.claude/CLAUDE.md
	ln -s ~/dotfiles/skills/one ~/.claude/skills/one
	ln -s ~/data/projects ~/.claude/projects

	run -0 claude s 'cat CLAUDE.md skills/one/SKILL.md; ! grep -Rs secret ~ || exit
		mkdir $MINE; echo new >$MINE/1.jsonl'
	says $'rules\nskill'
	[ ! -e ~/data/"$MINE" ]
	session commit s
	same "$(cat ~/data/"$MINE"/1.jsonl)" new
	[ -L ~/.claude/CLAUDE.md ]
	[ -L ~/.claude/projects ]
}

@test "~/.claude itself can be a symlink, in a home that is one" {
	put ~/dotfiles/shared.md rules
	mkdir ~/dotfiles/claude
	ln -s ../shared.md ~/dotfiles/claude/CLAUDE.md
	ln -s dotfiles/claude ~/.claude
	ln -s "$HOME" "$BATS_TEST_TMPDIR/link"
	HOME=$BATS_TEST_TMPDIR/link

	run -0 claude s 'cat CLAUDE.md; mkdir -p $MINE; echo new >$MINE/1.jsonl'
	says rules
	session commit s
	same "$(cat ~/dotfiles/claude/"$MINE"/1.jsonl)" new
	[ -L ~/.claude ]
}

@test "in a repository of dotfiles, what an agent's settings link to is held" {
	put claude/settings.json {}
	mkdir ~/.claude
	ln -s "$PROJECT/claude/settings.json" ~/.claude/settings.json
	claude s 'echo changed >settings.json'
	run -0 session commit s
	says claude/settings.json
	same "$(cat claude/settings.json)" {}
}

@test "where the project is ~/.claude itself, the login is hidden and the hooks are held" {
	put ~/.claude/.credentials.json secret
	put ~/.claude/projects/-other/1.jsonl secret
	put ~/.claude/README one
	cd ~/.claude
	claude s '! grep -r secret . || exit; echo two >README; echo {} >settings.json'
	session commit s
	same "$(cat README .credentials.json)" $'two\nsecret'
	[ ! -e settings.json ]
}

@test "a record never overwrites one that the session could not see" {
	put ~/.claude/plans/a.md others
	claude s 'echo mine >plans/a.md'
	session commit s
	same "$(cat ~/.claude/plans/a.md)" others
	grep -rqx mine ~/.claude/plans
}

@test "plugin marketplaces are there without being frozen, also behind a symlink" {
	put ~/.claude/plugins/marketplaces/m/file listed
	claude s 'grep listed plugins/marketplaces/m/file; echo new >plugins/marketplaces/m/file'
	run -0 session commit s
	lacks held
	run ! grep -rqs listed "$STORE"/projects/*/layers
	mv ~/.claude/plugins ~/plugins
	ln -s ~/plugins ~/.claude/plugins
	claude t 'grep listed plugins/marketplaces/m/file'
}

@test "gigabytes of other projects' records are neither copied nor walked" {
	put ~/.claude/CLAUDE.md rules
	mkdir -p ~/.claude/projects/-other/walked
	truncate -s 8G ~/.claude/projects/-other/1.jsonl ~/.claude/history.jsonl
	claude s 'test -e CLAUDE.md'
	same "$(find "$STORE" -size +1M)" ''
	run ! grep -qs walked "$STORE"/projects/*/layers/*.manifest
	grep -qs CLAUDE.md "$STORE"/projects/*/layers/*.manifest
}

log_in() {
	in_session --profile codex "echo '{\"tokens\": {\"account_id\": \"$1\"}}' >~/.codex/auth.json"
}

@test "one login serves later sessions of its profile, until logout" {
	put ~/.codex/auth.json host
	run -0 in_session --profile codex 'test ! -e ~/.codex/auth.json'
	says 'log in once'
	run -0 log_in first
	says 'later sessions share this codex login (first)'

	mkdir ~/other && cd ~/other
	run -0 in_session --profile codex 'cat ~/.codex/auth.json'
	says '"first"'
	lacks login
	in_session 'test ! -e ~/.codex/auth.json -a ! -e /run/login'
	in_session --profile claude '! grep -Rs first /run/login ~/.codex'

	session logout codex
	in_session --profile codex 'test ! -e ~/.codex/auth.json'
	same "$(cat ~/.codex/auth.json)" host
}

@test "a login that is saved by renaming a file over the link is shared too" {
	in_session --profile gemini 'cd ~/.gemini; echo token >new; mv new oauth_creds.json'
	same "$(in_session --profile gemini 'cat ~/.gemini/oauth_creds.json')" token
	[ ! -e ~/.gemini ]
}

@test "a change of account is reported" {
	log_in first
	run -0 log_in second
	says "changed from 'first' to 'second'"
}

@test "only the credential lasts in the shared login" {
	in_session --profile claude 'cd /run/login; echo {} >.credentials.json; mkdir -m 0 d; touch x; chmod 0 .'
	same "$(in_session --profile claude 'ls -A /run/login')" .credentials.json
	in_session --profile claude 'ln -sf ~/.profile /run/login/.credentials.json'
	same "$(in_session --profile claude 'ls -A /run/login')" ''
}

@test "no program arrives among Gemini's records, where the host's would run it" {
	mkdir ~/.gemini
	agent s 'cd ~/.gemini; mkdir -p tmp/bin tmp/project/chats
		echo agents | tee tmp/bin/rg tmp/project/chats/1.json; chmod +x tmp/bin/rg'
	session commit s
	[ -e ~/.gemini/tmp/project/chats/1.json ]
	[ ! -e ~/.gemini/tmp/bin ]
}

@test "an agent that joins a running session has its login, or is told that it cannot" {
	token='{"claudeAiOauth": {"accessToken": "token"}}'
	unset ANTHROPIC_API_KEY
	mkdir ~/bin && PATH=~/bin:$PATH
	printf '#!/bin/sh\ncat "$CLAUDE_SECURESTORAGE_CONFIG_DIR/.credentials.json"\n' |
		install /dev/stdin ~/bin/claude
	in_session --profile claude "echo '$token' >/run/login/.credentials.json"

	session run -d -n same --profile claude -- sleep 600
	same "$(session exec same claude 2>&1)" "$token"
	session stop same

	session run -d -n other --profile codex -- sleep 600
	run -1 session exec other claude
	says "claude cannot have its login here: 'other' was started for another command"
	lacks token
	session stop other
	run -0 session exec other claude
	says token
}

# console_login KEY: what Claude Code does at the end of that login.
console_login() {
	session run -n console --profile claude -- sh -c "
		echo '{\"primaryApiKey\": \"$1\"}' >~/.claude.json; echo {} >/run/login/.credentials.json"
}

console_key() {
	in_session --keys inside "$@" 'jq -r .primaryApiKey ~/.claude.json 2>/dev/null || true' 2>&1
}

@test "a Console login serves later sessions of its agent, until logout" {
	unset ANTHROPIC_API_KEY
	run -0 console_login made-up-1234
	says 'later sessions share this claude key (...1234)'
	same "$(console_key --profile claude)" made-up-1234
	run -0 console_key
	lacks made-up
	run ! grep -rqs made-up-1234 "$STORE"/projects/*/layers

	session run -d -n running --profile claude -- sleep 600
	run -0 session logout
	says 'cleared the claude login'
	session stop running
	run -0 console_key --profile claude
	says 'log in once'
	lacks made-up
}

@test "logging out inside the agent ends a Console login too" {
	console_login made-up-1234
	in_session --profile claude 'echo {} >~/.claude.json'
	run -0 console_key --profile claude
	lacks made-up
}

@test "the host's Console key serves its agent, and no other command" {
	unset ANTHROPIC_API_KEY
	echo '{"primaryApiKey": "made-up-host"}' >~/.claude.json
	same "$(console_key --profile claude)" made-up-host
	run -0 console_key --profile codex
	lacks made-up
	run ! grep -rqs made-up-host "$STORE"
}

@test "a credential with no login in it is not said to be shared" {
	unset ANTHROPIC_API_KEY
	run -0 in_session --profile claude 'echo "{\"mcpOAuth\": {}}" >/run/login/.credentials.json'
	lacks 'later sessions share'
	run -0 in_session --profile claude true
	says 'log in once'
}

@test "Gemini has the key in ~/.gemini/.env, and other commands do not" {
	put ~/.gemini/.env 'export GEMINI_API_KEY="made-up-gemini"'
	run -0 in_session --profile gemini 'cat ~/.gemini/.env'
	says placeholder-for-GEMINI_API_KEY
	lacks 'log in'
	run -0 in_session --profile claude 'cat ~/.gemini/.env'
	lacks placeholder
}

@test "a subagent's memory and a workflow are shown, and held" {
	put ~/.claude/workflows/old.js old
	claude s 'grep old workflows/old.js; mkdir -p agent-memory/reviewer
		echo learnt >agent-memory/reviewer/MEMORY.md; echo steps >workflows/new.js'
	run -0 session diff s
	says +learnt
	says +steps
	session commit s
	[ ! -e ~/.claude/agent-memory/reviewer/MEMORY.md ]
	session commit s --allow ~/.claude/agent-memory --allow ~/.claude/workflows
	same "$(cat ~/.claude/agent-memory/reviewer/MEMORY.md ~/.claude/workflows/new.js)" $'learnt\nsteps'
}

@test "a linked worktree has the main checkout's memory, but not its conversations" {
	echo one >notes
	git_project
	put ~/.claude/"$MINE"/memory/MEMORY.md old
	put ~/.claude/"$MINE"/1.jsonl private
	git worktree add -q ~/linked
	cd ~/linked
	claude s 'test ! -e $MINE/1.jsonl; echo new >>$MINE/memory/MEMORY.md'
	run -0 session diff s
	says +new
	session commit s
	same "$(cat ~/.claude/"$MINE"/memory/MEMORY.md)" $'old\nnew'

	mkdir ~/downloaded && cp .git ~/downloaded && cd ~/downloaded
	claude t 'test ! -e $MINE/memory'
}

@test "an MCP server that the agent adds is shown and held, and the user's own are not" {
	echo '{"theme": "dark", "mcpServers": {"users": {"command": "old"}}}' >~/.claude.json
	before=$(cat ~/.claude.json)
	claude s true
	echo '{}' >~/.claude.json
	run -0 claude s 'jq --arg p "$OLDPWD" ".projects[\$p].mcpServers.added.command = \"new\"" \
		~/.claude.json >~/new; mv ~/new ~/.claude.json'
	says added-mcp-servers.json
	echo "$before" >~/.claude.json
	run -0 session diff s
	says '"command": "new"'

	session commit s
	[ ! -e ~/.claude/added-mcp-servers.json ]
	session commit s --allow ~/.claude/added-mcp-servers.json
	same "$(jq -c . ~/.claude/added-mcp-servers.json)" '{"mcpServers":{"added":{"command":"new"}}}'
	same "$(cat ~/.claude.json)" "$before"
}

@test "Codex has its plugins, and a change to one is held" {
	put ~/.codex/plugins/cache/market/notes/1/SKILL.md old
	run -0 session run --commit --profile codex -- sh -ec \
		'cd ~/.codex/plugins/cache/market/notes/1; grep old SKILL.md; echo new >SKILL.md'
	says held
	same "$(cat ~/.codex/plugins/cache/market/notes/1/SKILL.md)" old
}

@test "Codex is told to do without its daemon, and no session keeps one" {
	run -0 session run -n s --profile codex -- sh -ec \
		'cat /etc/codex/config.toml; mkdir ~/.codex/packages; touch ~/.codex/packages/daemon'
	says 'daemon_auto_start = false'
	session exec s -- test ! -e ~/.codex/packages
}
