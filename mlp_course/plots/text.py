"""Draw a user's own words as they are."""

from collections.abc import Iterable
from functools import cache
from typing import Any

from matplotlib import font_manager, rcParams


def literally(texts: Iterable[object]) -> dict[str, Any]:
    """Text options under which `$` is no formula, and installed fonts fill in for other scripts."""
    foreign = {character for text in texts for character in str(text) if ord(character) > 0x24F}
    fallbacks = {font_with(character) for character in foreign} - {None}
    return {
        "parse_math": False,
        "fontfamily": [*rcParams["font.family"], *sorted(map(str, fallbacks))],
    }


@cache
def font_with(character: str) -> str | None:
    fonts = (f for f in font_manager.fontManager.ttflist if "Last Resort" not in f.name)
    for font in sorted(fonts, key=lambda f: ("Sans" not in f.name, f.weight != 400, f.name)):
        if font_manager.get_font(font.fname).get_char_index(ord(character)):
            return font.name
    return None
