#!/usr/bin/env bats
# shellcheck disable=SC2016,SC2088
# The user's MCP servers arrive with their programs, and get secrets only when they are named.

load ../lib/common
load ../lib/settings

@test "the servers of Claude Code, Codex and Gemini can be started" {
	for name in user local other codex; do program ~/servers/"$name" "echo $name"; done
	put ~/servers/python/main.py 'print("gemini")'
	jq -n --arg mine "$PROJECT" --arg s ~/servers '{mcpServers: {user: {command: "\($s)/user"}},
		projects: {($mine): {mcpServers: {local: {command: "sh", args: ["\($s)/local"]}}},
			"/other": {mcpServers: {other: {command: "\($s)/other"}}}}}' >~/.claude.json
	put ~/.codex/config.toml '[mcp_servers.a]' "command = \"$HOME/servers/codex\""
	put ~/.gemini/settings.json "{\"mcpServers\": {\"a\": {\"command\": \"python3\",
		\"args\": [\"main.py\"], \"cwd\": \"$HOME/servers/python\"}}}"

	run -0 in_session 'cd ~/servers; test ! -e other; ./user; ./local; ./codex; python3 python/main.py
		jq -r ".. | .mcpServers? // {} | keys[]" ~/.claude.json'
	same "$(xargs <<<"$output")" 'user local codex gemini user local'
}

@test "a server starts without its secrets, and the hint grants them for one run" {
	program ~/bin/claude 'cat ~/.claude.json; env'
	PATH=~/bin:$PATH
	jq -n '{mcpServers: {
		db: {command: "db", args: ["--token", "hunter2", "postgres://me:hunter2@db/", "plain"],
			env: {WORD: "hunter2", LOG_LEVEL: "debug"}},
		web: {type: "http", url: "https://example.com/mcp", headers: {Authorization: "Bearer hunter3"}},
		open: {command: "open"}}}' >~/.claude.json

	run -0 session run -n s claude
	lacks hunter
	says '"plain"'
	says '"debug"'
	says https://example.com/mcp
	says '"${MCP_DB_ENV_WORD:-}"'
	says "the MCP server 'db' lacks its secrets"
	lacks "server 'open'"
	run -0 session config --profile claude
	says 'session run --mcp db'

	run -0 session run -n s --mcp db claude
	says MCP_DB_ENV_WORD=hunter2
	says MCP_DB_ARGS_2=postgres://me:hunter2@db/
	lacks hunter3
	lacks "server 'db'"
	same "$(grep -rs hunter "$STORE")" ''
}

@test "a variable that a server names is passed only with that server" {
	export WORD=hunter2 OTHER=hunter3
	put ~/.claude.json '{"mcpServers": {"a": {"headers": {"Authorization": "Bearer ${WORD}"}}}}'
	put ~/.codex/config.toml '[mcp_servers.a]' 'env_vars = ["WORD"]' \
		'[mcp_servers.b]' 'bearer_token_env_var = "OTHER"'
	put ~/.gemini/settings.json '{"mcpServers": {"a": {"env": {"KEY": "$WORD"}}}}'

	for name in claude codex gemini; do
		run -0 session config --profile "$name"
		says "the MCP server 'a' lacks its secrets"
		same "$(in_session --profile "$name" 'echo "[$WORD]"' 2>/dev/null)" '[]'
		same "$(in_session --profile "$name" --mcp a 'echo "$WORD$OTHER"' 2>/dev/null)" hunter2
	done
	put .session.ini 'mcp = a'
	same "$(in_session --profile claude 'echo "[$WORD]"' 2>/dev/null)" '[]'
	run -0 in_session --profile claude --mcp typo true
	says "no server 'typo'"
}

@test "a server on the host is reached only if its port is given" {
	put ~/.gemini/settings.json '{"mcpServers": {"ide": {"httpUrl": "http://localhost:8112/mcp"}}}'
	run -0 session config --profile gemini
	says 'host-port = 8112'
	user_settings 'host-port = 8112'
	run -0 session config --profile gemini
	lacks "server 'ide'"
}

@test "a server's package is shown, and the data that it serves is only named" {
	put ~/server/package.json '{}'
	for file in server/{dist/{index.js,tools/a.js},.env,notes.md} documents/a; do put ~/"$file" text; done
	jq -n --arg h ~ '{mcpServers: {files: {command: "node",
		args: ["\($h)/server/dist/index.js", "\($h)/documents"]}}}' >~/.claude.json

	same "$(in_session 'cd; find server documents -type f 2>/dev/null | sort | xargs')" \
		'server/dist/index.js server/dist/tools/a.js server/package.json'
	run -0 session config --profile claude
	says 'ro = ~/documents'
}

@test "a password among a server's arguments is withheld, and a port or a package is not" {
	jq -n '{mcpServers: {
		short: {command: "db", args: ["-u", "root", "-p", "hunter2"]},
		joined: {command: "db", args: ["-phunter2"]},
		shell: {command: "sh", args: ["-c", "DB=hunter2 npx server"]},
		quoted: {command: "sh", args: ["-c", "/usr/bin/env DB=\"hunter2\" server"]},
		docker: {command: "docker", args: ["run", "-e", "DB=hunter2", "image"]},
		open: {command: "npx", args: ["-p", "@a/b", "-p", "8080", "-c", "NODE_ENV=test b"]}}}' \
		>~/.claude.json

	run -0 in_session --profile claude 'cat ~/.claude.json; env'
	lacks hunter
	lacks MCP_OPEN
	says 'NODE_ENV=test b'
	same "$(in_session --profile claude --mcp short 'echo "$MCP_SHORT_ARGS_3"' 2>/dev/null)" hunter2
}
