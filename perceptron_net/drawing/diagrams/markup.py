"""Graphviz's HTML-like labels, in which users' names are only ever escaped text."""

import html
from collections.abc import Sequence
from itertools import zip_longest

from perceptron_net.drawing.labels import FAINT, INK, PANEL, short_name

PORT_PITCH = 24  # Points between the ports of a box. The last is half of this above its foot.


def text(words: str, size: int = 14, colour: str = INK) -> str:
    # Even inside markup, Graphviz would replace \N with the node's id.
    escaped = html.escape(short_name(words), quote=False).replace("\\", "\\\\")
    return f'<FONT POINT-SIZE="{size}" COLOR="{colour}">{escaped}</FONT>'


def backed(markup: str) -> str:
    """The markup on a white patch, so that a wire passes behind it."""
    cell = f'<TD BGCOLOR="white">{markup}</TD>'
    return f'<TABLE BORDER="0" CELLSPACING="0" CELLPADDING="0"><TR>{cell}</TR></TABLE>'


def tag(markup: str) -> str:
    """The markup in an outline, which parts a minus sign from the wire that it lies on."""
    frame = f'STYLE="rounded" COLOR="{FAINT}" BGCOLOR="white" CELLBORDER="0" CELLSPACING="0"'
    gap = '<TD WIDTH="3"></TD>'
    return f'<TABLE {frame} CELLPADDING="0"><TR>{gap}<TD>{markup}</TD>{gap}</TR></TABLE>'


def stack(rows: Sequence[str], heights: Sequence[int] = ()) -> str:
    """A label of centred rows, which are at least as tall as `heights`."""
    cells = "".join(
        f'<TR><TD HEIGHT="{height or 1}">{row}</TD></TR>'
        for row, height in zip_longest(rows, heights)
    )
    return f'<<TABLE BORDER="0" CELLSPACING="0" CELLPADDING="0">{cells}</TABLE>>'


def box(title: str, inputs: Sequence[str], outputs: Sequence[str]) -> str:
    """A label with the ports `i0`, `i1`... down its left and `o0`, `o1`... down its right."""

    def cell(port: str, side: str, words: str | None) -> str:
        content = text(words, 11) if words else ""
        return f'<TD PORT="{port}" ALIGN="{side}" HEIGHT="{PORT_PITCH}">{content}</TD>'

    rows = "".join(
        f"<TR>{cell(f'i{n}', 'LEFT', left)}{cell(f'o{n}', 'RIGHT', right)}</TR>"
        for n, (left, right) in enumerate(zip_longest(inputs, outputs))
    )
    frame = f'CELLBORDER="0" CELLSPACING="0" CELLPADDING="4" BGCOLOR="{PANEL}"'
    return f'<<TABLE {frame}><TR><TD COLSPAN="2">{title}</TD></TR>{rows}</TABLE>>'


def blank(width: int, height: int, rows: int, pitch: int) -> str:
    """An empty label of this size, with so many rows of ports placed as in a `box`."""
    head = f'<TR><TD COLSPAN="2" WIDTH="{width}" HEIGHT="{height - rows * pitch}"></TD></TR>'
    ports = "".join(
        f'<TR><TD PORT="i{n}" HEIGHT="{pitch}"></TD><TD PORT="o{n}"></TD></TR>' for n in range(rows)
    )
    return f'<<TABLE BORDER="0" CELLSPACING="0" CELLPADDING="0">{head}{ports}</TABLE>>'
