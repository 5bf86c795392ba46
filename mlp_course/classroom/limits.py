"""Rerun a student's work in another process, under limits on time and memory. It is no sandbox."""

import json
import multiprocessing
import os
import sys
import tempfile
import time
from collections.abc import Sequence
from contextlib import suppress
from importlib import import_module
from multiprocessing.connection import Connection
from pathlib import Path
from typing import Any, NamedTuple

import psutil

from mlp_course.classroom.answers import Attempt
from mlp_course.classroom.rerunning import Mark, Stage, rerun_answer, rerun_stage
from mlp_course.exercises.catalog import add_exercises, find

Task = Attempt | Stage
LONGEST_FEEDBACK = 4000
START_UP = 120  # seconds for a process to import what it needs, which is not the student's time
# A fork server imports the libraries once for the whole class. Windows has none.
PROCESSES: Any = multiprocessing.get_context("spawn" if os.name == "nt" else "forkserver")


class Rules(NamedTuple):
    """`seconds` and `megabytes` are allowed to each answer and each stage."""

    seed: int
    seconds: float = 10
    megabytes: int = 1000
    exercises: Path | None = None


def preload_torch() -> None:
    """Spare each student's process the seconds that PyTorch and its first optimizer take."""
    if os.name != "nt":
        PROCESSES.set_forkserver_preload([__name__, "torch._dynamo", "mlp_course.pytorch"])


def serve(tasks: Sequence[Task], rules: Rules, folder: str, pipe: Connection) -> None:
    """Announce each task, and then send its mark. Only JSON goes back, never a pickle."""
    if rules.exercises:
        add_exercises(rules.exercises)
    os.chdir(folder)
    os.environ["MPLBACKEND"] = "agg"
    for stream in (0, 1, 2):
        os.dup2(os.open(os.devnull, os.O_RDWR), stream)
    for task in tasks:
        if isinstance(task, Attempt):
            find(task.name)
            if "torch" in sys.modules or "torch" in "".join(task.steps):
                import_module("torch").set_num_threads(1)
        pipe.send_bytes(b"[]")
        try:
            if isinstance(task, Attempt):
                mark = rerun_answer(task, rules.seed)
            else:
                mark = rerun_stage(task, rules.seed)
        except BaseException as error:
            mark = Mark("exception", f"Your code raised {type(error).__name__}: {error}")
        pipe.send_bytes(json.dumps([mark.status, mark.feedback[:LONGEST_FEEDBACK]]).encode())


def family(process: psutil.Process) -> list[psutil.Process]:
    return [process, *process.children(recursive=True)]


def next_mark(pipe: Connection, process: psutil.Process, rules: Rules) -> tuple[Mark, bool]:
    """The mark of the next task, and whether the process can go on."""
    try:
        if not pipe.poll(START_UP):
            raise TimeoutError
        pipe.recv_bytes()
        deadline, before = time.monotonic() + rules.seconds, None
        while not pipe.poll(0.02):
            with suppress(psutil.Error):
                used = sum(member.memory_info().rss for member in family(process))
                if used - (before := before or used) > rules.megabytes * 10**6:
                    return Mark("out of memory", f"It took over {rules.megabytes} MB."), False
            if time.monotonic() > deadline:
                raise TimeoutError
        return Mark(*map(str, json.loads(pipe.recv_bytes(100 * LONGEST_FEEDBACK)))), True
    except TimeoutError:
        return Mark("timed out", f"It ran for over {rules.seconds:g} s. Is a loop endless?"), False
    except (EOFError, OSError, ValueError, TypeError):
        return Mark("crashed", "It ended the process in which it ran."), False


def rerun(tasks: Sequence[Task], rules: Rules) -> list[Mark]:
    """A mark for each task. After one that stops its process, the rest get a new process."""
    marks: list[Mark] = []
    while remaining := tasks[len(marks) :]:
        with tempfile.TemporaryDirectory(ignore_cleanup_errors=True) as folder:
            ours, theirs = PROCESSES.Pipe(duplex=False)
            worker = PROCESSES.Process(target=serve, args=(remaining, rules, folder, theirs))
            worker.start()
            theirs.close()
            process, alive = psutil.Process(worker.pid), True
            try:
                while alive and len(marks) < len(tasks):
                    mark, alive = next_mark(ours, process, rules)
                    marks.append(mark)
            finally:
                with suppress(psutil.Error):
                    for member in family(process):
                        member.kill()
                worker.join()
                ours.close()
    return marks
