"""Fails unless the given logdoc reaches a server by the name localhost, which static linking can break."""

import http.server
import subprocess
import sys
import threading

asked: list[str] = []


class EmptyProject(http.server.BaseHTTPRequestHandler):
    def do_GET(self) -> None:
        asked.append(self.path)
        self.send_response(200)
        self.end_headers()
        self.wfile.write(b"[]")

    def log_message(self, *_: object, **__: object) -> None:
        """A check that passes is quiet."""


with http.server.HTTPServer(("127.0.0.1", 0), EmptyProject) as server:
    threading.Thread(target=server.serve_forever, daemon=True).start()
    url = f"http://localhost:{server.server_port}"
    replay = [*sys.argv[1:], "bot", "--forge=gitea", f"--url={url}", "--replay=a/b", "--format=jsonl"]
    # With no environment, no proxy or token is used.
    subprocess.run(replay, env={}, check=True)
    server.shutdown()
if not asked:
    sys.exit(f"logdoc never reached {url}")
