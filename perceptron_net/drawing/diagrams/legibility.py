"""What to tell the user about a picture that will be hard to read."""

from collections.abc import Iterator
from contextlib import suppress

from perceptron_net.drawing.diagrams.sketch import Sketch, how_to_draw_less
from perceptron_net.drawing.labels import short_name
from perceptron_net.errors import listed

_LONGEST_SIDE = 2200  # Points. Fitted to a page, the weights are then under 4 points high.
_LAST_LATIN = "\u017f"  # Any font has the letters up to here, so most names need no search.


def size_notes(width: float, height: float) -> Iterator[str]:
    """Advice for a picture of this many points, if it is too large."""
    if max(width, height) > _LONGEST_SIDE:
        across, up = (round(points * 2.54 / 72) for points in (width, height))
        yield (
            f"this diagram needs {across} × {up} cm, so on a page or a screen it is too small "
            f"to read. {how_to_draw_less()}"
        )


def font_notes(sketch: Sketch) -> Iterator[str]:
    """A warning if names hold characters that no installed font has."""
    names = dict.fromkeys(map(short_name, _names(sketch)))
    unusual = {letter for name in names for letter in name if letter > _LAST_LATIN}
    if unusual and (missing := _in_no_font(unusual)):
        spoilt = [name for name in names if not missing.isdisjoint(name)]
        yield (
            f"no installed font has all the characters of {listed(spoilt)}, so some are drawn as "
            "boxes. Install a font that has them, such as one of the Noto family, or write .svg."
        )


def _names(sketch: Sketch) -> Iterator[str]:
    for node in sketch.nodes:
        yield from (node.name, *node.ports[0], *node.ports[1], node.part.name if node.part else "")
    for group in sketch.frames():
        yield from (group.name, group.part)


def _in_no_font(letters: set[str]) -> set[str]:
    """Graphviz takes each character from whichever installed font has it."""
    from matplotlib.font_manager import findSystemFonts
    from matplotlib.ft2font import FT2Font

    for path in findSystemFonts():
        with suppress(OSError, RuntimeError):  # A damaged font has nothing to offer.
            font = FT2Font(path)
            letters = {letter for letter in letters if not font.get_char_index(ord(letter))}
        if not letters:
            break
    return letters
