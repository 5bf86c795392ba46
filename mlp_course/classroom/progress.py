"""Tell a learner what is passed, and what comes next."""

from collections.abc import Iterator
from pathlib import Path

from mlp_course.classroom import outline
from mlp_course.classroom.limits import Rules
from mlp_course.classroom.marking import LIBRARY, Report, mark_files

UNTOUCHED = ("not attempted", "missing")


def next_step(report: Report) -> str:
    """The first thing that is left, from the furthest chapter or stage in which one is passed."""
    notebooks = outline.notebooks()
    begun = [
        i
        for i, notebook in enumerate(notebooks)
        if report.count("passed", notebook.items) and "review" not in notebook.path.name
    ]
    start = max(begun, default=0)
    for notebook in notebooks[start:] + notebooks[:start]:
        for number, item in enumerate(notebook.items, start=1):
            if (mark := report.marks[item]).status != "passed" and mark.status != "borrowed":
                what = f"exercise {number}, {item}," if len(notebook.items) > 1 else item
                why = "" if mark.status in UNTOUCHED else f"\n  {mark.feedback}"
                return f"Next: {what.replace('stage_', 'stage ')} in {notebook.path.name}{why}"
    return "Nothing is left."


def progress(folder: Path) -> Iterator[str]:
    files = sorted(folder.glob("[!.]*"))
    files = [f for f in files if f.suffix == ".ipynb" or LIBRARY.search(f.name)]
    if not files:
        raise ValueError(f"There are no notebooks in {folder}. Name the folder that you work in.")
    report = mark_files(files, Rules(seed=0))
    yield from report.problems
    for notebook in outline.notebooks():
        if notebook.items:
            passed = report.count("passed", notebook.items)
            marks = {item: report.marks[item] for item in notebook.items}
            failed = {k: m for k, m in marks.items() if m.status not in ("passed", *UNTOUCHED)}
            sign = "✓" if passed == len(marks) else "✗" if failed else "○"
            yield f"{sign} {notebook.title:48}{passed:2} of {len(marks)}"
            for item, mark in failed.items():
                yield f"    {item}: {mark.status}. {mark.feedback.splitlines()[0]}"
    yield f"\nPassed {report.count('passed')} of {len(report.marks)}, by what you have saved."
    yield next_step(report)
