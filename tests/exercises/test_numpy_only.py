"""The NumPy half and its exercises run where only NumPy and tqdm are installed."""

import subprocess
import sys

PROGRAM = """
import sys


class Blocker:
    def find_spec(self, name, path=None, target=None):
        if name in ("torch", "scipy", "PIL", "matplotlib", "safetensors", "IPython", "pandas"):
            raise ModuleNotFoundError(f"No module named {name!r}", name=name)


sys.meta_path.insert(0, Blocker())

import numpy as np

from mlp_course import check, scratch, solution
from mlp_course.exercises.catalog import entries

x = np.random.default_rng(0).normal(size=(40, 3))
assert abs(scratch.GELU()(np.ones((1, 1))).item() - 0.841345) < 1e-5
model = scratch.MLP([3, 5, 2], ["gelu", "softmax"], seed=0)
optimizer = scratch.SGD(model.parameters(), lr=0.1)
scratch.fit(model, (x, (x[:, 0] > 0).astype(int)), optimizer=optimizer, epochs=2, seed=0)

exercises = [exercise for _, exercise in entries() if exercise]
assert len(exercises) >= 98
for exercise in exercises:
    assert check(exercise.name, exercise.solution)
    for mistake in exercise.mistakes:
        assert check(exercise.name, mistake.answer).mistake == mistake.id
    solution(exercise.name)

for name in [name for name, exercise in entries() if not exercise]:
    try:
        check(name, print)
    except ModuleNotFoundError as error:
        assert str(error) == f"The exercise {name!r} needs PyTorch, which is not installed here."
    else:
        raise AssertionError(name)
"""


def test_exercises_and_training_need_no_other_package():
    command = [sys.executable, "-X", "utf8", "-c", PROGRAM]
    run = subprocess.run(command, capture_output=True, encoding="utf-8")
    assert run.returncode == 0, run.stderr
    assert "def word_pieces(" in run.stdout
