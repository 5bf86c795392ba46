"""The download, against mirrors on this machine."""

import gzip
import hashlib
import threading
from http.server import BaseHTTPRequestHandler, ThreadingHTTPServer

import numpy as np
import pytest

from mlp_course import data
from mlp_course.data import download
from mlp_course.data.bundled import FILES

DEBIAN = download.DEBIAN
FAULTS = ["403", "503", "stall", "half", "html", "other"]


class Mirror(BaseHTTPRequestHandler):
    def do_GET(self):
        _, behaviour, name = self.path.split("/")
        self.server.requests.append(behaviour)
        body = (
            (FILES / "mnist" if behaviour == "other" else self.server.folder) / name
        ).read_bytes()
        if behaviour == "stall":
            self.server.finished.wait(10)
        elif behaviour.isdigit():
            self.send_error(int(behaviour))
        else:
            body = b"<html>Please sign in</html>" if behaviour == "html" else body
            self.send_response(200)
            self.send_header("Content-Length", str(len(body)))
            self.end_headers()
            self.wfile.write(body[: len(body) // 2] if behaviour == "half" else body)

    def log_message(self, *args):
        pass


@pytest.fixture
def serve(tmp_path, monkeypatch):
    server = ThreadingHTTPServer(("127.0.0.1", 0), Mirror)
    server.requests, server.finished = [], threading.Event()
    threading.Thread(target=server.serve_forever, args=[0.01], daemon=True).start()
    monkeypatch.setenv("MLP_COURSE_CACHE", str(tmp_path))
    monkeypatch.setenv("no_proxy", "127.0.0.1")
    monkeypatch.setattr(download, "DEBIAN", tmp_path / "absent")
    monkeypatch.setattr(download, "MIRRORS", [])

    def start(*behaviours, folder=FILES / "fashion-mnist-small"):
        server.folder = folder
        urls = [f"http://127.0.0.1:{server.server_port}/{b}" for b in behaviours]
        monkeypatch.setenv("MLP_COURSE_MIRRORS", " ".join(urls))
        monkeypatch.setattr(download, "TIMEOUT", 1 if "stall" in behaviours else 20)
        if folder != DEBIAN:  # one small file stands for the four large ones
            file = folder / "t10k-labels-idx1-ubyte.gz"
            md5 = hashlib.md5(gzip.decompress(file.read_bytes())).hexdigest()
            monkeypatch.setattr(download, "CHECKSUMS", {file.name: md5})
        return server.requests

    yield start
    server.finished.set()
    server.shutdown()
    server.server_close()


@pytest.mark.parametrize("fault", FAULTS)
def test_a_bad_mirror_leaves_nothing_and_says_what_to_do(serve, fault, tmp_path):
    serve(fault)
    with pytest.raises(OSError, match="put them in .*fashion-mnist"):
        data.load("fashion-mnist")
    assert not list((tmp_path / "fashion-mnist").iterdir())


def test_falls_through_to_a_good_mirror_caches_and_repairs(serve):
    requests = serve(*FAULTS, "good")
    (file,) = download.fashion_mnist_folder().iterdir()
    download.fashion_mnist_folder()
    assert requests == [*FAULTS, "good"]
    good = file.read_bytes()
    file.write_bytes(good[:-20])
    serve("good")
    download.fashion_mnist_folder()
    assert file.read_bytes() == good


@pytest.mark.skipif(not DEBIAN.is_dir(), reason="needs Debian's dataset-fashion-mnist")
def test_the_real_files(serve):
    requests = serve("good", folder=DEBIAN)
    full, small = data.load("fashion-mnist"), data.load("fashion-mnist-small")
    assert len(requests) == 4
    assert [len(y) for _, y in (full.train, full.val, full.test)] == [50_000, 10_000, 10_000]
    assert np.array_equal(full.train[0][:10_000], small.train[0])


@pytest.mark.parametrize("suffix", ["", ".gz"])
def test_a_file_that_the_browser_unpacked_is_used(serve, suffix, tmp_path):
    requests, name = serve("403"), "t10k-labels-idx1-ubyte"
    (folder := tmp_path / "fashion-mnist").mkdir()
    packed = (FILES / "fashion-mnist-small" / f"{name}.gz").read_bytes()
    (folder / f"{name}{suffix}").write_bytes(gzip.decompress(packed))
    assert download.fashion_mnist_folder() == folder and not requests
    assert len(data.read_idx(folder / f"{name}{suffix}")) == 2000
