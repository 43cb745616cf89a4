"""usage: key-server.py CERTIFICATE LOG REPOSITORIES ADDRESS

Serves HTTPS on 8443 and HTTP on 8111. On 0.0.0.0 it also serves HTTPS on 443, and is a proxy on
3128. The log has "METHOD HOST PATH CREDENTIAL" for each request.
"""

import base64
import hashlib
import json
import os
import select
import socket
import ssl
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

CERTIFICATE, LOG, REPOSITORIES, ADDRESS = sys.argv[1:]
GO_ON = threading.Event()


class Server(BaseHTTPRequestHandler):
    protocol_version = "HTTP/1.1"
    disable_nagle_algorithm = True

    def log_message(self, *_):
        pass

    def credential(self):
        names = ("x-api-key", "authorization", "x-company", "x-note")
        value = " ".join(self.headers[name] for name in names if name in self.headers)
        return base64.b64decode(value[6:]).decode() if value.startswith("Basic ") else value

    def record(self):
        with open(LOG, "a", encoding="utf-8") as log:
            print(self.command, self.headers["host"], self.path, self.credential() or "-", file=log)

    def body(self):
        if "transfer-encoding" not in self.headers:
            return self.rfile.read(int(self.headers.get("content-length", 0)))
        pieces = []
        while size := int(self.rfile.readline(), 16):
            pieces.append(self.rfile.read(size + 2)[:-2])
        self.rfile.readline()
        return b"".join(pieces)

    def head(self, status, **fields):
        self.send_response(status)
        for name, value in fields.items():
            self.send_header(name.replace("_", "-"), value)
        self.end_headers()

    def reply(self, body, status=200, **fields):
        self.head(status, content_length=len(body), **fields)
        if self.command != "HEAD":
            self.wfile.write(body)

    def stream(self):
        """The second piece waits for a request that the client makes once it has the first."""
        self.head(200, transfer_encoding="chunked")
        self.wfile.write(b"6\r\nfirst\n\r\n")
        GO_ON.wait()
        self.wfile.write(b"7\r\nsecond\n\r\n0\r\n\r\n")

    def websocket(self):
        self.head(101, upgrade="websocket", connection="upgrade", sec_websocket_accept="made-up")
        while piece := self.rfile.read1():
            self.wfile.write(piece.replace(b"?", self.credential().encode()))
        self.close_connection = True

    def frames(self):
        """A frame that pauses inside the key until the client writes, then one that ends as keys start."""
        key = self.credential().encode()
        self.head(101, upgrade="websocket", connection="upgrade", sec_websocket_accept="made-up")
        self.wfile.write(b"\x81\x7e" + (200 + len(key)).to_bytes(2, "big") + b"x" * 200 + key[:9])
        self.rfile.read(1)
        self.wfile.write(key[9:] + b"\x81\x04" + key[:4])
        self.rfile.read(1)
        self.close_connection = True

    def git(self, body):
        if not self.headers.get("authorization", "").startswith("Basic "):
            self.reply(b"", 401, www_authenticate="Basic")
            return
        path, _, query = self.path.partition("?")
        env = {"GIT_PROJECT_ROOT": REPOSITORIES, "GIT_HTTP_EXPORT_ALL": "1", "REMOTE_USER": "user",
               "PATH_INFO": path, "QUERY_STRING": query, "REQUEST_METHOD": self.command,
               "CONTENT_TYPE": self.headers.get("content-type", ""), "PATH": os.environ["PATH"]}
        out = subprocess.run(["git", "http-backend"], input=body, env=env, capture_output=True).stdout
        head, _, content = out.partition(b"\r\n\r\n")
        self.reply(content, content_type=head.decode().split("Content-Type: ")[1].split()[0])

    def do_CONNECT(self):
        self.record()
        with socket.create_connection(("127.0.0.1", 443)) as server:
            self.head(200)
            peers = {server: self.connection, self.connection: server}
            while piece := (ready := select.select(peers, [], [])[0][0]).recv(65536):
                peers[ready].sendall(piece)
        self.close_connection = True

    def do_GET(self):
        body = self.body()
        self.record()
        if ".git/" in self.path:
            self.git(body)
        elif self.path == "/socket":
            self.websocket()
        elif self.path == "/frames":
            self.frames()
        elif self.path == "/stream":
            self.stream()
        elif self.path == "/redirect":
            self.reply(b"", 307, location="https://other.test/landed")
        elif self.path == "/echo":
            self.reply(str(self.headers).encode(), x_seen=self.credential())
        elif self.path == "/sum":
            self.reply(hashlib.sha1(body).hexdigest().encode())
        elif self.path == "/large":
            self.reply(bytes(40 << 20))
        elif self.headers["host"] in ("npm.test", "api.github.com"):
            package = {"name": "private", "version": "1.2.3"}
            answer = {**package, "versions": {"1.2.3": package}, "dist-tags": {"latest": "1.2.3"}}
            self.reply(json.dumps(answer).encode(), content_type="application/json")
        else:
            if self.path == "/go-on":
                GO_ON.set()
            self.reply(b"ok\n")

    do_HEAD = do_POST = do_PUT = do_DELETE = do_TRACE = do_GET


context = ssl.SSLContext(ssl.PROTOCOL_TLS_SERVER)
context.load_cert_chain(CERTIFICATE)
ThreadingHTTPServer.request_queue_size = 128
ThreadingHTTPServer.handle_error = lambda *_: None
for port in (8111, 8443) + ((443, 3128) if ADDRESS == "0.0.0.0" else ()):
    server = ThreadingHTTPServer((ADDRESS, port), Server)
    if port in (443, 8443):
        server.socket = context.wrap_socket(server.socket, True, do_handshake_on_connect=False)
    threading.Thread(target=server.serve_forever).start()
open(LOG, "w", encoding="utf-8").close()
