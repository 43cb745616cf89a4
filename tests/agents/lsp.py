#!/usr/bin/env python3
"""usage: lsp.py ROOT FILE SERVER...

Plays an editor: opens ROOT/FILE in a language server, with the text on the standard input, and
prints the first errors that the server finds.
"""

import json
import subprocess
import sys
from pathlib import Path


def send(server, method, params, **more):
    body = json.dumps({"jsonrpc": "2.0", "method": method, "params": params, **more}).encode()
    server.stdin.write(b"Content-Length: %d\r\n\r\n%s" % (len(body), body))
    server.stdin.flush()


def receive(server, is_wanted):
    while True:
        headers = {}
        while line := server.stdout.readline().strip():
            name, _, value = line.partition(b":")
            headers[name] = value
        if not headers:
            sys.exit("the server has ended")
        message = json.loads(server.stdout.read(int(headers[b"Content-Length"])))
        if is_wanted(message):
            return message


def main():
    root = Path(sys.argv[1])
    document = {"uri": (root / sys.argv[2]).as_uri(), "languageId": "typescript", "version": 1}
    start = {
        "processId": None,
        "rootUri": root.as_uri(),
        "capabilities": {"textDocument": {"publishDiagnostics": {}}},
        "initializationOptions": {"disableAutomaticTypingAcquisition": True},
    }
    with subprocess.Popen(sys.argv[3:], stdin=subprocess.PIPE, stdout=subprocess.PIPE) as server:
        send(server, "initialize", start, id=1)
        receive(server, lambda message: message.get("id") == 1)
        send(server, "initialized", {})
        send(server, "textDocument/didOpen", {"textDocument": {**document, "text": sys.stdin.read()}})
        found = receive(server, lambda message: message.get("params", {}).get("diagnostics"))
        for diagnostic in found["params"]["diagnostics"]:
            print(diagnostic["message"])
        send(server, "shutdown", None, id=2)
        receive(server, lambda message: message.get("id") == 2)
        send(server, "exit", None)


if __name__ == "__main__":
    main()
