"""How the MNIST recipe reads made-up pictures of 300 validation digits, by kind of page."""

import runpy
import tempfile
import time
from contextlib import suppress
from pathlib import Path

import numpy as np

from mlp_course import data, pipeline, pytorch

PAGES = runpy.run_path(str(Path(__file__).parent.parent / "tests" / "data" / "pages.py"))


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        model = pipeline.train("mnist", folder, test=False, progress=False).model
    x, y = (part[-300:] for part in data.load("mnist").val)
    print(f"the digits themselves: {np.mean(pytorch.predict(model, x) == y):.1%}")
    for kind in PAGES["KINDS"]:
        rng, right, seconds = np.random.default_rng(0), 0, 0.0
        for digit, label in zip(x, y):
            page, start = PAGES["page"](kind, digit, rng), time.perf_counter()
            with suppress(ValueError):  # a refusal counts as a miss
                right += pytorch.predict(model, data.prepare_digit(page)[None])[0] == label
            seconds += time.perf_counter() - start
        print(f"{kind}: {right / len(y):.1%}, {1000 * seconds / len(y):.0f} ms each", flush=True)


if __name__ == "__main__":
    main()
