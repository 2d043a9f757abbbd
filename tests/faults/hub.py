"""A model hub on loopback that serves one folder, and can break off in the middle of a file."""

import hashlib
import json
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer
from threading import Thread


class Hub(ThreadingHTTPServer):
    # The file that ends early, and the one of which the second half never comes.
    cut = stall = None

    def __init__(self, folder):
        super().__init__(("127.0.0.1", 0), Handler)
        self.folder, self.address = folder, f"http://127.0.0.1:{self.server_port}"
        Thread(target=self.serve_forever, args=[0.05], daemon=True).start()

    def __exit__(self, *_):
        self.shutdown()
        self.server_close()


class Handler(BaseHTTPRequestHandler):
    def do_HEAD(self):
        _, body = self._wanted()
        self._headers(body, len(body))

    def do_GET(self):
        name, body = self._wanted()
        half = body[: len(body) // 2]
        self._headers(body, len(half if name == self.server.cut else body))
        self.wfile.write(half if name in (self.server.cut, self.server.stall) else body)
        if name == self.server.stall:
            self.rfile.read()

    def _wanted(self):
        folder = self.server.folder
        if "/resolve/" in self.path:
            name = self.path.split("/resolve/")[1].split("/", 1)[1]
            return name, (folder / name).read_bytes()
        files = [str(path.relative_to(folder)) for path in folder.rglob("*") if path.is_file()]
        tree = [{"type": "file", "path": name, "size": 0, "oid": "0"} for name in sorted(files)]
        return "", json.dumps(tree).encode()

    def _headers(self, body, length):
        self.send_response(200)
        self.send_header("Content-Length", length)
        self.send_header("ETag", f'"{hashlib.sha256(body).hexdigest()}"')
        self.send_header("X-Repo-Commit", self.server.folder.name)
        self.end_headers()

    def log_message(self, *_):
        pass
