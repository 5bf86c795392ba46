"""Find the full Fashion-MNIST on this computer, or download and verify it."""

import hashlib
import io
import os
import urllib.request
import zlib
from http.client import HTTPException
from pathlib import Path

import platformdirs

from mlp_course._shared.storage import write_atomically
from mlp_course.data.idx import packed_or_not, unpacking

DEBIAN = Path("/usr/share/datasets/fashion-mnist")
MIRRORS = [
    "https://raw.githubusercontent.com/zalandoresearch/fashion-mnist/"
    "b2617bb6d3ffa2e429640350f613e3291e10b141/data/fashion",
    "http://fashion-mnist.s3-website.eu-central-1.amazonaws.com",
]
# MD5 of the unpacked bytes, which identify the set however it was compressed.
CHECKSUMS = {
    "train-images-idx3-ubyte.gz": "f4a8712d7a061bf5bd6d2ca38dc4d50a",
    "train-labels-idx1-ubyte.gz": "9018921c3c673c538a1fc5bad174d6f9",
    "t10k-images-idx3-ubyte.gz": "8181f5470baa50b63fa0f6fddb340f0a",
    "t10k-labels-idx1-ubyte.gz": "15d484375f8d13e6eb1aabb0c3f46965",
}
TIMEOUT = 20.0  # seconds of silence from a mirror
MAX_BYTES = 50_000_000  # the largest file unpacks to 47 MB


def is_genuine(name: str, packed: bytes) -> bool:
    try:
        unpacked = unpacking(io.BytesIO(packed)).read(MAX_BYTES)
    except (OSError, EOFError, zlib.error):
        return False
    return hashlib.md5(unpacked, usedforsecurity=False).hexdigest() == CHECKSUMS[name]


def holds(folder: Path, name: str) -> bool:
    return (path := packed_or_not(folder / name)).is_file() and is_genuine(name, path.read_bytes())


def fashion_mnist_folder() -> Path:
    """A folder with the four verified files: Debian's, or else the user's cache."""
    if all(holds(DEBIAN, name) for name in CHECKSUMS):
        return DEBIAN
    cache = os.environ.get("MLP_COURSE_CACHE") or platformdirs.user_cache_dir("mlp-course")
    folder = Path(cache, "fashion-mnist").expanduser()
    folder.mkdir(parents=True, exist_ok=True)
    for name in CHECKSUMS:
        if not holds(folder, name):
            write_atomically(folder / name, fetch(name, folder))
    return folder


def fetch(name: str, folder: Path) -> bytes:
    problems = []
    for mirror in os.environ.get("MLP_COURSE_MIRRORS", "").split() or MIRRORS:
        try:
            with urllib.request.urlopen(f"{mirror.rstrip('/')}/{name}", timeout=TIMEOUT) as reply:
                packed = reply.read(MAX_BYTES)
        except (OSError, HTTPException, ValueError) as error:
            problems.append(f"{mirror}: {error}")
            continue
        if is_genuine(name, packed):
            return packed
        problems.append(f"{mirror}: sent an incomplete or different file")
    raise OSError(
        f"Could not download {name} ({'; '.join(problems)}). Get {', '.join(CHECKSUMS)} from "
        f"github.com/zalandoresearch/fashion-mnist and put them in {folder}."
    )
