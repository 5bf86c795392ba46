"""The hub's client against a stand-in on this computer."""

import os
import subprocess
import sys
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import pytest

from mlp_course.pretrained.files import MINILM, REVISIONS


class Hub(BaseHTTPRequestHandler):
    """Refuses every token, and serves only the fixed revision of the course's model."""

    def do_HEAD(self):
        allowed = REVISIONS[MINILM] in self.path and not self.headers.get("Authorization")
        self.send_response(200 if allowed else 401)
        self.send_header("X-Error-Message", "Invalid credentials in Authorization header")
        self.send_header("X-Repo-Commit", REVISIONS[MINILM])
        self.send_header("ETag", '"b"')
        self.send_header("Content-Length", "2")
        self.end_headers()

    def do_GET(self):
        self.do_HEAD()
        self.wfile.write(b"{}")

    def log_message(self, *args):
        pass


@pytest.mark.parametrize("source", [MINILM, "someone/private"])
def test_a_stale_token_is_left_out_or_named(source, tmp_path):
    with ThreadingHTTPServer(("127.0.0.1", 0), Hub) as server:
        threading.Thread(target=server.serve_forever, daemon=True).start()
        env = {name: value for name, value in os.environ.items() if not name.startswith("HF_")}
        env |= {
            "HF_ENDPOINT": f"http://127.0.0.1:{server.server_port}",
            "HF_HOME": str(tmp_path),
            "HF_TOKEN": "made-up",
            "HF_HUB_DISABLE_XET": "1",
            "HF_HUB_DISABLE_TELEMETRY": "1",
            "no_proxy": "127.0.0.1",
        }
        program = f"from mlp_course import pretrained; pretrained.locate({source!r})"
        run = subprocess.run([sys.executable, "-c", program], env=env, capture_output=True)
        server.shutdown()
    assert (run.returncode == 0) == (source == MINILM), run.stderr
    assert (b"check your saved token" in run.stderr) == (source != MINILM)
