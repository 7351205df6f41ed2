"""What an explanation is made of. Each part means exactly what it says."""

from dataclasses import dataclass, replace
from typing import Literal

from perceptron_net.datasets.schema import Label
from perceptron_net.numeric.exact import Number

Relation = Literal[">=", ">", "<=", "<", "is", "is not", "holds", "fails"]
_OPPOSITES: tuple[tuple[Relation, Relation], ...] = (
    (">=", "<"), (">", "<="), ("is", "is not"), ("holds", "fails"),
)  # fmt: skip
OPPOSITE = {a: b for pair in _OPPOSITES for a, b in (pair, pair[::-1])}


@dataclass(frozen=True)
class Condition:
    """Such as `age < 13.5`, `colour is red` or `rule 2 holds`."""

    subject: str
    relation: Relation
    value: Number | str | None = None

    def __invert__(self) -> "Condition":
        return replace(self, relation=OPPOSITE[self.relation])


@dataclass(frozen=True)
class Term:
    """So many points `when` all these conditions hold, or else `times` an input's number."""

    points: Number
    when: tuple[Condition, ...] = ()
    times: str | None = None


@dataclass(frozen=True)
class Rule:
    """It holds if the total of its terms has this `relation` to the `threshold`.

    Without those it is only a total, which conditions or classes compare.
    """

    name: str
    terms: tuple[Term, ...]
    relation: Relation | None = None
    threshold: Number | None = None

    @property
    def needs_any(self) -> bool:
        """Whether it holds if any one of its terms does."""
        plain = all(term.points == 1 and term.times is None for term in self.terms)
        return plain and (self.relation, self.threshold) == (">=", 1)


@dataclass(frozen=True)
class Answer:
    """A column has the label of the first of its `rules` that holds, and `otherwise` if none does.

    If that is None, the rules are totals, and the label is that of the first of the largest.
    """

    column: str
    labels: tuple[Label, ...]
    rules: tuple[Rule, ...]
    otherwise: Label | None
