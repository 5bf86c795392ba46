"""Grade a class: a table of marks, and a file of feedback for each student."""

import csv
import re
import sys
from concurrent.futures import ThreadPoolExecutor
from itertools import count
from pathlib import Path

from tqdm import tqdm

from mlp_course.classroom.limits import Rules, preload_torch
from mlp_course.classroom.marking import Report, mark_files
from mlp_course.classroom.submissions import by_student
from mlp_course.exercises.catalog import add_exercises

NOT_TEXT = re.compile(r"\s*[=+\-@＝＋－＠]|[\s\d]|(?i:true|false)$")


def as_text(value: str) -> str:
    """An apostrophe keeps a spreadsheet from reading a formula, a number or a date."""
    return f"'{value}" if NOT_TEXT.match(value) else value


def feedback(student: str, report: Report) -> str:
    tried = {k: m for k, m in report.marks.items() if m.status not in ("missing", "not attempted")}
    lines = [student, f"Passed {report.count('passed')} of {len(report.marks)}.", *report.problems]
    lines += [f"\n{name}: {mark.status}\n  {mark.feedback}" for name, mark in tried.items()]
    for status in ("not attempted", "missing"):
        if names := [name for name, mark in report.marks.items() if mark.status == status]:
            lines.append(f"\n{status.capitalize()}: {', '.join(names)}")
    return "\n".join(lines) + "\n"


def write(reports: dict[str, Report], out: Path, folder: Path) -> None:
    folder.mkdir(parents=True)
    rows, taken = [], set()
    for student, report in reports.items():
        stem = re.sub(r"[^\w]+", "_", student)[:50]
        names = (f"{stem}{f'_{n}' * (n > 1)}.txt" for n in count(1))
        name = next(name for name in names if name.casefold() not in taken)
        taken.add(name.casefold())
        (folder / name).write_text(feedback(student, report), "utf-8", "backslashreplace")
        rows.append(
            {"student": as_text(student), "passed": report.count("passed")}
            | {"flagged": report.count("flagged"), "problems": as_text(" ".join(report.problems))}
            | {item: as_text(mark.status) for item, mark in report.marks.items()}
        )
    # The byte order mark tells Excel that the file is UTF-8.
    with out.open("x", encoding="utf-8-sig", errors="backslashreplace", newline="") as file:
        writer = csv.DictWriter(file, rows[0])
        writer.writeheader()
        writer.writerows(rows)


def feedback_folder(out: Path) -> Path:
    return out.with_name(f"{out.stem}-feedback")


def grade(submissions: Path, out: Path, rules: Rules, jobs: int) -> dict[str, Report]:
    """Mark `jobs` students at a time, and write `out` and its folder of feedback."""
    for path in (out, feedback_folder(out)):
        if path.exists():
            raise ValueError(f"{path} exists, and may hold your own changes. Choose another --out.")
    if submissions.resolve() in out.resolve().parents:
        raise ValueError(f"{out} would lie among the submissions. Choose another --out.")
    if rules.exercises:
        add_exercises(rules.exercises)
    students = by_student(submissions)
    preload_torch()
    with ThreadPoolExecutor(jobs) as pool:
        marked = pool.map(lambda files: mark_files(files, rules), students.values())
        bar = tqdm(marked, total=len(students), unit="student", file=sys.stdout, leave=False)
        reports = dict(zip(students, list(bar)))
    write(reports, out, feedback_folder(out))
    return reports
