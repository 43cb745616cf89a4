#!/usr/bin/env bats
# Each agent sends its provider the same instructions and tools in a session as on the host.
#
# Every part of the set-up has a mark, such as MARK_IMPORT. The run on the host is the control: it
# must have each mark, or else the two could agree in lacking one.

load ../lib/world
load agents
load ../lib/settings

MCP_URL=http://mcp.test:8112/mcp

# The server has a namespace of its own, since no address of the "host" counts as public.
start_public_mcp_server() {
	local holder

	hold_namespaces network_admin unshare --net
	holder=$!
	world_links "$holder"
	echo '203.0.113.10 mcp.test' >>"$NETWORK_DIR/hosts"
	background network_admin nsenter --net --target "$holder" python3 \
		"$BATS_TEST_DIRNAME/provider.py" --address 203.0.113.10 --port 8112 --log "$BATS_TEST_TMPDIR/mcp"
	eventually test -e "$BATS_TEST_TMPDIR/mcp"
}

# skill DIRECTORY: its name is its mark.
skill() {
	put "$1/SKILL.md" --- "name: ${1##*/}" 'description: Helps.' --- 'Do it well.'
}

# What the agents' settings name lies all over the home, outside their own directories.
furnish_home() {
	put ~/notes/style.md MARK_IMPORT
	program ~/guards/start.sh "echo '$(jq -cn '{hookSpecificOutput:
		{hookEventName: "SessionStart", additionalContext: "MARK_HOOK"}}')'"
	mkdir ~/servers
	cp "$BATS_TEST_DIRNAME/mcp.py" ~/servers
	skill ~/dotfiles/linked-skill
	skill ~/.agents/skills/shared-skill
	HOOKS=$(jq -cn --arg hook ~/guards/start.sh \
		'{SessionStart: [{hooks: [{type: "command", command: $hook}]}]}')
	STDIO=$(jq -cn --arg server ~/servers/mcp.py \
		'{command: "python3", args: [$server, "over_stdio"]}')
	start_public_mcp_server
}

