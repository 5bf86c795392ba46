"""Text that can be printed wherever the output goes."""

import sys

PLAINER = str.maketrans({"✓": "+", "✗": "x", "○": "o", "−": "-", "±": "+/-"})


def printable(text: str) -> str:
    """`text`, with stand-ins for what standard output cannot encode, as in a pipe on Windows."""
    encoding = getattr(sys.stdout, "encoding", None) or "utf-8"
    if encoding.lower().startswith("utf"):
        return text
    return text.translate(PLAINER).encode(encoding, "backslashreplace").decode(encoding)
