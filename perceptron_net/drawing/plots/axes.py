"""The look that all plots share, and saving them."""

import io
import re
import warnings
from collections.abc import Iterator
from contextlib import contextmanager
from functools import cache
from pathlib import Path

from matplotlib import font_manager, rc_context, rcParams
from matplotlib.axes import Axes
from matplotlib.figure import Figure
from matplotlib.text import Text

from perceptron_net.drawing.labels import FAINT, INK
from perceptron_net.errors import OptionError, listed, quoted
from perceptron_net.files import PathLike
from perceptron_net.notes import Listener, Note

STILL_FORMATS = ("png", "svg", "pdf")

# Matplotlib's own font has no Chinese, Japanese or Korean.
_WIDER_FONTS = (
    "Noto Sans CJK SC", "Noto Sans CJK JP", "Microsoft YaHei", "Malgun Gothic", "PingFang SC",
    "Hiragino Sans GB", "Arial Unicode MS", "WenQuanYi Zen Hei", "Droid Sans Fallback",
)  # fmt: skip


def literally(*texts: Text) -> None:
    """Show texts that may hold users' names as they are, with no $ read as mathematics."""
    for text in texts:
        text.set(parse_math=False, usetex=False, family=[*rcParams["font.family"], *_fallbacks()])


@cache
def _fallbacks() -> list[str]:
    installed = font_manager.get_font_names()
    return [name for name in _WIDER_FONTS if name in installed]


def label_axes(ax: Axes, across: str, up: str) -> None:
    literally(ax.set_xlabel(across, color=INK), ax.set_ylabel(up, color=INK))
    ax.spines[["top", "right"]].set_visible(False)
    ax.spines[["left", "bottom"]].set_color(FAINT)
    ax.tick_params(color=FAINT, labelcolor=INK, labelsize=9)


def plot_format(path: PathLike, formats: tuple[str, ...] = STILL_FORMATS) -> str:
    """The format that a file's suffix names."""
    if (format := Path(str(path)).suffix.lower().removeprefix(".")) not in formats:
        endings = ", ".join(f".{name}" for name in formats)
        raise OptionError(f"{quoted(path)} names no kind of plot. End it in one of {endings}.")
    return format


@contextmanager
def naming_missing_glyphs(format: str, note: Listener | None) -> Iterator[None]:
    """One note, or else one warning, in place of matplotlib's many warnings."""
    with warnings.catch_warnings(record=True) as caught:
        warnings.filterwarnings("always", "Glyph")
        yield
    missing = set()
    for warning in caught:
        if glyph := re.match(r"Glyph (\d+)", str(warning.message)):
            missing.add(chr(int(glyph[1])))
        else:
            warnings.warn(warning.message, stacklevel=3)
    if missing and format != "svg":  # An SVG uses its reader's fonts.
        message = (
            f"the plot's fonts lack {listed(sorted(missing))}, and show boxes instead. "
            "Write .svg, or for Chinese, Japanese or Korean, install Noto Sans CJK."
        )
        (note or warnings.warn)(Note("picture", message))


def figure_bytes(figure: Figure, format: str, note: Listener | None = None) -> bytes:
    """A file's content, the same on every run. In SVG, text stays text."""
    undated = {"svg": {"Date": None}, "pdf": {"CreationDate": None}}.get(format)
    stream = io.BytesIO()
    with (
        naming_missing_glyphs(format, note),
        rc_context({"svg.fonttype": "none", "svg.hashsalt": "pnet", "pdf.fonttype": 42}),
    ):
        figure.savefig(stream, format=format, dpi=150, metadata=undated, bbox_inches="tight")
    return stream.getvalue()