# told COMMAND...: runs an agent, and prints the tools and the lines of text of its first request
# that offers tools. The ids that differ between any two runs are left out.
told() {
	: >"$REQUESTS"
	"$@" 'run <<true>>' </dev/null >&2 || return
	jq -sr 'map(.request | select([.. | .tools? | arrays[]] != [])) | first |
		(.. | .tools? | arrays[] | .functionDeclarations[]? // . | del(.tools) | tojson),
		([.system, .messages, .instructions, .input, .systemInstruction, .contents] |
			del(.. | .id?, .type?, .role?, .tools?) | .. | strings)' "$REQUESTS" |
		sed -E '/^$/d; s/[0-9a-f]{8}(-[0-9a-f]{4}){3}-[0-9a-f]{12}/UUID/g'
}

# Drops our own text, and the lines with which the agents say where they read it.
without_note() {
	sed -e '/^# You are in a sandbox$/,/session trace -- COMMAND/d' \
		-e '\,^Contents of /etc/claude-code/CLAUDE.md,d' \
		-e '/^<.\?managed_developer_instructions>$/d' \
		-e '\,Context from: .*/extensions/session/GEMINI.md,d'
}

# MCP servers and skills are listed in the order in which they are found, as lines or within one.
in_order() {
	python3 -c 'import re, sys
for line in sys.stdin:
    print(*sorted(re.findall(r"[\w-]+|\S", line)) if "activate_skill" in line else [line.rstrip()])' | sort
}

# compare MARKS COMMAND...
compare() {
	local outside inside mark

	outside=$(told in_network "${@:2}")
	for mark in $1; do
		[[ $outside == *"$mark"* ]] || { echo "even the host lacks $mark" && return 1; }
	done
	inside=$(told session run -n s -- "${@:2}")
	[[ $inside == *'session allow s HOST'* ]]
	same "$(without_note <<<"$inside" | in_order)" "$(in_order <<<"$outside")"

	run -0 session diff s
	lacks sandbox
	run -0 session status s
	lacks held
	lacks outside
}

@test "Claude Code has the same instructions and tools as on the host" {
	start_provider
	furnish_home
	put ~/.claude/CLAUDE.md MARK_USER '@~/notes/style.md'
	put ~/.claude/rules/tests.md MARK_RULE
	put ~/CLAUDE.md MARK_ABOVE
	put ./CLAUDE.md MARK_PROJECT
	skill ~/.claude/skills/own-skill
	ln -s ~/dotfiles/linked-skill ~/.claude/skills
	put ~/.claude/settings.json "{\"hooks\": $HOOKS}"
	put ~/market/.claude-plugin/marketplace.json \
		'{"name": "market", "owner": {"name": "me"}, "plugins": [{"name": "kit", "source": "./kit"}]}'
	put ~/market/kit/.claude-plugin/plugin.json '{"name": "kit", "version": "1.0.0"}'
	skill ~/market/kit/skills/plugin-skill
	in_network claude plugin marketplace add ~/market
	in_network claude plugin install kit@market
	in_network claude mcp add-json --scope user near "$STDIO"
	in_network claude mcp add --transport http far "$MCP_URL"

	compare 'MARK_USER MARK_IMPORT MARK_RULE MARK_ABOVE MARK_PROJECT own-skill
		linked-skill MARK_HOOK plugin-skill over_stdio over_http' "${CLAUDE[@]}"
}

@test "Codex has the same instructions and tools as on the host" {
	use_codex
	furnish_home
	put ~/.codex/AGENTS.md MARK_USER
	put ./AGENTS.md MARK_PROJECT
	skill ~/.codex/skills/own-skill
	ln -s ~/dotfiles/linked-skill ~/.codex/skills
	put ~/.codex/hooks.json "{\"hooks\": $HOOKS}"
	sed -i -e "1i model_instructions_file = \"$HOME/notes/style.md\"" \
		-e '1i developer_instructions = "MARK_DEVELOPER"' \
		-e 's/plugins = false/plugins = true/' ~/.codex/config.toml
	put ~/market/.agents/plugins/marketplace.json \
		'{"name": "market", "plugins": [{"name": "kit", "source": {"source": "local", "path": "./kit"}}]}'
	put ~/market/kit/.codex-plugin/plugin.json '{"name": "kit", "version": "1.0.0"}'
	skill ~/market/kit/skills/plugin-skill
	in_network codex plugin marketplace add ~/market
	in_network codex plugin add kit@market
	cat >>~/.codex/config.toml <<-EOF
		[mcp_servers.near]
		command = "python3"
		args = ["$HOME/servers/mcp.py", "over_stdio"]
		required = true
		[mcp_servers.far]
		url = "$MCP_URL"
		required = true
	EOF

	compare 'MARK_USER MARK_IMPORT MARK_DEVELOPER MARK_PROJECT own-skill linked-skill
		shared-skill MARK_HOOK plugin-skill mcp__near mcp__far' \
		"${CODEX[@]}" --dangerously-bypass-hook-trust
}

@test "Gemini CLI has the same instructions and tools as on the host" {
	use_gemini
	furnish_home
	put ~/.gemini/GEMINI.md MARK_USER '@./parts/more.md'
	put ~/.gemini/parts/more.md MARK_IMPORT
	put ./GEMINI.md MARK_PROJECT
	put ~/.gemini/trustedFolders.json "{\"$PROJECT\": \"TRUST_FOLDER\"}"
	skill ~/.gemini/skills/own-skill
	ln -s ~/dotfiles/linked-skill ~/.gemini/skills
	put ~/.gemini/settings.json "$(jq --argjson hooks "$HOOKS" --argjson near "$STDIO" \
		--arg url "$MCP_URL" '. + {$hooks, mcpServers: {$near, far: {httpUrl: $url}}}' \
		~/.gemini/settings.json)"
	put ~/market/kit/gemini-extension.json '{"name": "kit", "version": "1.0.0"}'
	put ~/market/kit/GEMINI.md MARK_PLUGIN
	in_network gemini extensions link --consent ~/market/kit </dev/null

	compare 'MARK_USER MARK_IMPORT MARK_PROJECT own-skill linked-skill
		shared-skill MARK_HOOK MARK_PLUGIN over_stdio over_http' "${GEMINI[@]}"
}
