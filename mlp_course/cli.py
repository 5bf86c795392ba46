"""The `mlp-course` command: a thin layer over `mlp_course.pipeline`."""

import argparse
import glob
import io
import logging
import os
import sys
from collections.abc import Callable, Sequence
from dataclasses import fields
from pathlib import Path
from typing import Any

from mlp_course._shared.console import printable
from mlp_course.classroom.commands import add_commands
from mlp_course.data.notes import LOGGER
from mlp_course.data.reading import DIALECT, PREPARATIONS, Reading
from mlp_course.pipeline.recipes import NO_DISTORTIONS, RECIPES, Recipe
from mlp_course.pipeline.wording import decimals, field, run_lines, score_line


def widths(text: str) -> tuple[int, ...]:
    return tuple(int(part) for part in text.split(",") if part.strip())


KINDS: dict[type, dict[str, Any]] = {
    bool: {"action": argparse.BooleanOptionalAction},
    tuple: {"action": "append", "metavar": "COLUMN"},
    str: {"metavar": "NAME"},
    int: {"type": int, "metavar": "N"},
    float: {"type": float, "metavar": "X"},
}
SPECIAL: dict[str, dict[str, Any]] = {
    "hidden": {"type": widths, "metavar": "N,N"},
    "prepare": {"choices": PREPARATIONS},
    "task": {"choices": ("classification", "regression")},
    "target": {"metavar": "COLUMN"},
    **{name: {"metavar": "CHARACTER"} for name in ("separator", "decimal", "thousands")},
}


def add_options(group: Any, settings: Any, only: Sequence[str] = ()) -> None:
    for option in fields(settings):
        if option.name in only or not only:
            how = SPECIAL.get(option.name) or KINDS[type(option.default)]
            group.add_argument(
                "--" + option.name.replace("_", "-"), help=option.metadata["help"], **how
            )


def build_parser() -> argparse.ArgumentParser:
    parser = argparse.ArgumentParser(
        "mlp-course",
        description="Train and use models of tables and pictures, or study and teach the course.",
    )
    commands = parser.add_subparsers(required=True, metavar="COMMAND")

    def command(name: str, run: Callable[..., int], meaning: str) -> argparse.ArgumentParser:
        added = commands.add_parser(name, help=meaning, argument_default=argparse.SUPPRESS)
        added.set_defaults(run=run)
        return added

    train = command("train", run_train, "train a model and save it")
    sources = f"{', '.join(RECIPES)}, a CSV or .npz file, or a folder of pictures or IDX files"
    train.add_argument("source", metavar="DATA", help=sources)
    train.add_argument("--out", required=True, metavar="DIR", help="a new folder for the results")
    train.add_argument("--test", help="score the test split, or withhold that", **KINDS[bool])
    train.add_argument("--resume", action="store_true", help="continue the run in DIR")
    train.add_argument("--device", help="auto (the default), cpu, cuda or mps")
    add_options(train.add_argument_group("data"), Reading)
    group = train.add_argument_group("recipe", "The defaults depend on DATA. See DIR/run.json.")
    add_options(group, Recipe)
    group.add_argument("--no-augment", action="store_true", help="start from no augmentation")

    predict = command("predict", run_predict, "apply a saved model to files")
    evaluate = command("evaluate", run_evaluate, "score a saved model on labelled data")
    for user in (predict, evaluate):
        user.add_argument("folder", metavar="DIR", help="a run's folder, or its model file")
        add_options(user.add_argument_group("CSV files"), Reading, DIALECT)
    predict.add_argument("files", metavar="FILE", nargs="+", help="pictures, CSV, .npy or .npz")
    evaluate.add_argument("source", metavar="DATA", help=sources)
    evaluate.add_argument("--everything", action="store_true", help="score what it has seen, too")

    add_commands(commands)
    return parser


def run_train(source: str, out: str, no_augment: bool = False, **options: Any) -> int:
    from mlp_course import pipeline

    options = (NO_DISTORTIONS if no_augment else {}) | options
    for line in run_lines(pipeline.train(source, out, **options).metrics):
        print(printable(line))
    print(f"The model, metrics and figures are in {Path(out)}.")
    return 0


def expanded(names: list[str]) -> list[str]:
    """Shells on Windows pass `*.png` on as it is. A file's real name is never read as a pattern."""
    matches = (
        [] if os.path.exists(name) else glob.glob(os.path.expanduser(name)) for name in names
    )
    return [file for name, found in zip(names, matches) for file in sorted(found) or [name]]


def run_predict(folder: str, files: list[str], **dialect: str) -> int:
    from mlp_course import pipeline

    model, status = pipeline.load(folder), 0
    for file in expanded(files):
        try:
            if isinstance(model, pipeline.Regressor):
                places = decimals(model.target.std, 5)
                answers = [f"{value:.{places}f}" for value in model.predict(file, **dialect)]
            else:
                answers = [
                    f"{field(label)}\t{p:.1%}" for label, p in model.classify(file, **dialect)
                ]
        except (ValueError, OSError) as error:  # one bad file does not cost the others
            status = fail(error)
            continue
        names = (
            [f"{field(file)}[{row}]" for row in range(len(answers))]
            if answers[1:]
            else [field(file)]
        )
        print("\n".join(f"{name}\t{answer}" for name, answer in zip(names, answers)))
    return status


def run_evaluate(folder: str, source: str, **options: Any) -> int:
    from mlp_course import pipeline

    scores = pipeline.evaluate(folder, source, **options)
    if scores["left_out"]:
        print(f"Left out {scores['left_out']:,} examples that the run trained or validated on.")
    print(printable(score_line(f"On {scores['examples']:,} examples:", scores)))
    return 0


def fail(error: Exception) -> int:
    print(f"mlp-course: {field(' '.join(str(error).splitlines()))}", file=sys.stderr)
    return 1


def main(arguments: Sequence[str] | None = None) -> int:
    options = vars(build_parser().parse_args(arguments))
    run = options.pop("run")
    if isinstance(sys.stdout, io.TextIOWrapper):  # a pipe on Windows cannot encode every name
        sys.stdout.reconfigure(errors="backslashreplace")
    notes = logging.StreamHandler(sys.stderr)
    notes.setFormatter(logging.Formatter("Note: %(message)s"))
    LOGGER.addHandler(notes)
    try:
        return run(**options)
    except BrokenPipeError:  # the reader, such as head, has seen enough
        os.dup2(os.open(os.devnull, os.O_WRONLY), sys.stdout.fileno())
        return 0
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
    finally:
        LOGGER.removeHandler(notes)


if __name__ == "__main__":
    sys.exit(main())
