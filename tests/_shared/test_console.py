import os
import subprocess
import sys

import pytest

PROGRAM = """
from mlp_course import check, experiments, scratch, show, solution
check("softmax", scratch.softmax), check("softmax", abs), solution("adam"), show(scratch.gradcheck)
print(scratch.check_gradients(scratch.Tanh(), [[1.0]]), experiments.Gap("a", "b", "val_loss", 1, 2))
"""


@pytest.mark.parametrize("code_page", ["cp1252", "cp936", "cp437"])
def test_reports_print_in_legacy_code_pages(code_page):
    env = os.environ | {"PYTHONIOENCODING": code_page}
    printed = subprocess.check_output([sys.executable, "-c", PROGRAM], env=env).decode(code_page)
    assert "+ softmax" in printed and "x softmax" in printed and "a - b" in printed
