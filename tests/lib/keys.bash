# shellcheck shell=bash
# Hosts that want keys, under their real names, in a network with no route out.
# shellcheck disable=SC2034

load ../lib/world

KEY=made-up-key-that-must-stay-outside
KEY_HOSTS=(api.anthropic.com api.openai.com chatgpt.com generativelanguage.googleapis.com
	github.com api.github.com npm.test a.wide.test other.test)

# Makes that network. IN_WORLD runs a command where those hosts are. Their certificate and key are in
# $SERVER_PEM, and the user trusts their CA, as one would a company's.
key_world() {
	local names=${KEY_HOSTS[*]/#/DNS:} ec=(-newkey ec -pkeyopt ec_paramgen_curve:prime256v1 -noenc)

	private_network
	echo "203.0.113.10 ${KEY_HOSTS[*]} forged.test proxy.test" >>"$NETWORK_DIR/hosts"
	SERVER_PEM=$BATS_TEST_TMPDIR/server.pem
	export SSL_CERT_FILE=$HOME/company.pem
	openssl req -x509 "${ec[@]}" -subj /CN=company -keyout "$BATS_TEST_TMPDIR/ca.key" \
		-out "$SSL_CERT_FILE" 2>/dev/null
	openssl req -x509 "${ec[@]}" -subj /CN=world -CA "$SSL_CERT_FILE" \
		-CAkey "$BATS_TEST_TMPDIR/ca.key" -addext basicConstraints=CA:false \
		-addext "subjectAltName=${names// /,},IP:127.0.0.1" -keyout "$SERVER_PEM" -out - \
		2>/dev/null >"$SERVER_PEM.crt"
	cat "$SERVER_PEM.crt" >>"$SERVER_PEM"

	hold_namespaces network_admin unshare --net
	IN_WORLD=(network_admin nsenter --net --target "$!")
	world_links "$!"
}

# descendants PID
descendants() {
	local child

	for child in $(pgrep -P "$1"); do
		echo "$child"
		descendants "$child"
	done
}

# part_of RUN NAME: the process id of the gateway or the keeper of that "session run".
part_of() {
	pgrep -P "$1" -x "session-$2"
}

# holders RUN TEXT...: the processes of that run's sandbox, and its files, that have each text. It
# searches from outside, so that it can read init too.
holders() {
	local init

	init=$(pgrep -P "$1" -x session | head -n 1)
	network_admin python3 "$BATS_TEST_DIRNAME/../lib/search.py" "$init $(descendants "$init")" "${@:2}"
}
