"""Gathering every mistake in a circuit, so that its author can mend them all at once."""

import re
from dataclasses import dataclass, field

from perceptron_net.errors import CircuitError, DataError, FormatError, PerceptronNetError

_MOST = 20


@dataclass
class Diagnostics:
    """`with diagnostics:` records a mistake and goes on. `left_out` names the units it cost."""

    found: list[PerceptronNetError] = field(default_factory=list)
    left_out: set[str] = field(default_factory=set)
    tries: int = 0

    def __enter__(self) -> None:
        return None

    def __exit__(self, kind: object, error: BaseException | None, traceback: object) -> bool:
        if not isinstance(error, CircuitError | DataError | FormatError):
            return False
        # Reading a unit that was left out for a mistake of its own is not another.
        name = str(error.culprit)
        echo = not self.left_out.isdisjoint((name, re.split(r"[.\[]", name)[0]))
        for each in error.others if echo else (error, *error.others):
            if all((each.message, each.location) != (e.message, e.location) for e in self.found):
                self.found.append(each)
        self.tries += 1
        if self.tries >= _MOST:
            self.raise_any()
        return True

    def gathered(self) -> PerceptronNetError:
        """The first in the file, with the rest as its `others`."""
        first, *others = sorted(self.found, key=lambda e: (e.location and e.location.line) or 0)
        for each in others:
            each.others = []
        first.others = others
        return first

    def raise_any(self) -> None:
        if self.found:
            raise self.gathered() from None
