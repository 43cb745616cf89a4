#!/usr/bin/env python3
"""An offline stand-in for the providers of Claude Code, Codex and Gemini CLI.

The prompt is the script: "run <<COMMAND>>" makes the model call the agent's shell tool with that
command, and then say MOCK_DONE. Nothing is kept between requests, so agents can share one server.
The log has a line of JSON for each request, with all the commands that its conversation holds,
and the whole request. The path /mcp is an MCP server (mcp.py).

With --certificate it also serves all that on port 443, with Codex's websocket, and with OAuth, where
each refresh token works only once.
"""

import argparse
import base64
import hashlib
import json
import re
import ssl
import threading
import uuid
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from typing import Any, Iterator, Optional

import mcp

Json = dict[str, Any]

DONE = "MOCK_DONE"
SCRIPT = re.compile(r"run <<(.*?)>>(?!\S)", re.DOTALL)
WEBSOCKET_GUID = "258EAFA5-E914-47DA-95CA-C5AB0DC85B11"
RESULTS = ('"tool_result"', '"function_call_output"', '"functionResponse"')


def strings_in(value: Any) -> Iterator[str]:
    if isinstance(value, str):
        yield value
    elif isinstance(value, (dict, list)):
        for member in value.values() if isinstance(value, dict) else value:
            yield from strings_in(member)


def read_conversation(turns: list[Json]) -> tuple[list[str], Optional[str]]:
    """Returns every command that was asked for, and the last one if it has not been run."""
    commands: list[str] = []
    pending = None
    for turn in turns:
        if any(mark in json.dumps(turn) for mark in RESULTS):
            pending = None
        for text in strings_in(turn):
            for pending in SCRIPT.findall(text):
                commands.append(pending)
    return commands, pending


def new_id(kind: str) -> str:
    return f"{kind}_{uuid.uuid4().hex}"


def anthropic_events(command: Optional[str]) -> list[Json]:
    block: Json = {"type": "text", "text": ""}
    delta = {"type": "text_delta", "text": DONE}
    if command:
        block = {"type": "tool_use", "id": new_id("toolu"), "name": "Bash", "input": {}}
        delta = {"type": "input_json_delta", "partial_json": json.dumps({"command": command})}
    usage = {"input_tokens": 1, "output_tokens": 1}
    message = {"id": new_id("msg"), "type": "message", "role": "assistant", "model": "mock"}
    stop = {"stop_reason": "tool_use" if command else "end_turn"}
    return [
        {"type": "message_start", "message": {**message, "content": [], "usage": usage}},
        {"type": "content_block_start", "index": 0, "content_block": block},
        {"type": "content_block_delta", "index": 0, "delta": delta},
        {"type": "content_block_stop", "index": 0},
        {"type": "message_delta", "delta": stop, "usage": usage},
        {"type": "message_stop"},
    ]


def openai_events(command: Optional[str]) -> list[Json]:
    content = [{"type": "output_text", "text": DONE}]
    item: Json = {"type": "message", "role": "assistant", "content": content}
    if command:
        call = {"name": "exec_command", "arguments": json.dumps({"cmd": command})}
        item = {"type": "function_call", "call_id": new_id("call"), **call}
    response = {"id": new_id("resp")}
    return [
        {"type": "response.created", "response": response},
        {"type": "response.output_item.done", "item": item},
        {"type": "response.completed", "response": response},
    ]


def gemini_events(command: Optional[str]) -> list[Json]:
    call = {"functionCall": {"name": "run_shell_command", "args": {"command": command}}}
    content = {"role": "model", "parts": [call if command else {"text": DONE}]}
    return [{"candidates": [{"content": content, "finishReason": "STOP"}]}]


# The end of a request's path, the member that holds the conversation, and the answer's format.
PROVIDERS = (
    ("/v1/messages", "messages", anthropic_events),
    ("/responses", "input", openai_events),
    (":streamGenerateContent", "contents", gemini_events),
)


