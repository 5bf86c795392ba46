"""Run chapters with other settings, and report what stops and which claims fail.

Usage: python tools/try_settings.py [PREFIX ...] NAME=VALUE ..., such as 05 EPOCHS=1.
Without a prefix, it runs every chapter that has all these settings. Nothing is stored.
"""

import ast
import os
import sys
import time
from pathlib import Path

import nbformat
from nbclient import NotebookClient

NOTEBOOKS = Path(__file__).resolve().parent.parent / "notebooks"


def with_settings(source: str, settings: dict[str, str]) -> str | None:
    """Follow each setting's line with its new value. None if the cell lacks one of them."""
    lines, missing = source.splitlines(), set(settings)
    for statement in reversed(ast.parse(source).body):
        for node in ast.walk(statement):
            if isinstance(node, ast.Name) and node.id in missing and type(node.ctx) is ast.Store:
                lines.insert(statement.end_lineno or 0, f"{node.id} = {settings[node.id]}")
                missing.remove(node.id)
    return None if missing else "\n".join(lines)


def problems(path: Path, settings: dict[str, str]) -> tuple[list[str], list[str]] | None:
    """The errors and the failed claims, or None if the chapter has no such settings."""
    notebook = nbformat.read(path, as_version=4)
    cells = [cell for cell in notebook.cells if cell.cell_type == "code"]
    if (source := with_settings(cells[1].source, settings)) is None:
        return None
    cells[1].source = source
    NotebookClient(notebook, kernel_name="python3", allow_errors=True).execute()
    errors, claims = [], []
    for number, cell in enumerate(cells, start=1):
        for output in cell.outputs:
            claims += [line for line in output.get("text", "").splitlines() if line[:1] == "✗"]
            if output.output_type == "error" and "claims failed" not in output.evalue:
                errors.append(f"Code cell {number} raised {output.ename}: {output.evalue}")
    return errors, claims


def main(arguments: list[str]) -> int:
    os.environ.update(TQDM_DISABLE="1", HF_HUB_DISABLE_PROGRESS_BARS="1", HF_HUB_VERBOSITY="error")
    settings = dict(argument.split("=", 1) for argument in arguments if "=" in argument)
    prefixes = tuple(argument for argument in arguments if "=" not in argument)
    outcomes = []
    for path in sorted(NOTEBOOKS.glob("*.ipynb")):
        start = time.perf_counter()
        if path.name.startswith(prefixes or "") and (found := problems(path, settings)):
            errors, claims = found
            seconds = time.perf_counter() - start
            print(
                f"{path.name}: {len(errors)} errors, {len(claims)} failed claims, {seconds:.0f} s"
            )
            print("".join(f"  {line}\n" for line in errors + claims), end="", flush=True)
            outcomes.append(bool(errors or claims))
    if not outcomes:
        sys.exit(f"No such chapter has the settings {', '.join(settings)}.")
    return int(any(outcomes))


if __name__ == "__main__":
    sys.exit(main(sys.argv[1:]))
