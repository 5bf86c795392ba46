import subprocess
import sys


def test_the_numpy_half_loads_neither_torch_nor_matplotlib():
    program = (
        "import sys; from mlp_course import check, data, schedules, scratch, show, solution;"
        "print({'torch', 'matplotlib'} & set(sys.modules))"
    )
    assert subprocess.check_output([sys.executable, "-c", program], text=True).strip() == "set()"
