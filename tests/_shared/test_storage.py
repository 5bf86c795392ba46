import os

import pytest

from mlp_course._shared import storage


@pytest.mark.parametrize("refusals", [2, 100])
def test_a_refused_rename_is_tried_again(refusals, tmp_path, monkeypatch):
    (path := tmp_path / "file").write_bytes(b"old")
    real, calls = os.replace, iter(range(1000))

    def locked(source, target):
        if next(calls) < refusals:
            raise PermissionError(13, "Access is denied")
        real(source, target)

    monkeypatch.setattr(os, "replace", locked)
    monkeypatch.setattr(storage.time, "sleep", lambda seconds: None)
    if refusals == 100:
        with pytest.raises(OSError, match="Access is denied"):
            storage.write_atomically(path, b"new")
    else:
        storage.write_atomically(path, b"new")
    assert path.read_bytes() == (b"old" if refusals == 100 else b"new")
    assert os.listdir(tmp_path) == ["file"]
