"""Grade sixty made-up submissions of the whole course, and compare each mark with its design."""

import csv
import runpy
import subprocess
import sys
import tempfile
import time
from collections import Counter
from pathlib import Path

import numpy as np

from mlp_course.classroom import outline

MADE_UP = runpy.run_path(str(Path(__file__).parents[1] / "tests" / "classroom" / "made_up.py"))
STUDENTS = 60
SHARES = {"right": 0.85, "left": 0.05, "wrong": 0.05, "raises": 0.03, "syntax": 0.02}
ACCIDENTS = ["loops", "exits", "crashes", "copies", "damaged", "none"]  # ten students of each


def hand_in(folder: Path, number: int, rng: np.random.Generator) -> dict[str, set[str]]:
    names = [item for item in outline.items() if not item.startswith("stage_")]
    drawn = rng.choice(list(SHARES), len(names), p=list(SHARES.values()))
    kinds = {name: kind for name, kind in zip(names, drawn) if kind != "left"}
    if (accident := ACCIDENTS[number % len(ACCIDENTS)]) in MADE_UP["BODIES"]:
        kinds[names[rng.integers(len(names))]] = accident
    own = min(7, int(rng.integers(3, 12)))
    files, expected = MADE_UP["student"](kinds, own, int(rng.integers(8 - own)))
    if accident == "damaged":
        notebook = outline.notebooks()[rng.integers(3)]
        files[notebook.path.name] = files[notebook.path.name][:5000]
        expected |= dict.fromkeys(notebook.items, {"unreadable"})
    MADE_UP["save"](files, folder)
    return expected


def main() -> None:
    rng = np.random.default_rng()
    with tempfile.TemporaryDirectory() as name:
        folder, out = Path(name) / "submissions", Path(name) / "marks.csv"
        expected = {f"s{i}": hand_in(folder / f"s{i}", i, rng) for i in range(STUDENTS)}
        start = time.perf_counter()
        command = [sys.executable, "-m", "mlp_course.cli", "grade", str(folder), "--out", str(out)]
        subprocess.run(command, check=True)
        seconds = time.perf_counter() - start
        with out.open(encoding="utf-8-sig", newline="") as file:
            rows = {row["student"]: row for row in csv.DictReader(file)}
    marks = [(s, item, rows[s][item]) for s in expected for item in expected[s]]
    wrong = [(s, item, status) for s, item, status in marks if status not in expected[s][item]]
    print(Counter(status for _, _, status in marks))
    print(f"{len(marks):,} marks in {seconds:.0f} s, of which {len(wrong)} are not as constructed.")
    if wrong:
        raise SystemExit(str(wrong))


if __name__ == "__main__":
    main()
