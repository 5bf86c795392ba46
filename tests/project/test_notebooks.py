"""The notebooks as files, and as regression tests."""

import builtins
import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import nbformat
import pytest

from mlp_course._shared.listings import source_of
from mlp_course.classroom.answers import global_names
from mlp_course.exercises.catalog import all_exercises, find

ROOT = Path(__file__).parents[2]
NOTEBOOKS = {path.stem: nbformat.read(path, 4) for path in sorted(ROOT.glob("notebooks/*.ipynb"))}
CHAPTERS = [name for name in NOTEBOOKS if name[0] in "01"]


def code_cells(notebook):
    return [cell for cell in notebook.cells if cell.cell_type == "code"]


@pytest.mark.parametrize("name", NOTEBOOKS)
def test_stored_outputs_are_complete_and_clean(name):
    cells = code_cells(NOTEBOOKS[name])
    assert [cell.execution_count for cell in cells] == list(range(1, len(cells) + 1))
    assert cells[0].source == code_cells(NOTEBOOKS["00_primer"])[0].source
    assert (ROOT / "notebooks" / f"{name}.ipynb").stat().st_size < 1_000_000
    for cell in cells:
        figures = [output for output in cell.outputs if "image/png" in output.get("data", {})]
        assert len(figures) <= 1
        assert not figures or len(cell.metadata.mystnb.image.alt.split()) > 5
        if re.search(r"^check\(", cell.source, re.MULTILINE):  # a stub must give nothing away
            assert cell.outputs[0].text.startswith("○")
        for output in cell.outputs:
            assert output.output_type != "error" and output.get("name") != "stderr"
            assert "\r" not in output.get("text", "")


@pytest.mark.parametrize("call", ["check", "solution"])
def test_every_exercise_is_in_the_book_once(call):
    source = "\n".join(cell.source for book in NOTEBOOKS.values() for cell in code_cells(book))
    used = re.findall(rf'^{call}\("(\w+)"', source, re.MULTILINE)
    assert sorted(used) == sorted(exercise.name for exercise in all_exercises())


@pytest.mark.parametrize("name", CHAPTERS)
def test_a_chapter_has_the_form_of_a_chapter(name):
    text = "\n".join(cell.source for cell in NOTEBOOKS[name].cells)
    parts = ["**You need**", "**It takes**", "## Summary", "## Exercises"]
    parts += ["## Questions to think over", "## Check the claims", "with Claims()", "## Sources"]
    places = [text.index(part) for part in parts]
    assert places == sorted(places)
    assert re.search(r"\*\*([Pp]redict|Before you run)", text)
    assert text[places[4] :].count("<summary>Answer") == 2
    assert not re.search(r"(?m)^\s*assert ", text)  # one failure would hide the other claims

    exercises = [find(name) for name in re.findall(r'(?m)^check\("(\w+)"', text)]
    lengths = [len(list(filter(None, source_of(e.solution).splitlines()))) for e in exercises]
    assert len(exercises) >= 4
    assert max(lengths) >= 12 or any(e.name.startswith("train_") for e in exercises)


def names_in(source):
    """The global names that a cell sets, and those that it reads."""
    sets, reads = global_names(source)
    return sets, reads - sets


@pytest.mark.parametrize("name", CHAPTERS)
def test_visible_code_uses_nothing_from_a_folded_cell(name):
    folded = set()
    for cell in code_cells(NOTEBOOKS[name])[1:]:
        sets, reads = names_in(cell.source)
        if "hide-input" in cell.metadata.get("tags", []):
            folded |= sets - {"suspects"}  # which chapter 13 hides on purpose
        else:
            assert not reads & folded, cell.source
            folded -= sets


@pytest.mark.parametrize("name", [*CHAPTERS, "99_review"])
def test_after_a_restart_one_cell_is_enough_for_any_exercise(name):
    cells = [cell.source for cell in code_cells(NOTEBOOKS[name])]
    exercises = [cell for cell in cells if re.search(r"(?m)^check\(", cell)]
    restart = cells[cells.index(exercises[0]) - 1]
    assert all(line.startswith(("import ", "from ")) for line in restart.splitlines() if line)
    known = names_in(restart)[0] | set(vars(builtins))
    for cell in exercises:
        assert names_in(cell)[1] <= known, cell


@pytest.mark.parametrize(
    ("file", "old", "new", "caught"),
    [
        ("linear.py", "", "", None),
        ("activations.py", "a tiny probability", "a small probability", "text/"),
        ("activations.py", "return e / e.sum(", "return 2 * e / e.sum(", "mismatch"),
        ("activations.py", "(1 - self.y**2)", "(1 - self.y)", "AssertionError"),
    ],
    ids=["unchanged", "listing", "exact output", "backward pass"],
)
def test_nbval_notices_a_change_to_the_package(file, old, new, caught, tmp_path):
    ignore = shutil.ignore_patterns("files", "__pycache__")
    shutil.copytree(ROOT / "mlp_course", tmp_path / "mlp_course", ignore=ignore)
    shutil.copy(ROOT / "notebooks" / "01_math.ipynb", tmp_path)
    path = tmp_path / "mlp_course" / "scratch" / file
    source = path.read_text(encoding="utf-8")
    assert old in source
    path.write_text(source.replace(old, new), encoding="utf-8")
    run = subprocess.run(
        [sys.executable, "-m", "pytest", "--nbval", "--nbval-current-env", "-x", "01_math.ipynb"],
        cwd=tmp_path,
        env=os.environ | {"PYTHONPATH": str(tmp_path), "PYTHONUTF8": "1"},
        capture_output=True,
        encoding="utf-8",
    )
    assert run.returncode == (1 if caught else 0), run.stdout
    assert (caught or "passed") in run.stdout
