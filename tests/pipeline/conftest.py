import numpy as np
import pytest


@pytest.fixture(autouse=True)
def shapes(tmp_path, monkeypatch, rng):
    """Noisy images with a bright row or a bright column, as shapes.npz in the current folder."""
    monkeypatch.chdir(tmp_path)
    x = rng.random((420, 8, 8), np.float32) / 2
    x[::2, 3], x[1::2, :, 3] = 1, 1
    np.savez("shapes.npz", x=x, y=["$行^$", "column"] * 210)
    return x
