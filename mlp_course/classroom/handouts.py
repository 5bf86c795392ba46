"""Copy the chapters out of the package, for a learner or a class."""

import json
import re
from collections.abc import Iterator
from pathlib import Path
from typing import Any

ANSWER = re.compile(r"\s*<details>\s*<summary>Answer</summary>.*?</details>", re.DOTALL)


def chapters() -> list[Path]:
    """A wheel has the notebooks inside the package, and a checkout has them beside it."""
    package = Path(__file__).parent.parent
    folder = (
        package / "notebooks" if (package / "notebooks").is_dir() else package.parent / "notebooks"
    )
    return sorted(folder.glob("[0-9][0-9]_*.ipynb"))


def without_solutions(notebook: dict[str, Any]) -> dict[str, Any]:
    cells = []
    for cell in notebook["cells"]:
        source = "".join(cell["source"])
        if cell["cell_type"] == "markdown":
            cells.append(cell | {"source": ANSWER.sub("", source)})
        elif not source.startswith("solution("):
            cells.append(cell)
    return notebook | {"cells": cells}


def copy_notebooks(folder: Path, solutions: bool = True) -> Iterator[tuple[Path, bool]]:
    """Yield each chapter's path in `folder`, and whether it was written. Nothing is replaced."""
    folder.mkdir(parents=True, exist_ok=True)
    for chapter in chapters():
        contents, target = chapter.read_bytes(), folder / chapter.name
        if not solutions:
            contents = json.dumps(without_solutions(json.loads(contents)), indent=1).encode()
        try:
            with target.open("xb") as file:
                file.write(contents)
        except FileExistsError:
            yield target, False
        else:
            yield target, True
