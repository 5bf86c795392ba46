"""Find a learner's answers in a notebook, each with just the code that it needs."""

import ast
import json
import re
import symtable
import textwrap
from collections.abc import Iterator
from pathlib import Path
from typing import NamedTuple

from mlp_course.classroom import outline

MAX_BYTES = 50_000_000
TIMED = re.compile(r"(?m)^([ \t]*)%time +")
MAGIC = re.compile(r"(?m)^([ \t]*)([%!?].*|[\w.]+\?+ *)$")
CHANGES = re.compile(r"(\w+)(\.(append|extend|insert|add|update)\(|[.\[][^=(\n]*=(?!=))")
NOT_RUN = re.compile(r"\s*(\w+\.)?(solution|add_exercises)\(")
CHEAP_CALL = re.compile(r"(np|math)\.[\w.]+|range|dict|len")
UNCLEAR = (
    '{} has a call of `check` that was not read. Write `check("name", answer)`, with the name in '
    "quotes, outside any function."
)
DEFINITIONS = ast.FunctionDef | ast.ClassDef
Definition = tuple[str, set[str], set[str]]  # its text, and the names that it sets and reads


class Attempt(NamedTuple):
    """Running `steps` in order, and then evaluating `answer`, gives what was passed to `check`."""

    name: str
    file: str
    steps: tuple[str, ...] = ()
    answer: str = ""
    syntax_error: str = ""


def code_cells(path: Path) -> list[str]:
    if path.stat().st_size > MAX_BYTES:
        raise ValueError(f"{path.name} is past the limit of {MAX_BYTES // 10**6} MB.")
    try:
        cells = json.loads(path.read_bytes())["cells"]
        return ["".join(cell["source"]) for cell in cells if cell["cell_type"] == "code"]
    except (ValueError, LookupError, TypeError, RecursionError) as error:
        raise ValueError(f"{path.name} is damaged, or is not a notebook: {error}") from error


def parse(cell: str) -> list[tuple[ast.stmt, str]]:
    """Each statement with its text, which keeps its line numbers. IPython's magics are dropped."""
    cell = re.sub(r"\r\n?", "\n", cell)
    try:
        tree = ast.parse(cell)
    except SyntaxError:
        tree = ast.parse(cell := MAGIC.sub(r"\1pass", TIMED.sub(r"\1", textwrap.dedent(cell))))
    compile(tree, "cell", "exec")  # some errors, such as a stray return, show only here
    statements, lines = [], cell.split("\n")
    for node in tree.body:
        first, text = node.lineno, ast.get_source_segment(cell, node) or ""
        if isinstance(node, DEFINITIONS) and node.decorator_list:
            first = node.decorator_list[0].lineno
            text = "\n".join(lines[first - 1 : node.end_lineno])
        statements.append((node, "\n" * (first - 1) + text))
    return statements


def calls(node: ast.AST) -> Iterator[tuple[str, ast.Call]]:
    return ((ast.unparse(n.func), n) for n in ast.walk(node) if isinstance(n, ast.Call))


def global_names(text: str) -> tuple[set[str], set[str]]:
    """Those that the code sets, and those that it reads."""
    symbols, scopes = [], [symtable.symtable(text, "cell", "exec")]
    for scope in scopes:
        scopes += scope.get_children()
        symbols += [symbol for symbol in scope.get_symbols() if symbol.is_global()]
    sets = {s.get_name() for s in symbols if s.is_assigned() or s.is_imported()}
    return sets, {s.get_name() for s in symbols if s.is_referenced()}


def definition(text: str) -> Definition:
    """A statement that changes an object, such as `a[0] = 1`, counts as setting its name."""
    sets, reads = global_names(text)
    if changed := CHANGES.match(text.lstrip()):
        sets.add(changed[1])
    return text, sets, reads


def is_learners(text: str) -> bool:
    return not any(text.strip() in notebook.code for notebook in outline.notebooks())


def definitions(node: ast.stmt, text: str) -> Iterator[str]:
    """What of a statement may be run for another cell's sake. A chapter's training may not."""
    if isinstance(node, ast.Import | ast.ImportFrom):
        source = f"from {node.module} " if isinstance(node, ast.ImportFrom) else ""
        yield from (f"{source}import {ast.unparse(alias)}" for alias in node.names)
    elif (
        isinstance(node, DEFINITIONS)
        or all(CHEAP_CALL.fullmatch(name) for name, _ in calls(node))
        or is_learners(text)
    ):
        yield text


def needed(own: list[str], earlier: list[Definition]) -> list[str]:
    """The latest definitions of the names that `own` reads, and of those that they read."""
    chosen = {i for i, (text, _, _) in enumerate(earlier) if text.endswith("import *")}
    wanted = []
    defined: set[str] = set()
    for sets, reads in map(global_names, own):
        wanted += [(name, len(earlier)) for name in reads - defined]
        defined |= sets
    for name, before in wanted:
        i = max((i for i in range(before) if name in earlier[i][1]), default=None)
        if i is not None and i not in chosen:
            chosen.add(i)
            is_function = re.search(r"\b(def|lambda)\b", earlier[i][0])
            wanted += [(read, len(earlier) if is_function else i) for read in earlier[i][2]]
    return [earlier[i][0] for i in sorted(chosen)]


def checks(node: ast.stmt) -> Iterator[tuple[str, str] | None]:
    """The exercise and the answer in each call of `check`, or None if only a run could tell."""
    for name, call in calls(node):
        given = [*call.args, *(keyword.value for keyword in call.keywords)]
        if name.rpartition(".")[2] == "check" and len(given) == 2:
            if isinstance(given[0], ast.Constant) and not isinstance(node, DEFINITIONS):
                yield str(given[0].value), ast.unparse(given[1])
            else:
                yield None


def attempts(path: Path, problems: list[str]) -> Iterator[Attempt]:
    """Those that the calls of `check` stand for. Stored outputs are never looked at."""
    earlier: list[Definition] = []
    checked: list[tuple[str, str, int]] = []  # an exercise, its answer, and the end of its cell
    loose: set[int] = set()  # the learner's definitions in cells that check nothing
    for cell in code_cells(path):
        try:
            statements = parse(cell)
        except (SyntaxError, ValueError, RecursionError, MemoryError) as error:
            for name in outline.CHECK.findall(cell):
                yield Attempt(name, path.name, syntax_error=f"{type(error).__name__}: {error}")
            continue
        own: list[str] = []
        found = []
        for node, text in statements:
            found += (here := list(checks(node)))
            for name, answer in filter(None, here):
                yield Attempt(name, path.name, (*needed([*own, answer], earlier), *own), answer)
            if not here and not NOT_RUN.match(text):
                own.append(text)
        for part in (part for statement in statements for part in definitions(*statement)):
            if not found and is_learners(part):
                loose.add(len(earlier))
            earlier.append(definition(part))
        checked += [(name, answer, len(earlier)) for name, answer in filter(None, found)]
        if None in found:
            problems.append(UNCLEAR.format(path.name))
    for name, answer, end in checked:  # cells may have been run in another order
        below = [earlier[i] for i in sorted(loose) if i >= end]
        steps = needed([answer], earlier[:end] + below)
        if any(text in steps for text, _, _ in below):
            yield Attempt(name, path.name, tuple(steps), answer)
