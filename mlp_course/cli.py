"""The `mlp-course` command: a thin layer over `mlp_course.pipeline`."""

import argparse
import glob
import io
import os
import sys
from collections.abc import Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

from mlp_course.classroom.handouts import copy_notebooks
from mlp_course.pipeline.recipes import NO_DISTORTIONS, RECIPES, Recipe


def widths(text: str) -> tuple[int, ...]:
    return tuple(int(part) for part in text.split(",") if part.strip())


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "mlp-course", description="Train classifiers, or get the chapters."
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    train = commands.add_parser(
        "train", help="train a classifier and save it", argument_default=argparse.SUPPRESS
    )
    train.set_defaults(run=run_train)
    sources = f"{', '.join(RECIPES)}, a folder of IDX files, an .npz file or an image folder"
    train.add_argument("source", metavar="DATA", help=sources)
    train.add_argument("--out", required=True, metavar="DIR", help="a new folder for the results")
    train.add_argument("--resume", action="store_true", help="continue the run in DIR")
    train.add_argument("--device", help="auto (the default), cpu, cuda or mps")
    group = train.add_argument_group("recipe", "The defaults depend on DATA. See DIR/run.json.")
    for option in fields(Recipe):
        kinds: dict[type, dict[str, Any]] = {
            bool: {"action": argparse.BooleanOptionalAction},
            tuple: {"type": widths, "metavar": "N,N"},
            str: {"metavar": "NAME"},
            int: {"type": int, "metavar": "N"},
            float: {"type": float, "metavar": "X"},
        }
        flag = "--" + option.name.replace("_", "-")
        group.add_argument(flag, help=option.metadata["help"], **kinds[type(option.default)])
    group.add_argument("--no-augment", action="store_true", help="start from no augmentation")

    predict = commands.add_parser("predict", help="classify files with a saved model")
    predict.set_defaults(run=run_predict)
    predict.add_argument("folder", metavar="DIR", help="a run's folder, or its model file")
    predict.add_argument("files", metavar="FILE", nargs="+", help="images, or .npy or .npz files")

    notebooks = commands.add_parser("notebooks", help="copy the chapters into a folder")
    notebooks.set_defaults(run=run_notebooks)
    notebooks.add_argument("folder", metavar="DIR", help="files already there are left alone")
    notebooks.add_argument("--no-solutions", action="store_true", help="leave out the answers")
    return parser


def run_train(source: str, out: str, no_augment: bool = False, **options: Any) -> int:
    from mlp_course import pipeline

    options = (NO_DISTORTIONS if no_augment else {}) | options
    metrics = pipeline.train(source, out, **options).metrics
    low, high = metrics["test_interval"]
    print(f"Kept epoch {metrics['epoch_kept']} of {metrics['epochs_run']}.")
    print(f"Validation accuracy {metrics['val_accuracy']:.2%}.")
    print(f"Test accuracy {metrics['test_accuracy']:.2%} (95% interval {low:.2%} to {high:.2%}).")
    print(f"The model, metrics and figures are in {Path(out)}.")
    return 0


def expanded(names: list[str]) -> list[str]:
    """Shells on Windows pass `*.png` on as it is. A file's real name is never read as a pattern."""
    matches = (
        [] if os.path.exists(name) else glob.glob(os.path.expanduser(name)) for name in names
    )
    return [file for name, found in zip(names, matches) for file in sorted(found) or [name]]


def run_predict(folder: str, files: list[str]) -> int:
    from mlp_course import pipeline

    model, status = pipeline.Classifier.load(folder), 0
    for file in expanded(files):
        try:
            predictions = model.classify(file)
        except (ValueError, OSError) as error:  # one bad file does not cost the others
            status = fail(error)
            continue
        for row, (label, confidence) in enumerate(predictions):
            print(f"{file}{f'[{row}]' if len(predictions) > 1 else ''}\t{label}\t{confidence:.1%}")
    return status


def run_notebooks(folder: str, no_solutions: bool) -> int:
    for path, written in copy_notebooks(Path(folder).expanduser(), solutions=not no_solutions):
        print(f"wrote {path}" if written else f"kept  {path}, which was already there")
    return 0


def fail(error: Exception) -> int:
    print(f"mlp-course: {' '.join(str(error).splitlines())}", file=sys.stderr)
    return 1


def main(arguments: Sequence[str] | None = None) -> int:
    options = vars(build_parser().parse_args(arguments))
    run = options.pop("run")
    if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe on Windows cannot encode every name
        sys.stdout.reconfigure(errors="backslashreplace")
    try:
        return run(**options)
    except (ValueError, OSError, ArithmeticError, MemoryError) as error:
        return fail(error)
    except RuntimeError as error:  # how PyTorch reports trouble with memory or with a device
        if any(
            sign in str(error) for sign in ("out of memory", "allocate memory", "enough memory")
        ):
            return fail(MemoryError("Out of memory. Lower --hidden or --batch-size."))
        if "CUDA" not in str(error) and "MPS" not in str(error):
            raise
        return fail(OSError(f"The GPU failed: {str(error).splitlines()[0]}. Try --device cpu."))
    except KeyboardInterrupt:
        advice = " Add --resume to continue from the last finished epoch." * (run is run_train)
        print(f"mlp-course: Stopped.{advice}", file=sys.stderr)
        return 130


if __name__ == "__main__":
    sys.exit(main())
