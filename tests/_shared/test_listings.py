import inspect
import subprocess
import sys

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


def test_show_finds_a_class_that_was_defined_in_a_notebook():
    source = "class Twice:\n    def forward(self, x):\n        return 2 * x"
    program = (
        "import sys; from IPython.core.interactiveshell import InteractiveShell as Shell;"
        "[Shell.instance().run_cell(cell).raise_error() for cell in sys.argv[1:]]"
    )
    cells = [f"before = 1\n{source}\nafter = 2", "from mlp_course import show; show(Twice)"]
    shown = subprocess.check_output([sys.executable, "-c", program, *cells], text=True)
    assert shown.strip() == source
