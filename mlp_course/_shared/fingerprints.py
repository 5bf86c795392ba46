"""Checksums of arrays."""

import hashlib

import numpy as np

from mlp_course._shared.types import Array


def fingerprint(*arrays: Array) -> str:
    """A checksum of the arrays' shapes, types and values."""
    digest = hashlib.sha256()
    for array in arrays:
        digest.update(f"{array.shape}{array.dtype}".encode())
        digest.update(np.ascontiguousarray(array).data)
    return digest.hexdigest()[:16]
