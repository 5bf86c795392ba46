"""Show the package's live source in a notebook."""

import inspect
import re
import textwrap
from typing import Any


def source_of(thing: Any) -> str:
    """The source text of a function, method, class or module."""
    try:
        return textwrap.dedent(inspect.getsource(thing)).rstrip()
    except (TypeError, OSError) as error:
        raise ValueError(
            f"There is no Python source for this {type(thing).__name__}. Pass a function, method "
            "or class from a module, such as scratch.Linear."
        ) from error


def heading(thing: Any) -> str:
    """A comment that says whose method this is. Functions and classes need none."""
    name = getattr(thing, "__qualname__", "").rpartition("<locals>.")[2]
    return f"# {name}\n" if "." in name else ""


def fenced(source: str) -> str:
    """Markdown that highlights `source`, with a fence that nothing inside can close."""
    fence = "`" * max([3, *(len(run) + 1 for run in re.findall("`+", source))])
    return f"{fence}python\n{source}\n{fence}"


def publish(markdown: str, plain: str) -> None:
    """Display Markdown in a notebook, and plain text anywhere else."""
    from IPython.core.getipython import get_ipython
    from IPython.display import display

    if get_ipython() is None:
        print(plain)
    else:
        display({"text/markdown": markdown, "text/plain": plain}, raw=True)


def show(*things: Any) -> None:
    """Display the source of functions, methods or classes, highlighted, as it runs today."""
    source = "\n\n\n".join(heading(thing) + source_of(thing) for thing in things)
    publish(fenced(source), source)
