"""A web server on the loopback interface, whose replies each test scripts."""

import threading
from contextlib import contextmanager
from dataclasses import dataclass, field
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer


@dataclass
class Reply:
    body: bytes = b""
    status: int = 200
    headers: dict = field(default_factory=dict)
    promised: int | None = None
    stalls: bool = False
    hangs_up: bool = False
    silent: bool = False


class _Handler(BaseHTTPRequestHandler):
    def do_GET(self):
        self.server.requests.append(self.path)
        replies = self.server.replies.get(self.path, [Reply(status=404)])
        reply = replies.pop(0) if len(replies) > 1 else replies[0]
        if reply.silent:
            self.server.closing.wait()
        if reply.silent or reply.hangs_up:
            return
        self.send_response(reply.status)
        for name, value in {
            "Content-Length": reply.promised or len(reply.body),
            **reply.headers,
        }.items():
            self.send_header(name, str(value))
        self.end_headers()
        self.wfile.write(reply.body)
        if reply.stalls:
            self.server.closing.wait()

    def log_message(self, *_):
        pass


class Server(ThreadingHTTPServer):
    def __init__(self, tls=None):
        super().__init__(("127.0.0.1", 0), _Handler)
        self.scheme = "https" if tls else "http"
        if tls:
            self.socket = tls.wrap_socket(self.socket, server_side=True)
        self.replies = {}
        self.requests = []
        self.closing = threading.Event()

    def url(self, name):
        return f"{self.scheme}://127.0.0.1:{self.server_port}/{name}"

    def serve(self, name, *replies):
        """Answer requests for `name` with `replies` in turn, then repeat the last."""
        self.replies[f"/{name}"] = list(replies)
        return self.url(name)


@contextmanager
def running_server(tls=None):
    with Server(tls) as server:
        threading.Thread(target=server.serve_forever, args=[0.01]).start()
        try:
            yield server
        finally:
            server.closing.set()
            server.shutdown()
