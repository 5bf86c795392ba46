import inspect

import pytest

from mlp_course import scratch, show
from mlp_course._shared.listings import fenced


def test_show_prints_the_live_source(capsys):
    show(scratch.ReLU)
    assert capsys.readouterr().out == inspect.getsource(scratch.ReLU)
    show(scratch.ReLU.backward)
    assert capsys.readouterr().out.startswith("# ReLU.backward\ndef backward(")
    with pytest.raises(ValueError, match="no Python source"):
        show(scratch.ReLU())


def test_source_cannot_close_its_fence():
    assert fenced("'```'") == "````python\n'```'\n````"
