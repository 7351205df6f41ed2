"""Notes: what a reader assumed or left out. They are no errors, but the user should hear them."""

from collections.abc import Callable, Iterable
from typing import Literal, Self

from perceptron_net.errors import Location

Kind = Literal["assumed", "skipped", "columns", "picture"]
"""A value or a reading was assumed; something was left out; these columns were taken as the inputs
and outputs; a picture will be hard to read."""


class Note(str):
    """A sentence, after its place if it has one. A program can tell notes apart by `kind`."""

    kind: Kind
    message: str
    location: Location | None

    def __new__(cls, kind: Kind, message: str, location: Location | None = None) -> Self:
        note = super().__new__(cls, message if location is None else f"{location}: {message}")
        note.kind, note.message, note.location = kind, message, location
        return note

    def __reduce__(self) -> tuple[object, ...]:
        return Note, (self.kind, self.message, self.location)


Listener = Callable[[Note], object]
"""What a function takes as `note`, such as `print`."""


def unheard(note: Note) -> None:
    """Pass the note over."""


def tell(note: Listener | None, notes: Iterable[Note]) -> None:
    for each in notes:
        (note or unheard)(each)