class Provider(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    log_path = ""
    lock = threading.Lock()
    spent: set[str] = set()

    def log_message(self, *_: Any) -> None:
        pass

    def record(self, **entry: Any) -> None:
        with self.lock, open(self.log_path, "a", encoding="utf-8") as log:
            print(json.dumps(entry), file=log)

    def reply(self, status: int, body: str = "{}", kind: str = "application/json") -> None:
        self.send_response(status)
        self.send_header("Content-Type", kind)
        self.send_header("Content-Length", str(len(body)))
        self.end_headers()
        if self.command != "HEAD":
            self.wfile.write(body.encode())

    def stream(self, events: list[Json]) -> None:
        names = [f"event: {event['type']}\n" if "type" in event else "" for event in events]
        body = "".join(f"{name}data: {json.dumps(event)}\n\n" for name, event in zip(names, events))
        self.reply(200, body, "text/event-stream")

    def refresh(self, token: str) -> None:
        with self.lock:
            reused = token in self.spent
            self.spent.add(token)
        self.record(refreshed=token, reused=reused)
        if reused:
            self.reply(400, '{"error": "invalid_grant"}')
            return
        grant = {"access_token": f"access-after-{token}", "refresh_token": f"{token}-next"}
        scope = "user:inference user:profile"
        self.reply(200, json.dumps({**grant, "expires_in": 28800, "scope": scope}))

    def key(self) -> Optional[str]:
        keys = [self.headers[name] for name in ("x-api-key", "x-goog-api-key", "authorization")]
        return next(filter(None, keys), None)

    def read_frame(self) -> Optional[bytes]:
        head = self.rfile.read(2)
        if len(head) < 2 or head[0] & 15 == 8:
            return None
        size = head[1] & 127
        if size >= 126:
            size = int.from_bytes(self.rfile.read(2 if size == 126 else 8), "big")
        mask = self.rfile.read(4)
        return bytes(byte ^ mask[i % 4] for i, byte in enumerate(self.rfile.read(size)))

    def websocket(self) -> None:
        digest = hashlib.sha1((self.headers["sec-websocket-key"] + WEBSOCKET_GUID).encode()).digest()
        self.send_response(101)
        self.send_header("Upgrade", "websocket")
        self.send_header("Connection", "Upgrade")
        self.send_header("Sec-WebSocket-Accept", base64.b64encode(digest).decode())
        self.end_headers()
        while frame := self.read_frame():
            commands, pending = read_conversation(json.loads(frame)["input"])
            self.record(commands=commands, key=self.key(), websocket=True)
            for event in openai_events(pending):
                text = json.dumps(event).encode().ljust(126)
                self.wfile.write(b"\x81\x7e" + len(text).to_bytes(2, "big") + text)
        self.close_connection = True

    def do_GET(self) -> None:
        if self.headers["host"] == "api.openai.com" and "sec-websocket-key" in self.headers:
            self.websocket()
            return
        if self.path != "/api/oauth/profile":
            self.reply(405 if self.path == "/mcp" else 404)
            return
        owner = self.headers.get("authorization", "").rpartition("-")[2]
        account = {"uuid": str(uuid.uuid4()), "email": f"{owner}@example.com"}
        organization = {"uuid": str(uuid.uuid4()), "organization_type": "claude_pro"}
        self.reply(200, json.dumps({"account": account, "organization": organization}))

    do_HEAD = do_GET

    def do_POST(self) -> None:
        body = self.rfile.read(int(self.headers.get("Content-Length", 0)))
        path = self.path.split("?")[0]
        if path.endswith("/oauth/token"):
            self.refresh(json.loads(body)["refresh_token"])
            return
        if path in ("/mcp", "/graphql") and self.key():
            self.record(commands=[], key=self.key(), path=path)
        if path == "/graphql":
            self.reply(200)
            return
        if path == "/mcp":
            answer = mcp.answer("over_http", json.loads(body))
            self.reply(200 if answer else 202, answer)
            return
        for ending, member, events in PROVIDERS:
            if path.endswith(ending):
                request = json.loads(body)
                commands, pending = read_conversation(request[member])
                self.record(commands=commands, key=self.key(), request=request)
                # Claude Code also asks for titles and the like, and then offers no tools.
                self.stream(events(None if member == "messages" and not request.get("tools") else pending))
                return
        self.reply(404)


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__)
    parser.add_argument("--address", default="127.0.0.1")
    parser.add_argument("--port", type=int, required=True)
    parser.add_argument("--log", required=True, help="made once the server listens")
    parser.add_argument("--certificate", help="a PEM file with the key too")
    args = parser.parse_args()

    Provider.log_path = args.log
    ThreadingHTTPServer.request_queue_size = 128
    server = ThreadingHTTPServer((args.address, args.port), Provider)
    if args.certificate:
        context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
        context.load_cert_chain(args.certificate)
        secure = ThreadingHTTPServer(("", 443), Provider)
        secure.socket = context.wrap_socket(secure.socket, True, do_handshake_on_connect=False)
        threading.Thread(target=secure.serve_forever, daemon=True).start()
    open(args.log, "w", encoding="utf-8").close()
    server.serve_forever()


if __name__ == "__main__":
    main()
