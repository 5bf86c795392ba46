"""Read IDX, the file format of MNIST."""

import gzip
import math
import os
import struct
import zlib
from pathlib import Path
from typing import BinaryIO

import numpy as np

from mlp_course._shared.types import Array

DTYPES = {0x08: "u1", 0x09: "i1", 0x0B: ">i2", 0x0C: ">i4", 0x0D: ">f4", 0x0E: ">f8"}
MAX_BYTES = 2**31


def unpacking(file: BinaryIO) -> BinaryIO | gzip.GzipFile:
    """A browser may unpack a download and keep its name, so go by gzip's first two bytes."""
    packed = file.read(2) == b"\x1f\x8b"
    file.seek(0)
    return gzip.GzipFile(fileobj=file) if packed else file


def read_idx(path: str | os.PathLike[str]) -> Array:
    """Return the array in an IDX file of up to 2 GiB. It may be packed with gzip.

    The file holds two zero bytes, a type code, the number of axes, the length of each axis as a
    big-endian 32-bit integer, and then the values in row-major order.
    """
    path = Path(path).expanduser()
    try:
        with path.open("rb") as raw, unpacking(raw) as file:
            zeros, code, ndim = struct.unpack(">HBB", file.read(4))
            if zeros != 0 or code not in DTYPES or not 0 < ndim <= 32:
                raise ValueError(f"{path} is not an IDX file: it starts with the wrong bytes.")
            shape = struct.unpack(f">{ndim}I", file.read(4 * ndim))
            dtype = np.dtype(DTYPES[code])
            size = math.prod(shape) * dtype.itemsize
            if size > MAX_BYTES:
                raise ValueError(f"{path} claims shape {shape}, which is over the limit of 2 GiB.")
            body = file.read(size + 1)  # one more, to notice anything left over
    except (struct.error, EOFError, gzip.BadGzipFile, zlib.error) as error:
        raise ValueError(f"{path} is cut short or damaged: {error}.") from error
    if len(body) != size:
        found = "more" if len(body) > size else f"only {len(body):,}"
        raise ValueError(f"{path} claims shape {shape}, or {size:,} bytes, but holds {found}.")
    return np.frombuffer(body, dtype).reshape(shape).astype(dtype.newbyteorder("="))


def packed_or_not(path: Path) -> Path:
    """`path`, or if that is absent the same name without `.gz`."""
    return path if path.exists() else path.with_suffix("")
