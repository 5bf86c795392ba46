"""The texts that are made from the reference: the starter, and one stage to be borrowed."""

import ast
import re
from functools import cache
from pathlib import Path

STAGE = re.compile(r"(?m)^(?=# Stage \d: )")
IMPORTS = "import copy\nimport math\n\nimport numpy as np\n"
BORROWED = "# Stage {} below is taken from the reference. Delete these lines, down to the end mark,"


def signature(function: ast.FunctionDef) -> str:
    """Its first line, without annotations."""
    for argument in ast.walk(function.args):
        if isinstance(argument, ast.arg):
            argument.annotation = None
    return f"{' ' * function.col_offset}def {function.name}({ast.unparse(function.args)}):"


@cache
def reference() -> str:
    """The finished library as a learner would write it, without type annotations."""
    source = Path(__file__).with_name("reference.py").read_text(encoding="utf-8")
    lines = source.splitlines()
    functions = [node for node in ast.walk(ast.parse(source)) if isinstance(node, ast.FunctionDef)]
    for function in sorted(functions, key=lambda node: -node.lineno):
        lines[function.lineno - 1 : function.body[0].lineno - 1] = [signature(function)]
    return "\n".join(lines).replace("from typing import Any\n", "") + "\n"


def stub(node: ast.ClassDef | ast.FunctionDef) -> str:
    indent = " " * (node.col_offset + 4)
    described = [f'{indent}"""{text}"""'] if (text := ast.get_docstring(node)) else []
    if isinstance(node, ast.FunctionDef):
        return "\n".join([signature(node), *described, f"{indent}raise NotImplementedError"])
    methods = [m for m in node.body if isinstance(m, ast.FunctionDef)]
    public = [stub(m) for m in methods if m.name == "__init__" or not m.name.startswith("_")]
    return f"class {node.name}:\n" + "\n\n".join([*described, *public])


def definitions(source: str) -> list[ast.ClassDef | ast.FunctionDef]:
    return [n for n in ast.parse(source).body if isinstance(n, ast.ClassDef | ast.FunctionDef)]


def stage_text(stage: int) -> str:
    """One stage of the reference, under its heading."""
    return STAGE.split(reference())[stage].rstrip()


def starter() -> str:
    """The reference, with only its signatures and docstrings."""
    header, *stages = STAGE.split(reference())
    parts = [[text.splitlines()[0], *map(stub, definitions(text))] for text in stages]
    return header + "\n\n\n".join(part for stage in parts for part in stage) + "\n"


def borrowed_block(stage: int) -> str:
    body = stage_text(stage).split("\n", 1)[1].strip()
    return (
        f"{BORROWED.format(stage)}\n# to go back to your own version, which is still above.\n"
        f"{IMPORTS}\n\n{body}\n\n\n# The end of the reference's stage {stage}.\n"
    )


def is_borrowed(source: str, statements: list[ast.stmt], stage: int) -> bool:
    """Whether the stage was taken, or most of its pieces are the reference's word for word."""

    def code(node: ast.stmt) -> str:
        """Without docstrings, and without signatures, which may have annotations."""
        return re.sub(r'(?m)\s*"""(?s:.*?)"""|^ *def .*', "", ast.unparse(node))

    own = {getattr(node, "name", None): node for node in statements}  # the last one counts
    pieces = definitions(stage_text(stage))
    same = [piece.name in own and code(own[piece.name]) == code(piece) for piece in pieces]
    return BORROWED.format(stage) in source or sum(same) > len(same) / 2
