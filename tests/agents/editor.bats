#!/usr/bin/env bats
# shellcheck disable=SC2016
# A real TypeScript language server, on a package that the agent has linked into the project.

load ../lib/common
load ../lib/ssh

SERVER='node_modules/.bin/typescript-language-server --stdio'
MISTAKE='import { answer } from "lib"; export const text: string = answer;'
FINDING="Type 'number' is not assignable to type 'string'."

setup() {
	scratch_home
	cp -R "${SESSION_TEST_AGENTS:?run these with "make test-agents"}/typescript/node_modules" .
	echo '{"compilerOptions": {"noEmit": true, "lib": ["es5"]}, "files": ["main.ts"]}' >tsconfig.json
	session run -n s --net none -- sh -ec 'mkdir lib; ln -s ../lib node_modules/lib; echo "$1" >main.ts
		echo "export const answer: number = 42;" >lib/index.ts' sh "$MISTAKE"
}

@test "tsc and the language server work under open" {
	run -2 session open s -- sh -c node_modules/.bin/tsc
	says "$FINDING"
	run -0 session open s -- sh -c 'python3 "$0" "$1" main.ts '"$SERVER"' <main.ts' "$BATS_TEST_DIRNAME/lsp.py"
	same "$output" "$FINDING"
}

@test "the language server works in the sandbox, through ssh" {
	scratch_ssh
	host=$(ssh_host s)
	run -0 python3 "$BATS_TEST_DIRNAME/lsp.py" "$PROJECT" main.ts ssh "$host" "cd '$PROJECT' && $SERVER" <<<"$MISTAKE"
	same "$output" "$FINDING"
}
