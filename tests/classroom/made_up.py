"""Made-up students, whose marks are known by construction. The grading benchmark uses them too."""

import json
from pathlib import Path

from mlp_course.classroom import outline
from mlp_course.classroom.handouts import contents
from mlp_course.exercises.catalog import find
from mlp_course.exercises.solutions import solution_source
from mlp_course.workshop import texts

LIBRARY = Path(__file__).parents[1] / "workshop" / "another_mynet.py"
# The body of an answer of each kind, and the statuses that it may get.
BODIES = {
    "raises": ("return 1 / 0", {"exception"}),
    "wrong": ("return 0.123", {"wrong value", "wrong shape", "exception"}),
    "syntax": ("return (", {"syntax error"}),
    "exits": ("__import__('sys').exit(0)", {"exception"}),
    "crashes": ("__import__('os')._exit(0)", {"crashed"}),
    "loops": ("while True: pass", {"timed out"}),
    "copies": ("return solution({name!r})", {"flagged"}),
}


def answer(name, kind):
    """The text of a cell, and the statuses that it may get."""
    if kind == "right":
        exercise = find(name)
        called = exercise.solution.__name__
        return f'{solution_source(exercise)}\n\ncheck("{name}", {called})', {"passed"}
    body, statuses = BODIES[kind]
    return f'def mine(*a, **k):\n    {body.format(name=name)}\ncheck("{name}", mine)', statuses


def library(own, taken):
    """A library with the first `own` stages done, and the next `taken` from the reference."""
    parts = [LIBRARY.read_text(encoding="utf-8")]
    for stage in range(own + 1, 8):
        if stage <= own + taken:
            parts.append(texts.borrowed_block(stage))
        else:
            parts += map(texts.stub, texts.definitions(texts.stage_text(stage)))
    statuses = ["passed"] * own + ["borrowed"] * taken + ["not attempted"] * (7 - own - taken)
    return "\n\n".join(parts), {f"stage_{n}": {s} for n, s in enumerate(statuses, start=1)}


def student(kinds, own=0, taken=0):
    """The files of a whole course with these kinds of answer, and the marks that they deserve."""
    files = {name: text for name, text in contents(solutions=True).items() if "/" not in name}
    expected = {item: {"not attempted"} for item in outline.items()}
    for source in outline.notebooks():
        notebook = json.loads(files[source.path.name])
        for cell in notebook["cells"]:
            for name in outline.CHECK.findall("".join(cell["source"])):
                if cell["cell_type"] == "code" and name in kinds:
                    cell["source"], expected[name] = answer(name, kinds[name])
        files[source.path.name] = json.dumps(notebook)
    if own or taken:
        files["mynet.py"], stages = library(own, taken)
        expected |= stages
    return files, expected


def save(files, folder, prefix=""):
    folder.mkdir(parents=True, exist_ok=True)
    for name, text in files.items():
        (folder / f"{prefix}{name}").write_text(text, encoding="utf-8")
